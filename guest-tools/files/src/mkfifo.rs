//! `mkfifo` and `mknod`.

use std::ffi::OsStr;

use command::sys::{self, Errno};
use command::{Args, Context, Error, OsStrExt, Result, quote};
use gnu_options::Options;
use posix_fs::mode::{self, ModeChange};

use crate::shared::file::Failed;

gnu_options::options! {
    enum Opt, "[OPTION]... NAME...", "Create each NAME as a named pipe.";
    Mode "-m, --mode=MODE" "give it this mode, written as for chmod, whatever the umask";
}

gnu_options::options! {
    enum Mknod, "[OPTION]... NAME p", "Create NAME as a named pipe. There are no device files to make.";
    Mode "-m, --mode=MODE" "give it this mode, written as for chmod, whatever the umask";
}

/// Creates named pipes.
pub fn mkfifo(args: Args) -> Result<u8> {
    let (mode, names) = read_arguments::<Opt>(args)?;
    gnu_options::expect_operands(&names, 1, usize::MAX)?;
    Ok(command::each(&names, |name| create(name, mode)))
}

/// Creates a named pipe, and refuses any other kind of node.
pub fn mknod(args: Args) -> Result<u8> {
    let (mode, operands) = read_arguments::<Mknod>(args)?;
    gnu_options::expect_operands(&operands, 2, 4)?;
    match operands[1].as_bytes() {
        [b'p', ..] => gnu_options::expect_operands(&operands, 2, 2).and_then(|()| create(&operands[0], mode)),
        [b'b' | b'c' | b'u', ..] => Err(sys::io_error(Errno::EPERM)).on(&operands[0]),
        _ => Err(Error::usage(format!("invalid device type {}", quote::text(&operands[1])))),
    }
    .map(|()| 0)
}

fn create(name: &OsStr, mode: u32) -> Result<()> {
    sys::fs::umask(0);
    sys::fs::mkfifo(name.as_bytes(), mode).map_err(sys::io_error).failed("cannot create fifo", name)
}

/// The mode, which is the only option, and the operands.
fn read_arguments<O: Options>(args: Args) -> Result<(u32, Args)> {
    let (mut parser, umask) = (O::parser(args), mode::umask());
    let mut mode = 0o666 & !umask;
    while parser.next_option()?.is_some() {
        mode = ModeChange::parse(&parser.bytes())
            .ok_or_else(|| Error::new("invalid mode"))?
            .apply(0o666, false, umask);
    }
    if mode > 0o777 {
        return Err(Error::new("mode must specify only file permission bits"));
    }
    Ok((mode, parser.operands()))
}
