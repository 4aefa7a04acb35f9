//! The commands that start, delay and signal processes. uutils has no WASI port of most of them.

#![cfg(target_arch = "wasm32")]

mod env;
mod flock;
mod kill;
mod nice;
mod nohup;
mod setsid;
mod sleep;
mod stdbuf;
mod time;
mod timeout;
mod xargs;

use std::ffi::OsString;

use command::sys::process::{self, Pid, WaitFlags};
use command::{Context, Error, Result, quote, sys};
use posix_process::exec::{self, Environment};

pub use env::env;
pub use flock::flock;
pub use kill::kill;
pub use nice::nice;
pub use nohup::nohup;
pub use setsid::setsid;
pub use sleep::sleep;
pub use stdbuf::stdbuf;
pub use time::time;
pub use timeout::timeout;
pub use xargs::xargs;

/// Replaces this process with `command`. Returns only if that fails.
fn exec_command(command: &[OsString], environment: &Environment) -> Error {
    exec::failure(
        &format!("failed to run command {}", quote::always(&command[0])),
        &command[0],
        environment.exec(command),
    )
}

/// Waits for a child to end, and returns the status that a shell would give it.
fn wait_for(child: Pid) -> Result<u8> {
    let ended = process::wait(child, WaitFlags::empty()).map_err(sys::io_error);
    Ok(ended.context(|| "error waiting for command")?.map_or(0, |(_, status)| status.shell_code()))
}
