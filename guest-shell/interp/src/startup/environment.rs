//! The variables and functions that a shell starts with.

use shell_syntax::{CommandKind, Symbol, parse_script};
use wentle_sys::fs::{self, FileType};
use wentle_sys::process;

use super::{HOST_NAME, MACHINE, VERSION};
use crate::exec::Definition;
use crate::options::{SET_OPTIONS, SHOPT_OPTIONS};
use crate::text::parse_integer;
use crate::variables::{Attributes, Value};
use crate::{Opt, Shell, Text, names};

/// The variables that the environment may override.
const DEFAULTS: [(&str, &str); 9] = [
    ("COMP_WORDBREAKS", " \t\n\"'@><=;|&(:"),
    ("HOSTNAME", HOST_NAME),
    ("HOSTTYPE", "wasm32"),
    ("MACHTYPE", MACHINE),
    ("OSTYPE", "linux-gnu"),
    ("PATH", "/usr/local/bin:/usr/local/sbin:/usr/bin:/usr/sbin:/bin:/sbin:."),
    ("PS4", "+ "),
    ("SHELL", "/bin/bash"),
    ("TERM", "dumb"),
];

impl Shell {
    /// Gives a variable a value, whatever it was.
    pub(super) fn define(&mut self, name: &'static str, value: Text) {
        self.vars.define(names::named(name), Value::Text(value), Attributes::empty());
    }

    pub(super) fn import_environment(&mut self, program: &Text) {
        DEFAULTS.into_iter().for_each(|(name, value)| self.define(name, value.into()));
        self.define("_", program.clone());
        for entry in process::environment().unwrap_or_default().split(|&byte| byte == 0) {
            let Some((name, value)) = memchr::memchr(b'=', entry).map(|at| (&entry[..at], &entry[at + 1..]))
            else {
                continue;
            };
            match name.strip_prefix(b"BASH_FUNC_").and_then(|name| name.strip_suffix(b"%%")) {
                Some(name) => self.import_function(name, value),
                None => self.vars.define(Symbol::intern(name), Value::Text(value.into()), Attributes::EXPORT),
            }
        }
        self.vars.entry(names::LAST_ARGUMENT).attributes = Attributes::empty();
        self.changed(names::POSIXLY_CORRECT);
        self.options.set(Opt::Dotglob, false);
        self.define_own_variables(program);
        self.enter_directory();
    }

    fn define_own_variables(&mut self, program: &Text) {
        self.define("BASH", if program.starts_with(b"/") { program.clone() } else { "/usr/bin/bash".into() });
        self.define("BASH_VERSION", VERSION.into());
        self.define("IFS", " \t\n".into());
        self.define("OPTERR", "1".into());
        self.vars.define(names::OPTIND, Value::Int(1), Attributes::INTEGER);
        let (uid, parent) = (process::credentials().uid, process::info(0).map_or(1, |info| info.parent));
        for (name, id) in [("UID", uid), ("EUID", uid), ("PPID", parent)] {
            self.vars.define(
                names::named(name),
                Value::Int(id.into()),
                Attributes::INTEGER | Attributes::READONLY,
            );
        }
        let level = self.vars.text(names::SHLVL).and_then(|text| parse_integer(&text)).unwrap_or(0);
        self.vars.define(
            names::SHLVL,
            Value::Int(if level < 999 { level.max(-1) + 1 } else { 1 }),
            Attributes::EXPORT,
        );
        for name in ["PS1", "PS2"].into_iter().filter(|_| !self.identity.interactive) {
            self.vars.remove(names::named(name), crate::variables::GLOBAL);
        }
    }

    /// Keeps an inherited `PWD`, with its symbolic links, if it is true.
    fn enter_directory(&mut self) {
        let physical = fs::getcwd().unwrap_or_default();
        let identity = |path: &[u8]| fs::stat(path).ok().map(|stat| (stat.dev, stat.ino));
        let is_true =
            |path: &Text| **path == physical || path.starts_with(b"/") && identity(path) == identity(b".");
        self.cwd = self.vars.text(names::PWD).filter(is_true).map_or(physical.clone(), |path| path.to_vec());
        self.vars.define(names::PWD, Value::Text(Text::new(&self.cwd)), Attributes::EXPORT);
        let is_directory =
            |path: &Text| fs::stat(path).is_ok_and(|stat| stat.file_type() == FileType::Directory);
        let previous = self.vars.text(names::OLDPWD).filter(is_directory);
        self.vars.define(names::OLDPWD, previous.map_or(Value::Unset, Value::Text), Attributes::EXPORT);
    }

    /// Defines an exported function. Text that is anything but one definition is never run.
    fn import_function(&mut self, name: &[u8], body: &[u8]) {
        let options = shell_syntax::Options { extglob: true, ..self.syntax_options() };
        self.note_script_text(body);
        match parse_script(&[name, b" ", body].concat(), 0, options).map(|command| command.kind) {
            Ok(CommandKind::Function(function))
                if function.name.as_bytes() == name && !name.contains(&b'/') =>
            {
                let (name, source) = (function.name, "environment".into());
                self.functions
                    .set(name, Some(Definition { function, source, attributes: Attributes::EXPORT }));
            }
            _ => self.warn(&[b"error importing function definition for `", name, b"'"]),
        }
    }

    /// Turns on the options that an exported `SHELLOPTS` or `BASHOPTS` lists.
    pub(super) fn import_options(&mut self) {
        for (name, table) in [(names::SHELLOPTS, SET_OPTIONS), (names::BASHOPTS, SHOPT_OPTIONS)] {
            let list = self.vars.text(name);
            for option in
                list.unwrap_or_default().split(|&byte| byte == b':').filter_map(|name| Opt::find(table, name))
            {
                self.set_option(option, true);
            }
        }
    }
}
