//! `tac`.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::ops::Range;

use command::{Args, Context, Error, Input, Output, Reader, Result, quote};
use gnu_options::Options;
use memchr::memmem;
use posix_regex::{Regex, Syntax};

use crate::Outcome;
use crate::shared::scratch;

gnu_options::options! {
    enum Opt, "[OPTION]... [FILE]...",
        "Print each FILE's lines, last first. No FILE, or -, means standard input.";
    Before "-b, --before" "the separator starts a record rather than ends it";
    Regex "-r, --regex" "the separator is a regular expression";
    Separator "-s, --separator=TEXT" "records are separated by TEXT rather than by a newline";
}

const BLOCK: usize = 128 << 10;
/// A pipe that holds more than this goes by way of a temporary file.
const IN_MEMORY: usize = 8 << 20;

struct Reverser {
    separator: Vec<u8>,
    regex: Option<Regex>,
    before: bool,
}

/// Prints records in reverse.
pub fn tac(args: Args) -> Result<u8> {
    let (mut parser, mut is_regex) = (Opt::parser(args), false);
    let mut reverser = Reverser { separator: vec![b'\n'], regex: None, before: false };
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::Before => reverser.before = true,
            Opt::Regex => is_regex = true,
            Opt::Separator => reverser.separator = parser.bytes(),
        }
    }
    match (is_regex, reverser.separator.is_empty()) {
        (true, true) => return Err(Error::new("separator cannot be empty")),
        (true, false) => {
            let options = posix_regex::Options { syntax: Syntax::Emacs, ..posix_regex::Options::default() };
            let regex = Regex::new(&reverser.separator, options);
            reverser.regex = Some(regex.map_err(|error| Error::new(error.to_string()))?);
        }
        (false, true) => reverser.separator.push(0),
        (false, false) => {}
    }
    let mut status = 0;
    for name in command::or_stdin(parser.operands()) {
        status |= match Input::open(&name) {
            Ok(input) => crate::status_of(reverser.reverse(input), || read_error(&name))?,
            Err(error) => crate::status_of(Err(error.into()), || {
                format!("failed to open {} for reading", quote::always(&name))
            })?,
        };
    }
    Ok(status)
}

fn read_error(name: &OsStr) -> String {
    format!("{}: read error", quote::if_needed(name))
}

impl Reverser {
    fn reverse(&self, input: Input) -> Outcome {
        if input.metadata()?.is_file() {
            let unread = 0..(&*input).seek(SeekFrom::End(0))?;
            return self.print(Some(&input), unread, Vec::new());
        }
        let (mut reader, mut window, mut spill) = (Reader::new(input), Vec::new(), None);
        let mut spilled = 0;
        while let Some(chunk) = reader.chunk()? {
            if window.len() + chunk.len() > IN_MEMORY {
                let file = spill.take().map_or_else(|| scratch::create(None), Ok)?;
                spill.insert(file).write_all(&window).context(|| "write error in a temporary file")?;
                spilled += window.len() as u64;
                window.clear();
            }
            window.extend_from_slice(chunk);
        }
        self.print(spill.as_ref(), 0..spilled, window)
    }

    fn find_last(&self, text: &[u8]) -> Option<Range<usize>> {
        if let Some(regex) = &self.regex {
            // The match that starts last wins, even if a longer one holds it.
            return (0..text.len())
                .rev()
                .find_map(|start| regex.find_at(text, start).filter(|found| found.start == start));
        }
        let at = match self.separator[..] {
            [byte] => memchr::memrchr(byte, text),
            _ => memmem::rfind(text, &self.separator),
        };
        at.map(|at| at..at + self.separator.len())
    }

    /// Prints, from the back, the `unread` part of `file` followed by `window`.
    fn print(&self, file: Option<&File>, mut unread: Range<u64>, mut window: Vec<u8>) -> Outcome {
        let (mut out, mut unsearched) = (Output::stdout(), window.len());
        loop {
            while let Some(found) = self.find_last(&window[..unsearched]) {
                let start = if self.before { found.start } else { found.end };
                out.put(&window[start..])?;
                window.truncate(start);
                unsearched = found.start;
            }
            let Some(mut file) = file.filter(|_| !unread.is_empty()) else { return Ok(out.put(&window)?) };
            // Doubling keeps the work on one long record linear.
            let len = (unread.end - unread.start).min(BLOCK.max(window.len()) as u64) as usize;
            let mut wider = Vec::new();
            wider.try_reserve_exact(len + window.len()).map_err(|_| Error::new("memory exhausted"))?;
            wider.resize(len, 0);
            unread.end -= len as u64;
            file.seek(SeekFrom::Start(unread.end))?;
            file.read_exact(&mut wider)?;
            wider.append(&mut window);
            (window, unsearched) = (wider, unsearched + len);
        }
    }
}
