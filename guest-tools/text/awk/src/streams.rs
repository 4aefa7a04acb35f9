//! The files and commands that a program has open, by name.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};

use command::{Input, OsStrExt, Output, Result};
use indexmap::IndexMap;

use crate::array::Array;
use crate::format::DEFAULT_NUMBER_FORMAT;
use crate::records::Source;
use crate::syntax::tree::Mode;
use crate::text::Text;

#[derive(Default)]
pub struct Stream {
    pub reader: Option<Source>,
    pub writer: Option<Output>,
    child: Option<Child>,
    /// Whether its file was closed to free a descriptor, and is to be opened again when it is next used.
    is_parked: bool,
}

pub struct Streams {
    /// Where `print` goes unless it is redirected.
    pub output: Output,
    /// Shared by the main input and `getline < "-"`, so that neither takes the other's records.
    pub stdin: Source,
    open: IndexMap<(Text, Mode), Stream, rustc_hash::FxBuildHasher>,
    /// `ENVIRON`, which commands inherit.
    environment: Array,
}

pub fn is_stdin(name: &[u8]) -> bool {
    name == b"-" || name == b"/dev/stdin"
}

fn file(descriptor: impl Into<OwnedFd>) -> File {
    descriptor.into().into()
}

/// As gawk reports it.
fn status_number(status: ExitStatus) -> i32 {
    status.code().or(status.signal().map(|signal| 256 + signal)).unwrap_or(-1)
}

impl Streams {
    pub fn new(environment: Array) -> Self {
        let stdin = Source::new(Input::stdin());
        Self { output: Output::stdout(), stdin, open: IndexMap::default(), environment }
    }

    /// The stream of that name, which is opened on first use.
    pub fn get(&mut self, name: &Text, mode: Mode) -> io::Result<&mut Stream> {
        let key = (name.clone(), if mode == Mode::Append { Mode::Write } else { mode });
        let index = match self.open.get_index_of(&key) {
            Some(index) if !self.open[index].is_parked => index,
            found => {
                let stream = self.start_with_room(name, if found.is_some() { Mode::Append } else { mode })?;
                self.open.insert_full(key, stream).0
            }
        };
        Ok(&mut self.open[index])
    }

    /// A program may write to more files than can be open at once.
    fn start_with_room(&mut self, name: &[u8], mode: Mode) -> io::Result<Stream> {
        loop {
            let error = match self.start(name, mode) {
                Err(error) if error.raw_os_error() == Some(libc::EMFILE) => error,
                started => return started,
            };
            let can_park = |((name, mode), stream): &(&(Text, Mode), &mut Stream)| {
                *mode == Mode::Write
                    && !stream.is_parked
                    && command::path(name).is_file()
                    && !name.starts_with(b"/dev/")
            };
            let (_, stream) = self.open.iter_mut().rfind(can_park).ok_or(error)?;
            stream.close_writer().map_err(io::Error::other)?;
            stream.is_parked = true;
        }
    }

    fn start(&mut self, name: &[u8], mode: Mode) -> io::Result<Stream> {
        let mut stream = Stream::default();
        match mode {
            Mode::Read => stream.reader = Some(Source::new(Input::open(OsStr::from_bytes(name))?)),
            Mode::Write | Mode::Append => stream.writer = Some(open_output(name, mode == Mode::Append)?),
            Mode::FromCommand | Mode::ToCommand | Mode::Coprocess => {
                let mut command = self.command(name)?;
                if mode != Mode::FromCommand {
                    command.stdin(Stdio::piped());
                }
                if mode != Mode::ToCommand {
                    command.stdout(Stdio::piped());
                }
                let mut child = command.spawn()?;
                stream.reader = child.stdout.take().map(|pipe| Source::new(file(pipe).into()));
                stream.writer = child.stdin.take().map(|pipe| Output::new(file(pipe)));
                stream.child = Some(child);
            }
        }
        Ok(stream)
    }

