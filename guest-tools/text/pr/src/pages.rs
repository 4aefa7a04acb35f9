//! Cuts an input into pages.

use std::io::{self, BufRead, BufReader};

use command::Input;

pub const FORM_FEED: u8 = 12;

#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Full,
    FormFeed,
    Input,
}

pub struct Page {
    pub lines: Vec<Vec<u8>>,
    pub end: End,
    /// The index of the line in whose place, or at whose end, the page is seen to be over.
    pub seen_at: usize,
}

impl Page {
    pub fn is_past_the_end(&self) -> bool {
        self.lines.is_empty() && self.end == End::Input
    }
}

pub struct Source {
    reader: BufReader<Input>,
    /// A form feed after a full page has nothing left to do.
    was_full: bool,
    has_ended: bool,
}

impl Source {
    pub fn new(reader: BufReader<Input>) -> Self {
        Self { reader, was_full: false, has_ended: false }
    }

    /// The next page, of at most so many lines.
    pub fn page(&mut self, capacity: usize) -> io::Result<Page> {
        if std::mem::take(&mut self.was_full) && self.eat(FORM_FEED)? {
            self.eat(b'\n')?;
        }
        let mut lines = Vec::new();
        while lines.len() < capacity {
            let (line, end) = self.line()?;
            let seen_at = lines.len();
            lines.extend((end.is_none() || !line.is_empty()).then_some(line));
            if let Some(end) = end {
                return Ok(Page { lines, end, seen_at });
            }
        }
        self.was_full = true;
        Ok(Page { lines, end: End::Full, seen_at: usize::MAX })
    }

    /// A line, and the end of the page if that is what ended it.
    fn line(&mut self) -> io::Result<(Vec<u8>, Option<End>)> {
        let mut line = Vec::new();
        while !self.has_ended {
            let unread = self.reader.fill_buf()?;
            let len =
                unread.iter().position(|byte| [b'\n', FORM_FEED].contains(byte)).unwrap_or(unread.len());
            self.has_ended = unread.is_empty();
            line.extend(&unread[..len]);
            self.reader.consume(len);
            if self.eat(b'\n')? {
                return Ok((line, None));
            } else if self.eat(FORM_FEED)? {
                self.eat(b'\n')?;
                return Ok((line, Some(End::FormFeed)));
            }
        }
        Ok((line, Some(End::Input)))
    }

    fn eat(&mut self, byte: u8) -> io::Result<bool> {
        let is_next = !self.has_ended && self.reader.fill_buf()?.first() == Some(&byte);
        self.reader.consume(usize::from(is_next));
        Ok(is_next)
    }
}
