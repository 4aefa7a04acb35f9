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
        let mut candidates =
            candidates.map(|each| names::without_dot_slash(&[&each[..], b"/", name].concat()).to_vec());
        candidates.find(|path| {
            self.graph.find(path).is_some_and(|id| self.graph[id].has_rule) || fs::stat(path).is_ok()
        })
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
                    time_on_disk(self.graph[id].found_at.insert(path))
                }
                time => time,
            },
        };
        *self.graph[id].time.insert(time)
    }

    /// The target that stands for this one: that at which directory search finds it, if only that has a rule.
    pub fn stand_in(&self, id: TargetId) -> TargetId {
        let target = &self.graph[id];
        if self.graph.search_paths.is_empty()
            || target.has_rule
            || time_on_disk(&target.name) != Time::Missing
        {
            return id;
        }
        let found = self.search(&target.name).and_then(|path| self.graph.find(&path));
        found.filter(|&found| self.graph[found].has_rule).unwrap_or(id)
    }
}
