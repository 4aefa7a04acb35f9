//! `getconf`.

use command::sys::abi::fs::{NAME_MAX, PATH_MAX};
use command::sys::abi::process::{ARG_MAX, Resource};
use command::sys::{self, process};
use command::{Args, Context, Error, Output, Result};
use gnu_options::Options;

gnu_options::options! {
    enum Opt, "NAME [FILE]\n-a", "Print one of the system's limits, or one of those on the file system of FILE.";
    All "-a" "print them all";
}

/// What `mmap` and `/proc` count in.
const PAGE_SIZE: u64 = 4096;

const UNKNOWN_NAME: u8 = 2;
const BAD_FILE: u8 = 3;

/// Prints a limit.
pub fn getconf(args: Args) -> Result<u8> {
    command::set_failure_status(UNKNOWN_NAME);
    let (mut parser, mut out) = (Opt::parser(args), Output::stdout());
    if parser.next_option()?.is_some() {
        return values()?.iter().try_for_each(|(name, value)| writeln!(out, "{name:35}{value}")).map(|()| 0);
    }
    let operands = parser.operands();
    gnu_options::expect_operands(&operands, 1, 2)?;
    let unknown = || Error::new(format!("Unrecognized variable `{}'", operands[0].display()));
    let (_, value) = values()?.into_iter().find(|(name, _)| operands[0] == *name).ok_or_else(unknown)?;
    if let Some(file) = operands.get(1) {
        let found = std::fs::metadata(file).context(|| format!("pathconf: {}", file.display()));
        found.map_err(|error| error.with_status(BAD_FILE))?;
    }
    writeln!(out, "{value}").map(|()| 0)
}

fn values() -> Result<Vec<(&'static str, String)>> {
    let limit = |resource| process::rlimit(resource, None).map_err(sys::io_error);
    let processors = std::thread::available_parallelism()?.get() as u64;
    let numbers = [
        ("ARG_MAX", ARG_MAX as u64),
        ("CHAR_BIT", 8),
        ("CHILD_MAX", limit(Resource::Processes)?.soft),
        ("CLK_TCK", 100),
        ("HOST_NAME_MAX", 64),
        ("INT_MAX", i32::MAX as u64),
        ("LINE_MAX", 2048),
        ("LONG_BIT", usize::BITS.into()),
        ("NAME_MAX", NAME_MAX as u64),
        ("NPROCESSORS_CONF", processors),
        ("NPROCESSORS_ONLN", processors),
        ("OPEN_MAX", limit(Resource::Descriptors)?.soft),
        ("PAGESIZE", PAGE_SIZE),
        ("PAGE_SIZE", PAGE_SIZE),
        ("PATH_MAX", PATH_MAX as u64),
        ("PIPE_BUF", 4096),
        ("UINT_MAX", u32::MAX.into()),
        ("WORD_BIT", 32),
        ("_NPROCESSORS_CONF", processors),
        ("_NPROCESSORS_ONLN", processors),
        ("_PHYS_PAGES", limit(Resource::Memory)?.hard / PAGE_SIZE),
        ("_POSIX_VERSION", 200_809),
    ];
    let paths = ["CS_PATH", "PATH"].map(|name| (name, "/bin:/usr/bin".into()));
    Ok(numbers.into_iter().map(|(name, number)| (name, number.to_string())).chain(paths).collect())
}
