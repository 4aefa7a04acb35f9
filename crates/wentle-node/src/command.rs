//! A command and its options, for a sandbox or a session to run.

use std::collections::HashMap;
use std::ffi::OsString;

use napi::Either;
use napi_derive::napi;
use wentle::{SessionCommand, Stdio};

use crate::error::{Failure, Result};
use crate::values::{Data, bytes, time_limit, user_named, variables};

/// A script for the shell, or a program and its arguments.
pub type Command = Either<String, Vec<OsString>>;

#[napi(object, object_to_js = false)]
pub struct Options {
    pub input: Option<Data>,
    pub stdin: Option<bool>,
    pub merge_stderr: Option<bool>,
    pub cwd: Option<OsString>,
    pub env: Option<HashMap<String, Option<String>>>,
    pub user: Option<String>,
    pub timeout: Option<f64>,
    pub cpu_time: Option<f64>,
    pub max_output: Option<f64>,
    pub log_capacity: Option<f64>,
}

impl Options {
    pub fn in_sandbox(self, sandbox: &wentle::Sandbox, command: Command) -> Result<wentle::Command> {
        let mut command = match command {
            Either::A(script) => sandbox.script(script),
            Either::B(words) => {
                let (program, args) =
                    words.split_first().ok_or(Failure::invalid("the list of arguments is empty"))?;
                sandbox.command(program).args(args)
            }
        };
        command = command.envs(variables(self.env));
        command = user_named(self.user)?.into_iter().fold(command, wentle::Command::user);
        command = self.cwd.into_iter().fold(command, wentle::Command::current_dir);
        command = self.input.map(bytes).into_iter().fold(command, wentle::Command::input);
        command = self.timeout.map(time_limit).into_iter().fold(command, wentle::Command::timeout);
        command = self.cpu_time.map(time_limit).into_iter().fold(command, wentle::Command::cpu_time);
        command = self.max_output.into_iter().fold(command, |it, bytes| it.max_output(bytes as usize));
        command = self.log_capacity.into_iter().fold(command, |it, bytes| it.log_capacity(bytes as usize));
        if self.stdin == Some(true) {
            command = command.stdin(Stdio::Piped);
        }
        Ok(if self.merge_stderr == Some(true) { command.stderr(Stdio::Stdout) } else { command })
    }

    /// A session takes a script, and its own state says where that runs.
    pub fn in_session<'a>(self, session: &'a wentle::Session, script: &str) -> SessionCommand<'a> {
        let mut command =
            self.input.map(bytes).into_iter().fold(session.script(script), SessionCommand::input);
        command = self.timeout.map(time_limit).into_iter().fold(command, SessionCommand::timeout);
        command = self.max_output.into_iter().fold(command, |it, bytes| it.max_output(bytes as usize));
        if self.stdin == Some(true) {
            command = command.piped_stdin();
        }
        if self.merge_stderr == Some(true) { command.merge_stderr() } else { command }
    }
}
