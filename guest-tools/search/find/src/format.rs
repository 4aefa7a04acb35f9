//! What `-print`, `-printf` and `-ls` write.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;

use accounts::{GROUPS, USERS};
use command::{Error, Result, path};
use gnu_options::{escape, scan};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use posix_fs::mode::{self, PERMISSIONS};

use super::entry::{self, Entry};
use super::time::{self, DAY, Field};

/// As in `printf(3)`, to which a wider field is an error too.
const MAX_WIDTH: usize = i32::MAX as usize;

enum Value {
    /// A directive's letter.
    Letter(u8),
    /// A time, with its `strftime` pattern.
    Time(Field, String),
    /// The date, and then the name, as `-ls` shows them.
    ListedTime,
    ListedName,
}

#[derive(Default)]
struct Layout {
    flags: Vec<u8>,
    width: usize,
    precision: Option<usize>,
}

enum Piece {
    Text(Vec<u8>),
    Field(Value, Layout),
}

pub struct Format {
    pieces: Vec<Piece>,
    /// Names are shown with `?` for what a terminal would act on.
    pub for_terminal: bool,
    lookup: Lookup,
    rendered: Vec<u8>,
}

/// What is costly to find out for each file.
struct Lookup {
    zone: LazyCell<TimeZone>,
    /// By the directive's letter and the id.
    names: BTreeMap<(u8, u32), String>,
}

impl Format {
    /// The format of `-ls`.
    pub fn listing() -> Result<Self> {
        let mut format = Self::parse(b"%9i %6k %M %3n %-8u %-8g %8s ")?;
        format.pieces.extend(
            [Value::ListedTime, Value::ListedName].map(|value| Piece::Field(value, Layout::default())),
        );
        Ok(format)
    }

    pub fn parse(mut rest: &[u8]) -> Result<Self> {
        let mut pieces = Vec::new();
        while !rest.is_empty() && !rest.starts_with(b"\\c") {
            pieces.push(match rest[0] {
                b'\\' => Piece::Text(parse_escape(&mut rest)),
                b'%' => parse_directive(&mut rest)?,
                _ => Piece::Text(scan::take_while(&mut rest, |byte| !b"\\%".contains(byte)).to_vec()),
            });
        }
        let lookup = Lookup { zone: LazyCell::new(TimeZone::system), names: BTreeMap::new() };
        Ok(Self { pieces, for_terminal: false, lookup, rendered: Vec::new() })
    }

    pub fn render(&mut self, entry: &Entry) -> Result<&[u8]> {
        self.rendered.clear();
        for piece in &self.pieces {
            match piece {
                Piece::Text(text) => command::append(&mut self.rendered, text),
                Piece::Field(value, layout) => {
                    let mut text = self.lookup.text(value, entry)?;
                    if self.for_terminal && matches!(value, Value::Letter(_)) {
                        text =
                            String::from_utf8_lossy(&text).replace(char::is_control, "?").into_bytes().into();
                    }
                    layout.apply(value, &text, &mut self.rendered)?;
                }
            }
        }
        Ok(&self.rendered)
    }
}

fn parse_escape(rest: &mut &[u8]) -> Vec<u8> {
    let written = &rest[..rest.len().min(2)];
    let letter =
        written.get(1).and_then(|&letter| escape::control(letter).or((letter == b'\\').then_some(letter)));
    let decoded = escape::octal(&rest[1..]).or(letter.map(|byte| (byte, 1)));
    *rest = &rest[decoded.map_or(written.len(), |(_, len)| len + 1)..];
    if decoded.is_none() {
        command::warn(format_args!("warning: unrecognized escape `{}'", path(written).display()));
    }
    decoded.map_or(written.to_vec(), |(byte, _)| vec![byte])
}

fn parse_directive(rest: &mut &[u8]) -> Result<Piece> {
    let start = *rest;
    *rest = &rest[1..];
    let number = |rest: &mut &[u8]| {
        let value = gnu_options::number::saturate(gnu_options::number::parse_count(scan::take_while(
            rest,
            u8::is_ascii_digit,
        )));
        value.unwrap_or(0).min(MAX_WIDTH as u64) as usize
    };
    let flags = scan::take_while(rest, |byte| b"-+ #0".contains(byte)).to_vec();
    let layout =
        Layout { flags, width: number(rest), precision: scan::take_byte(rest, b'.').then(|| number(rest)) };
    let mut next =
        || rest.split_off_first().copied().ok_or_else(|| Error::new("error: % at end of format string"));
    let letter = next()?;
    let field = Field::named(letter.to_ascii_lowercase()).unwrap_or(Field::Modified);
    let value = match letter {
        b'%' => return Ok(Piece::Text(b"%".to_vec())),
        b'a' | b'c' | b't' => Value::Time(field, "%a %b %e %T.%N0 %Y".into()),
        b'A' | b'C' | b'T' => Value::Time(field, time::pattern(next()?)),
        b'B' | b'F' | b'Z' => {
            return Err(Error::new(format!("the directive %{} is not supported", char::from(letter))));
        }
        _ if b"bdDfgGhHiklmMnpPsSuUyY".contains(&letter) => Value::Letter(letter),
        b'(' | b'[' | b'{' => {
            return Err(Error::new(format!(
                "error: the format directive `%{}' is reserved for future use",
                char::from(letter)
            )));
        }
        _ => {
            command::warn(format_args!("warning: unrecognized format directive `%{}'", char::from(letter)));
            return Ok(Piece::Text(start[..start.len() - rest.len()].to_vec()));
        }
    };
    Ok(Piece::Field(value, layout))
}

