//! One line of output, in which runs of spaces may become tabs.

use crate::options::Stop;

pub const BACKSPACE: u8 = 8;

pub fn next_stop(position: usize, width: usize) -> usize {
    position + width - position % width
}

pub fn is_printable(byte: u8) -> bool {
    matches!(byte, b' '..=b'~')
}

pub struct Row<'a> {
    out: &'a mut Vec<u8>,
    tabs: Option<Stop>,
    pub position: usize,
    /// Spaces after `position` that are written only if more follows.
    pub spaces: usize,
}

impl<'a> Row<'a> {
    pub fn new(out: &'a mut Vec<u8>, tabs: Option<Stop>) -> Self {
        Self { out, tabs, position: 0, spaces: 0 }
    }

    pub fn put(&mut self, byte: u8) {
        if byte == b' ' && self.tabs.is_some() {
            self.spaces += 1;
            return;
        }
        self.flush();
        self.out.push(byte);
        self.position =
            (self.position + usize::from(is_printable(byte))).saturating_sub(usize::from(byte == BACKSPACE));
    }

    /// Writes a separator, each byte of which counts as a place, with all the spaces before and in it.
    pub fn separate(&mut self, separator: &[u8]) {
        for &byte in separator {
            if byte == b' ' {
                self.spaces += 1;
            } else {
                self.flush();
                self.out.push(byte);
                self.position += 1;
            }
        }
        self.flush();
    }

    pub fn pad_to(&mut self, position: usize) {
        self.spaces = position.saturating_sub(self.position);
    }

    pub fn flush(&mut self) {
        let goal = self.position + std::mem::take(&mut self.spaces);
        while let Some(Stop { byte, width }) = self.tabs
            && goal - self.position > 1
            && next_stop(self.position, width) <= goal
        {
            self.out.push(byte);
            self.position = next_stop(self.position, width);
        }
        self.out.resize(self.out.len() + goal - self.position, b' ');
        self.position = goal;
    }
}
