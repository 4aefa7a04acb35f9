//! Describing a command, and starting it.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use wentle_abi::Errno;
use wentle_kernel::{self as kernel, Endpoint, Executable, Job, Kernel, Start, StartError};

use crate::error::io_error;
use crate::sandbox::Settings;
use crate::stream::{Sink, Source};
use crate::{
    Child, ChildOutput, ChildStdin, Error, Handle, Limit, LoggedChild, Output, Result, Size, Terminal, User,
    image,
};

type Variables = BTreeMap<OsString, OsString>;

/// What one of a command's standard streams is connected to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stdio {
    /// `/dev/null`.
    Null,
    /// A pipe to or from the caller.
    Piped,
    /// The command's terminal, which all of its streams that say this share.
    Terminal,
    /// For standard error: wherever standard output goes, so that the two stay in order.
    Stdout,
}

/// A command to run in a sandbox, from [`Sandbox::script`](crate::Sandbox::script) or
/// [`Sandbox::command`](crate::Sandbox::command).
///
/// By default its input is empty, and its output and errors go to a pipe each.
#[derive(Clone)]
#[must_use]
pub struct Command {
    pub(crate) kernel: Arc<Kernel>,
    programs: Arc<kernel::Programs>,
    program: OsString,
    /// Whether `program` names one of the host's programs, and no file.
    is_builtin: bool,
    args: Vec<OsString>,
    user: User,
    /// The sandbox's `HOME`, if it sets one.
    home: Option<OsString>,
    /// What was set or removed, over the user's defaults.
    env: BTreeMap<OsString, Option<OsString>>,
    cwd: PathBuf,
    stdio: [Stdio; 3],
    size: Size,
    input: Option<Vec<u8>>,
    pub(crate) timeout: Option<Duration>,
    pub(crate) cpu_time: Option<Duration>,
    pub(crate) max_output: usize,
    pub(crate) log_capacity: usize,
}

impl Command {
    pub(crate) fn new(kernel: Arc<Kernel>, settings: Arc<Settings>, program: &OsStr) -> Self {
        Self {
            kernel,
            programs: settings.programs.clone(),
            program: program.into(),
            is_builtin: false,
            args: vec![program.into()],
            user: settings.user,
            home: settings.env.get(OsStr::new("HOME")).cloned(),
            env: settings.env.iter().map(|(name, value)| (name.clone(), Some(value.clone()))).collect(),
            cwd: settings.cwd.clone(),
            stdio: [Stdio::Null, Stdio::Piped, Stdio::Piped],
            size: Size::default(),
            input: None,
            timeout: settings.timeout,
            cpu_time: settings.cpu_time,
            max_output: 64 << 20,
            log_capacity: 1 << 20,
        }
    }

    /// Has it run the host's program of its name. Root may have removed that one's file, or put something there that would
    /// escape the limits which do not bind a session's shell.
    pub(crate) fn builtin(self) -> Self {
        Self { is_builtin: true, ..self }
    }

    /// Adds an argument.
    pub fn arg(mut self, arg: impl AsRef<OsStr>) -> Self {
        self.args.push(arg.as_ref().into());
        self
    }

    /// Adds arguments.
    pub fn args(self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        args.into_iter().fold(self, Self::arg)
    }

    /// Sets the name by which the program is called.
    pub fn arg0(mut self, name: impl AsRef<OsStr>) -> Self {
        self.args[0] = name.as_ref().into();
        self
    }

    /// Runs it as another user than the sandbox's. `HOME`, `USER`, `LOGNAME` and `PATH` follow, unless they are set.
    pub fn user(self, user: User) -> Self {
        Self { user, ..self }
    }

    /// Sets a variable, over those of the sandbox.
    pub fn env(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.env.insert(name.as_ref().into(), Some(value.as_ref().into()));
        self
    }

    /// Sets variables.
    pub fn envs(self, variables: impl IntoIterator<Item = (impl AsRef<OsStr>, impl AsRef<OsStr>)>) -> Self {
        variables.into_iter().fold(self, |command, (name, value)| command.env(name, value))
    }

    /// Removes a variable.
    pub fn env_remove(mut self, name: impl AsRef<OsStr>) -> Self {
        self.env.insert(name.as_ref().into(), None);
        self
    }

    /// Sets the working directory. A relative path starts at the sandbox's.
    pub fn current_dir(mut self, path: impl AsRef<Path>) -> Self {
        self.cwd.push(path);
        self
    }

