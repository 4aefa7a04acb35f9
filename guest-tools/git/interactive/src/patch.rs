//! A patch as hunks that can be split, and put together again without some of them.

use git_diff::put;
use git_repo::{BString, ByteSlice};

/// What a hunk stands for.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Subject {
    #[default]
    Lines,
    /// Its lines are those of the header that change the mode.
    Mode,
    Deletion,
    Addition,
}

#[derive(Clone, Default)]
pub struct Hunk {
    pub subject: Subject,
    /// How many lines of the old and the new file come before it.
    pub starts: [usize; 2],
    /// What follows the second `@@`.
    pub heading: BString,
    /// Each with its sign and its newline.
    pub lines: Vec<BString>,
    pub is_chosen: Option<bool>,
}

pub struct FilePatch {
    pub header: Vec<BString>,
    pub hunks: Vec<Hunk>,
}

/// Whether `line` counts on the old side (0) or on the new (1).
fn is_on(side: usize, line: &[u8]) -> bool {
    line.first().is_some_and(|&sign| sign == b' ' || sign == b'\n' || sign == b"-+"[side])
}

fn is_change(line: &BString) -> bool {
    is_on(0, line) != is_on(1, line)
}

fn count(side: usize, lines: &[BString]) -> usize {
    lines.iter().filter(|line| is_on(side, line)).count()
}

impl Hunk {
    /// A hunk with no lines yet, from its `@@` line.
    pub fn parse(line: &[u8]) -> Option<Self> {
        let (ranges, heading) = line.strip_prefix(b"@@ -")?.split_once_str(" @@")?;
        let start = |range: &[u8]| {
            let (start, length) = range.split_once_str(",").unwrap_or((range, b"1"));
            start.to_str().ok()?.parse::<usize>().ok()?.checked_sub(usize::from(length != b"0"))
        };
        let (old, new) = ranges.split_once_str(" +")?;
        Some(Self {
            starts: [start(old)?, start(new)?],
            heading: heading.trim_ascii_end().into(),
            ..Self::default()
        })
    }

    /// `@@ -1,2 +1,3 @@`, unless it has no lines of the file.
    pub fn ranges(&self) -> Option<String> {
        let range = |side: usize| match count(side, &self.lines) {
            0 => format!("{},0", self.starts[side]),
            1 => format!("{}", self.starts[side] + 1),
            length => format!("{},{length}", self.starts[side] + 1),
        };
        (self.subject != Subject::Mode && !self.lines.is_empty())
            .then(|| format!("@@ -{} +{} @@", range(0), range(1)))
    }

    /// Its `@@` line and the others.
    pub fn text(&self) -> Vec<u8> {
        let mut text = Vec::new();
        self.ranges().inspect(|ranges| put!(&mut text, ranges, self.heading, "\n"));
        self.lines.iter().for_each(|line| put!(&mut text, line));
        text
    }

    /// One line for a list of hunks.
    pub fn summary(&self) -> Vec<u8> {
        let [old, new] = [0, 1].map(|side| format!("{},{}", self.starts[side] + 1, count(side, &self.lines)));
        let first = self
            .lines
            .iter()
            .find(|line| !line.starts_with(b" "))
            .map_or(&b""[..], |line| line.trim_ascii_end());
        let mut line = [format!("{:<20}", format!(" -{old} +{new} ")).as_bytes(), first].concat();
        line.truncate(80);
        line
    }

