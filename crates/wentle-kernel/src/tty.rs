//! Pseudo-terminals, after Linux's `pty.c` and `tty_jobctrl.c`.
//!
//! ```text
//! host ── Master ──► receive ─┬─► input ──► read ── Slave ── process
//!   ▲                    echo ▼   signals ──► foreground group
//!   └──── Master ◄── transmit ◄─ output ◄── write ─ Slave ── process
//! ```
//!
//! A program that opens `/dev/ptmx` takes the host's place.
//!
//! `wentle_tty` turns bytes into bytes. This file adds waiting, job control, the window size and hang-up.
//! Signals are sent only after the terminal's lock is released, because the process table's comes first.

use std::sync::{Arc, Weak};
use std::task::{Poll, ready};
use std::time::Instant;

use parking_lot::Mutex;
use wentle_abi::tty::{ECHO, ECHONL, TOSTOP, Termios, WindowSize};
use wentle_abi::{Credentials, Errno, Signal};
use wentle_tty::{LineDiscipline, Read};

use crate::caller::Caller;
use crate::limits::Charge;
use crate::scheduler::Timer;
use crate::wait::{Readiness, WaitList, Waiter};
use crate::{Pid, Result};

/// The most that a terminal's queues take, with the room that they grow into.
pub(crate) const TERMINAL_BYTES: u64 = 160 << 10;

/// The process groups of a terminal's sandbox.
pub(crate) trait ProcessGroups: Send + Sync {
    fn signal(&self, group: Pid, signal: Signal);

    /// Whether no job-control shell is left to continue the group if it stops.
    fn is_orphaned(&self, group: Pid) -> bool;
}

pub(crate) struct Tty {
    /// The `N` of `/dev/pts/N`.
    pub number: u32,
    pub owner: Credentials,
    groups: Weak<dyn ProcessGroups>,
    state: Mutex<State>,
    /// `None` if the host made it.
    charge: Option<Charge>,
}

#[derive(Default)]
struct State {
    discipline: LineDiscipline,
    size: WindowSize,
    /// The session that it controls, or 0.
    session: Pid,
    foreground: Pid,
    slaves: usize,
    was_opened: bool,
    hung_up: bool,
    /// Whether a process has ever tried to read, or set the modes.
    demanded: bool,
    readers: WaitList,
    writers: WaitList,
    master: WaitList,
}

impl State {
    /// Whether the last slave has closed. Before the first is opened, one is still to come.
    fn is_deserted(&self) -> bool {
        self.slaves == 0 && self.was_opened
    }

    fn record_demand(&mut self) {
        if !std::mem::replace(&mut self.demanded, true) {
            self.master.wake_all();
        }
    }

    /// Wakes those who can now go on. Waking a reader for nothing would tell the host that it is not waiting.
    fn notify(&mut self) {
        if self.discipline.available() > 0 || self.discipline.can_read() {
            self.readers.wake_all();
        }
        if self.discipline.can_write() {
            self.writers.wake_all();
        }
        self.master.wake_all();
    }
}

impl Tty {
    pub fn open(self: &Arc<Self>) -> Slave {
        let mut state = self.state.lock();
        (state.slaves, state.was_opened) = (state.slaves + 1, true);
        Slave(self.clone())
    }

    /// Whether the host has its master.
    pub fn reaches_host(&self) -> bool {
        self.charge.is_none()
    }

    /// The session that it controls or last controlled, or 0.
    pub fn session(&self) -> Pid {
        self.state.lock().session
    }

    /// Makes this the controlling terminal of the session that `leader` leads.
    pub fn attach(&self, leader: Pid) {
        let mut state = self.state.lock();
        (state.session, state.foreground) = (leader, leader);
    }

    pub fn controls(&self, session: Pid) -> bool {
        self.state.lock().session == session
    }

    pub fn foreground(&self) -> Pid {
        self.state.lock().foreground
    }

    pub fn set_foreground(&self, group: Pid) {
        let mut state = self.state.lock();
        state.foreground = group;
        // A reader that is now in the background must notice.
        state.readers.wake_all();
    }

    /// Whether the last slave has closed. If not, `waiter` is woken when that may have changed.
    pub fn is_finished(&self, waiter: Waiter) -> bool {
        let mut state = self.state.lock();
        if state.slaves > 0 {
            state.master.add(waiter);
        }
        state.slaves == 0
    }

    pub fn is_hung_up(&self) -> bool {
        self.state.lock().hung_up
    }

    pub fn modes(&self) -> Termios {
        self.state.lock().discipline.modes()
    }

