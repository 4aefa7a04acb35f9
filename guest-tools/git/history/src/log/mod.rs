//! Shows commits with their changes.

mod lines;
mod options;
mod page;

use command::Output;
use git_diff::{Change, Detection, Differ, MergedFile, Outcome, Renames, Sink, Status, compare, put};
use git_repo::{BString, EMPTY_TREE, ObjectId, Pathspec, Repo, Result, fatal};
use lines::{LineChange, LineTracker};
pub use options::{LogOptions, MergeDiff};
use page::Page;

use crate::decoration::PARENTHESES;
use crate::{Format, Graph, Mailmap, Pretty, Tip, Visit, Walk, WalkOptions};

/// A log that is being written to standard output.
pub struct Log<'a> {
    /// What describes each commit.
    pub pretty: Pretty<'a>,
    /// What writes its changes.
    pub differ: Differ<'a>,
    /// Something has been shown, so the next thing needs a separator.
    pub has_output: bool,
    /// The repository.
    pub repo: &'a Repo,
    mailmap: &'a Mailmap,
    walk: WalkOptions,
    page: Page,
    /// The paths that select commits.
    selecting: Pathspec,
    /// The paths whose changes are shown.
    shown: Pathspec,
    follows: bool,
    line_ranges: Vec<BString>,
    merges: MergeDiff,
    diffs_only_merges: bool,
    diffs_roots: bool,
    needs_changes: bool,
    decorates: bool,
    shows_source: bool,
    shows_boundary: bool,
    /// The commits that are being shown are just outside the range.
    is_at_boundary: bool,
    /// The last description ended with a newline.
    is_at_margin: bool,
    outcome: Outcome,
}

impl<'a> Log<'a> {
    /// A log of the commits that change `paths`, or of all if there are none.
    pub fn new(
        repo: &'a Repo,
        mut options: LogOptions,
        paths: &[BString],
        mailmap: &'a Mailmap,
    ) -> Result<Self> {
        options.settle()?;
        let pathspec = Pathspec::new(repo, paths)?;
        let follows = options
            .follows
            .unwrap_or(paths.len() == 1 && !pathspec.has_magic() && repo.config.flag("log.follow", false)?);
        if follows && pathspec.has_magic() {
            return Err(fatal!(
                "pathspec magic not supported by --follow: 'glob', 'icase', 'attr' or 'exclude'"
            ));
        }
        if follows && pathspec.single_path().is_none() {
            return Err(fatal!("--follow requires exactly one pathspec"));
        }
        if !options.line_ranges.is_empty() && !paths.is_empty() {
            return Err(fatal!("-L<range>:<file> cannot be used with pathspec"));
        }
        let colours = options.diff.is_coloured.then(|| crate::graph::lane_colours(&repo.config));
        let graph = options.draws.then(|| Graph::new(colours.unwrap_or_default()));
        for name in &options.sought {
            options
                .diff
                .objects
                .push(crate::resolve(repo, name)?.ok_or_else(|| fatal!("unable to resolve '{name}'"))?);
        }
        let differ = Differ::new(Some(repo), &repo.config, options.diff)?;
        let mut pretty = Pretty::new(repo, options.pretty, mailmap)?;
        (pretty.palette, pretty.abbreviation) = (differ.palette.clone(), differ.options.abbreviation);
        pretty.maps_people = options.maps_people;
        Ok(Self {
            pretty,
            differ,
            has_output: false,
            repo,
            mailmap,
            walk: options.walk,
            page: Page { out: Output::stdout(), graph },
            selecting: if follows { Pathspec::default() } else { pathspec.clone() },
            shown: if options.full_diff { Pathspec::default() } else { pathspec },
            follows,
            line_ranges: options.line_ranges,
            merges: options.merges.unwrap_or(MergeDiff::Off),
            diffs_only_merges: options.implies_patches == Some(false),
            diffs_roots: options.diffs_roots,
            needs_changes: options.needs_changes,
            decorates: options.decorates,
            shows_source: options.shows_source,
            shows_boundary: options.shows_boundary,
            is_at_boundary: false,
            is_at_margin: true,
            outcome: Outcome::default(),
        })
    }

    /// The exit status, for `--exit-code` and `--check`.
    pub fn status(&self) -> u8 {
        self.outcome.status()
    }

