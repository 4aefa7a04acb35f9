//! What the host's program answers.

use std::io::{self, BufRead, BufReader, Read};
use std::process::{Child, ChildStdout};
use std::time::Duration;

use command::error_text;

use crate::{Failed, Failure, Outcome};

/// How a connection came about. The times are from the start of the request.
#[derive(Clone, Default)]
pub struct Connection {
    /// The peer's address.
    pub address: String,
    /// The peer's port.
    pub port: u16,
    /// When its name was resolved.
    pub resolved: Duration,
    /// When the connection was made.
    pub connected: Duration,
    /// When TLS was set up.
    pub secured: Duration,
}

/// A response's status line and headers, as they were received.
#[derive(Clone, Default)]
pub struct Head(pub Vec<u8>);

/// Reading it gives the body. Dropping it closes the connection.
pub struct Response {
    /// Where it came from.
    pub connection: Connection,
    /// Its head.
    pub head: Head,
    /// How many bytes of the body have been read.
    pub received: u64,
    program: Child,
    output: BufReader<ChildStdout>,
}

impl Response {
    pub(crate) fn of(mut program: Child) -> Self {
        let output = BufReader::with_capacity(64 << 10, program.stdout.take().expect("it is piped"));
        let (connection, head, received) = Default::default();
        Self { connection, head, received, program, output }
    }

    pub(crate) fn read_head(&mut self) -> Option<()> {
        let mut line = String::new();
        self.output.read_line(&mut line).ok()?;
        let [address, port, times @ ..] =
            <[&str; 5]>::try_from(line.split_whitespace().collect::<Vec<_>>()).ok()?;
        let [resolved, connected, secured] =
            times.map(|time| Duration::from_micros(time.parse().unwrap_or(0)));
        self.connection =
            Connection { address: address.into(), port: port.parse().ok()?, resolved, connected, secured };
        while !self.head.0.ends_with(b"\n\r\n") && !self.head.0.ends_with(b"\n\n") {
            self.output.read_until(b'\n', &mut self.head.0).ok().filter(|count| *count > 0)?;
        }
        Some(())
    }

    /// Reads what is left, and says whether the body was whole.
    pub fn finish(&mut self) -> Outcome {
        let broken = |error: io::Error| Failed::new(Failure::Receive as u8, error_text(&error));
        io::copy(self, &mut io::sink()).map_err(broken)?;
        let message = self.program.stderr.take().map(io::read_to_string).transpose().map_err(broken)?;
        let status = self.program.wait().map_err(broken)?;
        match status.code() {
            Some(0) => Ok(()),
            Some(code) => Err(Failed::new(code as u8, message.unwrap_or_default().trim_end())),
            None => Err(Failed::new(Failure::Receive as u8, format!("the request was ended by {status}"))),
        }
    }
}

impl Read for Response {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.output.read(buffer).inspect(|count| self.received += *count as u64)
    }
}

impl Drop for Response {
    fn drop(&mut self) {
        _ = self.program.kill().and_then(|()| self.program.wait());
    }
}

impl Head {
    fn status_word(&self, index: usize) -> Option<&str> {
        str::from_utf8(self.0.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).nth(index)?).ok()
    }

    /// 0 if there was no response.
    pub fn status(&self) -> u16 {
        self.status_word(1).and_then(|code| code.parse().ok()).unwrap_or(0)
    }

    /// The version of HTTP, as curl prints it.
    pub fn version(&self) -> &str {
        match self.status_word(0) {
            Some("HTTP/1.0") => "1",
            Some(_) => "1.1",
            None => "0",
        }
    }

    /// Each header's name and value.
    pub fn headers(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        let lines = self.0.split(|byte| *byte == b'\n').skip(1);
        lines.filter_map(|line| {
            let colon = line.iter().position(|byte| *byte == b':')?;
            Some((&line[..colon], line[colon + 1..].trim_ascii()))
        })
    }

    /// The value of the first header called `name`.
    pub fn header(&self, name: &[u8]) -> Option<&[u8]> {
        self.headers().find(|(found, _)| found.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }
}
