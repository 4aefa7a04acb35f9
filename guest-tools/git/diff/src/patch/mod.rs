//! Patches as input: reading them, and changing a text by their hunks.
//!
//! `linediff` does the same for `patch`, by other rules: git takes no fuzz, anchors a hunk that lacks context
//! to that end of the file, and has headers for renames, modes and binary data.

mod binary;
mod names;
mod place;
mod read;

pub use binary::{BinaryHunk, write_literal};
pub use place::{Image, Placement, Tolerance};
pub use read::{ReadOptions, read, read_in};

use crate::text::Kind;

/// The part of a patch that is about one file.
#[derive(Default)]
pub struct FilePatch<'a> {
    /// Absent for a new file.
    pub old_path: Option<Vec<u8>>,
    /// Absent for a deleted file.
    pub new_path: Option<Vec<u8>>,
    /// The mode that the file should have had, if stated.
    pub old_mode: Option<u32>,
    /// The mode that it is to have, if stated.
    pub new_mode: Option<u32>,
    /// The hexadecimal ids on the `index` line.
    pub ids: [&'a [u8]; 2],
    /// How the two paths are related, if they differ.
    pub relation: Option<Relation>,
    /// The similarity in per cent, if stated.
    pub score: u32,
    /// It has a `diff --git` header, so its paths start at the top of the work tree.
    pub is_from_git: bool,
    /// The changes to a text.
    pub hunks: Vec<PatchHunk<'a>>,
    /// For a binary file, the ways forward and back, as far as the patch has them.
    pub binary: Option<[Option<BinaryHunk>; 2]>,
}

/// What a patch does with its old path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    /// Removes it.
    Rename,
    /// Keeps it.
    Copy,
}

/// One `@@` section.
pub struct PatchHunk<'a> {
    /// The line numbers in its header.
    pub starts: [usize; 2],
    /// Its lines.
    pub lines: Vec<PatchLine<'a>>,
    /// All of it, as it was read.
    pub source: &'a [u8],
}

/// A line of a hunk.
#[derive(Clone, Copy)]
pub struct PatchLine<'a> {
    /// Which text has it.
    pub kind: Kind,
    /// Its bytes, with the newline if the file has one.
    pub text: &'a [u8],
    /// Its line number in the patch.
    pub number: usize,
}

impl<'a> FilePatch<'a> {
    /// The path that it leaves, or else the one that it deletes.
    pub fn path(&self) -> &[u8] {
        self.new_path.as_deref().or(self.old_path.as_deref()).unwrap_or_default()
    }

    /// The lines of one kind in all hunks.
    pub fn lines(&self, kind: Kind) -> impl Iterator<Item = &PatchLine<'a>> {
        self.hunks.iter().flat_map(|hunk| &hunk.lines).filter(move |line| line.kind == kind)
    }

    /// Makes it undo what it did.
    pub fn reverse(&mut self) {
        std::mem::swap(&mut self.old_path, &mut self.new_path);
        if self.new_mode.is_some() || self.old_path.is_none() {
            std::mem::swap(&mut self.old_mode, &mut self.new_mode);
        }
        self.ids.reverse();
        self.binary.iter_mut().for_each(|hunks| hunks.reverse());
        for hunk in &mut self.hunks {
            hunk.starts.reverse();
            for line in hunk.lines.iter_mut().filter(|line| line.kind != Kind::Context) {
                line.kind = if line.kind == Kind::Added { Kind::Removed } else { Kind::Added };
            }
        }
    }
}

impl PatchHunk<'_> {
    /// The text that it expects to find.
    pub fn old_text(&self) -> Vec<u8> {
        self.lines
            .iter()
            .filter(|line| line.kind != Kind::Added)
            .flat_map(|line| line.text)
            .copied()
            .collect()
    }
}
