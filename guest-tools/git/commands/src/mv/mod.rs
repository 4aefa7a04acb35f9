//! `git mv`.

mod sparse;

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use git_repo::{Args, BString, Context, Entry, FileState, Index, Layout, Mode, Repo, Result, Worktree};
use git_repo::{fatal, paths, report, submodule};

use crate::shared::{misuse, say};

pub const USAGE: &str = "\
Move or rename files

usage: git mv [<options>] <source>... <destination>

    -f, --force    replace a file that is there
    -k             skip what cannot be moved
    -n, --dry-run, -v, --verbose, --sparse
";

struct Move {
    from: BString,
    to: BString,
}

pub fn run(mut args: Args) -> Result<u8> {
    let [mut force, mut skip_errors, mut dry_run, mut verbose, mut is_unbounded] = [false; 5];
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-f" | "--force" => force = true,
            "-k" => skip_errors = true,
            "--sparse" => is_unbounded = true,
            "-n" | "--dry-run" => dry_run = true,
            "-v" | "--verbose" => verbose = true,
            _ => return Err(args.unsupported()),
        }
    }
    let repo = &Repo::open_work_tree()?;
    let [sources @ .., destination] = args.operands() else { return Err(misuse(USAGE)) };
    if sources.is_empty() {
        return Err(misuse(USAGE));
    }
    let mut index = repo.edit_index()?;
    let worktree = Worktree::new(repo)?;
    let (mut moves, mut targets) = (Vec::new(), HashSet::new());
    let (cone, mut crossing, mut left) = (sparse::Boundary::of(repo)?, Vec::new(), Vec::new());
    for step in plan(repo, &index, &worktree, sources, destination)? {
        if let Some(files) = cone.crossed_by(&index, &step) {
            crossing.extend(files);
            left.extend(is_unbounded.then_some(step.from));
            continue;
        }
        if dry_run {
            say!("Checking rename of '", step.from, "' to '", step.to, "'\n")?;
        }
        let clash = || (!targets.insert(step.to.clone())).then_some("multiple sources for the same target");
        match step.problem(&index, &worktree, force, verbose)?.or_else(clash) {
            None => moves.push(step),
            Some(_) if skip_errors => {}
            Some(problem) => return Err(fatal!("{problem}, source={}, destination={}", step.from, step.to)),
        }
    }
    if !is_unbounded && !crossing.is_empty() {
        cone.refuse(&worktree, &std::mem::take(&mut crossing))?;
        if !skip_errors {
            return Ok(1);
        }
    }
    cone.check(&index, &worktree, &crossing, force)?;
    let submodules = Submodules::moved_by(repo, &index, &moves)?;
    if !dry_run {
        index.lock()?;
    }
    let (mut moved, mut inner, mut done) = (Vec::new(), Vec::new(), 0);
    let result = moves.iter().try_for_each(|step| {
        if !dry_run {
            fs::rename(command::path(&step.from), command::path(&step.to))
                .context(|| format!("renaming '{}' failed", step.from))?;
        }
        done += 1;
        let destined = |entry: &Entry| (entry.clone(), step.translate(&entry.path));
        moved.extend(index.stages(&step.from).iter().chain(index.within(&step.from)).map(destined));
        inner.extend(
            index
                .within(&step.from)
                .iter()
                .map(|entry| Move { from: entry.path.clone(), to: step.translate(&entry.path) }),
        );
        Result::Ok(())
    });
    // Whatever has moved on disk must move in the index, even after a failure.
    if !dry_run {
        index.remove_all(moved.iter().map(|(entry, _)| &entry.path));
        index.set_all(moved.into_iter().map(|(entry, path)| entry.renamed(path)).collect())?;
        let followed = submodules
            .follow(repo, &mut index, &moves[..done])
            .and_then(|()| cone.carry(&mut index, &worktree, &crossing));
        index.save(repo).inspect_err(|_| undo(&moves[..done]))?;
        followed?;
        left.iter().for_each(|source| sparse::remove_emptied(command::path(source)));
    }
    result?;
    if dry_run || verbose {
        moves
            .iter()
            .chain(&inner)
            .try_for_each(|step| say!("Renaming ", step.from, " to ", step.to, "\n"))?;
    }
    Ok(0)
}

/// The submodules among what is moved.
struct Submodules {
    /// Their paths.
    own: Vec<BString>,
    /// The paths and repositories of those, at any depth, that name their repository in a `.git` file.
    linked: Vec<(BString, PathBuf)>,
}

impl Submodules {
    fn moved_by(repo: &Repo, index: &Index, moves: &[Move]) -> Result<Self> {
        let submodules = |entries: &[Entry], top: &[u8]| -> Vec<_> {
            entries
                .iter()
                .filter(|it| it.mode == Mode::SUBMODULE)
                .map(|it| paths::join(top, &it.path))
                .collect()
        };
        let moved = moves.iter().flat_map(|step| [index.stages(&step.from), index.within(&step.from)]);
        let own: Vec<_> = moved.flat_map(|entries| submodules(entries, b"")).collect();
        if let Some(list) = index.get(submodule::FILE.as_bytes()).filter(|_| !own.is_empty())
            && matches!(Worktree::new(repo)?.state(list)?, FileState::Changed(_))
        {
            return Err(fatal!("Please stage your changes to .gitmodules or stash them to proceed"));
        }
        let (mut pending, mut linked) = (own.clone(), Vec::new());
        while let Some(path) = pending.pop() {
            let Some(Layout { git_dir, .. }) = Layout::nested(&path) else { continue };
            pending.extend(submodules(Index::read(&git_dir.join("index"))?.entries(), &path));
            if command::path(&path).join(".git").is_file() {
                linked.push((path, git_dir));
            }
        }
        Ok(Self { own, linked })
    }

