//! The parts that this program plays when a check starts it as a child.

use std::io::{self, IsTerminal, Result, Write};
use std::os::unix::process::{CommandExt, parent_id};
use std::process::{self, Command};
use std::{env, fs};

/// More than any pipe holds.
pub const FLOOD: usize = 1 << 20;

/// A command that runs this program in a role.
pub fn child(role: &[&str]) -> Command {
    let mut command = Command::new(env::current_exe().expect("this program has a path"));
    command.arg("--child").args(role);
    command
}

/// What a command prints; it must succeed.
pub fn stdout_of(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    assert!(output.status.success(), "{command:?}: {output:?}");
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

pub fn play(role: &[&str]) -> Result<()> {
    match *role {
        ["arg0"] => print!("{}", env::args().next().unwrap_or_default()),
        ["cat"] => drop(io::copy(&mut io::stdin(), &mut io::stdout())?),
        ["cat", path] => io::stdout().write_all(&fs::read(path)?)?,
        ["env"] => env::vars().for_each(|(name, value)| print!("{name}={value};")),
        ["exec", ref role @ ..] => return Err(child(role).exec()),
        ["exit", code] => process::exit(code.parse().expect("a number")),
        ["flood"] => {
            io::stderr().write_all(&vec![b'e'; FLOOD])?;
            io::stdout().write_all(&vec![b'o'; FLOOD])?;
        }
        ["folders"] => print!("{} {:?}", env::temp_dir().display(), env::home_dir()),
        ["ids"] => print!("{} {}", process::id(), parent_id()),
        ["is-terminal"] => print!("{} {}", io::stdin().is_terminal(), io::stdout().is_terminal()),
        ["pwd"] => print!("{}", env::current_dir()?.display()),
        _ => panic!("no role {role:?}"),
    }
    Ok(())
}
