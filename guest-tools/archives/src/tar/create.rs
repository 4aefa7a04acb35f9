//! Packs files.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File, Metadata};
use std::io::{self, IsTerminal, Read};
use std::os::fd::AsFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::{Path, PathBuf};

use accounts::{Database, GROUPS, USERS};
use command::{Error, OsStrExt, OsStringExt, Output, Result};
use posix_fs::mode::umask;
use tar::EntryType;

use super::listing::{Listing, escape};
use super::member::{Account, Member};
use super::select::trim_slashes;
use super::settings::{Operand, Tag};
use super::write::ArchiveWriter;
use super::{Run, cannot, filter, read};
use crate::compression::Finish;
use crate::extraction::relative;
use crate::stream::{Copier, Counted, Fault};

type Identity = (u64, u64);

fn identity(metadata: &Metadata) -> Identity {
    (metadata.dev(), metadata.ino())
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
    pack(run, ArchiveWriter { out: Counted::new(out), format: run.settings.format }, archive, HashMap::new())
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
    let mut packer = Packer {
        run,
        writer,
        listing: Listing::new(settings, settings.verbosity, settings.archive.is_none()),
        archive,
        stored,
        first_names: HashMap::new(),
        account_names: Default::default(),
        noted_prefixes: HashSet::new(),
        packed: Vec::new(),
        copier: Copier::default(),
    };
    for operand in &settings.operands {
        fs::metadata(operand.folder.join(".")).map_err(|error| cannot("open", &operand.folder, &error))?;
        packer.tree(operand)?;
    }
    packer.writer.finish(settings.blocking)?;
    let mut partial: Vec<_> =
        packer.first_names.values().filter(|(_, unseen)| settings.checks_links && *unseen > 0).collect();
    partial.sort();
    partial.iter().for_each(|(name, _)| {
        command::warn(format!("Missing links to {}.", command::quote::text(command::path(name))))
    });
    if settings.verifies && !read::verify(run, packer.packed.iter().map(|(path, _)| path.as_path()))? {
        return Ok(());
    }
    for (path, _) in packer.packed.iter().rev().filter(|(_, is_whole)| *is_whole && settings.removes_files) {
        let is_folder = path.symlink_metadata().is_ok_and(|found| found.is_dir());
        let removed = if is_folder { fs::remove_dir(path) } else { fs::remove_file(path) };
        removed.unwrap_or_else(|error| run.fail(cannot("remove", path, &error)));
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

struct Packer<'a> {
    run: &'a Run,
    writer: ArchiveWriter,
    listing: Listing<'a>,
    archive: Identity,
    /// The times of the members that need no update.
    stored: HashMap<Vec<u8>, i64>,
    /// Under which name each file with several was stored, and how many of the others have not been seen.
    first_names: HashMap<Identity, (Vec<u8>, u64)>,
    /// Of users, and of groups.
    account_names: [HashMap<u32, Vec<u8>>; 2],
    noted_prefixes: HashSet<Vec<u8>>,
    /// For `--remove-files` and `--verify`: each member's file, and whether all of it was stored.
    packed: Vec<(PathBuf, bool)>,
    copier: Copier,
}

impl Packer<'_> {
    fn tree(&mut self, Operand { folder, name, is_shallow }: &Operand) -> Result<()> {
        let settings = &self.run.settings;
        let (mut pending, mut device) = (vec![trim_slashes(name).to_vec()], None);
        while let Some(name) = pending.pop() {
            if self.run.excludes(&name) {
                continue;
            }
            let path = folder.join(command::path(&name));
            let found = if settings.follows_links { path.metadata() } else { path.symlink_metadata() };
            let Some(metadata) = self.readable("stat", &name, found) else { continue };
            let tag = settings.tags.iter().find(|tag| metadata.is_dir() && tag.is_in(&path));
            if tag.is_some_and(|tag| !tag.keeps_folder) {
                continue;
            }
            self.file(&path, &name, &metadata)?;
            let is_elsewhere =
                *device.get_or_insert(metadata.dev()) != metadata.dev() && settings.one_file_system;
            if metadata.is_dir() && !is_shallow && !is_elsewhere {
                let mut entries =
                    self.readable("open", &name, command::list_directory(&path)).unwrap_or_default();
                entries.retain(|(entry, _)| tag.is_none_or(|tag| tag.keeps_itself && *entry == tag.name));
                let start = pending.len();
                pending.extend(
                    entries
                        .iter()
                        .map(|(entry, _)| command::path(&name).join(entry).into_os_string().into_vec()),
                );
                pending[start..].sort_by(|a, b| b.cmp(a));
            }
        }
        Ok(())
    }

    fn readable<T>(&self, action: &str, name: &[u8], result: io::Result<T>) -> Option<T> {
        let report = |error: &io::Error| match cannot(action, command::path(name), error) {
            message if self.run.settings.is_tolerant => command::warn(message),
            message => self.run.fail(message),
        };
        result.inspect_err(report).ok()
    }

    fn file(&mut self, path: &Path, name: &[u8], metadata: &Metadata) -> Result<()> {
        let settings = &self.run.settings;
        if metadata.is_file() && identity(metadata) == self.archive {
            command::warn(format!("{}: file is the archive; not dumped", escape(name)));
            return Ok(());
        }
        let Some(mut member) = self.describe(path, name, metadata) else { return Ok(()) };
        let is_old = |time: &i64| metadata.mtime() <= *time;
        if self.stored.get(&member.name).is_some_and(is_old)
            || (!metadata.is_dir() && settings.newer_than.as_ref().is_some_and(is_old))
        {
            return Ok(());
        }
        let data = match member.kind {
            EntryType::Regular if let Some(file) = self.readable("open", name, File::open(path)) => {
                Some(file)
            }
            EntryType::Regular => return Ok(()),
            _ => None,
        };
        if !self.writer.begin(&member)? {
            self.run.fail(format!("{}: file name is too long; not dumped", escape(name)));
            return Ok(());
        }
        let slash = if metadata.is_dir() && name != b"/" { &b"/"[..] } else { b"" };
        self.listing.show(
            &member,
            &if settings.shows_transformed { member.name.clone() } else { [name, slash].concat() },
        )?;
        let is_whole = data.map_or(Ok(true), |file| self.copy(file, name, member.size))?;
        if settings.removes_files || settings.verifies {
            self.packed.push((path.into(), is_whole));
        }
        if metadata.nlink() > 1 && !metadata.is_dir() && !settings.copies_hard_links {
            let (_, unseen) = self
                .first_names
                .entry(identity(metadata))
                .or_insert((std::mem::take(&mut member.name), metadata.nlink()));
            *unseen = unseen.saturating_sub(1);
        }
        Ok(())
    }

    /// Writes exactly the `size` bytes that the header states. Returns whether the file had them.
    fn copy(&mut self, file: File, name: &[u8], size: u64) -> Result<bool> {
        let end = self.writer.out.count + size;
        match self.copier.copy(&mut file.take(size), &mut self.writer.out) {
            Err(Fault::Write(error)) => return Err(error.into()),
            Err(Fault::Read(error)) => self.run.fail(cannot("read", command::path(name), &error)),
            Ok(len) if len < size => {
                command::warn(format!(
                    "{}: File shrank by {} bytes; padding with zeros",
                    escape(name),
                    size - len
                ));
                self.run.note_difference();
            }
            Ok(_) => {}
        }
        let missing = end - self.writer.out.count;
        self.writer.pad(missing)?;
        Ok(missing == 0)
    }

    fn describe(&mut self, path: &Path, name: &[u8], metadata: &Metadata) -> Option<Member> {
        let settings = &self.run.settings;
        let (kind, target) = match metadata.file_type() {
            kind if kind.is_file() => (EntryType::Regular, PathBuf::new()),
            kind if kind.is_dir() => (EntryType::Directory, PathBuf::new()),
            kind if kind.is_symlink() => {
                (EntryType::Symlink, self.readable("readlink", name, fs::read_link(path))?)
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
            modified: (
                settings
                    .time
                    .filter(|&time| !settings.clamps_time || time < metadata.mtime())
                    .unwrap_or(metadata.mtime()),
                0,
            ),
        };
        settings.transforms.iter().for_each(|transform| transform.apply(&mut member));
        if member.name.is_empty() {
            member.name.push(b'.');
        }
        if metadata.is_dir() && !member.name.ends_with(b"/") {
            member.name.push(b'/');
        }
        if let Some((first_name, _)) = self.first_names.get(&identity(metadata)) {
            (member.kind, member.target, member.size) = (EntryType::Link, first_name.clone(), 0);
        }
        Some(member)
    }

    /// A name without the start that would take it out of the folder where it is unpacked.
    fn harmless<'n>(&mut self, name: &'n [u8]) -> &'n [u8] {
        if self.run.settings.keeps_absolute {
            return name;
        }
        let ends_dot_dot = |end: &usize| {
            (name[..*end] == *b".." || name[..*end].ends_with(b"/.."))
                && name.get(*end).is_none_or(|byte| *byte == b'/')
        };
        let rest = relative(&name[(0..=name.len()).rfind(ends_dot_dot).unwrap_or(0)..]);
        let prefix = &name[..name.len() - rest.len()];
        if !prefix.is_empty() && self.noted_prefixes.insert(prefix.into()) {
            command::warn(format!("Removing leading `{}' from member names", escape(prefix)));
        }
        rest
    }

    fn account(&mut self, cache: usize, database: Database, forced: &Option<Account>, id: u32) -> Account {
        let look_up = || database.name(id).unwrap_or_default().into_bytes();
        let mut account = forced.clone().unwrap_or_else(|| Account {
            name: self.account_names[cache].entry(id).or_insert_with(look_up).clone(),
            id: id.into(),
        });
        if self.run.settings.numeric_owner {
            account.name.clear();
        }
        account
    }
}
