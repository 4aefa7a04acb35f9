//! `git update-index`. Each word is acted on in turn, so a flag affects only the paths that follow it.

mod bulk;

use git_repo::{Args, BString, ByteSlice, Entry, Error, Index, Mode, ObjectId, Repo, Result, Worktree};
use git_repo::{fatal, paths, report};
use git_shared::paths::{inside, stdin_paths};
use git_shared::{negatable, say};

/// The help.
pub const USAGE: &str = "\
Put files or objects in the index, and set their marks

usage: git update-index [<options>] [--] [<file>...]

    --add, --remove, --force-remove, --replace, --info-only, --chmod=(+|-)x, --verbose
    --[no-]assume-unchanged, --[no-]skip-worktree, --ignore-skip-worktree-entries
    --refresh, --really-refresh, -q, --ignore-missing, --unmerged, --ignore-submodules
    --cacheinfo <mode>,<object>,<path>, --index-info, --stdin, -z
    -g, --again, --unresolve, --clear-resolve-undo, --show-index-version
";

#[derive(Default)]
struct Flags {
    adds: bool,
    removes: bool,
    forces_removal: bool,
    replaces: bool,
    /// Objects are named but not stored.
    info_only: bool,
    mode: Option<Mode>,
    assume_unchanged: Option<bool>,
    skip_worktree: Option<bool>,
    keeps_skipped: bool,
    unresolves: bool,
    /// Paths choose among the entries that differ from `HEAD`.
    again: bool,
    is_verbose: bool,
    is_quiet: bool,
    allows_missing: bool,
    allows_unmerged: bool,
    ignores_submodules: bool,
    nul: bool,
    reads_paths: bool,
}

struct Updater<'a> {
    repo: &'a Repo,
    worktree: Worktree<'a>,
    index: Index,
    flags: Flags,
    is_changed: bool,
    status: u8,
}

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let repo = &Repo::open()?;
    let (worktree, index) = (Worktree::new(repo)?, repo.index()?);
    let mut updater =
        Updater { repo, worktree, index, flags: Flags::default(), is_changed: false, status: 0 };
    let mut done = 0;
    loop {
        let flag = args.next_flag()?;
        if !updater.flags.again {
            let first = std::mem::replace(&mut done, args.operands().len());
            args.operands()[first..].iter().try_for_each(|path| updater.visit(path))?;
        }
        let Some(flag) = flag else { break };
        updater.take(&flag, &mut args)?;
    }
    if updater.flags.again {
        updater.again(&args.operands()[done..])?;
    }
    if updater.flags.reads_paths {
        stdin_paths(updater.flags.nul).try_for_each(|path| updater.visit(&path?))?;
    }
    if updater.is_changed {
        updater.index.save(repo)?;
    }
    Ok(updater.status)
}

