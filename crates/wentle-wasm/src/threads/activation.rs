//! One call into a threaded module, on an instance of its own.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::task::Poll;

use parking_lot::Mutex;
use wasmtime::{Global, StoreContextMut, UpdateDeadline, Val, format_err};
use wentle_abi::Signal;
use wentle_abi::process::{FORK_ENTRY, SIGNAL_ENTRY, STACK_POINTER, THREAD_ENTRY, TLS_BASE, WaitStatus};
use wentle_kernel::{Charge, Ending, Thread};

use super::Shared;
use super::stack::NativeStack;
use crate::ModuleError;
use crate::engine::InstancePermit;
use crate::instance::{Guest, Instance};
use crate::memory::GuestMemory;

/// What a store and an instance cost the host beyond their tables and stack, roughly and generously.
const INSTANCE_BYTES: u64 = 256 << 10;

/// How much a function may use below the stack pointer without moving it, with room to spare.
const RED_ZONE: u32 = 256;

/// What the call is for.
#[derive(Clone, Copy)]
pub(super) enum Start {
    Program,
    Thread { stack: u32, argument: u32 },
    Handler(Registers),
    Fork { at: Registers, argument: u32 },
}

/// The globals that belong to a thread.
#[derive(Clone, Copy)]
pub(super) struct Registers {
    stack_pointer: u32,
    tls_base: u32,
}

impl Registers {
    /// Those of the thread that is making a call.
    pub fn of(caller: &mut GuestMemory) -> Option<Self> {
        Some(Self { stack_pointer: caller.global(STACK_POINTER)?, tls_base: caller.global(TLS_BASE)? })
    }

    /// The values for code that runs as the same thread, further down its stack.
    fn below(self) -> [Option<u32>; 2] {
        [self.stack_pointer.wrapping_sub(RED_ZONE), self.tls_base].map(Some)
    }
}

pub(super) enum Event {
    Returned,
    /// It exited, called `exec` or trapped.
    Ended(Ending),
    /// It was preempted, and has left a caught signal waiting. It can be resumed.
    Interrupted(Registers),
}

pub(super) struct Activation {
    call: Pin<Box<dyn Future<Output = Event> + Send>>,
    observed: Arc<Mutex<Observed>>,
    _charge: Charge,
}

/// What the epoch's callback learns, since it runs in the midst of the call.
struct Observed {
    stack: NativeStack,
    interrupted: Option<Registers>,
}

impl Activation {
    pub async fn new(
        shared: &Arc<Shared>,
        thread: &Arc<Thread>,
        permit: InstancePermit,
        start: Start,
    ) -> Result<Self, ModuleError> {
        let (process, refused) = (thread.process(), |errno| format_err!("{errno}"));
        let charge = process.charge(INSTANCE_BYTES).map_err(refused)?;
        let stack = NativeStack::new(process).map_err(refused)?;
        let mut instance = Instance::new(Guest::sharing(shared, thread).map_err(refused)?, permit).await?;

        let globals = [instance.global(STACK_POINTER)?, instance.global(TLS_BASE)?];
        let (name, values) = match start {
            Start::Program => ("_start", [None, None]),
            Start::Thread { stack, .. } => (THREAD_ENTRY, [Some(stack), None]),
            Start::Handler(at) => (SIGNAL_ENTRY, at.below()),
            Start::Fork { at, .. } => (FORK_ENTRY, at.below()),
        };
        for (global, value) in globals.iter().zip(values) {
            if let Some(value) = value {
                global.set(&mut instance.store, Val::I32(value as i32))?;
            }
        }
        let entry = shared.module.linked(false)?.module.get_export_index(name);
        let entry = entry.ok_or(ModuleError::MissingExport(name))?;

        let observed = Arc::new(Mutex::new(Observed { stack, interrupted: None }));
        instance.store.epoch_deadline_callback(on_tick(observed.clone(), globals));
        // The first tick comes as the entry point begins, and shows where the native stack is.
        instance.store.set_epoch_deadline(0);
        let call = Box::pin(async move {
            let outcome: wasmtime::Result<()> = match start {
                Start::Thread { argument, .. } | Start::Fork { argument, .. } => {
                    instance.call(entry, argument).await
                }
                _ => instance.call(entry, ()).await,
            };
            outcome.map_or_else(|error| Event::Ended(instance.ending(Err(error))), |()| Event::Returned)
        });
        Ok(Self { call, observed, _charge: charge })
    }

    pub async fn resume(&mut self) -> Event {
        poll_fn(|cx| {
            let event = self.call.as_mut().poll(cx);
            let mut observed = self.observed.lock();
            match event {
                Poll::Ready(_) => event,
                // As on Linux, a stack that may not grow is a fault.
                _ if observed.stack.charge_growth().is_err() => {
                    Poll::Ready(Event::Ended(Ending::Exit(WaitStatus::Killed(Signal::SEGV))))
                }
                _ => observed.interrupted.take().map_or(event, |at| Poll::Ready(Event::Interrupted(at))),
            }
        })
        .await
    }
}

fn on_tick(
    observed: Arc<Mutex<Observed>>,
    globals: [Global; 2],
) -> impl FnMut(StoreContextMut<Guest>) -> wasmtime::Result<UpdateDeadline> + Send + Sync {
    let mut was_waiting = false;
    move |mut store| {
        let mut observed = observed.lock();
        if observed.stack.locate() {
            return Ok(UpdateDeadline::Continue(1));
        }
        // A thread that a signal has just woken meets a tick at once, on its way to take that signal. So it gets
        // until the next tick.
        let is_waiting = store.data().thread.has_caught_signal();
        if is_waiting && was_waiting {
            let [stack_pointer, tls_base] = globals.map(|it| it.get(&mut store).i32().unwrap_or(0) as u32);
            observed.interrupted = Some(Registers { stack_pointer, tls_base });
        }
        was_waiting = is_waiting && !was_waiting;
        Ok(UpdateDeadline::Yield(1))
    }
}
