//! Random sequences of edits on both sides, applies, commits, kills and restarts lose no edit.
//!
//! Every line is written once, so it stands for the edit that made it. `WENTLE_MODEL_SEEDS=0..10000` runs longer.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use fastrand::Rng;
use wentle_abi::fs::FileType;
use wentle_vfs::MountMode::CopyOnWrite;
use wentle_vfs::{ApplyOptions, ChangeError, Vfs};

use crate::support::{Host, MIB, Paths, export, image_builder};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Side {
    Guest,
    Owner,
}

struct World {
    rng: Rng,
    host: Host,
    vfs: Vfs,
    names_used: u32,
    /// The lines that nobody has removed.
    alive: BTreeSet<String>,
    /// The lines that were removed from each path, and by whom.
    removed: BTreeMap<(String, String), Side>,
    /// The patch on the owner's disk, and what lies beside it.
    patch: String,
    beside: String,
    /// What killed sandboxes left with the owner that could not be applied.
    backups: String,
    /// The lines that a patch has brought, if the view has had no chance to notice that.
    unnoticed: BTreeSet<(String, String)>,
    log: Vec<String>,
}

impl World {
    fn new(seed: u64) -> Self {
        let host = Host::with(&[]);
        let (alive, removed, patch, beside, backups, unnoticed, log) = Default::default();
        let (rng, vfs) = (Rng::with_seed(seed), host.mounted(CopyOnWrite));
        let mut world =
            Self { rng, host, vfs, names_used: 0, alive, removed, patch, beside, backups, unnoticed, log };
        for path in ["a", "dir/b", "dir/c"] {
            let lines = Vec::from_iter((0..8).map(|_| world.new_line(Side::Owner)));
            world.write(Side::Owner, path, &lines);
        }
        world.host.commit();
        world.mount(None);
        world
    }

    fn mount(&mut self, snapshot: Option<&[u8]>) {
        self.vfs = match snapshot {
            Some(bytes) => {
                let mut vfs = Vfs::restore(&image_builder().build(), 64 * MIB, bytes).unwrap().0;
                vfs.mount(b"/work", &self.host.dir(""), CopyOnWrite).unwrap();
                vfs
            }
            None => self.host.mounted(CopyOnWrite),
        };
        self.host.await_tick();
    }

    fn new_name(&mut self, stem: &str) -> String {
        self.names_used += 1;
        format!("{stem}{}", self.names_used)
    }

    fn new_line(&mut self, side: Side) -> String {
        let line = self.new_name(&format!("<{side:?}")) + ">";
        self.alive.insert(line.clone());
        line
    }

    fn files(&self, side: Side) -> Vec<String> {
        let (mut files, mut pending) = (Vec::new(), vec![String::new()]);
        while let Some(dir) = pending.pop() {
            let names = match side {
                Side::Guest => self.vfs.ls(&format!("/work/{dir}")),
                Side::Owner => fs::read_dir(self.host.path(&dir))
                    .unwrap()
                    .map(|it| it.unwrap().file_name().into_string().unwrap())
                    .collect(),
            };
            for path in names.into_iter().filter(|name| name != ".git").map(|name| format!("{dir}{name}")) {
                let is_dir = match side {
                    Side::Guest => {
                        self.vfs.lstat(&format!("/work/{path}")).unwrap().file_type() == FileType::Directory
                    }
                    Side::Owner => self.host.path(&path).is_dir(),
                };
                if is_dir { pending.push(path + "/") } else { files.push(path) }
            }
        }
        files.sort();
        files
    }

    fn read(&self, side: Side, path: &str) -> Vec<String> {
        let text = match side {
            Side::Guest => self.vfs.read(&format!("/work/{path}")).unwrap(),
            Side::Owner => self.host.read(path),
        };
        text.lines().map(String::from).collect()
    }

    fn write(&mut self, side: Side, path: &str, lines: &[String]) {
        let text = String::from_iter(lines.iter().flat_map(|line| [line, "\n"]));
        self.log.push(format!("{side:?} writes {path}: {}", lines.concat()));
        match side {
            Side::Guest if self.rng.bool() => self.vfs.write(&format!("/work/{path}"), text).unwrap(),
            Side::Guest => {
                self.vfs.write("/work/draft", text).unwrap();
                self.vfs.mv("/work/draft", &format!("/work/{path}")).unwrap();
            }
            Side::Owner => self.host.write(path, text),
        }
    }

