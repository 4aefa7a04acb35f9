//! Makes the target agree with the list.

use std::collections::HashSet;
use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, BufRead};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use command::{Context, Error, OsStrExt, Output, Reader, Result};
use posix_fs::draft::{self, Draft};
use posix_fs::mode::umask;

use crate::Run;
use crate::list::Entry;
use crate::settings::Opt;

const NOT_A_FOLDER: u8 = 3;
const CANNOT_CREATE: u8 = 11;

struct Transfer<'a> {
    run: &'a Run,
    names: HashSet<&'a Path>,
    /// The folders that are being copied. They are never removed, even if they are inside the target.
    sources: HashSet<(u64, u64)>,
    /// Whether what the sources lack is removed. It is not if some of them could not be read.
    deletes: bool,
    is_dry: bool,
    /// Folders that are new, so that nothing in them is looked for. In a dry run, they are not there.
    new_folders: HashSet<PathBuf>,
    /// Folders that could not be made.
    skipped: Vec<&'a Path>,
}

pub fn transfer(run: &Run, entries: &[Entry]) -> Result<()> {
    let settings = &run.settings;
    let (target, is_dry) = (&settings.target, settings.has(Opt::DryRun));
    let names = entries.iter().map(|entry| entry.name.as_path()).collect();
    let sources = entries
        .iter()
        .filter(|entry| entry.metadata.is_dir())
        .map(|entry| identity(&entry.metadata))
        .collect();
    let deletes = settings.has(Opt::Delete) && !run.has_failed.get();
    let mut transfer =
        Transfer { run, names, sources, deletes, is_dry, new_folders: HashSet::new(), skipped: Vec::new() };
    if settings.has(Opt::Verbose) && settings.has(Opt::Recursive) {
        transfer.say("sending incremental file list")?;
    }
    if settings.has(Opt::Delete) && !deletes {
        transfer.say("IO error encountered -- skipping file deletion")?;
    }
    let is_one_file = matches!(entries, [only] if !only.metadata.is_dir())
        && !target.as_os_str().as_bytes().ends_with(b"/")
        && !target.is_dir();
    if settings.has(Opt::MakePath) && !is_dry {
        target.parent().map_or(Ok(()), fs::create_dir_all).on(target)?;
    }
    if !is_one_file && !entries.is_empty() && !target.is_dir() {
        transfer.create_target()?;
    }
    let paths: Vec<PathBuf> = entries
        .iter()
        .map(|entry| if is_one_file { target.clone() } else { target.join(&entry.name) })
        .collect();
    for (entry, path) in entries.iter().zip(&paths) {
        transfer.entry(entry, path)?;
    }
    // Folders get their modes and times last, since filling them needs the one and changes the other.
    for (entry, path) in entries
        .iter()
        .zip(&paths)
        .rev()
        .filter(|(entry, path)| entry.metadata.is_dir() && !is_dry && path.is_dir())
    {
        if !transfer.is_skipped(entry) {
            run.check(
                "setting the attributes of",
                path,
                transfer.set_attributes(entry, path, transfer.new_folders.contains(path)),
            );
        }
    }
    if settings.has(Opt::Verbose) {
        let size: u64 =
            entries.iter().filter(|entry| !entry.metadata.is_dir()).map(|entry| entry.metadata.len()).sum();
        transfer.say(&format!("\ntotal size is {size}{}", if is_dry { " (DRY RUN)" } else { "" }))?;
    }
    Ok(())
}

impl<'a> Transfer<'a> {
    fn has(&self, option: Opt) -> bool {
        self.run.settings.has(option)
    }

    fn say(&self, line: &str) -> Result<()> {
        if self.has(Opt::Quiet) { Ok(()) } else { writeln!(Output::stdout(), "{line}") }
    }

    /// `summary` is what `-i` shows. Under `-v` alone, only some changes are named.
    fn report(&self, summary: &str, name: &str, is_named: bool) -> Result<()> {
        match (self.has(Opt::Itemize), self.has(Opt::Verbose) && is_named) {
            (true, _) => self.say(&format!("{summary} {name}")),
            (_, true) => {
                self.say(&format!("{}{name}", if summary.starts_with('*') { "deleting " } else { "" }))
            }
            _ => Ok(()),
        }
    }

    fn create_target(&mut self) -> Result<()> {
        let target = &self.run.settings.target;
        if target.components().as_path().symlink_metadata().is_ok() {
            return Err(Error::new(format!("{}: the target must be a directory", target.display()))
                .with_status(NOT_A_FOLDER));
        }
        if !self.is_dry {
            fs::create_dir(target)
                .context(|| format!("mkdir \"{}\" failed", target.display()))
                .map_err(|error| error.with_status(CANNOT_CREATE))?;
        }
        self.new_folders.insert(target.clone());
        if self.has(Opt::Verbose) || self.has(Opt::Itemize) {
            self.say(&format!("created directory {}", target.components().as_path().display()))?;
        }
        Ok(())
    }

