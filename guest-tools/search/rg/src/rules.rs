//! Which files a walk skips: by glob, ignore file, type and hidden name, in that order.

use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};

use command::{Result, path};
use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use ignore::overrides::{Override, OverrideBuilder};
use ignore::types::{Types, TypesBuilder};
use posix_fs::names;

use crate::failure;
use crate::settings::{Filtering, Settings, TypeChange};

/// A directory's ignore files, strongest first. The last two are git's.
const FILES: [&str; 4] = [".rgignore", ".ignore", ".gitignore", "info/exclude"];
const FIRST_OF_GIT: usize = 2;

/// The rules of one directory.
struct Level {
    /// How much of an absolute path names the directory, with its final slash.
    prefix_len: usize,
    files: [Option<Gitignore>; FILES.len()],
    is_repository: bool,
}

pub struct Rules<'a> {
    settings: &'a Settings,
    globs: Override,
    types: Types,
    /// Those of `--ignore-file`.
    named: Vec<Gitignore>,
    global: OnceCell<Gitignore>,
    /// The directories above the current file that have any rules, outermost first.
    levels: Vec<Level>,
}

pub fn globs<'g>(globs: impl Iterator<Item = (&'g str, bool)>) -> Result<Override> {
    let mut globs = globs.peekable();
    if globs.peek().is_none() {
        return Ok(Override::empty());
    }
    let mut builder = OverrideBuilder::new(std::env::current_dir().unwrap_or_default());
    for (glob, ignore_case) in globs {
        builder.case_insensitive(ignore_case).and_then(|builder| builder.add(glob)).map_err(failure)?;
    }
    builder.build().map_err(failure)
}

pub fn types(settings: &Settings) -> Result<Types> {
    let mut builder = TypesBuilder::new();
    builder.add_defaults();
    for change in &settings.filtering.types {
        match change {
            TypeChange::Select(name) => _ = builder.select(name),
            TypeChange::Negate(name) => _ = builder.negate(name),
            TypeChange::Clear(name) => _ = builder.clear(name),
            TypeChange::Add(definition) => builder.add_def(definition).map_err(failure)?,
        }
    }
    builder.build().map_err(failure)
}

/// Where a repository keeps what its worktrees share. In a submodule or a linked worktree, `.git` only names it.
fn git_folder(top: &Path) -> PathBuf {
    let follow = |from: &Path, file: &str, prefix: &[u8]| {
        Some(from.join(path(fs::read(from.join(file)).ok()?.strip_prefix(prefix)?.trim_ascii())))
    };
    match follow(top, ".git", b"gitdir:") {
        Some(own) => follow(&own, "commondir", b"").unwrap_or(own),
        None => top.join(".git"),
    }
}

/// Whether a match says to keep the file; `None` if it says nothing.
fn verdict<T>(found: &Match<T>) -> Option<bool> {
    (!found.is_none()).then(|| found.is_whitelist())
}

impl<'a> Rules<'a> {
    pub fn new(settings: &'a Settings) -> Result<Self> {
        let filtering = &settings.filtering;
        let globs = globs(
            filtering
                .globs
                .iter()
                .map(|(glob, caseless)| (&glob[..], *caseless || filtering.globs_ignore_case)),
        )?;
        let types = if filtering.types.is_empty() { Types::empty() } else { types(settings)? };
        let mut rules =
            Self { settings, globs, types, named: Vec::new(), global: OnceCell::new(), levels: Vec::new() };
        if !filtering.no_ignore_files {
            let cwd = || std::env::current_dir().unwrap_or_default();
            rules.named =
                filtering.ignore_files.iter().filter_map(|file| rules.load(file, &cwd(), true)).collect();
        }
        Ok(rules)
    }

