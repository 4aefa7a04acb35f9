//! Unpacks members.

use std::collections::HashMap;
use std::ffi::{CString, c_char, c_int};
use std::fs::{self, Permissions};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, lchown, symlink};
use std::path::{Path, PathBuf};

use accounts::{Database, GROUPS, USERS};
use command::{Error, OsStrExt, Output, Result};
use posix_fs::mode::umask;
use tar::EntryType;

use super::listing::{Listing, escape};
use super::member::{Account, Member};
use super::select::{Selection, trim_slashes};
use super::settings::{Existing, Settings};
use super::{Run, cannot, incremental, read};
use crate::extraction::{Destination, has_dot_dot, relative};
use crate::stream::{Copier, Fault};
use crate::time::set_modified;

/// What filling a folder takes.
const OWNER: u32 = 0o700;

pub fn extract(run: &Run) -> Result<()> {
    let (settings, source) = (&run.settings, read::open(run, false)?);
    let folder = settings.operands.first().map_or(&settings.folder, |operand| &operand.folder);
    let is_scattered = settings.operands.iter().any(|operand| operand.folder != *folder);
    let home = if is_scattered { std::env::current_dir()? } else { PathBuf::new() };
    let mut extractor = Extractor {
        run,
        listing: Listing::new(settings, settings.verbosity, settings.to_stdout)?,
        destination: enter(settings, &home.join(folder))?,
        mode_mask: if settings.keeps_modes { 0o7777 } else { 0o777 & !umask() },
        copier: Copier::default(),
        has_noted_slash: false,
    };
    // Members may go to several folders, in any order. Those that were left are finished last.
    let (selection, mut current, mut left) = (Selection::new(run), folder.as_path(), HashMap::new());
    let scanned = read::scan_selected(run, source, &mut |member, data, _| {
        let folder = if is_scattered { selection.folder_for(&member.name) } else { current };
        if folder != current {
            let entered = enter(settings, &home.join(folder))?;
            let destination =
                std::mem::replace(&mut extractor.destination, left.remove(folder).unwrap_or(entered));
            left.insert(std::mem::replace(&mut current, folder), destination);
        }
        extractor.member(member, data)
    });
    let finish = |destination: Destination| {
        for (path, error) in destination.finish() {
            run.fail(cannot("restore the mode and time", path, &error));
        }
    };
    finish(extractor.destination);
    for (folder, destination) in left {
        enter(settings, &home.join(folder))?;
        finish(destination);
    }
    scanned.map(drop)
}

fn enter(settings: &Settings, folder: &Path) -> Result<Destination> {
    if !folder.as_os_str().is_empty() {
        std::env::set_current_dir(folder).map_err(|error| cannot("open", folder, &error))?;
    }
    Ok(Destination::new((!settings.keeps_absolute).then_some(".".as_ref()))?)
}

/// A member under the names that the options give it; `None` if nothing of its name is left.
pub fn renamed(settings: &Settings, mut member: Member) -> Option<Member> {
    let has_slash = member.name.ends_with(b"/");
    member.name = trim_slashes(&member.name).into();
    settings.transforms.iter().for_each(|transform| transform.apply(&mut member));
    let relocate = |name: &[u8]| {
        let mut name = if settings.keeps_absolute && settings.strip == 0 { name } else { relative(name) };
        for _ in 0..settings.strip {
            name = Some(relative(&name[name.iter().position(|byte| *byte == b'/')?..]))
                .filter(|rest| !rest.is_empty())?;
        }
        Some(match &settings.top_level {
            Some(top) if !command::path(name).starts_with(top) => [top.as_bytes(), b"/", name].concat(),
            _ if name.is_empty() => b".".into(),
            _ => name.into(),
        })
    };
    member.name = relocate(&member.name)?;
    member.name.extend(has_slash.then_some(b'/'));
    if member.kind == EntryType::Link {
        member.target = relocate(&member.target).unwrap_or(member.target);
    }
    Some(member)
}

struct Extractor<'a> {
    run: &'a Run,
    listing: Listing<'a>,
    destination: Destination,
    mode_mask: u32,
    copier: Copier,
    has_noted_slash: bool,
}

