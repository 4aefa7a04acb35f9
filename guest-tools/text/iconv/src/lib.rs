//! `iconv`: convert text between encodings.

use std::ffi::OsStr;
use std::fs::File;
use std::io::BufRead;

use command::{Args, Context, Error, Input, Output, Reader, Result};
use encoding_rs::Encoding;
use gnu_options::Options;
use posix_fs::draft::Draft;

gnu_options::options! {
    enum Opt, "[OPTION]... [FILE]...",
        "Convert text between encodings.\n\nTO may end with //IGNORE, which is like -c, or //TRANSLIT, to approximate.";
    From "-f, --from-code=FROM" "the input's encoding";
    To "-t, --to-code=TO" "the output's encoding";
    Omit "-c" "leave out what cannot be converted";
    Output "-o, --output=FILE" "write to FILE";
    List "-l, --list" "list the encodings";
    Silent "-s, --silent" "";
}

const NAMES: &str = "ASCII BIG5 CP866 CP874 CP932 CP1250 CP1251 CP1252 CP1253 CP1254 CP1255 CP1256 CP1257 CP1258 EUC-JP \
    EUC-KR GB18030 GB2312 GBK ISO-8859-1 ISO-8859-2 ISO-8859-3 ISO-8859-4 ISO-8859-5 ISO-8859-6 ISO-8859-7 ISO-8859-8 \
    ISO-8859-9 ISO-8859-10 ISO-8859-13 ISO-8859-14 ISO-8859-15 ISO-8859-16 KOI8-R KOI8-U LATIN1 MACINTOSH SHIFT_JIS UCS-2 \
    UCS-4 UTF-8 UTF-16 UTF-16BE UTF-16LE UTF-32 UTF-32BE UTF-32LE WINDOWS-1250 WINDOWS-1251 WINDOWS-1252";
const BYTE_ORDER_MARK: char = '\u{feff}';
/// No encoding here takes more bytes for a character.
const LONGEST: usize = 4;

#[derive(Clone, Copy)]
enum Charset {
    /// Each byte up to this one is the character of that number.
    Bytes(u8),
    Utf8,
    /// UTF-16 or UTF-32.
    Wide {
        width: usize,
        is_big_endian: bool,
        /// Whether a byte order mark is yet to be looked for, or written.
        awaits_mark: bool,
    },
    /// Any other that agrees with ASCII.
    Legacy(&'static Encoding),
}

enum Decoded {
    /// A character and its length.
    Char(char, usize),
    /// This many bytes of byte order mark.
    Mark(usize),
    /// This many bytes of nonsense.
    Illegal(usize),
    Incomplete,
}

impl Charset {
    fn named(name: &str) -> Option<Self> {
        let wide = |width, is_big_endian, awaits_mark| Self::Wide { width, is_big_endian, awaits_mark };
        Some(match name.to_ascii_uppercase().replace(['-', '_'], "").as_str() {
            "" if command::locale::is_utf8() => Self::Utf8,
            "" | "ASCII" | "USASCII" | "ANSIX3.41968" => Self::Bytes(0x7f),
            // The crate follows browsers, for which these names mean CP1252.
            "ISO88591" | "LATIN1" | "L1" | "CP819" => Self::Bytes(0xff),
            "UTF8" => Self::Utf8,
            "UTF16" | "UNICODE" => wide(2, false, true),
            "UTF16LE" | "UCS2" | "UCS2LE" => wide(2, false, false),
            "UTF16BE" | "UCS2BE" => wide(2, true, false),
            "UTF32" => wide(4, false, true),
            "UTF32LE" | "UCS4LE" => wide(4, false, false),
            "UTF32BE" | "UCS4" | "UCS4BE" => wide(4, true, false),
            "CP932" => Self::Legacy(encoding_rs::SHIFT_JIS),
            "CP874" => Self::Legacy(encoding_rs::WINDOWS_874),
            "CP936" => Self::Legacy(encoding_rs::GBK),
            "CP949" => Self::Legacy(encoding_rs::EUC_KR),
            _ => Self::Legacy(
                Encoding::for_label(name.as_bytes()).filter(|found| found.is_ascii_compatible())?,
            ),
        })
    }

