//! Moving, making and deleting references, each under its lock.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use super::{Change, HEADS, LogEntry, REMOTES, RefUpdate, Refs, Target, is_storable, is_within_refs};
use crate::files::{self, Lock};
use crate::{ByteSlice, Context, NULL_ID, ObjectId, Repo, Result, Signature, config, fatal, paths};

/// What a reference must hold for a change to go ahead, so that another process's change is never lost.
#[derive(Clone, Copy)]
pub enum Expect {
    /// Anything.
    Any,
    /// This value; with `None`, the reference must not exist.
    Value(Option<ObjectId>),
}

impl Refs {
    /// Locks `name`, and reads its value afresh.
    pub(super) fn lock(&self, name: &[u8], expect: Expect) -> Result<(Lock, Option<ObjectId>)> {
        self.lock_as(name, name, expect, false)
    }

    /// Like [`Self::lock`], for a reference that the user called `shown`. A damaged one can only be deleted.
    pub(super) fn lock_as(
        &self,
        name: &[u8],
        shown: &[u8],
        expect: Expect,
        deletes: bool,
    ) -> Result<(Lock, Option<ObjectId>)> {
        let shown = shown.as_bstr();
        if !(is_storable(name) || deletes && is_within_refs(name)) {
            return Err(fatal!("refusing to update ref with bad name '{shown}'"));
        }
        let refuse = |problem: &str| fatal!("cannot lock ref '{shown}': {problem}");
        self.revalidate();
        if matches!(self.read(name), Ok(None)) {
            self.find_obstacle(name, b"")?.map_or(Ok(()), |problem| Err(refuse(&problem)))?;
        }
        let path = self.path(name);
        if path.is_dir() {
            remove_empty_tree(&path);
            if path.is_dir() && !deletes && !matches!(expect, Expect::Value(Some(_))) {
                let (path, name) = (config::shown(&path).display(), name.as_bstr());
                return Err(refuse(&format!(
                    "there is a non-empty directory '{path}' blocking reference '{name}'"
                )));
            }
        }
        files::create_parents(&path)?;
        let lock = Lock::take(&self.path(name)).map_err(|error| error.reworded(refuse))?;
        self.revalidate();
        let unresolved = || format!("unable to resolve reference '{}'", name.as_bstr());
        let current = match self.resolve(name) {
            Ok(current) => current,
            Err(_) if deletes || self.read(name).is_ok() => None,
            Err(_) => return Err(refuse(&format!("{}: reference broken", unresolved()))),
        };
        Err(refuse(&match (expect, current) {
            (Expect::Value(None), Some(_)) => "reference already exists".to_owned(),
            (Expect::Value(Some(old)), None) if self.path(name).is_file() => {
                format!("reference is missing but expected {old}")
            }
            (Expect::Value(Some(_)), None) => unresolved(),
            (Expect::Value(Some(old)), Some(id)) if id != old => format!("is at {id} but expected {old}"),
            _ => return Ok((lock, current)),
        }))
    }

    /// Fails if one of `names` could not be locked now. Ask this before changing files that must move with them.
    pub fn check_unlocked<'a>(&self, names: impl IntoIterator<Item = &'a [u8]>) -> Result<()> {
        names.into_iter().try_for_each(|name| self.lock(name, Expect::Any).map(drop))
    }

    /// Checks that no reference, apart from the one `leaving`, is a directory of `name` or within it.
    pub fn check_room(&self, name: &[u8], leaving: &[u8]) -> Result<()> {
        let problem = self.find_obstacle(name, leaving)?;
        problem.map_or(Ok(()), |problem| Err(fatal!("cannot lock ref '{}': {problem}", name.as_bstr())))
    }

    fn find_obstacle(&self, name: &[u8], leaving: &[u8]) -> Result<Option<String>> {
        let mut obstacles = Vec::new();
        for parent in paths::parents(name) {
            obstacles.extend(self.read(parent)?.map(|_| parent.into()));
        }
        obstacles.extend(self.list_under(&[name, b"/"].concat())?.into_iter().map(|(name, _)| name));
        let obstacle = obstacles.iter().find(|obstacle| *obstacle != leaving);
        Ok(obstacle
            .map(|other: &crate::BString| format!("'{other}' exists; cannot create '{}'", name.as_bstr())))
    }

    fn delete(&self, name: &[u8], expect: Expect) -> Result<()> {
        self.delete_locked(name, self.lock(name, expect)?.0)
    }

    fn delete_locked(&self, name: &[u8], lock: Lock) -> Result<()> {
        // The packed copy goes first, or it would show for a moment.
        self.unpack(&[name].into())?;
        self.remove_files(name, lock)
    }

    /// Removes the file and the log of `name`, and then its `lock`.
    pub(super) fn remove_files(&self, name: &[u8], lock: impl Sized) -> Result<()> {
        files::remove(&self.path(name))?;
        files::remove(&self.log_path(name))?;
        drop(lock);
        self.prune_directories(name);
        Ok(())
    }

    /// Removes the empty directories above `name`. `refs/heads` and its like stay.
    pub(super) fn prune_directories(&self, name: &[u8]) {
        for parent in paths::parents(name).rev().filter(|parent| paths::parents(parent).count() > 1) {
            let _ = (fs::remove_dir(self.path(parent)), fs::remove_dir(self.log_path(parent)));
        }
    }

    /// Replaces the log of `name`.
    pub(super) fn write_log(&self, name: &[u8], entries: &[LogEntry]) -> Result<()> {
        let path = self.log_path(name);
        files::create_parents(&path)?;
        Lock::take(&path)?.commit(&bstr::concat(entries.iter().map(LogEntry::to_line)))
    }

    /// Changes the log of `name` under its lock. It then holds the value of the last entry, or goes if there is none.
    pub fn edit_log(&self, name: &[u8], edit: impl FnOnce(&mut Vec<LogEntry>) -> Result<()>) -> Result<()> {
        let (mut lock, _) = self.lock(name, Expect::Any)?;
        let mut log = self.log(name)?;
        edit(&mut log)?;
        if log.is_empty() {
            return self.delete_locked(name, lock);
        }
        let mut last = NULL_ID;
        log.iter_mut().for_each(|entry| entry.old = std::mem::replace(&mut last, entry.new));
        lock.write(format!("{last}\n").as_bytes())?;
        self.write_log(name, &log)?;
        lock.finish()
    }

    /// Gives `new` the log of `old`, and deletes `old` unless it is to be `kept`. The caller then sets `new`.
    pub fn hand_over(&self, old: &[u8], new: &[u8], kept: bool) -> Result<()> {
        self.check_room(new, if kept { b"" } else { old })?;
        let (id, log) = (self.resolve(old)?, self.log(old)?);
        let is_nested = paths::below(new, old).or(paths::below(old, new)).is_some();
        if is_nested {
            self.delete(old, Expect::Value(id))?;
        }
        if let Some(id) = id {
            self.lock(new, Expect::Any)?.0.commit(format!("{id}\n").as_bytes())?;
        }
        if !log.is_empty() {
            self.write_log(new, &log)?;
        }
        if !kept && !is_nested && old != new {
            self.delete(old, Expect::Value(id))?;
        }
        Ok(())
    }
}

