//! The formats with a line for each file.

use git_repo::{Mode, NULL_ID, Result, process};

use super::{Amount, FileStat, Shares, abbreviate_rename, write_totals};
use crate::text::Texts;
use crate::{Change, Differ, Listing, Origin, Status, Version, put};

impl Differ<'_> {
    /// Writes a line of `--raw`, `--name-status` or `--name-only`.
    pub(super) fn list(&self, out: &mut Vec<u8>, change: &Change) -> Result<()> {
        let Change { status, old, new } = change;
        if self.options.formats.only == Some(Listing::Names) {
            self.name(out, &new.path, b'\n');
            return Ok(());
        }
        if self.options.formats.raw {
            put!(out, ":", old.mode, " ", new.mode, " ", self.raw_id(old)?, " ", self.raw_id(new)?, " ");
        }
        let score = status.relation().map(|(_, percent)| percent);
        put!(
            out,
            status.letter(),
            score.or(status.dissimilarity()).map(|percent| format!("{percent:03}")).unwrap_or_default(),
            if self.options.nul { "\0" } else { "\t" }
        );
        if score.is_some() {
            self.name(out, &old.path, b'\t');
        }
        self.name(out, if score.is_none() && old.exists() { &old.path } else { &new.path }, b'\n');
        Ok(())
    }

    pub(super) fn raw_id(&self, version: &Version) -> Result<String> {
        let id = if matches!(version.origin, Origin::Objects) { version.id } else { NULL_ID };
        let text = if self.options.lists_full_ids { id.to_string() } else { self.abbreviate(id)? };
        let wants_dots = || process::variable("GIT_PRINT_SHA1_ELLIPSIS").is_some_and(|value| value == "yes");
        Ok(if text.len() < 37 && wants_dots() { text + "..." } else { text })
    }

    pub(super) fn name(&self, out: &mut Vec<u8>, path: &[u8], end: u8) {
        let path = self.relative(path);
        if self.options.nul { put!(out, path, "\0") } else { put!(out, self.quote(path), end) }
    }

    fn both_names(&self, change: &Change) -> Vec<u8> {
        let [old, new] = [&change.old, &change.new].map(|side| self.relative(&side.path));
        match (self.quote(old), self.quote(new)) {
            (_, quoted) if old == new => quoted.into(),
            (a, b) if a == old && b == new => abbreviate_rename(old, new),
            (a, b) => [&a, &b" => "[..], &b].concat(),
        }
    }

    /// How much changed, unless all of that is overlooked.
    pub(super) fn amount(&self, change: &Change) -> Result<Option<Amount>> {
        if change.status == Status::Unmerged {
            return Ok(Some(Amount::Unmerged));
        }
        let (pair, is_same) = (self.load(change, false)?, change.old.has_content_of(&change.new));
        if pair.is_binary {
            return Ok(Some(if is_same {
                Amount::Bytes(0, 0)
            } else {
                Amount::Bytes(pair.old.len(), pair.new.len())
            }));
        }
        let compare = || {
            Texts::compare(&pair.old, &pair.new, &self.comparison(change, &pair.driver), &self.options.layout)
        };
        let (added, removed) = if is_same { (0, 0) } else { compare().count() };
        let is_overlooked =
            added + removed == 0 && change.status == Status::Modified && change.old.mode == change.new.mode;
        Ok((!is_overlooked).then_some(Amount::Lines { added, removed }))
    }

    pub(super) fn has_statistics(&self) -> bool {
        let formats = self.options.formats;
        formats.numstat
            || formats.stat
            || formats.shortstat
            || formats.dirstat.is_some_and(Shares::counts_lines)
    }

    /// Writes `--numstat`, `--stat`, `--shortstat` and `--summary`, as far as they were asked for.
    pub(super) fn statistics(&self, out: &mut Vec<u8>, changes: &[Change], margin: usize) -> Result<()> {
        let (formats, mut files) = (self.options.formats, Vec::new());
        for change in changes.iter().filter(|_| self.has_statistics()) {
            let Some(amount) = self.amount(change)? else { continue };
            let mut name = self.both_names(change);
            if formats.numstat {
                amount.write_columns(out);
                match (self.options.nul, change.old.path == change.new.path) {
                    (false, _) => put!(out, name, "\n"),
                    (true, true) => self.name(out, change.path(), 0),
                    (true, false) => put!(
                        out,
                        "\0",
                        self.relative(&change.old.path),
                        "\0",
                        self.relative(&change.new.path),
                        "\0"
                    ),
                }
            }
            if let Some(note) = remark(change).filter(|_| self.options.is_compact) {
                put!(&mut name, " (", note, ")");
            }
            files.push(FileStat { name, amount });
        }
        if formats.stat && !files.is_empty() {
            self.options.stat.write(out, &files, process::columns().saturating_sub(margin), &self.palette);
        }
        if formats.shortstat && !files.is_empty() {
            write_totals(out, &files);
        }
        formats.dirstat.map(|shares| self.write_shares(out, changes, shares)).transpose()?;
        changes.iter().filter(|_| formats.summary).for_each(|change| self.summary(out, change));
        Ok(())
    }

    fn summary(&self, out: &mut Vec<u8>, change: &Change) {
        let Change { status, old, new } = change;
        let name = self.quote(change.path());
        match (status, status.relation()) {
            (Status::Added, _) => put!(out, " create mode ", new.mode, " ", name, "\n"),
            (Status::Deleted, _) => put!(out, " delete mode ", old.mode, " ", name, "\n"),
            (Status::Rewritten(score), _) => {
                put!(out, " rewrite ", name, format_args!(" ({}%)\n", score.percent()))
            }
            (_, Some((word, percent))) => {
                put!(out, " ", word, " ", self.both_names(change), format_args!(" ({percent}%)\n"))
            }
            _ => {}
        }
        if old.exists() && new.exists() && old.mode != new.mode {
            put!(out, " mode change ", old.mode, " => ", new.mode);
            if status.relation().is_some() || status.dissimilarity().is_some() {
                put!(out, "\n")
            } else {
                put!(out, " ", name, "\n")
            }
        }
    }
}

/// What `--compact-summary` says of a change.
fn remark(change: &Change) -> Option<&'static str> {
    Some(match (change.old.mode, change.new.mode) {
        (old, new) if old == new || change.status == Status::Unmerged => return None,
        (Mode::NONE, Mode::LINK) => "new +l",
        (Mode::NONE, Mode::EXECUTABLE) => "new +x",
        (Mode::NONE, _) => "new",
        (_, Mode::NONE) => "gone",
        (Mode::LINK, _) => "mode -l",
        (_, Mode::LINK) => "mode +l",
        (Mode::FILE, Mode::EXECUTABLE) => "mode +x",
        (Mode::EXECUTABLE, Mode::FILE) => "mode -x",
        _ => return None,
    })
}
