//! `cmp`: compare two files byte by byte.

use std::ffi::{OsStr, OsString};
use std::io::{self, BufRead, Read, Seek, SeekFrom};

use command::{Args, Context, Error, Input, OsStrExt, Output, Reader, Result};
use gnu_options::{Options, number};

gnu_options::options! {
    enum Opt, "[OPTION]... FILE1 [FILE2 [SKIP1 [SKIP2]]]",
        "Compare two files byte by byte.\n\nThe status is 0 if they are the same, 1 if not, and 2 on trouble.";
    PrintBytes "-b, --print-bytes" "show the bytes that differ";
    Skip "-i, --ignore-initial=SKIP" "skip the start of both files, or SKIP1:SKIP2 of each";
    List "-l, --verbose" "list every difference";
    Limit "-n, --bytes=LIMIT" "compare at most LIMIT bytes";
    Quiet "-s, --quiet, --silent" "print nothing";
}

#[derive(Default)]
struct Settings {
    print_bytes: bool,
    list: bool,
    quiet: bool,
    skips: [u64; 2],
    limit: Option<u64>,
}

/// Runs `cmp`.
pub fn main(args: Args) -> Result<u8> {
    command::set_failure_status(crate::TROUBLE);
    let (settings, names) = parse(args)?;
    let result = compare(&settings, &names);
    if settings.quiet { result.map_err(|_| Error::silent(crate::TROUBLE)) } else { result }
}

fn parse(args: Args) -> Result<(Settings, [OsString; 2])> {
    let last = args.last().map_or("cmp".into(), |last| last.display().to_string());
    let (mut parser, mut settings) = (Opt::parser(args), Settings::default());
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::PrintBytes => settings.print_bytes = true,
            Opt::List => settings.list = true,
            Opt::Quiet => settings.quiet = true,
            Opt::Limit => settings.limit = Some(size(&parser.bytes(), "--bytes")?),
            Opt::Skip => {
                for (side, text) in parser.bytes().splitn(2, |byte| *byte == b':').enumerate() {
                    settings.skips[side..].fill(size(text, "--ignore-initial")?);
                }
            }
        }
    }
    if settings.list && settings.quiet {
        return Err(Error::usage("options -l and -s are incompatible"));
    }
    let mut operands = parser.operands().into_iter();
    let first = operands.next().ok_or_else(|| Error::usage(format!("missing operand after '{last}'")))?;
    let second = operands.next().unwrap_or_else(|| "-".into());
    for (skip, text) in settings.skips.iter_mut().zip(&mut operands) {
        *skip = size(text.as_bytes(), "--ignore-initial")?;
    }
    match operands.next() {
        Some(extra) => Err(Error::usage(format!("extra operand '{}'", extra.display()))),
        None => Ok((settings, [first, second])),
    }
}

fn size(text: &[u8], option: &str) -> Result<u64> {
    let shown = String::from_utf8_lossy(text);
    let size = match shown.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => number::parse_size(text).ok(),
    };
    size.ok_or_else(|| Error::usage(format!("invalid {option} value '{shown}'")))
}

/// Opens a file after `skip` bytes, and says how many are left if it can tell.
fn open(name: &OsStr, skip: u64, limit: u64) -> io::Result<(Reader<io::Take<Input>>, u64)> {
    let mut input = Input::open(name)?;
    let metadata = input.metadata()?;
    if metadata.is_file() {
        input.seek(SeekFrom::Current(skip.min(metadata.len()) as i64))?;
    } else {
        io::copy(&mut (&mut input).take(skip), &mut io::sink())?;
    }
    let left = if metadata.is_file() { metadata.len().saturating_sub(skip) } else { i64::MAX as u64 };
    Ok((Reader::new(input.take(limit)), left.min(limit)))
}

fn compare(settings: &Settings, [left_name, right_name]: &[OsString; 2]) -> Result<u8> {
    let limit = settings.limit.unwrap_or(u64::MAX);
    let (mut left, left_len) = open(left_name, settings.skips[0], limit).on(left_name)?;
    let (mut right, right_len) = open(right_name, settings.skips[1], limit).on(right_name)?;
    if left_name == right_name && settings.skips[0] == settings.skips[1] {
        return Ok(0);
    }
    let width = left_len.min(right_len).to_string().len();
    let mut out = Output::stdout();
    let (mut bytes, mut newlines, mut mid_line, mut status) = (0, 0, false, 0);
    loop {
        let (a, b) = (left.fill_buf().on(left_name)?, right.fill_buf().on(right_name)?);
        let len = a.len().min(b.len());
        if len == 0 {
            if a.len() != b.len() && !settings.quiet {
                let place = match bytes {
                    0 => "which is empty".into(),
                    _ if settings.list => format!("after byte {bytes}"),
                    _ if mid_line => format!("after byte {bytes}, in line {}", newlines + 1),
                    _ => format!("after byte {bytes}, line {newlines}"),
                };
                let shorter = if a.is_empty() { left_name } else { right_name };
                command::warn(format!("EOF on {} {place}", shorter.display()));
            }
            return Ok(status | u8::from(a.len() != b.len()));
        }
        let (a, b) = (&a[..len], &b[..len]);
        let suspects = if a == b { 0 } else { len };
        for at in (0..suspects).filter(|at| a[*at] != b[*at]) {
            let (position, x, y) = (bytes + at as u64 + 1, a[at], b[at]);
            status = 1;
            if settings.list && settings.print_bytes {
                writeln!(out, "{position:width$} {x:3o} {:4} {y:3o} {}", shown(x), shown(y))?;
            } else if settings.list {
                writeln!(out, "{position:width$} {x:3o} {y:3o}")?;
            } else if settings.quiet {
                return Ok(1);
            } else {
                let line = newlines + count_newlines(&a[..at]) + 1;
                let is_posix = !settings.print_bytes && crate::is_posix_locale("LC_MESSAGES");
                let unit = if is_posix { "char" } else { "byte" };
                write!(
                    out,
                    "{} {} differ: {unit} {position}, line {line}",
                    left_name.display(),
                    right_name.display()
                )?;
                if settings.print_bytes {
                    write!(out, " is {x:3o} {} {y:3o} {}", shown(x), shown(y))?;
                }
                return out.put_byte(b'\n').map(|()| 1);
            }
        }
        (bytes, newlines, mid_line) = (bytes + len as u64, newlines + count_newlines(a), a[len - 1] != b'\n');
        left.consume(len);
        right.consume(len);
    }
}

fn count_newlines(bytes: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', bytes).count() as u64
}

/// A byte as `cat -v` shows it.
fn shown(byte: u8) -> String {
    match byte {
        0x80.. => format!("M-{}", shown(byte & 0x7f)),
        b' '..=b'~' => char::from(byte).into(),
        _ => format!("^{}", char::from(byte ^ 0x40)),
    }
}
