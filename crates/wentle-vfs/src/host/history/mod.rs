//! Concealing the git repositories that hold a copy of a hidden file.
//!
//! A repository is *surveyed* when a path first leads into it: a [`Surveyor`] lists all that it has ever tracked, and
//! the globs are tried on that list. Nothing here reads a repository's files; it only looks at their names and times.
//!
//! The verdict is kept until the index changes or someone comes upon an object that is newer than the survey, so no
//! object can be read before it has been surveyed.

mod state;
mod survey;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use wentle_abi::fs::FileType;

use self::state::{Stamp, is_object, is_unfinished_object};
use self::survey::Survey;
pub use self::survey::{SurveyRequest, Surveyor, Surveys};
use super::filter::Filter;
use super::{HostDir, Rules, Shown};
use crate::mount::Mount;
use crate::path;

/// What is concealed of a git directory that is not called `.git`: all that holds contents, or that a survey relies on.
const BARE_ENTRIES: [&str; 11] = [
    "HEAD",
    "config",
    "index",
    "lfs",
    "lost-found",
    "modules",
    "objects",
    "rebase-apply",
    "rebase-merge",
    "rr-cache",
    "worktrees",
];

/// How many concealed repositories a sandbox remembers having come upon.
const MAX_REPORTED: usize = 100;

/// A repository that is concealed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HiddenHistory {
    /// Its git directory in the sandbox.
    pub guest_path: Vec<u8>,
    /// The same on the host.
    pub host_path: PathBuf,
    /// Why it is concealed.
    pub reason: Reason,
}

/// Why a repository is concealed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// It or a submodule holds a copy of this hidden file, named from the top of its work tree.
    Holds(Vec<u8>),
    /// It could not be surveyed, with this complaint.
    Unreadable(String),
}

/// The repositories in all of a sandbox's mounts. A work tree and its git directory may be in different ones.
pub(crate) struct Histories {
    surveyor: Arc<dyn Surveyor>,
    /// The mounts to which globs apply.
    mounts: Vec<Place>,
    /// The globs and the mounts as text. Sandboxes with the same share their surveys.
    key: Arc<str>,
    hidden: Mutex<BTreeMap<PathBuf, HiddenHistory>>,
}

struct Place {
    dir: HostDir,
    guest_path: Vec<u8>,
    globs: Filter,
}

/// The repositories in one mount.
#[derive(Clone)]
pub(super) struct MountHistories {
    all: Arc<Histories>,
    dir: HostDir,
}

impl Histories {
    pub(crate) fn new(surveyor: Arc<dyn Surveyor>, rules: &Rules, mounts: &[Mount]) -> Arc<Self> {
        let place = |(mount, dir): (&Mount, &HostDir)| {
            let (dir, guest_path) = (dir.clone(), mount.guest_path.clone());
            Place { globs: rules.globs_for(&dir, &guest_path), dir, guest_path }
        };
        let mounts = mounts.iter().filter_map(|mount| Some((mount, mount.root.ops().folder()?.dir())));
        let mounts = mounts.filter(|(_, dir)| matches!(dir.shown(), Shown::Unhidden));
        let mounts: Vec<_> = mounts.map(place).collect();
        let paths: Vec<_> =
            mounts.iter().map(|it| (it.dir.path(), OsStr::from_bytes(&it.guest_path))).collect();
        let key = format!("{:?} {paths:?}", rules.globs).into();
        Arc::new(Self { surveyor, mounts, key, hidden: Mutex::default() })
    }

    pub(crate) fn surveyor(&self) -> Arc<dyn Surveyor> {
        self.surveyor.clone()
    }

    pub(crate) fn hidden(&self) -> Vec<HiddenHistory> {
        self.hidden.lock().values().cloned().collect()
    }

    pub(super) fn within(self: &Arc<Self>, dir: &HostDir) -> MountHistories {
        MountHistories { all: self.clone(), dir: dir.clone() }
    }

    /// Brings the verdicts on the repositories at the tops of the mounts up to date.
    pub(crate) fn examine_tops(self: &Arc<Self>) {
        for mount in &self.mounts {
            let histories = self.within(&mount.dir);
            for entry in [&b".git"[..], b"HEAD"].into_iter().filter(|entry| !mount.globs.hides(entry)) {
                histories.git_dirs(entry).for_each(|git_dir| _ = histories.judge(git_dir, None));
            }
        }
    }

