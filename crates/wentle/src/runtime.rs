//! What sandboxes share: threads, compiled code and the base image.

use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use wentle_kernel::Scheduler;
use wentle_pack::Pack;
use wentle_vfs::Surveys;
use wentle_wasm::{Cache, Engine, Module, ModuleError, Progress, traps};

use crate::bundled::{Bundled, PYTHON};
use crate::image::{Package, System};
use crate::reactor::Reactor;
use crate::{Error, Result, SandboxBuilder};

/// The threads that run guests, and their compiled code. Make one, and share it: a clone is another handle.
#[derive(Clone)]
pub struct Runtime(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub engine: Arc<Engine>,
    pub scheduler: Scheduler,
    pub system: System,
    pub surveys: Surveys,
    packages: Vec<Package>,
    /// The interpreters that have been loaded.
    pub pythons: Mutex<Vec<Weak<Module>>>,
    pub reactor: Arc<Reactor>,
}

impl Runtime {
    /// A runtime with a thread for each core, and the user's module cache.
    pub fn new() -> Result<Self> {
        Self::builder().build()
    }

    /// Starts to configure a runtime.
    pub fn builder() -> RuntimeBuilder {
        RuntimeBuilder::default()
    }

    /// Starts to configure a sandbox.
    pub fn sandbox(&self) -> SandboxBuilder {
        SandboxBuilder::new(self.clone())
    }

    /// Checks a wasip1 module, which [`SandboxBuilder::wasm_command`] can then install in any sandbox of this
    /// runtime. It is compiled when it is first run. `name` is for messages.
    pub fn load_wasm(&self, name: &str, wasm: Vec<u8>) -> Result<WasmCommand> {
        Module::foreign(&self.0.engine, name, wasm)
            .map(WasmCommand)
            .map_err(|error| module_error(name, &error))
    }

    /// Compiles every bundled module into the cache, so that no later run has to, and each build from
    /// [`Self::load_python`] that is still in use. Fails if the cache cannot be written.
    ///
    /// # Cancel safety
    /// The module that is being compiled is finished and cached; the rest are not started.
    pub async fn precompile(&self) -> Result<()> {
        let pythons: Vec<_> = self.0.pythons.lock().iter().filter_map(Weak::upgrade).collect();
        let bundled = self.0.packages.iter().map(|package| (package.name.as_str(), &package.module));
        let modules: Vec<_> = bundled.chain(pythons.iter().map(|module| (PYTHON, module))).collect();
        for (name, module) in modules {
            if !module.compile().await.map_err(|error| module_error(name, &error))? {
                let path = self.0.engine.cache().folders().first().cloned().unwrap_or_default();
                let cause = std::io::Error::other("not a writable folder that only its owner can write to");
                return Err(Error::HostFile { path, cause });
            }
        }
        Ok(())
    }

    /// Holds the guests of every runtime still until the guard is dropped.
    ///
    /// A guest's trap is caught as SIGSEGV, SIGILL or SIGFPE. If you change the handler of one of those, Wentle puts
    /// its own back in front, and passes on whatever no guest caused. For guests that are running just then, that
    /// takes a tick of a millisecond. Make the change under this guard to leave no gap at all.
    #[must_use]
    pub fn pause_guests() -> impl Send {
        Scheduler::pause_all()
    }

    /// Waits until the shell is compiled.
    pub(crate) async fn prepare_shell(&self) -> Result<()> {
        let Some(shell) = self.0.packages.iter().find(|package| package.name == "shell") else {
            return Ok(());
        };
        shell.module.compile().await.map(drop).map_err(|error| module_error(&shell.name, &error))
    }

    /// The system with another package in the bundled Python's place. With none, `python3` is the command that starts
    /// a user's build.
    pub(crate) fn system_with_python(&self, python: Option<&Package>) -> System {
        let others = self.0.packages.iter().filter(|package| package.name != PYTHON);
        System::of(others.chain(python), &self.0.reactor)
    }
}

impl fmt::Debug for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Runtime").field("cache", self.0.engine.cache()).finish_non_exhaustive()
    }
}

pub(crate) fn module_error(name: &str, error: &ModuleError) -> Error {
    Error::Module { name: name.into(), reason: error.to_string() }
}

/// A wasip1 program, from [`Runtime::load_wasm`].
#[derive(Clone)]
pub struct WasmCommand(pub(crate) Arc<Module>);

/// A step in compiling a module to native code, which takes seconds and happens once for each cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Compilation<'a> {
    /// Compiling the module with this name has begun.
    Started(&'a str),
    /// It has ended.
    Finished(&'a str),
}

type Observer = Box<dyn Fn(Compilation) + Send + Sync>;

/// Configures a [`Runtime`].
#[derive(Default)]
#[must_use]
pub struct RuntimeBuilder {
    threads: Option<usize>,
    cache_dir: Option<PathBuf>,
    on_compile: Option<Observer>,
}

impl RuntimeBuilder {
    /// How many threads run guests. The default is the number of cores.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Where compiled modules are kept. The default is `$WENTLE_CACHE_DIR`, or else `wentle` in the user's cache
    /// folder, or else a private temporary folder. A folder that other users can write to is not used.
    pub fn cache_dir(self, folder: impl Into<PathBuf>) -> Self {
        Self { cache_dir: Some(folder.into()), ..self }
    }

    /// Calls `observer`, on another thread, as modules are compiled.
    pub fn on_compile(self, observer: impl Fn(Compilation) + Send + Sync + 'static) -> Self {
        Self { on_compile: Some(Box::new(observer)), ..self }
    }

    /// Starts the runtime. Nothing is compiled yet.
    pub fn build(self) -> Result<Runtime> {
        let cache = match self.cache_dir {
            Some(folder) => Cache::new(vec![std::path::absolute(folder)?]),
            None => Cache::for_user(),
        };
        let observer = move |progress: Progress| match (&self.on_compile, progress) {
            (Some(observer), Progress::Compiling(name)) => observer(Compilation::Started(name)),
            (Some(observer), Progress::Compiled(name)) => observer(Compilation::Finished(name)),
            (None, _) => {}
        };
        let engine = Engine::new(cache, Box::new(observer));

        let mut packages = Vec::new();
        for Bundled { name, wasm, manifest, files } in Bundled::all()? {
            let mut lines = manifest.lines();
            let module = Module::bundled(&engine, &name, wasm, lines.next().unwrap_or_default());
            let damaged = || Error::Module { name: name.to_string(), reason: "its files are no pack".into() };
            let files = files.map(|bytes| Pack::new(bytes).ok_or_else(damaged)).transpose()?;
            let commands = lines.map(String::from).collect();
            packages.push(Package { name: name.into_owned(), module, commands, files });
        }
        // Its `python3` takes the place of the one that starts a user's build.
        packages.sort_by_key(|package| package.name == PYTHON);

        let threads =
            self.threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
        let ticked = engine.clone();
        let scheduler = traps::unblocked(|| Scheduler::new(threads, move || ticked.tick(), traps::reclaim))?;
        let reactor = Arc::default();
        Ok(Runtime(Arc::new(Shared {
            engine,
            scheduler,
            system: System::of(&packages, &reactor),
            surveys: Surveys::default(),
            packages,
            pythons: Mutex::default(),
            reactor,
        })))
    }
}
