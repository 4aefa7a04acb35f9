//! A terminal's line discipline: what lies between the two ends of a PTY. Linux's is called N_TTY.
//!
//! ```text
//!           receive ──> signals, flow control, editing ──> input queue ──> read
//! master                                │ echo                                    program
//!          transmit <── output queue <── output processing <────────────── write
//! ```
//!
//! It is a plain state machine: it never waits, has no clock and knows no processes. Every queue is bounded,
//! and none is allocated until it is used.
//!
//! It differs from Linux in one way, on purpose. A signal key discards typed input and its waiting echo, but
//! never output that a program was told had been written; on Linux, a race decides how much of that survives.

mod canonical;
mod input;
mod modes;
mod output;

use std::time::Duration;

use wentle_abi::tty::*;
use wentle_abi::{Signal, SignalSet};

use input::Input;
use modes::{Modes, to_lower};
use output::Output;

/// What became of the bytes given to [`LineDiscipline::receive`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Received {
    /// How many were taken. Offer the rest again; if none were, once the program has read.
    pub consumed: usize,
    /// What to send to the foreground process group.
    pub signals: SignalSet,
}

/// The outcome of [`LineDiscipline::read`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Read {
    /// This many bytes were read. Zero is the end of the file.
    Done(usize),
    /// Nothing was read. Try again after more input, or once the `VTIME` timer given here has run out.
    /// The timer starts afresh whenever [`LineDiscipline::available`] changes.
    Wait(Option<Duration>),
}

/// One terminal's modes and queues.
#[derive(Debug, Default)]
pub struct LineDiscipline {
    modes: Modes,
    input: Input,
    output: Output,
    /// The last key was `VLNEXT`, so the next has no special meaning.
    literal_next: bool,
    /// `ECHOPRT` has opened a run of erased characters with `\`, and has yet to close it with `/`.
    erasing: bool,
}

impl LineDiscipline {
    /// A terminal with the modes of a new Linux PTY, and `IUTF8`.
    pub fn new() -> Self {
        Self::default()
    }

    /// The current modes.
    pub fn modes(&self) -> Termios {
        self.modes.0
    }

    /// Changes the modes. Typed input is kept.
    pub fn set_modes(&mut self, modes: Termios) {
        let old = std::mem::replace(&mut self.modes, Modes::for_pty(modes));
        if (old.0.lflag ^ modes.lflag) & (ICANON | EXTPROC) != 0 {
            self.input.forget_lines(self.modes.edits_lines());
            self.literal_next = false;
            self.erasing = false;
        }
        if !self.modes.input(IXON) {
            self.output.start(&self.modes);
        }
    }

    /// Discards what was typed and not yet read.
    pub fn flush_input(&mut self) {
        self.input.clear();
        self.erasing = false;
    }

    /// Takes keystrokes from the master, until the input queue is full or one raises a signal. Stopping there lets
    /// the signal arrive before any program can read the keys that followed it.
    pub fn receive(&mut self, keys: &[u8]) -> Received {
        let mut received = Received::default();
        while received.signals.is_empty()
            && let rest @ [key, ..] = &keys[received.consumed..]
        {
            if !self.input.make_room(&self.modes) {
                // A program that is stopped in a write never empties the queue, so `VSTART` must bypass it.
                rest.iter().for_each(|key| _ = self.control_flow(*key));
                break;
            }
            if let Some(signal) = self.receive_key(*key) {
                received.signals = received.signals.with(signal);
            }
            received.consumed += 1;
        }
        self.output.release_echo(&self.modes);
        received
    }

    /// Whether [`Self::receive`] would take anything.
    pub fn can_receive(&self) -> bool {
        self.input.has_room(&self.modes)
    }

    /// Moves output to the master, and returns how much.
    pub fn transmit(&mut self, buffer: &mut [u8]) -> usize {
        self.output.transmit(buffer, &self.modes)
    }

    /// Whether [`Self::transmit`] has anything to give.
    pub fn has_output(&self) -> bool {
        !self.output.is_empty()
    }

    /// Takes a program's output, and returns how much: none while the queue is full or `VSTOP` holds it.
    pub fn write(&mut self, bytes: &[u8]) -> usize {
        self.output.write(bytes, &self.modes)
    }

    /// Whether [`Self::write`] would take anything.
    pub fn can_write(&self) -> bool {
        self.output.has_room()
    }

