//! How commands end, and how control leaves them early.

/// An exit status.
pub type Status = u8;

/// Why execution is leaving the commands in progress. Any message has been printed already.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unwind {
    /// The builtin or command in progress fails with this status, and the script goes on.
    Fail(Status),
    /// Like [`Self::Fail`], but fatal to a POSIX-mode script if the builtin is a special one.
    Misuse(Status),
    /// `break`; [`crate::Shell::loops_to_leave`] says how far.
    Break,
    /// `continue`; likewise.
    Continue,
    /// `return`, with its status.
    Return(Status),
    /// An error drops the rest of the line being run by the nearest `eval`, `source` or top level.
    Discard,
    /// An error drops everything up to the top level, which for `-c` is the whole string.
    Reset,
    /// An error ends the shell, unless it is interactive.
    Fatal,
    /// The shell exits with this status.
    Exit(Status),
    /// SIGINT sends an interactive or session shell back to its top level.
    Interrupt,
    /// The host has abandoned the session's current request.
    Abandon,
}

/// The result of anything that can end early.
pub type Flow<T = ()> = Result<T, Unwind>;

/// The result of a command.
pub type Outcome = Flow<Status>;

/// The ordinary failure of a builtin.
pub const FAILURE: Unwind = Unwind::Fail(1);

/// Turns a reported failure into a status, and lets real unwinding go on.
pub fn settle(outcome: Outcome) -> Outcome {
    match outcome {
        Err(Unwind::Fail(status) | Unwind::Misuse(status)) => Ok(status),
        other => other,
    }
}

/// Makes a reported failure drop the current line, as it does during expansion and assignment.
pub fn escalate(unwind: Unwind) -> Unwind {
    if matches!(unwind, Unwind::Fail(_) | Unwind::Misuse(_)) { Unwind::Discard } else { unwind }
}
