//! Writes one file's patch.

use git_repo::{BString, ByteSlice, Result};

use super::lines::LineWriter;
use super::words::WordWriter;
use crate::patch::write_literal;
use crate::text::{Texts, WhitespaceRule, blank_lines_added_at_end};
use crate::{Change, Differ, Status, Version, put};

impl Differ<'_> {
    pub(super) fn patch(&self, out: &mut Vec<u8>, change: &Change) -> Result<()> {
        let Change { status, old, new } = change;
        match status {
            Status::Unmerged => put!(out, "* Unmerged path ", self.relative(change.path()), "\n"),
            // No patch can turn a file into a link, so one is deleted and the other created.
            Status::TypeChanged => {
                self.file_patch(
                    out,
                    &Change { status: Status::Deleted, old: old.clone(), new: Version::absent(&old.path) },
                )?;
                self.file_patch(
                    out,
                    &Change { status: Status::Added, old: Version::absent(&new.path), new: new.clone() },
                )?;
            }
            _ => self.file_patch(out, change)?,
        }
        Ok(())
    }

    /// A path with the prefix of its side, 0 or 1.
    pub(super) fn label(&self, side: usize, path: &[u8]) -> BString {
        let side = side ^ usize::from(self.options.is_reversed);
        let prefix =
            self.options.prefixes[side].as_ref().map_or(["a/", "b/"][side].as_bytes(), |prefix| prefix);
        let path = self.relative(path);
        self.quote(&[prefix, path.strip_prefix(b"/").unwrap_or(path)].concat())
    }

    pub(super) fn index_id(&self, version: &Version, is_full: bool) -> Result<String> {
        if is_full || self.options.full_index {
            Ok(version.id.to_string())
        } else {
            self.abbreviate(version.id)
        }
    }

    fn file_patch(&self, out: &mut Vec<u8>, change: &Change) -> Result<()> {
        let (options, palette, start) = (&self.options, &self.palette, out.len());
        let (old, new) = (&change.old, &change.new);
        if let Some(repo) = self.repo.filter(|_| options.submodules.is_for(change)) {
            return self.submodule_patch(out, repo, change);
        }
        if old.has_content_of(new) {
            return self.header(out, change, false);
        }
        let pair = self.load(change, true)?;
        self.header(out, change, options.binary && pair.is_binary)?;
        if options.omits_deleted && !new.exists() {
            return Ok(());
        }
        let labels = [(0, old), (1, new)].map(|(side, version)| {
            if version.exists() { self.label(side, &version.path) } else { "/dev/null".into() }
        });
        if pair.is_binary && !options.is_text {
            if options.binary {
                put!(out, "GIT binary patch\n");
                [&pair.new, &pair.old].into_iter().for_each(|content| write_literal(out, content));
            } else {
                put!(out, "Binary files ", labels[0], " and ", labels[1], " differ\n");
            }
            return Ok(());
        }

        let omits_old = options.omits_deleted && change.status.dissimilarity().is_some();
        let before = if omits_old { &[][..] } else { &pair.old };
        let texts =
            Texts::compare(before, &pair.new, &self.comparison(change, &pair.driver), &options.layout);
        let hunks = texts.hunks(&pair.driver.functions);
        if hunks.is_empty() {
            if change.status == Status::Modified && old.mode == new.mode {
                out.truncate(start);
            }
            return Ok(());
        }
        for (sign, label) in ["--- ", "+++ "].into_iter().zip(labels) {
            put!(
                out,
                palette.meta,
                sign,
                label,
                palette.reset,
                if label.contains(&b' ') { "\t\n" } else { "\n" }
            );
        }
        let body = out.len();
        if let Some(style) = options.words {
            let old_driver = self.driver(&old.path)?;
            let patterns = [&options.word_pattern, &old_driver.words, &pair.driver.words, &self.usual_words];
            let writer = WordWriter { style, pattern: patterns.into_iter().flatten().next(), palette };
            hunks.iter().for_each(|hunk| writer.hunk(out, &texts, hunk));
        } else {
            let rule = self.whitespace_rule(change.path());
            let marks_end = options.is_coloured && rule.blank_at_end;
            let blank_end = marks_end.then(|| blank_lines_added_at_end(&pair.old, &pair.new)).flatten();
            let writer = self.line_writer(rule, blank_end);
            hunks.iter().for_each(|hunk| writer.hunk(out, &texts, hunk));
        }
        if omits_old && let Some(at) = out[body..].find("-0,0") {
            out[body + at..][..4].copy_from_slice(b"-?,?");
        }
        Ok(())
    }

    pub(super) fn line_writer(
        &self,
        rule: WhitespaceRule,
        blank_end: Option<(usize, usize)>,
    ) -> LineWriter<'_> {
        let crate::Options { trims_empty_context, highlighted, .. } = self.options;
        LineWriter {
            palette: &self.palette,
            rule,
            blank_end,
            trims_empty_context,
            highlighted,
            moves: &self.moves,
        }
    }

    fn header(&self, out: &mut Vec<u8>, change: &Change, full_ids: bool) -> Result<()> {
        let (Change { old, new, .. }, meta, reset) = (change, &self.palette.meta, &self.palette.reset);
        let old_path = if old.exists() { &old.path } else { &new.path };
        put!(
            out,
            meta,
            "diff --git ",
            self.label(0, old_path),
            " ",
            self.label(1, change.path()),
            reset,
            "\n"
        );
        if !old.exists() {
            put!(out, meta, "new file mode ", new.mode, reset, "\n");
        } else if !new.exists() {
            put!(out, meta, "deleted file mode ", old.mode, reset, "\n");
        } else if old.mode != new.mode {
            put!(out, meta, "old mode ", old.mode, reset, "\n", meta, "new mode ", new.mode, reset, "\n");
        }
        self.relation_lines(out, change, full_ids)
    }

    /// The lines of the header that say how the two versions are related, and name them.
    pub(super) fn relation_lines(&self, out: &mut Vec<u8>, change: &Change, full_ids: bool) -> Result<()> {
        let (Change { status, old, new }, meta, reset) = (change, &self.palette.meta, &self.palette.reset);
        if let Some((word, percent)) = status.relation() {
            put!(out, meta, format_args!("similarity index {percent}%"), reset, "\n");
            for (direction, side) in [(" from ", old), (" to ", new)] {
                put!(out, meta, word, direction, self.quote(self.relative(&side.path)), reset, "\n");
            }
        }
        if let Some(percent) = status.dissimilarity() {
            put!(out, meta, format_args!("dissimilarity index {percent}%"), reset, "\n");
        }
        if old.id != new.id {
            put!(out, meta, "index ", self.index_id(old, full_ids)?, "..", self.index_id(new, full_ids)?);
            if old.mode == new.mode {
                put!(out, " ", old.mode);
            }
            put!(out, reset, "\n");
        }
        Ok(())
    }
}
