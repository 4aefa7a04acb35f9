//! Logins, from the helpers that the settings name. There is no prompt at the terminal.

use std::ffi::OsStr;
use std::io::Write;
use std::process::Stdio;

use command::OsStrExt;
use git_repo::paths::{self, percent_decoded};
use git_repo::process::{self, variable};
use git_repo::{BStr, BString, ByteSlice, Config, Context, Result, fatal, signals};
use host_http::Url;

/// The values of `SECTION.NAME`, and of `SECTION.URL.NAME` for each URL that `url` is at or under. An empty value
/// cancels those before it.
pub(crate) fn settings_for<'a>(config: &'a Config, section: &str, name: &str, url: &Url) -> Vec<&'a BStr> {
    let covers = |scope: &[u8]| {
        Url::parse(scope, false).is_ok_and(|scope| {
            let rest = url.path.strip_prefix(scope.path.trim_end_matches('/'));
            scope.has_origin_of(url) && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        })
    };
    scoped_settings(config, section, name, covers)
}

fn scoped_settings<'a>(
    config: &'a Config,
    section: &str,
    name: &str,
    covers: impl Fn(&[u8]) -> bool,
) -> Vec<&'a BStr> {
    let (start, end, mut values) = (format!("{section}."), name.to_ascii_lowercase(), Vec::new());
    for setting in &config.settings {
        match setting.key.strip_prefix(start.as_bytes()).and_then(|key| key.strip_suffix(end.as_bytes())) {
            Some([scope @ .., b'.']) if covers(scope) => {}
            Some([]) => {}
            _ => continue,
        }
        match &setting.value {
            Some(value) if value.is_empty() => values.clear(),
            value => values.push(value.as_ref().map_or("true".into(), |value| value.as_bstr())),
        }
    }
    values
}

/// A login for one site, as far as it is known.
#[derive(Default)]
pub struct Credential {
    /// Such as `https`.
    pub protocol: BString,
    /// With its port.
    pub host: BString,
    /// The repository, if logins differ by that.
    pub path: Option<BString>,
    /// The user.
    pub username: Option<BString>,
    /// Their password or token.
    pub password: Option<BString>,
    /// What gets a new token.
    refresh_token: Option<BString>,
    /// When the password stops working.
    expiry: Option<i64>,
    /// What the server said of how to log in.
    challenges: Vec<BString>,
    /// A helper wants no one else to be asked.
    gives_up: bool,
}

impl Credential {
    /// What `url` says.
    pub(crate) fn of(url: &Url) -> Self {
        let (username, password) = url.login.as_deref().and_then(|login| login.split_once_str(":")).unzip();
        Self {
            protocol: url.scheme.as_str().into(),
            host: url.authority.as_str().into(),
            path: Some(url.path.trim_matches('/')).filter(|path| !path.is_empty()).map(BString::from),
            username: username.map(BString::from),
            password: password.filter(|password| !password.is_empty()).map(BString::from),
            ..Self::default()
        }
    }

    /// What the address `url` says, if it is one.
    pub fn from_url(url: &[u8]) -> Option<Self> {
        url.split_once_str("://")
            .filter(|(protocol, _)| !protocol.is_empty())
            .map(|_| Self::from_partial_url(url))
    }

    /// Like [`Self::from_url`], but any part may be missing.
    fn from_partial_url(url: &[u8]) -> Self {
        let (protocol, rest) = url.split_once_str("://").unwrap_or((b"", url));
        let (authority, path) = rest.split_at(rest.find_byteset("/?#").unwrap_or(rest.len()));
        let (login, host) =
            authority.split_once_str("@").map_or((None, authority), |(login, host)| (Some(login), host));
        let (username, password) = login
            .map(|login| login.split_once_str(":").map_or((login, None), |(name, word)| (name, Some(word))))
            .unzip();
        Self {
            protocol: protocol.into(),
            host: percent_decoded(host),
            path: Some(path.trim_with(|it| it == '/')).filter(|path| !path.is_empty()).map(percent_decoded),
            username: username.map(percent_decoded),
            password: password.flatten().map(percent_decoded),
            ..Self::default()
        }
    }

