//! Finds programs on `PATH`, and remembers where they were.

use shell_syntax::Symbol;
use wentle_sys::fs::{self, Access, FileType};

use crate::expand::glob;
use crate::{Opt, Shell, Text, names};

/// Where the standard utilities are.
pub const DEFAULT_PATH: &str = "/bin:/usr/bin";

/// An entry of `hash`.
#[derive(Clone, Debug)]
pub struct Hashed {
    /// The command.
    pub name: Symbol,
    /// Its file.
    pub path: Text,
    /// How often it has been run.
    pub hits: u32,
}

/// What the shell remembers about command names.
#[derive(Default)]
pub struct CommandTable {
    hashed: Vec<Hashed>,
    /// The builtins that `enable -n` has turned off.
    pub disabled: Vec<Symbol>,
}

/// Whether `path` is a file that may be run.
pub fn is_executable(path: &[u8]) -> bool {
    is_file(path) && fs::access(path, Access::EXECUTE).is_ok()
}

fn is_file(path: &[u8]) -> bool {
    fs::stat(path).is_ok_and(|stat| stat.file_type() != FileType::Directory)
}

/// The files called `name` in the directories of `path`.
fn files_on<'a>(path: &'a [u8], name: &'a [u8]) -> impl Iterator<Item = Text> + 'a {
    let candidates = path.split(|&byte| byte == b':').map(move |directory| match directory {
        [] => [b"./", name].concat(),
        [.., b'/'] => [directory, name].concat(),
        _ => [directory, b"/", name].concat(),
    });
    candidates.filter(|candidate| is_file(candidate)).map(Text::from)
}

impl Shell {
    /// The remembered programs. A change to `PATH` forgets them.
    pub(crate) fn hashed(&mut self) -> &mut Vec<Hashed> {
        if std::mem::take(&mut self.vars.path_changed) {
            self.commands.hashed.clear();
        }
        &mut self.commands.hashed
    }

    /// Remembers that `name` is at `path`.
    pub(crate) fn remember(&mut self, name: Symbol, path: Text, hits: u32) {
        self.hashed().retain(|entry| entry.name != name);
        self.hashed().push(Hashed { name, path, hits });
    }

    /// Where `name` is remembered to be.
    pub(crate) fn recall(&mut self, name: &[u8]) -> Option<&mut Hashed> {
        let name = Symbol::lookup(name).filter(|_| self.has(Opt::Hashall))?;
        let checks = self.has(Opt::Checkhash) || self.has(Opt::Posix);
        self.hashed()
            .iter_mut()
            .find(|entry| entry.name == name)
            .filter(|entry| !checks || is_executable(&entry.path))
    }

    /// Every file called `name` on `path`, or else on `PATH`.
    pub(crate) fn files_on_path(&mut self, name: &[u8], path: Option<&str>) -> Vec<Text> {
        files_on(&path.map(Text::from).or_else(|| self.get(names::PATH)).unwrap_or_default(), name).collect()
    }

    /// Those of them that count as commands.
    pub(crate) fn commands_on_path(&mut self, name: &[u8], path: Option<&str>) -> Vec<Text> {
        let is_command = self.command_filter();
        self.files_on_path(name, path).into_iter().filter(is_command).collect()
    }

    /// A test that fails for the files that `EXECIGNORE` names.
    fn command_filter(&mut self) -> impl Fn(&Text) -> bool + use<> {
        let options =
            shell_pattern::Options { extglob: self.has(Opt::Extglob), nocase: true, utf8: self.utf8() };
        let ignored = self.get_named("EXECIGNORE").map(|list| glob::pattern_list(&list, options));
        move |file| !ignored.iter().flatten().any(|pattern| pattern.matches(file))
    }

    /// The first executable file called `name` on `PATH`, or failing that the first file.
    pub(crate) fn search_path(&mut self, name: &[u8]) -> Option<Text> {
        let path = self.get(names::PATH).unwrap_or_default();
        let is_command = self.command_filter();
        let commands = || files_on(&path, name).filter(&is_command);
        commands().find(|file| fs::access(file, Access::EXECUTE).is_ok()).or_else(|| commands().next())
    }

    /// The file to run for the command `name`, which is then remembered.
    pub(crate) fn locate(&mut self, name: &Text) -> Option<Text> {
        if name.contains(&b'/') || self.get(names::PATH).is_none_or(|path| path.is_empty()) {
            return Some(name.clone());
        }
        if let Some(entry) = self.recall(name) {
            entry.hits += 1;
            return Some(entry.path.clone());
        }
        let path = self.search_path(name)?;
        if self.has(Opt::Hashall) {
            self.remember(Symbol::intern(name), path.clone(), 1);
        }
        Some(path)
    }
}
