//! `sed`, with GNU's commands, options and messages.
//!
//! The uutils `sed` is not used: its regular expressions are not leftmost-longest, and they and its argument
//! parser take far longer to set up than a short run should.

mod address;
mod editor;
mod in_place;
mod input;
mod parse;
mod script;
mod sink;
mod substitute;

use std::ffi::OsString;
use std::io::Read;

use command::{Args, Context, Error, Input, Output, Result, locale};
use gnu_options::{Options, number};

use crate::editor::Editor;
use crate::parse::Source;

/// The status for a bad script or command line. Failures of input and output give 4.
const BAD_USAGE: u8 = 1;
const IO_FAILURE: u8 = 4;

gnu_options::options! {
    enum Opt, "[OPTION]... SCRIPT [FILE]...\n[OPTION]... {-e SCRIPT | -f FILE}... [FILE]...",
    "Edit each line of the FILEs, or of standard input, with a script.";
    Quiet "-n, --quiet, --silent" "print only what the script asks for";
    Expression "-e, --expression=SCRIPT" "add SCRIPT to the commands";
    File "-f, --file=FILE" "add the commands in FILE";
    Extended "-E, -r, --regexp-extended" "use extended regular expressions";
    InPlace "-i[SUFFIX], --in-place[=SUFFIX]" "replace each file, keeping a backup if SUFFIX is given";
    FollowLinks "--follow-symlinks" "with -i, replace the file that a link leads to";
    Separate "-s, --separate" "treat each file as an input of its own";
    NullData "-z, --null-data, --zero-terminated" "lines end with NUL";
    Unbuffered "-u, --unbuffered" "read no more than is needed, and write at once";
    LineLength "-l, --line-length=N" "wrap the output of the l command at column N";
    Sandbox "--sandbox" "refuse the e, r and w commands";
    Posix "--posix" "turn off GNU's extensions";
    Binary "-b, --binary" "keep carriage returns, as is always done";
}

#[derive(Default)]
struct Settings {
    quiet: bool,
    extended: bool,
    /// The backup's suffix, which may be empty.
    in_place: Option<Vec<u8>>,
    follow_links: bool,
    separate: bool,
    terminator: u8,
    unbuffered: bool,
    line_length: usize,
    sandbox: bool,
    /// Behave as POSIX says where GNU differs.
    posix: bool,
    /// Also refuse what POSIX lacks.
    strict: bool,
    utf8: bool,
}

/// Edits streams of text.
pub fn sed(args: Args) -> Result<u8> {
    let (settings, sources, files) = read_arguments(args)?;
    command::set_failure_status(IO_FAILURE);
    let script = parse::parse(&sources, &settings)?;
    if settings.in_place.is_some() && files.is_empty() {
        return Err(Error::new("no input files"));
    }
    for name in files.iter().filter(|name| settings.follow_links && *name != "-") {
        std::fs::symlink_metadata(name).context(|| format!("couldn't readlink {}", name.display()))?;
    }
    if settings.unbuffered {
        Output::stdout().set_line_buffered();
    }
    Editor::new(&script, &settings, command::or_stdin(files))?.run()
}

fn read_arguments(args: Args) -> Result<(Settings, Vec<Source>, Vec<OsString>)> {
    let (utf8, posix) = (locale::is_utf8(), std::env::var_os("POSIXLY_CORRECT").is_some());
    let columns = std::env::var("COLS").ok().and_then(|columns| columns.parse::<usize>().ok());
    let line_length = columns.filter(|&columns| columns > 1).map_or(70, |columns| columns - 1);
    let mut settings = Settings { terminator: b'\n', line_length, utf8, posix, ..Settings::default() };
    let (mut parser, mut sources) = (Opt::parser(args), Vec::new());
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::Quiet => settings.quiet = true,
            Opt::Expression => sources.push(Source { text: parser.bytes(), file: None }),
            Opt::File => {
                let (name, mut text) = (parser.value(), Vec::new());
                let read = Input::open(&name).and_then(|mut file| file.read_to_end(&mut text));
                read.context(|| format!("couldn't open file {}", name.display()))
                    .map_err(|error| error.with_status(IO_FAILURE))?;
                sources.push(Source { text, file: Some(name) });
            }
            Opt::Extended => settings.extended = true,
            Opt::InPlace => (settings.in_place, settings.separate) = (Some(parser.bytes()), true),
            Opt::FollowLinks => settings.follow_links = true,
            Opt::Separate => settings.separate = true,
            Opt::NullData => settings.terminator = 0,
            Opt::Unbuffered => settings.unbuffered = true,
            Opt::LineLength => {
                let length =
                    number::parse_count(&parser.bytes()).ok().and_then(|length| length.try_into().ok());
                settings.line_length = length.ok_or_else(|| Error::usage("invalid line length"))?;
            }
            Opt::Sandbox => settings.sandbox = true,
            Opt::Posix => (settings.posix, settings.strict) = (true, true),
            Opt::Binary => {}
        }
    }
    let mut files = parser.operands();
    if sources.is_empty() {
        if files.is_empty() {
            return Err(Error::usage("no script given"));
        }
        sources.push(Source { text: files.remove(0).into_encoded_bytes(), file: None });
    }
    Ok((settings, sources, files))
}
