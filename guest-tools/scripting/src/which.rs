//! `which`: find commands on `PATH`.

use command::sys::abi::fs::Access;
use command::{Args, OsStrExt, Output, Result};
use gnu_options::Options;

gnu_options::options! {
    enum Opt, "[-as] COMMAND...", "Print the file that each COMMAND would run.";
    All "-a, --all" "print every match, not just the first";
    Silent "-s" "print nothing";
}

/// Runs `which`.
pub fn main(args: Args) -> Result<u8> {
    command::set_failure_status(2);
    let (mut parser, mut limit, mut is_silent) = (Opt::parser(args).stop_at_operand(), 1, false);
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::All => limit = usize::MAX,
            Opt::Silent => is_silent = true,
        }
    }
    let (names, path) = (parser.operands(), std::env::var_os("PATH").unwrap_or_default());
    let mut all_found = !names.is_empty();
    for name in names.iter().map(|name| name.as_bytes()) {
        let within = |folder: &[u8]| [if folder.is_empty() { b"." } else { folder }, b"/", name].concat();
        let mut files: Vec<_> = match name.contains(&b'/') {
            true => vec![name.into()],
            false => path.as_bytes().split(|byte| *byte == b':').map(within).collect(),
        };
        files.retain(|file| {
            command::path(file).is_file() && command::sys::fs::access(file, Access::EXECUTE).is_ok()
        });
        all_found &= !files.is_empty();
        for file in files.iter().take(if is_silent { 0 } else { limit }) {
            Output::stdout().put_record(file, b'\n')?;
        }
    }
    Ok((!all_found).into())
}
