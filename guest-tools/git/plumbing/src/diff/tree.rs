//! `git diff-tree`.

use command::Output;
use git_diff::{Change, Differ, MergedFile, Version, compare, put};
use git_history::{Ancestry, Format, Mailmap, Pretty, PrettyOptions, RangeFlags, Visit};
use git_repo::{Args, BString, ByteSlice, Commit, EMPTY_TREE, Kind, Mode, ObjectId, Pathspec, Repo, Result};
use git_repo::{fatal, paths};
use git_shared::paths::stdin_records;
use git_shared::{misuse, say};

/// The help.
pub const USAGE: &str = concat!(
    "Compare two trees, or a commit with its parents

usage: git diff-tree [-r] [-t] [--merge-base] [<options>] <tree> <tree> [[--] <path>...]
   or: git diff-tree [-r] [-t] [--root] [-m | -c | --cc] [<options>] (<commit> | --stdin) [[--] <path>...]

    --no-commit-id, --always, -v, --pretty[=<format>], --format=<format>, --quiet, --exit-code
",
    git_diff::diff_help!()
);

#[derive(Default)]
struct Flags {
    recurses: bool,
    /// Directories are listed as well as entered.
    lists_trees: bool,
    shows_root: bool,
    /// A merge is compared with each parent in turn.
    splits_merges: bool,
    /// A merge is compared with all parents at once, densely or not.
    combines: Option<bool>,
    hides_id: bool,
    /// A commit is shown even if it has no changes.
    always: bool,
    reads_input: bool,
    from_base: bool,
    is_verbose: bool,
}

struct Comparer<'a> {
    repo: &'a Repo,
    flags: Flags,
    differ: Differ<'a>,
    /// What describes a commit, if more than its id is to be shown.
    pretty: Option<Pretty<'a>>,
    pathspec: Pathspec,
    has_output: bool,
    status: u8,
}

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let (repo, mut flags, mut pretty) = (&Repo::open()?, Flags::default(), PrettyOptions::default());
    let mut options = super::parse(repo, &mut args, |flag, args| {
        match flag {
            "-r" => flags.recurses = true,
            "-t" => (flags.recurses, flags.lists_trees) = (true, true),
            "--root" => flags.shows_root = true,
            "-m" => flags.splits_merges = true,
            "-c" | "--cc" => (flags.combines, flags.recurses) = (Some(flag == "--cc"), true),
            "--no-commit-id" => flags.hides_id = true,
            "--always" => flags.always = true,
            "--stdin" => flags.reads_input = true,
            "--merge-base" => flags.from_base = true,
            "-v" => flags.is_verbose = true,
            _ => return pretty.take_flag(flag, args, &repo.config),
        }
        Ok(true)
    })?;
    let formats = &mut options.formats;
    formats.patch |= formats.is_unset() && flags.combines == Some(true);
    formats.raw |= formats.is_unset();
    let reads_files =
        formats.patch || formats.stat || formats.numstat || formats.shortstat || formats.summary;
    flags.recurses |=
        reads_files || formats.dirstat.is_some() || formats.only == Some(git_diff::Listing::Check);
    flags.lists_trees &= !reads_files;
    flags.recurses |=
        options.exit_code && !options.formats.any() || options.is_selective() && !options.formats.raw;
    let (selection, mailmap) = (RangeFlags::default().select(repo, &args)?, Mailmap::load(repo)?);
    let differ = Differ::new(Some(repo), &repo.config, options)?;
    pretty.notes.is_on.get_or_insert(false);
    let mut pretty = (flags.is_verbose || pretty.format.is_some())
        .then(|| Pretty::new(repo, pretty, &mailmap))
        .transpose()?;
    pretty.iter_mut().for_each(|pretty| pretty.palette = differ.palette.clone());
    let pathspec = Pathspec::new(repo, &selection.paths)?;
    let mut comparer = Comparer { repo, flags, differ, pretty, pathspec, has_output: false, status: 0 };
    match &selection.tips[..] {
        [] if comparer.flags.reads_input => {
            stdin_records(false).try_for_each(|line| comparer.answer(&line?))?
        }
        [_] if comparer.flags.from_base => return Err(fatal!("--merge-base only works with two commits")),
        [tip] => {
            let id = repo
                .objects
                .peel(tip.id, Kind::Commit)?
                .ok_or_else(|| fatal!("object {} is not a commit", tip.id))?;
            comparer.commit(&repo.objects.commit(id)?)?;
        }
        [old, new] if comparer.flags.from_base => {
            comparer.trees(merge_base(repo, old.id, new.id)?, new.id)?
        }
        [new, old] if old.is_excluded => comparer.trees(old.id, new.id)?,
        [old, new] => comparer.trees(old.id, new.id)?,
        _ => return Err(misuse(USAGE)),
    }
    Ok(comparer.status)
}

/// The one merge base of two commits.
pub(super) fn merge_base(repo: &Repo, one: ObjectId, other: ObjectId) -> Result<ObjectId> {
    let commit = |id| {
        repo.objects.peel(id, Kind::Commit)?.ok_or_else(|| fatal!("--merge-base only works with commits"))
    };
    match Ancestry::new(repo).merge_bases(commit(one)?, &[commit(other)?])?[..] {
        [] => Err(fatal!("no merge base found")),
        [base] => Ok(base),
        _ => Err(fatal!("multiple merge bases found")),
    }
}

