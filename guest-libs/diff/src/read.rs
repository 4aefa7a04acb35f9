//! Reads patches, among whatever other text surrounds them.

use std::fmt;
use std::ops::Range;

use crate::{Format, Header, Hunk, Kind, Line};

/// Blank context lines are easily lost from the end of a patch; this many are assumed.
const LOST_BLANKS: usize = 3;

/// Why a hunk cannot be read. Lines count from 1.
#[derive(Debug, PartialEq, Eq)]
pub enum Malformed {
    /// This line, with this text, cannot be where it is.
    Line(usize, String),
    /// The two halves of the context hunk at this line do not agree.
    Halves(usize),
    /// The patch ends within it.
    Unfinished,
}

impl fmt::Display for Malformed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(line, text) => writeln!(f, "malformed patch at line {line}: {text}"),
            Self::Halves(line) => {
                write!(f, "replacement text or line numbers mangled in hunk at line {line}")
            }
            Self::Unfinished => f.write_str("unexpected end of file in patch"),
        }
    }
}

impl std::error::Error for Malformed {}

type Result<T> = std::result::Result<T, Malformed>;

/// Reads a patch by turns of [`Self::next_header`] and [`Self::hunks`].
pub struct PatchReader<'a> {
    lines: Vec<&'a [u8]>,
    at: usize,
    /// The lines that led up to the current file's hunks.
    lead: Range<usize>,
    /// The blanks before every line of the current file's patch.
    indent: usize,
    keeps_returns: bool,
    strips_returns: bool,
}

impl<'a> PatchReader<'a> {
    /// Starts reading. Unless it `keeps_returns`, a patch whose headers end with CR LF loses a CR from each line.
    pub fn new(patch: &'a [u8], keeps_returns: bool) -> Self {
        Self {
            lines: crate::lines(patch),
            at: 0,
            lead: 0..0,
            indent: 0,
            keeps_returns,
            strips_returns: false,
        }
    }

    /// The number of the line, from 1, at which the current file's hunks start.
    pub fn hunks_line(&self) -> usize {
        self.lead.end + 1
    }

    /// The lines that [`Self::next_header`] last passed over.
    pub fn lead(&self) -> &[&'a [u8]] {
        &self.lines[self.lead.clone()]
    }

    /// Whether the current file's lines lose a carriage return.
    pub fn strips_returns(&self) -> bool {
        self.strips_returns
    }

    /// Moves to the next file's hunks, and returns what was said of it on the way.
    pub fn next_header(&mut self) -> Option<Header> {
        let mut header = Header::default();
        // Git can describe a change, such as a rename, without any hunk.
        let mut is_complete = false;
        self.lead = self.at..self.at;
        while let Some(raw) = self.lines.get(self.at) {
            self.indent = raw.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
            // The heading of a hunk is a line of the file, and may end as that does.
            if !raw.starts_with(b"@@ -") || header.old.name.is_none() && header.new.name.is_none() {
                self.strips_returns = raw.ends_with(b"\r\n") && !self.keeps_returns;
            }
            let line = self.peek(0)?;
            if let Some(format) = self.hunk_format().filter(|_| !header.is_binary) {
                return Some(Header { format, ..header });
            } else if let Some(names) = line.strip_prefix(b"diff --git ") {
                if is_complete {
                    break;
                }
                header = Header::for_git(names);
            } else if header.is_git && header.read_git_line(line) {
                is_complete = true;
            } else if let Some(name) = line.strip_prefix(b"Index:") {
                header.index = Some(name.trim_ascii().to_vec());
            } else if let Some(label) = line.strip_prefix(b"*** ").or(line.strip_prefix(b"--- "))
                && let Some(next) = self.peek(1)
                && let Some(next) = next.strip_prefix(if line[0] == b'*' { b"--- " } else { b"+++ " })
            {
                header.old.read_label(label);
                header.new.read_label(next);
            }
            self.at += 1;
            self.lead.end = self.at;
        }
        is_complete.then_some(header)
    }

