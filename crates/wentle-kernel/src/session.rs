//! The private channel between the host and a session's shell.
//!
//! Each request is a [`Job`] with descriptors of its own. While the shell serves it, the shell belongs to that
//! job, and whichever of its descriptors still lead to the host lead to that request's pipes. So output needs no
//! marks, a background job keeps writing to the command that started it, and nothing printed can forge an end.
//! A filter that the shell still writes to, as after `exec > >(tee log)`, follows it from request to request.

use std::sync::{Arc, Weak};
use std::task::Poll;
use std::time::Duration;

use parking_lot::Mutex;
use wentle_abi::process::WaitStatus;
use wentle_abi::{Errno, Signal};

use crate::Result;
use crate::file::OpenFile;
use crate::file::endpoint::Endpoint;
use crate::job::{InheritedFilter, Job};
use crate::limits::Charge;
use crate::pcb::Pcb;
use crate::pipe::Pipe;
use crate::process::Process;

/// A shell that runs the host's requests, one at a time.
#[derive(Default)]
pub struct Session(Mutex<State>);

#[derive(Default)]
struct State {
    /// Until it ends.
    shell: Option<Shell>,
    request: Option<Request>,
    answer: Option<(Vec<u8>, Charge)>,
    status: Option<WaitStatus>,
    /// The request during which the shell ended.
    last: Weak<Job>,
    /// The standard files of the last request that was answered.
    answered: [Weak<OpenFile>; 3],
    /// The requests that have left processes behind.
    earlier: Vec<Weak<Job>>,
}

struct Shell {
    process: Arc<Process>,
    /// Its job and its standard files between requests.
    job: Arc<Job>,
    stdio: [Arc<OpenFile>; 3],
}

struct Request {
    /// Until the shell takes it.
    text: Option<Vec<u8>>,
    job: Arc<Job>,
    stdio: [Arc<OpenFile>; 3],
}

/// A process of a filter.
struct Filter {
    process: Arc<Pcb>,
    input: Arc<Pipe>,
    job: Arc<Job>,
}

impl Session {
    pub(crate) fn attach(&self, process: &Arc<Process>, stdio: [Arc<OpenFile>; 3]) {
        self.0.lock().shell = Some(Shell { process: process.clone(), job: process.job(), stdio });
    }

    /// Hands the shell a [request](wentle_abi::process::session). `EBUSY` if it is serving one, and `ESRCH` if
    /// it has ended.
    pub fn request(
        &self,
        text: Vec<u8>,
        stdio: [Endpoint; 3],
        timeout: Option<Duration>,
        cpu_limit: Option<Duration>,
    ) -> Result<Arc<Job>> {
        let mut state = self.0.lock();
        let shell = state.shell.as_ref().ok_or(Errno::ESRCH)?.process.clone();
        if state.request.is_some() {
            return Err(Errno::EBUSY);
        }
        let job = Job::new(&shell.kernel, &stdio, cpu_limit, true);
        job.set_leader(shell.pid());
        if let Some(timeout) = timeout {
            job.set_timeout(&shell.kernel, timeout);
        }
        let stdio = stdio.map(Endpoint::open);
        let filters = state.downstream_filters();
        for (old, new) in state.answered.iter().zip(&stdio).skip(1) {
            if let Some(old) = old.upgrade() {
                filters.iter().for_each(|filter| filter.process.fds.lock().rebind(&old, new));
            }
        }
        job.inherit(filters.into_iter().map(|it| InheritedFilter::new(it.input, &it.job)).collect());
        state.request = Some(Request { text: Some(text), job: job.clone(), stdio });
        drop(state);
        // Another process may have stopped it between two requests.
        if shell.signals.stop().is_some() {
            _ = job.signal_leader(Signal::CONT);
        }
        shell.wake();
        Ok(job)
    }

    /// The answer to the last request.
    pub fn take_answer(&self) -> Vec<u8> {
        self.0.lock().answer.take().map(|(answer, _)| answer).unwrap_or_default()
    }

    /// The path of the shell's working directory. `ESRCH` if it has ended.
    pub fn current_dir(&self) -> Result<Vec<u8>> {
        let shell = self.0.lock().shell.as_ref().ok_or(Errno::ESRCH)?.process.clone();
        shell.cwd_path(shell.kernel.vfs())
    }

