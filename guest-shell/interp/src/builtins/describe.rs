//! `type`, and the describing forms of `command`.

use shell_syntax::{KEYWORDS, Symbol, print, quote};

use super::Flags;
use crate::exec::is_executable;
use crate::{Opt, Outcome, Shell, Status, Text};

/// How to say what a name is.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Style {
    /// `ls is /usr/bin/ls`.
    #[default]
    Sentence,
    /// `file`.
    Kind,
    /// The path, and nothing for anything but a file.
    Path,
    /// Shell input, as of `command -v`.
    Reusable,
}

/// What to look for.
#[derive(Default)]
pub struct Lookup {
    pub style: Style,
    /// Every meaning, not only the first.
    pub all: bool,
    pub functions: bool,
    pub only_files: bool,
    /// The directories to search instead of `PATH`.
    pub path: Option<&'static str>,
}

/// One meaning of a name.
struct Meaning {
    kind: &'static str,
    /// What follows `NAME is `.
    sentence: Vec<u8>,
    reusable: Vec<u8>,
}

pub fn describe(shell: &mut Shell, args: &[Text]) -> Outcome {
    let (mut flags, mut lookup) =
        (Flags::new(args, "afptP"), Lookup { functions: true, ..Lookup::default() });
    while let Some(letter) = flags.next(shell)? {
        match letter {
            b'a' => lookup.all = true,
            b'f' => lookup.functions = false,
            b't' => lookup.style = Style::Kind,
            _ => lookup.style = Style::Path,
        }
        lookup.only_files |= letter == b'P';
    }
    let missing = flags.rest().iter().filter(|name| !explain(shell, name, &lookup)).count();
    Ok(Status::from(missing > 0))
}

/// Prints what `name` is, and says whether it is anything.
pub fn explain(shell: &mut Shell, name: &Text, lookup: &Lookup) -> bool {
    let mut meanings =
        if lookup.only_files { Vec::new() } else { own_meanings(shell, name, lookup.functions) };
    if lookup.all || meanings.is_empty() {
        meanings.extend(files(shell, name, lookup));
    }
    for Meaning { kind, sentence, reusable } in meanings.iter().take(if lookup.all { usize::MAX } else { 1 })
    {
        match lookup.style {
            Style::Sentence => shell.print(&[name, b" is ", sentence, b"\n"]),
            Style::Kind => shell.print(&[kind.as_bytes(), b"\n"]),
            Style::Path if *kind != "file" => {}
            Style::Path | Style::Reusable => shell.print(&[reusable, b"\n"]),
        }
    }
    if meanings.is_empty() && lookup.style == Style::Sentence {
        shell.error(&[name, b": not found"]);
    }
    !meanings.is_empty()
}

fn own_meanings(shell: &Shell, name: &[u8], functions: bool) -> Vec<Meaning> {
    let mut meanings = Vec::new();
    if let Some(value) = shell.alias(name) {
        let mut reusable = [b"alias ", name, b"="].concat();
        quote::single(&mut reusable, &value);
        meanings.push(Meaning {
            kind: "alias",
            sentence: [b"aliased to `", &value[..], b"'"].concat(),
            reusable,
        });
    }
    let mut add = |kind, sentence: &[u8]| {
        meanings.push(Meaning { kind, sentence: sentence.into(), reusable: name.into() })
    };
    if KEYWORDS.iter().any(|keyword| keyword.as_bytes() == name) {
        add("keyword", b"a shell keyword");
    }
    let symbol = Symbol::lookup(name);
    if let Some(definition) = symbol.and_then(|name| shell.functions.get(name)).filter(|_| functions) {
        add("function", &[b"a function\n", &print::function(&definition.function)[..]].concat());
    }
    if let Some(builtin) = symbol.and_then(|name| shell.find_builtin(name)) {
        let is_special = builtin.special && shell.has(Opt::Posix);
        add("builtin", if is_special { b"a special shell builtin" } else { b"a shell builtin" });
    }
    meanings
}

fn files(shell: &mut Shell, name: &Text, lookup: &Lookup) -> Vec<Meaning> {
    let file = |path: &Text| Meaning { kind: "file", sentence: path.to_vec(), reusable: path.to_vec() };
    if name.contains(&b'/') {
        return is_executable(name).then(|| file(name)).into_iter().collect();
    }
    if let Some(entry) = shell.recall(name).filter(|_| !lookup.all && lookup.path.is_none()) {
        return vec![Meaning { sentence: [b"hashed (", &*entry.path, b")"].concat(), ..file(&entry.path) }];
    }
    let found = shell.commands_on_path(name, lookup.path);
    let executable: Vec<_> = found.iter().filter(|path| is_executable(path)).map(file).collect();
    // A file that cannot be run is what the shell would try, failing anything better.
    let falls_back = executable.is_empty() && !lookup.all && !shell.has(Opt::Posix);
    if falls_back { found.iter().map(file).collect() } else { executable }
}
