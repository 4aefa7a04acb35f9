//! The command line.

use std::ffi::OsString;
use std::io::Read;
use std::path::PathBuf;
use std::time::Duration;

use command::{Args, Context, Error, Input, OsStrExt, OsStringExt, Output, Result};
use gnu_options::Options;
use host_http::Failure;

use crate::cookies::Jar;
use crate::form::Field;
use crate::{VERSION, split_once, url};

gnu_options::options! {
    enum Opt, "[OPTION]... URL...",
    "Transfer data to or from an HTTP or HTTPS server.\n\nOnly the origins that the sandbox was granted can be reached.";
    Request "-X, --request=METHOD" "use this method";
    Header "-H, --header=HEADER" "send 'Name: value', or the lines of @FILE";
    Data "-d, --data, --data-ascii=DATA" "POST DATA, or @FILE without its line ends";
    DataRaw "--data-raw=DATA" "POST DATA, even if it starts with @";
    DataBinary "--data-binary=DATA" "POST DATA, or @FILE as it is";
    DataUrlencode "--data-urlencode=DATA" "POST [NAME=]TEXT or [NAME]@FILE, percent-encoded";
    Json "--json=DATA" "POST DATA or @FILE as JSON";
    Form "-F, --form=NAME=VALUE" "POST a multipart field; VALUE may be @FILE or <FILE";
    FormString "--form-string=NAME=VALUE" "POST a multipart field as it is written";
    Get "-G, --get" "put the data in the query";
    UrlQuery "--url-query=DATA" "add to the query, as --data-urlencode would";
    Upload "-T, --upload-file=FILE" "PUT FILE";
    Head "-I, --head" "fetch the headers alone";
    User "-u, --user=USER:PASSWORD" "log in with basic authentication";
    Bearer "--oauth2-bearer=TOKEN" "log in with a bearer token";
    Agent "-A, --user-agent=NAME" "set User-Agent";
    Referer "-e, --referer=URL" "set Referer";
    Cookie "-b, --cookie=COOKIES" "send NAME=VALUE, or the cookies in a file";
    CookieJar "-c, --cookie-jar=FILE" "write all cookies to FILE at the end";
    NewSession "-j, --junk-session-cookies" "of a file's cookies, take only those that expire";
    Range "-r, --range=RANGE" "ask for these bytes";
    Compressed "--compressed" "ask for a compressed response, and decompress it";
    Location "-L, --location" "follow redirects";
    LocationTrusted "--location-trusted" "follow redirects, and send credentials along";
    MaxRedirs "--max-redirs=N" "follow at most N redirects";
    Out "-o, --output=FILE" "write to FILE";
    RemoteName "-O, --remote-name" "write to a file named after the URL";
    OutputDir "--output-dir=DIR" "put those files in DIR";
    CreateDirs "--create-dirs" "make the directories that they need";
    Include "-i, --include, --show-headers" "write the headers too";
    DumpHeader "-D, --dump-header=FILE" "write the headers to FILE";
    WriteOut "-w, --write-out=FORMAT" "print variables such as %{http_code} afterwards";
    Fail "-f, --fail" "fail, with no output, on a status of 400 or more";
    FailWithBody "--fail-with-body" "fail on such a status, after writing the body";
    FailEarly "--fail-early" "stop at the first URL that fails";
    MaxTime "-m, --max-time=SECONDS" "give up after this long";
    ConnectTimeout "--connect-timeout=SECONDS" "give up connecting after this long";
    Retry "--retry=N" "try N more times after a passing failure";
    RetryDelay "--retry-delay=SECONDS" "wait this long between tries";
    RetryMaxTime "--retry-max-time=SECONDS" "start no try after this long";
    RetryRefused "--retry-connrefused" "count a refused connection as passing";
    RetryAll "--retry-all-errors" "count every failure as passing";
    Insecure "-k, --insecure" "accept any certificate";
    Proto "--proto==SCHEMES" "allow only these schemes";
    Silent "-s, --silent" "print no errors or warnings";
    ShowError "-S, --show-error" "print errors even with -s";
    Verbose "-v, --verbose" "show the headers that are sent and received";
    GlobOff "-g, --globoff" "take {} and [] in a URL as they are";
    PathAsIs "--path-as-is" "leave . and .. in the path";
    Url "--url=URL" "a URL";
    Help "-h, --help" "print this help";
    Version "-V, --version" "print the version";
    AlwaysSo "-N, -q, -#, --no-buffer, --disable, --progress-bar, --no-progress-meter, --basic, --http1.1, --tlsv1.2" "";
}

