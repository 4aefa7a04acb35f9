//! The shells of the `bash` tool: one for each owner, whose state carries over from call to call.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::Notify;
use wentle::{Sandbox, Session};

use super::capture::Capture;
use super::processes::Process;
use super::tool::{Failure, Outcome};
use crate::service::directory;

/// In one sandbox.
pub const MAX_SHELLS: usize = 16;
const MAX_EVICTED: usize = 256;

pub const SHELL_ENDED: &str =
    "the shell has ended; a new one has the same files, but none of its other state";

#[derive(Default)]
pub struct Shells(Mutex<Table>);

#[derive(Default)]
struct Table {
    /// The least recently used first.
    shells: Vec<Arc<Shell>>,
    /// The latest owners whose shells were evicted, so that their next call can say that the state is lost.
    evicted: VecDeque<Vec<u8>>,
}

#[derive(Default)]
pub struct Shell {
    owner: Vec<u8>,
    /// Started when a command needs it. One that has ended stays here until the owner has been told.
    session: Mutex<Option<Arc<Session>>>,
    /// As on a terminal, all commands print to one place.
    pub output: Arc<Capture>,
    /// Locked for the whole of a call, so that calls run one at a time and each gets its own output.
    pub unfinished: tokio::sync::Mutex<Option<Unfinished>>,
    /// Ends the calls that a restart would have to wait for.
    pub restarting: Notify,
}

/// A command whose end the `bash` tool has not reported.
pub struct Unfinished {
    pub process: Arc<Process>,
    /// Whether it was killed because its call was cancelled.
    pub is_cancelled: bool,
}

impl Shells {
    /// To make room, this ends the shell that has been unused for longest.
    pub fn of(&self, owner: &[u8]) -> Outcome<Arc<Shell>> {
        let Table { shells, evicted } = &mut *self.0.lock();
        let shell = match shells.iter().position(|shell| shell.owner == owner) {
            Some(index) => shells.remove(index),
            None => {
                let shell = Shell { owner: owner.into(), ..Shell::default() };
                if evicted.iter().any(|earlier| earlier == owner) {
                    shell.output.remark(SHELL_ENDED);
                }
                Arc::new(shell)
            }
        };
        if shells.len() >= MAX_SHELLS {
            let unused = shells.iter().position(|shell| Arc::strong_count(shell) == 1 && shell.is_idle());
            let full = || Failure(format!("{MAX_SHELLS} shells are running commands, which is the limit"));
            evicted.push_front(shells.remove(unused.ok_or_else(full)?).owner.clone());
            evicted.truncate(MAX_EVICTED);
        }
        shells.push(shell.clone());
        Ok(shell)
    }

    /// The directory that the owner's shell is in, if there is a shell. Fails if the owner believes in one that is gone.
    pub async fn current_dir(&self, owner: &[u8]) -> Result<Option<PathBuf>, &'static str> {
        const ENDED: &str = "the bash tool's shell has ended";
        let session = {
            let Table { shells, evicted } = &*self.0.lock();
            match shells.iter().find(|shell| shell.owner == owner) {
                Some(shell) => shell.session.lock().clone(),
                None if evicted.iter().any(|earlier| earlier == owner) => return Err(ENDED),
                None => None,
            }
        };
        let Some(session) = session else { return Ok(None) };
        session.current_dir().await.map(Some).map_err(|error| match error {
            wentle::Error::SessionEnded(_) => ENDED,
            _ => "the directory that the bash tool's shell is in has been removed",
        })
    }
}

impl Shell {
    /// Its session, which is started if there is none or it has ended.
    pub async fn session(&self, sandbox: &Sandbox) -> Outcome<Arc<Session>> {
        if self.session.lock().take_if(|session| session.exit_status().is_some()).is_some() {
            self.output.remark(SHELL_ENDED);
        }
        if let Some(session) = self.session.lock().clone() {
            return Ok(session);
        }
        // A session can start nowhere else, so it fails if the directory cannot be repaired.
        let start = directory::prepare(&sandbox.files(), &sandbox.current_dir().to_string_lossy()).await;
        let session = Arc::new(sandbox.session().await?);
        start.note.inspect(|note| self.output.remark(note));
        Ok(self.session.lock().insert(session).clone())
    }

    /// Kills the session and its jobs.
    pub fn end_session(&self) {
        self.session.lock().take();
    }

    fn is_idle(&self) -> bool {
        let has_exited = |it: &Unfinished| it.process.handle.state().exit_status().is_some();
        self.unfinished.try_lock().is_ok_and(|unfinished| unfinished.as_ref().is_none_or(has_exited))
    }
}
