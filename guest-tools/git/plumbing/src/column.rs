//! `git column`.

use git_repo::{Args, ByteSlice, Config, Result, fatal};
use git_shared::columns::Columns;
use git_shared::paths::read_stdin;
use git_shared::{misuse, say};

/// The help.
pub const USAGE: &str = "\
Put the lines of standard input in columns

usage: git column [--command=<name>] [--mode=<words>] [--width=<n>] [--indent=<text>] [--nl=<text>] [--padding=<n>]
";

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let config = Config::here()?;
    let (mut columns, mut padding, mut end) = (Columns::configured(&config, "ui")?, 1, "\n".into());
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "--command" => columns = Columns::configured(&config, &args.value()?.to_string())?,
            "--mode" => _ = columns.take("--column", &mut args)?,
            "--width" => columns.width = Some(args.number()?).filter(|&width| width > 0),
            "--indent" => columns.indent = args.value()?.into(),
            "--nl" => end = args.value()?,
            "--padding" => padding = args.number::<i16>()?,
            _ => return Err(args.unsupported()),
        }
    }
    if !args.operands().is_empty() {
        return Err(misuse(USAGE));
    }
    let padding = padding.try_into().map_err(|_| fatal!("--padding must be non-negative"))?;
    let text = columns.arrange(&Vec::from_iter(read_stdin()?.lines().map(Vec::from)), padding);
    say!(if columns.is_on { text.replace("\n", end) } else { text }).map(|()| 0)
}
