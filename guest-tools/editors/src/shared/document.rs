//! A file that is being edited.

use std::collections::HashMap;
use std::fs;
use std::io::{self, ErrorKind, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use command::{Context, Error, Result};
use posix_fs::draft::Draft;

use super::buffer::{Buffer, LineId, Position};
use super::file::{self, Layout, Stamp};
use super::pattern::Search;

#[derive(Default)]
pub struct Document {
    pub buffer: Buffer,
    pub cursor: Position,
    pub path: Option<PathBuf>,
    pub layout: Layout,
    pub search: Search,
    marks: HashMap<u8, (LineId, usize)>,
    /// Of the file, when it was last read or written.
    stamp: Option<Stamp>,
}

impl Document {
    /// Reads a file, or starts a new one. Returns its lines for the editor to make a buffer of.
    pub fn open(&mut self, path: &Path) -> Result<Vec<Vec<u8>>> {
        let stamp = Stamp::of(path);
        let (layout, lines) = match fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Default::default(),
            read => Layout::decode(&read.on(path)?),
        };
        (self.path, self.layout, self.stamp) = (Some(path.into()), layout, stamp);
        Ok(lines)
    }

    pub fn set_lines(&mut self, lines: Vec<Vec<u8>>) {
        (self.buffer, self.cursor) = (Buffer::new(lines), Position::default());
        self.marks.clear();
    }

    /// The cursor's line.
    pub fn line(&self) -> &[u8] {
        self.buffer.line(self.cursor.line)
    }

    pub fn all(&self) -> Range<usize> {
        0..self.buffer.len()
    }

    pub fn is_new(&self) -> bool {
        self.stamp.is_none()
    }

    pub fn is_at(&self, path: &Path) -> bool {
        self.path.as_deref() == Some(path)
    }

    /// Whether saving would overwrite what someone else has written meanwhile.
    pub fn has_changed_on_disk(&self) -> bool {
        self.path.as_deref().and_then(Stamp::of).is_some_and(|now| Some(now) != self.stamp)
    }

    /// Saves all of the document as its own file.
    pub fn save(&mut self, path: &Path, contents: &[u8], insists: bool) -> io::Result<()> {
        file::save(path, contents, insists)?;
        (self.path, self.stamp) = (Some(path.into()), Stamp::of(path));
        self.buffer.mark_saved();
        Ok(())
    }

    /// Keeps unsaved `contents` in a new file, since the editor must end. Returns the error to end with.
    pub fn rescue(&self, contents: &[u8]) -> Error {
        if !self.buffer.is_modified() {
            return Error::silent(1);
        }
        let base =
            self.path.clone().unwrap_or_else(|| command::program_name().into()).with_added_extension("save");
        let mut path = base.clone();
        for number in 1.. {
            if path.symlink_metadata().is_err() {
                break;
            }
            path = base.with_added_extension(format!("{number}"));
        }
        let kept = Draft::new(&path, 0o600, None)
            .and_then(|mut draft| draft.write_all(contents).and_then(|()| draft.commit(None)));
        kept.on(&path)
            .err()
            .unwrap_or_else(|| Error::new(format!("unsaved changes are in {}", path.display())))
    }

    pub fn set_mark(&mut self, name: u8, at: Position) {
        self.marks.extend(self.buffer.id(at.line).map(|id| (name, (id, at.byte))));
    }

    pub fn mark(&self, name: u8) -> Option<Position> {
        let &(id, byte) = self.marks.get(&name)?;
        Some(self.buffer.clamp(Position { line: self.buffer.find(id, self.cursor.line)?, byte }))
    }

    /// Types text at the cursor.
    pub fn insert(&mut self, text: &[u8]) {
        self.cursor = self.buffer.replace(self.cursor..self.cursor, text);
    }

    /// Removes text, and leaves the cursor where it was.
    pub fn remove(&mut self, range: Range<Position>) {
        self.cursor = if range.is_empty() { range.start } else { self.buffer.replace(range, b"") };
    }

    /// Moves the cursor back to before the last step, or on to after the last undone. False if there is none.
    pub fn travel(&mut self, is_back: bool) -> bool {
        let cursor = if is_back { self.buffer.undo(self.cursor) } else { self.buffer.redo(self.cursor) };
        self.cursor = self.buffer.clamp(cursor.unwrap_or(self.cursor));
        cursor.is_some()
    }
}
