//! `git`, for local work. Each subcommand is a module, and a row of [`table::COMMANDS`].

mod dispatch;
mod table;

pub use dispatch::git;