pub enum Destination {
    Named(OsString),
    RemoteName,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum OnHttpError {
    #[default]
    Succeed,
    Fail,
    FailWithBody,
}

#[derive(Default)]
pub struct Retry {
    pub count: u32,
    pub delay: Option<Duration>,
    pub max_time: Option<Duration>,
    pub refused: bool,
    pub all: bool,
}

#[derive(Default)]
pub struct Config {
    pub urls: Vec<Vec<u8>>,
    pub method: Option<Vec<u8>>,
    pub head: bool,
    pub headers: Vec<Vec<u8>>,
    pub data: Option<Vec<u8>>,
    pub is_json: bool,
    pub form: Vec<Field>,
    pub upload: Option<OsString>,
    pub query: Option<Vec<u8>>,
    pub user: Option<Vec<u8>>,
    pub bearer: Option<Vec<u8>>,
    pub agent: Option<Vec<u8>>,
    pub referer: Option<Vec<u8>>,
    pub cookies: Vec<Vec<u8>>,
    pub cookie_jar: Option<OsString>,
    pub range: Option<Vec<u8>>,
    pub compressed: bool,
    pub follow: bool,
    pub trust_redirects: bool,
    pub max_redirects: u32,
    pub destinations: Vec<Destination>,
    pub output_dir: PathBuf,
    pub create_dirs: bool,
    pub include: bool,
    pub dump_header: Option<OsString>,
    pub write_out: Option<Vec<u8>>,
    pub on_http_error: OnHttpError,
    pub fail_early: bool,
    pub max_time: Option<Duration>,
    pub connect_timeout: Option<Duration>,
    pub retry: Retry,
    pub insecure: bool,
    pub schemes: Option<Vec<String>>,
    pub silent: bool,
    pub show_error: bool,
    pub verbose: bool,
    pub path_as_is: bool,
    cookie_files: Vec<Vec<u8>>,
    is_new_session: bool,
    data_in_query: bool,
    glob_off: bool,
}

impl Config {
    pub fn parse(args: Args) -> Result<Self> {
        let (mut parser, mut config) = (Opt::parser(args), Self { max_redirects: 50, ..Self::default() });
        while let Some(option) = parser.next_option()? {
            config.urls.extend(parser.take_operands().into_iter().map(OsString::into_vec));
            config.set(option, parser.bytes())?;
        }
        config.urls.extend(parser.operands().into_iter().map(OsString::into_vec));
        if let Some(data) = config.data.take_if(|_| config.data_in_query) {
            append(&mut config.query, b"&", &data);
        }
        config.check()?;
        Ok(config)
    }

