//! Seeded random operations, run on a [`Vfs`] and on Linux as an unprivileged user, must agree.
//!
//! Both play in a folder whose parent, the fence, cannot be searched, so no path or link can lead out.
//! `WENTLE_SEEDS=N` tries more seeds.

mod linux;
mod operation;
mod wentle;

use std::fs;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};

use fastrand::Rng;
use rustix::process::{Gid, Uid, geteuid};
use wentle_abi::fs::{FileType, OpenFlags};
use wentle_vfs::{ApplyOptions, MountMode};

use self::linux::Linux;
use self::operation::{At, Operation, Repertoire};
use self::wentle::Wentle;
use crate::support::{Host, MIB, Paths, sandbox};

const STEPS: usize = 400;
const NOBODY: u32 = 65534;

#[derive(Debug, PartialEq)]
pub enum Reply {
    Done,
    Count(usize),
    Bytes(Vec<u8>),
    Names(Vec<String>),
    Stat { mode: u32, size: u64, nlink: u32 },
}

/// A directory's size and link count depend on the host's file system.
fn describe(mode: u32, size: u64, nlink: u32) -> Reply {
    match FileType::from_mode(mode) {
        FileType::Directory => Reply::Stat { mode, size: 0, nlink: 0 },
        _ => Reply::Stat { mode, size, nlink },
    }
}

struct Game {
    seed: u64,
    rng: Rng,
    linux: Linux,
    wentle: Wentle,
    fence_ino: u64,
    history: Vec<String>,
    /// Holds `fence/linux`, and `wentle`, which is mounted.
    host: Host,
}

impl Game {
    fn new(seed: u64, mount: Option<MountMode>) -> Self {
        let host = Host::with(&[]);
        for top in ["fence/linux", "wentle"] {
            fs::DirBuilder::new().recursive(true).mode(0o777).create(host.path(top)).unwrap();
        }
        let umask = !host.mode("wentle") & 0o777;
        let mut vfs = sandbox(64 * MIB);
        vfs.user().mkdir(&vfs.root(), b"/work/top", 0o777 & !umask).unwrap();
        if let Some(mode) = mount {
            for top in ["fence/linux", "wentle"] {
                for file in ["a/a/a", "a/a/b", "a/b", "a/c/d/a", "b/b/b", "b/c", "c"] {
                    host.write(&format!("{top}/{file}"), file);
                }
                host.ln_s("a/a", &format!("{top}/d"));
                host.ln_s("b", &format!("{top}/b/d"));
            }
            vfs.mount(b"/work/top", &host.dir("wentle"), mode).unwrap();
        }
        let (linux, top) = (Linux::new(&host.path("fence/linux")), vfs.node("/work/top").unwrap());
        let fence_ino = fs::metadata(host.path("fence")).unwrap().ino();
        host.set_mode("fence", 0);
        vfs.set_mode("/work", 0).unwrap();
        let wentle = Wentle::new(vfs, top, umask);
        Self { seed, rng: Rng::with_seed(seed), linux, wentle, fence_ino, history: Vec::new(), host }
    }

    fn both(&mut self, operation: &Operation) -> Result<Reply, String> {
        let (expected, actual) = (self.linux.run(operation), self.wentle.run(operation));
        if expected.is_ok() && !matches!(operation, Operation::Stat { .. } | Operation::List(_)) {
            self.history.push(format!("{operation:?}"));
        }
        assert_eq!(actual, expected, "seed {}: {operation:?}, after\n{}", self.seed, self.history.join("\n"));
        actual
    }

    fn play(&mut self, repertoire: Repertoire) {
        for _ in 0..STEPS {
            let operation = repertoire.draw(&mut self.rng);
            match &operation {
                Operation::Chmod(at, _) | Operation::Link(at, _)
                    if self.linux.leads_to(at, self.fence_ino) => {}
                // Kernels differ in which error comes first when a file is renamed with a trailing slash.
                Operation::Rename(from, to)
                    if (from.1.ends_with('/') || to.1.ends_with('/')) && !self.is_dir(from) =>
                {
                    assert!(self.linux.run(&operation).is_err() && self.wentle.run(&operation).is_err());
                }
                Operation::Rename(from, _) if !repertoire.moves_dirs && self.is_dir(from) => {}
                // Locking the top would end the game.
                Operation::Chmod(at, mode) if mode & 0o700 != 0o700 && self.leads_to_top(at) => {}
                _ => _ = self.both(&operation),
            }
        }
        self.compare_below(".");
    }

