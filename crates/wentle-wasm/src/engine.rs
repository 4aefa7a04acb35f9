//! wasmtime's configuration, and where instances come from.
//!
//! A small pool of resident slots makes short processes cheap. One big pool would be slow to create and would
//! keep the memory of every process that ever ran, so the overflow is mapped on demand, by a second engine that
//! runs the same compiled code. Even the small pool costs more than a process, so it waits for the second one.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use rustix::process::{Resource, getrlimit};
use wasmtime::{Config, Enabled, InstanceAllocationStrategy, Linker, PoolingAllocationConfig, format_err};
use wentle_kernel::{Budget, Charge};

use crate::cache::Cache;
use crate::instance::Guest;
use crate::{extension, traps, wasi};

const POOL_SLOTS: u32 = 48;

/// How much of a free slot's memory stays mapped. Zeroing it costs less than faulting it in again.
const KEEP_RESIDENT: usize = 1 << 20;

/// The native stack that a guest's frames may fill.
const GUEST_STACK: usize = 4 << 20;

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
            instances: Budget::new(max_mappings / MAPPINGS_PER_INSTANCE),
            cache,
            observer,
        })
    }

    /// Makes every running guest yield.
    pub fn tick(&self) {
        let on_demand = self.on_demand.get().and_then(|backend| backend.as_ref().ok());
        self.pooled
            .get()
            .into_iter()
            .flatten()
            .chain(on_demand)
            .for_each(|backend| backend.engine.increment_epoch());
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
        let backend = self.on_demand.get_or_init(|| Backend::new(InstanceAllocationStrategy::OnDemand));
        backend.as_ref().map_err(|error| format_err!("{error:#}"))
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
        let pooled = has_address_space().then(|| Self::new(InstanceAllocationStrategy::Pooling(pool)))?;
        pooled.inspect_err(|error| tracing::debug!(%error, "cannot reserve the pool")).ok()
    }

    fn new(strategy: InstanceAllocationStrategy) -> wasmtime::Result<Self> {
        let mut config = Config::new();
        config
            .allocation_strategy(strategy)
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
        if !has_address_space() {
            // Check bounds in code, rather than reserve 4 GiB for each memory.
            config.memory_reservation(0).memory_reservation_for_growth(4 << 20).memory_guard_size(64 << 10);
        }
        let engine = traps::install(|| wasmtime::Engine::new(&config))?;
        let mut linker = Linker::new(&engine);
        wasi::define(&mut linker)?;
        extension::define(&mut linker)?;
        Ok(Self { engine, linker })
    }
}

/// False under `ulimit -v`.
fn has_address_space() -> bool {
    getrlimit(Resource::As).current.is_none()
}
