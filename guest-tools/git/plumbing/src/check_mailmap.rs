//! `git check-mailmap`.

use git_history::Mailmap;
use git_repo::{Args, Repo, Result, Signature, fatal};
use git_shared::paths::stdin_records;
use git_shared::say;

/// The help.
pub const USAGE: &str = "\
Show people under their proper names and addresses

usage: git check-mailmap [--stdin] <contact>...
";

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let mut reads_input = false;
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "--stdin" => reads_input = true,
            _ => return Err(args.unsupported()),
        }
    }
    if args.operands().is_empty() && !reads_input {
        return Err(fatal!("no contacts specified"));
    }
    let mailmap = Mailmap::load(&Repo::open()?)?;
    let input = reads_input.then(|| stdin_records(false)).into_iter().flatten();
    for contact in args.operands().iter().cloned().map(Ok).chain(input) {
        let contact = contact?;
        let person = match contact.contains(&b'<') {
            true => Signature::parse(&contact),
            false => Signature { email: contact, ..Signature::default() },
        };
        say!(mailmap.apply(&person).identity().trim_ascii_start(), "\n")?;
    }
    Ok(0)
}
