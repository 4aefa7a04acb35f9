//! The syntax of configuration files. Each item keeps its place in the text, so that an edit touches nothing else.

use std::ops::Range;
use std::path::Path;

use crate::{BString, ByteSlice, Error, Result, fatal};

/// `[name "subsection"]`.
#[derive(Clone, Default)]
pub struct Section {
    pub name: BString,
    pub subsection: Option<BString>,
}

impl Section {
    /// Reads `name` or `name.subsection`.
    pub fn from_dotted(text: &[u8]) -> Self {
        let (name, subsection) = text.split_once_str(".").unzip();
        Self { name: name.unwrap_or(text).into(), subsection: subsection.map(BString::from) }
    }

    pub fn is_valid(&self) -> bool {
        !self.name.is_empty()
            && self.name.iter().all(is_name_byte)
            && !self.subsection.as_ref().is_some_and(|subsection| subsection.contains(&b'\n'))
    }

    /// The canonical key of the variable `name` here.
    pub fn key(&self, name: &[u8]) -> BString {
        let subsection = self.subsection.clone().map(Vec::from);
        let parts = [Some(self.name.to_ascii_lowercase()), subsection, Some(name.to_ascii_lowercase())];
        bstr::join(".", parts.into_iter().flatten()).into()
    }

    pub fn header(&self) -> Vec<u8> {
        let quoted =
            |text: &BString| [b" \"", &*text.replace("\\", "\\\\").replace("\"", "\\\""), b"\""].concat();
        [b"[", self.name.as_slice(), &self.subsection.as_ref().map(quoted).unwrap_or_default(), b"]"].concat()
    }
}

impl PartialEq for Section {
    fn eq(&self, other: &Self) -> bool {
        self.name.eq_ignore_ascii_case(&other.name) && self.subsection == other.subsection
    }
}

/// A valid `section.name` or `section.subsection.name`.
pub struct Key {
    pub(super) section: Section,
    pub(super) name: BString,
}

impl Key {
    /// Checks `text`.
    pub fn parse(text: &[u8]) -> Result<Self> {
        let problem = |what, status| {
            Err(Error::failure(format_args!("{what}: {}", text.as_bstr())).with_status(status))
        };
        match text.rsplit_once_str(".") {
            None | Some((b"", _)) => problem("key does not contain a section", 2),
            Some((_, b"")) => problem("key does not contain variable name", 2),
            Some((section, name)) => {
                let section = Section::from_dotted(section);
                if section.is_valid() && name[0].is_ascii_alphabetic() && name.iter().all(is_name_byte) {
                    Ok(Self { section, name: name.into() })
                } else {
                    problem("invalid key", 1)
                }
            }
        }
    }

    /// The spelling in which keys are compared.
    pub fn canonical(&self) -> BString {
        self.section.key(&self.name)
    }
}

/// A section's header, or an assignment in it.
pub struct Item {
    pub section: Section,
    pub assignment: Option<(BString, Option<BString>)>,
    /// From the blanks before it to the `]` of a header, or the newline of an assignment.
    pub span: Range<usize>,
}

fn is_name_byte(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'-'
}

pub fn parse(text: &[u8], path: &Path) -> Result<Vec<Item>> {
    let mut parser = Parser { text, at: if text.starts_with(b"\xef\xbb\xbf") { 3 } else { 0 } };
    parser.items().ok_or_else(|| {
        let line = text[..parser.at.saturating_sub(1)].find_iter("\n").count() + 1;
        fatal!(
            "bad config line {line} in {}",
            match path.to_str() {
                Some("-") => "standard input".into(),
                _ => format!("file {}", super::shown(path).display()),
            }
        )
    })
}

struct Parser<'a> {
    text: &'a [u8],
    at: usize,
}