    fn is_dir(&mut self, At(dir, path): &At) -> bool {
        let stat = self
            .both(&Operation::Stat { at: At(*dir, path.trim_end_matches('/').to_owned()), follow: false });
        matches!(stat, Ok(Reply::Stat { mode, .. }) if FileType::from_mode(mode) == FileType::Directory)
    }

    fn leads_to_top(&self, at: &At) -> bool {
        self.linux.leads_to(at, self.linux.top_ino())
    }

    /// Compares every file, opening up each as it goes.
    fn compare_below(&mut self, path: &str) {
        let at = || At(0, path.to_owned());
        let Ok(Reply::Stat { mode, size, .. }) = self.both(&Operation::Stat { at: at(), follow: false })
        else {
            panic!("{path} is listed but missing")
        };
        let file_type = FileType::from_mode(mode);
        if file_type == FileType::Symlink {
            self.both(&Operation::ReadLink(at())).unwrap();
            return;
        }
        if mode & 0o700 != 0o700 && (file_type == FileType::Directory || mode & 0o400 == 0) {
            self.both(&Operation::Chmod(at(), mode & 0o777 | 0o700)).unwrap();
        }
        if file_type == FileType::Regular {
            self.both(&Operation::Open { slot: 0, at: at(), flags: OpenFlags::READ, mode: 0 }).unwrap();
            self.both(&Operation::Read { slot: 0, offset: 0, len: size as usize + 1 }).unwrap();
        } else if let Ok(Reply::Names(names)) = self.both(&Operation::List(at())) {
            names.iter().for_each(|name| self.compare_below(&format!("{path}/{name}")));
        }
    }

    fn assert_host_has_linuxs_files(&self) {
        self.host.set_mode("fence", 0o700);
        assert!(self.host.tree("wentle") == self.host.tree("fence/linux"), "seed {}", self.seed);
        self.host.set_mode("fence", 0);
    }
}

impl Drop for Game {
    fn drop(&mut self) {
        self.host.set_mode("fence", 0o700);
    }
}

/// Runs on a thread of its own, which gives up root if it has it.
fn for_each_seed(test: impl Fn(u64) + Send + 'static) {
    let seeds = std::env::var("WENTLE_SEEDS").map_or(40, |count| count.parse().unwrap());
    let thread = std::thread::spawn(move || {
        if geteuid().is_root() {
            rustix::thread::set_thread_gid(Gid::from_raw(NOBODY)).unwrap();
            rustix::thread::set_thread_uid(Uid::from_raw(NOBODY)).unwrap();
        }
        (0..seeds).for_each(test);
    });
    thread.join().unwrap();
}

/// What a host folder may be given: no set-id bits, and no links that climb.
const FOR_HOST: Repertoire = Repertoire { banned_mode: 0o6000, climbing_links: false, ..Repertoire::FULL };

#[test]
fn memory_agrees_with_linux() {
    for_each_seed(|seed| Game::new(seed, None).play(Repertoire::FULL));
}

#[test]
fn cow_agrees_with_linux_and_leaves_the_host_alone() {
    for_each_seed(|seed| {
        let mut game = Game::new(seed, Some(MountMode::CopyOnWrite));
        let before = game.host.tree("wentle");
        game.play(Repertoire::FULL);
        assert!(game.host.tree("wentle") == before);
    });
}

#[test]
fn applying_gives_the_host_linuxs_files_and_keeps_handles() {
    for_each_seed(|seed| {
        let mut game = Game::new(seed, Some(MountMode::CopyOnWrite));
        // Applying parts hard links, so they come last. And what the host cannot read, no `chmod` in a layer opens.
        for hard_links in [false, false, true] {
            game.play(Repertoire { hard_links, forced_mode: 0o500, ..FOR_HOST });
            let listed = game.wentle.vfs.changes();
            assert_eq!(game.wentle.vfs.apply(ApplyOptions::default()).unwrap(), listed, "seed {seed}");
            game.assert_host_has_linuxs_files();
            assert_eq!(game.wentle.vfs.changes(), [], "seed {seed}");
        }
    });
}

#[test]
fn rw_agrees_with_linux() {
    for_each_seed(|seed| {
        let mut game = Game::new(seed, Some(MountMode::ReadWrite));
        // An open host folder is reached by its path, so it needs searchable ancestors. And one that
        // moves up is searched for links, so it must be readable.
        let (open_dirs, forced_mode) = if seed % 2 == 0 { (true, 0o700) } else { (false, 0) };
        game.play(Repertoire { fifos: false, open_dirs, moves_dirs: open_dirs, forced_mode, ..FOR_HOST });
        game.assert_host_has_linuxs_files();
    });
}
