//! Writes hunks in the formats of `diff`.

use std::io::{Result, Write};

use crate::{Hunk, Kind, Line};

/// The terminal's codes for each part of a diff.
#[derive(Clone, Copy, Debug)]
pub struct Palette {
    /// The names of the files.
    pub header: &'static str,
    /// The numbers of a hunk's lines.
    pub numbers: &'static str,
    /// Removed lines.
    pub removed: &'static str,
    /// Added lines.
    pub added: &'static str,
    /// What ends each of those.
    pub reset: &'static str,
}

impl Default for Palette {
    fn default() -> Self {
        Self { header: "1", numbers: "36", removed: "31", added: "32", reset: "0" }
    }
}

impl Palette {
    fn of(self, kind: Kind) -> Option<&'static str> {
        match kind {
            Kind::Context => None,
            Kind::Removed => Some(self.removed),
            Kind::Added => Some(self.added),
        }
    }
}

/// Variations on any format.
#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    /// Use a terminal's colours.
    pub color: bool,
    /// Which ones.
    pub palette: Palette,
    /// Put a tab after a line's mark, so that the tabs within it line up.
    pub initial_tab: bool,
    /// Write tabs as spaces, with stops this far apart.
    pub expand_tabs: Option<usize>,
    /// Write no blanks before an empty line.
    pub bare_empty_lines: bool,
}

/// Writes the parts of a diff.
pub struct Writer<W> {
    out: W,
    style: Style,
}

impl<W: Write> Writer<W> {
    /// Writes in the plain style.
    pub fn new(out: W) -> Self {
        Self::with_style(out, Style::default())
    }

    /// Writes in a given style.
    pub fn with_style(out: W, style: Style) -> Self {
        Self { out, style }
    }

    /// A line that names a file, such as `--- label`.
    pub fn header(&mut self, mark: &str, label: &[u8]) -> Result<()> {
        self.painted(Some(self.style.palette.header), &[mark.as_bytes(), b" ", label])?;
        self.out.write_all(b"\n")
    }

    /// A hunk as `diff -u` writes it.
    pub fn unified(&mut self, hunk: &Hunk) -> Result<()> {
        let range = |start: usize, len| match len {
            0 => format!("{start},0"),
            1 => format!("{}", start + 1),
            _ => format!("{},{len}", start + 1),
        };
        let (old, new) = (hunk.old_lines().count(), hunk.new_lines().count());
        let ranges = format!("@@ -{} +{} @@", range(hunk.old_start, old), range(hunk.new_start, new));
        self.painted(Some(self.style.palette.numbers), &[ranges.as_bytes()])?;
        self.heading(hunk)?;
        hunk.lines.iter().try_for_each(|line| {
            let mark = match line.kind {
                Kind::Context if self.style.initial_tab => "",
                Kind::Context => " ",
                Kind::Removed => "-",
                Kind::Added => "+",
            };
            self.line(mark, "", line, line.kind)
        })
    }

    /// A hunk as `diff -c` writes it.
    pub fn context(&mut self, hunk: &Hunk) -> Result<()> {
        self.out.write_all(b"***************")?;
        self.heading(hunk)?;
        let old = format!("*** {} ****", span(hunk.old_start, hunk.old_lines().count()));
        let new = format!("--- {} ----", span(hunk.new_start, hunk.new_lines().count()));
        for (title, own, other, mark) in
            [(old, Kind::Removed, Kind::Added, "-"), (new, Kind::Added, Kind::Removed, "+")]
        {
            self.title(&title)?;
            if hunk.lines.iter().all(|line| line.kind != own) {
                continue;
            }
            for run in hunk.lines.chunk_by(|a, b| (a.kind == Kind::Context) == (b.kind == Kind::Context)) {
                let mark = match run[0].kind {
                    Kind::Context => " ",
                    _ if run.iter().any(|line| line.kind == other) => "!",
                    _ => mark,
                };
                let mut lines = run.iter().filter(|line| line.kind != other);
                lines.try_for_each(|line| self.line(mark, " ", line, own))?;
            }
        }
        Ok(())
    }