    /// Reads the first character of `bytes`, which are not empty.
    fn decode(&mut self, bytes: &[u8]) -> Decoded {
        let start = &bytes[..bytes.len().min(LONGEST)];
        match *self {
            Self::Wide { width, is_big_endian, awaits_mark } => {
                self.decode_wide(bytes, width, is_big_endian, awaits_mark)
            }
            _ if bytes[0].is_ascii() => Decoded::Char(bytes[0].into(), 1),
            Self::Bytes(highest) if bytes[0] <= highest => Decoded::Char(bytes[0].into(), 1),
            Self::Bytes(_) => Decoded::Illegal(1),
            Self::Utf8 => match command::locale::first_char(start) {
                Some(c) => Decoded::Char(c, c.len_utf8()),
                None if str::from_utf8(start).is_err_and(|error| error.error_len().is_none()) => {
                    Decoded::Incomplete
                }
                None => Decoded::Illegal(1),
            },
            Self::Legacy(encoding) => {
                let of_len = |len| {
                    encoding
                        .decode_without_bom_handling_and_without_replacement(&start[..len])?
                        .chars()
                        .next()
                };
                let otherwise = if start.len() == 1 && !encoding.is_single_byte() {
                    Decoded::Incomplete
                } else {
                    Decoded::Illegal(1)
                };
                (1..=start.len()).find_map(|len| Some(Decoded::Char(of_len(len)?, len))).unwrap_or(otherwise)
            }
        }
    }

    fn decode_wide(&mut self, bytes: &[u8], width: usize, is_big_endian: bool, awaits_mark: bool) -> Decoded {
        let unit = |index: usize, is_big_endian: bool| {
            let (unit, push) = (bytes.chunks_exact(width).nth(index)?.iter(), |value, byte: &u8| {
                value << 8 | u32::from(*byte)
            });
            Some(if is_big_endian { unit.fold(0, push) } else { unit.rfold(0, push) })
        };
        let Some(first) = unit(0, is_big_endian) else { return Decoded::Incomplete };
        if awaits_mark {
            let marked_order =
                [false, true].into_iter().find(|order| unit(0, *order) == Some(BYTE_ORDER_MARK.into()));
            *self = Self::Wide {
                width,
                is_big_endian: marked_order.unwrap_or(is_big_endian),
                awaits_mark: false,
            };
            return Decoded::Mark(marked_order.map_or(0, |_| width));
        }
        match (first, unit(1, is_big_endian)) {
            (0xd800..0xdc00, None) if width == 2 => Decoded::Incomplete,
            (0xd800..0xdc00, Some(second)) if width == 2 => {
                match char::decode_utf16([first as u16, second as u16]).next() {
                    Some(Ok(c)) => Decoded::Char(c, 4),
                    _ => Decoded::Illegal(2),
                }
            }
            _ => char::from_u32(first).map_or(Decoded::Illegal(width), |c| Decoded::Char(c, width)),
        }
    }

    /// Appends a character, and returns whether the encoding has it.
    fn encode(&mut self, c: char, out: &mut Vec<u8>) -> bool {
        match *self {
            Self::Wide { width, is_big_endian, awaits_mark } => {
                *self = Self::Wide { width, is_big_endian, awaits_mark: false };
                let mut push = |unit: u32| match is_big_endian {
                    true => out.extend(&unit.to_be_bytes()[4 - width..]),
                    false => out.extend(&unit.to_le_bytes()[..width]),
                };
                for c in awaits_mark.then_some(BYTE_ORDER_MARK).into_iter().chain([c]) {
                    match width {
                        2 => c.encode_utf16(&mut [0; 2]).iter().for_each(|unit| push((*unit).into())),
                        _ => push(c.into()),
                    }
                }
            }
            _ if c.is_ascii() => out.push(c as u8),
            Self::Bytes(highest) if c <= highest.into() => out.push(c as u8),
            Self::Bytes(_) => return false,
            Self::Utf8 => out.extend(c.encode_utf8(&mut [0; 4]).bytes()),
            Self::Legacy(encoding) => match encoding.encode(c.encode_utf8(&mut [0; 4])) {
                (bytes, _, false) => out.extend(&*bytes),
                _ => return false,
            },
        }
        true
    }
}

/// The nearest ASCII to a Latin letter or a symbol.
fn approximate(c: char) -> &'static str {
    let is_latin_or_symbol = matches!(c, '\0'..='\u{36f}' | '\u{1e00}'..='\u{1eff}' | '\u{2000}'..='\u{22ff}' | '\u{fb00}'..='\u{fb06}');
    match c {
        '©' => "(C)",
        '®' => "(R)",
        '™' => "(TM)",
        '•' => "o",
        '→' => "->",
        '←' => "<-",
        _ => deunicode::deunicode_char(c).filter(|_| is_latin_or_symbol).unwrap_or("?"),
    }
}

