//! Traps, and what the shell does about signals.
//!
//! No handler ever interrupts the shell: the kernel holds a caught signal and fails one blocking call. The shell
//! asks for signals after such a failure, and after each command as long as any of them matters.

use wentle_sys::process::{self, Actions};
use wentle_sys::{Disposition, Signal, SignalSet, session, signal};

use crate::text::parse_integer;
use crate::{Flow, Opt, Outcome, Shell, Status, Text, Unwind};

/// The signals that end a script, which it catches only to run its EXIT trap first.
const TERMINATING: [Signal; 12] = [
    Signal::HUP,
    Signal::INT,
    Signal::ILL,
    Signal::TRAP,
    Signal::ABRT,
    Signal::USR1,
    Signal::USR2,
    Signal::PIPE,
    Signal::ALRM,
    Signal::TERM,
    Signal::XCPU,
    Signal::VTALRM,
];

const FIRST_REAL_TIME: u32 = 34;
const LAST_REAL_TIME: u32 = 64;

/// What a trap can be set on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Condition {
    /// `EXIT`, or 0.
    Exit,
    /// A signal.
    Signal(Signal),
    /// `DEBUG`.
    Debug,
    /// `ERR`.
    Error,
    /// `RETURN`.
    Return,
}

impl Condition {
    /// Every condition that has a name, in the order of listings.
    pub fn all() -> impl Iterator<Item = Self> {
        let signals = Signal::named().chain((FIRST_REAL_TIME..=LAST_REAL_TIME).filter_map(Signal::new));
        [Self::Exit].into_iter().chain(signals.map(Self::Signal)).chain([
            Self::Debug,
            Self::Error,
            Self::Return,
        ])
    }

    /// The condition with this number, or this name in any case, with or without `SIG`.
    pub fn parse(text: &[u8]) -> Option<Self> {
        match parse_integer(text) {
            Some(0) => Some(Self::Exit),
            Some(number) => Signal::new(u32::try_from(number).ok()?).map(Self::Signal),
            None => Signal::from_name(text).map(Self::Signal).or_else(|| {
                Self::all().find(|condition| {
                    let name = condition.name();
                    [&name, name.trim_start_matches("SIG")]
                        .iter()
                        .any(|name| name.as_bytes().eq_ignore_ascii_case(text))
                })
            }),
        }
    }

    /// Its name, such as `SIGINT` or `EXIT`.
    pub fn name(self) -> String {
        match self {
            Self::Exit => "EXIT".into(),
            Self::Debug => "DEBUG".into(),
            Self::Error => "ERR".into(),
            Self::Return => "RETURN".into(),
            Self::Signal(signal) => match (signal.name(), signal.number()) {
                (Some(name), _) => format!("SIG{name}"),
                (_, number @ ..FIRST_REAL_TIME) => number.to_string(),
                (_, FIRST_REAL_TIME) => "SIGRTMIN".into(),
                (_, LAST_REAL_TIME) => "SIGRTMAX".into(),
                (_, number @ ..50) => format!("SIGRTMIN+{}", number - FIRST_REAL_TIME),
                (_, number) => format!("SIGRTMAX-{}", LAST_REAL_TIME - number),
            },
        }
    }
}

/// The names of all conditions.
pub fn signal_names() -> Vec<String> {
    Condition::all().map(Condition::name).collect()
}

/// The traps that are set, and the signals that the shell catches or ignores.
#[derive(Default)]
pub struct Traps {
    /// The DEBUG trap.
    pub on_debug: Option<Text>,
    /// The ERR trap.
    pub on_error: Option<Text>,
    /// The RETURN trap.
    pub on_return: Option<Text>,
    /// The traps on EXIT and on signals. An empty action ignores its signal.
    actions: Vec<(Condition, Text)>,
    /// The parent's traps, which a subshell lists until it sets one of its own.
    inherited: Vec<(Condition, Text)>,
    /// The conditions whose traps are running, each with `$?` as it was before.
    running: Vec<(Condition, Status)>,
    /// Ignored when the shell started, and so for ever.
    ignored_on_entry: SignalSet,
    /// Ignored for the sake of job control, which children must not inherit.
    ignored_for_itself: SignalSet,
    caught: SignalSet,
    /// Received, but not yet acted on.
    pending: SignalSet,
}

