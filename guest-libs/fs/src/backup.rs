//! What the backup of a file is called.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use command::{OsStrExt, OsStringExt, Result};
use gnu_options::number;

use crate::names;

#[derive(Clone, Copy, PartialEq)]
enum Naming {
    Simple,
    Numbered,
    /// Numbered if there are numbered backups already.
    Existing,
}

/// What `-b`, `--backup` and `-S` ask for.
#[derive(Default)]
pub struct Backup {
    naming: Option<Naming>,
    suffix: Option<OsString>,
}

impl Backup {
    /// Turns backups on, or off, as `control` or else `$VERSION_CONTROL` says.
    pub fn enable(&mut self, control: Option<OsString>) -> Result<()> {
        const CHOICES: [(&str, Option<Naming>); 8] = [
            ("none", None),
            ("off", None),
            ("simple", Some(Naming::Simple)),
            ("never", Some(Naming::Simple)),
            ("existing", Some(Naming::Existing)),
            ("nil", Some(Naming::Existing)),
            ("numbered", Some(Naming::Numbered)),
            ("t", Some(Naming::Numbered)),
        ];
        self.naming = match control.or_else(|| env::var_os("VERSION_CONTROL")).filter(|name| !name.is_empty())
        {
            Some(control) => gnu_options::choose("backup type", &control, &CHOICES)?,
            None => self.naming.or(Some(Naming::Existing)),
        };
        Ok(())
    }

    /// Sets the suffix, which implies backups.
    pub fn set_suffix(&mut self, suffix: OsString) -> Result<()> {
        self.suffix = Some(suffix);
        if self.is_enabled() { Ok(()) } else { self.enable(None) }
    }

    /// Whether backups are to be made.
    pub fn is_enabled(&self) -> bool {
        self.naming.is_some()
    }

    /// Where the backup of `path` would go.
    pub fn name(&self, path: &Path) -> Option<PathBuf> {
        self.name_with_default(path, "~")
    }

    /// As [`Self::name`], for a command whose usual suffix is not `~`.
    pub fn name_with_default(&self, path: &Path, usual: &str) -> Option<PathBuf> {
        let path = names::trim_slashes(path.as_os_str().as_bytes());
        let suffix =
            match (self.naming?, self.naming.filter(|&how| how != Naming::Simple).and_then(|_| latest(path)))
            {
                (_, Some(latest)) => format!(".~{}~", latest.saturating_add(1)).into(),
                (Naming::Numbered, None) => ".~1~".into(),
                (_, None) => (self.suffix.clone().or_else(|| env::var_os("SIMPLE_BACKUP_SUFFIX")))
                    .filter(|suffix| !suffix.is_empty() && !suffix.as_bytes().contains(&b'/'))
                    .unwrap_or_else(|| usual.into()),
            };
        Some(OsString::from_vec([path, suffix.as_bytes()].concat()).into())
    }
}

/// The highest number that a backup of `path` has.
fn latest(path: &[u8]) -> Option<u64> {
    let prefix = [names::base(path), b".~"].concat();
    let number = |(name, _): &(OsString, _)| {
        number::parse_count(name.as_bytes().strip_prefix(&prefix[..])?.strip_suffix(b"~")?).ok()
    };
    command::list_directory(command::path(names::parent(path))).ok()?.iter().filter_map(number).max()
}
