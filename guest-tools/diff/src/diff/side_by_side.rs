//! `diff -y`: the two files in two columns.

use command::{Output, Result, locale};
use linediff::Change;
use unicode_width::UnicodeWidthChar;

use super::settings::Settings;

/// The least room between the columns.
const GUTTER: usize = 3;

struct Columns<'a> {
    settings: &'a Settings,
    out: Output,
    width: usize,
    second_start: usize,
    utf8: bool,
}

pub fn write(settings: &Settings, old: &[&[u8]], new: &[&[u8]], changes: &[Change]) -> Result<()> {
    // The second column starts at a tab stop, so that its own tabs line up.
    let stop = if settings.style.expand_tabs.is_some() { 1 } else { settings.tab_size };
    let start = (settings.width + stop + GUTTER) / (2 * stop) * stop;
    let width = start.saturating_sub(GUTTER).min(settings.width.saturating_sub(start));
    let second_start = if width == 0 { settings.width } else { start };
    let mut columns =
        Columns { settings, out: Output::stdout(), width, second_start, utf8: locale::is_utf8() };

    let (mut x, mut y) = (0, 0);
    for change in changes {
        columns.common(&old[x..change.old.start], &new[y..change.new.start])?;
        columns.rows(&old[change.old.clone()], &new[change.new.clone()], *b"<|>")?;
        (x, y) = (change.old.end, change.new.end);
    }
    columns.common(&old[x..], &new[y..])
}

impl Columns<'_> {
    fn common(&mut self, old: &[&[u8]], new: &[&[u8]]) -> Result<()> {
        match self.settings {
            Settings { hides_common: true, .. } => Ok(()),
            Settings { left_column: true, .. } => self.rows(old, &[], *b"( )"),
            _ => self.rows(old, new, *b"( )"),
        }
    }

    /// `marks` are for a row with only a left side, with both, and with only a right side.
    fn rows(&mut self, old: &[&[u8]], new: &[&[u8]], marks: [u8; 3]) -> Result<()> {
        for row in 0..old.len().max(new.len()) {
            let (left, right) = (old.get(row), new.get(row));
            let [left_ends, right_ends] =
                [left, right].map(|line| line.is_some_and(|line| line.ends_with(b"\n")));
            let mark = match (left, right) {
                (_, None) => marks[0],
                (None, _) => marks[2],
                _ if marks[1] == b'|' && left_ends != right_ends => {
                    if left_ends {
                        b'/'
                    } else {
                        b'\\'
                    }
                }
                _ => marks[1],
            };
            let color = match mark {
                b'<' if self.settings.style.color => "\x1b[31m",
                b'>' if self.settings.style.color => "\x1b[32m",
                _ => "",
            };
            self.out.put(color.as_bytes())?;
            let mut column = left.map_or(Ok(0), |line| self.cell(line))?;
            if mark != b' ' {
                let middle = (self.width + self.second_start - 1) / 2;
                self.pad(column, middle)?;
                self.out.put_byte(mark)?;
                column = middle + 1;
            }
            if let Some(line) = right.filter(|line| **line != b"\n") {
                self.pad(column, self.second_start)?;
                self.cell(line)?;
            }
            self.out.put(if left_ends || right_ends { b"\n" } else { b"" })?;
            self.out.put(if color.is_empty() { b"" } else { b"\x1b[0m" })?;
        }
        Ok(())
    }

    /// Writes as much of a line as fits, and returns its width.
    fn cell(&mut self, line: &[u8]) -> Result<usize> {
        let mut column = 0;
        for character in locale::characters(line.strip_suffix(b"\n").unwrap_or(line), self.utf8) {
            if character == b"\t" {
                let stop = self.next_stop(column);
                if self.settings.style.expand_tabs.is_none() && stop >= self.width {
                    break;
                }
                self.pad(column, stop.min(self.width))?;
                column = stop.min(self.width);
                continue;
            }
            let width = locale::first_char(character).and_then(char::width).unwrap_or(0);
            if column + width > self.width {
                break;
            }
            self.out.put(character)?;
            column += width;
        }
        Ok(column)
    }

    fn next_stop(&self, column: usize) -> usize {
        (column + 1).next_multiple_of(self.settings.tab_size)
    }

    fn pad(&mut self, mut from: usize, to: usize) -> Result<()> {
        while self.settings.style.expand_tabs.is_none() && self.next_stop(from) <= to {
            self.out.put_byte(b'\t')?;
            from = self.next_stop(from);
        }
        (from..to).try_for_each(|_| self.out.put_byte(b' '))
    }
}
