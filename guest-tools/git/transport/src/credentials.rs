//! Logins, from the helpers that the settings name. There is no prompt at the terminal.

use std::ffi::OsStr;
use std::io::Write;
use std::process::Stdio;

use command::OsStrExt;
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
        }
    }

    /// What the address `url` says, if it is one.
    pub fn from_url(url: &[u8]) -> Option<Self> {
        Url::parse(url, true).ok().map(|url| Self::of(&url))
    }

    /// Takes in lines of `KEY=VALUE`.
    pub fn read(&mut self, text: &[u8]) {
        for (key, value) in text.lines().map_while(|line| line.split_once_str("=")) {
            match key {
                b"url" => *self = Self::from_url(value).unwrap_or_default(),
                b"protocol" => self.protocol = value.into(),
                b"host" => self.host = value.into(),
                b"path" => self.path = Some(value.into()),
                b"username" => self.username = Some(value.into()),
                b"password" => self.password = Some(value.into()),
                _ => {}
            }
        }
    }

    /// The form that [`Self::read`] takes.
    pub fn to_lines(&self) -> Result<Vec<u8>> {
        let values = [
            Some(&self.protocol),
            Some(&self.host),
            self.path.as_ref(),
            self.username.as_ref(),
            self.password.as_ref(),
        ];
        let mut text = Vec::new();
        for (key, value) in ["protocol", "host", "path", "username", "password"].into_iter().zip(values) {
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
pub(crate) struct Helpers {
    commands: Vec<BString>,
    asker: Option<BString>,
    username: Option<BString>,
    uses_path: bool,
}

impl Helpers {
    pub fn for_url(config: &Config, url: &Url) -> Self {
        let all = |name| settings_for(config, "credential", name, url);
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
        credential.path.take_if(|_| !self.uses_path);
        for script in &self.commands {
            let (input, mut command) = (credential.to_lines()?, process::shell(script));
            let helper = command.arg(action).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
            let mut helper = helper.context(|| format!("cannot run {script}"))?;
            // A helper need not read its input.
            let _ = helper.stdin.take().map(|mut pipe| signals::without_sigpipe(|| pipe.write_all(&input)));
            let answer = helper.wait_with_output()?.stdout;
            if action == "get" {
                credential.read(&answer);
                if credential.login().is_some() {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Completes the login, or fails.
    pub fn fill(&self, credential: &mut Credential) -> Result<()> {
        credential.username = credential.username.take().or(self.username.clone());
        self.run("get", credential)?;
        let (protocol, host) = (&credential.protocol, &credential.host);
        let username = match credential.username.take() {
            Some(username) => username,
            None => self.ask(format!("Username for '{protocol}://{host}'"))?,
        };
        if credential.password.is_none() {
            credential.password = Some(self.ask(format!("Password for '{protocol}://{username}@{host}'"))?);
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
