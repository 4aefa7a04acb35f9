//! Incremental archives, in GNU's formats.
//!
//! Each folder's member lists the folder's contents, so that unpacking can remove what has gone. A snapshot file keeps
//! those lists from one run to the next, with each folder's inode so that a renamed one need not be packed again.

mod plan;
mod renames;
mod restore;
mod snapshot;

pub use plan::{Folder, Plan};
pub use restore::{purge, rename};

/// The marks before the names in a folder's list.
mod mark {
    /// A file that is in this archive.
    pub const PACKED: u8 = b'Y';
    /// One that is not.
    pub const SKIPPED: u8 = b'N';
    pub const FOLDER: u8 = b'D';
    /// The old name of a folder, and then its new one. An empty name is that of the temporary folder.
    pub const FROM: u8 = b'R';
    pub const TO: u8 = b'T';
    /// Where to make the temporary folder.
    pub const TEMPORARY: u8 = b'X';
}

/// A mark and a name.
pub type Item = (u8, Vec<u8>);

/// Each item ends with NUL, and so does the list.
fn encode(items: &[Item]) -> Vec<u8> {
    items.iter().flat_map(|(mark, name)| [&[*mark], &name[..], b"\0"].concat()).chain([0]).collect()
}

fn decode(list: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    list.split(|&byte| byte == 0).map_while(|item| item.split_first().map(|(mark, name)| (*mark, name)))
}
