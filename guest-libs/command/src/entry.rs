//! How a command starts and ends.

use std::cell::Cell;
use std::ffi::OsString;

use crate::{Error, OsStrExt, Output, Result};

/// A command's arguments, without its own name.
pub type Args = Vec<OsString>;

/// A command. It returns its exit status; standard output is flushed and an error is printed for it.
pub type Main = fn(Args) -> Result<u8>;

thread_local! {
    static NAME: Cell<&'static str> = const { Cell::new("") };
    static FAILURE_STATUS: Cell<u8> = const { Cell::new(1) };
}

/// The running command's name.
pub fn program_name() -> &'static str {
    NAME.get()
}

/// Sets the exit status of errors that name none, usage and write errors included. It starts as 1.
pub fn set_failure_status(status: u8) {
    FAILURE_STATUS.set(status);
}

/// Ends the process as if the command had returned `result`.
pub fn exit(result: Result<u8>) -> ! {
    let fail = |error: Error| {
        error.report();
        error.status().unwrap_or(FAILURE_STATUS.get())
    };
    let flushed = Output::flush_stdout();
    let status = result.unwrap_or_else(fail);
    std::process::exit(flushed.map_or_else(fail, |()| status).into())
}

/// Runs the command that this process stands for.
pub fn dispatch(commands: &[(&'static str, Main)]) -> ! {
    let find = |name: &[u8]| commands.iter().find(|(known, _)| known.as_bytes() == name);
    let mut args = std::env::args_os();
    let first = args.next().unwrap_or_default();
    #[cfg(target_arch = "wasm32")]
    let command = find(&wentle_sys::process::command_name());
    #[cfg(not(target_arch = "wasm32"))]
    let command = None;
    let command = command
        .or_else(|| find(first.as_bytes().rsplit(|&byte| byte == b'/').next()?))
        .or_else(|| find(args.next()?.as_bytes()));
    let Some(&(name, main)) = command else {
        NAME.set("multicall");
        let names: Vec<_> = commands.iter().map(|(name, _)| *name).collect();
        exit(Err(Error::new(format!("name one of these commands: {}", names.join(" "))).with_status(127)))
    };
    NAME.set(name);
    exit(main(args.collect()))
}

/// Defines a module's `main` from `"name" => function` pairs, and lists the names for the host.
///
/// Built natively, the binary takes the command from its own name, or else from its first argument.
#[macro_export]
macro_rules! multicall {
    ($($name:literal => $main:path),+ $(,)?) => {
        #[cfg(target_arch = "wasm32")]
        $crate::sys::commands!($($name),+);

        #[cfg(target_arch = "wasm32")]
        #[global_allocator]
        static ALLOCATOR: $crate::sys::Allocator = $crate::sys::Allocator;

        fn main() {
            $crate::dispatch(&[$(($name, $main)),+])
        }
    };
}
