//! `git unpack-objects`.

use git_pack::{Checks, Incoming};
use git_repo::{Args, Result};
use git_shared::misuse;

/// Its help.
pub const USAGE: &str = "\
Store the objects of the pack on standard input as loose ones

usage: git unpack-objects [-n] [-q] [--strict]
";

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let (mut is_dry_run, mut is_strict) = (false, false);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-n" => is_dry_run = true,
            "--strict" => is_strict = true,
            "-q" => {}
            _ => return Err(args.unsupported()),
        }
    }
    if !args.operands().is_empty() {
        return Err(misuse(USAGE));
    }
    let repo = crate::open()?;
    let mut incoming =
        Incoming::receive(&mut std::io::stdin().lock(), repo.objects.directory(), Some(&repo.objects))?;
    if is_strict {
        incoming.check(&repo.objects, &Checks::configured(&repo.config, "fsck.", true)?)?;
    }
    if is_dry_run { Ok(0) } else { incoming.unpack(&repo.objects).map(|()| 0) }
}
