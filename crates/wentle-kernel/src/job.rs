//! Jobs: a process that the host started, and all that descend from it.
//!
//! A job is finished once its leader has ended *and its output has settled*: either no writer is left, or every
//! remaining member is asleep. So `seq 1000000 > >(sort)` loses nothing, `sleep 100 &` delays nobody, and no
//! timer is involved. A member that waits for the host to take its output is not asleep. A
//! [filter](crate::pcb::role::Role::Filter) is also waited for while it sleeps on a timer, and wherever it writes.

use std::collections::BTreeMap;
use std::future::poll_fn;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU64, AtomicUsize};
use std::sync::{Arc, Weak};
use std::task::Poll;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use wentle_abi::process::WaitStatus;
use wentle_abi::{Errno, Signal};

use crate::file::endpoint::Endpoint;
use crate::kernel::Kernel;
use crate::limits::Limit;
use crate::pcb::Pcb;
use crate::pipe::Pipe;
use crate::tty::Tty;
use crate::wait::{Sleep, SleepState, WaitList, Waiter};
use crate::{Pid, Result};

/// How long a session's shell has to end a cancelled request before it is killed with it.
const CANCEL_GRACE: Duration = Duration::from_secs(2);

/// What a job is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JobState {
    /// It is computing, sleeping or waiting for its output to be taken.
    Running,
    /// A member waits for the host's input, and the rest of its process group is asleep.
    WaitingForInput,
    /// A signal stopped its leader.
    Stopped,
    /// Its leader ended with this status, and its output has settled.
    Finished(WaitStatus),
}

/// A process tree that the host follows as one command.
pub struct Job {
    kernel: Weak<Kernel>,
    leader: AtomicI32,
    /// Whether it is one command of a session, whose shell leads it and outlives it.
    in_session: bool,
    outputs: Vec<Output>,
    terminal: Option<Arc<Tty>>,
    cpu_limit: Option<Duration>,
    cpu_nanos: AtomicU64,
    /// While either of these is set, the host may be waiting for members to fall asleep.
    settling: AtomicBool,
    sleep_watches: AtomicUsize,
    state: Mutex<State>,
}

enum Output {
    Pipe(Arc<Pipe>),
    Terminal(Arc<Tty>),
}

struct State {
    members: BTreeMap<Pid, Arc<Pcb>>,
    status: Option<WaitStatus>,
    finished: bool,
    /// Whether it was killed as a whole. Processes that join later die too.
    killed: bool,
    /// Whether that was before it had finished.
    killed_early: bool,
    limit: Option<Limit>,
    /// When it started, plus the time that it has spent paused.
    started_at: Instant,
    pauses: usize,
    paused_at: Instant,
    changed_at: Instant,
    /// Who waits for any change, and who only for the end.
    change_waiters: WaitList,
    finish_waiters: WaitList,
    /// Until it has finished.
    inherited: Vec<InheritedFilter>,
}

/// A filter of an earlier command in the session, through which this command's output passes.
pub(crate) struct InheritedFilter {
    input: Arc<Pipe>,
    /// The job that it belongs to.
    origin: SleepWatch,
}

impl InheritedFilter {
    pub fn new(input: Arc<Pipe>, origin: &Arc<Job>) -> Self {
        // This drops the waiters of the commands in between.
        origin.notify();
        Self { input, origin: origin.watch_sleep() }
    }

    /// The states of its processes, if all are idle. `waiter` is woken when that may have changed.
    fn idle_states(&self, waiter: Waiter) -> Option<Vec<(Pid, SleepState)>> {
        let mut state = self.origin.0.state.lock();
        state.change_waiters.add(waiter);
        let is_part = |it: &&Arc<Pcb>| it.filter_input().is_some_and(|it| Arc::ptr_eq(&it, &self.input));
        idle_states(state.members.values().filter(is_part))
    }
}

/// While one is held, the job reports each member that falls asleep. Its holder is a member that waits for input,
/// or a later job that waits for a member.
pub(crate) struct SleepWatch(Arc<Job>);

impl Drop for SleepWatch {
    fn drop(&mut self) {
        self.0.sleep_watches.fetch_sub(1, SeqCst);
    }
}

