//! A shell that keeps its state.

use std::sync::Arc;

use napi_derive::napi;

use crate::closable::Closable;
use crate::command::Options;
use crate::error::Result;
use crate::job::{Completed, Job, Process, unless_exited};
use crate::operation::Operation;
use crate::sandbox::Machine;
use crate::values::{Status, text};

#[napi]
pub struct Session {
    shell: Closable<wentle::Session>,
    owner: Closable<Machine>,
}

impl Session {
    pub(crate) fn new(session: wentle::Session, owner: Closable<Machine>) -> Self {
        Self { shell: Closable::new("session", session), owner }
    }

    pub fn get(&self) -> Result<Arc<wentle::Session>> {
        self.shell()?.get()
    }

    /// The shell of a closed sandbox takes a moment to die, and would accept a command meanwhile.
    fn shell(&self) -> Result<&Closable<wentle::Session>> {
        self.owner.get().and(Ok(&self.shell))
    }
}

#[napi]
impl Session {
    #[napi]
    pub fn close(&self) {
        self.shell.close();
    }

    #[napi]
    pub fn interrupt(&self) -> Result<()> {
        unless_exited(self.get()?.interrupt())
    }

    #[napi]
    pub fn status(&self) -> Result<Option<Status>> {
        Ok(self.get()?.exit_status().map(Status::from))
    }

    #[napi]
    pub fn current_dir(&self) -> Result<Operation> {
        self.shell()?.operation(|it| async move { Ok(text(it.current_dir().await?)) })
    }

    #[napi]
    pub fn run(&self, script: String, options: Options) -> Result<Operation> {
        self.shell()?.operation(|it| async move {
            Ok(Completed::from(options.in_session(&it, &script).output().await?))
        })
    }

    #[napi]
    pub fn spawn(&self, script: String, options: Options) -> Result<Operation> {
        self.shell()?
            .operation(|it| async move { Ok(Process::from(options.in_session(&it, &script).spawn().await?)) })
    }

    #[napi]
    pub fn job(&self, script: String, options: Options) -> Result<Operation> {
        self.shell()?.operation(|it| async move {
            Ok(Job::from(options.in_session(&it, &script).spawn_logged().await?))
        })
    }
}
