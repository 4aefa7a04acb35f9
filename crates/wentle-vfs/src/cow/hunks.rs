//! The hunks of a unified diff.

use std::io::{self, Write};
use std::ops::Range;

use imara_diff::Algorithm;
use imara_diff::intern::Interner;

const CONTEXT: usize = 3;

/// Lines `old` of one text become lines `new` of the other.
struct Edit {
    old: Range<usize>,
    new: Range<usize>,
}

pub(super) fn write(output: &mut impl Write, old: &[u8], new: &[u8]) -> io::Result<()> {
    let [old, new] = [old, new].map(|text| text.split_inclusive(|&byte| byte == b'\n').collect::<Vec<_>>());
    for hunk in edits(&old, &new).chunk_by(|a, b| b.old.start - a.old.end <= 2 * CONTEXT) {
        let (first, last) = (&hunk[0], &hunk[hunk.len() - 1]);
        let (leading, trailing) = (first.old.start.min(CONTEXT), (old.len() - last.old.end).min(CONTEXT));
        let old_span = first.old.start - leading..last.old.end + trailing;
        let new_span = first.new.start - leading..last.new.end + trailing;
        writeln!(output, "@@ -{} +{} @@", label(&old_span), label(&new_span))?;
        let mut next = old_span.start;
        for edit in hunk {
            write_lines(output, b" ", &old[next..edit.old.start])?;
            write_lines(output, b"-", &old[edit.old.clone()])?;
            write_lines(output, b"+", &new[edit.new.clone()])?;
            next = edit.old.end;
        }
        write_lines(output, b" ", &old[next..old_span.end])?;
    }
    Ok(())
}

fn edits<'a>(old: &[&'a [u8]], new: &[&'a [u8]]) -> Vec<Edit> {
    let mut interner = Interner::new(old.len());
    let [old, new] =
        [old, new].map(|lines| lines.iter().map(|&line| interner.intern(line)).collect::<Vec<_>>());
    let mut edits = Vec::new();
    let widen = |range: Range<u32>| range.start as usize..range.end as usize;
    // This variant gives up on the shortest script rather than take quadratic time.
    imara_diff::diff_with_tokens(Algorithm::Myers, &old, &new, interner.num_tokens(), |old, new| {
        edits.push(Edit { old: widen(old), new: widen(new) });
    });
    edits
}

fn label(span: &Range<usize>) -> String {
    match span.len() {
        0 => format!("{},0", span.start),
        1 => format!("{}", span.start + 1),
        len => format!("{},{len}", span.start + 1),
    }
}

fn write_lines(output: &mut impl Write, marker: &[u8], lines: &[&[u8]]) -> io::Result<()> {
    for line in lines {
        output.write_all(marker)?;
        output.write_all(line)?;
        if !line.ends_with(b"\n") {
            output.write_all(b"\n\\ No newline at end of file\n")?;
        }
    }
    Ok(())
}
