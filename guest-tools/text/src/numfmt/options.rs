//! `numfmt`'s command line.

use std::ffi::{OsStr, OsString};
use std::ops::Range;

use command::{Args, Error, OsStrExt, Result, quote};
use gnu_options::scan::{take_byte, take_while};
use gnu_options::{Options, choose, number};

use super::number::UNITS;
use super::ratio::Rounding;
use crate::shared::positions;

gnu_options::options! {
    enum Opt, "[OPTION]... [NUMBER]...",
        "Convert each NUMBER, or those in standard input, to or from forms such as 1.5M.\n\n\
         UNIT is none, si (1K is 1000), iec (1K is 1024) or iec-i (1Ki is 1024).\n\
         For --from it may be auto: 1K is 1000, and 1Ki is 1024.";
    From "--from=UNIT" "read numbers with these units";
    To "--to=UNIT" "write them with these";
    FromUnit "--from-unit=N" "the input counts in Ns";
    ToUnit "--to-unit=N" "the output counts in Ns";
    Round "--round=HOW" "up, down, from-zero (the default), towards-zero or nearest";
    Suffix "--suffix=TEXT" "put TEXT after each number, and allow it in the input";
    Padding "--padding=N" "pad to N places; on the right if N is negative";
    Format "--format=FORMAT" "write each number with printf's %f";
    Grouping "--grouping" "group the digits as the locale does, which is not at all";
    Field "--field=LIST" "convert these fields, as cut names them, rather than the first";
    Delimiter "-d, --delimiter=BYTE" "fields are separated by BYTE rather than by blanks";
    Header "--header[=N]" "leave the first line, or N lines, alone";
    Invalid "--invalid=HOW" "at a bad number: abort (the default), fail at the end, warn or ignore";
    Zero "-z, --zero-terminated" "lines end with NUL";
    Debug "--debug" "warn of options that have no effect";
    Trace "---debug" "";
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scale {
    None,
    Auto,
    Si,
    Iec,
    IecWithI,
}

impl Scale {
    pub fn base(self) -> u128 {
        if matches!(self, Self::Iec | Self::IecWithI) { 1024 } else { 1000 }
    }
}

/// The first is only for reading.
const SCALES: [(&str, Scale); 5] = [
    ("auto", Scale::Auto),
    ("none", Scale::None),
    ("si", Scale::Si),
    ("iec", Scale::Iec),
    ("iec-i", Scale::IecWithI),
];

const ROUNDINGS: [(&str, Rounding); 5] = [
    ("up", Rounding::Up),
    ("down", Rounding::Down),
    ("from-zero", Rounding::FromZero),
    ("towards-zero", Rounding::TowardsZero),
    ("nearest", Rounding::Nearest),
];

/// What a bad number leads to.
#[derive(Clone, Copy, PartialEq)]
pub enum Invalid {
    Abort,
    Fail,
    Warn,
    Ignore,
}

const INVALID: [(&str, Invalid); 4] = [
    ("abort", Invalid::Abort),
    ("fail", Invalid::Fail),
    ("warn", Invalid::Warn),
    ("ignore", Invalid::Ignore),
];

#[derive(Default)]
pub struct Format {
    pub before: Vec<u8>,
    pub after: Vec<u8>,
    pub places: Option<usize>,
    pub zero_width: usize,
    /// It is negative for padding on the right, and zero for none.
    pub width: i32,
    groups: bool,
}

pub struct Settings {
    pub from: Scale,
    pub to: Scale,
    pub from_unit: u128,
    pub to_unit: u128,
    pub rounding: Rounding,
    pub suffix: Vec<u8>,
    pub format: Format,
    /// Counted from 0.
    pub fields: Option<Vec<Range<usize>>>,
    pub delimiter: Option<u8>,
    pub header_lines: u64,
    pub invalid: Invalid,
    pub terminator: u8,
    pub explains: bool,
}

impl Settings {
    /// Also returns the numbers.
    pub fn parse(args: Args) -> Result<(Self, Vec<OsString>)> {
        let mut it = Self {
            from: Scale::None,
            to: Scale::None,
            from_unit: 1,
            to_unit: 1,
            rounding: Rounding::FromZero,
            suffix: Vec::new(),
            format: Format::default(),
            fields: None,
            delimiter: None,
            header_lines: 0,
            invalid: Invalid::Abort,
            terminator: b'\n',
            explains: false,
        };
        let (mut parser, mut format) = (Opt::parser(args), None);
        while let Some(option) = parser.next_option()? {
            let value = parser.optional_value();
            match option {
                Opt::Format => format = value,
                Opt::Header if value.is_none() => it.header_lines = 1,
                _ => it.apply(option, &value.unwrap_or_default())?,
            }
        }
        if format.is_some() && it.format.groups {
            return Err(Error::new("--grouping cannot be combined with --format"));
        }
        format.as_ref().map_or(Ok(()), |text| it.format.read(text))?;
        if it.format.groups && it.to != Scale::None {
            return Err(Error::new("grouping cannot be combined with --to"));
        }
        let numbers = parser.operands();
        let Format { width, groups, .. } = it.format;
        let converts = [it.from, it.to] != [Scale::None; 2] || width != 0 || groups || format.is_some();
        let remarks = [
            (!converts, "no conversion option specified"),
            (groups, "grouping has no effect in this locale"),
            (it.header_lines > 0 && !numbers.is_empty(), "--header ignored with command-line input"),
        ];
        remarks.iter().filter(|(holds, _)| *holds && it.explains).for_each(|(_, text)| command::warn(text));
        Ok((it, numbers))
    }

    fn apply(&mut self, option: Opt, value: &OsStr) -> Result<()> {
        let invalid = |what: &str| Error::new(format!("invalid {what} {}", quote::text(value)));
        match option {
            Opt::From => self.from = choose("--from", value, &SCALES)?,
            Opt::To => self.to = choose("--to", value, &SCALES[1..])?,
            Opt::FromUnit => self.from_unit = unit(value.as_bytes()).ok_or_else(|| invalid("unit size:"))?,
            Opt::ToUnit => self.to_unit = unit(value.as_bytes()).ok_or_else(|| invalid("unit size:"))?,
            Opt::Round => self.rounding = choose("--round", value, &ROUNDINGS)?,
            Opt::Suffix => self.suffix = value.as_bytes().into(),
            Opt::Padding => {
                let width = signed(value.as_bytes()).filter(|width| *width != 0);
                self.format.width = width.ok_or_else(|| invalid("padding value"))?;
            }
            Opt::Grouping => self.format.groups = true,
            Opt::Field if self.fields.is_some() => return Err(Error::new("multiple field specifications")),
            Opt::Field => {
                self.fields = Some(positions::parse(value.as_bytes(), true, true).map_err(Error::usage)?)
            }
            Opt::Delimiter => match *value.as_bytes() {
                [] => self.delimiter = Some(0),
                [byte] => self.delimiter = Some(byte),
                _ => return Err(Error::new("the delimiter must be a single character")),
            },
            Opt::Header => {
                let count = number::parse_count(value.as_bytes()).ok().filter(|count| *count > 0);
                self.header_lines = count.ok_or_else(|| invalid("header value"))?;
            }
            Opt::Invalid => self.invalid = choose("--invalid", value, &INVALID)?,
            Opt::Zero => self.terminator = 0,
            Opt::Debug | Opt::Trace => self.explains = true,
            Opt::Format => {}
        }
        Ok(())
    }
}

fn signed(text: &[u8]) -> Option<i32> {
    str::from_utf8(text.trim_ascii_start()).ok()?.parse().ok()
}

/// A size in which `K` is 1000 and `Ki` is 1024.
fn unit(text: &[u8]) -> Option<u128> {
    let has_unit = |text: &[u8]| text.last().is_some_and(|letter| UNITS.contains(letter));
    let size = match text.strip_suffix(b"i") {
        Some(rest) if has_unit(rest) => number::parse_size(rest),
        _ if has_unit(text) => number::parse_size(&[text, b"B"].concat()),
        _ => number::parse_count(text),
    };
    size.ok().filter(|size| *size > 0).map(u128::from)
}

/// Takes the text up to a `%` that is not doubled, and counts those that are.
fn take_literal<'a>(rest: &mut &'a [u8]) -> (&'a [u8], usize) {
    let (all, mut doubled) = (*rest, 0);
    loop {
        take_while(rest, |byte| *byte != b'%');
        let Some(after) = rest.strip_prefix(b"%%") else { return (&all[..all.len() - rest.len()], doubled) };
        (*rest, doubled) = (after, doubled + 1);
    }
}

