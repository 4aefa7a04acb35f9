//! Normal mode and visual mode.

use command::{Error, Result};

use super::input::keys_of;
use super::operator::{Register, Span, UNNAMED};
use super::{Selection, Vi, beep, words};
use crate::shared::buffer::Position;
use crate::shared::characters;
use crate::shared::screen::Key;

/// The most keys that a count may make of a macro.
const LONGEST_QUEUE: usize = 1 << 20;

impl Vi {
    /// Reads a count, if there is one, and the key after it.
    pub(super) fn count_and_key(&mut self) -> (Option<usize>, Key) {
        let mut count = None::<usize>;
        loop {
            match self.key() {
                Key::Char(c @ '0'..='9') if c != '0' || count.is_some() => {
                    count = Some((count.unwrap_or(0) * 10 + usize::from(c as u8 - b'0')).min(99_999_999));
                }
                key => return (count, key),
            }
        }
    }

    /// Reads and runs one command.
    pub(super) fn normal_command(&mut self) -> Result<()> {
        let (given, key) = self.count_and_key();
        // A change of a selection is repeated with the keys that made the selection.
        if self.selection.is_none() {
            self.keyboard.command = vec![key];
        }
        let (version, count) = (self.document.buffer.version(), given.filter(|_| self.selection.is_none()));
        let result = self.with_register(key, given);
        if result.is_err() {
            self.keyboard.queue.clear();
        } else if self.document.buffer.version() != version
            && !matches!(key, Key::Char('u' | '\x12' | ':' | '&'))
        {
            self.keyboard.last_change = (count, self.keyboard.command.clone());
        }
        result
    }

    fn with_register(&mut self, mut key: Key, mut given: Option<usize>) -> Result<()> {
        let mut register = UNNAMED;
        if key == Key::Char('"') {
            register = self.character()?;
            let (more, next) = self.count_and_key();
            (key, given) = (next, more.or(given));
        }
        let version = self.document.buffer.version();
        let result = match self.selected_span() {
            Some(span) => self.visual_key(key, given, register, span),
            None => self.normal_key(key, given, register),
        };
        self.column.take_if(|_| self.document.buffer.version() != version);
        result
    }

    fn normal_key(&mut self, key: Key, given: Option<usize>, register: char) -> Result<()> {
        let (count, cursor) = (given.unwrap_or(1), self.document.cursor);
        let letter = match key {
            Key::Char(c) => c,
            Key::Delete => 'x',
            _ => return self.move_or_scroll(key, given),
        };
        let shorthand = ["xdl", "Xdh", "Dd$", "Cc$", "scl", "Scc", "Yyy"]
            .into_iter()
            .find(|keys| keys.starts_with(letter));
        if let Some(&[_, operator, motion]) = shorthand.map(str::as_bytes) {
            let motion = if letter == 's' && self.document.line().is_empty() { b'0' } else { motion };
            self.keyboard.queue.push_front(Key::Char(motion.into()));
            // The command is recorded in its long form.
            self.keyboard.command.pop();
            self.keyboard.command.push(Key::Char(operator.into()));
            return self.operator(operator.into(), given, register);
        }
        match letter {
            'd' | 'c' | 'y' | '<' | '>' | '!' => self.operator(letter, given, register)?,
            'g' => match self.character()? {
                operator @ ('~' | 'u' | 'U') => self.operator(operator, given, register)?,
                'J' => self.join(cursor.line..cursor.line + count, true)?,
                second => self.document.cursor = self.g_motion(second, given)?.0,
            },
            'i' | 'a' | 'I' | 'A' | 'R' => {
                self.document.cursor.byte = match letter {
                    'a' => characters::next(self.document.line(), cursor.byte),
                    'I' => characters::indent_len(self.document.line()),
                    'A' => self.document.line().len(),
                    _ => cursor.byte,
                };
                self.insert(count, letter == 'R')?;
            }
            'o' | 'O' => self.open_line(count, letter == 'o')?,
            'p' | 'P' => self.put(&self.register(register)?, count, letter == 'p')?,
            'J' => self.join(cursor.line..cursor.line + count, false)?,
            'r' => self.replace_characters(count)?,
            '~' => {
                let end = self.motion(Key::Right, given, Some('~'))?.0;
                self.operate('~', Span::Text(cursor..end), register)?;
                self.document.cursor = end;
            }
            '\x01' | '\x18' => {
                self.add_to_number(if letter == '\x01' { count as i128 } else { -(count as i128) })?
            }
            'u' | '\x12' => self.travel(count, letter == 'u')?,
            '.' => {
                let (old_count, keys) = self.keyboard.last_change.clone();
                self.keyboard.push_front(&keys);
                self.keyboard.push_front(&keys_of(
                    given.or(old_count).map(|count| count.to_string()).unwrap_or_default().as_bytes(),
                ));
            }
            'v' | 'V' => self.selection = Some(Selection { anchor: cursor, is_linewise: letter == 'V' }),
            '\x16' => return Err(Error::new("Selecting a block is not supported")),
            'm' => self.character().map(|name| self.document.set_mark(name as u8, cursor))?,
            'q' => self.record()?,
            '@' => self.play(count)?,
            ':' => {
                let line =
                    self.prompt(':', &given.map(|count| format!(".,.+{}", count - 1)).unwrap_or_default())?;
                self.ex_line(&line)?;
            }
            '&' => self.ex_line(b"s")?,
            '\x07' => self.ex_line(b"file")?,
            'Z' => match self.character()? {
                'Z' => self.ex_line(b"xit")?,
                'Q' => self.ex_line(b"quit!")?,
                _ => return Err(beep()),
            },
            '\x03' => return Err(Error::new("Type :q! and press Enter to leave without saving")),
            '\x1b' => {}
            _ => self.move_or_scroll(key, given)?,
        }
        Ok(())
    }

