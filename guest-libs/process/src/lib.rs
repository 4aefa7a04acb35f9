//! Running and signalling other commands.

pub mod batch;
#[cfg(target_arch = "wasm32")]
pub mod exec;
#[cfg(target_arch = "wasm32")]
pub mod signal;
