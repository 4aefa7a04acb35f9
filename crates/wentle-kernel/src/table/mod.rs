//! How processes are related: parents and children, groups and sessions. Signals are delivered under its lock.

mod delivery;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::UNIX_EPOCH;

use wentle_abi::process::{ProcessInfo, WaitFlags, WaitStatus};
use wentle_abi::{Disposition, Errno, Signal};

use crate::limits::Charge;
use crate::pcb::Pcb;
use crate::signal::Sent;
use crate::wait::{Sleep, WaitList, Waiter};
use crate::{Pid, Result};

/// The parent of orphans and of what the host starts. It is no process, and reaps its children at once.
pub(crate) const INIT: Pid = 1;

/// Linux's highest `pid_max`.
const PID_LIMIT: Pid = 1 << 22;

#[derive(Default)]
pub(crate) struct Table {
    entries: BTreeMap<Pid, Entry>,
    last_pid: Pid,
    wrapped: bool,
    closed: bool,
}

struct Entry {
    process: Arc<Pcb>,
    parent: Pid,
    children: Vec<Pid>,
    phase: Phase,
    /// The change of state that its parent has yet to wait for.
    unreported: Option<WaitStatus>,
    /// Its threads that wait for a child.
    waiters: WaitList,
    _count: Charge,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Live,
    Stopped,
    Zombie,
}

impl Table {
    pub fn allocate_pid(&mut self) -> Pid {
        loop {
            if self.last_pid + 1 == PID_LIMIT {
                (self.last_pid, self.wrapped) = (INIT, true);
            }
            self.last_pid = self.last_pid.max(INIT) + 1;
            let pid = self.last_pid;
            let uses = |process: &Arc<Pcb>| {
                [process.pid, process.group(), process.session()].contains(&pid)
                    || process.threads.lock().iter().any(|thread| thread.id() == pid)
            };
            if !self.wrapped || !self.processes().any(uses) {
                return pid;
            }
        }
    }

    pub fn insert(&mut self, process: Arc<Pcb>, parent: Pid, count: Charge) {
        if let Some(parent) = self.entries.get_mut(&parent) {
            parent.children.push(process.pid);
        }
        let entry = Entry {
            process,
            parent,
            children: Vec::new(),
            phase: Phase::Live,
            unreported: None,
            waiters: WaitList::default(),
            _count: count,
        };
        self.entries.insert(entry.process.pid, entry);
    }

    /// Kills every process and admits no more.
    pub fn close(&mut self) {
        self.closed = true;
        self.processes().for_each(|process| process.kill_now());
    }

    pub fn is_closed(&self) -> bool {
        self.closed
    }

    pub fn processes(&self) -> impl Iterator<Item = &Arc<Pcb>> {
        self.entries.values().map(|entry| &entry.process)
    }

    pub fn get(&self, pid: Pid) -> Result<&Arc<Pcb>> {
        self.entries.get(&pid).map(|entry| &entry.process).ok_or(Errno::ESRCH)
    }

    pub fn child_count(&self, pid: Pid) -> usize {
        self.entries.get(&pid).map_or(0, |entry| entry.children.len())
    }

    pub fn has_group(&self, group: Pid, session: Pid) -> bool {
        self.processes().any(|process| process.group() == group && process.session() == session)
    }

    /// Whether no job-control shell is left to continue the group if it stops.
    pub fn is_orphaned(&self, group: Pid) -> bool {
        !self
            .entries
            .values()
            .any(|entry| entry.process.group() == group && self.has_controlling_parent(entry))
    }

    /// Whether its parent is in another group of the same session, as a job-control shell is.
    fn has_controlling_parent(&self, Entry { process, parent, phase, .. }: &Entry) -> bool {
        let controls = |it: &Arc<Pcb>| it.group() != process.group() && it.session() == process.session();
        *phase != Phase::Zombie && self.get(*parent).is_ok_and(controls)
    }

    pub fn set_group(&self, process: &Pcb, group: Pid) -> Result<()> {
        let group = if group == 0 { process.pid } else { group };
        if group < 0 {
            return Err(Errno::EINVAL);
        }
        if process.session() == process.pid
            || (group != process.pid && !self.has_group(group, process.session()))
        {
            return Err(Errno::EPERM);
        }
        process.group.store(group, Relaxed);
        Ok(())
    }

    /// Notifies the parent, if `process` is still stopped.
    pub fn report_stop(&mut self, process: &Pcb) {
        if let Some(signal) = process.signals.stop() {
            self.change(process.pid, Phase::Live, Phase::Stopped, WaitStatus::Stopped(signal));
        }
    }

    pub fn report_continue(&mut self, pid: Pid) {
        self.change(pid, Phase::Stopped, Phase::Live, WaitStatus::Continued);
    }

    fn change(&mut self, pid: Pid, from: Phase, to: Phase, status: WaitStatus) {
        if let Some(entry) = self.entries.get_mut(&pid).filter(|entry| entry.phase == from) {
            (entry.phase, entry.unreported) = (to, Some(status));
            let parent = entry.parent;
            self.notify_parent(parent, pid);
        }
    }

    fn notify_parent(&mut self, parent: Pid, child: Pid) {
        let Some(entry) = self.entries.get_mut(&parent) else { return };
        entry.waiters.wake_all();
        let parent = entry.process.clone();
        // As on Linux, an ignored SIGCHLD is not sent even while it is blocked.
        if parent.signals.disposition(Signal::CHLD) != Disposition::Ignore {
            self.deliver(&parent, Sent::by(child, Signal::CHLD));
        }
    }

