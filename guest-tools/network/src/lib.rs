//! The commands that use and list sockets.

#![cfg(target_arch = "wasm32")]

mod nc;
mod ss;

pub use nc::nc;
pub use ss::ss;
