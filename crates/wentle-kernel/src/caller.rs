//! What an open file may ask of the process that reads or writes it.

use wentle_abi::{Disposition, Signal};

use crate::Pid;
use crate::scheduler::Scheduler;

/// The process that is making a call.
pub(crate) trait Caller {
    fn group(&self) -> Pid;

    fn session(&self) -> Pid;

    fn disposition(&self, signal: Signal) -> Disposition;

    /// Sends it `signal`. This takes the process table's lock.
    fn raise(&self, signal: Signal);

    /// Its `ulimit -f`, in bytes.
    fn file_size_limit(&self) -> Option<u64>;

    fn scheduler(&self) -> &Scheduler;
}
