//! wasmtime's configuration, and where instances come from.
//!
//! A small pool of resident slots makes short processes cheap. One big pool would be slow to create and would
//! keep the memory of every process that ever ran, so the overflow is mapped on demand, by a second engine that
//! runs the same compiled code. Even the small pool costs more than a process, so it waits for the second one.
//!
//! Threaded modules have a third engine, the only one that allows shared memory.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use rustix::process::{Resource, getrlimit};
use wasmtime::{Config, Enabled, Linker, PoolingAllocationConfig, format_err};
use wentle_kernel::{Budget, Charge};

use crate::cache::Cache;
use crate::instance::Guest;
use crate::{extension, traps, wasi};

const POOL_SLOTS: u32 = 48;

/// How much of a free slot's memory stays mapped. Zeroing it costs less than faulting it in again.
const KEEP_RESIDENT: usize = 1 << 20;

/// The native stack that a guest's frames may fill.
const GUEST_STACK: usize = 4 << 20;

/// The same for a threaded module. Such C programs expect Linux's 8 MiB, and compiled Wasm has larger frames.
pub(crate) const THREAD_STACK: usize = 16 << 20;

/// The room above that for the host's frames, when the guest calls it.
const HOST_STACK: usize = 512 << 10;

/// A live instance takes six or seven mappings; the rest are left to the embedder.
const MAPPINGS_PER_INSTANCE: u64 = 8;