impl<'a> Parser<'a> {
    /// The next byte. CRLF, and the end of the text, read as a newline.
    fn next(&mut self) -> u8 {
        let (byte, length) = match self.text[self.at..] {
            [] => (b'\n', 0),
            [b'\r', b'\n', ..] => (b'\n', 2),
            [byte, ..] => (byte, 1),
        };
        self.at += length;
        byte
    }

    fn take_while(&mut self, wanted: impl Fn(&u8) -> bool) -> &'a [u8] {
        let start = self.at;
        self.at += self.text[start..].iter().take_while(|byte| wanted(byte)).count();
        &self.text[start..self.at]
    }

    fn skip_blanks(&mut self) {
        self.take_while(|byte| matches!(byte, b' ' | b'\t'));
    }

    fn skip_line(&mut self) {
        while self.next() != b'\n' {}
    }

    fn items(&mut self) -> Option<Vec<Item>> {
        let (mut items, mut section) = (Vec::new(), Section::default());
        while self.at < self.text.len() {
            let start = self.at;
            self.skip_blanks();
            let assignment = if self.text.get(self.at).is_some_and(u8::is_ascii_alphabetic) {
                Some(self.assignment()?)
            } else {
                match self.next() {
                    b'[' => section = self.header()?,
                    b'#' | b';' => {
                        self.skip_line();
                        continue;
                    }
                    byte if byte.is_ascii_whitespace() => continue,
                    _ => return None,
                }
                None
            };
            items.push(Item { section: section.clone(), assignment, span: start..self.at });
        }
        Some(items)
    }

    fn header(&mut self) -> Option<Section> {
        let name = self.take_while(|byte| is_name_byte(byte) || *byte == b'.');
        self.skip_blanks();
        match self.next() {
            b']' if !name.is_empty() => return Some(Section::from_dotted(&name.to_ascii_lowercase())),
            b'"' => {}
            _ => return None,
        }
        let mut subsection = BString::default();
        loop {
            match self.next() {
                b'\n' => return None,
                b'"' => break,
                b'\\' => subsection.push(Some(self.next()).filter(|&byte| byte != b'\n')?),
                byte => subsection.push(byte),
            }
        }
        (self.next() == b']').then(|| Section { name: name.into(), subsection: Some(subsection) })
    }

    fn assignment(&mut self) -> Option<(BString, Option<BString>)> {
        let name = self.take_while(is_name_byte).into();
        self.skip_blanks();
        match self.next() {
            b'\n' => Some((name, None)),
            b'=' => Some((name, Some(self.value()?))),
            _ => None,
        }
    }

    fn value(&mut self) -> Option<BString> {
        // `length` leaves out unquoted blanks, until something follows them.
        let (mut value, mut length, mut quoted) = (BString::default(), 0, false);
        loop {
            match self.next() {
                b'\n' if quoted => return None,
                b'\n' => break,
                b'#' | b';' if !quoted => break self.skip_line(),
                byte if byte.is_ascii_whitespace() && !quoted => {
                    if !value.is_empty() {
                        value.push(byte);
                    }
                    continue;
                }
                b'"' => quoted = !quoted,
                b'\\' => match self.next() {
                    b'\n' => {}
                    b'n' => value.push(b'\n'),
                    b't' => value.push(b'\t'),
                    b'b' => value.push(8),
                    byte @ (b'\\' | b'"') => value.push(byte),
                    _ => return None,
                },
                byte => value.push(byte),
            }
            length = value.len();
        }
        value.truncate(length);
        Some(value)
    }
}

/// The line that assigns `value` to `name`.
pub fn assignment_line(name: &[u8], value: &[u8]) -> Vec<u8> {
    let needs_quotes =
        value.starts_with(b" ") || value.ends_with(b" ") || value.find_byteset(";#\r").is_some();
    let quote: &[u8] = if needs_quotes { b"\"" } else { b"" };
    let escaped = value.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n").replace("\t", "\\t");
    [b"\t", name, b" = ", quote, &escaped, quote, b"\n"].concat()
}
