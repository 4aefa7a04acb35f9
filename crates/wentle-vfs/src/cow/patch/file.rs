//! One path's change in the format of `git diff --binary`.

use std::io::{self, Write};

use rustix::fs::OFlags;

use super::{binary, hunks};
use crate::cow::repository::hex;
use crate::cow::{Obstacle, text};
use crate::host::Folder;
use crate::memory::{Blob, BlobHasher, BlobId, Contents, State, Version, hash_all, pieces};

/// A larger file is written as binary, which streams, so that no file makes the host hold much.
pub(super) const MAX_LOADED_BYTES: u64 = 32 << 20;

const LINK_MODE: u32 = 0o120000;

/// A file or link as git sees it, read in full so that writing it cannot fail halfway.
pub(super) struct Side {
    mode: u32,
    pub(super) id: BlobId,
    bytes: Bytes,
}

enum Bytes {
    Loaded(Vec<u8>),
    Large(Contents),
    /// A large file of the host's. Git needs only its id.
    Unread,
}

impl Side {
    /// `None` for what git cannot hold.
    pub(super) fn read(folder: &Folder, path: &[u8], state: &State) -> Result<Option<Self>, Obstacle> {
        let mode = if state.is_executable() { 0o100755 } else { 0o100644 };
        let blob = match state {
            State::Link(target) => return Ok(Some(Self::new(LINK_MODE, target.to_vec()))),
            State::File { blob, .. } => blob,
            _ => return Ok(None),
        };
        let is_large = blob.len() > MAX_LOADED_BYTES;
        let large = |blob: &Blob, bytes| Ok(blob.id().map(|id| Self { mode, id, bytes }));
        let mut bytes = vec![0; if is_large { 0 } else { blob.len() as usize }];
        match blob {
            Blob::Kept(contents) if is_large => return large(blob, Bytes::Large(contents.clone())),
            Blob::Kept(contents) => _ = contents.read(&mut bytes, 0),
            Blob::Hashed { .. } => return large(blob, Bytes::Unread),
            Blob::OnHost(version) => {
                let (file, _) = folder.open(path, OFlags::RDONLY)?;
                let read = if is_large {
                    hash_all(&file, version.len).map(Some)
                } else {
                    file.read_exact_at(&mut bytes, 0).map(|()| None)
                };
                // A patch from a later file than the one that was compared would undo the difference.
                if Version::from(&file.stat()?) != *version {
                    return Err(Obstacle::Conflict);
                }
                if let Some(hashed) = read? {
                    return large(&hashed, Bytes::Unread);
                }
            }
        }
        Ok(Some(Self::new(mode, bytes)))
    }

    /// The file as git would store it. A link is never converted.
    pub(super) fn convert(self, convert: impl FnOnce(Vec<u8>) -> Option<Vec<u8>>) -> Result<Self, Obstacle> {
        match self.bytes {
            _ if self.mode == LINK_MODE => Ok(self),
            Bytes::Loaded(bytes) => {
                convert(bytes).map(|bytes| Self::new(self.mode, bytes)).ok_or(Obstacle::Converted)
            }
            _ => Err(Obstacle::Converted),
        }
    }

    fn new(mode: u32, bytes: Vec<u8>) -> Self {
        let mut hasher = BlobHasher::new(bytes.len() as u64);
        hasher.update(&bytes);
        Self { mode, id: hasher.finish(), bytes: Bytes::Loaded(bytes) }
    }
}

/// Returns whether git can tell the two sides apart.
pub(super) fn write(
    output: &mut impl Write,
    name: &[u8],
    old: Option<&Side>,
    new: Option<&Side>,
) -> io::Result<bool> {
    if old.zip(new).is_some_and(|(old, new)| (old.mode == LINK_MODE) != (new.mode == LINK_MODE)) {
        return Ok(write(output, name, old, None)? & write(output, name, None, new)?);
    }
    let [old_mode, new_mode] = [old, new].map(|side| side.map(|side| side.mode));
    let [old_id, new_id] = [old, new].map(|side| side.map(|side| side.id).unwrap_or_default());
    if (old_mode, old_id) == (new_mode, new_id) {
        return Ok(false);
    }
    let (old_name, new_name) = (quoted("a/", name), quoted("b/", name));
    writeln!(output, "diff --git {old_name} {new_name}")?;
    let mut kept_mode = String::new();
    match (old_mode, new_mode) {
        (Some(old), Some(new)) if old == new => kept_mode = format!(" {new:o}"),
        (Some(old), Some(new)) => writeln!(output, "old mode {old:o}\nnew mode {new:o}")?,
        (Some(old), None) => writeln!(output, "deleted file mode {old:o}")?,
        (None, new) => writeln!(output, "new file mode {:o}", new.unwrap_or_default())?,
    }
    if old_id == new_id {
        return Ok(true);
    }
    writeln!(output, "index {}..{}{kept_mode}", hex(&old_id), hex(&new_id))?;

    let nothing = Bytes::Loaded(Vec::new());
    match [old, new].map(|side| side.map_or(&nothing, |side| &side.bytes)) {
        [Bytes::Loaded(before), Bytes::Loaded(after)] if before == after => {}
        [Bytes::Loaded(before), Bytes::Loaded(after)] if text::is_text(before) && text::is_text(after) => {
            let tab = if name.contains(&b' ') { "\t" } else { "" };
            for (marker, side, name) in [("---", old, old_name), ("+++", new, new_name)] {
                match side {
                    Some(_) => writeln!(output, "{marker} {name}{tab}")?,
                    None => writeln!(output, "{marker} /dev/null")?,
                }
            }
            hunks::write(output, before, after)?;
        }
        [before, after] => {
            writeln!(output, "GIT binary patch")?;
            // The second makes the patch reversible.
            for bytes in [after, before] {
                match bytes {
                    Bytes::Loaded(bytes) => {
                        binary::write_literal(output, bytes.len() as u64, bytes.chunks(1 << 16))?
                    }
                    Bytes::Large(contents) => {
                        binary::write_literal(output, contents.len(), pieces(contents))?
                    }
                    Bytes::Unread => {}
                }
            }
        }
    }
    Ok(true)
}

/// A path as git prints it: in quotes, with octal escapes, unless it is plain ASCII.
fn quoted(prefix: &str, name: &[u8]) -> String {
    let mut text = prefix.to_owned();
    for &byte in name {
        match byte {
            b'"' | b'\\' => text.extend(['\\', byte.into()]),
            b' '..=b'~' => text.push(byte.into()),
            _ => text.push_str(&format!("\\{byte:03o}")),
        }
    }
    if text.contains('\\') { format!("\"{text}\"") } else { text }
}
