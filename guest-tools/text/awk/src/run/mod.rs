//! The interpreter's state, and the order in which a program's parts run.

mod builtins;
mod call;
mod expression;
mod input;
mod misuse;
mod sort;
mod special;
mod statement;
mod strings;
mod tables;
mod time;
mod variables;

use std::cell::RefCell;
use std::fmt::Display;
use std::ops::Range;
use std::rc::Rc;

use command::Error;
use posix_regex::Regex;
use rustc_hash::FxHashMap;

use crate::Settings;
use crate::array::Array;
use crate::fields::Record;
use crate::records::Terminator;
use crate::streams::Streams;
use crate::syntax::tree::{Block, Position, Program, Special};
use crate::text::{Encoding, Text};
use crate::value::Value;

/// Why the running rule ends early. These pass through function calls.
enum Stop {
    Next,
    NextFile,
    Exit,
    Fatal(Error),
    Misuse(Box<misuse::Misuse>),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Fatal(error)
    }
}

type Run<T> = Result<T, Stop>;

pub struct Interpreter<'p> {
    program: &'p Program,
    settings: Settings,
    /// The statement being run, for messages.
    position: Option<Position>,
    exit_status: u8,

    /// The globals, then the parameters of each active call.
    slots: Vec<Value>,
    frame: call::Frame,
    returned: Value,
    open_ranges: Vec<bool>,

    record: Record,
    input: input::MainInput,
    streams: Streams,

    // Copies of special variables, in the form in which they are used.
    terminator: Terminator,
    /// Whichever of `FS`, `FPAT` and `FIELDWIDTHS` was assigned last.
    split_by: Special,
    field_separator: Text,
    record_separator: Text,
    subscript_separator: Text,
    conversion_format: Text,
    output_format: Text,
    ignore_case: bool,

    /// The program's regular expression constants.
    regexes: Vec<Rc<Regex>>,
    /// Regular expressions that were made from strings.
    regex_cache: FxHashMap<Text, Rc<Regex>>,
    /// The warnings that are given only once, and have been.
    warned: RefCell<Vec<String>>,
    seed: f64,
    random: fastrand::Rng,

    /// Strings under construction, used as a stack: each user takes off again what it has added.
    scratch: Vec<u8>,
    /// Likewise for the arguments of `printf`.
    operands: Vec<Value>,
    spans: Vec<Range<usize>>,
}

impl<'p> Interpreter<'p> {
    pub(crate) fn new(program: &'p Program, settings: Settings) -> command::Result<Self> {
        let environment = Array::default();
        let mut interpreter = Self {
            program,
            position: None,
            exit_status: 0,
            slots: vec![Value::Unset; program.globals.len()],
            frame: call::Frame::default(),
            returned: Value::Unset,
            open_ranges: vec![false; program.range_count],
            record: Record::new(settings.encoding),
            input: input::MainInput::default(),
            streams: Streams::new(environment.clone()),
            terminator: Terminator::Byte(b'\n'),
            split_by: Special::FieldSeparator,
            field_separator: Text::EMPTY,
            record_separator: Text::EMPTY,
            subscript_separator: Text::EMPTY,
            conversion_format: Text::EMPTY,
            output_format: Text::EMPTY,
            ignore_case: false,
            regexes: Vec::new(),
            regex_cache: FxHashMap::default(),
            warned: RefCell::default(),
            seed: 1.0,
            random: fastrand::Rng::with_seed(1),
            scratch: Vec::new(),
            operands: Vec::new(),
            spans: Vec::new(),
            settings,
        };
        let outcome = interpreter.initialize(environment);
        settle(outcome).map(|()| interpreter)
    }

    /// Runs the program, and returns its exit status.
    pub fn run(mut self) -> command::Result<u8> {
        let outcome = self.run_parts();
        self.abandon_editing();
        let closed = self.streams.close_all();
        let status = self.exit_status;
        // The process is about to end, so freeing every element of every array would be wasted time.
        std::mem::forget(self);
        outcome.and(closed).map(|()| status)
    }

    fn run_parts(&mut self) -> command::Result<()> {
        let program = self.program;
        let mut outcome = self.execute_rules("BEGIN", &program.begin);
        if outcome.is_ok() && program.reads_input {
            outcome = self.run_rules();
        }
        settle(outcome)?;
        let outcome = self.finish_editing().and_then(|()| self.execute_rules("END", &program.end));
        settle(outcome)
    }

    fn run_rules(&mut self) -> Run<()> {
        while self.next_record(None)? {
            match self.execute(&self.program.rules) {
                Ok(_) => continue,
                Err(Stop::Next) => {}
                Err(Stop::NextFile) => self.end_file()?,
                Err(stop) => return Err(stop),
            }
            self.scratch.clear();
            self.operands.clear();
        }
        Ok(())
    }

    /// Runs the rules of a `kind` such as `BEGIN`, which have no record to leave.
    fn execute_rules(&mut self, kind: &str, rules: &Block) -> Run<()> {
        let keyword = match self.execute(rules) {
            Err(Stop::Next) => "next",
            Err(Stop::NextFile) if kind != "BEGINFILE" => "nextfile",
            outcome => return outcome.map(drop),
        };
        Err(self.fatal(format_args!("`{keyword}' cannot be called from a `{kind}' rule")))
    }

    fn encoding(&self) -> Encoding {
        self.settings.encoding
    }

    /// The start of a message: where the program is, and where the input is.
    fn context(&self) -> String {
        let Some(position) = self.position else { return String::new() };
        let place = self.program.locate(position);
        let record = self.slots[Special::FileRecordNumber as usize].number();
        let file = self.text_of(Special::FileName);
        if record > 0.0 { format!("{place} (FILENAME={file} FNR={record}) ") } else { place + " " }
    }

    #[cold]
    fn fatal(&self, message: impl Display) -> Stop {
        Error::new(format!("{}fatal: {message}", self.context())).into()
    }

    #[cold]
    fn warn(&self, message: impl Display) {
        command::warn(format_args!("{}warning: {message}", self.context()));
    }

    #[cold]
    fn warn_once(&self, message: String) {
        if !self.warned.borrow().contains(&message) {
            self.warn(&message);
            self.warned.borrow_mut().push(message);
        }
    }
}

fn settle(outcome: Run<()>) -> command::Result<()> {
    match outcome {
        Err(Stop::Fatal(error)) => Err(error),
        Err(Stop::Misuse(misuse)) => Err((*misuse).into()),
        _ => Ok(()),
    }
}