    /// Reads the hunks that follow a header.
    pub fn hunks(&mut self, format: Format) -> Result<Vec<Hunk<'a>>> {
        let mut hunks = Vec::new();
        while self.hunk_format() == Some(format) {
            hunks.push(match format {
                Format::Unified => self.unified()?,
                Format::Context => self.context()?,
                Format::Normal => self.normal()?,
            });
        }
        Ok(hunks)
    }

    fn peek(&self, ahead: usize) -> Option<&'a [u8]> {
        let line = Line::new(Kind::Context, self.lines.get(self.at + ahead)?).text;
        let line = line.strip_suffix(b"\r").filter(|_| self.strips_returns).unwrap_or(line);
        Some(&line[line.iter().take(self.indent).take_while(|byte| matches!(byte, b' ' | b'\t')).count()..])
    }

    fn hunk_format(&self) -> Option<Format> {
        let (line, next) = (self.peek(0)?, self.peek(1).unwrap_or_default());
        if line.starts_with(b"@@ -") {
            Some(Format::Unified)
        } else if line.starts_with(b"********")
            && self.lines.get(self.at + 1)?.get(self.indent..)?.starts_with(b"*** ")
        {
            Some(Format::Context)
        } else {
            (matches!(next, [b'<' | b'>', ..]) && normal_command(line).is_some()).then_some(Format::Normal)
        }
    }

    fn malformed(&self) -> Malformed {
        let at_line = |line| Malformed::Line(self.at + 1, String::from_utf8_lossy(line).into());
        self.peek(0).map_or(Malformed::Unfinished, at_line)
    }

    /// Takes the current line as `text`, and any note after it that it has no newline.
    fn take(&mut self, kind: Kind, text: &'a [u8]) -> Line<'a> {
        let has_newline = !self.peek(1).is_some_and(|next| next.starts_with(b"\\"));
        self.at = self.lines.len().min(self.at + if has_newline { 1 } else { 2 });
        Line { kind, text, has_newline }
    }

    fn unified(&mut self) -> Result<Hunk<'a>> {
        let ranges = |line: &'a [u8]| {
            let (old, rest) = numbers(line.strip_prefix(b"@@ -")?)?;
            let (new, rest) = numbers(rest.trim_ascii_start().strip_prefix(b"+")?)?;
            let heading = rest.trim_ascii_start().strip_prefix(b"@@")?;
            Some(([old, new].map(|(first, len)| (first, len.unwrap_or(1))), heading.trim_ascii_start()))
        };
        let (ranges, heading) = self.peek(0).and_then(ranges).ok_or_else(|| self.malformed())?;
        let [old_start, new_start] = ranges.map(|(first, len)| first.saturating_sub(len.min(1)));
        let [mut old_left, mut new_left] = ranges.map(|(_, len)| len);
        self.at += 1;
        let mut lines = Vec::new();
        while old_left > 0 || new_left > 0 {
            let (kind, text) = match self.peek(0) {
                Some([b' ', text @ ..]) => (Kind::Context, text),
                Some([b'-', text @ ..]) => (Kind::Removed, text),
                Some([b'+', text @ ..]) => (Kind::Added, text),
                // Editors and mailers drop a space that is before a tab or at the end of a line.
                Some(text @ ([] | [b'\t', ..])) => (Kind::Context, text),
                None if new_left <= LOST_BLANKS => (Kind::Context, &b""[..]),
                _ => return Err(self.malformed()),
            };
            let less = |left: usize, skipped| left.checked_sub((kind != skipped).into());
            let left = less(old_left, Kind::Added).zip(less(new_left, Kind::Removed));
            (old_left, new_left) = left.ok_or_else(|| self.malformed())?;
            lines.push(self.take(kind, text));
        }
        Ok(Hunk { old_start, new_start, heading, lines })
    }

    fn context(&mut self) -> Result<Hunk<'a>> {
        let heading = self.peek(0).unwrap_or_default();
        let heading = heading[heading.iter().take_while(|byte| **byte == b'*').count()..].trim_ascii_start();
        self.at += 1;
        let start = self.at + 1;
        let (old_first, old_len, old) = self.context_half(b"*** ", b'-', Kind::Removed)?;
        let (new_first, new_len, new) = self.context_half(b"--- ", b'+', Kind::Added)?;
        // A range of one number may have a line or none.
        let context = |len: usize, half: &[Line]| match half {
            [] => (len > 1).then_some(len),
            _ => Some(half.iter().filter(|line| line.kind == Kind::Context).count()),
        };
        if context(old_len, &old).zip(context(new_len, &new)).is_some_and(|(old, new)| old != new) {
            return Err(Malformed::Halves(start));
        }

        // A half without changes is left out, so the context comes from whichever has it.
        let (mut old, mut new) = (old.into_iter().peekable(), new.into_iter().peekable());
        let mut hunk = Hunk { heading, ..Hunk::default() };
        while old.peek().or(new.peek()).is_some() {
            hunk.lines.extend(std::iter::from_fn(|| old.next_if(|line| line.kind == Kind::Removed)));
            hunk.lines.extend(std::iter::from_fn(|| new.next_if(|line| line.kind == Kind::Added)));
            hunk.lines.extend(old.next().or(new.next()));
        }
        hunk.old_start = old_first.saturating_sub(hunk.old_lines().take(1).count());
        hunk.new_start = new_first.saturating_sub(hunk.new_lines().take(1).count());
        Ok(hunk)
    }

    /// The number of its first line, how many it covers, and those that it shows.
    fn context_half(&mut self, title: &[u8], mark: u8, kind: Kind) -> Result<(usize, usize, Vec<Line<'a>>)> {
        let range = self.peek(0).and_then(|line| numbers(line.strip_prefix(title)?));
        let ((first, last), _) = range.ok_or_else(|| self.malformed())?;
        self.at += 1;
        let (len, mut lines) = ((last.unwrap_or(first) + 1).saturating_sub(first.max(1)), Vec::new());
        for _ in 0..len {
            lines.push(match self.peek(0) {
                Some([b' ', b' ' | b'\t', text @ ..]) => self.take(Kind::Context, text),
                Some([] | [b' ']) if kind == Kind::Removed || !lines.is_empty() => {
                    self.take(Kind::Context, b"")
                }
                Some([first, rest @ ..])
                    if [mark, b'!'].contains(first) && matches!(rest, [] | [b' ' | b'\t', ..]) =>
                {
                    self.take(kind, rest.get(1..).unwrap_or_default())
                }
                _ if lines.is_empty() => break,
                Some([b' ', text @ ..]) => self.take(Kind::Context, text),
                _ => return Err(self.malformed()),
            });
        }
        Ok((first, len, lines))
    }

    fn normal(&mut self) -> Result<Hunk<'a>> {
        let [old, new] = self.peek(0).and_then(normal_command).ok_or_else(|| self.malformed())?;
        self.at += 1;
        let mut hunk = Hunk { old_start: old.start, new_start: new.start, ..Hunk::default() };
        for (mark, kind, range) in [(b'<', Kind::Removed, old), (b'>', Kind::Added, new)] {
            if !hunk.lines.is_empty() && !range.is_empty() && matches!(self.peek(0), Some(b"---" | b"---\r"))
            {
                self.at += 1;
            }
            for _ in range {
                let text = self
                    .peek(0)
                    .and_then(|line| line.strip_prefix(&[mark]))
                    .ok_or_else(|| self.malformed())?;
                hunk.lines.push(self.take(kind, text.get(1..).unwrap_or_default()));
            }
        }
        Ok(hunk)
    }
}

