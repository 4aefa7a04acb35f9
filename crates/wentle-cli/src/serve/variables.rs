//! The `OPEN_TERMINAL_*` variables, so that a deployment of open-terminal can keep its settings.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt::Display;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use wentle_server::Settings;

use crate::units;

const PREFIX: &str = "OPEN_TERMINAL_";

/// Those that are set and have not been taken yet, by their names without the prefix. An empty one is not set.
pub struct Variables(BTreeMap<String, OsString>);

impl Variables {
    pub fn from_env() -> Self {
        // Kubernetes sets these for a service that is called open-terminal.
        let is_service_link = |name: &str, value: &OsString| {
            name.starts_with("SERVICE_")
                || name.starts_with("PORT_")
                || value.as_encoded_bytes().starts_with(b"tcp://")
        };
        let named = std::env::vars_os()
            .filter_map(|(name, value)| Some((name.to_str()?.strip_prefix(PREFIX)?.to_owned(), value)));
        Self(named.filter(|(name, value)| !value.is_empty() && !is_service_link(name, value)).collect())
    }

    pub fn take<T, E: Display>(
        &mut self,
        name: &str,
        parse: impl Fn(&str) -> Result<T, E>,
    ) -> Result<Option<T>> {
        let Some(value) = self.0.remove(name) else { return Ok(None) };
        let text = value.to_str().ok_or_else(|| anyhow!("{PREFIX}{name} is not UTF-8"))?;
        parse(text).map(Some).map_err(|why| anyhow!("{PREFIX}{name}={text:?}: {why}"))
    }

    pub fn text(&mut self, name: &str) -> Result<Option<String>> {
        self.take(name, str::parse)
    }

    /// The key from `flag`, or else from one of the two variables.
    pub fn api_key(&mut self, flag: Option<String>) -> Result<Option<String>> {
        match (flag.filter(|key| !key.is_empty()), self.text("API_KEY")?, self.text("API_KEY_FILE")?) {
            (None, Some(_), Some(_)) => bail!("set {PREFIX}API_KEY or {PREFIX}API_KEY_FILE, not both"),
            (None, None, Some(file)) => {
                let text = std::fs::read_to_string(&file)
                    .with_context(|| format!("{PREFIX}API_KEY_FILE: {file}"))?;
                Ok(Some(text.trim_start_matches('\u{feff}').into()))
            }
            (flag, variable, _) => Ok(flag.or(variable)),
        }
    }

    /// Applies those that stand for one of the `settings`.
    pub fn apply(&mut self, settings: &mut Settings) -> Result<()> {
        let limits = &mut settings.limits;
        set(&mut limits.terminals, self.take("MAX_SESSIONS", str::parse)?);
        set(&mut limits.log_size, self.take("MAX_LOG_SIZE", units::size)?.map(|size| size as usize));
        set(&mut limits.session_lifetime, self.take("SESSION_CWD_TTL", seconds)?);
        set(&mut settings.default_wait, self.take("EXECUTE_TIMEOUT", seconds)?);
        set(&mut settings.require_user, self.take("MULTI_USER", switch)?);
        set(&mut settings.enable_terminals, self.take("ENABLE_TERMINAL", switch)?);
        set(&mut settings.enable_system_prompt, self.take("ENABLE_SYSTEM_PROMPT", switch)?);
        set(&mut settings.cors_origins, self.text("CORS_ALLOWED_ORIGINS")?.as_deref().map(list));
        set(&mut settings.binary_mime_prefixes, self.text("BINARY_MIME_PREFIXES")?.as_deref().map(list));
        set(&mut settings.file_browser_root, self.text("FILE_BROWSER_ROOT")?.map(|root| root.trim().into()));
        settings.term = self.text("TERM")?;
        settings.info = self.text("INFO")?;
        settings.system_prompt = self.text("SYSTEM_PROMPT")?;
        settings.execute_description = self.text("EXECUTE_DESCRIPTION")?;
        Ok(())
    }

    /// A sentence on each that is left.
    pub fn ignored(self) -> impl Iterator<Item = String> {
        self.0.into_iter().filter_map(|(name, value)| {
            let why = match &*name {
                "ENABLE_NOTEBOOKS" if switch(&value.to_string_lossy()).is_ok_and(|is_on| !is_on) => {
                    return None;
                }
                "ENABLE_NOTEBOOKS" => "there are no notebooks",
                "USER_PREFIX" => "users get sandboxes, not accounts on the host",
                "ALLOWED_DOMAINS" => "there is no network but what --allow-net grants",
                _ if name.starts_with("LOG_") => "logs are kept in memory, for five minutes after a command",
                _ if name.ends_with("PACKAGES") => "packages cannot be installed in a sandbox",
                _ => "Wentle has no such setting",
            };
            Some(format!("ignoring {PREFIX}{name}: {why}"))
        })
    }
}

/// Replaces a default with what was asked for, if anything was.
pub fn set<T>(setting: &mut T, asked: Option<T>) {
    if let Some(value) = asked {
        *setting = value;
    }
}

/// The items between commas.
pub fn list(text: &str) -> Vec<String> {
    text.split(',').map(str::trim).filter(|item| !item.is_empty()).map(String::from).collect()
}

fn seconds(text: &str) -> Result<Duration, String> {
    if text.trim().parse() == Ok(0.0) { Ok(Duration::ZERO) } else { units::duration(text) }
}

fn switch(text: &str) -> Result<bool> {
    let word = text.trim().to_ascii_lowercase();
    let is_on = ["true", "1", "yes", "on"].contains(&&*word);
    ensure!(is_on || ["false", "0", "no", "off"].contains(&&*word), "expected true or false");
    Ok(is_on)
}
