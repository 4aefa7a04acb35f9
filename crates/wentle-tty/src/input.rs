//! The input queue: finished lines, then the line being edited.

use std::collections::VecDeque;

use wentle_abi::tty::PARMRK;

use crate::modes::Modes;

/// Linux's `N_TTY_BUF_SIZE`. The last place is kept for a line's end, so a line holds 4,095 bytes and that.
const CAPACITY: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Cell {
    byte: u8,
    ends_line: bool,
}

/// What `VEOF` leaves in the queue. As on Linux, it reads as a NUL if canonical mode ends first.
const END_OF_FILE: Cell = Cell { byte: 0, ends_line: true };

#[derive(Debug, Default)]
pub struct Input {
    cells: VecDeque<Cell>,
    /// How many bytes came since the last line ended. In canonical mode they are the tail of `cells`.
    unfinished: usize,
}

impl Input {
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    pub fn contains(&self, byte: u8) -> bool {
        self.cells.iter().any(|cell| cell.byte == byte)
    }

    pub fn has_line(&self) -> bool {
        self.cells.len() > self.unfinished
    }

    pub fn bytes_in_lines(&self) -> usize {
        self.cells.iter().rev().skip(self.unfinished).filter(|cell| **cell != END_OF_FILE).count()
    }

    pub fn at_line_start(&self) -> bool {
        self.unfinished == 0
    }

    /// The line being edited.
    pub fn line(&self) -> impl DoubleEndedIterator<Item = u8> + ExactSizeIterator {
        self.cells.range(self.cells.len() - self.unfinished..).map(|cell| cell.byte)
    }

    /// Whether another key can be taken. A line that fills the queue still takes keys, each in place of the
    /// one before, or it could be neither ended nor erased.
    pub fn make_room(&mut self, modes: &Modes) -> bool {
        let has_room = self.has_room(modes);
        if has_room && self.cells.len() >= CAPACITY {
            self.erase(self.cells.len() - (CAPACITY - 1));
        }
        has_room
    }

    /// What [`Self::make_room`] would return.
    pub fn has_room(&self, modes: &Modes) -> bool {
        // Under `PARMRK`, Linux allows for three bytes a key.
        let reserve = if modes.input(PARMRK) { 3 } else { 1 };
        self.cells.len() + reserve < CAPACITY || modes.edits_lines() && !self.has_line()
    }

    pub fn push(&mut self, byte: u8) {
        self.cells.push_back(Cell { byte, ends_line: false });
        self.unfinished = self.unfinished.saturating_add(1);
    }

    /// Makes the last byte pushed the end of a line.
    pub fn end_line(&mut self) {
        if let Some(last) = self.cells.back_mut() {
            last.ends_line = true;
        }
        self.unfinished = 0;
    }

    pub fn end_file(&mut self) {
        self.cells.push_back(END_OF_FILE);
        self.unfinished = 0;
    }

    /// Drops the last `count` bytes of the line being edited.
    pub fn erase(&mut self, count: usize) {
        self.cells.truncate(self.cells.len() - count);
        self.unfinished -= count;
    }

    pub fn clear(&mut self) {
        self.cells.clear();
        self.unfinished = 0;
    }

    /// Forgets where lines end. On the way into canonical mode, all that is queued becomes one line.
    pub fn forget_lines(&mut self, canonical: bool) {
        self.cells.iter_mut().for_each(|cell| cell.ends_line = false);
        self.unfinished = self.cells.len();
        if canonical {
            self.end_line();
        }
    }

    /// Reads whatever is queued.
    pub fn take(&mut self, buffer: &mut [u8], delimiter: Option<u8>) -> usize {
        let mut count = 0;
        while count < buffer.len()
            && let Some(cell) = self.cells.pop_front()
        {
            buffer[count] = cell.byte;
            count += 1;
            if Some(cell.byte) == delimiter {
                break;
            }
        }
        count
    }

    /// Reads from the first finished line, if there is one.
    pub fn take_line(&mut self, buffer: &mut [u8], delimiter: Option<u8>) -> Option<usize> {
        if !self.has_line() {
            return None;
        }
        let end = self.cells.iter().position(|cell| cell.ends_line)?;
        let ended_by_eof = self.cells[end] == END_OF_FILE;
        let len = if ended_by_eof { end } else { end + 1 };
        let wanted = len.min(buffer.len());
        let count = self.take(&mut buffer[..wanted], delimiter);
        // A `VEOF` after text only hands the text over; left behind, it would read as the end of the file.
        if ended_by_eof && count == len {
            self.cells.pop_front();
        }
        Some(count)
    }
}