    /// Mends their links, and stages their new paths in `.gitmodules`, once `moves` have been made.
    fn follow(&self, repo: &Repo, index: &mut Index, moves: &[Move]) -> Result<()> {
        let moved = |path: &[u8]| {
            let step =
                moves.iter().find(|step| step.from == path || paths::below(path, &step.from).is_some());
            step.map(|step| step.translate(path))
        };
        let top = repo.require_work_tree()?;
        for (path, git_dir) in &self.linked {
            // The repository of an inner submodule may be within the directory that has moved.
            let inside = git_dir.strip_prefix(top).ok().and_then(|inside| moved(paths::bytes(inside)));
            let git_dir = inside.map_or(git_dir.clone(), |inside| top.join(command::path(&inside)));
            moved(path).map(|path| repo.connect_submodule(&path, &git_dir)).transpose()?;
        }
        let (file, worktree) = (submodule::FILE.as_bytes(), Worktree::new(repo)?);
        for (old, new) in self.own.iter().filter_map(|path| Some((path, moved(path)?))) {
            if worktree.metadata(file)?.is_none() {
                break;
            }
            let Some(name) = repo.submodule_name(old)? else {
                report::warning(format_args!("Could not find section in .gitmodules where path={old}"));
                continue;
            };
            let mut list = git_repo::config::Editor::open(submodule::FILE.as_ref())?;
            list.set(submodule::key(&name, "path"), new)?;
            list.save()?;
            let entry = worktree.store(file, &fs::symlink_metadata(submodule::FILE)?, index.get(file))?;
            index.insert(entry)?;
        }
        Ok(())
    }
}

/// Moves files back, for an index that could not follow them.
fn undo(moves: &[Move]) {
    for Move { from, to } in moves.iter().rev() {
        if let Err(error) = fs::rename(command::path(to), command::path(from)) {
            report::error(format_args!("'{from}' stays at '{to}': {}", command::error_text(&error)));
        }
    }
}

fn plan(
    repo: &Repo,
    index: &Index,
    worktree: &Worktree,
    sources: &[BString],
    destination: &BString,
) -> Result<Vec<Move>> {
    let top = repo.require_work_tree()?.display();
    let inside = |path: &BString| {
        repo.tracked_path(path).ok_or_else(|| fatal!("'{path}' is outside repository at '{top}'"))
    };
    let is_directory = |path: &BString| {
        let is_left_out = || index.within(path).first().is_some_and(|entry| entry.skip_worktree);
        Result::Ok(worktree.metadata(path)?.map_or_else(is_left_out, |found| found.is_dir()))
    };
    let mut to = inside(destination)?;
    if to.is_empty() || is_directory(&to)? {
        let into = |from: BString| Move { to: paths::join(&to, paths::split(&from).1), from };
        return sources.iter().map(|source| inside(source).map(into)).collect();
    }
    let [source] = sources else { return Err(fatal!("destination '{to}' is not a directory")) };
    let from = inside(source)?;
    if destination.ends_with(b"/") && !is_directory(&from)? {
        to.push(b'/');
    }
    Ok(vec![Move { from, to }])
}

impl Move {
    fn problem(
        &self,
        index: &Index,
        worktree: &Worktree,
        force: bool,
        verbose: bool,
    ) -> Result<Option<&'static str>> {
        let Some(source) = worktree.metadata(&self.from)? else { return Ok(Some("bad source")) };
        let (own, inner) = (index.stages(&self.from), index.within(&self.from));
        let is_submodule = own.iter().any(|entry| entry.mode == Mode::SUBMODULE);
        Ok(Some(match worktree.metadata(&self.to)? {
            _ if self.to == self.from || paths::below(&self.to, &self.from).is_some() => {
                "can not move directory into itself"
            }
            Some(_) if source.is_dir() => "destination already exists",
            None if source.is_dir() && inner.is_empty() && !is_submodule => "source directory is empty",
            _ if !source.is_dir() && own.is_empty() => "not under version control",
            _ if own.iter().chain(inner).any(|entry| entry.stage != 0) => "conflicted",
            _ if inner.iter().any(|entry| worktree.is_hidden(&entry.path)) => "source has a hidden file",
            Some(_) if !force => "destination exists",
            Some(target) if target.is_dir() => "Cannot overwrite",
            None if self.to.ends_with(b"/") => "destination directory does not exist",
            _ if !paths::is_trackable(&self.to, source.is_symlink()) => "invalid destination",
            None if worktree
                .broken_parent(&self.to)
                .is_some_and(|parent| command::path(parent).is_symlink()) =>
            {
                "destination is beyond a symbolic link"
            }
            target => {
                if target.is_some() && verbose {
                    report::warning(format_args!("overwriting '{}'", self.to));
                }
                return Ok(None);
            }
        }))
    }

    /// Where `path`, which is the source or within it, ends up.
    fn translate(&self, path: &[u8]) -> BString {
        [&self.to, &path[self.from.len()..]].concat().into()
    }
}
