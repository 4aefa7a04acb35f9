//! Merging sorted runs, and writing sorted lines.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Seek};
use std::os::fd::OwnedFd;
use std::process::{Child, Command};

use command::{Context, Error, Input, Output, Reader, Result, quote};

use super::options::Settings;
use crate::shared::scratch;

/// Writes lines that come in order, without the repeats if that was asked for.
pub struct Writer<'a> {
    settings: &'a Settings,
    out: Output,
    previous: Option<Vec<u8>>,
}

impl<'a> Writer<'a> {
    pub fn new(settings: &'a Settings, out: Output) -> Self {
        Self { settings, out, previous: None }
    }

    #[inline]
    pub fn put(&mut self, line: &[u8]) -> Result<()> {
        if self.settings.unique {
            if self
                .previous
                .as_ref()
                .is_some_and(|previous| self.settings.comparator.compare(previous, line).is_eq())
            {
                return Ok(());
            }
            line.clone_into(self.previous.get_or_insert_default());
        }
        self.out.put_record(line, self.settings.terminator)
    }

    pub fn finish(mut self) -> Result<()> {
        self.out.flush()
    }
}

/// Sorted lines in a file.
pub struct Run {
    pub name: OsString,
    pub input: Input,
    pub is_compressed: bool,
}

impl Run {
    /// A temporary file of what `fill` writes.
    pub fn temporary(settings: &Settings, fill: impl FnOnce(Writer) -> Result<()>) -> Result<Self> {
        let mut file: File = scratch::create(settings.temporary.as_deref())?;
        match &settings.compressor {
            None => fill(Writer::new(settings, Output::new(file.try_clone()?)))?,
            Some(program) => {
                let (theirs, ours) = io::pipe()?;
                let child = start(Command::new(program).stdin(theirs).stdout(file.try_clone()?))?;
                fill(Writer::new(settings, Output::to(Box::new(ours))))?;
                finish(child)?;
            }
        }
        file.rewind()?;
        Ok(Self {
            name: "temporary file".into(),
            input: file.into(),
            is_compressed: settings.compressor.is_some(),
        })
    }

    /// Its lines, and the process that expands them if there is one.
    fn open(self, settings: &Settings) -> Result<(Reader, Option<Child>)> {
        let Some(program) = settings.compressor.as_ref().filter(|_| self.is_compressed) else {
            return Ok((Reader::new(self.input), None));
        };
        let (ours, theirs) = io::pipe()?;
        let child = start(Command::new(program).arg("-d").stdin(self.input.try_clone()?).stdout(theirs))?;
        Ok((Reader::new(File::from(OwnedFd::from(ours)).into()), Some(child)))
    }
}

fn start(command: &mut Command) -> Result<Child> {
    // If this is ignored, no child leaves a status.
    #[cfg(target_arch = "wasm32")]
    let _ = command::sys::signal::set(command::sys::Signal::CHLD, command::sys::Disposition::Default);
    command
        .spawn()
        .context(|| format!("couldn't execute compress program {}", quote::always(command.get_program())))
}

fn finish(mut child: Child) -> Result<()> {
    if child.wait()?.success() {
        Ok(())
    } else {
        Err(Error::new("the compress program terminated abnormally"))
    }
}

/// Runs in the order of their lines in the input, of which few are open at once.
pub struct Runs<'a> {
    settings: &'a Settings,
    /// Each with how often its lines have been merged, which never rises along the list.
    runs: Vec<(Run, usize)>,
}

impl<'a> Runs<'a> {
    pub fn new(settings: &'a Settings) -> Self {
        Self { settings, runs: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// Adds a run. A full batch of runs of one generation becomes one run of the next.
    pub fn push(&mut self, run: Run) -> Result<()> {
        self.runs.push((run, 0));
        while let Some(start) = self.runs.len().checked_sub(self.settings.batch)
            && let [(_, generation), .., (_, last)] = self.runs[start..]
            && generation == last
        {
            let batch = Self { settings: self.settings, runs: self.runs.split_off(start) };
            self.runs.push((Run::temporary(self.settings, |writer| batch.merge(writer))?, generation + 1));
        }
        Ok(())
    }

    pub fn merge(self, mut writer: Writer) -> Result<()> {
        // Kept so that the least line is last, and of equal lines that of the earliest run.
        let mut heads = Vec::<Box<Head>>::new();
        let mut unread = self.runs.into_iter().enumerate().map(|(index, (run, _))| {
            let name = run.name.clone();
            let (reader, expander) = run.open(self.settings)?;
            Result::Ok(Box::new(Head { index, name, reader, expander, line: Vec::new() }))
        });
        loop {
            let mut head = match unread.next() {
                Some(head) => head?,
                None => {
                    let Some(head) = heads.pop() else { return writer.finish() };
                    writer.put(&head.line)?;
                    head
                }
            };
            if head.advance(self.settings.terminator)? {
                let compare = |other: &Head| self.settings.comparator.compare(&other.line, &head.line);
                let at =
                    heads.partition_point(|other| compare(other).then(other.index.cmp(&head.index)).is_gt());
                heads.insert(at, head);
            }
        }
    }
}

/// A run being merged, and its first line that is not yet written.
struct Head {
    index: usize,
    name: OsString,
    reader: Reader,
    expander: Option<Child>,
    line: Vec<u8>,
}

impl Head {
    fn advance(&mut self, terminator: u8) -> Result<bool> {
        let line = self.reader.line(terminator).context(|| super::read_failed(&self.name))?;
        self.line.clear();
        command::append(&mut self.line, line.unwrap_or_default());
        self.expander.take_if(|_| line.is_none()).map_or(Ok(()), finish)?;
        Ok(line.is_some())
    }
}
