//! `sync`.

use std::fs::{self, File};
use std::os::unix::fs::FileTypeExt;

use command::sys::{self, Errno};
use command::{Args, Error, Result};
use gnu_options::Options;

use crate::shared::file::Failed;

gnu_options::options! {
    enum Opt, "[OPTION] [FILE]...",
        "Write each FILE through to its storage. The kernel holds no writes back, so there is no more to do.";
    Data "-d, --data" "only its data";
    FileSystem "-f, --file-system" "accepted; the FILE itself is written through";
}

/// Flushes files to storage.
pub fn sync(args: Args) -> Result<u8> {
    let (mut parser, mut only_data) = (Opt::parser(args), false);
    while let Some(option) = parser.next_option()? {
        only_data |= option == Opt::Data;
    }
    let names = parser.operands();
    if only_data && names.is_empty() {
        return Err(Error::new("--data needs at least one argument"));
    }
    Ok(command::each(&names, |name| {
        // Opening a named pipe would wait for its other end.
        if fs::metadata(name).is_ok_and(|found| found.file_type().is_fifo()) {
            return Err(sys::io_error(Errno::EINVAL)).failed("error syncing", name);
        }
        let file = File::open(name).or_else(|error| File::options().write(true).open(name).or(Err(error)));
        let file = file.failed("error opening", name)?;
        (if only_data { file.sync_data() } else { file.sync_all() }).failed("error syncing", name)
    }))
}
