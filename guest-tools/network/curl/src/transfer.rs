//! Fetching one URL: its tries, the hops of each try, and the body of the last hop.

use std::io::{self, IsTerminal, Read};
use std::path::Path;
use std::time::{Duration, Instant};

use command::OsStrExt;
use flate2::read::{DeflateDecoder, MultiGzDecoder, ZlibDecoder};
use host_http::{Failure, Response};

use crate::body::Body;
use crate::cookies::Jar;
use crate::headers::Hop;
use crate::options::{Config, Destination, OnHttpError};
use crate::sink::Sink;
use crate::url::{Url, encode_component};
use crate::write_out::Report;
use crate::{Failed, Outcome, code, request};

const MAX_BACKOFF: Duration = Duration::from_secs(600);

pub struct Transfer<'a> {
    config: &'a Config,
    body: Option<&'a Body>,
    jar: Option<&'a mut Jar>,
    output: Sink,
    dump: Option<Sink>,
    /// Whether the user named no destination, and is looking at standard output.
    guards_terminal: bool,
    pub report: Report,
}

impl<'a> Transfer<'a> {
    /// For the URL at `index` on the command line.
    pub fn new(config: &'a Config, body: Option<&'a Body>, jar: Option<&'a mut Jar>, index: usize) -> Self {
        let mut dump = config.dump_header.as_ref().map(|name| Sink::named(name.into()));
        dump.iter_mut().for_each(|dump| dump.append = index > 0);
        let guards_terminal = config.destinations.len() <= index && io::stdout().is_terminal();
        Self {
            config,
            body,
            jar,
            output: Sink::default(),
            dump,
            guards_terminal,
            report: Report { index, ..Report::default() },
        }
    }

    pub fn run(&mut self, url: &[u8]) -> Outcome {
        self.report.given_url = String::from_utf8_lossy(url).into();
        let url = self.complete(Url::parse(url, self.config.path_as_is)?);
        self.output = self.destination(&url)?;
        self.report.file = self.output.path().cloned();

        let (retry, first_start) = (&self.config.retry, Instant::now());
        let (mut tries_left, mut backoff) = (retry.count, Duration::from_secs(1));
        loop {
            let start = Instant::now();
            self.report.restart();
            let outcome = self.follow(&url, start);
            self.report.total = start.elapsed();
            let may_retry = tries_left > 0
                && self.body.is_none_or(|body| body.len.is_some())
                && retry.max_time.is_none_or(|limit| first_start.elapsed() < limit);
            let Some(problem) = self.passing_problem(&outcome).filter(|_| may_retry) else { return outcome };
            let asked =
                self.report.head.header(b"retry-after").and_then(|it| str::from_utf8(it).ok()?.parse().ok());
            let pause = retry.delay.unwrap_or(backoff).max(Duration::from_secs(asked.unwrap_or(0)));
            let seconds = pause.as_secs();
            self.config.warn(format!(
                "Problem : {problem}. Will retry in {seconds} seconds. {tries_left} retries left."
            ));
            std::thread::sleep(pause);
            (tries_left, backoff) = (tries_left - 1, MAX_BACKOFF.min(backoff * 2));
            self.output.restart();
        }
    }

    /// Adds what the options put in the URL.
    fn complete(&self, mut url: Url) -> Url {
        self.config.query.iter().for_each(|query| url.add_query(query));
        let upload = self.config.upload.as_ref().filter(|name| *name != "-" && url.path.ends_with('/'));
        if let Some(name) = upload.and_then(|name| Path::new(name).file_name()) {
            url.path += &encode_component(name.as_bytes());
        }
        url
    }

    fn destination(&self, url: &Url) -> Outcome<Sink> {
        let mut sink = match self.config.destinations.get(self.report.index) {
            Some(Destination::Named(name)) if name != "-" => Sink::named(self.config.output_dir.join(name)),
            Some(Destination::RemoteName) if matches!(url.file_name(), "" | "-" | "." | "..") => {
                return Err(Failed::new(Failure::Write as u8, "Remote file name has no length"));
            }
            Some(Destination::RemoteName) => Sink::named(self.config.output_dir.join(url.file_name())),
            _ => Sink::default(),
        };
        sink.create_dirs = self.config.create_dirs;
        Ok(sink)
    }

