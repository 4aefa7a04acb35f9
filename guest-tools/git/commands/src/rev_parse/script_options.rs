//! `git rev-parse --parseopt`: reads a script's command line for it, as a description on standard input says.

use std::collections::VecDeque;

use git_diff::put;
use git_repo::process::shell_quote;
use git_repo::{Args, BString, ByteSlice, Error, Result, fatal, report};

use crate::shared::paths::read_stdin;
use crate::shared::say;

/// The column at which the help for an option starts.
const HELP_COLUMN: usize = 26;

/// A line of the description. With no name, it is a heading.
#[derive(Default)]
struct Spec {
    short: Option<char>,
    long: Option<String>,
    /// Any of `=` (takes a value), `?` (may), `!` (has no `--no-`) and `*` (hidden).
    marks: String,
    hint: String,
    help: String,
}

impl Spec {
    fn parse(line: &str) -> Result<Self> {
        let Some((start, help)) = line.split_once([' ', '\t']).filter(|(start, _)| !start.is_empty()) else {
            return Ok(Self { help: line.trim_start().into(), ..Self::default() });
        };
        let (names, rest) = start.split_at(start.find(['*', '=', '?', '!']).unwrap_or(start.len()));
        let hint = rest.trim_start_matches(['*', '=', '?', '!']);
        let (short, long) = match names.as_bytes() {
            [] => return Err(fatal!("missing opt-spec before option flags")),
            [_] => (names.chars().next(), None),
            [_, b',', ..] => (names.chars().next(), Some(names[2..].to_owned())),
            _ => (None, Some(names.to_owned())),
        };
        Ok(Self {
            short,
            long,
            marks: rest[..rest.len() - hint.len()].into(),
            hint: hint.into(),
            help: help.trim_start().into(),
        })
    }

    fn is_negatable(&self) -> bool {
        !self.marks.contains('!')
    }

    fn describe(&self) -> String {
        if self.short.is_none() && self.long.is_none() {
            return if self.help.is_empty() { "\n".into() } else { format!("\n{}\n", self.help) };
        }
        let negation =
            |long: &str| if self.is_negatable() && !long.starts_with("no-") { "[no-]" } else { "" };
        let names = [
            self.short.map(|short| format!("-{short}")),
            self.long.as_ref().map(|long| format!("--{}{long}", negation(long))),
        ];
        let hint = match self.hint.as_str() {
            "" => "...".into(),
            hint if hint.contains(['(', ')', '<', '>', '[', ']', '|']) => hint.into(),
            hint => format!("<{hint}>"),
        };
        let value = match (self.marks.contains('?'), self.marks.contains('=')) {
            (true, _) => format!("[{}{hint}]", if self.long.is_some() { "=" } else { "" }),
            (_, true) => format!(" {hint}"),
            _ => String::new(),
        };
        let row = |start: String, help: &str| match start.len() < HELP_COLUMN {
            true => format!("{start:HELP_COLUMN$}{help}\n"),
            false => format!("{start}\n{:HELP_COLUMN$}{help}\n", ""),
        };
        let positive =
            self.long.as_ref().and_then(|long| long.strip_prefix("no-")).filter(|_| self.is_negatable());
        row(format!("    {}{value}", Vec::from_iter(names.into_iter().flatten()).join(", ")), &self.help)
            + &positive
                .map(|name| row(format!("    --{name}"), &format!("opposite of --no-{name}")))
                .unwrap_or_default()
    }
}

struct Parser {
    usage: Vec<String>,
    specs: Vec<Spec>,
    /// Options are written with their long names, and with their values in the same word.
    is_stuck: bool,
    out: Vec<u8>,
}

pub fn run(mut args: Args) -> Result<u8> {
    let [mut keeps_dashes, mut stops, mut is_stuck] = [false; 3];
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "--keep-dashdash" => keeps_dashes = true,
            "--stop-at-non-option" => stops = true,
            "--stuck-long" => is_stuck = true,
            _ => return Err(args.unsupported()),
        }
    }
    let ([], Some(words)) = args.split_operands() else {
        return Err(Error::plain("usage: git rev-parse --parseopt [<options>] -- [<args>...]", 129));
    };
    let input = read_stdin()?;
    let mut lines = input.lines().map(|line| line.to_str_lossy().into_owned());
    let usage: Vec<_> = lines.by_ref().take_while(|line| line != "--").collect();
    if usage.is_empty() || usage.len() == input.lines().count() {
        return Err(fatal!("no usage string given before the `--' separator"));
    }
    let specs =
        lines.filter(|line| !line.is_empty()).map(|line| Spec::parse(&line)).collect::<Result<_>>()?;
    let (mut parser, mut words) =
        (Parser { usage, specs, is_stuck, out: b"set --".into() }, VecDeque::from(words.to_vec()));
    let mut operands = Vec::new();
    while let Some(word) = words.pop_front() {
        match word.as_slice() {
            b"--" => operands.extend(keeps_dashes.then(|| word.clone()).into_iter().chain(words.drain(..))),
            b"-h" | b"--help" | b"--help-all"
                if word != "-h"
                    || parser.specs.iter().all(|spec| spec.short != Some('h'))
                    || words.is_empty() =>
            {
                return say!("cat <<\\EOF\n", parser.help(word == "--help-all"), "EOF\n").map(|()| 129);
            }
            [b'-', b'-', rest @ ..] => parser.long(rest, &mut words)?,
            [b'-', letters @ ..] if !letters.is_empty() => parser.short(letters, &mut words)?,
            _ if stops => operands.extend([word].into_iter().chain(words.drain(..))),
            _ => operands.push(word),
        }
    }
    put!(&mut parser.out, " --");
    operands.iter().for_each(|word| put!(&mut parser.out, " ", shell_quote(word)));
    say!(parser.out, "\n").map(|()| 0)
}

