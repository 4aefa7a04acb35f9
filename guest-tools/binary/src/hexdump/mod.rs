//! `hexdump`: show bytes by way of formats.

mod format;

use std::io::{self, BufReader, Read, Seek, SeekFrom};

use command::{Args, Context, Error, Input, Output, Result};
use gnu_options::Options;

use self::format::Format;

gnu_options::options! {
    enum Opt, "[OPTION]... [FILE]...",
        "Show the bytes of the files; by default as two-byte words in hex.\n\n\
         A FORMAT is a list of [REPEATS][/BYTES] \"TEXT\", where TEXT has a conversion of printf's, %_c or %_p for a \
         character, or %_ax, %_ad or %_ao for the offset.";
    Canonical "-C, --canonical" "hex bytes and text";
    Octal "-b, --one-byte-octal" "octal bytes";
    Characters "-c, --one-byte-char" "characters";
    Decimal "-d, --two-bytes-decimal" "decimal words";
    OctalWords "-o, --two-bytes-octal" "octal words";
    Hex "-x, --two-bytes-hex" "hex words, set wider";
    Format "-e, --format=FORMAT" "as FORMAT says";
    Length "-n, --length=COUNT" "stop after COUNT bytes";
    Skip "-s, --skip=COUNT" "skip COUNT bytes";
    All "-v, --no-squeezing" "do not write * for repeated lines";
}

const CANONICAL: [&str; 3] =
    [r#""%08.8_Ax\n""#, r#""%08.8_ax  " 8/1 "%02x " "  " 8/1 "%02x ""#, r#""  |" 16/1 "%_p" "|\n""#];

/// The formats of lines that have the offset and then `units`.
fn with_offsets(units: &str) -> Result<[Format; 2]> {
    Ok([
        Format::parse(br#""%07.7_Ax\n""#)?,
        Format::parse(format!(r#""%07.7_ax " {units} "\n""#).as_bytes())?,
    ])
}

/// Runs `hexdump`.
pub fn main(args: Args) -> Result<u8> {
    let (mut parser, mut formats) = (Opt::parser(args), Vec::new());
    let (mut length, mut skip, mut squeezes) = (u64::MAX, 0, true);
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::Canonical => {
                formats.extend(CANONICAL.iter().flat_map(|text| Format::parse(text.as_bytes())))
            }
            Opt::Octal => formats.extend(with_offsets(r#"16/1 "%03o ""#)?),
            Opt::Characters => formats.extend(with_offsets(r#"16/1 "%3_c ""#)?),
            Opt::Decimal => formats.extend(with_offsets(r#"8/2 "  %05u ""#)?),
            Opt::OctalWords => formats.extend(with_offsets(r#"8/2 " %06o ""#)?),
            Opt::Hex => formats.extend(with_offsets(r#"8/2 "   %04x ""#)?),
            Opt::Format => formats.push(Format::parse(&parser.bytes())?),
            Opt::Length => length = gnu_options::number::c_number(&parser.bytes(), "length")?,
            Opt::Skip => skip = gnu_options::number::c_number(&parser.bytes(), "offset")?,
            Opt::All => squeezes = false,
        }
    }
    if formats.is_empty() {
        formats.extend(with_offsets(r#"8/2 "%04x ""#)?);
    }

    let (mut input, mut offset): (Box<dyn Read>, _) = (Box::new(io::empty()), 0);
    let status = command::each(command::or_stdin(parser.operands()), |name| {
        let mut file = Input::open(&name).on(&name)?;
        let (metadata, left) = (file.metadata().on(&name)?, skip - offset);
        offset += match metadata.is_file() {
            true => file
                .seek(SeekFrom::Current(left.min(metadata.len()) as i64))
                .map(|_| left.min(metadata.len())),
            false => io::copy(&mut (&mut file).take(left), &mut io::sink()),
        }
        .on(&name)?;
        input = Box::new(std::mem::replace(&mut input, Box::new(io::empty())).chain(file));
        Ok(())
    });
    dump(&mut formats, BufReader::new(input.take(length)), offset, squeezes).map(|()| status)
}

fn dump(formats: &mut [Format], mut input: impl Read, mut offset: u64, squeezes: bool) -> Result<()> {
    let size = formats.iter().map(Format::size).max().filter(|size| *size > 0);
    let size = size.ok_or_else(|| Error::new("the format takes no bytes"))?;
    formats.iter_mut().for_each(|format| format.stretch_to(size));
    let (mut block, mut previous, mut is_repeating, mut text) = (Vec::new(), Vec::new(), false, Vec::new());
    let mut out = Output::stdout();
    while (&mut input).take(size as u64).read_to_end(&mut block)? > 0 {
        let was_repeating = std::mem::replace(&mut is_repeating, squeezes && block == previous);
        text.clear();
        match (is_repeating, was_repeating) {
            (true, true) => {}
            (true, false) => text.extend(b"*\n"),
            (false, _) => formats.iter().for_each(|format| format.write(&block, offset, &mut text)),
        }
        out.put(&text)?;
        offset += block.len() as u64;
        std::mem::swap(&mut block, &mut previous);
        block.clear();
    }
    let ending = formats.iter().rev().find_map(|format| format.ending(offset)).filter(|_| offset > 0);
    out.put(&ending.unwrap_or_default())
}
