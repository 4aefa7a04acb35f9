//! The files that options name: lists of names and patterns, and maps of owners.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::io::Read;

use accounts::Database;
use command::{Error, Input, OsStrExt, Result};
use gnu_options::Options;

use super::cannot;
use super::member::Account;
use super::options::{Opt, split_words};
use super::settings::Settings;

pub fn contents(file: &OsStr) -> Result<Vec<u8>> {
    let (mut input, mut text) =
        (Input::open(file).map_err(|error| cannot("open", file, &error))?, Vec::new());
    input.read_to_end(&mut text).map_err(|error| cannot("read", file, &error))?;
    Ok(text)
}

pub fn lines(text: &[u8], delimiter: u8) -> impl Iterator<Item = &[u8]> {
    text.split(move |&byte| byte == delimiter).filter(|line| !line.is_empty())
}

impl Settings {
    /// Takes the names in a file, and the options between them. `origin` is where that file was named.
    pub fn read_list(&mut self, file: &OsStr, origin: &str) -> Result<()> {
        let shown = file.display().to_string();
        if let Some((_, first)) = self.lists.iter().find(|(name, _)| name == file && origin != COMMAND_LINE) {
            self.complaints
                .push(format!("{shown}: file list requested from {origin} already read from {first}"));
            return Ok(());
        }
        self.lists.push((file.into(), origin.into()));
        let text = contents(file)?;
        let has_nul = text.contains(&0);
        if has_nul && !self.has_nul_lists {
            command::warn(format_args!("{shown}: file name read contains nul character"));
        }
        let is_verbatim = has_nul || self.has_nul_lists;
        for line in lines(&text, if is_verbatim { 0 } else { b'\n' }) {
            if is_verbatim || self.has_verbatim_lists || !line.trim_ascii_start().starts_with(b"-") {
                self.add_operands(vec![OsStr::from_bytes(line).into()]);
                continue;
            }
            let mut parser = Opt::parser(split_words(line, &shown)?);
            while let Some(option) = parser.next_option()? {
                self.add_operands(parser.take_operands());
                match option {
                    Opt::FilesFrom => self.read_list(&parser.value(), &shown)?,
                    _ if option.is_positional() => self.apply(option, &mut parser)?,
                    // A list is data, and must not be able to name a program or another archive.
                    _ => {
                        return Err(Error::new(format!(
                            "{shown}: {}: this option cannot be in a list",
                            command::path(line).display()
                        )));
                    }
                }
            }
            self.add_operands(parser.operands());
        }
        Ok(())
    }
}

pub const COMMAND_LINE: &str = "command line";

/// Reads a name, a number or `NAME:ID`.
pub fn account(text: &OsStr, database: Database) -> Option<Account> {
    let text = text.to_str()?;
    let (name, id) = match (text.split_once(':'), text.parse()) {
        (Some((name, id)), _) => (name.into(), id.parse().ok()?),
        (_, Ok(id)) => (database.name(id).unwrap_or_default(), id),
        _ => (text.into(), database.id(text.as_ref()).unwrap_or(1000)),
    };
    Some(Account { name: name.into_bytes(), id: id.into() })
}

/// What to store for each id.
pub fn read_map(file: &OsStr, database: Database) -> Result<HashMap<u32, Account>> {
    let (text, mut map) = (contents(file)?, HashMap::new());
    for line in lines(&text, b'\n').filter(|line| !line.trim_ascii_start().starts_with(b"#")) {
        let words: Vec<OsString> = split_words(line, &file.to_string_lossy())?;
        let pair = match &words[..] {
            [old, new] => database.id(old).zip(account(new, database)),
            _ => None,
        };
        map.extend([pair.ok_or_else(|| {
            Error::new(format!("{}: invalid line: {}", file.display(), line.escape_ascii()))
        })?]);
    }
    Ok(map)
}
