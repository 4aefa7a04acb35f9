//! WebAssembly modules as programs of the kernel.
//!
//! An [`Engine`] compiles each [`Module`] once and makes an instance of it for each thread. The instance's
//! imports, in `wasi` and `extension`, only decode their arguments, call the kernel and encode the result.
//! Guest memory is touched in `memory` alone.

mod cache;
mod call;
mod engine;
mod extension;
mod instance;
mod layout;
mod memory;
mod module;
mod threads;
pub mod traps;
mod wasi;

pub use cache::Cache;
pub use engine::{Engine, Progress};
pub use module::{Module, ModuleError};
