//! What a sandbox must not see or move in a host folder: hidden globs, the history that holds what they match, and
//! denied folders.

use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use wentle_abi::Errno;

use super::HostDir;
use super::Shown;
use super::dir::convert;
use super::folding::{Folding, NameGlob};
use super::history::{Histories, MountHistories};
use crate::resolve::MAX_LINKS;
use crate::{Result, path};

/// A glob that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("bad glob '{glob}': {reason}")]
pub struct GlobError {
    glob: String,
    reason: &'static str,
}

/// The rules of a sandbox, from which each mount gets its [`Filter`].
#[derive(Clone, Default)]
pub(crate) struct Rules {
    names: Vec<NameGlob>,
    relative: Vec<PathGlob>,
    absolute: Vec<PathGlob>,
    denied: Vec<PathBuf>,
    /// Further globs, for `cow` mounts alone.
    excluded: Option<Box<Rules>>,
    /// The globs as they were given.
    pub(super) globs: Vec<String>,
    pub(crate) histories: Option<Arc<Histories>>,
}

/// The rules as they apply to the paths within one host folder.
#[derive(Clone, Default)]
pub(crate) struct Filter {
    /// To be asked which spellings of a name it takes.
    dir: Option<HostDir>,
    everything: bool,
    /// If set, all else at the top is concealed.
    shown: Option<Arc<[Vec<u8>]>>,
    names: Vec<NameGlob>,
    paths: Vec<PathGlob>,
    denied: Vec<Vec<u8>>,
    /// The folders and links through which the host reaches a denied folder.
    approaches: Vec<Vec<u8>>,
    histories: Option<MountHistories>,
}

/// A glob over whole paths, run as an automaton with one state for each part, and one for the end.
#[derive(Clone)]
struct PathGlob {
    /// `None` is `**`.
    parts: Vec<Option<NameGlob>>,
    /// A bit for each live state.
    start: u64,
}

impl PathGlob {
    fn new(parts: Vec<Option<NameGlob>>) -> Self {
        let mut glob = Self { parts, start: 0 };
        glob.start = glob.skipping_stars(1);
        glob
    }

    fn skipping_stars(&self, mut states: u64) -> u64 {
        for (index, _) in self.parts.iter().enumerate().filter(|(_, part)| part.is_none()) {
            states |= (states & 1 << index) << 1;
        }
        states
    }

    fn is_match(&self, states: u64) -> bool {
        states & 1 << self.parts.len() != 0
    }

    /// The states after `path`. A match stays one, as all that is in a hidden folder is hidden.
    fn run(&self, path: &[u8], dir: Option<&HostDir>) -> u64 {
        self.run_from(self.start, path, dir)
    }

    fn run_from(&self, mut states: u64, path: &[u8], dir: Option<&HostDir>) -> u64 {
        for step in steps(path) {
            if states == 0 || self.is_match(states) {
                break;
            }
            let live = self.parts.iter().enumerate().filter(|(index, _)| states & 1 << index != 0);
            let next = live.fold(0, |next, (index, part)| match part {
                None => next | 1 << index,
                Some(glob) if matches(glob, step, dir) => next | 2 << index,
                Some(_) => next,
            });
            states = self.skipping_stars(next);
        }
        states
    }
}

/// `path` up to the end of each of its names in turn.
fn steps(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    let ends_name = |end: &usize| path[end - 1] != b'/' && path.get(*end).is_none_or(|next| *next == b'/');
    (1..=path.len()).filter(ends_name).map(|end| &path[..end])
}

/// Whether `glob` matches the last name of a path within `dir`. Without that, spellings must be the same.
fn matches(glob: &NameGlob, path: &[u8], dir: Option<&HostDir>) -> bool {
    glob.matches(path::split(path).1, || dir.map_or(Folding::NONE, |dir| Folding::at(dir, path)))
}

