//! Command-line options, parsed as `getopt_long` does, from a static table that is also the help text.

use std::ffi::{OsStr, OsString};
use std::marker::PhantomData;

use command::{Args, Error, OsStrExt, OsStringExt, Result, quote};

use crate::help;

/// Declares an enum of options with its [`Spec`]: the enum's name, the usage line (one form per line), what
/// the command does, and then each option's variant, spellings and help. Empty help hides an option.
///
/// | Spellings | Meaning |
/// |---|---|
/// | `"-q, --quiet, --silent"` | A flag, with any number of names |
/// | `"-e, --regexp=PATTERN"`, `"-n COUNT"` | Every spelling needs a value |
/// | `"-i[SUFFIX], --in-place[=SUFFIX]"` | A value is optional, and must be attached |
/// | `"-p, --tmpdir[=DIR]"` | Likewise for the long name, while the letter takes none |
/// | `"-p DIR, --tmpdir[=DIR]"` | Likewise for the long name, while the letter needs one |
/// | `"-NUM"` | A run of digits, as in `grep -3`; they are the value |
///
/// `--help` and `--version` are built in, unless the table has them.
#[macro_export]
macro_rules! options {
    ($vis:vis enum $name:ident, $usage:expr, $about:expr; $($variant:ident $spellings:literal $help:literal;)*) => {
        /// The command's options.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        $vis enum $name { $(#[doc = concat!("`", $spellings, "`")] $variant),* }

        impl $crate::Options for $name {
            const SPEC: &'static $crate::Spec =
                &$crate::Spec { usage: $usage, about: $about, options: &[$(($spellings, $help)),*] };
            const ALL: &'static [Self] = &[$(Self::$variant),*];
        }
    };
}

/// A command's synopsis and options.
pub struct Spec {
    /// What follows the command's name, one form per line.
    pub usage: &'static str,
    /// What the command does. Anything after a blank line is printed below the options.
    pub about: &'static str,
    /// Each option's spellings and help.
    pub options: &'static [(&'static str, &'static str)],
}

/// An enum made by [`options!`].
pub trait Options: Copy + 'static {
    /// The table.
    const SPEC: &'static Spec;
    /// The variants, in the table's order.
    const ALL: &'static [Self];

    /// Starts parsing.
    fn parser(args: Args) -> Parser<Self> {
        Parser { scanner: Scanner::new(Self::SPEC, args), options: PhantomData }
    }
}

/// Yields a command line's options in order, and collects its operands.
pub struct Parser<O> {
    scanner: Scanner,
    options: PhantomData<O>,
}

impl<O: Options> Parser<O> {
    /// Takes everything from the first operand on as operands, for commands that run another command.
    #[must_use]
    pub fn stop_at_operand(mut self) -> Self {
        self.scanner.permute = false;
        self
    }

    /// Refuses abbreviated long names, for commands that do not follow GNU in this.
    #[must_use]
    pub fn without_abbreviations(mut self) -> Self {
        self.scanner.abbreviate = false;
        self
    }

    /// The next option. `--help` and `--version` print their text and give a silent error of status 0.
    pub fn next_option(&mut self) -> Result<Option<O>> {
        Ok(self.scanner.next()?.map(|index| O::ALL[index]))
    }

    /// Takes the last option's value; empty if it had none.
    pub fn value(&mut self) -> OsString {
        self.optional_value().unwrap_or_default()
    }

    /// Takes the last option's value, as bytes.
    pub fn bytes(&mut self) -> Vec<u8> {
        self.value().into_vec()
    }

    /// Takes the last option's value, if it had one.
    pub fn optional_value(&mut self) -> Option<OsString> {
        self.scanner.value.take()
    }

    /// Takes the next argument whatever it is, for an option with several values.
    pub fn next_argument(&mut self) -> Option<OsString> {
        self.scanner.args.next()
    }

    /// Takes the operands passed so far, for commands whose options apply by position.
    pub fn take_operands(&mut self) -> Vec<OsString> {
        std::mem::take(&mut self.scanner.operands)
    }

