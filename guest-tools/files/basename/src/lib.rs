//! `basename`.

use command::{Args, OsStrExt, OsStringExt, Output, Result};
use gnu_options::Options;
use posix_fs::names;

gnu_options::options! {
    enum Opt, "NAME [SUFFIX]\nOPTION... NAME...", "Print the last component of NAME, without SUFFIX.";
    Multiple "-a, --multiple" "take every operand as a NAME";
    Suffix "-s, --suffix=SUFFIX" "drop SUFFIX; implies -a";
    Zero "-z, --zero" "end each result with NUL";
}

/// Prints the last component of paths.
pub fn basename(args: Args) -> Result<u8> {
    let mut parser = Opt::parser(args).stop_at_operand();
    let (mut multiple, mut suffix, mut end) = (false, Vec::new(), b'\n');
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::Multiple => multiple = true,
            Opt::Suffix => (multiple, suffix) = (true, parser.bytes()),
            Opt::Zero => end = 0,
        }
    }
    let mut paths = parser.operands();
    gnu_options::expect_operands(&paths, 1, if multiple { usize::MAX } else { 2 })?;
    if !multiple && paths.len() == 2 {
        suffix = paths.remove(1).into_vec();
    }
    for path in paths {
        let name = names::base(path.as_bytes());
        let stem = name.strip_suffix(&suffix[..]).filter(|stem| !stem.is_empty());
        Output::stdout().put_record(stem.unwrap_or(name), end)?;
    }
    Ok(0)
}