impl Job {
    pub(crate) fn new(
        kernel: &Arc<Kernel>,
        stdio: &[Endpoint; 3],
        cpu_limit: Option<Duration>,
        in_session: bool,
    ) -> Arc<Self> {
        let output =
            |it: &Endpoint| it.as_terminal().map(Output::Terminal).or(it.as_pipe().map(Output::Pipe));
        let now = Instant::now();
        let state = State {
            members: BTreeMap::new(),
            status: None,
            finished: false,
            killed: false,
            killed_early: false,
            limit: None,
            started_at: now,
            pauses: 0,
            paused_at: now,
            changed_at: now,
            change_waiters: WaitList::default(),
            finish_waiters: WaitList::default(),
            inherited: Vec::new(),
        };
        Arc::new(Self {
            kernel: Arc::downgrade(kernel),
            leader: 0.into(),
            in_session,
            outputs: stdio[1..].iter().filter_map(output).collect(),
            terminal: stdio.iter().find_map(Endpoint::as_terminal),
            cpu_limit,
            cpu_nanos: 0.into(),
            settling: false.into(),
            sleep_watches: 0.into(),
            state: Mutex::new(state),
        })
    }

    /// The id of its first process.
    pub fn leader(&self) -> Pid {
        self.leader.load(Relaxed)
    }

    /// The limit that ended it, or else the first that refused it something.
    pub fn limit(&self) -> Option<Limit> {
        self.state.lock().limit
    }

    /// How long it has run, or ran, without the time spent waiting for modules to compile.
    pub fn duration(&self) -> Duration {
        let state = self.state.lock();
        if state.finished { state.changed_at } else { Instant::now() }
            .saturating_duration_since(state.started_at)
    }

    /// The CPU time that its members have used.
    pub fn cpu_time(&self) -> Duration {
        Duration::from_nanos(self.cpu_nanos.load(Relaxed))
    }

    /// Whether it was killed as a whole before it had finished.
    pub fn was_killed(&self) -> bool {
        self.state.lock().killed_early
    }

    /// Whether the process `pid` belongs to it, and has not ended.
    pub fn has_member(&self, pid: Pid) -> bool {
        self.state.lock().members.contains_key(&pid)
    }

    pub(crate) fn members(&self) -> Vec<Arc<Pcb>> {
        self.state.lock().members.values().cloned().collect()
    }

    /// Ready once it has had a process. Only a session's command starts without one.
    pub fn poll_begun(&self, waiter: Waiter) -> Poll<()> {
        let mut state = self.state.lock();
        if state.members.is_empty() && state.status.is_none() {
            state.change_waiters.add(waiter);
            return Poll::Pending;
        }
        Poll::Ready(())
    }

    /// Whether it has finished. If not, `waiter` is woken when that may have changed.
    pub fn poll_finished(&self, waiter: Waiter) -> Poll<WaitStatus> {
        let mut state = self.state.lock();
        if let Some(status) = self.finish(&mut state, waiter) {
            return Poll::Ready(status);
        }
        state.finish_waiters.add(waiter);
        Poll::Pending
    }

    /// Ready once its leader and every other member have ended.
    pub fn poll_empty(&self, waiter: Waiter) -> Poll<()> {
        let mut state = self.state.lock();
        if state.members.is_empty() && state.status.is_some() {
            return Poll::Ready(());
        }
        state.change_waiters.add(waiter);
        Poll::Pending
    }

    /// What it is doing. `waiter` is woken when it may have left [`JobState::Running`].
    pub fn poll_state(&self, waiter: Waiter) -> JobState {
        let mut state = self.state.lock();
        if let Some(status) = self.finish(&mut state, waiter) {
            return JobState::Finished(status);
        }
        state.change_waiters.add(waiter);
        let sleep = |member: &Arc<Pcb>| member.sleep_state().sleep();
        let leader = state.members.get(&self.leader());
        if leader.is_some_and(|leader| leader.signals.stop().is_some() && sleep(leader) != Sleep::Awake) {
            return JobState::Stopped;
        }
        let waits = |reader: &Arc<Pcb>| {
            sleep(reader) == Sleep::OnInput
                && all_asleep(state.members.values().filter(|member| member.group() == reader.group()))
                && sleep(reader) == Sleep::OnInput
        };
        if state.members.values().any(waits) { JobState::WaitingForInput } else { JobState::Running }
    }

    fn finish(&self, state: &mut State, waiter: Waiter) -> Option<WaitStatus> {
        let status = state.status?;
        state.finished = state.finished
            || if state.killed { state.members.is_empty() } else { self.has_settled(state, waiter) };
        state.finished.then(|| {
            self.settling.store(false, SeqCst);
            state.inherited.clear();
            state.finish_waiters.wake_all();
            state.change_waiters.wake_all();
            status
        })
    }