    /// Whether the settings under `credential.SCOPE` are for this login. A `*` in the host stands for one label.
    fn is_within(&self, scope: &[u8]) -> bool {
        let scope = Self::from_partial_url(scope);
        let labels = |host: &BString| {
            let usual: &[u8] = if self.protocol == "https" { b":443" } else { b":80" };
            let host = host.strip_suffix(usual).unwrap_or(host).to_ascii_lowercase();
            host.split_str(".").map(<[u8]>::to_vec).collect::<Vec<_>>()
        };
        let (wanted, own) = (labels(&scope.host), labels(&self.host));
        let is_same_host = wanted.len() == own.len()
            && wanted.iter().zip(&own).all(|(wanted, own)| wanted == b"*" || wanted == own);
        let is_below = |top: &BString| {
            self.path.as_ref().is_some_and(|path| path == top || paths::below(path, top).is_some())
        };
        (scope.protocol.is_empty() || scope.protocol.eq_ignore_ascii_case(&self.protocol))
            && (scope.host.is_empty() || is_same_host)
            && scope.path.as_ref().is_none_or(is_below)
            && (scope.username.is_none() || scope.username == self.username)
    }

    /// Whether it is complete, and has not expired.
    pub fn is_usable(&self) -> bool {
        self.login().is_some() && !self.has_expired()
    }

    fn has_expired(&self) -> bool {
        self.expiry.is_some_and(|expiry| expiry < git_repo::now().seconds)
    }

    /// Takes in lines of `KEY=VALUE`.
    pub fn read(&mut self, text: &[u8]) -> Result<()> {
        for (key, value) in text.lines().map_while(|line| line.split_once_str("=")) {
            match key {
                b"url" => {
                    let unusable = || fatal!("credential url cannot be parsed: {}", value.as_bstr());
                    *self = Self::from_url(value)
                        .filter(|login| login.to_lines().is_ok())
                        .ok_or_else(unusable)?;
                }
                b"oauth_refresh_token" => self.refresh_token = Some(value.into()),
                b"password_expiry_utc" => {
                    self.expiry = value.to_str_lossy().parse().ok().filter(|&time| time != 0)
                }
                b"wwwauth[]" => self.challenges.push(value.into()),
                b"quit" => self.gives_up = git_repo::config::parse_bool(value) == Some(true),
                b"protocol" => self.protocol = value.into(),
                b"host" => self.host = value.into(),
                b"path" => self.path = Some(value.into()),
                b"username" => self.username = Some(value.into()),
                b"password" => self.password = Some(value.into()),
                _ => {}
            }
        }
        Ok(())
    }

    /// The form that [`Self::read`] takes.
    pub fn to_lines(&self) -> Result<Vec<u8>> {
        let expiry = self.expiry.map(|time| BString::from(time.to_string()));
        let fields = [
            ("protocol", Some(&self.protocol)),
            ("host", Some(&self.host)),
            ("path", self.path.as_ref()),
            ("username", self.username.as_ref()),
            ("password", self.password.as_ref()),
            ("oauth_refresh_token", self.refresh_token.as_ref()),
            ("password_expiry_utc", expiry.as_ref()),
        ];
        let mut text = Vec::new();
        for (key, value) in
            fields.into_iter().chain(self.challenges.iter().map(|text| ("wwwauth[]", Some(text))))
        {
            match value {
                Some(value) if value.find_byteset("\n\r\0").is_some() => {
                    return Err(fatal!("credential value for {key} contains newline"));
                }
                Some(value) => text.extend([key.as_bytes(), b"=", value, b"\n"].concat()),
                None => {}
            }
        }
        Ok(text)
    }

    /// As an address with a login.
    pub fn to_url(&self) -> String {
        let encode = |part: &Option<BString>| {
            host_http::url::encode_component(part.as_ref().map_or(&b""[..], |part| part))
        };
        let path = self.path.as_ref().map(|path| format!("/{path}")).unwrap_or_default();
        format!(
            "{}://{}:{}@{}{path}",
            self.protocol,
            encode(&self.username),
            encode(&self.password),
            self.host
        )
    }

    /// `USER:PASSWORD`, if both are known.
    pub(crate) fn login(&self) -> Option<Vec<u8>> {
        Some([self.username.as_ref()?.as_slice(), b":", self.password.as_ref()?].concat())
    }
}

/// Those who know the logins for one address.
pub struct Helpers {
    commands: Vec<BString>,
    asker: Option<BString>,
    username: Option<BString>,
    uses_path: bool,
}

