//! The coreutils that scripts run most often, written to start fast and to stream in constant memory.
//!
//! Each command is a [`toolkit::Main`]. Those that need more of the kernel than `std` offers exist only
//! in Wasm.
//!
//! uutils' versions take several times as long to start, run some of these slower than GNU's, and cannot sort more
//! than fits in memory on WASI. Leaving them out also keeps the module small enough to compile in a second.

mod cat;
mod cut;
mod ends;
#[cfg(target_arch = "wasm32")]
mod env;
mod head;
#[cfg(target_arch = "wasm32")]
mod mkdir;
mod names;
mod scratch;
mod seq;
mod simple;
mod sort;
mod tac;
mod tail;
#[cfg(target_arch = "wasm32")]
mod tee;
mod tr;
mod uniq;
mod wc;

pub use names::{basename, dirname};
pub use simple::{fail, sleep, succeed, yes};
pub use {
    cat::cat, cut::cut, head::head, seq::seq, sort::sort, tac::tac, tail::tail, tr::tr, uniq::uniq, wc::wc,
};
#[cfg(target_arch = "wasm32")]
pub use {env::env, mkdir::mkdir, tee::tee};

/// Why the work on one input ended early.
enum Failure {
    /// This input is bad; go on with the next.
    Input(std::io::Error),
    /// Nothing more can be done.
    Fatal(toolkit::Error),
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        Self::Input(error)
    }
}

impl From<toolkit::Error> for Failure {
    fn from(error: toolkit::Error) -> Self {
        Self::Fatal(error)
    }
}

/// The result of the work on one input.
type Outcome<T = ()> = Result<T, Failure>;

/// Reports a bad input as `what: why` and gives status 1 for it.
fn status_of(outcome: Outcome, what: impl FnOnce() -> String) -> toolkit::Result<u8> {
    match outcome {
        Ok(()) => Ok(0),
        Err(Failure::Input(error)) => {
            toolkit::warn(format_args!("{}: {}", what(), toolkit::error_text(&error)));
            Ok(1)
        }
        Err(Failure::Fatal(error)) => Err(error),
    }
}

/// Does `work` on each named input, or on standard input if there are none. Returns the exit status.
fn each_input(
    names: Vec<std::ffi::OsString>,
    mut work: impl FnMut(&mut toolkit::Reader) -> Outcome,
) -> toolkit::Result<u8> {
    let (mut status, mut buffer) = (0, Vec::new());
    for name in toolkit::or_stdin(names) {
        let outcome = toolkit::Input::open(&name).map_err(Failure::from).and_then(|input| {
            let mut reader = toolkit::Reader::with_buffer(input, std::mem::take(&mut buffer));
            let outcome = work(&mut reader);
            buffer = reader.into_buffer();
            outcome
        });
        status |= status_of(outcome, || toolkit::quote::if_needed(&name))?;
    }
    Ok(status)
}

/// Passes on the rest of an input as it comes.
fn copy_rest<R: std::io::Read>(reader: &mut toolkit::Reader<R>, out: &mut toolkit::Output) -> Outcome {
    while let Some(chunk) = reader.chunk()? {
        out.put(chunk)?;
        out.flush()?;
    }
    Ok(())
}
