//! Smart HTTP. The host makes each request, and checks each hop of a redirect.

use std::io::{self, Write};
use std::process::Stdio;

use git_repo::process::variable;
use git_repo::{BString, ByteSlice, Config, Error, Result, config, fatal, report, signals};
use host_http::{Failed, Request, Response, Started, Url, basic_authorization};

use crate::credentials::{Credential, Helpers, settings_for};
use crate::{AGENT, packet};

const MAX_REDIRECTS: usize = 20;
/// A longer body is sent in chunks as it is made, unless `http.postBuffer` says otherwise.
const POST_BUFFER: i64 = 1 << 20;
/// The host makes the connection, with its own settings.
const REFUSED: [&str; 7] =
    ["proxy", "sslCert", "sslKey", "sslCAInfo", "sslCAPath", "pinnedPubkey", "cookieFile"];

/// A repository's address, with what has been learned about logging in there.
pub struct Client {
    url: Url,
    service: &'static str,
    headers: Vec<BString>,
    credential: Credential,
    helpers: Helpers,
    /// Whether the helpers have yet to hear that their login worked.
    is_on_trial: bool,
    is_insecure: bool,
    post_buffer: usize,
}

impl Client {
    /// Asks `service` at `url` what it offers, and gives its answer.
    pub fn connect(config: &Config, mut url: Url, service: &'static str) -> Result<(Self, Response)> {
        let (mut hops, home) = (0, url.clone());
        let follows =
            settings_for(config, "http", "followRedirects", &url).pop().and_then(|it| config::parse_bool(it));
        loop {
            let mut client = Self::new(config, url, service, &home)?;
            let asked = Url { query: Some(format!("service={service}")), ..client.at("info/refs") };
            let response = client.exchange(&asked, None)?;
            let location =
                response.head.header(b"location").filter(|_| (300..400).contains(&response.head.status()));
            let Some(location) = location.filter(|_| follows != Some(false) && hops < MAX_REDIRECTS) else {
                if hops > 0 {
                    report::warning(format_args!("redirecting to {}", client.at("")));
                }
                return client.accept(response, "advertisement").map(|response| (client, response));
            };
            url = asked.join(location).map_err(|failed| client.failure(failed))?;
            crate::address::check_protocol(config, &url.scheme)?;
            let base = url.path.strip_suffix("/info/refs").map(String::from).ok_or_else(|| {
                fatal!(
                    "unable to update url base from redirection:\n  asked for: {asked}\n   redirect: {url}"
                )
            })?;
            url.login = url.login.take().or(home.login.clone().filter(|_| url.has_origin_of(&home)));
            (url.path, url.query, hops) = (base, None, hops + 1);
        }
    }

    /// The user named `home`, and the headers that they set for every site are meant for no other than that.
    fn new(config: &Config, url: Url, service: &'static str, home: &Url) -> Result<Self> {
        let all = |name| settings_for(config, "http", name, &url);
        if let Some(name) = REFUSED.into_iter().find(|name| !all(name).is_empty()) {
            return Err(Error::unsupported(format_args!("http.{name}")));
        }
        let agent = variable("GIT_HTTP_USER_AGENT").or(all("userAgent").pop().map(BString::from));
        let mut headers = vec![BString::from([b"User-Agent: ", &agent.unwrap_or(AGENT.into())[..]].concat())];
        if service == "git-upload-pack"
            && config.integer("protocol.version")?.is_none_or(|version| version == 2)
        {
            headers.push("Git-Protocol: version=2".into());
        }
        headers.extend(all("extraHeader").into_iter().filter(|_| url.has_origin_of(home)).map(BString::from));
        let verifies = all("sslVerify").pop().and_then(|value| config::parse_bool(value)) != Some(false);
        let post_buffer = all("postBuffer").pop().and_then(|value| config::parse_integer(value));
        Ok(Self {
            service,
            headers,
            credential: Credential::of(&url),
            helpers: Helpers::for_url(config, &url),
            is_on_trial: true,
            is_insecure: !verifies || variable("GIT_SSL_NO_VERIFY").is_some(),
            post_buffer: post_buffer.unwrap_or(POST_BUFFER).clamp(1 << 16, 64 << 20) as usize,
            url,
        })
    }

    fn at(&self, path: &str) -> Url {
        Url { path: format!("{}/{path}", self.url.path.trim_end_matches('/')), ..self.url.clone() }
    }

    fn failure(&self, failed: Failed) -> Error {
        fatal!("unable to access '{}': {}", self.at(""), failed.message)
    }

