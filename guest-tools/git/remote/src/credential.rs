//! `git credential`, which lets scripts use the helpers.

use git_repo::{Args, Config, Result};
use git_shared::{misuse, paths, say};
use git_transport::credentials::{Credential, Helpers};

/// Its help.
pub const USAGE: &str = "\
Get, store or erase a login that standard input describes

usage: git credential (fill | approve | reject)
";

/// The command.
pub fn run(args: Args) -> Result<u8> {
    let (words, mut credential) = (args.into_words(), Credential::default());
    let [action] = &words[..] else { return Err(misuse(USAGE)) };
    credential.read(&paths::read_stdin()?)?;
    let helpers = Helpers::for_login(&Config::here()?, &credential)?;
    match &action[..] {
        b"fill" => {
            helpers.fill(&mut credential)?;
            say!(credential.to_lines()?)?;
        }
        b"approve" if credential.is_usable() => helpers.run("store", &mut credential)?,
        b"approve" => {}
        b"reject" => helpers.run("erase", &mut credential)?,
        _ => return Err(misuse(USAGE)),
    }
    Ok(0)
}
