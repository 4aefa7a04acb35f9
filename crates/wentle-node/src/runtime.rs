//! The runtime, and the programs that are loaded into it.

use std::path::PathBuf;

use napi::bindgen_prelude::Uint8Array;
use napi_derive::napi;

use crate::operation::{Operation, blocking};

#[napi]
pub struct Runtime(pub(crate) wentle::Runtime);

#[napi]
pub struct WasmCommand(pub(crate) wentle::WasmCommand);

#[napi]
pub struct PythonBuild(pub(crate) wentle::Python);

#[napi]
pub fn start_runtime(threads: Option<u32>, cache_dir: Option<PathBuf>) -> Operation {
    let mut builder =
        cache_dir.into_iter().fold(wentle::Runtime::builder(), wentle::RuntimeBuilder::cache_dir);
    if let Some(threads) = threads {
        builder = builder.threads(threads as usize);
    }
    Operation::new(async { blocking(|| Ok(builder.build()?)).await.map(Runtime) })
}

#[napi]
impl Runtime {
    #[napi]
    pub fn precompile(&self) -> Operation {
        let runtime = self.0.clone();
        // Checking what the cache has reads all of it.
        Operation::new(blocking(move || Ok(futures::executor::block_on(runtime.precompile())?)))
    }

    #[napi]
    pub fn load_python(&self, build: PathBuf) -> Operation {
        let runtime = self.0.clone();
        Operation::new(async { blocking(move || Ok(runtime.load_python(build)?)).await.map(PythonBuild) })
    }

    #[napi]
    pub fn load_wasm(&self, name: String, wasm: Uint8Array) -> Operation {
        let (runtime, wasm) = (self.0.clone(), wasm.to_vec());
        Operation::new(async { blocking(move || Ok(runtime.load_wasm(&name, wasm)?)).await.map(WasmCommand) })
    }
}
