//! The terminal while a program fills it: its modes, keys and signals.

use std::time::Duration;

use command::sys::fd::{self, Fd};
use command::sys::tty::{self, ECHO, ICANON, TCSADRAIN, Termios, VMIN, VTIME};
use command::sys::{Disposition, Errno, Signal, process, signal};

use crate::render::{Shape, Styled};

const CAUGHT: [Signal; 5] = [Signal::INT, Signal::QUIT, Signal::TERM, Signal::TSTP, Signal::WINCH];

/// What the program wakes up for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Event {
    /// A byte from the keyboard.
    Key(u8),
    /// The source has more to read.
    Text,
    /// The time is up.
    Timeout,
    /// The screen has a new size, or someone else has used it.
    Redraw,
    /// Ctrl-C.
    Interrupt,
    /// The program must end.
    Quit,
}

/// Dropping it gives the terminal back.
pub struct Screen {
    /// Its height.
    pub rows: usize,
    /// Its width.
    pub columns: usize,
    keyboard: std::fs::File,
    alternate: bool,
    /// The modes to go back to, while the program has the terminal.
    saved: Option<Termios>,
}

impl Screen {
    /// The controlling terminal, if there is one. The `alternate` screen leaves what it shows now as it is.
    pub fn open(alternate: bool) -> Option<Self> {
        let keyboard = std::fs::File::open("/dev/tty").ok()?;
        let (rows, columns) = size();
        Some(Self { rows, columns, keyboard, alternate, saved: None })
    }

    fn fd(&self) -> Fd {
        std::os::fd::AsRawFd::as_raw_fd(&self.keyboard)
    }

    /// Takes the terminal over.
    pub fn enter(&mut self) {
        for caught in CAUGHT {
            if signal::get(caught) != Ok(Disposition::Ignore) {
                let _ = signal::set(caught, Disposition::Catch);
            }
        }
        self.saved = tty::modes(self.fd()).ok();
        if let Some(mut modes) = self.saved {
            modes.lflag &= !(ICANON | ECHO);
            (modes.cc[VMIN], modes.cc[VTIME]) = (1, 0);
            while tty::set_modes(self.fd(), TCSADRAIN, &modes) == Err(Errno::EINTR) {}
        }
        (self.rows, self.columns) = size();
        // On the main screen, scroll what is there out of the way rather than draw over it.
        self.write(&if self.alternate { "\x1b[?1049h".into() } else { "\n".repeat(self.rows - 1) });
    }

    fn leave(&mut self) {
        if let Some(modes) = self.saved.take() {
            self.write(if self.alternate { "\x1b[?1049l" } else { "\r\x1b[K" });
            let _ = tty::set_modes(self.fd(), TCSADRAIN, &modes);
        }
    }

    /// Fills the screen from the top, and leaves the cursor after the last of `rows`.
    pub fn draw(&self, rows: &[String]) {
        self.write(&format!("\x1b[H\x1b[K{}", rows.join("\n\x1b[K")));
    }

    /// As much of `text` as a row holds, made safe to print.
    pub fn fit(&self, text: &str) -> String {
        let shape = Shape { width: self.columns, tab_width: 8, chop_from: Some(0) };
        Styled::new(text.as_bytes(), false).rows(shape, &[]).concat()
    }

    /// Replaces the last row.
    pub fn prompt(&self, text: &str) {
        self.write(&format!("\x1b[{}H\x1b[K{}", self.rows, self.fit(text)));
    }

    fn write(&self, text: &str) {
        // If the terminal is gone, the next read says so.
        let _ = fd::write_all(1, text.as_bytes());
    }

    /// Waits for a key or a signal, for `source` to become readable, or for `timeout`.
    pub fn wait(&mut self, source: Option<Fd>, timeout: Option<Duration>) -> Event {
        let fds: Vec<Fd> = [self.fd()].into_iter().chain(source).collect();
        loop {
            if let Some(event) = self.take_signals() {
                return event;
            }
            let mut key = [0];
            let event = fd::wait_readable(&fds, timeout).and_then(|ready| match ready {
                None => Ok(Event::Timeout),
                Some(fd) if fd != self.fd() => Ok(Event::Text),
                Some(fd) => Ok(if fd::read(fd, &mut key)? == 0 { Event::Quit } else { Event::Key(key[0]) }),
            });
            if event != Err(Errno::EINTR) {
                return event.unwrap_or(Event::Quit);
            }
        }
    }

    /// Acts on the signals that have come, and says what they mean for the program.
    pub fn take_signals(&mut self) -> Option<Event> {
        let signals = signal::take();
        if signals.is_empty() {
            return None;
        }
        if signals.contains(Signal::TSTP) {
            self.leave();
            let _ = signal::set(Signal::TSTP, Disposition::Default);
            let _ = process::kill(process::getpid(), Some(Signal::TSTP));
            self.enter();
        }
        (self.rows, self.columns) = size();
        if signals.contains(Signal::TERM) {
            return Some(Event::Quit);
        }
        Some(if signals.contains(Signal::INT) { Event::Interrupt } else { Event::Redraw })
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        self.leave();
    }
}

/// The terminal's size, with room for at least one row of text and the prompt.
fn size() -> (usize, usize) {
    let (rows, columns) = crate::screen_size(&[1]);
    (rows.max(2), columns.max(2))
}
