//! Searching one file after another.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use command::{Error, Input, Reader, Result};
use grep_matcher::LineTerminator;
use grep_printer::Stats;
use grep_searcher::{BinaryDetection, Encoding, Searcher, SearcherBuilder};
use ignore::overrides::Override;

use crate::engine::Engine;
use crate::output::{self, Printer};
use crate::settings::{Mode, Settings};
use crate::walk::Subject;
use crate::{failure, rules};

/// The searcher looks this far ahead for a NUL.
const BLOCK: usize = 64 * 1024;

pub struct Search<'a> {
    settings: &'a Settings,
    engine: Engine,
    searcher: Searcher,
    printer: Printer,
    preprocessed: Override,
    /// The searcher's first read is of three bytes, which this saves a call for.
    buffer: Vec<u8>,
    started: Instant,
    stats: Stats,
    matched: bool,
    pub files: u64,
    pub failed: bool,
}

impl<'a> Search<'a> {
    pub fn new(settings: &'a Settings) -> Result<Self> {
        let Settings { matching, reading, .. } = settings;
        if reading.max_count == Some(0)
            || (matching.patterns.as_ref().is_some_and(Vec::is_empty) && !reading.invert)
        {
            return Err(Error::silent(1));
        }
        let terminator = if matching.null_data {
            LineTerminator::byte(0)
        } else if matching.crlf {
            LineTerminator::crlf()
        } else {
            LineTerminator::default()
        };
        let (raw, (before, after)) = (reading.encoding.as_deref() == Some("none"), settings.context());
        let encoding =
            reading.encoding.as_deref().filter(|_| !raw).map(Encoding::new).transpose().map_err(failure)?;
        let searcher = SearcherBuilder::new()
            .line_terminator(terminator)
            .invert_match(reading.invert)
            .line_number(output::shows_line_numbers(settings))
            .multi_line(matching.multiline)
            .before_context(before)
            .after_context(after)
            .passthru(reading.passthru)
            .max_matches(reading.max_count)
            .stop_on_nonmatch(reading.stop_on_nonmatch)
            .encoding(encoding)
            .bom_sniffing(!raw)
            .build();
        Ok(Self {
            settings,
            engine: Engine::new(matching)?,
            searcher,
            printer: Printer::new(settings),
            preprocessed: rules::globs(reading.preprocessor_globs.iter().map(|glob| (&glob[..], false)))?,
            buffer: vec![0; BLOCK],
            started: Instant::now(),
            stats: Stats::new(),
            matched: false,
            files: 0,
            failed: false,
        })
    }

    pub fn file(&mut self, subject: &Subject) -> Result<()> {
        let Settings { matching, reading, .. } = self.settings;
        self.searcher.set_binary_detection(if reading.text || matching.null_data {
            BinaryDetection::none()
        } else if subject.named || reading.binary {
            BinaryDetection::convert(0)
        } else {
            BinaryDetection::quit(0)
        });
        self.files += 1;
        if let Err(error) = self.open_and_search(subject) {
            // A failure to write is a `command::Error`, and ends the command.
            let error = match error.downcast::<Error>() {
                Ok(fatal) => return Err(fatal),
                Err(error) => command::error_text(&error),
            };
            self.failed = true;
            if !self.settings.no_messages {
                command::warn(format_args!("{}: {error}", subject.path.display()));
            }
        }
        let wants_totals = self.settings.stats || self.settings.mode == Mode::Json;
        if self.matched && self.settings.quiet && !wants_totals { Err(Error::silent(0)) } else { Ok(()) }
    }

    fn open_and_search(&mut self, subject: &Subject) -> io::Result<()> {
        let path = &subject.path;
        if subject.named && path == "-" {
            return self.search("<stdin>".as_ref(), &mut Input::stdin());
        }
        let file = File::open(path)?;
        if let Some(command) = self.converter(path) {
            return self.search_converted(path, command, file);
        }
        let mut reader = Reader::with_buffer(file, std::mem::take(&mut self.buffer));
        let result = self.search(path, &mut reader);
        self.buffer = reader.into_buffer();
        result
    }

    /// The command whose output is searched in place of the file.
    fn converter(&self, path: &Path) -> Option<Command> {
        let reading = &self.settings.reading;
        if let Some(program) = &reading.preprocessor
            && !self.preprocessed.matched(path, false).is_ignore()
        {
            let mut command = Command::new(program);
            command.arg(path);
            return Some(command);
        }
        let mut command = Command::new(match reading.decompress.then(|| path.extension())??.to_str()? {
            "gz" | "tgz" => "gzip",
            "bz2" | "tbz2" => "bzip2",
            "xz" | "txz" => "xz",
            "zst" | "zstd" => "zstd",
            _ => return None,
        });
        command.arg("-dc");
        Some(command)
    }

    fn search_converted(&mut self, path: &Path, mut command: Command, file: File) -> io::Result<()> {
        let program = command.get_program().display().to_string();
        let cannot_run =
            |error| io::Error::other(format!("cannot run {program}: {}", command::error_text(&error)));
        let mut child = command.stdin(file).stdout(Stdio::piped()).spawn().map_err(cannot_run)?;
        let result = child.stdout.take().map_or(Ok(()), |mut output| self.search(path, &mut output));
        // A signal is what it gets when the search stops early.
        match child.wait()?.code() {
            Some(status @ 1..) => Err(io::Error::other(format!("{program} failed with status {status}"))),
            _ => result,
        }
    }

    fn search(&mut self, path: &Path, input: &mut dyn Read) -> io::Result<()> {
        let engine = &self.engine;
        let (matched, stats) = match &mut self.printer {
            Printer::Lines(printer) => {
                let mut sink = printer.sink_with_path(engine, path);
                self.searcher.search_reader(engine, input, &mut sink)?;
                (sink.has_match(), sink.stats().cloned())
            }
            Printer::Summary(printer) => {
                let mut sink = printer.sink_with_path(engine, path);
                self.searcher.search_reader(engine, input, &mut sink)?;
                (sink.has_match(), sink.stats().cloned())
            }
            Printer::Json(printer) => {
                let mut sink = printer.sink_with_path(engine, path);
                self.searcher.search_reader(engine, input, &mut sink)?;
                (sink.has_match(), Some(sink.stats().clone()))
            }
        };
        self.matched |= matched;
        self.stats += stats.unwrap_or_default();
        Ok(())
    }

    /// Prints any totals, and says whether something matched.
    pub fn finish(self) -> Result<bool> {
        if self.settings.mode == Mode::Json {
            output::print_json_totals(&self.stats, self.started.elapsed())?;
        } else if self.settings.stats {
            output::print_totals(&self.stats, self.started.elapsed())?;
        }
        Ok(self.matched)
    }
}
