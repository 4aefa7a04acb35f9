//! `getopt`: put a script's arguments in a form that is easy to go through.

use command::{Args, Error, OsStrExt, OsStringExt, Output, Result};
use gnu_options::Options;

gnu_options::options! {
    enum Opt, "LETTERS ARGUMENT...\n[OPTION]... -o LETTERS [--] ARGUMENT...",
        "Parse a script's arguments, and print its options, '--' and its operands.\n\n\
         A letter or name takes a value if a colon follows it, and may take one if two do.";
    Letters "-o, --options=LETTERS" "the short options; a leading + stops at the first operand";
    Names "-l, --longoptions=NAMES" "the long options, separated by commas";
    Alternative "-a, --alternative" "long options may have one dash";
    Name "-n, --name=NAME" "the name to report errors under";
    Quiet "-q, --quiet" "report no errors";
    NoOutput "-Q, --quiet-output" "only check";
    Shell "-s, --shell=SHELL" "quote for sh or bash";
    Unquoted "-u, --unquoted" "do not quote";
    Test "-T, --test" "exit with status 4";
}

#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Nothing,
    Value,
    OptionalValue,
}

impl Takes {
    fn from_colons(text: &[u8]) -> Self {
        match text {
            [b':', b':', ..] => Self::OptionalValue,
            [b':', ..] => Self::Value,
            _ => Self::Nothing,
        }
    }
}

#[derive(Default)]
struct Getopt {
    letters: Vec<u8>,
    names: Vec<(String, Takes)>,
    allows_one_dash: bool,
    program: Option<String>,
    is_quiet: bool,
    is_unquoted: bool,
    rest: std::vec::IntoIter<Vec<u8>>,
    output: Vec<u8>,
    has_failed: bool,
}

/// Runs `getopt`.
pub fn main(args: Args) -> Result<u8> {
    command::set_failure_status(2);
    let is_traditional = args.first().is_some_and(|first| !first.as_bytes().starts_with(b"-"));
    let mut getopt = Getopt { is_unquoted: is_traditional, ..Getopt::default() };
    let (mut parser, mut letters, mut prints) = (Opt::parser(args).stop_at_operand(), None, true);
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::Letters => letters = Some(parser.bytes()),
            Opt::Names => {
                for name in parser
                    .value()
                    .to_string_lossy()
                    .split([',', ' ', '\t', '\n'])
                    .filter(|name| !name.is_empty())
                {
                    let bare = name.trim_end_matches(':');
                    getopt.names.push((bare.into(), Takes::from_colons(&name.as_bytes()[bare.len()..])));
                }
            }
            Opt::Alternative => getopt.allows_one_dash = true,
            Opt::Name => getopt.program = Some(parser.value().to_string_lossy().into()),
            Opt::Quiet => getopt.is_quiet = true,
            Opt::NoOutput => prints = false,
            Opt::Shell => gnu_options::choose("--shell", &parser.value(), &[("sh", ()), ("bash", ())])?,
            Opt::Unquoted => getopt.is_unquoted = true,
            Opt::Test => return Ok(4),
        }
    }
    getopt.rest = parser.operands().into_iter().map(OsStringExt::into_vec).collect::<Vec<_>>().into_iter();
    getopt.letters =
        letters.or_else(|| getopt.rest.next()).ok_or_else(|| Error::usage("missing optstring argument"))?;
    getopt.parse();
    if prints {
        Output::stdout().put_record(&getopt.output, b'\n')?;
    }
    Ok(getopt.has_failed.into())
}

