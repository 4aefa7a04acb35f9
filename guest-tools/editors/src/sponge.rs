//! `sponge`.

use std::io::Read;

use command::{Args, Context, Input, Output, Result};
use gnu_options::Options;

use crate::shared::file;

gnu_options::options! {
    enum Opt, "[-a] [FILE]", "Read all of standard input, and only then write it to FILE or standard output.";
    Append "-a" "add to FILE";
}

/// Runs `sponge`.
pub fn sponge(args: Args) -> Result<u8> {
    let (mut parser, mut appends, mut contents) = (Opt::parser(args), false, Vec::new());
    while let Some(Opt::Append) = parser.next_option()? {
        appends = true;
    }
    let names = parser.operands();
    gnu_options::expect_operands(&names, 0, 1)?;
    Input::stdin().read_to_end(&mut contents).on("standard input")?;
    match names.first() {
        None => Output::stdout().put(&contents)?,
        Some(name) if appends => file::append(name.as_ref(), &contents).on(name)?,
        Some(name) => file::save(name.as_ref(), &contents, false).on(name)?,
    }
    Ok(0)
}
