//! `sort`. Input that does not fit in its share of memory is sorted in parts, which are then merged.

mod arrange;
mod key;
mod merge;
mod options;
mod order;

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::Seek;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use command::{Args, Context, Error, Input, Output, Reader, Result, find_byte, quote};

use arrange::Line;
use merge::{Run, Runs, Writer};
use options::{Settings, Task};

/// Sorts, merges or checks lines.
pub fn sort(args: Args) -> Result<u8> {
    command::set_failure_status(2);
    let settings = Settings::parse(args)?;
    match settings.task {
        Task::Sort => sort_inputs(&settings).map(|()| 0),
        // Sorting gives the same result, and reads one input at a time.
        Task::Merge if !can_open(settings.inputs.len().min(settings.batch) + SPARE_FILES) => {
            sort_inputs(&settings).map(|()| 0)
        }
        Task::Merge => merge_inputs(&settings).map(|()| 0),
        Task::Check { quietly } => check(&settings, quietly),
    }
}

/// What a merge opens besides its inputs: the output and a temporary file, twice each.
const SPARE_FILES: usize = 4;

fn can_open(count: usize) -> bool {
    (0..count).map(|_| File::open("/")).collect::<std::io::Result<Vec<_>>>().is_ok()
}

fn open(name: &OsStr) -> Result<Input> {
    Input::open(name).context(|| format!("cannot read: {}", quote::if_needed(name)))
}

fn read_failed(name: &OsStr) -> String {
    format!("read failed: {}", quote::if_needed(name))
}

/// Overwrites the output, so it must wait until an input of the same name has been read.
fn write_output(settings: &Settings, fill: impl FnOnce(Writer) -> Result<()>) -> Result<()> {
    let Some(name) = &settings.output else { return fill(Writer::new(settings, Output::stdout())) };
    // An input is cut only afterwards, so that it keeps its room on a full disk.
    let output = identity_of(name.as_ref());
    let is_input =
        output.is_some() && settings.inputs.iter().any(|input| identity_of(input.as_ref()) == output);
    let opened = File::options().write(true).create(true).truncate(!is_input).open(name);
    let mut file = opened.context(|| format!("open failed: {}", quote::if_needed(name)))?;
    fill(Writer::new(settings, Output::new(file.try_clone()?)))?;
    if is_input { file.stream_position().and_then(|end| file.set_len(end)).on(name) } else { Ok(()) }
}

fn identity(metadata: fs::Metadata) -> (u64, u64) {
    (metadata.dev(), metadata.ino())
}

/// What tells a regular file from all others.
fn identity_of(path: &Path) -> Option<(u64, u64)> {
    fs::metadata(path).ok().filter(fs::Metadata::is_file).map(identity)
}

/// The lines in memory, each with its terminator.
#[derive(Default)]
struct Part {
    text: Vec<u8>,
    count: usize,
}

impl Part {
    fn size(&self) -> usize {
        self.text.len() + self.count * size_of::<Line>()
    }

    fn add(&mut self, block: &[u8], terminator: u8) -> Result<()> {
        self.text.try_reserve(block.len() + 1).map_err(|_| Error::new("memory exhausted"))?;
        let start = self.text.len();
        self.text.extend_from_slice(block);
        self.text.extend((block.last() != Some(&terminator)).then_some(terminator));
        self.count += memchr::memchr_iter(terminator, &self.text[start..]).count();
        Ok(())
    }

    /// Writes the lines in order, and forgets them.
    fn drain(&mut self, settings: &Settings, mut writer: Writer) -> Result<()> {
        let (mut lines, mut start) = (Vec::new(), 0);
        lines
            .try_reserve_exact(std::mem::take(&mut self.count))
            .map_err(|_| Error::new("memory exhausted"))?;
        while let Some(len) = find_byte(settings.terminator, &self.text[start..]) {
            lines.push(Line::new(start, start + len));
            start += len + 1;
        }
        settings.comparator.sort(&self.text, &mut lines);
        lines.iter().try_for_each(|line| writer.put(line.of(&self.text)))?;
        self.text.clear();
        writer.finish()
    }
}

fn sort_inputs(settings: &Settings) -> Result<()> {
    let (mut part, mut runs) = (Part::default(), Runs::new(settings));
    for name in &settings.inputs {
        let mut reader = Reader::new(open(name)?);
        while let Some(block) = reader.block(settings.terminator).context(|| read_failed(name))? {
            if part.size() > settings.memory {
                runs.push(Run::temporary(settings, |writer| part.drain(settings, writer))?)?;
            }
            part.add(block, settings.terminator)?;
        }
    }
    if runs.is_empty() {
        return write_output(settings, |writer| part.drain(settings, writer));
    }
    runs.push(Run::temporary(settings, |writer| part.drain(settings, writer))?)?;
    drop(part);
    write_output(settings, |writer| runs.merge(writer))
}

fn merge_inputs(settings: &Settings) -> Result<()> {
    let output = settings.output.as_ref().and_then(|name| identity_of(name.as_ref()));
    let mut runs = Runs::new(settings);
    for name in &settings.inputs {
        let mut run = Run { name: name.clone(), input: open(name)?, is_compressed: false };
        if output.is_some() && output == run.input.metadata().ok().map(identity) {
            let mut alone = Runs::new(settings);
            alone.push(run)?;
            run = Run::temporary(settings, |writer| alone.merge(writer))?;
        }
        runs.push(run)?;
    }
    write_output(settings, |writer| runs.merge(writer))
}

fn check(settings: &Settings, quietly: bool) -> Result<u8> {
    let option = if quietly { 'C' } else { 'c' };
    let name = match &settings.inputs[..] {
        [] => return Ok(0),
        [_] if settings.output.is_some() => {
            return Err(Error::new(format!("options '-{option}o' are incompatible")));
        }
        [name] => name,
        [_, extra, ..] => {
            return Err(Error::new(format!(
                "extra operand {} not allowed with -{option}",
                quote::always(extra)
            )));
        }
    };
    let (mut reader, mut previous, mut number) = (Reader::new(open(name)?), Vec::new(), 0u64);
    while let Some(line) = reader.line(settings.terminator).context(|| read_failed(name))? {
        number += 1;
        let ordering = settings.comparator.compare(&previous, line);
        if number > 1 && (ordering.is_gt() || (settings.unique && ordering.is_eq())) {
            if !quietly {
                let (name, line) = (name.display(), String::from_utf8_lossy(line));
                command::warn(format_args!("{name}:{number}: disorder: {line}"));
            }
            return Ok(1);
        }
        line.clone_into(&mut previous);
    }
    Ok(0)
}
