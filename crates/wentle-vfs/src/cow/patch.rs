//! A layer's changes in the format of `git diff --binary`.

use std::io::{BufWriter, Write};

use wentle_abi::fs::FileType;

use super::compare::Delta;
use super::source::Source;
use super::{Change, ChangeError, Outcome, at, binary, hunks, is_git_data};
use crate::host::Folder;
use crate::memory::{Inode, mirror};
use crate::{Result, Vfs, path};

/// A larger file is written as binary, which streams, so that no file makes the host hold much.
const MAX_TEXT_BYTES: u64 = 16 << 20;
const MAX_TEXT_LINES: usize = 500_000;

/// What a reader of the patch should be told.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PatchReport {
    /// Changes that the patch leaves out: those in `.git`, which `git apply` rejects, and to hidden paths.
    pub omitted: Vec<Change>,
    /// Changes to files that the host changed too. For those the patch undoes what the host did.
    pub conflicts: Vec<Change>,
}

impl Vfs {
    /// Writes the changes of the `cow` mounts as a patch for `git apply`. With one such mount, paths start at
    /// its top; with several, at the sandbox's root. Git knows no empty folders, and no mode but "executable".
    pub fn write_patch(&self, output: impl Write) -> Result<PatchReport, ChangeError> {
        let changesets = self.changesets()?;
        self.check_size(&changesets)?;
        let mut output = BufWriter::new(output);
        let mut report = PatchReport::default();
        for changeset in &changesets {
            let prefix = if changesets.len() > 1 { &changeset.mount.guest_path[1..] } else { b"" };
            for delta in &changeset.deltas {
                if delta.is_hidden || is_git_data(&delta.path) {
                    report.omitted.push(changeset.describe(delta));
                    continue;
                }
                if delta.is_conflict {
                    report.conflicts.push(changeset.describe(delta));
                }
                let name = path::join(prefix, &delta.path);
                FilePatch { output: &mut output, folder: &changeset.mount.folder, delta, name }.write()?;
            }
        }
        output.flush()?;
        Ok(report)
    }
}

/// The mode that git records, if it can hold this kind of file.
fn git_mode(inode: &Inode) -> Option<u32> {
    match inode.file_type() {
        FileType::Regular if inode.mode & 0o100 != 0 => Some(0o100755),
        FileType::Regular => Some(0o100644),
        FileType::Symlink => Some(0o120000),
        _ => None,
    }
}

struct FilePatch<'a, W> {
    output: &'a mut W,
    folder: &'a Folder,
    delta: &'a Delta,
    name: Vec<u8>,
}

impl<W: Write> FilePatch<'_, W> {
    fn write(&mut self) -> Outcome<()> {
        let Self { folder, delta, .. } = *self;
        let old = delta.old.map(|stat| mirror(folder, &delta.path.as_slice().into(), &stat));
        let old = old.transpose().map_err(at(folder, &delta.path))?;
        let [old, new] =
            [old.as_ref(), delta.new.as_ref()].map(|side| side.filter(|inode| git_mode(inode).is_some()));
        if old.zip(new).is_some_and(|(old, new)| old.file_type() != new.file_type()) {
            self.write_pair(old, None)?;
            return self.write_pair(None, new);
        }
        self.write_pair(old, new)
    }

    fn write_pair(&mut self, old: Option<&Inode>, new: Option<&Inode>) -> Outcome<()> {
        let (old_mode, new_mode) = (old.and_then(git_mode), new.and_then(git_mode));
        let has_same_bytes = self.delta.has_same_bytes;
        if old_mode == new_mode && (has_same_bytes || old_mode.is_none()) {
            return Ok(());
        }
        let (old_name, new_name) = (quoted("a/", &self.name), quoted("b/", &self.name));
        writeln!(self.output, "diff --git {old_name} {new_name}")?;
        let mut kept_mode = String::new();
        match (old_mode, new_mode) {
            (Some(old), Some(new)) if old == new => kept_mode = format!(" {new:o}"),
            (Some(old), Some(new)) => writeln!(self.output, "old mode {old:o}\nnew mode {new:o}")?,
            (Some(old), None) => writeln!(self.output, "deleted file mode {old:o}")?,
            (None, new) => writeln!(self.output, "new file mode {:o}", new.unwrap_or_default())?,
        }
        if has_same_bytes {
            return Ok(());
        }

        let Self { folder, delta, .. } = *self;
        let at = at(folder, &delta.path);
        let before = old.map(|inode| Source::open(folder, inode)).transpose().map_err(&at)?;
        let after = new.map(|inode| Source::open(folder, inode)).transpose().map_err(&at)?;
        let (old_id, new_id) =
            (blob_id(before.as_ref()).map_err(&at)?, blob_id(after.as_ref()).map_err(&at)?);
        writeln!(self.output, "index {old_id}..{new_id}{kept_mode}")?;

        let (before, after) = (before.unwrap_or(Source::EMPTY), after.unwrap_or(Source::EMPTY));
        let Some((old_text, new_text)) = as_text(&before).map_err(&at)?.zip(as_text(&after).map_err(&at)?)
        else {
            writeln!(self.output, "GIT binary patch")?;
            // The second makes the patch reversible.
            return [after, before]
                .iter()
                .try_for_each(|source| binary::write_literal(self.output, source, &at));
        };
        if old_text != new_text {
            let tab = if self.name.contains(&b' ') { "\t" } else { "" };
            for (marker, side, name) in [("---", old, old_name), ("+++", new, new_name)] {
                match side {
                    Some(_) => writeln!(self.output, "{marker} {name}{tab}")?,
                    None => writeln!(self.output, "{marker} /dev/null")?,
                }
            }
            hunks::write(self.output, &old_text, &new_text)?;
        }
        Ok(())
    }
}

fn as_text(source: &Source) -> Result<Option<Vec<u8>>> {
    if source.len() > MAX_TEXT_BYTES {
        return Ok(None);
    }
    let bytes = source.to_vec()?;
    let lines = bytes.iter().filter(|&&byte| byte == b'\n').count();
    Ok((lines <= MAX_TEXT_LINES && !bytes.contains(&0)).then_some(bytes))
}

/// Git's name for these bytes, or for no file at all.
fn blob_id(source: Option<&Source>) -> Result<String> {
    let Some(source) = source else { return Ok("0".repeat(40)) };
    let mut hash = sha1_smol::Sha1::from(format!("blob {}\0", source.len()));
    for piece in source.pieces() {
        hash.update(&piece?);
    }
    Ok(hash.digest().to_string())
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
