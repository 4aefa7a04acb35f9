//! No code, only dependencies.
//!
//! Cargo picks features from the packages named on the command line. Without this crate, building the
//! server, the Python package or the tests would each change a feature somewhere below wasmtime, and
//! rebuild it for ten CPU-minutes.
