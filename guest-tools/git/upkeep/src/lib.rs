//! Keeping a repository small and sound.
//!
//! An object is removed only once another copy is on the disk, or once nothing that is kept leads to it and it is old.
//! So a kill at any point leaves a sound repository.

pub mod bundle;
pub mod count_objects;
pub mod fsck;
pub mod gc;
pub mod index_pack;
pub mod pack_objects;
pub mod prune;
pub mod prune_packed;
pub mod reflog;
pub mod repack;
mod roots;
pub mod show_index;
pub mod unpack_objects;
mod unreachable;
pub mod update_server_info;
pub mod verify_pack;

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::rc::Rc;

use git_pack::Packing;
use git_repo::{Args, ByteSlice, Error, Pack, Repo, Result, Substitutes, config};

/// Opens the repository, to see its objects as they are stored.
fn open() -> Result<Repo> {
    let mut repo = Repo::open()?;
    repo.objects.substitutes = Substitutes::default();
    Ok(repo)
}

/// The packs that are not borrowed.
fn own_packs(repo: &Repo) -> Result<Vec<Rc<Pack>>> {
    let directory = repo.objects.directory().join("pack");
    Ok(repo
        .objects
        .packs()?
        .iter()
        .filter(|pack| pack.path().parent() == Some(&directory))
        .cloned()
        .collect())
}

/// When the file `path` was last changed. One that has gone counts as new.
fn modified(path: &Path) -> i64 {
    path.symlink_metadata().map_or(i64::MAX, |found| found.mtime())
}

/// Acts on `flag` if it says how to make a pack, and returns whether it did.
fn take_packing_flag(packing: &mut Packing, flag: &str, args: &mut Args) -> Result<bool> {
    match flag {
        "--window" => packing.window = args.number::<i32>()?.max(0) as usize,
        "--depth" => packing.depth = args.number::<i32>()?.clamp(0, 4095) as usize,
        "--no-reuse-delta" => packing.reuses_deltas = false,
        "--no-reuse-object" => (packing.reuses_objects, packing.reuses_deltas) = (false, false),
        "--compression" => packing.set_compression(args.number()?)?,
        // There is one thread, and memory is bounded anyway.
        "--threads" | "--window-memory" => {
            let value = args.value()?;
            config::parse_integer(&value)
                .ok_or_else(|| Error::usage(format_args!("invalid number '{}'", value.as_bstr())))?;
        }
        // Bitmaps would only make some commands of another git faster.
        "-b" | "--write-bitmap-index" => {}
        "-q" | "--quiet" | "--progress" | "--no-progress" | "--no-write-bitmap-index" => {}
        _ => return Ok(false),
    }
    Ok(true)
}
