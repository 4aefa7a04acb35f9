//! The bridge between the user's real terminal and the guest's.
//!
//! The real terminal is left alone until a guest reads its own or changes its modes. So a script that does neither
//! can run in the background or feed a pager, and swallows no type-ahead. From then on the real terminal is raw
//! and only carries bytes: the guest's does all the editing and signalling.

mod bridge;
mod display_modes;
mod exit;
mod real;

use std::os::fd::BorrowedFd;

use rustix::stdio;
use rustix::termios::{isatty, tcgetwinsize};
use wentle::Size;

pub use bridge::{bridge, connect};
pub use exit::Save;

/// The first of the standard streams that is a terminal.
pub fn find() -> Option<BorrowedFd<'static>> {
    [stdio::stdin(), stdio::stdout(), stdio::stderr()].into_iter().find(|fd| isatty(fd))
}

/// The terminal's size, or the usual one if it does not say.
fn size(terminal: BorrowedFd) -> Size {
    let size = tcgetwinsize(terminal).ok().filter(|size| size.ws_col > 0 && size.ws_row > 0);
    size.map_or_else(Size::default, |size| Size::new(size.ws_col, size.ws_row))
}
