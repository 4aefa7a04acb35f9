//! Keeps the screen in step with the line, by redrawing only from the first glyph that changed.
//!
//! So plain typing prints just what was typed, and a transcript of the terminal stays readable. Moves along a
//! row are relative, so editing also works after output that did not end its line.

use std::io::Write;

use crate::layout::{Frame, Position, strip_markers};
use crate::{Request, Size};

const CLEAR_SCREEN: &[u8] = b"\x1b[H\x1b[2J";
const CLEAR_BELOW: &[u8] = b"\x1b[J";

pub struct Display {
    /// What is waiting to be written to the terminal.
    pub out: Vec<u8>,
    size: Size,
    dumb: bool,
    keeps_rows: bool,
    shown: Frame,
    cursor: Position,
    /// The first row that has not scrolled off the screen.
    top: usize,
}

impl Display {
    pub fn new(size: Size, &Request { dumb, keeps_rows, .. }: &Request) -> Self {
        let (shown, cursor) = Default::default();
        Self { out: Vec::new(), size, dumb, keeps_rows, shown, cursor, top: 0 }
    }

    /// Starts afresh where the cursor is, below `heading`: the lines of the prompt before its last.
    pub fn begin(&mut self, heading: &[u8]) {
        self.out.extend(strip_markers(heading));
        (self.shown, self.cursor, self.top) = (Frame::default(), Position::default(), 0);
    }

    pub fn show(&mut self, prompt: &[u8], line: &[u8], point: usize) {
        let frame = Frame::new(prompt, line, point, (!self.dumb).then_some(self.size.columns));
        if self.dumb { self.retype(frame) } else { self.redraw(frame) }
    }

    /// Moves to the start of the row below the line. The cursor must be at the line's end.
    pub fn leave(&mut self) {
        if !self.shown.end().wrapped {
            self.out.push(b'\n');
        }
    }

    /// Empties the screen, or the nearest that a dumb terminal can do. [`Self::begin`] must follow.
    pub fn clear_screen(&mut self) {
        self.out.extend(if self.dumb { b"\n" } else { CLEAR_SCREEN });
    }

    pub fn resize(&mut self, size: Size, prompt: &[u8], line: &[u8], point: usize) {
        let old = std::mem::replace(&mut self.size, size);
        let frame = Frame::new(prompt, line, point, Some(size.columns));
        if self.dumb
            || old.columns == size.columns
            || frame.end().position.row + self.shown.end().position.row == 0
        {
            return;
        }
        // Some terminals rewrap the line and some do not. The shorter climb never erases earlier output.
        let rewrapped_row = frame.stops[frame.cursor].position.row;
        let climb = if self.keeps_rows { self.cursor.row } else { self.cursor.row.min(rewrapped_row) };
        self.out.push(b'\r');
        self.step(climb, b'A');
        self.out.extend(CLEAR_BELOW);
        self.begin(b"");
    }

    fn redraw(&mut self, mut frame: Frame) {
        let target = frame.stops[frame.cursor].position;
        let highest_top = (target.row + 1).saturating_sub(self.size.rows);
        let mut first = frame.shared_glyphs(&self.shown);
        let unchanged = first + 1 == frame.stops.len() && first + 1 == self.shown.stops.len();
        if target.row < self.top || (!unchanged && frame.stops[first].position.row < self.top) {
            // What must change has scrolled away, so the screen becomes a window on the line.
            self.out.extend(CLEAR_SCREEN);
            first = frame.stops.partition_point(|stop| stop.position.row < highest_top);
            self.top = frame.stops[first].position.row;
            self.cursor = Position { row: self.top, column: 0 };
            self.shown = Frame::default();
        }
        // Rows that would push the cursor off the top are left for later.
        let bottom = self.top.max(highest_top) + self.size.rows;
        frame.stops.truncate(frame.stops.partition_point(|stop| stop.position.row < bottom));
        first = first.min(frame.stops.len() - 1);

        let (start, end) = (frame.stops[first], frame.end());
        if first + 1 < self.shown.stops.len() {
            self.move_to(start.position);
            if first == 0 {
                self.out.push(b'\r');
            }
            self.out.extend(CLEAR_BELOW);
        }
        if start.offset < end.offset {
            self.move_to(start.position);
            self.out.extend(&frame.bytes[start.offset..end.offset]);
            if end.wrapped {
                self.out.extend(b" \r");
            }
            self.cursor = end.position;
            self.top = self.top.max((end.position.row + 1).saturating_sub(self.size.rows));
        }
        self.move_to(target);
        self.shown = frame;
    }

    /// Draws with nothing but text and backspaces.
    fn retype(&mut self, frame: Frame) {
        let (shown_end, end) = (self.shown.end().position.column, frame.end().position.column);
        let mut first = frame.shared_glyphs(&self.shown);
        let changed = first + 1 < frame.stops.len() || shown_end > end;
        let last = if changed { frame.stops.len() - 1 } else { frame.cursor };
        first = first.min(self.shown.cursor).min(last);
        self.back_to(frame.stops[first].position.column);
        self.out.extend(&frame.bytes[frame.stops[first].offset..frame.stops[last].offset]);
        let blanks = shown_end.saturating_sub(end);
        self.out.extend(std::iter::repeat_n(b' ', blanks));
        self.cursor.column = frame.stops[last].position.column + blanks;
        self.back_to(frame.stops[frame.cursor].position.column);
        self.shown = frame;
    }

    fn back_to(&mut self, column: usize) {
        self.out.extend(std::iter::repeat_n(0x08, self.cursor.column.saturating_sub(column)));
        self.cursor.column = column;
    }

    fn move_to(&mut self, target: Position) {
        if target.row != self.cursor.row {
            self.out.push(b'\r');
            self.cursor.column = 0;
        }
        let Position { row, column } = self.cursor;
        self.step(row.saturating_sub(target.row), b'A');
        self.step(target.row.saturating_sub(row), b'B');
        self.step(target.column.saturating_sub(column), b'C');
        self.step(column.saturating_sub(target.column), b'D');
        self.cursor = target;
    }

    fn step(&mut self, count: usize, direction: u8) {
        match (count, direction) {
            (0, _) => {}
            (1, b'D') => self.out.push(0x08),
            _ => write!(self.out, "\x1b[{count}{}", char::from(direction)).expect("a Vec takes any write"),
        }
    }
}
