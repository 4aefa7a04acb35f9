//! Runs programs.

use shell_syntax::{Command, Symbol, print};
use wentle_sys::Errno;
use wentle_sys::fd::{self, OpenFlags};
use wentle_sys::fs::{self, FileType};
use wentle_sys::process::{self, Actions, Pid};

use crate::jobs::Launch;
use crate::script::encoding;
use crate::text::{self, parse_integer};
use crate::variables::{Attributes, Value};
use crate::{Opt, Outcome, Shell, Text, Unwind, names};

/// What runs a file that is neither a module nor names an interpreter.
const SHELL_PATH: &[u8] = b"/bin/bash";

/// A program with its arguments and environment, in the form that the kernel takes.
pub struct Program {
    path: Text,
    arguments: Vec<u8>,
    environment: Vec<u8>,
}

impl Program {
    /// The file `path`, with `fields` from its own name on.
    pub fn new(path: Text, fields: &[Text], environment: Vec<u8>) -> Self {
        let mut arguments = Vec::with_capacity(128);
        for field in fields {
            text::push(&mut arguments, field);
            arguments.push(0);
        }
        Self { path, arguments, environment }
    }

    pub(super) fn spawn(&self, actions: &Actions) -> Result<Pid, Errno> {
        self.start(|path, arguments| process::spawn(path, arguments, &self.environment, actions))
    }

    /// Starts the program or, if the kernel does not know how to run it, its interpreter.
    fn start<T>(&self, start: impl Fn(&[u8], &[u8]) -> Result<T, Errno>) -> Result<T, Errno> {
        let errno = match start(&self.path, &self.arguments) {
            Err(errno @ (Errno::ENOEXEC | Errno::ENOENT)) => errno,
            other => return other,
        };
        let head = first_bytes(&self.path).ok_or(errno)?;
        let mut words = match encoding::interpreter(&head) {
            Some(words) => words,
            None if errno == Errno::ENOEXEC && !encoding::is_binary(&head) => vec![SHELL_PATH, b"--"],
            None => return Err(errno),
        };
        let own_name = memchr::memchr(0, &self.arguments).unwrap_or(0);
        words.push(&self.path);
        start(words[0], &[&words.join(&0), &self.arguments[own_name..]].concat())
    }
}

fn first_bytes(path: &[u8]) -> Option<Vec<u8>> {
    let file = fs::open(path, OpenFlags::READ | OpenFlags::CLOEXEC, 0).ok()?;
    let mut head = Vec::new();
    let read = fd::read_onto(file, &mut head, 256);
    fd::close(file).and(read).ok().map(|_| head)
}

impl Shell {
    /// Runs the program that `fields` name, and waits for it unless it `replaces` the shell.
    #[inline(never)]
    pub(crate) fn run_program(
        &mut self,
        fields: &[Text],
        command: Option<&Command>,
        replaces: bool,
    ) -> Outcome {
        let name = &fields[0];
        let is_directory = |path| fs::stat(path).is_ok_and(|stat| stat.file_type() == FileType::Directory);
        let path = self.locate(name);
        if self.has(Opt::Autocd) && self.is_interactive() && is_directory(path.as_ref().unwrap_or(name)) {
            crate::report::write_stderr(&[b"cd -- ", &**name, b"\n"].concat());
            return crate::builtins::cd::cd(self, &["--".into(), name.clone()]);
        }
        match path {
            Some(path) => self.run_file(path, fields, command, replaces),
            None => self.command_not_found(fields),
        }
    }

    /// Runs the program at `path`.
    pub(crate) fn run_file(
        &mut self,
        path: Text,
        fields: &[Text],
        command: Option<&Command>,
        replaces: bool,
    ) -> Outcome {
        let environment = self.environment(&path, replaces && !self.identity.forked);
        let program = Program::new(path, fields, environment);
        if replaces {
            return Err(self.replace_with(&program));
        }
        let mut launch = Launch::foreground();
        let actions = self.child_actions(&launch);
        match self.retry_start(|_| program.spawn(&actions))? {
            Ok(pid) => launch.add(pid),
            Err(errno) => {
                self.reclaim_terminal();
                return Err(self.explain(&program, errno));
            }
        }
        let text = || command.map_or_else(|| fields.join(&b' '), print::command);
        Ok(self.wait_foreground(launch, &text)?[0])
    }

