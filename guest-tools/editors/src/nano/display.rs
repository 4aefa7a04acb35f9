//! The screen: a title, the text, a row for messages and questions, and two rows of keys.

use command::{Error, OsStrExt, Result};
use posix_regex::Syntax;
use unicode_width::UnicodeWidthStr;

use super::Nano;
use crate::shared::characters;
use crate::shared::screen::{ESCAPE, Event, Key};
use crate::shared::view::{PLAIN, REVERSE, fit};

/// Two rows of keys, each with what it does.
type Legend = [&'static [(&'static str, &'static str)]; 2];

const EDITING: Legend = [
    &[
        ("^G", "Help"),
        ("^O", "Write Out"),
        ("^W", "Where Is"),
        ("^K", "Cut"),
        ("M-U", "Undo"),
        ("^C", "Location"),
    ],
    &[
        ("^X", "Exit"),
        ("^R", "Read File"),
        ("^\\", "Replace"),
        ("^U", "Paste"),
        ("M-E", "Redo"),
        ("^/", "Go To Line"),
    ],
];
const ASKING: Legend = [&[], &[("^C", "Cancel")]];
const SEARCHING: Legend = [&[("M-C", "Case Sens"), ("M-R", "Reg.exp.")], &[("^C", "Cancel")]];
const YES_OR_NO: Legend = [&[(" Y", "Yes")], &[(" N", "No"), ("^C", "Cancel")]];
const YES_NO_OR_ALL: Legend = [&[(" Y", "Yes"), (" A", "All")], &[(" N", "No"), ("^C", "Cancel")]];
const LEGEND_WIDTH: usize = 13;

const HELP: &str = "\
^ is Ctrl. M- is Alt, or Esc first. Press any key to go back.

^S  save           ^O  save as        ^R  insert a file   ^X  exit
^K  cut            M-6 copy           ^U  paste           M-A select
M-U undo           M-E redo           M-} indent          M-{ unindent
^W  search         ^Q  backwards      M-W next match      M-Q previous match
^\\  replace        ^/  go to a line   ^C  show the place  ^Z  suspend
^A  start of line  ^E  end of line    ^Y  page up         ^V  page down
M-\\ first line     M-/ last line      M-N line numbers    M-I automatic indent";

#[derive(Clone, Copy, PartialEq)]
pub enum Answer {
    Yes,
    No,
    All,
}

/// What the status row shows while it waits for an answer. The cursor is between the two texts.
pub struct Question<'a>(&'a [u8], &'a [u8], Legend);

impl Nano {
    pub(super) fn next_key(&mut self, question: Option<&Question>) -> Result<Key> {
        while !self.is_hung_up {
            if !self.screen.has_input() {
                self.draw(question);
            }
            match self.screen.wait() {
                Event::Key(key) => return Ok(key),
                Event::Resize => {}
                Event::Hangup => self.is_hung_up = true,
            }
        }
        Err(Error::silent(1))
    }

    fn draw(&mut self, question: Option<&Question>) {
        let (height, width) = (self.screen.rows, self.screen.columns);
        let (title_rows, legend_rows) = if height >= 6 { (1, 2) } else { (0, 0) };
        (self.view.height, self.view.width) = (height - 1 - title_rows - legend_rows, width);
        let marked = self.region().unwrap_or_default();
        let (text, (row, column)) = self.view.render(&self.document.buffer, self.document.cursor, marked, "");
        let (mut rows, mut cursor) = (vec![self.title(); title_rows], (row + title_rows, column));
        rows.extend(text);
        rows.push(match question {
            Some(Question(before, after, _)) => {
                let before = fit(before, width - 1, true);
                cursor = (rows.len(), before.width());
                format!("{REVERSE}{before}{}", fit(after, width - cursor.1, false))
            }
            None if self.message.is_empty() => String::new(),
            None => {
                let message = fit(format!("[ {} ]", self.message).as_bytes(), width, false);
                format!("{}{REVERSE}{message}", " ".repeat(width.saturating_sub(message.width()) / 2))
            }
        });
        let entry = |(key, action): &(&str, &str)| {
            format!("{REVERSE}{key}{PLAIN} {action:0$}", LEGEND_WIDTH - key.len() - 1)
        };
        let legend = question.map_or(EDITING, |question| question.2);
        rows.extend(
            legend[..legend_rows]
                .iter()
                .map(|keys| keys.iter().take(width / LEGEND_WIDTH).map(entry).collect()),
        );
        self.screen.draw(rows, cursor);
    }

    fn title(&self) -> String {
        let name = self.document.path.as_ref().map_or(&b"New Buffer"[..], |path| path.as_os_str().as_bytes());
        let state: &[u8] = if self.document.buffer.is_modified() { b" *" } else { b"" };
        let title = fit(&[b"  nano  ", name, state].concat(), self.screen.columns, true);
        format!("{REVERSE}{title}{}", " ".repeat(self.screen.columns.saturating_sub(title.width())))
    }

    pub(super) fn show_help(&mut self) {
        loop {
            let lines = HELP.lines().chain(std::iter::repeat("")).take(self.screen.rows);
            self.screen
                .draw(lines.map(|line| fit(line.as_bytes(), self.screen.columns, false)).collect(), (0, 0));
            match self.screen.wait() {
                Event::Resize => {}
                event => return self.is_hung_up = matches!(event, Event::Hangup),
            }
        }
    }

    pub(super) fn confirm(&mut self, question: &str, offers_all: bool) -> Result<Answer> {
        let (question, legend) = (format!("{question} "), if offers_all { YES_NO_OR_ALL } else { YES_OR_NO });
        loop {
            match self.next_key(Some(&Question(question.as_bytes(), b"", legend)))? {
                Key::Char('y' | 'Y') => return Ok(Answer::Yes),
                Key::Char('n' | 'N') => return Ok(Answer::No),
                Key::Char('a' | 'A') if offers_all => return Ok(Answer::All),
                Key::Char('\x03') => return Err(Error::new("Cancelled")),
                _ => {}
            }
        }
    }

    pub(super) fn ask(&mut self, question: &str, initial: &[u8]) -> Result<Vec<u8>> {
        self.ask_with_switches(question, initial, false)
    }

    /// Reads a line. For a search, Alt-C and Alt-R switch how it matches.
    pub(super) fn ask_with_switches(
        &mut self,
        question: &str,
        initial: &[u8],
        is_search: bool,
    ) -> Result<Vec<u8>> {
        let (mut answer, mut at, mut is_meta) = (initial.to_vec(), initial.len(), false);
        loop {
            let search = &self.document.search;
            let case = if is_search && !search.ignores_case { " [Case Sensitive]" } else { "" };
            let syntax = if is_search && search.syntax != Syntax::Fixed { " [Regexp]" } else { "" };
            let before = [format!("{question}{case}{syntax}: ").as_bytes(), &answer[..at]].concat();
            let key = self.next_key(Some(&Question(
                &before,
                &answer[at..],
                if is_search { SEARCHING } else { ASKING },
            )))?;
            let (search, previous, next) =
                (&mut self.document.search, characters::previous(&answer, at), characters::next(&answer, at));
            match (key, key.control().unwrap_or(' ')) {
                (Key::Char('c' | 'C'), _) if is_meta && is_search => {
                    search.ignores_case = !search.ignores_case
                }
                (Key::Char('r' | 'R'), _) if is_meta && is_search => {
                    search.syntax =
                        if search.syntax == Syntax::Fixed { Syntax::Extended } else { Syntax::Fixed };
                }
                (_, 'M') => return Ok(answer),
                (_, 'C') => return Err(Error::new("Cancelled")),
                (Key::Left, _) | (_, 'B') => at = previous,
                (Key::Right, _) | (_, 'F') => at = next,
                (Key::Home, _) | (_, 'A') => at = 0,
                (Key::End, _) | (_, 'E') => at = answer.len(),
                (Key::Delete, _) | (_, 'D') => drop(answer.drain(at..next)),
                (_, 'H') => drop(answer.drain(previous..std::mem::replace(&mut at, previous))),
                (_, 'K') => (answer, at) = (Vec::new(), 0),
                (Key::Char(c), ' ' | 'I') if !is_meta => {
                    answer.splice(at..at, c.encode_utf8(&mut [0; 4]).bytes());
                    at += c.len_utf8();
                }
                _ => {}
            }
            is_meta = key == Key::Char(ESCAPE);
        }
    }
}
