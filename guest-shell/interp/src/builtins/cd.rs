//! `cd` and `pwd`.

use shell_syntax::Symbol;
use wentle_sys::Errno;
use wentle_sys::fs::{self, FileType};

use super::Flags;
use crate::{Flow, Opt, Outcome, Shell, Text, names};

/// Changes the working directory.
pub fn cd(shell: &mut Shell, args: &[Text]) -> Outcome {
    let (mut physical, mut must_know_path) = (shell.has(Opt::Physical), false);
    let mut flags = Flags::new(args, "LPe");
    while let Some(letter) = flags.next(shell)? {
        match letter {
            b'e' => must_know_path = true,
            _ => physical = letter == b'P',
        }
    }
    match flags.rest() {
        [] => {
            let home = shell.get(names::HOME).ok_or_else(|| shell.fail(&[b"HOME not set"]))?;
            enter(shell, &home, physical)?.map_err(|errno| shell.fail_errno(&home, errno))?;
        }
        [directory] => change_directory(shell, directory, physical)?,
        _ => return Err(shell.fail(&[b"too many arguments"])),
    }
    Ok(u8::from(physical && must_know_path && fs::getcwd().is_err()))
}

/// What `cd` does with its operand: handles `-`, `CDPATH` and `cdable_vars`, and prints a surprising result.
pub fn change_directory(shell: &mut Shell, directory: &[u8], physical: bool) -> Flow {
    if directory == b"-" {
        let old = shell.get(names::OLDPWD).ok_or_else(|| shell.fail(&[b"OLDPWD not set"]))?;
        enter(shell, &old, physical)?.map_err(|errno| shell.fail_errno(&old, errno))?;
        shell.print(&[&old, b"\n"]);
        return Ok(());
    }
    let first = directory.split(|&byte| byte == b'/').next();
    if !matches!(first, Some(b"" | b"." | b".."))
        && let Some(search_path) = shell.get_named("CDPATH")
    {
        for base in search_path.split(|&byte| byte == b':') {
            if enter(shell, &join(base, directory), physical)?.is_ok() {
                if !base.is_empty() {
                    shell.out.extend([&shell.cwd[..], b"\n"].concat());
                }
                return Ok(());
            }
        }
    }
    let Err(errno) = enter(shell, directory, physical)? else { return Ok(()) };
    let variable = Symbol::lookup(directory).filter(|_| shell.has(Opt::CdableVars));
    match variable.and_then(|name| shell.get(name)) {
        Some(value) if enter(shell, &value, physical)?.is_ok() => {
            shell.print(&[&value, b"\n"]);
            Ok(())
        }
        _ => Err(shell.fail_errno(directory, errno)),
    }
}

/// Goes to `path` and sets `PWD` and `OLDPWD`.
fn enter(shell: &mut Shell, path: &[u8], physical: bool) -> Flow<Result<(), Errno>> {
    let absolute = if path.starts_with(b"/") { path.to_vec() } else { join(&shell.cwd, path) };
    let logical = (!physical && absolute.starts_with(b"/")).then(|| without_dots(&absolute)).flatten();
    shell.cwd = match logical.filter(|logical| fs::chdir(logical).is_ok()) {
        Some(logical) => logical,
        None => match fs::chdir(if path.is_empty() { b"." } else { path }) {
            Ok(()) => fs::getcwd().unwrap_or(absolute),
            Err(errno) => return Ok(Err(errno)),
        },
    };
    let old = shell.get(names::PWD).unwrap_or_default();
    let old_is_set = shell.set(names::OLDPWD, old);
    shell.set(names::PWD, Text::new(&shell.cwd)).and(old_is_set).map(Ok)
}

fn join(base: &[u8], name: &[u8]) -> Vec<u8> {
    let separator: &[u8] = if base.is_empty() || base.ends_with(b"/") { b"" } else { b"/" };
    [base, separator, name].concat()
}

/// An absolute path with `.` and `..` resolved as text; `None` if a `..` follows what is no directory.
fn without_dots(path: &[u8]) -> Option<Vec<u8>> {
    // POSIX keeps exactly two leading slashes.
    let root = if path.starts_with(b"//") && !path.starts_with(b"///") { 2 } else { 1 };
    let mut result = path[..root].to_vec();
    for component in path.split(|&byte| byte == b'/') {
        match component {
            b"" | b"." => {}
            b".." => {
                fs::stat(&result).ok().filter(|stat| stat.file_type() == FileType::Directory)?;
                result.truncate(memchr::memrchr(b'/', &result)?.max(root));
            }
            name => {
                result.extend((result.len() > root).then_some(b'/'));
                result.extend_from_slice(name);
            }
        }
    }
    Some(result)
}

/// Prints the working directory.
pub fn pwd(shell: &mut Shell, args: &[Text]) -> Outcome {
    let mut physical = shell.has(Opt::Physical);
    let mut flags = Flags::new(args, "LP");
    while let Some(letter) = flags.next(shell)? {
        physical = letter == b'P';
    }
    let path = if physical || shell.cwd.is_empty() { fs::getcwd() } else { Ok(shell.cwd.clone()) };
    let path = path.map_err(|errno| shell.fail_errno(b"error retrieving current directory", errno))?;
    shell.print(&[&path, b"\n"]);
    Ok(0)
}
