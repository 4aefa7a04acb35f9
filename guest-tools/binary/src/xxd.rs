//! `xxd`: make a hex dump, or turn one back into bytes.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};

use command::{Args, Context, Error, Input, OsStrExt, Output, Reader, Result};
use gnu_options::Options;
use gnu_options::number::{c_count, c_number};

use crate::is_printable;

gnu_options::options! {
    enum Opt, "[OPTION]... [INPUT [OUTPUT]]", "Make a hex dump, or turn one back into bytes.";
    Reverse "-r" "turn a dump into bytes";
    Plain "-p" "just the digits";
    Include "-i" "an array for C";
    Bits "-b" "binary digits";
    LittleEndian "-e" "groups are little-endian";
    Columns "-c COUNT" "bytes per line";
    Group "-g COUNT" "bytes per group";
    Length "-l COUNT" "stop after COUNT bytes";
    Seek "-s OFFSET" "start there; if negative, counted from the end";
    Offset "-o OFFSET" "add this to the offsets shown";
    Decimal "-d" "show offsets in decimal";
    Upper "-u" "upper-case digits";
    Skip "-a" "write * for a run of all-zero lines";
    Name "-n NAME" "the array's name";
    Capitals "-C" "write it in capitals";
}

/// These single-dash words stand for their first letter.
const WORDS: &str =
    "-ps -plain -postscript -revert -include -bits -cols -groupsize -len -seek -skip -offset -autoskip -name";
const MOST_COLUMNS: usize = 256;
const CANNOT_OPEN: u8 = 2;

#[derive(Default)]
struct Xxd {
    /// The option that chose a layout other than the usual one.
    layout: Option<Opt>,
    columns: Option<usize>,
    group: Option<usize>,
    length: Option<u64>,
    seek: i64,
    offset: u64,
    is_decimal: bool,
    is_upper: bool,
    skips_zeros: bool,
    name: Option<String>,
    has_capitals: bool,
}

/// Runs `xxd`.
pub fn main(args: Args) -> Result<u8> {
    let shorten =
        |arg: OsString| WORDS.split(' ').find(|word| arg == *word).map_or(arg, |word| word[..2].into());
    let (mut parser, mut xxd, mut reverses) =
        (Opt::parser(args.into_iter().map(shorten).collect()), Xxd::default(), false);
    while let Some(option) = parser.next_option()? {
        let value = parser.bytes();
        match option {
            Opt::Reverse => reverses = true,
            Opt::Plain | Opt::Include | Opt::Bits | Opt::LittleEndian => xxd.layout = Some(option),
            Opt::Columns => xxd.columns = Some(c_count(&value, "number of columns")?),
            Opt::Group => xxd.group = Some(c_count(&value, "group size")?),
            Opt::Length => xxd.length = Some(c_number(&value, "length")?),
            Opt::Seek => {
                let value = value.strip_prefix(b"+").unwrap_or(&value);
                let distance = c_number(value.strip_prefix(b"-").unwrap_or(value), "offset")?
                    .min(i64::MAX as u64) as i64;
                xxd.seek = if value.starts_with(b"-") { -distance } else { distance };
            }
            Opt::Offset => xxd.offset = c_number(&value, "offset")?,
            Opt::Decimal => xxd.is_decimal = true,
            Opt::Upper => xxd.is_upper = true,
            Opt::Skip => xxd.skips_zeros = true,
            Opt::Name => xxd.name = Some(String::from_utf8_lossy(&value).into()),
            Opt::Capitals => xxd.has_capitals = true,
        }
    }
    let names = command::or_stdin(parser.operands());
    gnu_options::expect_operands(&names, 1, 2)?;
    let input = Input::open(&names[0]).on(&names[0]).map_err(|error| error.with_status(CANNOT_OPEN))?;
    if names[0] != "-" && xxd.name.is_none() {
        xxd.name = Some(String::from_utf8_lossy(names[0].as_bytes()).into());
    }
    // Turning a dump back patches a file, and so does not empty it.
    let open = |name| File::options().write(true).create(true).truncate(!reverses).open(name).on(name);
    let file = names.get(1).filter(|name| *name != "-").map(open).transpose()?;
    let mut out = file.as_ref().map(File::try_clone).transpose()?.map_or_else(Output::stdout, Output::new);
    if reverses { xxd.reverse(input, &mut out, file) } else { xxd.dump(input, &mut out) }?;
    out.flush().map(|()| 0)
}