/// What the engine is busy with, for those who show progress.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress<'a> {
    /// It began to compile the module with this name.
    Compiling(&'a str),
    /// It has finished.
    Compiled(&'a str),
}

/// Compiles modules and makes their instances.
pub struct Engine {
    /// `None` where its address space cannot be reserved.
    pooled: OnceLock<Option<Backend>>,
    has_given_permit: AtomicBool,
    on_demand: OnceLock<wasmtime::Result<Backend>>,
    threaded: OnceLock<wasmtime::Result<Backend>>,
    slots: Arc<Budget>,
    instances: Arc<Budget>,
    pub(crate) cache: Cache,
    pub(crate) observer: Box<dyn Fn(Progress) + Send + Sync>,
}

pub(crate) struct Backend {
    pub engine: wasmtime::Engine,
    pub linker: Linker<Guest>,
}

/// Allows one live instance, and holds its slot in the pool if it has one.
pub(crate) struct InstancePermit {
    _instance: Charge,
    pub slot: Option<Charge>,
}

impl Engine {
    /// An engine that keeps compiled modules in `cache` and reports compilation to `observer`.
    pub fn new(cache: Cache, observer: Box<dyn Fn(Progress) + Send + Sync>) -> Arc<Self> {
        let max_mappings = std::fs::read_to_string("/proc/sys/vm/max_map_count").ok();
        let max_mappings = max_mappings.and_then(|count| count.trim().parse().ok()).unwrap_or(65530);
        Arc::new(Self {
            slots: Budget::new(POOL_SLOTS.into()),
            pooled: OnceLock::new(),
            has_given_permit: false.into(),
            on_demand: OnceLock::new(),
            threaded: OnceLock::new(),
            instances: Budget::new(max_mappings / MAPPINGS_PER_INSTANCE),
            cache,
            observer,
        })
    }

    /// Makes every running guest yield.
    pub fn tick(&self) {
        let unpooled = [&self.on_demand, &self.threaded].into_iter().filter_map(|it| it.get()?.as_ref().ok());
        for backend in self.pooled.get().into_iter().flatten().chain(unpooled) {
            backend.engine.increment_epoch();
        }
    }

    /// Where compiled modules are kept.
    pub fn cache(&self) -> &Cache {
        &self.cache
    }

    /// `None` if the host can map no more instances.
    pub(crate) fn permit(&self, wants_slot: bool) -> Option<InstancePermit> {
        let is_first = !self.has_given_permit.load(Relaxed) && !self.has_given_permit.swap(true, Relaxed);
        let wants_slot = wants_slot && !is_first;
        Some(InstancePermit {
            _instance: self.instances.charge(1)?,
            slot: wants_slot.then(|| self.slots.charge(1)).flatten(),
        })
    }

    /// The pooled backend, or the one that maps on demand.
    pub(crate) fn backend(&self, pooled: bool) -> wasmtime::Result<&Backend> {
        if pooled {
            return self
                .pooled
                .get_or_init(Backend::with_pool)
                .as_ref()
                .ok_or_else(|| format_err!("there is no pool"));
        }
        let backend = self.on_demand.get_or_init(|| Backend::new(&config()));
        backend.as_ref().map_err(|error| format_err!("{error:#}"))
    }

    /// The backend of threaded modules.
    pub(crate) fn threaded_backend(&self) -> wasmtime::Result<&Backend> {
        self.threaded.get_or_init(Backend::with_threads).as_ref().map_err(|error| format_err!("{error:#}"))
    }
}

impl Backend {
    fn with_pool() -> Option<Self> {
        let mut pool = PoolingAllocationConfig::new();
        pool.total_core_instances(POOL_SLOTS)
            .total_memories(POOL_SLOTS)
            .total_tables(POOL_SLOTS)
            .total_stacks(POOL_SLOTS)
            .total_gc_heaps(0)
            // Unused slots cost nothing, and taking another module's warm one means mapping it anew.
            .max_unused_warm_slots(POOL_SLOTS)
            .linear_memory_keep_resident(KEEP_RESIDENT)
            .table_keep_resident(KEEP_RESIDENT)
            .pagemap_scan(Enabled::Auto);
        let pooled = address_space().is_none().then(|| Self::new(config().allocation_strategy(pool)))?;
        pooled.inspect_err(|error| tracing::debug!(%error, "cannot reserve the pool")).ok()
    }

    fn with_threads() -> wasmtime::Result<Self> {
        let mut config = config();
        config
            .shared_memory(true)
            .max_wasm_stack(THREAD_STACK)
            .async_stack_size(THREAD_STACK + HOST_STACK)
            // Each thread has a heap for its exceptions, which stays small.
            .gc_heap_reservation(0)
            .gc_heap_reservation_for_growth(1 << 20)
            .gc_heap_guard_size(64 << 10);
        if let Some(bytes) = address_space() {
            // A shared memory cannot move, so all that it may grow into is reserved at once. The setting is part of
            // the key of compiled code, so it takes few values.
            config.memory_reservation_for_growth(1 << (bytes / 8).clamp(64 << 20, 4 << 30).ilog2());
        }
        Self::new(&config)
    }

    fn new(config: &Config) -> wasmtime::Result<Self> {
        let engine = traps::install(|| wasmtime::Engine::new(config))?;
        let mut linker = Linker::new(&engine);
        wasi::define(&mut linker)?;
        extension::define(&mut linker)?;
        Ok(Self { engine, linker })
    }
}

/// What all backends have in common.
fn config() -> Config {
    let mut config = Config::new();
    config
        .epoch_interruption(true)
        .max_wasm_stack(GUEST_STACK)
        .async_stack_size(GUEST_STACK + HOST_STACK)
        .wasm_multi_memory(false)
        .wasm_memory64(false)
        .wasm_gc(false)
        .wasm_features(wasmtime::WasmFeatures::COMPONENT_MODEL, false)
        // Every exit unwinds as a trap does, and nobody reads the backtrace.
        .wasm_backtrace_max_frames(None)
        .generate_address_map(false)
        .native_unwind_info(false);
    if address_space().is_some() {
        // Check bounds in code, rather than reserve 4 GiB for each memory.
        config.memory_reservation(0).memory_reservation_for_growth(4 << 20).memory_guard_size(64 << 10);
    }
    config
}

/// The host's `ulimit -v`, in bytes.
fn address_space() -> Option<u64> {
    getrlimit(Resource::As).current
}
