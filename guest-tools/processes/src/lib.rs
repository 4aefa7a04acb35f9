//! The commands that start, delay and signal processes. uutils has no WASI port of most of them.

#![cfg(target_arch = "wasm32")]

mod env;
mod kill;
mod nice;
mod nohup;
mod sleep;
mod stdbuf;
mod timeout;
mod xargs;

use std::ffi::OsString;

use command::{Error, quote};
use posix_process::exec::{self, Environment};

pub use env::env;
pub use kill::kill;
pub use nice::nice;
pub use nohup::nohup;
pub use sleep::sleep;
pub use stdbuf::stdbuf;
pub use timeout::timeout;
pub use xargs::xargs;

/// Replaces this process with `command`. Returns only if that fails.
fn exec_command(command: &[OsString], environment: &Environment) -> Error {
    exec::failure(&format!("failed to run command {}", quote::always(&command[0])), environment.exec(command))
}
