//! Lays text out in the rows of a screen. Long lines wrap, and no byte of a file reaches the terminal as a control.

use std::ops::Range;

use command::locale::first_char;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::buffer::{Buffer, Position};
use super::characters;

pub const REVERSE: &str = "\x1b[7m";
pub const PLAIN: &str = "\x1b[m";

/// How the character at `at` is shown, and its width.
fn glyph(text: &[u8], at: usize, column: usize, tab_width: usize) -> (String, usize) {
    let bytes = &text[at..characters::next(text, at)];
    let shown = match first_char(bytes) {
        Some('\t') => " ".repeat(tab_width - column % tab_width),
        Some(c @ ('\0'..='\x1f' | '\x7f')) => format!("^{}", char::from(c as u8 ^ b'@')),
        Some(c) if let Some(width @ 1..) = c.width() => {
            return (String::from_utf8_lossy(bytes).into(), width);
        }
        Some(c) => format!("<{:x}>", u32::from(c)),
        None => format!("<{:x}>", bytes[0]),
    };
    let width = shown.width();
    (shown, width)
}

/// A character's place in its line, and how it is shown.
struct Cell {
    byte: usize,
    shown: String,
    /// As they would be if the line did not wrap.
    columns: Range<usize>,
}

fn cells(text: &[u8], tab_width: usize) -> impl Iterator<Item = Cell> {
    characters::starts(text).scan(0, move |column, byte| {
        let (shown, width) = glyph(text, byte, *column, tab_width);
        *column += width;
        Some(Cell { byte, shown, columns: *column - width..*column })
    })
}

/// A message as a row: what fits of its start, or of its end.
pub fn fit(text: &[u8], width: usize, keeps_end: bool) -> String {
    let cells: Vec<_> = cells(text, 8).collect();
    let start = cells.last().filter(|_| keeps_end).map_or(0, |last| last.columns.end.saturating_sub(width));
    let fitting =
        cells.into_iter().filter(|cell| cell.columns.start >= start && cell.columns.end <= start + width);
    fitting.map(|cell| cell.shown).collect()
}

/// A line, and one of the rows that it wraps to.
type Row = (usize, usize);

pub struct View {
    pub top: Row,
    pub height: usize,
    pub width: usize,
    pub tab_width: usize,
    pub shows_numbers: bool,
}

impl Default for View {
    fn default() -> Self {
        Self { top: (0, 0), height: 23, width: 80, tab_width: 8, shows_numbers: false }
    }
}

impl View {
    pub fn column_of(&self, text: &[u8], byte: usize) -> usize {
        cells(&text[..byte], self.tab_width).last().map_or(0, |cell| cell.columns.end)
    }

    /// The character at a column, or else the end of the line.
    pub fn position_at(&self, buffer: &Buffer, line: usize, column: usize) -> Position {
        let found = cells(buffer.line(line), self.tab_width).find(|cell| cell.columns.end > column);
        found.map_or(buffer.end_of(line), |cell| Position { line, byte: cell.byte })
    }

    fn margin(&self, buffer: &Buffer) -> usize {
        let wanted = if self.shows_numbers { buffer.len().to_string().len().max(3) + 1 } else { 0 };
        if wanted + 2 <= self.width { wanted } else { 0 }
    }

    /// A line's rows. If the cursor is at its end, that takes a cell too.
    fn wrap(&self, buffer: &Buffer, line: usize, cursor: Position) -> Vec<Vec<Cell>> {
        let (text, width) = (buffer.line(line), self.width - self.margin(buffer));
        let end = (cursor == buffer.end_of(line)).then(|| {
            let column = self.column_of(text, text.len());
            Cell { byte: text.len(), shown: String::new(), columns: column..column + 1 }
        });
        let mut rows = vec![Vec::<Cell>::new()];
        for mut cell in cells(text, self.tab_width).chain(end) {
            if cell.columns.len() > width {
                cell.shown.truncate(width);
            }
            match rows.last_mut() {
                Some(row)
                    if row.first().is_none_or(|first| cell.columns.end - first.columns.start <= width) =>
                {
                    row.push(cell)
                }
                _ => rows.push(vec![cell]),
            }
        }
        rows
    }

    /// The row that is `count` rows above `from`, or else the first.
    fn above(&self, buffer: &Buffer, (mut line, mut row): Row, count: usize, cursor: Position) -> Row {
        while row < count && line > 0 {
            line -= 1;
            row += self.wrap(buffer, line, cursor).len();
        }
        (line, row.saturating_sub(count))
    }

    fn row_of(&self, buffer: &Buffer, cursor: Position) -> Row {
        let starts_before = |row: &Vec<Cell>| row.first().is_some_and(|first| first.byte <= cursor.byte);
        (cursor.line, self.wrap(buffer, cursor.line, cursor).iter().rposition(starts_before).unwrap_or(0))
    }

    /// Scrolls so that the cursor is `count` rows from the top.
    pub fn place(&mut self, buffer: &Buffer, cursor: Position, count: usize) {
        self.top = self.above(buffer, self.row_of(buffer, cursor), count, cursor);
    }

    /// Scrolls as little as shows the cursor. After a long jump, it shows what is around it.
    fn follow(&mut self, buffer: &Buffer, cursor: Position) {
        let row = self.row_of(buffer, cursor);
        let highest = self.above(buffer, row, self.height - 1, cursor);
        let nearest = self.top.clamp(highest, row);
        if nearest.0.abs_diff(self.top.0) <= self.height / 2 {
            self.top = nearest;
        } else {
            self.place(
                buffer,
                cursor,
                (self.height / 2).max((self.height - 1).saturating_sub(buffer.last() - cursor.line)),
            );
        }
    }

    /// The last line that starts on the screen.
    pub fn bottom(&self, buffer: &Buffer) -> usize {
        let rows = (self.top.0..buffer.len())
            .flat_map(|line| self.wrap(buffer, line, Position::default()).into_iter().map(move |_| line));
        rows.skip(self.top.1).take(self.height).last().unwrap_or(buffer.last())
    }

    /// The rows of text, with `filler` past its end, and the cursor's row and column among them.
    pub fn render(
        &mut self,
        buffer: &Buffer,
        cursor: Position,
        marked: Range<Position>,
        filler: &str,
    ) -> (Vec<String>, (usize, usize)) {
        self.follow(buffer, cursor);
        let (mut rows, mut spot, margin) = (Vec::new(), (0, 0), self.margin(buffer));
        let wrapped = (self.top.0..buffer.len()).flat_map(|line| {
            self.wrap(buffer, line, cursor)
                .into_iter()
                .enumerate()
                .map(move |(index, row)| (line, index, row))
        });
        for (line, index, cells) in
            wrapped.skip_while(|&(line, index, _)| (line, index) < self.top).take(self.height)
        {
            let number = if index == 0 && margin > 0 { format!("{} ", line + 1) } else { String::new() };
            let (mut row, mut is_marking) = (format!("{number:>margin$}"), false);
            for cell in &cells {
                let at = Position { line, byte: cell.byte };
                if at <= cursor {
                    spot = (rows.len(), margin + cell.columns.start - cells[0].columns.start);
                }
                if marked.contains(&at) != is_marking {
                    is_marking = !is_marking;
                    row += if is_marking { REVERSE } else { PLAIN };
                }
                row += &cell.shown;
            }
            rows.push(row);
        }
        rows.resize(self.height, filler.into());
        (rows, spot)
    }
}
