//! The programs that need a terminal: `stty`, `tty`, `tput`, `clear`, `reset`, `script`, `watch`, and `less`,
//! which is also `more`.

#![cfg(target_arch = "wasm32")]

mod capabilities;
mod less;
mod render;
pub mod screen;
mod script;
mod stty;
mod tput;
mod tty;
mod watch;

pub use less::{less, more};
pub use script::script;
pub use stty::stty;
pub use tput::{clear, reset, tput};
pub use tty::tty;
pub use watch::watch;

use command::sys::fd::Fd;

/// The rows and columns of the first of `fds` that has a size, or else what the environment says.
fn screen_size(fds: &[Fd]) -> (usize, usize) {
    let sizes = fds.iter().filter_map(|fd| command::sys::tty::size(*fd).ok());
    match sizes.into_iter().find(|size| size.rows > 0 && size.columns > 0) {
        Some(size) => (size.rows.into(), size.columns.into()),
        None => (size_variable("LINES").unwrap_or(24), size_variable("COLUMNS").unwrap_or(80)),
    }
}

fn size_variable(name: &str) -> Option<usize> {
    std::env::var(name).ok()?.parse::<u16>().ok().filter(|value| *value > 0).map(usize::from)
}
