//! Writes a change as far as it concerns some ranges of lines, for `log -L`.

use std::ops::Range;

use git_repo::Result;

use crate::text::{Edit, chomp, lines};
use crate::{Change, Differ, put};

impl Differ<'_> {
    /// Writes a hunk for each of the new file's `ranges` that has some of the `edits`, with all of its lines.
    pub fn write_ranges(
        &self,
        out: &mut Vec<u8>,
        change: &Change,
        ranges: &[Range<usize>],
        edits: &[Edit],
    ) -> Result<()> {
        let (palette, contents) = (&self.palette, (change.old.read(self.repo)?, change.new.read(self.repo)?));
        let (meta, reset, old, new) = (&palette.meta, &palette.reset, lines(&contents.0), lines(&contents.1));
        put!(out, meta, "diff --git a/", change.old.path, " b/", change.new.path, reset, "\n", meta);
        if change.old.exists() {
            put!(out, "--- a/", change.old.path)
        } else {
            put!(out, "--- /dev/null")
        }
        put!(out, reset, "\n", meta, "+++ b/", change.new.path, reset, "\n");
        let write = |out: &mut Vec<u8>, colour: &str, sign: &str, lines: &[&[u8]]| {
            for line in lines {
                put!(out, colour, sign, chomp(line), reset, "\n");
                put!(out, if line.ends_with(b"\n") { "" } else { "\\ No newline at end of file\n" });
            }
        };
        for range in ranges {
            let within: Vec<_> = edits
                .iter()
                .filter(|edit| edit.new.start < range.end && range.start < edit.new.end)
                .collect();
            let Some((first, last)) = within.first().zip(within.last()) else { continue };
            let start = first.old.start.saturating_sub(first.new.start.saturating_sub(range.start));
            let end = last.old.end + range.end.saturating_sub(last.new.end);
            put!(out, palette.fragment, "@@ -", (start + usize::from(end > 0)), ",", (end - start));
            put!(out, " +", (range.start + 1), ",", range.len(), " @@", reset, "\n");
            let mut done = range.start;
            for edit in within {
                let added = edit.new.start.max(done)..edit.new.end.min(range.end);
                write(out, &palette.context, " ", &new[done..added.start]);
                write(out, &palette.old, "-", &old[edit.old.clone()]);
                done = added.end;
                write(out, &palette.new, "+", &new[added]);
            }
            write(out, &palette.context, " ", &new[done..range.end]);
        }
        Ok(())
    }
}