    fn has_settled(&self, state: &State, waiter: Waiter) -> bool {
        // Whether there was a moment at which all were idle, as in `all_asleep`.
        let are_idle = |counts: &dyn Fn(&Pcb) -> bool| {
            let states = || {
                let mut states = idle_states(state.members.values().filter(|member| counts(member)))?;
                for filter in &state.inherited {
                    states.extend(filter.idle_states(waiter)?);
                }
                Some(states)
            };
            states().is_some_and(|first| states() == Some(first))
        };
        let is_closed = |output: &Output| match output {
            Output::Pipe(pipe) => pipe.is_finished(waiter),
            Output::Terminal(tty) => tty.is_finished(waiter),
        };
        // One that is exiting, or has just been killed, must not be taken for a process that was left behind.
        let is_ending = |member: &Arc<Pcb>| member.is_exiting() || member.signals.fatal().is_some();
        // In a session, detached processes are meant to outlast the command.
        are_idle(&|member| !(self.in_session && member.role.lock().is_detached()))
            || (self.outputs.iter().all(is_closed)
                && !state.members.values().any(is_ending)
                && are_idle(&|member| member.filter_input().is_some()))
    }

    /// Signals its leader.
    pub fn signal_leader(&self, signal: Signal) -> Result<()> {
        if self.state.lock().status.is_some() {
            return Err(Errno::ESRCH);
        }
        self.kernel.upgrade().ok_or(Errno::ESRCH)?.signal_process(self.leader(), Some(signal.into()))
    }

    /// Signals those of its members that are in the leader's process group.
    pub fn signal_group(&self, signal: Signal) -> Result<()> {
        let is_target = |process: &Pcb| process.group() == self.leader() && self.has_member(process.pid);
        self.kernel.upgrade().ok_or(Errno::ESRCH)?.table.lock().deliver_where(Some(signal.into()), is_target)
    }

    /// Ends all of its processes, whatever they trap. A session's shell lives on, and only its request is cancelled.
    pub fn kill(self: &Arc<Self>) {
        let mut state = self.state.lock();
        if !std::mem::replace(&mut state.killed, true) {
            state.killed_early = !state.finished && (state.status.is_none() || !state.members.is_empty());
            state.members.values().for_each(|member| self.kill_member(member));
            if self.in_session && state.status.is_none() {
                self.kill_leader_after_grace();
            }
        }
    }

    /// Kills it because it reached `limit`.
    pub fn expire(self: &Arc<Self>, limit: Limit) {
        let mut state = self.state.lock();
        if !state.killed {
            state.limit = None;
            drop(state);
            self.record_limit(limit);
            self.kill();
        }
    }

    fn kill_member(&self, member: &Arc<Pcb>) {
        if self.in_session && member.pid() == self.leader() {
            member.signals.set_cancelled();
            member.wake();
        } else {
            member.kill_now();
        }
    }

    /// Kills a session's shell that does not end this request in time, or does not even take it.
    fn kill_leader_after_grace(self: &Arc<Self>) {
        let Some(kernel) = self.kernel.upgrade() else { return };
        let (job, grace) = (self.clone(), kernel.scheduler().timer(Instant::now() + CANCEL_GRACE));
        let enforce = async move {
            grace.await;
            _ = job.signal_leader(Signal::KILL);
        };
        kernel.spawn(enforce).detach();
    }

    /// Kills it if it has not finished `timeout` after it started.
    pub(crate) fn set_timeout(self: &Arc<Self>, kernel: &Kernel, timeout: Duration) {
        let (job, scheduler) = (self.clone(), kernel.scheduler().clone());
        let mut timer = None;
        let watch = poll_fn(move |cx| {
            let mut state = job.state.lock();
            let (None, Some(deadline)) =
                (job.finish(&mut state, Waiter::host(cx)), state.started_at.checked_add(timeout))
            else {
                return Poll::Ready(());
            };
            state.finish_waiters.add(Waiter::host(cx));
            let paused = state.pauses > 0;
            drop(state);
            if paused || !timer.insert(scheduler.timer(deadline)).has_expired(cx.waker()) {
                return Poll::Pending;
            }
            job.expire(Limit::Timeout);
            Poll::Ready(())
        });
        kernel.spawn(watch).detach();
    }

