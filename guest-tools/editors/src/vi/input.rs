//! Where keys come from, and what the screen shows while it waits for one.

use std::collections::{HashMap, VecDeque};

use command::Result;
use unicode_width::UnicodeWidthStr;

use super::{Vi, beep};
use crate::shared::characters;
use crate::shared::screen::{ESCAPE, Event, Key};
use crate::shared::view::fit;

#[derive(Default)]
pub struct Keyboard {
    /// Keys that come before any more are typed.
    pub queue: VecDeque<Key>,
    /// Whether the end of the queue is the end of the input, as for `:normal`.
    pub is_closed: bool,
    /// The keys of the command so far, without its count.
    pub command: Vec<Key>,
    /// The count and the keys of the last command that changed the text.
    pub last_change: (Option<usize>, Vec<Key>),
    /// The register that typed keys go to, and those so far.
    pub recording: Option<(char, Vec<Key>)>,
    pub macros: HashMap<char, Vec<Key>>,
    pub last_macro: Option<char>,
    /// The lines that were typed after `:`, `/` or `?`, each with that character.
    history: Vec<Vec<u8>>,
    pub is_hung_up: bool,
}

impl Keyboard {
    pub fn push_front(&mut self, keys: &[Key]) {
        keys.iter().rev().for_each(|&key| self.queue.push_front(key));
    }
}

/// Text as the keys that would type it.
pub fn keys_of(text: &[u8]) -> Vec<Key> {
    String::from_utf8_lossy(text).chars().map(Key::typed).collect()
}

impl Vi {
    /// The next key. If no more can come, it is Esc, which ends any command.
    pub(super) fn key(&mut self) -> Key {
        self.key_at(None)
    }

    /// The next key, which must be a character.
    pub(super) fn character(&mut self) -> Result<char> {
        match self.key() {
            Key::Char(c) if c != ESCAPE && c != '\x03' => Ok(c),
            _ => Err(beep()),
        }
    }

    fn key_at(&mut self, prompt: Option<&[u8]>) -> Key {
        let key =
            self.keyboard.queue.pop_front().or_else(|| self.typed_key(prompt)).unwrap_or(Key::Char(ESCAPE));
        self.keyboard.command.push(key);
        key
    }

    fn typed_key(&mut self, prompt: Option<&[u8]>) -> Option<Key> {
        while !self.keyboard.is_closed && !self.keyboard.is_hung_up {
            if !self.screen.as_ref()?.has_input() {
                self.draw(prompt);
            }
            match self.screen.as_mut()?.wait() {
                Event::Key(key) => {
                    self.message.clear();
                    self.keyboard.recording.iter_mut().for_each(|(_, keys)| keys.push(key));
                    return Some(key);
                }
                Event::Resize => {}
                Event::Hangup => self.keyboard.is_hung_up = true,
            }
        }
        None
    }

    fn draw(&mut self, prompt: Option<&[u8]>) {
        let marked =
            self.selected_span().map(|span| span.text_range(&self.document.buffer)).unwrap_or_default();
        let status = self.status();
        let Some(screen) = &mut self.screen else { return };
        (self.view.height, self.view.width) = (screen.rows - 1, screen.columns);
        let (mut rows, mut cursor) =
            self.view.render(&self.document.buffer, self.document.cursor, marked, "~");
        let lines: Vec<_> = prompt.unwrap_or(&status).split(|&byte| byte == b'\n').collect();
        let lines = &lines[lines.len().saturating_sub(screen.rows)..];
        rows.truncate(screen.rows - lines.len());
        rows.extend(lines.iter().map(|line| fit(line, screen.columns - 1, prompt.is_some())));
        if prompt.is_some() {
            cursor = (screen.rows - 1, rows[screen.rows - 1].width());
        }
        screen.draw(rows, cursor);
    }

    fn status(&self) -> Vec<u8> {
        let mode = match self.selection {
            _ if !self.message.is_empty() => return self.message.clone(),
            Some(selection) if selection.is_linewise => "-- VISUAL LINE --",
            Some(_) => "-- VISUAL --",
            None => self.mode,
        };
        let recording = self.keyboard.recording.as_ref().map(|(name, _)| format!("recording @{name}"));
        format!("{mode}{}", recording.unwrap_or_default()).into()
    }

    /// Reads a line on the last row, after `lead`.
    pub(super) fn prompt(&mut self, lead: char, initial: &str) -> Result<Vec<u8>> {
        let mut line = format!("{lead}{initial}").into_bytes();
        let mut history: Vec<_> =
            self.keyboard.history.iter().filter(|old| old[0] == line[0]).cloned().collect();
        history.push(line.clone());
        let mut index = history.len() - 1;
        loop {
            let key = self.key_at(Some(&line));
            match (key, key.control().unwrap_or(' ')) {
                (_, 'M') => break,
                (_, '[' | 'C') => return Err(beep()),
                (_, 'H') if line.len() == 1 => return Err(beep()),
                (_, 'H') => line.truncate(characters::previous(&line, line.len()).max(1)),
                (_, 'U') => line.truncate(1),
                (_, 'W') => line
                    .truncate(line.trim_ascii_end().iter().rposition(|&byte| byte == b' ').unwrap_or(0) + 1),
                (Key::Up | Key::Down, _) => {
                    index = if key == Key::Up {
                        index.saturating_sub(1)
                    } else {
                        (index + 1).min(history.len() - 1)
                    };
                    line = history[index].clone();
                }
                (_, 'V') if let Key::Char(c) = self.key_at(Some(&line)) => {
                    line.extend(c.encode_utf8(&mut [0; 4]).bytes())
                }
                (Key::Char(c), ' ' | 'I') => line.extend(c.encode_utf8(&mut [0; 4]).bytes()),
                _ => {}
            }
        }
        self.keyboard.history.push(line.clone());
        Ok(line.split_off(1))
    }
}
