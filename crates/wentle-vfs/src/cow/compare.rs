//! Comparing a view with its host folder, path by path. Only what the sandbox has touched is read.

use std::collections::HashSet;

use wentle_abi::Errno;
use wentle_abi::fs::{FileType, Stat, Timestamp};

use super::repository::Repository;
use super::walk::Touched;
use super::{Change, ChangeKind, Generated, Obstacle, host_path, is_git_data, three_way};
use crate::host::{Folder, host_target};
use crate::memory::{Blob, Body, Bytes, MAX_MERGED_BYTES, Record, State, Table, Version};
use crate::memory::{hash_all, mirror, read_all};
use crate::mount::View;
use crate::{Result, clock, path};

/// For this many seconds after the sandbox has undone a change, the host may still apply a patch that has it.
const EXPORT_LIFETIME: i64 = 60 * 60;

/// One view beside its host folder.
pub(super) struct Comparison<'a> {
    pub(super) view: View<'a>,
    pub(super) repository: Option<Repository>,
    /// In the order of their paths.
    pub(super) places: Vec<Place>,
    /// The directories whose files stay in the view, by their places' indices.
    pub(super) generated: Vec<(usize, Generated)>,
}

/// One path that the sandbox has touched.
pub(super) struct Place {
    pub(super) path: Bytes,
    pub(super) ino: Option<u64>,
    pub(super) mtime: Timestamp,
    /// While the inode has this change time, `view` is still true.
    pub(super) ctime: Timestamp,
    pub(super) view: State,
    /// As it should be from now on.
    pub(super) record: Record,
    pub(super) is_record_new: bool,
    pub(super) on_host: Option<Stat>,
    pub(super) verdict: Verdict,
}

pub(super) enum Verdict {
    /// There is nothing for the host, and the view keeps what it has.
    Keep,
    /// There is nothing for the host, and the view can follow it again.
    Release {
        /// Whether the sandbox will find the same bytes there.
        is_same: bool,
    },
    /// The host should go from `old`, which it has, to `new`.
    Change {
        old: State,
        new: State,
    },
    Blocked(Obstacle),
}

impl<'a> Comparison<'a> {
    pub(super) fn new(view: View<'a>, table: &Table) -> Self {
        let Touched { paths, too_deep } = Touched::in_view(table, view.folder.quota().limit());
        let repository = Repository::around(view.folder.dir().path());
        let places = Vec::with_capacity(paths.len());
        let mut comparison = Self { view, repository, places, generated: Vec::new() };
        // The view's directories that the host will not have, so that nothing can go in them.
        let mut walls = HashSet::new();
        for (path, ino) in paths {
            let mut place = Place::new(table, path, ino);
            let is_walled_in = walls.contains(path::split(&place.path).0);
            place.verdict = comparison.judge(&mut place, is_walled_in).unwrap_or_else(|errno| {
                if place.is_unchanged() { Verdict::Keep } else { Verdict::Blocked(Obstacle::Host(errno)) }
            });
            if too_deep.contains(&place.path) {
                // Another place stands for all that is out of reach, so that the rest can still go.
                let verdict = Verdict::Blocked(Obstacle::PathTooLong);
                comparison.places.push(Place { verdict, ..Place::new(table, place.path.clone(), ino) });
            }
            if place.view.is_dir() && (is_walled_in || !place.can_hold_entries()) {
                walls.insert(place.path.clone());
            }
            comparison.places.push(place);
        }
        comparison.keep_generated(table);
        comparison.judge_folders();
        comparison
    }