/// A number, and another if a comma follows.
type Pair = (usize, Option<usize>);

/// Reads `N` or `N,M`, and returns what follows too.
fn numbers(text: &[u8]) -> Option<(Pair, &[u8])> {
    fn number(text: &[u8]) -> Option<(usize, &[u8])> {
        let (digits, rest) = text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count());
        // The bound keeps sums of line numbers from overflowing.
        Some((str::from_utf8(digits).ok()?.parse().ok().filter(|number| *number < 1 << 30)?, rest))
    }
    let (first, rest) = number(text)?;
    match rest.strip_prefix(b",") {
        Some(rest) => number(rest).map(|(second, rest)| ((first, Some(second)), rest)),
        None => Some(((first, None), rest)),
    }
}

/// The old and new lines, from 0, of a command such as `2,3c2`.
fn normal_command(line: &[u8]) -> Option<[Range<usize>; 2]> {
    let (old, [command @ (b'a' | b'c' | b'd'), rest @ ..]) = numbers(line)? else { return None };
    let (new, [] | [b'\r']) = numbers(rest)? else { return None };
    let range = |(first, last): Pair, is_empty| match is_empty {
        true => first..first,
        false => first.saturating_sub(1)..last.unwrap_or(first),
    };
    Some([range(old, *command == b'a'), range(new, *command == b'd')])
}
