//! `dirname`.

use command::{Args, OsStrExt, Output, Result};
use gnu_options::Options;
use posix_fs::names;

gnu_options::options! {
    enum Opt, "[OPTION] NAME...", "Print each NAME without its last component, or . if it has only one.";
    Zero "-z, --zero" "end each result with NUL";
}

/// Prints the directories of paths.
pub fn dirname(args: Args) -> Result<u8> {
    let (mut parser, mut end) = (Opt::parser(args), b'\n');
    while let Some(Opt::Zero) = parser.next_option()? {
        end = 0;
    }
    let paths = parser.operands();
    gnu_options::expect_operands(&paths, 1, usize::MAX)?;
    for path in paths {
        Output::stdout().put_record(names::parent(path.as_bytes()), end)?;
    }
    Ok(0)
}