    /// Prepares a command, which must see all that has been written so far.
    fn command(&mut self, script: &[u8]) -> io::Result<Command> {
        self.flush_all().map_err(|error| io::Error::other(error.to_string()))?;
        let mut command = Command::new("/bin/sh");
        command.arg0("sh").arg("-c").arg(OsStr::from_bytes(script)).env_clear();
        for key in self.environment.keys() {
            let value = self.environment.get(&key).unwrap_or_default().text(DEFAULT_NUMBER_FORMAT.as_bytes());
            command.env(OsStr::from_bytes(&key.text()), OsStr::from_bytes(&value));
        }
        Ok(command)
    }

    pub fn system(&mut self, script: &[u8]) -> io::Result<i32> {
        self.command(script)?.status().map(status_number)
    }

    pub fn flush_all(&mut self) -> Result<()> {
        self.output.flush()?;
        self.open.values_mut().filter_map(|stream| stream.writer.as_mut()).try_for_each(Output::flush)
    }

    pub fn has_coprocess(&self, name: &Text) -> bool {
        self.open.contains_key(&(name.clone(), Mode::Coprocess))
    }

    /// Returns false if no such output is open.
    pub fn flush(&mut self, name: &Text) -> Result<bool> {
        for mode in [Mode::Write, Mode::ToCommand, Mode::Coprocess] {
            match self.open.get_mut(&(name.clone(), mode)) {
                Some(Stream { writer: Some(writer), .. }) => return writer.flush().map(|()| true),
                Some(Stream { is_parked: true, .. }) => return Ok(true),
                _ => {}
            }
        }
        Output::stdout().flush()?;
        Ok(matches!(&name[..], b"/dev/stdout" | b"/dev/stderr"))
    }

    /// Returns the exit status, or nothing if no such stream is open. Of a coprocess, `end` may name one
    /// direction to close: `to` or `from`.
    pub fn close(&mut self, name: &Text, end: &[u8]) -> Result<Option<i32>> {
        let modes = [Mode::Write, Mode::Read, Mode::ToCommand, Mode::FromCommand, Mode::Coprocess];
        let find = |mode| Some((self.open.get_index_of(&(name.clone(), mode))?, mode));
        let Some((index, mode)) = modes.into_iter().filter_map(find).max_by_key(|found| found.0) else {
            return Ok(None);
        };
        let stream = &mut self.open[index];
        if mode == Mode::Coprocess && stream.reader.is_some() && stream.writer.is_some() {
            match end {
                b"to" => return stream.close_writer().map(|()| Some(0)),
                b"from" => return Ok(stream.reader.take().map(|_| 0)),
                _ => {}
            }
        }
        if stream.child.is_some() {
            self.output.flush()?;
        }
        self.open.shift_remove_index(index).map(|(_, stream)| stream.close()).transpose()
    }

    /// Closes the newest stream first and standard output last, which is the order of gawk's output.
    pub fn close_all(&mut self) -> Result<()> {
        while let Some((_, stream)) = self.open.pop() {
            stream.close()?;
        }
        self.output.flush()
    }
}

impl Stream {
    fn close_writer(&mut self) -> Result<()> {
        self.writer.take().map_or(Ok(()), |mut writer| writer.flush())
    }

    fn close(mut self) -> Result<i32> {
        self.close_writer()?;
        self.reader = None;
        Ok(self.child.map_or(Ok(0), |mut child| child.wait().map(status_number))?)
    }
}

fn open_output(name: &[u8], append: bool) -> io::Result<Output> {
    match name {
        b"/dev/stdout" | b"/dev/fd/1" | b"-" => Ok(Output::stdout()),
        b"/dev/stderr" | b"/dev/fd/2" => Ok(Output::new(file(io::stderr().as_fd().try_clone_to_owned()?))),
        _ => {
            // Opening a descriptor anew must not cut short the file behind it.
            let append = append || name.starts_with(b"/dev/fd/");
            let mut options = File::options();
            options.create(true).write(true).append(append).truncate(!append);
            options.open(command::path(name)).map(Output::new)
        }
    }
}

/// Whether each `print` to this name must appear at once.
pub fn is_unbuffered(name: &[u8]) -> bool {
    matches!(name, b"/dev/stderr" | b"/dev/fd/2" | b"/dev/tty")
}