impl Format {
    fn read(&mut self, text: &OsStr) -> Result<()> {
        let (shown, rest) = (quote::text(text), &mut text.as_bytes());
        let refuse = |message: String| Err(Error::new(message));
        // GNU's shortens the text before the number by a byte for each `%%`, and leaves that after it as it is.
        let (before, doubled) = take_literal(rest);
        self.before = before[..before.len() - doubled].into();
        if !take_byte(rest, b'%') {
            return refuse(format!("format {shown} has no % directive"));
        }
        let flags = take_while(rest, |flag| b" '0".contains(flag));
        self.groups = flags.contains(&b'\'');
        let (is_left, digits) = (take_byte(rest, b'-'), take_while(rest, u8::is_ascii_digit));
        match signed(digits) {
            None if digits.is_empty() => {}
            None => return refuse(format!("invalid format {shown} (width overflow)")),
            Some(width) if is_left => self.width = -width,
            Some(width) if flags.contains(&b'0') => self.zero_width = width as usize,
            Some(width) => self.width = width,
        }
        if rest.is_empty() {
            return refuse(format!("format {shown} ends in %"));
        } else if take_byte(rest, b'.') {
            let digits = take_while(rest, |byte| b"+- 0123456789".contains(byte));
            let Some(places) = signed(&[b"0", digits].concat()) else {
                return refuse(format!("invalid precision in format {shown}"));
            };
            self.places = Some(places as usize);
        }
        if !take_byte(rest, b'f') {
            return refuse(format!("invalid format {shown}, directive must be %[0]['][-][N][.][N]f"));
        }
        self.after = take_literal(rest).0.into();
        if rest.is_empty() { Ok(()) } else { refuse(format!("format {shown} has too many % directives")) }
    }
}
