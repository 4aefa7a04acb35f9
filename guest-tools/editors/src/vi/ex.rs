//! The commands that are typed after `:`.

use std::ops::Range;

use command::{Error, Result};

use super::Vi;
use super::input::keys_of;
use super::operator::{Register, Span, UNNAMED};
use crate::shared::address::{eat, take_number};
use crate::shared::pattern::{self, Substitution, take_delimited};

/// Each name, with a `[` where it may be cut short.
const NAMES: &str = "g[lobal v[global norm[al sil[ent s[ubstitute \
    a[ppend c[hange co[py cq[uit d[elete e[dit exi[t f[ile i[nsert j[oin k m[ove ma[rk n[ext N[ext noh[lsearch nu[mber \
    p[rint prev[ious pu[t q[uit qa[ll r[ead red[o sav[eas se[t sor[t t u[ndo up[date w[rite wa[ll wq wqa[ll x[it xa[ll y[ank";

/// A command's parts, but for its name.
pub struct Command<'a> {
    /// The first and the last line's numbers.
    pub range: Option<(usize, usize)>,
    pub insists: bool,
    pub argument: &'a [u8],
}

fn full_name(typed: &str) -> Option<String> {
    let fits = |name: &&str| {
        let (needed, optional) = name.split_once('[').unwrap_or((name, ""));
        typed.strip_prefix(needed).is_some_and(|rest| optional.starts_with(rest))
    };
    NAMES.split(' ').find(fits).map(|name| name.replace('[', ""))
}

/// Takes the text up to a `|`, which separates commands.
fn take_argument(text: &mut &[u8]) -> Vec<u8> {
    take_delimited(text, b'|', false).0.trim_ascii().into()
}

impl Vi {
    /// Runs the commands of a line.
    pub(super) fn ex_line(&mut self, mut text: &[u8]) -> Result<()> {
        while !text.trim_ascii().is_empty() && self.exit_status.is_none() {
            self.ex_command(&mut text)?;
            self.settle();
        }
        Ok(())
    }

    /// The indexes of a range's lines, or else of `default`.
    pub(super) fn lines_of(&self, range: Option<(usize, usize)>, default: Range<usize>) -> Range<usize> {
        range.map_or(default, |(first, last)| first.min(last).max(1) - 1..first.max(last).max(1))
    }

    fn ex_command(&mut self, text: &mut &[u8]) -> Result<()> {
        while eat(text, b':') || eat(text, b' ') {}
        let range = self.document.take_range(text)?;
        let letters = text.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
        let typed =
            String::from_utf8_lossy(text.split_off(..letters.max(1)).unwrap_or_default()).into_owned();
        match (typed.as_str(), range) {
            ("" | "|" | "\"", _) => {
                range.iter().for_each(|(_, last)| self.go_to_text(last.saturating_sub(1)));
                *text = if typed == "\"" { b"" } else { text };
                return Ok(());
            }
            (_, Some((first, last))) if first.max(last) > self.document.buffer.len() => {
                return Err(Error::new("Invalid range"));
            }
            _ => {}
        }
        let name =
            full_name(&typed).or(["!", "&", "<", ">", "="].contains(&typed.as_str()).then(|| typed.clone()));
        let name = name.ok_or_else(|| Error::new(format!("Not a supported command: {typed}")))?;
        let insists = !["substitute", "!"].contains(&name.as_str()) && eat(text, b'!');
        let (line, all) = (self.document.cursor.line, self.document.all());
        let lines = self.lines_of(range, line..line + 1);
        match name.as_str() {
            "global" | "vglobal" => {
                self.global(self.lines_of(range, all), name == "global" && !insists, std::mem::take(text))
            }
            "normal" => self.normal(range.map(|_| lines), std::mem::take(text).trim_ascii_start()),
            "silent" => self.ex_command(text).or_else(|error| if insists { Ok(()) } else { Err(error) }),
            "substitute" | "&" => self.substitute(lines, text),
            "!" if range.is_some() => self.filter(lines, std::mem::take(text)),
            "!" => self.shell(std::mem::take(text), None),
            "read" | "write" if text.trim_ascii_start().starts_with(b"!") || (insists && name == "read") => {
                let argument = std::mem::take(text).trim_ascii();
                self.file_command(&name, &Command { range, insists, argument })
            }
            _ => self.line_command(&name, &Command { range, insists, argument: &take_argument(text) }, lines),
        }
    }

