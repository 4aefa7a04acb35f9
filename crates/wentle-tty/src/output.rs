//! The output queue, output processing, and the echo that waits for room in it.

use std::collections::VecDeque;
use std::io::Read;

use wentle_abi::tty::*;

use crate::modes::{Modes, to_upper};

/// About what a Linux PTY holds. One expanded tab may go past it.
const CAPACITY: usize = 64 << 10;

/// How much echo may wait for room before the oldest is dropped. Typing must never wait for output.
const ECHO_CAPACITY: usize = 4096;

/// An emptied queue keeps no more than this allocated, so that an idle terminal stays small.
const IDLE_CAPACITY: usize = 4096;

/// One step of echo. It becomes bytes only when output is flowing, since those depend on the cursor's column.
#[derive(Clone, Copy, Debug)]
pub enum Echo {
    /// A byte, processed as a program's would be.
    Byte(u8),
    /// A control character, as `^C`.
    Caret(u8),
    /// The line being edited starts at this column.
    LineStart,
    /// The byte before took no column.
    UncountColumn,
    /// Backs over a tab that began `columns` after the tab before it, or else after the line's start.
    EraseTab { columns: u8, after_tab: bool },
}

#[derive(Debug, Default)]
pub struct Output {
    bytes: VecDeque<u8>,
    echo: VecDeque<Echo>,
    stopped: bool,
    column: usize,
    line_start_column: usize,
}

impl Output {
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    pub fn has_room(&self) -> bool {
        !self.stopped && self.bytes.len() < CAPACITY
    }

    pub fn stop(&mut self) {
        self.stopped = true;
    }

    pub fn start(&mut self, modes: &Modes) {
        if std::mem::take(&mut self.stopped) {
            self.release_echo(modes);
        }
    }

    pub fn transmit(&mut self, buffer: &mut [u8], modes: &Modes) -> usize {
        let count = buffer.len().min(self.bytes.len());
        self.bytes.read_exact(&mut buffer[..count]).expect("that much is queued");
        self.release_echo(modes);
        // A short read that empties the queue means that bulk output has ended.
        if self.bytes.is_empty() && count < IDLE_CAPACITY {
            self.bytes.shrink_to(IDLE_CAPACITY);
        }
        count
    }

    pub fn write(&mut self, bytes: &[u8], modes: &Modes) -> usize {
        let mut rest = bytes;
        while self.has_room() && !rest.is_empty() {
            let fitting = &rest[..rest.len().min(CAPACITY - self.bytes.len())];
            let taken = match self.put_plain(fitting, modes) {
                0 => {
                    self.put(rest[0], modes);
                    1
                }
                count => count,
            };
            rest = &rest[taken..];
        }
        bytes.len() - rest.len()
    }

    pub fn echo(&mut self, step: Echo, modes: &Modes) {
        if self.echo.len() == ECHO_CAPACITY {
            self.release_echo(modes);
        }
        if self.echo.len() == ECHO_CAPACITY {
            self.echo.pop_front();
        }
        self.echo.push_back(step);
    }

    pub fn echo_text(&mut self, text: &[u8], modes: &Modes) {
        for &byte in text {
            self.echo(Echo::Byte(byte), modes);
        }
    }

    /// Echoes a typed byte, in caret notation if `ECHOCTL` asks for that.
    pub fn echo_visibly(&mut self, byte: u8, modes: &Modes) {
        let caret = modes.local(ECHOCTL) && byte.is_ascii_control() && byte != b'\t';
        self.echo(if caret { Echo::Caret(byte) } else { Echo::Byte(byte) }, modes);
    }

    pub fn discard_echo(&mut self) {
        self.echo.clear();
    }

    /// Turns waiting echo into output, as far as there is room.
    pub fn release_echo(&mut self, modes: &Modes) {
        while self.has_room()
            && let Some(step) = self.echo.pop_front()
        {
            match step {
                // Linux echoes this one byte unprocessed, and counts its column even without `OPOST`.
                Echo::Byte(0xff) => self.put_counted(&[0xff]),
                Echo::Byte(byte) if modes.output(OPOST) => self.put(byte, modes),
                Echo::Byte(byte) => self.bytes.push_back(byte),
                Echo::Caret(byte) => self.put_counted(&[b'^', byte ^ 0x40]),
                Echo::LineStart => self.line_start_column = self.column,
                Echo::UncountColumn => self.move_back(1),
                Echo::EraseTab { columns, after_tab } => {
                    let origin = if after_tab { 0 } else { self.line_start_column };
                    let width = tab_width(origin + usize::from(columns));
                    self.bytes.extend(std::iter::repeat_n(0x08, width));
                    self.move_back(width);
                }
            }
        }
    }

    /// Queues the start of `bytes` that processing would not change, and returns its length.
    fn put_plain(&mut self, bytes: &[u8], modes: &Modes) -> usize {
        let mut plain = bytes;
        if modes.output(OPOST | OLCUC) {
            return 0;
        }
        if modes.output(OPOST) {
            plain = &bytes[..bytes.iter().position(u8::is_ascii_control).unwrap_or(bytes.len())];
            self.column += plain.iter().filter(|byte| !modes.is_continuation(**byte)).count();
        }
        self.bytes.extend(plain);
        plain.len()
    }

    /// Queues one byte under `OPOST`.
    fn put(&mut self, mut byte: u8, modes: &Modes) {
        match byte {
            b'\n' => {
                if modes.output(ONLCR) {
                    self.bytes.push_back(b'\r');
                }
                if modes.output(ONLCR) || modes.output(ONLRET) {
                    self.column = 0;
                }
                self.line_start_column = self.column;
            }
            b'\r' if modes.output(ONOCR) && self.column == 0 => return,
            b'\r' => {
                if modes.output(OCRNL) {
                    byte = b'\n';
                }
                if !modes.output(OCRNL) || modes.output(ONLRET) {
                    (self.column, self.line_start_column) = (0, 0);
                }
            }
            b'\t' if modes.output(XTABS) => return self.put_counted(&[b' '; 8][..tab_width(self.column)]),
            b'\t' => self.column += tab_width(self.column),
            0x08 => self.move_back(1),
            _ if byte.is_ascii_control() => {}
            _ => {
                if modes.output(OLCUC) {
                    byte = to_upper(byte);
                }
                self.column += usize::from(!modes.is_continuation(byte));
            }
        }
        self.bytes.push_back(byte);
    }

    /// Queues bytes that take one column each.
    fn put_counted(&mut self, bytes: &[u8]) {
        self.bytes.extend(bytes);
        self.column += bytes.len();
    }

    fn move_back(&mut self, columns: usize) {
        self.column = self.column.saturating_sub(columns);
    }
}

fn tab_width(column: usize) -> usize {
    8 - column % 8
}