    /// Changes the modes on a program's behalf.
    pub fn set_modes(&self, modes: Termios, flush_input: bool) {
        let mut state = self.state.lock();
        state.record_demand();
        if flush_input {
            state.discipline.flush_input();
        }
        state.discipline.set_modes(modes);
        state.readers.wake_all();
        state.notify();
    }

    /// Discards what was typed and not yet read.
    pub fn flush_input(&self) {
        let mut state = self.state.lock();
        state.discipline.flush_input();
        state.notify();
    }

    pub fn size(&self) -> WindowSize {
        self.state.lock().size
    }

    fn signal_group(&self, group: Pid, signal: Signal) {
        if let Some(groups) = self.groups.upgrade() {
            groups.signal(group, signal);
        }
    }

    pub fn resize(&self, size: WindowSize) {
        let changed = std::mem::replace(&mut self.state.lock().size, size) != size;
        if changed {
            self.signal_group(self.foreground(), Signal::WINCH);
        }
    }

    /// Stops a background process with `signal`, SIGTTIN or SIGTTOU; its call is tried again when it continues.
    pub fn poll_foreground(&self, caller: &dyn Caller, signal: Signal, waiter: Waiter) -> Poll<Result<()>> {
        let group = caller.group();
        if !self.controls(caller.session()) || self.foreground() == group {
            return Poll::Ready(Ok(()));
        }
        if caller.ignores_or_blocks(signal) {
            return Poll::Ready(if signal == Signal::TTOU { Ok(()) } else { Err(Errno::EIO) });
        }
        if self.groups.upgrade().is_some_and(|groups| groups.is_orphaned(group)) {
            return Poll::Ready(Err(Errno::EIO));
        }
        self.signal_group(group, signal);
        waiter.waker.wake_by_ref();
        Poll::Pending
    }
}

/// Whether typed keys are echoed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Echo {
    /// As the terminal's modes say.
    AsSet,
    /// Not at all.
    Off,
}

/// The side of a terminal at which its user is. Dropping it hangs up.
pub struct Master(Arc<Tty>);

impl Master {
    pub(crate) fn new(
        groups: Weak<dyn ProcessGroups>,
        number: u32,
        size: WindowSize,
        owner: Credentials,
        charge: Option<Charge>,
    ) -> Self {
        let state = State { size, ..State::default() };
        Self(Arc::new(Tty { number, owner, groups, state: Mutex::new(state), charge }))
    }

    pub(crate) fn tty(&self) -> &Arc<Tty> {
        &self.0
    }

    /// Takes output. Zero means that all of it is taken and no program has the terminal open.
    pub fn poll_read(&self, buffer: &mut [u8], waiter: Waiter) -> Poll<usize> {
        let mut state = self.0.state.lock();
        let count = state.discipline.transmit(buffer);
        if count > 0 {
            state.notify();
        } else if !state.is_deserted() && !buffer.is_empty() {
            state.master.add(waiter);
            return Poll::Pending;
        }
        Poll::Ready(count)
    }

    /// Types as many keys as there is room for. The host gets `EPIPE` if no program has the terminal open.
    pub fn poll_write(&self, keys: &[u8], echo: Echo, waiter: Waiter) -> Poll<Result<usize>> {
        let mut state = self.0.state.lock();
        if state.slaves == 0 && self.0.reaches_host() {
            return Poll::Ready(Err(Errno::EPIPE));
        }
        let (modes, could_write) = (state.discipline.modes(), state.discipline.can_write());
        if echo == Echo::Off {
            state.discipline.set_modes(Termios { lflag: modes.lflag & !(ECHO | ECHONL), ..modes });
        }
        let received = state.discipline.receive(keys);
        state.discipline.set_modes(modes);
        // Even a key that does not fit can restart output.
        if received.consumed > 0 || state.discipline.can_write() != could_write {
            state.notify();
        }
        if received.consumed == 0 && !keys.is_empty() {
            state.master.add(waiter);
            return Poll::Pending;
        }
        let foreground = state.foreground;
        drop(state);
        received.signals.for_each(|signal| self.0.signal_group(foreground, signal));
        Poll::Ready(Ok(received.consumed))
    }

    /// Ready once [`Self::poll_read`] is.
    pub(crate) fn poll_output(&self, waiter: Waiter) -> Poll<Readiness> {
        self.poll_until(LineDiscipline::has_output, waiter)
    }

    /// Ready once a key would be taken.
    pub(crate) fn poll_room(&self, waiter: Waiter) -> Poll<Readiness> {
        self.poll_until(LineDiscipline::can_receive, waiter)
    }

    fn poll_until(&self, condition: fn(&LineDiscipline) -> bool, waiter: Waiter) -> Poll<Readiness> {
        let mut state = self.0.state.lock();
        let (is_met, hung_up) = (condition(&state.discipline), state.is_deserted());
        if !is_met && !hung_up {
            state.master.add(waiter);
            return Poll::Pending;
        }
        Poll::Ready(Readiness { bytes: is_met.into(), hung_up })
    }

