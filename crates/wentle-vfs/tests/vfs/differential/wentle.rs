//! The operations, carried out by a [`Vfs`].

use wentle_abi::Errno;
use wentle_abi::fs::{OpenFlags, Stat};
use wentle_vfs::{File, Lookup, Node, Opened, Result, Vfs};

use super::operation::{At, Operation, SLOTS};
use super::{Reply, describe};
use crate::support::Paths;

pub struct Wentle {
    pub vfs: Vfs,
    umask: u32,
    dirs: [Node; SLOTS],
    files: [Option<File>; SLOTS],
}

fn reply(stat: Stat) -> Reply {
    describe(stat.mode, stat.size, stat.nlink)
}

impl Wentle {
    pub fn new(vfs: Vfs, top: Node, umask: u32) -> Self {
        Self { vfs, umask, dirs: std::array::from_fn(|_| top.clone()), files: Default::default() }
    }

    pub fn run(&mut self, operation: &Operation) -> Result<Reply, String> {
        self.call(operation).map_err(|errno| errno.to_string())
    }

    fn file(&self, slot: usize) -> Result<&File> {
        self.files[slot].as_ref().ok_or(Errno::EBADF)
    }

    fn node(&self, At(dir, path): &At, follow: bool) -> Result<Node> {
        let Lookup::Node(node) = self.vfs.user().lookup(&self.dirs[*dir], path.as_bytes(), follow)? else {
            unreachable!()
        };
        Ok(node)
    }

    fn open_dir(&self, At(dir, path): &At) -> Result<Node> {
        let opened = self.vfs.user().open(
            &self.dirs[*dir],
            path.as_bytes(),
            OpenFlags::READ | OpenFlags::DIRECTORY,
            0,
        )?;
        let Opened::Dir(dir) = opened else { unreachable!() };
        Ok(dir)
    }

    /// In batches of two, to exercise their seams.
    fn list(&self, dir: &Node) -> Result<Vec<String>> {
        let mut names: Vec<String> = Vec::new();
        loop {
            let batch = self.vfs.read_dir(dir, names.last().map(String::as_bytes), 2)?;
            names.extend(batch.iter().map(|entry| String::from_utf8_lossy(&entry.name).into_owned()));
            if batch.len() < 2 {
                return Ok(names);
            }
        }
    }

    fn call(&mut self, operation: &Operation) -> Result<Reply> {
        let Self { vfs, dirs, umask, .. } = &*self;
        match operation {
            Operation::Open { slot, at: At(dir, path), flags, mode } => {
                if let Opened::File(file) =
                    vfs.user().open(&dirs[*dir], path.as_bytes(), *flags, mode & !umask)?
                {
                    self.files[*slot] = Some(file);
                }
            }
            Operation::OpenDir { slot, at } => self.dirs[*slot] = self.open_dir(at)?,
            Operation::Read { slot, offset, len } => {
                let mut bytes = vec![0xaa; *len];
                let count = self.file(*slot)?.read_at(&mut bytes, *offset)?;
                return Ok(Reply::Bytes(bytes[..count].to_vec()));
            }
            Operation::Write { slot, offset, byte, len } => {
                let (file, bytes) = (self.file(*slot)?, vec![*byte; *len]);
                return Ok(Reply::Count(match offset {
                    Some(offset) => file.write_at(&bytes, *offset)?,
                    None => file.append(&bytes)?.0,
                }));
            }
            Operation::SetLen { slot, len } => self.file(*slot)?.set_len(*len)?,
            Operation::StatOpen { slot } => return self.file(*slot)?.stat().map(reply),
            Operation::Stat { at, follow } => return vfs.stat(&self.node(at, *follow)?).map(reply),
            Operation::Access(at, access) => vfs.user().access(&self.node(at, true)?, *access)?,
            Operation::Chmod(at, mode) => vfs.user().chmod(&self.node(at, true)?, *mode)?,
            Operation::List(at) => return self.list(&self.open_dir(at)?).map(Reply::Names),
            Operation::ReadLink(at) => return vfs.read_link(&self.node(at, false)?).map(Reply::Bytes),
            Operation::Mkdir(At(dir, path), mode) => {
                vfs.user().mkdir(&dirs[*dir], path.as_bytes(), mode & !umask)?
            }
            Operation::Mkfifo(At(dir, path), mode) => {
                vfs.user().mkfifo(&dirs[*dir], path.as_bytes(), mode & !umask)?
            }
            Operation::Symlink(target, At(dir, path)) => {
                vfs.user().symlink(target.as_bytes(), &dirs[*dir], path.as_bytes())?
            }
            Operation::Link(at, At(dir, path)) => {
                vfs.user().link(&self.node(at, false)?, &dirs[*dir], path.as_bytes())?
            }
            Operation::Unlink(At(dir, path)) => vfs.user().unlink(&dirs[*dir], path.as_bytes())?,
            Operation::Rmdir(At(dir, path)) => vfs.user().rmdir(&dirs[*dir], path.as_bytes())?,
            Operation::Rename(At(dir, path), At(new_dir, new_path)) => {
                vfs.user().rename(&dirs[*dir], path.as_bytes(), &dirs[*new_dir], new_path.as_bytes())?;
            }
        }
        Ok(Reply::Done)
    }
}