impl Xxd {
    fn columns(&self) -> usize {
        match (self.columns, self.layout) {
            (Some(0), Some(Opt::Plain)) => usize::MAX,
            (Some(columns @ 1..), _) => columns,
            (_, Some(Opt::Plain)) => 30,
            (_, Some(Opt::Include)) => 12,
            (_, Some(Opt::Bits)) => 6,
            _ => 16,
        }
    }

    fn digits(&self, byte: u8) -> [u8; 2] {
        let digits = if self.is_upper { b"0123456789ABCDEF" } else { b"0123456789abcdef" };
        [byte >> 4, byte & 15].map(|half| digits[usize::from(half)])
    }

    fn dump(&self, mut input: Input, out: &mut Output) -> Result<()> {
        let start = match self.seek {
            0 => 0,
            ..0 => input
                .seek(SeekFrom::End(self.seek))
                .map_err(|_| Error::new("Sorry, cannot seek.").with_status(4))?,
            seek => input
                .seek(SeekFrom::Current(seek))
                .or_else(|_| io::copy(&mut (&mut input).take(seek as u64), &mut io::sink()))?,
        };
        let input = input.take(self.length.unwrap_or(u64::MAX));
        match self.layout {
            Some(Opt::Plain) => self.list(Reader::new(input), out, ["", "", "\n"]).map(drop),
            Some(Opt::Include) => self.include(Reader::new(input), out),
            _ if self.columns() > MOST_COLUMNS => {
                Err(Error::new(format!("invalid number of columns (max. {MOST_COLUMNS}).")))
            }
            _ => self.table(BufReader::new(input), out, start.wrapping_add(self.offset)),
        }
    }

    /// Writes each byte's digits after a text: one for the first, one within a line, and one for a new line.
    fn list(
        &self,
        mut reader: Reader<impl Read>,
        out: &mut Output,
        [first, within, between]: [&str; 3],
    ) -> Result<u64> {
        let (columns, mut count) = (self.columns() as u64, 0);
        while let Some(chunk) = reader.chunk()? {
            for byte in chunk {
                let lead = if count == 0 {
                    first
                } else if count % columns == 0 {
                    between
                } else {
                    within
                };
                out.put(lead.as_bytes())?;
                out.put(&self.digits(*byte))?;
                count += 1;
            }
        }
        out.put(if count > 0 { b"\n" } else { b"" }).map(|()| count)
    }

    fn include(&self, reader: Reader<impl Read>, out: &mut Output) -> Result<()> {
        let leads = if self.is_upper { ["  0X", ", 0X", ",\n  0X"] } else { ["  0x", ", 0x", ",\n  0x"] };
        let Some(name) = &self.name else { return self.list(reader, out, leads).map(drop) };
        let prefix = if name.starts_with(|c: char| c.is_ascii_digit()) { "__" } else { "" };
        let name = prefix.to_owned() + &name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let [array, len] = [name.clone(), name + "_len"]
            .map(|name| if self.has_capitals { name.to_uppercase() } else { name });
        writeln!(out, "unsigned char {array}[] = {{")?;
        let count = self.list(reader, out, leads)?;
        writeln!(out, "}};\nunsigned int {len} = {count};")
    }

    fn table(&self, mut input: impl Read, out: &mut Output, mut offset: u64) -> Result<()> {
        let (columns, mut bytes, mut line, mut zero_lines) = (self.columns(), Vec::new(), Vec::new(), 0);
        let zeros = vec![0; columns];
        loop {
            bytes.clear();
            (&mut input).take(columns as u64).read_to_end(&mut bytes)?;
            let is_zero = self.skips_zeros && bytes == zeros;
            if !is_zero && zero_lines > 1 {
                // The first line of a run is out. One more is shown as it is, as is the last line of the input.
                let hidden = zero_lines - 1 - u64::from(bytes.is_empty());
                let shown = u64::from(bytes.is_empty()) + u64::from(hidden == 1);
                out.put(if hidden > 1 { b"*\n" } else { b"" })?;
                for back in (1..=shown).rev() {
                    out.put(self.line(offset - back * columns as u64, &zeros, &mut line))?;
                }
            }
            if bytes.is_empty() {
                return Ok(());
            }
            zero_lines = if is_zero { zero_lines + 1 } else { 0 };
            if zero_lines <= 1 {
                out.put(self.line(offset, &bytes, &mut line))?;
            }
            offset = offset.wrapping_add(columns as u64);
        }
    }

