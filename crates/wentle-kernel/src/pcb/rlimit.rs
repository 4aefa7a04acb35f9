//! The limits that `ulimit` shows. A process may lower them for itself and its children.

use wentle_abi::process::{Resource, Rlimit};
use wentle_abi::{Errno, Signal};

use crate::Result;
use crate::limits::Limits;

/// By [`Resource`].
#[derive(Clone, Copy)]
pub(crate) struct Rlimits([Rlimit; Resource::ALL.len()]);

impl Rlimits {
    /// The sandbox's limits, and for the rest what Linux starts with.
    pub fn new(limits: &Limits) -> Self {
        let fixed = |value| Rlimit { soft: value, hard: value };
        Self(Resource::ALL.map(|resource| match resource {
            Resource::Processes | Resource::PendingSignals => fixed(limits.processes.into()),
            Resource::Descriptors => fixed(limits.descriptors.into()),
            Resource::Memory => fixed(limits.memory),
            Resource::Stack => Rlimit { soft: 8 << 20, hard: Rlimit::INFINITY },
            Resource::CoreSize => Rlimit { soft: 0, hard: Rlimit::INFINITY },
            Resource::LockedMemory => fixed(8 << 20),
            Resource::MessageQueues => fixed(819_200),
            Resource::Nice | Resource::RealTimePriority => fixed(0),
            _ => fixed(Rlimit::INFINITY),
        }))
    }

    pub fn soft(&self, resource: Resource) -> u64 {
        self.0[resource as usize].soft
    }

    /// Returns a limit, and then sets it if `new` is given.
    pub fn exchange(&mut self, resource: Resource, new: Option<Rlimit>) -> Result<Rlimit> {
        let limit = &mut self.0[resource as usize];
        match new {
            None => Ok(*limit),
            Some(new) if new.soft > new.hard => Err(Errno::EINVAL),
            Some(new) if new.hard > limit.hard => Err(Errno::EPERM),
            Some(new) => Ok(std::mem::replace(limit, new)),
        }
    }

    /// The signal that is due to a process that has used `seconds` of CPU time.
    pub fn check_cpu(&mut self, seconds: u64) -> Option<Signal> {
        let cpu = &mut self.0[Resource::Cpu as usize];
        if seconds < cpu.soft {
            return None;
        }
        // As on Linux, the warning is repeated once a second.
        cpu.soft = (seconds + 1).min(cpu.hard);
        Some(if seconds >= cpu.hard { Signal::KILL } else { Signal::XCPU })
    }
}
