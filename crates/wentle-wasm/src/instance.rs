//! One thread's instance of a module: starting it, forking it, and charging its memory.

use std::sync::Arc;

use wasmtime::{Extern, Global, Memory, ModuleExport, ResourceLimiter, Store, ThrownException, Trap, Val};
use wasmtime::{WasmParams, WasmResults, format_err};
use wentle_abi::process::{Fork, WaitStatus};
use wentle_abi::{Errno, Signal};
use wentle_kernel::{Charge, Ending, NewProcess, Pid, Program, Result, Run, Thread, yield_now};

use crate::engine::InstancePermit;
use crate::layout::{Layout, PAGE};
use crate::memory::GuestMemory;
use crate::module::Entry;
use crate::threads::{self, Shared};
use crate::wasi::preopen;
use crate::{Module, ModuleError};

/// How much `fork` copies before it lets others run.
pub(crate) const COPY_STEP: u32 = 4 << 20;

/// The host's data for one instance.
pub(crate) struct Guest {
    pub thread: Arc<Thread>,
    module: Arc<Module>,
    pub memory: Option<Memory>,
    /// In place of `memory`, if the module is threaded.
    pub shared: Option<Arc<Shared>>,
    stack_pointer: Option<Global>,
    /// Whether descriptor 3 is still the root directory that it was given.
    pub has_preopen: bool,
    /// Whether its stock libc has been told the working directory.
    pub knows_cwd: bool,
    /// Set by the call that unwinds the guest to exit or to `exec`.
    pub ending: Option<Ending>,
    charge: Charge,
    /// Its linear memory, and the heap for its exceptions if it throws any.
    memory_bytes: u64,
    table_bytes: u64,
    /// The read-only data, which all instances share and none is charged for.
    constant_bytes: u64,
}

impl Guest {
    /// For the first instance of a program.
    fn new(module: Arc<Module>, thread: &Arc<Thread>) -> Result<Self> {
        let layout = module.layout().map_err(|_| Errno::ENOEXEC)?;
        let (initial_memory, constant_bytes) = (layout.initial_memory, layout.constants.len() as u64);
        let constant_bytes = if layout.is_threaded() { 0 } else { constant_bytes };
        let mut guest = Self { constant_bytes, ..Self::empty(module, thread)? };
        // Reserved now, so that `exec` can fail. It is counted when the instance asks for it.
        thread.process().grow_program(&mut guest.charge, initial_memory.saturating_sub(constant_bytes))?;
        Ok(guest)
    }

    /// For an instance on memory that is charged for already.
    pub fn sharing(shared: &Arc<Shared>, thread: &Arc<Thread>) -> Result<Self> {
        Ok(Self { shared: Some(shared.clone()), ..Self::empty(shared.module.clone(), thread)? })
    }

    fn empty(module: Arc<Module>, thread: &Arc<Thread>) -> Result<Self> {
        Ok(Self {
            thread: thread.clone(),
            module,
            memory: None,
            shared: None,
            stack_pointer: None,
            has_preopen: false,
            knows_cwd: false,
            ending: None,
            charge: thread.process().charge(0)?,
            memory_bytes: 0,
            table_bytes: 0,
            constant_bytes: 0,
        })
    }

    fn grow(&mut self, memory_bytes: u64, table_bytes: u64) -> Result<()> {
        let total = memory_bytes.saturating_sub(self.constant_bytes).saturating_add(table_bytes);
        match self.shared {
            Some(_) => self.thread.process().grow_charge(&mut self.charge, total)?,
            None => self.thread.process().grow_program(&mut self.charge, total)?,
        }
        (self.memory_bytes, self.table_bytes) = (memory_bytes, table_bytes);
        Ok(())
    }
}

impl ResourceLimiter for Guest {
    fn memory_growing(
        &mut self,
        current: usize,
        desired: usize,
        most: Option<usize>,
    ) -> wasmtime::Result<bool> {
        let total = self.memory_bytes.saturating_add((desired - current) as u64);
        Ok(most.is_none_or(|most| desired <= most) && self.grow(total, self.table_bytes).is_ok())
    }

