//! `tty`.

use std::io::IsTerminal;

use command::{Args, Error, OsStrExt, Output, Result, quote};
use gnu_options::Options;

gnu_options::options! {
    enum Opt, "[OPTION]...", "Print the name of the terminal on standard input.";
    Silent "-s, --silent, --quiet" "answer with the exit status alone";
}

/// Names the terminal on standard input.
pub fn tty(args: Args) -> Result<u8> {
    command::set_failure_status(2);
    let (mut parser, mut silent) = (Opt::parser(args), false);
    while let Some(Opt::Silent) = parser.next_option()? {
        silent = true;
    }
    if let Some(extra) = parser.operands().first() {
        return Err(Error::usage(format!("extra operand {}", quote::text(extra))));
    }
    command::set_failure_status(3);
    let name = std::fs::read_link("/dev/fd/0").ok().filter(|_| std::io::stdin().is_terminal());
    if !silent {
        let text = name.as_ref().map_or(&b"not a tty"[..], |name| name.as_os_str().as_bytes());
        Output::stdout().put_record(text, b'\n')?;
    }
    Ok(name.is_none().into())
}
