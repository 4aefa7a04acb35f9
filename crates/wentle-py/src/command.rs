//! A command and its options, for a sandbox or a session to run.

use std::ffi::OsString;
use std::time::Duration;

use pyo3::prelude::*;
use wentle::{SessionCommand, Stdio, User};

use crate::error::{Failure, Result};
use crate::values::{Text, time_limit};

#[derive(Clone)]
#[pyclass(frozen, from_py_object, module = "wentle._wentle")]
pub struct Command {
    /// A script for the shell, or else a program and its arguments.
    script: Option<OsString>,
    args: Vec<Text>,
    input: Option<Vec<u8>>,
    stdin: bool,
    merge_stderr: bool,
    user: Option<User>,
    cwd: Option<Text>,
    env: Vec<(Text, Text)>,
    /// For both limits, the outer `None` keeps the sandbox's and the inner one lifts it.
    timeout: Option<Option<Duration>>,
    cpu_time: Option<Option<Duration>>,
    max_output: Option<usize>,
    log_capacity: Option<usize>,
}

#[pymethods]
impl Command {
    #[new]
    #[pyo3(signature = (
        script, args, *, input=None, stdin=false, merge_stderr=false, user=None, cwd=None, env=None,
        timeout=None, cpu_time=None, max_output=None, log_capacity=None,
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are keywords in Python")]
    fn new(
        script: Option<Text>,
        args: Vec<Text>,
        input: Option<Vec<u8>>,
        stdin: bool,
        merge_stderr: bool,
        user: Option<&str>,
        cwd: Option<Text>,
        env: Option<Vec<(Text, Text)>>,
        timeout: Option<f64>,
        cpu_time: Option<f64>,
        max_output: Option<usize>,
        log_capacity: Option<usize>,
    ) -> Result<Self> {
        Ok(Self {
            script: script.map(|script| script.0),
            args,
            input,
            stdin,
            merge_stderr,
            user: user.map(str::parse).transpose()?,
            cwd,
            env: env.unwrap_or_default(),
            timeout: timeout.map(|seconds| time_limit("timeout", seconds)).transpose()?,
            cpu_time: cpu_time.map(|seconds| time_limit("cpu_time", seconds)).transpose()?,
            max_output,
            log_capacity,
        })
    }
}

impl Command {
    pub fn in_sandbox(&self, sandbox: &wentle::Sandbox) -> Result<wentle::Command> {
        let mut command = match (&self.script, &self.args[..]) {
            (Some(script), _) => sandbox.script(script),
            (None, [program, args @ ..]) => sandbox.command(program).args(args),
            (None, []) => return Err(Failure::invalid("the list of arguments is empty".into())),
        };
        command = command.envs(self.env.iter().map(|(name, value)| (name, value)));
        command = self.user.into_iter().fold(command, wentle::Command::user);
        command = self.cwd.iter().fold(command, wentle::Command::current_dir);
        command = self.input.clone().into_iter().fold(command, wentle::Command::input);
        command = self.timeout.into_iter().fold(command, wentle::Command::timeout);
        command = self.cpu_time.into_iter().fold(command, wentle::Command::cpu_time);
        command = self.max_output.into_iter().fold(command, wentle::Command::max_output);
        command = self.log_capacity.into_iter().fold(command, wentle::Command::log_capacity);
        if self.stdin {
            command = command.stdin(Stdio::Piped);
        }
        Ok(if self.merge_stderr { command.stderr(Stdio::Stdout) } else { command })
    }

    /// A session takes a script, and its own state says where that runs.
    pub fn in_session<'a>(&self, session: &'a wentle::Session) -> SessionCommand<'a> {
        let mut command = session.script(self.script.as_deref().unwrap_or_default());
        command = self.input.clone().into_iter().fold(command, SessionCommand::input);
        command = self.timeout.into_iter().fold(command, SessionCommand::timeout);
        command = self.max_output.into_iter().fold(command, SessionCommand::max_output);
        if self.stdin {
            command = command.piped_stdin();
        }
        if self.merge_stderr { command.merge_stderr() } else { command }
    }
}
