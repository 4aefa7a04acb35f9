//! What an open file may ask of the thread that reads or writes it.

use wentle_abi::Signal;

use crate::Pid;
use crate::scheduler::Scheduler;

/// The thread that is making a call.
pub(crate) trait Caller {
    fn group(&self) -> Pid;

    fn session(&self) -> Pid;

    fn ignores_or_blocks(&self, signal: Signal) -> bool;

    /// Sends it `signal`. This takes the process table's lock.
    fn raise(&self, signal: Signal);

    /// Its `ulimit -f`, in bytes.
    fn file_size_limit(&self) -> Option<u64>;

    fn scheduler(&self) -> &Scheduler;
}
