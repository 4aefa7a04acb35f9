//! `git mailinfo`.

use std::fs;

use git_repo::{Args, ByteSlice, Config, Context, Encoding, Error, Result};
use git_shared::{misuse, paths, say};

use crate::{Brackets, Parts, Reading};

/// Its help.
pub const USAGE: &str = "\
Take the author, the message and the patch out of the mail on standard input

usage: git mailinfo [-k | -b] [-u | --encoding=<name>] [-m] [--[no-]scissors] [--no-inbody-headers] <message> <patch>

Also: --message-id
";

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let config = Config::here()?;
    let mut reading = Reading { cuts: config.flag("mailinfo.scissors", false)?, ..Reading::default() };
    let mut encoding = Encoding::of_commits(&config);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-k" => reading.brackets = Brackets::Keep,
            "-b" => reading.brackets = Brackets::KeepOthers,
            "-u" => encoding = Encoding::of_commits(&config),
            "--encoding" => {
                let name = args.value()?;
                encoding = Encoding::named(&name)
                    .ok_or_else(|| Error::unsupported(format_args!("--encoding={name}")))?;
            }
            "-m" | "--message-id" => reading.adds_id = true,
            "--scissors" | "--no-scissors" => reading.cuts = flag == "--scissors",
            "--inbody-headers" | "--no-inbody-headers" => {
                reading.ignores_body_fields = flag != "--inbody-headers"
            }
            _ => return Err(args.unsupported()),
        }
    }
    let [message, patch] = args.operands() else { return Err(misuse(USAGE)) };
    let parts = Parts::of(&paths::read_stdin()?, reading)?.encoded(encoding);
    for (name, text) in [(message, &parts.body), (patch, &parts.patch)] {
        fs::write(command::path(name), text).context(|| format!("cannot write '{name}'"))?;
    }
    if !parts.email.is_empty() {
        say!("Author: ", parts.name, "\nEmail: ", parts.email, "\n")?;
    }
    parts.subject.lines().try_for_each(|line| say!("Subject: ", line, "\n"))?;
    if !parts.date.is_empty() {
        say!("Date: ", parts.date, "\n")?;
    }
    say!("\n").map(|()| 0)
}
