//! Writes what `patch` produces: results, kept originals and rejected hunks.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use command::{Context, Output, Result, quote};
use posix_fs::draft::{self, Draft};

use super::originals::Originals;
use super::settings::Settings;

pub const LINK_MODE: u32 = 0o120000;

/// In a dry run it does nothing.
pub struct Store<'a> {
    settings: &'a Settings,
    /// The files that this run has begun: later parts of the patch add to them.
    begun: HashSet<PathBuf>,
    backed_up: HashSet<PathBuf>,
    pub originals: Originals,
}

impl<'a> Store<'a> {
    pub fn new(settings: &'a Settings, originals: Originals) -> Self {
        Self { settings, begun: HashSet::new(), backed_up: HashSet::new(), originals }
    }

    /// Replaces a file in one step.
    pub fn replace(&self, path: &Path, contents: &[u8], mode: Option<u32>) -> Result<()> {
        if self.settings.dry_run {
            return Ok(());
        }
        let write = || {
            fs::create_dir_all(path.parent().unwrap_or(path))?;
            if mode == Some(LINK_MODE) {
                return draft::replace(path, |at| symlink(command::path(contents), at));
            }
            let mode = mode.unwrap_or_else(|| 0o666 & !posix_fs::mode::umask());
            let mut draft = Draft::editing(path, mode, Some(contents.len() as u64))?;
            draft.write_all(contents)?;
            draft.commit(None)
        };
        write().context(|| format!("Can't write file {} ", quote::if_needed(path)))
    }

    /// Removes a file, and the folders that this leaves empty.
    pub fn remove(&self, path: &Path) -> Result<()> {
        if !self.settings.dry_run && path.symlink_metadata().is_ok() {
            fs::remove_file(path).context(|| format!("Can't remove file {} ", quote::if_needed(path)))?;
            let _ = path.ancestors().skip(1).try_for_each(fs::remove_dir);
        }
        Ok(())
    }

    /// Keeps a file's original contents, unless this run already has.
    pub fn back_up(&mut self, path: &Path, contents: &[u8], mode: Option<u32>) -> Result<()> {
        if !self.backed_up.insert(path.into()) {
            return Ok(());
        }
        let Settings { prefix, base_prefix, suffix, backup, .. } = self.settings;
        let name = if prefix.is_empty() && base_prefix.is_empty() && suffix.is_none() {
            backup.name_with_default(path, ".orig").unwrap_or_else(|| path.with_added_extension("orig"))
        } else {
            let (mut name, mut base) = (prefix.clone(), base_prefix.clone());
            base.extend(path.file_name());
            name.extend([path.with_file_name(base).as_os_str(), suffix.as_deref().unwrap_or_default()]);
            name.into()
        };
        self.replace(&name, contents, mode)
    }

    /// Adds to a file of rejected hunks. One from an earlier run is replaced rather than written into.
    pub fn reject(&mut self, path: &Path, hunks: &[u8]) -> Result<()> {
        if self.settings.reject_file.is_none() && self.begun.insert(path.into()) {
            return self.replace(path, hunks, None);
        }
        self.append(path, hunks)
    }

    /// Adds to a file that this run starts afresh; `-` is standard output.
    pub fn append(&mut self, path: &Path, contents: &[u8]) -> Result<()> {
        if self.settings.dry_run {
            return Ok(());
        }
        if path.as_os_str() == "-" {
            return Output::stdout().put(contents);
        }
        let is_new = self.begun.insert(path.into());
        let write = || -> io::Result<()> {
            fs::create_dir_all(path.parent().unwrap_or(path))?;
            File::options()
                .create(true)
                .write(true)
                .truncate(is_new)
                .append(!is_new)
                .open(path)?
                .write_all(contents)
        };
        write().context(|| format!("Can't create file {} ", quote::if_needed(path)))
    }
}
