//! Interactive shells, and the clients that are attached to them.

mod console;
mod output;
mod table;

pub use self::console::{Console, Typist, Window};
pub use self::output::{Event, Reader};
pub use self::table::{Attachment, Terminal, Terminals};