    fn operator(&mut self, operator: char, given: Option<usize>, register: char) -> Result<()> {
        let (span, start) = self.read_span(operator, given)?;
        self.document.cursor = start;
        self.operate(operator, span, register)
    }

    fn visual_key(&mut self, key: Key, given: Option<usize>, register: char, span: Span) -> Result<()> {
        let (Some(selection), Key::Char(letter)) =
            (&mut self.selection, if key == Key::Delete { Key::Char('d') } else { key })
        else {
            return self.move_or_scroll(key, given);
        };
        match letter {
            'v' | 'V' if selection.is_linewise != (letter == 'V') => selection.is_linewise = letter == 'V',
            'o' | 'O' => std::mem::swap(&mut selection.anchor, &mut self.document.cursor),
            'i' | 'a' => {
                let (span, buffer) = (self.object(letter == 'a', given.unwrap_or(1))?, &self.document.buffer);
                let (range, is_linewise) = (span.text_range(buffer), matches!(span, Span::Lines(_)));
                self.document.cursor =
                    buffer.before(range.end).filter(|_| !is_linewise).unwrap_or(range.end).max(range.start);
                self.selection = Some(Selection { anchor: range.start, is_linewise });
            }
            _ if "vV\x1b\x03dxcsyDXCSRY<>~uUJpPr:!".contains(letter) => {
                let (anchor, cursor) = (selection.anchor, self.document.cursor);
                self.selection = None;
                self.document.set_mark(b'<', anchor.min(cursor));
                self.document.set_mark(b'>', anchor.max(cursor));
                if !"vV\x1b\x03".contains(letter) {
                    self.document.cursor = anchor.min(cursor);
                    let lines = anchor.min(cursor).line..anchor.max(cursor).line + 1;
                    let span = if "DXCSRY<>J".contains(letter) { Span::Lines(lines) } else { span };
                    self.change_selection(letter, given.unwrap_or(1), register, span)?;
                }
            }
            _ => self.move_or_scroll(key, given)?,
        }
        Ok(())
    }

    fn change_selection(&mut self, letter: char, count: usize, register: char, span: Span) -> Result<()> {
        match letter {
            'd' | 'x' | 'D' | 'X' => self.operate('d', span, register),
            'c' | 's' | 'C' | 'S' | 'R' => self.operate('c', span, register),
            'Y' => self.operate('y', span, register),
            '<' | '>' => (0..count.min(100)).try_for_each(|_| self.operate(letter, span.clone(), register)),
            'J' => self.join(span.lines(), false),
            'p' | 'P' => self.put_over(span, register),
            'r' => {
                let (c, range) = (self.character()?, span.text_range(&self.document.buffer));
                let text = self.document.buffer.text(range.clone());
                let text: String =
                    characters::starts(&text).map(|at| if text[at] == b'\n' { '\n' } else { c }).collect();
                self.document.buffer.replace(range, text.as_bytes());
                Ok(())
            }
            ':' | '!' => {
                let line = self.prompt(':', if letter == '!' { "'<,'>!" } else { "'<,'>" })?;
                self.ex_line(&line)
            }
            _ => self.operate(letter, span, register),
        }
    }

