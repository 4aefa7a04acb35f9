//! The syntax tree. Everything is re-exported from the crate's root.

mod arith;
mod command;
mod word;

pub use arith::*;
pub use command::*;
pub use word::*;

/// An owned, exactly sized byte string.
pub type Bytes = Box<[u8]>;
