//! `git diff`.

mod no_index;

use command::Output;
use git_diff::compare::{self, WorkFiles};
use git_diff::{Change, Differ, Formats, Listing, MergedFile, Options, Version};
use git_history::revision::{from_top, split_path};
use git_history::{Ancestry, Part, RangeFlags, Tip, resolve_as};
use git_repo::{
    Args, BString, ByteSlice, Config, Error, Kind, Mode, ObjectId, Pathspec, Repo, Result, Worktree, fatal,
    report,
};

use crate::shared::misuse;

pub const USAGE: &str = concat!(
    "Show the changes between commits, the index and the work tree

usage: git diff [<options>] [--cached] [--merge-base] [<commit>] [--] [<path>...]
   or: git diff [<options>] [--merge-base] <commit> <commit> [--] [<path>...]
   or: git diff [<options>] <commit>...<commit> [--] [<path>...]
   or: git diff [<options>] <blob> <blob>
   or: git diff [<options>] --no-index <path> <path>

    --exit-code, --quiet, --base, --ours, --theirs",
    git_diff::diff_help!()
);

#[derive(Default)]
struct Flags {
    cached: bool,
    merge_base: bool,
    no_index: bool,
    /// `-c`: for a merge, even the hunks that come from one parent alone.
    shows_all_hunks: bool,
    /// The version that a conflicted file is compared with, if not both sides.
    stage: Option<u8>,
}

pub fn run(mut args: Args) -> Result<u8> {
    let repo = Repo::find()?;
    let config = match &repo {
        Some(repo) => &repo.config,
        None => &Config::load(None)?,
    };
    let (mut options, mut flags, mut is_quiet) = (Options::new(config)?, Flags::default(), false);
    (options.allows_external, options.requires_start) = (true, true);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "--cached" | "--staged" => flags.cached = true,
            "--merge-base" => flags.merge_base = true,
            "--no-index" => flags.no_index = true,
            "--quiet" => is_quiet = true,
            "-c" | "--cc" => flags.shows_all_hunks = flag == "-c",
            "-1" | "--base" => flags.stage = Some(1),
            "-2" | "--ours" => flags.stage = Some(2),
            "-3" | "--theirs" => flags.stage = Some(3),
            _ if options.take_flag(&flag, &mut args)? => {}
            _ => return Err(args.unsupported()),
        }
    }
    if is_quiet {
        (options.formats, options.exit_code) =
            (Formats { only: Some(Listing::Nothing), ..Formats::default() }, true);
    }
    options.formats.patch |= options.formats.is_unset();
    let is_outside = |repo: &Repo| matches!(args.operands(), [a, b] if repo.tracked_path(a).and(repo.tracked_path(b)).is_none());
    match &repo {
        Some(repo) if !flags.no_index && (repo.work_tree.is_none() || !is_outside(repo)) => {
            in_repository(repo, options, &flags, &args)
        }
        _ => {
            repo.as_ref().map(|repo| std::env::set_current_dir(&repo.start_dir)).transpose()?;
            if !flags.no_index && args.operands().len() != 2 {
                report::warning(
                    "Not a git repository. Use --no-index to compare two paths outside a working tree",
                );
            }
            options.exit_code = true;
            let mut differ = Differ::new(None, config, options)?;
            differ.surrounding = repo.as_ref();
            no_index::run(&differ, args.operands())
        }
    }
}

fn usage() -> Error {
    misuse(USAGE)
}

fn in_repository(repo: &Repo, mut options: Options, flags: &Flags, args: &Args) -> Result<u8> {
    let selection = RangeFlags::default().select(repo, args)?;
    let pathspec = Pathspec::new(repo, &selection.paths)?;
    let revisions = &args.operands()[..args.operands().len().saturating_sub(selection.paths.len())];
    let is_range = |word: &BString| word.contains_str("..") && split_path(word).is_none();
    match (revisions.iter().any(is_range), flags.merge_base, revisions.len()) {
        (true, _, 2..) | (_, true, 0 | 3..) => return Err(usage()),
        (true, true, _) => return Err(fatal!("--merge-base does not work with ranges")),
        _ => {}
    }
    let is_blob = |tip: &Tip| repo.objects.peel_tags(tip.id).is_ok_and(|(_, kind)| kind == Kind::Blob);
    if selection.tips.iter().any(is_blob) {
        let change = match (&selection.tips[..], &selection.paths[..]) {
            ([old, new], []) if is_blob(old) && is_blob(new) => {
                Change::between(blob(repo, old)?, blob(repo, new)?)
            }
            ([old], [path]) => Change::between(blob(repo, old)?, work_file(repo, path)?),
            _ => return Err(usage()),
        };
        let differ = Differ::new(Some(repo), &repo.config, options)?;
        return Ok(differ.print(&differ.refine(change.into_iter().collect())?)?.status());
    }

    let trees = trees(repo, selection.tips, flags)?;
    if repo.config.flag("diff.mnemonicPrefix", false)? && trees.len() < 2 {
        let letters = [if trees.is_empty() { "i/" } else { "c/" }, if flags.cached { "i/" } else { "w/" }];
        options
            .prefixes
            .iter_mut()
            .zip(letters)
            .for_each(|(prefix, letter)| _ = prefix.get_or_insert(letter.into()));
    }
    let differ = Differ::new(Some(repo), &repo.config, options)?;
    let index = if trees.len() < 2 { repo.index()? } else { Default::default() };
    let work_files = || {
        let mut files = WorkFiles::new(repo, &index)?;
        files.overlooked = differ.options.overlooked;
        Ok::<_, Error>(files)
    };
    let changes = match (&trees[..], flags.cached) {
        (&[tree], true) => {
            differ.refine_since(compare::tree_to_index(repo, tree, &index, &pathspec)?, tree, &pathspec)?
        }
        (_, true) => return Err(usage()),
        ([], _) => differ.refine(unstaged(&differ, &work_files()?, &pathspec, flags.stage)?)?,
        (&[tree], _) => differ.refine_since(work_files()?.since_tree(tree, &pathspec)?, tree, &pathspec)?,
        (&[old, new], _) => {
            differ.refine_since(compare::trees(repo, old, new, &pathspec)?, old, &pathspec)?
        }
        (&[merged, ref parents @ ..], _) => {
            let changes =
                parents.iter().map(|&parent| differ.refine(compare::trees(repo, parent, merged, &pathspec)?));
            let changes = changes.collect::<Result<Vec<_>>>()?;
            differ.write_merge(
                &mut Output::stdout(),
                &changes[0],
                &MergedFile::common_to(&changes),
                !flags.shows_all_hunks,
            )?;
            return Ok(0);
        }
    };
    Ok(differ.print(&changes)?.status())
}

