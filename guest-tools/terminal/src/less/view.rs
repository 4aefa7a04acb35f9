//! Which part of the document is on the screen, and how that moves.

use posix_regex::Regex;

use super::Settings;
use super::document::Document;
use crate::render::{Shape, Styled};
use crate::screen::{Event, Screen};

/// The columns that a line's number takes.
const NUMBER_WIDTH: usize = 8;

/// Work that waits for text fails with the event that cut it short.
pub type Waited<T = ()> = Result<T, Event>;

/// A row of the screen, as a place in the document.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub line: usize,
    /// Which of the line's rows.
    pub row: usize,
}

/// What fills the screen.
pub struct Page {
    pub rows: Vec<String>,
    /// The line after the last that is shown.
    pub next_line: usize,
    /// Whether it reaches the end of what has been read.
    pub shows_all: bool,
}

pub struct View {
    pub screen: Screen,
    pub settings: Settings,
    pub document: Document,
    pub top: Place,
    /// How many columns are scrolled off to the left.
    pub shift: usize,
    pub pattern: Option<Regex>,
    pub highlight: bool,
}

impl View {
    pub fn height(&self) -> usize {
        self.screen.rows - 1
    }

    /// A line's rows; none if it is squeezed out.
    fn rows_of(&self, index: usize) -> Vec<String> {
        let Settings { numbers, squeeze, chop, colors, tab_width, .. } = self.settings;
        let line = self.document.line(index);
        if squeeze && line.is_empty() && index > 0 && self.document.line(index - 1).is_empty() {
            return Vec::new();
        }
        let margin = if numbers && self.screen.columns > 2 * NUMBER_WIDTH { NUMBER_WIDTH } else { 0 };
        let chop_from = (chop || self.shift > 0).then_some(self.shift);
        let styled = Styled::new(line, colors);
        let pattern = self.pattern.iter().filter(|_| self.highlight);
        let matches: Vec<_> = pattern.flat_map(|pattern| pattern.find_iter(&styled.text)).collect();
        let mut rows =
            styled.rows(Shape { width: self.screen.columns - margin, tab_width, chop_from }, &matches);
        if margin > 0 {
            let mut label = (index + 1).to_string();
            for row in &mut rows {
                *row = format!("{:>width$} {row}", std::mem::take(&mut label), width = margin - 1);
            }
        }
        rows
    }

    pub fn page(&self) -> Page {
        let (mut rows, mut line) = (Vec::new(), self.top.line);
        while line < self.document.lines() && rows.len() < self.height() {
            let own = self.rows_of(line);
            // A resize may have left the line with fewer rows.
            let skipped =
                if line == self.top.line { self.top.row.min(own.len().saturating_sub(1)) } else { 0 };
            rows.extend(own.into_iter().skip(skipped));
            line += 1;
        }
        let shows_all = line >= self.document.lines() && rows.len() <= self.height();
        rows.truncate(self.height());
        Page { rows, next_line: line, shows_all }
    }

    /// Reads until line `index` is whole, and returns whether there is such a line.
    pub fn reach(&mut self, index: usize) -> Waited<bool> {
        while index >= self.document.whole_lines() && !self.document.complete {
            if let Some(event @ (Event::Interrupt | Event::Quit)) = self.screen.take_signals() {
                return Err(event);
            }
            self.document.read_more();
        }
        Ok(index < self.document.lines())
    }

    /// Scrolls on, but not so far that the screen is less than full.
    pub fn forward(&mut self, rows: usize) -> Waited {
        self.reach(self.top.line.saturating_add(rows).saturating_add(self.height()))?;
        let limit = self.last_top().max(self.top);
        self.top.row = self.top.row.saturating_add(rows);
        while self.top < limit
            && let Some(beyond) = self.top.row.checked_sub(self.rows_of(self.top.line).len())
        {
            self.top = Place { line: self.top.line + 1, row: beyond };
        }
        self.top = self.top.min(limit);
        Ok(())
    }

    pub fn backward(&mut self, rows: usize) {
        self.top = self.above(self.top, rows);
    }

    fn above(&self, mut place: Place, mut rows: usize) -> Place {
        while rows > place.row && place.line > 0 {
            rows -= place.row;
            place = Place { line: place.line - 1, row: self.rows_of(place.line - 1).len() };
        }
        Place { row: place.row.saturating_sub(rows), ..place }
    }

    /// The top of the screen that ends with the last line read.
    pub fn last_top(&self) -> Place {
        self.above(Place { line: self.document.lines(), row: 0 }, self.height())
    }

    /// Puts line `index` at the top, or shows the end if there is no such line.
    pub fn go_to(&mut self, index: usize) -> Waited {
        self.top = if self.reach(index)? { Place { line: index, row: 0 } } else { self.last_top() };
        Ok(())
    }

    /// Goes to the first line that matches, from `start` on or back, and returns whether there is one.
    pub fn find(&mut self, start: Option<usize>, backward: bool) -> Waited<bool> {
        let mut next = start;
        while let Some(index) = next
            && self.reach(index)?
        {
            let text = Styled::new(self.document.line(index), self.settings.colors).text;
            if self.pattern.as_ref().is_some_and(|pattern| pattern.is_match(&text)) {
                return self.go_to(index).map(|()| true);
            }
            next = if backward { index.checked_sub(1) } else { Some(index + 1) };
        }
        Ok(false)
    }
}
