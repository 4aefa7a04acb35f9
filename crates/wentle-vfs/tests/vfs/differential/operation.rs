//! Random file operations over a few names, so that they often collide.

use fastrand::Rng;
use wentle_abi::fs::{Access, OpenFlags};

pub const SLOTS: usize = 3;

/// A path from one of the open directories. Slot 0 is always the top of the playground.
#[derive(Clone, Debug)]
pub struct At(pub usize, pub String);

#[derive(Clone, Debug)]
pub enum Operation {
    Open { slot: usize, at: At, flags: OpenFlags, mode: u32 },
    OpenDir { slot: usize, at: At },
    Read { slot: usize, offset: u64, len: usize },
    Write { slot: usize, offset: Option<u64>, byte: u8, len: usize },
    SetLen { slot: usize, len: u64 },
    StatOpen { slot: usize },
    Stat { at: At, follow: bool },
    Access(At, Access),
    Chmod(At, u32),
    List(At),
    ReadLink(At),
    Mkdir(At, u32),
    Mkfifo(At, u32),
    Symlink(String, At),
    Link(At, At),
    Unlink(At),
    Rmdir(At),
    Rename(At, At),
}

/// Which operations to draw. A mount that differs from Linux by design leaves some out.
#[derive(Clone, Copy)]
pub struct Repertoire {
    /// Every mode has these bits, and lacks those.
    pub forced_mode: u32,
    pub banned_mode: u32,
    pub open_dirs: bool,
    pub moves_dirs: bool,
    pub fifos: bool,
    pub hard_links: bool,
    pub climbing_links: bool,
}

impl Repertoire {
    pub const FULL: Self = Self {
        forced_mode: 0,
        banned_mode: 0,
        open_dirs: true,
        moves_dirs: true,
        fifos: true,
        hard_links: true,
        climbing_links: true,
    };

    pub fn draw(&self, rng: &mut Rng) -> Operation {
        let slot = rng.usize(..SLOTS);
        let (at, mode, (offset, len)) = (place(rng), self.mode(rng), (size(rng) as u64, size(rng)));
        match rng.u32(..40) {
            0..6 => Operation::Open { slot, at, flags: flags(rng), mode },
            6 if self.open_dirs => Operation::OpenDir { slot: slot.max(1), at },
            7..9 => Operation::Read { slot, offset, len },
            9..12 => Operation::Write { slot, offset: rng.bool().then_some(offset), byte: rng.u8(1..), len },
            12 => Operation::SetLen { slot, len: offset },
            13 => Operation::StatOpen { slot },
            14 => Operation::Access(at, Access::from_bits_truncate(rng.u32(..8))),
            15 => Operation::Chmod(at, mode),
            16..18 => Operation::List(at),
            18 => Operation::ReadLink(at),
            19..23 => Operation::Mkdir(at, mode),
            23 if self.fifos => Operation::Mkfifo(at, mode),
            24 => Operation::Symlink(path(rng, self.climbing_links), at),
            25 if self.hard_links => Operation::Link(place(rng), at),
            26..29 => Operation::Unlink(at),
            29..32 => Operation::Rmdir(at),
            32..38 => Operation::Rename(place(rng), at),
            _ => Operation::Stat { at, follow: rng.bool() },
        }
    }

    fn mode(&self, rng: &mut Rng) -> u32 {
        let usable = if rng.u32(..5) > 0 { 0o700 } else { 0 };
        (rng.u32(..0o10000) | usable | self.forced_mode) & !self.banned_mode
    }
}

fn size(rng: &mut Rng) -> usize {
    if rng.u32(..8) == 0 { rng.usize(..150_000) } else { rng.usize(..100) }
}

fn flags(rng: &mut Rng) -> OpenFlags {
    let mut flags =
        rng.choice([OpenFlags::READ, OpenFlags::WRITE, OpenFlags::READ | OpenFlags::WRITE]).unwrap();
    flags.set(OpenFlags::CREATE, rng.bool());
    for rare in [OpenFlags::EXCLUSIVE, OpenFlags::TRUNCATE, OpenFlags::NOFOLLOW] {
        flags.set(rare, rng.u32(..6) == 0);
    }
    // Kernels before 6.4 disagree with later ones about this with `CREATE`.
    flags.set(OpenFlags::DIRECTORY, !flags.contains(OpenFlags::CREATE) && rng.u32(..8) == 0);
    flags
}

fn place(rng: &mut Rng) -> At {
    At(if rng.u32(..4) == 0 { rng.usize(..SLOTS) } else { 0 }, path(rng, true))
}

fn path(rng: &mut Rng, may_climb: bool) -> String {
    let depth = rng.choice([1, 1, 1, 2, 2, 2, 3]).unwrap();
    let mut name = || match rng.u32(..24) {
        0 => ".",
        1 if may_climb => "..",
        _ => rng.choice(["a", "b", "c", "d"]).unwrap(),
    };
    let path = (0..depth).map(|_| name()).collect::<Vec<_>>().join("/");
    if rng.u32(..16) == 0 { path + "/" } else { path }
}
