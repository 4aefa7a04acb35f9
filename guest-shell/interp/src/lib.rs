//! An interpreter of bash 5.2's language, for Wentle's kernel.
//!
//! `startup` reads the command line and hands text to `script`, which parses one command at a time. `exec` walks
//! each tree, with `expand` for words, `arith` for numbers, `variables` for state and `jobs` for children.
//! Errors and `break`, `return` and `exit` all travel up as an `Unwind`.

#![cfg(target_arch = "wasm32")]

mod accounts;
mod arith;
mod builtins;
mod exec;
mod expand;
mod flow;
mod ifs;
mod interactive;
mod jobs;
mod names;
mod options;
mod prompt;
mod report;
mod script;
mod session;
mod shell;
mod startup;
mod text;
mod traps;
mod variables;

pub use startup::main;

use flow::{Flow, Outcome, Status, Unwind};
use ifs::Ifs;
use options::{Opt, Options};
use shell::{Input, Shell};
use text::Text;