impl Repo {
    /// Points `name`, or what it symbolically leads to, at `id`, and logs `reason`.
    pub fn update_ref(&self, name: &[u8], id: ObjectId, expect: Expect, reason: &[u8]) -> Result<()> {
        let update = RefUpdate::new(name, Change::Set(Target::Direct(id)));
        self.update_refs(vec![RefUpdate { expect, follows: true, reason: Some(reason.into()), ..update }])
    }

    /// Makes `name` itself hold `target`. The move is logged if there is a `reason`.
    pub fn set_ref(&self, name: &[u8], target: &Target, reason: Option<&[u8]>) -> Result<()> {
        let update = RefUpdate::new(name, Change::Set(target.clone()));
        self.update_refs(vec![RefUpdate { reason: reason.map(Into::into), ..update }])
    }

    /// Deletes `name` itself, even if it is symbolic, with its log.
    pub fn delete_ref(&self, name: &[u8], expect: Expect) -> Result<()> {
        self.update_refs(vec![RefUpdate { expect, ..RefUpdate::new(name, Change::Delete) }])
    }

    /// Adds an entry to the log of `name`, if it has one or should.
    pub fn log_ref(&self, name: &[u8], old: Option<ObjectId>, new: ObjectId, reason: &[u8]) -> Result<()> {
        self.append_log(name, old, new, reason, false)
    }

    pub(super) fn append_log(
        &self,
        name: &[u8],
        old: Option<ObjectId>,
        new: ObjectId,
        reason: &[u8],
        starts_log: bool,
    ) -> Result<()> {
        let path = self.refs.log_path(name);
        let policy = self.config.string("core.logAllRefUpdates");
        let is_usual =
            name == b"HEAD" || [HEADS, REMOTES, "refs/notes/"].iter().any(|kind| name.starts_with_str(kind));
        let wanted = starts_log
            || name == b"refs/stash"
            || policy.is_some_and(|policy| policy == "always")
            || (is_usual && policy.and_then(|policy| config::parse_bool(policy)).unwrap_or(!self.is_bare()));
        if !wanted && !path.is_file() {
            return Ok(());
        }
        let signature = Signature::for_reflog(&self.config)?;
        let entry = LogEntry { old: old.unwrap_or(NULL_ID), new, signature, message: reason.into() };
        files::create_parents(&path)?;
        remove_empty_tree(&path);
        let file = File::options().append(true).create(true).open(&path);
        crate::sharing::share(&path);
        // Half a line would spoil the next one too.
        let append = |mut file: File| {
            let length = file.metadata()?.len();
            file.write_all(&entry.to_line()).inspect_err(|_| _ = file.set_len(length))
        };
        file.and_then(append).context(|| format!("unable to append to '{}'", path.display()))
    }
}

/// Clears away directories that deleted references left where a file must go. What cannot go fails the next step.
fn remove_empty_tree(path: &Path) {
    let Ok(names) = command::list_directory(path) else { return };
    names.iter().filter(|(_, kind)| kind.is_dir()).for_each(|(name, _)| remove_empty_tree(&path.join(name)));
    let _ = fs::remove_dir(path);
}