impl Extractor<'_> {
    fn member(&mut self, member: Member, data: &mut dyn Read) -> Result<()> {
        let (settings, stored_name) = (&self.run.settings, member.name.clone());
        let Some(member) = renamed(settings, member).filter(|member| !member.is_label()) else {
            return Ok(());
        };
        if !settings.keeps_absolute {
            if stored_name.starts_with(b"/") && !std::mem::replace(&mut self.has_noted_slash, true) {
                command::warn("Removing leading `/' from member names");
            }
            let link_leaves = member.kind == EntryType::Link
                && (has_dot_dot(&member.target) || member.target.starts_with(b"/"));
            if has_dot_dot(&member.name) {
                self.run.fail(format!("{}: Member name contains '..'", escape(&stored_name)));
                return Ok(());
            }
            if link_leaves {
                let (name, target) =
                    (escape(&stored_name), command::quote::text(command::path(&member.target)));
                self.run.fail(format!(
                    "{name}: Cannot hard link to {target}: It may be outside the target folder"
                ));
                return Ok(());
            }
        }
        self.listing.show(&member, if settings.shows_transformed { &member.name } else { &stored_name })?;
        if settings.to_stdout {
            return Ok(self.copy(&member, data, &mut Output::stdout())??);
        }

        // With a trailing slash or dot, the system would follow a link of that name.
        let mut path: PathBuf = command::path(&member.name).components().collect();
        if settings.overwrites
            && settings.follows_links
            && member.kind == EntryType::Regular
            && path.is_symlink()
        {
            // Anything inside the link is confined only if the link itself is.
            let real = self.destination.confine(&path.join("inside")).and_then(|()| fs::canonicalize(&path));
            path = real.unwrap_or(path);
        }
        let list = member.contents.as_deref().filter(|_| settings.is_incremental);
        list.inspect(|list| incremental::rename(self.run, &self.destination, list));
        if member.kind != EntryType::Directory && self.leaves_alone(&member, &path) {
            return Ok(());
        }
        let is_folder = member.kind == EntryType::Directory;
        if is_folder && settings.keeps_folder_links && path.is_symlink() && path.is_dir() {
            return Ok(());
        }
        if let Some(backup) = settings.backup.name(&path)
            && self.replaces()
            && path.symlink_metadata().is_ok_and(|found| !found.is_dir())
        {
            if let Err(error) = self.destination.confine(&path).and_then(|()| fs::rename(&path, &backup)) {
                self.run.fail(cannot("back up", &path, &error));
                return Ok(());
            }
            let [old, new] = [&path, &backup].map(command::quote::text);
            self.listing.note(format_args!("Renaming {old} to {new}"))?;
        }
        let outcome = match member.kind {
            EntryType::Regular => self.file(&member, &path, data)?,
            _ => self.node(&member, &path),
        };
        match (outcome, list) {
            (Err(error), _) => self.run.fail(error),
            (Ok(()), Some(list)) if is_folder => {
                incremental::purge(self.run, &mut self.listing, &path, list)?
            }
            _ => {}
        }
        Ok(())
    }

    fn leaves_alone(&self, member: &Member, path: &Path) -> bool {
        match self.run.settings.existing {
            Existing::Skip => path.symlink_metadata().is_ok(),
            Existing::SkipIfNewer
                if path.symlink_metadata().is_ok_and(|found| found.mtime() >= member.modified.0) =>
            {
                command::warn(format!("Current {} is newer or same age", command::quote::text(path)));
                true
            }
            _ => false,
        }
    }

    fn replaces(&self) -> bool {
        self.run.settings.existing != Existing::Refuse
    }

    /// The outer error is the archive's, and the inner one the writer's.
    fn copy(&mut self, member: &Member, data: &mut dyn Read, out: &mut dyn Write) -> Result<io::Result<()>> {
        match self.copier.copy(data, out) {
            Ok(len) if len < member.size => Err(read::damaged(ErrorKind::UnexpectedEof.into())),
            Ok(_) => Ok(Ok(())),
            Err(Fault::Read(error)) => Err(read::damaged(error)),
            Err(Fault::Write(error)) => Ok(Err(error)),
        }
    }

    /// The outer error is the archive's, and the inner one this file's.
    fn file(&mut self, member: &Member, path: &Path, data: &mut dyn Read) -> Result<Result<()>> {
        let mut file =
            match self.destination.create_file(path, self.replaces(), member.mode & 0o777, member.size) {
                Ok(file) => file,
                Err(error) => return Ok(Err(self.cannot_open(path, error))),
            };
        let written = self
            .copy(member, data, file.writer())?
            .and_then(|()| file.commit())
            .map_err(|error| cannot("write", path, &error));
        Ok(written.and_then(|()| self.restore(member, path)))
    }

    /// Blames the folder that is missing, if one is.
    fn cannot_open(&self, path: &Path, error: io::Error) -> Error {
        let is_missing = |folder: &&Path| {
            folder.symlink_metadata().is_err_and(|error| error.kind() == ErrorKind::NotFound)
        };
        let folders = path.ancestors().skip(1).filter(|folder| folder.file_name().is_some());
        let Some(missing) = folders.take_while(is_missing).last().filter(|_| error.raw_os_error().is_some())
        else {
            return cannot("open", path, &error);
        };
        self.run.fail(cannot("mkdir", missing, &error));
        cannot("open", path, &io::Error::from_raw_os_error(libc::ENOENT))
    }

    /// Makes a member that has no data.
    fn node(&mut self, member: &Member, path: &Path) -> Result<()> {
        let (destination, replaces, target) =
            (&self.destination, self.replaces(), command::path(&member.target));
        let quoted = command::quote::text(target);
        match member.kind {
            EntryType::Directory => {
                let is_new = destination
                    .create_folder(path, replaces)
                    .map_err(|error| cannot("mkdir", path, &error))?;
                let old_mode = path.symlink_metadata().map_or(OWNER, |found| found.mode() & 0o7777);
                if old_mode & OWNER != OWNER
                    && fs::set_permissions(path, Permissions::from_mode(old_mode | OWNER)).is_ok()
                {
                    self.destination.finish_later(path, Some(old_mode), None);
                }
                if is_new || self.run.settings.existing == Existing::Replace {
                    let modified = (!self.run.settings.touches).then_some(member.modified);
                    self.destination.finish_later(path, Some(member.mode & self.mode_mask), modified);
                    self.restore_owner(member, path)?;
                }
                return Ok(());
            }
            EntryType::Link => {
                let target: PathBuf = target.components().collect();
                let link = |at: &Path| if target == path { Ok(()) } else { fs::hard_link(&target, at) };
                let linked =
                    destination.confine(&target).and_then(|()| destination.create_node(path, replaces, link));
                return linked.map_err(|error| cannot(&format!("hard link to {quoted}"), path, &error));
            }
            EntryType::Symlink => {
                let linked = destination.create_node(path, replaces, |at| symlink(target, at));
                linked.map_err(|error| cannot(&format!("create symlink to {quoted}"), path, &error))?;
            }
            EntryType::Fifo => {
                let made = destination.create_node(path, replaces, |at| make_fifo(at, member.mode & 0o777));
                made.map_err(|error| cannot("mkfifo", path, &error))?;
            }
            EntryType::Char | EntryType::Block => {
                return Err(cannot("mknod", path, &io::Error::from_raw_os_error(libc::EPERM)));
            }
            kind => {
                let kind = kind.as_byte().escape_ascii();
                return Err(Error::new(format!("{}: Unsupported file type '{kind}'", escape(&member.name))));
            }
        }
        self.restore(member, path)
    }

    /// A name that is known here counts for more than the number.
    fn restore_owner(&self, member: &Member, path: &Path) -> Result<()> {
        let settings = &self.run.settings;
        if !settings.keeps_owners {
            return Ok(());
        }
        let id = |database: Database, account: &Account| {
            let known =
                (!settings.numeric_owner).then(|| database.account(command::path(&account.name).as_os_str()));
            known.flatten().map_or(account.id as u32, |known| known.id)
        };
        let (uid, gid) = (id(USERS, &member.owner), id(GROUPS, &member.group));
        lchown(path, Some(uid), Some(gid))
            .map_err(|error| cannot(&format!("change ownership to uid {uid}, gid {gid}"), path, &error))
    }

    fn restore(&self, member: &Member, path: &Path) -> Result<()> {
        self.restore_owner(member, path)?;
        if self.run.settings.keeps_modes && member.kind != EntryType::Symlink {
            let changed = fs::set_permissions(path, Permissions::from_mode(member.mode));
            changed.map_err(|error| cannot("change mode", path, &error))?;
        }
        if self.run.settings.touches {
            return Ok(());
        }
        set_modified(path, member.modified).map_err(|error| cannot("utime", path, &error))
    }
}

fn make_fifo(path: &Path, mode: u32) -> io::Result<()> {
    unsafe extern "C" {
        fn mkfifo(path: *const c_char, mode: u32) -> c_int;
    }
    let path = CString::new(path.as_os_str().as_bytes())?;
    // SAFETY: the pointer is to a live C string.
    if unsafe { mkfifo(path.as_ptr(), mode) } == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}
