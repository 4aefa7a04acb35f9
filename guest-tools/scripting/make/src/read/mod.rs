//! Reads makefiles, a line at a time, since each line can change the meaning of the next.

mod assignment;
mod conditional;
mod rule;

use std::borrow::Cow;
use std::rc::Rc;
use std::{fs, io};

use bstr::ByteSlice;
use command::{Result, error_text};

pub use self::assignment::parse_assignment;
use self::assignment::{Definition, parse_definition};
use self::conditional::Conditionals;
use self::rule::RuleLine;
use crate::messages::Place;
use crate::text::{self, Pattern, first_word};
use crate::variables::{Assignment, Modifiers, Operator, Origin, Scope, Variable};
use crate::{Make, names, search};

/// A makefile that was read or asked for, and so is to be brought up to date.
pub struct Makefile {
    pub name: Vec<u8>,
    pub is_optional: bool,
    /// For one that could not be read: where it was asked for, and what to say if it cannot be made either.
    pub complaint: Option<(String, String)>,
}

struct Reader<'a> {
    make: &'a mut Make,
    rest: &'a [u8],
    /// Of the next line. All the lines of an `eval` count as the line that called it.
    next_place: Place,
    counts_lines: bool,
    conditionals: Conditionals,
    /// The rule that recipe lines now belong to.
    rule: Option<RuleLine>,
}

impl Make {
    pub fn include_directories(&self) -> impl Iterator<Item = &[u8]> {
        let usual: [&[u8]; 2] = [b"/usr/local/include", b"/usr/include"];
        self.settings.include_directories.iter().map(Vec::as_slice).chain(usual)
    }

    /// Reads a makefile, or notes that it is missing. One that is included is also sought in the `-I` directories.
    pub fn read_makefile(&mut self, name: &[u8], is_included: bool, is_optional: bool) -> Result<()> {
        let directories = self.include_directories().filter(|_| is_included && !name.starts_with(b"/"));
        let elsewhere = directories.map(|directory| [directory, &b"/"[..], name].concat());
        let found = [name.to_vec()].into_iter().chain(elsewhere).find(|path| command::path(path).exists());
        let path = found.unwrap_or_else(|| name.into());
        let text = fs::read(command::path(&path));
        let origin = self.place.as_ref().map_or_else(|| self.name.clone(), Place::to_string);
        let describe = |error: &io::Error| format!("{}: {}", name.as_bstr(), error_text(error));
        let complaint = text.as_ref().err().map(|error| (origin, describe(error)));
        self.makefiles.push(Makefile { name: path.clone(), is_optional, complaint });
        match text {
            Ok(text) => self.read_file_text(&path, &text),
            Err(error) if error.kind() == io::ErrorKind::IsADirectory => Err(self.stop(describe(&error))),
            Err(_) => Ok(()),
        }
    }

    pub fn read_file_text(&mut self, path: &[u8], text: &[u8]) -> Result<()> {
        let (name, value) = (b"MAKEFILE_LIST".to_vec(), path.replace("$", "$$"));
        let listing = Assignment { name, operator: Operator::Append, value, modifiers: Modifiers::default() };
        self.assign(Scope::Global, &listing)?;
        let text = text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text);
        let text =
            if text.contains(&b'\r') { Cow::Owned(text.replace("\r\n", "\n")) } else { Cow::Borrowed(text) };
        self.read(&text, Place { file: path.to_str_lossy().into(), line: 1 }, true)
    }

    pub fn read_built_in(&mut self, text: &str) -> Result<()> {
        self.read(text.as_bytes(), Place { file: "<builtin>".into(), line: 0 }, false)
    }

    pub fn eval(&mut self, text: &[u8]) -> Result<()> {
        let place =
            self.place.clone().unwrap_or_else(|| Place { file: Rc::from(self.name.as_str()), line: 0 });
        self.read(text, place, false)
    }

    fn read(&mut self, text: &[u8], next_place: Place, counts_lines: bool) -> Result<()> {
        let outer = self.place.take();
        let conditionals = Conditionals::default();
        let result = self.nested(|make| {
            Reader { make, rest: text, next_place, counts_lines, conditionals, rule: None }.read()
        });
        self.place = outer;
        result
    }
}

