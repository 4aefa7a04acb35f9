//! `git`, for local work. Each subcommand is a module, and a row of [`table::COMMANDS`].

mod add;
mod branch;
mod check_ignore;
mod checkout;
mod clean;
mod commit;
mod config;
mod dispatch;
mod for_each_ref;
mod hash_object;
mod init;
mod ls_files;
mod mv;
mod remote;
mod reset;
mod restore;
mod rm;
mod shared;
mod show_ref;
mod stash;
mod status;
mod switch;
mod symbolic_ref;
mod table;
mod tag;
mod update_ref;

pub use dispatch::git;
