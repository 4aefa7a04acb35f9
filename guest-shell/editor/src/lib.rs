//! A line editor with readline's emacs keys, and the history and completion that go with it.
//!
//! It does no I/O of its own: a [`Host`] supplies keys and takes output, so it is tested natively against a
//! terminal emulator. It takes one byte at a time and none past the end of the line, which leaves type-ahead
//! for whichever program reads next.
//!
//! No published editor fits here. rustyline has only a test stub for a terminal on wasm32, and no way to supply
//! another; reedline needs crossterm, which has no WASI port; noline has neither search nor completion. All
//! three hold lines as UTF-8 strings, and a shell's lines are bytes.

mod actions;
mod buffer;
pub mod completion;
mod display;
pub mod history;
pub mod keymap;
mod layout;
mod recall;
mod session;
mod text;

use std::time::Duration;

use completion::{Completions, Context};
use history::History;
use keymap::Keymap;
pub use layout::strip_markers;

/// What the editor needs from the terminal and the shell. The terminal must neither echo nor edit lines.
pub trait Host {
    /// Waits for something to happen, for no longer than `timeout`.
    fn next_event(&mut self, timeout: Option<Duration>) -> Event;
    /// Writes to the terminal.
    fn write(&mut self, bytes: &[u8]);
    /// The terminal's size.
    fn size(&self) -> Size;
    /// The lines to recall.
    fn history(&self) -> &History;
    /// What the word at the cursor could become.
    fn complete(&mut self, context: &Context) -> Completions;
}

/// What happens while a line is edited.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    /// A byte was typed.
    Byte(u8),
    /// Nothing happened in time.
    Timeout,
    /// The terminal may have a new size.
    Resized,
    /// The line is to be abandoned.
    Interrupted,
    /// The terminal is gone.
    Closed,
}

/// A terminal's size, in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    /// Its height.
    pub rows: usize,
    /// Its width.
    pub columns: usize,
}

/// How to ask for one line.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request<'a> {
    /// The prompt. Escape sequences, and whatever lies between the bytes 1 and 2, take no room.
    pub prompt: &'a [u8],
    /// Text to start with.
    pub initial: &'a [u8],
    /// Whether the terminal understands no escape sequences.
    pub dumb: bool,
    /// Whether the terminal is known not to rewrap the cursor's line when its width changes.
    pub keeps_rows: bool,
}

/// Why there is no line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoLine {
    /// Ctrl-D on an empty line, or the terminal is gone.
    EndOfInput,
    /// The host reported [`Event::Interrupted`].
    Interrupted,
}

/// The readline variables that have an effect here.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// `bell-style`.
    pub bell: bool,
    /// `enable-bracketed-paste`.
    pub bracketed_paste: bool,
    /// `completion-ignore-case`.
    pub ignore_case: bool,
    /// `show-all-if-ambiguous`.
    pub show_all: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { bell: true, bracketed_paste: true, ignore_case: false, show_all: false }
    }
}

/// What the editor keeps from line to line. It allocates nothing until it is used.
#[derive(Debug, Default)]
pub struct Editor {
    /// What the keys do.
    pub keymap: Keymap,
    /// How it behaves.
    pub settings: Settings,
    /// Killed text, newest last.
    kills: Vec<Vec<u8>>,
    last_search: Vec<u8>,
    /// What a macro has yet to type, last byte first.
    macro_input: Vec<u8>,
    /// The number of the history entry that the next line starts as.
    next_entry: Option<usize>,
}

impl Editor {
    /// Reads a line, without its newline. One that was pasted or recalled may hold several.
    pub fn read_line(&mut self, host: &mut dyn Host, request: Request) -> Result<Vec<u8>, NoLine> {
        session::Session::new(self, host, request).run()
    }
}
