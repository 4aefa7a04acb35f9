//! Writing the views' changes as a patch for `git apply`. What cannot go in it is left out, one path at a time.

mod binary;
mod file;
mod hunks;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::io::{self, BufWriter, Write};
use std::{fmt, fs};

use wentle_abi::fs::{FileType, PATH_MAX};

use self::file::{MAX_LOADED_BYTES, Side};
use super::compare::{Comparison, Place, Verdict};
use super::repository::{Attributes, Conversion, without_idents};
use super::{Change, ChangeError, Generated, Obstacle, is_git_data, write_sparse};
use crate::memory::{Bytes, Contents, MAX_MERGED_BYTES, State, read_all};
use crate::quota::Account;
use crate::{Result, Vfs, path};

/// Git refuses a whole patch that reaches 1 GiB, and its encoding adds a quarter to a binary file.
const MAX_LARGE_FILES: u64 = 640 << 20;

/// What a reader of the patch should be told.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PatchReport {
    /// The changes in `.git` folders, which `git apply` rejects.
    pub git_data: Vec<Change>,
    /// The other changes that the patch lacks.
    pub left_out: Vec<LeftOut>,
    /// The directories whose new files are no changes, and why.
    pub generated: Vec<(Change, Generated)>,
}

/// A change that is not in the patch.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LeftOut {
    /// Which.
    pub change: Change,
    /// Why.
    pub obstacle: Obstacle,
    /// The sandbox's file, or its link's target. Further hard links to a file lack it once they pass the disk limit.
    pub contents: Option<FileContents>,
    /// In a conflict, the host's file, for as long as they all come to 16 MiB.
    pub host_contents: Option<FileContents>,
}

/// A file's bytes at one moment. They are shared with the view, not copied.
#[derive(Clone)]
pub struct FileContents(Contents);

impl FileContents {
    /// Writes them to an empty file, holes as holes.
    pub fn write_to(&self, file: &fs::File) -> io::Result<()> {
        write_sparse(&self.0, file)
    }

    /// The bytes, unless there are more than `limit`.
    pub fn to_vec(&self, limit: usize) -> Option<Vec<u8>> {
        let mut bytes = vec![0; usize::try_from(self.0.len()).ok().filter(|&len| len <= limit)?];
        self.0.read(&mut bytes, 0);
        Some(bytes)
    }
}

impl PartialEq for FileContents {
    fn eq(&self, other: &Self) -> bool {
        self.0.len() == other.0.len() && self.0.extents().eq(other.0.extents())
    }
}

impl Eq for FileContents {}

impl fmt::Debug for FileContents {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "FileContents({} bytes)", self.0.len())
    }
}

/// A file to put through a git filter, since `git apply` compares and patches what that gives.
#[non_exhaustive]
pub struct CleanRequest<'a> {
    /// The sandbox's path of the mount, which is the top of the repository.
    pub view: &'a [u8],
    /// The file's path from there.
    pub path: &'a [u8],
    /// The filter's name, from the host's attributes.
    pub filter: &'a [u8],
    /// What the file holds.
    pub bytes: Vec<u8>,
}

/// Returns `None` if the filter cannot be run.
type Clean<'a> = &'a mut dyn FnMut(CleanRequest) -> Option<Vec<u8>>;

impl Vfs {
    /// Writes the changes of the `cow` mounts as a patch that takes the host's present files to ones with both
    /// sides' changes. With one such mount, paths start at the top of the git repository that holds it, or else at
    /// its own; with several, at the sandbox's root. Git knows no empty folders, and no mode but "executable".
    pub fn write_patch(&self, output: impl Write) -> Result<PatchReport, ChangeError> {
        self.write_patch_with(output, &mut |_| None)
    }

