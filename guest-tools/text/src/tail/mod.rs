//! `tail`.

mod follow;

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use command::{Args, Error, Input, OsStrExt, OsStringExt, Output, Reader, Result, quote};
use gnu_options::{Options, number};

use crate::shared::ends::{self, Headers, Unit};
use crate::{Outcome, copy_rest};
use follow::{Follow, Followed, Subject};

gnu_options::options! {
    enum Opt, "[OPTION]... [FILE]...",
        "Print the last 10 lines of each FILE. No FILE, or -, means standard input.\n\n\
         NUM may end in b (512), in K, M, G... (powers of 1024) or in kB, MB, GB... (powers of 1000).";
    Bytes "-c, --bytes=[+]NUM" "print the last NUM bytes, or with + start at byte NUM";
    Follow "-f, --follow[=HOW]" "go on printing what is appended to the descriptor (default) or name";
    FollowName "-F" "the same as --follow=name --retry";
    Lines "-n, --lines=[+]NUM" "print the last NUM lines, or with + start at line NUM";
    Pid "--pid=PID" "stop following once that process has ended";
    Quiet "-q, --quiet, --silent" "never name the files";
    Retry "--retry" "wait for files that cannot be opened yet";
    Interval "-s, --sleep-interval=SECONDS" "look for more at least this often";
    Verbose "-v, --verbose" "always name the files";
    Zero "-z, --zero-terminated" "lines end with NUL";
    // Names are checked on every round anyway.
    Unchanged "--max-unchanged-stats=N" "";
    NoInotify "---disable-inotify" "";
    Misplaced "-NUM" "";
}

/// Prints the end of files.
pub fn tail(mut args: Args) -> Result<u8> {
    modernize(&mut args);
    let (mut parser, mut follow) = (Opt::parser(args), Follow::default());
    let (mut count, mut in_bytes, mut wanted, mut end) = (b"10".to_vec(), false, None, b'\n');
    while let Some(option) = parser.next_option()? {
        let value = parser.optional_value();
        let text = value.as_deref().unwrap_or_default();
        let invalid = |what| Error::new(format!("invalid {what}: {}", quote::text(text)));
        match option {
            Opt::Bytes | Opt::Lines => (count, in_bytes) = (text.as_bytes().to_vec(), option == Opt::Bytes),
            Opt::Follow if value.is_none() => follow.subject = Some(Subject::Descriptor),
            Opt::Follow => {
                let choices = [("descriptor", Subject::Descriptor), ("name", Subject::Name)];
                follow.subject = Some(gnu_options::choose("--follow", text, &choices)?);
            }
            Opt::FollowName => (follow.subject, follow.retry) = (Some(Subject::Name), true),
            Opt::Pid => {
                let pid = number::parse_count(text.as_bytes()).ok().and_then(|pid| pid.try_into().ok());
                follow.writer = pid.ok_or_else(|| invalid("PID"))?;
            }
            Opt::Quiet | Opt::Verbose => wanted = Some(option == Opt::Verbose),
            Opt::Retry => follow.retry = true,
            Opt::Interval => {
                let interval = gnu_options::float::parse_duration(text);
                follow.interval = Some(interval.map_err(|_| invalid("number of seconds"))?);
            }
            Opt::Zero => end = 0,
            Opt::Unchanged | Opt::NoInotify => {}
            Opt::Misplaced => {
                let digit = char::from(text.as_bytes()[0]);
                return Err(Error::new(format!("option used in invalid context -- {digit}")));
            }
        }
    }
    follow.check()?;
    let unit = if in_bytes { Unit::Bytes } else { Unit::Lines(end) };
    let from_start = count.starts_with(b"+");
    let count = unit.parse_count(count.strip_prefix(b"-").unwrap_or(&count))?;
    let names = command::or_stdin(parser.operands());
    let (mut headers, mut out, mut status) = (Headers::new(wanted, &names), Output::stdout(), 0);
    if count == 0 && !from_start && follow.subject.is_none() {
        return Ok(0);
    }
    let mut followed = Vec::new();
    for (index, name) in names.iter().enumerate() {
        let mut reader = ends::open(name).map(Reader::new);
        if let Some(open) = &mut reader {
            headers.turn_to(index, name, &mut out)?;
            let print = if from_start { print_from } else { print_last };
            if ends::status_of(print(open, unit, count, &mut out), name)? != 0 {
                if follow.subject.is_some() {
                    let fate = if follow.retry { "" } else { "; giving up on this name" };
                    let name = quote::if_needed(name);
                    command::warn(format_args!("{name}: cannot follow end of this type of file{fate}"));
                }
                reader = None;
            }
        }
        status |= u8::from(reader.is_none());
        if follow.subject.is_some() {
            followed.extend(Followed::new(index, name, reader.as_ref().map(Reader::source), &follow));
        }
    }
    if follow.subject.is_some() && (status != 0 || !followed.is_empty()) {
        follow.run(followed, &mut headers, &mut out)?;
    }
    Ok(status)
}

