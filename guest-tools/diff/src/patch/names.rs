//! Which file a patch is for.

use std::path::{Component, Path, PathBuf};

use command::quote;
use linediff::Header;

use super::settings::Settings;

/// The names in a header, stripped as asked. Those that would lead out of the working directory are left out.
pub struct Names {
    pub old: Option<PathBuf>,
    pub new: Option<PathBuf>,
    index: Option<PathBuf>,
    /// One that was left out since a symbolic link on its way leads out.
    pub behind_link: Option<PathBuf>,
    prefers_first: bool,
}

impl Names {
    pub fn new(settings: &Settings, header: &Header) -> Self {
        let (mut refused, mut behind_link) = (None, None);
        let [old, new, index] = [&header.old.name, &header.new.name, &header.index].map(|name| {
            let path = strip(name.as_deref()?, settings.strip)?;
            let is_plain =
                path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
            if settings.file.is_some() || (is_plain && links_stay_inside(path)) {
                return Some(path.to_owned());
            }
            if is_plain {
                behind_link = Some(path.to_owned());
            } else if refused.replace(path) != Some(path) {
                settings
                    .say(&format!("Ignoring potentially dangerous file name {}\n", quote::if_needed(path)));
            }
            None
        });
        Self { old, new, index, behind_link, prefers_first: settings.is_posix }
    }

    /// The simplest name of a file that exists, or else, if `may_be_missing`, of any.
    pub fn best(&self, may_be_missing: bool) -> Option<PathBuf> {
        let index = self.index.as_ref().filter(|_| self.old.is_none() && self.new.is_none());
        let names = || self.old.iter().chain(&self.new).chain(index);
        let complexity = |path: &&PathBuf| {
            let lengths =
                (path.iter().count(), path.file_name().map(|name| name.len()), path.as_os_str().len());
            (!self.prefers_first).then_some(lengths)
        };
        let existing = names().filter(|path| path.symlink_metadata().is_ok()).min_by_key(complexity);
        existing.or_else(|| names().filter(|_| may_be_missing).min_by_key(complexity)).cloned()
    }
}

fn strip(name: &[u8], folders: Option<usize>) -> Option<&Path> {
    // A run of slashes counts as one.
    let mut starts = (1..name.len()).filter(|at| name[at - 1] == b'/' && name[*at] != b'/');
    let start = match folders {
        None => starts.next_back().unwrap_or(0),
        Some(0) => 0,
        Some(folders) => starts.nth(folders - 1)?,
    };
    Some(command::path(&name[start..]))
}

/// An earlier part of the same patch may have planted a symbolic link, so the folders on the way count too.
fn links_stay_inside(path: &Path) -> bool {
    let is_inside = |link: &Path| match (link.canonicalize(), std::env::current_dir()) {
        (Ok(real), Ok(here)) => real.starts_with(here),
        _ => false,
    };
    path.ancestors().skip(1).filter(|folder| folder.is_symlink()).all(is_inside)
}
