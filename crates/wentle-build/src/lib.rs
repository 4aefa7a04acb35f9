//! Builds Wentle's guest modules, for `cargo xtask` and for the `wentle` crate's build script.
//!
//! A [`Builder`] makes the patched standard library, the libc shim and the patched crates, then compiles each
//! package that declares `[package.metadata.wentle]` against them. Beside that it makes the C sysroot
//! and runs the recipes in `guest-ports`. The finished modules are kept in [`cache_folder`] by a hash of their inputs. All else is written below the target folder:
//!
//! | Path | Holds |
//! |---|---|
//! | `guests/NAME.wasm` | A module; test-only ones are in `guests/test/` |
//! | `guests/NAME.manifest` | Its SHA-256 in hex, then its commands, one per line |
//! | `guests/NAME.pack` | The files that go with a port |
//! | `guest-build/` | Everything intermediate |

mod builder;
mod cache;
mod checks;
mod compile;
mod crates;
mod error;
mod files;
mod guest;
mod inputs;
mod make;
mod patch;
mod ports;
mod program;
mod recipe;
mod shim;
mod source;
mod sysroot;
mod toolchain;
mod wasm;
mod workspace;

use std::cell::OnceCell;

pub use builder::Builder;
pub use cache::cache_folder;
pub use error::{Error, Result};
pub use guest::Guest;
pub use ports::port_names;
pub use source::Source;

/// The target that guests are compiled for.
const TARGET: &str = "wasm32-wasip1";

/// The folder of the repository that holds the patches and the shim.
const PATCHES: &str = "sysroot-patches";

/// What `OnceCell::get_or_try_init` will do when it is stable.
fn once<T>(cell: &OnceCell<T>, make: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(value) => Ok(value),
        None => make().map(|value| cell.get_or_init(|| value)),
    }
}
