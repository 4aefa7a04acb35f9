//! Telling a path that is hidden from one that is missing, as git must before it records a deletion.

use wentle_abi::Errno;

use crate::{Node, Result, Vfs, path};

impl Vfs {
    /// Whether the rules conceal `path`, or a directory above it. The host is asked only which spellings
    /// it takes, not whether that is there. Links are not followed, and `..` gives `EINVAL`.
    pub fn is_hidden(&self, at: &Node, path: &[u8]) -> Result<bool> {
        if path::components(path).any(|name| name == b"..") {
            return Err(Errno::EINVAL);
        }
        let start = if path.starts_with(b"/") { Vec::new() } else { self.path_of(at)? };
        let names: Vec<_> =
            path::components(&start).chain(path::components(path)).filter(|name| *name != b".").collect();
        // A later mount covers an earlier one.
        let within = self.mounts.iter().rev().find_map(|mount| {
            let top: Vec<_> = path::components(&mount.guest_path).collect();
            Some((mount, names.strip_prefix(top.as_slice())?))
        });
        let Some((mount, names)) = within else { return Ok(false) };
        Ok(mount.root.ops().folder().is_some_and(|folder| folder.conceals_way_to(&names.join(&b'/'))))
    }
}
