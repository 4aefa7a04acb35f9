//! The pager's keys and its prompt.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::time::Duration;

use command::{Error, Output, Result};
use posix_regex::{Options, Regex, Syntax};

use super::document::Document;
use super::view::{Page, Place, View, Waited};
use super::{Case, QuitAtEnd, Settings};
use crate::render::{END_STANDOUT, STANDOUT, Shape, Styled};
use crate::screen::{Event, Screen};

/// A file cannot be waited on, so `F` looks at it this often.
const FOLLOW_INTERVAL: Duration = Duration::from_millis(200);

const HELP: &str = "\
A number before a key repeats it, or says which line to go to.

  q                    quit
  j  Down  Enter       one row on         k  Up          one row back
  f  Space  PageDown   one screen on      b  PageUp      one screen back
  d                    half a screen on   u              half a screen back
  g  Home              the first line     G  End         the last line
  N%                   N percent in       Left  Right    scroll sideways
  F                    follow the end as it grows, until Ctrl-C

  /PATTERN             search on          ?PATTERN       search back
  n                    the next match     N              the one before
  Esc u                hide or show the matches

  :n                   the next file      :p             the one before
  -N  -S  -i           switch line numbers, wrapping, or ignoring case
  =                    show the position  r              redraw
";

struct Pager {
    view: View,
    names: Vec<OsString>,
    current: usize,
    /// The other files that have been shown, by their index, as they were left.
    visited: Vec<(usize, Document, Place)>,
    /// The document that the help is covering.
    under_help: Option<(Document, Place)>,
    typed_ahead: VecDeque<u8>,
    /// What the prompt shows until the next key.
    message: Option<String>,
    search_backward: bool,
}

/// Pages through the files that can be opened.
pub fn page(screen: Screen, settings: Settings, mut names: Vec<OsString>) -> Result<u8> {
    names.retain(|name| Document::open(name).inspect_err(Error::report).is_ok());
    let Some(first) = names.first() else { return Ok(1) };
    let (document, typed_ahead) = (Document::open(first)?, settings.first_keys.clone().into());
    let mut view =
        View { screen, settings, document, top: Place::default(), shift: 0, pattern: None, highlight: true };
    if view.settings.quit_if_short && names.len() == 1 && view.reach(view.height()).is_ok() {
        let page = view.page();
        if page.shows_all && view.document.complete {
            page.rows.iter().try_for_each(|row| Output::stdout().put_record(row.as_bytes(), b'\n'))?;
            return Ok(0);
        }
    }
    view.screen.enter();
    let message = Some(view.document.name.clone()).filter(|name| !name.is_empty() && !view.settings.more);
    let (visited, under_help) = (Vec::new(), None);
    let mut pager =
        Pager { view, names, current: 0, visited, under_help, typed_ahead, message, search_backward: false };
    loop {
        match pager.command() {
            Err(Event::Quit) => return Ok(0),
            Err(Event::Interrupt) if pager.view.settings.quit_on_interrupt => return Ok(2),
            _ => {}
        }
    }
}

impl Pager {
    fn command(&mut self) -> Waited {
        let (mut key, mut digits) = (self.key(None)?, String::new());
        self.message = None;
        while let [digit @ b'0'..=b'9'] = key[..] {
            digits.push(digit.into());
            key = self.key(Some(&format!(":{digits}")))?;
        }
        let count: Option<usize> = (!digits.is_empty()).then(|| digits.parse().unwrap_or(usize::MAX));
        let (height, half_width) = (self.view.height(), self.view.screen.columns / 2);
        match &key[..] {
            b"q" | b"Q" | b"Z" => self.quit()?,
            b"j" | b"e" | b"\n" | b"\r" | b"\x0e" | b"\x05" | b"\x1b[B" => {
                self.forward(count.unwrap_or(1))?
            }
            b"f" | b" " | b"z" | b"\x06" | b"\x1b[6~" => self.forward(count.unwrap_or(height))?,
            b"d" | b"\x04" => self.forward(count.unwrap_or(height.div_ceil(2)))?,
            b"k" | b"y" | b"\x10" | b"\x19" | b"\x1b[A" => self.view.backward(count.unwrap_or(1)),
            b"b" | b"w" | b"\x02" | b"\x1bv" | b"\x1b[5~" => self.view.backward(count.unwrap_or(height)),
            b"u" | b"\x15" => self.view.backward(count.unwrap_or(height.div_ceil(2))),
            b"g" | b"<" | b"\x1b[H" | b"\x1b[1~" => self.view.go_to(count.unwrap_or(1).saturating_sub(1))?,
            b"G" | b">" | b"\x1b[F" | b"\x1b[4~" => {
                self.view.go_to(count.unwrap_or(usize::MAX).saturating_sub(1))?
            }
            b"%" | b"p" => {
                self.view.reach(usize::MAX)?;
                let line = self.view.document.lines() as u64 * count.unwrap_or(0).min(100) as u64 / 100;
                self.view.go_to(line as usize)?;
            }
            b"\x1b[C" => self.view.shift += count.unwrap_or(half_width).min(u16::MAX.into()),
            b"\x1b[D" => self.view.shift = self.view.shift.saturating_sub(count.unwrap_or(half_width)),
            b"F" => self.follow()?,
            b"/" | b"?" => self.search(key == b"?")?,
            b"n" | b"N" => self.search_again(self.search_backward == (key == b"n"))?,
            b"\x1bu" => self.view.highlight = !self.view.highlight,
            b"=" | b"\x07" => self.message = Some(self.position(&self.view.page())),
            b"h" | b"H" if self.under_help.is_none() => {
                self.under_help = Some(self.show(Document::of("", HELP.as_bytes()), Place::default()))
            }
            b"-" => self.switch_option()?,
            b":" => match &self.key(Some(" :"))?[..] {
                b"n" => self.open(self.current.saturating_add(count.unwrap_or(1))),
                b"p" => self.open(self.current.wrapping_sub(count.unwrap_or(1))),
                b"q" => self.quit()?,
                _ => {}
            },
            _ => {}
        }
        Ok(())
    }

