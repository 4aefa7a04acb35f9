//! The `git` module.

toolkit::multicall! {
    "git" => git_commands::git,
    "/usr/lib/wentle/git-export" => git_commands::export,
    "/usr/lib/wentle/git-survey" => git_commands::survey,
}