impl Rules {
    pub(crate) fn hide(&mut self, glob: &str) -> Result<(), GlobError> {
        let error = |reason| GlobError { glob: glob.to_owned(), reason };
        if glob.split_once('{').is_some_and(|(_, rest)| rest.contains(',') && rest.contains('}')) {
            return Err(error("braces are not supported; give each alternative as a glob of its own"));
        }
        let mut parts = Vec::new();
        for part in glob.split('/').filter(|part| !matches!(*part, "" | ".")) {
            parts.push(match part {
                ".." => return Err(error("'..' can never match")),
                "**" => None,
                _ => Some(NameGlob::new(&part.replace("[^", "[!")).map_err(|cause| error(cause.msg))?),
            });
        }
        match parts.as_slice() {
            [] => return Err(error("it names nothing")),
            _ if parts.len() >= u64::BITS as usize => return Err(error("it has too many components")),
            [Some(name)] if !glob.trim_end_matches('/').contains('/') => self.names.push(name.clone()),
            [None] => self.names.push(NameGlob::new("*").map_err(|cause| error(cause.msg))?),
            _ => {
                let parsed = PathGlob::new(parts);
                if glob.starts_with('/') {
                    self.absolute.push(parsed.clone());
                }
                self.relative.push(parsed);
            }
        }
        self.globs.push(glob.to_owned());
        Ok(())
    }

    pub(crate) fn exclude_from_views(&mut self, glob: &str) -> Result<(), GlobError> {
        self.excluded.get_or_insert_default().hide(glob)
    }

    pub(crate) fn deny(&mut self, host_path: &Path) {
        self.denied.push(std::path::absolute(host_path).unwrap_or_else(|_| host_path.to_owned()));
    }

    pub(crate) fn filter_for(&self, dir: &HostDir, guest_path: &[u8], is_view: bool) -> Filter {
        let mut filter = match dir.shown() {
            Shown::Unhidden => Filter {
                histories: self.histories.as_ref().map(|histories| histories.within(dir)),
                ..self.globs_for(dir, guest_path)
            },
            Shown::All => Filter::default(),
            Shown::Only(names) => Filter { shown: Some(names.clone()), ..Filter::default() },
        };
        if let Some(excluded) = self.excluded.as_ref().filter(|_| is_view) {
            let Filter { names, paths, .. } = excluded.globs_for(dir, guest_path);
            filter.names.extend(names);
            filter.paths.extend(paths);
        }
        filter.dir = Some(dir.clone());
        for denied in &self.denied {
            filter.deny(dir, denied);
        }
        filter
    }

    pub(super) fn globs_for(&self, dir: &HostDir, guest_path: &[u8]) -> Filter {
        let (names, paths) = (self.names.clone(), self.relative.clone());
        let mut filter = Filter { dir: Some(dir.clone()), names, paths, ..Filter::default() };
        for glob in &self.absolute {
            let (host_root, host_path) = (HostDir::open("/").ok(), &dir.path().as_os_str().as_bytes()[1..]);
            for start in [glob.run(guest_path, None), glob.run(host_path, host_root.as_ref())] {
                if start != 0 {
                    filter.paths.push(PathGlob { start, ..glob.clone() });
                }
            }
        }
        filter
    }
}