    fn table_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        let added = (desired - current).saturating_mul(size_of::<usize>()) as u64;
        Ok(self.grow(self.memory_bytes, self.table_bytes.saturating_add(added)).is_ok())
    }
}

impl Program for Module {
    fn load(self: Arc<Self>, thread: &Arc<Thread>) -> Result<Run> {
        // A shell that waits for its user all day would only keep a slot from short processes.
        let wants_slot = !thread.is_long_lived() && !self.layout().is_ok_and(Layout::is_threaded);
        let permit = self.engine.permit(wants_slot).ok_or(Errno::EAGAIN)?;
        let guest = Guest::new(self, thread)?;
        let thread = thread.clone();
        Ok(Box::pin(async move {
            match start(guest, permit).await {
                Ok(ending) => ending,
                Err(error) => {
                    let process = thread.process();
                    let command = String::from_utf8_lossy(&process.invocation().command).into_owned();
                    if let Ok(stderr) = process.file(2) {
                        _ = thread
                            .write(&stderr, &mut format!("{command}: {error}\n").into_bytes(), None)
                            .await;
                    }
                    Ending::Exit(WaitStatus::Exited(126))
                }
            }
        }))
    }
}

async fn start(mut guest: Guest, permit: InstancePermit) -> Result<Ending, ModuleError> {
    let (module, thread) = (guest.module.clone(), guest.thread.clone());
    if !module.is_compiled() {
        let _pause = thread.process().job().pause();
        module.compile().await?;
    }
    if module.layout()?.is_threaded() {
        return threads::run_program(Shared::new(module, guest.charge)?, thread, permit).await;
    }
    if module.layout()?.wants_preopen() {
        preopen::open(&thread).await.map_err(|errno| format_err!("cannot open /: {errno}"))?;
        guest.has_preopen = true;
    }
    let instance = Instance::new(guest, permit).await?;
    Ok(match module.linked(instance.is_pooled())?.entry {
        Entry::Command { start } => instance.run(start, ()).await,
        Entry::Reactor { initialize, run } => instance.run_reactor(initialize, run).await,
    })
}

pub(crate) struct Instance {
    pub store: Store<Guest>,
    instance: wasmtime::Instance,
    /// Declared after the store, so that the slot is empty by the time that it is given back.
    permit: InstancePermit,
}

impl Instance {
    pub async fn new(guest: Guest, mut permit: InstancePermit) -> Result<Self, ModuleError> {
        let module = guest.module.clone();
        permit.slot.take_if(|_| module.layout().is_ok_and(|it| it.throws) || module.linked(true).is_err());
        let linked = module.linked(permit.slot.is_some())?;
        let mut store = Store::new(linked.module.engine(), guest);
        store.limiter(|guest| guest);
        store.set_epoch_deadline(1);
        store.epoch_deadline_async_yield_and_update(1);
        let instance = match &linked.pre {
            Some(pre) => pre.instantiate_async(&mut store).await?,
            None => {
                let imports = threads::imports(&mut store, &linked.module)?;
                wasmtime::Instance::new_async(&mut store, &linked.module, &imports).await?
            }
        };
        let mut export = |export| instance.get_module_export(&mut store, &export);
        let memory = export(linked.memory).and_then(Extern::into_memory);
        let stack_pointer = linked.fork.and_then(|(_, pointer)| export(pointer)?.into_global());
        (store.data_mut().memory, store.data_mut().stack_pointer) = (memory, stack_pointer);
        Ok(Self { store, instance, permit })
    }

    fn is_pooled(&self) -> bool {
        self.permit.slot.is_some()
    }

    pub fn global(&mut self, name: &str) -> wasmtime::Result<Global> {
        self.instance.get_global(&mut self.store, name).ok_or_else(|| format_err!("`{name}` is no global"))
    }

    async fn run(mut self, entry: ModuleExport, arguments: impl WasmParams + Sync) -> Ending {
        let outcome = self.call(entry, arguments).await;
        self.ending(outcome.map(|()| 0))
    }