    /// As [`Self::write_patch`], which leaves out the files that have a git filter.
    pub fn write_patch_with(&self, output: impl Write, clean: Clean) -> Result<PatchReport, ChangeError> {
        let _comparing = self.comparing.lock();
        let limit = self.quota.limit();
        let mut writer = Writer {
            output: BufWriter::with_capacity(1 << 16, output),
            clean,
            report: PatchReport::default(),
            room: Room { for_copies: limit, for_large: MAX_LARGE_FILES, for_hosts: MAX_MERGED_BYTES },
        };
        let has_several = self.views().count() > 1;
        for view in self.views() {
            let table = view.layer.tree.lock().table.clone();
            let mut comparison = Comparison::new(view, &table);
            let prefix = match &comparison.repository {
                _ if has_several => view.guest_path[1..].to_vec(),
                repository => repository.as_ref().map(|it| it.prefix.clone()).unwrap_or_default(),
            };
            for index in writer.write_view(&comparison, &prefix)? {
                comparison.places[index].note_export(comparison.repository.as_ref());
            }
            comparison.settle(&mut view.layer.tree.lock(), true);
        }
        writer.output.flush()?;
        Ok(writer.report)
    }
}

struct Writer<'a, W: Write> {
    clean: Clean<'a>,
    output: BufWriter<W>,
    report: PatchReport,
    room: Room,
}

/// How many more bytes may be written or held.
struct Room {
    /// For holes and further hard links, which cost the sandbox nothing.
    for_copies: u64,
    for_large: u64,
    for_hosts: u64,
}

fn take(room: &mut u64, bytes: u64) -> bool {
    room.checked_sub(bytes).map(|rest| *room = rest).is_some()
}

