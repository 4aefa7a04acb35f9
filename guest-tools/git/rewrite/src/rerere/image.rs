//! A file with conflict markers, in a form that does not depend on which side is ours or what the sides are called.

use git_diff::put;
use git_repo::{ByteSlice, Repo, Result, fatal};

pub struct Image {
    pub text: Vec<u8>,
    /// A digest of its conflicts, if it has any.
    pub id: Option<String>,
}

/// A conflict whose last marker has not been read yet.
#[derive(Default)]
struct Open {
    sides: [Vec<u8>; 2],
    /// The last marker.
    marker: u8,
}

impl Image {
    /// The image of `text`, which is at `path`, unless its markers do not pair up.
    pub fn of(repo: &Repo, path: &[u8], text: &[u8]) -> Result<Option<Self>> {
        let attributes = repo.attributes(path);
        let length =
            attributes.get("conflict-marker-size").value().and_then(|size| size.to_str().ok()?.parse().ok());
        let length = usize::from(length.filter(|&length| length > 0).unwrap_or(7u16));
        let (mut out, mut open) = (Vec::new(), Vec::<Open>::new());
        let (mut hasher, mut has_conflicts) = (gix_hash::hasher(gix_hash::Kind::Sha1), false);
        for line in text.lines_with_terminator() {
            let is_marker = line.len() > length
                && line[..length].iter().all(|&byte| byte == line[0])
                && if b"<>".contains(&line[0]) {
                    line[length] == b' '
                } else {
                    line[length].is_ascii_whitespace()
                };
            let mut piece = line.to_vec();
            match (is_marker.then_some(line[0]), open.last_mut()) {
                (Some(b'<'), _) => {
                    open.push(Open { marker: b'<', ..Open::default() });
                    continue;
                }
                (Some(next @ b'|'), Some(Open { marker: last @ b'<', .. }))
                | (Some(next @ b'='), Some(Open { marker: last @ (b'<' | b'|'), .. })) => {
                    *last = next;
                    continue;
                }
                (Some(b'>'), Some(Open { marker: b'=', .. })) => {
                    let mut sides = open.pop().unwrap_or_default().sides;
                    sides.sort();
                    if open.is_empty() {
                        hasher.update(&[&sides[0][..], b"\0", &sides[1], b"\0"].concat());
                        has_conflicts = true;
                    }
                    piece.clear();
                    let marker = |character: &str| character.repeat(length) + "\n";
                    put!(&mut piece, marker("<"), sides[0], marker("="), sides[1], marker(">"));
                }
                (Some(b'|' | b'=' | b'>'), Some(_)) => return Ok(None),
                _ => {}
            }
            match open.last_mut() {
                None => out.extend(piece),
                Some(Open { marker: b'|', .. }) => {}
                Some(Open { marker, sides }) => sides[usize::from(*marker == b'=')].extend(piece),
            }
        }
        let id = hasher.try_finalize().map_err(|error| fatal!("{error}"))?;
        Ok(open.is_empty().then(|| Self { text: out, id: has_conflicts.then(|| id.to_string()) }))
    }
}
