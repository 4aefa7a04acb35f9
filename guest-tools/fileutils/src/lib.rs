//! The coreutils that copy, remove, change and measure files.
//!
//! uutils builds most of these on crates that WASI lacks, and without them loses modes, owners and links.
//! Its `ln`, `mktemp` and `realpath` give other results than GNU's.

#![cfg(target_arch = "wasm32")]

mod backup;
mod chmod;
mod chown;
mod copy;
mod cp;
mod deep;
mod df;
mod du;
mod file;
mod install;
mod ln;
mod mkfifo;
mod mktemp;
mod mv;
mod realpath;
mod resolve;
mod rm;
mod size;
mod stat;
mod sync;
mod targets;
mod walk;

pub use chmod::chmod;
pub use chown::{chgrp, chown};
pub use cp::cp;
pub use df::df;
pub use du::du;
pub use install::install;
pub use ln::ln;
pub use mkfifo::mkfifo;
pub use mktemp::mktemp;
pub use mv::mv;
pub use realpath::{readlink, realpath};
pub use rm::rm;
pub use stat::stat;
pub use sync::sync;
