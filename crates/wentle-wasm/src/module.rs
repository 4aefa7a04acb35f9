//! A module, compiled when it is first run.

use std::borrow::Cow;
use std::fs::File;
use std::future::poll_fn;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::FileExt;
use std::sync::{Arc, OnceLock};
use std::task::{Poll, Waker};

use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use wasmtime::{InstancePre, ModuleExport, format_err};
use wentle_abi::IMPORT_MODULE;
use wentle_abi::process::{FORK_ENTRY, STACK_POINTER};

use crate::engine::{Backend, Engine, Progress};
use crate::instance::Guest;
use crate::layout::Layout;
use crate::{extension, threads, wasi};

/// Why a module cannot be run.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ModuleError {
    /// It does not parse or validate.
    #[error("not a valid WebAssembly module: {0}")]
    Invalid(String),
    /// It is a component.
    #[error("a WebAssembly component; only wasip1 modules can run")]
    Component,
    /// It imports what the kernel lacks.
    #[error("it imports {}, which Wentle does not provide", .0.join(", "))]
    MissingImports(Vec<String>),
    /// It lacks `_start` or `memory`.
    #[error("not a wasip1 command: it does not export `{0}`")]
    MissingExport(&'static str),
    /// It would use shared memory behind the kernel's back.
    #[error("it {0}; threads work only in programs that are built with Wentle's C library")]
    Threads(&'static str),
    /// Compiling, linking or mapping it failed.
    #[error("cannot load the module: {0}")]
    Load(String),
}

impl From<wasmtime::Error> for ModuleError {
    fn from(error: wasmtime::Error) -> Self {
        Self::Load(format!("{error:#}"))
    }
}

impl From<wasmparser::BinaryReaderError> for ModuleError {
    fn from(error: wasmparser::BinaryReaderError) -> Self {
        Self::Invalid(error.to_string())
    }
}

/// A wasip1 command module. It is a [`Program`](wentle_kernel::Program).
pub struct Module {
    pub(crate) engine: Arc<Engine>,
    name: String,
    wasm: Cow<'static, [u8]>,
    /// The SHA-256 of `wasm`, in hex.
    digest: String,
    layout: OnceLock<Result<Layout, ModuleError>>,
    code: OnceLock<Result<Code, ModuleError>>,
    /// Those who wait for `code`; `None` until a thread is compiling.
    waiting: Mutex<Option<Vec<Waker>>>,
    /// For the on-demand backend, then the pooled one.
    linked: [OnceLock<Result<Linked, ModuleError>>; 2],
}

enum Code {
    Cached(File),
    InMemory(Vec<u8>),
}

impl Code {
    fn load(&self, engine: &wasmtime::Engine) -> wasmtime::Result<wasmtime::Module> {
        let file = match self {
            // SAFETY: the code is `precompile_module`'s, fresh or copied from an entry that was intact.
            Self::InMemory(code) => return unsafe { wasmtime::Module::deserialize(engine, code) },
            Self::Cached(file) => file,
        };
        // SAFETY: the code is `precompile_module`'s, and the cache found it intact in a folder that only this user
        // and root can write to. Entries are replaced, never changed in place.
        match unsafe { wasmtime::Module::deserialize_open_file(engine, file.try_clone()?) } {
            // The file cannot be mapped as code, as on a `noexec` mount.
            Err(error) if error.is::<rustix::io::Errno>() => {
                let mut code = vec![0; file.metadata()?.len().try_into()?];
                file.read_exact_at(&mut code, 0)?;
                Self::InMemory(code).load(engine)
            }
            mapped => mapped,
        }
    }
}

/// A module that is ready to be instantiated by one backend.
pub(crate) struct Linked {
    pub module: wasmtime::Module,
    /// `None` if it is threaded, since each process has another memory to import.
    pub pre: Option<InstancePre<Guest>>,
    pub memory: ModuleExport,
    pub entry: Entry,
    /// The entry of a forked child, and the stack pointer.
    pub fork: Option<(ModuleExport, ModuleExport)>,
}

/// How a module is started.
#[derive(Clone, Copy)]
pub(crate) enum Entry {
    Command {
        start: ModuleExport,
    },
    /// Built for a host of its own, which calls `_initialize` and then `run`, as it would `main`.
    Reactor {
        initialize: ModuleExport,
        run: ModuleExport,
    },
}

impl Module {
    /// One of Wentle's own modules, whose SHA-256 is known. Nothing is read until it is first run.
    pub fn bundled(engine: &Arc<Engine>, name: &str, wasm: Cow<'static, [u8]>, digest: &str) -> Arc<Self> {
        let (layout, code, waiting, linked) = Default::default();
        let (engine, name, digest) = (engine.clone(), name.into(), digest.into());
        Arc::new(Self { engine, name, wasm, digest, layout, code, waiting, linked })
    }

    /// One of Wentle's own modules that is not part of this build. Only if it has to be compiled is all of it read, to
    /// compare it with its SHA-256.
    pub fn optional(
        engine: &Arc<Engine>,
        name: &str,
        wasm: &'static [u8],
        digest: &str,
    ) -> Result<Arc<Self>, ModuleError> {
        let module = Self::bundled(engine, name, wasm.into(), digest);
        if !module.is_compiled() && sha256(wasm) != digest {
            return Err(ModuleError::Invalid("it does not match its checksum".into()));
        }
        module.check_command()?;
        Ok(module)
    }

    /// Any other command module. It is checked now, and compiled when it is first run.
    pub fn foreign(engine: &Arc<Engine>, name: &str, wasm: Vec<u8>) -> Result<Arc<Self>, ModuleError> {
        let module = Self::validated(engine, name, wasm)?;
        module.check_command()?;
        Ok(module)
    }

    /// As [`Self::foreign`], but it may also be a reactor whose `run` is its `main`, as some builds of CPython
    /// are. A reactor traps if it calls on the host that it was built for.
    pub fn command_or_reactor(
        engine: &Arc<Engine>,
        name: &str,
        wasm: Vec<u8>,
    ) -> Result<Arc<Self>, ModuleError> {
        let module = Self::validated(engine, name, wasm)?;
        if !module.layout()?.is_reactor() {
            module.check_command()?;
        }
        Ok(module)
    }

    fn validated(engine: &Arc<Engine>, name: &str, wasm: Vec<u8>) -> Result<Arc<Self>, ModuleError> {
        if wasmparser::Parser::is_component(&wasm) {
            return Err(ModuleError::Component);
        }
        if !wasm.starts_with(b"\0asm") {
            return Err(ModuleError::Invalid("it does not start with \\0asm".into()));
        }
        let digest = sha256(&wasm);
        // The name becomes part of a file name in the cache, where it must not displace a bundled module.
        // Its folders are left out, so that a file that has moved is not compiled again.
        let name = name.rsplit('/').next().unwrap_or(name);
        let name = format!("user-{}", name.replace(|it: char| !it.is_ascii_alphanumeric(), "_"));
        let module = Self::bundled(engine, &name[..name.len().min(64)], wasm.into(), &digest);
        // What has been compiled is valid, and validating a large module takes longer than most scripts.
        if !module.is_compiled() {
            wasmtime::Module::validate(&engine.backend(false)?.engine, &module.wasm)
                .map_err(|error| ModuleError::Invalid(format!("{error:#}")))?;
            module.code_to_compile()?;
        }
        Ok(module)
    }

    fn check_command(&self) -> Result<(), ModuleError> {
        let layout = self.layout()?;
        let is_provided = |(module, name): &&(String, String)| match module.as_str() {
            wasi::MODULE => wasi::provides(name),
            IMPORT_MODULE => extension::provides(name),
            _ => false,
        };
        let missing = layout.imports.iter().filter(|import| !is_provided(import));
        let missing: Vec<_> = missing.map(|(module, name)| format!("`{module}::{name}`")).collect();
        if !missing.is_empty() {
            return Err(ModuleError::MissingImports(missing));
        }
        let for_threads = threads::EXPORTS.into_iter().filter(|_| layout.is_threaded());
        let absent = ["_start", "memory"].into_iter().chain(for_threads).find(|name| !layout.exports(name));
        absent.map_or(Ok(()), |name| Err(ModuleError::MissingExport(name)))
    }

    /// Compiles it, unless the cache has it. Dropping the future does not stop the compilation.
    ///
    /// Returns whether the cache has it now.
    pub async fn compile(self: &Arc<Self>) -> Result<bool, ModuleError> {
        let code = poll_fn(|cx| {
            if self.is_compiled() {
                return Poll::Ready(self.code.wait());
            }
            let mut waiting = self.waiting.lock();
            if let Some(code) = self.code.get() {
                return Poll::Ready(code);
            }
            if waiting.is_none() {
                let module = self.clone();
                let thread = std::thread::Builder::new().name("wentle-compile".into());
                if let Err(error) = thread.spawn(move || module.compile_and_wake()) {
                    return Poll::Ready(self.code.get_or_init(|| Err(ModuleError::Load(error.to_string()))));
                }
            }
            let wakers = waiting.get_or_insert_default();
            if !wakers.iter().any(|waker| waker.will_wake(cx.waker())) {
                wakers.push(cx.waker().clone());
            }
            Poll::Pending
        });
        code.await.as_ref().map(|code| matches!(code, Code::Cached(_))).map_err(Clone::clone)
    }

    /// Whether [`Self::compile`] would return at once.
    pub(crate) fn is_compiled(&self) -> bool {
        self.code.get().is_some()
            || self.find_in_cache().map(|code| self.code.get_or_init(|| Ok(code))).is_some()
    }

    fn compile_and_wake(&self) {
        (self.engine.observer)(Progress::Compiling(&self.name));
        let code = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| self.compile_now()));
        (self.engine.observer)(Progress::Compiled(&self.name));
        self.code
            .get_or_init(|| code.unwrap_or_else(|_| Err(ModuleError::Load("the compiler panicked".into()))));
        self.waiting.lock().take().into_iter().flatten().for_each(Waker::wake);
    }

    fn compile_now(&self) -> Result<Code, ModuleError> {
        let writer = self.engine.cache.lock(&self.name);
        // Another process may have compiled it while this one waited for the lock.
        if let Some(code) = self.find_in_cache() {
            return Ok(code);
        }
        let backend = self.backend(false)?;
        let code = backend.engine.precompile_module(&self.code_to_compile()?)?;
        Ok(match writer.map(|writer| writer.store(&self.name, &self.cache_key(backend), &code)) {
            Some(Ok(file)) => Code::Cached(file),
            failure => {
                tracing::warn!(module = self.name, error = ?failure.map(Result::err), "cannot cache the module");
                Code::InMemory(code)
            }
        })
    }

    /// Fails if it would use shared memory in a way that the kernel cannot limit.
    fn code_to_compile(&self) -> Result<Cow<'_, [u8]>, ModuleError> {
        match self.layout()? {
            layout if layout.defines_shared_memory => Err(ModuleError::Threads("defines a shared memory")),
            layout if layout.is_threaded() => threads::confine(&self.wasm, layout).map(Cow::Owned),
            _ => Ok(Cow::Borrowed(&self.wasm)),
        }
    }

    fn find_in_cache(&self) -> Option<Code> {
        self.engine.cache.open(&self.name, &self.cache_key(self.backend(false).ok()?)).map(Code::Cached)
    }

    /// Only a module that is not threaded can be `pooled`.
    pub(crate) fn backend(&self, pooled: bool) -> wasmtime::Result<&Backend> {
        if self.layout()?.is_threaded() {
            self.engine.threaded_backend()
        } else {
            self.engine.backend(pooled)
        }
    }

    fn cache_key(&self, backend: &Backend) -> String {
        let mut settings = DefaultHasher::new();
        backend.engine.precompile_compatibility_hash().hash(&mut settings);
        format!("{}{:016x}", self.digest, settings.finish())
    }

    pub(crate) fn layout(&self) -> Result<&Layout, ModuleError> {
        let read = || Ok(Layout::read(&self.wasm)?);
        self.layout.get_or_init(read).as_ref().map_err(Clone::clone)
    }

    /// Its compiled code, linked for one backend. There may be no pool, or the module may be too big for its slots.
    pub(crate) fn linked(&self, pooled: bool) -> Result<&Linked, ModuleError> {
        let code = self
            .code
            .get()
            .ok_or_else(|| format_err!("it is not compiled yet"))?
            .as_ref()
            .map_err(Clone::clone)?;
        self.linked[usize::from(pooled)]
            .get_or_init(|| Ok(self.link(code, pooled)?))
            .as_ref()
            .map_err(Clone::clone)
    }

    fn link(&self, code: &Code, pooled: bool) -> wasmtime::Result<Linked> {
        let Backend { engine, linker } = self.backend(pooled)?;
        let module = code.load(engine)?;
        let export = |name| module.get_export_index(name).ok_or_else(|| format_err!("no export `{name}`"));
        let (pre, entry) = if self.layout()?.is_threaded() {
            (None, Entry::Command { start: export("_start")? })
        } else if self.layout()?.is_reactor() {
            let mut linker = linker.clone();
            linker.define_unknown_imports_as_traps(&module)?;
            let entry = Entry::Reactor { initialize: export("_initialize")?, run: export("run")? };
            (Some(linker.instantiate_pre(&module)?), entry)
        } else {
            (Some(linker.instantiate_pre(&module)?), Entry::Command { start: export("_start")? })
        };
        let fork = module.get_export_index(FORK_ENTRY).zip(module.get_export_index(STACK_POINTER));
        let (memory, fork) = (export("memory")?, fork.filter(|_| pre.is_some()));
        Ok(Linked { module, pre, memory, entry, fork })
    }
}

fn sha256(bytes: &[u8]) -> String {
    format!("{:x}", Sha256::digest(bytes))
}
