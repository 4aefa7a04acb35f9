//! Questions about a terminal's modes, and the character classes that they depend on.

use std::time::Duration;

use wentle_abi::Signal;
use wentle_abi::tty::*;

#[derive(Clone, Copy, Debug)]
pub struct Modes(pub Termios);

impl Default for Modes {
    fn default() -> Self {
        Self(Termios::SANE)
    }
}

impl Modes {
    /// A PTY has no wire, so it is always eight bits wide, without parity, and receiving.
    pub fn for_pty(modes: Termios) -> Self {
        Self(Termios { cflag: modes.cflag & !(CSIZE | PARENB) | CS8 | CREAD, ..modes })
    }

    /// Whether all of these input flags are set.
    pub fn input(&self, flags: u32) -> bool {
        self.0.iflag & flags == flags
    }

    /// Whether all of these output flags are set.
    pub fn output(&self, flags: u32) -> bool {
        self.0.oflag & flags == flags
    }

    /// Whether all of these local flags are set.
    pub fn local(&self, flags: u32) -> bool {
        self.0.lflag & flags == flags
    }

    pub fn edits_lines(&self) -> bool {
        self.local(ICANON) && !self.local(EXTPROC)
    }

    /// Whether `key` is the control character at `index`. A disabled one matches nothing.
    pub fn is(&self, index: usize, key: u8) -> bool {
        key != 0 && self.0.cc[index] == key
    }

    /// As [`Self::is`], for the characters that need `IEXTEN`.
    pub fn is_extended(&self, index: usize, key: u8) -> bool {
        self.local(IEXTEN) && self.is(index, key)
    }

    pub fn signal_for(&self, key: u8) -> Option<Signal> {
        [(VINTR, Signal::INT), (VQUIT, Signal::QUIT), (VSUSP, Signal::TSTP)]
            .into_iter()
            .find_map(|(index, signal)| (self.local(ISIG) && self.is(index, key)).then_some(signal))
    }

    pub fn minimum(&self) -> usize {
        self.0.cc[VMIN].into()
    }

    pub fn timer(&self) -> Option<Duration> {
        let tenths = u64::from(self.0.cc[VTIME]);
        (tenths > 0).then(|| Duration::from_millis(100 * tenths))
    }

    /// Whether `byte` continues a character, and so takes no column of its own.
    pub fn is_continuation(&self, byte: u8) -> bool {
        self.input(IUTF8) && byte & 0xc0 == 0x80
    }
}

// Linux classifies bytes as Latin-1 even under `IUTF8`. That is why word erase takes most UTF-8 lead bytes
// for letters.

fn is_upper(byte: u8) -> bool {
    matches!(byte, b'A'..=b'Z' | 0xc0..=0xd6 | 0xd8..=0xde)
}

fn is_lower(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | 0xdf..=0xf6 | 0xf8..=0xff)
}

pub fn is_word(byte: u8) -> bool {
    is_upper(byte) || is_lower(byte) || byte.is_ascii_digit() || byte == b'_'
}

pub fn to_lower(byte: u8) -> u8 {
    if is_upper(byte) { byte + 0x20 } else { byte }
}

pub fn to_upper(byte: u8) -> u8 {
    if is_lower(byte) { byte - 0x20 } else { byte }
}
