//! `git read-tree`.

mod merge;

use git_repo::files::Lock;
use git_repo::{Args, BString, Entry, FileState, Index, Kind, Mode, Repo, Result, TreeEntry, Worktree};
use git_repo::{Error, fatal, paths, report};
use git_shared::transition::{Purpose, Transition, files_of};
use git_shared::{negatable, revision, sparse};

use self::merge::{Merge, Outcome};

/// The help.
pub const USAGE: &str = "\
Put trees in the index, or merge them there

usage: git read-tree [<options>] (--empty | <tree-ish>...)

    -m [--trivial] [--aggressive], --reset, --prefix=<directory>    merge, rather than replace
    -u, -i                                                         update the work tree, or ignore it
    -n, --dry-run, -q, --index-output=<file>, --no-sparse-checkout

Also: --verbose, --recurse-submodules, --quiet, --sparse-checkout
";

const MOST_TREES: usize = 8;

#[derive(Default)]
struct Options {
    merges: bool,
    resets: bool,
    prefix: Option<BString>,
    updates: bool,
    index_only: bool,
    is_trivial: bool,
    is_aggressive: bool,
    is_empty: bool,
    dry_run: bool,
    ignores_sparse: bool,
    output: Option<BString>,
}

impl Options {
    fn parse(args: &mut Args) -> Result<Self> {
        let mut options = Self::default();
        while let Some(flag) = args.next_flag()? {
            let (flag, is_on) = negatable(&flag);
            match flag.as_str() {
                "-m" => options.merges = true,
                "--reset" => options.resets = is_on,
                "--prefix" => options.prefix = Some(args.value()?),
                "-u" => options.updates = true,
                "-i" => options.index_only = true,
                "--trivial" => options.is_trivial = is_on,
                "--aggressive" => options.is_aggressive = is_on,
                "--empty" => options.is_empty = is_on,
                "-n" | "--dry-run" => options.dry_run = is_on,
                "--sparse-checkout" => options.ignores_sparse = !is_on,
                "--index-output" => options.output = Some(args.value()?),
                "--exclude-per-directory" if args.value()? == ".gitignore" => {}
                "-v" | "--verbose" | "-q" | "--quiet" => {}
                _ if git_shared::recursion::take_flag(&flag, args)? => {}
                _ => return Err(args.unsupported()),
            }
        }
        let ways =
            [options.merges, options.resets, options.prefix.is_some()].into_iter().filter(|&way| way).count();
        let trees = args.operands().len();
        options.merges = ways > 0;
        Err(Error::fatal(match options {
            _ if ways > 1 => "Which one? -m, --reset, or --prefix?",
            Self { updates: true, index_only: true, .. } => "-u and -i at the same time makes no sense",
            Self { updates: true, merges: false, .. } => "-u is meaningless without -m, --reset, or --prefix",
            Self { index_only: true, merges: false, .. } => {
                "-i is meaningless without -m, --reset, or --prefix"
            }
            Self { is_empty: true, .. } if trees > 0 => "passing trees as arguments contradicts --empty",
            Self { merges: true, .. } if trees == 0 => "you must specify at least one tree to merge",
            Self { prefix: Some(prefix), .. } if prefix.starts_with(b"/") => {
                "Invalid prefix, cannot start with '/'."
            }
            _ if trees > MOST_TREES => "I cannot read more than 8 trees",
            _ => return Ok(options),
        }))
    }
}

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let (options, repo) = (Options::parse(&mut args)?, &Repo::open()?);
    let read = |name: &BString| {
        let tree = repo.objects.peel(revision::object(repo, name)?, Kind::Tree).ok().flatten();
        files_of(repo, tree.ok_or_else(|| fatal!("failed to unpack tree object {name}"))?)
    };
    let trees = args.operands().iter().map(read).collect::<Result<Vec<_>>>()?;
    if trees.is_empty() && !options.is_empty {
        report::warning("read-tree: emptying the index with no arguments is deprecated; use --empty");
    }
    let mut index = if options.merges { repo.index()? } else { Index::replacing(&repo.index_path()) };
    if index.has_conflicts() && !options.resets {
        return Err(fatal!("You need to resolve your current index first"));
    }
    let outcome = options.outcome(repo, &index, trees)?;
    let transition = options.transition(repo, &index, &outcome).map_err(|error| error.with_status(128))?;
    // This is checked before the work tree is touched.
    Index::default().replace_all(outcome.entries.clone())?;
    if options.dry_run {
        return Ok(0);
    }
    let updated = transition.map(|transition| transition.apply(repo, &mut index)).transpose()?;
    index.replace_all(outcome.entries)?;
    index.forget_resolved();
    match &options.output {
        Some(name) => Lock::take(command::path(name))?.commit(&index.encode(repo)?)?,
        None => index.save(repo)?,
    }
    drop(index);
    if let Some(updated) = updated {
        updated.finish()?;
        if !options.ignores_sparse && options.output.is_none() {
            sparse::reapply(repo)?;
        }
    }
    Ok(0)
}

