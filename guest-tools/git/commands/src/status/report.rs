//! What `status` finds, before it is put in a format.

use git_diff::compare::{self, WorkFiles};
use git_diff::{Change, Status, colour};
use git_repo::{BString, EMPTY_TREE, Entry, Found, Head, Ignore, Ignored, Index, Mode, ObjectId, Pathspec};
use git_repo::{IgnoreSubmodules, Repo, Result, Scan, Submodule, Worktree};

use super::{Format, Options, Untracked};
use crate::shared::branches::Divergence;
use crate::shared::operation::Operations;

/// What a colour is for: the names of its settings under `color.status`, and its default.
pub type Slot = (&'static [&'static str], &'static str);

pub const HEADER: Slot = (&["header"], "");
pub const STAGED: Slot = (&["added", "updated"], "green");
pub const CHANGED: Slot = (&["changed"], "red");
pub const UNTRACKED: Slot = (&["untracked"], "red");
pub const UNMERGED: Slot = (&["unmerged"], "red");
pub const BRANCH: Slot = (&["branch"], "");
pub const NO_BRANCH: Slot = (&["nobranch"], "red");
pub const LOCAL_BRANCH: Slot = (&["localBranch"], "green");
pub const REMOTE_BRANCH: Slot = (&["remoteBranch"], "red");

/// A difference between the index and the work tree.
pub struct Unstaged {
    pub change: Change,
    pub submodule: Submodule,
}

impl Unstaged {
    pub fn has_new_commits(&self) -> bool {
        let Change { old, new, .. } = &self.change;
        (old.mode, new.mode) == (Mode::SUBMODULE, Mode::SUBMODULE) && old.id != new.id
    }
}

pub struct Conflict<'a> {
    pub stages: &'a [Entry],
    /// The mode of the file in the work tree.
    pub mode: Mode,
}

impl Conflict<'_> {
    pub fn path(&self) -> &BString {
        &self.stages[0].path
    }

    /// Its two letters, and the same in words.
    pub fn kind(&self) -> (&'static str, &'static str) {
        match [1, 2, 3].map(|stage| self.stages.iter().any(|entry| entry.stage == stage)) {
            [_, false, false] => ("DD", "both deleted:"),
            [false, true, false] => ("AU", "added by us:"),
            [true, true, false] => ("UD", "deleted by them:"),
            [false, false, true] => ("UA", "added by them:"),
            [true, false, true] => ("DU", "deleted by us:"),
            [false, true, true] => ("AA", "both added:"),
            [true, true, true] => ("UU", "both modified:"),
        }
    }
}

pub struct Report<'a> {
    pub(super) repo: &'a Repo,
    pub(super) options: &'a Options,
    pub(super) index: &'a Index,
    pub(super) head: Head,
    pub(super) divergence: Option<Divergence>,
    pub(super) operations: Operations,
    pub(super) is_initial: bool,
    pub(super) staged: Vec<Change>,
    pub(super) unstaged: Vec<Unstaged>,
    pub(super) conflicts: Vec<Conflict<'a>>,
    /// Absent if untracked files were not looked for.
    pub(super) found: Option<Found>,
    pub is_coloured: bool,
    pub has_hints: bool,
    /// Whether it describes a commit that is being made, and whether that one amends the last.
    pub is_for_commit: bool,
    pub is_for_amend: bool,
}

impl<'a> Report<'a> {
    /// Compares the work tree and `index` with the tree `base`, which a first commit lacks.
    pub fn gather(
        repo: &'a Repo,
        options: &'a Options,
        index: &'a Index,
        base: Option<ObjectId>,
        pathspec: &Pathspec,
    ) -> Result<Self> {
        let (renames, untracked) = (options.renames(repo)?, options.untracked(repo)?);
        let mut staged = compare::tree_to_index(repo, base.unwrap_or(EMPTY_TREE), index, pathspec)?;
        let hides_submodules = options.overlooked == Some(IgnoreSubmodules::All);
        staged.retain(|change| {
            change.status != Status::Unmerged && !(hides_submodules && change.new.mode == Mode::SUBMODULE)
        });

        let mut files = WorkFiles::new(repo, index)?;
        files.overlooked = Some(IgnoreSubmodules::Dirty);
        let changes = files.since_index(pathspec, 0)?.into_iter();
        let (unmerged, changes): (Vec<_>, _) = changes.partition(|change| change.status == Status::Unmerged);
        let conflict =
            |change: &Change| Conflict { stages: index.stages(change.path()), mode: change.new.mode };
        let changes = renames.find(Some(repo), changes, &[])?.into_iter();
        let mut unstaged =
            changes.map(|change| Unstaged { change, submodule: Submodule::default() }).collect();
        examine_submodules(repo, options, index, pathspec, &mut unstaged)?;

        let ignore = Ignore::standard(repo)?;
        let (collapse, ignored) = (untracked == Untracked::Normal, options.ignored.unwrap_or(Ignored::No));
        let scan = Scan { collapse, ignored, ..Scan::new(index, pathspec, &ignore) };
        let head = repo.refs.head()?;
        let shows_branch =
            matches!(options.format, None | Some(Format::Long)) || options.shows_branch(repo)?;
        let branch = head.short_name().filter(|_| shows_branch);
        Ok(Self {
            divergence: branch.map(|short| Divergence::of(repo, short)).transpose()?.flatten(),
            operations: Operations::read(repo)?,
            is_initial: base.is_none(),
            staged: renames.find(Some(repo), staged, &[])?,
            conflicts: unmerged.iter().map(conflict).collect(),
            found: (untracked != Untracked::No).then(|| scan.run()),
            is_coloured: options.is_coloured(repo),
            has_hints: repo.config.wants_advice("statusHints"),
            is_for_commit: false,
            is_for_amend: false,
            repo,
            options,
            index,
            head,
            unstaged,
        })
    }

