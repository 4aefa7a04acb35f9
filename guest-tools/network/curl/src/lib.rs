//! `curl`. Options, redirects, retries and files are handled here, in the sandbox; the host makes each request, if it
//! was granted, through [`host_http`].

#![cfg(target_arch = "wasm32")]

mod body;
mod cookies;
mod form;
mod headers;
mod options;
mod request;
mod sink;
mod transfer;
mod write_out;

use std::io::Write;

use command::sys::{Disposition, Signal, signal};
use command::{Args, Result};
use host_http::{Failed, Outcome, url};

use crate::body::Body;
use crate::options::Config;
use crate::sink::Sink;
use crate::transfer::Transfer;

/// The release of curl whose behaviour this follows, which scripts and servers ask about.
const VERSION: &str = "7.88.1";

/// The exit codes that the host never gives.
mod code {
    pub const USAGE: u8 = 2;
    pub const HTTP_ERROR: u8 = 22;
    pub const TOO_MANY_REDIRECTS: u8 = 47;
    pub const BAD_ENCODING: u8 = 61;
    pub const CANNOT_REWIND: u8 = 65;
}

/// The command.
pub fn main(args: Args) -> Result<u8> {
    command::set_failure_status(code::USAGE);
    // A closed output is exit code 23.
    _ = signal::set(Signal::PIPE, Disposition::Ignore);
    let config = Config::parse(args)?;
    let body = Body::prepare(&config)?;
    let (mut status, mut jar) = (0, config.load_cookies());
    for (index, url) in config.urls.iter().enumerate() {
        let mut transfer = Transfer::new(&config, body.as_ref(), jar.as_mut(), index);
        let outcome = transfer.run(url);
        if let Err(failed) = &outcome
            && (!config.silent || config.show_error)
        {
            command::warn(format_args!("({}) {}", failed.code, failed.message));
        }
        if let Some(format) = &config.write_out {
            write_out::print(format, &transfer.report, outcome.as_ref().err())?;
        }
        status = outcome.map_or_else(|failed| failed.code, |()| 0);
        if status != 0 && config.fail_early {
            break;
        }
    }
    if let (Some(name), Some(jar)) = (&config.cookie_jar, jar)
        && let Err(failed) = Sink::named(name.into()).write(&jar.to_file())
    {
        config.warn(format_args!("failed to save cookies: {}", failed.message));
    }
    Ok(status)
}

/// Writes to standard error, where a failure has nowhere to be reported.
fn note(bytes: impl AsRef<[u8]>) {
    _ = std::io::stderr().write_all(bytes.as_ref());
}

/// What is before and after the first `separator`.
fn split_once(bytes: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    bytes.iter().position(|byte| *byte == separator).map(|at| (&bytes[..at], &bytes[at + 1..]))
}
