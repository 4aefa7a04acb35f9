//! The terminal while an editor has it: its modes, keys and rows.

use std::fmt::Write;
use std::fs::File;
use std::os::fd::AsRawFd;
use std::time::Duration;

use command::sys::fd::{self, Fd};
use command::sys::tty::{self, ECHO, ICANON, ICRNL, IEXTEN, ISIG, IXON, TCSADRAIN, Termios, VMIN, VTIME};
use command::sys::{Disposition, Errno, Signal, process, signal};
use command::{Error, Result, locale};

pub const ESCAPE: char = '\x1b';
/// How long the rest of a key's bytes may take to follow the first.
const SEQUENCE_WAIT: Duration = Duration::from_millis(25);

#[derive(Clone, Copy, PartialEq)]
pub enum Key {
    /// Enter is `\r` and Backspace is `\x08`, whatever the terminal sends for them.
    Char(char),
    Up,
    Down,
    Left,
    Right,
    WordLeft,
    WordRight,
    Home,
    End,
    PageUp,
    PageDown,
    Delete,
}

impl Key {
    pub fn typed(c: char) -> Self {
        Self::Char(match c {
            '\n' => '\r',
            '\x7f' => '\x08',
            _ => c,
        })
    }

    /// The letter that was typed with Ctrl.
    pub fn control(self) -> Option<char> {
        match self {
            Self::Char(c @ '\0'..='\x1f') => Some(char::from(c as u8 + b'@')),
            _ => None,
        }
    }
}

pub enum Event {
    Key(Key),
    /// The screen has a new size.
    Resize,
    /// The terminal is gone, or the editor has been told to end.
    Hangup,
}

/// Dropping it gives the terminal back.
pub struct Screen {
    pub rows: usize,
    pub columns: usize,
    terminal: File,
    /// The modes to go back to, while the editor has the terminal.
    saved: Option<Termios>,
    /// A byte that followed an escape and was no part of a sequence.
    unread: Option<u8>,
    shown: Vec<String>,
}

impl Screen {
    pub fn open() -> Result<Self> {
        let terminal = File::options().read(true).write(true).open("/dev/tty");
        let terminal = terminal.map_err(|_| Error::new("there is no terminal to edit in"))?;
        let mut screen = Self { rows: 0, columns: 0, terminal, saved: None, unread: None, shown: Vec::new() };
        // Ctrl-C is for a command that the editor runs.
        for caught in [Signal::HUP, Signal::TERM, Signal::WINCH, Signal::INT, Signal::QUIT] {
            signal::set(caught, Disposition::Catch).map_err(command::sys::io_error)?;
        }
        screen.enter();
        Ok(screen)
    }

    fn fd(&self) -> Fd {
        self.terminal.as_raw_fd()
    }

    fn enter(&mut self) {
        self.set_raw();
        self.write("\x1b[?1049h");
        self.invalidate();
    }

    fn set_raw(&mut self) {
        self.saved = self.saved.or(tty::modes(self.fd()).ok());
        if let Some(mut modes) = self.saved {
            modes.lflag &= !(ICANON | ECHO | ISIG | IEXTEN);
            modes.iflag &= !(ICRNL | IXON);
            (modes.cc[VMIN], modes.cc[VTIME]) = (1, 0);
            while tty::set_modes(self.fd(), TCSADRAIN, &modes) == Err(Errno::EINTR) {}
        }
    }

    fn leave(&mut self) {
        if let Some(modes) = self.saved.take() {
            self.write("\x1b[?1049l");
            let _ = tty::set_modes(self.fd(), TCSADRAIN, &modes);
        }
    }

    /// Lends the terminal to `work`, and waits for a key before it covers what that has printed.
    pub fn lend<T>(&mut self, work: impl FnOnce() -> T) -> T {
        self.leave();
        let result = work();
        self.set_raw();
        self.write("\r\nPress any key to continue");
        while let Event::Resize = self.wait() {}
        self.write("\r\x1b[K");
        self.enter();
        result
    }

    /// Stops the job that the editor is in, which may be git's, until it is continued.
    pub fn suspend(&mut self) {
        self.leave();
        let _ = process::kill(0, Some(Signal::TSTP));
        self.enter();
    }