    fn rename(&mut self, side: Side, from: &str, to: &str) {
        self.log.push(format!("{side:?} moves {from} to {to}"));
        match side {
            Side::Guest => self.vfs.mv(&format!("/work/{from}"), &format!("/work/{to}")).unwrap(),
            Side::Owner => fs::rename(self.host.path(from), self.host.path(to)).unwrap(),
        }
    }

    fn note_removal(&mut self, side: Side, path: &str, line: String) {
        self.alive.remove(&line);
        self.removed.insert((path.into(), line), side);
    }

    /// To apply a file's changes and undo them all, unseen and with no commit, is the same as never to apply them.
    fn excuse_unnoticed_reverts(&mut self) {
        let (on_host, unnoticed) = (self.on_host(), &self.unnoticed);
        let has_trace =
            |path: &String| unnoticed.iter().any(|place| place.0 == *path && on_host.contains(place));
        self.removed
            .retain(|place, side| *side == Side::Guest || !unnoticed.contains(place) || has_trace(&place.0));
    }

    /// Inserts, removes or replaces one of `lines`, and writes them.
    fn edit_lines(&mut self, side: Side, path: &str, mut lines: Vec<String>) {
        let at = if self.rng.bool() { lines.len() } else { self.rng.usize(..=lines.len()) };
        let removes = at < lines.len() && self.rng.bool();
        if removes {
            self.note_removal(side, path, lines.remove(at));
        }
        if !removes || self.rng.bool() {
            lines.insert(at, self.new_line(side));
        }
        self.write(side, path, &lines);
    }

    fn edit(&mut self, side: Side) {
        let files = self.files(side);
        let path = self.rng.choice(&files).cloned().unwrap_or_default();
        let dir = path.rfind('/').map_or("", |slash| &path[..=slash]);
        let fresh = self.new_name(&format!("{dir}f"));
        match self.rng.u32(..16) {
            choice if choice == 0 || files.is_empty() => self.edit_lines(side, &fresh, Vec::new()),
            1 => {
                self.log.push(format!("{side:?} removes {path}"));
                self.read(side, &path).into_iter().for_each(|line| self.note_removal(side, &path, line));
                match side {
                    Side::Guest => self.vfs.rm(&format!("/work/{path}")).unwrap(),
                    Side::Owner => fs::remove_file(self.host.path(&path)).unwrap(),
                }
            }
            2 => {
                self.rename(side, &path, &fresh);
                if self.rng.bool() {
                    self.edit_lines(side, &path, Vec::new());
                }
            }
            3 if !dir.is_empty() => {
                let fresh = self.new_name("d");
                self.rename(side, dir.trim_end_matches('/'), &fresh);
            }
            4 if side == Side::Guest => self.vfs.set_mode(&format!("/work/{path}"), 0o755).unwrap(),
            5 => self.write(side, &path, &self.read(side, &path)),
            6 if side == Side::Guest && self.host.path(&path).is_file() => {
                // The owner gets in between the guest's read and its write.
                let lines = self.read(side, &path);
                self.edit_lines(Side::Owner, &path, self.read(Side::Owner, &path));
                if self.rng.bool() {
                    self.publish();
                }
                self.edit_lines(side, &path, lines);
            }
            _ => self.edit_lines(side, &path, self.read(side, &path)),
        }
    }

    /// Returns the paths that are left out.
    fn publish(&mut self) -> Vec<String> {
        let (patch, report) = export(&self.vfs);
        let kept = report.left_out.iter().filter_map(|it| it.contents.as_ref()?.to_vec(usize::MAX));
        self.beside = String::from_utf8(kept.flatten().collect()).unwrap();
        let path = |guest_path: &[u8]| String::from_utf8_lossy(&guest_path["/work/".len()..]).into_owned();
        let left_out = Vec::from_iter(report.left_out.iter().map(|it| path(&it.change.guest_path)));
        let is_telling = |line: &&str| ["+<", "-<", "diff"].iter().any(|start| line.starts_with(start));
        let digest =
            Vec::from_iter(patch.lines().filter(is_telling).filter_map(|line| line.rsplit(' ').next()));
        self.log.push(format!("patch, without {left_out:?}: {}", digest.join(" ")));
        self.excuse_unnoticed_reverts();
        // A conflict says that the view cannot tell whether the patch was applied.
        self.unnoticed.retain(|(path, _)| left_out.contains(path));
        self.patch = patch;
        left_out
    }