/// The trees to compare: none, one, the old and the new, or a merge and its parents.
fn trees(repo: &Repo, mut tips: Vec<Tip>, flags: &Flags) -> Result<Vec<ObjectId>> {
    if let [bases @ .., left, right] = &tips[..]
        && right.part == Part::Right
    {
        let range = format!("{}...{}", left.name, right.name);
        let base = bases.first().ok_or_else(|| fatal!("{range}: no merge base"))?;
        if bases.len() > 1 {
            report::warning(format_args!("{range}: multiple merge bases, using {}", base.id));
        }
        tips = vec![base.clone(), right.clone()];
    }
    match &tips[..] {
        [] if flags.cached => return Ok(vec![repo.head_tree()?]),
        [_, second] if second.is_excluded => tips.reverse(),
        [_, _, _, ..] => tips.sort_by_key(|tip| tip.is_excluded),
        _ => {}
    }
    if flags.merge_base && !tips.is_empty() {
        let commit = |name: &[u8]| {
            resolve_as(repo, name, Kind::Commit)?
                .ok_or_else(|| fatal!("--merge-base only works with commits"))
        };
        let other = commit(tips.get(1).map_or(b"HEAD", |tip| &tip.name))?;
        tips[0].id = match Ancestry::new(repo).merge_bases(commit(&tips[0].name)?, &[other])?[..] {
            [] => return Err(fatal!("no merge base found")),
            [base] => base,
            _ => return Err(fatal!("multiple merge bases found")),
        };
    }
    tips.iter().map(|tip| repo.objects.peel(tip.id, Kind::Tree)?.ok_or_else(usage)).collect()
}

/// What is not staged. In a patch, conflicts come first, against both sides; this prints those.
fn unstaged(
    differ: &Differ,
    files: &WorkFiles,
    pathspec: &Pathspec,
    stage: Option<u8>,
) -> Result<Vec<Change>> {
    let mut changes = files.since_index(pathspec, stage.unwrap_or(2))?;
    if differ.options.formats.patch && stage.is_none() {
        let conflicts = files.conflicts(pathspec)?;
        changes.retain(|change| conflicts.iter().all(|conflict| conflict.result.path != *change.path()));
        differ.write_merge(&mut Output::stdout(), &[], &conflicts, true)?;
    }
    Ok(changes)
}

/// A blob, with the path and mode that its name gives it.
fn blob(repo: &Repo, tip: &Tip) -> Result<Version> {
    let id = repo.objects.peel_tags(tip.id)?.0;
    let Some((revision, path)) = split_path(&tip.name) else {
        return Ok(Version::stored(&tip.name, (Mode::FILE, id)));
    };
    let path = from_top(
        repo,
        match path {
            [b'0'..=b'3', b':', rest @ ..] if revision.is_empty() => rest,
            _ => path,
        },
    )?;
    let mode = match resolve_as(repo, revision, Kind::Tree)? {
        Some(tree) => repo.objects.tree_entry(tree, &path)?.map(|entry| entry.mode),
        None => repo.index()?.stages(&path).iter().find(|entry| entry.id == id).map(|entry| entry.mode),
    };
    Ok(Version::stored(&path, (mode.unwrap_or(Mode::FILE), id)))
}

fn work_file(repo: &Repo, name: &BString) -> Result<Version> {
    let (worktree, path) = (Worktree::new(repo)?, repo.tracked_path(name).ok_or_else(usage)?);
    let metadata = worktree.metadata(&path)?.filter(|metadata| !metadata.is_dir());
    let metadata =
        metadata.ok_or_else(|| Error::failure(format_args!("'{path}': not a regular file or symlink")))?;
    Version::in_memory(&path, worktree.mode(&metadata, Mode::NONE), worktree.read(&path, None)?)
}