    pub(super) fn folder(&self) -> &'a Folder {
        self.view.folder
    }

    fn judge(&self, place: &mut Place, is_walled_in: bool) -> Result<Verdict> {
        let folder = self.folder();
        if folder.conceals_way_to(&place.path) {
            return Ok(if place.is_unchanged() { Verdict::Keep } else { Verdict::Blocked(Obstacle::Hidden) });
        }
        place.on_host = match folder.stat(&place.path) {
            Err(Errno::ENOENT | Errno::ENOTDIR | Errno::ELOOP) => None,
            stat => Some(stat?),
        };
        let host = place.read_host(folder)?;
        if let State::Link(target) = &place.view
            && !place.is_unchanged()
            && let Some(target) = host_target(self.view.guest_path, &place.path, target)
        {
            // The sandbox's absolute paths mean nothing on the host.
            place.view = State::Link(target.into());
        }
        if let Some(taken) =
            three_way::taken_export(&place.path, &place.record, &host, self.repository.as_ref())
        {
            place.move_base(place.record.exports[taken].state.clone());
            place.record.exports.drain(..=taken);
        }
        if !host.has_same_bytes(&place.view) && three_way::has_part_of_export(&place.record, &host) {
            return Ok(Verdict::Blocked(Obstacle::Conflict));
        }
        let release = |place: &Place| Verdict::Release { is_same: place.view.has_same_bytes(&host) };
        if place.is_unchanged() {
            place.forget_old_exports();
            // A file that was only touched keeps its times for as long as the host's stays as it is.
            let is_needed =
                !place.record.exports.is_empty() || place.view.blob().is_some() && !place.is_record_new;
            return Ok(if is_needed && host.equals(&place.record.base) {
                Verdict::Keep
            } else {
                release(place)
            });
        }

        let base = &place.record.base;
        let is_mergeable =
            !is_git_data(&place.path) || host.has_same_bytes(base) || host.has_same_bytes(&place.view);
        let merged = three_way::merge(base, &place.view, &host).filter(|_| is_mergeable);
        if merged.as_ref().is_some_and(|merged| merged.equals(&host)) {
            place.record.exports.clear();
            place.move_base(place.view.clone());
            return Ok(release(place));
        }
        let makes_folder = host.is_absent() && place.view.is_dir();
        if !place.path.is_empty() && folder.filter().check_change(&place.path, makes_folder).is_err() {
            return Ok(Verdict::Blocked(Obstacle::Hidden));
        }
        let Some(new) = merged.filter(|_| !is_walled_in) else {
            return Ok(Verdict::Blocked(Obstacle::Conflict));
        };
        let old = match (&host, place.on_host) {
            // Bytes that were read only to be compared are not held on to.
            (State::File { mode, blob }, Some(stat)) if host.has_same_bytes(base) => {
                let blob = match base.blob() {
                    _ if new.has_same_bytes(&host) => new.blob().unwrap_or(blob).clone(),
                    Some(kept @ Blob::Kept(_)) => kept.clone(),
                    _ => Blob::OnHost(Version::from(&stat)),
                };
                State::File { mode: *mode, blob }
            }
            _ => host,
        };
        Ok(Verdict::Change { old, new })
    }

    /// A folder is made if something has to go in it, and is removed only if nothing stays in it.
    fn judge_folders(&mut self) {
        let (mut needed, mut gone, mut with_hidden) = (HashSet::new(), HashSet::new(), HashSet::new());
        let folder = self.folder();
        for place in self.places.iter_mut().rev() {
            match &place.verdict {
                Verdict::Keep | Verdict::Release { .. }
                    if place.on_host.is_none() && needed.contains(&*place.path) =>
                {
                    place.verdict = Verdict::Change { old: State::Absent, new: place.view.clone() };
                }
                Verdict::Change { old, new } if old.is_dir() && !new.is_dir() => {
                    let staying = folder.dir().list(&place.path).map(|entries| {
                        let paths = entries.into_iter().map(|entry| path::join(&place.path, &entry.name));
                        paths.filter(|path| !gone.contains(path.as_slice())).collect::<Vec<_>>()
                    });
                    let is_hidden = |path: &Vec<u8>| {
                        with_hidden.contains(path.as_slice()) || folder.filter().conceals(path)
                    };
                    let obstacle = match staying {
                        Ok(paths) if paths.is_empty() => None,
                        Ok(paths) if paths.iter().any(is_hidden) => Some(Obstacle::Hidden),
                        Ok(_) => Some(Obstacle::Conflict),
                        Err(errno) => Some(Obstacle::Host(errno)),
                    };
                    with_hidden.extend((obstacle == Some(Obstacle::Hidden)).then(|| place.path.clone()));
                    match obstacle {
                        Some(_) if new.is_absent() => place.verdict = Verdict::Release { is_same: false },
                        Some(obstacle) => place.verdict = Verdict::Blocked(obstacle),
                        None => {}
                    }
                }
                _ => {}
            }
            match &place.verdict {
                Verdict::Change { new: State::Absent, .. } => _ = gone.insert(place.path.clone()),
                Verdict::Change { .. } => _ = needed.insert(Bytes::from(path::split(&place.path).0)),
                _ => {}
            }
        }
    }

    /// The places that have something for the host, whether or not it can go there.
    pub(super) fn pending(&self) -> impl Iterator<Item = &Place> {
        self.places
            .iter()
            .filter(|place| matches!(place.verdict, Verdict::Change { .. } | Verdict::Blocked(_)))
    }

    pub(super) fn changes(&self) -> impl Iterator<Item = Change> {
        let is_listed = |place: &&Place| !matches!(place.verdict, Verdict::Blocked(Obstacle::PathTooLong));
        self.pending().filter(is_listed).map(|place| self.describe(place))
    }

    pub(super) fn describe(&self, place: &Place) -> Change {
        let on_host = place.on_host.as_ref().map(Stat::file_type);
        let (kind, file_type) = match (on_host, place.view.file_type()) {
            (None, Some(new)) => (ChangeKind::Added, new),
            (Some(_), Some(new)) => (ChangeKind::Modified, new),
            (old, None) => {
                (ChangeKind::Deleted, old.or(place.record.base.file_type()).unwrap_or(FileType::Regular))
            }
        };
        let mut guest_path = self.view.guest_path.to_vec();
        if !place.path.is_empty() {
            guest_path = path::join(&guest_path, &place.path);
        }
        let is_conflict = matches!(place.verdict, Verdict::Blocked(Obstacle::Conflict));
        Change { guest_path, host_path: host_path(self.folder(), &place.path), kind, file_type, is_conflict }
    }
}

