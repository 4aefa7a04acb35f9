//! POSIX awk, with gawk's common extensions.
//!
//! `syntax` parses a program into a tree whose variables are slots, and `run` walks that tree. Records are
//! split only as far as the program looks, and short strings live inside their values.
//!
//! The `awk-rs` crate (0.2) does not fit. Its strings are Rust `String`s, which cannot hold binary data; its
//! arrays cannot nest; and it finds each variable by name in a hash table and gives each field an allocation.

mod array;
mod fields;
mod format;
mod number;
mod records;
mod run;
mod streams;
mod syntax;
mod text;
mod value;

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::io::Read;
use std::path::Path;
use std::{env, io};

use command::{Args, Error, Input, OsStrExt, OsStringExt, Result};
use gnu_options::Options;

use crate::run::Interpreter;
use crate::syntax::{Source, SyntaxError};
use crate::text::Encoding;

/// The status after an error at run time.
const FATAL: u8 = 2;

gnu_options::options! {
    enum Opt, "[OPTION]... PROGRAM [FILE | NAME=VALUE]...\n[OPTION]... -f PROGRAM-FILE [FILE | NAME=VALUE]...",
        "Run PROGRAM's `pattern { action }` rules on each record of the FILEs, or of standard input.";
    File "-f, --file=FILE" "read the program from FILE; may be repeated";
    Source "-e, --source=TEXT" "add TEXT to the program";
    Exec "-E, --exec=FILE" "like -f, but ends the options and allows no assignments among the operands";
    Include "-i, --include=FILE" "add a library from AWKPATH to the program; `inplace` edits the FILEs in place";
    Separator "-F, --field-separator=FS" "set FS, which separates fields";
    Assign "-v, --assign=NAME=VALUE" "set a variable before the program starts";
    Bytes "-b, --characters-as-bytes" "count bytes, whatever the locale";
    Sandbox "-S, --sandbox" "forbid system(), pipes and redirections";
    Posix "-P, --posix" "like -c, and follow POSIX in sub, arrays and the reading of numbers";
    Traditional "-c, --traditional" "do without gawk's own functions, keywords, bases and separators";
    AnyBase "-n, --non-decimal-data" "read 0x1f and 017 in the input as hexadecimal and octal";
    Intervals "-r, --re-interval" "";
    Version "-V, --version" "print the version";
}

/// What the command line asks of the interpreter.
struct Settings {
    /// Each is `NAME=VALUE`.
    assignments: Vec<Vec<u8>>,
    operands: Vec<OsString>,
    operands_assign: bool,
    encoding: Encoding,
    sandbox: bool,
    in_place: bool,
    dialect: Dialect,
}

#[derive(Clone, Copy, PartialEq)]
enum Dialect {
    Gnu,
    Traditional,
    Posix,
}

/// The `awk` command.
pub fn awk(args: Args) -> Result<u8> {
    let mut settings = Settings {
        assignments: Vec::new(),
        operands: Vec::new(),
        operands_assign: true,
        encoding: if command::locale::is_utf8() { Encoding::Utf8 } else { Encoding::Bytes },
        sandbox: false,
        in_place: false,
        dialect: Dialect::Gnu,
    };
    let (mut sources, mut libraries) = (Vec::new(), Vec::new());
    let mut parser = Opt::parser(args.clone()).stop_at_operand();
    loop {
        let option = match parser.next_option() {
            Ok(Some(option)) => option,
            Ok(None) => break,
            // Once there is a program, an option that awk does not know is for that program.
            Err(error) if !sources.is_empty() && is_unknown_option(&error) => {
                let unread = std::iter::from_fn(|| parser.next_argument()).count();
                settings.operands.extend_from_slice(&args[args.len() - unread - 1..]);
                break;
            }
            Err(error) => return Err(error),
        };
        match option {
            Opt::File => sources.push(program_file(&parser.value())?),
            Opt::Source => sources.push(program_text(parser.value())),
            Opt::Exec => {
                sources.push(program_file(&parser.value())?);
                settings.operands_assign = false;
                settings.operands.extend(std::iter::from_fn(|| parser.next_argument()));
            }
            Opt::Include => libraries.push(parser.bytes()),
            Opt::Separator => settings.assignments.push([b"FS=", &parser.bytes()[..]].concat()),
            Opt::Assign => settings.assignments.push(parser.bytes()),
            Opt::Bytes => settings.encoding = Encoding::Bytes,
            Opt::Sandbox => settings.sandbox = true,
            Opt::Posix => settings.dialect = Dialect::Posix,
            Opt::Traditional => settings.dialect = Dialect::Traditional,
            Opt::AnyBase => number::read_any_base(),
            Opt::Intervals => {}
            Opt::Version => return Err(gnu_options::print_version()),
        }
    }
    settings.operands.extend(parser.operands());
    if settings.dialect == Dialect::Posix {
        number::read_as_in_c();
    }
    if sources.is_empty() {
        if settings.operands.is_empty() {
            return Err(Error::usage("no program given"));
        }
        sources.push(program_text(settings.operands.remove(0)));
    }

    let mut included = HashSet::new();
    let mut include = |name: &[u8]| {
        let stem = name.strip_suffix(b".awk").unwrap_or(name);
        settings.in_place |= stem == b"inplace";
        if stem == b"inplace" || !included.insert(stem.to_vec()) {
            return Ok(None);
        }
        program_file(OsStr::from_bytes(name)).map(Some)
    };
    for library in libraries.iter().rev() {
        sources.splice(..0, include(library)?);
    }
    let program = syntax::parse(&sources, settings.dialect, &mut include).map_err(|error| match error {
        SyntaxError::Lines(lines) => {
            lines.iter().for_each(command::warn);
            Error::silent(1)
        }
        SyntaxError::Fatal(message) => Error::new(message).with_status(FATAL),
    })?;
    command::set_failure_status(FATAL);
    Interpreter::new(&program, settings)?.run()
}

fn is_unknown_option(error: &Error) -> bool {
    ["invalid option", "unrecognized option"].iter().any(|start| error.to_string().starts_with(start))
}

fn program_text(text: OsString) -> Source {
    Source { name: "cmd. line".into(), text: text.into_vec() }
}

/// Reads a program, looking along `AWKPATH` and with `.awk` added if need be.
fn program_file(name: &OsStr) -> Result<Source> {
    let search = env::var_os("AWKPATH").filter(|_| !name.as_bytes().contains(&b'/')).unwrap_or_default();
    let mut suffixed = name.to_owned();
    suffixed.push(".awk");
    let folders = search.as_bytes().split(|&byte| byte == b':').map(command::path).chain([Path::new("")]);
    let found =
        folders.flat_map(|folder| [folder.join(name), folder.join(&suffixed)]).find(|path| path.is_file());

    let path = found.as_ref().map_or(name, |path| path.as_os_str());
    let read = || -> io::Result<Vec<u8>> {
        let mut text = Vec::new();
        Input::open(path)?.read_to_end(&mut text)?;
        Ok(text)
    };
    let name = name.display().to_string();
    match read() {
        Ok(text) => Ok(Source { name, text }),
        Err(error) => {
            let why = command::error_text(&error);
            let message = format!("fatal: cannot open source file `{name}' for reading: {why}");
            Err(Error::new(message).with_status(FATAL))
        }
    }
}