    fn set(&mut self, option: Opt, value: Vec<u8>) -> Result<()> {
        match option {
            Opt::Request => self.method = Some(value),
            Opt::Header => match value.strip_prefix(b"@") {
                Some(file) => {
                    let text = read(file)?;
                    let lines = text
                        .strip_prefix(b"\xef\xbb\xbf")
                        .unwrap_or(&text)
                        .split(|byte| b"\r\n".contains(byte));
                    self.headers.extend(lines.filter(|line| !line.is_empty()).map(Vec::from));
                }
                None => self.headers.push(value),
            },
            Opt::Data => {
                let is_file = value.starts_with(b"@");
                let mut data = text_or_file(value)?;
                data.retain(|byte| !is_file || !b"\r\n".contains(byte));
                append(&mut self.data, b"&", &data);
            }
            Opt::DataRaw => append(&mut self.data, b"&", &value),
            Opt::DataBinary => append(&mut self.data, b"&", &text_or_file(value)?),
            Opt::DataUrlencode => append(&mut self.data, b"&", &encoded(&value)?),
            Opt::Json => {
                self.is_json = true;
                append(&mut self.data, b"", &text_or_file(value)?);
            }
            Opt::Form => self.form.push(Field::parse(&value)?),
            Opt::FormString => self.form.push(Field::literal(&value)?),
            Opt::Get => self.data_in_query = true,
            Opt::UrlQuery => match value.strip_prefix(b"+") {
                Some(raw) => append(&mut self.query, b"&", raw),
                None => append(&mut self.query, b"&", &encoded(&value)?),
            },
            Opt::Upload if self.upload.is_some() => return Err(unsupported("more than one -T")),
            Opt::Upload => self.upload = Some(OsString::from_vec(value)),
            Opt::Head => (self.head, self.include) = (true, true),
            Opt::User if !value.contains(&b':') => return Err(unsupported("asking for a password")),
            Opt::User => self.user = Some(value),
            Opt::Bearer => self.bearer = Some(value),
            Opt::Agent => self.agent = Some(value),
            Opt::Referer if value.ends_with(b";auto") => return Err(unsupported("--referer ';auto'")),
            Opt::Referer => self.referer = Some(value),
            Opt::Cookie if !value.contains(&b'=') => self.cookie_files.push(value),
            Opt::Cookie => self.cookies.push(value),
            Opt::CookieJar => self.cookie_jar = Some(OsString::from_vec(value)),
            Opt::NewSession => self.is_new_session = true,
            Opt::Range => self.range = Some(value),
            Opt::Compressed => self.compressed = true,
            Opt::Location => self.follow = true,
            Opt::LocationTrusted => (self.follow, self.trust_redirects) = (true, true),
            Opt::MaxRedirs if value == b"-1" => self.max_redirects = u32::MAX,
            Opt::MaxRedirs => self.max_redirects = number("--max-redirs", &value)?,
            Opt::Out => self.destinations.push(Destination::Named(OsString::from_vec(value))),
            Opt::RemoteName => self.destinations.push(Destination::RemoteName),
            Opt::OutputDir => self.output_dir = OsString::from_vec(value).into(),
            Opt::CreateDirs => self.create_dirs = true,
            Opt::Include => self.include = true,
            Opt::DumpHeader => self.dump_header = Some(OsString::from_vec(value)),
            Opt::WriteOut => self.write_out = Some(text_or_file(value)?),
            Opt::Fail => self.on_http_error = OnHttpError::Fail,
            Opt::FailWithBody => self.on_http_error = OnHttpError::FailWithBody,
            Opt::FailEarly => self.fail_early = true,
            Opt::MaxTime => self.max_time = seconds("--max-time", &value)?,
            Opt::ConnectTimeout => self.connect_timeout = seconds("--connect-timeout", &value)?,
            Opt::Retry => self.retry.count = number("--retry", &value)?,
            Opt::RetryDelay => self.retry.delay = seconds("--retry-delay", &value)?,
            Opt::RetryMaxTime => self.retry.max_time = seconds("--retry-max-time", &value)?,
            Opt::RetryRefused => self.retry.refused = true,
            Opt::RetryAll => self.retry.all = true,
            Opt::Insecure => self.insecure = true,
            Opt::Proto => {
                let list =
                    value.strip_prefix(b"=").ok_or_else(|| unsupported("--proto without a leading ="))?;
                self.schemes =
                    Some(String::from_utf8_lossy(list).split(',').map(str::to_lowercase).collect());
            }
            Opt::Silent => self.silent = true,
            Opt::ShowError => self.show_error = true,
            Opt::Verbose => self.verbose = true,
            Opt::GlobOff => self.glob_off = true,
            Opt::PathAsIs => self.path_as_is = true,
            Opt::Url => self.urls.push(value),
            Opt::Help => return Err(Opt::SPEC.print_help()),
            Opt::Version => {
                writeln!(
                    Output::stdout(),
                    "curl {VERSION} (Wentle)\nProtocols: http https\nFeatures: IPv6 libz SSL"
                )?;
                return Err(Error::silent(0));
            }
            Opt::AlwaysSo => {}
        }
        Ok(())
    }

