//! The commands that describe the machine, and describe or change the user. uutils has no WASI port of these.

#![cfg(target_arch = "wasm32")]

mod getconf;
mod id;
mod locale;
mod sudo;
mod uname;

pub use getconf::getconf;
pub use id::{groups, id, logname, whoami};
pub use locale::locale;
pub use sudo::{su, sudo};
pub use uname::{arch, hostid, hostname, uname};

use command::{Args, Output, Result};
use gnu_options::Options;

/// Prints the one line of a command that takes no arguments.
fn answer<O: Options>(args: Args, line: &str) -> Result<u8> {
    gnu_options::expect_operands(&gnu_options::without_options::<O>(args)?, 0, 0)?;
    writeln!(Output::stdout(), "{line}").map(|()| 0)
}
