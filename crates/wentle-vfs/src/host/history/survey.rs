//! Having a repository's paths listed, and trying the globs on them.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::ops::ControlFlow;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use wentle_abi::fs::FileType;

use super::state::{Stamp, State};
use super::{HiddenHistory, MountHistories, Reason, host_path, is_dot_git};
use crate::host::HostDir;
use crate::path;

/// How many surveys are kept.
const MAX_SURVEYS: usize = 1024;
/// How often to try a survey that fails while the repository is changing.
const ATTEMPTS: usize = 3;

/// Reads repositories, which the host must not do itself.
pub trait Surveyor: Send + Sync {
    /// Runs `git-survey`, and gives each record that it prints to `take`, until that has had enough.
    /// Fails with one line that says why the list may be incomplete.
    fn survey(
        &self,
        request: SurveyRequest,
        take: &mut dyn FnMut(&[u8]) -> ControlFlow<()>,
    ) -> Result<(), String>;

    /// Where verdicts are kept.
    fn surveys(&self) -> &Surveys;

    /// Learns that a repository is concealed, once for each.
    fn report(&self, history: &HiddenHistory);
}

/// What a [`Surveyor`] is to read.
pub struct SurveyRequest<'a> {
    /// The folder in which to run `git-survey`, read-only and with nothing hidden.
    pub dir: &'a HostDir,
    /// Its argument: the path of the git directory in that folder.
    pub git_dir: &'a [u8],
    /// Its input.
    pub input: Vec<u8>,
    /// Whether one of the sandbox's processes is waiting, and cannot be killed meanwhile.
    pub is_awaited: bool,
}

/// The verdicts on repositories, for any number of sandboxes to share.
#[derive(Default)]
pub struct Surveys(Mutex<HashMap<(Arc<str>, PathBuf), Slot>>);

/// Locked while its repository is surveyed, so that others wait for the result.
type Slot = Arc<Mutex<Option<Survey>>>;

impl Surveys {
    pub(super) fn slot(&self, rules: &Arc<str>, git_dir: PathBuf) -> Slot {
        let (mut slots, key) = (self.0.lock(), (rules.clone(), git_dir));
        if slots.len() >= MAX_SURVEYS && !slots.contains_key(&key) {
            slots.clear();
        }
        slots.entry(key).or_default().clone()
    }
}

pub(super) struct Survey {
    pub(super) stamp: Stamp,
    pub(super) state: State,
    /// Why to conceal the repository, if at all.
    pub(super) reason: Option<Reason>,
}

impl MountHistories {
    /// Surveys what is new since `old`.
    pub(super) fn survey(&self, git_dir: &[u8], old: Option<Survey>, is_at_start: bool) -> Survey {
        let (mut survey, mut attempts) = (self.attempt(git_dir, old.as_ref(), is_at_start), 1);
        while attempts < ATTEMPTS
            && matches!(survey.reason, Some(Reason::Unreadable(_)))
            && State::of(&self.dir, git_dir).is_ok_and(|state| state != survey.state)
        {
            (survey, attempts) = (self.attempt(git_dir, old.as_ref(), is_at_start), attempts + 1);
        }
        survey
    }

