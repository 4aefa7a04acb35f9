//! `nano`: its everyday keys, on one file.

mod display;
mod editing;
mod files;
mod search;

use std::ops::Range;
use std::path::PathBuf;

use command::{Args, Error, OsStrExt, Result};
use gnu_options::Options;

use crate::shared::buffer::Position;
use crate::shared::document::Document;
use crate::shared::screen::{ESCAPE, Key, Screen};
use crate::shared::view::View;

gnu_options::options! {
    enum Opt, "[OPTION]... [+LINE[,COLUMN]] [FILE]", "Edit FILE on the screen. Ctrl-G lists the keys.";
    Numbers "-l, --linenumbers" "number the lines";
    Indent "-i, --autoindent" "indent a new line as the one before";
    Spaces "-E, --tabstospaces" "type spaces for Tab";
    TabSize "-T, --tabsize=COLUMNS" "put tab stops this far apart";
    Save "-t, --saveonexit" "save on exit without asking";
    ViewOnly "-v, --view" "allow no changes";
    NoEffect "-w, -S, -I, --nowrap, --softwrap, --ignorercfiles" "no effect: that is the only way";
}

/// What the last key did, where the next may continue it.
#[derive(Clone, Copy, Default, PartialEq)]
enum Run {
    #[default]
    None,
    Typing,
    Cutting,
    /// Up and down, keeping to this column.
    Vertical(usize),
}

#[derive(Default)]
struct Settings {
    indents: bool,
    types_spaces: bool,
    saves_on_exit: bool,
    is_view_only: bool,
}

struct Nano {
    /// If its text ends with a newline, its buffer has an empty last line to type on.
    document: Document,
    screen: Screen,
    view: View,
    settings: Settings,
    mark: Option<Position>,
    cut: Vec<u8>,
    sought: Vec<u8>,
    message: String,
    run: Run,
    is_done: bool,
    is_hung_up: bool,
}

/// Runs `nano`.
pub fn nano(args: Args) -> Result<u8> {
    let (mut parser, mut settings, mut view) = (Opt::parser(args), Settings::default(), View::default());
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::Numbers => view.shows_numbers = true,
            Opt::Indent => settings.indents = true,
            Opt::Spaces => settings.types_spaces = true,
            Opt::TabSize => {
                view.tab_width = gnu_options::number::c_count(&parser.bytes(), "tab size")?.clamp(1, 64)
            }
            Opt::Save => settings.saves_on_exit = true,
            Opt::ViewOnly => settings.is_view_only = true,
            Opt::NoEffect => {}
        }
    }
    let (places, mut names): (Vec<_>, Vec<_>) =
        parser.operands().into_iter().partition(|arg| arg.as_bytes().starts_with(b"+"));
    gnu_options::expect_operands(&names, 0, 1)?;
    let (document, message) = files::open(names.pop().map(PathBuf::from))?;
    let (screen, mark, cut, sought, run) = (Screen::open()?, None, Vec::new(), Vec::new(), Run::None);
    let mut nano = Nano {
        document,
        screen,
        view,
        settings,
        mark,
        cut,
        sought,
        message,
        run,
        is_done: false,
        is_hung_up: false,
    };
    places.iter().try_for_each(|place| nano.go_to(&place.as_bytes()[1..]))?;
    while !nano.is_done {
        if let Err(error) = nano.step() {
            nano.message = error.to_string();
        }
        if nano.is_hung_up {
            return Err(nano.document.rescue(&nano.contents()));
        }
    }
    Ok(0)
}

impl Nano {
    fn step(&mut self) -> Result<()> {
        let key = self.next_key(None)?;
        self.message.clear();
        let run = std::mem::take(&mut self.run);
        if run != Run::Typing || !matches!(key, Key::Char(c) if !c.is_control()) {
            self.document.buffer.start_step(self.document.cursor);
        }
        let version = self.document.buffer.version();
        let result = match key {
            Key::Char(ESCAPE) => self.next_key(None).and_then(|key| self.meta_key(key, run)),
            _ => self.plain_key(key, run),
        };
        if self.document.buffer.version() != version {
            self.mark = self.mark.map(|mark| self.document.buffer.clamp(mark));
            self.keep_empty_last_line();
            if self.settings.is_view_only {
                self.document.travel(true);
                return Err(Error::new("Key is invalid in view mode"));
            }
        }
        result
    }