    /// The commits that this log is about.
    pub fn walk(&self, tips: &[Tip]) -> Result<Walk<'a>> {
        Walk::new(self.repo, tips, self.selecting.clone(), self.walk.clone(), self.mailmap)
    }

    /// Shows the commits that `tips` lead to.
    pub fn run(&mut self, tips: &[Tip]) -> Result<()> {
        if !self.line_ranges.is_empty() {
            return self.trace_lines(tips);
        }
        let mut walk = self.walk(tips)?;
        let mut boundary = Vec::new();
        while let Some(visit) = walk.next_commit()? {
            if self.shows_boundary {
                boundary.retain(|&id| id != visit.id);
                for &parent in &visit.parents {
                    boundary.extend((!boundary.contains(&parent)).then_some(parent));
                }
            }
            if let Some(graph) = &mut self.page.graph {
                let mut parents = Vec::new();
                for &parent in visit.parents.iter().take(if self.walk.first_parent { 1 } else { usize::MAX })
                {
                    parents.extend((self.shows_boundary || walk.shows(parent)?).then_some(parent));
                }
                graph.advance(
                    visit.id,
                    parents,
                    self.pretty.mark(&visit).filter(|&mark| mark != b'+').unwrap_or(b'*'),
                );
            }
            if !self.show(&visit, &walk)? {
                walk.refund();
            }
        }
        self.show_boundary(boundary, &walk)
    }

    /// Shows the parents that were not shown themselves, each after any children that it has among them.
    fn show_boundary(&mut self, mut ids: Vec<ObjectId>, walk: &Walk) -> Result<()> {
        let mut commits = ids.iter().map(|&id| self.repo.objects.commit(id)).collect::<Result<Vec<_>>>()?;
        self.is_at_boundary = true;
        while let Some(at) =
            ids.iter().rposition(|id| commits.iter().all(|other| !other.parents.contains(id)))
        {
            let (id, commit) = (ids.remove(at), commits.remove(at));
            if let Some(graph) = &mut self.page.graph {
                graph.advance(
                    id,
                    commit.parents.iter().copied().filter(|id| ids.contains(id)).collect(),
                    b'o',
                );
            }
            self.show(&Visit::of(&commit), walk)?;
        }
        self.is_at_boundary = false;
        Ok(())
    }

    /// Shows the commits that touch the lines of `-L`. Every commit moves them, even one that is not to be
    /// shown.
    fn trace_lines(&mut self, tips: &[Tip]) -> Result<()> {
        let mut tracker = LineTracker::new(self.repo, &self.differ, &self.line_ranges, tips)?;
        let mut walk = self.walk(tips)?;
        while let Some(visit) =
            walk.next_commit_that(|ancestry, id, parents| tracker.visit(&self.differ, ancestry, id, parents))?
        {
            let mut text = vec![b'\n'];
            for LineChange { change, ranges, edits } in
                tracker.touches.iter().filter(|_| visit.parents.len() < 2)
            {
                self.differ.write_ranges(&mut text, change, ranges, edits)?;
            }
            self.describe(&visit, None)?;
            if self.differ.options.formats.patch {
                self.page.emit(&text)?;
            }
        }
        Ok(())
    }

    /// Shows one commit, unless none of its changes was asked for, and returns whether it did.
    fn show(&mut self, visit: &Visit, walk: &Walk) -> Result<bool> {
        let is_selective = self.follows || self.needs_changes || self.differ.options.is_selective();
        let wants_changes =
            is_selective || self.differ.options.formats.any() || self.differ.options.exit_code;
        let tree = |id| walk.ancestry.node(id).map(|node| node.tree);
        let parents =
            if self.shown.is_empty() { &walk.ancestry.node(visit.id)?.parents } else { &visit.parents };
        let mut is_shown = false;
        match (&parents[..], self.merges) {
            _ if !wants_changes || parents.len() < 2 && self.diffs_only_merges => {}
            ([], _) if !self.diffs_roots => {}
            ([], _) => is_shown = self.show_changes(visit, None, (EMPTY_TREE, tree(visit.id)?))?,
            ([parent], _) | ([parent, ..], MergeDiff::FirstParent) => {
                is_shown = self.show_changes(visit, None, (tree(*parent)?, tree(visit.id)?))?;
            }
            (_, MergeDiff::Off) => {}
            (_, MergeDiff::Separate) => {
                for &parent in parents {
                    is_shown |= self.show_changes(visit, Some(parent), (tree(parent)?, tree(visit.id)?))?;
                }
            }
            _ => {
                let changes = parents.iter().map(|&parent| self.changes((tree(parent)?, tree(visit.id)?)));
                let changes = changes.collect::<Result<Vec<_>>>()?;
                self.show_merge(visit, &changes)?;
                is_shown = true;
            }
        }
        if !is_shown && !is_selective {
            self.describe(visit, None)?;
        }
        Ok(is_shown || !is_selective)
    }

    fn changes(&mut self, (old, new): (ObjectId, ObjectId)) -> Result<Vec<Change>> {
        let changes = compare::trees(self.repo, old, new, &self.shown)?;
        if self.follows
            && let [Change { status: Status::Added, new: file, .. }] = &changes[..]
        {
            // The file may come from any other, whether that one changed or not.
            let mut all = compare::trees(self.repo, old, new, &Pathspec::default())?;
            all.retain(|change| change.status == Status::Deleted || *change.path() == file.path);
            let mut kept = compare::files(self.repo, old, &Pathspec::default())?;
            kept.retain(|other| all.binary_search_by_key(&&other.path, Change::path).is_err());
            let renames = Renames { detection: Detection::Copies, limit: 0, ..self.differ.options.renames };
            let mut found = renames.find(Some(self.repo), all, &kept)?;
            found.retain(|change| change.status.relation().is_some());
            if let Some(change) = found.first() {
                self.shown = Pathspec::literal(&change.old.path);
                return self.differ.select(found);
            }
        }
        self.differ.refine_since(changes, old, &self.shown)
    }

    fn show_changes(
        &mut self,
        visit: &Visit,
        from: Option<ObjectId>,
        trees: (ObjectId, ObjectId),
    ) -> Result<bool> {
        let changes = self.changes(trees)?;
        if changes.is_empty() {
            return Ok(false);
        }
        self.describe(visit, from)?;
        let formats = self.differ.options.formats;
        if formats.any() && self.pretty.format != Format::Oneline && !self.pretty.format.is_empty() {
            self.page.emit(if formats.patch && formats.stat { b"---\n" } else { b"\n" })?;
        }
        let outcome = self.differ.write(&mut self.page, &changes)?;
        self.outcome.has_changes |= outcome.has_changes;
        self.outcome.has_errors |= outcome.has_errors;
        Ok(true)
    }

    fn show_merge(&mut self, visit: &Visit, changes: &[Vec<Change>]) -> Result<()> {
        self.describe(visit, None)?;
        if self.differ.options.formats.any() && !self.pretty.format.is_empty() {
            self.page.emit(&[self.differ.terminator()])?;
        }
        self.differ.write_merge(
            &mut self.page,
            &changes[0],
            &MergedFile::common_to(changes),
            self.merges == MergeDiff::Dense,
        )
    }

    /// Writes a commit's first line and description. Its changes will be `from` one of several parents.
    fn describe(&mut self, visit: &Visit, from: Option<ObjectId>) -> Result<()> {
        let (mut text, terminator) = (Vec::new(), self.differ.terminator());
        if std::mem::replace(&mut self.has_output, true) && !self.pretty.format.is_terminated() {
            if self.is_at_margin && terminator == b'\n' {
                self.page.start_line(&mut text);
            }
            text.push(terminator);
        }
        self.page.start_commit(&mut text);
        let message = match (&self.pretty.format, &visit.reflog) {
            (Format::Oneline, Some(step)) => {
                [self.pretty.selector(&step.name, step).as_bytes(), b": ", &step.entry.message].concat()
            }
            _ => self.pretty.describe(visit)?,
        };
        match self.pretty.format {
            Format::Template { .. } => {}
            Format::Email(_) => {
                put!(&mut text, "From ", visit.id, " Mon Sep 17 00:00:00 2001\n");
                self.page.start_line(&mut text);
            }
            _ => self.heading(&mut text, visit, from)?,
        }
        self.page.add_message(&mut text, &message);
        self.is_at_margin = message.ends_with(b"\n");
        if self.pretty.format.is_terminated() && !self.pretty.format.is_empty() {
            if self.is_at_margin {
                self.page.start_line(&mut text);
            }
            text.push(terminator);
        }
        self.page.out.emit(&text)
    }

    fn heading(&mut self, text: &mut Vec<u8>, visit: &Visit, from: Option<ObjectId>) -> Result<()> {
        let (pretty, is_oneline) = (&self.pretty, self.pretty.format == Format::Oneline);
        put!(text, pretty.palette.commit, if is_oneline { "" } else { "commit " });
        let mark = if self.is_at_boundary { Some(b'-') } else { pretty.mark(visit) };
        if let Some(mark) = mark.filter(|_| self.page.graph.is_none()) {
            put!(text, mark, " ");
        }
        put!(text, pretty.heading_id(visit.id)?);
        for &parent in visit.parents.iter().filter(|_| pretty.options.shows_parents) {
            put!(text, " ", pretty.heading_id(parent)?);
        }
        if let Some(parent) = from {
            put!(text, " (from ", pretty.heading_id(parent)?, ")");
        }
        put!(text, pretty.palette.reset);
        if let Some(source) = visit.source.as_ref().filter(|_| self.shows_source) {
            put!(text, "\t", source);
        }
        if self.decorates {
            pretty.decorations()?.write(text, visit.id, &PARENTHESES, &pretty.palette);
        }
        if is_oneline {
            text.push(b' ');
            return Ok(());
        }
        text.push(b'\n');
        self.page.start_line(text);
        if let Some(step) = &visit.reflog {
            put!(
                text,
                "Reflog: ",
                pretty.selector(&step.name, step),
                " (",
                step.entry.signature.identity(),
                ")\n"
            );
            put!(text, "Reflog message: ", step.entry.message, "\n");
        }
        Ok(())
    }
}
