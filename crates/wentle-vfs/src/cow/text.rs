//! Comparing and merging texts by line.

use std::collections::HashSet;
use std::ops::Range;

use gix_imara_diff::{Algorithm, Diff, Interner};
use memchr::{memchr, memchr_iter, memrchr};

/// Where more lines than this differ, they count as one edit. That bounds a comparison's time and memory.
const MAX_LINES: usize = 500_000;

/// The bytes `old` of one text become the bytes `new` of the other. Both are whole lines.
#[derive(Clone)]
pub(super) struct Edit {
    pub(super) old: Range<usize>,
    pub(super) new: Range<usize>,
}

pub(super) fn is_text(bytes: &[u8]) -> bool {
    memchr(0, bytes).is_none()
}

pub(super) fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    let ends = memchr_iter(b'\n', text).map(|at| at + 1).chain([text.len()]);
    ends.map(move |end| &text[std::mem::replace(&mut start, end)..end]).filter(|line| !line.is_empty())
}

pub(super) fn count_lines(text: &[u8]) -> usize {
    memchr_iter(b'\n', text).count() + usize::from(text.last().is_some_and(|&last| last != b'\n'))
}

/// The edits that turn `old` into `new`, in order.
pub(super) fn edits(old: &[u8], new: &[u8]) -> Vec<Edit> {
    let whole = without_common_ends(old, new);
    let sides =
        [(old, &whole.old), (new, &whole.new)].map(|(text, range)| (&text[range.clone()], range.start));
    if sides.iter().any(|(text, _)| text.is_empty() || count_lines(text) > MAX_LINES) {
        return Vec::from_iter(Some(whole).filter(|_| old != new));
    }
    let mut interner = Interner::new(0);
    let [(before, old_starts), (after, new_starts)] = sides.map(|(text, start)| {
        let (mut tokens, mut starts) = (Vec::new(), vec![start]);
        for line in lines(text) {
            starts.push(starts[tokens.len()] + line.len());
            tokens.push(interner.intern(line));
        }
        (tokens, starts)
    });
    let mut diff = Diff::default();
    // As git's, this gives up on the shortest script rather than take quadratic time.
    diff.compute_with(Algorithm::Myers, &before, &after, interner.num_tokens());
    diff.postprocess_with(&before, &after, gix_imara_diff::NoSliderHeuristic);
    let bytes =
        |lines: Range<u32>, starts: &[usize]| starts[lines.start as usize]..starts[lines.end as usize];
    diff.hunks()
        .map(|it| Edit { old: bytes(it.before, &old_starts), new: bytes(it.after, &new_starts) })
        .collect()
}

/// The lines from the first that differs to the last.
fn without_common_ends(old: &[u8], new: &[u8]) -> Edit {
    const BLOCK: usize = 256;
    let mut same =
        BLOCK * old.chunks_exact(BLOCK).zip(new.chunks_exact(BLOCK)).take_while(|(a, b)| a == b).count();
    same += old[same..].iter().zip(&new[same..]).take_while(|(a, b)| a == b).count();
    let start = memrchr(b'\n', &old[..same]).map_or(0, |at| at + 1);

    let rests = [&old[start..], &new[start..]];
    let [old_blocks, new_blocks] = rests.map(|rest| rest.rchunks_exact(BLOCK));
    let mut same = BLOCK * old_blocks.zip(new_blocks).take_while(|(a, b)| a == b).count();
    let [old_bytes, new_bytes] = rests.map(|rest| rest[..rest.len() - same].iter().rev());
    same += old_bytes.zip(new_bytes).take_while(|(a, b)| a == b).count();
    if !rests.iter().all(|rest| matches!(rest[..rest.len() - same], [] | [.., b'\n'])) {
        same -= memchr(b'\n', &old[old.len() - same..]).map_or(same, |at| at + 1);
    }
    Edit { old: start..old.len() - same, new: start..new.len() - same }
}

/// The lines, other than blank ones, that `new` adds to `old`.
pub(super) fn added_lines<'a>(old: &[u8], new: &'a [u8]) -> HashSet<&'a [u8]> {
    let added = edits(old, new).into_iter().flat_map(|edit| lines(&new[edit.new]));
    added.filter(|line| !line.trim_ascii().is_empty()).take(MAX_LINES).collect()
}

/// How many lines have to be removed and added to turn `old` into `new`.
pub(super) fn distance(old: &[u8], new: &[u8]) -> usize {
    weigh(&edits(old, new), old, new)
}

