//! Who did something, and when.

use crate::date::{now, parse_exact, zone};
use crate::process::variable;
use crate::{BString, ByteSlice, Config, Error, Result, Time, fatal};

/// The author or committer of a commit, a tagger, or whoever moved a reference.
#[derive(Clone, Debug, Default)]
pub struct Signature {
    /// The person's name.
    pub name: BString,
    /// Their address, without its angle brackets.
    pub email: BString,
    /// The moment, and their time zone.
    pub time: Time,
}

/// Which of a commit's two signatures.
#[derive(Clone, Copy)]
pub enum Role {
    /// Who wrote the change.
    Author,
    /// Who recorded it.
    Committer,
}

impl Signature {
    /// Reads `name <email> seconds zone`. Old histories have malformed ones, so missing parts are left empty.
    pub fn parse(line: &[u8]) -> Self {
        let (name, rest) = line.split_once_str("<").unwrap_or((line, b""));
        let email = rest.split_str(">").next().unwrap_or_default();
        let date = rest.rsplit_str(">").next().unwrap_or_default();
        // git ignores what follows the zone, while gitoxide would drop the zone or the whole date.
        let date = date.to_str().unwrap_or_default().split_whitespace().take(2).collect::<Vec<_>>().join(" ");
        let time = gix_date::parse_header(&date).unwrap_or_default();
        Self { name: name.trim_ascii().into(), email: email.into(), time }
    }

    /// `name <email>`.
    pub fn identity(&self) -> BString {
        [self.name.as_slice(), b" <", &self.email, b">"].concat().into()
    }

    /// The form that [`Self::parse`] reads.
    pub fn to_bytes(&self) -> BString {
        let date = format!(" {} {}", self.time.seconds, zone(self.time));
        [self.identity().as_slice(), date.as_bytes()].concat().into()
    }

    /// The user in `role`, from the environment and the configuration.
    pub fn current(role: Role, config: &Config) -> Result<Self> {
        let (name, email) = (role.setting("name", config), role.setting("email", config));
        if config.flag("user.useConfigOnly", false)? && (name.is_none() || email.is_none()) {
            let missing = if email.is_none() { "email" } else { "name" };
            return Err(role.unknown(&format!("no {missing} was given and auto-detection is disabled")));
        }
        let Some(email) = email.or_else(|| variable("EMAIL")) else {
            return Err(role.unknown("unable to auto-detect email address"));
        };
        Self::new(&name.unwrap_or_else(login_name), &email, role.time()?)
    }

    /// A signature that is fit to be stored.
    pub fn new(name: &[u8], email: &[u8], time: Time) -> Result<Self> {
        if !name.is_empty() && tidy(name).is_empty() {
            return Err(fatal!("name consists only of disallowed characters: {}", name.as_bstr()));
        }
        let (name, email) = (tidy(name), tidy(email));
        if name.is_empty() {
            return Err(fatal!("empty ident name (for <{email}>) not allowed"));
        }
        Ok(Self { name, email, time })
    }

    /// The committer, with stand-ins for what is not configured. A reflog needs no more.
    pub fn for_reflog(config: &Config) -> Result<Self> {
        let role = Role::Committer;
        let name = role.setting("name", config).unwrap_or_else(login_name);
        let email =
            role.setting("email", config).unwrap_or_else(|| format!("{}@localhost", login_name()).into());
        Ok(Self { name: tidy(&name), email: tidy(&email), time: role.time()? })
    }
}

impl Role {
    fn title(self) -> &'static str {
        match self {
            Self::Author => "Author",
            Self::Committer => "Committer",
        }
    }

    fn variable(self, field: &str) -> Option<BString> {
        variable(&format!("GIT_{}_{field}", self.title()).to_ascii_uppercase())
    }

    fn setting(self, field: &str, config: &Config) -> Option<BString> {
        let configured = |section| config.string(format!("{section}.{field}")).map(BString::from);
        let own = || configured(self.title()).filter(|value| !value.is_empty());
        self.variable(field).or_else(own).or_else(|| configured("user"))
    }

    /// The date that the environment gives this role, or else the present.
    pub fn time(self) -> Result<Time> {
        let Some(text) = self.variable("date").filter(|text| !text.is_empty()) else { return Ok(now()) };
        parse_exact(&text.to_str_lossy())
            .filter(|time| time.seconds >= 0)
            .ok_or_else(|| fatal!("invalid date format: {text}"))
    }

    fn unknown(self, why: &str) -> Error {
        let text = format!(
            "{} identity unknown\n\n*** Please tell me who you are.\n\nRun\n\n  \
             git config --global user.email \"you@example.com\"\n  git config --global user.name \"Your Name\"\n\n\
             to set your account's default identity.\n\
             Omit --global to set the identity only in this repository.\n\n\
             fatal: {why}",
            self.title()
        );
        Error::plain(text, 128)
    }
}

fn login_name() -> BString {
    variable("USER").unwrap_or_else(|| "user".into())
}

/// Drops what would break the line's syntax, and stray punctuation at the ends.
fn tidy(text: &[u8]) -> BString {
    let is_content = |byte: &u8| *byte > b' ' && !b",:;<>\"\\'".contains(byte);
    let start = text.iter().position(is_content).unwrap_or(0);
    let end = text.iter().rposition(is_content).map_or(0, |last| last + 1);
    text[start..end].iter().copied().filter(|byte| !b"\n<>".contains(byte)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_after_the_zone_is_ignored() {
        for tail in ["", " extra", " at 12:00"] {
            let time = Signature::parse(format!("A <a@b> 1000 +0100{tail}").as_bytes()).time;
            assert_eq!((time.seconds, time.offset), (1000, 3600), "{tail}");
        }
    }
}