    async fn run_reactor(mut self, initialize: ModuleExport, run: ModuleExport) -> Ending {
        let outcome = match self.call(initialize, ()).await {
            Ok(()) => self.call(run, ()).await,
            Err(error) => Err(error),
        };
        self.ending(outcome.map(|code: i32| code as u8))
    }

    pub async fn call<T: WasmResults + Sync>(
        &mut self,
        entry: ModuleExport,
        arguments: impl WasmParams + Sync,
    ) -> wasmtime::Result<T> {
        let function = self.instance.get_module_export(&mut self.store, &entry).and_then(Extern::into_func);
        let function = function.ok_or_else(|| format_err!("the entry point is no function"))?;
        function.typed(&self.store)?.call_async(&mut self.store, arguments).await
    }

    /// How the program ended, given the exit code that its entry returned or the error that unwound it.
    pub fn ending(mut self, outcome: wasmtime::Result<u8>) -> Ending {
        self.store.data_mut().ending.take().unwrap_or_else(|| {
            let error = match outcome {
                Ok(code) => return Ending::Exit(WaitStatus::Exited(code)),
                Err(error) => error,
            };
            tracing::debug!(pid = self.store.data().thread.process().pid(), %error, "trap");
            Ending::Exit(WaitStatus::Killed(match error.downcast_ref() {
                // This is how a guest aborts, after a panic for instance.
                Some(Trap::UnreachableCodeReached) => Signal::ABRT,
                Some(Trap::IntegerDivisionByZero | Trap::IntegerOverflow) => Signal::FPE,
                None if error.is::<ThrownException>() => Signal::ABRT,
                _ => Signal::SEGV,
            }))
        })
    }
}

/// Starts `new_process` as a copy of the calling guest.
///
/// The child never returns into its parent's frames, so the native stack need not be copied. Rust keeps whatever
/// has an address on a shadow stack in linear memory, which is copied, so every pointer stays valid.
pub(crate) async fn fork(
    parent: &mut GuestMemory<'_>,
    new_process: NewProcess,
    request: Fork,
) -> Result<Pid> {
    let (module, stack_pointer) = (parent.guest().module.clone(), parent.guest().stack_pointer);
    let stack_pointer =
        stack_pointer.and_then(|global| global.get(parent.store()).i32()).ok_or(Errno::ENOSYS)?;
    let constants = module.layout().map_err(|_| Errno::ENOSYS)?.constants.clone();
    let live = [stack_pointer as u32..constants.start, constants.end..request.heap_end];
    for range in &live {
        parent.span(range.start, range.end.checked_sub(range.start).ok_or(Errno::EINVAL)?)?;
    }

    let permit = module.engine.permit(true).ok_or(Errno::EAGAIN)?;
    let guest = Guest {
        has_preopen: parent.guest().has_preopen,
        ..Guest::new(module.clone(), new_process.thread())?
    };
    let mut child = Instance::new(guest, permit).await.map_err(|_| Errno::ENOMEM)?;
    let (entry, _) =
        module.linked(child.is_pooled()).ok().and_then(|linked| linked.fork).ok_or(Errno::ENOSYS)?;
    let (memory, global) =
        child.store.data().memory.zip(child.store.data().stack_pointer).ok_or(Errno::ENOSYS)?;
    global.set(&mut child.store, Val::I32(stack_pointer)).map_err(|_| Errno::ENOSYS)?;
    let missing_pages = (parent.size() as u64 / PAGE).saturating_sub(memory.size(&child.store));
    if missing_pages > 0 {
        memory.grow(&mut child.store, missing_pages).map_err(|_| Errno::ENOMEM)?;
    }

    for range in live {
        for address in range.clone().step_by(COPY_STEP as usize) {
            if address != range.start {
                yield_now().await;
            }
            let bytes = parent.bytes(address, COPY_STEP.min(range.end - address))?;
            memory.write(&mut child.store, address as usize, bytes).map_err(|_| Errno::EFAULT)?;
        }
    }
    new_process.start(Box::pin(child.run(entry, request.argument)))
}
