//! `command`, `builtin`, `exec` and `enable`.

use shell_syntax::Symbol;

use super::describe::{Lookup, Style, explain};
use super::{BUILTINS, Flags};
use crate::exec::{DEFAULT_PATH, Program, is_executable};
use crate::flow::settle;
use crate::{Opt, Outcome, Shell, Status, Text, Unwind};

pub fn command(shell: &mut Shell, args: &[Text]) -> Outcome {
    let (mut flags, mut style, mut path) = (Flags::new(args, "pvV"), None, None);
    while let Some(letter) = flags.next(shell)? {
        match letter {
            b'p' => path = Some(DEFAULT_PATH),
            b'v' => style = Some(Style::Reusable),
            _ => style = Some(Style::Sentence),
        }
    }
    let fields @ [name, arguments @ ..] = flags.rest() else { return Ok(0) };
    if let Some(style) = style {
        let lookup = Lookup { style, path, functions: true, ..Lookup::default() };
        let found = fields.iter().filter(|name| explain(shell, name, &lookup)).count();
        return Ok(Status::from(found == 0));
    }
    if let Some(builtin) = Symbol::lookup(name).and_then(|name| shell.find_builtin(name)) {
        shell.check_call_depth(|| b"command", "builtin")?;
        // A special builtin loses its power to end the shell.
        return settle(shell.run_builtin(builtin, arguments));
    }
    let standard =
        path.filter(|_| !name.contains(&b'/')).map(|path| shell.commands_on_path(name, Some(path)));
    match standard.map(|files| files.into_iter().find(|file| is_executable(file))) {
        None => shell.run_program(fields, None, false),
        Some(Some(file)) => shell.run_file(file, fields, None, false),
        Some(None) => shell.command_not_found(fields),
    }
}

pub fn builtin(shell: &mut Shell, args: &[Text]) -> Outcome {
    let (_, [name, arguments @ ..]) = Flags::parse(shell, args, "")? else { return Ok(0) };
    shell.check_call_depth(|| b"builtin", "builtin")?;
    match Symbol::lookup(name).and_then(|name| shell.find_builtin(name)) {
        Some(builtin) => shell.run_builtin(builtin, arguments),
        None => Err(shell.fail(&[name, b": not a shell builtin"])),
    }
}

pub fn exec(shell: &mut Shell, args: &[Text]) -> Outcome {
    let (mut flags, mut own_name, mut clears, mut login) = (Flags::new(args, "a:cl"), None, false, false);
    while let Some(letter) = flags.next(shell)? {
        match letter {
            b'a' => own_name = Some(flags.value),
            b'c' => clears = true,
            _ => login = true,
        }
    }
    shell.redirections.keep = true;
    let mut fields = flags.rest().to_vec();
    let Some(name) = flags.rest().first() else { return Ok(0) };
    fields[0] = [if login { &b"-"[..] } else { b"" }, own_name.unwrap_or(name)].concat().into();
    let failure = match shell.locate(name) {
        Some(mut path) => {
            if !path.starts_with(b"/") {
                path = [&shell.cwd, &b"/"[..], path.strip_prefix(b"./").unwrap_or(&path)].concat().into();
            }
            let environment =
                if clears { Vec::new() } else { shell.environment(&path, !shell.identity.forked) };
            shell.replace_with(&Program::new(path, &fields, environment))
        }
        None => {
            shell.error(&[name, b": not found"]);
            Unwind::Fail(127)
        }
    };
    let status = settle(Err(failure))?;
    let lives_on = shell.survives_errors() || shell.has(Opt::Execfail) && !shell.identity.forked;
    if lives_on { Ok(status) } else { Err(Unwind::Exit(status)) }
}

pub fn enable(shell: &mut Shell, args: &[Text]) -> Outcome {
    let (letters, names) = Flags::parse(shell, args, "adfnps")?;
    if letters.has(b'f') || letters.has(b'd') {
        shell.error(&[b"dynamic loading not available"]);
        return Ok(2);
    }
    if names.is_empty() || letters.has(b'p') {
        for builtin in BUILTINS.iter().filter(|builtin| builtin.special || !letters.has(b's')) {
            let is_on = shell.find_builtin(crate::names::named(builtin.name)).is_some();
            if letters.has(b'a') || is_on != letters.has(b'n') {
                shell.print(&[
                    if is_on { b"enable " } else { b"enable -n " },
                    builtin.name.as_bytes(),
                    b"\n",
                ]);
            }
        }
        return Ok(0);
    }
    super::for_each(shell, names, |shell, name| {
        let symbol = Symbol::lookup(name).filter(|&name| super::find(name).is_some());
        let symbol = symbol.ok_or_else(|| shell.fail(&[name, b": not a shell builtin"]))?;
        shell.commands.disabled.retain(|&other| other != symbol);
        shell.commands.disabled.extend(letters.has(b'n').then_some(symbol));
        Ok(())
    })
}
