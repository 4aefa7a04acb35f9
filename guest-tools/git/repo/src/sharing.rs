//! `core.sharedRepository`: the permissions of what is made in a repository that several users write to.

use std::cell::RefCell;
use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use crate::{ByteSlice, Config, Result, config, fatal};

const SET_GROUP_ID: u32 = 0o2000;

/// Who may use a repository's files.
#[derive(Clone, Copy, PartialEq)]
pub enum Sharing {
    /// The group too, whatever the umask.
    Group,
    /// The group, and anyone may read.
    Everybody,
    /// Those whom these permissions allow.
    Exactly(u32),
}

thread_local! {
    /// The directory of the repository that is open, if it is shared.
    static SHARED: RefCell<Option<(PathBuf, Sharing)>> = const { RefCell::new(None) };
}

impl Sharing {
    /// Reads a value of the setting or of `--shared`. It gives `None` if the umask is to decide.
    pub fn parse(value: Option<&[u8]>) -> Result<Option<Self>> {
        let Some(value) = value else { return Ok(Some(Self::Group)) };
        let octal = value.to_str().ok().and_then(|text| u32::from_str_radix(text, 8).ok());
        Ok(match (value, octal, config::parse_bool(value)) {
            (b"umask", ..) | (_, _, Some(false)) => None,
            (b"all" | b"world" | b"everybody", ..) | (_, Some(2), _) => Some(Self::Everybody),
            (b"group", ..) | (_, Some(1), _) | (_, None, Some(true)) => Some(Self::Group),
            (_, Some(mode), _) if mode & 0o600 == 0o600 => Some(Self::Exactly(mode & 0o666)),
            (_, Some(mode), _) => {
                return Err(fatal!(
                    "core.sharedRepository=0{mode:o} would keep the owner from reading and writing"
                ));
            }
            _ => {
                return Err(fatal!(
                    "bad boolean config value '{}' for 'core.sharedrepository'",
                    value.as_bstr()
                ));
            }
        })
    }

    /// What the settings say.
    pub fn configured(config: &Config) -> Result<Option<Self>> {
        let setting = config.all("core.sharedRepository").next_back();
        setting.map_or(Ok(None), |setting| Self::parse(setting.value.as_ref().map(|value| value.as_slice())))
    }

    /// Its value as a setting.
    pub fn setting(self) -> String {
        match self {
            Self::Group => "1".into(),
            Self::Everybody => "2".into(),
            Self::Exactly(mode) => format!("0{mode:o}"),
        }
    }

    /// Has [`share`] apply this to what is within `directory`.
    pub fn apply_within(self, directory: &Path) {
        SHARED.set(Some((directory.into(), self)));
    }

    fn adjust(self, mode: u32, is_directory: bool) -> u32 {
        let (kept, mut granted) = match self {
            Self::Group => (mode, 0o660),
            Self::Everybody => (mode, 0o664),
            Self::Exactly(granted) => (mode & !0o777, granted),
        };
        if mode & 0o200 == 0 {
            granted &= !0o222;
        }
        if mode & 0o100 != 0 {
            granted |= (granted & 0o444) >> 2;
        }
        kept | granted | if is_directory && granted & 0o060 != 0 { SET_GROUP_ID } else { 0 }
    }
}

/// Gives the new file or directory `path` its permissions, if it is in a shared repository.
pub fn share(path: &Path) {
    SHARED.with_borrow(|shared| {
        if let Some((_, sharing)) = shared.as_ref().filter(|(directory, _)| path.starts_with(directory))
            && let Some(found) = fs::symlink_metadata(path).ok().filter(|found| !found.is_symlink())
        {
            // This fails for another user's file, which that user has shared already.
            let mode = sharing.adjust(found.mode() & 0o7777, found.is_dir());
            let _ = fs::set_permissions(path, Permissions::from_mode(mode));
        }
    });
}
