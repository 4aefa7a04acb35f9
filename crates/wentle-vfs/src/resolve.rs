//! The one path resolver. Links and `..` are followed here, in the sandbox's tree, and never by the host.
//!
//! Asking the host about each component would cost three system calls apiece. So a first, hopeful walk
//! presumes that the inner components on a host mount are plain directories. The host confirms that in the
//! one call that looks at the last, as it refuses to follow links. If it objects, a careful walk follows.

use wentle_abi::fs::{Access, FileType, NAME_MAX, PATH_MAX, Stat};
use wentle_abi::{Credentials, Errno};

use crate::node::Found;
use crate::{Node, Result, UserVfs, Vfs, access, path};

/// Linux's limit on the links followed for one path.
pub(crate) const MAX_LINKS: u32 = 40;

/// Where a path leads.
#[derive(Clone, Debug)]
pub enum Lookup {
    /// To a file, directory or link.
    Node(Node),
    /// To an entry of `/dev/fd`, which only the kernel can resolve.
    Descriptor(FdEntry),
}

/// An entry of `/dev/fd` or of `/proc/PID/fd`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FdEntry {
    /// Whose descriptor it is, or 0 for the caller's.
    pub process: u32,
    /// Its number, which need not be open.
    pub fd: u32,
}

pub(crate) enum Target {
    Found(Found),
    Descriptor(FdEntry),
}

/// The place that a path names, whether or not anything is there.
pub(crate) struct Place<'p> {
    vfs: &'p Vfs,
    pub(crate) dir: Found,
    /// May be `.` or `..`, and is empty for `/`.
    pub(crate) name: &'p [u8],
    pub(crate) trailing_slash: bool,
}

impl Place<'_> {
    pub(crate) fn has_plain_name(&self) -> bool {
        !matches!(self.name, b"" | b"." | b"..")
    }

    /// What is there, without following a link or entering a mount.
    pub(crate) fn entry(&self) -> Result<Option<Found>> {
        check_name(self.name)?;
        self.vfs.child(&self.dir.node, self.name)
    }
}

/// A directory on the way, not yet examined if the walk is hopeful.
enum Waypoint {
    Examined(Found),
    Presumed(Node),
}

impl Waypoint {
    fn node(&self) -> &Node {
        match self {
            Self::Examined(Found { node, .. }) | Self::Presumed(node) => node,
        }
    }

    fn examine(self) -> Result<Found> {
        let dir = match self {
            Self::Examined(found) => found,
            Self::Presumed(node) => Found { stat: node.stat()?, node },
        };
        if dir.stat.file_type() == FileType::Directory { Ok(dir) } else { Err(Errno::ENOTDIR) }
    }

    fn check_search(&self, user: Credentials) -> Result<()> {
        match self {
            Self::Examined(dir) => check_search(user, &dir.stat),
            Self::Presumed(_) => Ok(()),
        }
    }
}

struct Walk<'v> {
    vfs: UserVfs<'v>,
    links: u32,
    hopeful: bool,
    has_presumed: bool,
}