impl Layout {
    /// Only the depth and the mode are laid out as numbers.
    fn apply(&self, value: &Value, text: &[u8], out: &mut Vec<u8>) -> Result<()> {
        let has = |flag| self.flags.contains(&flag);
        let (lead, digits, text) = match value {
            Value::Letter(letter @ (b'd' | b'm')) => {
                let lead: &[u8] = match letter {
                    b'm' if has(b'#') && text != b"0" => b"0",
                    b'd' if has(b'+') => b"+",
                    _ => b"",
                };
                let filled = if has(b'0') && !has(b'-') { self.width.saturating_sub(lead.len()) } else { 0 };
                (lead, self.precision.unwrap_or(filled), text)
            }
            _ => (&b""[..], 0, &text[..text.len().min(self.precision.unwrap_or(usize::MAX))]),
        };
        let zeros = digits.saturating_sub(text.len());
        let padding = self.width.saturating_sub(lead.len() + zeros + text.len());
        out.try_reserve(padding + zeros).map_err(|_| Error::new("memory exhausted"))?;
        let (before, after) = if has(b'-') { (0, padding) } else { (padding, 0) };
        out.extend(
            std::iter::repeat_n(b' ', before)
                .chain(lead.iter().copied())
                .chain(std::iter::repeat_n(b'0', zeros)),
        );
        out.extend_from_slice(text);
        out.extend(std::iter::repeat_n(b' ', after));
        Ok(())
    }
}

impl Lookup {
    fn text<'e>(&mut self, value: &Value, entry: &'e Entry) -> Result<Cow<'e, [u8]>> {
        Ok(match value {
            Value::Letter(b'p') => entry.path[..].into(),
            Value::Letter(b'f') => {
                let base = posix_fs::names::base(&entry.path);
                [base, if base != b"/" && entry.path.ends_with(b"/") { b"/" } else { b"" }].concat().into()
            }
            Value::Letter(b'h') => {
                // As in GNU find, a name of one character keeps its last slashes.
                let trimmed = posix_fs::names::trim_slashes(&entry.path);
                let path = if trimmed.len() > 1 { trimmed } else { &entry.path[..] };
                path.iter().rposition(|&byte| byte == b'/').map_or(&b"."[..], |slash| &path[..slash]).into()
            }
            Value::Letter(b'H') => entry.path[..entry.root_len].into(),
            Value::Letter(b'P') => {
                let below = &entry.path[entry.root_len..];
                below.strip_prefix(b"/").unwrap_or(below).into()
            }
            Value::Letter(b'l') => entry.link_target()?.unwrap_or_default().into(),
            Value::Letter(letter) => self.fact(*letter, entry)?.into_bytes().into(),
            Value::Time(field, pattern) => {
                time::show(field.of(entry.metadata()?), &self.zone, pattern)?.into_bytes().into()
            }
            Value::ListedTime => {
                let modified = Field::Modified.of(entry.metadata()?);
                let recent =
                    (-3600.0..180.0 * DAY).contains(&Timestamp::now().duration_since(modified).as_secs_f64());
                time::show(modified, &self.zone, if recent { "%b %e %H:%M " } else { "%b %e  %Y " })?
                    .into_bytes()
                    .into()
            }
            Value::ListedName => {
                let target = entry.link_target()?.map(|target| format!(" -> {}", escaped(&target)));
                format!("{}{}\n", escaped(&entry.path), target.unwrap_or_default()).into_bytes().into()
            }
        })
    }

    fn fact(&mut self, letter: u8, entry: &Entry) -> Result<String> {
        let metadata = match letter {
            b'd' => return Ok(entry.depth.to_string()),
            b'Y' if entry.kind()? == 'l' => {
                return Ok(String::from(match path(&entry.path).metadata() {
                    Ok(target) => entry::letter(target.file_type()),
                    Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                        'N'
                    }
                    Err(error) if error.kind() == ErrorKind::PermissionDenied => '?',
                    Err(_) => 'L',
                }));
            }
            b'y' | b'Y' => return Ok(entry.kind()?.into()),
            _ => entry.metadata()?,
        };
        let (uid, gid) = (metadata.uid(), metadata.gid());
        Ok(match letter {
            b'b' => metadata.blocks().to_string(),
            b'D' => metadata.dev().to_string(),
            b'g' => self.names.entry((letter, gid)).or_insert_with(|| GROUPS.label(gid)).clone(),
            b'G' => gid.to_string(),
            b'i' => metadata.ino().to_string(),
            b'k' => metadata.blocks().div_ceil(2).to_string(),
            b'm' => format!("{:o}", metadata.mode() & PERMISSIONS),
            b'M' => entry.kind()?.to_string().replace('f', "-") + &mode::letters(metadata.mode()),
            b'n' => metadata.nlink().to_string(),
            b'S' if metadata.len() == 0 => "1".into(),
            b'S' => six_digits(metadata.blocks() as f64 * 512.0 / metadata.len() as f64),
            b'u' => self.names.entry((letter, uid)).or_insert_with(|| USERS.label(uid)).clone(),
            b'U' => uid.to_string(),
            _ => metadata.len().to_string(),
        })
    }
}

fn six_digits(number: f64) -> String {
    format!("{number:.5e}").parse().unwrap_or(number).to_string()
}

/// A name as `-ls` shows it: printable ASCII without blanks.
fn escaped(name: &[u8]) -> String {
    let escape = |&byte: &u8| match byte {
        b'\\' | b' ' | b'"' => format!("\\{}", char::from(byte)),
        b'\t' | b'\n' | b'\r' | b'!'..=b'~' if byte != b'\'' => byte.escape_ascii().to_string(),
        b'\'' => "'".into(),
        _ => format!("\\{byte:03o}"),
    };
    name.iter().map(escape).collect()
}
