//! Searching one file, a block of lines at a time.

use std::io::{self, BufRead};
use std::ops::Range;

use command::{Reader, Result};

use crate::config::{Binary, Config, Report};
use crate::print::{Line, Printer};

/// GNU looks this far into a file for a NUL before it prints anything.
const SNIFFED: usize = 96 * 1024;

/// The search of one file. Positions of type `u64` count from where it began, and others from the block's start.
pub struct Scan<'a, 'p> {
    config: &'a Config,
    printer: &'p mut Printer<'a>,
    /// How many lines are to be selected at most.
    wanted: u64,
    pub selected: u64,
    /// Where the last selected line ends.
    pub selected_to: u64,
    pub read_error: Option<io::Error>,
    /// A NUL has been seen, so no more lines are printed.
    binary: bool,
    block_start: u64,
    printed_to: Option<u64>,
    after_left: u64,
    /// A position in the block, and the number of the line that starts there.
    numbered: (usize, u64),
}

impl<'a, 'p> Scan<'a, 'p> {
    pub fn new(config: &'a Config, printer: &'p mut Printer<'a>) -> Self {
        let settings = &config.settings;
        Self {
            config,
            printer,
            wanted: if settings.report > Report::Count {
                settings.max_count.min(1)
            } else {
                settings.max_count
            },
            selected: 0,
            selected_to: 0,
            read_error: None,
            binary: false,
            block_start: 0,
            printed_to: None,
            after_left: 0,
            numbered: (0, 1),
        }
    }

    /// Reads as far as is needed, and returns how far that was. Reads of a `regular` file never wait.
    pub fn run(&mut self, reader: &mut Reader, regular: bool) -> Result<u64> {
        let settings = &self.config.settings;
        // The lines before `fresh` were searched, and are kept as context. Those before `seen` have no end yet.
        let (mut fresh, mut seen, mut more) = (0, 0, true);
        while more && (self.selected < self.wanted || self.after_left > 0) {
            more = self.read(reader);
            while more && regular && reader.unread().len() < SNIFFED {
                more = self.read(reader);
            }
            let data = reader.unread();
            let sniffing = !self.binary && settings.binary != Binary::Text && settings.terminator != 0;
            self.binary |= sniffing && memchr::memchr(0, &data[seen..]).is_some();
            if self.binary && settings.binary == Binary::Skip {
                self.selected = 0;
                break;
            }
            let last_end = memchr::memrchr2(
                settings.terminator,
                if self.binary { 0 } else { settings.terminator },
                &data[seen..],
            );
            let end = if more { last_end.map_or(fresh, |at| seen + at + 1) } else { data.len() };
            let keep_from = if self.binary {
                self.search_binary(&data[..end], fresh)?;
                end
            } else {
                self.search(&data[..end], fresh)?;
                self.context_start(data, end)
            };
            if more {
                self.numbered = (0, self.line_number(data, keep_from));
            }
            (fresh, seen) = (end - keep_from, data.len() - keep_from);
            self.block_start += keep_from as u64;
            reader.consume(keep_from);
        }
        Ok(self.block_start + reader.unread().len() as u64)
    }

    fn read(&mut self, reader: &mut Reader) -> bool {
        reader.read_more().unwrap_or_else(|error| {
            self.read_error = Some(error);
            false
        })
    }

    /// In binary data NUL ends a line too, and one match tells all there is to print.
    fn search_binary(&mut self, block: &[u8], from: usize) -> Result<()> {
        let lines: Vec<u8> = block.iter().map(|&byte| if byte == 0 { b'\n' } else { byte }).collect();
        let before = self.selected;
        self.after_left = 0;
        self.search(&lines, from)?;
        if self.selected > before && self.config.settings.report == Report::Lines {
            (self.printer.withheld, self.wanted) = (true, 0);
        }
        Ok(())
    }

    fn prints(&self) -> bool {
        self.config.settings.report == Report::Lines && !self.binary
    }