    fn line<'a>(&self, offset: u64, bytes: &[u8], line: &'a mut Vec<u8>) -> &'a [u8] {
        let (usual_group, width) = match self.layout {
            Some(Opt::Bits) => (1, 8),
            Some(Opt::LittleEndian) => (4, 2),
            _ => (2, 2),
        };
        let columns = self.columns();
        let group = Some(self.group.unwrap_or(usual_group))
            .filter(|group| (1..columns).contains(group))
            .unwrap_or(columns);
        line.clear();
        line.extend(
            if self.is_decimal { format!("{offset:08}: ") } else { format!("{offset:08x}: ") }.bytes(),
        );
        let (start, is_flipped) = (line.len(), self.layout == Some(Opt::LittleEndian));
        let cells = if is_flipped { columns.next_multiple_of(group) } else { columns };
        line.resize(start + cells * width + cells.div_ceil(group) + 1, b' ');
        for (index, byte) in bytes.iter().enumerate() {
            let cell = if is_flipped { index / group * group + group - 1 - index % group } else { index };
            let place = &mut line[start + cell * width + cell / group..][..width];
            match width {
                2 => place.copy_from_slice(&self.digits(*byte)),
                _ => place
                    .iter_mut()
                    .zip((0..8).rev())
                    .for_each(|(digit, bit)| *digit = b'0' + (byte >> bit & 1)),
            }
        }
        line.extend(bytes.iter().map(|byte| if is_printable(*byte) { *byte } else { b'.' }));
        line.push(b'\n');
        line
    }

    fn reverse(&self, input: Input, out: &mut Output, mut file: Option<File>) -> Result<()> {
        let value = |digit: &u8| char::from(*digit).to_digit(16).map(|value| value as u8);
        let (mut reader, mut position) = (Reader::new(input), 0);
        let mut move_to = |target: u64, position: u64, out: &mut Output| match &mut file {
            _ if target == position => Ok(()),
            Some(file) => out.flush().and_then(|()| Ok(file.seek(SeekFrom::Start(target)).map(drop)?)),
            None if target < position => Err(Error::new("Sorry, cannot seek backwards.").with_status(5)),
            None => (position..target).try_for_each(|_| out.put_byte(0)),
        };
        match self.layout {
            None => {}
            Some(Opt::Plain) => {
                move_to(self.seek.max(0) as u64, 0, out)?;
                let mut high = None;
                while let Some(chunk) = reader.chunk()? {
                    for byte in chunk.iter().filter(|byte| !byte.is_ascii_whitespace()) {
                        high = match (high, value(byte)) {
                            (Some(high), Some(low)) => out.put_byte(high << 4 | low).map(|()| None)?,
                            (_, digit) => digit,
                        };
                    }
                }
                return Ok(());
            }
            _ => return Err(Error::new("Sorry, cannot revert this type of hexdump").with_status(255)),
        }
        while let Some(mut line) = reader.line(b'\n')? {
            gnu_options::scan::take_while(&mut line, |byte| !byte.is_ascii_hexdigit());
            let address = gnu_options::scan::take_while(&mut line, u8::is_ascii_hexdigit);
            let Some(mut rest) = line.get(1..) else { continue };
            let address =
                address.iter().filter_map(value).fold(0u64, |address, digit| address << 4 | u64::from(digit));
            let target = address.saturating_add_signed(self.seek);
            move_to(target, position, out)?;
            position = target;
            rest = rest.trim_ascii_start();
            // Two characters that are not digits end the data.
            for _ in 0..self.columns() {
                rest = rest.get(usize::from(rest.first().and_then(value).is_none())..).unwrap_or_default();
                let Some([Some(high), Some(low)]) =
                    rest.first_chunk::<2>().map(|pair| pair.each_ref().map(value))
                else {
                    break;
                };
                out.put_byte(high << 4 | low)?;
                (position, rest) = (position + 1, &rest[2..]);
            }
        }
        Ok(())
    }
}
