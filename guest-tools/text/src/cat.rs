//! `cat`.

use std::fs::{File, Metadata};
use std::io::{self, Seek};
use std::mem::ManuallyDrop;
use std::os::fd::FromRawFd;
use std::os::unix::fs::MetadataExt;

use command::{Args, Output, Reader, Result};
use gnu_options::Options;

use crate::{Outcome, copy_rest, each_input};

gnu_options::options! {
    enum Opt, "[OPTION]... [FILE]...", "Print each FILE in turn. No FILE, or -, means standard input.";
    All "-A, --show-all" "the same as -vET";
    NumberNonblank "-b, --number-nonblank" "number the lines that are not empty";
    VisibleEnds "-e" "the same as -vE";
    Ends "-E, --show-ends" "mark the end of each line with $";
    Number "-n, --number" "number all lines";
    Squeeze "-s, --squeeze-blank" "print one empty line for several";
    VisibleTabs "-t" "the same as -vT";
    Tabs "-T, --show-tabs" "show tabs as ^I";
    Unbuffered "-u" "do not hold output back, as is always the case";
    Visible "-v, --show-nonprinting" "show other control bytes as ^X, and high bytes as M-X";
}

#[derive(Default, PartialEq)]
struct Markup {
    number: bool,
    number_nonblank: bool,
    squeeze: bool,
    ends: bool,
    tabs: bool,
    visible: bool,
}

/// Where the output stands. Lines run on from one file into the next.
#[derive(Default)]
struct Position {
    line: u64,
    mid_line: bool,
    after_blank: bool,
    /// A carriage return is marked if a newline follows, which may be in the next chunk or file.
    held_return: bool,
}

/// Concatenates files.
pub fn cat(args: Args) -> Result<u8> {
    let (mut parser, mut markup) = (Opt::parser(args), Markup::default());
    while let Some(option) = parser.next_option()? {
        markup.number |= option == Opt::Number;
        markup.number_nonblank |= option == Opt::NumberNonblank;
        markup.squeeze |= option == Opt::Squeeze;
        markup.ends |= matches!(option, Opt::All | Opt::VisibleEnds | Opt::Ends);
        markup.tabs |= matches!(option, Opt::All | Opt::VisibleTabs | Opt::Tabs);
        markup.visible |= matches!(option, Opt::All | Opt::VisibleEnds | Opt::VisibleTabs | Opt::Visible);
    }
    // SAFETY: the file is never dropped, so it only borrows the descriptor.
    let target = ManuallyDrop::new(unsafe { File::from_raw_fd(1) }).metadata().ok().filter(Metadata::is_file);
    let (mut out, mut position) = (Output::stdout(), Position::default());
    let status = each_input(parser.operands(), |reader| {
        if let Some(target) = &target {
            refuse_endless_copy(reader.source(), target)?;
        }
        if markup == Markup::default() {
            copy_rest(reader, &mut out)
        } else {
            markup.copy(reader, &mut position, &mut out)
        }
    });
    out.put(if position.held_return { b"\r" } else { b"" }).and(status)
}

fn refuse_endless_copy(mut input: &File, target: &Metadata) -> io::Result<()> {
    let source = input.metadata()?;
    if (source.dev(), source.ino()) == (target.dev(), target.ino()) && input.stream_position()? < source.len()
    {
        return Err(io::Error::other("input file is output file"));
    }
    Ok(())
}

impl Markup {
    fn copy(&self, reader: &mut Reader, position: &mut Position, out: &mut Output) -> Outcome {
        while let Some(chunk) = reader.chunk()? {
            if std::mem::take(&mut position.held_return) {
                out.put(if chunk[0] == b'\n' { b"^M" } else { b"\r" })?;
            }
            for piece in chunk.split_inclusive(|&byte| byte == b'\n') {
                if !position.mid_line && !self.start_line(piece == b"\n", position, out)? {
                    continue;
                }
                let text = piece.strip_suffix(b"\n");
                position.mid_line = text.is_none();
                let text = text.unwrap_or(piece);
                let before_return = text.strip_suffix(b"\r").filter(|_| self.ends);
                self.put_text(before_return.unwrap_or(text), out)?;
                match (position.mid_line, before_return) {
                    (true, _) if before_return.is_some() && self.visible => out.put(b"^M")?,
                    (true, _) => position.held_return = before_return.is_some(),
                    (false, Some(_)) => out.put(b"^M$\n")?,
                    (false, None) => out.put(if self.ends { b"$\n" } else { b"\n" })?,
                }
            }
            out.flush()?;
        }
        Ok(())
    }

    /// Numbers a line, or returns false if it is to be left out.
    fn start_line(&self, blank: bool, position: &mut Position, out: &mut Output) -> Result<bool> {
        if std::mem::replace(&mut position.after_blank, blank) && blank && self.squeeze {
            return Ok(false);
        }
        if if self.number_nonblank { !blank } else { self.number } {
            position.line += 1;
            out.put_number(position.line, 6)?;
            out.put_byte(b'\t')?;
        }
        Ok(true)
    }

    fn put_text(&self, mut text: &[u8], out: &mut Output) -> Result<()> {
        let is_marked =
            |byte: u8| if byte == b'\t' { self.tabs } else { self.visible && !(32..127).contains(&byte) };
        while (self.tabs || self.visible)
            && let Some(at) = text.iter().position(|&byte| is_marked(byte))
        {
            out.put(&text[..at])?;
            out.put(if text[at].is_ascii() { b"" } else { b"M-" })?;
            match text[at] & 0x7f {
                low @ (..32 | 127) => out.put(&[b'^', low ^ 64])?,
                low => out.put_byte(low)?,
            }
            text = &text[at + 1..];
        }
        out.put(text)
    }
}
