//! `basename` and `dirname`.

use operands::names;
use toolkit::{Args, Options, OsStrExt, OsStringExt, Output, Result};

toolkit::options! {
    enum BaseOpt, "NAME [SUFFIX]\nOPTION... NAME...", "Print the last component of NAME, without SUFFIX.";
    Multiple "-a, --multiple" "take every operand as a NAME";
    Suffix "-s, --suffix=SUFFIX" "drop SUFFIX; implies -a";
    Zero "-z, --zero" "end each result with NUL";
}

toolkit::options! {
    enum DirOpt, "[OPTION] NAME...", "Print each NAME without its last component, or . if it has only one.";
    Zero "-z, --zero" "end each result with NUL";
}

/// Prints the last component of paths.
pub fn basename(args: Args) -> Result<u8> {
    let mut parser = BaseOpt::parser(args).stop_at_operand();
    let (mut multiple, mut suffix, mut end) = (false, Vec::new(), b'\n');
    while let Some(option) = parser.next_option()? {
        match option {
            BaseOpt::Multiple => multiple = true,
            BaseOpt::Suffix => (multiple, suffix) = (true, parser.bytes()),
            BaseOpt::Zero => end = 0,
        }
    }
    let mut paths = parser.operands();
    operands::expect(&paths, 1, if multiple { usize::MAX } else { 2 })?;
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

/// Prints the directories of paths.
pub fn dirname(args: Args) -> Result<u8> {
    let (mut parser, mut end) = (DirOpt::parser(args), b'\n');
    while let Some(DirOpt::Zero) = parser.next_option()? {
        end = 0;
    }
    let paths = parser.operands();
    operands::expect(&paths, 1, usize::MAX)?;
    for path in paths {
        Output::stdout().put_record(names::parent(path.as_bytes()), end)?;
    }
    Ok(0)
}