    fn line_command(&mut self, name: &str, command: &Command, mut lines: Range<usize>) -> Result<()> {
        let mut argument = command.argument;
        let after = command.range.map_or(lines.end, |(_, last)| last);
        let has_register = ["delete", "yank", "put"].contains(&name)
            && argument.first().is_some_and(|first| !first.is_ascii_digit());
        let register =
            has_register.then(|| argument.split_off_first()).flatten().map_or(UNNAMED, |&name| name.into());
        let mut levels = 1;
        while "<>".contains(name) && eat(&mut argument, name.as_bytes()[0]) {
            levels += 1;
        }
        argument = argument.trim_ascii();
        if ["delete", "yank", "join", "print", "<", ">"].contains(&name)
            && let Some(count @ 1..) = take_number(&mut argument)
        {
            lines = lines.end - 1..self.document.buffer.len().min((lines.end - 1).saturating_add(count));
        }
        match name {
            "copy" | "t" | "move" => self.document.transfer(lines, &mut argument, name != "move")?,
            "k" | "mark" if let Some(&name) = argument.split_off_first() => {
                self.document.set_mark(name, self.document.buffer.first_non_blank(lines.end - 1));
            }
            "set" => self.set(std::mem::take(&mut argument))?,
            "sort" => self.sort(
                self.lines_of(command.range, self.document.all()),
                command.insists,
                std::mem::take(&mut argument),
            )?,
            _ if !argument.is_empty() => return self.file_command(name, command),
            "delete" => self.delete(Span::Lines(lines), register),
            "yank" => self.yank(&Span::Lines(lines), register, true),
            "put" => {
                let register = Register { is_linewise: true, ..self.register(register)? };
                self.document.go_to_line(after);
                self.put(&register, 1, after > 0 && !command.insists)?;
            }
            "join" => self.join(lines, command.insists)?,
            "<" | ">" => self.shift(lines, if name == ">" { levels } else { -levels }),
            "append" => self.take_text(after..after)?,
            "insert" => self.take_text(lines.end - 1..lines.end - 1)?,
            "change" => self.take_text(lines)?,
            "print" | "number" => {
                for line in lines {
                    let number = if name == "number" { format!("{:3} ", line + 1) } else { String::new() };
                    self.print(&[number.as_bytes(), self.document.buffer.line(line)].concat())?;
                    self.go_to_text(line);
                }
            }
            "=" => self
                .print(command.range.map_or(self.document.buffer.len(), |_| after).to_string().as_bytes())?,
            "undo" | "redo" => self.travel(1, name == "undo")?,
            "nohlsearch" => {}
            _ => return self.file_command(name, command),
        }
        if argument.is_empty() { Ok(()) } else { Err(Error::new("Trailing characters")) }
    }

    fn take_text(&mut self, old: Range<usize>) -> Result<()> {
        let mut new = Vec::new();
        while let Some(line) = self.script_line()?.filter(|line| line != b".") {
            new.push(line);
        }
        let old = if self.is_empty() { self.document.all() } else { old };
        let last = old.start + new.len();
        self.document.buffer.splice(old, new);
        self.document.go_to_line(last);
        Ok(())
    }

    fn sort(&mut self, lines: Range<usize>, is_reversed: bool, flags: &[u8]) -> Result<()> {
        if !flags.iter().all(|flag| b"inu ".contains(flag)) {
            return Err(Error::new("Only the flags i, n and u are supported"));
        }
        let folded =
            |line: &[u8]| if flags.contains(&b'i') { line.to_ascii_lowercase() } else { line.into() };
        let number = |line: &[u8]| {
            let start = line.iter().position(u8::is_ascii_digit)?;
            take_number(&mut &line[start..])
                .map(|number| number as i64 * if line[..start].ends_with(b"-") { -1 } else { 1 })
        };
        let mut sorted = self.document.buffer.lines(lines.clone());
        sorted.sort_by_cached_key(|line| {
            if flags.contains(&b'n') { (number(line), Vec::new()) } else { (None, folded(line)) }
        });
        sorted.dedup_by(|line, earlier| flags.contains(&b'u') && folded(line) == folded(earlier));
        if is_reversed {
            sorted.reverse();
        }
        self.document.buffer.splice(lines.clone(), sorted);
        self.go_to_text(lines.start);
        Ok(())
    }

