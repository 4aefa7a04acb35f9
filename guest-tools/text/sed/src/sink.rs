//! Where lines go. A line that came without a terminator gets one only if something follows it.

use std::fs::File;
use std::os::fd::AsFd;

use command::{Context, Output, Result, path};

pub struct Sink {
    out: Output,
    terminator: u8,
    terminator_pending: bool,
    unbuffered: bool,
}

impl Sink {
    pub fn new(out: Output, terminator: u8) -> Self {
        Self { unbuffered: out.is_line_buffered(), out, terminator, terminator_pending: false }
    }

    /// Opens the file of a `w` command, which others may read at any time.
    pub fn create(name: &[u8], terminator: u8) -> Result<Self> {
        let file = match name {
            b"/dev/stdout" => return Ok(Self::new(Output::stdout(), terminator)),
            b"/dev/stderr" => std::io::stderr().as_fd().try_clone_to_owned().map(File::from),
            _ => File::create(path(name)),
        };
        let file = file.context(|| format!("couldn't open file {}", path(name).display()))?;
        Ok(Self { unbuffered: true, ..Self::new(Output::new(file), terminator) })
    }

    /// Writes the pending terminator, and gives the output for more to be written.
    #[inline]
    pub fn resume(&mut self) -> Result<&mut Output> {
        if std::mem::take(&mut self.terminator_pending) {
            self.out.put_byte(self.terminator)?;
        }
        Ok(&mut self.out)
    }

    #[inline]
    pub fn line(&mut self, text: &[u8], terminated: bool) -> Result<()> {
        self.resume()?.put(text)?;
        self.terminator_pending = true;
        if terminated {
            self.resume()?;
        }
        if self.unbuffered { self.flush() } else { Ok(()) }
    }

    /// Prints the text of an `i` or `c` command.
    pub fn text(&mut self, text: &[u8]) -> Result<()> {
        text.split_last().map_or(Ok(()), |(_, line)| self.line(line, true))
    }

    /// Prints `text` as `l` does: in printable ASCII, wrapped at `width` unless that is 0.
    pub fn list(&mut self, text: &[u8], width: usize) -> Result<()> {
        let mut column = 0;
        for &byte in text {
            let shown = match byte {
                b'\\' => &b"\\\\"[..],
                7..=13 => &[b'\\', b"abtnvfr"[usize::from(byte) - 7]],
                b' '..=b'~' => &[byte],
                _ => &[b'\\', b'0' + (byte >> 6), b'0' + (byte >> 3 & 7), b'0' + (byte & 7)],
            };
            if width > 0 && column + shown.len() >= width {
                self.resume()?.put(b"\\\n")?;
                column = 0;
            }
            self.resume()?.put(shown)?;
            column += shown.len();
        }
        self.line(b"$", true)
    }

    pub fn flush(&mut self) -> Result<()> {
        self.out.flush()
    }
}
