//! The coreutils that describe the system and control processes. uutils has no WASI port of these.
//!
//! Most of these are not in uutils' WASI set, because they need Unix's process and user calls.

#![cfg(target_arch = "wasm32")]

mod id;
mod kill;
mod machine;
mod timeout;
mod wrappers;

pub use id::{groups, id, logname, whoami};
pub use kill::kill;
pub use machine::{arch, hostid, hostname, uname};
pub use timeout::timeout;
pub use wrappers::{nice, nohup, stdbuf};

use toolkit::{Args, Options, Output, Result};

/// Prints the one line of a command that takes no arguments.
fn answer<O: Options>(args: Args, line: &str) -> Result<u8> {
    operands::expect(&operands::without_options::<O>(args)?, 0, 0)?;
    writeln!(Output::stdout(), "{line}").map(|()| 0)
}
