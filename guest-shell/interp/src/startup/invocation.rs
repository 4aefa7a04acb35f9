//! The shell's command line.

use wentle_sys::fd;

use super::{MACHINE, VERSION};
use crate::options::{SET_OPTIONS, SHOPT_OPTIONS};
use crate::report::write_stderr;
use crate::{Flow, Input, Opt, Text, Unwind};

const USAGE: &str = "\
Usage: bash [OPTION]... [FILE [ARGUMENT]...]
       bash [OPTION]... -c COMMANDS [NAME [ARGUMENT]...]

  -c                 run the commands in the first operand
  -s                 read commands from standard input; operands are arguments
  -i                 be interactive
  -l, --login        read the profile files
  -o NAME, -O NAME   turn on an option of set or of shopt; + turns it off
  -abefhkmnptuvxBCEHPT   as for set
  --rcfile FILE      read FILE instead of ~/.bashrc
  --norc, --noprofile, --noediting, --posix, --verbose, --version, --help
";

/// What the command line asks for.
#[derive(Default)]
pub struct Invocation<'a> {
    pub input: Input,
    pub interactive: bool,
    pub login: bool,
    /// Whether the shell was called `sh`.
    pub is_sh: bool,
    pub profile: bool,
    pub rc: bool,
    pub rc_file: Option<&'a Text>,
    pub editing: bool,
    pub options: Vec<(Opt, bool)>,
    pub operands: &'a [Text],
    name: &'a [u8],
}

impl<'a> Invocation<'a> {
    /// Reads the arguments, the shell's own name first.
    pub fn parse(arguments: &'a [Text]) -> Flow<Self> {
        let name = &*arguments[0];
        let mut this = Self {
            name,
            login: name.starts_with(b"-"),
            is_sh: matches!(name.rsplit(|&byte| byte == b'/').next(), Some(b"sh" | b"-sh")),
            profile: true,
            rc: true,
            editing: true,
            operands: &arguments[1..],
            ..Self::default()
        };
        while let Some(word) = this.operands.first()
            && this.long_option(word)?
        {}
        let mut reads_stdin = false;
        while let Some(word) = this.operands.first().filter(|word| matches!(***word, [b'-' | b'+', ..])) {
            this.operands = &this.operands[1..];
            if matches!(&**word, b"-" | b"--") {
                break;
            }
            for &letter in &word[1..] {
                reads_stdin |= letter == b's';
                this.letter(word[0], letter)?;
            }
        }
        match this.input {
            Input::String if this.operands.is_empty() => {
                return Err(this.reject(b"-c", "option requires an argument"));
            }
            Input::Stdin if !reads_stdin && !this.operands.is_empty() => this.input = Input::File,
            _ => {}
        }
        Ok(this)
    }

    /// Takes `word` if it is a long option, which may be written with one dash.
    fn long_option(&mut self, word: &Text) -> Flow<bool> {
        let Some(name) = word.strip_prefix(b"--").or(word.strip_prefix(b"-")) else { return Ok(false) };
        match name {
            b"login" => self.login = true,
            b"noprofile" => self.profile = false,
            b"norc" => self.rc = false,
            b"noediting" => self.editing = false,
            b"posix" => self.options.push((Opt::Posix, true)),
            b"verbose" => self.options.push((Opt::Verbose, true)),
            b"session" => self.input = Input::Session,
            b"rcfile" | b"init-file" => {
                self.operands = &self.operands[1..];
                self.rc_file = Some(
                    self.operands.first().ok_or_else(|| self.reject(name, "option requires an argument"))?,
                );
            }
            b"version" | b"help" => {
                let usage = if name == b"help" { USAGE } else { "" };
                let text = format!(
                    "GNU bash, version {VERSION} ({MACHINE})\nThis is Wentle's own implementation of that shell.\n{usage}"
                );
                return Err(Unwind::Exit(fd::write_all(1, text.as_bytes()).is_err().into()));
            }
            [_, ..] if word.starts_with(b"--") => return Err(self.reject(word, "invalid option")),
            _ => return Ok(false),
        }
        self.operands = &self.operands[1..];
        Ok(true)
    }

    fn letter(&mut self, sign: u8, letter: u8) -> Flow {
        let option = match letter {
            b'c' => {
                self.input = Input::String;
                return Ok(());
            }
            b'i' | b'l' | b's' => {
                self.interactive |= letter == b'i' && sign == b'-';
                self.login |= letter == b'l';
                return Ok(());
            }
            b'o' | b'O' => {
                let name = self.operands.split_off_first();
                let name = name.ok_or_else(|| self.reject(&[sign, letter], "option requires an argument"))?;
                let (table, fault) = match letter {
                    b'o' => (SET_OPTIONS, "invalid option name"),
                    _ => (SHOPT_OPTIONS, "invalid shell option name"),
                };
                Opt::find(table, name).ok_or_else(|| self.reject(name, fault))?
            }
            _ => Opt::from_letter(letter).ok_or_else(|| self.reject(&[sign, letter], "invalid option"))?,
        };
        self.options.push((option, sign == b'-'));
        Ok(())
    }

    fn reject(&self, subject: &[u8], reason: &str) -> Unwind {
        let usage = if reason == "invalid option" { USAGE } else { "" };
        write_stderr(
            &[self.name, b": ", subject, b": ", reason.as_bytes(), b"\n", usage.as_bytes()].concat(),
        );
        Unwind::Exit(2)
    }
}
