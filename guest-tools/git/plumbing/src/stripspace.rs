//! `git stripspace`.

use git_repo::{Args, Config, Result};
use git_shared::message::{comment_start_in, commented_with, strip_space};
use git_shared::paths::read_stdin;
use git_shared::{misuse, say};

/// The help.
pub const USAGE: &str = "\
Tidy the white space of a message on standard input

usage: git stripspace [-s | --strip-comments | -c | --comment-lines]
";

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let (mut strips, mut comments) = (false, false);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-s" | "--strip-comments" => strips = true,
            "-c" | "--comment-lines" => comments = true,
            _ => return Err(args.unsupported()),
        }
    }
    if !args.operands().is_empty() || (strips && comments) {
        return Err(misuse(USAGE));
    }
    let (config, text) = (Config::here()?, read_stdin()?);
    let comment = comment_start_in(&config);
    if comments {
        say!(commented_with(comment, &text))
    } else {
        say!(strip_space(&text, strips.then_some(comment)))
    }?;
    Ok(0)
}
