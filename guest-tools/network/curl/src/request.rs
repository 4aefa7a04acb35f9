//! One request, made by the host's program.

use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, Read};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use command::{OsStrExt, error_text};
use wentle_abi::http::{self, Failure};

use crate::headers::{self, Hop};
use crate::options::Config;
use crate::{Failed, Outcome, note, split_once};

/// How a connection came about.
#[derive(Clone, Default)]
pub struct Connection {
    pub address: String,
    pub port: u16,
    pub resolved: Duration,
    pub connected: Duration,
    pub secured: Duration,
}

/// A response's status line and headers, as they were received.
#[derive(Clone, Default)]
pub struct Head(pub Vec<u8>);

/// Reading it gives the body. Dropping it closes the connection.
pub struct Response {
    pub connection: Connection,
    pub head: Head,
    pub received: u64,
    program: Child,
    output: BufReader<ChildStdout>,
}

pub fn send(config: &Config, hop: &Hop, time_left: Option<Duration>) -> Outcome<Response> {
    let mut command = Command::new(http::PROGRAM);
    let millis = |option, time: Option<Duration>| time.map(|time| format!("{option}{}", time.as_millis()));
    command
        .args(millis(http::TIMEOUT, time_left))
        .args(millis(http::CONNECT_TIMEOUT, config.connect_timeout));
    command.args(config.insecure.then_some(http::INSECURE));
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).env_clear();
    if let Some(body) = hop.body {
        command.arg(body.len.map_or(http::CHUNKED.into(), |len| format!("{}{len}", http::LENGTH)));
        command.stdin(body.open().map_err(|error| Failed::new(Failure::Read as u8, error_text(&error)))?);
    }
    let (method, headers) = (config.method.as_deref().unwrap_or(hop.method), headers::for_hop(config, hop));
    command.arg(OsStr::from_bytes(method)).arg(hop.url.to_string());
    command.args(headers.iter().map(|header| OsStr::from_bytes(header)));

    let mut program = command.spawn().map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => {
            let origin = hop.url.origin();
            Failed::new(
                Failure::Connect as u8,
                format!("the network is off; --allow-net {origin} would allow this"),
            )
        }
        _ => Failed::new(Failure::Request as u8, format!("cannot start the request: {}", error_text(&error))),
    })?;
    let output = BufReader::with_capacity(64 << 10, program.stdout.take().expect("it is piped"));
    let (connection, head, received) = Default::default();
    let mut response = Response { connection, head, received, program, output };
    if response.read_head().is_none() {
        response.finish()?;
        return Err(Failed::new(Failure::Reply as u8, "Weird server reply"));
    }
    if config.verbose {
        let Connection { address, port, .. } = &response.connection;
        note(format!("* Connected to {} ({address}) port {port}\n", hop.url.host()));
        let opening = [method, b" ", hop.url.target().as_bytes(), b" HTTP/1.1"].concat();
        let host = format!("Host: {}", hop.url.authority).into_bytes();
        let host =
            Some(host).filter(|_| !headers.iter().any(|it| it.to_ascii_lowercase().starts_with(b"host:")));
        for line in [opening].iter().chain(&host).chain(&headers).chain(&[Vec::new()]) {
            note([b"> ", &line[..], b"\r\n"].concat());
        }
        response.head.0.split_inclusive(|byte| *byte == b'\n').for_each(|line| note([b"< ", line].concat()));
    }
    Ok(response)
}

impl Response {
    fn read_head(&mut self) -> Option<()> {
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

    pub fn version(&self) -> &str {
        match self.status_word(0) {
            Some("HTTP/1.0") => "1",
            Some(_) => "1.1",
            None => "0",
        }
    }

    pub fn headers(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        let lines = self.0.split(|byte| *byte == b'\n').skip(1);
        lines.filter_map(|line| split_once(line, b':')).map(|(name, value)| (name, value.trim_ascii()))
    }

    pub fn header(&self, name: &[u8]) -> Option<&[u8]> {
        self.headers().find(|(found, _)| found.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }
}
