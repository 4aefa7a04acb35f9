//! Variables whose values the shell computes, such as `RANDOM` and `FUNCNAME`.

use std::time::{Duration, SystemTime};

use shell_syntax::Symbol;
use wentle_sys::process;

use super::{Assoc, Attributes, Target, Value};
use crate::exec::Hashed;
use crate::options::{SET_OPTIONS, SHOPT_OPTIONS};
use crate::text::parse_integer;
use crate::{Opt, Shell, Text, names};

/// The state behind computed variables and prompt escapes.
#[derive(Default)]
pub struct Generators {
    /// The state of `RANDOM`; `None` until it is first used in this process.
    pub seed: Option<u32>,
    last_random: u32,
    /// When `SECONDS` was zero, in seconds since 1970.
    seconds_origin: i64,
    /// Whether any script mentions `BASH_COMMAND`. Only then is each command printed into `command`.
    pub records_commands: bool,
    /// `BASH_COMMAND`.
    pub command: Text,
    /// The prompt's `\!`.
    pub history_number: i64,
    /// The prompt's `\#`.
    pub command_number: i64,
}

/// The time since 1970.
pub fn now() -> Duration {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
}

fn entropy() -> u32 {
    let mut bytes = [0; 4];
    wentle_sys::random(&mut bytes).map_or_else(|_| now().subsec_nanos(), |()| u32::from_le_bytes(bytes))
}

impl Generators {
    /// Park and Miller's generator, folded to 15 bits, so that a seed gives the sequence that it gives in bash.
    fn random(&mut self) -> u32 {
        let seed = self.seed.get_or_insert_with(entropy);
        loop {
            let previous = if *seed == 0 { 123_459_876 } else { *seed };
            *seed = (u64::from(previous) * 16807 % 0x7fff_ffff) as u32;
            let number = (*seed >> 16 ^ *seed) & 0x7fff;
            if number != std::mem::replace(&mut self.last_random, number) {
                return number;
            }
        }
    }
}

fn numbers<T: Into<i64>>(numbers: impl IntoIterator<Item = T>) -> Value {
    Value::list(numbers.into_iter().map(|number| Text::from(number.into())))
}

impl Shell {
    /// Declares the computed variables.
    pub(crate) fn define_dynamic_variables(&mut self) {
        self.generators.seconds_origin = now().as_secs() as i64;
        for name in (names::RANDOM.index()..=names::BASH_VERSINFO.index()).map(Symbol::from_index) {
            let attributes = match name {
                names::RANDOM | names::SRANDOM | names::SECONDS | names::BASHPID => Attributes::INTEGER,
                names::SHELLOPTS | names::BASHOPTS | names::BASH_VERSINFO => Attributes::READONLY,
                _ => Attributes::empty(),
            };
            let is_table = matches!(name, names::BASH_ALIASES | names::BASH_CMDS);
            let value = if is_table { Value::Assoc(Box::default()) } else { Value::Unset };
            self.vars.define(name, value, attributes | Attributes::DYNAMIC);
        }
    }

    /// Stores a computed variable's present value.
    pub(super) fn refresh(&mut self, target: &Target) {
        let value = self.compute(target.name);
        let is_hidden = target.name == names::FUNCNAME && value.count() == 0;
        let variable = self.vars.binding_mut(target);
        variable.value = value;
        variable.attributes.set(Attributes::UNASSIGNED, is_hidden);
    }

