//! What a patch says of a file before the hunks: names, modes and Git's extensions.

use std::borrow::Cow;

/// The notation of a file's hunks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    /// That of `diff -u` and Git.
    #[default]
    Unified,
    /// That of `diff -c`.
    Context,
    /// That of plain `diff`.
    Normal,
}

/// The file before or after the patch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Side {
    /// Its path as written, with any prefix such as `a/`.
    pub name: Option<Vec<u8>>,
    /// What follows the name, usually a tab and a time.
    pub stamp: Vec<u8>,
    /// Whether the patch says that there is no such file.
    pub is_absent: bool,
    /// Its mode, type bits included.
    pub mode: Option<u32>,
}

/// What precedes one file's hunks.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Header {
    /// How the hunks are written.
    pub format: Format,
    /// The file before.
    pub old: Side,
    /// The file after.
    pub new: Side,
    /// The name on an `Index:` line.
    pub index: Option<Vec<u8>>,
    /// It starts with `diff --git`.
    pub is_git: bool,
    /// The old file becomes the new one.
    pub is_rename: bool,
    /// The new file starts as a copy of the old one.
    pub is_copy: bool,
    /// The change is one to binary data, which has no hunks.
    pub is_binary: bool,
}

impl Header {
    /// Takes in a `diff --git` line's two names.
    pub(crate) fn for_git(names: &[u8]) -> Self {
        let mut header = Self { is_git: true, ..Self::default() };
        // Unquoted names may hold spaces. Equal ones meet in the middle, and others differ in their prefix.
        let (middle, spaces) = (names.len() / 2, || memchr::memchr_iter(b' ', names));
        let before_prefix = |at: &usize| matches!(names[at + 1..], [b'b', b'/', ..] | [b'"', ..]);
        let split = spaces().find(before_prefix).or(spaces().find(|at| *at == middle)).or(spaces().next());
        if let Some(at) = split {
            let name = |text: &[u8]| Some(unquote(text).map_or_else(|| text.to_vec(), |(name, _)| name));
            (header.old.name, header.new.name) = (name(&names[..at]), name(&names[at + 1..]));
        }
        header
    }

    /// Takes in a line if it is one of Git's extended headers.
    pub(crate) fn read_git_line(&mut self, line: &[u8]) -> bool {
        let mode_after = |prefix: &str| {
            u32::from_str_radix(str::from_utf8(line.strip_prefix(prefix.as_bytes())?).ok()?.trim(), 8).ok()
        };
        if let Some(mode) = mode_after("old mode ") {
            self.old.mode = Some(mode);
        } else if let Some(mode) = mode_after("new mode ") {
            self.new.mode = Some(mode);
        } else if let Some(mode) = mode_after("deleted file mode ") {
            (self.old.mode, self.new.is_absent) = (Some(mode), true);
        } else if let Some(mode) = mode_after("new file mode ") {
            (self.new.mode, self.old.is_absent) = (Some(mode), true);
        } else if line.starts_with(b"index ") && line.ends_with(b" 120000") {
            (self.old.mode, self.new.mode) = (Some(0o120000), Some(0o120000));
        } else if line.starts_with(b"rename ") {
            self.is_rename = true;
        } else if line.starts_with(b"copy ") {
            self.is_copy = true;
        } else if line.starts_with(b"GIT binary patch") {
            self.is_binary = true;
        } else {
            return false;
        }
        true
    }
}

impl Side {
    /// Takes in what follows `--- `, `+++ ` or `*** `.
    pub(crate) fn read_label(&mut self, label: &[u8]) {
        let label = label.trim_ascii_start();
        let (name, stamp) = unquote(label).unwrap_or_else(|| {
            let end = memchr::memchr(b'\t', label).or_else(|| memchr::memchr(b' ', label));
            let (name, stamp) = label.split_at(end.unwrap_or(label.len()));
            (name.trim_ascii_end().to_vec(), stamp)
        });
        self.is_absent |= name == b"/dev/null" || is_epoch(stamp.trim_ascii());
        self.stamp = stamp.to_vec();
        if name != b"/dev/null" && !name.is_empty() {
            self.name = Some(name);
        }
    }
}

/// Whether a time is the start of 1970 in its zone, which is how `diff -N` dates a missing file.
fn is_epoch(stamp: &[u8]) -> bool {
    let minutes_from_epoch = || {
        let mut fields = str::from_utf8(stamp).ok()?.split(' ');
        let day =
            ["1969-12-31", "1970-01-01"].iter().position(|day| stamp.starts_with(day.as_bytes()))? as i32 - 1;
        let mut time = fields.nth(1)?.split(':').map(|part| part.parse::<f32>().ok());
        let (hours, minutes, seconds) = (time.next()?? as i32, time.next()?? as i32, time.next()??);
        let zone: i32 = fields.next().unwrap_or("0").parse().ok()?;
        (seconds == 0.0 && hours < 24).then(|| (day * 24 + hours - zone / 100) * 60 + minutes - zone % 100)
    };
    minutes_from_epoch() == Some(0)
}

const ESCAPED: &[u8] = b"\x07\x08\t\n\x0b\x0c\r\"\\";
const ESCAPES: &[u8] = b"abtnvfr\"\\";

/// Reads a name in C's quotes, and returns it with what follows.
pub fn unquote(text: &[u8]) -> Option<(Vec<u8>, &[u8])> {
    let (mut name, mut rest) = (Vec::new(), text.strip_prefix(b"\"")?);
    loop {
        let (byte, len) = match *rest {
            [b'"', ..] => return Some((name, &rest[1..])),
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => {
                ((a & 3) << 6 | (b & 7) << 3 | c & 7, 4)
            }
            [b'\\', letter, ..] => (ESCAPED[memchr::memchr(letter, ESCAPES)?], 2),
            [byte, ..] => (byte, 1),
            [] => return None,
        };
        name.push(byte);
        rest = &rest[len..];
    }
}

/// A name as a header shows it: in C's quotes, unless it is plain ASCII without spaces.
pub fn quote_name(name: &[u8]) -> Cow<'_, [u8]> {
    if name.iter().all(|byte| byte.is_ascii_graphic() && !ESCAPED.contains(byte)) {
        return name.into();
    }
    let mut quoted = vec![b'"'];
    for &byte in name {
        match memchr::memchr(byte, ESCAPED) {
            Some(at) => quoted.extend([b'\\', ESCAPES[at]]),
            None if matches!(byte, b' '..=0x7f) => quoted.push(byte),
            None => quoted.extend(format!("\\{byte:03o}").bytes()),
        }
    }
    quoted.push(b'"');
    quoted.into()
}
