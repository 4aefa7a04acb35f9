//! `set` and `shift`, and what changing an option entails.

use super::control::count;
use super::{listing, show_help, usage};
use crate::exec::Arguments;
use crate::options::{LETTERS, SET_OPTIONS};
use crate::variables::{Attributes, GLOBAL, Value};
use crate::{Flow, Input, Opt, Options, Outcome, Shell, Text, Unwind, names};

pub fn set(shell: &mut Shell, mut args: &[Text]) -> Outcome {
    if args.is_empty() {
        listing::everything(shell);
    }
    check_letters(shell, args)?;
    let mut replaces = false;
    while let Some([sign @ (b'-' | b'+'), letters @ ..]) = args.first().map(|word| &**word) {
        args = &args[1..];
        let on = *sign == b'-';
        if on && matches!(letters, b"" | b"-") {
            replaces = letters == b"-";
            if !replaces {
                [Opt::Xtrace, Opt::Verbose].into_iter().for_each(|option| shell.set_option(option, false));
            }
            break;
        }
        for &letter in letters {
            match (Opt::from_letter(letter), args.first()) {
                (Some(option), _) => shell.set_option(option, on),
                (None, Some(name)) if !matches!(**name, [] | [b'-' | b'+', ..]) => {
                    let Some(option) = Opt::find(SET_OPTIONS, name) else {
                        shell.error(&[name, b": invalid option name"]);
                        return Err(Unwind::Misuse(2));
                    };
                    shell.set_option(option, on);
                    args = &args[1..];
                }
                (None, _) => SET_OPTIONS.iter().for_each(|entry| super::shopt::show(shell, entry, true, !on)),
            }
        }
    }
    if replaces || !args.is_empty() {
        shell.arguments = Arguments::new(args.to_vec(), 0);
        shell.arguments.were_set = true;
    }
    Ok(0)
}

/// Nothing is changed if any letter is wrong.
fn check_letters(shell: &mut Shell, mut args: &[Text]) -> Flow {
    while let Some(word @ [sign @ (b'-' | b'+'), letters @ ..]) = args.split_off_first().map(|word| &**word) {
        match word {
            b"-" | b"--" => break,
            b"--help" => return Err(show_help(shell)),
            _ => {}
        }
        for &letter in letters {
            if letter == b'o' {
                args = args
                    .get(usize::from(args.first().is_some_and(|name| !matches!(**name, [b'-' | b'+', ..])))..)
                    .unwrap_or_default();
            } else if Opt::from_letter(letter).is_none() {
                shell.error(&[&[*sign, letter], b": invalid option"]);
                return Err(usage(shell));
            }
        }
    }
    Ok(())
}

pub fn shift(shell: &mut Shell, args: &[Text]) -> Outcome {
    let times = count(shell, args, Unwind::Fail(1))?.unwrap_or(1);
    if (0..=shell.arguments.len() as i64).contains(&times) {
        shell.arguments.shift(times as usize);
        return Ok(0);
    }
    if times < 0 || shell.has(Opt::ShiftVerbose) {
        shell.error(&[&Text::from(times), b": shift count out of range"]);
    }
    Ok(1)
}

impl Shell {
    /// Turns an option on or off, with all that follows from it.
    pub(crate) fn set_option(&mut self, option: Opt, on: bool) {
        let linked: &[Opt] = match option {
            Opt::LoginShell | Opt::RestrictedShell => return,
            Opt::Noexec if self.identity.interactive => return,
            Opt::SetComments | Opt::InteractiveComments => &[Opt::SetComments, Opt::InteractiveComments],
            Opt::Extdebug => &[Opt::Functrace, Opt::Errtrace],
            _ => &[],
        };
        match option {
            Opt::Posix if on != self.has(option) => self.mirror(names::POSIXLY_CORRECT, on.then_some("y")),
            Opt::Ignoreeof if on != self.has(option) => self.mirror(names::IGNOREEOF, on.then_some("10")),
            Opt::Emacs | Opt::Vi if on => {
                [Opt::Emacs, Opt::Vi].into_iter().for_each(|mode| self.options.set(mode, false))
            }
            Opt::Monitor if on && !self.identity.forked => _ = self.acquire_terminal(),
            _ => {}
        }
        linked.iter().chain([&option]).for_each(|&option| self.options.set(option, on));
    }

    /// Sets or unsets a variable that stands for an option.
    fn mirror(&mut self, name: shell_syntax::Symbol, value: Option<&str>) {
        match value {
            Some(value) => self.vars.define(name, Value::Text(value.into()), Attributes::empty()),
            None => drop(self.vars.remove(name, GLOBAL)),
        }
        self.changed(name);
    }

    pub(crate) fn set_posix_mode(&mut self, on: bool) {
        if on != self.has(Opt::Posix) {
            self.options.set(Opt::Posix, on);
            self.options.set(Opt::ShiftVerbose, on);
            self.options.set(Opt::ExpandAliases, on || self.survives_errors());
            self.options.set(Opt::InheritErrexit, on || self.has(Opt::InheritErrexit));
        }
    }

    /// Puts the options of `set` back as they were, for `local -`.
    pub(crate) fn restore_options(&mut self, saved: Options) {
        for &(_, option) in SET_OPTIONS {
            if saved.has(option) != self.has(option) {
                self.set_option(option, saved.has(option));
            }
        }
    }

    /// `$-`.
    pub(crate) fn option_letters(&self) -> Vec<u8> {
        let mut letters: Vec<u8> =
            LETTERS.iter().filter(|(_, option)| self.has(*option)).map(|(letter, _)| *letter).collect();
        if self.identity.interactive {
            letters.insert(letters.iter().take_while(|letter| (b'a'..b'i').contains(letter)).count(), b'i');
        }
        match self.identity.input {
            Input::String => letters.push(b'c'),
            Input::Stdin => letters.push(b's'),
            Input::File | Input::Session => {}
        }
        letters
    }
}
