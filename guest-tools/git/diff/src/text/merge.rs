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

/// What becomes of a conflict.
#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// Markers surround the lines in which the two sides differ.
    Sides,
    /// They surround both sides whole, and the base.
    WithBase,
    /// Likewise, but lines with which both sides start or end stay outside.
    TrimmedWithBase,
}

/// How conflicts are written.
pub struct Markers<'a> {
    /// What they show.
    pub style: Style,
    /// The names of the base, our side and theirs.
    pub labels: [&'a str; 3],
    /// How many times a marker repeats its character.
    pub length: u16,
    /// Whether there are none: our lines are followed by theirs, and that counts as clean.
    pub is_union: bool,
}

impl Markers<'_> {
    /// The length that tools look for.
    pub const USUAL_LENGTH: u16 = 7;
}

type Lines<'a> = Vec<&'a [u8]>;

enum Part<'a> {
    /// Both sides have these lines.
    Common(Lines<'a>),
    /// One side changed these.
    Taken(Lines<'a>),
    /// Our lines and theirs, and those of the base if they are to be shown.
    Conflict([Lines<'a>; 2], Option<Lines<'a>>),
}

/// Conflicts with no more lines than this between them read better as one.
const SHORT_GAP: usize = 3;

/// Merges our and their version of `base`.
pub fn merge(base: &[u8], sides: [&[u8]; 2], markers: &Markers) -> Merged {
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
            [Some(ours), Some(theirs)]
                if ours != theirs && matches!(markers.style, Style::WithBase | Style::TrimmedWithBase) =>
            {
                let is_shared = |(a, b): &(&&[u8], &&[u8])| a == b && markers.style == Style::TrimmedWithBase;
                let head = ours.iter().zip(theirs).take_while(is_shared).count();
                let tail =
                    ours[head..].iter().rev().zip(theirs[head..].iter().rev()).take_while(is_shared).count();
                let middles = [ours, theirs].map(|side| side[head..side.len() - tail].to_vec());
                add(&mut parts, Part::Common(ours[..head].to_vec()));
                add(&mut parts, Part::Conflict(middles, Some(base[start..end].to_vec())));
                add(&mut parts, Part::Common(ours[ours.len() - tail..].to_vec()));
            }
            [Some(ours), Some(theirs)] => {
                let mut done = 0;
                for edit in comparison.edits(ours, theirs) {
                    add(&mut parts, Part::Common(ours[done..edit.old.start].to_vec()));
                    done = edit.old.end;
                    add(
                        &mut parts,
                        Part::Conflict([ours[edit.old].to_vec(), theirs[edit.new].to_vec()], None),
                    );
                }
                add(&mut parts, Part::Common(ours[done..].to_vec()));
            }
            [ours, theirs] => add(&mut parts, Part::Taken(ours.or(theirs).unwrap_or_default().to_vec())),
        }
        done = end;
    }
    add(&mut parts, Part::Common(base[done..].to_vec()));
    write(&parts, markers)
}

fn add<'a>(parts: &mut Vec<Part<'a>>, part: Part<'a>) {
    match (&mut parts[..], part) {
        ([.., Part::Common(common)], Part::Common(more)) => common.extend(more),
        ([.., Part::Conflict(earlier, None), Part::Common(gap)], Part::Conflict(later, None))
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

fn write(parts: &[Part], Markers { labels, length, is_union, .. }: &Markers) -> Merged {
    let (mut text, mut has_conflicts) = (Vec::new(), false);
    let marker = |character: &str| character.repeat((*length).into());
    for part in parts {
        let ([ours, theirs], base) = match part {
            Part::Common(lines) | Part::Taken(lines) => {
                text.extend(lines.concat());
                continue;
            }
            Part::Conflict(sides, base) => (sides, base),
        };
        let has_return = ours.iter().chain(theirs).next().is_some_and(|line| line.ends_with(b"\r\n"));
        let newline = if has_return { "\r\n" } else { "\n" };
        let closed = |lines: &Lines| {
            let is_open = lines.last().is_some_and(|line| !line.ends_with(b"\n"));
            [&lines.concat()[..], if is_open { newline.as_bytes() } else { b"" }].concat()
        };
        if *is_union {
            put!(&mut text, closed(ours), theirs.concat());
            continue;
        }
        has_conflicts = true;
        put!(&mut text, marker("<"), " ", labels[1], newline, closed(ours));
        if let Some(base) = base {
            put!(&mut text, marker("|"), " ", labels[0], newline, closed(base));
        }
        put!(&mut text, marker("="), newline, closed(theirs), marker(">"), " ", labels[2], newline);
    }
    Merged { text, has_conflicts }
}
