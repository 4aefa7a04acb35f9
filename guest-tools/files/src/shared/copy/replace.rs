//! Whether, and how, a source may take the place of a file that exists.

use std::collections::HashSet;
use std::fs::{self, Metadata};
use std::io::{self, IsTerminal};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use command::{Error, Result, quote};
use posix_fs::backup::Backup;
use posix_fs::{mode, names};

use crate::shared::backup;
use crate::shared::file::{self, Identity, identity};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Overwrite {
    #[default]
    Always,
    Never,
    Ask,
    /// Only about a write-protected file, and only if someone is there to answer.
    AskIfProtected,
}

#[derive(Default)]
pub struct Policy {
    pub overwrite: Overwrite,
    pub only_older: bool,
    pub backup: Backup,
    /// The targets of earlier operands, which a later one must not destroy.
    pub written: HashSet<PathBuf>,
    /// The operands so far.
    pub sources: HashSet<(Entry, Option<PathBuf>)>,
}

/// A path and what it names.
#[derive(Clone, Copy)]
pub struct Named<'a>(pub &'a Path, pub &'a Metadata);

/// Whether two paths are one entry of one directory, rather than two links to a file.
pub fn is_same_entry(left: &Path, right: &Path) -> bool {
    entry(left) == entry(right)
}

/// What names a directory entry, however its path is spelled.
type Entry = (Option<Identity>, Vec<u8>);

fn entry(path: &Path) -> Entry {
    let directory = fs::metadata(command::path(names::parent(file::bytes(path)))).ok();
    (directory.as_ref().map(identity), names::base(file::bytes(path)).to_vec())
}

impl Policy {
    /// Checks that the options agree.
    pub fn check(&self) -> Result<()> {
        if self.overwrite == Overwrite::Never && self.backup.is_enabled() {
            return Err(Error::usage("options --backup and --no-clobber are mutually exclusive"));
        }
        Ok(())
    }

    /// Whether an operand has come before, which gets a warning. A `spelling` must be the same too.
    pub fn is_repeated(&mut self, source: &Path, spelling: Option<PathBuf>) -> bool {
        let Ok(found) = source.symlink_metadata() else { return false };
        let is_repeated = !self.backup.is_enabled() && !self.sources.insert((entry(source), spelling));
        if is_repeated {
            let kind = if found.is_dir() { "directory" } else { "file" };
            command::warn(format_args!(
                "warning: source {kind} {} specified more than once",
                quote::always(source)
            ));
        }
        is_repeated
    }

    /// Refuses to put a file in its own place. `unlinks` says that the target's name goes, not its contents.
    pub fn refuse_same(
        &self,
        Named(source, from): Named,
        Named(target, to): Named,
        unlinks: bool,
    ) -> Result<()> {
        let leads_to_target = || fs::metadata(source).is_ok_and(|real| identity(&real) == identity(to));
        let same = identity(from) == identity(to)
            || (from.is_symlink() && !self.backup.is_enabled() && leads_to_target());
        let source_survives = || {
            let real = fs::canonicalize(source).unwrap_or_else(|_| source.into());
            (unlinks || self.backup.is_enabled())
                && !is_same_entry(source, target)
                && !is_same_entry(&real, target)
        };
        if same && self.overwrite != Overwrite::Never && !source_survives() {
            let (source, target) = (quote::always(source), quote::always(target));
            return Err(Error::new(format!("{source} and {target} are the same file")));
        }
        Ok(())
    }

    /// Whether the user wants the target replaced.
    pub fn wants(&self, from: &Metadata, Named(target, to): Named) -> bool {
        let modified = |metadata: &Metadata| (metadata.mtime(), metadata.mtime_nsec());
        if self.only_older && !from.is_dir() && modified(from) <= modified(to) {
            return false;
        }
        let is_protected = || !to.is_symlink() && !file::is_writable(target);
        let ask = || match (quote::always(target), to.mode() & mode::PERMISSIONS) {
            (name, bits) if is_protected() => file::confirm(format_args!(
                "replace {name}, overriding mode {bits:04o} ({})",
                mode::letters(bits)
            )),
            (name, _) => file::confirm(format_args!("overwrite {name}")),
        };
        match self.overwrite {
            Overwrite::Always => true,
            Overwrite::Never => false,
            Overwrite::Ask => ask(),
            Overwrite::AskIfProtected => !(is_protected() && io::stdin().is_terminal()) || ask(),
        }
    }

    /// Checks that the replacement makes sense, and moves the target aside if there are to be backups.
    pub fn prepare(&self, Named(source, from): Named, Named(target, to): Named) -> Result<Option<PathBuf>> {
        let backup = self.backup.name(target);
        let names = || (quote::always(source), quote::always(target));
        // A numbered backup loses nothing, whereas a simple one takes the place of the one before.
        let is_numbered = backup
            .as_ref()
            .is_some_and(|name| name.extension().is_some_and(|end| end.as_encoded_bytes().starts_with(b"~")));
        let fault = match (from.is_dir(), to.is_dir(), &backup) {
            (true, false, _) => {
                format!("cannot overwrite non-directory {1} with directory {0}", names().0, names().1)
            }
            (false, true, _) => format!("cannot overwrite directory {} with non-directory", names().1),
            (false, false, _) if self.written.contains(target) && !is_numbered => {
                format!("will not overwrite just-created {1} with {0}", names().0, names().1)
            }
            (_, _, Some(backup)) if is_same_entry(source, backup) => {
                let done = if command::program_name() == "mv" { "moved" } else { "copied" };
                format!("backing up {1} might destroy source;  {0} not {done}", names().0, names().1)
            }
            (_, _, Some(path)) => return backup::make(target, path).map(|()| backup),
            (_, _, None) => return Ok(None),
        };
        Err(Error::new(fault))
    }
}
