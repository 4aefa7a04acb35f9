//! `flock`, and the locks of `fcntl`.

use std::sync::Arc;
use std::task::Poll;
use std::time::{Duration, Instant};

use wentle_abi::Errno;
use wentle_abi::fs::OpenFlags;
use wentle_abi::lock::*;

use crate::file::OpenFile;
use crate::limits::Limit;
use crate::lock::{Family, Lock, Outcome, Owner, Request};
use crate::process::Process;
use crate::syscall::poll::Interest;
use crate::thread::Thread;
use crate::wait::Sleep;
use crate::{Fd, Result};

/// The host cannot say that a lock is free without blocking a thread. So it is asked again, at intervals that double.
const FIRST_PAUSE: Duration = Duration::from_millis(1);
const LONGEST_PAUSE: Duration = Duration::from_millis(32);

impl Thread {
    /// As `flock(2)`.
    pub async fn flock(&self, fd: Fd, operation: u32) -> Result<()> {
        let kind = match operation & !LOCK_NB {
            LOCK_SH => F_RDLCK,
            LOCK_EX => F_WRLCK,
            LOCK_UN => F_UNLCK,
            _ => return Err(Errno::EINVAL),
        };
        let process = self.process();
        let file = process.file(fd)?;
        let owner = process.open_file_as_owner(&file);
        let request = |kind| process.lock_request(&file, Family::Flock, Lock::whole(owner, kind));
        match self.set_lock(&request(kind)?, false, || Ok(())).await {
            // A change of kind gives up the old lock first, so two that share one cannot wait for each other.
            Err(Errno::EAGAIN) => self.set_lock(&request(F_UNLCK)?, false, || Ok(())).await?,
            outcome => return outcome,
        }
        self.set_lock(&request(kind)?, operation & LOCK_NB == 0, || Ok(())).await
    }

    /// As `fcntl(2)` with a command for record locks. Returns the answer, if the command has one.
    pub async fn lock(&self, fd: Fd, command: u32, asked: FileLock) -> Result<Option<FileLock>> {
        let process = self.process();
        let file = process.file(fd)?;
        let owner = match command {
            F_GETLK => Owner::Process(process.pid),
            F_SETLK | F_SETLKW => process.fds.lock().lock_owner(&process.kernel.locks, process.pid),
            F_OFD_GETLK | F_OFD_SETLK | F_OFD_SETLKW if asked.pid == 0 => process.open_file_as_owner(&file),
            _ => return Err(Errno::EINVAL),
        };
        let request = process.lock_request(&file, Family::Record, Lock::decode(owner, asked)?)?;
        let needed = match (command, asked.kind) {
            (F_GETLK | F_OFD_GETLK, F_UNLCK) => return Err(Errno::EINVAL),
            (F_GETLK | F_OFD_GETLK, _) => {
                let obstacle = process.kernel.locks.obstacle(&request)?;
                return Ok(Some(obstacle.unwrap_or(FileLock { kind: F_UNLCK, ..asked })));
            }
            (_, F_RDLCK) => OpenFlags::READ,
            (_, F_WRLCK) => OpenFlags::WRITE,
            _ => OpenFlags::empty(),
        };
        if !file.flags().contains(needed) {
            return Err(Errno::EBADF);
        }
        // If another thread closes the descriptor meanwhile, nothing would ever release the process's lock.
        let check_open = || match command {
            F_SETLKW if !Arc::ptr_eq(&process.file(fd)?, &file) => Err(Errno::EBADF),
            _ => Ok(()),
        };
        let _awaited = (command == F_SETLKW).then(|| process.kernel.locks.await_lock(&request));
        self.set_lock(&request, matches!(command, F_SETLKW | F_OFD_SETLKW), check_open).await.and(Ok(None))
    }

    async fn set_lock(&self, request: &Request, waits: bool, check: impl Fn() -> Result<()>) -> Result<()> {
        let (process, mut pause) = (self.process(), FIRST_PAUSE);
        loop {
            let attempt = self.block(Sleep::Asleep, |waiter| match check() {
                Ok(()) => process.kernel.locks.poll_set(request, waits.then_some(waiter)),
                Err(errno) => Poll::Ready(Err(errno)),
            });
            match attempt.await {
                Ok(Outcome::Done) => return Ok(()),
                Ok(Outcome::HeldOnHost) => {
                    _ = self.poll(&[Interest::Time(Some(Instant::now() + pause))]).await?
                }
                Err(Errno::ENOMEM) => {
                    process.job().record_limit(Limit::Memory);
                    return Err(Errno::ENOLCK);
                }
                Err(errno) => return Err(errno),
            }
            pause = LONGEST_PAUSE.min(2 * pause);
        }
    }
}

impl Process {
    fn open_file_as_owner(&self, file: &OpenFile) -> Owner {
        file.locks.get_or_init(|| self.kernel.locks.holder_for_open_file()).owner
    }

    fn lock_request(&self, file: &OpenFile, family: Family, lock: Lock) -> Result<Request> {
        Ok(Request { node: file.kind.node(), id: file.kind.id(self.kernel.vfs())?, family, lock })
    }
}
