//! Interactive shells, and the clients that are attached to them.

mod output;
mod table;

pub use self::output::Reader;
pub use self::table::{Attachment, Terminal, Terminals};