/// The DEBUG, ERR and RETURN traps that a call does not inherit.
pub struct Suspended([Option<Text>; 3]);

impl Traps {
    /// The action for `condition`.
    pub fn action(&self, condition: Condition) -> Option<&Text> {
        match condition {
            Condition::Debug => self.on_debug.as_ref(),
            Condition::Error => self.on_error.as_ref(),
            Condition::Return => self.on_return.as_ref(),
            _ => self.actions.iter().find(|(own, _)| *own == condition).map(|(_, action)| action),
        }
    }

    /// The action that `trap -p` shows for `condition`.
    pub fn listed(&self, condition: Condition) -> Option<Text> {
        let is_ignored =
            matches!(condition, Condition::Signal(signal) if self.ignored_on_entry.contains(signal));
        let inherited = self.inherited.iter().find(|(own, _)| *own == condition).map(|(_, action)| action);
        self.action(condition).or(inherited).cloned().or(is_ignored.then_some(Text::EMPTY))
    }

    /// Whether signals must be asked for after each command. SIGQUIT is caught only to be dropped.
    /// A session always catches or traps SIGINT, so it also notices a cancellation.
    #[inline(always)]
    pub fn are_polled(&self) -> bool {
        !self.caught.without(Signal::QUIT).is_empty() || !self.actions.is_empty()
    }

    /// Whether DEBUG, ERR or RETURN is trapped.
    #[inline]
    pub fn has_synthetic(&self) -> bool {
        self.on_debug.is_some() || self.on_error.is_some() || self.on_return.is_some()
    }

    /// Whether a trap may yet run, so that the shell cannot hand its process to a program.
    pub fn need_shell(&self) -> bool {
        self.on_error.is_some()
            || !self.running.is_empty()
            || self.actions.iter().any(|(_, action)| !action.is_empty())
    }

    /// `$?` as it was before the running trap, which is the default for `exit` and `return` in it.
    pub fn status_before(&self, wanted: impl Fn(Condition) -> bool) -> Option<Status> {
        self.running.last().filter(|(condition, _)| wanted(*condition)).map(|(_, status)| *status)
    }

    /// The first received signal whose trap has yet to run.
    pub fn first_pending(&self) -> Option<Signal> {
        self.pending.without(Signal::CHLD).next()
    }

    /// Unsets the chosen ones of DEBUG, ERR and RETURN for the length of a call.
    pub fn suspend(&mut self, debug: bool, error: bool, returns: bool) -> Suspended {
        Suspended([
            self.on_debug.take_if(|_| debug),
            self.on_error.take_if(|_| error),
            self.on_return.take_if(|_| returns),
        ])
    }

    /// Sets them again, unless the call set its own.
    pub fn resume(&mut self, Suspended(actions): Suspended) {
        for (slot, action) in
            [&mut self.on_debug, &mut self.on_error, &mut self.on_return].into_iter().zip(actions)
        {
            *slot = slot.take().or(action);
        }
    }

    /// The actions that give a child the default for each signal that is caught here.
    pub fn child_actions(&self) -> Actions<'static> {
        let mut actions = Actions::new();
        for signal in self.caught {
            actions.signal(signal, Disposition::Default);
        }
        actions
    }

    /// Drops the traps that a subshell does not inherit.
    pub fn enter_subshell(&mut self, functrace: bool, errtrace: bool) {
        (self.caught, self.pending, self.ignored_for_itself) = Default::default();
        self.running.clear();
        let Suspended(synthetic) = self.suspend(!functrace, !errtrace, !functrace);
        let synthetic = [Condition::Debug, Condition::Error, Condition::Return].into_iter().zip(synthetic);
        self.inherited.extend(synthetic.filter_map(|(condition, action)| Some((condition, action?))));
        self.inherited.extend(self.actions.extract_if(.., |(_, action)| !action.is_empty()));
    }

    /// The signals that only the shell itself ignores.
    pub fn ignored_for_itself(&self) -> SignalSet {
        self.ignored_for_itself
    }

    /// Ignores `signals` in the shell, but not in its children.
    pub fn ignore_for_itself(&mut self, signals: SignalSet) {
        self.ignored_for_itself = signals;
        signals.for_each(|signal| self.dispose(signal, Disposition::Ignore));
    }

    /// Undoes that, and returns the signals.
    pub fn stop_ignoring_for_itself(&mut self) -> SignalSet {
        let signals = std::mem::take(&mut self.ignored_for_itself);
        signals.for_each(|signal| self.dispose(signal, Disposition::Default));
        signals
    }

    fn dispose(&mut self, signal: Signal, disposition: Disposition) {
        // SIGKILL and SIGSTOP refuse, and bash takes their traps in silence too.
        let is_caught = signal::set(signal, disposition).is_ok() && disposition == Disposition::Catch;
        self.caught = if is_caught { self.caught.with(signal) } else { self.caught.without(signal) };
    }
}

