//! The limits that `ulimit` shows. A process may lower them for itself and its children.

use wentle_abi::process::{Resource, Rlimit};
use wentle_abi::{Errno, Signal};

use crate::{Limits, Process, Result};

#[derive(Clone, Copy)]
pub(super) struct Rlimits {
    cpu: Rlimit,
    file_size: Rlimit,
    processes: Rlimit,
    descriptors: Rlimit,
    memory: Rlimit,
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
}

impl Process {
    /// Returns a limit, and then sets it if `new` is given.
    pub fn rlimit(&self, resource: Resource, new: Option<Rlimit>) -> Result<Rlimit> {
        let limits = &mut *self.rlimits.lock();
        let limit = match resource {
            Resource::Cpu => &mut limits.cpu,
            Resource::FileSize => &mut limits.file_size,
            Resource::Processes => &mut limits.processes,
            Resource::Descriptors => &mut limits.descriptors,
            Resource::Memory => &mut limits.memory,
        };
        match new {
            None => Ok(*limit),
            Some(new) if new.soft > new.hard => Err(Errno::EINVAL),
            Some(new) if new.hard > limit.hard => Err(Errno::EPERM),
            Some(new) => Ok(std::mem::replace(limit, new)),
        }
    }

    pub(crate) fn descriptor_limit(&self) -> usize {
        self.rlimits.lock().descriptors.soft as usize
    }

    pub(crate) fn file_size_limit(&self) -> Option<u64> {
        Some(self.rlimits.lock().file_size.soft).filter(|limit| *limit != Rlimit::INFINITY)
    }

    pub(super) fn process_limit(&self) -> u64 {
        self.rlimits.lock().processes.soft
    }

    /// The process's own limit on memory, if it is lower than the sandbox's, whose refusals are reported.
    pub(super) fn memory_limit(&self) -> u64 {
        Some(self.rlimits.lock().memory.soft)
            .filter(|own| *own < self.kernel.limits.memory)
            .unwrap_or(u64::MAX)
    }

    pub(super) fn enforce_cpu_limit(&self) {
        let (seconds, mut limits) = (self.cpu_time().as_secs(), self.rlimits.lock());
        if seconds >= limits.cpu.soft {
            let signal = if seconds >= limits.cpu.hard { Signal::KILL } else { Signal::XCPU };
            // As on Linux, the warning is repeated once a second.
            limits.cpu.soft = (seconds + 1).min(limits.cpu.hard);
            drop(limits);
            self.raise(signal);
        }
    }
}
