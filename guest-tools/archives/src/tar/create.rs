//! Packs files.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File, Metadata};
use std::io::{self, IsTerminal, Read};
use std::os::fd::AsFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};

use accounts::{Database, GROUPS, USERS};
use command::{Error, OsStrExt, Output, Result};
use posix_fs::mode::umask;
use tar::EntryType;

use super::incremental::{Folder, Plan};
use super::listing::{Listing, escape};
use super::member::{Account, Member};
use super::select::trim_slashes;
use super::settings::{Operand, Tag};
use super::write::ArchiveWriter;
use super::{Run, cannot, filter, read};
use crate::compression::Finish;
use crate::extraction::relative;
use crate::stream::{Copier, Fault};

type Identity = (u64, u64);

pub fn identity(metadata: &Metadata) -> Identity {
    (metadata.dev(), metadata.ino())
}

/// The name of an entry of a folder.
pub fn inside(folder: &[u8], entry: &[u8]) -> Vec<u8> {
    [folder, if folder.is_empty() || folder.ends_with(b"/") { b"" } else { b"/" }, entry].concat()
}

pub fn create(run: &Run) -> Result<()> {
    let file = match &run.settings.archive {
        Some(path) => File::create(path).map_err(|error| cannot("open", path, &error))?,
        None if io::stdout().is_terminal() => {
            return Err(Error::new("Refusing to write archive contents to terminal (missing -f option?)"));
        }
        None => io::stdout().as_fd().try_clone_to_owned()?.into(),
    };
    let archive = identity(&file.metadata()?);
    let out: Box<dyn Finish> = match (&run.settings.program, run.settings.compression) {
        (Some(program), _) => Box::new(filter::encoder(program, file)?),
        (_, Some(compression)) => compression.encoder(Output::new(file), None)?,
        _ => Box::new(Output::new(file)),
    };
    let mut writer = ArchiveWriter::new(&run.settings, out, 0);
    if let Some(label) = &run.settings.label {
        writer.label(label, (run.settings.time.unwrap_or_else(|| jiff::Timestamp::now().as_second()), 0))?;
    }
    pack(run, writer, archive, HashMap::new())
}

pub fn append(run: &Run, only_newer: bool) -> Result<()> {
    let (file, mut stored) = (read::open_for_update(run, true)?, HashMap::new());
    let end = read::scan(run, read::open(run, true)?, &mut |member, _, _| {
        stored.extend(only_newer.then_some((member.name, member.modified.0)));
        Ok(())
    })?;
    // It is not an archive, and must not be overwritten.
    if run.status.get() != 0 {
        return Ok(());
    }
    let archive = identity(&file.metadata()?);
    pack(run, read::resume(run, file, end)?, archive, stored)
}

fn pack(run: &Run, writer: ArchiveWriter, archive: Identity, stored: HashMap<Vec<u8>, i64>) -> Result<()> {
    let settings = &run.settings;
    let (start, mut plan) = (writer.out.count, settings.is_incremental.then(|| Plan::new(run)).transpose()?);
    let mut packer = Packer {
        run,
        writer,
        listing: Listing::new(settings, settings.verbosity, settings.archive.is_none())?,
        archive,
        stored,
        first_names: HashMap::new(),
        accounts: settings.account_maps.clone(),
        noted_prefixes: HashSet::new(),
        packed: Vec::new(),
        copier: Copier::default(),
    };
    for (index, operand) in settings.operands.iter().enumerate() {
        fs::metadata(operand.folder.join(".")).map_err(|error| cannot("open", &operand.folder, &error))?;
        if plan.is_none() {
            packer.tree(operand, |name| run.excludes_under(index, name))?;
        }
    }
    plan.as_mut().map_or(Ok(()), |plan| packer.follow(plan))?;
    packer.writer.finish()?;
    plan.as_ref().map_or(Ok(()), Plan::save)?;
    let mut partial: Vec<_> =
        packer.first_names.values().filter(|(_, unseen)| settings.checks_links && *unseen > 0).collect();
    partial.sort();
    partial.iter().for_each(|(name, _)| {
        command::warn(format!("Missing links to {}.", command::quote::text(command::path(name))))
    });
    let paths = packer.packed.iter().map(|(path, _)| path.as_path());
    if settings.verifies && !read::verify(run, start, &mut packer.listing, paths)? {
        return Ok(());
    }
    for (path, _) in packer.packed.iter().rev().filter(|(_, is_whole)| *is_whole && settings.removes_files) {
        let path: PathBuf = path.components().collect();
        // It may have been packed twice.
        let Ok(found) = path.symlink_metadata() else { continue };
        let (action, removed) = if found.is_dir() {
            ("rmdir", fs::remove_dir(&path))
        } else {
            ("unlink", fs::remove_file(&path))
        };
        removed.unwrap_or_else(|error| run.fail(cannot(action, &path, &error)));
    }
    Ok(())
}