impl Shell {
    /// Takes up the dispositions that this kind of shell starts with.
    pub(crate) fn start_catching_signals(&mut self) {
        self.traps.ignored_on_entry = signal::ignored();
        self.update_disposition(Signal::QUIT);
        if self.survives_errors() {
            [Signal::INT, Signal::TERM, Signal::HUP]
                .into_iter()
                .for_each(|signal| self.update_disposition(signal));
        }
    }

    /// Sets or removes a trap.
    pub(crate) fn set_trap(&mut self, condition: Condition, action: Option<Text>) {
        self.traps.inherited.clear();
        match condition {
            Condition::Debug => self.traps.on_debug = action,
            Condition::Error => self.traps.on_error = action,
            Condition::Return => self.traps.on_return = action,
            Condition::Signal(signal) if self.traps.ignored_on_entry.contains(signal) => {}
            Condition::Exit | Condition::Signal(_) => {
                self.traps.actions.retain(|(own, _)| *own != condition);
                self.traps.actions.extend(action.map(|action| (condition, action)));
                match condition {
                    Condition::Signal(signal) => self.update_disposition(signal),
                    _ => {
                        let ignored = signal::ignored();
                        let fatal = TERMINATING.into_iter().filter(|&signal| !ignored.contains(signal));
                        fatal.for_each(|signal| self.update_disposition(signal));
                    }
                }
            }
        }
    }

    fn update_disposition(&mut self, signal: Signal) {
        let is_wanted = match signal {
            Signal::QUIT => !self.identity.forked,
            Signal::INT if self.survives_errors() => true,
            Signal::TERM | Signal::HUP if self.is_interactive() => true,
            _ => TERMINATING.contains(&signal) && self.traps.action(Condition::Exit).is_some(),
        };
        let disposition = match self.traps.action(Condition::Signal(signal)) {
            _ if self.traps.ignored_on_entry.contains(signal) => return,
            Some(action) if action.is_empty() => Disposition::Ignore,
            Some(_) => Disposition::Catch,
            None if self.traps.ignored_for_itself.contains(signal) => Disposition::Ignore,
            None if is_wanted => Disposition::Catch,
            None => Disposition::Default,
        };
        self.traps.dispose(signal, disposition);
    }

    /// Acts on received signals, running their traps.
    #[inline]
    pub(crate) fn check_signals(&mut self) -> Flow {
        if signal::is_interrupted() || !self.traps.pending.is_empty() {
            self.run_pending_traps()
        } else {
            Ok(())
        }
    }

    #[cold]
    fn run_pending_traps(&mut self) -> Flow {
        self.notice_signals()?;
        for signal in self.traps.pending {
            let condition = Condition::Signal(signal);
            if self.traps.pending.contains(signal) && !self.is_running_trap(condition) {
                self.traps.pending = self.traps.pending.without(signal);
                self.run_trap(condition)?;
            }
        }
        Ok(())
    }

    /// Acts on received signals that have no trap; the others stay pending.
    pub(crate) fn notice_signals(&mut self) -> Flow {
        if self.notice_all_but_interrupt()? { Err(self.interrupt()) } else { Ok(()) }
    }

    /// The same, but only says whether there was an untrapped SIGINT.
    pub(crate) fn notice_all_but_interrupt(&mut self) -> Flow<bool> {
        if signal::is_interrupted() {
            self.traps.pending.0 |= signal::take().0;
            if session::take_cancellation() {
                self.traps.pending = SignalSet::EMPTY;
                return Err(Unwind::Abandon);
            }
        }
        let mut interrupted = false;
        for signal in self.traps.pending {
            if self.traps.action(Condition::Signal(signal)).is_some() {
                continue;
            }
            self.traps.pending = self.traps.pending.without(signal);
            match signal {
                Signal::INT => interrupted = true,
                Signal::TERM if self.is_interactive() => {}
                _ if TERMINATING.contains(&signal) => self.die_of(signal),
                _ => {}
            }
        }
        Ok(interrupted)
    }

