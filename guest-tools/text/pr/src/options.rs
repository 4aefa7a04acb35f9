//! The command line.

use std::ffi::{OsStr, OsString};
use std::ops::RangeInclusive;

use command::{Args, Error, OsStrExt, Result, quote};
use gnu_options::Options;

gnu_options::options! {
    enum Opt, "[OPTION]... [+FIRST[:LAST]] [FILE]...", "Lay the FILEs out in pages, and in columns.";
    Pages "--pages=FIRST[:LAST]" "print only these pages";
    Columns "--columns=N" "print N columns, filled downwards; also -N";
    Across "-a, --across" "fill the columns across";
    Merge "-m, --merge" "give each file a column";
    Carets "-c, --show-control-chars" "show control characters as ^G, and other bytes in octal";
    Octal "-v, --show-nonprinting" "show them all in octal";
    Double "-d, --double-space" "put an empty line after each";
    Date "-D, --date-format=FORMAT" "write the header's date with this strftime format";
    Expand "-e[BYTE[WIDTH]], --expand-tabs[=BYTE[WIDTH]]" "turn tabs in the input into spaces";
    Tabs "-i[BYTE[WIDTH]], --output-tabs[=BYTE[WIDTH]]" "turn spaces in the output into tabs";
    FormFeed "-f, -F, --form-feed" "end pages with a form feed";
    Header "-h, --header=TEXT" "put TEXT in the header, not the file's name";
    Join "-J, --join-lines" "neither cut lines nor align columns";
    Length "-l, --length=LINES" "make pages this long, not 66";
    Number "-n[BYTE[DIGITS]], --number-lines[=BYTE[DIGITS]]" "number the lines, with BYTE after each number";
    FirstNumber "-N, --first-line-number=N" "give the first line printed this number";
    Indent "-o, --indent=WIDTH" "leave a margin";
    Quiet "-r, --no-file-warnings" "say nothing of files that cannot be opened";
    OldSeparator "-s[BYTE], --separator[=BYTE]" "part columns with BYTE, or a tab; without -w, as -J too";
    Separator "-S[TEXT], --sep-string[=TEXT]" "part columns with TEXT";
    NoHeader "-t, --omit-header" "print no headers or trailers";
    NoPages "-T, --omit-pagination" "nor the input's form feeds";
    OldWidth "-w, --width=WIDTH" "make pages of several columns this wide, not 72";
    Width "-W, --page-width=WIDTH" "cut even a single column to this width";
    Count "-NUM" "";
    NoEffect "-b" "";
}

/// How lines are dealt to columns.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    Down,
    Across,
    Parallel,
}

/// A byte and a width: those of tabs, or what follows a line's number and how many digits it has.
#[derive(Clone, Copy)]
pub struct Stop {
    pub byte: u8,
    pub width: usize,
}

pub const TAB: Stop = Stop { byte: b'\t', width: 8 };

pub struct Settings {
    pub pages: RangeInclusive<u64>,
    pub order: Order,
    pub columns: usize,
    pub length: usize,
    pub width: usize,
    pub margin: usize,
    pub separator: Option<Vec<u8>>,
    pub cuts_lines: bool,
    pub joins_lines: bool,
    pub is_double: bool,
    pub input_tabs: Option<Stop>,
    pub output_tabs: Option<Stop>,
    pub numbers: Option<Stop>,
    pub first_number: Option<i64>,
    pub shows_carets: bool,
    pub shows_octal: bool,
    pub has_headers: bool,
    pub title: Option<OsString>,
    pub date_format: String,
    pub ends_with_form_feed: bool,
    pub keeps_form_feeds: bool,
    pub is_quiet: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            pages: 1..=u64::MAX,
            order: Order::Down,
            columns: 1,
            length: 66,
            width: 72,
            margin: 0,
            separator: None,
            cuts_lines: false,
            joins_lines: false,
            is_double: false,
            input_tabs: None,
            output_tabs: None,
            numbers: None,
            first_number: None,
            shows_carets: false,
            shows_octal: false,
            has_headers: true,
            title: None,
            date_format: "%Y-%m-%d %H:%M".into(),
            ends_with_form_feed: false,
            keeps_form_feeds: true,
            is_quiet: false,
        }
    }
}

