//! The command line.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::Path;

use command::{Args, Context, Error, OsStrExt, Output, Result};
use gnu_options::{Options, Parser, number};
use jq::embed::{self, Map, Value};

gnu_options::options! {
    enum Opt, "[eval] [OPTION]... [EXPRESSION] [FILE]...\neval-all [OPTION]... [EXPRESSION] [FILE]...",
        "Apply an expression to each YAML document, or with eval-all to all of them at once.\n\n\
         The language is that of mikefarah's yq 4. With -y it is jq's, as for the Python wrapper.";
    InPlace "-i, --inplace, --in-place" "write the result to the first file, keeping its comments and layout";
    NullInput "-n, --null-input" "read nothing";
    ExitStatus "-e, --exit-status" "fail if there is no result but null and false";
    Output "-o, --output-format=FORMAT" "yaml, json, props, csv, tsv or shell; by default, as the input";
    Input "-p, --input-format=FORMAT" "yaml or json; by default, by the first file's name";
    Indent "-I, --indent=NUM" "for JSON and new YAML (2)";
    Pretty "-P, --prettyPrint" "write YAML in blocks, without needless quotes";
    Unwrap "-r, --unwrapScalar[=BOOL]" "print a string without quotes (the default for YAML)";
    Raw "--raw-output" "the same as -r";
    NoSeparator "-N, --no-doc" "print no --- between documents";
    Nul "-0, --nul-output" "end each result with NUL";
    Expression "--expression=TEXT" "use this expression, even if a file has that name";
    FromFile "--from-file=FILE" "read the expression from FILE";
    Jq "-y, -Y, --yaml-output, --yml-output, --yaml-roundtrip" "use jq's language, and write YAML";
    Compact "-c, --compact-output" "the same as -o json -I 0";
    Argument "--arg=NAME" "set $NAME to the string that follows";
    JsonArgument "--argjson=NAME" "set $NAME to the JSON that follows";
    NoColors "-M, --no-colors" "no effect: there are no colours";
    Version "-V, --version" "show the version";
}

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Yaml,
    Json,
    /// One that this function of the library writes.
    Lines(&'static str),
}

#[derive(Default)]
pub struct Settings {
    pub expression: Option<String>,
    pub files: Vec<OsString>,
    pub variables: Map,
    pub is_for_all: bool,
    pub is_jq: bool,
    pub in_place: bool,
    pub null_input: bool,
    pub exit_status: bool,
    input: Option<Format>,
    output: Option<Format>,
    pub indent: Option<usize>,
    pub restyles: bool,
    unwraps: Option<bool>,
    pub hides_separators: bool,
    pub ends_with_nul: bool,
}

fn format_named(name: &[u8]) -> Result<Format> {
    Ok(match name {
        b"yaml" | b"yml" | b"y" => Format::Yaml,
        b"json" | b"j" => Format::Json,
        b"props" | b"properties" | b"p" => Format::Lines("to_props"),
        b"csv" | b"c" => Format::Lines("to_csv"),
        b"tsv" | b"t" => Format::Lines("to_tsv"),
        b"shell" | b"sh" | b"s" => Format::Lines("_to_shell"),
        _ => return Err(Error::new(format!("the format '{}' is not supported", name.escape_ascii()))),
    })
}

impl Settings {
    pub fn new(args: Args) -> Result<Self> {
        // `-r=false` is no cluster of letters.
        let args = args.into_iter().map(|arg| match arg.as_bytes().strip_prefix(b"-r=") {
            Some(value) => [OsStr::new("--unwrapScalar="), OsStr::from_bytes(value)].into_iter().collect(),
            None => arg,
        });
        let (mut parser, mut settings) =
            (Opt::parser(args.collect()).without_abbreviations(), Self::default());
        while let Some(option) = parser.next_option()? {
            settings.apply(option, &mut parser)?;
        }
        let mut operands = parser.operands().into_iter().peekable();
        let verb = operands.next_if(|first| ["e", "eval", "ea", "eval-all"].iter().any(|verb| first == verb));
        settings.is_for_all = verb.is_some_and(|verb| verb == "ea" || verb == "eval-all");
        let expression = operands
            .next_if(|first| settings.expression.is_none() && first != "-" && !Path::new(first).is_file());
        settings.expression = settings.expression.or(expression.map(|text| text.to_string_lossy().into()));
        settings.files = operands.collect();
        let extension =
            settings.files.first().and_then(|first| Path::new(first).extension()).unwrap_or_default();
        if settings.input.is_none()
            && ["json", "xml", "toml", "csv", "tsv", "properties"].iter().any(|known| extension == *known)
        {
            settings.input = Some(format_named(extension.as_bytes())?);
            settings.output = settings.output.or(settings.input);
        }
        match settings.input {
            Some(Format::Lines(_)) => Err(Error::new("only YAML and JSON can be read")),
            _ if settings.in_place && settings.files.first().is_none_or(|first| first == "-") => {
                Err(Error::new("-i needs a file"))
            }
            _ if settings.null_input && !settings.files.is_empty() => {
                Err(Error::new("cannot pass files in when using null-input flag"))
            }
            _ => Ok(settings),
        }
    }

    fn apply(&mut self, option: Opt, parser: &mut Parser<Opt>) -> Result<()> {
        let given = parser.value();
        let value = given.as_bytes().strip_prefix(b"=").unwrap_or(given.as_bytes());
        match option {
            Opt::InPlace => self.in_place = true,
            Opt::NullInput => self.null_input = true,
            Opt::ExitStatus => self.exit_status = true,
            Opt::Output | Opt::Input if value == b"auto" || value == b"a" => {}
            Opt::Output => self.output = Some(format_named(value)?),
            Opt::Input => self.input = Some(format_named(value)?),
            Opt::Indent => self.indent = Some(number::c_count(value, "indent")?.min(64)),
            Opt::Pretty => self.restyles = true,
            Opt::Unwrap | Opt::Raw => self.unwraps = Some(value != b"false"),
            Opt::NoSeparator => self.hides_separators = true,
            Opt::Nul => self.ends_with_nul = true,
            Opt::Expression => self.expression = Some(given.to_string_lossy().into()),
            Opt::FromFile => self.expression = Some(fs::read_to_string(&given).on(&given)?),
            Opt::Jq => (self.is_jq, self.output) = (true, Some(Format::Yaml)),
            Opt::Compact => (self.output, self.indent) = (Some(Format::Json), Some(0)),
            Opt::Argument | Opt::JsonArgument => {
                let text = parser
                    .next_argument()
                    .ok_or_else(|| Error::usage("--arg and --argjson take a name and a value"))?;
                let value = match option {
                    Opt::Argument => Value::lossy(text.as_bytes()),
                    _ => embed::parse_json(text.as_bytes())?
                        .pop()
                        .ok_or_else(|| Error::usage("--argjson needs a JSON text"))?,
                };
                self.variables.insert((*given.to_string_lossy()).into(), value);
            }
            Opt::NoColors => {}
            Opt::Version => {
                // Scripts look for the name and the major version.
                writeln!(Output::stdout(), "yq (Wentle, compatible with mikefarah/yq) version v4.53")?;
                return Err(Error::silent(0));
            }
        }
        Ok(())
    }

    pub fn reads_json(&self) -> bool {
        self.input == Some(Format::Json)
    }

    pub fn output(&self) -> Format {
        self.output.unwrap_or(Format::Yaml)
    }

    pub fn unwraps(&self) -> bool {
        self.unwraps.unwrap_or(self.output() == Format::Yaml)
    }
}