    /// Kills the command, with all of its processes, if it has not finished after this long. No trap can catch
    /// that. `None` lifts the sandbox's timeout.
    pub fn timeout(self, timeout: impl Into<Option<Duration>>) -> Self {
        Self { timeout: timeout.into(), ..self }
    }

    /// Kills the command once its processes have used this much CPU time. `None` lifts the sandbox's limit.
    pub fn cpu_time(self, cpu_time: impl Into<Option<Duration>>) -> Self {
        Self { cpu_time: cpu_time.into(), ..self }
    }

    /// Gives it these bytes as its input, and then the end of input.
    pub fn input(mut self, bytes: impl Into<Vec<u8>>) -> Self {
        self.input = Some(bytes.into());
        if self.stdio[0] == Stdio::Null { self.stdin(Stdio::Piped) } else { self }
    }

    /// Connects its standard input.
    pub fn stdin(mut self, stdio: Stdio) -> Self {
        self.stdio[0] = stdio;
        self
    }

    /// Connects its standard output.
    pub fn stdout(mut self, stdio: Stdio) -> Self {
        self.stdio[1] = stdio;
        self
    }

    /// Connects its standard error.
    pub fn stderr(mut self, stdio: Stdio) -> Self {
        self.stdio[2] = stdio;
        self
    }

    /// Puts all three streams on a terminal of this size. Later calls may take single streams off it again.
    /// `TERM` is `xterm-256color` unless it is set.
    pub fn pty(self, size: Size) -> Self {
        Self { stdio: [Stdio::Terminal; 3], size, ..self }
    }

    /// The most bytes that [`output`](Self::output) collects, over both streams. A command that writes more is
    /// killed, with [`Limit::Output`]. The default is 64 MiB.
    pub fn max_output(self, bytes: usize) -> Self {
        Self { max_output: bytes, ..self }
    }

    /// How many of the latest bytes a [`Log`](crate::Log) keeps. The default is 1 MiB.
    pub fn log_capacity(self, bytes: usize) -> Self {
        Self { log_capacity: bytes, ..self }
    }

    /// Runs it to completion, and collects its output.
    ///
    /// # Cancel safety
    /// Dropping the future kills the command and all of its processes, and discards their output.
    pub async fn output(self) -> Result<Output> {
        let (max_output, log_capacity) = (self.max_output, self.log_capacity);
        Ok(Output::collect(self.spawn()?, max_output, log_capacity).await)
    }

    /// Starts it with lossless streams: it waits whenever the caller does not read. Returns once the process
    /// exists.
    pub fn spawn(self) -> Result<Child> {
        self.spawn_as(None)
    }

    /// Starts it with its output and errors, merged in order, going to a bounded log. It never waits for the
    /// caller. Returns once the process exists.
    pub fn spawn_logged(self) -> Result<LoggedChild> {
        let capacity = self.log_capacity;
        Ok(LoggedChild::new(self.merged().spawn()?, capacity))
    }

    /// Starts it on a terminal whose screen can be read.
    pub fn spawn_terminal(self, size: Size) -> Result<Terminal> {
        self.pty(size).spawn_logged().map(Terminal::new)
    }

    pub(crate) fn merged(self) -> Self {
        if self.stdio[1..] == [Stdio::Piped; 2] { self.stderr(Stdio::Stdout) } else { self }
    }

    pub(crate) fn spawn_as(mut self, session: Option<Arc<kernel::Session>>) -> Result<Child> {
        let variables = self.variables();
        let (executable, args, env) =
            (self.executable(&variables), nul_ended(self.args.drain(..))?, environment(&variables)?);
        let (kernel, cwd, program) =
            (self.kernel.clone(), self.cwd.clone(), self.program.display().to_string());
        let programs = self.programs.clone();
        let (credentials, timeout, cpu_limit) = (self.user.credentials(), self.timeout, self.cpu_time);
        self.connect(None, |stdio| {
            let cwd_bytes = cwd.as_os_str().as_bytes().into();
            let start = Start {
                program: executable,
                programs,
                args,
                env,
                credentials,
                cwd: cwd_bytes,
                stdio,
                timeout,
                cpu_limit,
                session,
            };
            kernel.start(start).map_err(|error| match error {
                StartError::Directory(errno) => Error::Directory { path: cwd, cause: io_error(errno) },
                StartError::Program(Errno::ENOENT) => Error::ProgramNotFound(program),
                StartError::Program(Errno::EAGAIN) => Error::Limit(Limit::Processes),
                StartError::Program(errno) => Error::NotExecutable { program, cause: io_error(errno) },
                StartError::Limit(limit) => Error::Limit(Limit::new(limit)),
                StartError::ShutDown => Error::SandboxDropped,
            })
        })
    }

