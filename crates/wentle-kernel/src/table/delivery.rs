//! Delivering signals: which thread gets one, and what it does there. It happens under the process table's lock.
//!
//! As on Linux, a signal for a process goes to one thread, the oldest that does not block it, and only that thread is
//! interrupted. A disposition counts only once the signal is unblocked. So whenever a mask changes, the pending signals
//! that it concerns are routed anew.

use std::sync::Arc;

use wentle_abi::{Disposition, Errno, Signal, SignalSet};

use super::Table;
use crate::Result;
use crate::pcb::{Pcb, Tcb};
use crate::signal::Sent;

const CONTINUES: SignalSet = SignalSet::EMPTY.with(Signal::CONT);
const STOPS: SignalSet =
    SignalSet::EMPTY.with(Signal::STOP).with(Signal::TSTP).with(Signal::TTIN).with(Signal::TTOU);

/// Those whose default action is none.
const HARMLESS: SignalSet = CONTINUES.with(Signal::CHLD).with(Signal::URG).with(Signal::WINCH);

impl Table {
    pub fn deliver(&mut self, process: &Pcb, sent: Sent) {
        self.apply_job_control(process, sent.signal);
        self.route(process, sent);
    }

    pub fn deliver_to_thread(&mut self, process: &Pcb, thread: &Tcb, sent: Sent) {
        self.apply_job_control(process, sent.signal);
        self.route_to_thread(process, thread, Sent { is_for_thread: true, ..sent });
    }

    /// Signals the processes that `is_target` picks; `ESRCH` if there are none.
    pub fn deliver_where(&mut self, sent: Option<Sent>, is_target: impl Fn(&Pcb) -> bool) -> Result<()> {
        let targets: Vec<_> = self.processes().filter(|process| is_target(process)).map(Arc::clone).collect();
        if let Some(sent) = sent {
            targets.iter().for_each(|process| self.deliver(process, sent));
        }
        if targets.is_empty() { Err(Errno::ESRCH) } else { Ok(()) }
    }

    /// Routes anew those of `signals` that are pending for `thread` or for its process.
    pub fn reroute(&self, process: &Pcb, thread: &Tcb, signals: SignalSet) {
        let own = thread.signals.pending.take_all(signals);
        for sent in own.into_iter().chain(process.signals.blocked.take_all(signals)) {
            if sent.is_for_thread {
                self.route_to_thread(process, thread, sent)
            } else {
                self.route(process, sent)
            }
        }
    }

    /// Takes a thread out of its process, and passes on the signals that another may take.
    pub fn remove_thread(&self, process: &Pcb, thread: &Arc<Tcb>) {
        process.threads.lock().retain(|other| !Arc::ptr_eq(other, thread));
        self.reroute(process, thread, SignalSet::ALL);
    }

    /// Sets a disposition, applies it to what is pending, and returns the old one.
    pub fn set_disposition(&self, process: &Pcb, signal: Signal, new: Disposition) -> Result<Disposition> {
        let old = process.signals.set_disposition(signal, new)?;
        // A program without handlers may stop catching a signal first, and ask afterwards whether it came.
        if process.signals.has_handlers() && new != Disposition::Catch {
            let only = SignalSet::EMPTY.with(signal);
            if new == Disposition::Ignore || HARMLESS.contains(signal) {
                process.discard_pending(only);
            }
            let threads = process.threads.lock().clone();
            threads.iter().for_each(|thread| self.reroute(process, thread, only));
        }
        Ok(old)
    }

    /// What sending a signal does, whatever the masks and dispositions are.
    fn apply_job_control(&mut self, process: &Pcb, signal: Signal) {
        if STOPS.contains(signal) {
            process.discard_pending(CONTINUES);
        } else if signal == Signal::CONT {
            process.discard_pending(STOPS);
            if process.signals.clear_stop() {
                self.report_continue(process.pid());
                process.wake();
            }
        }
    }

    fn route(&self, process: &Pcb, sent: Sent) {
        let threads = process.threads.lock();
        let blocks = |thread: &Tcb| thread.signals.mask().contains(sent.signal);
        let awaits = |thread: &Tcb| thread.signals.awaits(sent.signal);
        match threads.iter().find(|thread| !blocks(thread) || awaits(thread)) {
            Some(thread) if !blocks(thread) => self.route_to_thread(process, thread, sent),
            _ => {
                process.signals.blocked.add(sent);
                threads.iter().filter(|thread| awaits(thread)).for_each(|thread| thread.wake());
            }
        }
    }

    fn route_to_thread(&self, process: &Pcb, thread: &Tcb, sent: Sent) {
        let signal = sent.signal;
        let (signals, disposition) = (&process.signals, process.signals.disposition(signal));
        if thread.signals.mask().contains(signal) {
            thread.signals.pending.add(sent);
        } else if disposition == Disposition::Catch {
            thread.signals.pending.add(sent);
            signals.set_interruption();
        } else if disposition == Disposition::Ignore || HARMLESS.contains(signal) {
            return;
        } else if !STOPS.contains(signal) {
            signals.set_fatal(signal);
        } else if signal == Signal::STOP || !self.is_orphaned(process.group()) {
            signals.set_stop(signal);
        } else {
            return;
        }
        thread.wake();
    }
}
