//! The editing of one line: reading keys, and drawing whenever there are none to read.

use std::time::Duration;

use crate::buffer::Buffer;
use crate::display::Display;
use crate::keymap::{Action, Binding};
use crate::recall::Recall;
use crate::{Editor, Event, Host, NoLine, Request};

const ESCAPE: u8 = 0x1b;
const PASTE_END: &[u8] = b"\x1b[201~";

/// How long a lone Escape waits to become part of a longer key, where it means something by itself.
const ESCAPE_PATIENCE: Duration = Duration::from_millis(500);

/// How many macros one keystroke may set off, so that a macro which types its own key ends.
const MACRO_LIMIT: usize = 64;

pub type Step<T = ()> = Result<T, NoLine>;

/// A key, or a sequence of them, and what it does.
pub struct Key {
    pub bytes: Vec<u8>,
    pub action: Option<Action>,
}

/// What the previous key did, where that changes the meaning of the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Last {
    #[default]
    Other,
    Insert,
    Kill,
    /// The text from `start` to the cursor is the kill `back` places from the newest.
    Yank {
        start: usize,
        back: usize,
    },
    /// The text from `start` to the cursor ends the history entry `back` places from the newest.
    YankArgument {
        start: usize,
        back: usize,
    },
    /// A completion that could add nothing.
    Ambiguous,
    /// A search for entries that start with this many of the line's bytes.
    PrefixSearch(usize),
}

pub struct Session<'a> {
    pub editor: &'a mut Editor,
    pub host: &'a mut dyn Host,
    pub buffer: Buffer,
    pub recall: Recall,
    pub mark: usize,
    pub last: Last,
    /// What stands in for the prompt during a search or a numeric argument.
    pub mode_prompt: Option<Vec<u8>>,
    /// Whether a list or a question is on the screen in place of the line.
    pub hidden: bool,
    pub display: Display,
    /// The prompt's lines before its last, which are never redrawn in place.
    heading: &'a [u8],
    prompt: &'a [u8],
    brackets_pastes: bool,
    macros_run: usize,
}

impl<'a> Session<'a> {
    pub fn new(editor: &'a mut Editor, host: &'a mut dyn Host, request: Request<'a>) -> Self {
        let last_line = memchr::memrchr(b'\n', request.prompt).map_or(0, |newline| newline + 1);
        let (heading, prompt) = request.prompt.split_at(last_line);
        Self {
            buffer: Buffer::new(request.initial),
            recall: Recall::new(host.history()),
            mark: 0,
            last: Last::Other,
            mode_prompt: None,
            hidden: false,
            display: Display::new(host.size(), &request),
            heading,
            prompt,
            brackets_pastes: editor.settings.bracketed_paste && !request.dumb,
            macros_run: 0,
            editor,
            host,
        }
    }

    pub fn run(mut self) -> Result<Vec<u8>, NoLine> {
        if self.brackets_pastes {
            self.display.out.extend(b"\x1b[?2004h");
        }
        self.resume_history();
        self.restart_display();
        self.draw();
        let outcome = self.edit();

        self.mode_prompt = None;
        if outcome == Err(NoLine::Interrupted) {
            self.editor.macro_input.clear();
            self.buffer.point = self.buffer.text().len();
            self.buffer.insert(b"^C");
        }
        // At the end of input the shell has its own last word to say, on the same row.
        if outcome != Err(NoLine::EndOfInput) {
            self.leave_line();
        }
        if self.brackets_pastes {
            self.display.out.extend(b"\x1b[?2004l");
        }
        self.flush();
        outcome.map(|()| self.buffer.text().to_vec())
    }

    fn edit(&mut self) -> Step {
        let mut pending = None;
        loop {
            let key = pending.take().map_or_else(|| self.read_key(), Ok)?;
            match key.action {
                Some(Action::AcceptLine) => return Ok(()),
                Some(Action::OperateAndGetNext) => {
                    self.remember_next_entry();
                    return Ok(());
                }
                Some(Action::InsertComment) => {
                    self.buffer.replace(0..0, b"#");
                    return Ok(());
                }
                Some(Action::DeleteChar) if key.bytes == b"\x04" && self.buffer.text().is_empty() => {
                    return Err(NoLine::EndOfInput);
                }
                Some(Action::ReverseSearchHistory) => pending = self.search(true)?,
                Some(Action::ForwardSearchHistory) => pending = self.search(false)?,
                Some(Action::DigitArgument) => pending = self.repeat(key)?,
                _ => self.perform(&key)?,
            }
        }
    }