    /// Makes the pipes and the terminal, has `start` make a job on them, and wraps the host's ends.
    pub(crate) fn connect(
        self,
        session: Option<Arc<kernel::Session>>,
        start: impl FnOnce([Endpoint; 3]) -> Result<Arc<Job>>,
    ) -> Result<Child> {
        let (kernel, [stdin, stdout, stderr]) = (self.kernel, self.stdio);
        if stdin == Stdio::Stdout || stdout == Stdio::Stdout {
            return Err(Error::InvalidInput("only standard error can be sent to standard output".into()));
        }
        let size = self.size.checked()?;
        let master = self
            .stdio
            .contains(&Stdio::Terminal)
            .then(|| Arc::new(kernel.terminal(size, self.user.credentials())));
        let (sink, stdin) = match (stdin, &master) {
            (Stdio::Terminal, Some(master)) => {
                (Some(Sink::Terminal(master.clone())), Endpoint::terminal(master))
            }
            (Stdio::Piped, _) => {
                let (writer, endpoint) = kernel.input_pipe();
                (Some(Sink::Pipe(writer)), endpoint)
            }
            _ => (None, Endpoint::null()),
        };
        // The terminal has one output, which goes with the first stream that is on it.
        let mut screen = master.clone().map(Source::Terminal);
        let mut output = |stdio| match (stdio, &master) {
            (Stdio::Terminal, Some(master)) => (screen.take(), Endpoint::terminal(master)),
            (Stdio::Piped, _) => {
                let (reader, endpoint) = kernel.output_pipe();
                (Some(Source::Pipe(reader)), endpoint)
            }
            _ => (None, Endpoint::null()),
        };
        let (out, stdout) = output(stdout);
        let (err, stderr) = if stderr == Stdio::Stdout { (None, stdout.duplicate()) } else { output(stderr) };

        let handle = Handle::new(kernel, start([stdin, stdout, stderr])?, master, session);
        let [stdout, stderr, echo] =
            [out, err, screen].map(|source| Some(ChildOutput::new(source?, &handle)));
        let mut stdin = sink.map(|sink| ChildStdin::new(sink, &handle));
        if let Some((input, mut stdin)) = self.input.and_then(|input| Some((input, stdin.take()?))) {
            // A command need not read all of its input.
            let feed = async move { _ = stdin.send(&input).await.and(stdin.close().await) };
            handle.kernel.spawn(feed).detach();
        }
        Ok(Child::new(handle, stdin, stdout, stderr, echo))
    }

    fn variables(&self) -> Variables {
        let mut variables = Variables::from_iter(image::environment(self.user, self.home.as_deref()));
        for (name, value) in &self.env {
            match value {
                Some(value) => variables.insert(name.clone(), value.clone()),
                None => variables.remove(name),
            };
        }
        let terminal = if self.stdio.contains(&Stdio::Terminal) { "xterm-256color" } else { "dumb" };
        variables.entry("TERM".into()).or_insert_with(|| terminal.into());
        variables.insert("PWD".into(), self.cwd.components().collect::<PathBuf>().into());
        variables
    }

    /// Where to look for the program.
    fn executable(&self, variables: &Variables) -> Executable {
        if self.is_builtin {
            return Executable::Command(self.program.as_bytes().into());
        }
        if self.program.as_bytes().contains(&b'/') || self.program.is_empty() {
            return Executable::Paths(vec![self.program.as_bytes().into()]);
        }
        let folders =
            std::env::split_paths(variables.get(OsStr::new("PATH")).map_or("/usr/bin".as_ref(), |it| &**it));
        Executable::Paths(
            folders.map(|folder| folder.join(&self.program).into_os_string().into_vec()).collect(),
        )
    }
}

fn environment(variables: &Variables) -> Result<Vec<u8>> {
    if let Some(name) = variables.keys().find(|name| name.is_empty() || name.as_bytes().contains(&b'=')) {
        return Err(Error::InvalidInput(format!("{name:?} cannot be the name of a variable")));
    }
    nul_ended(variables.iter().map(|(name, value)| [&**name, &**value].join("=".as_ref())))
}

fn nul_ended(strings: impl Iterator<Item = OsString>) -> Result<Vec<u8>> {
    let mut list = Vec::new();
    for string in strings {
        if string.as_bytes().contains(&0) {
            return Err(Error::InvalidInput(
                "a script, an argument or a variable cannot hold a NUL byte".into(),
            ));
        }
        list.extend(string.as_bytes());
        list.push(0);
    }
    Ok(list)
}