impl Settings {
    /// Also returns the names of the files.
    pub fn parse(args: Args) -> Result<(Self, Vec<OsString>)> {
        let (mut parser, mut it, mut given) = (Opt::parser(args), Self::default(), Vec::new());
        let mut old_separator = None;
        while let Some(option) = parser.next_option()? {
            let value = parser.optional_value();
            let text = value.as_deref().unwrap_or_default();
            given.push(if option == Opt::Count { Opt::Columns } else { option });
            match option {
                Opt::Pages => it.pages = pages(text.as_bytes()).ok_or_else(|| invalid("page range", text))?,
                Opt::Columns | Opt::Count => it.columns = size(text, 1, "number of columns:")?,
                Opt::Across => it.order = Order::Across,
                Opt::Merge => it.order = Order::Parallel,
                Opt::Carets => it.shows_carets = true,
                Opt::Octal => it.shows_octal = true,
                Opt::Double => it.is_double = true,
                Opt::Date => it.date_format = text.to_string_lossy().into(),
                Opt::Expand => it.input_tabs = Some(stop('e', text, TAB)?),
                Opt::Tabs => it.output_tabs = Some(stop('i', text, TAB)?),
                Opt::FormFeed => it.ends_with_form_feed = true,
                Opt::Header => it.title = Some(text.into()),
                Opt::Join => it.joins_lines = true,
                Opt::Length => it.length = size(text, 1, "number of lines")?,
                Opt::Number => it.numbers = Some(stop('n', text, Stop { width: 5, ..TAB })?),
                Opt::FirstNumber => {
                    let number =
                        parse::<i32>(text.as_bytes()).ok_or_else(|| invalid("starting line number", text))?;
                    it.first_number = Some(number.into());
                }
                Opt::Indent => it.margin = size(text, 0, "line offset")?,
                Opt::Quiet => it.is_quiet = true,
                Opt::OldSeparator => old_separator = Some(text.as_bytes().to_vec()),
                Opt::Separator => it.separator = Some(text.as_bytes().into()),
                Opt::NoHeader => (it.has_headers, it.keeps_form_feeds) = (false, true),
                Opt::NoPages => (it.has_headers, it.keeps_form_feeds) = (false, false),
                Opt::OldWidth if it.cuts_lines => {}
                Opt::OldWidth => it.width = size(text, 1, "number of characters")?,
                Opt::Width => {
                    (it.width, it.cuts_lines) = (size(text, 1, "number of characters")?, true);
                    given.retain(|earlier| *earlier != Opt::OldWidth);
                }
                Opt::NoEffect => {}
            }
        }
        let has = |option| given.contains(&option);
        if has(Opt::Merge) && has(Opt::Columns) {
            return Err(Error::new("cannot specify number of columns when printing in parallel"));
        } else if has(Opt::Merge) && has(Opt::Across) {
            return Err(Error::new("cannot specify both printing across and printing in parallel"));
        }
        // POSIX's `-w` and `-s` each change what the other means.
        if !has(Opt::Merge) && !has(Opt::Columns) {
            it.joins_lines |= has(Opt::OldWidth);
        } else {
            it.cuts_lines |= has(Opt::OldWidth);
            if let Some(separator) = old_separator.filter(|_| it.separator.is_none()) {
                it.joins_lines |= !it.cuts_lines;
                it.separator = (it.cuts_lines || !separator.is_empty()).then_some(separator);
            }
        }
        it.has_headers &= it.length > crate::layout::HEADER_LEN + crate::layout::TRAILER_LEN;

        let mut names = parser.operands();
        let range = |name: &OsString| pages(name.as_bytes().strip_prefix(b"+")?);
        if let Some((index, pages)) =
            names.iter().enumerate().find_map(|(index, name)| Some((index, range(name)?)))
        {
            it.pages = pages;
            names.remove(index);
        }
        Ok((it, names))
    }
}

fn parse<T: std::str::FromStr>(text: &[u8]) -> Option<T> {
    str::from_utf8(text).ok()?.parse().ok()
}

fn invalid(what: &str, text: &OsStr) -> Error {
    Error::new(format!("invalid {what} {}", quote::always(text)))
}

/// Small enough that sums of a few do not overflow.
const LARGEST: usize = 1 << 28;

fn size(text: &OsStr, least: usize, what: &str) -> Result<usize> {
    parse(text.as_bytes()).filter(|size| (least..=LARGEST).contains(size)).ok_or_else(|| invalid(what, text))
}

fn pages(text: &[u8]) -> Option<RangeInclusive<u64>> {
    let mut ends = text.splitn(2, |&byte| byte == b':').map(parse);
    let (first, last) = (ends.next()??, ends.next().unwrap_or(Some(u64::MAX))?);
    (1..=last).contains(&first).then_some(first..=last)
}

fn stop(option: char, text: &OsStr, usual: Stop) -> Result<Stop> {
    let (byte, digits) = match text.as_bytes() {
        [byte, digits @ ..] if !byte.is_ascii_digit() => (*byte, digits),
        digits => (usual.byte, digits),
    };
    let width = if digits.is_empty() { Some(usual.width) } else { parse(digits) };
    let width = width.filter(|width| (1..=LARGEST).contains(width)).ok_or_else(|| {
        let digits = quote::always(command::path(digits));
        Error::usage(format!("'-{option}' extra characters or invalid number in the argument: {digits}"))
    })?;
    Ok(Stop { byte, width })
}
