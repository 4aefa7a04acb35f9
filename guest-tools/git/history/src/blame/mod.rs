//! Finds the commit that each line of a file comes from.
//!
//! The newest commit that is still suspected of some lines hands those that a parent has too on to that
//! parent, and keeps the rest.

mod likeness;

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use git_diff::text::{Comparison, Edit, lines, without_common_tail};
use git_diff::{Change, Differ, Renames, Status, Version, compare};
use git_repo::{BString, Mode, NULL_ID, ObjectId, Pathspec, Repo, Result};

use crate::{Ancestry, Queue};

/// A file in a commit. The null id stands for the work tree.
#[derive(Clone)]
pub struct Suspect {
    /// The commit.
    pub commit: ObjectId,
    /// The file.
    pub file: Version,
}

/// Consecutive lines.
#[derive(Clone, Copy)]
pub struct Run {
    /// Where they start in the file that is being blamed.
    pub line: usize,
    /// Where they start in the suspect.
    pub source: usize,
    /// How many there are.
    pub length: usize,
}

impl Run {
    /// The lines at `offsets` from its start.
    fn part(self, offsets: Range<usize>) -> Option<Self> {
        let Range { start, end } = offsets;
        (start < end).then(|| Self {
            line: self.line + start,
            source: self.source + start,
            length: end - start,
        })
    }
}

/// A commit that some lines come from.
pub struct BlamedCommit {
    /// The commit and file.
    pub suspect: Suspect,
    /// The file's earlier version, if it has one.
    pub previous: Option<Suspect>,
    /// The search ended here, so the lines may be older.
    pub is_boundary: bool,
}

/// How to search.
#[derive(Default)]
pub struct BlameOptions {
    /// The commits whose changes are blamed on the lines that they seem to have rewritten.
    pub ignored: git_repo::IdSet,
    /// Which lines count as the same.
    pub comparison: Comparison,
    /// Look only at the first parent of a merge.
    pub first_parent: bool,
    /// Don't look past these commits.
    pub bottoms: Vec<ObjectId>,
    /// Nor past commits that are older than this.
    pub since: Option<i64>,
    /// A commit with no parents is no boundary.
    pub includes_roots: bool,
    /// Follow lines that moved within the file, if they have more letters and digits than this.
    pub moves: Option<usize>,
    /// Likewise for lines from other files.
    pub copies: Option<usize>,
    /// Which those are: changed files; from 2, any when the file is new; from 3, any.
    pub copy_effort: usize,
    /// Files are not passed through their `textconv` commands.
    pub is_raw: bool,
}

impl BlameOptions {
    /// The text of `file` that is blamed.
    pub fn read(&self, differ: &Differ, file: &Version) -> Result<Rc<Vec<u8>>> {
        if self.is_raw { differ.read(file) } else { differ.read_as_text(file) }
    }
}

/// A search in progress.
pub struct Blame<'a> {
    repo: &'a Repo,
    ancestry: Ancestry<'a>,
    differ: &'a Differ<'a>,
    options: &'a BlameOptions,
    /// The lines of the file that is being blamed.
    lines: &'a [&'a [u8]],
    queue: Queue,
    waiting: HashMap<ObjectId, Vec<(Version, Vec<Run>)>>,
}