impl Helpers {
    pub(crate) fn for_url(config: &Config, url: &Url) -> Self {
        Self::configured(config, &Credential::of(url))
    }

    /// Those for what `credential` says so far, which must include a protocol.
    pub fn for_login(config: &Config, credential: &Credential) -> Result<Self> {
        let is_web = credential.protocol.starts_with(b"http");
        match (
            credential.protocol.is_empty(),
            is_web && credential.host.is_empty() && credential.path.is_none(),
        ) {
            (true, _) => Err(fatal!("refusing to work with credential missing protocol field")),
            (_, true) => Err(fatal!("refusing to work with credential missing host field")),
            _ => Ok(Self::configured(config, credential)),
        }
    }

    fn configured(config: &Config, credential: &Credential) -> Self {
        let all = |name| scoped_settings(config, "credential", name, |scope| credential.is_within(scope));
        let command = |helper: &BStr| match helper.as_bytes() {
            [b'!', script @ ..] => script.into(),
            [b'/', ..] => helper.into(),
            name => [b"git credential-", name].concat().into(),
        };
        let asker = variable("GIT_ASKPASS").or(config.string("core.askPass").map(BString::from));
        Self {
            commands: all("helper").into_iter().map(command).collect(),
            asker: asker.or(variable("SSH_ASKPASS")).filter(|asker| !asker.is_empty()),
            username: all("username").pop().map(BString::from),
            uses_path: all("useHttpPath").pop().and_then(|value| git_repo::config::parse_bool(value))
                == Some(true),
        }
    }

    /// Tells each helper to `get`, `store` or `erase`. The first that completes the login ends a `get`.
    pub fn run(&self, action: &str, credential: &mut Credential) -> Result<()> {
        let is_web = matches!(&credential.protocol[..], b"http" | b"https");
        credential.path.take_if(|_| is_web && !self.uses_path);
        for script in &self.commands {
            let (input, mut command) = (credential.to_lines()?, process::shell(script));
            let helper = command.arg(action).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
            let mut helper = helper.context(|| format!("cannot run {script}"))?;
            // A helper need not read its input.
            let _ = helper.stdin.take().map(|mut pipe| signals::without_sigpipe(|| pipe.write_all(&input)));
            let answer = helper.wait_with_output()?.stdout;
            if action == "get" {
                credential.read(&answer)?;
                if credential.has_expired() {
                    (credential.password, credential.expiry) = (None, None);
                }
                if credential.login().is_some() {
                    break;
                } else if credential.gives_up {
                    return Err(fatal!(
                        "credential helper '{}' told us to quit",
                        script.strip_prefix(b"git credential-").unwrap_or(script).as_bstr()
                    ));
                }
            }
        }
        Ok(())
    }

    /// Completes the login, or fails.
    pub fn fill(&self, credential: &mut Credential) -> Result<()> {
        if credential.login().is_some() {
            return Ok(());
        }
        credential.username = credential.username.take().or(self.username.clone());
        self.run("get", credential)?;
        if credential.is_usable() {
            credential.challenges.clear();
        }
        let path = credential.path.as_ref().map(|path| format!("/{path}")).unwrap_or_default();
        let (protocol, host) = (&credential.protocol, format!("{}{path}", credential.host));
        let username = match credential.username.take() {
            Some(username) => username,
            None => self.ask(format!("Username for '{protocol}://{host}'"))?,
        };
        if credential.password.is_none() {
            let user = if username.is_empty() {
                String::new()
            } else {
                host_http::url::encode_component(&username) + "@"
            };
            credential.password = Some(self.ask(format!("Password for '{protocol}://{user}{host}'"))?);
        }
        credential.username = Some(username);
        Ok(())
    }

    fn ask(&self, question: String) -> Result<BString> {
        let ask = |asker: &BString| {
            let mut command = std::process::Command::new(OsStr::from_bytes(asker));
            command.arg(format!("{question}: ")).stderr(Stdio::inherit()).output().ok()
        };
        match self.asker.as_ref().and_then(ask).filter(|answer| answer.status.success()) {
            Some(answer) => Ok(answer.stdout.lines().next().unwrap_or_default().into()),
            None => Err(fatal!(
                "could not read {question}: terminal prompts disabled\n\
                 hint: The sandbox's owner can supply a token with --secret-header, which keeps it out of the sandbox."
            )),
        }
    }
}
