//! Cone mode: patterns that stand for whole directories, with the files of the directories above them.

use std::collections::BTreeSet;

use crate::{BString, ByteSlice, paths, report};

const START: &[u8] = b"/*\n!/*/\n";

/// The patterns that check out `directories`.
pub fn patterns(directories: &BTreeSet<BString>) -> Vec<u8> {
    let is_covered = |path: &[u8]| paths::parents(path).any(|parent| directories.contains(parent.as_bstr()));
    let outermost = || directories.iter().filter(|path| !is_covered(path));
    let mut text = START.to_vec();
    for parent in outermost().flat_map(|path| paths::parents(path)).collect::<BTreeSet<_>>() {
        let parent = escape(parent);
        text.extend([&b"/"[..], &parent, b"/\n!/", &parent, b"/*/\n"].concat());
    }
    outermost().for_each(|path| text.extend([&b"/"[..], &escape(path), b"/\n"].concat()));
    text
}

fn escape(path: &[u8]) -> Vec<u8> {
    path.iter()
        .flat_map(|&byte| b"*?[\\".contains(&byte).then_some(b'\\').into_iter().chain([byte]))
        .collect()
}

/// The directory that `pattern` names, unless it has a wildcard.
fn unescape(pattern: &[u8]) -> Option<BString> {
    let (mut bytes, mut path) = (pattern.iter().copied(), BString::default());
    while let Some(byte) = bytes.next() {
        path.push(match byte {
            b'\\' => bytes.next()?,
            b'*' | b'?' | b'[' => return None,
            _ => byte,
        });
    }
    Some(path)
}

/// The directories that `text` checks out. If it has other patterns, this warns the user.
pub fn directories(text: &[u8]) -> Option<BTreeSet<BString>> {
    let mut directories = BTreeSet::new();
    for line in text.lines().filter(|line| !matches!(*line, [] | [b'#', ..] | b"/*" | b"!/*/")) {
        let is_known = match line {
            [b'!', b'/', parent @ .., b'/', b'*', b'/'] => {
                unescape(parent).is_some_and(|parent| directories.remove(&parent))
            }
            [b'/', path @ .., b'/'] => unescape(path).is_some_and(|path| directories.insert(path)),
            _ => false,
        };
        if !is_known {
            let kind = if line.starts_with(b"!") { "negative pattern" } else { "pattern" };
            report::warning(format_args!("unrecognized {kind}: '{}'", line.as_bstr()));
            report::warning("disabling cone pattern matching");
            return None;
        }
    }
    Some(directories)
}