impl Comparer<'_> {
    /// Acts on a line of the input: two trees, or a commit with perhaps other parents. Anything else is copied.
    fn answer(&mut self, line: &BString) -> Result<()> {
        let ids: Vec<_> = line.split_str(" ").map_while(|hex| ObjectId::from_hex(hex).ok()).collect();
        let Some((&first, others)) = ids.split_first() else { return say!(line, "\n") };
        match (self.repo.objects.read(first)?.kind, others) {
            (Kind::Commit, []) => self.commit(&self.repo.objects.commit(first)?),
            (Kind::Commit, parents) => {
                self.commit(&Commit { parents: parents.into(), ..self.repo.objects.commit(first)? })
            }
            (Kind::Tree, &[second]) => {
                say!(first, " ", second, "\n")?;
                self.trees(first, second)
            }
            (Kind::Tree, _) => Err(fatal!("Need exactly two trees, separated by a space")),
            (kind, _) => Err(fatal!("Object {first} is a {kind}, not a commit or tree")),
        }
    }

    fn changes(&self, old: ObjectId, new: ObjectId) -> Result<Vec<Change>> {
        let tree =
            |id| self.repo.objects.peel(id, Kind::Tree)?.ok_or_else(|| fatal!("unable to read tree ({id})"));
        let (old, new) = (tree(old)?, tree(new)?);
        let mut changes = compare::trees(self.repo, old, new, &self.pathspec)?;
        let mut folders = Vec::new();
        if self.flags.lists_trees || !self.flags.recurses {
            let depth = if self.flags.recurses { usize::MAX } else { 1 };
            let above = changes.iter().flat_map(|change| paths::parents(change.path()).take(depth));
            for path in above.collect::<std::collections::BTreeSet<_>>() {
                let version = |tree| {
                    let entry =
                        self.repo.objects.tree_entry(tree, path)?.filter(|entry| entry.mode == Mode::TREE);
                    Result::Ok(
                        entry.map_or(Version::absent(path), |entry| {
                            Version::stored(path, (entry.mode, entry.id))
                        }),
                    )
                };
                folders.extend(Change::between(version(old)?, version(new)?));
            }
            changes.retain(|change| self.flags.recurses || !change.path().contains(&b'/'));
        }
        let mut changes = self.differ.refine_since(changes, old, &self.pathspec)?;
        if !folders.is_empty() {
            changes.extend(self.differ.refine(folders)?);
            let is_folder = |change: &Change| change.old.mode == Mode::TREE || change.new.mode == Mode::TREE;
            changes.sort_by_cached_key(|change| {
                if is_folder(change) { paths::join(change.path(), b"") } else { change.path().clone() }
            });
        }
        Ok(changes)
    }

    fn trees(&mut self, old: ObjectId, new: ObjectId) -> Result<()> {
        self.status |= self.differ.print(&self.changes(old, new)?)?.status();
        Ok(())
    }

    fn commit(&mut self, commit: &Commit) -> Result<()> {
        let parents = match (&commit.parents[..], self.flags.combines) {
            ([], _) if self.flags.shows_root => &[EMPTY_TREE],
            (parents @ [_, _, ..], Some(is_dense)) => {
                let changes = parents
                    .iter()
                    .map(|&parent| self.changes(parent, commit.id))
                    .collect::<Result<Vec<_>>>()?;
                if self.heading(commit, None)? && self.differ.options.formats.any() {
                    say!(self.differ.terminator())?;
                }
                return self.differ.write_merge(
                    &mut Output::stdout(),
                    &changes[0],
                    &MergedFile::common_to(&changes),
                    is_dense,
                );
            }
            ([_, _, ..], None) if !self.flags.splits_merges => &[][..],
            (parents, _) => parents,
        };
        let mut is_shown = false;
        for &parent in parents {
            let (changes, formats) = (self.changes(parent, commit.id)?, self.differ.options.formats);
            if changes.is_empty() {
                continue;
            }
            let is_described = self.heading(commit, (parents.len() > 1).then_some(parent))?;
            if is_described
                && formats.any()
                && self.pretty.as_ref().is_some_and(|pretty| pretty.format != Format::Oneline)
            {
                say!(if formats.patch && formats.stat { "---\n" } else { "\n" })?;
            }
            self.status |= self.differ.print(&changes)?.status();
            is_shown = true;
        }
        if self.flags.always && !is_shown {
            self.heading(commit, None)?;
        }
        Ok(())
    }

    /// Prints the id or the description of `commit`, and returns whether it was a description.
    fn heading(&mut self, commit: &Commit, from: Option<ObjectId>) -> Result<bool> {
        let end = self.differ.terminator();
        let pretty = match &self.pretty {
            _ if self.flags.hides_id => return Ok(false),
            None => return say!(commit.id, end).map(|()| false),
            Some(pretty) => pretty,
        };
        let (mut text, is_terminated) = (Vec::new(), pretty.format.is_terminated());
        text.extend((std::mem::replace(&mut self.has_output, true) && !is_terminated).then_some(end));
        let from = from.map(|parent| format!(" (from {parent})")).unwrap_or_default();
        let id = format!("{}{from}{}", pretty.heading_id(commit.id)?, pretty.palette.reset);
        match pretty.format {
            Format::Template { .. } => {}
            Format::Email(_) => put!(&mut text, "From ", commit.id, " Mon Sep 17 00:00:00 2001\n"),
            Format::Oneline => put!(&mut text, pretty.palette.commit, id, " "),
            _ => put!(&mut text, pretty.palette.commit, "commit ", id, "\n"),
        }
        text.extend(pretty.describe(&Visit::of(commit))?);
        text.extend((is_terminated && !pretty.format.is_empty()).then_some(end));
        say!(text).map(|()| !pretty.format.is_empty())
    }
}