    fn search(&mut self, block: &[u8], mut at: usize) -> Result<()> {
        let Config { regex, settings, .. } = self.config;
        while at < block.len() && self.selected < self.wanted {
            let found =
                regex.find_line(&block[at..], settings.terminator).map(|line| at + line.start..at + line.end);
            let next = found.as_ref().map_or(block.len(), |line| line.end + 1);
            match found {
                _ if settings.invert => {
                    self.select_all(block, at..found.map_or(block.len(), |line| line.start))?
                }
                Some(line) => self.select(block, line)?,
                None => {}
            }
            at = next;
        }
        self.print_after(block, block.len())
    }

    fn line_at(&self, block: &[u8], start: usize) -> Range<usize> {
        let len = command::find_byte(self.config.settings.terminator, &block[start..]);
        start..len.map_or(block.len(), |len| start + len)
    }

    fn select_all(&mut self, block: &[u8], mut lines: Range<usize>) -> Result<()> {
        // Without a limit or a count, it only matters that some line was selected.
        let uncounted = self.wanted == u64::MAX && self.prints() && self.printer.is_verbatim();
        if uncounted && self.printer.try_lines(&block[lines.clone()])? {
            self.selected += 1;
            return Ok(());
        }
        while !lines.is_empty() && self.selected < self.wanted {
            let line = self.line_at(block, lines.start);
            lines.start = line.end + 1;
            self.select(block, line)?;
        }
        Ok(())
    }

    fn select(&mut self, block: &[u8], line: Range<usize>) -> Result<()> {
        self.selected += 1;
        self.selected_to = self.block_start + block.len().min(line.end + 1) as u64;
        if !self.prints() {
            return Ok(());
        }
        self.print_after(block, line.start)?;
        let mut at = self.context_start(block, line.start);
        if self.printed_to != Some(self.block_start + at as u64) {
            self.printer.start_group()?;
        }
        while at < line.start {
            at = self.print(block, self.line_at(block, at), false)?;
        }
        self.after_left = self.config.settings.after;
        self.print(block, line, true).map(drop)
    }

    /// Where in the block the unprinted lines start.
    fn unprinted(&self) -> usize {
        self.printed_to.map_or(0, |end| end.saturating_sub(self.block_start) as usize)
    }

    /// Where the unprinted context before the line at `at` starts.
    fn context_start(&self, block: &[u8], mut at: usize) -> usize {
        let (settings, floor) = (&self.config.settings, self.unprinted());
        for _ in 0..settings.before {
            if at <= floor {
                break;
            }
            at = memchr::memrchr(settings.terminator, &block[floor..at - 1])
                .map_or(floor, |end| floor + end + 1);
        }
        at
    }

    /// Prints the context that is pending after the last selected line, up to `limit`.
    fn print_after(&mut self, block: &[u8], limit: usize) -> Result<()> {
        while self.after_left > 0 && self.unprinted() < limit {
            self.print(block, self.line_at(block, self.unprinted()), false)?;
            self.after_left -= 1;
        }
        Ok(())
    }

    /// Returns where the next line starts.
    fn print(&mut self, block: &[u8], line: Range<usize>, selected: bool) -> Result<usize> {
        let (number, offset, next) =
            (self.line_number(block, line.start), self.block_start + line.start as u64, line.end + 1);
        self.printed_to = Some(self.block_start + next as u64);
        self.printer.line(&Line { text: &block[line], number, offset, selected })?;
        Ok(next)
    }

    /// The number of the line at `at`, if numbers are shown. Calls must not go backwards.
    fn line_number(&mut self, block: &[u8], at: usize) -> u64 {
        let (settings, (from, number)) = (&self.config.settings, self.numbered);
        if settings.line_numbers {
            self.numbered =
                (at, number + memchr::memchr_iter(settings.terminator, &block[from..at]).count() as u64);
        }
        self.numbered.1
    }
}
