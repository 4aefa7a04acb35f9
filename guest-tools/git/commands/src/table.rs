//! The subcommands.

use git_repo::{Args, Result};

/// A subcommand. Its `usage` starts with a line that says what it does; `-h` prints all of it.
pub struct Command {
    pub name: &'static str,
    pub run: fn(Args) -> Result<u8>,
    pub usage: &'static str,
}

/// The subcommand `name`.
pub fn find(name: &[u8]) -> Option<&'static Command> {
    COMMANDS.iter().find(|command| command.name.as_bytes() == name)
}

/// Makes the table from `"name" => module`, for modules that have a `run` and a `USAGE`.
macro_rules! commands {
    ($($name:literal => $($module:ident)::+,)*) => {
        &[$(Command { name: $name, run: $($module)::+::run, usage: $($module)::+::USAGE }),*]
    };
}

pub const COMMANDS: &[Command] = commands! {
    "add" => crate::add,
    "annotate" => crate::blame::annotate,
    "apply" => crate::apply,
    "archive" => git_checkouts::archive,
    "blame" => crate::blame,
    "branch" => crate::branch,
    "bundle" => git_upkeep::bundle,
    "cat-file" => git_plumbing::cat_file,
    "check-attr" => git_plumbing::check_attr,
    "check-ignore" => crate::check_ignore,
    "check-mailmap" => git_plumbing::check_mailmap,
    "check-ref-format" => git_plumbing::check_ref_format,
    "checkout" => crate::checkout,
    "checkout-index" => git_plumbing::checkout_index,
    "cherry" => git_plumbing::cherry,
    "clean" => crate::clean,
    "clone" => git_remote::clone,
    "column" => git_plumbing::column,
    "commit" => crate::commit,
    "commit-tree" => git_plumbing::commit_tree,
    "config" => crate::config,
    "count-objects" => git_upkeep::count_objects,
    "credential-store" => git_remote::credential_store,
    "describe" => crate::describe,
    "diff" => crate::diff,
    "diff-files" => git_plumbing::diff::files,
    "diff-index" => git_plumbing::diff::index,
    "diff-tree" => git_plumbing::diff::tree,
    "fetch" => git_remote::fetch,
    "for-each-ref" => crate::for_each_ref,
    "fsck" => git_upkeep::fsck,
    "gc" => git_upkeep::gc,
    "grep" => crate::grep,
    "hash-object" => crate::hash_object,
    "hook" => git_plumbing::hook,
    "index-pack" => git_upkeep::index_pack,
    "init" => crate::init,
    "interpret-trailers" => git_plumbing::interpret_trailers,
    "log" => crate::log,
    "ls-files" => crate::ls_files,
    "ls-remote" => git_remote::ls_remote,
    "ls-tree" => crate::ls_tree,
    "merge" => git_rewrite::merge,
    "merge-base" => crate::merge_base,
    "merge-file" => git_rewrite::merge_file,
    "merge-tree" => git_rewrite::merge_tree,
    "mktag" => git_plumbing::mktag,
    "mktree" => git_plumbing::mktree,
    "mv" => crate::mv,
    "name-rev" => git_plumbing::name_rev,
    "pack-objects" => git_upkeep::pack_objects,
    "pack-refs" => git_plumbing::pack_refs,
    "patch-id" => git_plumbing::patch_id,
    "prune" => git_upkeep::prune,
    "prune-packed" => git_upkeep::prune_packed,
    "pull" => git_remote::pull,
    "push" => git_remote::push,
    "read-tree" => git_plumbing::read_tree,
    "receive-pack" => git_transport::serve::receive,
    "reflog" => crate::reflog,
    "remote" => git_remote::remote,
    "repack" => git_upkeep::repack,
    "replace" => git_plumbing::replace,
    "rerere" => git_rewrite::rerere,
    "reset" => crate::reset,
    "restore" => crate::restore,
    "rev-list" => crate::rev_list,
    "rev-parse" => crate::rev_parse,
    "rm" => crate::rm,
    "shortlog" => crate::shortlog,
    "show" => crate::show,
    "show-ref" => crate::show_ref,
    "sparse-checkout" => git_plumbing::sparse_checkout,
    "stage" => crate::add,
    "stash" => crate::stash,
    "status" => crate::status,
    "stripspace" => git_plumbing::stripspace,
    "submodule" => git_checkouts::submodule,
    "switch" => crate::switch,
    "symbolic-ref" => crate::symbolic_ref,
    "tag" => crate::tag,
    "unpack-objects" => git_upkeep::unpack_objects,
    "update-index" => git_plumbing::update_index,
    "update-ref" => git_plumbing::update_ref,
    "upload-pack" => git_transport::serve::upload,
    "var" => git_plumbing::var,
    "verify-pack" => git_upkeep::verify_pack,
    "worktree" => git_checkouts::worktree,
    "write-tree" => git_plumbing::write_tree,
};
