//! `packed-refs`: many references in one file, each of which a loose one overrides.

use std::collections::{BTreeMap, HashSet};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::rc::Rc;

use super::{Expect, Refs, Target};
use crate::files::{self, Lock};
use crate::{BString, ByteSlice, ObjectId, Repo, Result, fatal};

const HEADER: &[u8] = b"# pack-refs with: peeled fully-peeled sorted \n";

pub type Packed = BTreeMap<BString, ObjectId>;

/// Tells one version of the file from another.
pub type Stamp = Option<(u64, u64, i64, i64)>;

impl Refs {
    fn packed_path(&self) -> PathBuf {
        self.common_dir.join("packed-refs")
    }

    fn stamp(&self) -> Stamp {
        let found = self.packed_path().metadata().ok()?;
        Some((found.ino(), found.len(), found.mtime(), found.mtime_nsec()))
    }

    /// Forgets what has been read, if another process has replaced the file since.
    pub(super) fn revalidate(&self) {
        self.packed.borrow_mut().take_if(|(stamp, _)| *stamp != self.stamp());
    }

    pub(super) fn packed(&self) -> Result<Rc<Packed>> {
        if let Some((_, packed)) = &*self.packed.borrow() {
            return Ok(Rc::clone(packed));
        }
        let (stamp, text) = (self.stamp(), files::read(&self.packed_path())?.unwrap_or_default());
        if let Some(open) = text.lines().next_back().filter(|_| !text.ends_with(b"\n")) {
            return Err(fatal!("unterminated line in .git/packed-refs: {}", open.as_bstr()));
        }
        let lines = text.lines().filter(|line| !matches!(line, [] | [b'#' | b'^', ..]));
        let entries = lines.map(|line| {
            let entry = line
                .split_once_str(" ")
                .and_then(|(id, name)| Some((name.into(), ObjectId::from_hex(id).ok()?)));
            entry.ok_or_else(|| fatal!("unexpected line in .git/packed-refs: {}", line.as_bstr()))
        });
        let packed = Rc::new(entries.collect::<Result<Packed>>()?);
        self.packed.replace(Some((stamp, Rc::clone(&packed))));
        Ok(packed)
    }

    /// Takes those of `names` that are there out of the file.
    pub(super) fn unpack(&self, names: &HashSet<&[u8]>) -> Result<()> {
        if names.is_empty() {
            return Ok(());
        }
        let packed = self.packed()?;
        if !names.iter().any(|name| packed.contains_key(name.as_bstr())) {
            return Ok(());
        }
        let lock = Lock::take(&self.packed_path())?;
        let text = files::read(&self.packed_path())?.unwrap_or_default();
        let mut dropping = false;
        let kept = text.lines_with_terminator().filter(|line| {
            // A line with `^` gives the commit of the tag above it.
            if !line.starts_with(b"^") {
                dropping =
                    line.trim_ascii_end().split_once_str(" ").is_some_and(|(_, name)| names.contains(name));
            }
            !dropping
        });
        self.packed.take();
        lock.commit(&bstr::concat(kept))
    }
}

impl Repo {
    /// Puts `new` straight into `packed-refs`, with no logs. It is for a repository that has no references yet.
    pub fn add_packed_refs(&self, new: impl IntoIterator<Item = (BString, ObjectId)>) -> Result<()> {
        let packed = Packed::from_iter(new);
        if packed.is_empty() {
            Ok(())
        } else {
            self.write_packed(Lock::take(&self.refs.packed_path())?, packed)
        }
    }

    fn write_packed(&self, lock: Lock, packed: Packed) -> Result<()> {
        let mut text = HEADER.to_vec();
        for (name, id) in packed {
            text.extend([format!("{id} ").as_bytes(), &name, b"\n"].concat());
            if let Some((peeled, _)) = self.objects.peel_tags(id).ok().filter(|(peeled, _)| *peeled != id) {
                text.extend(format!("^{peeled}\n").bytes());
            }
        }
        self.refs.packed.take();
        lock.commit(&text)
    }

    /// Copies the loose references that are `wanted` into `packed-refs`. If it `prunes`, their files then go.
    pub fn pack_refs(&self, wanted: impl Fn(&[u8]) -> bool, prunes: bool) -> Result<()> {
        let refs = &self.refs;
        let lock = Lock::take(&refs.packed_path())?;
        refs.revalidate();
        let (mut packed, mut moved) = (Packed::clone(&*refs.packed()?), Vec::new());
        for (name, id) in refs.list("refs/")? {
            if !super::is_private(&name)
                && wanted(&name)
                && refs.path(&name).is_file()
                && refs.read(&name)? == Some(Target::Direct(id))
                && self.objects.contains(id)?
            {
                packed.insert(name.clone(), id);
                moved.push((name, id));
            }
        }
        self.write_packed(lock, packed)?;
        for (name, id) in moved.into_iter().filter(|_| prunes) {
            // One that another process is moving stays loose.
            if let Ok((lock, _)) = refs.lock(&name, Expect::Value(Some(id))) {
                files::remove(&refs.path(&name))?;
                drop(lock);
                refs.prune_directories(&name);
            }
        }
        Ok(())
    }
}