    fn move_or_scroll(&mut self, key: Key, given: Option<usize>) -> Result<()> {
        let (count, height) = (given.unwrap_or(1) as isize, self.view.height as isize);
        let page = (height - 2).max(1).saturating_mul(count);
        match (key, key.control().unwrap_or(' ')) {
            (Key::PageDown, _) | (_, 'F') => self.scroll(page, false),
            (Key::PageUp, _) | (_, 'B') => self.scroll(-page, false),
            (_, 'D') => self.scroll(height / 2, true),
            (_, 'U') => self.scroll(-height / 2, true),
            (_, 'E') => self.scroll(count, false),
            (_, 'Y') => self.scroll(-count, false),
            (_, 'L') => self.screen.iter_mut().for_each(|screen| screen.invalidate()),
            (_, 'Z') => self.screen.iter_mut().for_each(|screen| screen.suspend()),
            (Key::Char('z'), _) => {
                let row = match self.character()? {
                    't' | '\r' => 0,
                    'z' | '.' => (self.view.height - 1) / 2,
                    'b' | '-' => self.view.height - 1,
                    other => return Err(Error::new(format!("Unsupported key: z{other}"))),
                };
                self.view.place(&self.document.buffer, self.document.cursor, row);
            }
            _ => self.document.cursor = self.motion(key, given, None)?.0,
        }
        Ok(())
    }

    /// The cursor goes along if it `carries` it, and else only as far as it must.
    fn scroll(&mut self, lines: isize, carries: bool) {
        let (buffer, line) = (&self.document.buffer, self.document.cursor.line);
        self.view.top = (self.view.top.0.saturating_add_signed(lines).min(buffer.last()), 0);
        let wanted = if carries { line.saturating_add_signed(lines) } else { line };
        let wanted = wanted.clamp(self.view.top.0, self.view.bottom(buffer));
        if wanted != line {
            self.go_to_text(wanted);
        }
    }

    pub(super) fn travel(&mut self, count: usize, is_back: bool) -> Result<()> {
        if (0..count).take_while(|_| self.document.travel(is_back)).count() == 0 {
            return Err(Error::new(if is_back {
                "Already at oldest change"
            } else {
                "Already at newest change"
            }));
        }
        Ok(())
    }

    fn replace_characters(&mut self, count: usize) -> Result<()> {
        let (c, cursor) = (self.character()?, self.document.cursor);
        let end = words::walk(&self.document.buffer, cursor, true).nth(count - 1);
        let end = end.filter(|end| end.line == cursor.line).ok_or_else(beep)?;
        let text = if c == '\r' { "\n".into() } else { c.to_string().repeat(count) };
        let end = self.document.buffer.replace(cursor..end, text.as_bytes());
        self.document.cursor =
            Position { byte: characters::previous(self.document.buffer.line(end.line), end.byte), ..end };
        Ok(())
    }

    /// Adds to the decimal number at or after the cursor.
    fn add_to_number(&mut self, amount: i128) -> Result<()> {
        let (text, cursor) = (self.document.line(), self.document.cursor);
        let digit = (cursor.byte..text.len()).find(|&at| text[at].is_ascii_digit()).ok_or_else(beep)?;
        let end = digit + text[digit..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        let first =
            text[..digit].iter().rposition(|byte| !byte.is_ascii_digit()).map_or(0, |other| other + 1);
        let start = first - usize::from(text[..first].ends_with(b"-"));
        let number = String::from_utf8_lossy(&text[start..end])
            .parse::<i128>()
            .ok()
            .and_then(|old| old.checked_add(amount));
        let number =
            format!("{:01$}", number.ok_or_else(beep)?, if text[first] == b'0' { end - first } else { 0 });
        let end = self
            .document
            .buffer
            .replace(Position { byte: start, ..cursor }..Position { byte: end, ..cursor }, number.as_bytes());
        self.document.cursor.byte = end.byte - 1;
        Ok(())
    }

    fn record(&mut self) -> Result<()> {
        let Some((name, mut keys)) = self.keyboard.recording.take() else {
            let name = self.character().ok().filter(char::is_ascii_alphanumeric).ok_or_else(beep)?;
            self.keyboard.recording = Some((name, Vec::new()));
            return Ok(());
        };
        keys.pop();
        self.keyboard.macros.insert(name, keys);
        Ok(())
    }

    fn play(&mut self, count: usize) -> Result<()> {
        let name = self.character()?;
        let name = if name == '@' { self.keyboard.last_macro.ok_or_else(beep)? } else { name };
        let keys = match self.keyboard.macros.get(&name) {
            Some(keys) => keys.clone(),
            None => self.register(name).map(|Register { text, .. }| keys_of(&text))?,
        };
        self.keyboard.last_macro = Some(name);
        // What is typed while a macro calls itself for ever must be able to stop it.
        let is_endless = keys.ends_with(&[Key::Char('@'), Key::Char(name)])
            && self.screen.as_ref().is_some_and(|screen| screen.has_input());
        if is_endless || keys.len().saturating_mul(count) + self.keyboard.queue.len() > LONGEST_QUEUE {
            return Err(Error::new("Interrupted"));
        }
        self.keyboard.push_front(&keys.repeat(count));
        Ok(())
    }
}
