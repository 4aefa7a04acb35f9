//! The commands that filter text, written to start fast and to stream in constant memory.
//!
//! Each command is a [`command::Main`]. Those that need more of the kernel than `std` offers exist only
//! in Wasm.
//!
//! uutils' versions take several times as long to start, run some of these slower than GNU's, and cannot sort more
//! than fits in memory on WASI. Leaving them out also keeps the module small enough to compile in a second.

mod cat;
#[cfg(target_arch = "wasm32")]
pub mod column;
mod cut;
pub mod envsubst;
mod head;
pub mod numfmt;
pub mod rev;
mod shared;
mod sort;
mod tac;
mod tail;
#[cfg(target_arch = "wasm32")]
mod tee;
mod tr;
mod uniq;
mod wc;

#[cfg(target_arch = "wasm32")]
pub use tee::tee;
pub use {cat::cat, cut::cut, head::head, sort::sort, tac::tac, tail::tail, tr::tr, uniq::uniq, wc::wc};

/// Why the work on one input ended early.
enum Failure {
    /// This input is bad; go on with the next.
    Input(std::io::Error),
    /// Nothing more can be done.
    Fatal(command::Error),
}

impl From<std::io::Error> for Failure {
    fn from(error: std::io::Error) -> Self {
        Self::Input(error)
    }
}

impl From<command::Error> for Failure {
    fn from(error: command::Error) -> Self {
        Self::Fatal(error)
    }
}

/// The result of the work on one input.
type Outcome<T = ()> = Result<T, Failure>;

/// Reports a bad input as `what: why` and gives status 1 for it.
fn status_of(outcome: Outcome, what: impl FnOnce() -> String) -> command::Result<u8> {
    match outcome {
        Ok(()) => Ok(0),
        Err(Failure::Input(error)) => {
            command::warn(format_args!("{}: {}", what(), command::error_text(&error)));
            Ok(1)
        }
        Err(Failure::Fatal(error)) => Err(error),
    }
}

/// Does `work` on each named input, or on standard input if there are none. Returns the exit status.
fn each_input(
    names: Vec<std::ffi::OsString>,
    mut work: impl FnMut(&mut command::Reader) -> Outcome,
) -> command::Result<u8> {
    let (mut status, mut buffer) = (0, Vec::new());
    for name in command::or_stdin(names) {
        let outcome = command::Input::open(&name).map_err(Failure::from).and_then(|input| {
            let mut reader = command::Reader::with_buffer(input, std::mem::take(&mut buffer));
            let outcome = work(&mut reader);
            buffer = reader.into_buffer();
            outcome
        });
        status |= status_of(outcome, || command::quote::if_needed(&name))?;
    }
    Ok(status)
}

/// Passes on the rest of an input as it comes.
fn copy_rest<R: std::io::Read>(reader: &mut command::Reader<R>, out: &mut command::Output) -> Outcome {
    while let Some(chunk) = reader.chunk()? {
        out.put(chunk)?;
        out.flush()?;
    }
    Ok(())
}
