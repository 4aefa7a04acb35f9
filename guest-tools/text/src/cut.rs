//! `cut`. Like GNU's, it takes a character to be a byte.

use std::ops::Range;

use command::{Args, Error, Output, Reader, Result, append, find_byte};
use gnu_options::Options;

use crate::shared::positions;
use crate::{Outcome, each_input};

gnu_options::options! {
    enum Opt, "OPTION... [FILE]...",
        "Print chosen parts of each line. No FILE, or -, means standard input.\n\n\
         LIST is a comma-separated list of N, N-, -M and N-M, counted from 1.";
    Bytes "-b, --bytes=LIST" "choose these bytes";
    Characters "-c, --characters=LIST" "the same as -b";
    Delimiter "-d, --delimiter=BYTE" "fields are separated by BYTE rather than by a tab";
    Fields "-f, --fields=LIST" "choose these fields";
    Complement "--complement" "choose everything else instead";
    OnlyDelimited "-s, --only-delimited" "leave out lines that have no delimiter";
    OutputDelimiter "--output-delimiter=TEXT" "put TEXT between the chosen parts";
    Zero "-z, --zero-terminated" "lines end with NUL";
    Ignored "-n" "";
}

struct Cutter {
    /// Sorted, disjoint, and counted from 0.
    ranges: Vec<Range<usize>>,
    /// `None` when cutting bytes.
    delimiter: Option<u8>,
    joiner: Vec<u8>,
    only_delimited: bool,
    terminator: u8,
}

/// Prints parts of lines.
pub fn cut(args: Args) -> Result<u8> {
    let mut parser = Opt::parser(args);
    let (mut list, mut delimiter, mut joiner) = (None, None, None);
    let (mut complement, mut only_delimited, mut terminator) = (false, false, b'\n');
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::Bytes | Opt::Characters | Opt::Fields => {
                if list.replace((parser.bytes(), option == Opt::Fields)).is_some() {
                    return Err(Error::usage("only one list may be specified"));
                }
            }
            Opt::Delimiter => match parser.bytes()[..] {
                [] => delimiter = Some(0),
                [byte] => delimiter = Some(byte),
                _ => return Err(Error::usage("the delimiter must be a single character")),
            },
            Opt::Complement => complement = true,
            Opt::OnlyDelimited => only_delimited = true,
            Opt::OutputDelimiter => {
                joiner = Some(Some(parser.bytes()).filter(|text| !text.is_empty()).unwrap_or(vec![0]))
            }
            Opt::Zero => terminator = 0,
            Opt::Ignored => {}
        }
    }
    let (list, in_fields) =
        list.ok_or_else(|| Error::usage("you must specify a list of bytes, characters, or fields"))?;
    if !in_fields && delimiter.is_some() {
        return Err(Error::usage("an input delimiter may be specified only when operating on fields"));
    } else if !in_fields && only_delimited {
        return Err(Error::usage(
            "suppressing non-delimited lines makes sense\n\tonly when operating on fields",
        ));
    }
    let ranges = positions::parse(&list, in_fields, false).map_err(Error::usage)?;
    let ranges = if complement { gaps(&ranges) } else { ranges };
    let delimiter = in_fields.then(|| delimiter.unwrap_or(b'\t'));
    let joiner = joiner.unwrap_or_else(|| delimiter.into_iter().collect());
    let (cutter, mut out) =
        (Cutter { ranges, delimiter, joiner, only_delimited, terminator }, Output::stdout());
    each_input(parser.operands(), |reader| cutter.cut_input(reader, &mut out))
}

fn gaps(ranges: &[Range<usize>]) -> Vec<Range<usize>> {
    let starts = [0].into_iter().chain(ranges.iter().map(|range| range.end));
    let ends = ranges.iter().map(|range| range.start).chain([usize::MAX]);
    starts.zip(ends).map(|(start, end)| start..end).filter(|gap| !gap.is_empty()).collect()
}

impl Cutter {
    fn cut_input(&self, reader: &mut Reader, out: &mut Output) -> Outcome {
        if self.delimiter == Some(self.terminator) {
            return self.cut_lines(reader, out);
        }
        let mut parts = Vec::new();
        while let Some(mut block) = reader.block(self.terminator)? {
            while !block.is_empty() {
                let end = find_byte(self.terminator, block).unwrap_or(block.len());
                match self.delimiter {
                    Some(delimiter) => self.cut_fields(&block[..end], delimiter, &mut parts),
                    None => self.cut_bytes(&block[..end], &mut parts),
                }
                block = block.get(end + 1..).unwrap_or_default();
            }
            out.put(&parts)?;
            parts.clear();
        }
        Ok(())
    }

    #[inline]
    fn cut_bytes(&self, line: &[u8], parts: &mut Vec<u8>) {
        for (index, range) in self.ranges.iter().take_while(|range| range.start < line.len()).enumerate() {
            if index > 0 {
                append(parts, &self.joiner);
            }
            append(parts, &line[range.start..range.end.min(line.len())]);
        }
        parts.push(self.terminator);
    }

    #[inline]
    fn cut_fields(&self, line: &[u8], delimiter: u8, parts: &mut Vec<u8>) {
        let mut end = find_byte(delimiter, line);
        if end.is_none() {
            if !self.only_delimited {
                append(parts, line);
                parts.push(self.terminator);
            }
            return;
        }
        let (mut rest, mut field, mut joiner) = (line, 0, &[][..]);
        'line: for range in &self.ranges {
            while field < range.end {
                if field >= range.start {
                    append(parts, std::mem::replace(&mut joiner, &self.joiner));
                    append(parts, &rest[..end.unwrap_or(rest.len())]);
                }
                let Some(at) = end else { break 'line };
                (rest, field) = (&rest[at + 1..], field + 1);
                end = find_byte(delimiter, rest);
            }
        }
        parts.push(self.terminator);
    }

    /// When lines and fields end alike, the input is one line whose fields are its lines.
    fn cut_lines(&self, reader: &mut Reader, out: &mut Output) -> Outcome {
        let (mut field, mut joiner) = (0, &[][..]);
        while let Some(record) = reader.record(self.terminator)? {
            let line = record.strip_suffix(&[self.terminator]);
            let undelimited = field == 0 && line.is_none();
            if undelimited && self.only_delimited {
                return Ok(());
            }
            if undelimited || self.ranges.iter().any(|range| range.contains(&field)) {
                out.put(std::mem::replace(&mut joiner, &self.joiner))?;
                out.put(line.unwrap_or(record))?;
            }
            field += 1;
        }
        if field > 0 {
            out.put_byte(self.terminator)?;
        }
        Ok(())
    }
}
