//! A shell that keeps its state.

use pyo3::prelude::*;

use crate::command::Command;
use crate::error::Result;
use crate::job::{Completed, Job, Process, unless_exited};
use crate::operation::Operation;
use crate::ownership::Closable;
use crate::values::{Status, bytes};

#[pyclass(frozen, module = "wentle._wentle")]
pub struct Session(pub Closable<wentle::Session>);

impl From<wentle::Session> for Session {
    fn from(session: wentle::Session) -> Self {
        Self(Closable::new("session", session))
    }
}

#[pymethods]
impl Session {
    fn close(&self) {
        self.0.close();
    }

    fn interrupt(&self) -> Result<()> {
        unless_exited(self.0.get()?.interrupt())
    }

    fn status(&self) -> Result<Option<Status>> {
        Ok(self.0.get()?.exit_status().map(Status::from))
    }

    fn current_dir(&self) -> Result<Operation> {
        self.0.operation(|it| async move { Ok(bytes(it.current_dir().await?)) })
    }

    fn run(&self, command: Command) -> Result<Operation> {
        self.0.operation(|it| async move { Ok(Completed::from(command.in_session(&it).output().await?)) })
    }

    fn popen(&self, command: Command) -> Result<Operation> {
        self.0.operation(|it| async move { Ok(Process::from(command.in_session(&it).spawn().await?)) })
    }

    fn spawn(&self, command: Command) -> Result<Operation> {
        self.0.operation(|it| async move { Ok(Job::from(command.in_session(&it).spawn_logged().await?)) })
    }
}