    /// Reads a count and does the next key that often. Returns the key if it has yet to be done once.
    fn repeat(&mut self, mut key: Key) -> Step<Option<Key>> {
        const LIMIT: usize = 10_000;
        let mut count = 0;
        while let (Some(Action::DigitArgument | Action::SelfInsert), Some(digit @ b'0'..=b'9')) =
            (key.action, key.bytes.last())
        {
            count = LIMIT.min(count * 10 + usize::from(digit - b'0'));
            self.mode_prompt = Some(format!("(arg: {count}) ").into_bytes());
            key = self.read_key()?;
        }
        self.mode_prompt = None;
        if key.action == Some(Action::Abort) || count == 0 {
            return Ok(None);
        }
        for _ in 1..count {
            self.perform(&key)?;
        }
        Ok(Some(key))
    }

    pub fn read_key(&mut self) -> Step<Key> {
        loop {
            let mut bytes = Vec::new();
            self.read_keystroke(&mut bytes)?;
            while self.editor.keymap.is_prefix(&bytes) {
                self.read_keystroke(&mut bytes)?;
            }
            match self.editor.keymap.lookup(&bytes) {
                Binding::Action(action) => return Ok(Key { bytes, action: Some(action) }),
                Binding::Macro(text) if self.macros_run < MACRO_LIMIT => {
                    self.macros_run += 1;
                    self.editor.macro_input.extend(text.iter().rev());
                }
                _ => return Ok(Key { bytes, action: None }),
            }
        }
    }

    /// Appends the bytes of one keystroke. Those of a multi-byte character count as one each.
    fn read_keystroke(&mut self, bytes: &mut Vec<u8>) -> Step {
        let mut byte = self.read_byte()?;
        let escaped = byte == ESCAPE;
        while byte == ESCAPE {
            bytes.push(byte);
            let patience = self.mode_prompt.is_some().then_some(ESCAPE_PATIENCE);
            let Some(next) = self.read_byte_within(patience)? else { return Ok(()) };
            byte = next;
        }
        bytes.push(byte);
        if escaped && matches!(byte, b'[' | b'O') {
            // Parameters run up to the letter that ends the sequence.
            loop {
                byte = self.read_byte()?;
                bytes.push(byte);
                if !(0x20..0x40).contains(&byte) {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Reads what was pasted, up to the terminal's closing bracket.
    pub fn read_paste(&mut self) -> Step<Vec<u8>> {
        let mut text = Vec::new();
        while !text.ends_with(PASTE_END) {
            match self.read_byte()? {
                b'\r' => text.push(b'\n'),
                byte => text.push(byte),
            }
        }
        text.truncate(text.len() - PASTE_END.len());
        Ok(text)
    }

    pub fn read_byte(&mut self) -> Step<u8> {
        self.read_byte_within(None)?.ok_or(NoLine::EndOfInput)
    }

    fn read_byte_within(&mut self, patience: Option<Duration>) -> Step<Option<u8>> {
        if let Some(byte) = self.editor.macro_input.pop() {
            return Ok(Some(byte));
        }
        self.macros_run = 0;
        let mut drawn = false;
        loop {
            match self.host.next_event(if drawn { patience } else { Some(Duration::ZERO) }) {
                Event::Byte(byte) => return Ok(Some(byte)),
                Event::Interrupted => return Err(NoLine::Interrupted),
                Event::Closed => return Err(NoLine::EndOfInput),
                Event::Timeout if drawn => return Ok(None),
                Event::Timeout => {}
                Event::Resized if self.hidden => {}
                Event::Resized => {
                    let prompt = self.mode_prompt.as_deref().unwrap_or(self.prompt);
                    self.display.resize(self.host.size(), prompt, self.buffer.text(), self.buffer.point);
                }
            }
            self.draw();
            drawn = true;
        }
    }

    fn draw(&mut self) {
        self.show(self.buffer.point);
        self.flush();
    }

    fn show(&mut self, point: usize) {
        if !self.hidden {
            self.display.show(self.mode_prompt.as_deref().unwrap_or(self.prompt), self.buffer.text(), point);
        }
    }

    fn flush(&mut self) {
        if !self.display.out.is_empty() {
            self.host.write(&self.display.out);
            self.display.out.clear();
        }
    }

    /// Draws the whole line and moves below it.
    pub fn leave_line(&mut self) {
        self.show(self.buffer.text().len());
        self.display.leave();
        self.hidden = true;
    }

    /// Puts the prompt and the line back, starting on the cursor's row.
    pub fn restart_display(&mut self) {
        self.hidden = false;
        self.display.begin(self.heading);
    }

    pub fn ring(&mut self) {
        if self.editor.settings.bell && self.display.out.last() != Some(&0x07) {
            self.display.out.push(0x07);
        }
    }
}
