//! The framing of git's protocols: each packet starts with its length, in four hexadecimal digits.

use std::io::{self, ErrorKind, IsTerminal, Read, Write};

use git_repo::{BString, ByteSlice, Error, ObjectId, Result, fatal, signals};

pub const FLUSH: &[u8] = b"0000";
pub const DELIMITER: &[u8] = b"0001";
/// The bands into which a stream is split.
pub const DATA: u8 = 1;
pub const MESSAGES: u8 = 2;
pub const FAILURE: u8 = 3;
/// The most that a packet holds after its length and band.
pub const MAX_DATA: usize = 65515;

#[derive(PartialEq)]
pub enum Packet {
    Data(Vec<u8>),
    Flush,
    Delimiter,
    /// The stream has ended.
    End,
}

pub fn hung_up() -> Error {
    fatal!("the remote end hung up unexpectedly")
}

pub fn unexpected(line: &[u8]) -> Error {
    fatal!("protocol error: unexpected '{}'", line.as_bstr())
}

pub fn parse_id(hex: &[u8]) -> Result<ObjectId> {
    ObjectId::from_hex(hex)
        .map_err(|_| fatal!("protocol error: expected an object's name, got '{}'", hex.as_bstr()))
}

/// The first word of `line`, and the rest.
pub fn split(line: &[u8]) -> (&[u8], &[u8]) {
    line.split_once_str(" ").unwrap_or((line, b""))
}

/// Reads until `buffer` is full or the input ends, and returns how much it read. A deferred signal ends the wait.
fn fill(input: &mut dyn Read, buffer: &mut [u8]) -> Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        match input.read(&mut buffer[filled..]) {
            Ok(0) => break,
            Ok(count) => filled += count,
            Err(error) if error.kind() == ErrorKind::Interrupted => signals::check()?,
            Err(error) => return Err(error.into()),
        }
    }
    Ok(filled)
}

pub fn read(input: &mut dyn Read) -> Result<Packet> {
    let mut digits = [0; 4];
    match fill(input, &mut digits)? {
        0 => return Ok(Packet::End),
        4 => {}
        _ => return Err(hung_up()),
    }
    let length = match usize::from_str_radix(&digits.to_str_lossy(), 16) {
        Ok(0) => return Ok(Packet::Flush),
        Ok(1) => return Ok(Packet::Delimiter),
        Ok(length @ 4..) => length - 4,
        _ => return Err(fatal!("protocol error: bad line length character: {}", digits.as_bstr())),
    };
    let mut data = vec![0; length];
    if fill(input, &mut data)? < length {
        return Err(hung_up());
    }
    match data.strip_prefix(b"ERR ") {
        Some(why) => Err(fatal!("remote error: {}", why.trim_ascii_end().as_bstr())),
        None => Ok(Packet::Data(data)),
    }
}

fn to_line(mut data: Vec<u8>) -> BString {
    data.pop_if(|last| *last == b'\n');
    data.into()
}

/// The next packet, which must be a line.
pub fn line(input: &mut dyn Read) -> Result<BString> {
    match read(input)? {
        Packet::Data(data) => Ok(to_line(data)),
        _ => Err(hung_up()),
    }
}

/// The lines up to another kind of packet, and that packet.
pub fn section(input: &mut dyn Read) -> Result<(Vec<BString>, Packet)> {
    let mut lines = Vec::new();
    loop {
        match read(input)? {
            Packet::Data(data) => lines.push(to_line(data)),
            end => return Ok((lines, end)),
        }
    }
}

/// The lines of a section that must be whole.
pub fn lines(input: &mut dyn Read) -> Result<Vec<BString>> {
    match section(input)? {
        (_, Packet::End) => Err(hung_up()),
        (lines, _) => Ok(lines),
    }
}

/// Appends a packet with `line` and a newline.
pub fn put(out: &mut Vec<u8>, line: impl AsRef<[u8]>) {
    out.extend(format!("{:04x}", line.as_ref().len() + 5).bytes());
    out.extend(line.as_ref());
    out.push(b'\n');
}

/// Writes to one band of a stream.
pub struct Band<W>(pub W, pub u8);

impl<W: Write> Write for Band<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let bytes = &bytes[..bytes.len().min(MAX_DATA)];
        self.0.write_all(&[format!("{:04x}", bytes.len() + 5).as_bytes(), &[self.1], bytes].concat())?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Reads the data of a stream in bands, and shows its messages.
pub struct Bands<'a> {
    input: &'a mut dyn Read,
    data: io::Cursor<Vec<u8>>,
    /// A message whose line has yet to end.
    message: Vec<u8>,
    has_ended: bool,
}

impl<'a> Bands<'a> {
    pub fn new(input: &'a mut dyn Read) -> Self {
        Self { input, data: io::Cursor::default(), message: Vec::new(), has_ended: false }
    }

    /// Shows the messages that follow the data.
    pub fn finish(mut self) -> Result<()> {
        Ok(io::copy(&mut self, &mut io::sink()).map(drop)?)
    }

    fn advance(&mut self) -> Result<()> {
        signals::check()?;
        match read(self.input)? {
            Packet::Data(packet) => match packet.split_first() {
                Some((&DATA, _)) => {
                    self.data = io::Cursor::new(packet);
                    self.data.set_position(1);
                }
                Some((&MESSAGES, text)) => self.show(text),
                Some((&FAILURE, why)) => return Err(Error::plain(format!("remote: {}", why.as_bstr()), 128)),
                _ => return Err(fatal!("protocol error: bad band")),
            },
            _ => self.has_ended = true,
        }
        Ok(())
    }

    fn show(&mut self, text: &[u8]) {
        // What follows a line wipes the rest of the progress report that it replaces.
        let wipe: &[u8] = if io::stderr().is_terminal() { b"\x1b[K" } else { b"        " };
        for piece in text.split_inclusive(|byte| matches!(byte, b'\n' | b'\r')) {
            self.message.extend(piece);
            if let [line @ .., end @ (b'\n' | b'\r')] = &self.message[..] {
                let shown = [
                    &b"remote: "[..],
                    &crate::keywords::paint(line),
                    if line.is_empty() { line } else { wipe },
                    &[*end],
                ]
                .concat();
                // There is nowhere left to report a failure.
                let _ = io::stderr().write_all(&shown);
                self.message.clear();
            }
        }
    }
}

/// A failure is reported at once, and then looks like the end of the data.
impl Read for Bands<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.data.read(buffer)? {
                0 if !self.has_ended && !buffer.is_empty() => {}
                count => return Ok(count),
            }
            if let Err(error) = self.advance() {
                error.report();
                self.has_ended = true;
            }
            if self.has_ended && !self.message.is_empty() {
                git_repo::report::note(format_args!(
                    "remote: {}",
                    std::mem::take(&mut self.message).as_bstr()
                ));
            }
        }
    }
}
