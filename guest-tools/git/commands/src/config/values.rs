//! The types that `git config` can read a value as.

use git_diff::colour;
use git_repo::config::{self, Setting};
use git_repo::{BString, ByteSlice, Result, date, fatal, paths};

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Bool,
    Int,
    BoolOrInt,
    BoolOrText,
    Path,
    Expiry,
    Colour,
}

impl Type {
    pub fn parse(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"bool" => Self::Bool,
            b"int" => Self::Int,
            b"bool-or-int" => Self::BoolOrInt,
            b"bool-or-str" => Self::BoolOrText,
            b"path" => Self::Path,
            b"expiry-date" => Self::Expiry,
            b"color" => Self::Colour,
            _ => return None,
        })
    }

    /// What is shown for `setting`.
    pub fn show(self, setting: &Setting) -> Result<BString> {
        let (key, text) = (&setting.key, setting.text());
        Ok(match self {
            Self::Int => setting.integer()?.to_string().into(),
            Self::BoolOrInt if setting.integer().is_ok() || setting.boolean().is_err() => {
                Self::Int.show(setting)?
            }
            Self::BoolOrText if setting.boolean().is_err() => text.into(),
            Self::Bool | Self::BoolOrInt | Self::BoolOrText => setting.boolean()?.to_string().into(),
            _ if setting.value.is_none() => return Err(fatal!("missing value for '{key}'")),
            Self::Path => match config::expand_home(text) {
                path if paths::bytes(&path).starts_with(b"~") => {
                    return Err(fatal!("failed to expand user dir in: '{text}'"));
                }
                path => paths::bytes(&path).into(),
            },
            Self::Expiry if text == "all" || text == "now" => u64::MAX.to_string().into(),
            Self::Expiry => {
                let moment =
                    date::parse_loose(&text.to_str_lossy(), date::now()).or((text == "false").then_some(0));
                moment
                    .ok_or_else(|| fatal!("'{text}' for '{key}' is not a valid timestamp"))?
                    .to_string()
                    .into()
            }
            Self::Colour => colour::parse(&text.to_str_lossy())
                .ok_or_else(|| fatal!("cannot parse color '{text}'"))?
                .into(),
        })
    }

    /// What is written for `setting`.
    pub fn store(self, setting: &Setting) -> Result<BString> {
        match self {
            Self::Path | Self::Expiry => Ok(setting.text().into()),
            Self::Colour => self.show(setting).map(|_| setting.text().into()),
            _ => self.show(setting),
        }
    }
}
