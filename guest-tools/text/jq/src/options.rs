//! The command line.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::{env, fs};

use command::{Args, Error, OsStrExt, OsStringExt, Output, Result};
use gnu_options::{Options, Parser};

use crate::inputs::{self, Format};
use crate::json::{self, Colors, Style};
use crate::value::{Map, Value};

gnu_options::options! {
    enum Opt, "[OPTION]... FILTER [FILE]...\n[OPTION]... FILTER --args [STRING]...\n[OPTION]... FILTER --jsonargs [JSON]...",
        "Run FILTER on each JSON text in the FILEs, or in standard input, and print its outputs.";
    NullInput "-n, --null-input" "run the filter once, on null; `input` and `inputs` read the rest";
    RawInput "-R, --raw-input" "take each line as a string";
    Slurp "-s, --slurp" "take all the input as one array, or with -R as one string";
    Stream "--stream" "take the input as [path, leaf] events";
    StreamErrors "--stream-errors" "likewise, with a syntax error as the last event";
    Sequence "--seq" "read and write RFC 7464 sequences";
    Compact "-c, --compact-output" "print each output on one line";
    Raw "-r, --raw-output" "print strings without quotes or escapes";
    RawNul "--raw-output0" "like -r, with NUL after each output";
    Join "-j, --join-output" "like -r, with nothing after each output";
    Ascii "-a, --ascii-output" "escape all characters beyond ASCII";
    SortKeys "-S, --sort-keys" "sort the members of objects";
    Color "-C, --color-output" "use colours, even when not on a terminal";
    Monochrome "-M, --monochrome-output" "use no colours";
    Tab "--tab" "indent with tabs";
    Indent "--indent=N" "indent with N spaces, up to 7";
    Unbuffered "--unbuffered" "flush after each output";
    Binary "-b, --binary" "";
    FromFile "-f, --from-file" "FILTER names a file that holds the filter";
    Library "-L, --library-path=DIR" "look for modules in DIR";
    Arg "--arg" "followed by NAME and VALUE: set $NAME to a string";
    ArgJson "--argjson" "followed by NAME and JSON: set $NAME to a value";
    SlurpFile "--slurpfile" "followed by NAME and FILE: set $NAME to an array of the file's values";
    RawFile "--rawfile" "followed by NAME and FILE: set $NAME to the file's text";
    Args "--args" "later operands are strings for $ARGS.positional";
    JsonArgs "--jsonargs" "later operands are JSON texts for $ARGS.positional";
    ExitStatus "-e, --exit-status" "exit with 1 if the last output is false or null, and 4 if there is none";
    Help "-h, --help" "print this help";
    Version "-V, --version" "print the version of the language";
}

#[derive(Default)]
pub struct Settings {
    pub filter: String,
    pub files: Vec<OsString>,
    pub variables: Map,
    pub library_path: Vec<PathBuf>,
    pub null_input: bool,
    pub format: Format,
    pub style: Style,
    pub raw_output: bool,
    /// What follows each output.
    pub terminator: &'static [u8],
    pub unbuffered: bool,
    pub exit_status: bool,
}

/// Filters and values such as `-1` are not options. A NUL, which no argument can hold, hides their dash.
fn hide(argument: OsString) -> OsString {
    match argument.as_bytes() {
        [b'-', next, ..] if !next.is_ascii_alphabetic() && *next != b'-' => {
            OsString::from_vec([b"\0", argument.as_bytes()].concat())
        }
        _ => argument,
    }
}

fn reveal(argument: OsString) -> OsString {
    argument.as_bytes().strip_prefix(b"\0").map(|bytes| OsString::from_vec(bytes.into())).unwrap_or(argument)
}