    /// Does what SIGINT does: returns to the top level, or ends the shell.
    pub(crate) fn interrupt(&mut self) -> Unwind {
        if self.survives_errors() { Unwind::Interrupt } else { self.die_of(Signal::INT) }
    }

    /// Runs `wait` with SIGINT caught, so that a child can decide what Ctrl-C means.
    pub(crate) fn catching_interrupt<T>(&mut self, wait: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<T> {
        if self.traps.caught.contains(Signal::INT) || signal::ignored().contains(Signal::INT) {
            return wait(self);
        }
        self.traps.dispose(Signal::INT, Disposition::Catch);
        let result = wait(self);
        self.traps.dispose(Signal::INT, Disposition::Default);
        result
    }

    /// Runs the EXIT trap, and then lets `signal` end the process.
    fn die_of(&mut self, signal: Signal) -> ! {
        if signal == Signal::HUP && self.is_interactive() {
            self.jobs.hang_up();
            self.save_history();
        }
        self.traps.dispose(signal, Disposition::Default);
        self.traps.pending = SignalSet::EMPTY;
        self.run_exit_trap(self.status);
        self.release_terminal();
        let _ = process::kill(process::getpid(), Some(signal));
        process::exit(128 + signal.number() as u8)
    }

    /// Runs the EXIT trap, once, and returns the status to exit with.
    pub(crate) fn run_exit_trap(&mut self, status: Status) -> Status {
        (self.status, self.testing) = (status, false);
        let ran = self.run_trap(Condition::Exit);
        self.traps.actions.retain(|(condition, _)| *condition != Condition::Exit);
        if let Err(Unwind::Exit(status)) = ran { status } else { status }
    }

    /// Runs the EXIT trap now if the shell is exiting, before more of its state is unwound.
    #[cold]
    pub(crate) fn exit_early(&mut self, unwind: Unwind) -> Unwind {
        match unwind {
            Unwind::Exit(status) if !self.is_running_trap(Condition::Exit) => {
                Unwind::Exit(self.run_exit_trap(status))
            }
            _ => unwind,
        }
    }

    /// Sets `BASH_COMMAND`, if anyone cares; a trap's own commands do not count.
    pub(crate) fn record_command(&mut self, command: impl FnOnce() -> Vec<u8>) {
        if self.generators.records_commands && self.traps.running.is_empty() {
            self.generators.command = command().into();
        }
    }

    /// Records the coming command for `BASH_COMMAND` and runs the DEBUG trap. False if that says to skip it.
    pub(crate) fn debug_trap(&mut self, command: impl FnOnce() -> Vec<u8>) -> Flow<bool> {
        self.record_command(command);
        match self.run_trap(Condition::Debug)? {
            2 if self.has(Opt::Extdebug) && self.calls.can_return() => Err(Unwind::Return(2)),
            status => Ok(status == 0 || !self.has(Opt::Extdebug)),
        }
    }

    fn is_running_trap(&self, condition: Condition) -> bool {
        self.traps.running.iter().any(|(own, _)| *own == condition)
    }

    /// Runs the trap on `condition`, if there is one and it is not running, and leaves `$?` as it was.
    #[inline(never)]
    pub(crate) fn run_trap(&mut self, condition: Condition) -> Outcome {
        let action = self.traps.action(condition).filter(|_| !self.is_running_trap(condition));
        let Some(action) = action.cloned() else { return Ok(0) };
        let saved = (self.status, self.line, self.substitution_status, self.pipe_status.clone());
        let origin: &[u8] = match condition {
            Condition::Exit => b"exit trap",
            Condition::Signal(_) => b"trap",
            Condition::Debug => b"debug trap",
            Condition::Error => b"error trap",
            Condition::Return => b"return trap",
        };
        if matches!(condition, Condition::Exit | Condition::Signal(_)) {
            self.line = 1;
        }
        self.traps.running.push((condition, self.status));
        let was_testing = std::mem::take(&mut self.testing);
        let outcome = crate::flow::settle(self.eval(&action, origin));
        self.testing = was_testing;
        self.traps.running.pop();
        (self.status, self.line, self.substitution_status, self.pipe_status) = saved;
        outcome
    }
}
