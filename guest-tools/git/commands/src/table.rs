//! The subcommands.

use git_repo::{Args, Result};

/// A subcommand. Its `usage` starts with a line that says what it does; `-h` prints all of it.
pub struct Command {
    pub name: &'static str,
    pub run: fn(Args) -> Result<u8>,
    pub usage: &'static str,
}

/// Makes the table from `"name" => module`, for modules that have a `run` and a `USAGE`.
macro_rules! commands {
    ($($name:literal => $($module:ident)::+,)*) => {
        &[$(Command { name: $name, run: $($module)::+::run, usage: $($module)::+::USAGE }),*]
    };
}

pub const COMMANDS: &[Command] = commands! {
    "add" => crate::add,
    "apply" => crate::apply,
    "blame" => crate::blame,
    "branch" => crate::branch,
    "bundle" => crate::bundle,
    "cat-file" => crate::cat_file,
    "check-ignore" => crate::check_ignore,
    "checkout" => crate::checkout,
    "clean" => crate::clean,
    "commit" => crate::commit,
    "config" => crate::config,
    "describe" => crate::describe,
    "diff" => crate::diff,
    "diff-tree" => crate::diff_tree,
    "for-each-ref" => crate::for_each_ref,
    "grep" => crate::grep,
    "hash-object" => crate::hash_object,
    "init" => crate::init,
    "log" => crate::log,
    "ls-files" => crate::ls_files,
    "ls-tree" => crate::ls_tree,
    "merge" => git_rewrite::merge,
    "merge-base" => crate::merge_base,
    "merge-file" => git_rewrite::merge_file,
    "merge-tree" => git_rewrite::merge_tree,
    "mv" => crate::mv,
    "reflog" => crate::reflog,
    "remote" => crate::remote,
    "rerere" => git_rewrite::rerere,
    "reset" => crate::reset,
    "restore" => crate::restore,
    "rev-list" => crate::rev_list,
    "rev-parse" => crate::rev_parse,
    "rm" => crate::rm,
    "shortlog" => crate::shortlog,
    "show" => crate::show,
    "show-ref" => crate::show_ref,
    "stash" => crate::stash,
    "status" => crate::status,
    "switch" => crate::switch,
    "symbolic-ref" => crate::symbolic_ref,
    "tag" => crate::tag,
    "update-ref" => crate::update_ref,
};