impl Options {
    fn outcome(&self, repo: &Repo, index: &Index, mut trees: Vec<Vec<TreeEntry>>) -> Result<Outcome> {
        let of = |all: Index| Outcome { entries: all.entries().to_vec(), unsettled: Vec::new() };
        if let Some(prefix) = &self.prefix {
            let [files] = &mut trees[..] else {
                return Err(fatal!("Cannot do a bind merge of {} trees", trees.len()));
            };
            for file in files.iter_mut() {
                file.path = paths::join(prefix, &file.path);
                let same = index.get(&file.path).map(|entry| entry.path.clone());
                if let Some(other) = same.or(index.clashes(&file.path, 0).pop()) {
                    let problem = format!("Entry '{}' overlaps with '{other}'.  Cannot bind.", file.path);
                    return Err(Error::failure(problem).with_status(128));
                }
            }
            return Index::in_memory(index.entries().iter().cloned().chain(files.drain(..).map(Entry::from)))
                .map(of);
        }
        if !self.merges || trees.len() == 1 {
            let mut all = Index::default();
            trees
                .into_iter()
                .try_for_each(|files| all.set_all(files.into_iter().map(Entry::from).collect()))?;
            return Ok(of(all));
        }
        let trees = trees.into_iter().map(Index::in_memory).collect::<Result<Vec<_>>>()?;
        let merge = Merge {
            index,
            trees: &trees,
            is_first: !repo.index_path().exists(),
            is_aggressive: self.is_aggressive,
        };
        match merge.run()? {
            outcome if self.is_trivial && outcome.entries.iter().any(|entry| entry.stage != 0) => {
                Err(Error::failure("Merge requires file-level merging").with_status(128))
            }
            outcome => {
                Ok(Outcome { unsettled: if self.resets { Vec::new() } else { outcome.unsettled }, ..outcome })
            }
        }
    }

    /// What `-u` is to do. Even without it, fails if the index would move away from under a file with changes.
    fn transition(&self, repo: &Repo, index: &Index, outcome: &Outcome) -> Result<Option<Transition>> {
        if !self.merges || self.index_only {
            return Ok(None);
        }
        repo.require_work_tree()?;
        let worktree = Worktree::new(repo)?;
        let unsettled = outcome.unsettled.iter().filter_map(|path| index.get(path));
        let settled = outcome.entries.iter().filter(|entry| entry.stage == 0);
        let files = settled.chain(unsettled.clone()).map(|entry| TreeEntry {
            path: entry.path.clone(),
            mode: entry.mode,
            id: entry.id,
        });
        let mut files: Vec<_> = files.collect();
        files.sort_by(|a, b| a.path.cmp(&b.path));
        let stays = |old: &Entry| {
            files
                .binary_search_by(|file| file.path.cmp(&old.path))
                .is_ok_and(|at| (files[at].mode, files[at].id) == old.version())
        };
        for old in index.entries().iter().filter(|old| !self.resets && !stays(old)).chain(unsettled) {
            let is_present = old.mode != Mode::SUBMODULE && worktree.metadata(&old.path)?.is_some();
            if is_present && worktree.actual_state(old)? != FileState::Unchanged {
                return Err(Error::failure(format_args!("Entry '{}' not uptodate. Cannot merge.", old.path)));
            }
        }
        if !self.updates {
            return Ok(None);
        }
        let transition = if self.resets {
            let forced = Transition::forced(repo, index, files)?;
            forced.spare(repo, index, Entry::is_unwatched)?;
            forced
        } else {
            Transition::careful(repo, index, &index.files(), &files, Purpose::Reset)?
        };
        Ok(Some(Transition { writes_skipped: self.ignores_sparse, ..transition }))
    }
}
