//! From a new process to its first command, and back to an exit status.

mod environment;
mod invocation;

use wentle_sys::{Errno, process, tty};

use invocation::Invocation;

use crate::exec::{Arguments, Frame, FrameKind};
use crate::flow::settle;
use crate::script::{Lines, encoding, read_file};
use crate::{Flow, Input, Opt, Outcome, Shell, Text, Unwind, builtins, interactive, names};

/// `BASH_VERSION`: the release whose behaviour this shell follows.
pub const VERSION: &str = "5.2.15(1)-release";
/// `MACHTYPE`.
pub const MACHINE: &str = "wasm32-unknown-linux-gnu";
/// `HOSTNAME`.
pub const HOST_NAME: &str = "wentle";

/// Runs the shell as this process's program.
pub fn main() -> ! {
    names::intern();
    builtins::intern();
    let arguments = process::args_of(0).unwrap_or_default();
    let arguments = arguments.strip_suffix(b"\0").unwrap_or_default().split(|&byte| byte == 0);
    let mut shell = Shell::default();
    let outcome = shell.start(arguments.map(Text::new).collect());
    process::exit(shell.finish(outcome))
}

impl Shell {
    fn start(&mut self, arguments: Vec<Text>) -> Outcome {
        self.identity.pid = process::getpid();
        self.identity.name = arguments[0].clone();
        let invocation = Invocation::parse(&arguments)?;
        let mut operands = invocation.operands;
        let script = match invocation.input {
            Input::String | Input::File => operands.split_off_first(),
            Input::Stdin | Input::Session => None,
        };
        self.identity.input = invocation.input;
        self.identity.interactive = invocation.interactive
            || invocation.input == Input::Stdin && tty::is_terminal(0) && tty::is_terminal(2);
        if let (Input::String, Some(script)) = (invocation.input, script) {
            self.define("BASH_EXECUTION_STRING", script.clone());
            self.identity.name = operands.split_off_first().unwrap_or(&arguments[0]).clone();
        }
        self.arguments = Arguments::new(operands.to_vec(), 0);
        self.calls.script_arguments = operands.to_vec();

        self.import_environment(&arguments[0]);
        self.start_catching_signals();
        self.apply_options(&invocation);
        self.define_dynamic_variables();
        self.read_startup_files(&invocation)?;
        let outcome = match (invocation.input, script) {
            (Input::String, Some(script)) => self.run_script(Lines::Text(script)),
            (Input::File, Some(path)) => self.run_script_file(path),
            (Input::Session, _) => self.serve(),
            _ if self.identity.interactive => Ok(interactive::run(self)),
            _ => self.run_script(Lines::Stdin),
        };
        if self.has(Opt::LoginShell) && (self.identity.interactive || matches!(outcome, Err(Unwind::Exit(_))))
        {
            self.source_from_home(".bash_logout")?;
        }
        outcome
    }

    fn apply_options(&mut self, invocation: &Invocation) {
        self.options.set(Opt::LoginShell, invocation.login);
        self.options.set(Opt::ExpandAliases, self.survives_errors() || self.has(Opt::Posix));
        if self.identity.interactive {
            self.options.set(Opt::History, true);
            self.options.set(Opt::Histexpand, true);
            self.options.set(Opt::Emacs, invocation.editing);
            let has_terminal = self.acquire_terminal();
            self.options.set(Opt::Monitor, has_terminal);
            interactive::prepare(self);
        }
        for &(option, on) in &invocation.options {
            self.set_option(option, on);
        }
        self.import_options();
    }

    fn read_startup_files(&mut self, invocation: &Invocation) -> Flow {
        if invocation.login && invocation.profile {
            self.source_if_present(b"/etc/profile")?;
            let own: &[&str] = if invocation.is_sh { &[] } else { &[".bash_profile", ".bash_login"] };
            for name in own.iter().chain(&[".profile"]) {
                if self.source_from_home(name)? {
                    break;
                }
            }
        }
        let is_posix = invocation.is_sh || self.has(Opt::Posix);
        match (self.identity.interactive, is_posix) {
            (false, false) => self.source_named_by("BASH_ENV"),
            (true, true) => self.source_named_by("ENV"),
            (true, false) if invocation.rc && !invocation.login => {
                self.source_if_present(b"/etc/bash.bashrc")?;
                match invocation.rc_file {
                    Some(path) => self.source_if_present(path).map(drop),
                    None => self.source_from_home(".bashrc").map(drop),
                }
            }
            _ => Ok(()),
        }
    }

    fn source_named_by(&mut self, variable: &str) -> Flow {
        let Some(text) = self.get_named(variable) else { return Ok(()) };
        let path = self.expand_template(&shell_syntax::parse_template(&text, self.syntax_options()))?;
        self.source_if_present(&path).map(drop)
    }

    fn source_from_home(&mut self, name: &str) -> Flow<bool> {
        let home = self.get(names::HOME).unwrap_or_default();
        self.source_if_present(&[&home, &b"/"[..], name.as_bytes()].concat())
    }

    /// Runs a start-up file, whose errors end only that file. Says whether it exists.
    fn source_if_present(&mut self, path: &[u8]) -> Flow<bool> {
        let text = match read_file(path, || true) {
            Err(Errno::ENOENT) => return Ok(false),
            read => read.map_err(Errno::text).and_then(encoding::decode),
        };
        let outcome = match text {
            Ok(text) => settle(self.source(path, &text, &[])),
            Err(reason) => settle(Err(self.fail(&[path, b": ", reason.as_bytes()]))),
        };
        self.absorb(outcome).map_or(Ok(true), |status| Err(Unwind::Exit(status)))
    }

    fn run_script_file(&mut self, name: &Text) -> Outcome {
        let mut read = read_file(name, || true);
        if read == Err(Errno::ENOENT)
            && !name.contains(&b'/')
            && let Some(path) = self.search_path(name)
        {
            read = read_file(&path, || true);
        }
        let status = if read == Err(Errno::ENOENT) { 127 } else { 126 };
        let text = read.map_err(Errno::text).and_then(encoding::decode).map_err(|reason| {
            crate::report::write_stderr(
                &[&self.identity.name, &b": "[..], name, b": ", reason.as_bytes(), b"\n"].concat(),
            );
            Unwind::Exit(status)
        })?;
        self.identity.name = name.clone();
        self.calls.push(Frame { kind: FrameKind::Main, source: name.clone(), call_line: 0, arguments: None });
        self.run_script(Lines::Text(&text))
    }
}
