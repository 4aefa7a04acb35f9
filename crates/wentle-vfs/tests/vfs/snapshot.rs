//! Saving and restoring, and what bad input gets.

use fastrand::Rng;
use wentle_abi::Errno;
use wentle_abi::fs::{FileType, OpenFlags, Stat, Timestamp};
use wentle_vfs::{MountMode, RestoreError, Vfs};

use crate::support::{CREATE, Host, MIB, Paths, image_builder, sandbox};

/// Written from [`sample`] by the first release. It must never be regenerated.
const VERSION_1: &[u8] = include_bytes!("../fixtures/version-1.snapshot");

const THEN: Timestamp = Timestamp { seconds: 1_000_000_000, nanos: 123 };
const FAR: u64 = 1 << 40;

fn sample() -> Vfs {
    let vfs = sandbox(MIB);
    vfs.make_dir("/work/dir").unwrap();
    vfs.write("/work/dir/file", "text").unwrap();
    vfs.ln("/work/dir/file", "/tmp/alias").unwrap();
    vfs.ln_s("dir/file", "/work/link").unwrap();
    vfs.mkfifo(&vfs.root(), b"/work/fifo", 0o600).unwrap();
    let sparse = vfs.file("/work/sparse", CREATE).unwrap();
    sparse.write_at(b"far", FAR).unwrap();
    sparse.set_len(2 * FAR).unwrap();
    vfs.rm("/home/user/.profile").unwrap();
    for path in ["/work/dir/file", "/work/dir", "/work"] {
        vfs.set_times(&vfs.node(path).unwrap(), THEN, THEN).unwrap();
        vfs.set_mode(path, 0o510).unwrap();
    }
    vfs
}

fn save(vfs: &Vfs) -> Vec<u8> {
    let mut bytes = Vec::new();
    vfs.snapshot(b"state", &mut bytes).unwrap();
    bytes
}

fn restore(bytes: &[u8]) -> Result<Vfs, RestoreError> {
    Vfs::restore(&image_builder().build(), MIB, bytes).map(|(vfs, _)| vfs)
}

/// Wraps a body in version 1's header and frames.
fn framed(body: &[u8]) -> Vec<u8> {
    let header = &VERSION_1[..12];
    let checksum = crc32fast::hash(&[header, body].concat()).to_le_bytes();
    let len = body.len() as u32;
    [header, &len.to_le_bytes(), &(!len).to_le_bytes(), body, &checksum, &[0; 4], &[0xff; 4], &checksum]
        .concat()
}

#[test]
fn old_and_new_snapshots_open_on_a_later_image() {
    let later = image_builder()
        .file("/usr/bin/added", 0o755, 0, "")
        .file("/usr/bin/tool", 0o755, 0, "version 2")
        .build();
    for bytes in [VERSION_1, &save(&sample())] {
        let (vfs, state) = Vfs::restore(&later, MIB, bytes).unwrap();
        assert_eq!(state, b"state");
        assert_eq!(vfs.ls("/usr/bin"), ["added", "tool"]);
        assert_eq!(vfs.read("/bin/tool").unwrap(), "version 2");
        assert_eq!(vfs.read("/work/link").unwrap(), "text");
        assert_eq!(vfs.lstat("/home/user/.profile"), Err(Errno::ENOENT));
        assert_eq!(vfs.lstat("/work/fifo").unwrap().file_type(), FileType::Fifo);
        assert_eq!(vfs.lstat("/tmp/alias"), vfs.lstat("/work/dir/file"));
        assert_eq!(vfs.lstat("/tmp/alias").unwrap().nlink, 2);
        for stat in ["/work/dir/file", "/work/dir", "/work"].map(|path| vfs.lstat(path).unwrap()) {
            assert_eq!((stat.permissions(), stat.atime, stat.mtime, stat.uid), (0o510, THEN, THEN, 1000));
        }
        let (sparse, mut around) = (vfs.file("/work/sparse", OpenFlags::READ).unwrap(), [1; 5]);
        sparse.read_at(&mut around, FAR - 1).unwrap();
        assert_eq!((&around, sparse.stat().unwrap().size), (b"\0far\0", 2 * FAR));
    }
}

#[test]
fn a_restored_tree_saves_to_the_same_bytes() {
    let vfs = sample();
    let mut noise = vec![0; 700_000];
    Rng::with_seed(1).fill(&mut noise);
    vfs.write("/tmp/large", &noise).unwrap();
    let restored = restore(&save(&vfs)).unwrap();
    assert!(save(&restored) == save(&vfs));
    assert!(restored.read("/tmp/large") == vfs.read("/tmp/large"));
    let unnumbered = |stat| Stat { ino: 0, ..stat };
    assert_eq!(restored.lstat("/tmp/large").map(unnumbered), vfs.lstat("/tmp/large").map(unnumbered));
    assert_eq!(restored.disk_used(), vfs.disk_used());
}

