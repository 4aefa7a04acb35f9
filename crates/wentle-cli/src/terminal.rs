//! The bridge to the user's real terminal. The guest's terminal does all line editing and signalling, so the real
//! one is put in raw mode and only carries bytes.

use std::io;
use std::os::fd::BorrowedFd;

use futures::executor::block_on;
use rustix::stdio;
use rustix::termios::{OptionalActions, Termios, isatty, tcgetattr, tcgetwinsize, tcsetattr};
use wentle::{ChildStdin, Size};

use crate::relay;

/// The first of the standard streams that is a terminal.
pub fn find() -> Option<BorrowedFd<'static>> {
    [stdio::stdin(), stdio::stdout(), stdio::stderr()].into_iter().find(|fd| isatty(fd))
}

/// The terminal's size, or the usual one if it does not say.
pub fn size(terminal: BorrowedFd) -> Size {
    let size = tcgetwinsize(terminal).ok().filter(|size| size.ws_col > 0 && size.ws_row > 0);
    size.map_or_else(Size::default, |size| Size::new(size.ws_col, size.ws_row))
}

/// Keeps standard input in raw mode until it is dropped.
pub struct RawMode(Termios);

impl RawMode {
    pub fn enter() -> io::Result<Self> {
        let saved = tcgetattr(stdio::stdin())?;
        let mut raw = saved.clone();
        raw.make_raw();
        tcsetattr(stdio::stdin(), OptionalActions::Now, &raw)?;
        Ok(Self(saved))
    }
}

impl Drop for RawMode {
    fn drop(&mut self) {
        _ = tcsetattr(stdio::stdin(), OptionalActions::Now, &self.0);
    }
}

/// Passes keys on as they are typed.
pub fn forward_keys(mut keyboard: ChildStdin) {
    let mut keys = [0; 4096];
    while let count @ 1.. = relay::read_stdin(&mut keys) {
        if block_on(keyboard.send(&keys[..count])).is_err() {
            break;
        }
    }
}
