//! Merges two texts that come from a third.

use super::{Comparison, Edit, lines};
use crate::put;

/// The outcome of a merge.
pub struct Merged {
    /// The text, with markers around each conflict.
    pub text: Vec<u8>,
    /// Whether it has any.
    pub has_conflicts: bool,
}

type Lines<'a> = Vec<&'a [u8]>;

enum Part<'a> {
    /// Both sides have these lines.
    Common(Lines<'a>),
    /// One side changed these.
    Taken(Lines<'a>),
    Conflict([Lines<'a>; 2]),
}

/// Conflicts with no more lines than this between them read better as one.
const SHORT_GAP: usize = 3;

/// Merges our and their version of `base`. Conflict markers carry the `labels`.
pub fn merge(base: &[u8], sides: [&[u8]; 2], labels: [&[u8]; 2]) -> Merged {
    let comparison = Comparison { ignore_indentation: true, ..Comparison::default() };
    let (base, sides) = (lines(base), sides.map(lines));
    let mut edits: Vec<(usize, Edit)> = Vec::new();
    for (side, lines) in sides.iter().enumerate() {
        edits.extend(comparison.edits(&base, lines).into_iter().map(|edit| (side, edit)));
    }
    edits.sort_by_key(|(_, edit)| edit.old.start);

    let (mut parts, mut done, mut rest) = (Vec::new(), 0, &edits[..]);
    while let Some((_, first)) = rest.first() {
        let (start, mut end) = (first.old.start, first.old.end);
        let touches = |(_, edit): &&(usize, Edit)| {
            (edit.old.start <= end).then(|| end = end.max(edit.old.end)).is_some()
        };
        let cluster;
        (cluster, rest) = rest.split_at(rest.iter().take_while(touches).count());
        let versions = [0, 1].map(|side| {
            let mut own = cluster.iter().filter(|edit| edit.0 == side).map(|edit| &edit.1);
            let (first, last) = (own.clone().next()?, own.next_back()?);
            Some(
                &sides[side]
                    [first.new.start - (first.old.start - start)..last.new.end + (end - last.old.end)],
            )
        });
        add(&mut parts, Part::Common(base[done..start].to_vec()));
        match versions {
            [Some(ours), Some(theirs)] => {
                let mut done = 0;
                for edit in comparison.edits(ours, theirs) {
                    add(&mut parts, Part::Common(ours[done..edit.old.start].to_vec()));
                    done = edit.old.end;
                    add(&mut parts, Part::Conflict([ours[edit.old].to_vec(), theirs[edit.new].to_vec()]));
                }
                add(&mut parts, Part::Common(ours[done..].to_vec()));
            }
            [ours, theirs] => add(&mut parts, Part::Taken(ours.or(theirs).unwrap_or_default().to_vec())),
        }
        done = end;
    }
    add(&mut parts, Part::Common(base[done..].to_vec()));
    write(&parts, labels)
}

fn add<'a>(parts: &mut Vec<Part<'a>>, part: Part<'a>) {
    match (&mut parts[..], part) {
        ([.., Part::Common(common)], Part::Common(more)) => common.extend(more),
        ([.., Part::Conflict(earlier), Part::Common(gap)], Part::Conflict(later))
            if gap.len() <= SHORT_GAP =>
        {
            for (side, lines) in earlier.iter_mut().zip(later) {
                side.extend(gap.iter().copied().chain(lines));
            }
            parts.pop();
        }
        (_, part) => parts.push(part),
    }
}

fn write(parts: &[Part], labels: [&[u8]; 2]) -> Merged {
    let mut text = Vec::new();
    for part in parts {
        match part {
            Part::Common(lines) | Part::Taken(lines) => text.extend(lines.concat()),
            Part::Conflict(sides) => {
                let has_return = sides.iter().flatten().next().is_some_and(|line| line.ends_with(b"\r\n"));
                let newline = if has_return { "\r\n" } else { "\n" };
                let [ours, theirs] = sides.each_ref().map(|lines| {
                    let is_open = lines.last().is_some_and(|line| !line.ends_with(b"\n"));
                    [&lines.concat()[..], if is_open { newline.as_bytes() } else { b"" }].concat()
                });
                put!(&mut text, "<<<<<<< ", labels[0], newline, ours, "=======", newline);
                put!(&mut text, theirs, ">>>>>>> ", labels[1], newline);
            }
        }
    }
    Merged { text, has_conflicts: parts.iter().any(|part| matches!(part, Part::Conflict(_))) }
}
