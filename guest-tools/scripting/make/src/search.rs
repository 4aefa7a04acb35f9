//! Finds files, in the directories of `vpath` and `VPATH` too, and their times.

use bstr::ByteSlice;
use command::sys::fs;
use posix_fs::names::trim_slashes;

use crate::graph::{TargetId, Time};
use crate::{Make, names, text};

/// The directories in a list that colons or blanks separate.
pub fn directories(list: &[u8]) -> Vec<Vec<u8>> {
    text::words(&list.replace(":", " "))
        .map(trim_slashes)
        .filter(|name| *name != b".")
        .map(Vec::from)
        .collect()
}

pub fn time_on_disk(path: &[u8]) -> Time {
    fs::stat(path).map_or(Time::Missing, |found| Time::At(found.mtime))
}

impl Make {
    /// Where directory search finds a name: as a file, or as a target that has a rule.
    pub fn search(&self, name: &[u8]) -> Option<Vec<u8>> {
        let paths = self.graph.search_paths.iter();
        let paths = paths.filter(|(pattern, _)| !name.starts_with(b"/") && pattern.stem_of(name).is_some());
        let candidates = paths.flat_map(|(_, directories)| directories);
        candidates.map(|each| [&each[..], b"/", name].concat()).find(|path| {
            self.target_at(path).is_some_and(|id| self.graph[id].has_rule) || fs::stat(path).is_ok()
        })
    }

    fn target_at(&self, path: &[u8]) -> Option<TargetId> {
        self.graph.find(names::without_dot_slash(path))
    }

    pub fn time_of(&mut self, id: TargetId) -> Time {
        let target = &self.graph[id];
        let time = match target.time {
            Some(time) => return time,
            None if target.is_phony => Time::Missing,
            None => match time_on_disk(target.path()) {
                Time::Missing
                    if !target.was_remade
                        && let Some(path) = self.search(&target.name) =>
                {
                    let is_new =
                        self.target_at(&path).is_some_and(|it| self.graph[it].time == Some(Time::New));
                    let path = self.graph[id].found_at.insert(path);
                    if is_new { Time::New } else { time_on_disk(path) }
                }
                time => time,
            },
        };
        *self.graph[id].time.insert(time)
    }

    /// Whether a target that directory search found at `path` is to be remade there.
    pub fn stays_at(&self, id: TargetId, path: &[u8]) -> bool {
        self.graph
            .in_place
            .iter()
            .any(|directory| path == [&directory[..], b"/", &self.graph[id].name].concat())
    }

    /// The target that stands for this one, if it has no rule: that at which directory search finds it, if that has one
    /// or is to be remade there.
    pub fn stand_in(&mut self, id: TargetId) -> TargetId {
        let target = &self.graph[id];
        if self.graph.search_paths.is_empty()
            || target.has_rule
            || time_on_disk(&target.name) != Time::Missing
        {
            return id;
        }
        match self.search(&target.name) {
            Some(path) if self.stays_at(id, &path) => self.graph.enter(names::without_dot_slash(&path)),
            Some(path) => self.target_at(&path).filter(|&found| self.graph[found].has_rule).unwrap_or(id),
            None => id,
        }
    }
}
