//! The ways in which a filter ends early.

use crate::value::Value;

pub enum Stop {
    /// What `try` catches.
    Error(Value),
    /// On its way to the label with this number.
    Break(u64),
    /// `halt`, with the exit status.
    Halt(u8),
    /// A failure outside the language, such as a full disk.
    Fatal(command::Error),
}

pub type Run<T> = Result<T, Stop>;

impl From<command::Error> for Stop {
    fn from(error: command::Error) -> Self {
        Self::Fatal(error)
    }
}

#[cold]
pub fn error(message: impl Into<String>) -> Stop {
    Stop::Error(message.into().into())
}

/// `number (1) has no keys`, for example.
#[cold]
pub fn type_error(value: &Value, complaint: &str) -> Stop {
    error(format!("{} {complaint}", value.describe()))
}

#[cold]
pub fn pair_error(left: &Value, right: &Value, complaint: &str) -> Stop {
    error(format!("{} and {} {complaint}", left.describe(), right.describe()))
}