    /// Makes a zombie of a process that has ended, and orphans of its children.
    pub fn record_exit(&mut self, process: &Pcb, status: WaitStatus) {
        let Some(entry) = self.entries.get_mut(&process.pid) else { return };
        (entry.phase, entry.unreported) = (Phase::Zombie, Some(status));
        let (parent, children) = (entry.parent, std::mem::take(&mut entry.children));
        for child in children {
            self.orphan(child);
        }
        let will_wait = |parent: &Arc<Pcb>| parent.signals.disposition(Signal::CHLD) != Disposition::Ignore;
        if !self.get(parent).is_ok_and(will_wait) {
            self.reap(process.pid);
        }
        self.notify_parent(parent, process.pid);
    }

    fn orphan(&mut self, pid: Pid) {
        let Some(entry) = self.entries.get(&pid) else { return };
        let (phase, group, was_controlled) =
            (entry.phase, entry.process.group(), self.has_controlling_parent(entry));
        self.entries.entry(pid).and_modify(|entry| entry.parent = INIT);
        match phase {
            Phase::Zombie => self.reap(pid),
            // Nobody would ever continue it.
            Phase::Stopped if was_controlled && self.is_orphaned(group) => {
                for signal in [Signal::HUP, Signal::CONT] {
                    _ = self.deliver_where(Some(signal.into()), |process| process.group() == group);
                }
            }
            _ => {}
        }
    }

    fn reap(&mut self, pid: Pid) {
        let Some(Entry { process, parent, .. }) = self.entries.remove(&pid) else { return };
        if let Some(parent) = self.entries.get_mut(&parent) {
            parent.children.retain(|child| *child != pid);
            let nanos = process.cpu_nanos.load(Relaxed) + process.children_cpu_nanos.load(Relaxed);
            parent.process.children_cpu_nanos.fetch_add(nanos, Relaxed);
            parent.process.peak_bytes.fetch_max(process.peak_bytes.load(Relaxed), Relaxed);
        }
    }

    /// Finds a child whose change of state `flags` ask for, and reaps it if it has ended.
    pub fn take_status(
        &mut self,
        parent: &Pcb,
        wanted: Pid,
        flags: WaitFlags,
    ) -> Result<Option<(Pid, WaitStatus)>> {
        let is_wanted = |child: &&Entry| match wanted {
            _ if child.phase == Phase::Zombie && flags.contains(WaitFlags::NO_EXITS) => false,
            -1 => true,
            0 => child.process.group() == parent.group(),
            ..0 => Some(child.process.group()) == wanted.checked_neg(),
            _ => child.process.pid == wanted,
        };
        let is_asked = |status: &WaitStatus| match status {
            WaitStatus::Stopped(_) => flags.contains(WaitFlags::STOPPED),
            WaitStatus::Continued => flags.contains(WaitFlags::CONTINUED),
            _ => true,
        };
        let children = &self.entries.get(&parent.pid).ok_or(Errno::ECHILD)?.children;
        let mut children =
            children.iter().filter_map(|pid| self.entries.get(pid)).filter(is_wanted).peekable();
        children.peek().ok_or(Errno::ECHILD)?;
        let found = children.find_map(|child| Some((child.process.pid, child.unreported.filter(is_asked)?)));
        match found.filter(|_| !flags.contains(WaitFlags::NOWAIT)) {
            Some((pid, WaitStatus::Exited(_) | WaitStatus::Killed(_))) => self.reap(pid),
            Some((pid, _)) => _ = self.entries.entry(pid).and_modify(|entry| entry.unreported = None),
            None => {}
        }
        Ok(found)
    }

    /// Has `waiter` woken when a child of `parent` changes state.
    pub fn await_child(&mut self, parent: Pid, waiter: Waiter) {
        self.entries.entry(parent).and_modify(|entry| entry.waiters.add(waiter));
    }

    pub fn parent_of(&self, pid: Pid) -> Result<Pid> {
        self.entries.get(&pid).map(|entry| entry.parent).ok_or(Errno::ESRCH)
    }

    /// The lowest pid above `pid`.
    pub fn next_pid(&self, pid: Pid) -> Option<Pid> {
        self.entries.range(pid.checked_add(1)?..).next().map(|(pid, _)| *pid)
    }

    pub fn info(&self, pid: Pid) -> Result<ProcessInfo> {
        let Entry { process, parent, phase, .. } = self.entries.get(&pid).ok_or(Errno::ESRCH)?;
        let state = match (phase, process.sleep_state().sleep()) {
            (Phase::Zombie, _) => b'Z',
            (Phase::Stopped, _) => b'T',
            (Phase::Live, Sleep::Awake) => b'R',
            (Phase::Live, _) => b'S',
        };
        Ok(ProcessInfo {
            pid: process.pid as u32,
            parent: *parent as u32,
            group: process.group() as u32,
            session: process.session() as u32,
            terminal: process.terminal().map_or(-1, |tty| tty.number as i32),
            state: state.into(),
            memory: process.program_bytes.load(Relaxed),
            cpu: process.cpu_nanos.load(Relaxed),
            children_cpu: process.children_cpu_nanos.load(Relaxed),
            started: process.started.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos() as u64),
        })
    }
}