    /// Reads an ignore file whose globs are relative to `root`.
    fn load(&self, file: &Path, root: &Path, required: bool) -> Option<Gitignore> {
        let Settings { filtering, no_messages, .. } = self.settings;
        let mut builder = GitignoreBuilder::new(root);
        builder.case_insensitive(filtering.ignore_files_ignore_case).ok()?;
        let fault = builder.add(file).filter(|error| required || !error.is_io());
        if let Some(error) = fault.filter(|_| !no_messages && !filtering.no_ignore_messages) {
            command::warn(error);
        }
        builder.build().ok().filter(|rules| !rules.is_empty())
    }

    /// Starts afresh at a root directory, with the rules of those above it.
    pub fn start(&mut self, absolute: &[u8]) {
        self.levels.clear();
        for (slash, _) in
            absolute.iter().enumerate().filter(|&(at, &byte)| byte == b'/' && at + 1 < absolute.len())
        {
            let directory = &absolute[..=slash];
            let counts = |name: &str| !self.settings.filtering.no_parent || name == ".git";
            self.enter(directory, |name| counts(name) && path(directory).join(name).exists());
        }
        if self.settings.filtering.no_parent {
            self.levels.iter_mut().for_each(|level| level.files = Default::default());
        }
    }

    /// Adds the rules of a directory, whose absolute name ends in a slash.
    pub fn enter(&mut self, directory: &[u8], has: impl Fn(&str) -> bool) {
        let Filtering { no_dot, no_vcs, no_exclude, .. } = self.settings.filtering;
        let is_repository = !no_vcs && has(".git");
        let files = std::array::from_fn(|index| {
            let wanted = match index {
                ..FIRST_OF_GIT => !no_dot && has(FILES[index]),
                FIRST_OF_GIT => !no_vcs && has(FILES[index]),
                _ => is_repository && !no_exclude,
            };
            let holder =
                || if index > FIRST_OF_GIT { git_folder(path(directory)) } else { path(directory).into() };
            wanted.then(|| self.load(&holder().join(FILES[index]), ".".as_ref(), false)).flatten()
        });
        if is_repository || files.iter().any(Option::is_some) {
            self.levels.push(Level { prefix_len: directory.len(), files, is_repository });
        }
    }

    pub fn leave(&mut self, directory: &[u8]) {
        self.levels.pop_if(|level| level.prefix_len == directory.len());
    }

    /// Whether to visit a file, given its name as `shown` and in `absolute` form.
    pub fn admit(&self, shown: &[u8], absolute: &[u8], is_dir: bool) -> bool {
        if let Some(keep) = verdict(&self.globs.matched(path(shown), is_dir)) {
            return keep;
        }
        match (self.ignore_files(shown, absolute, is_dir), verdict(&self.types.matched(path(shown), is_dir)))
        {
            (Some(false), _) | (_, Some(false)) => false,
            (None, None) => self.settings.filtering.hidden || !names::base(shown).starts_with(b"."),
            _ => true,
        }
    }

    fn ignore_files(&self, shown: &[u8], absolute: &[u8], is_dir: bool) -> Option<bool> {
        let filtering = &self.settings.filtering;
        // Git's rules end at the root of the nearest repository.
        let repository = self.levels.iter().rposition(|level| level.is_repository);
        let git_from = repository.or((filtering.no_require_git && !filtering.no_vcs).then_some(0));
        let ask = |rules: &Gitignore, name: &[u8]| verdict(&rules.matched(path(name), is_dir));
        let in_directories = (0..FILES.len()).find_map(|index| {
            let from = if index < FIRST_OF_GIT { 0 } else { git_from? };
            self.levels[from..]
                .iter()
                .rev()
                .find_map(|level| ask(level.files[index].as_ref()?, &absolute[level.prefix_len..]))
        });
        let global = || {
            git_from
                .filter(|_| !filtering.no_global)
                .map(|_| self.global.get_or_init(|| Gitignore::global().0))
        };
        in_directories.or_else(|| {
            global().into_iter().chain(self.named.iter().rev()).find_map(|rules| ask(rules, shown))
        })
    }
}