    /// Measures the screen, and makes the next drawing cover all of it.
    pub fn invalidate(&mut self) {
        let size = tty::size(self.fd()).ok().filter(|size| size.rows > 0 && size.columns > 0);
        let (rows, columns) = size.map_or((24, 80), |size| (size.rows.into(), size.columns.into()));
        (self.rows, self.columns) = (usize::max(rows, 2), usize::max(columns, 2));
        self.shown.clear();
    }

    /// Shows `rows` from the top, and puts the cursor at a row and a column. Only what has changed is sent.
    pub fn draw(&mut self, rows: Vec<String>, cursor: (usize, usize)) {
        let mut text = String::new();
        for (index, row) in rows.iter().enumerate().filter(|(index, row)| self.shown.get(*index) != Some(row))
        {
            let _ = write!(text, "\x1b[{}H\x1b[K{row}\x1b[m", index + 1);
        }
        self.write(&format!("{text}\x1b[{};{}H", cursor.0 + 1, cursor.1 + 1));
        self.shown = rows;
    }

    fn write(&self, text: &str) {
        // If the terminal is gone, the next read says so.
        let _ = fd::write_all(self.fd(), text.as_bytes());
    }

    /// Whether more has been typed, so that drawing now would be wasted.
    pub fn has_input(&self) -> bool {
        self.unread.is_some() || matches!(fd::wait_readable(&[self.fd()], Some(Duration::ZERO)), Ok(Some(_)))
    }

    pub fn wait(&mut self) -> Event {
        loop {
            let signals = signal::take();
            if signals.contains(Signal::HUP) || signals.contains(Signal::TERM) {
                return Event::Hangup;
            }
            if signals.contains(Signal::WINCH) {
                self.invalidate();
                return Event::Resize;
            }
            match self.read_byte() {
                Ok(byte) if let Some(key) = self.decode(byte) => return Event::Key(key),
                Ok(_) | Err(Errno::EINTR) => {}
                Err(_) => return Event::Hangup,
            }
        }
    }

    /// One byte at a time, so that what is typed after the editor's last key is left for the shell.
    fn read_byte(&mut self) -> command::sys::Result<u8> {
        let mut byte = [0];
        match self.unread.take() {
            Some(byte) => Ok(byte),
            None if fd::read(self.fd(), &mut byte)? == 0 => Err(Errno::EIO),
            None => Ok(byte[0]),
        }
    }

    fn following_byte(&mut self) -> Option<u8> {
        fd::wait_readable(&[self.fd()], Some(SEQUENCE_WAIT)).ok()??;
        self.read_byte().ok()
    }

    /// The key that starts with this byte, if it is a known one.
    fn decode(&mut self, first: u8) -> Option<Key> {
        if first == ESCAPE as u8 {
            self.unread = self.following_byte();
            return if self.unread.take_if(|byte| *byte == b'[').is_some() {
                self.sequence()
            } else {
                Some(Key::Char(ESCAPE))
            };
        }
        let mut bytes = vec![first];
        for _ in 1..first.leading_ones() {
            bytes.push(self.read_byte().ok()?);
        }
        locale::first_char(&bytes).map(Key::typed)
    }

    fn sequence(&mut self) -> Option<Key> {
        let mut bytes = Vec::new();
        while bytes.last().is_none_or(|&last| last < b'@') {
            bytes.push(self.following_byte()?);
        }
        Some(match &bytes[..] {
            b"1;5D" | b"1;3D" => Key::WordLeft,
            b"1;5C" | b"1;3C" => Key::WordRight,
            [.., b'A'] => Key::Up,
            [.., b'B'] => Key::Down,
            [.., b'C'] => Key::Right,
            [.., b'D'] => Key::Left,
            [.., b'H'] | b"1~" | b"7~" => Key::Home,
            [.., b'F'] | b"4~" | b"8~" => Key::End,
            b"3~" => Key::Delete,
            b"5~" => Key::PageUp,
            b"6~" => Key::PageDown,
            _ => return None,
        })
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        self.leave();
    }
}