impl Place {
    fn new(table: &Table, path: Bytes, ino: Option<u64>) -> Self {
        let inode = ino.and_then(|ino| table.inodes.get(&ino));
        let record = table.ledger.records.get(&path).cloned().unwrap_or_default();
        let view = match inode {
            // The host's own FIFO or device can stay where it is, but cannot be made elsewhere.
            Some(inode)
                if matches!(inode.body, Body::HostSpecial(_)) && !matches!(record.base, State::Special) =>
            {
                State::Absent
            }
            inode => inode.map(State::of).unwrap_or_default(),
        };
        let (mtime, ctime) = inode.map(|inode| (inode.mtime, inode.ctime)).unwrap_or_default();
        Self {
            path,
            ino,
            mtime,
            ctime,
            view,
            record,
            is_record_new: false,
            on_host: None,
            verdict: Verdict::Keep,
        }
    }

    fn is_unchanged(&self) -> bool {
        self.view.equals(&self.record.base)
    }

    pub(super) fn move_base(&mut self, base: State) {
        (self.record.base, self.record.version, self.is_record_new) = (base, None, true);
    }

    fn forget_old_exports(&mut self) {
        let (exports, now) = (&mut self.record.exports, clock::now());
        let old =
            exports.partition_point(|export| now.seconds.saturating_sub(export.at.seconds) > EXPORT_LIFETIME);
        self.is_record_new |= exports.drain(..old).len() > 0;
    }

    fn can_hold_entries(&self) -> bool {
        match (&self.verdict, self.on_host) {
            (Verdict::Change { .. }, _) => true,
            (_, Some(stat)) => stat.file_type() == FileType::Directory,
            (verdict, None) => !matches!(verdict, Verdict::Blocked(_)),
        }
    }

    /// What the host has, with as much of a file's bytes as could matter.
    fn read_host(&mut self, folder: &Folder) -> Result<State> {
        let Some(stat) = self.on_host else { return Ok(State::Absent) };
        let mut host = State::of(&mirror(folder, &self.path, &stat)?);
        let is_base =
            self.record.version == Some(Version::from(&stat)) || host.has_same_bytes(&self.record.base);
        let State::File { blob, .. } = &mut host else { return Ok(host) };
        let has_same_len = |state: &State| state.blob().is_some_and(|blob| blob.len() == stat.size);
        match self.record.base.blob() {
            Some(Blob::OnHost(_)) if has_same_len(&self.view) => {}
            Some(base) if is_base => {
                *blob = base.clone();
                return Ok(host);
            }
            _ => {}
        }
        let exported = self.record.exports.iter().map(|export| &export.state);
        if stat.size <= MAX_MERGED_BYTES {
            *blob = Blob::Kept(read_all(&folder.open_to_read(&self.path)?, stat.size)?);
        } else if exported.chain([&self.view, &self.record.base]).any(has_same_len) {
            *blob = hash_all(&folder.open_to_read(&self.path)?, stat.size)?;
        }
        if let (true, State::File { blob: base, .. }) = (is_base, &mut self.record.base) {
            *base = blob.clone();
        }
        Ok(host)
    }
}
