//! Which changes in a submodule count.

use crate::config::Scope;
use crate::{BString, ByteSlice, Config, Repo, Result, fatal, paths};

/// The changes in a submodule that do not count. Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum IgnoreSubmodules {
    /// All of them count.
    Nothing,
    /// Untracked files.
    Untracked,
    /// Whatever is not committed.
    Dirty,
    /// Even another commit.
    All,
}

impl IgnoreSubmodules {
    /// Reads the value of `--ignore-submodules`.
    pub fn parse(when: &[u8]) -> Result<Self> {
        match when {
            b"none" => Ok(Self::Nothing),
            b"untracked" => Ok(Self::Untracked),
            b"dirty" => Ok(Self::Dirty),
            b"all" => Ok(Self::All),
            _ => Err(fatal!("bad --ignore-submodules argument: {}", when.as_bstr())),
        }
    }

    /// What the command line has `chosen`, or else what the settings say of the submodule at `path`.
    pub fn at(repo: &Repo, path: &BString, chosen: Option<Self>) -> Result<Self> {
        if let Some(chosen) = chosen {
            return Ok(chosen);
        }
        let modules = Config::from_file(".gitmodules".as_ref(), Scope::Local)?;
        let mut at_path =
            modules.settings.iter().filter(|setting| paths::normalize(setting.text()).as_ref() == Some(path));
        let key =
            at_path.find_map(|setting| Some([setting.key.strip_suffix(b".path")?, b".ignore"].concat()));
        let own = key.and_then(|key| repo.config.string(&key).or(modules.string(&key)));
        own.or(repo.config.string("diff.ignoreSubmodules"))
            .map_or(Ok(Self::Nothing), |when| Self::parse(when))
    }
}