    /// Stops its clock until the guard is dropped: compiling a module counts against no deadline.
    pub fn pause(self: Arc<Self>) -> impl Send {
        struct Pause(Arc<Job>);

        impl Drop for Pause {
            fn drop(&mut self) {
                let state = &mut *self.0.state.lock();
                state.pauses -= 1;
                if state.pauses == 0 {
                    state.started_at += state.paused_at.elapsed();
                    state.finish_waiters.wake_all();
                }
            }
        }

        let mut state = self.state.lock();
        if state.pauses == 0 {
            state.paused_at = Instant::now();
        }
        state.pauses += 1;
        drop(state);
        Pause(self)
    }

    /// Records that `limit` was reached.
    pub fn record_limit(&self, limit: Limit) {
        self.state.lock().limit.get_or_insert(limit);
        let sandbox = self.kernel.upgrade().map(|kernel| kernel.id);
        tracing::info!(target: "wentle::audit", sandbox, job = self.leader(), ?limit, "limit");
    }

    pub(crate) fn terminal(&self) -> Option<Arc<Tty>> {
        self.terminal.clone()
    }

    pub(crate) fn set_leader(&self, pid: Pid) {
        self.leader.store(pid, Relaxed);
    }

    pub(crate) fn inherit(&self, filters: Vec<InheritedFilter>) {
        self.state.lock().inherited = filters;
    }

    pub(crate) fn join(self: &Arc<Self>, process: &Arc<Pcb>) {
        let mut state = self.state.lock();
        state.members.insert(process.pid(), process.clone());
        if state.killed {
            self.kill_member(process);
        }
        if process.pid() == self.leader() {
            state.change_waiters.wake_all();
        }
    }

    /// Takes out a member that has ended, or a session's shell that has finished the command.
    pub(crate) fn leave(&self, process: &Pcb, status: WaitStatus) {
        let _member = self.state.lock().members.remove(&process.pid());
        if process.pid() == self.leader() {
            self.end(status);
        } else if self.state.lock().members.is_empty() {
            self.notify();
        } else {
            self.member_slept(false);
        }
    }

    pub(crate) fn end(&self, status: WaitStatus) {
        self.state.lock().status.get_or_insert(status);
        self.settling.store(true, SeqCst);
        self.notify();
    }

    pub(crate) fn add_cpu_time(self: &Arc<Self>, cpu: Duration) {
        self.cpu_nanos.fetch_add(cpu.as_nanos() as u64, Relaxed);
        if self.cpu_limit.is_some_and(|limit| self.cpu_time() > limit) {
            self.expire(Limit::CpuTime);
        }
    }

    pub(crate) fn watch_sleep(self: &Arc<Self>) -> SleepWatch {
        self.sleep_watches.fetch_add(1, SeqCst);
        SleepWatch(self.clone())
    }

    pub(crate) fn member_slept(&self, stopped: bool) {
        if stopped || self.settling.load(SeqCst) || self.sleep_watches.load(SeqCst) > 0 {
            self.notify();
        }
    }

    /// Wakes those who wait for the job, so that they test it again.
    pub(crate) fn notify(&self) {
        let mut state = self.state.lock();
        state.change_waiters.wake_all();
        if state.status.is_some() && !state.finished {
            state.changed_at = Instant::now();
            state.finish_waiters.wake_all();
        }
    }
}

/// Whether there was a moment at which all were asleep. One pass could miss a hand-off between two of them,
/// so a second checks that nobody has woken since.
fn all_asleep<'a>(processes: impl Iterator<Item = &'a Arc<Pcb>> + Clone) -> bool {
    let states = || processes.clone().map(|process| process.sleep_state());
    let asleep = |state: SleepState| (state.sleep() != Sleep::Awake).then_some(state);
    states().map(asleep).collect::<Option<Vec<_>>>().is_some_and(|first| states().eq(first))
}

/// Their states, if the job need wait for none of them.
fn idle_states<'a>(processes: impl Iterator<Item = &'a Arc<Pcb>>) -> Option<Vec<(Pid, SleepState)>> {
    let idle_state = |process: &Arc<Pcb>| {
        let (state, role) = (process.sleep_state(), process.role.lock().clone());
        role.is_idle(state.sleep()).then_some((process.pid(), state))
    };
    processes.map(idle_state).collect()
}