impl<W: Write> Writer<'_, W> {
    /// Returns the indices of the places that the patch has.
    fn write_view(&mut self, comparison: &Comparison, prefix: &[u8]) -> io::Result<Vec<usize>> {
        let (mut written, mut missing) = (Vec::new(), BTreeSet::<Bytes>::new());
        let (mut attributes, mut inodes) = (HashMap::<&[u8], Attributes>::new(), HashSet::new());
        for &(index, kind) in &comparison.generated {
            self.report.generated.push((comparison.describe(&comparison.places[index]), kind));
        }
        let mut order = Vec::from_iter(comparison.places.iter().enumerate());
        // A file can take a folder's place only if all that was in the folder has gone.
        order.sort_by_key(|(_, place)| matches!(&place.verdict, Verdict::Change { old, new } if old.is_dir() && !new.is_dir()));
        for (index, place) in order {
            let (old, new) = match &place.verdict {
                Verdict::Keep | Verdict::Release { .. } => continue,
                _ if is_git_data(&place.path) => {
                    self.report.git_data.push(comparison.describe(place));
                    continue;
                }
                Verdict::Blocked(obstacle) => {
                    let is_copy = place.ino.is_some_and(|ino| !inodes.insert(ino));
                    self.leave_out(comparison, place, *obstacle, is_copy);
                    continue;
                }
                Verdict::Change { old, new } => (old, new),
            };
            let (name, dir) = (path::join(prefix, &place.path), path::split(&place.path).0);
            let is_copy = place.ino.is_some_and(|ino| !inodes.insert(ino));
            let conversion = comparison.repository.as_ref().map_or(Conversion::None, |repository| {
                attributes.entry(dir).or_insert_with(|| repository.attributes_in(dir)).conversion(&place.path)
            });
            let checked = self.check(place, [old, new], &name, is_copy, &missing);
            match checked.and_then(|()| self.read(comparison, &place.path, [old, new], &conversion)) {
                Ok([before, after]) => {
                    if file::write(&mut self.output, &name, before.as_ref(), after.as_ref())?
                        || old.is_dir() != new.is_dir()
                    {
                        written.push(index);
                    }
                }
                Err(obstacle) => {
                    missing.insert(place.path.clone());
                    self.leave_out(comparison, place, obstacle, is_copy);
                }
            }
        }
        Ok(written)
    }

    /// Both sides as `git apply` will see them.
    fn read(
        &mut self,
        comparison: &Comparison,
        path: &[u8],
        sides: [&State; 2],
        conversion: &Conversion,
    ) -> Result<[Option<Side>; 2], Obstacle> {
        let [old, new] = sides.map(|state| Side::read(comparison.folder(), path, state));
        let (old, new) = (old?, new?);
        let are_alike = |old: &Option<Side>, new: &Option<Side>| {
            old.as_ref().map(|it| it.id) == new.as_ref().map(|it| it.id)
        };
        if *conversion == Conversion::None {
            return Ok([old, new]);
        }
        let were_alike = are_alike(&old, &new);
        let is_at_top = comparison.repository.as_ref().is_some_and(|repository| repository.prefix.is_empty());
        let view = comparison.view.guest_path;
        let [old, new] = [old, new].map(|side| {
            let convert = |bytes: Vec<u8>| match conversion {
                Conversion::Ident => Some(without_idents(&bytes)),
                Conversion::Filter(filter) if is_at_top => {
                    (self.clean)(CleanRequest { view, path, filter, bytes })
                }
                _ => None,
            };
            side.map(|side| side.convert(convert)).transpose()
        });
        let (old, new) = (old?, new?);
        // The change may be in just what a filter takes out.
        if are_alike(&old, &new) && !were_alike && *conversion != Conversion::Ident {
            return Err(Obstacle::Converted);
        }
        Ok([old, new])
    }

    /// Finds what would make `git apply` refuse the whole patch, or the host write without bound.
    fn check(
        &mut self,
        place: &Place,
        [old, new]: [&State; 2],
        name: &[u8],
        is_copy: bool,
        missing: &BTreeSet<Bytes>,
    ) -> Result<(), Obstacle> {
        let inside = path::join(&place.path, b"");
        let first_inside = missing.range::<Bytes, _>(Bytes::from(&*inside)..).next();
        let needs_missing = path::ancestors(&place.path).any(|path| missing.contains(path))
            || first_inside.is_some_and(|path| path.starts_with(&inside));
        if needs_missing && !new.is_absent() {
            return Err(Obstacle::InTheWay);
        }
        if name.len() >= PATH_MAX {
            return Err(Obstacle::PathTooLong);
        }
        if matches!(new, State::Link(_)) && path::split(name).1.eq_ignore_ascii_case(b".gitmodules") {
            return Err(Obstacle::Refused);
        }
        let Some(contents) = new.contents().filter(|_| !new.has_same_bytes(old)) else { return Ok(()) };
        let unpaid = contents.len().saturating_sub(if is_copy { 0 } else { contents.cost() });
        let large = if contents.len() > MAX_LOADED_BYTES { contents.len() } else { 0 };
        let fits = unpaid <= self.room.for_copies && take(&mut self.room.for_large, large);
        if fits && take(&mut self.room.for_copies, unpaid) { Ok(()) } else { Err(Obstacle::TooLarge) }
    }

    fn leave_out(&mut self, comparison: &Comparison, place: &Place, obstacle: Obstacle, is_copy: bool) {
        let contents = match &place.view {
            State::Link(target) => {
                let mut contents = Contents::default();
                contents.write_all(target, 0, &mut Account::unlimited()).ok().map(|()| contents)
            }
            view => {
                view.contents().filter(|it| !is_copy || take(&mut self.room.for_copies, it.cost())).cloned()
            }
        };
        let on_host = place
            .on_host
            .filter(|stat| obstacle == Obstacle::Conflict && take(&mut self.room.for_hosts, stat.size));
        let host_contents = on_host
            .filter(|stat| stat.file_type() == FileType::Regular)
            .and_then(|stat| read_all(&comparison.folder().open_to_read(&place.path).ok()?, stat.size).ok());
        self.report.left_out.push(LeftOut {
            change: Change { is_conflict: obstacle == Obstacle::Conflict, ..comparison.describe(place) },
            obstacle,
            contents: contents.map(FileContents),
            host_contents: host_contents.map(FileContents),
        });
    }
}