    /// Ready once a process has tried to read, or has set the modes.
    pub fn poll_demand(&self, waiter: Waiter) -> Poll<()> {
        let mut state = self.0.state.lock();
        if !state.demanded {
            state.master.add(waiter);
            return Poll::Pending;
        }
        Poll::Ready(())
    }

    /// The terminal's size.
    pub fn size(&self) -> WindowSize {
        self.0.size()
    }

    /// Changes the size, and tells the foreground group.
    pub fn resize(&self, size: WindowSize) {
        self.0.resize(size);
    }

    /// The terminal's modes.
    pub fn modes(&self) -> Termios {
        self.0.modes()
    }

    /// Changes the terminal's modes.
    pub fn set_modes(&self, modes: Termios) {
        let mut state = self.0.state.lock();
        state.discipline.set_modes(modes);
        state.notify();
    }
}

impl Drop for Master {
    fn drop(&mut self) {
        let (session, foreground) = {
            let state = self.0.state.lock();
            (state.session, state.foreground)
        };
        // The signals go first, so that no process sees the end of its input and exits as if all were well.
        for signal in [Signal::HUP, Signal::CONT] {
            self.0.signal_group(session, signal);
            if foreground != session {
                self.0.signal_group(foreground, signal);
            }
        }
        let mut state = self.0.state.lock();
        (state.hung_up, state.session) = (true, 0);
        state.readers.wake_all();
        state.writers.wake_all();
    }
}

/// The programs' side of a terminal.
pub(crate) struct Slave(Arc<Tty>);

impl Slave {
    pub fn tty(&self) -> &Arc<Tty> {
        &self.0
    }

    /// `timer` is the `VTIME` timer of one read, and how much input there was when it was armed.
    pub fn poll_read(
        &self,
        caller: &dyn Caller,
        buffer: &mut [u8],
        delimiter: Option<u8>,
        timer: &mut Option<(Timer, usize)>,
        waiter: Waiter,
    ) -> Poll<Result<usize>> {
        ready!(self.0.poll_foreground(caller, Signal::TTIN, waiter))?;
        let mut state = self.0.state.lock();
        if state.hung_up || buffer.is_empty() {
            return Poll::Ready(Ok(0));
        }
        state.record_demand();
        let available = state.discipline.available();
        timer.take_if(|(_, armed_at)| *armed_at != available);
        loop {
            let expired = timer.as_mut().is_some_and(|(timer, _)| timer.has_expired(waiter.waker));
            match state.discipline.read(buffer, delimiter, expired) {
                Read::Done(count) => {
                    state.notify();
                    return Poll::Ready(Ok(count));
                }
                Read::Wait(Some(duration)) if timer.is_none() => {
                    *timer = Some((caller.scheduler().timer(Instant::now() + duration), available));
                }
                Read::Wait(_) => {
                    state.readers.add(waiter);
                    return Poll::Pending;
                }
            }
        }
    }

    pub fn poll_write(&self, caller: &dyn Caller, bytes: &[u8], waiter: Waiter) -> Poll<Result<usize>> {
        if self.0.modes().lflag & TOSTOP != 0 {
            ready!(self.0.poll_foreground(caller, Signal::TTOU, waiter))?;
        }
        let mut state = self.0.state.lock();
        if state.hung_up {
            return Poll::Ready(Err(Errno::EIO));
        }
        let count = state.discipline.write(bytes);
        if count == 0 {
            state.writers.add(waiter);
            return Poll::Pending;
        }
        state.master.wake_all();
        Poll::Ready(Ok(count))
    }

    pub fn poll_input(&self, waiter: Waiter) -> Poll<Readiness> {
        let mut state = self.0.state.lock();
        state.record_demand();
        if !state.hung_up && !state.discipline.can_read() {
            state.readers.add(waiter);
            return Poll::Pending;
        }
        Poll::Ready(Readiness { bytes: state.discipline.available() as u64, hung_up: state.hung_up })
    }

    pub fn poll_room(&self, waiter: Waiter) -> Poll<Readiness> {
        let mut state = self.0.state.lock();
        if !state.hung_up && !state.discipline.can_write() {
            state.writers.add(waiter);
            return Poll::Pending;
        }
        Poll::Ready(Readiness { bytes: 0, hung_up: state.hung_up })
    }
}

impl Drop for Slave {
    fn drop(&mut self) {
        let mut state = self.0.state.lock();
        state.slaves -= 1;
        state.master.wake_all();
    }
}
