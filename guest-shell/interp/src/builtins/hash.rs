//! `hash`.

use shell_syntax::Symbol;
use wentle_sys::Errno;
use wentle_sys::fs::{self, FileType};

use super::{Flags, Letters};
use crate::exec::Hashed;
use crate::flow::settle;
use crate::{Flow, Opt, Outcome, Shell, Text};

/// Shows or changes where the shell remembers having found commands.
pub fn hash(shell: &mut Shell, args: &[Text]) -> Outcome {
    if !shell.has(Opt::Hashall) {
        return Err(shell.fail(&[b"hashing disabled"]));
    }
    let (mut letters, mut path) = (Letters::default(), None);
    let mut flags = Flags::new(args, "dlp:rt");
    while let Some(letter) = flags.next(shell)? {
        letters.insert(letter);
        path = path.or((letter == b'p').then_some(flags.value));
    }
    let names = flags.rest();
    if let Some(letter) = [b'd', b't'].into_iter().find(|&letter| letters.has(letter) && names.is_empty()) {
        return Err(shell.fail(&[b"-", &[letter], b": option requires an argument"]));
    }
    if letters.has(b'r') {
        shell.hashed().clear();
    } else if names.is_empty() {
        list(shell, letters.has(b'l'));
    }
    let mut status = 0;
    for name in names {
        let done = match path {
            _ if letters.has(b't') => show(shell, name, letters.has(b'l'), names.len() > 1),
            _ if name.contains(&b'/') => Ok(()),
            Some(path) if fs::stat(path).is_ok_and(|stat| stat.file_type() == FileType::Directory) => {
                Err(shell.fail_errno(path, Errno::EISDIR))
            }
            None if letters.has(b'd') => {
                position(shell, name).map(|index| drop(shell.hashed().remove(index)))
            }
            _ => remember(shell, name, path),
        };
        status |= settle(done.map(|()| 0))?;
    }
    Ok(status)
}

fn list(shell: &mut Shell, reusable: bool) {
    let mut entries: Vec<_> =
        shell.hashed().iter().map(|entry| (entry.name.as_bytes(), entry.path.clone(), entry.hits)).collect();
    // Bash walks 256 buckets, chosen by FNV-1, each from its newest entry.
    entries.reverse();
    entries.sort_by_key(|(name, ..)| name.iter().fold(0xc5_u8, |hash, byte| hash.wrapping_mul(0x93) ^ byte));
    match entries.len() {
        _ if reusable => {}
        0 if shell.has(Opt::Posix) => {}
        0 => shell.print(&[b"hash: hash table empty\n"]),
        _ => shell.print(&[b"hits\tcommand\n"]),
    }
    for (name, path, hits) in entries {
        if reusable {
            shell.print(&[b"builtin hash -p ", &path, b" ", name, b"\n"]);
        } else {
            shell.print(&[format!("{hits:4}\t").as_bytes(), &path, b"\n"]);
        }
    }
}

fn position(shell: &mut Shell, name: &[u8]) -> Flow<usize> {
    let position = shell.hashed().iter().position(|entry| entry.name.as_bytes() == name);
    position.ok_or_else(|| shell.fail(&[name, b": not found"]))
}

fn show(shell: &mut Shell, name: &[u8], reusable: bool, labelled: bool) -> Flow {
    let index = position(shell, name)?;
    let entry = &mut shell.hashed()[index];
    entry.hits += 1;
    let path = entry.path.clone();
    match (reusable, labelled) {
        (true, _) => shell.print(&[b"builtin hash -p ", &path, b" ", name, b"\n"]),
        (false, true) => shell.print(&[name, b"\t", &path, b"\n"]),
        (false, false) => shell.print(&[&path, b"\n"]),
    }
    Ok(())
}

/// Remembers `name` at `path`, or else wherever `PATH` has it.
fn remember(shell: &mut Shell, text: &[u8], path: Option<&[u8]>) -> Flow {
    let name = Symbol::intern(text);
    if path.is_none() && (shell.functions.get(name).is_some() || shell.find_builtin(name).is_some()) {
        return Ok(());
    }
    shell.hashed().retain(|entry| entry.name != name);
    let path = path.map(Text::new).or_else(|| shell.search_path(text));
    let path = path.ok_or_else(|| shell.fail(&[text, b": not found"]))?;
    shell.hashed().push(Hashed { name, path, hits: 0 });
    Ok(())
}
