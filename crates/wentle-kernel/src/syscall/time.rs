//! The calls on CPU clocks and interval timers.

use wentle_abi::process::Timer;

use crate::Result;
use crate::scheduler::cpu_clock;
use crate::thread::Thread;

impl Thread {
    /// Brings its CPU time and its process's up to date. They are otherwise counted when it yields or blocks.
    pub fn count_cpu_time(&self) {
        self.add_cpu_time(cpu_clock::lap());
    }

    /// Returns the setting of an interval timer, numbered as for `setitimer(2)`, and then sets it if `new` is given.
    pub fn interval_timer(&self, which: u32, new: Option<Timer>) -> Result<Timer> {
        self.count_cpu_time();
        let process = self.process();
        process.timers.lock().get_or_insert_default().exchange(which as usize, new, process.cpu_time())
    }
}
