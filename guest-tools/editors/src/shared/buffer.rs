//! Lines of bytes, and the history of changes to them.

use std::ops::Range;

use super::characters;

/// A line's index and a byte's index in it, which may be its length.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub line: usize,
    pub byte: usize,
}

impl Position {
    pub fn start_of(line: usize) -> Self {
        Self { line, byte: 0 }
    }
}

/// Names a line, wherever changes move it.
#[derive(Clone, Copy, PartialEq)]
pub struct LineId(u64);

#[derive(Clone)]
struct Line {
    id: LineId,
    text: Vec<u8>,
}

/// Putting `lines` in the place of `range` undoes a change.
struct Edit {
    range: Range<usize>,
    lines: Vec<Line>,
}

/// What one undo takes back.
struct Step {
    serial: u64,
    edits: Vec<Edit>,
    /// Where the cursor was on the other side of the step.
    cursor: Position,
}

#[derive(Default)]
pub struct Buffer {
    lines: Vec<Line>,
    done: Vec<Step>,
    undone: Vec<Step>,
    /// Where the next step starts from, if the last one is over.
    next_step: Option<Position>,
    /// The last step that the file has.
    saved: Option<u64>,
    /// Grows with every change, and numbers the lines and the steps.
    serial: u64,
}

impl Buffer {
    pub fn new(lines: Vec<Vec<u8>>) -> Self {
        let mut buffer = Self::default();
        buffer.lines = buffer.numbered(lines);
        buffer
    }

    fn numbered(&mut self, texts: Vec<Vec<u8>>) -> Vec<Line> {
        let first = self.serial;
        self.serial += texts.len() as u64;
        texts.into_iter().zip(first..).map(|(text, id)| Line { id: LineId(id), text }).collect()
    }

    pub fn len(&self) -> usize {
        self.lines.len()
    }

    pub fn last(&self) -> usize {
        self.len().saturating_sub(1)
    }

    /// A line without its ending. One past the last is empty.
    pub fn line(&self, index: usize) -> &[u8] {
        self.lines.get(index).map_or(&[], |line| &line.text)
    }

    pub fn lines(&self, range: Range<usize>) -> Vec<Vec<u8>> {
        range.map(|index| self.line(index).into()).collect()
    }

    pub fn id(&self, index: usize) -> Option<LineId> {
        self.lines.get(index).map(|line| line.id)
    }

    /// Where a line is now. The search starts just before `hint`.
    pub fn find(&self, id: LineId, hint: usize) -> Option<usize> {
        let start = hint.saturating_sub(1).min(self.len());
        (start..self.len()).chain((0..start).rev()).find(|&index| self.lines[index].id == id)
    }

    pub fn end_of(&self, line: usize) -> Position {
        Position { line, byte: self.line(line).len() }
    }

    pub fn first_non_blank(&self, line: usize) -> Position {
        Position { line, byte: characters::indent_len(self.line(line)) }
    }

    /// The nearest position that is in the text and not inside a character.
    pub fn clamp(&self, Position { line, byte }: Position) -> Position {
        let (line, text) = (line.min(self.last()), self.line(line.min(self.last())));
        Position {
            line,
            byte: if byte < text.len() { characters::previous(text, byte + 1) } else { text.len() },
        }
    }

    /// One character on. The end of a line counts as one.
    pub fn after(&self, at: Position) -> Option<Position> {
        match self.line(at.line) {
            text if at.byte < text.len() => Some(Position { byte: characters::next(text, at.byte), ..at }),
            _ => (at.line < self.last()).then(|| Position::start_of(at.line + 1)),
        }
    }

    pub fn before(&self, at: Position) -> Option<Position> {
        match at.byte {
            0 => Some(self.end_of(at.line.checked_sub(1)?)),
            byte => Some(Position { byte: characters::previous(self.line(at.line), byte), ..at }),
        }
    }

    /// The text between two positions, with a newline between lines.
    pub fn text(&self, Range { start, end }: Range<Position>) -> Vec<u8> {
        let mut lines = self.lines(start.line..end.line + 1);
        lines[end.line - start.line].truncate(end.byte);
        lines[0].drain(..start.byte);
        lines.join(&b'\n')
    }

