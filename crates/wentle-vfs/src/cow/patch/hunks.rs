//! The hunks of a unified diff.

use std::io::{self, Write};

use memchr::{memchr_iter, memrchr_iter};

use crate::cow::text::{self, count_lines};

const CONTEXT: usize = 3;

pub(super) fn write(output: &mut impl Write, old: &[u8], new: &[u8]) -> io::Result<()> {
    // How far each text has been counted, in bytes and in lines.
    let mut counted = [(0, 0); 2];
    for hunk in
        text::edits(old, new).chunk_by(|a, b| count_lines(&old[a.old.end..b.old.start]) <= 2 * CONTEXT)
    {
        let (first, last) = (&hunk[0], &hunk[hunk.len() - 1]);
        let (before, after) = (&old[..first.old.start], &old[last.old.end..]);
        let leading = before.len() - memrchr_iter(b'\n', before).nth(CONTEXT).map_or(0, |at| at + 1);
        let trailing = memchr_iter(b'\n', after).nth(CONTEXT - 1).map_or(after.len(), |at| at + 1);
        let old_span = first.old.start - leading..last.old.end + trailing;
        let new_span = first.new.start - leading..last.new.end + trailing;

        output.write_all(b"@@")?;
        for ((sign, text, span), (bytes, lines)) in
            [('-', old, &old_span), ('+', new, &new_span)].into_iter().zip(&mut counted)
        {
            (*lines, *bytes) = (*lines + count_lines(&text[*bytes..span.start]), span.start);
            match count_lines(&text[span.clone()]) {
                0 => write!(output, " {sign}{lines},0")?,
                1 => write!(output, " {sign}{}", *lines + 1)?,
                len => write!(output, " {sign}{},{len}", *lines + 1)?,
            }
        }
        output.write_all(b" @@\n")?;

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

fn write_lines(output: &mut impl Write, marker: &[u8], lines: &[u8]) -> io::Result<()> {
    for line in text::lines(lines) {
        output.write_all(marker)?;
        output.write_all(line)?;
        if !line.ends_with(b"\n") {
            output.write_all(b"\n\\ No newline at end of file\n")?;
        }
    }
    Ok(())
}
