//! What must be known of a module before it is compiled. Reading it skips the code.

use std::ops::Range;

use wasmparser::{BinaryReader, DataKind, DataSectionReader, ImportSectionReader, MemorySectionReader};
use wasmparser::{ExportSectionReader, Operator, Result, TypeRef};
use wentle_abi::process::{FORK_ENTRY, SHARED_MEMORY};

pub(crate) const PAGE: u64 = 64 << 10;

#[derive(Default)]
pub(crate) struct Layout {
    /// Each import's module and name, but for the shared memory.
    pub imports: Vec<(String, String)>,
    pub exports: Vec<String>,
    pub initial_memory: u64,
    /// In a threaded module, the most pages that the memory which it imports may have.
    pub shared_pages: Option<u64>,
    /// Whether it has a shared memory of its own, which could be neither charged nor given to a thread.
    pub defines_shared_memory: bool,
    /// Whether it has exceptions, as `longjmp` and C++ need. They live in a heap that the pool has no slot for.
    pub throws: bool,
    /// In a module that can fork, the read-only data, which the stack precedes and all that is writable follows.
    pub constants: Range<u32>,
}

impl Layout {
    pub fn read(wasm: &[u8]) -> Result<Self> {
        const IMPORTS: u8 = 2;
        const MEMORIES: u8 = 5;
        const EXPORTS: u8 = 7;
        const DATA: u8 = 11;
        const TAGS: u8 = 13;
        let (mut layout, mut module) = (Self::default(), BinaryReader::new(wasm, 0));
        let _magic_and_version = module.read_bytes(8)?;
        while !module.eof() {
            match (module.read_u8()?, module.read_reader()?) {
                (IMPORTS, section) => {
                    for import in ImportSectionReader::new(section)?.into_imports() {
                        let import = import?;
                        match import.ty {
                            TypeRef::Memory(memory)
                                if memory.shared && (import.module, import.name) == SHARED_MEMORY =>
                            {
                                layout.initial_memory = memory.initial.saturating_mul(PAGE);
                                layout.shared_pages = memory.maximum;
                            }
                            _ => layout.imports.push((import.module.into(), import.name.into())),
                        }
                    }
                }
                (MEMORIES, section) => {
                    if let Some(memory) = MemorySectionReader::new(section)?.into_iter().next().transpose()? {
                        layout.initial_memory = memory.initial.saturating_mul(PAGE);
                        layout.defines_shared_memory = memory.shared;
                    }
                }
                (EXPORTS, section) => {
                    for export in ExportSectionReader::new(section)? {
                        layout.exports.push(export?.name.into());
                    }
                }
                (DATA, section) if layout.exports(FORK_ENTRY) => {
                    if let Some(first) = DataSectionReader::new(section)?.into_iter().next().transpose()?
                        && let DataKind::Active { offset_expr, .. } = first.kind
                        && let Operator::I32Const { value } = offset_expr.get_operators_reader().read()?
                    {
                        layout.constants =
                            value as u32..(value as u32).saturating_add(first.data.len() as u32);
                    }
                }
                (TAGS, _) => layout.throws = true,
                _ => {}
            }
        }
        Ok(layout)
    }

    pub fn exports(&self, name: &str) -> bool {
        self.exports.iter().any(|export| export == name)
    }

    pub fn is_threaded(&self) -> bool {
        self.shared_pages.is_some()
    }

    pub fn is_reactor(&self) -> bool {
        !self.exports("_start") && self.exports("_initialize") && self.exports("run")
    }

    /// Whether it was linked with a stock libc, which finds files through a preopened directory.
    pub fn wants_preopen(&self) -> bool {
        self.imports.iter().any(|(_, name)| name == "fd_prestat_get")
    }
}