#[test]
fn the_images_files_can_be_changed_and_moved() {
    let vfs = sandbox(MIB);
    vfs.ln("/home/user/.profile", "/work/alias").unwrap();
    vfs.file("/work/alias", OpenFlags::WRITE).unwrap().append(b", changed").unwrap();
    let restored = restore(&save(&vfs)).unwrap();
    assert_eq!(restored.read("/home/user/.profile").unwrap(), "from the image, changed");
    assert_eq!(restored.lstat("/home/user/.profile"), restored.lstat("/work/alias"));
}

#[test]
fn the_users_files_among_roots_survive_images_without_them() {
    let paths = ["/usr/bin/tool", "/usr/bin/own", "/opt/app/config"];
    let image = paths.iter().fold(image_builder(), |image, path| image.file(path, 0o644, 1000, ""));
    let vfs = Vfs::new(&image.build(), MIB);
    paths.iter().for_each(|path| vfs.write(path, "changed").unwrap());
    vfs.make_dir("/opt/new").unwrap();

    let once = restore(&save(&vfs)).unwrap();
    let later = image_builder().file("/opt/roots", 0o644, 0, "").build();
    let (twice, _) = Vfs::restore(&later, MIB, save(&once).as_slice()).unwrap();
    assert_eq!(paths.map(|path| twice.read(path).unwrap()), ["changed"; 3]);
    assert_eq!(twice.ls("/opt"), ["app", "new", "roots"]);
}

#[test]
fn mounts_and_their_changes_are_left_out() {
    let host = Host::with(&[("file", "")]);
    let mut vfs = sandbox(MIB);
    vfs.mount(b"/mnt/data", &host.dir(""), MountMode::CopyOnWrite).unwrap();
    vfs.write("/mnt/data/new", "").unwrap();
    assert_eq!(save(&vfs), save(&sandbox(MIB)));
}

#[test]
fn damage_gets_the_right_error() {
    for len in 0..VERSION_1.len() {
        assert!(matches!(restore(&VERSION_1[..len]), Err(RestoreError::Truncated)), "cut at {len}");
        let mut flipped = VERSION_1.to_vec();
        flipped[len] ^= 0x10;
        match (len, restore(&flipped).unwrap_err()) {
            (..8, RestoreError::NotASnapshot)
            | (8..12, RestoreError::TooNew(_))
            | (12.., RestoreError::Corrupt(_)) => {}
            (_, error) => panic!("flipping byte {len}: {error}"),
        }
    }
    assert!(matches!(restore(&[VERSION_1, b"\0"].concat()), Err(RestoreError::Corrupt(_))));
}

#[test]
fn restoring_is_bounded_by_the_new_limit() {
    let vfs = sandbox(8 * MIB);
    vfs.write("/tmp/large", vec![1; 2 * MIB as usize]).unwrap();
    assert!(matches!(restore(&save(&vfs)), Err(RestoreError::TooLarge(MIB))));
    assert!(matches!(restore(&framed(&u64::MAX.to_le_bytes())), Err(RestoreError::TooLarge(MIB))));
}

#[test]
fn a_forged_snapshot_cannot_remove_roots_files() {
    let remove_usr = [&[0; 8][..], &[7], &[0; 8], &3_u32.to_le_bytes(), b"usr", &[0]].concat();
    let error = restore(&framed(&remove_usr)).unwrap_err();
    assert_eq!(error.to_string(), "the snapshot is corrupt: it removes something that belongs to root");
}

#[test]
fn forged_bodies_are_refused_or_give_a_sound_tree() {
    let body = &VERSION_1[20..VERSION_1.len() - 16];
    assert_eq!(framed(body), VERSION_1);
    let mut rng = Rng::with_seed(3);
    for _ in 0..3000 {
        let mut forged = body.to_vec();
        for _ in 0..rng.usize(1..4) {
            forged[rng.usize(..body.len())] = if rng.bool() { rng.u8(..9) } else { rng.u8(..) };
        }
        if let Ok(vfs) = restore(&framed(&forged)) {
            assert_eq!(vfs.read("/bin/tool").unwrap(), "version 1");
            restore(&save(&vfs)).unwrap();
        }
    }
}
