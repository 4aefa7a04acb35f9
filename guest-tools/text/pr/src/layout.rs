//! Lays pages out.

use crate::options::{Order, Settings, Stop, TAB};
use crate::pages::{End, FORM_FEED, Page};
use crate::row::{BACKSPACE, Row, is_printable, next_stop};

pub const HEADER_LEN: usize = 5;
pub const TRAILER_LEN: usize = 5;

/// A place for a line in a row, and the line's index on its page.
type Cell<'a> = (Option<&'a [u8]>, usize);

pub struct Printer<'a> {
    settings: &'a Settings,
    date: String,
    title: &'a [u8],
    /// A single column is filled across.
    order: Order,
    columns: usize,
    rows: usize,
    /// How wide a column is, if lines are cut to that.
    column_width: Option<usize>,
    separator: &'a [u8],
    expands_tabs: bool,
    output_tabs: Option<Stop>,
    /// The room that a line's number takes, with what follows it.
    number_width: usize,
    /// That of the page's first line.
    number: i64,
}

impl<'a> Printer<'a> {
    /// It is `None` if the columns do not fit.
    pub fn new(settings: &'a Settings, files: usize, date: String, title: &'a [u8]) -> Option<Self> {
        let is_parallel = settings.order == Order::Parallel;
        let columns = if is_parallel { files } else { settings.columns };
        let separator: &[u8] = match (settings.separator.as_deref(), settings.joins_lines) {
            _ if columns == 1 => b"",
            (None | Some(b"\t"), false) => b" ",
            (None, true) => b"\t",
            (Some(separator), _) => separator,
        };
        let number_width =
            settings.numbers.map_or(
                0,
                |Stop { byte, width }| {
                    if byte == b'\t' { next_stop(width, TAB.width) } else { width + 1 }
                },
            );
        let taken = (columns - 1).checked_mul(separator.len())? + if is_parallel { number_width } else { 0 };
        let column_width = Some(settings.width.checked_sub(taken)? / columns).filter(|width| *width > 0)?;
        let body = settings.length - if settings.has_headers { HEADER_LEN + TRAILER_LEN } else { 0 };
        Some(Self {
            settings,
            date,
            title,
            order: if columns == 1 && !is_parallel { Order::Across } else { settings.order },
            columns,
            rows: if settings.is_double { (body / 2).max(1) } else { body },
            column_width: ((columns > 1 || settings.cuts_lines) && !settings.joins_lines)
                .then_some(column_width),
            separator,
            expands_tabs: settings.input_tabs.is_some() || (columns > 1 && separator != b"\t"),
            output_tabs: settings.output_tabs.or((columns > 1).then_some(TAB)),
            number_width,
            number: settings.first_number.unwrap_or(1),
        })
    }

    /// How many lines a page takes from each file.
    pub fn capacity(&self) -> usize {
        self.rows.saturating_mul(if self.order == Order::Parallel { 1 } else { self.columns })
    }

    /// As in GNU's, only the first file's lines count on a page that is not printed.
    pub fn skip(&mut self, pages: &[Page]) {
        if self.settings.first_number.is_none() {
            self.number += pages[0].lines.len() as i64;
        }
    }

    /// The text of a page, which has a part from each file.
    pub fn print(&mut self, number: u64, pages: &[Page]) -> Vec<u8> {
        let (settings, mut out) = (self.settings, Vec::new());
        let (rows, is_end_seen) = self.arrange(pages);
        if settings.has_headers {
            self.header(number, &mut out);
        }
        let mut printed = 0;
        for (index, cells) in rows.iter().enumerate() {
            self.row(cells, &mut Row::new(&mut out, self.output_tabs));
            let is_last = is_end_seen && index + 1 == rows.len();
            let newlines = 1 + usize::from(settings.is_double && (settings.has_headers || !is_last));
            out.extend(&b"\n\n"[..newlines]);
            printed += newlines;
        }
        self.number += longest(pages) as i64;
        if !settings.has_headers {
            let has_form_feed = pages.iter().any(|page| page.end == End::FormFeed);
            out.extend((has_form_feed && settings.keeps_form_feeds).then_some(FORM_FEED));
        } else if settings.ends_with_form_feed {
            let is_short = pages.iter().all(|page| page.end != End::Full);
            out.extend(rows.is_empty().then_some(b'\n'));
            out.extend(
                (settings.is_double && is_short && (rows.is_empty() || !is_end_seen)).then_some(b'\n'),
            );
            out.push(FORM_FEED);
        } else {
            let body = self.rows * (1 + usize::from(settings.is_double));
            out.resize(out.len() + body - printed + TRAILER_LEN, b'\n');
        }
        out
    }

