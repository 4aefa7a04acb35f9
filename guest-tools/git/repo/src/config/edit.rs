//! Changing a configuration file, and keeping its comments and layout.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::syntax::{self, Item, Key, Section};
use crate::files::{self, Lock};
use crate::{ByteSlice, Error, Result};

/// A locked configuration file. Changes take effect at [`Self::save`].
pub struct Editor {
    path: PathBuf,
    lock: Lock,
    text: Vec<u8>,
    items: Vec<Item>,
    /// What follows each value that is written, from its leading blank on.
    pub comment: Vec<u8>,
}

impl Editor {
    /// Locks and reads `path`, which need not exist. A symbolic link stays one.
    pub fn open(path: &Path) -> Result<Self> {
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let lock = Lock::take(&path).map_err(|error| {
            let name = super::shown(&path).display();
            error
                .reworded(|why| Error::failure(format_args!("could not lock config file {name}: {why}")))
                .with_status(255)
        })?;
        let text = files::read(&path)?.unwrap_or_default();
        Ok(Self { items: syntax::parse(&text, &path)?, path, lock, text, comment: Vec::new() })
    }

    /// Writes the file.
    pub fn save(self) -> Result<()> {
        self.lock.commit(&self.text)
    }

    /// How many values of `key` are `selected`.
    pub fn count(&self, key: &Key, selected: &dyn Fn(&[u8]) -> bool) -> usize {
        self.spans(key, selected).len()
    }

    fn spans(&self, key: &Key, selected: &dyn Fn(&[u8]) -> bool) -> Vec<Range<usize>> {
        let matches = |item: &&Item| {
            item.section == key.section
                && item.assignment.as_ref().is_some_and(|(name, value)| {
                    name.eq_ignore_ascii_case(&key.name)
                        && selected(value.as_ref().map_or(&[], |value| value))
                })
        };
        self.items.iter().filter(matches).map(|item| item.span.clone()).collect()
    }

    /// Makes `value` the only value of `key`.
    pub fn set(&mut self, key: impl AsRef<[u8]>, value: impl AsRef<[u8]>) -> Result<()> {
        self.replace(&Key::parse(key.as_ref())?, value.as_ref(), &|_| true)
    }

    /// Puts `value` in place of the `selected` values of `key`, or else at the end of its section.
    pub fn replace(&mut self, key: &Key, value: &[u8], selected: &dyn Fn(&[u8]) -> bool) -> Result<()> {
        let mut line = syntax::assignment_line(&key.name, value);
        line.splice(line.len() - 1..line.len() - 1, self.comment.iter().copied());
        let mut spans = self.spans(key, selected);
        let place = spans.pop().unwrap_or_else(|| {
            let end = match self.items.iter().rfind(|item| item.section == key.section) {
                Some(item) if item.assignment.is_some() => item.span.end,
                Some(header) => {
                    header.span.end + usize::from(self.text[header.span.end..].starts_with(b"\n"))
                }
                None => {
                    line = [&key.section.header(), b"\n".as_slice(), &line].concat();
                    self.text.len()
                }
            };
            end..end
        });
        self.replace_lines(place, &line);
        spans.into_iter().rev().for_each(|span| self.replace_lines(span, b""));
        self.reparse()
    }

    /// Removes the `selected` values of `key`, and its section if nothing is left there.
    pub fn unset(&mut self, key: &Key, selected: &dyn Fn(&[u8]) -> bool) -> Result<()> {
        self.spans(key, selected).into_iter().rev().for_each(|span| self.replace_lines(span, b""));
        self.reparse()?;
        for (header, end) in self.sections(&key.section).into_iter().rev() {
            // A comment just above may be about the section.
            let above = self.text[..header.start].trim_ascii_end().lines().next_back().unwrap_or_default();
            let is_commented = matches!(above.trim_ascii_start(), [b'#' | b';', ..]);
            if !is_commented && self.text[header.end..end].trim_ascii().is_empty() {
                self.text.drain(header.start..end);
            }
        }
        self.reparse()
    }

    /// Renames the section `old`, or with no `new` name removes it. Returns whether there was one.
    pub fn rename_section(&mut self, old: &[u8], new: Option<&[u8]>) -> Result<bool> {
        if let Some(name) = new.filter(|name| !Section::from_dotted(name).is_valid()) {
            return Err(
                Error::failure(format_args!("invalid section name: {}", name.as_bstr())).with_status(255)
            );
        }
        let sections = self.sections(&Section::from_dotted(old));
        for (header, end) in sections.iter().rev() {
            match new {
                Some(new) => {
                    // What shares the header's line gets one of its own.
                    let blanks =
                        self.text[header.end..].iter().take_while(|byte| b" \t".contains(byte)).count();
                    let is_shared = !matches!(self.text.get(header.end + blanks), None | Some(b'\r' | b'\n'));
                    let (end, gap) =
                        if is_shared { (header.end + blanks, &b"\n\t"[..]) } else { (header.end, &b""[..]) };
                    self.text
                        .splice(header.start..end, [&Section::from_dotted(new).header()[..], gap].concat());
                }
                None => drop(self.text.drain(header.start..*end)),
            }
        }
        self.reparse()?;
        Ok(!sections.is_empty())
    }

    /// Each header of `section`, and where its body ends.
    fn sections(&self, section: &Section) -> Vec<(Range<usize>, usize)> {
        let headers: Vec<_> = self.items.iter().filter(|item| item.assignment.is_none()).collect();
        let ends = headers.iter().skip(1).map(|next| next.span.start).chain([self.text.len()]);
        let bodies = headers.iter().zip(ends).filter(|(header, _)| header.section == *section);
        bodies.map(|(header, end)| (header.span.clone(), end)).collect()
    }

    /// Replaces `span` with whole `lines`, ending the line before it if that is open.
    fn replace_lines(&mut self, span: Range<usize>, lines: &[u8]) {
        let newline = self.text[..span.start].last().is_some_and(|&byte| byte != b'\n').then_some(b'\n');
        self.text.splice(span, newline.into_iter().chain(lines.iter().copied()));
    }

    fn reparse(&mut self) -> Result<()> {
        self.items = syntax::parse(&self.text, &self.path)?;
        Ok(())
    }
}