fn read_text(path: &Path) -> std::result::Result<String, String> {
    let bytes = fs::read(path)
        .map_err(|error| format!("Could not open {}: {}", path.display(), command::error_text(&error)))?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn json_argument(option: &str, text: &OsString) -> Result<Value> {
    json::parse_one(text.as_bytes())
        .map_err(|_| Error::usage(format!("invalid JSON text passed to {option}")))
}

impl Settings {
    pub fn new(args: Args) -> Result<Self> {
        let mut settings = Self { terminator: b"\n", ..Self::default() };
        settings.style.indent = Some("  ".into());
        let mut parser = Opt::parser(args.into_iter().map(hide).collect()).without_abbreviations();
        // Each operand, with the last of `--args` and `--jsonargs` before it.
        let (mut operands, mut operand_kind, mut given) = (Vec::new(), None, Vec::new());
        while let Some(option) = parser.next_option()? {
            operands
                .extend(parser.take_operands().into_iter().map(|operand| (reveal(operand), operand_kind)));
            if let Opt::Args | Opt::JsonArgs = option {
                operand_kind = Some(option);
            }
            settings.apply(option, &mut parser)?;
            given.push(option);
        }
        operands.extend(parser.operands().into_iter().map(|operand| (reveal(operand), operand_kind)));

        let (mut operands, is_terminal) = (operands.into_iter(), io::stdout().is_terminal());
        settings.filter = match operands.next() {
            Some((path, _)) if given.contains(&Opt::FromFile) => {
                read_text(path.as_ref()).map_err(Error::new)?
            }
            Some((filter, _)) => filter.to_string_lossy().into_owned(),
            None if given.contains(&Opt::FromFile) || is_terminal && io::stdin().is_terminal() => {
                return Err(Error::usage("no filter given"));
            }
            None => ".".into(),
        };
        let mut positional = Vec::new();
        for (operand, kind) in operands {
            match kind {
                None => settings.files.push(operand),
                Some(Opt::Args) => positional.push(Value::lossy(operand.as_bytes())),
                Some(_) => positional.push(json_argument("--jsonargs", &operand)?),
            }
        }
        let arguments =
            Value::object([("positional", positional.into()), ("named", settings.variables.clone().into())]);
        settings.variables.insert("ARGS".into(), arguments);

        let colors_by_default = is_terminal && env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        if (colors_by_default || given.contains(&Opt::Color)) && !given.contains(&Opt::Monochrome) {
            settings.style.colors = Colors::new(&env::var("JQ_COLORS").unwrap_or_default()).or_else(|| {
                command::warn("Failed to set $JQ_COLORS");
                Colors::new("")
            });
        }
        Ok(settings)
    }

    fn apply(&mut self, option: Opt, parser: &mut Parser<Opt>) -> Result<()> {
        match option {
            Opt::NullInput => self.null_input = true,
            Opt::RawInput => self.format.raw = true,
            Opt::Slurp => self.format.slurp = true,
            Opt::Stream => self.format.stream = true,
            Opt::StreamErrors => (self.format.stream, self.format.stream_errors) = (true, true),
            Opt::Sequence => self.format.sequence = true,
            Opt::Compact => self.style.indent = None,
            Opt::Raw => self.raw_output = true,
            Opt::RawNul => (self.raw_output, self.terminator) = (true, b"\0"),
            Opt::Join => (self.raw_output, self.terminator) = (true, b""),
            Opt::Ascii => self.style.ascii = true,
            Opt::SortKeys => self.style.sort_keys = true,
            Opt::Tab => self.style.indent = Some("\t".into()),
            Opt::Indent => {
                self.style.indent = Some(match reveal(parser.value()).to_string_lossy().parse::<i8>() {
                    Ok(-1) => "\t".into(),
                    Ok(width @ 0..=7) => " ".repeat(width as usize),
                    _ => return Err(Error::usage("--indent takes a number between -1 and 7")),
                });
            }
            Opt::Unbuffered => self.unbuffered = true,
            Opt::Library => self.library_path.push(reveal(parser.value()).into()),
            Opt::Arg => self.define("--arg", parser)?,
            Opt::ArgJson => self.define("--argjson", parser)?,
            Opt::SlurpFile => self.define("--slurpfile", parser)?,
            Opt::RawFile => self.define("--rawfile", parser)?,
            Opt::ExitStatus => self.exit_status = true,
            Opt::Help => return Err(Opt::SPEC.print_help()),
            // Scripts read this to learn which functions they can use.
            Opt::Version => return Output::stdout().put(b"jq-1.8.2\n").and(Err(Error::silent(0))),
            Opt::Color | Opt::Monochrome | Opt::Binary | Opt::FromFile | Opt::Args | Opt::JsonArgs => {}
        }
        Ok(())
    }

    fn define(&mut self, option: &str, parser: &mut Parser<Opt>) -> Result<()> {
        let (Some(name), Some(given)) =
            (parser.next_argument().map(reveal), parser.next_argument().map(reveal))
        else {
            return Err(Error::usage(format!("{option} takes two parameters (e.g. {option} varname value)")));
        };
        let name = name.to_string_lossy();
        let bad_file = |why| Error::new(format!("Bad JSON in {option} {name} {}: {why}", given.display()));
        let value = match option {
            "--arg" => Value::lossy(given.as_bytes()),
            "--argjson" => json_argument(option, &given)?,
            "--slurpfile" => inputs::slurp_file(given.as_ref()).map_err(bad_file)?,
            _ => read_text(given.as_ref()).map_err(bad_file)?.into(),
        };
        self.variables.entry((*name).into()).or_insert(value);
        Ok(())
    }
}