    /// Whether a commit would have something to record.
    pub fn is_committable(&self) -> bool {
        !self.staged.is_empty() || (!self.operations.merging.is_empty() && self.conflicts.is_empty())
    }

    pub fn print(&self) -> Result<()> {
        let text = match self.options.format.unwrap_or(Format::Long) {
            Format::Long => return self.print_long(),
            Format::Short | Format::Porcelain => self.short()?,
            Format::PorcelainV2 => self.porcelain_v2()?,
        };
        Ok(command::Output::stdout().put(&text)?)
    }

    /// Whether the branch differs from its upstream, and the user does not want to know by how much.
    pub(super) fn hides_distance(&self) -> bool {
        let is_for_people = matches!(self.options.format, None | Some(Format::Long | Format::Short));
        let usual = || !is_for_people || self.repo.config.flag("status.aheadBehind", true).unwrap_or(true);
        !self.options.counts_divergence.unwrap_or_else(usual)
            && self.divergence.as_ref().and_then(|it| it.distance).is_some_and(|distance| distance != (0, 0))
    }

    /// `path` as the format shows it.
    pub(super) fn show(&self, path: &[u8]) -> BString {
        let format = self.options.format.unwrap_or(Format::Long);
        let is_relative = format != Format::Porcelain
            && self.repo.config.flag("status.relativePaths", true).unwrap_or(true);
        if self.options.nul {
            return path.into();
        }
        let shown = if is_relative { self.repo.display_path(path) } else { self.repo.quote(path) };
        let quotes_blanks = matches!(format, Format::Short | Format::Porcelain);
        if quotes_blanks && shown.contains(&b' ') && !shown.starts_with(b"\"") {
            return [b"\"", shown.as_slice(), b"\""].concat().into();
        }
        shown
    }

    pub(super) fn paint(&self, (names, default): Slot, text: impl AsRef<[u8]>) -> Vec<u8> {
        let chosen = || {
            let configured =
                names.iter().find_map(|name| self.repo.config.string(format!("color.status.{name}")));
            colour::parse(&configured.map_or(default.into(), ToString::to_string))
        };
        let start = self.is_coloured.then(chosen).flatten().unwrap_or_default();
        let end = if start.is_empty() { "" } else { colour::RESET };
        [start.as_bytes(), text.as_ref(), end.as_bytes()].concat()
    }

    pub(super) fn stash_count(&self) -> Result<usize> {
        let is_shown =
            self.options.show_stash.map_or_else(|| self.repo.config.flag("status.showStash", false), Ok)?;
        Ok(if is_shown { self.repo.refs.log(b"refs/stash")?.len() } else { 0 })
    }
}

impl Options {
    pub(super) fn shows_branch(&self, repo: &Repo) -> Result<bool> {
        Ok(self
            .branch
            .unwrap_or(self.format == Some(Format::Short) && repo.config.flag("status.branch", false)?))
    }
}

/// Adds what is uncommitted in submodules to `unstaged`, and takes out what is to be ignored.
fn examine_submodules(
    repo: &Repo,
    options: &Options,
    index: &Index,
    pathspec: &Pathspec,
    unstaged: &mut Vec<Unstaged>,
) -> Result<()> {
    let worktree = Worktree::new(repo)?;
    let is_examined =
        |entry: &&Entry| entry.mode == Mode::SUBMODULE && entry.stage == 0 && !entry.skip_worktree;
    for entry in index
        .entries()
        .iter()
        .filter(is_examined)
        .filter(|entry| pathspec.matches_entry(&entry.path, entry.mode))
    {
        let overlooked = IgnoreSubmodules::at(repo, &entry.path, options.overlooked)?;
        let mut submodule = if overlooked < IgnoreSubmodules::Dirty {
            worktree.submodule(&entry.path)?
        } else {
            Submodule::default()
        };
        submodule.untracked &=
            overlooked < IgnoreSubmodules::Untracked && options.untracked(repo)? != Untracked::No;
        match unstaged.binary_search_by(|item| item.change.path().cmp(&entry.path)) {
            Ok(at) if overlooked == IgnoreSubmodules::All => drop(unstaged.remove(at)),
            Ok(at) => unstaged[at].submodule = submodule,
            Err(_) if submodule == Submodule::default() => {}
            Err(at) => {
                let version = git_diff::Version::stored(&entry.path, entry.version());
                let change = Change { status: Status::Modified, old: version.clone(), new: version };
                unstaged.insert(at, Unstaged { change, submodule });
            }
        }
    }
    Ok(())
}
