//! `python3` where there is no bundled Python: starts the build of CPython that the user supplied.
//!
//! A stock libc always starts in `/`. So the paths that CPython reads before it runs any code are made absolute
//! here, and the host's `sitecustomize.py` then enters the working directory and puts the rest back as it was.

#![cfg(target_arch = "wasm32")]

use std::env;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use command::sys::abi::python::{HOME, INTERPRETER, PRELUDE, STARTUP};
use command::{Args, Context, Error, OsStrExt, OsStringExt, Result};

/// The command.
pub fn main(args: Args) -> Result<u8> {
    if !Path::new(INTERPRETER).exists() {
        let step = "this build of Wentle includes no Python; start wentle with --python PATH, where PATH is a wasip1 build of CPython";
        return Err(Error::new(step).with_status(127));
    }
    let cwd = env::current_dir().context(|| "cannot find the working directory")?;
    let mut python = Command::new(INTERPRETER);
    python.arg0("/usr/bin/python3").current_dir("/").env("WENTLE_PYTHON_CWD", &cwd);
    if Path::new(PRELUDE).exists() {
        python.arg(PRELUDE).args(args);
    } else {
        prepare(&mut python, CommandLine::read(args), &cwd)?;
    }
    Err(python.exec()).context(|| "cannot start CPython")
}

fn prepare(python: &mut Command, mut line: CommandLine, cwd: &Path) -> Result<()> {
    if let Some(script) = line.script.and_then(|index| line.args.get_mut(index)) {
        python.env("WENTLE_PYTHON_SCRIPT", &script);
        *script = cwd.join(&script).into();
    }

    let given = |name: &str| env::var_os(name).filter(|value| !line.ignores_environment && !value.is_empty());
    for (name, _) in
        env::vars_os().filter(|(name, _)| line.ignores_environment && name.as_bytes().starts_with(b"PYTHON"))
    {
        python.env_remove(name);
    }
    for name in ["PYTHONHOME", "PYTHONPATH"] {
        python.envs(given(name).map(|value| (format!("WENTLE_{name}"), value)));
    }
    let search = given("PYTHONPATH");
    let search = search.iter().flat_map(env::split_paths).map(|folder| cwd.join(folder));
    let search = [PathBuf::from(STARTUP)].into_iter().chain(search);
    python.env(
        "PYTHONPATH",
        env::join_paths(search).map_err(|error| Error::new(format!("PYTHONPATH: {error}")))?,
    );
    python.env("PYTHONHOME", given("PYTHONHOME").map_or(HOME.into(), |home| cwd.join(home)));
    // The newer prompt needs termios, and warns when there is none.
    python.env("PYTHON_BASIC_REPL", "1").args(line.args);
    Ok(())
}

/// CPython's arguments, without the options that would keep `sitecustomize.py` from running.
#[derive(Default)]
struct CommandLine {
    args: Vec<OsString>,
    /// Which of them names the script.
    script: Option<usize>,
    /// Whether there was `-E` or `-I`.
    ignores_environment: bool,
}

/// What follows a group of options.
enum Next {
    Options,
    Value,
    ProgramArguments,
}

impl CommandLine {
    fn read(args: Args) -> Self {
        let (mut line, mut rest) = (Self::default(), args.into_iter().peekable());
        while let Some(arg) = rest.next_if(|arg| arg.len() > 1 && arg.as_bytes()[0] == b'-') {
            if arg == "--" {
                line.args.push(arg);
                break;
            }
            match line.add_options(arg) {
                Next::Options => {}
                Next::Value => line.args.extend(rest.next()),
                Next::ProgramArguments => {
                    line.args.extend(rest);
                    return line;
                }
            }
        }
        line.script = rest.peek().is_some_and(|script| script != "-").then_some(line.args.len());
        line.args.extend(rest);
        line
    }

    fn add_options(&mut self, arg: OsString) -> Next {
        if arg.as_bytes().starts_with(b"--") {
            let next = if arg == "--check-hash-based-pycs" { Next::Value } else { Next::Options };
            self.args.push(arg);
            return next;
        }
        let letters = &arg.as_bytes()[1..];
        let (flags, valued) = letters.split_at(letters.iter().take_while(|it| !b"cmWX".contains(it)).count());
        let mut kept = vec![b'-'];
        for flag in flags {
            self.ignores_environment |= b"EI".contains(flag);
            match flag {
                b'I' => kept.extend(b"sP"),
                b'S' => kept.push(b's'),
                b'E' => {}
                other => kept.push(*other),
            }
        }
        kept.extend(valued);
        self.args.extend((kept.len() > 1).then(|| OsString::from_vec(kept)));
        match valued {
            [b'c' | b'm', ..] => Next::ProgramArguments,
            [_] => Next::Value,
            _ => Next::Options,
        }
    }
}
