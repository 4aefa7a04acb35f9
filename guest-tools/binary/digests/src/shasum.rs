//! `shasum`.

use std::ffi::OsStr;
use std::io::{self, ErrorKind};

use command::{Args, Context, Error, Input, OsStrExt, Output, Reader, Result};
use gnu_options::Options;

use crate::{ALGORITHMS, Algorithm, to_hex};

gnu_options::options! {
    enum Opt, "[OPTION]... [FILE]...", "Print or check SHA checksums.";
    Algorithm "-a, --algorithm=BITS" "1 (the default), 224, 256, 384, 512, 512224 or 512256";
    Binary "-b, --binary" "mark each name with a star";
    Text "-t, --text" "do not (the default)";
    Tag "--tag" "write lines as BSD does";
    Check "-c, --check" "read checksums from the files, and check them";
    IgnoreMissing "--ignore-missing" "skip the files that are missing";
    Quiet "-q, --quiet" "print only failures";
    Status "-s, --status" "print nothing";
    Strict "--strict" "fail if a line is no checksum";
}

/// Runs `shasum`.
pub fn shasum(args: Args) -> Result<u8> {
    let (mut parser, mut options, mut chosen) = (Opt::parser(args), Vec::new(), None);
    while let Some(option) = parser.next_option()? {
        if let Some(bits) = parser.optional_value() {
            let found = ALGORITHMS
                .into_iter()
                .find(|algorithm| tag(*algorithm).replace('/', "") == format!("SHA{}", bits.display()));
            chosen = Some(found.ok_or_else(|| Error::usage("Unrecognized algorithm"))?);
        }
        options.push(option);
    }
    Ok(command::each(command::or_stdin(parser.operands()), |name| match options.contains(&Opt::Check) {
        true => check(&name, chosen, &options),
        false => print(&name, chosen.unwrap_or(ALGORITHMS[1]), &options),
    }))
}

fn tag(algorithm: Algorithm) -> String {
    algorithm.title.replace("SHA2-", "SHA")
}

fn sum(name: &OsStr, algorithm: Algorithm) -> io::Result<String> {
    Ok(to_hex(&algorithm.digest(Input::open(name)?)?))
}

fn print(name: &OsStr, algorithm: Algorithm, options: &[Opt]) -> Result<()> {
    let sum = sum(name, algorithm).on(name)?;
    let escape = |byte: &u8| match byte {
        b'\\' => b"\\\\".to_vec(),
        b'\n' => b"\\n".to_vec(),
        _ => vec![*byte],
    };
    let shown: Vec<_> = name.as_bytes().iter().flat_map(escape).collect();
    let lead = if shown.len() > name.len() { "\\" } else { "" };
    let (before, after) = match options.contains(&Opt::Tag) {
        true => (format!("{lead}{} (", tag(algorithm)), format!(") = {sum}")),
        false => {
            (format!("{lead}{sum} {}", if options.contains(&Opt::Binary) { '*' } else { ' ' }), String::new())
        }
    };
    Output::stdout().put_record(&[before.as_bytes(), &shown, after.as_bytes()].concat(), b'\n')
}

/// The name, the algorithm and the checksum in a line of either form.
fn parse(line: &str, chosen: Option<Algorithm>) -> Option<(String, Algorithm, String)> {
    let (is_escaped, line) = (line.starts_with('\\'), line.trim_start_matches('\\').trim_end_matches('\r'));
    let (first, rest) = line.split_once(' ')?;
    let (name, algorithm, sum) = match ALGORITHMS.into_iter().find(|algorithm| tag(*algorithm) == first) {
        Some(algorithm) => {
            rest.strip_prefix('(')?.rsplit_once(") = ").map(|(name, sum)| (name, algorithm, sum))?
        }
        None => {
            let mut fitting =
                chosen.into_iter().chain(ALGORITHMS.into_iter().skip(1).filter(|_| chosen.is_none()));
            (
                rest.strip_prefix([' ', '*'])?,
                fitting.find(|algorithm| (algorithm.start)().output_size() * 2 == first.len())?,
                first,
            )
        }
    };
    let unescaped =
        || name.split("\\\\").map(|part| part.replace("\\n", "\n")).collect::<Vec<_>>().join("\\");
    sum.bytes()
        .all(|digit| digit.is_ascii_hexdigit())
        .then(|| (if is_escaped { unescaped() } else { name.into() }, algorithm, sum.to_lowercase()))
}

fn check(list: &OsStr, chosen: Option<Algorithm>, options: &[Opt]) -> Result<()> {
    let (mut reader, is_silent) = (Reader::new(Input::open(list).on(list)?), options.contains(&Opt::Status));
    let [mut malformed, mut unreadable, mut wrong, mut right] = [0; 4];
    while let Some(line) = reader.line(b'\n').on(list)? {
        let Some((name, algorithm, expected)) = parse(&String::from_utf8_lossy(line), chosen) else {
            malformed += usize::from(!line.starts_with(b"#"));
            continue;
        };
        let (count, verdict) = match sum(name.as_ref(), algorithm) {
            Ok(actual) if actual == expected => (&mut right, "OK"),
            Ok(_) => (&mut wrong, "FAILED"),
            Err(error) if error.kind() == ErrorKind::NotFound && options.contains(&Opt::IgnoreMissing) => {
                continue;
            }
            Err(error) => {
                command::warn(format_args!("{name}: {}", command::error_text(&error)));
                (&mut unreadable, "FAILED open or read")
            }
        };
        *count += 1;
        if !is_silent && (verdict != "OK" || !options.contains(&Opt::Quiet)) {
            writeln!(Output::stdout(), "{name}: {verdict}")?;
        }
    }
    if unreadable + wrong + right == 0 {
        return Err(Error::new(format!("{}: no file was verified", list.display())));
    }
    let counts = [
        (malformed, "line is", "lines are", "improperly formatted"),
        (unreadable, "listed file", "listed files", "could not be read"),
        (wrong, "computed checksum", "computed checksums", "did NOT match"),
    ];
    for (count, one, several, fault) in counts.into_iter().filter(|(count, ..)| *count > 0 && !is_silent) {
        command::warn(format_args!("WARNING: {count} {} {fault}", if count == 1 { one } else { several }));
    }
    if unreadable + wrong > 0 || (malformed > 0 && options.contains(&Opt::Strict)) {
        Err(Error::silent(1))
    } else {
        Ok(())
    }
}