    fn substitute(&mut self, lines: Range<usize>, text: &mut &[u8]) -> Result<()> {
        let is_delimiter = |byte: &u8| byte.is_ascii_punctuation() && !b"\\\"|&".contains(byte);
        let new = text.first().copied().filter(is_delimiter).map(|delimiter| {
            *text = &text[1..];
            (take_delimited(text, delimiter, true).0, take_delimited(text, delimiter, false).0)
        });
        let flags = take_argument(text);
        if let Some(&flag) = flags.iter().find(|flag| !b"&gicIe".contains(flag)) {
            return Err(Error::new(format!("Unsupported flag: {}", char::from(flag))));
        }
        let was_global =
            flags.contains(&b'&') && self.substitution.as_ref().is_some_and(|last| last.is_global);
        let is_global = was_global || flags.contains(&b'g');
        let substitution = match (new, self.substitution.take()) {
            (Some((pattern, replacement)), _) => {
                let pattern =
                    [&pattern[..], if flags.contains(&b'I') && !pattern.is_empty() { b"\\C" } else { b"" }]
                        .concat();
                let regex = self.document.search.compile(&pattern, flags.contains(&b'i'))?;
                Substitution { regex, replacement, skipped: 0, is_global, is_vim: true }
            }
            (None, last) => {
                Substitution { is_global, ..last.ok_or_else(|| Error::new("No previous substitution"))? }
            }
        };
        self.substitution = Some(substitution.clone());
        if flags.contains(&b'c') {
            return self.confirm_each(lines, &substitution);
        }
        match substitution.apply(&mut self.document.buffer, lines) {
            Some(end) => self.go_to_text(end.line),
            None if self.is_in_global || flags.contains(&b'e') => {}
            None => return Err(Error::new("Pattern not found")),
        }
        Ok(())
    }

    fn confirm_each(&mut self, lines: Range<usize>, substitution: &Substitution) -> Result<()> {
        let (mut line, mut answer) = (lines.start, 'n');
        for _ in lines {
            let text = self.document.buffer.line(line).to_vec();
            for found in
                substitution.regex.find_iter(&text).take(if substitution.is_global { usize::MAX } else { 1 })
            {
                // What follows a match is as it was, so its place is counted from the end of the line.
                let [mut start, mut end] = [self.document.buffer.end_of(line); 2];
                (start.byte, end.byte) =
                    (start.byte + found.start - text.len(), end.byte + found.end - text.len());
                self.document.cursor = start;
                if answer != 'a' {
                    self.message = b"Replace this one (y/n/a/q/l)?".into();
                    answer = self.character().unwrap_or('q');
                }
                if "yal".contains(answer) {
                    line = self
                        .document
                        .buffer
                        .replace(start..end, &substitution.replacement_at(&text, found.start))
                        .line;
                }
                if "ql".contains(answer) {
                    return Ok(());
                }
            }
            line += 1;
        }
        Ok(())
    }

    fn global(&mut self, lines: Range<usize>, matches: bool, mut text: &[u8]) -> Result<()> {
        let delimiter =
            *text.split_off_first().ok_or_else(|| Error::new("Regular expression missing from :global"))?;
        let regex = self.document.search.compile(&take_delimited(&mut text, delimiter, true).0, false)?;
        let selected = pattern::select(&self.document.buffer, lines, &regex, matches);
        let was_in_global = std::mem::replace(&mut self.is_in_global, true);
        let result = selected.into_iter().try_for_each(|id| {
            let Some(line) = self.document.buffer.find(id, self.document.cursor.line) else { return Ok(()) };
            self.document.go_to_line(line + 1);
            self.ex_line(if text.is_empty() { b"print" } else { text })
        });
        self.is_in_global = was_in_global;
        result
    }

    /// Types `keys` in normal mode: once, or at the start of each line. A key that fails ends one go.
    fn normal(&mut self, lines: Option<Range<usize>>, keys: &[u8]) -> Result<()> {
        let (outer, was_closed) =
            (std::mem::take(&mut self.keyboard.queue), std::mem::replace(&mut self.keyboard.is_closed, true));
        for line in lines.clone().unwrap_or(0..1) {
            if lines.is_some() {
                self.document.go_to_line(line + 1);
            }
            self.keyboard.queue = keys_of(keys).into();
            while !self.keyboard.queue.is_empty() && self.exit_status.is_none() {
                self.normal_command().unwrap_or_else(|error| self.message = error.to_string().into());
                self.settle();
            }
        }
        (self.keyboard.queue, self.keyboard.is_closed) = (outer, was_closed);
        Ok(())
    }
}
