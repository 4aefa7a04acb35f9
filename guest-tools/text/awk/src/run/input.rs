//! The main input, which is the files named in `ARGV`, and `getline`.

use std::ffi::OsStr;
use std::fs;
use std::io;
use std::os::unix::fs::MetadataExt;

use command::{Context, Input, OsStrExt, Output};
use posix_fs::draft::Draft;

use super::{Interpreter, Run, Stop};
use crate::number;
use crate::records::Source;
use crate::streams::{self, Stream};
use crate::syntax::tree::{Mode, Place, Redirect, Special};
use crate::text::Text;
use crate::value::Value;

#[derive(Default)]
pub struct MainInput {
    current: Current,
    /// The index in `ARGV` of the last operand taken.
    argument: usize,
    /// Standard input is read if no operand names a file.
    has_had_file: bool,
    /// When editing in place: the new contents, and the file that they replace.
    edit: Option<(Draft, Text)>,
    pub backup_suffix: Text,
    /// How many elements `PROCINFO` starts with.
    pub plain_settings: usize,
}

#[derive(Default)]
enum Current {
    #[default]
    BetweenFiles,
    Stdin,
    File(Source),
}

impl Interpreter<'_> {
    /// Reads from the main input into `target`, or else into `$0`. Returns false at the end.
    #[inline]
    pub(super) fn next_record(&mut self, mut target: Option<&mut Text>) -> Run<bool> {
        loop {
            let reader = match &mut self.input.current {
                Current::File(reader) => reader,
                Current::Stdin => &mut self.streams.stdin,
                Current::BetweenFiles => match self.next_file()? {
                    true => continue,
                    false => return Ok(false),
                },
            };
            let mut ending = Text::EMPTY;
            let outcome = self.terminator.read(reader, &mut ending, |bytes| match &mut target {
                Some(target) => target.set(bytes),
                None => self.record.replace().set(bytes),
            });
            match outcome {
                Ok(true) => {
                    *self.special(Special::RecordTerminator) = Value::String(ending);
                    self.count(Special::RecordNumber);
                    self.count(Special::FileRecordNumber);
                    return Ok(true);
                }
                Ok(false) => self.end_file()?,
                Err(error) => {
                    let (name, why) = (self.text_of(Special::FileName), command::error_text(&error));
                    return Err(self.fatal(format_args!("error reading input file `{name}': {why}")));
                }
            }
        }
    }

    #[inline]
    fn count(&mut self, counter: Special) {
        match self.special(counter) {
            Value::Number(count) => *count += 1.0,
            other => *other = Value::Number(other.number() + 1.0),
        }
    }

    /// Goes on to the next operand that names a file. Returns false if there is none.
    #[inline(never)]
    fn next_file(&mut self) -> Run<bool> {
        while ((self.input.argument + 1) as f64) < self.special(Special::ArgumentCount).number() {
            self.input.argument += 1;
            let operand = self.element_of(Special::Arguments, self.input.argument).unwrap_or_default();
            if operand.is_empty() || self.settings.operands_assign && self.assign_argument(&operand)? {
                continue;
            }
            *self.special(Special::ArgumentIndex) = self.input.argument.into();
            return self.begin_file(operand).map(|()| true);
        }
        if self.input.has_had_file { Ok(false) } else { self.begin_file("-".into()).map(|()| true) }
    }

    fn begin_file(&mut self, name: Text) -> Run<()> {
        self.input.has_had_file = true;
        let opened = open(&name);
        *self.special(Special::FileName) = Value::Input(name.clone());
        *self.special(Special::FileRecordNumber) = Value::Number(0.0);
        self.set_error(opened.as_ref().err());
        if self.settings.in_place && matches!(opened, Ok(Current::File(_))) {
            self.start_editing(&name)?;
        }
        let position = self.position;
        match self.execute_rules("BEGINFILE", &self.program.begin_file) {
            Err(Stop::NextFile) => {
                self.abandon_editing();
                return Ok(());
            }
            outcome => outcome?,
        };
        self.position = None;
        match opened {
            Ok(current) => self.input.current = current,
            Err(error) if error.kind() == io::ErrorKind::IsADirectory => {
                self.warn(format_args!("command line argument `{name}' is a directory: skipped"));
            }
            Err(error) => {
                let why = command::error_text(&error);
                return Err(self.fatal(format_args!("cannot open file `{name}' for reading: {why}")));
            }
        }
        self.position = position;
        Ok(())
    }

    #[inline(never)]
    pub(super) fn end_file(&mut self) -> Run<()> {
        self.input.current = Current::BetweenFiles;
        self.execute_rules("ENDFILE", &self.program.end_file)?;
        self.finish_editing()
    }

    fn start_editing(&mut self, name: &Text) -> Run<()> {
        let path = command::path(name);
        let draft = Draft::editing(path, fs::metadata(path).on(path)?.mode(), None).on(path)?;
        self.streams.output = draft.output();
        self.input.edit = Some((draft, name.clone()));
        Ok(())
    }

    pub(super) fn finish_editing(&mut self) -> Run<()> {
        let Some((draft, name)) = self.input.edit.take() else { return Ok(()) };
        std::mem::replace(&mut self.streams.output, Output::stdout()).flush()?;
        let backup = [&name[..], &self.input.backup_suffix].concat();
        let backup = (!self.input.backup_suffix.is_empty()).then(|| command::path(&backup));
        Ok(draft.commit(backup).on(command::path(&name))?)
    }

    /// Leaves the file that is being edited as it was.
    pub(super) fn abandon_editing(&mut self) {
        if self.input.edit.take().is_some() {
            self.streams.output = Output::stdout();
        }
    }

    pub(super) fn set_error(&mut self, error: Option<&io::Error>) {
        *self.special(Special::LastError) =
            error.map(command::error_text).unwrap_or_default().as_str().into();
        if let Value::Array(process) = self.special(Special::ProcessInfo) {
            process.set("errno", error.map_or(0, linux_number).into());
        }
    }

    #[inline(never)]
    pub(super) fn getline(&mut self, place: Option<&Place>, source: Option<&Redirect>) -> Run<f64> {
        let mut text = Text::EMPTY;
        let name = source.map(|source| self.stream_name(source)).transpose()?;
        // A subscript has its effects whether or not there is a record.
        let location = place.map(|place| self.locate(place)).transpose()?;
        let outcome = match source.zip(name) {
            None => Ok(self.next_record(Some(&mut text))?),
            Some((source, name)) => match self.read_stream(&name, source.mode, &mut text) {
                Err(error)
                    if error.kind() == io::ErrorKind::TimedOut
                        && self.stream_setting(&name, "RETRY").is_some() =>
                {
                    return Ok(-2.0);
                }
                Err(error)
                    if error.kind() == io::ErrorKind::NotConnected
                        && self.stream_setting(&name, "NONFATAL").is_none() =>
                {
                    return Err(self.fatal("getline: attempt to read from closed read end of two-way pipe"));
                }
                outcome => outcome,
            },
        };
        match (&outcome, place.zip(location)) {
            (Ok(true), Some((place, location))) => self.store(place, location, Value::Input(text))?,
            (Ok(true), None) => *self.record.replace() = text,
            (Ok(false), _) => {}
            (Err(error), _) => self.set_error(Some(error)),
        }
        Ok(outcome.map_or(-1.0, f64::from))
    }

    /// How many milliseconds a read from a stream may wait.
    fn patience(&self, name: &Text) -> Option<i32> {
        // Most programs add nothing to `PROCINFO`, and this is asked for each record.
        let Value::Array(process) = &self.slots[Special::ProcessInfo as usize] else { return None };
        let setting = (process.len() != self.input.plain_settings)
            .then(|| self.stream_setting(name, "READ_TIMEOUT"))??;
        Some(number::parse(&setting).0 as i32).filter(|&milliseconds| milliseconds > 0)
    }

    fn read_stream(&mut self, name: &Text, mode: Mode, text: &mut Text) -> io::Result<bool> {
        let patience = self.patience(name);
        let reader = if mode == Mode::Read && streams::is_stdin(name) {
            &mut self.streams.stdin
        } else {
            let Stream { reader, writer, .. } = self.streams.get(name, mode)?;
            writer.as_mut().map_or(Ok(()), io::Write::flush)?;
            reader
                .as_mut()
                .ok_or_else(|| io::Error::new(io::ErrorKind::NotConnected, "Bad file descriptor"))?
        };
        patience.map_or(Ok(()), |milliseconds| reader.wait(milliseconds))?;
        let mut ending = Text::EMPTY;
        let found = self.terminator.read(reader, &mut ending, |bytes| text.set(bytes))?;
        if found {
            *self.special(Special::RecordTerminator) = Value::String(ending);
        }
        Ok(found)
    }
}

fn open(name: &[u8]) -> io::Result<Current> {
    if streams::is_stdin(name) {
        return Ok(Current::Stdin);
    }
    let input = Input::open(OsStr::from_bytes(name))?;
    if input.metadata()?.is_dir() {
        return Err(io::Error::new(io::ErrorKind::IsADirectory, "Is a directory"));
    }
    Ok(Current::File(Source::new(input)))
}

/// The `errno` that Linux has for an error.
fn linux_number(error: &io::Error) -> usize {
    match error.kind() {
        io::ErrorKind::NotFound => 2,
        io::ErrorKind::NotConnected => 9,
        io::ErrorKind::PermissionDenied => 13,
        io::ErrorKind::NotADirectory => 20,
        io::ErrorKind::IsADirectory => 21,
        io::ErrorKind::StorageFull => 28,
        io::ErrorKind::BrokenPipe => 32,
        io::ErrorKind::TimedOut => 110,
        _ => 5,
    }
}