    fn report(&self, dir: &HostDir, git_dir: &[u8], reason: Reason) {
        let (host_path, mut hidden) = (host_path(dir, git_dir), self.hidden.lock());
        let Some(mount) = self.mounts.iter().find(|mount| mount.dir.path() == dir.path()) else { return };
        if hidden.len() < MAX_REPORTED && !hidden.contains_key(&host_path) {
            let mut guest_path = mount.guest_path.clone();
            if !git_dir.is_empty() {
                guest_path = path::join(&guest_path, git_dir);
            }
            let history = HiddenHistory { guest_path, host_path: host_path.clone(), reason };
            hidden.insert(host_path, history.clone());
            drop(hidden);
            self.surveyor.report(&history);
        }
    }
}

fn host_path(dir: &HostDir, path: &[u8]) -> PathBuf {
    dir.path().iter().chain(path::components(path).map(OsStr::from_bytes)).collect()
}

fn is_dot_git(name: &[u8]) -> bool {
    name.eq_ignore_ascii_case(b".git")
}

impl MountHistories {
    /// Whether `path` is part of a repository that is concealed, or is an object that has not been surveyed.
    pub(super) fn conceal(&self, path: &[u8]) -> bool {
        self.git_dirs(path).any(|git_dir| {
            let inside = &path[git_dir.len()..];
            self.judge(git_dir, Some(inside.strip_prefix(b"/").unwrap_or(inside)))
        })
    }

    /// A folder that moved into or out of a git directory would be judged by other rules, or not at all.
    pub(super) fn treat_alike(&self, folder: &[u8], other: &[u8]) -> bool {
        self.git_dirs(folder).eq(self.git_dirs(other))
    }

    /// The git directories on whose verdicts `path` depends, outermost first. A `.git` need not exist.
    fn git_dirs<'p>(&self, path: &'p [u8]) -> impl Iterator<Item = &'p [u8]> {
        let top_is_dot_git = self.dir.path().file_name().is_some_and(|name| is_dot_git(name.as_bytes()));
        // The survey of a `.git` takes in its submodules.
        let mut is_in_dot_git = top_is_dot_git;
        let mut start = 0;
        let below = path.split(|byte| *byte == b'/').filter_map(move |name| {
            let (parent, end) = (&path[..start.max(1) - 1], start + name.len());
            start = end + 1;
            if is_dot_git(name) {
                is_in_dot_git = true;
                return Some(&path[..end]);
            }
            let has = |entry| self.dir.stat(&path::join(parent, entry)).is_ok();
            let is_listed = BARE_ENTRIES.iter().any(|entry| name.eq_ignore_ascii_case(entry.as_bytes()));
            (!is_in_dot_git && is_listed && has(b"HEAD") && has(b"objects")).then_some(parent)
        });
        top_is_dot_git.then_some(&path[..0]).into_iter().chain(below)
    }

    /// Whether to conceal the path `inside` a git directory. Without one, the sandbox has yet to start, and can
    /// afford a closer look.
    fn judge(&self, git_dir: &[u8], inside: Option<&[u8]>) -> bool {
        if !self.dir.stat(git_dir).is_ok_and(|stat| stat.file_type() == FileType::Directory) {
            return false;
        }
        let slot = self.all.surveyor.surveys().slot(&self.all.key, host_path(&self.dir, git_dir));
        let mut slot = slot.lock();
        let is_unsurveyed = |survey: &Survey| {
            inside.is_some_and(|inside| {
                survey.reason.is_none()
                    && is_object(inside)
                    && !survey.state.objects.contains(inside)
                    && self.dir.stat(&path::join(git_dir, inside)).is_ok()
            })
        };
        let survey = match slot.take() {
            Some(old)
                if inside.is_some() && old.stamp == Stamp::of(&self.dir, git_dir) && !is_unsurveyed(&old) =>
            {
                old
            }
            old => self.survey(git_dir, old, inside.is_none()),
        };
        let (reason, is_too_new) = (survey.reason.clone(), is_unsurveyed(&survey));
        *slot = Some(survey);
        drop(slot);
        match reason {
            Some(reason) => {
                self.all.report(&self.dir, git_dir, reason);
                true
            }
            None => is_too_new || inside.is_some_and(is_unfinished_object),
        }
    }
}
