//! `git mailsplit`.

use std::fs;

use git_repo::{Args, BString, Context, Error, Result};
use git_shared::{misuse, paths, say};

use crate::{Mailbox, is_separator};

/// Its help.
pub const USAGE: &str = "\
Put each mail of some mailboxes in a numbered file

usage: git mailsplit [-b] [-f<number>] [-d<digits>] [--keep-cr] [--mboxrd] -o<directory> [(<mbox> | <Maildir>)...]
";

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let (mut mailbox, mut directory, mut allows_bare, mut skipped, mut digits) =
        (Mailbox::default(), None, false, 0, 4);
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-b" => allows_bare = true,
            "-f" => skipped = args.number()?,
            "-d" => digits = args.number::<usize>()?.clamp(3, 9),
            "-o" => directory = Some(args.value()?),
            "--keep-cr" => mailbox.keeps_returns = true,
            "--mboxrd" => mailbox.is_escaped = true,
            _ => return Err(args.unsupported()),
        }
    }
    let (directory, stdin, mut mails) =
        (directory.ok_or_else(|| misuse(USAGE))?, [BString::from("-")], Vec::new());
    for name in if args.operands().is_empty() { &stdin } else { args.operands() } {
        let (path, unreadable) = (command::path(name), || format!("cannot open mbox {name}"));
        if path.is_dir() {
            let listed = ["cur", "new"]
                .into_iter()
                .filter_map(|folder| fs::read_dir(path.join(folder)).ok())
                .flatten();
            let mut files = listed.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
            files.sort();
            for file in files {
                mails.extend(mailbox.split(&fs::read(file).context(unreadable)?));
            }
            continue;
        }
        let text = if name == "-" { paths::read_stdin() } else { fs::read(path) }.context(unreadable)?;
        let found = mailbox.split(&text);
        let is_separated =
            |mail: &Vec<u8>| mail.split(|&byte| byte == b'\n').next().is_some_and(is_separator);
        if !allows_bare && !found.iter().all(is_separated) {
            return Err(Error::plain("corrupt mailbox", 1));
        }
        mails.extend(found);
    }
    for (number, mail) in (skipped + 1u32..).zip(&mails) {
        let file = command::path(&directory).join(format!("{number:0digits$}"));
        fs::write(&file, mail).context(|| format!("cannot write '{}'", file.display()))?;
    }
    say!(mails.len(), "\n").map(|()| 0)
}
