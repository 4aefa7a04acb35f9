//! `log -L`: follows some lines of a file back through history.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use git_diff::text::{Comparison, Edit, lines, without_common_tail};
use git_diff::{Change, Differ, Status, compare};
use git_repo::{BString, ByteSlice, EMPTY_TREE, Kind, ObjectId, Pathspec, Repo, Result, fatal};

use crate::line_range::union;
use crate::{Ancestry, LineRanges, Tip};

/// Ranges of lines in some files, in order of path.
type Tracked = Vec<(BString, Vec<Range<usize>>)>;

/// A change that touches tracked lines.
pub struct LineChange {
    pub change: Change,
    /// The tracked lines, after the change.
    pub ranges: Vec<Range<usize>>,
    /// The edits among them.
    pub edits: Vec<Edit>,
}

/// The lines that are tracked in each commit that is yet to be visited.
pub struct LineTracker<'a> {
    repo: &'a Repo,
    tracked: HashMap<ObjectId, Tracked>,
    /// What the last commit did to its lines.
    pub touches: Vec<LineChange>,
}

impl<'a> LineTracker<'a> {
    /// Starts from `specs`, each of the form `RANGE:FILE`, in the one tip that is not excluded.
    pub fn new(repo: &'a Repo, differ: &Differ, specs: &[BString], tips: &[Tip]) -> Result<Self> {
        let tip = match tips.iter().filter(|tip| !tip.is_excluded).collect::<Vec<_>>()[..] {
            [] => return Err(fatal!("No commit specified?")),
            [tip] => tip,
            [first, second, ..] => {
                return Err(fatal!("More than one commit to dig from {} and {}?", second.name, first.name));
            }
        };
        let start =
            repo.objects.peel(tip.id, Kind::Commit)?.ok_or_else(|| fatal!("Non commit {}?", tip.name))?;
        let mut by_path = BTreeMap::<BString, Vec<&[u8]>>::new();
        for spec in specs {
            let invalid = || fatal!("-L argument not 'start,end:file' or ':funcname:file': {spec}");
            let (range, file) = spec
                .rsplit_once_str(":")
                .filter(|(range, file)| !range.is_empty() && !file.is_empty())
                .ok_or_else(invalid)?;
            by_path.entry(repo.tracked_path(file).ok_or_else(invalid)?).or_default().push(range);
        }
        let mut tracked = Tracked::new();
        for (path, ranges) in by_path {
            let entry = repo.objects.tree_entry(repo.objects.commit(start)?.tree, &path)?;
            let content = repo
                .objects
                .blob(entry.ok_or_else(|| fatal!("There is no path {path} in the commit"))?.id)?;
            let ranges = LineRanges {
                path: &path,
                lines: &lines(&content),
                functions: &differ.driver(&path)?.functions,
            }
            .resolve(&ranges)?;
            tracked.push((path, ranges));
        }
        Ok(Self { repo, tracked: HashMap::from([(start, tracked)]), touches: Vec::new() })
    }

    /// Hands the lines of commit `id` on to its `parents`, and returns whether it touched any.
    pub fn visit(
        &mut self,
        differ: &Differ,
        ancestry: &Ancestry,
        id: ObjectId,
        parents: &[ObjectId],
    ) -> Result<bool> {
        let Some(tracked) = self.tracked.remove(&id) else { return Ok(false) };
        let (tree, mut handed) = (ancestry.node(id)?.tree, Vec::new());
        if parents.is_empty() {
            self.touches = self.trace(differ, &tracked, EMPTY_TREE, tree)?.1;
        }
        for &parent in parents {
            let earlier;
            (earlier, self.touches) = self.trace(differ, &tracked, ancestry.node(parent)?.tree, tree)?;
            // A parent that has the lines as they are explains them alone.
            if self.touches.is_empty() {
                handed = vec![(parent, earlier)];
                break;
            }
            handed.push((parent, earlier));
        }
        handed.into_iter().for_each(|(parent, earlier)| self.add(parent, earlier));
        Ok(!self.touches.is_empty())
    }

    fn add(&mut self, id: ObjectId, more: Tracked) {
        for (path, ranges) in more.into_iter().filter(|(_, ranges)| !ranges.is_empty()) {
            let tracked = self.tracked.entry(id).or_default();
            match tracked.binary_search_by(|known| known.0.cmp(&path)) {
                Ok(at) => tracked[at].1 = union([&tracked[at].1[..], &ranges].concat()),
                Err(at) => tracked.insert(at, (path, ranges)),
            }
        }
    }

    /// Where the `tracked` lines of the tree `new` are in `old`, and the changes that touch them.
    fn trace(
        &self,
        differ: &Differ,
        tracked: &Tracked,
        old: ObjectId,
        new: ObjectId,
    ) -> Result<(Tracked, Vec<LineChange>)> {
        let (repo, mut earlier, mut touches) = (self.repo, Tracked::new(), Vec::new());
        for (path, ranges) in tracked {
            let mut changes = compare::trees(repo, old, new, &Pathspec::literal(path))?;
            if changes.iter().any(|change| change.status == Status::Added) {
                changes = compare::trees(repo, old, new, &Pathspec::default())?;
                changes.retain(|change| change.status == Status::Deleted || change.path() == path);
                changes = differ.options.renames.find(Some(repo), changes, &[])?;
            }
            let Some(change) =
                changes.into_iter().find(|change| change.new.exists() && change.path() == path)
            else {
                earlier.push((path.clone(), ranges.clone()));
                continue;
            };
            let contents = (change.old.read(Some(repo))?, change.new.read(Some(repo))?);
            let (before, after) = without_common_tail(&contents.0, &contents.1);
            let mut edits = Comparison { ignore_indentation: true, ..Comparison::default() }
                .edits(&lines(before), &lines(after));
            earlier.push((
                change.old.path.clone(),
                union(ranges.iter().map(|range| range_before(range, &edits)).collect()),
            ));
            edits.retain(|edit| {
                ranges.iter().any(|range| edit.new.start < range.end && range.start < edit.new.end)
            });
            if !edits.is_empty() {
                touches.push(LineChange { change, ranges: ranges.clone(), edits });
            }
        }
        Ok((earlier, touches))
    }
}

/// What became `range`, including all that an edit within it replaced.
fn range_before(range: &Range<usize>, edits: &[Edit]) -> Range<usize> {
    let shifted = |line: usize, edit: Option<&Edit>| {
        edit.map_or(line, |edit| line.saturating_sub(edit.new.end) + edit.old.end)
    };
    let start = match edits.iter().rfind(|edit| edit.new.start <= range.start) {
        Some(edit) if edit.new.end > range.start => edit.old.start,
        edit => shifted(range.start, edit),
    };
    start..shifted(range.end, edits.iter().rfind(|edit| edit.new.start < range.end))
}
