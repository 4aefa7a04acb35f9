//! `select`.

use std::ops::ControlFlow::Break;

use shell_syntax::{Command, For};

use crate::report::write_stderr;
use crate::text::{char_count, parse_integer};
use crate::{Outcome, Shell, Text, names};

const TAB: usize = 8;

impl Shell {
    pub(super) fn select(&mut self, command: &Command, parts: &For) -> Outcome {
        if !self.announce_traced(command)? {
            return Ok(0);
        }
        let items = self.loop_items(command, parts)?;
        let mut shows_menu = true;
        while !items.is_empty() {
            if shows_menu {
                let columns = self.get_named("COLUMNS").and_then(|text| parse_integer(&text));
                let columns = columns.filter(|columns| *columns > 0).unwrap_or(80);
                write_stderr(&menu(&items, columns as usize, self.utf8()));
            }
            write_stderr(&self.get_named("PS3").unwrap_or_else(|| "#? ".into()));
            if crate::builtins::read::read(self, &[])? != 0 {
                self.print(&[b"\n"]);
                return self.flush().map(|()| 1);
            }
            let reply = self.get(names::REPLY).unwrap_or_default();
            shows_menu = reply.is_empty();
            if shows_menu {
                continue;
            }
            let chosen = parse_integer(&reply)
                .and_then(|number| items.get(usize::try_from(number).ok()?.checked_sub(1)?));
            self.set(parts.name, chosen.cloned().unwrap_or_default())?;
            let outcome = self.execute(&parts.body);
            if let Break(status) = self.after_round(outcome)? {
                return Ok(status);
            }
            shows_menu = self.get(names::REPLY).is_some_and(|reply| reply.is_empty());
        }
        Ok(0)
    }
}

/// The numbered items, down each column and then across. Items that would fit on one row get a row each.
fn menu(items: &[Text], screen_width: usize, utf8: bool) -> Vec<u8> {
    let digits = |number: usize| number.ilog10() as usize + 1;
    let longest = items.iter().map(|item| char_count(item, utf8)).max().unwrap_or(0);
    let width = digits(items.len()) + longest + 4;
    let rows = match items.len().div_ceil((screen_width / width).max(1)) {
        1 => items.len(),
        rows => rows,
    };
    let mut out = Vec::new();
    for row in 0..rows {
        let mut position = 0;
        for (column, index) in (row..items.len()).step_by(rows).enumerate() {
            while position < column * width {
                let tabs = column * width / TAB > position / TAB;
                out.push(if tabs { b'\t' } else { b' ' });
                position += if tabs { TAB - position % TAB } else { 1 };
            }
            let number_width = digits(if column == 0 { rows } else { items.len() });
            out.extend(format!("{:number_width$}) ", index + 1).bytes());
            out.extend_from_slice(&items[index]);
            position += number_width + 2 + char_count(&items[index], utf8);
        }
        out.push(b'\n');
    }
    out
}
