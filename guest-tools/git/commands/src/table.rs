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
        &[$(Command { name: $name, run: crate::$($module)::+::run, usage: crate::$($module)::+::USAGE }),*]
    };
}

pub const COMMANDS: &[Command] = commands! {
    "add" => add,
    "apply" => apply,
    "blame" => blame,
    "branch" => branch,
    "bundle" => bundle,
    "cat-file" => cat_file,
    "check-ignore" => check_ignore,
    "checkout" => checkout,
    "clean" => clean,
    "commit" => commit,
    "config" => config,
    "describe" => describe,
    "diff" => diff,
    "diff-tree" => diff_tree,
    "for-each-ref" => for_each_ref,
    "grep" => grep,
    "hash-object" => hash_object,
    "init" => init,
    "log" => log,
    "ls-files" => ls_files,
    "ls-tree" => ls_tree,
    "merge-base" => merge_base,
    "mv" => mv,
    "reflog" => reflog,
    "remote" => remote,
    "reset" => reset,
    "restore" => restore,
    "rev-list" => rev_list,
    "rev-parse" => rev_parse,
    "rm" => rm,
    "shortlog" => shortlog,
    "show" => show,
    "show-ref" => show_ref,
    "stash" => stash,
    "status" => status,
    "switch" => switch,
    "symbolic-ref" => symbolic_ref,
    "tag" => tag,
    "update-ref" => update_ref,
};