    fn quit(&mut self) -> Waited {
        let (document, top) = self.under_help.take().ok_or(Event::Quit)?;
        self.show(document, top);
        Ok(())
    }

    fn forward(&mut self, rows: usize) -> Waited {
        let before = self.view.top;
        self.view.forward(rows)?;
        let finished = match self.view.settings.quit_at_end {
            QuitAtEnd::Never => false,
            QuitAtEnd::OnPassing => self.view.top == before,
            QuitAtEnd::OnReaching => self.view.top == before || self.current + 1 == self.names.len(),
        };
        if finished && self.under_help.is_none() && self.view.document.complete && self.view.page().shows_all
        {
            if self.current + 1 == self.names.len() {
                self.draw(None);
                return Err(Event::Quit);
            }
            self.open(self.current + 1);
        }
        Ok(())
    }

    fn follow(&mut self) -> Waited {
        loop {
            self.view.top = self.view.last_top();
            self.draw(Some(&format!("{STANDOUT}Waiting for data... (interrupt to abort){END_STANDOUT}")));
            let source = self.view.document.source();
            match self.view.screen.wait(source, source.is_none().then_some(FOLLOW_INTERVAL)) {
                Event::Text | Event::Timeout => drop(self.view.document.read_more()),
                Event::Redraw => {}
                Event::Key(b'q') | Event::Interrupt => return Ok(()),
                Event::Key(_) => {}
                Event::Quit => return Err(Event::Quit),
            }
        }
    }

    fn search(&mut self, backward: bool) -> Waited {
        let Some(pattern) = self.read_line(if backward { "?" } else { "/" })? else { return Ok(()) };
        self.search_backward = backward;
        if pattern.is_empty() {
            return self.search_again(backward);
        }
        let ignore_case = match self.view.settings.case {
            Case::Smart => !String::from_utf8_lossy(&pattern).chars().any(char::is_uppercase),
            case => case == Case::Ignored,
        };
        match Regex::new(
            &pattern,
            Options { syntax: Syntax::Extended, ignore_case, utf8: true, ..Options::default() },
        ) {
            Ok(regex) => self.view.pattern = Some(regex),
            Err(error) => {
                self.message = Some(error.to_string());
                return Ok(());
            }
        }
        let start =
            if backward { self.view.page().next_line.checked_sub(1) } else { Some(self.view.top.line) };
        self.find(start, backward)
    }

    fn search_again(&mut self, backward: bool) -> Waited {
        if self.view.pattern.is_none() {
            self.message = Some("No previous regular expression".into());
            return Ok(());
        }
        let line = self.view.top.line;
        self.find(if backward { line.checked_sub(1) } else { Some(line + 1) }, backward)
    }

    fn find(&mut self, start: Option<usize>, backward: bool) -> Waited {
        self.view.highlight = true;
        if !self.view.find(start, backward)? {
            self.message = Some("Pattern not found".into());
        }
        Ok(())
    }

    fn switch_option(&mut self) -> Waited {
        let key = self.key(Some("-"))?;
        let settings = &mut self.view.settings;
        match &key[..] {
            b"N" => settings.numbers = !settings.numbers,
            b"S" => settings.chop = !settings.chop,
            b"R" | b"r" => settings.colors = !settings.colors,
            b"i" | b"I" if settings.case != Case::Exact => settings.case = Case::Exact,
            b"i" => settings.case = Case::Smart,
            b"I" => settings.case = Case::Ignored,
            _ => self.message = Some("The options that can be switched are -N, -S, -R, -i and -I".into()),
        }
        self.view.top.row = 0;
        Ok(())
    }

