//! Finding the files to search.

use std::fmt::Display;
use std::fs::{self, FileType, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use command::{OsStrExt, OsStringExt, Result, path};

use crate::rules::Rules;
use crate::settings::{Settings, SortKey};

pub struct Subject {
    pub path: PathBuf,
    /// It was named on the command line, so no filter applies.
    pub named: bool,
}

type Visit<'v> = &'v mut dyn FnMut(Subject) -> Result<()>;

struct Ancestor {
    device: u64,
    inode: u64,
    shown_len: usize,
}

pub struct Walk<'a> {
    settings: &'a Settings,
    rules: Rules<'a>,
    /// The current file's name as it is printed, and as ignore files see it.
    shown: Vec<u8>,
    absolute: Vec<u8>,
    /// The directories being walked, if links are followed or devices matter.
    ancestors: Vec<Ancestor>,
    pub failed: bool,
}

fn end_with_slash(name: &mut Vec<u8>) {
    if name.last().is_some_and(|last| *last != b'/') {
        name.push(b'/');
    }
}

impl<'a> Walk<'a> {
    pub fn new(settings: &'a Settings) -> Result<Self> {
        let (shown, absolute, ancestors) = Default::default();
        Ok(Self { settings, rules: Rules::new(settings)?, shown, absolute, ancestors, failed: false })
    }

    pub fn report_error(&mut self, message: impl Display) {
        self.failed = true;
        if !self.settings.no_messages {
            command::warn(message);
        }
    }

    /// Makes a call on the current file, and reports its failure.
    fn attempt<T>(&mut self, call: impl FnOnce(&Path) -> io::Result<T>) -> Option<T> {
        let name = path(if self.shown.is_empty() { b"./" } else { &self.shown });
        let result =
            call(name).map_err(|error| format!("{}: {}", name.display(), command::error_text(&error)));
        result.map_err(|message| self.report_error(message)).ok()
    }

    /// Visits each file, in the order that was asked for.
    pub fn run(&mut self, visit: Visit<'_>) -> Result<()> {
        let filtering = &self.settings.filtering;
        let Some(key) = filtering.sort.filter(|key| *key != SortKey::Path || filtering.reverse) else {
            return self.roots(visit);
        };
        let mut all = Vec::new();
        self.roots(&mut |subject| {
            let time = |metadata: Metadata| match key {
                SortKey::Path => None,
                SortKey::Modified => Some((metadata.mtime(), metadata.mtime_nsec())),
                SortKey::Accessed => Some((metadata.atime(), metadata.atime_nsec())),
                // No time of birth is kept, and the last change is the nearest thing.
                SortKey::Created => Some((metadata.ctime(), metadata.ctime_nsec())),
            };
            all.push((subject.path.metadata().ok().and_then(time), subject));
            Ok(())
        })?;
        all.sort_unstable_by(|(a_time, a), (b_time, b)| (a_time, &a.path).cmp(&(b_time, &b.path)));
        if filtering.reverse {
            all.reverse();
        }
        all.into_iter().try_for_each(|(_, subject)| visit(subject))
    }

    fn roots(&mut self, visit: Visit<'_>) -> Result<()> {
        if self.settings.paths.is_empty() {
            return self.root_directory(visit);
        }
        for root in &self.settings.paths {
            self.shown = root.as_os_str().as_bytes().to_vec();
            match if root == "-" {
                Some(false)
            } else {
                self.attempt(|_| root.metadata()).map(|found| found.is_dir())
            } {
                Some(true) => self.root_directory(visit)?,
                Some(false) => visit(Subject { path: root.clone(), named: true })?,
                None => {}
            }
        }
        Ok(())
    }

    fn root_directory(&mut self, visit: Visit<'_>) -> Result<()> {
        let Some(absolute) = self.attempt(Path::canonicalize) else { return Ok(()) };
        self.absolute = absolute.into_os_string().into_vec();
        self.ancestors.clear();
        self.rules.start(&self.absolute);
        self.directory(0, visit)
    }

    /// Notes the current directory as an ancestor, and says whether it is to be entered.
    fn may_enter(&mut self) -> bool {
        let filtering = &self.settings.filtering;
        if !filtering.follow && !filtering.one_file_system {
            return true;
        }
        let Some((device, inode)) = self.attempt(Path::metadata).map(|found| (found.dev(), found.ino()))
        else {
            return false;
        };
        if let Some(same) = self.ancestors.iter().find(|other| (other.device, other.inode) == (device, inode))
        {
            let that = if same.shown_len == 0 { b"./" } else { &self.shown[..same.shown_len] };
            let (this, that) = (path(&self.shown).display(), path(that).display());
            self.report_error(format!("File system loop found: {this} points to an ancestor {that}"));
            return false;
        }
        self.ancestors.push(Ancestor { device, inode, shown_len: self.shown.len() });
        !filtering.one_file_system || device == self.ancestors[0].device
    }

    fn directory(&mut self, depth: usize, visit: Visit<'_>) -> Result<()> {
        let filtering = &self.settings.filtering;
        self.ancestors.truncate(depth);
        if filtering.max_depth.is_some_and(|max| depth >= max) || !self.may_enter() {
            return Ok(());
        }
        let mut listing = self.attempt(command::list_directory).unwrap_or_default();
        if filtering.sort.is_some() {
            listing.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        }
        end_with_slash(&mut self.shown);
        end_with_slash(&mut self.absolute);
        let (shown_len, absolute_len) = (self.shown.len(), self.absolute.len());
        self.rules.enter(&self.absolute, |wanted| listing.iter().any(|(name, _)| name == wanted));
        for (name, kind) in listing {
            self.shown.extend_from_slice(name.as_bytes());
            self.absolute.extend_from_slice(name.as_bytes());
            self.entry(kind, depth + 1, visit)?;
            self.shown.truncate(shown_len);
            self.absolute.truncate(absolute_len);
        }
        self.rules.leave(&self.absolute);
        Ok(())
    }

    fn entry(&mut self, mut kind: FileType, depth: usize, visit: Visit<'_>) -> Result<()> {
        let filtering = &self.settings.filtering;
        if kind.is_symlink() && filtering.follow {
            kind = self.attempt(Path::metadata).map_or(kind, |target| target.file_type());
        }
        if !(kind.is_file() || kind.is_dir()) || !self.rules.admit(&self.shown, &self.absolute, kind.is_dir())
        {
            return Ok(());
        }
        if kind.is_dir() {
            return self.directory(depth, visit);
        }
        let too_large = |max| fs::metadata(path(&self.shown)).is_ok_and(|found| found.len() > max);
        if filtering.max_size.is_some_and(too_large) {
            return Ok(());
        }
        visit(Subject { path: path(&self.shown).into(), named: false })
    }
}