impl Tag {
    fn is_in(&self, folder: &Path) -> bool {
        let (path, mut start) = (folder.join(&self.name), vec![0; self.signature.len()]);
        if self.signature.is_empty() {
            return path.exists();
        }
        path.is_file()
            && File::open(&path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && start == self.signature
    }
}

impl Run {
    pub fn examine(&self, path: &Path) -> io::Result<Metadata> {
        if self.settings.follows_links { path.metadata() } else { path.symlink_metadata() }
    }

    /// The result, unless it is an error, which is reported.
    pub fn readable<T>(&self, action: &str, name: &[u8], result: io::Result<T>) -> Option<T> {
        let report = |error: &io::Error| match self.settings.is_tolerant {
            true => self.warn(
                "failed-read",
                format!("{}: Warning: Cannot {action}: {}", escape(name), command::error_text(error)),
            ),
            false => self.fail(cannot(action, command::path(name), error)),
        };
        result.inspect_err(report).ok()
    }

    /// The tag that keeps a folder's contents out, if it has one.
    pub fn tag_in(&self, folder: &Path, name: &[u8]) -> Option<&Tag> {
        let tag = self.settings.tags.iter().find(|tag| tag.is_in(folder))?;
        let (name, part) = (escape(name), if tag.keeps_folder { "contents" } else { "directory" });
        self.remark(
            "cachedir",
            format!("{name}: contains a cache directory tag {}; {part} not dumped", tag.name.display()),
        );
        Some(tag)
    }

    /// A name without the start that would take it out of the folder where it is unpacked.
    pub fn without_prefix<'n>(&self, name: &'n [u8]) -> &'n [u8] {
        if self.settings.keeps_absolute {
            return name;
        }
        let ends_dot_dot = |end: &usize| {
            (name[..*end] == *b".." || name[..*end].ends_with(b"/.."))
                && name.get(*end).is_none_or(|byte| *byte == b'/')
        };
        relative(&name[(0..=name.len()).rfind(ends_dot_dot).unwrap_or(0)..])
    }

    fn note_removal(&self, name: &[u8]) {
        self.warn("file-removed", format!("{}: File removed before we read it", escape(name)));
        self.note_difference();
    }
}

struct Packer<'a> {
    run: &'a Run,
    writer: ArchiveWriter,
    listing: Listing<'a>,
    archive: Identity,
    /// The times of the members that need no update.
    stored: HashMap<Vec<u8>, i64>,
    /// Under which name each file with several was stored, and how many of the others have not been seen.
    first_names: HashMap<Identity, (Vec<u8>, u64)>,
    /// What to store for each user, and for each group.
    accounts: [HashMap<u32, Account>; 2],
    noted_prefixes: HashSet<Vec<u8>>,
    /// For `--remove-files` and `--verify`: each member's file, and whether all of it was stored.
    packed: Vec<(PathBuf, bool)>,
    copier: Copier,
}

