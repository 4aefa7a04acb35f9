//! Listing what the object database holds.

use std::path::{Path, PathBuf};

use super::{Object, Objects, loose};
use crate::{Kind, ObjectId, Result, fatal, paths};

impl Objects {
    /// The objects in `file`, a loose object or a pack of this repository's, in the order that is quickest to read.
    pub fn stored_in(&self, file: &Path) -> Result<Vec<(ObjectId, Kind)>> {
        let missing = || fatal!("unable to read {}", file.display());
        if file.extension().is_some() {
            let packs = self.packs()?;
            let pack = packs.iter().find(|pack| pack.path().file_name() == file.file_name());
            return pack.ok_or_else(missing)?.inventory();
        }
        let (folder, rest) = paths::split(paths::bytes(file));
        let id = ObjectId::from_hex(&[paths::split(folder).1, rest].concat()).map_err(|_| missing())?;
        Ok(vec![(id, loose::header(file).map_err(|_| missing())?.0)])
    }

    /// The loose objects in `directory`, which is this repository's or an alternate, in order, with their files.
    pub fn loose_in(directory: &Path) -> Vec<(ObjectId, PathBuf)> {
        let folders = command::list_directory(directory).unwrap_or_default();
        let firsts = folders.iter().filter_map(|(name, _)| name.to_str().filter(|name| name.len() == 2));
        let firsts = firsts.filter_map(|name| u8::from_str_radix(name, 16).ok());
        let mut ids: Vec<_> = firsts.flat_map(|first| loose::list(directory, first)).collect();
        ids.sort_unstable();
        ids.into_iter().map(|id| (id, loose::path(directory, id))).collect()
    }

    /// The loose copy of `id` in `directory`, whatever other copies there are, or what is wrong with it.
    pub fn verify_loose(directory: &Path, id: ObjectId) -> std::result::Result<Object, String> {
        loose::verify(directory, id)
    }

    /// Every object, the alternates' included, in order.
    pub fn all_ids(&self) -> Result<Vec<ObjectId>> {
        let loose = self.directories.iter().flat_map(|directory| Self::loose_in(directory));
        let mut ids: Vec<_> = loose.map(|(id, _)| id).collect();
        for pack in self.packs()?.iter() {
            ids.extend(pack.index.by_name()?.iter().map(|row| row.id));
        }
        ids.sort_unstable();
        ids.dedup();
        Ok(ids)
    }
}
