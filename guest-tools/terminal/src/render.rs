//! Turns a line of text into rows that are safe to print.

use std::ops::Range;

use unicode_width::UnicodeWidthChar;

pub const STANDOUT: &str = "\x1b[7m";
pub const END_STANDOUT: &str = "\x1b[27m";
const PLAIN: &str = "\x1b[m";

/// A line's text, apart from its colours, so that a search sees only the text.
pub struct Styled {
    pub text: Vec<u8>,
    /// Each change of style, with the offset in the text at which it happens.
    styles: Vec<(usize, String)>,
}

/// How to cut a line into rows.
#[derive(Clone, Copy)]
pub struct Shape {
    pub width: usize,
    pub tab_width: usize,
    /// If set, there is one row, which starts at this column.
    pub chop_from: Option<usize>,
}

impl Styled {
    /// Takes out overstrikes, which manual pages use for emphasis, and with `colors`, escape sequences.
    pub fn new(mut line: &[u8], colors: bool) -> Self {
        let (mut text, mut styles) = (Vec::with_capacity(line.len()), Vec::new());
        loop {
            line = match line {
                [] => return Self { text, styles },
                [0x1b, b'[', rest @ ..]
                    if colors
                        && let Some(len) = rest.iter().position(|byte| !matches!(byte, b'0'..=b';'))
                        && matches!(rest[len], b'm' | b'K') =>
                {
                    if rest[len] == b'm' {
                        styles.push((text.len(), String::from_utf8_lossy(&line[..len + 3]).into_owned()));
                    }
                    &rest[len + 1..]
                }
                [under @ b' '..=b'~', 0x08, over @ b' '..=b'~', rest @ ..] => {
                    let (on, off) =
                        if under == over { ("\x1b[1m", "\x1b[22m") } else { ("\x1b[4m", "\x1b[24m") };
                    styles.extend([(text.len(), on.into()), (text.len() + 1, off.into())]);
                    text.push(*over);
                    rest
                }
                [byte, rest @ ..] => {
                    text.push(*byte);
                    rest
                }
            };
        }
    }

    /// At least one row. Each sets its own colours and ends plain. `matches` are sorted, and stand out.
    pub fn rows(&self, shape: Shape, mut matches: &[Range<usize>]) -> Vec<String> {
        let mut rows =
            Rows { shape, done: Vec::new(), row: String::new(), style: String::new(), column: 0, lit: false };
        let (mut offset, mut styles) = (0, self.styles.iter().peekable());
        for chunk in self.text.utf8_chunks() {
            for unit in chunk.valid().chars().map(Ok).chain(chunk.invalid().iter().map(Err)) {
                while let Some((_, style)) = styles.next_if(|(at, _)| *at <= offset) {
                    rows.restyle(style);
                }
                while matches.first().is_some_and(|range| range.end <= offset) {
                    matches = &matches[1..];
                }
                let lit = matches.first().is_some_and(|range| range.contains(&offset));
                match unit {
                    Ok('\t') => {
                        let spaces = shape.tab_width - rows.column % shape.tab_width;
                        (0..spaces).for_each(|_| rows.put(' ', 1, lit));
                    }
                    Ok(character) if let Some(width) = character.width() => rows.put(character, width, lit),
                    Ok(control @ ..='\x7f') => {
                        rows.stand_in(format_args!("^{}", char::from(control as u8 ^ 0x40)))
                    }
                    Ok(control) => rows.stand_in(format_args!("<U+{:04X}>", u32::from(control))),
                    Err(byte) => rows.stand_in(format_args!("<{byte:02X}>")),
                }
                offset += unit.map_or(1, char::len_utf8);
            }
        }
        rows.end_row();
        rows.done
    }
}

struct Rows {
    shape: Shape,
    done: Vec<String>,
    row: String,
    /// The sequences in force, to repeat at the start of each row.
    style: String,
    column: usize,
    lit: bool,
}

impl Rows {
    fn restyle(&mut self, style: &str) {
        const KEPT: usize = 256;
        if matches!(style, PLAIN | "\x1b[0m") || self.style.len() > KEPT {
            self.style.clear();
        }
        self.style += style;
        self.row += style;
        if self.lit {
            self.row += STANDOUT;
        }
    }

    fn stand_in(&mut self, text: std::fmt::Arguments) {
        text.to_string().chars().for_each(|character| self.put(character, 1, true));
    }

    fn put(&mut self, mut character: char, width: usize, lit: bool) {
        if self.shape.chop_from.is_none() && self.column + width > self.shape.width && self.column > 0 {
            self.end_row();
        }
        let (start, first) = (self.column, self.shape.chop_from.unwrap_or(0));
        self.column += width;
        if self.column <= first || self.column > first + self.shape.width {
            return;
        }
        if start < first {
            character = ' ';
        }
        if std::mem::replace(&mut self.lit, lit) != lit {
            self.row += if lit { STANDOUT } else { END_STANDOUT };
        }
        self.row.push(character);
    }

    fn end_row(&mut self) {
        if self.row.contains('\x1b') {
            self.row += PLAIN;
        }
        self.done.push(std::mem::replace(&mut self.row, self.style.clone()));
        (self.column, self.lit) = (0, false);
    }
}
