//! Attaching host folders to the tree, and concealing parts of them.

use std::path::Path;
use std::sync::Arc;

use wentle_abi::{Credentials, Errno};

use crate::host::{Folder, Histories, HostMount, HostNode};
use crate::memory::{Layer, MemoryNode};
use crate::{GlobError, HiddenHistory, HostDir, Node, Result, Surveyor, Vfs, path};

/// What a sandbox may do to a host folder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MountMode {
    /// Read it.
    #[default]
    ReadOnly,
    /// Change it.
    ReadWrite,
    /// Change a private view of it. The changes are kept in memory until they are applied.
    CopyOnWrite,
}

/// Where [`Vfs::fork_beside_originals`] shows a host folder without a sandbox's changes.
#[derive(Clone, Debug)]
pub struct Original {
    /// The `cow` mount that lies over it.
    pub view: Vec<u8>,
    /// The folder itself.
    pub path: Vec<u8>,
}

pub(crate) struct Mount {
    /// Absolute and free of links. It stays true, as nothing above a mount can be renamed.
    pub(crate) guest_path: Vec<u8>,
    /// The directory that the mount covers.
    pub(crate) point: Node,
    pub(crate) root: Node,
}

impl Mount {
    /// This mount of `original` for `fork`, which already has the mounts that came before it.
    pub(crate) fn fork(&self, original: &Vfs, fork: &Vfs) -> Self {
        let holder = original.mounts.iter().position(|mount| mount.root.shares_mount_with(&self.point));
        let holder = holder.map_or(&fork.root, |index| &fork.mounts[index].root);
        let point = self.point.ops().twin_under(holder).expect("a fork's mounts are of the original's kinds");
        Self { guest_path: self.guest_path.clone(), point, root: self.root.ops().fork(&fork.quota) }
    }

    /// The mount, if it is an `ro` or `rw` one.
    pub(crate) fn as_host(&self) -> Option<&HostMount> {
        Some(&self.root.downcast::<HostNode>().ok()?.mount)
    }

    pub(crate) fn as_view(&self) -> Option<View<'_>> {
        let layer = &*self.root.downcast::<MemoryNode>().ok()?.layer;
        Some(View { guest_path: &self.guest_path, folder: layer.folder.as_ref()?, layer })
    }
}

/// A `cow` mount.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub(crate) guest_path: &'a [u8],
    pub(crate) folder: &'a Folder,
    pub(crate) layer: &'a Layer,
}

impl Vfs {
    /// Sets whom the files in mounts appear to belong to, which is otherwise `user`. Call it before the first mount.
    pub fn set_mount_owner(&mut self, owner: Credentials) {
        self.mount_owner = owner;
    }

    /// Shows `dir` at `guest_path`, making that directory and its parents if they are missing.
    ///
    /// Fails with `EBUSY` for `/`, with `EROFS` if a directory would have to be made in a read-only mount,
    /// and with `EACCES` if `dir` is [denied](Self::deny).
    pub fn mount(&mut self, guest_path: &[u8], dir: &HostDir, mode: MountMode) -> Result<()> {
        let point = self.make_mount_point(guest_path)?;
        if point.is_same_dir(&self.root) {
            return Err(Errno::EBUSY);
        }
        let guest_path = self.path_of(&point)?;
        let filter = self.rules.filter_for(dir, &guest_path, mode == MountMode::CopyOnWrite);
        if filter.conceals_everything() {
            return Err(Errno::EACCES);
        }
        let folder = Folder::new(dir.clone(), filter, self.mount_owner, &self.quota);
        let root = match mode {
            MountMode::ReadOnly => HostMount::new(&folder, &guest_path, false).root(),
            MountMode::ReadWrite => {
                let mount = HostMount::new(&folder, &guest_path, true);
                if let Some(owners) = self.take_saved_owners(&guest_path) {
                    *mount.owners.lock() = owners;
                }
                mount.root()
            }
            MountMode::CopyOnWrite => {
                Layer::over(&folder, self.mounts.len(), self.take_saved_view(&guest_path))?.root()
            }
        };
        self.mounts.push(Mount { guest_path, point, root });
        if self.rules.histories.is_some() {
            self.refresh_filters();
        }
        Ok(())
    }

    /// A [fork](Self::fork) of the mounts alone, over the image, so that no program in it is the sandbox's work. The folder
    /// under each `cow` mount is also at a path of its own, read-only and with the same things concealed.
    pub fn fork_beside_originals(&self, disk_limit: u64) -> Result<(Self, Vec<Original>)> {
        let (mut fork, mut originals) = (Self::new(&self.image, disk_limit), Vec::new());
        (fork.rules, fork.mount_owner) = (self.rules.clone(), self.mount_owner);
        let names = self.names.lock();
        let roots = Vec::from_iter(self.mounts.iter().map(|mount| mount.root.ops().fork(&fork.quota)));
        drop(names);
        for (Mount { guest_path, .. }, root) in self.mounts.iter().zip(roots) {
            let point = fork.make_mount_point(guest_path)?;
            fork.mounts.push(Mount { guest_path: guest_path.clone(), point, root });
        }
        for view in self.views() {
            let guest_path = format!("/.originals/{}", originals.len()).into_bytes();
            let (point, folder) = (fork.make_mount_point(&guest_path)?, view.folder.fork(&fork.quota));
            let root = HostMount::new(&folder, &guest_path, false).root();
            originals.push(Original { view: view.guest_path.to_vec(), path: guest_path.clone() });
            fork.mounts.push(Mount { guest_path, point, root });
        }
        Ok((fork, originals))
    }

