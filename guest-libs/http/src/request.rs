//! Starting the host's program for one request.

use std::ffi::OsStr;
use std::process::{ChildStdin, Command, Stdio};
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use command::{OsStrExt, error_text};
use wentle_abi::http::{self, Failure};

use crate::{Failed, Outcome, Response, Url};

/// What to ask for.
pub struct Request<'a> {
    /// Such as `GET`.
    pub method: &'a [u8],
    /// Its login is not sent. [`basic_authorization`] makes a header of one.
    pub url: &'a Url,
    /// Each as `Name: value`.
    pub headers: &'a [Vec<u8>],
    /// Where the body comes from, and its length if that is known.
    pub body: Option<(Stdio, Option<u64>)>,
    /// How long all of it may take.
    pub timeout: Option<Duration>,
    /// How long connecting may take.
    pub connect_timeout: Option<Duration>,
    /// Whether any certificate will do.
    pub insecure: bool,
}

/// A request that is under way. Dropping it closes the connection.
pub struct Started {
    /// Takes the body, if that was to come from [`Stdio::piped`].
    pub body: Option<ChildStdin>,
    response: Response,
}

impl Request<'_> {
    /// Starts the request.
    pub fn start(self) -> Outcome<Started> {
        let mut command = Command::new(http::PROGRAM);
        let millis =
            |option, time: Option<Duration>| time.map(|time| format!("{option}{}", time.as_millis()));
        command
            .args(millis(http::TIMEOUT, self.timeout))
            .args(millis(http::CONNECT_TIMEOUT, self.connect_timeout));
        command.args(self.insecure.then_some(http::INSECURE));
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).env_clear();
        if let Some((source, length)) = self.body {
            command.arg(length.map_or(http::CHUNKED.into(), |length| format!("{}{length}", http::LENGTH)));
            command.stdin(source);
        }
        command.arg(OsStr::from_bytes(self.method)).arg(self.url.to_string());
        command.args(self.headers.iter().map(|header| OsStr::from_bytes(header)));

        let mut program = command.spawn().map_err(|error| {
            Failed::new(Failure::Request as u8, format!("cannot start the request: {}", error_text(&error)))
        })?;
        Ok(Started { body: program.stdin.take(), response: Response::of(program) })
    }
}

impl Started {
    /// Ends the body, and waits for the response's head.
    pub fn response(self) -> Outcome<Response> {
        let Self { body, mut response } = self;
        drop(body);
        if response.read_head().is_none() {
            response.finish()?;
            return Err(Failed::new(Failure::Reply as u8, "Weird server reply"));
        }
        Ok(response)
    }
}

/// The value of an `Authorization` header for `USER:PASSWORD`.
pub fn basic_authorization(login: &[u8]) -> Vec<u8> {
    format!("Basic {}", BASE64_STANDARD.encode(login)).into()
}