    /// The operands, once all options are read.
    pub fn operands(self) -> Vec<OsString> {
        self.scanner.operands
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Nothing,
    Value,
    OptionalValue,
}

/// Each name in `spellings`, with its dashes, and what it takes.
fn names(spellings: &'static str) -> impl Iterator<Item = (&'static str, Takes)> {
    let split = |spelling: &'static str| {
        let spelling = spelling.trim_ascii_start();
        match spelling.bytes().skip(2).position(|byte| matches!(byte, b'=' | b' ' | b'[')).map(|at| at + 2) {
            Some(at) if spelling.as_bytes()[at] == b'[' => (&spelling[..at], Takes::OptionalValue),
            Some(at) => (&spelling[..at], Takes::Value),
            None => (spelling, Takes::Nothing),
        }
    };
    let all = spellings.split(", ").map(split);
    let last = all.clone().last().map_or(Takes::Nothing, |(_, takes)| takes);
    all.map(move |(name, takes)| {
        let inherits = takes == Takes::Nothing && (last == Takes::Value || name.starts_with("--"));
        (name, if inherits { last } else { takes })
    })
}

struct Scanner {
    spec: &'static Spec,
    args: std::vec::IntoIter<OsString>,
    /// The letters still to read of an argument such as `-abc`.
    cluster: Vec<u8>,
    value: Option<OsString>,
    operands: Vec<OsString>,
    permute: bool,
    abbreviate: bool,
}

impl Scanner {
    fn new(spec: &'static Spec, args: Args) -> Self {
        let (cluster, operands) = (Vec::new(), Vec::new());
        Self { spec, args: args.into_iter(), cluster, value: None, operands, permute: true, abbreviate: true }
    }

    fn next(&mut self) -> Result<Option<usize>> {
        self.value = None;
        while self.cluster.is_empty() {
            let Some(arg) = self.args.next() else { return Ok(None) };
            match arg.as_bytes() {
                b"--" => self.operands.extend(&mut self.args),
                [b'-', b'-', ..] => return self.long(arg.as_bytes()).map(Some),
                [b'-', letters @ ..] if !letters.is_empty() => self.cluster = letters.to_vec(),
                _ => {
                    self.operands.push(arg);
                    if self.args.len() > 0 && (!self.permute || std::env::var_os("POSIXLY_CORRECT").is_some())
                    {
                        self.operands.extend(&mut self.args);
                    }
                }
            }
        }
        self.short().map(Some)
    }

    fn short(&mut self) -> Result<usize> {
        let letter = self.cluster[0];
        let found = self.spec.options.iter().enumerate().find_map(|(index, (spellings, _))| {
            // A cheap test first: this runs at every start.
            let mentioned = spellings.as_bytes().windows(2).any(|pair| pair == [b'-', letter]);
            let is_it = |(name, _): &(&str, Takes)| name.as_bytes() == [b'-', letter];
            Some((index, mentioned.then(|| names(spellings).find(is_it))??.1))
        });
        let Some((index, takes)) = found else {
            let digits = self.cluster.iter().take_while(|byte| byte.is_ascii_digit()).count();
            let number = self.spec.options.iter().position(|(spellings, _)| *spellings == "-NUM");
            self.value = Some(OsString::from_vec(self.cluster.drain(..digits).collect()));
            return number
                .filter(|_| digits > 0)
                .ok_or_else(|| Error::usage(format!("invalid option -- '{}'", char::from(letter))));
        };
        self.cluster.remove(0);
        if takes != Takes::Nothing && !self.cluster.is_empty() {
            self.value = Some(OsString::from_vec(std::mem::take(&mut self.cluster)));
        } else if takes == Takes::Value {
            let missing = || Error::usage(format!("option requires an argument -- '{}'", char::from(letter)));
            self.value = Some(self.args.next().ok_or_else(missing)?);
        }
        Ok(index)
    }

