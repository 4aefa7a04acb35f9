//! `wc`.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufRead, Seek, SeekFrom};

use command::{Args, Context, Input, OsStrExt, Output, Reader, Result, locale, quote};
use gnu_options::Options;
use unicode_width::UnicodeWidthChar;

gnu_options::options! {
    enum Opt, "[OPTION]... [FILE]...",
        "Count the lines, words and bytes of each FILE. No FILE, or -, means standard input.\n\n\
         The counts are printed in the order of the options above.";
    Lines "-l, --lines" "count newlines";
    Words "-w, --words" "count words";
    Characters "-m, --chars" "count characters";
    Bytes "-c, --bytes" "count bytes";
    Longest "-L, --max-line-length" "find the widest line";
    List "--files0-from=LIST" "count the files whose NUL-terminated names are in LIST";
}

/// One value for each of the first five options.
type Columns<T> = [T; 5];

const LINES: usize = Opt::Lines as usize;
const WORDS: usize = Opt::Words as usize;
const CHARACTERS: usize = Opt::Characters as usize;
const BYTES: usize = Opt::Bytes as usize;
const LONGEST: usize = Opt::Longest as usize;

/// The width of a column when an input's size is unknown.
const STREAM_WIDTH: usize = 7;

/// Counts lines, words and bytes.
pub fn wc(args: Args) -> Result<u8> {
    let (mut parser, mut shown, mut list) = (Opt::parser(args), [false; 5], None);
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::List => list = Some(parser.value()),
            column => shown[column as usize] = true,
        }
    }
    if !shown.contains(&true) {
        (shown[LINES], shown[WORDS], shown[BYTES]) = (true, true, true);
    }
    let operands = parser.operands();
    let unnamed = operands.is_empty() && list.is_none();
    let names = match &list {
        Some(list) => posix_fs::names::read_list(list, &operands)?,
        None => command::or_stdin(operands).into_iter().map(Ok).collect(),
    };
    let single = names.len() == 1 && shown.iter().filter(|&&shown| shown).count() == 1;
    let streamed_list = list.is_some_and(|list| !metadata(&list).is_ok_and(|list| list.is_file()));
    let width = if single || streamed_list {
        1
    } else {
        column_width(&names.iter().flatten().cloned().collect::<Vec<_>>())
    };
    let (mut total, mut status) = ([0; 5], 0);
    for name in &names {
        let open = |name| Some((name, Input::open(name).on(name).inspect_err(|error| error.report()).ok()?));
        let Some((name, input)) = name.as_ref().inspect_err(|error| error.report()).ok().and_then(open)
        else {
            status = 1;
            continue;
        };
        let mut counter = Counter::default();
        let outcome = counter.count(input, &shown).map_err(Into::into);
        status |= crate::status_of(outcome, || {
            quote::if_needed(if unnamed { "standard input".as_ref() } else { &**name })
        })?;
        let quoted = name.as_bytes().contains(&b'\n').then(|| quote::if_needed(name));
        let label = quoted.as_ref().map_or(name.as_bytes(), String::as_bytes);
        print(&counter.counts, &shown, width, (!unnamed).then_some(label))?;
        total[LONGEST] = counter.counts[LONGEST].max(total[LONGEST]);
        (0..LONGEST).for_each(|column| total[column] += counter.counts[column]);
    }
    if names.len() > 1 {
        print(&total, &shown, width, Some(b"total"))?;
    }
    Ok(status)
}

fn metadata(name: &OsString) -> io::Result<fs::Metadata> {
    if name == "-" { Input::stdin().metadata() } else { fs::metadata(name) }
}

/// Wide enough for the total size.
fn column_width(names: &[OsString]) -> usize {
    let (mut size, mut width) = (0, 1);
    for metadata in names.iter().filter_map(|name| metadata(name).ok()) {
        if metadata.is_file() { size += metadata.len() } else { width = STREAM_WIDTH }
    }
    width.max(size.checked_ilog10().unwrap_or(0) as usize + 1)
}

