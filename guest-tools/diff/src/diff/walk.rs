//! Pairs up the files of two folders, and deals with whatever is not two plain files.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::PathBuf;

use command::{Context, Error, Input, OsStrExt, Output, Result};

use super::files;
use super::settings::Settings;
use crate::TROUBLE;

/// One side of a comparison.
pub struct Operand {
    pub path: PathBuf,
    /// `None` for a missing file that counts as empty.
    pub metadata: Option<Metadata>,
}

impl Operand {
    pub fn name(&self) -> &[u8] {
        self.path.as_os_str().as_bytes()
    }

    fn is_dir(&self) -> bool {
        self.metadata.as_ref().is_some_and(Metadata::is_dir)
    }

    fn identity(&self) -> Option<(u64, u64)> {
        self.metadata.as_ref().map(|metadata| (metadata.dev(), metadata.ino()))
    }
}

/// Compares a pair from the command line, reports any trouble, and returns the status.
pub fn compare_operands(settings: &Settings, pair: [OsString; 2]) -> u8 {
    let mut walk = Walk { settings, ancestors: Vec::new() };
    status_of(walk.operands(pair.map(PathBuf::from)))
}

fn status_of(result: Result<u8>) -> u8 {
    result.unwrap_or_else(|error| {
        error.report();
        TROUBLE
    })
}

struct Walk<'a> {
    settings: &'a Settings,
    /// The pairs of folders being compared, outermost first.
    ancestors: Vec<[Option<(u64, u64)>; 2]>,
}

impl Walk<'_> {
    fn operands(&mut self, paths: [PathBuf; 2]) -> Result<u8> {
        let mut pair = self.examine(paths)?;
        // A file is compared with the file of that name in a folder.
        for (folder, file) in [(0, 1), (1, 0)] {
            if pair[folder].is_dir() && !pair[file].is_dir() && pair[file].metadata.is_some() {
                if pair[file].name() == b"-" {
                    return Err(Error::new("cannot compare '-' to a directory"));
                }
                let namesake = inside(&pair[folder], pair[file].path.file_name().unwrap_or_default());
                pair[folder].path = namesake;
                pair = self.examine(pair.map(|operand| operand.path))?;
                break;
            }
        }
        self.compare(&pair)
    }

    fn examine(&self, paths: [PathBuf; 2]) -> Result<[Operand; 2]> {
        let found = paths.each_ref().map(|path| match path.as_os_str().as_bytes() {
            b"-" => Input::stdin().metadata(),
            _ if self.settings.keeps_links => fs::symlink_metadata(path),
            _ => fs::metadata(path),
        });
        let one_exists = found.iter().any(io::Result::is_ok);
        let mut pair = paths.map(|path| Operand { path, metadata: None });
        let mut failed = false;
        for ((operand, found), may_be_absent) in pair.iter_mut().zip(found).zip(self.settings.may_be_absent) {
            match found {
                Err(error) if may_be_absent && one_exists && error.kind() == ErrorKind::NotFound => {}
                found => {
                    operand.metadata = found.on(&operand.path).inspect_err(Error::report).ok();
                    failed |= operand.metadata.is_none();
                }
            }
        }
        if failed { Err(Error::silent(TROUBLE)) } else { Ok(pair) }
    }

    fn compare(&mut self, pair: &[Operand; 2]) -> Result<u8> {
        let is_nested = !self.ancestors.is_empty();
        let [old, new] = pair;
        let all_are = |is: fn(&Metadata) -> bool| pair.iter().flat_map(|operand| &operand.metadata).all(is);
        if all_are(Metadata::is_dir) {
            if is_nested && !self.settings.recursive {
                return say(&[b"Common subdirectories: ", old.name(), b" and ", new.name()], 0);
            }
            return self.folders(pair);
        }
        if all_are(Metadata::is_symlink) {
            let [a, b] = pair.each_ref().map(|operand| fs::read_link(&operand.path).on(&operand.path));
            if a?.as_os_str() != b?.as_os_str() {
                return say(&[b"Symbolic links ", old.name(), b" and ", new.name(), b" differ"], 1);
            }
            return files::report_same(self.settings, pair);
        }
        if all_are(Metadata::is_file) || (!is_nested && all_are(|file| !file.is_dir() && !file.is_symlink()))
        {
            return files::compare(self.settings, pair, is_nested);
        }
        let [a, b] = pair.each_ref().map(|operand| kind(operand.metadata.as_ref()).as_bytes());
        say(&[b"File ", old.name(), b" is a ", a, b" while file ", new.name(), b" is a ", b], 1)
    }

    fn folders(&mut self, pair: &[Operand; 2]) -> Result<u8> {
        let identities = pair.each_ref().map(Operand::identity);
        let repeats = |side: usize| {
            identities[side].is_none() || self.ancestors.iter().any(|outer| outer[side] == identities[side])
        };
        if repeats(0) && repeats(1) {
            return Err(Error::new(format!("{}: recursive directory loop", pair[0].path.display())));
        }
        let ignore_case = self.settings.ignores_name_case;
        let flags = posix_glob::Flags { ignore_case, ..Default::default() };
        let is_excluded = |name: &OsStr| {
            self.settings.excluded.iter().any(|pattern| posix_glob::fnmatch(pattern, name.as_bytes(), flags))
        };
        let mut groups = BTreeMap::<OsString, [Vec<OsString>; 2]>::new();
        for (side, folder) in pair.iter().enumerate().filter(|(_, folder)| folder.metadata.is_some()) {
            for entry in fs::read_dir(&folder.path).on(&folder.path)? {
                let name = entry.on(&folder.path)?.file_name();
                if !is_excluded(&name) {
                    let key = if ignore_case { name.to_ascii_lowercase() } else { name.clone() };
                    groups.entry(key).or_default()[side].push(name);
                }
            }
        }

        self.ancestors.push(identities);
        let statuses = groups.into_values().flat_map(pair_up).map(|names| status_of(self.entry(pair, names)));
        let status = statuses.max().unwrap_or(0);
        self.ancestors.pop();
        Ok(status)
    }

    fn entry(&mut self, folders: &[Operand; 2], names: [Option<OsString>; 2]) -> Result<u8> {
        let name = |side: usize| names[side].as_deref().or(names[1 - side].as_deref()).unwrap_or_default();
        if let Some(lacking) =
            (0..2).find(|&side| names[side].is_none() && !self.settings.may_be_absent[side])
        {
            return say(&[b"Only in ", folders[1 - lacking].name(), b": ", name(lacking).as_bytes()], 1);
        }
        let pair = self.examine([0, 1].map(|side| inside(&folders[side], name(side))))?;
        self.compare(&pair)
    }
}