    /// How the shell ended, if it has.
    pub fn status(&self) -> Option<WaitStatus> {
        self.0.lock().status
    }

    /// Whether the shell ended while `job` was its request.
    pub fn ended_in(&self, job: &Arc<Job>) -> bool {
        std::ptr::eq(self.0.lock().last.as_ptr(), Arc::as_ptr(job))
    }

    /// Kills the shell and every process of its Unix session.
    pub fn close(&self) {
        let Some(shell) = self.0.lock().shell.as_ref().map(|shell| shell.process.clone()) else { return };
        _ = shell
            .kernel
            .table
            .lock()
            .deliver_where(Some(Signal::KILL.into()), |process| process.session() == shell.pid());
    }

    pub(crate) fn end(&self, status: WaitStatus) {
        let mut state = self.0.lock();
        (state.status, state.shell) = (Some(status), None);
        let Some(Request { text, job, stdio }) = state.request.take() else { return };
        state.last = Arc::downgrade(&job);
        drop(stdio);
        // Had the shell taken the request, its leaving would end the job.
        if text.is_some() {
            job.end(status);
        }
    }

    /// The length of the request. It is taken only if it fits in `buffer`.
    ///
    /// There is no wait list: a request always wakes the shell.
    pub(crate) fn poll_receive(&self, buffer: &mut [u8]) -> Poll<Result<usize>> {
        let State { shell: Some(shell), request: Some(request), .. } = &mut *self.0.lock() else {
            return Poll::Pending;
        };
        let text = request.text.as_ref().ok_or(Errno::EBUSY)?;
        let len = text.len();
        if let Some(room) = buffer.get_mut(..len) {
            room.copy_from_slice(text);
            request.text = None;
            // These were meant for the last command, which ended before it noticed them.
            shell.process.discard_interrupts();
            shell.move_to(&request.job, &shell.stdio, &request.stdio, WaitStatus::Exited(0));
        }
        Poll::Ready(Ok(len))
    }

    /// Ends the current request. `charge` is for `answer`.
    pub(crate) fn reply(&self, status: u8, answer: &[u8], charge: Charge) -> Result<()> {
        let state = &mut *self.0.lock();
        let request = state.request.take_if(|request| request.text.is_none()).ok_or(Errno::EINVAL)?;
        let shell = state.shell.as_ref().ok_or(Errno::EINVAL)?;
        state.answer = Some((answer.to_vec(), charge));
        state.answered = request.stdio.each_ref().map(Arc::downgrade);
        shell.move_to(&shell.job, &request.stdio, &shell.stdio, WaitStatus::Exited(status));
        state.earlier.push(Arc::downgrade(&request.job));
        state.earlier.retain(|job| job.upgrade().is_some_and(|job| !job.members().is_empty()));
        Ok(())
    }
}

impl State {
    /// The filters that the shell writes to, directly or through one another.
    fn downstream_filters(&self) -> Vec<Filter> {
        let Some(shell) = &self.shell else { return Vec::new() };
        let mut others = Vec::new();
        for job in self.earlier.iter().filter_map(Weak::upgrade).chain([shell.job.clone()]) {
            let filter = |process: Arc<Pcb>| {
                Some(Filter { input: process.filter_input()?, process, job: job.clone() })
            };
            others.extend(job.members().into_iter().filter_map(filter));
        }
        let (mut found, mut writers) = (Vec::new(), vec![shell.process.pcb.clone()]);
        while let Some(writer) = writers.pop() {
            for filter in others.extract_if(.., |filter| writer.fds.lock().writes_to(&filter.input)) {
                writers.push(filter.process.clone());
                found.push(filter);
            }
        }
        found
    }
}

impl Shell {
    fn move_to(&self, job: &Arc<Job>, old: &[Arc<OpenFile>], new: &[Arc<OpenFile>], status: WaitStatus) {
        let process = &self.process;
        for (old, new) in old.iter().zip(new) {
            process.fds.lock().rebind(old, new);
        }
        let left = std::mem::replace(&mut *process.job.lock(), job.clone());
        job.join(&process.pcb);
        left.leave(process, status);
    }
}
