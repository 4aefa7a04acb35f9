//! `zgrep`, `bzgrep`, `xzgrep` and `zstdgrep`: `grep` on each file, decompressed if it is in any known format.

use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind, Read};
use std::process::{Command, Stdio};

use command::{Args, Context, Error, Input, OsStrExt, Reader, Result};
use gnu_options::Options;

use crate::compression::{Compression, MAGIC_LEN};
use crate::stream::{Copier, Fault, peek};

gnu_options::options! {
    enum Opt, "[OPTION]... PATTERN [FILE]...", "Search files that may be compressed. The options are those of grep.";
}

const NO_MATCH: u8 = 1;
const TROUBLE: u8 = 2;
const LETTERS_WITH_VALUES: &[u8] = b"efmABC";
const NAMES_WITH_VALUES: [&str; 6] =
    ["--regexp", "--file", "--max-count", "--after-context", "--before-context", "--context"];

/// Runs whichever of the commands this process is.
pub fn main(args: Args) -> Result<u8> {
    command::set_failure_status(TROUBLE);
    if args.iter().any(|arg| arg == "--help") {
        return Err(Opt::SPEC.print_help());
    }
    #[cfg(target_arch = "wasm32")]
    command::sys::signal::set(command::sys::Signal::PIPE, command::sys::Disposition::Catch)
        .map_err(command::sys::io_error)?;
    let (mut options, names) = split(args)?;
    if names.len() > 1 {
        options.insert(0, "-H".into());
    }
    let mut worst = NO_MATCH;
    for name in command::or_stdin(names) {
        let status = search(&options, &name).inspect_err(Error::report).unwrap_or(TROUBLE);
        worst = if worst.max(status) >= TROUBLE { TROUBLE } else { worst.min(status) };
    }
    Ok(worst)
}

/// Separates what is for `grep` from the files.
fn split(args: Args) -> Result<(Args, Args)> {
    let (mut args, mut options, mut names, mut has_pattern) =
        (args.into_iter(), Vec::new(), Vec::new(), false);
    while let Some(arg) = args.next() {
        let (flags, takes_next) = match arg.as_bytes() {
            b"--" => {
                names.extend(&mut args);
                break;
            }
            b"--recursive" => (&b"r"[..], false),
            [b'-', b'-', name @ ..] => {
                has_pattern |= [&b"regexp"[..], b"file"]
                    .contains(&name.split(|&byte| byte == b'=').next().unwrap_or_default());
                (&b""[..], NAMES_WITH_VALUES.iter().any(|name| arg == *name))
            }
            [b'-', letters @ ..] if !letters.is_empty() => {
                let valued = letters.iter().position(|letter| LETTERS_WITH_VALUES.contains(letter));
                has_pattern |= valued.is_some_and(|at| b"ef".contains(&letters[at]));
                (&letters[..valued.unwrap_or(letters.len())], valued == Some(letters.len() - 1))
            }
            _ => {
                names.push(arg);
                continue;
            }
        };
        if flags.iter().any(|flag| b"rRd".contains(flag)) {
            return Err(Error::new("searching directories is not supported; 'rg -z' can"));
        }
        options.extend([arg].into_iter().chain(takes_next.then(|| args.next()).flatten()));
    }
    if !has_pattern {
        let pattern =
            (!names.is_empty()).then(|| names.remove(0)).ok_or_else(|| Error::usage("missing pattern"))?;
        options.extend(["-e".into(), pattern]);
    }
    Ok((options, names))
}

fn search(options: &[OsString], name: &OsStr) -> Result<u8> {
    let mut grep = Command::new("grep");
    if name != "-" {
        grep.arg("--label").arg(name);
    }
    let mut source = Reader::new(Input::open(name).on(name)?);
    let mut text: Box<dyn Read> = match Compression::detect(peek(&mut source, MAGIC_LEN).on(name)?) {
        Some(format) => format.decoder(source).on(name)?,
        None => Box::new(source),
    };
    let (from_us, mut to_grep) = io::pipe()?;
    let mut child = grep.args(options).stdin(Stdio::from(from_us)).spawn().on("grep")?;
    drop(grep);
    let copied = Copier::default().copy(&mut text, &mut to_grep);
    drop(to_grep);
    let status = child.wait()?.code().map_or(TROUBLE, |code| code as u8);
    match copied {
        // With `-q`, `-l` or `-m`, it need not read to the end.
        Err(Fault::Write(error)) if error.kind() == ErrorKind::BrokenPipe => Ok(status),
        Err(Fault::Read(error) | Fault::Write(error)) => Err(error).on(name),
        Ok(_) => Ok(status),
    }
}