impl Getopt {
    fn parse(&mut self) {
        let order = self.letters.first().copied().filter(|first| b"+-".contains(first));
        self.letters.drain(..order.iter().len());
        self.is_quiet |= self.letters.starts_with(b":");
        let stops_at_operand =
            order.map_or(std::env::var_os("POSIXLY_CORRECT").is_some(), |order| order == b'+');
        let mut operands = Vec::new();
        while let Some(arg) = self.rest.next() {
            match &arg[..] {
                b"--" => break,
                [b'-', b'-', name @ ..] => self.long("--", name),
                [b'-', name @ ..] if self.is_long_with_one_dash(name) => self.long("-", name),
                [b'-', letters @ ..] if !letters.is_empty() => self.short(letters),
                _ if order == Some(b'-') => self.emit_value(&arg),
                _ => {
                    operands.push(arg);
                    if stops_at_operand {
                        break;
                    }
                }
            }
        }
        self.output.extend(b" --");
        operands.extend(&mut self.rest);
        operands.iter().for_each(|operand| self.emit_value(operand));
    }

    fn takes(&self, letter: u8) -> Option<Takes> {
        let at = self.letters.iter().position(|known| *known == letter && letter != b':')?;
        Some(Takes::from_colons(&self.letters[at + 1..]))
    }

    fn is_long_with_one_dash(&self, text: &[u8]) -> bool {
        let name = text.split(|byte| *byte == b'=').next().unwrap_or_default();
        let is_known = || self.names.iter().any(|(known, _)| known.as_bytes().starts_with(name));
        self.allows_one_dash
            && text
                .first()
                .is_some_and(|first| self.takes(*first).is_none() || (text.len() > 1 && is_known()))
    }

    fn short(&mut self, mut letters: &[u8]) {
        while let Some(&letter) = letters.split_off_first() {
            let shown = char::from(letter);
            let value = match self.takes(letter) {
                None => {
                    self.fail(&format!("invalid option -- '{shown}'"));
                    continue;
                }
                Some(Takes::Nothing) => None,
                Some(Takes::Value) if letters.is_empty() => match self.rest.next() {
                    None => return self.fail(&format!("option requires an argument -- '{shown}'")),
                    value => value,
                },
                Some(_) => Some(std::mem::take(&mut letters).into()),
            };
            self.output.extend([b' ', b'-', letter]);
            value.iter().for_each(|value| self.emit_value(value));
        }
    }

    fn long(&mut self, dashes: &str, text: &[u8]) {
        let mut parts = text.splitn(2, |byte| *byte == b'=');
        let (given, attached) = (parts.next().unwrap_or_default(), parts.next().map(Vec::from));
        let mut candidates: Vec<_> =
            self.names.iter().filter(|(name, _)| name.as_bytes().starts_with(given)).cloned().collect();
        if let Some(exact) = candidates.iter().find(|(name, _)| name.len() == given.len()) {
            candidates = vec![exact.clone()];
        }
        let text = String::from_utf8_lossy(text);
        let (name, takes) = match &candidates[..] {
            [] => return self.fail(&format!("unrecognized option '{dashes}{text}'")),
            [only] => only,
            _ => {
                let list: String = candidates.iter().map(|(name, _)| format!(" '{dashes}{name}'")).collect();
                return self.fail(&format!("option '{dashes}{text}' is ambiguous; possibilities:{list}"));
            }
        };
        let value = match takes {
            Takes::Nothing if attached.is_some() => {
                return self.fail(&format!("option '{dashes}{name}' doesn't allow an argument"));
            }
            Takes::Nothing => None,
            Takes::OptionalValue => Some(attached.unwrap_or_default()),
            Takes::Value => match attached.or_else(|| self.rest.next()) {
                None => return self.fail(&format!("option '{dashes}{name}' requires an argument")),
                value => value,
            },
        };
        self.output.extend(format!(" --{name}").bytes());
        value.iter().for_each(|value| self.emit_value(value));
    }

    fn emit_value(&mut self, value: &[u8]) {
        let pieces = value.split(|byte| *byte == b'\'').collect::<Vec<_>>();
        let quoted = [b"'", &pieces.join(&b"'\\''"[..])[..], b"'"].concat();
        self.output.push(b' ');
        self.output.extend(if self.is_unquoted { value } else { &quoted });
    }

    fn fail(&mut self, problem: &str) {
        self.has_failed = true;
        if !self.is_quiet {
            eprintln!("{}: {problem}", self.program.as_deref().unwrap_or("getopt"));
        }
    }
}
