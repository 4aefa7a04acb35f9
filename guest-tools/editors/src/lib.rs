//! The text editors: `ed`, `nano`, and `vi`, which is also `ex`. With them are `dos2unix` and `sponge`, which save
//! files as they do.
//!
//! Each editor is a set of commands on the document, the screen and the way of saving that they have in `shared`.

#![cfg(target_arch = "wasm32")]

mod dos2unix;
mod ed;
mod nano;
mod shared;
mod sponge;
mod vi;

pub use dos2unix::{dos2unix, unix2dos};
pub use ed::ed;
pub use nano::nano;
pub use sponge::sponge;
pub use vi::{ex, vi};
