//! What concerns Node's process as a whole: its signals, and running it as the `wentle` command.

use std::any::Any;
use std::cell::RefCell;
use std::io::Write;

use napi_derive::napi;

thread_local! {
    static PAUSE: RefCell<Option<Box<dyn Any>>> = const { RefCell::new(None) };
}

#[napi]
pub fn set_guests_paused(is_paused: bool) {
    PAUSE.take();
    PAUSE.set(is_paused.then(|| Box::new(wentle::Runtime::pause_guests()) as _));
}

/// Runs the command line, which is the process's last `count` arguments, and exits. Node's copy of those is not exact.
#[napi]
pub fn main(count: u32) {
    // Node's handlers would end the process before it has written its patch, or start a debugger.
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGUSR1, libc::SIGXFSZ] {
        // SAFETY: restoring the default installs no handler.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }
    let args = std::env::args_os().skip(std::env::args_os().len() - count as usize);
    let status = wentle_cli::main(["wentle".into()].into_iter().chain(args).collect());
    _ = std::io::stdout().flush();
    // SAFETY: it runs nothing more. Threads may be blocked reading the real input, and Node has nothing to tidy.
    unsafe { libc::_exit(status.into()) }
}