impl Filter {
    /// Compares folders by identity, so that it holds for one that was opened under another name.
    fn deny(&mut self, dir: &HostDir, denied: &Path) {
        let identity =
            |path: &Path| rustix::fs::stat(path).ok().map(convert).map(|stat| (stat.dev, stat.ino));
        let top = dir.stat(b"").ok().map(|stat| (stat.dev, stat.ino));
        let within_top = |path: &Path| {
            let ancestor = path.ancestors().skip(1).find(|ancestor| identity(ancestor) == top)?;
            Some(path.strip_prefix(ancestor).ok()?.as_os_str().as_bytes().to_vec())
        };
        let (approaches, denied) = trace(denied);
        self.approaches.extend(approaches.iter().filter_map(|path| within_top(path)));
        self.denied.extend(within_top(&denied));
        if let Some(denied) = identity(&denied) {
            self.everything |=
                top == Some(denied) || dir.path().ancestors().any(|above| identity(above) == Some(denied));
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        !self.everything
            && self.shown.is_none()
            && self.names.is_empty()
            && self.paths.is_empty()
            && self.denied.is_empty()
    }

    pub(crate) fn conceals_everything(&self) -> bool {
        self.everything
    }

    /// Whether to conceal `path`, given that the folder that holds it is not concealed.
    pub(crate) fn conceals(&self, path: &[u8]) -> bool {
        let is_unlisted = |shown: &Arc<[Vec<u8>]>| {
            path::components(path).next().is_some_and(|top| !shown.iter().any(|name| name == top))
        };
        self.everything
            || self.shown.as_ref().is_some_and(is_unlisted)
            || self.hides(path)
            || self.denied.iter().any(|denied| denied.eq_ignore_ascii_case(path))
            || self.histories.as_ref().is_some_and(|histories| histories.conceal(path))
    }

    /// Whether a glob matches `path`, given that none matches the folder that holds it.
    pub(super) fn hides(&self, path: &[u8]) -> bool {
        self.hides_last_name(path)
            || self.paths.iter().any(|glob| glob.is_match(glob.run(path, self.dir.as_ref())))
    }

    /// Whether a glob matches `path` or a folder above it.
    pub(super) fn hides_part_of(&self, path: &[u8]) -> bool {
        self.hides(path) || self.hides_a_name_in(path)
    }

    pub(super) fn hides_a_name_in(&self, path: &[u8]) -> bool {
        steps(path).any(|step| self.hides_last_name(step))
    }

    fn hides_last_name(&self, path: &[u8]) -> bool {
        self.names.iter().any(|glob| matches(glob, path, self.dir.as_ref()))
    }

    /// Whether there is a folder from which `path` would be hidden, without that folder being so itself.
    pub(super) fn could_hide(&self, path: &[u8]) -> bool {
        let dir = self.dir.as_ref();
        self.paths.iter().any(|glob| glob.is_match(glob.run_from((1 << glob.parts.len()) - 1, path, dir)))
    }

    /// Whether it matters where a file is, and not only what it is called.
    pub(super) fn has_path_globs(&self) -> bool {
        !self.paths.is_empty()
    }

    /// Whether the entry at `path` may be made, removed or replaced. Making a folder is always harmless
    /// on the way to a denied one.
    pub(crate) fn check_change(&self, path: &[u8], makes_folder: bool) -> Result<()> {
        let is_approach = || self.approaches.iter().any(|approach| approach.eq_ignore_ascii_case(path));
        if self.conceals(path) || !makes_folder && is_approach() { Err(Errno::EACCES) } else { Ok(()) }
    }

    /// Whether moving a folder leaves the same things in it hidden.
    pub(crate) fn treats_alike(&self, folder: &[u8], other: &[u8]) -> bool {
        let dir = self.dir.as_ref();
        self.paths.iter().all(|glob| glob.run(folder, dir) == glob.run(other, dir))
            && self.histories.as_ref().is_none_or(|histories| histories.treat_alike(folder, other))
    }
}

/// Resolves an absolute path that need not exist. Returns every entry on the way, links included, and the end.
fn trace(path: &Path) -> (Vec<PathBuf>, PathBuf) {
    let mut passed = Vec::new();
    let mut here = PathBuf::new();
    let mut rest = path.to_owned();
    let mut links = 0;
    loop {
        let mut components = rest.components();
        let Some(component) = components.next() else { return (passed, here) };
        let mut remainder = components.as_path().to_owned();
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = here.pop(),
            Component::RootDir | Component::Prefix(_) => here.push(component),
            Component::Normal(name) => {
                here.push(name);
                passed.push(here.clone());
                if let Some(target) = here.read_link().ok().filter(|_| links < MAX_LINKS) {
                    links += 1;
                    here.pop();
                    remainder = target.join(remainder);
                }
            }
        }
        rest = remainder;
    }
}