    fn attempt(&self, git_dir: &[u8], old: Option<&Survey>, is_at_start: bool) -> Survey {
        let stamp = Stamp::of(&self.dir, git_dir);
        let state = match State::of(&self.dir, git_dir) {
            Ok(state) => state,
            Err(errno) => {
                return Survey {
                    stamp,
                    state: State::default(),
                    reason: Some(Reason::Unreadable(errno.text().into())),
                };
            }
        };
        let needs_places = self.all.mounts.iter().any(|mount| mount.globs.has_path_globs());
        let nothing = State::default();
        let cleared = match old {
            Some(old @ Survey { reason: Some(Reason::Holds(_)), .. })
                if old.state.objects.is_subset(&state.objects) =>
            {
                return Survey { stamp, state, reason: old.reason.clone() };
            }
            Some(old) if old.state == state => return Survey { stamp, state, reason: old.reason.clone() },
            Some(Survey { reason: None, state: old, .. })
                if !needs_places || state.has_no_settings_beyond(old) =>
            {
                old
            }
            _ => &nothing,
        };
        if state.adds_nothing_to(cleared) {
            return Survey { stamp, state, reason: None };
        }

        let mut input = Vec::new();
        let objects = state.objects.difference(&cleared.objects).map(|path| (b'o', path.clone()));
        for (kind, path) in
            objects.chain(self.hidden_in_work_tree(git_dir).into_iter().map(|path| (b'h', path)))
        {
            input.extend([&[kind], &path[..], b"\0"].concat());
        }
        let request = SurveyRequest { dir: &self.dir, git_dir, input, is_awaited: !is_at_start };
        let reason = self.find_hidden(request);
        Survey { stamp, state, reason }
    }

    /// The hidden files and folders beside a `.git`, by their paths from there. `git add` may have stored one
    /// that no index or commit names any longer.
    fn hidden_in_work_tree(&self, git_dir: &[u8]) -> Vec<Vec<u8>> {
        let (top, name) = path::split(git_dir);
        let mounts = || self.all.mounts.iter().filter(|mount| mount.dir.path() == self.dir.path());
        let (mut hidden, mut pending) = (Vec::new(), Vec::from_iter(is_dot_git(name).then(|| top.to_vec())));
        while let Some(folder) = pending.pop() {
            for entry in self.dir.list(&folder).unwrap_or_default() {
                let path = path::join(&folder, &entry.name);
                if mounts().any(|mount| mount.globs.hides(&path)) {
                    hidden.push(path[top.len() + usize::from(!top.is_empty())..].to_vec());
                } else if entry.file_type == FileType::Directory && !is_dot_git(&entry.name) {
                    pending.push(path);
                }
            }
        }
        hidden
    }

    fn find_hidden(&self, request: SurveyRequest) -> Option<Reason> {
        let git_dir = host_path(&self.dir, request.git_dir);
        let is_bare = !git_dir.file_name().is_some_and(|name| is_dot_git(name.as_bytes()));
        let (mut work_trees, mut found) = (Vec::new(), None);
        let outcome = self.all.surveyor.survey(request, &mut |record| {
            match record {
                b"r" => work_trees.clear(),
                [b'w', path @ ..] if !is_bare => {
                    work_trees.push(without_dots(&git_dir.join(OsStr::from_bytes(path))))
                }
                [b'p', path @ ..] if self.is_hidden(path, (!is_bare).then_some(&work_trees)) => {
                    found = Some(Reason::Holds(path.to_vec()));
                    return ControlFlow::Break(());
                }
                _ => {}
            }
            ControlFlow::Continue(())
        });
        found.or(outcome.err().map(Reason::Unreadable))
    }

    /// Whether a tracked path is hidden in one of these work trees. A bare repository could have had one anywhere.
    fn is_hidden(&self, tracked: &[u8], work_trees: Option<&Vec<PathBuf>>) -> bool {
        self.all.mounts.iter().any(|mount| {
            let is_hidden_in = |work_tree: &PathBuf| {
                let whole = work_tree.join(OsStr::from_bytes(tracked));
                let in_mount = whole.strip_prefix(mount.dir.path());
                in_mount.is_ok_and(|path| mount.globs.hides_part_of(path.as_os_str().as_bytes()))
            };
            mount.globs.hides_a_name_in(tracked)
                || work_trees
                    .map_or_else(|| mount.globs.could_hide(tracked), |all| all.iter().any(is_hidden_in))
        })
    }
}

fn without_dots(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut plain, component| {
        match component {
            Component::ParentDir => _ = plain.pop(),
            _ => plain.push(component),
        }
        plain
    })
}