    /// A hunk for each run of changes, with all the context on both sides of it.
    pub fn split(&self) -> Vec<Self> {
        let is_context = |at: usize| self.lines[at].starts_with(b" ") || self.lines[at] == "\n";
        let (total, mut parts, mut start) = (self.lines.len(), Vec::new(), 0);
        while let Some(first) =
            (start..total).find(|&at| is_change(&self.lines[at])).filter(|_| self.subject == Subject::Lines)
        {
            let after = (first..total).find(|&at| is_context(at)).unwrap_or(total);
            let end = (after..total).find(|&at| is_change(&self.lines[at])).unwrap_or(total);
            parts.push(Self {
                starts: [0, 1].map(|side| self.starts[side] + count(side, &self.lines[..start])),
                heading: if start == 0 { self.heading.clone() } else { BString::default() },
                lines: self.lines[start..end].into(),
                is_chosen: self.is_chosen,
                subject: Subject::Lines,
            });
            start = after;
        }
        parts
    }
}

impl FilePatch {
    /// The files of a diff. A conflict is left out, and a binary file has no hunks.
    pub fn parse_all(text: &[u8]) -> Vec<Self> {
        let lines: Vec<_> =
            text.lines_with_terminator().filter(|line| !line.starts_with(b"* Unmerged path ")).collect();
        let files = lines.chunk_by(|_, next| !next.starts_with(b"diff "));
        files.filter(|lines| lines[0].starts_with(b"diff --git ")).map(Self::parse).collect()
    }

    fn parse(lines: &[&[u8]]) -> Self {
        let own = |lines: &[&[u8]]| Vec::from_iter(lines.iter().copied().map(BString::from));
        let mut parts = lines.chunk_by(|_, next| !next.starts_with(b"@@ "));
        let is_mode = |line: &BString| line.starts_with(b"old mode ") || line.starts_with(b"new mode ");
        let (mode, header): (Vec<_>, Vec<_>) =
            own(parts.next().unwrap_or_default()).into_iter().partition(is_mode);
        let mut hunks: Vec<_> =
            parts.filter_map(|part| Some(Hunk { lines: own(&part[1..]), ..Hunk::parse(part[0])? })).collect();
        let has = |start: &str| header.iter().any(|line| line.starts_with_str(start));
        if has("Binary files ") {
            return Self { header, hunks };
        }
        if has("deleted file") || has("new file") {
            let subject = if has("new file") { Subject::Addition } else { Subject::Deletion };
            hunks = vec![Hunk { subject, ..hunks.pop().unwrap_or_default() }];
        }
        if !mode.is_empty() {
            hunks.insert(0, Hunk { subject: Subject::Mode, lines: mode, ..Hunk::default() });
        }
        Self { header, hunks }
    }

    /// The patch with just the hunks that are `wanted`, if any is. It will be applied to the new side if it `is_reversed`.
    pub fn assemble(&self, is_reversed: bool, wanted: impl Fn(&Hunk) -> bool) -> Option<Vec<u8>> {
        let (fixed, other) = (usize::from(is_reversed), usize::from(!is_reversed));
        let (mut text, mut joined) = (self.header[0].to_vec(), Vec::<Hunk>::new());
        self.hunks.iter().find(|hunk| wanted(hunk))?;
        for hunk in self.hunks.iter().filter(|hunk| wanted(hunk)) {
            let end = |last: &Hunk| last.starts[fixed] + count(fixed, &last.lines);
            match joined.last_mut() {
                _ if hunk.subject == Subject::Mode => text.extend(hunk.text()),
                // The parts of a hunk that was split share their context.
                Some(last) if end(last) > hunk.starts[fixed] => {
                    let context = hunk.lines.iter().take_while(|line| !is_change(line)).count();
                    let shared = context.min(end(last) - hunk.starts[fixed]);
                    last.lines.extend_from_slice(&hunk.lines[shared..]);
                }
                _ => joined.push(hunk.clone()),
            }
        }
        self.header[1..].iter().filter(|_| !joined.is_empty()).for_each(|line| put!(&mut text, line));
        let mut shift = 0;
        for mut hunk in joined {
            hunk.starts[other] = hunk.starts[fixed].saturating_add_signed(shift);
            shift += count(other, &hunk.lines) as isize - count(fixed, &hunk.lines) as isize;
            text.extend(hunk.text());
        }
        Some(text)
    }
}
