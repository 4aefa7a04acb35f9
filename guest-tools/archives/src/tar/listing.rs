//! Shows members, by name or in detail.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Write};

use command::{Output, Result, locale};
use tar::EntryType;

use super::cannot;
use super::member::{Account, Member};
use super::settings::Settings;
use crate::time;

pub struct Listing<'a> {
    settings: &'a Settings,
    verbosity: u8,
    out: Box<dyn Write>,
    /// The room for owner, group and size, which grows to the widest so far.
    width: usize,
}

impl<'a> Listing<'a> {
    /// If `stdout_is_taken`, it goes to standard error.
    pub fn new(settings: &'a Settings, verbosity: u8, stdout_is_taken: bool) -> Result<Self> {
        let out: Box<dyn Write> = match &settings.index_file {
            Some(path) => Box::new(File::create(path).map_err(|error| cannot("open", path, &error))?),
            None if stdout_is_taken => Box::new(io::stderr()),
            None => Box::new(Output::stdout()),
        };
        Ok(Self { settings, verbosity, out, width: 19 })
    }

    /// Adds a line, unless members are not being named.
    pub fn note(&mut self, line: impl Display) -> Result<()> {
        if self.verbosity > 0 { Ok(self.out.write_all(format!("{line}\n").as_bytes())?) } else { Ok(()) }
    }

    pub fn show(&mut self, member: &Member, name: &[u8]) -> Result<()> {
        let line = match self.verbosity {
            0 => return Ok(()),
            1 => escape(name),
            _ => self.details(member, name),
        };
        Ok(self.out.write_all((line + "\n").as_bytes())?)
    }

    fn details(&mut self, member: &Member, name: &[u8]) -> String {
        let (letter, link) = match member.kind {
            EntryType::Regular | EntryType::GNUSparse => ('-', ""),
            EntryType::Directory => ('d', ""),
            EntryType::Symlink => ('l', " -> "),
            EntryType::Link => ('h', " link to "),
            EntryType::Fifo => ('p', ""),
            EntryType::Char => ('c', ""),
            EntryType::Block => ('b', ""),
            _ if member.is_label() => ('V', "--Volume Header--"),
            _ => ('?', ""),
        };
        let label = |account: &Account| match account.name.is_empty() || self.settings.numeric_owner {
            true => account.id.to_string(),
            false => escape(&account.name),
        };
        let (owners, size) =
            (format!("{}/{} ", label(&member.owner), label(&member.group)), member.size.to_string());
        self.width = self.width.max(owners.len() + size.len());
        let mut time = time::local(member.modified.0);
        if self.settings.utc {
            time = time.with_time_zone(jiff::tz::TimeZone::UTC);
        }
        let time = time.strftime(if self.settings.full_time { "%F %T" } else { "%F %H:%M" });
        let (mode, room) = (posix_fs::mode::letters(member.mode), self.width - owners.len());
        let target = if link.is_empty() { String::new() } else { escape(&member.target) };
        format!("{letter}{mode} {owners}{size:>room$} {time} {}{link}{target}", escape(name))
    }
}

/// A name with backslash escapes for whatever is not printable.
pub fn escape(name: &[u8]) -> String {
    let mut escaped = String::new();
    for character in locale::characters(name, !name.is_ascii() && locale::is_utf8()) {
        match (locale::first_char(character).filter(|c| !c.is_control()), character) {
            (Some('\\'), _) => escaped += "\\\\",
            (Some(printable), _) => escaped.push(printable),
            (_, [control @ 7..=13]) => escaped.extend(['\\', b"abtnvfr"[usize::from(control - 7)].into()]),
            _ => escaped.extend(character.iter().map(|byte| format!("\\{byte:03o}"))),
        }
    }
    escaped
}