    /// The rows, and whether the last is known to be that when it is printed.
    fn arrange<'p>(&self, pages: &'p [Page]) -> (Vec<Vec<Cell<'p>>>, bool) {
        let cell = |page: &'p Page, index: usize| (page.lines.get(index).map(Vec::as_slice), index);
        let (page, len, columns) = (&pages[0], longest(pages), self.columns);
        let height = if self.order == Order::Parallel { len } else { len.div_ceil(columns) };
        let row = |row: usize| -> Vec<Cell<'p>> {
            let used = 0..columns.min(len.saturating_sub(row * columns));
            match self.order {
                Order::Down => {
                    let start = |column: usize| column * (len / columns) + column.min(len % columns);
                    used.map(|column| cell(page, start(column) + row)).collect()
                }
                Order::Across => used.map(|column| cell(page, row * columns + column)).collect(),
                Order::Parallel => {
                    // Empty columns are left out once every file's page is seen to be over.
                    let is_open = |page: &Page| page.seen_at > row;
                    let is_needed = |page: &Page| page.seen_at >= row;
                    let last = pages.iter().rposition(is_needed).unwrap_or(0);
                    let count = match pages.iter().any(is_open) {
                        true => columns,
                        false => last + usize::from(row < pages[last].lines.len()),
                    };
                    pages[..count].iter().map(|page| cell(page, row)).collect()
                }
            }
        };
        let is_end_seen = match self.order {
            Order::Down => page.end != End::Full,
            Order::Across => page.seen_at < height * columns,
            Order::Parallel => pages.iter().all(|page| page.seen_at < height),
        };
        ((0..height).map(row).collect(), is_end_seen)
    }

    fn header(&self, number: u64, out: &mut Vec<u8>) {
        let (margin, page) = (self.settings.margin, format!("Page {number}"));
        let mut first = Row::new(out, self.output_tabs);
        first.pad_to(margin);
        first.flush();
        let taken =
            self.date.chars().count() + String::from_utf8_lossy(self.title).chars().count() + page.len();
        let room = self.settings.width.saturating_sub(taken);
        let [margin, left, right] =
            [margin, (room / 2).max(1), room.div_ceil(2).max(1)].map(|len| b" ".repeat(len));
        let line = [&margin[..], self.date.as_bytes(), &left, self.title, &right, page.as_bytes()].concat();
        out.extend([&b"\n\n"[..], &line, b"\n\n\n"].concat());
    }

    fn row(&self, cells: &[Cell], row: &mut Row) {
        let (margin, is_parallel) = (self.settings.margin, self.order == Order::Parallel);
        let after_number = margin + if is_parallel { self.number_width } else { 0 };
        for (column, &(line, index)) in cells.iter().enumerate() {
            let start = match self.column_width {
                _ if column == 0 => margin,
                Some(width) => after_number + column * (width + self.separator.len()),
                None => 0,
            };
            let separator = if column == 0 { &b""[..] } else { self.separator };
            if start > separator.len() {
                row.pad_to(start - separator.len());
            }
            if self.columns > 1 || self.output_tabs.is_none() {
                row.separate(separator);
            }
            if let Some(numbers) = self.settings.numbers.filter(|_| column == 0 || !is_parallel) {
                self.put_number(self.number + index as i64, numbers, row);
            }
            let width = self.put_line(line.unwrap_or_default(), row);
            if self.order == Order::Down && row.spaces == 0 {
                row.position = start + width;
            }
        }
    }

    fn put_number(&self, number: i64, Stop { byte, width }: Stop, row: &mut Row) {
        let digits = number.to_string();
        (digits.len()..width).for_each(|_| row.put(b' '));
        digits.bytes().skip(digits.len().saturating_sub(width)).for_each(|digit| row.put(digit));
        if byte == b'\t' && self.columns > 1 {
            (width..self.number_width).for_each(|_| row.put(b' '));
            return;
        }
        row.put(byte);
        if byte == b'\t' {
            row.position = next_stop(row.position, self.output_tabs.unwrap_or(TAB).width);
        }
    }

    /// Writes as much of a line as fits, and returns how much of the column is then taken.
    fn put_line(&self, line: &[u8], row: &mut Row) -> usize {
        let is_number_inside = self.column_width.is_some() && self.order != Order::Parallel;
        // A tab at the very start is as wide as if there were no number.
        let (mut position, mut lead) = (0, if is_number_inside { self.number_width } else { 0 });
        let mut shown = Vec::new();
        for &byte in line {
            shown.clear();
            let after = self.show(byte, position, &mut shown);
            if self.column_width.is_some_and(|width| after > width) {
                break;
            }
            shown.iter().for_each(|&byte| row.put(byte));
            position = after + std::mem::take(&mut lead);
        }
        position + lead
    }

    /// Gives the form in which a byte at `position` is printed, and returns the position after it.
    fn show(&self, byte: u8, position: usize, shown: &mut Vec<u8>) -> usize {
        let settings = self.settings;
        if let Some(tab) = settings.input_tabs.into_iter().chain([TAB]).find(|tab| tab.byte == byte) {
            let after = next_stop(position, tab.width);
            let (len, byte) = if self.expands_tabs { (after - position, b' ') } else { (1, byte) };
            shown.resize(len, byte);
            return after;
        }
        match byte {
            _ if is_printable(byte) => shown.push(byte),
            ..128 if settings.shows_carets && !settings.shows_octal => shown.extend([b'^', byte ^ 64]),
            _ if settings.shows_carets || settings.shows_octal => {
                shown.extend(format!("\\{byte:03o}").bytes())
            }
            BACKSPACE => {
                shown.extend((position > 0).then_some(byte));
                return position.saturating_sub(1);
            }
            _ => {
                shown.push(byte);
                return position;
            }
        }
        position + shown.len()
    }
}

fn longest(pages: &[Page]) -> usize {
    pages.iter().map(|page| page.lines.len()).max().unwrap_or(0)
}
