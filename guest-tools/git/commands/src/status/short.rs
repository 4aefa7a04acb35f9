//! The formats with a line for each path: short, and both versions of porcelain.

use std::collections::BTreeMap;

use git_diff::{Change, put};
use git_repo::{BString, Mode, NULL_ID, Result};

use super::Format;
use super::report::{
    CHANGED, Conflict, LOCAL_BRANCH, NO_BRANCH, REMOTE_BRANCH, Report, STAGED, UNMERGED, UNTRACKED, Unstaged,
};

/// The status of one tracked path.
#[derive(Default)]
struct Row<'a> {
    staged: Option<&'a Change>,
    unstaged: Option<&'a Unstaged>,
    conflict: Option<&'a Conflict<'a>>,
}

impl Row<'_> {
    fn changes(&self) -> [Option<&Change>; 2] {
        [self.staged, self.unstaged.map(|item| &item.change)]
    }

    /// The rename or copy that led to this path.
    fn origin(&self) -> Option<&Change> {
        self.changes().into_iter().flatten().find(|change| change.status.relation().is_some())
    }
}

impl Report<'_> {
    fn rows(&self) -> BTreeMap<&BString, Row<'_>> {
        let mut rows = BTreeMap::<_, Row>::new();
        self.staged.iter().for_each(|change| rows.entry(change.path()).or_default().staged = Some(change));
        self.unstaged
            .iter()
            .for_each(|item| rows.entry(item.change.path()).or_default().unstaged = Some(item));
        self.conflicts
            .iter()
            .for_each(|conflict| rows.entry(conflict.path()).or_default().conflict = Some(conflict));
        rows
    }

    fn end(&self) -> u8 {
        if self.options.nul { 0 } else { b'\n' }
    }

    fn put_untracked(&self, out: &mut Vec<u8>, signs: [&str; 2]) {
        let Some(found) = &self.found else { return };
        for (sign, paths) in signs.into_iter().zip([&found.untracked, &found.ignored]) {
            paths
                .iter()
                .for_each(|path| put!(out, self.paint(UNTRACKED, sign), " ", self.show(path), self.end()));
        }
    }

    pub(super) fn short(&self) -> Result<Vec<u8>> {
        let mut out = Vec::new();
        if self.options.shows_branch(self.repo)? {
            self.put_branch_line(&mut out);
        }
        for (path, row) in self.rows() {
            let unstaged = row.unstaged.map(|item| match item.submodule {
                _ if self.options.format != Some(Format::Short) || item.has_new_commits() => {
                    item.change.status.letter()
                }
                submodule if submodule.modified => b'm',
                submodule if submodule.untracked => b'?',
                _ => item.change.status.letter(),
            });
            let letter = |colour, letter: Option<u8>| {
                letter.map_or(b" ".into(), |letter| self.paint(colour, [letter]))
            };
            match row.conflict {
                Some(conflict) => put!(&mut out, self.paint(UNMERGED, conflict.kind().0)),
                None => put!(
                    &mut out,
                    letter(STAGED, row.staged.map(|change| change.status.letter())),
                    letter(CHANGED, unstaged)
                ),
            }
            match row.origin().map(|change| self.show(&change.old.path)) {
                Some(from) if self.options.nul => put!(&mut out, " ", path, 0u8, from, 0u8),
                Some(from) => put!(&mut out, " ", from, " -> ", self.show(path), "\n"),
                None => put!(&mut out, " ", self.show(path), self.end()),
            }
        }
        self.put_untracked(&mut out, ["??", "!!"]);
        Ok(out)
    }

    fn put_branch_line(&self, out: &mut Vec<u8>) {
        put!(out, "## ", if self.is_initial { "No commits yet on " } else { "" });
        put!(
            out,
            self.head.short_name().map_or_else(
                || self.paint(NO_BRANCH, "HEAD (no branch)"),
                |name| self.paint(LOCAL_BRANCH, name)
            )
        );
        if let Some(divergence) = &self.divergence {
            put!(out, "...", self.paint(REMOTE_BRANCH, &divergence.upstream));
            if divergence.distance != Some((0, 0)) {
                put!(
                    out,
                    " [",
                    if self.hides_distance() { "different".into() } else { divergence.brief() },
                    "]"
                );
            }
        }
        out.push(self.end());
    }

    pub(super) fn porcelain_v2(&self) -> Result<Vec<u8>> {
        let (mut out, end) = (Vec::new(), self.end());
        if self.options.shows_branch(self.repo)? {
            put!(
                &mut out,
                "# branch.oid ",
                self.head.id.map_or("(initial)".into(), |id| id.to_string()),
                end
            );
            put!(&mut out, "# branch.head ", self.head.short_name().unwrap_or("(detached)".into()), end);
            if let Some(divergence) = &self.divergence {
                put!(&mut out, "# branch.upstream ", divergence.upstream, end);
                if self.hides_distance() {
                    put!(&mut out, "# branch.ab +? -?", end);
                } else if let Some((ahead, behind)) = divergence.distance {
                    put!(&mut out, "# branch.ab +", ahead, " -", behind, end);
                }
            }
        }
        if let count @ 1.. = self.stash_count()? {
            put!(&mut out, "# stash ", count, end);
        }
        self.rows().iter().for_each(|(path, row)| self.put_changed(&mut out, path, row));
        for conflict in &self.conflicts {
            let entry = |stage| conflict.stages.iter().find(|entry| entry.stage == stage);
            let [(m1, h1), (m2, h2), (m3, h3)] =
                [1, 2, 3].map(|stage| entry(stage).map_or((Mode::NONE, NULL_ID), |entry| entry.version()));
            let kind = if [m1, m2, m3].contains(&Mode::SUBMODULE) { "S..." } else { "N..." };
            put!(
                &mut out,
                format_args!(
                    "u {} {kind} {m1} {m2} {m3} {} {h1} {h2} {h3} ",
                    conflict.kind().0,
                    conflict.mode
                )
            );
            put!(&mut out, self.show(conflict.path()), end);
        }
        self.put_untracked(&mut out, ["?", "!"]);
        Ok(out)
    }

    fn put_changed(&self, out: &mut Vec<u8>, path: &[u8], row: &Row) {
        let (head, index, file) = match row.changes() {
            [Some(staged), Some(unstaged)] => (&staged.old, &staged.new, &unstaged.new),
            [Some(staged), None] => (&staged.old, &staged.new, &staged.new),
            [None, Some(unstaged)] => (&unstaged.old, &unstaged.old, &unstaged.new),
            [None, None] => return,
        };
        let letters = row.changes().map(|change| change.map_or(b'.', |change| change.status.letter()));
        put!(out, if row.origin().is_some() { "2 " } else { "1 " }, letters);
        put!(out, if [head.mode, index.mode, file.mode].contains(&Mode::SUBMODULE) { " S" } else { " N" });
        let facts = row
            .unstaged
            .map(|item| [item.has_new_commits(), item.submodule.modified, item.submodule.untracked]);
        out.extend(
            facts
                .unwrap_or_default()
                .iter()
                .zip(*b"CMU")
                .map(|(&holds, letter)| if holds { letter } else { b'.' }),
        );
        put!(out, format_args!(" {} {} {} {} {} ", head.mode, index.mode, file.mode, head.id, index.id));
        match row.origin().and_then(|change| Some((change, change.status.relation()?.1 as usize))) {
            Some((change, similarity)) => {
                let tab = if self.options.nul { 0 } else { b'\t' };
                put!(
                    out,
                    change.status.letter(),
                    similarity,
                    " ",
                    self.show(path),
                    tab,
                    self.show(&change.old.path)
                );
            }
            None => put!(out, self.show(path)),
        }
        out.push(self.end());
    }
}