    /// A hunk without context, as plain `diff` writes it.
    pub fn normal(&mut self, hunk: &Hunk) -> Result<()> {
        let (old, new) = (hunk.old_lines().count(), hunk.new_lines().count());
        self.title(&format!("{}{}{}", span(hunk.old_start, old), command(hunk), span(hunk.new_start, new)))?;
        hunk.old_lines().try_for_each(|line| self.line("<", " ", line, Kind::Removed))?;
        if old > 0 && new > 0 {
            self.out.write_all(b"---\n")?;
        }
        hunk.new_lines().try_for_each(|line| self.line(">", " ", line, Kind::Added))
    }

    /// A hunk without context, as commands for `ed`. A script lists its hunks from last to first.
    pub fn ed(&mut self, hunk: &Hunk) -> Result<()> {
        writeln!(self.out, "{}{}", span(hunk.old_start, hunk.old_lines().count()), command(hunk))?;
        let mut inserting = command(hunk) != 'd';
        for line in hunk.new_lines() {
            if !inserting {
                self.out.write_all(b"a\n")?;
            }
            // A lone dot would end the insertion, so it goes in doubled and is then mended.
            inserting = line.text != b".";
            self.out.write_all(if inserting { line.text } else { b"..\n.\ns/.//" })?;
            self.out.write_all(b"\n")?;
        }
        self.out.write_all(if inserting { b".\n" } else { b"" })
    }

    /// A hunk without context, as RCS stores it.
    pub fn rcs(&mut self, hunk: &Hunk) -> Result<()> {
        let (old, new) = (hunk.old_lines().count(), hunk.new_lines().count());
        if old > 0 {
            writeln!(self.out, "d{} {old}", hunk.old_start + 1)?;
        }
        if new > 0 {
            writeln!(self.out, "a{} {new}", hunk.old_start + old)?;
        }
        hunk.new_lines()
            .try_for_each(|line| self.painted(None, &[line.text, &b"\n"[..line.has_newline.into()]]))
    }

    fn title(&mut self, title: &str) -> Result<()> {
        self.painted(Some(self.style.palette.numbers), &[title.as_bytes()])?;
        self.out.write_all(b"\n")
    }

    fn heading(&mut self, hunk: &Hunk) -> Result<()> {
        self.painted(None, &[if hunk.heading.is_empty() { b"" } else { b" " }, hunk.heading, b"\n"])
    }

    fn line(&mut self, mark: &str, gap: &str, line: &Line, kind: Kind) -> Result<()> {
        let (mark, gap) = match self.style {
            Style { bare_empty_lines: true, .. } if line.text.is_empty() => (mark.trim(), ""),
            Style { initial_tab: true, .. } => (mark, "\t"),
            _ => (mark, gap),
        };
        let expanded = self.style.expand_tabs.map(|tab_size| expand_tabs(line.text, tab_size));
        self.painted(
            self.style.palette.of(kind),
            &[mark.as_bytes(), gap.as_bytes(), expanded.as_deref().unwrap_or(line.text)],
        )?;
        self.out.write_all(if line.has_newline { b"\n" } else { b"\n\\ No newline at end of file\n" })
    }

    fn painted(&mut self, color: Option<&str>, parts: &[&[u8]]) -> Result<()> {
        let color = color.filter(|_| self.style.color);
        if let Some(color) = color {
            write!(self.out, "\x1b[{color}m")?;
        }
        parts.iter().try_for_each(|part| self.out.write_all(part))?;
        color.map_or(Ok(()), |_| write!(self.out, "\x1b[{}m", self.style.palette.reset))
    }
}

fn command(hunk: &Hunk) -> char {
    match (hunk.old_lines().next(), hunk.new_lines().next()) {
        (None, _) => 'a',
        (_, None) => 'd',
        _ => 'c',
    }
}

/// The first and last line; for no lines, the one before.
fn span(start: usize, len: usize) -> String {
    if len <= 1 { (start + len).to_string() } else { format!("{},{}", start + 1, start + len) }
}

/// Replaces each tab with spaces up to the next multiple of `tab_size` characters.
pub fn expand_tabs(text: &[u8], tab_size: usize) -> Vec<u8> {
    let (mut expanded, mut column) = (Vec::with_capacity(text.len()), 0);
    for &byte in text {
        if byte == b'\t' {
            expanded.resize(expanded.len() + tab_size - column % tab_size, b' ');
            column = 0;
        } else {
            expanded.push(byte);
            column += usize::from(!matches!(byte, 0x80..0xc0));
        }
    }
    expanded
}