struct Converter {
    from: Charset,
    to: Charset,
    omits: bool,
    approximates: bool,
    has_omitted: bool,
    out: Output,
}

/// Runs `iconv`.
pub fn main(args: Args) -> Result<u8> {
    let mut parser = Opt::parser(args);
    let (mut from, mut to, mut omits, mut output) = (String::new(), String::new(), false, None);
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::From => from = parser.value().to_string_lossy().into(),
            Opt::To => to = parser.value().to_string_lossy().to_uppercase(),
            Opt::Omit => omits = true,
            Opt::Output => output = Some(parser.value()).filter(|name| name != "-"),
            Opt::List => {
                return NAMES
                    .split(' ')
                    .try_for_each(|name| writeln!(Output::stdout(), "{name}//"))
                    .map(|()| 0);
            }
            Opt::Silent => {}
        }
    }
    let charset = |name: &str, direction| {
        let unknown = || Error::usage(format!("conversion {direction} `{name}' is not supported"));
        Charset::named(name.split('/').next().unwrap_or_default()).ok_or_else(unknown)
    };
    let mut converter = Converter {
        from: charset(&from, "from")?,
        to: charset(&to, "to")?,
        omits: omits || to.contains("IGNORE"),
        approximates: to.contains("TRANSLIT"),
        has_omitted: false,
        out: Output::stdout(),
    };

    // The output may be one of the inputs, so it takes its place only at the end.
    let existing = output.as_ref().map(std::path::Path::new).filter(|path| path.is_file());
    let draft = existing.map(Draft::over).transpose().context(|| "cannot open output file")?;
    match (&draft, &output) {
        (Some(draft), _) => converter.out = draft.output(),
        (None, Some(name)) => {
            converter.out = Output::new(File::create(name).context(|| "cannot open output file")?)
        }
        (None, None) => {}
    }
    let converted = command::or_stdin(parser.operands()).iter().try_for_each(|name| converter.convert(name));
    let mut result = converted.and(converter.out.flush());
    if let (Some(draft), Some(output)) = (draft, &output) {
        result = result.and_then(|()| draft.commit(None).on(output));
    }
    result.map(|()| (converter.has_omitted && !omits).into())
}

impl Converter {
    fn convert(&mut self, name: &OsStr) -> Result<()> {
        let mut reader = Reader::new(
            Input::open(name).context(|| format!("cannot open input file `{}'", name.display()))?,
        );
        let (mut from, mut position, mut converted) = (self.from, 0, Vec::new());
        while reader.read_more().on(name)? {
            let (bytes, mut at) = (reader.unread(), 0);
            while at < bytes.len() {
                let (len, is_converted) = match from.decode(&bytes[at..]) {
                    Decoded::Char(c, len) => (len, self.encode(c, &mut converted)),
                    Decoded::Mark(len) => (len, true),
                    Decoded::Illegal(len) => (len, false),
                    Decoded::Incomplete => break,
                };
                if !is_converted && !self.omits {
                    self.out.put(&converted)?;
                    return Err(Error::new(format!(
                        "illegal input sequence at position {}",
                        position + at as u64
                    )));
                }
                self.has_omitted |= !is_converted;
                at += len;
            }
            self.out.put(&converted)?;
            converted.clear();
            reader.consume(at);
            position += at as u64;
        }
        match reader.unread() {
            [] => Ok(()),
            _ => Err(Error::new("incomplete character or shift sequence at end of buffer")),
        }
    }

    fn encode(&mut self, c: char, out: &mut Vec<u8>) -> bool {
        self.to.encode(c, out)
            || (self.approximates && approximate(c).chars().all(|c| self.to.encode(c, out)))
    }
}
