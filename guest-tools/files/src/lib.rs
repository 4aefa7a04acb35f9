//! The commands that copy, remove, change and measure files.
//!
//! uutils builds most of these on crates that WASI lacks, and without them loses modes, owners and links.
//! Its `ln`, `mktemp` and `realpath` give other results than GNU's.

#![cfg(target_arch = "wasm32")]

mod chmod;
mod chown;
mod cp;
mod df;
mod du;
mod install;
mod ln;
mod mkfifo;
mod mktemp;
mod mv;
mod realpath;
mod rm;
mod shared;
mod stat;
mod sync;

pub use chmod::chmod;
pub use chown::{chgrp, chown};
pub use cp::cp;
pub use df::df;
pub use du::du;
pub use install::install;
pub use ln::ln;
pub use mkfifo::{mkfifo, mknod};
pub use mktemp::mktemp;
pub use mv::mv;
pub use realpath::{readlink, realpath};
pub use rm::rm;
pub use stat::stat;
pub use sync::sync;
