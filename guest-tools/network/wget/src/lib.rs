//! `wget`, for single files. It makes its requests as `curl` does, through the host.

mod options;
mod save;

use std::fmt::Display;
use std::fs::File;
use std::io::Write;
use std::process::Stdio;

use command::{Args, Context, Error, Output, Result};
use host_http::{Failed, Failure, Request, Response, Url, basic_authorization};

use crate::options::{Body, Settings};
use crate::save::Saver;

const BAD_USAGE: u8 = 2;
const FILE_ERROR: u8 = 3;
const NETWORK_ERROR: u8 = 4;
const CERTIFICATE_ERROR: u8 = 5;
const LOGIN_ERROR: u8 = 6;
const SERVER_ERROR: u8 = 8;

/// Runs `wget`.
pub fn main(args: Args) -> Result<u8> {
    let settings = Settings::new(args)
        .map_err(|error| if error.status().is_none() { error.with_status(BAD_USAGE) } else { error })?;
    let mut saver = Saver::new(&settings);
    let failures = settings.urls.iter().filter_map(|url| fetch(&settings, &mut saver, url).err());
    // The lowest status wins. Even `-q` leaves the cause of a failure, which is often a missing grant.
    Ok(failures.inspect(Error::report).map(|error| error.status().unwrap_or(FILE_ERROR)).min().unwrap_or(0))
}

fn network_error(failed: Failed) -> Error {
    let status = if failed.code == Failure::Certificate as u8 { CERTIFICATE_ERROR } else { NETWORK_ERROR };
    Error::new(failed.message).with_status(status)
}

impl Settings {
    fn log(&self, line: impl Display) {
        if !self.is_quiet {
            let _ = Output::stdout().flush();
            eprintln!("{line}");
        }
    }
}

fn fetch(settings: &Settings, saver: &mut Saver, text: &[u8]) -> Result<()> {
    let url = Url::parse(text, false).map_err(|failed| Error::new(failed.message).with_status(1))?;
    let Some(plan) = saver.plan(&url) else { return Ok(()) };
    let mut response = follow(settings, &url, plan.offset)?;
    let status = response.head.status();
    if status == 416 && plan.offset > 0 {
        settings.log("The file is already fully retrieved; nothing to do.");
        return Ok(());
    }
    let is_error = !(200..300).contains(&status);
    if !settings.is_spider && (!is_error || settings.saves_errors) {
        let name = saver.save(plan, &mut response)?;
        settings.log(format_args!("{url} -> \"{name}\" [{}]", response.received));
    }
    let line = String::from_utf8_lossy(&response.head.0).lines().next().unwrap_or_default().to_owned();
    let verdict = format!("{url}: {}", line.split_once(' ').map_or("", |(_, rest)| rest));
    if is_error {
        return Err(Error::new(verdict).with_status(if status == 401 { LOGIN_ERROR } else { SERVER_ERROR }));
    }
    if settings.is_spider {
        settings.log(verdict);
    }
    Ok(())
}

/// Makes the request, and those that it is redirected to.
fn follow(settings: &Settings, first: &Url, offset: u64) -> Result<Response> {
    let (mut url, mut is_original) = (first.clone(), true);
    for _ in 0..=settings.most_redirects {
        let response = request(settings, &url, first, is_original, offset)?;
        if settings.shows_headers {
            String::from_utf8_lossy(&response.head.0)
                .trim_end()
                .lines()
                .for_each(|line| eprintln!("  {line}"));
        }
        let status = response.head.status();
        let Some(location) =
            response.head.header(b"location").filter(|_| matches!(status, 301..=303 | 307 | 308))
        else {
            return Ok(response);
        };
        url = url.join(location).map_err(network_error)?;
        is_original &= status >= 307;
    }
    Err(Error::new(format!("{} redirections exceeded", settings.most_redirects)).with_status(SERVER_ERROR))
}

/// Unless it `is_original`, a redirect has turned it into a plain GET. Logins go only to the `first` origin.
fn request(settings: &Settings, url: &Url, first: &Url, is_original: bool, offset: u64) -> Result<Response> {
    let body = settings.body.as_ref().filter(|_| is_original);
    let is_named = |header: &[u8], name: &str| {
        header.split(|&byte| byte == b':').next().is_some_and(|own| own.eq_ignore_ascii_case(name.as_bytes()))
    };
    let mut headers = settings.headers.clone();
    let defaults = [
        ("User-Agent", Some(b"Wget/1.21 (Wentle)".to_vec())),
        ("Accept", Some(b"*/*".into())),
        ("Authorization", settings.login().or(first.login.clone()).map(|login| basic_authorization(&login))),
        ("Content-Type", body.map(|_| b"application/x-www-form-urlencoded".into())),
        ("Range", (offset > 0).then(|| format!("bytes={offset}-").into())),
    ];
    for (name, value) in defaults {
        if let Some(value) = value.filter(|_| !headers.iter().any(|header| is_named(header, name))) {
            headers.push([name.as_bytes(), b": ", &value].concat());
        }
    }
    headers.retain(|header| {
        url.has_origin_of(first)
            || !["Authorization", "Cookie", "Host"].iter().any(|name| is_named(header, name))
    });
    let method: &[u8] = match &settings.method {
        Some(method) if is_original => method,
        _ if body.is_some() => b"POST",
        _ if settings.is_spider => b"HEAD",
        _ => b"GET",
    };
    let source = match body {
        Some(Body::Text(text)) => Some((Stdio::piped(), Some(text.len() as u64))),
        Some(Body::File(path)) => {
            let file = File::open(path).on(path)?;
            let len = file.metadata().ok().filter(|found| found.is_file()).map(|found| found.len());
            Some((file.into(), len))
        }
        None => None,
    };
    let (connect_timeout, insecure) = (settings.timeout, settings.is_insecure);
    let request =
        Request { method, url, headers: &headers, body: source, timeout: None, connect_timeout, insecure };
    let mut started = request.start().map_err(network_error)?;
    if let (Some(Body::Text(text)), Some(pipe)) = (body, &mut started.body) {
        // If the request has ended already, its response says why.
        let _ = pipe.write_all(text);
    }
    started.response().map_err(network_error)
}
