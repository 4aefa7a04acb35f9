//! Canonical mode: the keys that edit and end a line, and how each is echoed.

use wentle_abi::tty::*;

use crate::LineDiscipline;
use crate::modes::is_word;
use crate::output::Echo;

/// Moves back over one column and blanks it.
const RUB_OUT: &[u8] = b"\x08 \x08";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Erase {
    Character,
    Word,
    Line,
}

impl LineDiscipline {
    /// Acts on a key that is no signal and no flow control.
    pub(crate) fn edit(&mut self, key: u8) {
        let modes = self.modes;
        if !modes.local(ICANON) {
            self.insert(key);
        } else if modes.is(VERASE, key) {
            self.erase(Erase::Character);
        } else if modes.is(VWERASE, key) && (modes.local(IEXTEN) || modes.is(VKILL, key)) {
            self.erase(Erase::Word);
        } else if modes.is(VKILL, key) {
            self.kill_line(key);
        } else if modes.is_extended(VLNEXT, key) {
            self.await_literal();
        } else if modes.is_extended(VREPRINT, key) && modes.local(ECHO) {
            self.reprint(key);
        } else if key == b'\n' {
            if modes.local(ECHO) || modes.local(ECHONL) {
                self.output.echo_text(b"\n", &modes);
            }
            self.input.push(key);
            self.input.end_line();
        } else if modes.is(VEOF, key) {
            self.input.end_file();
        } else if modes.is(VEOL, key) || modes.is_extended(VEOL2, key) {
            self.echo_and_queue(key);
            self.input.end_line();
        } else {
            self.insert(key);
        }
    }

    /// Queues a key as data.
    pub(crate) fn insert(&mut self, key: u8) {
        self.finish_erasing();
        self.echo_and_queue(key);
    }

    fn echo_and_queue(&mut self, key: u8) {
        if self.modes.local(ECHO) {
            if self.input.at_line_start() {
                self.output.echo(Echo::LineStart, &self.modes);
            }
            self.output.echo_visibly(key, &self.modes);
        }
        // Under `PARMRK`, a single 0xff announces a parity error.
        if key == 0xff && self.modes.input(PARMRK) {
            self.input.push(key);
        }
        self.input.push(key);
    }

    fn await_literal(&mut self) {
        self.literal_next = true;
        self.finish_erasing();
        if self.modes.local(ECHO | ECHOCTL) {
            self.output.echo_text(b"^\x08", &self.modes);
        }
    }

    fn reprint(&mut self, key: u8) {
        self.finish_erasing();
        self.output.echo_visibly(key, &self.modes);
        self.output.echo_text(b"\n", &self.modes);
        for byte in self.input.line() {
            self.output.echo_visibly(byte, &self.modes);
        }
    }

    fn kill_line(&mut self, key: u8) {
        if self.input.at_line_start() || self.modes.local(ECHO | ECHOE | ECHOK | ECHOKE) {
            return self.erase(Erase::Line);
        }
        let len = self.input.line().len();
        self.input.erase(len);
        if self.modes.local(ECHO) {
            self.finish_erasing();
            self.output.echo_visibly(key, &self.modes);
            if self.modes.local(ECHOK) {
                self.output.echo_text(b"\n", &self.modes);
            }
        }
    }

    fn erase(&mut self, extent: Erase) {
        if self.input.at_line_start() {
            return;
        }
        let mut in_word = false;
        while let Some((first, len)) = self.last_character() {
            if extent == Erase::Word && in_word && !is_word(first) {
                break;
            }
            in_word = is_word(first);
            if self.modes.local(ECHO) {
                self.echo_erasure(first, len, extent);
            }
            self.input.erase(len);
            if extent == Erase::Character {
                break;
            }
        }
        if self.input.at_line_start() {
            self.finish_erasing();
        }
    }

    /// The first byte and the length of the line's last character, unless it began before the line did.
    fn last_character(&self) -> Option<(u8, usize)> {
        self.input.line().rev().zip(1..).find(|(byte, _)| !self.modes.is_continuation(*byte))
    }

    fn echo_erasure(&mut self, first: u8, len: usize, extent: Erase) {
        let modes = &self.modes;
        if modes.local(ECHOPRT) {
            if !std::mem::replace(&mut self.erasing, true) {
                self.output.echo_text(b"\\", modes);
            }
            self.output.echo_visibly(first, modes);
            for byte in self.input.line().rev().take(len - 1).rev() {
                self.output.echo_text(&[byte], modes);
                self.output.echo(Echo::UncountColumn, modes);
            }
        } else if extent == Erase::Character && !modes.local(ECHOE) {
            self.output.echo_visibly(modes.0.cc[VERASE], modes);
        } else if first == b'\t' {
            self.output.echo(self.tab_erasure(len), modes);
        } else {
            for _ in 0..self.echoed_width(first) {
                self.output.echo_text(RUB_OUT, modes);
            }
        }
    }

    /// A tab's width depends on the columns since the tab before it, or since the line began.
    fn tab_erasure(&self, len: usize) -> Echo {
        let mut columns = 0;
        for byte in self.input.line().rev().skip(len) {
            if byte == b'\t' {
                return Echo::EraseTab { columns, after_tab: true };
            }
            columns = (columns + self.echoed_width(byte)) % 8;
        }
        Echo::EraseTab { columns, after_tab: false }
    }

    fn echoed_width(&self, byte: u8) -> u8 {
        match byte.is_ascii_control() {
            true if self.modes.local(ECHOCTL) => 2,
            true => 0,
            false => u8::from(!self.modes.is_continuation(byte)),
        }
    }

    fn finish_erasing(&mut self) {
        if self.modes.local(ECHO) && std::mem::take(&mut self.erasing) {
            self.output.echo_text(b"/", &self.modes);
        }
    }
}