impl<'a> Blame<'a> {
    /// Blames `ranges` of the `lines` that `start` has. The runs are in order, and as long as they can be.
    pub fn run(
        repo: &'a Repo,
        differ: &'a Differ<'a>,
        options: &'a BlameOptions,
        start: Suspect,
        lines: &'a [&'a [u8]],
        ranges: &[Range<usize>],
    ) -> Result<Vec<(Run, Rc<BlamedCommit>)>> {
        let mut blame = Self {
            repo,
            ancestry: Ancestry::new(repo),
            differ,
            options,
            lines,
            queue: Queue::default(),
            waiting: HashMap::new(),
        };
        blame.suspect(
            &start,
            ranges
                .iter()
                .map(|range| Run { line: range.start, source: range.start, length: range.len() })
                .collect(),
        )?;
        let mut found = Vec::new();
        while let Some(commit) = blame.queue.pop() {
            for (file, mut runs) in blame.waiting.remove(&commit).unwrap_or_default() {
                runs.sort_by_key(|run| run.source);
                let blamed = Rc::new(blame.examine(Suspect { commit, file }, &mut runs)?);
                found.extend(runs.into_iter().map(|run| (run, blamed.clone())));
            }
        }
        found.sort_by_key(|(run, _)| run.line);
        found.dedup_by(|(next, blamed), (last, last_culprit)| {
            let (a, b) = (&blamed.suspect, &last_culprit.suspect);
            let follows = (last.line + last.length, last.source + last.length) == (next.line, next.source);
            (follows && a.commit == b.commit && a.file.path == b.file.path)
                .then(|| last.length += next.length)
                .is_some()
        });
        Ok(found)
    }

    fn suspect(&mut self, suspect: &Suspect, runs: Vec<Run>) -> Result<()> {
        if runs.is_empty() {
            return Ok(());
        }
        let files = self.waiting.entry(suspect.commit).or_default();
        if files.is_empty() {
            let time =
                if suspect.commit == NULL_ID { i64::MAX } else { self.ancestry.node(suspect.commit)?.time };
            self.queue.push(suspect.commit, time);
        }
        match files.iter_mut().find(|(file, _)| file.path == suspect.file.path) {
            Some((_, known)) => known.extend(runs),
            None => files.push((suspect.file.clone(), runs)),
        }
        Ok(())
    }

    fn parents(&self, commit: ObjectId) -> Result<Vec<ObjectId>> {
        let mut parents = match commit {
            NULL_ID => {
                self.repo.refs.head()?.id.into_iter().chain(self.repo.refs.resolve(b"MERGE_HEAD")?).collect()
            }
            _ => self.ancestry.node(commit)?.parents.clone(),
        };
        parents.truncate(if self.options.first_parent { 1 } else { usize::MAX });
        Ok(parents)
    }

    fn is_out_of_range(&self, commit: ObjectId) -> Result<bool> {
        let mut is_out = commit != NULL_ID && self.options.since > Some(self.ancestry.node(commit)?.time);
        for &bottom in self.options.bottoms.iter().filter(|_| commit != NULL_ID) {
            is_out = is_out || self.ancestry.is_ancestor(commit, bottom)?;
        }
        Ok(is_out)
    }

    /// Hands on all that it can, and leaves in `runs` what `suspect` wrote.
    fn examine(&mut self, suspect: Suspect, runs: &mut Vec<Run>) -> Result<BlamedCommit> {
        let parents = self.parents(suspect.commit)?;
        if self.is_out_of_range(suspect.commit)? || parents.is_empty() && !self.options.includes_roots {
            return Ok(BlamedCommit { suspect, previous: None, is_boundary: true });
        }
        let mut earlier: Vec<Option<Suspect>> = vec![None; parents.len()];
        // Renames are looked for only after every parent has been asked for the same path.
        let searches = [Self::same_path, Self::renamed].into_iter();
        for (find, index) in searches.flat_map(|find| (0..parents.len()).map(move |index| (find, index))) {
            if earlier[index].is_some() {
                continue;
            }
            let Some(file) = find(self, &suspect, parents[index])? else { continue };
            let found = Suspect { commit: parents[index], file };
            if found.file.id == suspect.file.id {
                self.suspect(&found, std::mem::take(runs))?;
                return Ok(BlamedCommit { suspect, previous: None, is_boundary: false });
            }
            let is_new = earlier[..index].iter().flatten().all(|other| other.file.id != found.file.id);
            earlier[index] = is_new.then_some(found);
        }
        let content = self.read(&suspect.file)?;
        for found in earlier.iter().flatten() {
            let edits = self.edits(&self.read(&found.file)?, &content);
            let passed = divide(runs, &edits);
            self.suspect(found, passed)?;
        }
        for found in earlier.iter().flatten().filter(|_| self.options.ignored.contains(&suspect.commit)) {
            let passed = self.pass_over(&self.read(&found.file)?, &content, runs);
            self.suspect(found, passed)?;
        }
        if let Some(minimum) = self.options.moves {
            earlier
                .iter()
                .flatten()
                .try_for_each(|found| self.find_copies(std::slice::from_ref(found), runs, minimum))?;
        }
        for (&parent, found) in parents.iter().zip(&earlier) {
            if let Some(minimum) = self.options.copies.filter(|_| !runs.is_empty()) {
                self.find_copies(&self.other_files(&suspect, parent, found.as_ref())?, runs, minimum)?;
            }
        }
        Ok(BlamedCommit { suspect, previous: earlier.into_iter().flatten().next(), is_boundary: false })
    }

    fn read(&self, file: &Version) -> Result<Rc<Vec<u8>>> {
        self.options.read(self.differ, file)
    }

    fn edits(&self, old: &[u8], new: &[u8]) -> Vec<Edit> {
        let (old, new) = without_common_tail(old, new);
        self.options.comparison.edits(&lines(old), &lines(new))
    }

    /// Takes out of `runs`, which are changed lines of `new`, those that are like a line of `old`.
    fn pass_over(&self, old: &[u8], new: &[u8], runs: &mut Vec<Run>) -> Vec<Run> {
        let (mut versions, mut origins) =
            (likeness::Versions::new(&lines(old), &lines(new)), vec![None; lines(new).len()]);
        for edit in self.edits(old, new).into_iter().filter(|edit| !edit.new.is_empty()) {
            origins.splice(edit.new.clone(), versions.origins(edit.old, edit.new));
        }
        let single_lines = std::mem::take(runs)
            .into_iter()
            .flat_map(|run| (0..run.length).filter_map(move |at| run.part(at..at + 1)));
        let mut passed = Vec::new();
        for run in single_lines {
            match origins[run.source] {
                Some(source) => passed.push(Run { source, ..run }),
                None => runs.push(run),
            }
        }
        passed
    }

    fn same_path(&self, suspect: &Suspect, parent: ObjectId) -> Result<Option<Version>> {
        let entry = self.repo.objects.tree_entry(self.ancestry.node(parent)?.tree, &suspect.file.path)?;
        let entry = entry.filter(|entry| entry.mode.same_type(suspect.file.mode));
        Ok(entry.map(|entry| Version::stored(&entry.path, (entry.mode, entry.id))))
    }

    fn changes(&self, parent: ObjectId, commit: ObjectId) -> Result<Vec<Change>> {
        let (tree, all) = (self.ancestry.node(parent)?.tree, Pathspec::default());
        match commit {
            NULL_ID => compare::tree_to_index(self.repo, tree, &self.repo.index()?, &all),
            _ => compare::trees(self.repo, tree, self.ancestry.node(commit)?.tree, &all),
        }
    }

    fn renamed(&self, suspect: &Suspect, parent: ObjectId) -> Result<Option<Version>> {
        let mut changes = self.changes(parent, suspect.commit)?;
        changes.retain(|change| change.status == Status::Deleted || *change.path() == suspect.file.path);
        let changes = Renames { limit: 0, ..Renames::default() }.find(Some(self.repo), changes, &[])?;
        Ok(changes.into_iter().find(|change| change.status.relation().is_some()).map(|change| change.old))
    }

    /// The files of `parent` that lines may have been copied from, apart from the suspect's `earlier`
    /// version.
    fn other_files(
        &self,
        suspect: &Suspect,
        parent: ObjectId,
        earlier: Option<&Suspect>,
    ) -> Result<Vec<Suspect>> {
        let earlier: Option<&BString> = earlier.map(|earlier| &earlier.file.path);
        let files = match self.options.copy_effort + usize::from(earlier != Some(&suspect.file.path)) {
            3.. => compare::files(self.repo, self.ancestry.node(parent)?.tree, &Pathspec::default())?,
            _ => self.changes(parent, suspect.commit)?.into_iter().map(|change| change.old).collect(),
        };
        let files = files
            .into_iter()
            .filter(|file| file.exists() && file.mode != Mode::SUBMODULE && Some(&file.path) != earlier);
        Ok(files.map(|file| Suspect { commit: parent, file }).collect())
    }

    fn weight(&self, run: Run) -> usize {
        1 + self.lines[run.line..][..run.length]
            .iter()
            .copied()
            .flatten()
            .filter(|byte| byte.is_ascii_alphanumeric())
            .count()
    }

    /// Hands on the weightiest stretch of each run that one of `sources` has, for as long as there are any.
    fn find_copies(&mut self, sources: &[Suspect], runs: &mut Vec<Run>, minimum: usize) -> Result<()> {
        let mut pending = std::mem::take(runs);
        while let Some(run) = pending.pop() {
            let (text, mut best) = (self.lines[run.line..][..run.length].concat(), None);
            for source in sources.iter().filter(|_| self.weight(run) > minimum) {
                let edits = self.edits(&self.read(&source.file)?, &text);
                for copy in divide(&mut vec![Run { source: 0, ..run }], &edits) {
                    if self.weight(copy) >= best.map_or(minimum + 1, |(known, _)| self.weight(known)) {
                        best = Some((copy, source));
                    }
                }
            }
            let Some((copy, source)) = best else {
                runs.push(run);
                continue;
            };
            self.suspect(source, vec![copy])?;
            let start = copy.line - run.line;
            pending.extend(run.part(0..start).into_iter().chain(run.part(start + copy.length..run.length)));
        }
        Ok(())
    }
}

/// Leaves in `runs` the lines that `edits` wrote, and returns the others with their places before the edits.
fn divide(runs: &mut Vec<Run>, edits: &[Edit]) -> Vec<Run> {
    let mut passed = Vec::new();
    for run in std::mem::take(runs) {
        let offset = |line: usize| line.saturating_sub(run.source).min(run.length);
        let first = edits.partition_point(|edit| edit.new.end <= run.source);
        let mut last = first.checked_sub(1).map_or((0, 0), |at| (edits[at].old.end, edits[at].new.end));
        let within = edits[first..].iter().take_while(|edit| edit.new.start < run.source + run.length);
        for edit in within.map(Some).chain([None]) {
            let unchanged = run.part(offset(last.1)..edit.map_or(run.length, |edit| offset(edit.new.start)));
            passed.extend(unchanged.map(|part| Run { source: part.source - last.1 + last.0, ..part }));
            if let Some(edit) = edit {
                runs.extend(run.part(offset(edit.new.start)..offset(edit.new.end)));
                last = (edit.old.end, edit.new.end);
            }
        }
    }
    passed
}
