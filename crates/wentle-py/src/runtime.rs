//! The runtime, and the programs that are loaded into it.

use std::path::PathBuf;

use pyo3::prelude::*;

use crate::error::Result;
use crate::operation::Operation;
use crate::ownership::{self, Local};

#[pyclass(frozen, module = "wentle._wentle")]
pub struct Runtime(pub Local<wentle::Runtime>);

#[pyclass(frozen, module = "wentle._wentle")]
pub struct WasmCommand(pub Local<wentle::WasmCommand>);

#[pyclass(frozen, module = "wentle._wentle")]
pub struct PythonBuild(pub Local<wentle::Python>);

#[pymethods]
impl Runtime {
    #[new]
    fn new(py: Python, threads: Option<usize>, cache_dir: Option<PathBuf>) -> Result<Self> {
        ownership::claim()?;
        let mut builder = wentle::Runtime::builder();
        if let Some(threads) = threads {
            builder = builder.threads(threads);
        }
        if let Some(folder) = cache_dir {
            builder = builder.cache_dir(folder);
        }
        Ok(Self(Local::new(py.detach(|| builder.build())?)))
    }

    /// Calls `change` while no guest runs.
    #[staticmethod]
    fn with_guests_paused<'py>(change: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        // The child of a fork has no guests, and may find their locks held.
        let _pause = ownership::claim().is_ok().then(|| change.py().detach(wentle::Runtime::pause_guests));
        change.call0()
    }

    fn precompile(&self) -> Result<Operation> {
        let runtime = self.0.get()?.clone();
        Ok(Operation::new(async move { Ok(runtime.precompile().await?) }))
    }

    fn load_python(&self, py: Python, build: PathBuf) -> Result<PythonBuild> {
        let runtime = self.0.get()?;
        Ok(PythonBuild(Local::new(py.detach(|| runtime.load_python(build))?)))
    }

    fn load_wasm(&self, py: Python, name: &str, wasm: Vec<u8>) -> Result<WasmCommand> {
        let runtime = self.0.get()?;
        Ok(WasmCommand(Local::new(py.detach(|| runtime.load_wasm(name, wasm))?)))
    }
}