    fn check(&self) -> Result<()> {
        let kinds = [self.head, self.data.is_some(), !self.form.is_empty(), self.upload.is_some()];
        if kinds.iter().filter(|chosen| **chosen).count() > 1 {
            return Err(Error::usage("only one of -I, -d, -F and -T can be used"));
        }
        if !self.glob_off && self.urls.iter().any(|url| has_glob(url)) {
            let message =
                "(3) {} and [] in a URL are unsupported as patterns; use -g to send them as they are";
            return Err(Error::new(message).with_status(Failure::Url as u8));
        }
        if self.urls.is_empty() { Err(Error::usage("no URL specified")) } else { Ok(()) }
    }

    /// `None` unless cookies are to be kept. A file may be missing, as it is before the first run.
    pub fn load_cookies(&self) -> Option<Jar> {
        let mut jar = Jar::default();
        for file in self.cookie_files.iter().filter_map(|name| read(name).ok()) {
            jar.load(&file, !self.is_new_session);
        }
        (self.cookie_jar.is_some() || !self.cookie_files.is_empty()).then_some(jar)
    }

    pub fn warn(&self, message: impl std::fmt::Display) {
        if !self.silent {
            crate::note(format!("Warning: {message}\n"));
        }
    }
}

fn unsupported(what: &str) -> Error {
    Error::usage(format!("{what} is unsupported"))
}

fn append(list: &mut Option<Vec<u8>>, separator: &[u8], item: &[u8]) {
    match list {
        Some(list) if !list.is_empty() => list.extend([separator, item].concat()),
        _ => *list = Some(item.into()),
    }
}

/// A whole file, or standard input for `-`.
fn read(name: &[u8]) -> Result<Vec<u8>> {
    let (name, mut bytes) = (std::ffi::OsStr::from_bytes(name), Vec::new());
    let outcome = Input::open(name).and_then(|mut input| input.read_to_end(&mut bytes));
    outcome.on(name).map_err(|error| error.with_status(Failure::Read as u8))?;
    Ok(bytes)
}

fn text_or_file(value: Vec<u8>) -> Result<Vec<u8>> {
    if let Some(file) = value.strip_prefix(b"@") { read(file) } else { Ok(value) }
}

/// What `--data-urlencode` makes of `[NAME=]TEXT` or `[NAME]@FILE`.
fn encoded(value: &[u8]) -> Result<Vec<u8>> {
    let (name, text) = match (split_once(value, b'='), split_once(value, b'@')) {
        (Some((name, text)), _) => (name, text.to_vec()),
        (None, Some((name, file))) => (name, read(file)?),
        (None, None) => (&b""[..], value.to_vec()),
    };
    let text = url::encode_component(&text).replace("%20", "+");
    Ok([name, if name.is_empty() { b"" } else { b"=" }, text.as_bytes()].concat())
}

fn number<T: std::str::FromStr>(option: &str, value: &[u8]) -> Result<T> {
    String::from_utf8_lossy(value).parse().map_err(|_| not_a_number(option))
}

/// `None` for 0, which means no limit.
fn seconds(option: &str, value: &[u8]) -> Result<Option<Duration>> {
    let time = Duration::try_from_secs_f64(number(option, value)?).map_err(|_| not_a_number(option))?;
    Ok(Some(time.min(Duration::from_secs(u32::MAX.into()))).filter(|time| !time.is_zero()))
}

fn not_a_number(option: &str) -> Error {
    Error::usage(format!("option {option}: expected a proper numerical parameter"))
}

/// Whether real curl would expand it, or refuse it. An IPv6 address and an empty `[]` are no patterns.
fn has_glob(url: &[u8]) -> bool {
    let url = String::from_utf8_lossy(url).replace("[]", "");
    let is_address = |part: &str| {
        part.split_once(']').is_some_and(|(inside, _)| inside.parse::<std::net::Ipv6Addr>().is_ok())
    };
    url.contains(['{', '}']) || !url.split('[').skip(1).all(is_address)
}
