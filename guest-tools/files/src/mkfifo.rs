//! `mkfifo`.

use command::{Args, Error, OsStrExt, Result, sys};
use gnu_options::Options;
use posix_fs::mode::{self, ModeChange};

use crate::shared::file::Failed;

gnu_options::options! {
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
    gnu_options::expect_operands(&names, 1, usize::MAX)?;
    sys::fs::umask(0);
    let create = |name: &std::ffi::OsString| sys::fs::mkfifo(name.as_bytes(), mode).map_err(sys::io_error);
    Ok(command::each(&names, |name| create(name).failed("cannot create fifo", name)))
}