impl<'a> Reader<'a> {
    fn read(mut self) -> Result<()> {
        while let Some(line) = self.next_line() {
            self.line(line)?;
        }
        if self.conditionals.is_open() {
            self.make.place = Some(self.next_place);
            return Err(self.make.stop("missing 'endif'"));
        }
        self.end_rule()
    }

    fn next_line(&mut self) -> Option<&'a [u8]> {
        let line = (!self.rest.is_empty()).then(|| text::take_line(&mut self.rest))?;
        self.make.place = Some(self.next_place.clone());
        if self.counts_lines {
            self.next_place.line += 1 + line.iter().filter(|&&byte| byte == b'\n').count();
        }
        Some(line)
    }

    fn recipe_prefix(&self) -> u8 {
        let variable = self.make.variables.global.get(&b".RECIPEPREFIX"[..]);
        variable.and_then(|variable| variable.value.first().copied()).unwrap_or(b'\t')
    }

    fn line(&mut self, raw: &[u8]) -> Result<()> {
        let (prefix, is_skipped) = (self.recipe_prefix(), self.conditionals.is_skipping());
        let has_prefix = raw.first() == Some(&prefix);
        if has_prefix && let Some(rule) = &mut self.rule {
            if !is_skipped {
                rule.add_recipe_line(self.make, raw[1..].replace([b'\n', prefix], "\n"));
            }
            return Ok(());
        }
        let is_posix = raw.contains(&b'\n') && self.make.graph.special(".POSIX").is_some();
        let joined = if is_posix { text::join_continued_as_posix(raw) } else { text::join_continued(raw) };
        let (line, _) = text::split_line(&joined, b"#");
        if let Some(definition) = parse_definition(&line) {
            return match definition {
                Definition::Block(..) if is_skipped => self.block().map(drop),
                _ if is_skipped => Ok(()),
                _ => self.end_rule().and_then(|()| self.define(definition)),
            };
        }
        if line.trim_ascii().is_empty() || self.conditionals.apply(self.make, &line)? || is_skipped {
            return Ok(());
        }
        self.end_rule()?;
        match first_word(&line) {
            (keyword @ (b"export" | b"unexport"), names) => self.export(names, keyword == b"export"),
            (b"vpath", rest) => self.search_path(rest),
            (keyword @ (b"include" | b"-include" | b"sinclude"), list) => {
                let names = names::parse(&self.make.expand(list)?);
                names.iter().try_for_each(|name| self.make.read_makefile(name, true, keyword != b"include"))
            }
            (b"load" | b"-load", rest) if !rest.contains(&b':') => {
                Err(self.make.stop("'load' is not supported"))
            }
            _ if has_prefix => Err(self.make.stop("recipe commences before first target")),
            _ => self.rule_line(raw),
        }
    }

    fn export(&mut self, names: &[u8], is_exported: bool) -> Result<()> {
        if names.is_empty() {
            self.make.variables.exports_all = is_exported;
        }
        for name in text::words(&self.make.expand(names)?) {
            let variable = self.make.variables.global.entry(name.into());
            variable.or_insert_with(|| Variable::simple("", Origin::File)).export = Some(is_exported);
        }
        Ok(())
    }

    fn search_path(&mut self, text: &[u8]) -> Result<()> {
        let text = self.make.expand(text)?;
        let paths = &mut self.make.graph.search_paths;
        match first_word(&text) {
            ([], _) => paths.clear(),
            (pattern, []) => paths.retain(|(known, _)| *known != Pattern::new(pattern)),
            (pattern, directories) => paths.push((Pattern::new(pattern), search::directories(directories))),
        }
        Ok(())
    }
}