    fn apply_patch(&mut self) -> Result<(), String> {
        let (patch, before) = (std::mem::take(&mut self.patch), self.on_host());
        let outcome = if patch.is_empty() { Ok(()) } else { self.host.apply(&patch) };
        self.log.push(format!("git apply: {outcome:?}"));
        self.unnoticed.extend(self.on_host().difference(&before).cloned());
        outcome.inspect_err(|_| self.patch = patch)
    }

    fn step(&mut self) {
        match self.rng.u32(..20) {
            0..7 => {
                self.edit(Side::Guest);
                if self.rng.u32(..4) > 0 {
                    self.publish();
                }
            }
            7..12 => self.edit(Side::Owner),
            12..14 => {
                self.publish();
                let applied = self.apply_patch();
                self.check(applied.is_ok(), "a current patch applies");
            }
            // It may be out of date, and then git refuses it or not.
            14 => _ = self.apply_patch(),
            15 => {
                self.log.push("commit".into());
                self.host.commit();
            }
            16 => {
                self.excuse_unnoticed_reverts();
                let outcome = self.vfs.apply(ApplyOptions::default()).map(drop);
                self.log.push(format!("apply: {outcome:?}"));
                self.check(
                    matches!(outcome, Ok(()) | Err(ChangeError::Conflict(_))),
                    "applying fails only at a conflict",
                );
                self.patch.clear();
            }
            17 => self.kill(),
            _ => {
                self.log.push("restart".into());
                let mut snapshot = Vec::new();
                self.vfs.snapshot(b"", &mut snapshot).unwrap();
                self.mount(Some(&snapshot));
            }
        }
        self.check_owners_edits();
    }

    /// The view is lost just after a reply, and the owner takes what it left.
    fn kill(&mut self) {
        let left_out = self.publish();
        self.log.push("kill".into());
        let applied = self.apply_patch();
        self.check(applied.is_ok(), "a current patch applies");
        self.backups += &self.beside;
        self.removed.retain(|(path, _), side| *side == Side::Owner || !left_out.contains(path));
        self.unnoticed.clear();
        self.mount(None);
    }

    fn on_host(&self) -> BTreeSet<(String, String)> {
        let lines =
            |path: String| self.read(Side::Owner, &path).into_iter().map(move |line| (path.clone(), line));
        self.files(Side::Owner).into_iter().flat_map(lines).collect()
    }

    fn check_owners_edits(&self) {
        let on_host = self.on_host();
        let lines = BTreeSet::from_iter(on_host.iter().map(|(_, line)| line));
        self.check(
            on_host.len() == self.files(Side::Owner).iter().map(|it| self.read(Side::Owner, it).len()).sum(),
            "no line is doubled",
        );
        for line in self.alive.iter().filter(|line| line.starts_with("<Owner") && !lines.contains(line)) {
            self.check(self.beside.contains(line) || self.backups.contains(line), &format!("{line} is kept"));
        }
        for (place, _) in self.removed.iter().filter(|(_, side)| **side == Side::Owner) {
            self.check(!on_host.contains(place), &format!("{place:?} stays removed"));
        }
    }

    fn check_at_the_end(&mut self) {
        let left_out = self.publish();
        let applied = self.apply_patch();
        self.check(applied.is_ok(), "a current patch applies");
        self.check_owners_edits();
        let on_host = self.on_host();
        for line in self.alive.iter().filter(|line| !on_host.iter().any(|(_, other)| other == *line)) {
            self.check(self.beside.contains(line) || self.backups.contains(line), &format!("{line} is kept"));
        }
        for place in self.removed.keys().filter(|(path, _)| !left_out.contains(path)) {
            self.check(!on_host.contains(place), &format!("{place:?} is removed"));
        }
        let again = self.publish();
        // A mode that the sandbox set back to its base only becomes a change once the base has moved.
        self.check(!self.patch.contains("\nindex ") && again == left_out, "no contents are offered twice");
    }

    fn check(&self, holds: bool, claim: &str) {
        assert!(holds, "{}\nit is not true that {claim}", self.log.join("\n"));
    }
}

#[test]
fn no_edit_of_either_side_is_lost() {
    let seeds = std::env::var("WENTLE_MODEL_SEEDS").unwrap_or("0..300".into());
    let (first, end) = seeds.split_once("..").unwrap();
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        let mut world = World::new(seed);
        world.log.push(format!("seed {seed}"));
        (0..20).for_each(|_| world.step());
        world.check_at_the_end();
    }
}
