//! Proves the sysroot: ordinary `std` code that passes on Linux, and must pass on Wentle.
//!
//! `proof CHECK` runs one check in a fresh folder, `proof` runs them all, and `proof --list` names them.

mod child;
mod environment;
mod files;
mod memory;
mod processes;

use std::io::Result;
use std::process::ExitCode;
use std::{env, fs, process};

#[cfg(target_arch = "wasm32")]
#[used]
#[unsafe(link_section = "wentle.commands")]
static COMMANDS: [u8; 6] = *b"proof\n";

type Check = (&'static str, fn() -> Result<()>);

fn checks() -> impl Iterator<Item = &'static Check> {
    [environment::CHECKS, files::CHECKS, memory::CHECKS, processes::CHECKS].into_iter().flatten()
}

fn main() -> Result<ExitCode> {
    let args: Vec<String> = env::args().skip(1).collect();
    let mut all_passed = true;
    match args.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--list"] => checks().for_each(|(name, _)| println!("{name}")),
        ["--child", ref role @ ..] => child::play(role)?,
        [] => {
            for (name, _) in checks() {
                let status = process::Command::new(env::current_exe()?).arg(name).status()?;
                println!("{name}: {}", if status.success() { "ok" } else { "FAILED" });
                all_passed &= status.success();
            }
        }
        [wanted] if let Some((_, check)) = checks().find(|(name, _)| *name == wanted) => {
            let folder = env::temp_dir().join(format!("proof-{}", process::id()));
            fs::create_dir(&folder)?;
            env::set_current_dir(&folder)?;
            check()?;
            fs::remove_dir_all(&folder)?;
        }
        _ => {
            eprintln!("usage: proof [CHECK | --list]");
            all_passed = false;
        }
    }
    Ok(if all_passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
