//! Where each character of the prompt and the line falls on the screen.

use crate::text::{escape_length, next_boundary, push_visible};

/// The bytes with which a prompt brackets what takes no room.
const START_INVISIBLE: u8 = 1;
const END_INVISIBLE: u8 = 2;

/// A place, counted from where the prompt's last line begins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    pub row: usize,
    pub column: usize,
}

/// A place between glyphs, where drawing can begin or end.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stop {
    /// How many of the frame's bytes come before it.
    pub offset: usize,
    pub position: Position,
    /// Whether the glyph before it filled a row. A terminal's cursor then waits at the margin, short of
    /// `position`, until something more is printed.
    pub wrapped: bool,
}

/// A prompt and a line, laid out. The whole prompt is the first glyph, since its colours carry across it.
#[derive(Debug)]
pub struct Frame {
    pub bytes: Vec<u8>,
    /// One more than there are glyphs.
    pub stops: Vec<Stop>,
    /// The stop at which the cursor is.
    pub cursor: usize,
}

impl Default for Frame {
    fn default() -> Self {
        Self { bytes: Vec::new(), stops: vec![Stop::default()], cursor: 0 }
    }
}

impl Frame {
    /// Lays out in rows of `width` columns, or without one in a single endless row.
    pub fn new(prompt: &[u8], line: &[u8], point: usize, width: Option<usize>) -> Self {
        let mut tracker = Cursor { frame: Self::default(), at: Position::default(), width };
        tracker.prompt(prompt);
        tracker.stop();
        let mut start = 0;
        loop {
            if start <= point {
                tracker.frame.cursor = tracker.frame.stops.len() - 1;
            }
            if start == line.len() {
                return tracker.frame;
            }
            let end = next_boundary(line, start);
            tracker.character(&line[start..end]);
            tracker.stop();
            start = end;
        }
    }

    pub fn end(&self) -> Stop {
        self.stops[self.stops.len() - 1]
    }

    /// How many glyphs at the start of two frames are the same.
    pub fn shared_glyphs(&self, other: &Self) -> usize {
        self.glyphs().zip(other.glyphs()).take_while(|(own, other)| own == other).count()
    }

    fn glyphs(&self) -> impl Iterator<Item = &[u8]> {
        self.stops.windows(2).map(|pair| &self.bytes[pair[0].offset..pair[1].offset])
    }
}

/// A prompt as it is printed: without the bytes that stand for `\[` and `\]`.
pub fn strip_markers(prompt: &[u8]) -> Vec<u8> {
    prompt.iter().copied().filter(|byte| !matches!(*byte, START_INVISIBLE | END_INVISIBLE)).collect()
}

/// Follows the terminal's cursor as bytes are added to a frame.
struct Cursor {
    frame: Frame,
    /// Its column equals the width while the cursor waits at the margin.
    at: Position,
    width: Option<usize>,
}

impl Cursor {
    fn prompt(&mut self, mut prompt: &[u8]) {
        while let Some(&byte) = prompt.first() {
            let len = match byte {
                START_INVISIBLE => memchr::memchr(END_INVISIBLE, prompt).unwrap_or(prompt.len()),
                0x1b => escape_length(prompt),
                _ => next_boundary(prompt, 0),
            };
            let (piece, rest) = prompt.split_at(len);
            if byte.is_ascii_control() && byte != b'\t' {
                self.frame.bytes.extend(strip_markers(piece));
            } else {
                self.character(piece);
            }
            if byte == b'\r' {
                self.at.column = 0;
            }
            prompt = rest;
        }
    }

    fn character(&mut self, character: &[u8]) {
        match character {
            b"\n" if self.width.is_some() => {
                if self.at_margin() {
                    self.put(b" ", 1);
                }
                self.frame.bytes.extend(b"\r\n");
                self.at = Position { row: self.at.row + 1, column: 0 };
            }
            b"\t" => loop {
                self.put(b" ", 1);
                if self.at.column.is_multiple_of(8) || self.at_margin() {
                    break;
                }
            },
            [b' '..=b'~'] => self.put(character, 1),
            _ => {
                let mut visible = Vec::new();
                let width = push_visible(&mut visible, character);
                if visible == character {
                    return self.put(character, width);
                }
                // A stand-in such as `^A` is several characters, and may be split between rows.
                let mut start = 0;
                while start < visible.len() {
                    let end = next_boundary(&visible, start);
                    self.put(&visible[start..end], 1);
                    start = end;
                }
            }
        }
    }

    fn put(&mut self, bytes: &[u8], columns: usize) {
        if let Some(width) = self.width.filter(|width| self.at.column + columns > *width) {
            // A wide character does not straddle the margin.
            self.frame.bytes.extend(std::iter::repeat_n(b' ', width.saturating_sub(self.at.column)));
            self.at = Position { row: self.at.row + 1, column: 0 };
        }
        self.frame.bytes.extend(bytes);
        self.at.column += columns;
    }

    fn at_margin(&self) -> bool {
        self.width.is_some_and(|width| self.at.column >= width)
    }

    fn stop(&mut self) {
        let wrapped = self.at_margin();
        let position = if wrapped { Position { row: self.at.row + 1, column: 0 } } else { self.at };
        self.frame.stops.push(Stop { offset: self.frame.bytes.len(), position, wrapped });
    }
}
