//! Builds the libc shim, and says how to link it.

use std::path::Path;
use std::process::Command;

use crate::error::{Error, Result};
use crate::{TARGET, files, toolchain};

/// Completes and runs a `cargo build` in the shim's folder. Returns the arguments that link the result.
pub fn build(mut cargo: Command, folder: &Path) -> Result<Vec<String>> {
    cargo.args(["--quiet", "--profile", "lto", "--target", TARGET]).env("CARGO_TARGET_DIR", folder);
    toolchain::run(&mut cargo, "build the libc shim")?;
    let built = folder.join(TARGET).join("lto/libwentle_libc.a");
    let archive = files::read(&built)?;

    // Cargo does not watch files named in linker arguments, but it relinks when the name changes.
    let named = folder.join(format!("libc-{}.a", files::short_hash(&archive)));
    if !named.exists() {
        files::write(&named, &archive)?;
    }
    let wrapped =
        wrapped_symbols(&archive).ok_or_else(|| Error::invalid(&built, "it has no symbol index"))?;
    let wraps = wrapped.iter().map(|symbol| format!("--wrap={symbol}"));
    Ok(wraps.chain([named.display().to_string()]).collect())
}

/// Each `NAME` for which an archive defines `__wrap_NAME`.
fn wrapped_symbols(archive: &[u8]) -> Option<Vec<&str>> {
    // The first member is the index: a count, that many offsets, and that many names.
    const HEADER_LEN: usize = 59;
    let (count, rest) = archive.strip_prefix(b"!<arch>\n/")?.get(HEADER_LEN..)?.split_first_chunk()?;
    let count = u32::from_be_bytes(*count) as usize;
    let names = rest.get(count * 4..)?.split(|byte| *byte == 0).take(count);
    Some(names.filter_map(|name| str::from_utf8(name.strip_prefix(b"__wrap_")?).ok()).collect())
}