    /// Becomes `program`. Returns only if that fails, having said why.
    pub(crate) fn replace_with(&mut self, program: &Program) -> Unwind {
        let ignored = self.traps.stop_ignoring_for_itself();
        let Err(errno) = program.start::<std::convert::Infallible>(|path, arguments| {
            Err(process::exec(path, arguments, &program.environment))
        });
        self.traps.ignore_for_itself(ignored);
        self.explain(program, errno)
    }

    fn explain(&self, program: &Program, errno: Errno) -> Unwind {
        let reason = match (errno, fs::stat(&program.path).map(|stat| stat.file_type())) {
            (_, Ok(FileType::Directory)) => Errno::EISDIR.text(),
            (Errno::ENOENT, Ok(_)) => "cannot execute: required file not found",
            (Errno::ENOEXEC, _) => {
                let is_utf16 = first_bytes(&program.path).is_some_and(|head| encoding::is_utf16(&head));
                if is_utf16 { encoding::UTF16 } else { "cannot execute binary file: Exec format error" }
            }
            _ => errno.text(),
        };
        self.warn(&[&program.path, b": ", reason.as_bytes()]);
        Unwind::Fail(if errno == Errno::ENOENT { 127 } else { 126 })
    }

    pub(crate) fn command_not_found(&mut self, fields: &[Text]) -> Outcome {
        let handler =
            Symbol::lookup(b"command_not_found_handle").filter(|&name| self.functions.get(name).is_some());
        let Some(handler) = handler else {
            let mut name = fields[0].to_vec();
            if name.iter().any(u8::is_ascii_control) {
                name.clear();
                shell_syntax::quote::always(&mut name, &fields[0], self.utf8());
            }
            self.warn(&[&name, b": command not found", unavailable::explanation(&name).as_bytes()]);
            return Ok(127);
        };
        let mut launch = Launch::foreground();
        let actions = self.child_actions(&launch);
        launch.add(self.fork(actions, |shell| shell.call_function(handler, fields.to_vec()))?);
        Ok(self.wait_foreground(launch, &|| fields.join(&b' '))?[0])
    }

    /// The environment of the program at `path`. If the shell `is_leaving`, it takes back its level of `SHLVL`.
    pub(crate) fn environment(&mut self, path: &[u8], is_leaving: bool) -> Vec<u8> {
        // These are the computed variables that are worth exporting.
        for name in [names::SHELLOPTS, names::BASHOPTS] {
            if self.vars.get(name).is_some_and(|variable| variable.is(Attributes::EXPORT)) {
                self.lookup(name);
            }
        }
        let mut block = Vec::with_capacity(256);
        let mut add = |pieces: &[&[u8]]| pieces.iter().for_each(|piece| text::push(&mut block, piece));
        for name in self.vars.names().filter(|&name| name != names::LAST_ARGUMENT) {
            let mut bindings = self.vars.bindings(name);
            let exported =
                bindings.find(|variable| variable.is(Attributes::EXPORT) && variable.is_assigned());
            let Some(value @ (Value::Text(_) | Value::Int(_))) = exported.map(|variable| &variable.value)
            else {
                continue;
            };
            let mut value = value.scalar().unwrap_or_default();
            if is_leaving && name == names::SHLVL {
                value = (parse_integer(&value).unwrap_or(0).max(1) - 1).into();
            }
            add(&[name.as_bytes(), b"=", &value, b"\0"]);
        }
        for definition in
            self.functions.iter().filter(|function| function.attributes.contains(Attributes::EXPORT))
        {
            let function = &definition.function;
            add(&[
                b"BASH_FUNC_",
                function.name.as_bytes(),
                b"%%=",
                &print::exported_function(function),
                b"\0",
            ]);
        }
        add(&[b"_=", path, b"\0"]);
        block
    }
}
