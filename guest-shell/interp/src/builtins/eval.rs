//! `eval`, `source` and `let`.

use wentle_sys::Errno;
use wentle_sys::fs::{self, Access};

use super::{Flags, skip_dashes, usage};
use crate::exec::Arguments;
use crate::flow::settle;
use crate::script::{encoding, read_file};
use crate::{Opt, Outcome, Shell, Status, Text, Unwind};

pub fn eval(shell: &mut Shell, args: &[Text]) -> Outcome {
    let (_, args) = Flags::parse(shell, args, "")?;
    shell.eval(&args.join(&b' '), b"eval")
}

pub fn source(shell: &mut Shell, args: &[Text]) -> Outcome {
    let (_, [name, arguments @ ..]) = Flags::parse(shell, args, "")? else {
        shell.error(&[b"filename argument required"]);
        return Err(usage(shell));
    };
    let searches = !name.contains(&b'/') && shell.has(Opt::Sourcepath);
    let on_path = if searches { shell.files_on_path(name, None) } else { Vec::new() };
    let path = match on_path.into_iter().find(|path| fs::access(path, Access::READ).is_ok()) {
        Some(path) => path,
        None if searches && shell.has(Opt::Posix) => {
            shell.error(&[name, b": file not found"]);
            return Err(Unwind::Misuse(1));
        }
        None => name.clone(),
    };
    let text = match read_source(shell, &path)?.map(encoding::decode) {
        Ok(Ok(text)) => text,
        Ok(Err(reason)) => {
            shell.error(&[&path, b": ", reason.as_bytes()]);
            return Ok(126);
        }
        Err(Errno::EISDIR) => return Err(shell.fail(&[&path, b": is a directory"])),
        Err(errno) => {
            shell.warn(&[&path, b": ", errno.text().as_bytes()]);
            return Err(Unwind::Misuse(1));
        }
    };
    if arguments.is_empty() {
        return shell.source(&path, &text, arguments);
    }
    let outer = std::mem::replace(&mut shell.arguments, Arguments::new(arguments.to_vec(), 0));
    let outcome = shell.source(&path, &text, arguments);
    if !shell.arguments.were_set || shell.calls.in_function() {
        shell.arguments = outer;
    }
    outcome
}

/// Reads a file, which may be a pipe that keeps the shell waiting.
fn read_source(shell: &mut Shell, path: &[u8]) -> crate::Flow<Result<Vec<u8>, Errno>> {
    let mut noticed = Ok(());
    let text = read_file(path, || {
        noticed = shell.notice_signals();
        noticed.is_ok()
    });
    noticed.map(|()| text)
}

pub fn arithmetic(shell: &mut Shell, args: &[Text]) -> Outcome {
    let expressions = skip_dashes(args);
    if expressions.is_empty() {
        return Err(shell.fail(&[b"expression expected"]));
    }
    let last = expressions.iter().try_fold(0, |_, expression| shell.arithmetic_text(expression));
    settle(last.map(|value| Status::from(value == 0)))
}