    /// Whether `poll` calls the terminal readable.
    pub fn can_read(&self) -> bool {
        if self.modes.edits_lines() {
            return self.input.has_line();
        }
        let wanted = if self.modes.timer().is_none() { self.modes.minimum() } else { 1 };
        self.input.len() >= wanted.max(1)
    }

    /// How many bytes a program could read now, as `FIONREAD` counts them.
    pub fn available(&self) -> usize {
        if self.modes.edits_lines() { self.input.bytes_in_lines() } else { self.input.len() }
    }

    /// Reads for a program: at most one line in canonical mode, and nothing past `delimiter`.
    ///
    /// With `timer_expired`, fewer than `VMIN` bytes will do. A non-blocking read passes that whenever
    /// [`Self::available`] is not zero.
    pub fn read(&mut self, buffer: &mut [u8], delimiter: Option<u8>, timer_expired: bool) -> Read {
        if buffer.is_empty() {
            return Read::Done(0);
        }
        if self.modes.local(ICANON) {
            return self.read_canonical(buffer, delimiter);
        }
        let (queued, minimum, timer) = (self.input.len(), self.modes.minimum(), self.modes.timer());
        if queued == 0 {
            return match (minimum, timer) {
                (0, Some(_)) if !timer_expired => Read::Wait(timer),
                (0, _) => Read::Done(0),
                // The timer runs between bytes, so it cannot start before the first.
                _ => Read::Wait(None),
            };
        }
        let enough = queued >= minimum.min(buffer.len())
            || delimiter.is_some_and(|delimiter| self.input.contains(delimiter));
        if enough || timer_expired {
            Read::Done(self.input.take(buffer, delimiter))
        } else {
            Read::Wait(timer)
        }
    }

    fn read_canonical(&mut self, buffer: &mut [u8], delimiter: Option<u8>) -> Read {
        if self.modes.edits_lines() {
            return self.input.take_line(buffer, delimiter).map_or(Read::Wait(None), Read::Done);
        }
        // With `EXTPROC` the master edits lines itself, and sends a lone `VEOF` for the end of the file.
        match self.input.take(buffer, delimiter) {
            0 => Read::Wait(None),
            1 if self.input.len() == 0 && buffer[0] == self.modes.0.cc[VEOF] => Read::Done(0),
            count => Read::Done(count),
        }
    }

    fn receive_key(&mut self, mut key: u8) -> Option<Signal> {
        let modes = self.modes;
        if modes.input(ISTRIP) {
            key &= 0x7f;
        }
        if modes.input(IUCLC) && modes.local(IEXTEN) {
            key = to_lower(key);
        }
        if modes.local(EXTPROC) {
            self.input.push(key);
            return None;
        }
        let literal = std::mem::take(&mut self.literal_next);
        if !literal {
            if self.control_flow(key) {
                return None;
            }
            if let Some(signal) = modes.signal_for(key) {
                self.interrupt(key);
                return Some(signal);
            }
        }
        if modes.input(IXANY) {
            self.output.start(&modes);
        }
        match key {
            _ if literal => self.insert(key),
            b'\r' if modes.input(IGNCR) => {}
            b'\r' if modes.input(ICRNL) && !modes.local(ICANON) => self.insert_raw_newline(),
            b'\r' if modes.input(ICRNL) => self.edit(b'\n'),
            b'\n' if modes.input(INLCR) => self.edit(b'\r'),
            _ => self.edit(key),
        }
        None
    }

    /// Obeys `VSTART` and `VSTOP`, and returns whether `key` was either.
    fn control_flow(&mut self, key: u8) -> bool {
        match self.modes.input(IXON) {
            true if self.modes.is(VSTART, key) => self.output.start(&self.modes),
            true if self.modes.is(VSTOP, key) => self.output.stop(),
            _ => return false,
        }
        true
    }

    fn interrupt(&mut self, key: u8) {
        if !self.modes.local(NOFLSH) {
            self.flush_input();
            self.output.discard_echo();
        }
        self.output.start(&self.modes);
        if self.modes.local(ECHO) {
            self.output.echo_visibly(key, &self.modes);
        }
    }

    /// Outside canonical mode, Enter echoes as a new line, although a typed line feed echoes as `^J`.
    fn insert_raw_newline(&mut self) {
        if self.modes.local(ECHO) {
            self.output.echo_text(b"\n", &self.modes);
        }
        self.input.push(b'\n');
    }
}
