//! `strings`: print the runs of text in any file.

use std::ffi::OsStr;
use std::io::BufRead;

use command::{Args, Context, Error, Input, OsStrExt, Output, Reader, Result};
use gnu_options::Options;

gnu_options::options! {
    enum Opt, "[OPTION]... [FILE]...", "Print the runs of printable characters in each FILE.";
    Least "-n, --bytes=NUM" "print runs of at least NUM characters (4)";
    Number "-NUM" "";
    Radix "-t, --radix=o|d|x" "print each run's offset";
    Octal "-o" "the same as -t o";
    Name "-f, --print-file-name" "print each run's file";
    Encoding "-e, --encoding=CODE" "s: 7 bits; S: 8; l, b: 16, little or big-endian; L, B: 32";
    Whitespace "-w, --include-all-whitespace" "line ends do not end a run";
    Separator "-s, --output-separator=TEXT" "end each run with TEXT";
    All "-a, --all" "scan whole files (the default)";
}

struct Settings {
    least: usize,
    radix: Option<u8>,
    shows_name: bool,
    encoding: u8,
    spans_lines: bool,
    separator: Vec<u8>,
}

/// Runs `strings`.
pub fn main(args: Args) -> Result<u8> {
    let mut parser = Opt::parser(args);
    let mut settings = Settings {
        least: 4,
        radix: None,
        shows_name: false,
        encoding: b's',
        spans_lines: false,
        separator: b"\n".into(),
    };
    while let Some(option) = parser.next_option()? {
        match (option, &parser.bytes()[..]) {
            (Opt::Least | Opt::Number, count) => {
                settings.least = gnu_options::number::c_count(count, "minimum string length")?
            }
            (Opt::Radix, [radix @ (b'o' | b'd' | b'x')]) => settings.radix = Some(*radix),
            (Opt::Encoding, [code]) if b"sSlbLB".contains(code) => settings.encoding = *code,
            (Opt::Radix | Opt::Encoding, other) => {
                return Err(Error::usage(format!("invalid argument '{}'", other.escape_ascii())));
            }
            (Opt::Octal, _) => settings.radix = Some(b'o'),
            (Opt::Name, _) => settings.shows_name = true,
            (Opt::Whitespace, _) => settings.spans_lines = true,
            (Opt::Separator, text) => settings.separator = text.into(),
            (Opt::All, _) => {}
        }
    }
    if settings.least == 0 {
        return Err(Error::new("invalid minimum string length 0"));
    }
    Ok(command::each(command::or_stdin(parser.operands()), |name| settings.scan(&name)))
}

impl Settings {
    /// The character that one unit of the encoding holds, if it counts as text.
    fn character(&self, unit: &[u8]) -> Option<u8> {
        let (byte, high) =
            if matches!(self.encoding, b'b' | b'B') { unit.split_last()? } else { unit.split_first()? };
        let is_text = match *byte {
            b'\t' | b' '..=b'~' => true,
            b'\n'..=b'\r' => self.spans_lines,
            byte => byte >= 0x80 && self.encoding == b'S',
        };
        (is_text && high.iter().all(|byte| *byte == 0)).then_some(*byte)
    }

    fn scan(&self, name: &OsStr) -> Result<()> {
        let width = match self.encoding {
            b'l' | b'b' => 2,
            b'L' | b'B' => 4,
            _ => 1,
        };
        let (mut reader, mut out) = (Reader::new(Input::open(name).on(name)?), Output::stdout());
        // A run is held back only until it is long enough.
        let (mut held, mut len, mut offset) = (Vec::new(), 0, 0);
        while reader.read_more().on(name)? {
            let mut at = 0;
            while let Some(unit) = reader.unread().get(at..at + width) {
                let Some(character) = self.character(unit) else {
                    out.put(if len >= self.least { &self.separator } else { b"" })?;
                    held.clear();
                    (at, len) = (at + 1, 0);
                    continue;
                };
                (at, len) = (at + width, len.saturating_add(1));
                held.push(character);
                if len == self.least {
                    self.introduce(name, offset + at as u64 - (len * width) as u64)?;
                }
                if len >= self.least {
                    out.put(&held)?;
                    held.clear();
                }
            }
            reader.consume(at);
            offset += at as u64;
        }
        out.put(if len >= self.least { &self.separator } else { b"" })
    }

    fn introduce(&self, name: &OsStr, offset: u64) -> Result<()> {
        let mut out = Output::stdout();
        if self.shows_name {
            out.put(&[if name == "-" { b"{standard input}" } else { name.as_bytes() }, b": "].concat())?;
        }
        match self.radix {
            Some(b'o') => write!(out, "{offset:7o} "),
            Some(b'x') => write!(out, "{offset:7x} "),
            Some(_) => write!(out, "{offset:7} "),
            None => Ok(()),
        }
    }
}
