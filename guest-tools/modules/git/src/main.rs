//! The `git` module.

toolkit::multicall! {
    "git" => git_commands::git,
}
