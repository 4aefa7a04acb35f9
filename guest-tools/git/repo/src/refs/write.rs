//! Moving, making and deleting references, each under its lock.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use super::{HEADS, LogEntry, REMOTES, Refs, Target, is_storable};
use crate::files::{self, Lock};
use crate::{ByteSlice, Context, NULL_ID, ObjectId, Repo, Result, Signature, config, fatal, paths};

const HOOK: &str = "reference-transaction";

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
    fn lock(&self, name: &[u8], expect: Expect) -> Result<(Lock, Option<ObjectId>)> {
        let shown = name.as_bstr();
        if !is_storable(name) {
            return Err(fatal!("refusing to update ref with bad name '{shown}'"));
        }
        self.packed.take();
        if self.read(name)?.is_none() {
            self.check_room(name, b"")?;
            remove_empty_tree(&self.path(name));
        }
        files::create_parents(&self.path(name))?;
        let lock = Lock::take(&self.path(name))?;
        let current = self.resolve(name)?;
        let problem = match (expect, current) {
            (Expect::Value(None), Some(_)) => "reference already exists".to_owned(),
            (Expect::Value(Some(_)), None) => format!("unable to resolve reference '{shown}'"),
            (Expect::Value(Some(old)), Some(id)) if id != old => format!("is at {id} but expected {old}"),
            _ => return Ok((lock, current)),
        };
        Err(fatal!("cannot lock ref '{shown}': {problem}"))
    }

    /// Fails if one of `names` could not be locked now. Ask this before changing files that must move with them.
    pub fn check_unlocked<'a>(&self, names: impl IntoIterator<Item = &'a [u8]>) -> Result<()> {
        names.into_iter().try_for_each(|name| self.lock(name, Expect::Any).map(drop))
    }

    /// Checks that no reference, apart from the one `leaving`, is a directory of `name` or within it.
    pub fn check_room(&self, name: &[u8], leaving: &[u8]) -> Result<()> {
        let mut obstacles = Vec::new();
        for parent in paths::parents(name) {
            obstacles.extend(self.read(parent)?.map(|_| parent.into()));
        }
        obstacles.extend(self.list_under(&[name, b"/"].concat())?.into_iter().map(|(name, _)| name));
        let name = name.as_bstr();
        match obstacles.iter().find(|obstacle| *obstacle != leaving) {
            Some(other) => Err(fatal!("cannot lock ref '{name}': '{other}' exists; cannot create '{name}'")),
            None => Ok(()),
        }
    }

    fn delete(&self, name: &[u8], expect: Expect) -> Result<()> {
        self.delete_locked(name, self.lock(name, expect)?.0)
    }

    fn delete_locked(&self, name: &[u8], lock: Lock) -> Result<()> {
        // The packed copy goes first, or it would show for a moment.
        if self.packed()?.contains_key(name.as_bstr()) {
            self.unpack(name)?;
        }
        files::remove(&self.path(name))?;
        files::remove(&self.log_path(name))?;
        drop(lock);
        // `refs/heads` and its like stay.
        for parent in paths::parents(name).rev().filter(|parent| paths::parents(parent).count() > 1) {
            let _ = (fs::remove_dir(self.path(parent)), fs::remove_dir(self.log_path(parent)));
        }
        Ok(())
    }

    fn unpack(&self, name: &[u8]) -> Result<()> {
        let path = self.common_dir.join("packed-refs");
        let lock = Lock::take(&path)?;
        let text = files::read(&path)?.unwrap_or_default();
        let mut dropping = false;
        let kept = text.lines_with_terminator().filter(|line| {
            // A line with `^` gives the commit of the tag above it.
            if !line.starts_with(b"^") {
                dropping = line.trim_ascii_end().split_once_str(" ").is_some_and(|(_, other)| other == name);
            }
            !dropping
        });
        self.packed.take();
        lock.commit(&bstr::concat(kept))
    }

    /// Replaces the log of `name`.
    fn write_log(&self, name: &[u8], entries: &[LogEntry]) -> Result<()> {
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
        self.warn_of_hook(HOOK);
        let (target, _) = self.refs.follow(name)?;
        let (mut lock, old) = self.refs.lock(&target, expect)?;
        lock.write(format!("{id}\n").as_bytes())?;
        if old != Some(id) {
            self.log_ref(&target, old, id, reason)?;
        }
        if self.refs.head()?.branch.as_ref() == Some(&target) {
            self.log_ref(b"HEAD", old, id, reason)?;
        }
        lock.finish()
    }

    /// Makes `name` itself hold `target`. The move is logged if there is a `reason`.
    pub fn set_ref(&self, name: &[u8], target: &Target, reason: Option<&[u8]>) -> Result<()> {
        self.warn_of_hook(HOOK);
        let (mut lock, old) = self.refs.lock(name, Expect::Any)?;
        let (text, new) = match target {
            Target::Direct(id) => (format!("{id}\n").into_bytes(), Some(*id)),
            Target::Symbolic(other) => {
                ([b"ref: ", other.as_slice(), b"\n"].concat(), self.refs.resolve(other)?)
            }
        };
        lock.write(&text)?;
        let stays = matches!(target, Target::Direct(_)) && self.refs.read(name)?.as_ref() == Some(target);
        if let Some((reason, new)) = reason.zip(new).filter(|_| !stays) {
            self.log_ref(name, old, new, reason)?;
        }
        lock.finish()
    }

    /// Deletes `name` itself, even if it is symbolic, with its log.
    pub fn delete_ref(&self, name: &[u8], expect: Expect) -> Result<()> {
        self.warn_of_hook(HOOK);
        self.refs.delete(name, expect)
    }

    /// Adds an entry to the log of `name`, if it has one or should.
    pub fn log_ref(&self, name: &[u8], old: Option<ObjectId>, new: ObjectId, reason: &[u8]) -> Result<()> {
        let path = self.refs.log_path(name);
        let policy = self.config.string("core.logAllRefUpdates");
        let is_usual =
            name == b"HEAD" || [HEADS, REMOTES, "refs/notes/"].iter().any(|kind| name.starts_with_str(kind));
        let wanted = name == b"refs/stash"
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