/// Pairs names that count as the same: those that are equal first, and the rest in order.
fn pair_up([mut old, mut new]: [Vec<OsString>; 2]) -> Vec<[Option<OsString>; 2]> {
    old.sort();
    new.sort();
    let equal: Vec<_> = old.extract_if(.., |name| new.contains(name)).collect();
    new.retain(|name| !equal.contains(name));
    let rest = (0..old.len().max(new.len())).map(|at| [old.get(at).cloned(), new.get(at).cloned()]);
    equal.into_iter().map(|name| [Some(name.clone()), Some(name)]).chain(rest).collect()
}

fn inside(folder: &Operand, name: &OsStr) -> PathBuf {
    command::path(posix_fs::names::trim_slashes(folder.name())).join(name)
}

/// Prints a line, and returns `status`.
pub fn say(parts: &[&[u8]], status: u8) -> Result<u8> {
    Output::stdout().put_record(&parts.concat(), b'\n').map(|()| status)
}

fn kind(metadata: Option<&Metadata>) -> &'static str {
    match metadata.map(|metadata| (metadata.file_type(), metadata.len())) {
        Some((kind, _)) if kind.is_dir() => "directory",
        Some((kind, _)) if kind.is_symlink() => "symbolic link",
        Some((kind, _)) if kind.is_fifo() => "fifo",
        Some((kind, _)) if kind.is_char_device() => "character special file",
        Some((kind, _)) if kind.is_block_device() => "block special file",
        Some((kind, _)) if kind.is_socket() => "socket",
        Some((_, 1..)) => "regular file",
        _ => "regular empty file",
    }
}