fn weigh(edits: &[Edit], old: &[u8], new: &[u8]) -> usize {
    edits.iter().map(|edit| count_lines(&old[edit.old.clone()]) + count_lines(&new[edit.new.clone()])).sum()
}

/// Whether `later` can be reached from `base` by way of `earlier`, undoing none of that one's edits.
fn builds_on(base: &[u8], earlier: &[u8], later: &[u8]) -> bool {
    let (first, second) = (edits(base, earlier), edits(earlier, later));
    let is_undone = |made: &Edit| {
        let rest = &second[second.partition_point(|next| next.old.end < made.new.start)..];
        rest.iter().take_while(|next| next.old.start <= made.new.end).any(|next| match made.new.is_empty() {
            // Lines where others were only removed may be those lines, changed.
            true => !next.new.is_empty(),
            false => next.old.start.max(made.new.start) < next.old.end.min(made.new.end),
        })
    };
    !first.iter().any(is_undone)
        && weigh(&first, base, earlier) + weigh(&second, earlier, later) <= distance(base, later)
}

/// Whichever of two texts has all of the other's edits.
fn superset<'a>(base: &[u8], [ours, theirs]: [&'a [u8]; 2]) -> Option<&'a [u8]> {
    if builds_on(base, ours, theirs) { Some(theirs) } else { builds_on(base, theirs, ours).then_some(ours) }
}

/// A text with both sides' edits of `base`. As in git, edits that overlap or touch are a conflict.
pub(super) fn merge(base: &[u8], sides: [&[u8]; 2]) -> Option<Vec<u8>> {
    if let Some(text) = superset(base, sides) {
        return Some(text.to_vec());
    }
    let of_side = |side: usize| edits(base, sides[side]).into_iter().map(move |edit| (side, edit));
    let mut all: Vec<_> = of_side(0).chain(of_side(1)).collect();
    all.sort_by_key(|(_, edit)| edit.old.start);

    let (mut merged, mut done, mut rest) = (Vec::new(), 0, all.as_slice());
    while let [(_, first), ..] = rest {
        let (mut span, mut count) = (first.old.clone(), 1);
        while let Some((_, next)) = rest.get(count).filter(|(_, next)| next.old.start <= span.end) {
            (span.end, count) = (span.end.max(next.old.end), count + 1);
        }
        let versions = [0, 1].map(|side| {
            let mut own = rest[..count].iter().filter(|(of, _)| *of == side).map(|(_, edit)| edit);
            let first = own.next()?;
            let last = own.next_back().unwrap_or(first);
            Some(
                &sides[side][first.new.start - (first.old.start - span.start)
                    ..last.new.end + (span.end - last.old.end)],
            )
        });
        merged.extend(&base[done..span.start]);
        merged.extend(match versions {
            [Some(ours), Some(theirs)] => superset(&base[span.clone()], [ours, theirs])?,
            [ours, theirs] => ours.or(theirs)?,
        });
        (done, rest) = (span.end, &rest[count..]);
    }
    merged.extend(&base[done..]);
    Some(merged)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each letter is a line.
    fn merged(base: &str, ours: &str, theirs: &str) -> Option<String> {
        let [base, ours, theirs] =
            [base, ours, theirs].map(|text| Vec::from_iter(text.bytes().flat_map(|letter| [letter, b'\n'])));
        let text = merge(&base, [&ours, &theirs]);
        assert_eq!(text, merge(&base, [&theirs, &ours]));
        text.map(|text| String::from_utf8(text).unwrap().replace('\n', ""))
    }

    #[test]
    fn edits_that_are_apart_or_build_on_each_other_are_merged() {
        for (base, ours, theirs, expected) in [
            ("abc", "Xbc", "abY", "XbY"),
            ("abc", "bc", "abcY", "bcY"),
            ("abc", "XbY", "XbcZ", ""),
            ("abc", "abcX", "abcXY", "abcXY"),
            ("abc", "ZbcX", "abcXY", "ZbcXY"),
            ("", "X", "XY", "XY"),
            ("abc", "aXc", "aYc", ""),
            ("abc", "abcX", "abcY", ""),
            ("abc", "ac", "aYc", ""),
            ("abc", "Xbc", "aYc", ""),
            ("", "aX", "aY", ""),
        ] {
            let expected = Some(expected).filter(|text| !text.is_empty());
            assert_eq!(merged(base, ours, theirs).as_deref(), expected, "{base} {ours} {theirs}");
        }
    }
}