    /// Where the mounts are, in the order in which they were made, and whether each can be changed.
    pub fn mount_points(&self) -> impl Iterator<Item = (&[u8], bool)> {
        self.mounts.iter().map(|mount| (&*mount.guest_path, mount.root.ops().is_writable()))
    }

    /// The most bytes that may be added to the tree.
    pub fn disk_limit(&self) -> u64 {
        self.quota.limit()
    }

    fn make_mount_point(&self, guest_path: &[u8]) -> Result<Node> {
        if guest_path.is_empty() {
            return Err(Errno::ENOENT);
        }
        let mut dir = self.root();
        for name in path::components(guest_path) {
            if matches!(self.as_root().find(&dir, name, false), Err(Errno::ENOENT)) {
                dir.check_writable()?;
                dir.ops().create_mount_point(name)?;
            }
            dir = self.as_root().find(&dir, name, true)?.node;
            if !dir.is_dir() {
                return Err(Errno::ENOTDIR);
            }
        }
        Ok(dir)
    }

    /// Conceals the host files that match `glob`, in present and future mounts.
    ///
    /// A glob without a slash matches a name at any depth. Any other matches a path from the top of a
    /// mount; if it starts with a slash, also a whole path in the sandbox or on the host.
    pub fn hide(&mut self, glob: &str) -> Result<(), GlobError> {
        self.rules.hide(glob)?;
        self.refresh_filters();
        Ok(())
    }

    /// As [`Self::hide`], but only in `cow` mounts, and for files that are no secret: history may hold them.
    pub fn exclude_from_views(&mut self, glob: &str) -> Result<(), GlobError> {
        self.rules.exclude_from_views(glob)?;
        self.refresh_filters();
        Ok(())
    }

    /// Puts a host folder out of reach of present and future mounts, whether or not it exists yet.
    /// The folders and links that lead to it cannot be moved, removed or replaced.
    ///
    /// This touches the host only if there is a mount.
    pub fn deny(&mut self, host_path: &Path) {
        self.rules.deny(host_path);
        self.refresh_filters();
    }

    /// Conceals each git repository that holds a copy of a [hidden](Self::hide) file, in present and future mounts.
    /// This examines those at the top of the present mounts, and blocks meanwhile. Any other is examined by the first
    /// call that comes upon it.
    pub fn hide_history(&mut self, surveyor: Arc<dyn Surveyor>) {
        self.rules.histories = Some(Histories::new(surveyor, &self.rules, &self.mounts));
        self.refresh_filters();
        if let Some(histories) = &self.rules.histories {
            histories.examine_tops();
        }
    }

    /// The repositories that have been concealed so far.
    pub fn hidden_histories(&self) -> Vec<HiddenHistory> {
        self.rules.histories.as_ref().map(|histories| histories.hidden()).unwrap_or_default()
    }

    fn refresh_filters(&mut self) {
        if let Some(old) = self.rules.histories.take() {
            self.rules.histories = Some(Histories::new(old.surveyor(), &self.rules, &self.mounts));
        }
        for mount in &self.mounts {
            let Some(folder) = mount.root.ops().folder() else { continue };
            folder.set_filter(self.rules.filter_for(
                folder.dir(),
                &mount.guest_path,
                mount.as_view().is_some(),
            ));
        }
    }

    /// Counts what the `rw` mount at `guest_path` already holds against the disk limit, for a folder that
    /// outlives its sandboxes. Without this only growth counts. Reads the whole tree.
    pub fn count_existing(&self, guest_path: &[u8]) -> Result<()> {
        match self.as_root().find(&self.root, guest_path, true)?.node.downcast::<HostNode>() {
            Ok(node) if node.mount.writable => node.mount.count_existing(),
            _ => Err(Errno::EINVAL),
        }
    }

    /// The root of the mount that covers `dir`, if one does.
    pub(crate) fn mounted_on(&self, dir: &Node) -> Option<&Node> {
        let mut top = None;
        for mount in &self.mounts {
            if mount.point.is_same_dir(top.unwrap_or(dir)) {
                top = Some(&mount.root);
            }
        }
        top
    }

    /// The directory that holds `dir`, and its name there. This leaves a mount through the directory that it covers.
    pub(crate) fn parent_of(&self, dir: &Node) -> Result<Option<(Node, Vec<u8>)>> {
        let mut dir = dir;
        loop {
            if let Some(parent) = dir.ops().parent()? {
                return Ok(Some(parent));
            }
            match self.mounts.iter().find(|mount| mount.root.shares_mount_with(dir)) {
                Some(mount) => dir = &mount.point,
                None => return Ok(None),
            }
        }
    }

    /// Directories such as `/proc` count, as they do on Linux.
    pub(crate) fn is_mount_point(&self, dir: &Node) -> bool {
        self.mounted_on(dir).is_some() || self.has_synthetic_entries(dir)
    }

    pub(crate) fn holds_mount_point(&self, dir: &Node) -> bool {
        let mut points =
            self.mounts.iter().map(|it| &it.point).chain(self.synthetic.iter().map(|it| &it.point));
        self.is_mount_point(dir) || points.any(|point| point.is_within(dir))
    }
}