    fn keep_empty_last_line(&mut self) {
        let Document { buffer, layout, .. } = &mut self.document;
        if !layout.lacks_final_newline && !buffer.line(buffer.last()).is_empty() {
            buffer.splice(buffer.len()..buffer.len(), vec![Vec::new()]);
        }
    }

    fn plain_key(&mut self, key: Key, run: Run) -> Result<()> {
        let (Document { buffer, cursor, .. }, page) =
            (&self.document, self.view.height.saturating_sub(2).max(1) as isize);
        let (before, after) =
            (buffer.before(*cursor).unwrap_or(*cursor), buffer.after(*cursor).unwrap_or(*cursor));
        match (key, key.control().unwrap_or(' ')) {
            (Key::Left, _) | (_, 'B') => self.document.cursor = before,
            (Key::Right, _) | (_, 'F') => self.document.cursor = after,
            (Key::Up, _) | (_, 'P') => self.move_down(-1, run),
            (Key::Down, _) | (_, 'N') => self.move_down(1, run),
            (Key::PageUp, _) | (_, 'Y') => self.turn_page(-page, run),
            (Key::PageDown, _) | (_, 'V') => self.turn_page(page, run),
            (Key::Home, _) | (_, 'A') => self.document.cursor.byte = 0,
            (Key::End, _) | (_, 'E') => self.document.cursor = buffer.end_of(cursor.line),
            (Key::WordLeft, _) => self.move_by_word(false),
            (Key::WordRight, _) | (_, '@') => self.move_by_word(true),
            (Key::Delete, _) | (_, 'D') => self.document.remove(*cursor..after),
            (_, 'H') => self.document.remove(before..*cursor),
            (_, 'I') => self.tab(),
            (_, 'M') => self.new_line(),
            (_, 'K') => self.cut(run, true),
            (_, 'U') => self.paste()?,
            (_, '^') => self.toggle_mark(),
            (_, 'W') => self.search(true)?,
            (_, 'Q') => self.search(false)?,
            (_, '\\') => self.replace()?,
            (_, '_') => self.ask_for_line()?,
            (_, 'C') => self.report_position(),
            (_, 'O') => self.write_out()?,
            (_, 'S') => self.save()?,
            (_, 'R') => self.insert_file()?,
            (_, 'X') => self.exit()?,
            (_, 'G') => self.show_help(),
            (_, 'L') => self.screen.invalidate(),
            (_, 'Z') => self.screen.suspend(),
            (Key::Char(c), ' ') => {
                self.document.insert(c.encode_utf8(&mut [0; 4]).as_bytes());
                self.run = Run::Typing;
            }
            (_, letter) => return Err(Error::new(format!("Unbound key: ^{letter}"))),
        }
        Ok(())
    }

    /// A key that was typed with Alt, or after Esc.
    fn meta_key(&mut self, key: Key, run: Run) -> Result<()> {
        let Key::Char(c) = key else { return self.plain_key(key, run) };
        match c.to_ascii_uppercase() {
            'U' if !self.document.travel(true) => return Err(Error::new("Nothing to undo")),
            'E' if !self.document.travel(false) => return Err(Error::new("Nothing to redo")),
            'U' | 'E' | ESCAPE => {}
            'A' => self.toggle_mark(),
            '6' | '^' => self.cut(run, false),
            'W' => self.find_next(true)?,
            'Q' => self.find_next(false)?,
            'R' => self.replace()?,
            'G' => self.ask_for_line()?,
            '\\' | '|' => self.document.cursor = Position::default(),
            '/' | '?' => self.document.cursor = self.document.buffer.end_of(self.document.buffer.last()),
            ' ' => self.move_by_word(false),
            '}' => self.indent(true),
            '{' => self.indent(false),
            'N' | '#' => self.view.shows_numbers = !self.view.shows_numbers,
            'I' => self.settings.indents = !self.settings.indents,
            other => return Err(Error::new(format!("Unbound key: M-{}", other.escape_debug()))),
        }
        Ok(())
    }

    fn region(&self) -> Option<Range<Position>> {
        self.mark.map(|mark| mark.min(self.document.cursor)..mark.max(self.document.cursor))
    }
}
