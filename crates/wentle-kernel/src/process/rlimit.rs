//! The limits that `ulimit` shows. A process may lower them for itself and its children.

use wentle_abi::process::{Resource, Rlimit};
use wentle_abi::{Errno, Signal};

use crate::Result;
use crate::limits::Limits;

#[derive(Clone, Copy)]
pub(crate) struct Rlimits {
    cpu: Rlimit,
    pub file_size: Rlimit,
    pub processes: Rlimit,
    pub descriptors: Rlimit,
    pub memory: Rlimit,
}

impl Rlimits {
    pub fn new(limits: &Limits) -> Self {
        let fixed = |value| Rlimit { soft: value, hard: value };
        Self {
            cpu: fixed(Rlimit::INFINITY),
            file_size: fixed(Rlimit::INFINITY),
            processes: fixed(limits.processes.into()),
            descriptors: fixed(limits.descriptors.into()),
            memory: fixed(limits.memory),
        }
    }

    /// Returns a limit, and then sets it if `new` is given.
    pub fn exchange(&mut self, resource: Resource, new: Option<Rlimit>) -> Result<Rlimit> {
        let limit = match resource {
            Resource::Cpu => &mut self.cpu,
            Resource::FileSize => &mut self.file_size,
            Resource::Processes => &mut self.processes,
            Resource::Descriptors => &mut self.descriptors,
            Resource::Memory => &mut self.memory,
        };
        match new {
            None => Ok(*limit),
            Some(new) if new.soft > new.hard => Err(Errno::EINVAL),
            Some(new) if new.hard > limit.hard => Err(Errno::EPERM),
            Some(new) => Ok(std::mem::replace(limit, new)),
        }
    }

    /// The signal that is due to a process that has used `seconds` of CPU time.
    pub fn check_cpu(&mut self, seconds: u64) -> Option<Signal> {
        if seconds < self.cpu.soft {
            return None;
        }
        // As on Linux, the warning is repeated once a second.
        self.cpu.soft = (seconds + 1).min(self.cpu.hard);
        Some(if seconds >= self.cpu.hard { Signal::KILL } else { Signal::XCPU })
    }
}