impl Packer<'_> {
    fn tree(
        &mut self,
        Operand { folder, name, is_shallow }: &Operand,
        excludes: impl Fn(&[u8]) -> bool,
    ) -> Result<()> {
        let (settings, top) = (&self.run.settings, trim_slashes(name));
        let (mut pending, mut device) = (Vec::from_iter((!excludes(top)).then(|| top.to_vec())), None);
        while let Some(name) = pending.pop() {
            let path = folder.join(command::path(&name));
            let Some(metadata) = self.examine(&path, &name, device.is_none()) else { continue };
            let has_tags = metadata.is_dir() && !settings.tags.is_empty();
            let tag = has_tags.then(|| self.run.tag_in(&path, &inside(&name, b""))).flatten();
            if tag.is_some_and(|tag| !tag.keeps_folder) {
                continue;
            }
            self.file(&path, &name, &metadata, None)?;
            let is_elsewhere =
                *device.get_or_insert(metadata.dev()) != metadata.dev() && settings.one_file_system;
            if metadata.is_dir() && !is_shallow && !is_elsewhere {
                let mut entries =
                    self.run.readable("open", &name, command::list_directory(&path)).unwrap_or_default();
                entries.retain(|(entry, _)| tag.is_none_or(|tag| tag.keeps_itself && *entry == tag.name));
                let start = pending.len();
                let names = entries.iter().map(|(entry, _)| inside(&name, entry.as_bytes()));
                pending.extend(names.filter(|name| !excludes(name)));
                pending[start..].sort_unstable_by(|a, b| b.cmp(a));
            }
        }
        Ok(())
    }

    /// Packs all the folders, and then the files that have changed.
    fn follow(&mut self, plan: &mut Plan) -> Result<()> {
        for (index, Folder { path, name, metadata, .. }) in plan.folders.iter().enumerate() {
            self.file(path, name, metadata, Some(plan.contents(index)))?;
        }
        plan.files.iter().try_for_each(|operand| self.tree(operand, |_| false))?;
        let mut missed = Vec::new();
        for (index, folder) in plan.folders.iter().enumerate() {
            let is_there = match self.run.examine(&folder.path) {
                Err(_) if !folder.is_operand => {
                    self.run.note_removal(&folder.name);
                    false
                }
                found => self.run.readable("open", &folder.name, found).is_some(),
            };
            for entry in folder.files() {
                let (path, name) = (folder.path.join(command::path(entry)), inside(&folder.name, entry));
                let metadata = is_there.then(|| self.examine(&path, &name, false)).flatten();
                if !metadata.map_or(Ok(false), |metadata| self.file(&path, &name, &metadata, None))? {
                    missed.push((index, entry.to_vec()));
                }
            }
        }
        missed.into_iter().for_each(|(index, entry)| plan.forget(index, entry));
        Ok(())
    }

    fn examine(&self, path: &Path, name: &[u8], is_operand: bool) -> Option<Metadata> {
        match self.run.examine(path) {
            Err(error) if !is_operand && error.kind() == io::ErrorKind::NotFound && !path.is_symlink() => {
                self.run.note_removal(name);
                None
            }
            found => self.run.readable("stat", name, found),
        }
    }

    /// Packs one file, or a folder with the list of its `contents`. Returns whether all of it was stored.
    fn file(
        &mut self,
        path: &Path,
        name: &[u8],
        metadata: &Metadata,
        contents: Option<Vec<u8>>,
    ) -> Result<bool> {
        let settings = &self.run.settings;
        if metadata.is_file() && identity(metadata) == self.archive {
            self.run.warn("ignore-archive", format!("{}: file is the archive; not dumped", escape(name)));
            return Ok(false);
        }
        let Some(mut member) = self.describe(path, name, metadata) else { return Ok(false) };
        member.contents = contents;
        let is_old = |time: &i64| metadata.mtime() <= *time;
        if self.stored.get(&member.name).is_some_and(|time| metadata.is_dir() || is_old(time))
            || (!metadata.is_dir() && settings.newer_than.as_ref().is_some_and(is_old))
        {
            return Ok(false);
        }
        let data = match member.kind {
            // As in GNU's, an empty file that all may read is not opened.
            EntryType::Regular if member.size == 0 && metadata.mode() & 0o444 == 0o444 => None,
            EntryType::Regular if let Some(file) = self.run.readable("open", name, File::open(path)) => {
                Some(file)
            }
            EntryType::Regular => return Ok(false),
            _ => None,
        };
        if let Some(objection) = self.writer.objection(&member) {
            self.run.fail(format!("{}: {objection}; not dumped", escape(&member.name)));
            return Ok(false);
        }
        self.writer.begin(&member)?;
        let slash = if metadata.is_dir() && name != b"/" { &b"/"[..] } else { b"" };
        self.listing.show(
            &member,
            &if settings.shows_transformed { member.name.clone() } else { [name, slash].concat() },
        )?;
        let is_whole = data.map_or(Ok(true), |file| self.copy(&file, name, metadata))?;
        if settings.removes_files || settings.verifies {
            self.packed.push((path.into(), is_whole));
        }
        // A file with one name comes up again if operands overlap, or if a symbolic link to it is followed.
        let may_recur = metadata.nlink() > 1 || settings.operands.len() > 1 || settings.follows_links;
        if may_recur && !metadata.is_dir() && !settings.copies_hard_links {
            let first = (self.run.without_prefix(name).into(), metadata.nlink());
            let (_, unseen) = self.first_names.entry(identity(metadata)).or_insert(first);
            *unseen = unseen.saturating_sub(1);
        }
        Ok(is_whole)
    }

    /// Writes exactly as many bytes as the header states. Returns whether those were the file's.
    fn copy(&mut self, file: &File, name: &[u8], metadata: &Metadata) -> Result<bool> {
        let size = metadata.len();
        let end = self.writer.out.count + size;
        match self.copier.copy(&mut file.take(size), &mut self.writer.out) {
            Err(Fault::Write(error)) => return Err(error.into()),
            Err(Fault::Read(error)) => self.run.fail(cannot("read", command::path(name), &error)),
            Ok(len) if len < size => {
                self.run.warn(
                    "file-shrank",
                    format!("{}: File shrank by {} bytes; padding with zeros", escape(name), size - len),
                );
                self.run.note_difference();
            }
            Ok(_) => {}
        }
        let missing = end - self.writer.out.count;
        self.writer.pad(missing)?;
        let state = |metadata: &Metadata| (metadata.len(), metadata.mtime(), metadata.mtime_nsec());
        let has_changed = missing == 0 && size > 0 && state(&file.metadata()?) != state(metadata);
        if has_changed {
            self.run.warn("file-changed", format!("{}: file changed as we read it", escape(name)));
            self.run.note_difference();
        }
        Ok(missing == 0 && !has_changed)
    }

    fn describe(&mut self, path: &Path, name: &[u8], metadata: &Metadata) -> Option<Member> {
        let settings = &self.run.settings;
        let (kind, target) = match metadata.file_type() {
            kind if kind.is_file() => (EntryType::Regular, PathBuf::new()),
            kind if kind.is_dir() => (EntryType::Directory, PathBuf::new()),
            kind if kind.is_symlink() => {
                (EntryType::Symlink, self.run.readable("readlink", name, fs::read_link(path))?)
            }
            kind if kind.is_fifo() => (EntryType::Fifo, PathBuf::new()),
            _ => {
                command::warn(format!("{}: special file ignored", escape(name)));
                return None;
            }
        };
        let mode = metadata.mode() & 0o7777;
        let mut member = Member {
            name: self.harmless(name).into(),
            kind,
            target: target.as_os_str().as_bytes().into(),
            size: if metadata.is_file() { metadata.len() } else { 0 },
            mode: settings
                .mode
                .as_ref()
                .map_or(mode, |change| change.apply(mode, metadata.is_dir(), umask())),
            owner: self.account(0, USERS, &settings.owner, metadata.uid()),
            group: self.account(1, GROUPS, &settings.group, metadata.gid()),
            modified: match settings.time.filter(|&time| !settings.clamps_time || time < metadata.mtime()) {
                Some(time) => (time, 0),
                None => (metadata.mtime(), metadata.mtime_nsec() as u32),
            },
            contents: None,
        };
        if let Some((first_name, _)) = self.first_names.get(&identity(metadata)) {
            (member.kind, member.target, member.size) = (EntryType::Link, first_name.clone(), 0);
        }
        settings.transforms.iter().for_each(|transform| transform.apply(&mut member));
        if member.name.is_empty() {
            member.name.push(b'.');
        }
        if metadata.is_dir() && !member.name.ends_with(b"/") {
            member.name.push(b'/');
        }
        Some(member)
    }

    /// As [`Run::without_prefix`], with a warning for each prefix.
    fn harmless<'n>(&mut self, name: &'n [u8]) -> &'n [u8] {
        let rest = self.run.without_prefix(name);
        let prefix = &name[..name.len() - rest.len()];
        if !prefix.is_empty() && self.noted_prefixes.insert(prefix.into()) {
            command::warn(format!("Removing leading `{}' from member names", escape(prefix)));
        }
        rest
    }

    fn account(&mut self, cache: usize, database: Database, forced: &Option<Account>, id: u32) -> Account {
        let look_up = || Account { name: database.name(id).unwrap_or_default().into_bytes(), id: id.into() };
        let mut account =
            self.accounts[cache].entry(id).or_insert_with(|| forced.clone().unwrap_or_else(look_up)).clone();
        if self.run.settings.numeric_owner {
            account.name.clear();
        }
        account
    }
}