    /// Replaces the text between two positions, and returns where the new text ends.
    pub fn replace(&mut self, Range { start, end }: Range<Position>, text: &[u8]) -> Position {
        let tail = &self.line(end.line)[end.byte..];
        let (tail_len, whole) = (tail.len(), [&self.line(start.line)[..start.byte], text, tail].concat());
        let mut lines = self.numbered(whole.split(|&byte| byte == b'\n').map(Vec::from).collect());
        lines[0].id = self.id(start.line).unwrap_or(lines[0].id);
        let line = start.line + lines.len() - 1;
        self.change(start.line..self.len().min(end.line + 1), lines);
        Position { line, byte: self.line(line).len() - tail_len }
    }

    /// Replaces a line with one, or with several if `text` has newlines.
    pub fn replace_line(&mut self, line: usize, text: &[u8]) -> Position {
        self.replace(Position::start_of(line)..self.end_of(line), text)
    }

    pub fn splice(&mut self, range: Range<usize>, lines: Vec<Vec<u8>>) {
        let lines = self.numbered(lines);
        self.change(range, lines);
    }

    /// Moves lines to before the one at `to`, which is not among them. Returns where they start now.
    pub fn move_lines(&mut self, range: Range<usize>, to: usize) -> usize {
        let (lines, start) =
            (self.lines[range.clone()].to_vec(), if to >= range.end { to - range.len() } else { to });
        self.change(range, Vec::new());
        self.change(start..start, lines);
        start
    }

    fn swap(&mut self, Edit { range, lines }: Edit) -> Edit {
        self.serial += 1;
        let new = range.start..range.start + lines.len();
        Edit { range: new, lines: self.lines.splice(range, lines).collect() }
    }

    fn change(&mut self, range: Range<usize>, lines: Vec<Line>) {
        if range.is_empty() && lines.is_empty() {
            return;
        }
        let edit = self.swap(Edit { range: range.clone(), lines });
        self.undone.clear();
        match (self.next_step.take(), self.done.last_mut()) {
            (None, Some(step)) => match step.edits.last_mut() {
                // Typing changes one line over and over, and only its first state matters.
                Some(last) if last.range == range => last.range = edit.range,
                _ => step.edits.push(edit),
            },
            (cursor, _) => {
                self.done.push(Step {
                    serial: self.serial,
                    edits: vec![edit],
                    cursor: cursor.unwrap_or_default(),
                });
            }
        }
    }

    /// Makes the changes from now on a step of their own, whose undoing puts the cursor here.
    pub fn start_step(&mut self, cursor: Position) {
        self.next_step = Some(cursor);
    }

    /// Takes back the last step, and returns where the cursor was.
    pub fn undo(&mut self, cursor: Position) -> Option<Position> {
        let step = self.done.pop()?;
        let (before, reversed) = (step.cursor, self.reverse(step, cursor));
        self.undone.push(reversed);
        Some(before)
    }

    pub fn redo(&mut self, cursor: Position) -> Option<Position> {
        let step = self.undone.pop()?;
        let (after, reversed) = (step.cursor, self.reverse(step, cursor));
        self.done.push(reversed);
        Some(after)
    }

    fn reverse(&mut self, step: Step, cursor: Position) -> Step {
        self.next_step = Some(step.cursor);
        Step {
            serial: step.serial,
            edits: step.edits.into_iter().rev().map(|edit| self.swap(edit)).collect(),
            cursor,
        }
    }

    /// A number that differs after any change.
    pub fn version(&self) -> u64 {
        self.serial
    }

    pub fn is_modified(&self) -> bool {
        self.saved != self.done.last().map(|step| step.serial)
    }

    /// Notes that the file would be written differently, though no line has changed.
    pub fn mark_unsaved(&mut self) {
        self.saved = Some(u64::MAX);
    }

    pub fn mark_saved(&mut self) {
        self.saved = self.done.last().map(|step| step.serial);
        self.next_step.get_or_insert_default();
    }
}
