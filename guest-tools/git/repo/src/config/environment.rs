//! The settings that the environment carries: those of `git -c`, and the numbered variables.

use super::{Config, Key, Scope, Setting};
use crate::process::{self, variable};
use crate::{BString, ByteSlice, ByteVec, Error, Result, fatal};

/// Carries `git -c` settings, to this process and those that it starts.
const PARAMETERS: &str = "GIT_CONFIG_PARAMETERS";

/// Adds `key=value`, or a key alone, to the command line's settings.
pub fn push_parameter(assignment: &[u8]) {
    let (key, value) = assignment.split_once_str("=").unzip();
    push_setting(key.unwrap_or(assignment), value);
}

/// Like [`push_parameter`], for a `key` that may itself hold `=`.
pub fn push_setting(key: &[u8], value: Option<&[u8]>) {
    let mut parameters = variable(PARAMETERS).unwrap_or_default();
    let value = value.map(process::shell_quote).unwrap_or_default();
    parameters.push_str([b" ", process::shell_quote(key).as_slice(), b"=", &value].concat());
    process::set_variable(PARAMETERS, parameters.trim_ascii_start());
}

impl Config {
    pub(super) fn from_environment() -> Result<Self> {
        let settings = assignments().and_then(|all| all.into_iter().map(setting).collect());
        settings.map(|settings| Self { settings }).map_err(|error| {
            error.report();
            fatal!("unable to parse command-line config")
        })
    }
}

type Assignment = (BString, Option<BString>);

fn setting((key, value): Assignment) -> Result<Setting> {
    if key.is_empty() {
        return Err(Error::failure("empty config key"));
    }
    Ok(Setting { key: Key::parse(&key)?.canonical(), value, scope: Scope::Command, origin: None })
}

fn assignments() -> Result<Vec<Assignment>> {
    let mut all = Vec::new();
    let count = variable("GIT_CONFIG_COUNT").filter(|count| !count.is_empty()).unwrap_or_else(|| "0".into());
    let count: u64 =
        count.to_str_lossy().parse().map_err(|_| Error::failure("bogus count in GIT_CONFIG_COUNT"))?;
    if count > i32::MAX as u64 {
        return Err(Error::failure("too many entries in GIT_CONFIG_COUNT"));
    }
    for number in 0..count {
        let part = |part: &str| {
            let name = format!("GIT_CONFIG_{}_{number}", part.to_ascii_uppercase());
            variable(&name).ok_or_else(|| Error::failure(format_args!("missing config {part} {name}")))
        };
        all.push((part("key")?, Some(part("value")?)));
    }
    let parameters = variable(PARAMETERS).unwrap_or_default();
    let mut rest = parameters.trim_ascii_start();
    while !rest.is_empty() {
        let parameter = parameter(&mut rest).filter(|_| rest.first().is_none_or(u8::is_ascii_whitespace));
        all.push(parameter.ok_or_else(|| Error::failure(format_args!("bogus format in {PARAMETERS}")))?);
        rest = rest.trim_ascii_start();
    }
    Ok(all)
}

/// Takes `'key'='value'`, `'key'=` or the older `'key=value'` from the front of `rest`.
fn parameter(rest: &mut &[u8]) -> Option<Assignment> {
    let first = quoted(rest)?;
    let Some(after) = rest.strip_prefix(b"=") else {
        let (key, value) = first.split_once_str("=").unzip();
        return Some((key.unwrap_or(&first).into(), value.map(BString::from)));
    };
    *rest = after;
    Some((first, if rest.starts_with(b"'") { Some(quoted(rest)?) } else { None }))
}

/// Takes a word in single quotes, which it leaves only for `\'` and `\!`.
fn quoted(rest: &mut &[u8]) -> Option<BString> {
    let mut word = BString::default();
    loop {
        let (part, after) = rest.strip_prefix(b"'")?.split_once_str("'")?;
        word.push_str(part);
        let [b'\\', escaped @ (b'\'' | b'!'), b'\'', ..] = after else {
            *rest = after;
            return Some(word);
        };
        word.push(*escaped);
        *rest = &after[2..];
    }
}
