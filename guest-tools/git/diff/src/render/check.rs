//! `--check`: reports the white space errors and conflict markers that a change adds.

use git_repo::Result;

use super::lines::LineWriter;
use crate::text::{Comparison, blank_lines_added_at_end, is_space, lines};
use crate::{Change, Differ, Status, put};

fn is_conflict_marker(line: &[u8]) -> bool {
    line.split_at_checked(7).is_some_and(|(marker, rest)| {
        b"<=>|".iter().any(|&symbol| marker == [symbol; 7]) && rest.first().is_none_or(is_space)
    })
}

impl Differ<'_> {
    /// Returns whether there was anything to report.
    pub(super) fn check(&self, out: &mut Vec<u8>, change: &Change) -> Result<bool> {
        if change.status == Status::Unmerged {
            return Ok(false);
        }
        let pair = self.load(change, false)?;
        if pair.driver.is_binary(&pair.new) {
            return Ok(false);
        }
        let (path, rule, start) =
            (self.relative(change.path()), self.whitespace_rule(change.path()), out.len());
        let new = lines(&pair.new);
        let edits =
            Comparison { ignore_indentation: true, ..Comparison::default() }.edits(&lines(&pair.old), &new);
        for at in edits.into_iter().flat_map(|edit| edit.new) {
            if is_conflict_marker(new[at]) {
                put!(out, path, ":", (at + 1), ": leftover conflict marker\n");
            }
            let faults = rule.check(new[at]);
            if faults.any() {
                put!(out, path, format_args!(":{}: {faults}.\n", at + 1));
                LineWriter { palette: &self.palette, rule, blank_end: None, trims_empty_context: false }
                    .added(out, new[at]);
            }
        }
        if let Some((_, at)) = blank_lines_added_at_end(&pair.old, &pair.new).filter(|_| rule.blank_at_end) {
            put!(out, path, ":", (at + 1), ": new blank line at EOF.\n");
        }
        Ok(out.len() > start)
    }
}