impl Updater<'_> {
    fn take(&mut self, given: &str, args: &mut Args) -> Result<()> {
        let (flags, (flag, is_on)) = (&mut self.flags, negatable(given));
        match flag.as_str() {
            "--add" => flags.adds = is_on,
            "--remove" => flags.removes = is_on,
            "--force-remove" => flags.forces_removal = is_on,
            "--replace" => flags.replaces = is_on,
            "--info-only" => flags.info_only = is_on,
            "--assume-unchanged" => flags.assume_unchanged = Some(is_on),
            "--skip-worktree" => flags.skip_worktree = Some(is_on),
            "--ignore-skip-worktree-entries" => flags.keeps_skipped = is_on,
            "--verbose" => flags.is_verbose = is_on,
            "-q" => flags.is_quiet = true,
            "--ignore-missing" => flags.allows_missing = is_on,
            "--unmerged" => flags.allows_unmerged = is_on,
            "--ignore-submodules" => flags.ignores_submodules = is_on,
            "-z" => flags.nul = true,
            // These would only make the index quicker to read or write.
            "--split-index" | "--untracked-cache" | "--force-untracked-cache" => {}
            "--fsmonitor" if !is_on => {}
            _ if !is_on => return Err(args.unsupported()),
            "--stdin" => flags.reads_paths = true,
            "--unresolve" => flags.unresolves = true,
            "-g" | "--again" => flags.again = true,
            "--chmod" => {
                flags.mode = Some(match args.value()?.as_slice() {
                    b"+x" => Mode::EXECUTABLE,
                    b"-x" => Mode::FILE,
                    _ => return Err(Error::usage("option 'chmod' expects \"+x\" or \"-x\"")),
                });
            }
            "--refresh" | "--really-refresh" => self.refresh(flag == "--really-refresh")?,
            "--cacheinfo" => self.cache_info(args)?,
            "--index-info" => self.index_info()?,
            "--show-index-version" => {
                let header = git_repo::files::read(&self.repo.index_path())?.unwrap_or_default();
                say!(usize::from(*header.get(7).unwrap_or(&2)), "\n")?
            }
            "--force-write-index" => self.is_changed = true,
            "--clear-resolve-undo" => {
                self.index.forget_resolved();
                self.is_changed = true;
            }
            _ => return Err(args.unsupported()),
        }
        Ok(())
    }

    fn tell(&self, verb: &str, path: &[u8]) -> Result<()> {
        if self.flags.is_verbose { say!(verb, " '", path, "'\n") } else { Ok(()) }
    }

    /// Acts on a path that the user gave.
    fn visit(&mut self, argument: &BString) -> Result<()> {
        let path = inside(self.repo, argument)?;
        if self.flags.unresolves {
            self.is_changed = true;
            return self.index.unresolve(|other| other == path);
        }
        self.repo.require_work_tree()?;
        let is_link = command::path(&path).is_symlink();
        if matches!(paths::split(argument).1, b"" | b"." | b"..") || !paths::is_trackable(&path, is_link) {
            report::note(format_args!("Ignoring path {}", if path.is_empty() { &path } else { argument }));
            return Ok(());
        }
        self.update(&path)?;
        let Some(mode) = self.flags.mode else { return Ok(()) };
        let change = format!("chmod {}x", if mode == Mode::FILE { '-' } else { '+' });
        let entry = self.index.get(&path).filter(|entry| entry.mode.is_file()).cloned();
        let mut entry = entry.ok_or_else(|| fatal!("git update-index: cannot {change} '{path}'"))?;
        entry.mode = mode;
        self.index.insert(entry)?;
        self.tell(&change, &path)
    }

    fn update(&mut self, path: &BString) -> Result<()> {
        let Flags { assume_unchanged, skip_worktree, .. } = self.flags;
        self.is_changed = true;
        if assume_unchanged.or(skip_worktree).is_some() {
            let mut entry =
                self.index.get(path).cloned().ok_or_else(|| fatal!("Unable to mark file {path}"))?;
            match assume_unchanged {
                Some(is_on) => entry.assume_unchanged = is_on,
                None => entry.skip_worktree = skip_worktree == Some(true),
            }
            return self.index.insert(entry);
        }
        if self.flags.forces_removal {
            self.index.remove(path);
            return self.tell("remove", path);
        }
        self.follow_file(path).map_err(|error| {
            error.report();
            fatal!("Unable to process path {path}")
        })?;
        self.tell("add", path)
    }

    /// Makes the index have at `path` what the work tree has.
    fn follow_file(&mut self, path: &BString) -> Result<()> {
        if self.worktree.broken_parent(path).is_some_and(|parent| command::path(parent).is_symlink()) {
            return Err(Error::failure(format_args!("'{path}' is beyond a symbolic link")));
        }
        let (old, found) = (self.index.get(path).cloned(), self.worktree.metadata(path)?);
        let is_directory = found.as_ref().is_some_and(|found| found.is_dir());
        let is_repository = is_directory && self.worktree.submodule_head(path).is_some();
        let metadata = match (&old, found) {
            _ if self.worktree.is_hidden(path) => {
                return Err(Error::failure(format_args!("'{path}' is hidden from this sandbox")));
            }
            (Some(old), _) if old.skip_worktree => {
                if self.flags.removes && !self.flags.keeps_skipped {
                    self.index.remove(path);
                }
                return Ok(());
            }
            (Some(old), _) if is_directory && old.mode == Mode::SUBMODULE && !is_repository => return Ok(()),
            (Some(old), _) if is_directory && old.mode != Mode::SUBMODULE => {
                return self.remove_missing(path);
            }
            (None, _) if is_directory && !self.index.within(path).is_empty() => {
                return Err(Error::failure(format_args!(
                    "{path}: is a directory - add individual files instead"
                )));
            }
            _ if is_directory && !is_repository => {
                return Err(Error::failure(format_args!(
                    "{path}: is a directory - add files inside instead"
                )));
            }
            (_, None) => return self.remove_missing(path),
            (_, Some(found)) if !found.is_file() && !found.is_symlink() && !is_directory => {
                return Err(Error::failure(format_args!("{path}: unsupported file type")));
            }
            (_, Some(metadata)) => metadata,
        };
        if old.as_ref().is_some_and(|old| old.assume_unchanged) {
            return Ok(());
        }
        let staged = old.as_ref().or(self.index.stages(path).iter().find(|entry| entry.stage == 2));
        let entry = if self.flags.info_only && !is_directory {
            let id = git_repo::hash(git_repo::Kind::Blob, &self.worktree.read(path, staged)?)?;
            Entry::new(
                path.clone(),
                self.worktree.mode(&metadata, staged.map_or(Mode::NONE, |old| old.mode)),
                id,
            )
        } else {
            self.worktree.store(path, &metadata, staged)?
        };
        self.add(entry)
    }

    fn remove_missing(&mut self, path: &BString) -> Result<()> {
        if !self.flags.removes {
            return Err(Error::failure(format_args!("{path}: does not exist and --remove not passed")));
        }
        self.index.remove(path);
        Ok(())
    }

    /// Adds `entry`, as far as `--add` and `--replace` allow.
    fn add(&mut self, entry: Entry) -> Result<()> {
        let (path, clashes) = (&entry.path, self.index.clashes(&entry.path, entry.stage));
        let is_blocked = !clashes.is_empty() && !self.flags.replaces;
        let is_new = self.index.stages(path).is_empty() && !self.flags.adds;
        if is_blocked && !is_new {
            report::error(format_args!("'{path}' appears as both a file and as a directory"));
        }
        if is_blocked || is_new {
            return Err(Error::failure(format_args!(
                "{path}: cannot add to the index - missing --add option?"
            )));
        }
        if !clashes.is_empty() {
            self.index.retain(|old| old.stage != entry.stage || clashes.binary_search(&old.path).is_err());
        }
        self.is_changed = true;
        self.index.insert(entry)
    }

    /// Takes `MODE,OBJECT,PATH`, or those three as words.
    fn cache_info(&mut self, args: &mut Args) -> Result<()> {
        let malformed = || Error::usage("option 'cacheinfo' expects <mode>,<sha1>,<path>");
        let first = args.value().map_err(|_| malformed())?;
        let mut parts: Vec<_> = first.splitn_str(3, ",").map(BString::from).collect();
        if parts.len() == 1 {
            parts.extend([args.value(), args.value()].into_iter().flatten());
        }
        let [mode, id, path] = &parts[..] else { return Err(malformed()) };
        let (mode, id) = parse_mode(mode).zip(ObjectId::from_hex(id).ok()).ok_or_else(malformed)?;
        let added = match mode {
            _ if !paths::is_trackable(path, mode == Mode::LINK) => {
                Err(Error::failure(format_args!("Invalid path '{path}'")))
            }
            _ if id.is_null() => Err(Error::failure(format_args!("cache entry has null sha1: {path}"))),
            Mode::TREE | Mode::NONE => {
                Err(Error::failure(format_args!("{path}: mode {mode} is not that of a file")))
            }
            _ => self.add(Entry::new(path.clone(), mode, id)),
        };
        added.map_err(|error| {
            error.report();
            fatal!("git update-index: --cacheinfo cannot add {path}")
        })?;
        self.tell("add", path)
    }
}

fn parse_mode(digits: &[u8]) -> Option<Mode> {
    Some(match u32::from_str_radix(digits.to_str().ok()?, 8).ok()? {
        0 => Mode::NONE,
        // Permissions alone mean a file.
        bits @ ..0o10000 => Mode::canonical(bits | 0o100000),
        bits => Mode::canonical(bits),
    })
}
