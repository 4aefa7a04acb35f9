//! Changing several references at once: all are locked and checked before the first moves.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use super::{Expect, Target};
use crate::files::{self, Lock};
use crate::signals::{self, SignalGuard};
use crate::{BString, ByteSlice, Context, NULL_ID, ObjectId, Repo, Result, fatal, paths};

const HOOK: &str = "reference-transaction";
/// Each lock that goes with a killed process takes a descriptor, so only this many are of that kind.
const OPEN_LOCKS: usize = 128;

/// What happens to a reference.
#[derive(Clone, PartialEq)]
pub enum Change {
    /// It gets this value.
    Set(Target),
    /// It goes, with its log.
    Delete,
    /// Nothing: it only has to be as expected.
    Verify,
}

/// One part of a transaction.
#[derive(Clone)]
pub struct RefUpdate {
    /// The reference's full name.
    pub name: BString,
    /// What happens to it.
    pub change: Change,
    /// The object that it must lead to.
    pub expect: Expect,
    /// The reference that it must name.
    pub expected_target: Option<BString>,
    /// Whether a symbolic reference stands for the one that it leads to.
    pub follows: bool,
    /// What the logs are to say. Without this, nothing is logged.
    pub reason: Option<BString>,
    /// Whether to start a log for a reference that would have none.
    pub starts_log: bool,
}

impl RefUpdate {
    /// A change to `name` itself, whatever it holds, that is not logged.
    pub fn new(name: &[u8], change: Change) -> Self {
        let (expected_target, follows, reason, starts_log) = Default::default();
        Self { name: name.into(), change, expect: Expect::Any, expected_target, follows, reason, starts_log }
    }

    /// The line that tells the hook of this update, as it applies to the reference `name`.
    fn describe(&self, name: &[u8]) -> Vec<u8> {
        let old = match (&self.expected_target, self.expect) {
            (Some(target), _) => format!("ref:{target}"),
            (None, Expect::Value(Some(id))) => id.to_string(),
            (None, _) => NULL_ID.to_string(),
        };
        let new = match &self.change {
            Change::Set(Target::Symbolic(target)) => format!("ref:{target}"),
            Change::Set(Target::Direct(id)) => id.to_string(),
            Change::Delete | Change::Verify => NULL_ID.to_string(),
        };
        [format!("{old} {new} ").as_bytes(), name, b"\n"].concat()
    }
}

/// A lock whose file is closed. As with git's, it stays if the process is killed.
struct ClosedLock(Option<PathBuf>);

impl Drop for ClosedLock {
    fn drop(&mut self) {
        let _ = self.0.take().map(fs::remove_file);
    }
}

enum Held {
    Open(Lock),
    Closed(ClosedLock),
}

struct Step {
    update: RefUpdate,
    /// The reference whose file changes.
    target: BString,
    /// The symbolic references that lead to it and log its move.
    aliases: Vec<BString>,
    old: Option<ObjectId>,
    /// Whether it has the new value already.
    stays: bool,
    lock: Held,
}

/// Changes that are locked and checked. Dropping it makes none of them.
pub struct Transaction<'a> {
    repo: &'a Repo,
    steps: Vec<Step>,
    _deferral: SignalGuard,
}

impl Repo {
    /// Makes all of `updates`, or none.
    pub fn update_refs(&self, updates: Vec<RefUpdate>) -> Result<()> {
        self.prepare_refs(updates)?.commit()
    }

