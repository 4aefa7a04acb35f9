//! What a process is to its job, which decides whether the job waits for it.

use std::sync::Arc;

use crate::pipe::Pipe;
use crate::wait::Sleep;

/// A parent sets it for a child, and that child's children inherit it.
#[derive(Clone, Default)]
pub(crate) enum Role {
    #[default]
    Ordinary,
    /// It is meant to outlast the job. A shell asks for this for `&`.
    Detached,
    /// It is part of a filter, which reads the job's output from this pipe. A shell asks for this for `>( )`.
    Filter(Arc<Pipe>),
}

impl Role {
    pub fn is_detached(&self) -> bool {
        matches!(self, Self::Detached)
    }

    pub fn filter_input(&self) -> Option<&Arc<Pipe>> {
        if let Self::Filter(input) = self { Some(input) } else { None }
    }

    /// Whether the job can finish while the process sleeps so.
    ///
    /// A filter that sleeps on a timer is still at work, unless it has dealt with all its input so far and
    /// more may come. Then it could be polling for ever.
    pub fn is_idle(&self, sleep: Sleep) -> bool {
        match sleep {
            Sleep::Awake => false,
            Sleep::OnTimer => self.filter_input().is_none_or(|input| input.is_drained_and_open()),
            Sleep::Asleep | Sleep::OnInput => true,
        }
    }
}
