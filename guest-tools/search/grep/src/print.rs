//! The layout of output lines.

use command::{Output, Result};

use crate::config::{Binary, Config};

/// A line to print, without its terminator.
pub struct Line<'a> {
    pub text: &'a [u8],
    pub number: u64,
    pub offset: u64,
    /// Selected, rather than context.
    pub selected: bool,
}

pub struct Printer<'a> {
    config: &'a Config,
    out: Output,
    /// The file's name, if lines start with it.
    name: Option<Vec<u8>>,
    number_width: usize,
    /// Whether a group of lines has been printed, from any file.
    started: bool,
    /// Whether a line of this file was left out because it is not text.
    pub withheld: bool,
}

impl<'a> Printer<'a> {
    pub fn new(config: &'a Config) -> Self {
        Self { config, out: Output::stdout(), name: None, number_width: 0, started: false, withheld: false }
    }

    /// With `-T`, numbers are as wide as the file's `size` could need.
    pub fn start_file(&mut self, name: Option<&[u8]>, size: Option<u64>) {
        let settings = &self.config.settings;
        (self.name, self.withheld) = (name.map(<[u8]>::to_vec), false);
        if settings.initial_tab {
            let largest = size.map_or(i64::MAX as u64, |size| size + u64::from(settings.line_numbers));
            self.number_width = largest.max(1).ilog10() as usize + 1;
        }
    }

    /// Whether lines come out just as they went in.
    pub fn is_verbatim(&self) -> bool {
        let settings = &self.config.settings;
        let decorated =
            settings.line_numbers || settings.byte_offsets || settings.colored || self.name.is_some();
        !decorated && !settings.only_matching && settings.separator.is_none()
    }

    /// Prints whole lines verbatim, unless some are not text.
    pub fn try_lines(&mut self, lines: &[u8]) -> Result<bool> {
        let printable = self.is_text(lines) && lines.last() == Some(&self.config.settings.terminator);
        if printable { self.out.put(lines).map(|()| true) } else { Ok(false) }
    }

    fn is_text(&self, text: &[u8]) -> bool {
        let settings = &self.config.settings;
        text.is_ascii() || !settings.utf8 || settings.binary == Binary::Text || str::from_utf8(text).is_ok()
    }

    /// Marks a gap before the next line.
    pub fn start_group(&mut self) -> Result<()> {
        let Config { settings, colors, .. } = self.config;
        if let Some(separator) = settings.separator.as_ref().filter(|_| self.started) {
            colors.paint(&mut self.out, &colors.separator, separator)?;
            self.out.put_byte(b'\n')?;
        }
        self.started = true;
        Ok(())
    }

    pub fn name_alone(&mut self, name: &[u8]) -> Result<()> {
        let Config { settings, colors, .. } = self.config;
        colors.paint(&mut self.out, &colors.file_name, name)?;
        self.out.put_byte(if settings.null_after_name { 0 } else { b'\n' })
    }

    pub fn count(&mut self, count: u64) -> Result<()> {
        self.name_prefix(b':')?;
        self.out.put_number(count, 0)?;
        self.out.put_byte(b'\n')
    }

    fn name_prefix(&mut self, mark: u8) -> Result<()> {
        let Config { settings, colors, .. } = self.config;
        let Some(name) = &self.name else { return Ok(()) };
        colors.paint(&mut self.out, &colors.file_name, name)?;
        if settings.null_after_name {
            self.out.put_byte(0)
        } else {
            colors.paint(&mut self.out, &colors.separator, &[mark])
        }
    }

    /// Prints what goes before `line`. Returns false if it is to be withheld instead.
    fn prefix(&mut self, line: &Line<'_>, mark: u8) -> Result<bool> {
        let Config { settings, colors, .. } = self.config;
        if !self.is_text(line.text) {
            self.withheld = true;
            return Ok(false);
        }
        self.name_prefix(mark)?;
        let numbers = [
            (settings.line_numbers, line.number, &colors.line_number),
            (settings.byte_offsets, line.offset, &colors.byte_offset),
        ];
        for (_, number, color) in numbers.into_iter().filter(|(shown, ..)| *shown) {
            colors.start(&mut self.out, color)?;
            self.out.put_number(number, self.number_width)?;
            colors.end(&mut self.out, color)?;
            colors.paint(&mut self.out, &colors.separator, &[mark])?;
        }
        let prefixed = self.name.is_some() || settings.line_numbers || settings.byte_offsets;
        if settings.initial_tab && prefixed && !line.text.is_empty() {
            self.out.put_byte(b'\t')?;
        }
        Ok(true)
    }

    fn end_line(&mut self) -> Result<()> {
        let terminator = self.config.settings.terminator;
        self.out.put_byte(terminator)?;
        if terminator == 0 && self.out.is_line_buffered() { self.out.flush() } else { Ok(()) }
    }

    pub fn line(&mut self, line: &Line<'_>) -> Result<()> {
        let Config { regex, settings, colors, .. } = self.config;
        let (mark, line_color, match_color) = match line.selected {
            true => (b':', &colors.selected_line, &colors.selected_match),
            false => (b'-', &colors.context_line, &colors.context_match),
        };
        let has_matches = line.selected != settings.invert;
        let matches = || regex.find_iter(line.text).filter(|found| !found.is_empty());
        if settings.only_matching {
            for found in has_matches.then(matches).into_iter().flatten() {
                let part =
                    Line { offset: line.offset + found.start as u64, text: &line.text[found], ..*line };
                if !self.prefix(&part, mark)? {
                    break;
                }
                colors.paint(&mut self.out, match_color, part.text)?;
                self.end_line()?;
            }
            return Ok(());
        }
        if !self.prefix(line, mark)? {
            return Ok(());
        }
        let mut done = 0;
        if has_matches && !match_color.is_empty() {
            for found in matches() {
                colors.start(&mut self.out, line_color)?;
                self.out.put(&line.text[done..found.start])?;
                done = found.end;
                colors.paint(&mut self.out, match_color, &line.text[found])?;
            }
        }
        let rest = &line.text[done..];
        if rest.is_empty() || line_color.is_empty() {
            self.out.put(rest)?;
        } else {
            colors.paint(&mut self.out, line_color, rest)?;
        }
        self.end_line()
    }
}