impl Walk<'_> {
    fn arrive(&mut self, node: Node) -> Result<Waypoint> {
        if self.hopeful && node.ops().is_checked_by_host() {
            self.has_presumed = true;
            Ok(Waypoint::Presumed(node))
        } else {
            Ok(Waypoint::Examined(Found { stat: node.stat()?, node }))
        }
    }

    /// Walks to the directory that holds the last component, and returns both.
    fn reach_parent<'p>(&mut self, at: &Node, path: &'p [u8]) -> Result<(Waypoint, &'p [u8])> {
        let start = match path {
            [] => return Err(Errno::ENOENT),
            _ if path.len() >= PATH_MAX => return Err(Errno::ENAMETOOLONG),
            _ if path.contains(&0) => return Err(Errno::EINVAL),
            [b'/', ..] => &self.vfs.root,
            _ if at.is_dir() => at,
            _ => return Err(Errno::ENOTDIR),
        };
        // A mount could be anywhere on the way, so with mounts each step is looked at.
        let shortcut =
            if self.vfs.mounts.is_empty() { start.ops().descend(self.vfs.user, path) } else { None };
        let (mut dir, path) = match shortcut {
            Some((found, rest)) => (Waypoint::Examined(found), rest),
            None => (self.arrive(start.clone())?, path),
        };
        let mut names = path::components(path).peekable();
        while let Some(name) = names.next() {
            dir.check_search(self.vfs.user)?;
            if names.peek().is_none() {
                return Ok((dir, name));
            }
            dir = self.enter(dir, name)?;
        }
        Ok((dir, b""))
    }

    fn enter(&mut self, dir: Waypoint, name: &[u8]) -> Result<Waypoint> {
        if name == b"." {
            return Ok(dir);
        }
        if self.hopeful
            && name != b".."
            && let Some(child) =
                dir.node().ops().presumed_child(name).filter(|child| child.ops().is_checked_by_host())
        {
            self.has_presumed = true;
            return match self.vfs.mounted_on(&child) {
                Some(root) => self.arrive(root.clone()),
                None => Ok(Waypoint::Presumed(child)),
            };
        }
        let child = match self.step(dir, name, true)? {
            Step::Mount(root) => return self.arrive(root),
            Step::Target(Target::Found(found)) if found.node.is_dir() => found,
            Step::Target(_) => return Err(Errno::ENOTDIR),
        };
        Ok(Waypoint::Examined(child))
    }

    fn step(&mut self, dir: Waypoint, name: &[u8], follow: bool) -> Result<Step> {
        if matches!(name, b"" | b"." | b"..") {
            let dir = dir.examine()?;
            return match if name == b".." { self.vfs.parent_of(&dir.node)? } else { None } {
                Some((node, _)) => Ok(self.land_on(Found { stat: node.stat()?, node })),
                None => Ok(Step::Target(Target::Found(dir))),
            };
        }
        check_name(name)?;
        let Some(found) = self.vfs.child(dir.node(), name)? else {
            let entry = descriptor_named(dir.node(), name).ok_or(Errno::ENOENT)?;
            return Ok(Step::Target(Target::Descriptor(entry)));
        };
        if !follow || found.node.file_type() != FileType::Symlink {
            return Ok(self.land_on(found));
        }
        self.links += 1;
        if self.links > MAX_LINKS {
            return Err(Errno::ELOOP);
        }
        self.resolve(dir.node(), &found.node.ops().read_link()?, true).map(Step::Target)
    }

    fn land_on(&self, found: Found) -> Step {
        match self.vfs.mounted_on(&found.node) {
            Some(root) => Step::Mount(root.clone()),
            None => Step::Target(Target::Found(found)),
        }
    }

    fn resolve(&mut self, at: &Node, path: &[u8], follow: bool) -> Result<Target> {
        let must_be_dir = path.ends_with(b"/");
        let (dir, name) = self.reach_parent(at, path)?;
        match self.step(dir, name, follow || must_be_dir)? {
            Step::Mount(node) => Ok(Target::Found(Found { stat: node.stat()?, node })),
            Step::Target(Target::Found(found)) if must_be_dir && !found.node.is_dir() => Err(Errno::ENOTDIR),
            Step::Target(target) => Ok(target),
        }
    }
}

/// Where one component leads. The root of a mount is kept apart since it may not need examining.
enum Step {
    Target(Target),
    Mount(Node),
}

fn check_name(name: &[u8]) -> Result<()> {
    if name.len() <= NAME_MAX { Ok(()) } else { Err(Errno::ENAMETOOLONG) }
}

fn check_search(user: Credentials, dir: &Stat) -> Result<()> {
    access::check(user, dir, Access::EXECUTE)
}

/// The descriptor that `name` stands for, if `dir` is a folder of descriptors.
pub(crate) fn descriptor_named(dir: &Node, name: &[u8]) -> Option<FdEntry> {
    let fd = str::from_utf8(name).ok()?.parse().ok().filter(|fd: &u32| fd.to_string().as_bytes() == name)?;
    Some(FdEntry { process: dir.ops().descriptors_of()?, fd })
}

impl Vfs {
    /// The absolute path of a directory. Fails with `ENOENT` once it has been removed.
    pub fn path_of(&self, dir: &Node) -> Result<Vec<u8>> {
        if !dir.is_dir() {
            return Err(Errno::ENOTDIR);
        }
        if dir.stat().is_ok_and(|stat| stat.nlink == 0) {
            return Err(Errno::ENOENT);
        }
        let mut reversed = Vec::new();
        let mut dir = dir.clone();
        while let Some((parent, name)) = self.parent_of(&dir)? {
            reversed.extend(name.iter().rev());
            reversed.push(b'/');
            if reversed.len() >= PATH_MAX {
                return Err(Errno::ENAMETOOLONG);
            }
            dir = parent;
        }
        reversed.reverse();
        Ok(if reversed.is_empty() { b"/".to_vec() } else { reversed })
    }
}