    /// Locks and checks the references of `updates`, and asks the hook.
    pub fn prepare_refs(&self, updates: Vec<RefUpdate>) -> Result<Transaction<'_>> {
        let (deferral, mut steps) = (signals::defer(), Vec::new());
        let head = self.refs.follow(b"HEAD").map(|(name, _)| name).ok();
        let targets = self.targets_of(&updates)?;
        for (update, target) in updates.into_iter().zip(targets) {
            let mut step = self.prepare_step(update, target, steps.len() < OPEN_LOCKS)?;
            if head.as_ref() == Some(&step.target) && step.update.name != "HEAD" {
                step.aliases.push("HEAD".into());
            }
            steps.push(step);
        }
        let transaction = Transaction { repo: self, steps, _deferral: deferral };
        transaction.tell_hook("prepared").map_err(|_| fatal!("ref updates aborted by hook"))?;
        Ok(transaction)
    }

    /// The reference that each of `updates` changes. Fails if two of those collide.
    fn targets_of(&self, updates: &[RefUpdate]) -> Result<Vec<BString>> {
        let mut names = HashSet::new();
        if let Some(twice) = updates.iter().find(|update| !names.insert(update.name.clone())) {
            return Err(fatal!("multiple updates for ref '{}' not allowed", twice.name));
        }
        let mut targets = Vec::new();
        for RefUpdate { name, follows, .. } in updates {
            // A broken reference is reported when it is locked.
            let followed = follows.then(|| self.refs.follow(name).ok()).flatten();
            let target = followed.map_or_else(|| name.clone(), |(target, _)| target);
            if target != *name && !names.insert(target.clone()) {
                return Err(match name.as_slice() {
                    b"HEAD" => fatal!(
                        "multiple updates for 'HEAD' (including one via its referent '{target}') are not allowed"
                    ),
                    _ => fatal!(
                        "multiple updates for '{target}' (including one via symref '{name}') are not allowed"
                    ),
                });
            }
            targets.push(target);
        }
        let is_set = |(update, _): &(&RefUpdate, _)| matches!(update.change, Change::Set(_));
        let set: HashSet<_> =
            updates.iter().zip(&targets).filter(is_set).map(|(_, name)| name.as_slice()).collect();
        for inner in targets.iter().filter(|target| set.contains(target.as_slice())) {
            if let Some(outer) =
                paths::parents(inner).find(|parent| set.contains(parent)).map(<[u8]>::as_bstr)
            {
                return Err(fatal!(
                    "cannot lock ref '{outer}': cannot process '{outer}' and '{inner}' at the same time"
                ));
            }
        }
        Ok(targets)
    }

    fn prepare_step(&self, update: RefUpdate, target: BString, stays_open: bool) -> Result<Step> {
        let name = &update.name;
        let (mut lock, old) =
            self.refs.lock_as(&target, name, update.expect, update.change == Change::Delete)?;
        let current = self.refs.read(&target).unwrap_or_default();
        match (&update.expected_target, &current) {
            (Some(expected), Some(Target::Symbolic(actual))) if expected != actual => {
                return Err(fatal!(
                    "verifying symref target: '{name}': is at {actual} but expected {expected}"
                ));
            }
            (Some(expected), Some(Target::Direct(_))) => {
                return Err(fatal!(
                    "cannot lock ref '{name}': expected symref with target '{expected}': but is a regular ref"
                ));
            }
            (Some(_), None) => {
                return Err(fatal!("cannot lock ref '{name}': unable to resolve reference '{name}'"));
            }
            _ => {}
        }
        let text = match &update.change {
            Change::Set(Target::Direct(id)) => format!("{id}\n").into_bytes(),
            Change::Set(Target::Symbolic(other)) => [b"ref: ", other.as_slice(), b"\n"].concat(),
            Change::Delete | Change::Verify => Vec::new(),
        };
        let lock = if stays_open {
            lock.write(&text)?;
            Held::Open(lock)
        } else {
            drop(lock);
            let path = files::with_suffix(&self.refs.path(&target), ".lock");
            let failed = || format!("cannot lock ref '{name}'");
            let mut file = File::create_new(&path).context(failed)?;
            let closed = ClosedLock(Some(path));
            file.write_all(&text).context(failed)?;
            // Another process may have come between the two locks.
            if self.refs.read(&target).unwrap_or_default() != current {
                return Err(fatal!("cannot lock ref '{name}': another process has changed it"));
            }
            Held::Closed(closed)
        };
        let stays = matches!((&update.change, &current), (Change::Set(new @ Target::Direct(_)), Some(old)) if new == old);
        let aliases = Vec::from_iter((target != *name).then(|| name.clone()));
        Ok(Step { update, target, aliases, old, stays, lock })
    }
}

impl Transaction<'_> {
    fn tell_hook(&self, state: &str) -> Result<()> {
        if self.steps.is_empty() {
            return Ok(());
        }
        self.repo.run_hook(HOOK, &[state.as_bytes()], || self.describe())
    }

    /// First the references as they were named, and then those that change with them.
    fn describe(&self) -> Vec<u8> {
        let named = self.steps.iter().map(|step| {
            // What is expected is said of the reference whose file changes.
            let expect = if step.target == step.update.name { step.update.expect } else { Expect::Any };
            RefUpdate { expect, ..step.update.clone() }.describe(&step.update.name)
        });
        let implied = self.steps.iter().flat_map(|step| {
            let others = step.aliases.iter().chain([&step.target]).filter(|name| **name != step.update.name);
            others.map(|name| step.update.describe(name))
        });
        named.chain(implied).flatten().collect()
    }

    /// Makes the changes.
    pub fn commit(mut self) -> Result<()> {
        let repo = self.repo;
        let description = if repo.hook_path(HOOK).exists() { self.describe() } else { Vec::new() };
        self.steps.iter().try_for_each(|step| step.log(repo))?;
        // The packed copies go first, or they would show for a moment.
        let deleted = self.steps.iter().filter(|step| step.update.change == Change::Delete);
        repo.refs.unpack(&deleted.map(|step| step.target.as_slice()).collect())?;
        for Step { update, target, stays, lock, .. } in std::mem::take(&mut self.steps) {
            match (update.change, lock) {
                (Change::Delete, lock) => repo.refs.remove_files(&target, lock)?,
                (Change::Verify, _) => {}
                _ if stays => {}
                (_, Held::Open(lock)) => lock.finish()?,
                (_, Held::Closed(mut lock)) => {
                    let renamed = lock.0.as_ref().map(|path| fs::rename(path, repo.refs.path(&target)));
                    renamed.transpose().context(|| format!("couldn't set '{target}'"))?;
                    lock.0 = None;
                }
            }
        }
        if !description.is_empty() {
            // The hook is only notified.
            let _ = repo.run_hook(HOOK, &[b"committed"], || description);
        }
        Ok(())
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        let _ = self.tell_hook("aborted");
    }
}

impl Step {
    fn log(&self, repo: &Repo) -> Result<()> {
        let Some(reason) = &self.update.reason else { return Ok(()) };
        let (new, is_own_logged) = match &self.update.change {
            Change::Set(Target::Direct(id)) => (Some(*id), !self.stays),
            Change::Set(Target::Symbolic(other)) => (repo.refs.resolve(other).unwrap_or_default(), true),
            Change::Delete => (Some(NULL_ID), false),
            Change::Verify => (None, false),
        };
        let Some(new) = new else { return Ok(()) };
        let mut names = is_own_logged.then_some(&self.target).into_iter().chain(&self.aliases);
        names.try_for_each(|name| repo.append_log(name, self.old, new, reason, self.update.starts_log))
    }
}