fn print(counts: &Columns<u64>, shown: &Columns<bool>, width: usize, label: Option<&[u8]>) -> Result<()> {
    let (mut out, mut gap) = (Output::stdout(), &b""[..]);
    for (&count, _) in counts.iter().zip(shown).filter(|(_, shown)| **shown) {
        out.put(std::mem::replace(&mut gap, b" "))?;
        out.put_number(count, width)?;
    }
    if let Some(label) = label {
        out.put(gap)?;
        out.put(label)?;
    }
    out.put_byte(b'\n')
}

#[derive(Default)]
struct Counter {
    counts: Columns<u64>,
    in_word: bool,
    column: u64,
}

impl Counter {
    fn count(&mut self, input: Input, shown: &Columns<bool>) -> io::Result<()> {
        let decodes = shown[WORDS] || shown[CHARACTERS] || shown[LONGEST];
        if !decodes && !shown[LINES] && input.metadata()?.is_file() {
            let mut file: &File = &input;
            let start = file.stream_position()?;
            self.counts[BYTES] = file.seek(SeekFrom::End(0))?.saturating_sub(start);
        }
        let (mut reader, utf8) = (Reader::new(input), decodes && locale::is_utf8());
        loop {
            let more = reader.read_more()?;
            let bytes = reader.unread();
            let bytes = if more && utf8 { whole_characters(bytes) } else { bytes };
            self.counts[BYTES] += bytes.len() as u64;
            if shown[LINES] {
                self.counts[LINES] += memchr::memchr_iter(b'\n', bytes).count() as u64;
            }
            if decodes {
                self.scan(bytes, utf8, shown[LONGEST]);
            }
            reader.consume(bytes.len());
            if !more {
                self.end_line();
                return Ok(());
            }
        }
    }

    fn scan(&mut self, bytes: &[u8], utf8: bool, measures: bool) {
        for block in blocks(bytes) {
            if !measures && self.scan_plain(block) {
                continue;
            }
            if utf8 {
                block.utf8_chunks().flat_map(|chunk| chunk.valid().chars()).for_each(|c| self.step(c));
            } else {
                block.iter().for_each(|&byte| self.step(if byte.is_ascii() { byte.into() } else { '\0' }));
            }
        }
    }

    /// Counts a block of nothing but printable ASCII and white space, in loops that the compiler vectorises.
    fn scan_plain(&mut self, block: &[u8]) -> bool {
        let is_plain = |byte: u8| (b' '..=b'~').contains(&byte) | (b'\t'..=b'\r').contains(&byte);
        if !block.iter().fold(true, |plain, &byte| plain & is_plain(byte)) {
            return false;
        }
        let pairs = block.iter().zip(&block[1..]);
        let starts: u8 = pairs.map(|(&before, &byte)| u8::from((before <= b' ') & (byte > b' '))).sum();
        self.counts[WORDS] += u64::from(starts) + u64::from(!self.in_word && block[0] > b' ');
        self.counts[CHARACTERS] += block.len() as u64;
        self.in_word = block[block.len() - 1] > b' ';
        true
    }

    /// Characters that do not print neither start nor end a word.
    #[inline]
    fn step(&mut self, c: char) {
        self.counts[CHARACTERS] += 1;
        match c {
            '\n' | '\r' | '\x0c' => self.end_line(),
            '\t' => self.column += 8 - self.column % 8,
            '\x0b' => {}
            _ if c.is_control() => return,
            _ => self.column += c.width().unwrap_or(0) as u64,
        }
        let in_word = !c.is_whitespace() && c != '\u{2060}';
        self.counts[WORDS] += u64::from(in_word && !self.in_word);
        self.in_word = in_word;
    }

    fn end_line(&mut self) {
        self.counts[LONGEST] = self.counts[LONGEST].max(std::mem::take(&mut self.column));
    }
}

/// Splits text into blocks that cut no character, and are short enough that a byte can count their words.
fn blocks(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    const BLOCK: usize = 257;
    std::iter::from_fn(move || {
        let len = bytes.get(..BLOCK).map_or(bytes.len(), |block| whole_characters(block).len());
        bytes.split_off(..len).filter(|block| !block.is_empty())
    })
}

/// All of `bytes` but a last character that may be incomplete.
fn whole_characters(bytes: &[u8]) -> &[u8] {
    let held = bytes.iter().rev().take(3).position(|&byte| byte >= 0xc0).map_or(0, |back| back + 1);
    &bytes[..bytes.len() - held]
}
