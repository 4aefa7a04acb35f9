//! The native half of the Python package: the `wentle` crate's API, with each future wrapped as an [`Operation`].
//!
//! No thread of Wentle's ever takes the GIL or holds a Python object. A future is polled by the Python thread that
//! waits for it, and Python fetches the calls of its commands from a queue. So Python cannot stall a guest's thread,
//! and the interpreter can exit at any moment.
//!
//! Text and paths of the sandbox cross as bytes, and records as dictionaries. `_wentle.pyi` describes them.
//!
//! [`Operation`]: operation::Operation

mod bundle;
mod calls;
mod changes;
mod command;
mod error;
mod files;
mod job;
mod operation;
mod ownership;
mod ports;
mod runtime;
mod sandbox;
mod session;
mod stream;
mod values;

#[pyo3::pymodule]
mod _wentle {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        bundle::Bundle,
        calls::{Call, Calls},
        changes::FileContents,
        command::Command,
        files::Files,
        job::{Handle, Job, Log},
        operation::{Bell, Operation},
        runtime::{PythonBuild, Runtime, WasmCommand},
        sandbox::Sandbox,
        session::Session,
        stream::{Reader, Writer},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the command line, after which the process should do nothing but exit.
    #[cfg(feature = "cli")]
    #[pyfunction]
    fn main(py: Python, args: Vec<std::ffi::OsString>) -> u8 {
        use std::io::Write;

        py.detach(|| {
            let status = wentle_cli::main(args);
            _ = std::io::stdout().flush();
            status
        })
    }

    /// Keeps at most `budget` bytes of `text`, from its two ends.
    #[pyfunction]
    fn excerpt(text: &str, budget: usize) -> String {
        wentle::excerpt(text, budget).to_string()
    }
}
