//! `git hook`.

use std::ffi::OsStr;
use std::fs::File;

use command::OsStrExt;
use git_repo::{Args, Context, Error, Repo, Result, process};
use git_shared::misuse;

/// The help.
pub const USAGE: &str = "\
Run a hook

usage: git hook run [--ignore-missing] [--to-stdin=<file>] <name> [-- <argument>...]
";

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let (mut may_be_missing, mut input) = (false, None);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "--ignore-missing" => may_be_missing = true,
            "--to-stdin" => input = Some(args.value()?),
            _ => return Err(args.unsupported()),
        }
    }
    let ([action, name], arguments) = args.split_operands() else { return Err(misuse(USAGE)) };
    if action != "run" {
        return Err(misuse(USAGE));
    }
    let repo = Repo::open()?;
    let Some(mut hook) = repo.hook(&name.to_string())? else {
        return if may_be_missing {
            Ok(0)
        } else {
            Err(Error::failure(format_args!("cannot find a hook named {name}")))
        };
    };
    if let Some(input) = input {
        hook.stdin(
            File::open(repo.user_file(&input)).context(|| format!("could not open '{input}' for reading"))?,
        );
    }
    hook.args(arguments.unwrap_or_default().iter().map(|word| OsStr::from_bytes(word)));
    Ok(process::exit_code(hook.status()?))
}