impl Parser {
    fn help(&self, shows_hidden: bool) -> String {
        let forms = self.usage.iter().take_while(|line| !line.is_empty()).count();
        let line = |(at, line): (usize, &String)| match at {
            0 => format!("usage: {line}\n"),
            _ if at < forms => format!("   or: {line}\n"),
            _ if line.is_empty() => "\n".into(),
            _ => format!("    {line}\n"),
        };
        let options: String = self
            .specs
            .iter()
            .filter(|spec| shows_hidden || !spec.marks.contains('*'))
            .map(Spec::describe)
            .collect();
        let gap = if options.is_empty() || options.starts_with('\n') { "" } else { "\n" };
        self.usage.iter().enumerate().map(line).collect::<String>() + gap + &options + "\n"
    }

    fn misuse(&self, problem: String) -> Error {
        report::error(problem);
        Error::plain(self.help(false).strip_suffix('\n').unwrap_or_default(), 129)
    }

    fn emit(&mut self, at: usize, is_negated: bool, value: Option<BString>) {
        let (spec, out) = (&self.specs[at], &mut self.out);
        match (spec.short, &spec.long) {
            (_, Some(long)) if is_negated => put!(out, " --no-", long),
            (Some(short), long) if long.is_none() || !self.is_stuck => put!(out, " -", short.to_string()),
            (_, long) => put!(out, " --", long.as_deref().unwrap_or_default()),
        }
        let joint = if !self.is_stuck {
            " "
        } else if spec.long.is_some() {
            "="
        } else {
            ""
        };
        value.inspect(|value| put!(out, joint, shell_quote(value)));
    }

    fn short(&mut self, mut letters: &[u8], words: &mut VecDeque<BString>) -> Result<()> {
        while let Some(letter) = letters.split_off_first().map(|&letter| char::from(letter)) {
            let at = self.specs.iter().position(|spec| spec.short == Some(letter));
            let at = at.ok_or_else(|| self.misuse(format!("unknown switch `{letter}'")))?;
            let value = match &self.specs[at].marks {
                marks if marks.contains(['=', '?']) && !letters.is_empty() => {
                    Some(std::mem::take(&mut letters).into())
                }
                marks if marks.contains('=') => Some(
                    words
                        .pop_front()
                        .ok_or_else(|| Error::usage(format_args!("switch `{letter}' requires a value")))?,
                ),
                _ => None,
            };
            self.emit(at, false, value);
        }
        Ok(())
    }

    /// Takes a long option, which may be shortened.
    fn long(&mut self, word: &[u8], words: &mut VecDeque<BString>) -> Result<()> {
        let (name, value) =
            word.split_once_str("=").map_or((word, None), |(name, value)| (name, Some(BString::from(value))));
        let mut fitting = Vec::new();
        for (at, spec) in self.specs.iter().enumerate() {
            let Some(long) = &spec.long else { continue };
            let negated = [Some(format!("no-{long}")), long.strip_prefix("no-").map(String::from)];
            let negated =
                negated.into_iter().flatten().filter(|_| spec.is_negatable()).map(|full| (at, true, full));
            fitting.extend(
                [(at, false, long.clone())]
                    .into_iter()
                    .chain(negated)
                    .find(|(.., full)| full.as_bytes().starts_with(name)),
            );
        }
        let name = name.to_str_lossy();
        let (at, is_negated) = match (fitting.iter().find(|(.., full)| *full == name), &fitting[..]) {
            (Some(&(at, is_negated, _)), _) | (None, &[(at, is_negated, _)]) => (at, is_negated),
            (None, []) => return Err(self.misuse(format!("unknown option `{}'", word.as_bstr()))),
            (None, [.., a, b]) => {
                return Err(
                    self.misuse(format!("ambiguous option: {name} (could be --{} or --{})", a.2, b.2))
                );
            }
        };
        let marks = if is_negated { "" } else { &self.specs[at].marks };
        let value = match value {
            Some(_) if !marks.contains(['=', '?']) => {
                return Err(Error::usage(format_args!("option `{name}' takes no value")));
            }
            None if marks.contains('=') => Some(
                words
                    .pop_front()
                    .ok_or_else(|| Error::usage(format_args!("option `{name}' requires a value")))?,
            ),
            value => value,
        };
        self.emit(at, is_negated, value);
        Ok(())
    }
}
