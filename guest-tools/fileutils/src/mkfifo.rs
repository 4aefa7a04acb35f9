//! `mkfifo`.

use operands::mode::{self, ModeChange};
use toolkit::{Args, Error, Options, OsStrExt, Result, sys};

use crate::file::Failed;

toolkit::options! {
    enum Opt, "[OPTION]... NAME...", "Create each NAME as a named pipe.";
    Mode "-m, --mode=MODE" "give it this mode, written as for chmod, whatever the umask";
}

/// Creates named pipes.
pub fn mkfifo(args: Args) -> Result<u8> {
    let (mut parser, umask) = (Opt::parser(args), mode::umask());
    let mut mode = 0o666 & !umask;
    while let Some(Opt::Mode) = parser.next_option()? {
        mode = ModeChange::parse(&parser.bytes())
            .ok_or_else(|| Error::new("invalid mode"))?
            .apply(0o666, false, umask);
    }
    if mode > 0o777 {
        return Err(Error::new("mode must specify only file permission bits"));
    }
    let names = parser.operands();
    operands::expect(&names, 1, usize::MAX)?;
    sys::fs::umask(0);
    let create = |name: &std::ffi::OsString| sys::fs::mkfifo(name.as_bytes(), mode).map_err(sys::io_error);
    Ok(operands::each(&names, |name| create(name).failed("cannot create fifo", name)))
}