    fn long(&mut self, arg: &[u8]) -> Result<usize> {
        let (given, value) = match arg.iter().position(|&byte| byte == b'=') {
            Some(at) => (&arg[..at], Some(OsString::from_vec(arg[at + 1..].to_vec()))),
            None => (arg, None),
        };
        let table = self.spec.options.iter().map(|(spellings, _)| *spellings).chain(["--help", "--version"]);
        let mut candidates: Vec<_> = table
            .enumerate()
            .filter(|(_, spellings)| spellings.as_bytes().windows(given.len()).any(|part| part == given))
            .flat_map(|(index, spellings)| names(spellings).map(move |(name, takes)| (index, name, takes)))
            .filter(|(_, name, _)| name.as_bytes().starts_with(given) && given.len() > 2)
            .collect();
        if let Some(&exact) = candidates.iter().find(|(_, name, _)| name.len() == given.len()) {
            candidates = vec![exact];
        } else if !self.abbreviate {
            candidates.clear();
        }
        let arg = String::from_utf8_lossy(arg);
        let Some(&(index, name, takes)) = candidates.first() else {
            return Err(Error::usage(format!("unrecognized option '{arg}'")));
        };
        if candidates.iter().any(|other| other.0 != index && other.1 != name) {
            let list: String = candidates.iter().map(|(_, name, _)| format!(" '{name}'")).collect();
            return Err(Error::usage(format!("option '{arg}' is ambiguous; possibilities:{list}")));
        }
        self.value = match (takes, value) {
            (Takes::Nothing, Some(_)) => {
                return Err(Error::usage(format!("option '{name}' doesn't allow an argument")));
            }
            (Takes::Value, None) => {
                let missing = || Error::usage(format!("option '{name}' requires an argument"));
                Some(self.args.next().ok_or_else(missing)?)
            }
            (_, value) => value,
        };
        match index.checked_sub(self.spec.options.len()) {
            None => Ok(index),
            Some(0) => Err(self.spec.print_help()),
            Some(_) => Err(help::print_version()),
        }
    }
}

/// The choice that `value` names or abbreviates, for an `option` such as `--color`.
pub fn choose<T: Copy + PartialEq>(option: &str, value: &OsStr, choices: &[(&str, T)]) -> Result<T> {
    if let Some((_, exact)) = choices.iter().find(|(name, _)| value == *name) {
        return Ok(*exact);
    }
    let mut matches = choices.iter().filter(|(name, _)| name.as_bytes().starts_with(value.as_bytes()));
    let fault = match matches.next() {
        Some((_, first)) if matches.all(|(_, other)| other == first) => return Ok(*first),
        Some(_) => "ambiguous",
        None => "invalid",
    };
    let (value, option) = (quote::text(value), quote::text(option));
    let mut message = format!("{fault} argument {value} for {option}\nValid arguments are:");
    for (index, (name, choice)) in choices.iter().enumerate() {
        message += if index > 0 && choices[index - 1].1 == *choice { ", " } else { "\n  - " };
        message += &quote::text(name);
    }
    Err(Error::usage(message))
}

#[cfg(test)]
mod tests {
    use super::*;

    options! {
        enum Opt, "", "";
        Quiet "-q, --quiet, --silent" "";
        Count "-c, --count=N" "";
        Color "-k, --color, --colour[=WHEN]" "";
        Backup "-i[SUFFIX]" "";
        Lines "-NUM" "";
    }

    fn parse(line: &str) -> String {
        let mut parser = Opt::parser(line.split(' ').map(OsString::from).collect());
        let mut seen = String::new();
        loop {
            match parser.next_option() {
                Ok(Some(option)) => seen += &format!("{option:?}({}) ", parser.value().display()),
                Ok(None) => return format!("{seen}{:?}", parser.operands()),
                Err(error) => return error.to_string(),
            }
        }
    }

    #[test]
    fn options_are_read_as_getopt_long_reads_them() {
        assert_eq!(parse("a -qc3 - -c -q -- -q"), r#"Quiet() Count(3) Count(-q) ["a", "-", "-q"]"#);
        assert_eq!(parse("--sil --cou 2 --colo=x --color y"), r#"Quiet() Count(2) Color(x) Color() ["y"]"#);
        assert_eq!(
            parse("-i.bak -i x -kq -12q"),
            r#"Backup(.bak) Backup() Color() Quiet() Lines(12) Quiet() ["x"]"#
        );
    }

    #[test]
    fn mistakes_are_named() {
        assert_eq!(parse("-x"), "invalid option -- 'x'");
        assert_eq!(parse("-c"), "option requires an argument -- 'c'");
        assert_eq!(parse("--cou"), "option '--count' requires an argument");
        assert_eq!(parse("--quiet=1"), "option '--quiet' doesn't allow an argument");
        assert_eq!(parse("--nope=1"), "unrecognized option '--nope=1'");
        assert_eq!(
            parse("--co"),
            "option '--co' is ambiguous; possibilities: '--count' '--color' '--colour'"
        );
    }
}