    fn open(&mut self, index: usize) {
        let opened = match self.visited.iter().position(|(own, ..)| *own == index) {
            _ if self.under_help.is_some() || index == self.current => return,
            Some(position) => Ok(self.visited.swap_remove(position)),
            None => match self.names.get(index) {
                Some(name) => Document::open(name).map(|document| (index, document, Place::default())),
                None => Err(Error::new("There is no such file in the list")),
            },
        };
        self.message = Some(match opened {
            Ok((_, document, top)) => {
                let (document, top) = self.show(document, top);
                self.visited.push((std::mem::replace(&mut self.current, index), document, top));
                format!("{} (file {} of {})", self.view.document.name, index + 1, self.names.len())
            }
            Err(error) => error.to_string(),
        });
    }

    /// Shows another document, and returns the one that was shown.
    fn show(&mut self, document: Document, top: Place) -> (Document, Place) {
        (std::mem::replace(&mut self.view.document, document), std::mem::replace(&mut self.view.top, top))
    }

    /// Reads a line at the prompt. Erasing more than was typed gives up.
    fn read_line(&mut self, label: &str) -> Waited<Option<Vec<u8>>> {
        let mut line = Vec::new();
        loop {
            let prompt = self.fit(&format!("{label}{}", String::from_utf8_lossy(&line)));
            match self.key(Some(&prompt))?[..] {
                [b'\n' | b'\r'] => return Ok(Some(line)),
                [0x7f | 0x08] => match line.iter().rposition(|byte| byte & 0xc0 != 0x80) {
                    Some(start) => line.truncate(start),
                    None => return Ok(None),
                },
                [0x15] => line.clear(),
                [0x07] => return Ok(None),
                [byte] => line.push(byte),
                _ => {}
            }
        }
    }

    /// Reads a key, with `prompt` or else the usual one showing. Both forms of the cursor keys come out as `ESC [`.
    fn key(&mut self, prompt: Option<&str>) -> Waited<Vec<u8>> {
        let mut key = vec![self.byte(prompt)?];
        while matches!(key[..], [0x1b] | [0x1b, b'['] | [0x1b, b'[', .., b'0'..=b';']) {
            let byte = self.byte(prompt)?;
            key.push(if key.len() == 1 && byte == b'O' { b'[' } else { byte });
        }
        Ok(key)
    }

    /// Waits for a byte, and meanwhile draws the screen and fills it as text arrives.
    fn byte(&mut self, prompt: Option<&str>) -> Waited<u8> {
        if let Some(byte) = self.typed_ahead.pop_front() {
            return Ok(byte);
        }
        let mut drawn = false;
        loop {
            let wants_text = self.view.document.whole_lines() <= self.view.top.line + self.view.height();
            let source = self.view.document.source().filter(|_| wants_text);
            match self.view.screen.wait(source, (!drawn).then_some(Duration::ZERO)) {
                Event::Key(byte) => return Ok(byte),
                Event::Text => drawn &= !self.view.document.read_more(),
                Event::Redraw => drawn = false,
                Event::Timeout => {
                    self.draw(prompt);
                    drawn = true;
                }
                event @ (Event::Interrupt | Event::Quit) => return Err(event),
            }
        }
    }

    fn draw(&mut self, prompt: Option<&str>) {
        if let Some(errno) = self.view.document.failure.take() {
            self.message = Some(format!("The rest cannot be read: {}", errno.text()));
        }
        let mut page = self.view.page();
        let prompt = prompt.map_or_else(|| self.prompt(&page), String::from);
        page.rows.resize(self.view.height(), if self.view.document.complete { "~" } else { "" }.into());
        page.rows.push(prompt);
        self.view.screen.draw(&page.rows);
    }

    fn prompt(&self, page: &Page) -> String {
        let View { document, settings, .. } = &self.view;
        let mut text = match &self.message {
            Some(message) => message.clone(),
            None if self.under_help.is_some() => "HELP -- press q when done".into(),
            None if settings.long_prompt => self.position(page),
            None if settings.more => match document.percent_before(page.next_line) {
                Some(percent) => format!("--More--({percent}%)"),
                None => "--More--".into(),
            },
            None => String::new(),
        };
        if page.shows_all && document.complete {
            text += if text.is_empty() { "(END)" } else { " (END)" };
        }
        if text.is_empty() { ":".into() } else { format!("{STANDOUT}{}{END_STANDOUT}", self.fit(&text)) }
    }

    fn position(&self, page: &Page) -> String {
        let document = &self.view.document;
        let total = if document.complete { format!("/{}", document.lines()) } else { String::new() };
        let percent = document.percent_before(page.next_line).map(|percent| format!(" {percent}%"));
        let lines = format!("lines {}-{}{total}", self.view.top.line + 1, page.next_line);
        format!("{} {lines}{}", document.name, percent.unwrap_or_default()).trim_start().into()
    }

    /// As much of the end of `text` as fits at the prompt.
    fn fit(&self, text: &str) -> String {
        let shape = Shape { width: self.view.screen.columns - 1, tab_width: 1, chop_from: None };
        Styled::new(text.as_bytes(), false).rows(shape, &[]).pop().unwrap_or_default()
    }
}
