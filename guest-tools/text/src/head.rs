//! `head`.

use std::io::{Seek, SeekFrom};

use command::{Args, Error, Input, OsStrExt, OsStringExt, Output, Reader, Result};
use gnu_options::Options;

use crate::Outcome;
use crate::shared::ends::{self, Headers, Unit};

gnu_options::options! {
    enum Opt, "[OPTION]... [FILE]...",
        "Print the first 10 lines of each FILE. No FILE, or -, means standard input.\n\n\
         NUM may end in b (512), in K, M, G... (powers of 1024) or in kB, MB, GB... (powers of 1000).";
    Bytes "-c, --bytes=[-]NUM" "print the first NUM bytes, or with - all but the last NUM";
    Lines "-n, --lines=[-]NUM" "print the first NUM lines, or with - all but the last NUM";
    Quiet "-q, --quiet, --silent" "never name the files";
    Verbose "-v, --verbose" "always name the files";
    Zero "-z, --zero-terminated" "lines end with NUL";
    Misplaced "-NUM" "";
}

/// Prints the start of files.
pub fn head(mut args: Args) -> Result<u8> {
    modernize(&mut args)?;
    let mut parser = Opt::parser(args);
    let (mut count, mut in_bytes, mut wanted, mut end) = (b"10".to_vec(), false, None, b'\n');
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::Bytes | Opt::Lines => (count, in_bytes) = (parser.bytes(), option == Opt::Bytes),
            Opt::Quiet | Opt::Verbose => wanted = Some(option == Opt::Verbose),
            Opt::Zero => end = 0,
            Opt::Misplaced => return Err(invalid_trailing_option(parser.bytes()[0])),
        }
    }
    let unit = if in_bytes { Unit::Bytes } else { Unit::Lines(end) };
    let all_but = count.starts_with(b"-");
    let count = unit.parse_count(&count[usize::from(all_but)..])?;
    let names = command::or_stdin(parser.operands());
    let (mut headers, mut out, mut status) = (Headers::new(wanted, &names), Output::stdout(), 0);
    for (index, name) in names.iter().enumerate() {
        let Some(input) = ends::open(name) else {
            status = 1;
            continue;
        };
        headers.turn_to(index, name, &mut out)?;
        let outcome = match unit {
            _ if all_but => print_all_but(input, unit, count, &mut out),
            Unit::Bytes => print_bytes(input, count, &mut out),
            Unit::Lines(_) => {
                let mut reader = Reader::new(input);
                unit.read_first(&mut reader, count, |bytes| out.put(bytes)).inspect(|()| reader.give_back())
            }
        };
        status |= ends::status_of(outcome, name).map_err(on_stdout)?;
    }
    Ok(status)
}

/// Takes nothing past the last byte, even from a pipe.
fn print_bytes(input: Input, count: u64, out: &mut Output) -> Outcome {
    crate::copy_rest(&mut Reader::new(std::io::Read::take(input, count)), out)
}

fn print_all_but(input: Input, unit: Unit, count: u64, out: &mut Output) -> Outcome {
    let mut reader = Reader::new(input);
    let last = unit.read_last(&mut reader, count, |bytes| out.put(bytes))?;
    // Leave them for the next reader, if the input can seek.
    let _ = (&**reader.source()).seek(SeekFrom::Current(-(last.len() as i64)));
    Ok(())
}

fn on_stdout(error: Error) -> Error {
    Error::new(error.to_string().replacen("write error", "error writing 'standard output'", 1))
}

fn invalid_trailing_option(letter: u8) -> Error {
    Error::usage(format!("invalid trailing option -- {}", char::from(letter)))
}

/// Rewrites a first argument such as `-5` or `-2kq` into today's options.
fn modernize(args: &mut Args) -> Result<()> {
    let Some([b'-', old @ ..]) = args.first().map(|arg| arg.as_bytes()) else { return Ok(()) };
    let (digits, letters) = old.split_at(old.iter().take_while(|byte| byte.is_ascii_digit()).count());
    if digits.is_empty() {
        return Ok(());
    }
    let (mut options, mut unit, mut multiplier) = (b"-".to_vec(), b'n', None);
    for &letter in letters {
        match letter {
            b'b' | b'k' | b'm' => (unit, multiplier) = (b'c', Some(letter)),
            b'c' => (unit, multiplier) = (b'c', None),
            b'l' => unit = b'n',
            b'q' | b'v' | b'z' => options.push(letter),
            _ => return Err(invalid_trailing_option(letter)),
        }
    }
    options.extend([unit].iter().chain(digits).chain(&multiplier));
    args[0] = OsStringExt::from_vec(options);
    Ok(())
}