    fn is_skipped(&self, entry: &Entry) -> bool {
        self.skipped.iter().any(|folder| entry.name.starts_with(folder))
    }

    fn entry(&mut self, entry: &'a Entry, path: &Path) -> Result<()> {
        let (new, is_top) = (&entry.metadata, entry.name == Path::new(""));
        let is_in_new = self.new_folders.contains(path)
            || path.parent().is_some_and(|parent| self.new_folders.contains(parent));
        let old = if is_top { path.metadata() } else { path.symlink_metadata() }.ok().filter(|_| !is_in_new);
        if self.is_skipped(entry) || (old.is_none() && !is_top && self.has(Opt::OnlyExisting)) {
            self.skipped.extend((new.is_dir() && !self.is_skipped(entry)).then_some(entry.name.as_path()));
            return Ok(());
        }
        if !(new.is_dir() || new.is_file() || (new.is_symlink() && self.has(Opt::Links))) {
            return self.say(&format!("skipping non-regular file \"{}\"", entry.name.display()));
        }
        let is_protected = |old: &Metadata| {
            self.has(Opt::OnlyNew) || (self.has(Opt::Update) && old.is_file() && old.mtime() > new.mtime())
        };
        if !new.is_dir() && old.as_ref().is_some_and(is_protected) {
            return Ok(());
        }
        let (was_folder, is_there) = (old.as_ref().is_some_and(Metadata::is_dir), old.is_some());
        let old = old.filter(|old| old.file_type() == new.file_type());
        if new.is_dir() && old.is_some() && entry.is_whole && self.deletes {
            self.delete_within(&entry.name, path)?;
        }
        let Some(is_copied) = self.run.check("comparing", path, self.differs(entry, path, old.as_ref()))
        else {
            return Ok(());
        };
        self.describe(entry, old.as_ref(), is_copied)?;
        self.new_folders.extend((new.is_dir() && old.is_none()).then(|| path.into()));
        if self.is_dry {
            return Ok(());
        }
        let make = || {
            match (was_folder, new.is_dir()) {
                (true, false) if self.deletes => fs::remove_dir_all(path)?,
                (true, false) => fs::remove_dir(path)?,
                (false, true) if is_there => fs::remove_file(path)?,
                _ => {}
            }
            self.make(entry, path, old.as_ref(), is_copied)
        };
        if self.run.check("writing", path, make()).is_none() {
            self.skipped.extend(new.is_dir().then_some(entry.name.as_path()));
        } else if self.has(Opt::RemoveSources) && !new.is_dir() && !is_same_file(&entry.path, path) {
            self.run.check("removing", &entry.path, fs::remove_file(&entry.path));
        }
        Ok(())
    }

    /// Whether an entry's contents must be written.
    fn differs(
        &self,
        Entry { path: source, metadata: new, .. }: &Entry,
        path: &Path,
        old: Option<&Metadata>,
    ) -> io::Result<bool> {
        Ok(match old {
            None => true,
            Some(_) if new.is_dir() => false,
            Some(_) if new.is_symlink() => {
                fs::read_link(source)?.as_os_str() != fs::read_link(path)?.as_os_str()
            }
            Some(old) if old.len() != new.len() || self.has(Opt::IgnoreTimes) => true,
            Some(_) if self.has(Opt::Checksum) => !has_same_contents(source, path)?,
            // Whole seconds would miss a change of the same size that follows a copy at once.
            Some(old) => !self.has(Opt::SizeOnly) && old.modified()? != new.modified()?,
        })
    }

    fn keeps_time(&self, new: &Metadata) -> bool {
        self.has(Opt::Times) && !new.is_symlink() && !(new.is_dir() && self.has(Opt::NoFolderTimes))
    }