impl UserVfs<'_> {
    /// Finds what `path` names, starting from `at` unless it is absolute. `follow` is about a final link.
    pub fn lookup(&self, at: &Node, path: &[u8], follow: bool) -> Result<Lookup> {
        Ok(self.lookup_stat(at, path, follow)?.0)
    }

    /// [`Self::lookup`] and, unless that leads to a descriptor, [`Vfs::stat`], for the price of the first.
    pub fn lookup_stat(&self, at: &Node, path: &[u8], follow: bool) -> Result<(Lookup, Option<Stat>)> {
        Ok(match self.resolve(at, path, follow)? {
            Target::Found(found) => (Lookup::Node(found.node), Some(found.stat)),
            Target::Descriptor(entry) => (Lookup::Descriptor(entry), None),
        })
    }

    /// The absolute path, free of links, of the entry to which `path` leads. That need not exist.
    pub fn real_path(&self, at: &Node, path: &[u8]) -> Result<Vec<u8>> {
        let (mut at, mut path) = (at.clone(), path.to_vec());
        for _ in 0..=MAX_LINKS {
            let place = self.place(&at, &path)?;
            let Some(link) = place.entry()?.filter(|found| found.node.file_type() == FileType::Symlink)
            else {
                let dir = self.path_of(&place.dir.node)?;
                return Ok([dir.strip_suffix(b"/").unwrap_or(&dir), place.name].join(&b'/'));
            };
            (at, path) = (place.dir.node, link.node.ops().read_link()?);
        }
        Err(Errno::ELOOP)
    }

    pub(crate) fn resolve(&self, at: &Node, path: &[u8], follow: bool) -> Result<Target> {
        self.walk(|walk| walk.resolve(at, path, follow))
    }

    /// Like [`Self::resolve`], for callers that have no descriptors.
    pub(crate) fn find(&self, at: &Node, path: &[u8], follow: bool) -> Result<Found> {
        match self.resolve(at, path, follow)? {
            Target::Found(found) => Ok(found),
            Target::Descriptor(_) => Err(Errno::EBADF),
        }
    }

    /// What `path` presumably names, if that is a host file from a fresh listing. Opening it will tell.
    pub(crate) fn listed_file(&self, at: &Node, path: &[u8]) -> Option<Node> {
        let mut walk = self.first_walk();
        if self.mounts.is_empty() || !walk.hopeful || path.ends_with(b"/") {
            return None;
        }
        let (dir, name) = walk.reach_parent(at, path).ok()?;
        dir.node().ops().listed_file(name)
    }

    pub(crate) fn place<'p>(&'p self, at: &Node, path: &'p [u8]) -> Result<Place<'p>> {
        self.walk(|walk| {
            let (dir, name) = walk.reach_parent(at, path)?;
            let dir = dir.examine()?;
            check_search(self.user, &dir.stat)?;
            Ok(Place { vfs: self.vfs, dir, name, trailing_slash: path.ends_with(b"/") })
        })
    }

    /// A shortcut for `lstat` of the entry `name` of the open `directory`, which takes the host one call rather than
    /// three. As on Linux, it follows the directory if the host moves that. It leaves subdirectories, which may be mount
    /// points, and all errors to the resolver.
    pub fn stat_entry(&self, directory: &Node, name: &[u8]) -> Option<Stat> {
        if !self.first_walk().hopeful || name.contains(&b'/') || matches!(name, b"" | b"." | b"..") {
            return None;
        }
        directory.ops().stat_entry(name).filter(|stat| stat.file_type() != FileType::Directory)
    }

    /// The host checks an owner's permissions, so it is hopeful only for a user who has those.
    fn first_walk(&self) -> Walk<'_> {
        let hopeful = self.user.is_root() || self.user.uid == self.mount_owner.uid;
        Walk { vfs: *self, links: 0, hopeful, has_presumed: false }
    }

    fn walk<T>(&self, route: impl Fn(&mut Walk) -> Result<T>) -> Result<T> {
        let mut walk = self.first_walk();
        match route(&mut walk) {
            // The host meets any link before the missing name, so `ENOENT` needs no second look.
            Err(errno) if walk.has_presumed && errno != Errno::ENOENT => {
                route(&mut Walk { links: 0, hopeful: false, ..walk })
            }
            outcome => outcome,
        }
    }
}