    fn passing_problem(&self, outcome: &Outcome) -> Option<&'static str> {
        let failed_with =
            |failure: Failure| outcome.as_ref().is_err_and(|failed| failed.code == failure as u8);
        if failed_with(Failure::Timeout) || failed_with(Failure::Resolve) {
            Some("timeout")
        } else if matches!(self.report.head.status(), 408 | 429 | 500 | 502..=504) {
            Some("HTTP error")
        } else if failed_with(Failure::Connect) && self.config.retry.refused {
            Some("connection refused")
        } else {
            (outcome.is_err() && self.config.retry.all).then_some("retrying all errors")
        }
    }

    /// One try, from the first hop to the last.
    fn follow(&mut self, first: &Url, start: Instant) -> Outcome {
        let config = self.config;
        let method: &[u8] = match self.body {
            _ if config.head => b"HEAD",
            Some(_) if config.upload.is_some() => b"PUT",
            Some(_) => b"POST",
            None => b"GET",
        };
        let mut hop =
            Hop { method, url: first.clone(), body: self.body, is_at_home: true, cookies: Vec::new() };
        loop {
            hop.cookies = self.jar.as_ref().map(|jar| jar.for_url(&hop.url)).unwrap_or_default();
            let response = self.send(&hop, start)?;
            self.jar.iter_mut().for_each(|jar| jar.receive(&hop.url, &response.head));
            let status = response.head.status();
            let location =
                response.head.header(b"location").filter(|it| !it.is_empty() && (300..400).contains(&status));
            let Some(next) = location.map(|location| hop.url.join(location)) else {
                return self.receive(response);
            };
            self.report.redirect = next.as_ref().ok().cloned();
            if !config.follow {
                return self.receive(response);
            }
            if self.report.redirects == config.max_redirects {
                let message = format!("Maximum ({}) redirects followed", config.max_redirects);
                return Err(Failed::new(code::TOO_MANY_REDIRECTS, message));
            }
            hop.url = next?;
            hop.is_at_home = hop.url.has_origin_of(first);
            if hop.url.login.is_none() && (hop.is_at_home || config.trust_redirects) {
                hop.url.login.clone_from(&first.login);
            }
            if status == 303 && !config.head || matches!(status, 301 | 302) && hop.method == b"POST" {
                (hop.method, hop.body) = (b"GET", None);
            } else if hop.body.is_some_and(|body| body.len.is_none()) {
                return Err(Failed::new(code::CANNOT_REWIND, "necessary data rewind wasn't possible"));
            }
            self.report.redirects += 1;
            self.report.redirecting = start.elapsed();
        }
    }

    /// Makes one request, and writes its head wherever that was asked for.
    fn send(&mut self, hop: &Hop, start: Instant) -> Outcome<Response> {
        let (config, scheme) = (self.config, &hop.url.scheme);
        self.report.begin_hop(&hop.url, config.method.as_deref().unwrap_or(hop.method));
        if config.schemes.as_ref().is_some_and(|schemes| !schemes.contains(scheme)) {
            return Err(Failed::new(
                Failure::Protocol as u8,
                format!("Protocol \"{scheme}\" is disabled by --proto"),
            ));
        }
        let response =
            request::send(config, hop, config.max_time.map(|limit| limit.saturating_sub(start.elapsed())))?;
        self.report.note_response(&response, hop.body.and_then(|body| body.len), start.elapsed());
        let included = config.include.then_some(&mut self.output);
        self.dump.iter_mut().chain(included).try_for_each(|sink| sink.write(&response.head.0))?;
        Ok(response)
    }

    fn receive(&mut self, mut response: Response) -> Outcome {
        let status = response.head.status();
        let verdict = match self.config.on_http_error {
            OnHttpError::Succeed => Ok(()),
            _ if status < 400 => Ok(()),
            _ => Err(Failed::new(code::HTTP_ERROR, format!("The requested URL returned error: {status}"))),
        };
        if verdict.is_err() && self.config.on_http_error == OnHttpError::Fail {
            return verdict;
        }
        let encoding =
            response.head.header(b"content-encoding").filter(|_| self.config.compressed && !self.config.head);
        let decoded = match encoding.map(<[u8]>::to_ascii_lowercase).as_deref() {
            None | Some(b"identity" | b"none") => self.copy(&mut response),
            Some(b"gzip" | b"x-gzip") => self.copy(MultiGzDecoder::new(&mut response)),
            Some(b"deflate") => self.copy(inflater(&mut response)),
            Some(_) => Err(Failed::new(code::BAD_ENCODING, "Unrecognized content encoding type")),
        };
        self.report.downloaded = response.received;
        let decoded = decoded?;
        // A body that was cut short does not decode either, and the cut is the cause.
        response.finish()?;
        if let (Err(error), 1..) = (decoded, response.received) {
            return Err(Failed::new(
                code::BAD_ENCODING,
                format!("Error while processing content unencoding: {error}"),
            ));
        }
        // An empty body still makes its file.
        self.output.write(b"")?;
        verdict
    }

    /// The outer error is from writing, and the inner one from reading.
    fn copy(&mut self, mut body: impl Read) -> Outcome<io::Result<()>> {
        let mut buffer = vec![0; 64 << 10];
        loop {
            let bytes = match body.read(&mut buffer) {
                Ok(count @ 1..) => &buffer[..count],
                end => return Ok(end.map(drop)),
            };
            if std::mem::take(&mut self.guards_terminal) && bytes.iter().take(2000).any(|byte| *byte == 0) {
                let advice = "binary output would garble the terminal; use -o FILE, or -o - to see it anyway";
                return Err(Failed::new(Failure::Write as u8, advice));
            }
            self.output.write(bytes)?;
        }
    }
}

/// `deflate` should have zlib's header, and some servers leave that out.
fn inflater<'a>(mut body: impl Read + 'a) -> Box<dyn Read + 'a> {
    let mut start = Vec::new();
    // An error shows again at the next read.
    _ = body.by_ref().take(2).read_to_end(&mut start);
    let has_header = matches!(start[..], [method, flags] if method & 0x0f == 8 && u16::from_be_bytes([method, flags]) % 31 == 0);
    let whole = io::Cursor::new(start).chain(body);
    if has_header { Box::new(ZlibDecoder::new(whole)) } else { Box::new(DeflateDecoder::new(whole)) }
}
