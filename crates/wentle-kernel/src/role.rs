//! What a process is to the command that started it, which decides whether the command waits for it.

use std::sync::Arc;

use wentle_abi::Errno;

use crate::pipe::Pipe;
use crate::wait::Sleep;
use crate::{Fd, Process, Result};

/// A shell sets it, and children inherit it.
#[derive(Clone, Default)]
pub(crate) enum Role {
    #[default]
    Foreground,
    /// Started with `&`.
    Background,
    /// Part of the `>( )` that reads this pipe.
    Substitution(Arc<Pipe>),
}

impl Process {
    pub(crate) fn role(&self) -> Role {
        self.role.lock().clone()
    }

    pub(crate) fn become_background(&self) {
        *self.role.lock() = Role::Background;
    }

    /// The substitutions of a background job stay in the background.
    pub(crate) fn become_substitution(&self, input: Fd) -> Result<()> {
        let pipe = self.file(input)?.object.as_pipe().ok_or(Errno::EINVAL)?.clone();
        if !self.is_background() {
            *self.role.lock() = Role::Substitution(pipe);
        }
        Ok(())
    }

    /// So that a zombie keeps no pipe.
    pub(crate) fn forget_role(&self) {
        *self.role.lock() = Role::Foreground;
    }

    pub(crate) fn is_background(&self) -> bool {
        matches!(*self.role.lock(), Role::Background)
    }

    /// The input of the substitution that it is part of.
    pub(crate) fn substitution_input(&self) -> Option<Arc<Pipe>> {
        if let Role::Substitution(input) = self.role() { Some(input) } else { None }
    }

    /// Its [`Alarm::state`](crate::wait::Alarm::state), if its command need not wait for it.
    ///
    /// A substitution that sleeps on a timer is still at work, unless it has dealt with all its input so far and
    /// more may come. Then it could be polling for ever.
    pub(crate) fn idle_state(&self) -> Option<u32> {
        let state = self.alarm.state();
        match Sleep::from_bits(state) {
            Sleep::Awake => None,
            Sleep::OnTimer if self.substitution_input().is_some_and(|input| !input.is_starved()) => None,
            _ => Some(state),
        }
    }
}
