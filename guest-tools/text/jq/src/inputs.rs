//! The program's inputs: JSON texts or lines, from files or standard input.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::fs::File;
use std::path::Path;

use command::{Input, Reader};

use crate::json::Parser;
use crate::value::Value;

/// How input is read.
#[derive(Clone, Copy, Default)]
pub struct Format {
    pub raw: bool,
    pub slurp: bool,
    pub stream: bool,
    /// A syntax error becomes the last event of the stream.
    pub stream_errors: bool,
    pub sequence: bool,
}

pub struct Inputs {
    format: Format,
    waiting: VecDeque<OsString>,
    /// The file last opened, which messages still name after it has ended.
    current: Option<(String, Parser<Input>)>,
    is_finished: bool,
    pub has_unreadable_file: bool,
}

/// All the JSON texts in a file.
pub fn slurp_file(path: &Path) -> Result<Value, String> {
    let file = File::open(path)
        .map_err(|error| format!("Could not open {}: {}", path.display(), command::error_text(&error)))?;
    let mut parser = Parser::new(Reader::new(file));
    std::iter::from_fn(|| parser.value().transpose()).collect()
}

impl Inputs {
    pub fn new(files: Vec<OsString>, format: Format) -> Self {
        let waiting = command::or_stdin(files).into();
        Self { format, waiting, current: None, is_finished: false, has_unreadable_file: false }
    }

    pub fn file_name(&self) -> Option<&str> {
        self.current.as_ref().map(|(name, _)| name.as_str())
    }

    /// How many whole lines have been read, counting the one on which the last JSON text ended.
    pub fn line(&self) -> usize {
        let Some((_, Parser { lexer, .. })) = &self.current else { return 0 };
        lexer.lines + usize::from(!self.format.raw && lexer.reader.unread().contains(&b'\n'))
    }

    /// Where the input is, for a message.
    pub fn position(&self) -> String {
        self.file_name().map_or("<unknown>".into(), |name| format!("{name}:{}", self.line()))
    }

    /// After an error there is no more input.
    pub fn next(&mut self) -> Result<Option<Value>, String> {
        if self.is_finished {
            return Ok(None);
        }
        self.is_finished = self.format.slurp;
        let next = match self.format {
            Format { slurp: false, .. } => self.next_item(),
            Format { raw: false, .. } => {
                std::iter::from_fn(|| self.next_item().transpose()).collect::<Result<_, _>>().map(Some)
            }
            Format { raw: true, .. } => {
                let mut text = String::new();
                while let Some(line) = self.next_item()? {
                    text += &line.to_text();
                }
                Ok(Some(text.into()))
            }
        };
        self.is_finished |= next.is_err();
        next
    }

    fn next_item(&mut self) -> Result<Option<Value>, String> {
        loop {
            if let Some(item) = self.read_current()? {
                return Ok(Some(item));
            }
            let Some(name) = self.waiting.pop_front() else { return Ok(None) };
            match Input::open(&name) {
                Ok(input) => {
                    let name = if input.is_stdin() { "<stdin>".into() } else { name.display().to_string() };
                    let mut parser = Parser::new(Reader::new(input));
                    parser.lexer.is_sequence = self.format.sequence;
                    self.current = Some((name, parser));
                }
                Err(error) => {
                    command::warn(format_args!(
                        "error: Could not open file {}: {}",
                        name.display(),
                        command::error_text(&error)
                    ));
                    self.has_unreadable_file = true;
                }
            }
        }
    }

    fn read_current(&mut self) -> Result<Option<Value>, String> {
        let Some((_, parser)) = &mut self.current else { return Ok(None) };
        if self.format.raw {
            let Some(line) =
                parser.lexer.reader.record(b'\n').map_err(|error| command::error_text(&error))?
            else {
                return Ok(None);
            };
            let is_ended = usize::from(line.ends_with(b"\n"));
            parser.lexer.lines += is_ended;
            return Ok(Some(Value::lossy(if self.format.slurp {
                line
            } else {
                &line[..line.len() - is_ended]
            })));
        }
        loop {
            match if self.format.stream { parser.stream_event() } else { parser.value() } {
                Err(why) if self.format.stream_errors => {
                    self.is_finished = true;
                    return Ok(Some(vec![why.into(), parser.path.clone().into()].into()));
                }
                // A failing read would fail again, so only an error that has a position is passed over.
                Err(why) if self.format.sequence && why.contains(" at line ") => {
                    command::warn(format_args!("ignoring parse error: {why}"));
                    parser.recover();
                }
                outcome => return outcome,
            }
        }
    }
}