    /// Starts a GET, or with a `body`, which is its length if that is known, a POST.
    fn start(&self, url: &Url, body: Option<Option<u64>>) -> Result<Started> {
        let mut headers: Vec<Vec<u8>> = self.headers.iter().map(|header| header.to_vec()).collect();
        if !headers.iter().any(|header| header.to_ascii_lowercase().starts_with(b"authorization:")) {
            let login = self.credential.login().map(|login| basic_authorization(&login));
            headers.extend(login.map(|login| [b"Authorization: ", &login[..]].concat()));
        }
        if body.is_some() {
            headers.push(format!("Content-Type: application/x-{}-request", self.service).into());
            headers.push(format!("Accept: application/x-{}-result", self.service).into());
        } else {
            headers.extend(["Accept: */*".into(), "Pragma: no-cache".into()]);
        }
        let request = Request {
            method: if body.is_some() { "POST" } else { "GET" }.as_bytes(),
            url,
            headers: &headers,
            body: body.map(|length| (Stdio::piped(), length)),
            timeout: None,
            connect_timeout: None,
            insecure: self.is_insecure,
        };
        request.start().map_err(|failed| self.failure(failed))
    }

    /// Makes a request, and again with a login if the server asks for one.
    fn exchange(&mut self, url: &Url, body: Option<&[u8]>) -> Result<Response> {
        loop {
            let mut request = self.start(url, body.map(|body| Some(body.len() as u64)))?;
            if let Some((pipe, body)) = request.body.as_mut().zip(body) {
                // If the server answers early, its answer says why.
                let _ = signals::without_sigpipe(|| pipe.write_all(body));
            }
            let response = request.response().map_err(|failed| self.failure(failed))?;
            match (response.head.status(), self.credential.login()) {
                (401, None) => self.helpers.fill(&mut self.credential)?,
                (401, Some(_)) => {
                    show_text(response);
                    self.helpers.run("erase", &mut self.credential)?;
                    return Err(fatal!("Authentication failed for '{}'", self.at("")));
                }
                (200, Some(_)) if std::mem::take(&mut self.is_on_trial) => {
                    return self.helpers.run("store", &mut self.credential).map(|()| response);
                }
                _ => return Ok(response),
            }
        }
    }

    /// Fails unless `response` is the service's, of this `kind`.
    fn accept(&self, response: Response, kind: &str) -> Result<Response> {
        let (status, expected) = (response.head.status(), format!("application/x-{}-{kind}", self.service));
        let is_smart =
            response.head.header(b"content-type").is_some_and(|it| it.starts_with(expected.as_bytes()));
        let why = match status {
            200 if is_smart => return Ok(response),
            200 => "the answer is not from a git server that speaks smart HTTP".into(),
            _ => format!("The requested URL returned error: {status}"),
        };
        if status >= 400 {
            show_text(response);
        }
        Err(match status {
            404 => fatal!("repository '{}' not found", self.at("")),
            _ => fatal!("unable to access '{}': {why}", self.at("")),
        })
    }

    /// Sends the service what `write` makes.
    pub fn post(&mut self, write: &mut dyn FnMut(&mut dyn Write) -> Result<()>) -> Result<Response> {
        let url = self.at(self.service);
        let mut body = Body { client: self, url: &url, start: Vec::new(), request: None, failure: None };
        let written = signals::without_sigpipe(|| write(&mut body));
        let Body { start, request, failure, .. } = body;
        failure.map_or(written, |cause| cause.map_or(Ok(()), Err))?;
        let response = match request {
            Some(request) => request.response().map_err(|failed| self.failure(failed))?,
            None => self.exchange(&url, Some(&start))?,
        };
        self.accept(response, "result")
    }
}

/// Shows a server's explanation, if it is plain text.
fn show_text(response: Response) {
    if response.head.header(b"content-type").is_some_and(|kind| kind.starts_with(b"text/plain")) {
        let mut text = Vec::new();
        // The status is reported in any case.
        let _ = io::Read::read_to_end(&mut io::Read::take(response, 16 << 10), &mut text);
        text.trim_ascii().lines().for_each(|line| report::note(format_args!("remote: {}", line.as_bstr())));
    }
}

/// The body of a POST. A short one is held, so that it has a length and can be sent again with a login.
struct Body<'a> {
    client: &'a mut Client,
    url: &'a Url,
    start: Vec<u8>,
    request: Option<Started>,
    /// Set once sending has failed: to the cause, or to none if the response will give that.
    failure: Option<Option<Error>>,
}

impl Body<'_> {
    /// A long body cannot be sent again, so an empty request first finds out whether a login is needed.
    fn start_streaming(&mut self) -> Result<Started> {
        let probe = self.client.exchange(self.url, Some(packet::FLUSH))?;
        self.client.accept(probe, "result")?;
        self.client.start(self.url, Some(None))
    }
}

impl Write for Body<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.start.extend_from_slice(bytes);
        if self.request.is_none() && self.failure.is_none() && self.start.len() > self.client.post_buffer {
            match self.start_streaming() {
                Ok(request) => self.request = Some(request),
                Err(error) => self.failure = Some(Some(error)),
            }
        }
        if let Some(pipe) = self.request.as_mut().and_then(|request| request.body.as_mut())
            && pipe.write_all(&std::mem::take(&mut self.start)).is_err()
        {
            self.failure = Some(None);
        }
        if self.failure.is_some() { Err(io::ErrorKind::BrokenPipe.into()) } else { Ok(bytes.len()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
