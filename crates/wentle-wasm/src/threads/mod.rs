//! Threaded modules: those that import a shared memory.
//!
//! Each thread is an instance, in a store of its own, on its process's one memory. The kernel runs a process's threads
//! in turn and never in parallel, so the host's use of that memory is free of races.
//!
//! A guest runs its signal handlers when a call returns. One that computes for long makes no calls, and an instance
//! that is suspended cannot be entered again. So its handlers run on one more instance, while it stays suspended.

mod activation;
mod confine;
mod stack;

use std::sync::Arc;

use parking_lot::Mutex;
use wasmtime::{Extern, MemoryType, SharedMemory, Store, format_err};
use wentle_abi::Errno;
use wentle_abi::process::{FORK_ENTRY, SIGNAL_ENTRY, STACK_POINTER, THREAD_ENTRY, TLS_BASE, WaitStatus};
use wentle_kernel::{Charge, Ending, NewProcess, Pid, Process, Result, Thread, yield_now};

use activation::{Activation, Event, Registers, Start};
pub(crate) use confine::confine;

use crate::call::Call;
use crate::engine::InstancePermit;
use crate::instance::{COPY_STEP, Guest};
use crate::layout::PAGE;
use crate::{Module, ModuleError};

/// What a threaded module exports beyond what any command does.
pub(crate) const EXPORTS: [&str; 4] = [THREAD_ENTRY, SIGNAL_ENTRY, STACK_POINTER, TLS_BASE];

/// How many handlers may each have interrupted the one before. A further signal waits until one of them takes it.
const MAX_NESTED_HANDLERS: usize = 8;

/// What the instances of one process share.
pub(crate) struct Shared {
    pub module: Arc<Module>,
    pub memory: SharedMemory,
    /// For the memory. wasmtime tells no limiter about a shared one.
    charge: Mutex<Charge>,
}

impl Shared {
    /// `charge` covers the module's initial memory, or is to be raised by [`Self::grow`] before that is touched.
    pub fn new(module: Arc<Module>, charge: Charge) -> Result<Arc<Self>, ModuleError> {
        let layout = module.layout()?;
        let pages = [layout.initial_memory / PAGE, layout.shared_pages.unwrap_or_default()];
        let memory_type = MemoryType::shared(pages[0] as u32, pages[1] as u32);
        let memory = SharedMemory::new(&module.backend(false)?.engine, memory_type)?;
        Ok(Arc::new(Self { module, memory, charge: charge.into() }))
    }

    /// Adds `pages` to the memory, and returns how many it had.
    pub fn grow(&self, process: &Process, pages: u32) -> Result<usize> {
        let (old, mut charge) = (self.memory.size(), self.charge.lock());
        let new = old + u64::from(pages);
        if self.memory.ty().maximum().is_some_and(|most| new > most) {
            return Err(Errno::ENOMEM);
        }
        process.grow_program(&mut charge, new * PAGE)?;
        if self.memory.grow(pages.into()).is_err() {
            charge.shrink_to(old * PAGE);
            return process.grow_program(&mut charge, old * PAGE).and(Err(Errno::ENOMEM));
        }
        Ok(old as usize)
    }
}

/// The imports of an instance in `store`.
pub(crate) fn imports(store: &mut Store<Guest>, module: &wasmtime::Module) -> wasmtime::Result<Vec<Extern>> {
    let shared = store.data().shared.clone().ok_or_else(|| format_err!("it has no shared memory"))?;
    let linker = &shared.module.backend(false)?.linker;
    let import = |import: wasmtime::ImportType| match import.ty().memory() {
        Some(_) => Ok(shared.memory.clone().into()),
        None => {
            linker.get_by_import(&mut *store, &import).ok_or_else(|| format_err!("no `{}`", import.name()))
        }
    };
    module.imports().map(import).collect()
}

/// Runs a program on its first thread.
pub(crate) async fn run_program(
    shared: Arc<Shared>,
    thread: Arc<Thread>,
    permit: InstancePermit,
) -> Result<Ending, ModuleError> {
    thread.process().declare_handlers();
    let first = Activation::new(&shared, &thread, permit, Start::Program).await?;
    Ok(run(shared, thread, first, Ending::Exit(WaitStatus::Exited(0))).await)
}

/// Starts another thread in the process of `creator`.
pub(crate) async fn spawn(
    shared: Arc<Shared>,
    creator: &Arc<Thread>,
    stack: u32,
    argument: u32,
) -> Result<Pid> {
    let new_thread = creator.new_thread()?;
    let thread = new_thread.thread().clone();
    let first = activate(&shared, &thread, Start::Thread { stack, argument }).await.ok_or(Errno::EAGAIN)?;
    Ok(new_thread.start(Box::pin(run(shared, thread, first, Ending::ThreadExit))))
}

/// Starts `child` as a copy of the calling thread and of its memory, as [`instance::fork`](crate::instance::fork) does.
pub(crate) async fn fork(
    call: &mut Call<'_>,
    parent: &Shared,
    child: NewProcess,
    argument: u32,
) -> Result<Pid> {
    let (module, thread) = (parent.module.clone(), child.thread().clone());
    let at =
        Registers::of(&mut call.memory).filter(|_| module.layout().is_ok_and(|it| it.exports(FORK_ENTRY)));
    let (at, process) = (at.ok_or(Errno::ENOSYS)?, thread.process());
    let shared = Shared::new(module, process.charge(0)?).map_err(|_| Errno::ENOMEM)?;
    shared.grow(process, (parent.memory.size() - shared.memory.size()) as u32)?;

    let size = call.memory.size();
    for start in (0..size).step_by(COPY_STEP as usize) {
        call.memory.copy_to_child(&shared.memory, start..size.min(start + COPY_STEP as usize))?;
        call.thread.yield_to_other_processes().await;
    }
    // Only now, so that the module's start function finds the data in place and leaves it.
    let first = activate(&shared, &thread, Start::Fork { at, argument }).await.ok_or(Errno::EAGAIN)?;
    process.declare_handlers();
    child.start(Box::pin(run(shared, thread, first, Ending::Exit(WaitStatus::Exited(0)))))
}

async fn activate(shared: &Arc<Shared>, thread: &Arc<Thread>, start: Start) -> Option<Activation> {
    let activation = Activation::new(shared, thread, shared.module.engine.permit(false)?, start).await;
    activation.inspect_err(|error| tracing::debug!(thread = thread.id(), %error, "no instance")).ok()
}

/// Runs a thread, and the handlers that interrupt it. It ends with `on_return` if `first` returns.
async fn run(shared: Arc<Shared>, thread: Arc<Thread>, first: Activation, on_return: Ending) -> Ending {
    let mut nested = vec![first];
    while let Some(innermost) = nested.last_mut() {
        match innermost.resume().await {
            Event::Returned => _ = nested.pop(),
            Event::Ended(ending) => return ending,
            Event::Interrupted(at) => {
                yield_now().await;
                // Where the limits leave no room for the handler, a later tick tries again.
                if nested.len() <= MAX_NESTED_HANDLERS {
                    nested.extend(activate(&shared, &thread, Start::Handler(at)).await);
                }
            }
        }
    }
    on_return
}
