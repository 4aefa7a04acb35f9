//! Commands that run on a terminal and are looked up by id, with their output kept in a log.

mod log;
mod record;
mod table;

pub use self::log::Cursor;
pub use self::record::{Exit, Record};
pub use self::table::CommandSpec;
pub(super) use self::table::{Commands, IdempotencyKeys, already_run};
