//! What several of the commands that change a repository have in common.

pub mod autostash;
pub mod branches;
mod carry;
pub mod child;
pub mod columns;
pub mod editor;
pub mod hooks;
pub mod listing;
pub mod message;
pub mod operation;
pub mod pager;
pub mod paths;
pub mod recursion;
pub mod ref_fields;
mod ref_format;
pub mod refused;
pub mod restore;
pub mod revision;
pub mod sparse;
pub mod state;
pub mod submodule_summary;
pub mod summary;
pub mod switch;
pub mod three_way;
pub mod trailers;
pub mod transition;
pub mod update;

/// Writes the pieces, as [`git_diff::put`] takes them, to standard output.
#[macro_export]
macro_rules! say {
    ($($piece:expr),+ $(,)?) => {{
        let mut text = Vec::new();
        git_diff::put!(&mut text, $($piece),+);
        command::Output::stdout().put(&text).map_err(git_repo::Error::from)
    }};
}

/// `one` or `many`, as `count` needs.
pub fn plural<'a>(count: usize, one: &'a str, many: &'a str) -> &'a str {
    if count == 1 { one } else { many }
}

/// A long `flag` without its `no-`, and whether it lacked one.
pub fn negatable(flag: &str) -> (String, bool) {
    flag.strip_prefix("--no-").map_or((flag.to_owned(), true), |name| (format!("--{name}"), false))
}

/// The error for two options that exclude each other.
pub fn incompatible(first: &str, second: &str) -> git_repo::Error {
    git_repo::fatal!("options '{first}' and '{second}' cannot be used together")
}

/// The error for operands that fit no form of a command: the forms, from its `usage`.
pub fn misuse(usage: &str) -> git_repo::Error {
    git_repo::Error::plain(usage.split("\n\n").nth(1).unwrap_or(usage), 129)
}