fn print_from(reader: &mut Reader, unit: Unit, first: u64, out: &mut Output) -> Outcome {
    let skipped = first.saturating_sub(1);
    match (unit, extent(reader.source())) {
        (Unit::Bytes, Some((start, end))) => {
            (&**reader.source()).seek(SeekFrom::Start(start.saturating_add(skipped).min(end)))?;
        }
        _ => unit.read_first(reader, skipped, |_| Ok(()))?,
    }
    copy_rest(reader, out)
}

fn print_last(reader: &mut Reader, unit: Unit, count: u64, out: &mut Output) -> Outcome {
    let Some((start, end)) = extent(reader.source()) else {
        return Ok(out.put(&unit.read_last(reader, count, |_| Ok(()))?)?);
    };
    let mut file: &File = reader.source();
    let offset = match unit {
        Unit::Lines(terminator) if count > 0 => find_last_lines(file, start, end, terminator, count)?,
        _ => end.saturating_sub(count).max(start),
    };
    file.seek(SeekFrom::Start(offset))?;
    copy_rest(reader, out)
}

/// The offsets between which a regular file is still unread, if any of it is.
fn extent(input: &Input) -> Option<(u64, u64)> {
    let end = input.metadata().ok().filter(|metadata| metadata.is_file())?.len();
    (&**input).stream_position().ok().filter(|&start| start < end).map(|start| (start, end))
}

/// Reads backwards to where the last `count` lines start.
fn find_last_lines(mut file: &File, start: u64, end: u64, terminator: u8, mut count: u64) -> io::Result<u64> {
    // The last byte belongs to the last line, whatever it is.
    let (mut offset, mut block) = (end - 1, Vec::new());
    while offset > start {
        block.resize((offset - start).min((2 * block.len() as u64).clamp(4096, 128 << 10)) as usize, 0);
        offset -= block.len() as u64;
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(&mut block)?;
        for at in memchr::memrchr_iter(terminator, &block) {
            count -= 1;
            if count == 0 {
                return Ok(offset + at as u64 + 1);
            }
        }
    }
    Ok(start)
}

/// Rewrites `-5`, `+3c` or `-20f` into today's options, if it is the only option and one file at most follows.
fn modernize(args: &mut Args) {
    let (old, rest) = match &args[..] {
        [old, dashes, rest @ ..] if dashes == "--" => (old, rest),
        [_, option] if option.len() > 1 && option.as_bytes()[0] == b'-' => return,
        [old, rest @ ..] => (old, rest),
        [] => return,
    };
    let ([sign @ (b'+' | b'-'), old @ ..], ..=1) = (old.as_bytes(), rest.len()) else { return };
    let (digits, letters) = old.split_at(old.iter().take_while(|byte| byte.is_ascii_digit()).count());
    let (letters, dash) = letters.strip_suffix(b"f").map_or((letters, &b"-"[..]), |letters| (letters, b"-f"));
    let (unit, multiplier): (&[u8], &[u8]) = match letters {
        _ if digits.is_empty() => return,
        b"" | b"l" => (b"n", b""),
        b"c" => (b"c", b""),
        b"b" => (b"c", b"b"),
        _ => return,
    };
    args[0] = OsStringExt::from_vec([dash, unit, &[*sign], digits, multiplier].concat());
}
