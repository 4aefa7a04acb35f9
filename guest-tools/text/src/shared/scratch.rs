//! Temporary files, for input that does not fit in memory.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use command::{Context, Result, quote};

/// Creates a file that has no name, so that it goes away however the process ends.
pub fn create(directory: Option<&Path>) -> Result<File> {
    let default = std::env::var_os("TMPDIR").filter(|path| !path.is_empty()).unwrap_or_else(|| "/tmp".into());
    let directory = directory.unwrap_or(default.as_ref());
    let path = directory.join(format!("{}{:x}", command::program_name(), random()));
    let created = File::options().read(true).write(true).create_new(true).mode(0o600).open(&path);
    created
        .and_then(|file| fs::remove_file(&path).map(|()| file))
        .context(|| format!("cannot create temporary file in {}", quote::always(directory)))
}

/// A number that differs from call to call and from process to process.
pub fn random() -> u64 {
    RandomState::new().hash_one(())
}
