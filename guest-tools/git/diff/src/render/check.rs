//! `--check`: reports the white space errors and conflict markers that a change adds.

use git_repo::Result;

use crate::text::{Comparison, blank_lines_added_at_end, is_space, lines};
use crate::{Change, Differ, Status, put};

fn is_conflict_marker(line: &[u8], size: usize) -> bool {
    line.split_at_checked(size).is_some_and(|(marker, rest)| {
        b"<=>|".iter().any(|symbol| marker.iter().all(|byte| byte == symbol))
            && rest.first().is_none_or(is_space)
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
        let attributes = self.attributes(change.path());
        let size =
            attributes.get("conflict-marker-size").value().and_then(|size| size.to_string().parse().ok());
        let edits =
            Comparison { ignore_indentation: true, ..Comparison::default() }.edits(&lines(&pair.old), &new);
        for at in edits.into_iter().flat_map(|edit| edit.new) {
            if is_conflict_marker(new[at], size.filter(|&size| size > 0).unwrap_or(7)) {
                put!(out, path, ":", (at + 1), ": leftover conflict marker\n");
            }
            let faults = rule.check(new[at]);
            if faults.any() {
                put!(out, path, format_args!(":{}: {faults}.\n", at + 1));
                self.line_writer(rule, None).checked(out, &self.palette.new, "+", new[at]);
            }
        }
        if let Some((_, at)) = blank_lines_added_at_end(&pair.old, &pair.new).filter(|_| rule.blank_at_end) {
            put!(out, path, ":", (at + 1), ": new blank line at EOF.\n");
        }
        Ok(out.len() > start)
    }
}