    fn describe(&self, entry: &Entry, old: Option<&Metadata>, is_copied: bool) -> Result<()> {
        let (new, shown) = (&entry.metadata, entry.name.display());
        let (kind, name) = match fs::read_link(&entry.path) {
            _ if entry.name == Path::new("") => ('d', "./".into()),
            _ if new.is_dir() => ('d', format!("{shown}/")),
            Ok(target) if new.is_symlink() => ('L', format!("{shown} -> {}", target.display())),
            _ => ('f', shown.to_string()),
        };
        let action = if !is_copied {
            '.'
        } else if new.is_file() {
            '>'
        } else {
            'c'
        };
        let Some(old) = old else { return self.report(&format!("{action}{kind}+++++++++"), &name, true) };
        let marks = [
            ('c', is_copied && (new.is_symlink() || self.has(Opt::Checksum))),
            ('s', new.is_file() && old.len() != new.len()),
            if self.keeps_time(new) {
                ('t', old.mtime() != new.mtime())
            } else {
                ('T', is_copied && !self.has(Opt::Times))
            },
            ('p', self.has(Opt::Modes) && old.mode() != new.mode()),
        ];
        if !is_copied && marks.iter().all(|(_, is_set)| !is_set) {
            return Ok(());
        }
        let marks: String = marks.iter().map(|&(mark, is_set)| if is_set { mark } else { '.' }).collect();
        self.report(&format!("{action}{kind}{marks}....."), &name, is_copied || new.is_dir())
    }

    fn make(&self, entry: &Entry, path: &Path, old: Option<&Metadata>, is_copied: bool) -> io::Result<()> {
        let new = &entry.metadata;
        if new.is_dir() {
            return if path.is_dir() { Ok(()) } else { fs::create_dir(path) };
        }
        if is_copied && new.is_symlink() {
            draft::replace(path, |at| symlink(fs::read_link(&entry.path)?, at))?;
        } else if is_copied {
            let mut source = File::open(&entry.path)?;
            let mut draft =
                Draft::new(path, old.map_or(new.mode() & 0o777 & !umask(), Metadata::mode), Some(new.len()))?;
            io::copy(&mut source, &mut draft)?;
            draft.commit(None)?;
        }
        if new.is_symlink() { Ok(()) } else { self.set_attributes(entry, path, false) }
    }

    fn set_attributes(
        &self,
        Entry { metadata: new, .. }: &Entry,
        path: &Path,
        is_new_folder: bool,
    ) -> io::Result<()> {
        if command::sys::process::credentials().is_root() {
            let (uid, gid) =
                (self.has(Opt::Owners).then(|| new.uid()), self.has(Opt::Groups).then(|| new.gid()));
            std::os::unix::fs::chown(path, uid, gid)?;
        }
        let old = path.metadata()?;
        if self.keeps_time(new) && old.modified()? != new.modified()? {
            File::open(path)?.set_modified(new.modified()?)?;
        }
        let mode = match self.has(Opt::Modes) {
            true => new.mode(),
            false if is_new_folder => new.mode() & !umask(),
            false => old.mode(),
        };
        if mode == old.mode() {
            Ok(())
        } else {
            fs::set_permissions(path, Permissions::from_mode(mode & 0o7777))
        }
    }

    /// Removes what a folder of the target has and the list lacks, unless it is excluded. Returns whether all is gone.
    fn delete_within(&self, name: &Path, folder: &Path) -> Result<bool> {
        let mut children =
            self.run.check("opendir", folder, command::list_directory(folder)).unwrap_or_default();
        children.sort_by(|(a, a_kind), (b, b_kind)| (b_kind.is_dir(), b).cmp(&(a_kind.is_dir(), a)));
        let mut is_empty = true;
        for (child, kind) in children {
            let (name, path) = (name.join(&child), folder.join(&child));
            let is_excluded =
                !self.has(Opt::DeleteExcluded) && self.run.settings.rules.excludes(&name, kind.is_dir());
            let is_protected = is_excluded
                || (kind.is_dir()
                    && path.metadata().is_ok_and(|found| self.sources.contains(&identity(&found))));
            if self.names.contains(name.as_path())
                || is_protected
                || (kind.is_dir() && !self.delete_within(&name, &path)?)
            {
                is_empty = false;
                continue;
            }
            self.report(
                "*deleting  ",
                &format!("{}{}", name.display(), if kind.is_dir() { "/" } else { "" }),
                true,
            )?;
            let remove = || if kind.is_dir() { fs::remove_dir(&path) } else { fs::remove_file(&path) };
            is_empty &= self.is_dry || self.run.check("removing", &path, remove()).is_some();
        }
        Ok(is_empty)
    }
}

fn identity(metadata: &Metadata) -> (u64, u64) {
    (metadata.dev(), metadata.ino())
}

fn is_same_file(left: &Path, right: &Path) -> bool {
    let [left, right] = [left, right].map(|path| path.symlink_metadata().ok().as_ref().map(identity));
    left == right
}

fn has_same_contents(left: &Path, right: &Path) -> io::Result<bool> {
    let (mut left, mut right) = (Reader::new(File::open(left)?), Reader::new(File::open(right)?));
    loop {
        let (a, b) = (left.fill_buf()?, right.fill_buf()?);
        let len = a.len().min(b.len());
        if len == 0 || a[..len] != b[..len] {
            return Ok(a == b);
        }
        left.consume(len);
        right.consume(len);
    }
}
