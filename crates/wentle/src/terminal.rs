//! A terminal with a screen that can be read as text.

use std::fmt;
use std::num::NonZero;
use std::ops::Deref;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use wentle_abi::tty::WindowSize;

use crate::{Error, LoggedChild, Result};

/// The most rows or columns that a screen has. A guest can set any size, and the host must hold the cells.
const MAX_SIDE: u16 = 1000;

/// Ordinary output renders in milliseconds, but eight bytes can ask for 65,535 characters. The rest is skipped.
const RENDER_LIMIT: Duration = Duration::from_secs(2);

/// A terminal's size, in characters. The default is 80 by 24.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Size {
    /// The width.
    pub columns: u16,
    /// The height.
    pub rows: u16,
}

impl Size {
    /// A size. Neither side may be zero.
    pub const fn new(columns: u16, rows: u16) -> Self {
        Self { columns, rows }
    }

    pub(crate) fn checked(self) -> Result<WindowSize> {
        let Self { columns, rows } = self;
        match columns.min(rows) {
            0 => Err(Error::InvalidInput(format!("a terminal cannot be {columns} by {rows}"))),
            _ => Ok(WindowSize { rows, columns }),
        }
    }
}

impl Default for Size {
    fn default() -> Self {
        Self::new(80, 24)
    }
}

/// What a terminal shows. It displays as its text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Screen {
    /// Each row, without trailing blanks.
    pub rows: Vec<String>,
    /// The cursor's row and column, from zero.
    pub cursor: (u16, u16),
}

impl fmt::Display for Screen {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.rows.join("\n").trim_end())
    }
}

/// A command on a terminal. As a [`LoggedChild`] it takes keys, gives the raw bytes, and
/// [waits until it needs input](crate::Handle::wait_for_input); this adds the screen.
///
/// Dropping it, and its handles and logs, hangs up the terminal.
pub struct Terminal {
    child: LoggedChild,
    emulator: Mutex<Emulator>,
}

#[derive(Default)]
struct Emulator {
    /// Made when the screen is first asked for, so that a terminal that is only relayed costs nothing.
    parser: Option<vt100::Parser>,
    offset: u64,
}

impl Terminal {
    pub(crate) fn new(child: LoggedChild) -> Self {
        Self { child, emulator: Mutex::default() }
    }

    /// The screen after all the output so far. It is rendered from the log, on the calling thread, so output that the
    /// log let go between two calls has no effect on it.
    pub fn screen(&self) -> Screen {
        let size = self.child.size().unwrap_or_default();
        let [rows, columns] = [size.rows, size.columns]
            .map(|side| NonZero::new(side.min(MAX_SIDE)).unwrap_or(NonZero::<u16>::MIN));
        let blank = || vt100::Parser::new(rows, columns, 0);
        let emulator = &mut *self.emulator.lock();
        let window = self.child.log().peek(emulator.offset);
        emulator.offset = window.next_offset;
        let parser = emulator.parser.get_or_insert_with(blank);
        // The bytes are a guest's. At worst they clear the screen.
        let render = AssertUnwindSafe(|| {
            parser.screen_mut().set_size(rows, columns);
            let start = Instant::now();
            let chunks = window.output.chunks(256).take_while(|_| start.elapsed() < RENDER_LIMIT);
            chunks.for_each(|chunk| parser.process(chunk));
        });
        if catch_unwind(render).is_err() {
            *parser = blank();
        }
        let rows = parser.screen().rows(0, columns.get()).map(|row| row.trim_end().into()).collect();
        Screen { rows, cursor: parser.screen().cursor_position() }
    }

    /// Changes the size, and tells the program in the foreground.
    pub fn resize(&self, size: Size) -> Result<()> {
        // What was written for the old size is laid out at that size.
        if self.emulator.lock().parser.is_some() {
            self.screen();
        }
        self.child.resize(size)
    }
}

impl Deref for Terminal {
    type Target = LoggedChild;

    fn deref(&self) -> &LoggedChild {
        &self.child
    }
}

impl fmt::Debug for Terminal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Terminal").field(&self.child).finish()
    }
}
