//! Small commands that serve shell scripts.

pub mod getopt;
mod seq;
mod true_false;
#[cfg(target_arch = "wasm32")]
pub mod which;
mod yes;

pub use seq::seq;
pub use true_false::{fail, succeed};
pub use yes::yes;