    fn compute(&mut self, name: Symbol) -> Value {
        let frames = self.calls.frames().iter().rev();
        match name {
            names::RANDOM => Value::Int(self.generators.random().into()),
            names::SRANDOM => Value::Int(entropy().into()),
            names::SECONDS => {
                Value::Int((now().as_secs() as i64).wrapping_sub(self.generators.seconds_origin))
            }
            names::EPOCHSECONDS => Value::Int(now().as_secs() as i64),
            names::EPOCHREALTIME => {
                let now = now();
                Value::Text(format!("{}.{:06}", now.as_secs(), now.subsec_micros()).as_str().into())
            }
            names::LINENO => Value::Int(self.line.into()),
            names::HISTCMD => Value::Int(self.generators.history_number),
            names::BASHPID => Value::Int(process::getpid().into()),
            names::BASH_SUBSHELL => Value::Int(self.identity.subshell_level.into()),
            names::BASH_COMMAND => Value::Text(self.generators.command.clone()),
            names::BASH_ARGV0 => Value::Text(self.identity.name.clone()),
            names::SHELLOPTS => Value::Text(self.options.joined(SET_OPTIONS).into()),
            names::BASHOPTS => Value::Text(self.options.joined(SHOPT_OPTIONS).into()),
            names::PIPESTATUS => numbers(self.pipe_status.iter().copied()),
            names::FUNCNAME if !self.calls.in_function() => Value::list([]),
            names::FUNCNAME => Value::list(frames.map(|frame| Text::new(frame.name()))),
            names::BASH_SOURCE => Value::list(frames.map(|frame| frame.source.clone())),
            names::BASH_LINENO => numbers(frames.map(|frame| frame.call_line)),
            names::BASH_ARGC => numbers(self.argument_stack().iter().map(|arguments| arguments.len() as i64)),
            names::BASH_ARGV => {
                Value::list(self.argument_stack().into_iter().flat_map(|list| list.iter().rev().cloned()))
            }
            names::DIRSTACK => {
                Value::list([&self.cwd].into_iter().chain(&self.directory_stack).map(|path| Text::new(path)))
            }
            names::GROUPS => numbers([process::credentials().gid]),
            names::BASH_ALIASES => Value::Assoc(Box::new(self.aliases.clone())),
            names::BASH_CMDS => {
                let mut table = Box::<Assoc>::default();
                for Hashed { name, path, .. } in self.hashed().iter() {
                    *table.entry(&Text::new(name.as_bytes())) = path.clone();
                }
                Value::Assoc(table)
            }
            _ => Value::list(["5", "2", "15", "1", "release", crate::startup::MACHINE].map(Text::from)),
        }
    }

    /// The arguments of each call in progress, innermost first. Without `extdebug`, only a bare `source` is recorded.
    fn argument_stack(&self) -> Vec<&[Text]> {
        let frames = self.calls.frames().iter().rev();
        let mut stack: Vec<&[Text]> = frames.filter_map(|frame| frame.arguments.as_deref()).collect();
        if self.has(Opt::Extdebug) || !self.calls.in_function() {
            stack.push(&self.calls.script_arguments);
        }
        stack
    }

    /// Takes over what was just assigned to a computed variable, if that means anything.
    pub(super) fn adopt(&mut self, target: &Target) {
        let value = self.vars.binding_mut(target).value.clone();
        let number = value.scalar().and_then(|text| parse_integer(&text)).unwrap_or(0);
        match (target.name, value) {
            (names::RANDOM, _) => {
                (self.generators.seed, self.generators.last_random) = (Some(number as u32), 0)
            }
            (names::SECONDS, _) => {
                self.generators.seconds_origin = (now().as_secs() as i64).wrapping_sub(number)
            }
            (names::LINENO, _) => self.line = number as u32,
            (names::BASH_SUBSHELL, _) => self.identity.subshell_level = number as u32,
            (names::BASH_ARGV0, value) => self.identity.name = value.scalar().unwrap_or_default(),
            (names::DIRSTACK, value) => {
                for (directory, new) in self.directory_stack.iter_mut().zip(value.elements().iter().skip(1)) {
                    *directory = new.to_vec();
                }
            }
            (names::BASH_ALIASES, Value::Assoc(aliases)) => {
                aliases.iter().for_each(|(name, text)| *self.aliases.entry(name) = text.clone());
            }
            (names::BASH_CMDS, Value::Assoc(commands)) => {
                commands.iter().for_each(|(name, path)| self.remember(Symbol::intern(name), path.clone(), 0));
            }
            _ => {}
        }
    }
}
