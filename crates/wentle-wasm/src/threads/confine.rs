//! The two instructions that would escape the limits in a shared memory.
//!
//! `memory.grow` tells no limiter, and `memory.atomic.wait` blocks the worker, where no kill reaches it.

use wasmparser::{Operator, Parser, Payload};

use crate::ModuleError;
use crate::layout::Layout;

/// The encoding of `unreachable`.
const TRAP: u8 = 0;

/// A copy of a threaded module that has neither instruction.
///
/// The linker's start function waits if another instance is still filling in the memory. No instance starts that early
/// unless the guest has tampered with the flag, so that wait becomes a trap. Any other use is refused.
pub(crate) fn confine(wasm: &[u8], layout: &Layout) -> Result<Vec<u8>, ModuleError> {
    let (mut confined, mut start, mut index) = (wasm.to_vec(), None, layout.imports.len());
    for payload in Parser::new(0).parse_all(wasm) {
        match payload? {
            Payload::StartSection { func, .. } => start = Some(func as usize),
            Payload::CodeSectionEntry(body) => {
                let mut code = body.get_operators_reader()?;
                while !code.eof() {
                    match code.read_with_offset()? {
                        (Operator::MemoryGrow { .. }, _) => {
                            return Err(ModuleError::Threads("uses `memory.grow` on a shared memory"));
                        }
                        (Operator::MemoryAtomicWait32 { .. }, offset) if start == Some(index) => {
                            confined[offset..code.original_position()].fill(TRAP);
                        }
                        (Operator::MemoryAtomicWait32 { .. } | Operator::MemoryAtomicWait64 { .. }, _) => {
                            return Err(ModuleError::Threads("uses `memory.atomic.wait`"));
                        }
                        _ => {}
                    }
                }
                index += 1;
            }
            _ => {}
        }
    }
    Ok(confined)
}
