//! Saving and restoring, and what bad input gets.

use fastrand::Rng;
use wentle_abi::Errno;
use wentle_abi::fs::{FileType, OpenFlags, Stat, Timestamp};
use wentle_vfs::{MountMode, RestoreError, Vfs};

use crate::support::{CREATE, Host, MIB, Paths, ROOT, USER, export, image_builder, sandbox};

/// Written from [`sample`] by the first release. It must never be regenerated.
const VERSION_1: &[u8] = include_bytes!("../fixtures/version-1.snapshot");

/// Written from [`sample_view`] when version 2 was new. It must never be regenerated.
const VERSION_2: &[u8] = include_bytes!("../fixtures/version-2.snapshot");

const THEN: Timestamp = Timestamp { seconds: 1_000_000_000, nanos: 123 };
const FAR: u64 = 1 << 40;

fn sample() -> Vfs {
    let vfs = sandbox(MIB);
    vfs.make_dir("/work/dir").unwrap();
    vfs.write("/work/dir/file", "text").unwrap();
    vfs.ln("/work/dir/file", "/tmp/alias").unwrap();
    vfs.ln_s("dir/file", "/work/link").unwrap();
    vfs.user().mkfifo(&vfs.root(), b"/work/fifo", 0o600).unwrap();
    let sparse = vfs.file("/work/sparse", CREATE).unwrap();
    sparse.write_at(b"far", FAR).unwrap();
    sparse.set_len(2 * FAR).unwrap();
    vfs.rm("/home/user/.profile").unwrap();
    for path in ["/work/dir/file", "/work/dir", "/work"] {
        vfs.user().set_times(&vfs.node(path).unwrap(), THEN, THEN).unwrap();
        vfs.set_mode(path, 0o510).unwrap();
    }
    vfs
}

pub fn save(vfs: &Vfs) -> Vec<u8> {
    let mut bytes = Vec::new();
    vfs.snapshot(b"state", &mut bytes).unwrap();
    bytes
}

pub fn restore(bytes: &[u8]) -> Result<Vfs, RestoreError> {
    Vfs::restore(&image_builder().build(), MIB, bytes).map(|(vfs, _)| vfs)
}

/// Wraps a body in version 1's header and frames.
fn framed(body: &[u8]) -> Vec<u8> {
    framed_as(VERSION_1, body)
}

fn framed_as(example: &[u8], body: &[u8]) -> Vec<u8> {
    let header = &example[..12];
    let checksum = crc32fast::hash(&[header, body].concat()).to_le_bytes();
    let len = body.len() as u32;
    [header, &len.to_le_bytes(), &(!len).to_le_bytes(), body, &checksum, &[0; 4], &[0xff; 4], &checksum]
        .concat()
}

#[test]
fn old_and_new_snapshots_open_on_a_later_image() {
    let later = image_builder()
        .file("/usr/bin/added", 0o755, ROOT, "")
        .file("/usr/bin/tool", 0o755, ROOT, "version 2")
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
fn a_socket_is_left_out_and_what_it_replaced_stays_gone() {
    let vfs = sandbox(MIB);
    vfs.rm("/home/user/.profile").unwrap();
    let paths = ["/home/user/.profile", "/work/socket"];
    for path in paths {
        vfs.user().mksock(&vfs.root(), path.as_bytes(), 0o755).unwrap();
        assert_eq!(vfs.lstat(path).unwrap().file_type(), FileType::Socket);
    }
    let restored = restore(&save(&vfs)).unwrap();
    assert_eq!(paths.map(|path| restored.lstat(path)), [Err(Errno::ENOENT); 2]);
}

#[test]
fn the_users_files_among_roots_survive_images_without_them() {
    let paths = ["/usr/bin/tool", "/usr/bin/own", "/opt/app/config"];
    let image = paths.iter().fold(image_builder(), |image, path| image.file(path, 0o644, USER, ""));
    let vfs = Vfs::new(&image.build(), MIB);
    paths.iter().for_each(|path| vfs.write(path, "changed").unwrap());
    vfs.make_dir("/opt/new").unwrap();

    let once = restore(&save(&vfs)).unwrap();
    let later = image_builder().file("/opt/roots", 0o644, ROOT, "").build();
    let (twice, _) = Vfs::restore(&later, MIB, save(&once).as_slice()).unwrap();
    assert_eq!(paths.map(|path| twice.read(path).unwrap()), ["changed"; 3]);
    assert_eq!(twice.ls("/opt"), ["app", "new", "roots"]);
}

fn restore_over(bytes: &[u8], host: &Host) -> Vfs {
    let mut vfs = restore(bytes).unwrap();
    vfs.mount(b"/work", &host.dir(""), MountMode::CopyOnWrite).unwrap();
    assert!(vfs.drop_unmounted_views().is_empty());
    vfs
}

fn project() -> Host {
    let files = ["edited", "gone", "dir/kept", "dir/script", "moved/file", "replaced"];
    Host::with(&files.map(|name| (name, "1\n2\n3\n")))
}

/// The view that [`VERSION_2`] has.
fn sample_view(host: &Host) -> Vfs {
    let vfs = host.mounted_with_limit(MountMode::CopyOnWrite, MIB);
    vfs.write("/work/edited", "one\n2\n3\n").unwrap();
    vfs.rm("/work/gone").unwrap();
    vfs.set_mode("/work/dir/script", 0o755).unwrap();
    vfs.mv("/work/moved", "/work/dir/here").unwrap();
    vfs.ln("/work/edited", "/work/alias").unwrap();
    vfs.rm("/work/replaced").and_then(|()| vfs.ln_s("edited", "/work/replaced")).unwrap();
    vfs.write("/tmp/file", "text").unwrap();
    export(&vfs);
    vfs
}

#[test]
fn a_view_returns_with_its_bases() {
    let host = project();
    let vfs = sample_view(&host);
    let restored = restore_over(&save(&vfs), &host);
    assert!(save(&restored) == save(&vfs));
    assert_eq!(restored.disk_used(), vfs.disk_used());

    host.write("edited", "1\n2\nthree\n");
    for bytes in [VERSION_2, &save(&vfs)] {
        let restored = restore_over(bytes, &host);
        assert_eq!(restored.ls("/work/dir"), ["here", "kept", "script"]);
        assert_eq!(restored.read("/tmp/file").unwrap(), "text");
        assert_eq!(export(&restored).0, export(&vfs).0);
        assert!(export(&restored).0.contains("-1\n+one\n 2\n three\n"));
    }
}

#[test]
fn a_view_with_changes_is_named_if_its_mount_is_missing() {
    let host = project();
    let mut restored = restore(&save(&sample_view(&host))).unwrap();
    restored.mount(b"/work", &host.dir(""), MountMode::ReadOnly).unwrap();
    assert_eq!(restored.drop_unmounted_views(), [b"/work"]);
    assert!(restored.disk_used() < 1024);

    let mut unchanged = host.mounted(MountMode::CopyOnWrite);
    assert_eq!(save(&unchanged), save(&sandbox(MIB)));
    unchanged.mount(b"/work/inner/point", &host.dir("dir"), MountMode::ReadOnly).unwrap();
    unchanged.write("/work/edited", "1\n2\n3\n").unwrap();
    assert!(restore(&save(&unchanged)).unwrap().drop_unmounted_views().is_empty());
}

#[test]
fn a_saved_view_shows_nothing_that_is_hidden_now() {
    let host = project();
    let mut restored = restore(&save(&sample_view(&host))).unwrap();
    restored.hide("dir").unwrap();
    restored.mount(b"/work", &host.dir(""), MountMode::CopyOnWrite).unwrap();
    assert_eq!(restored.read("/work/dir/kept"), Err(Errno::ENOENT));
    assert_eq!(restored.mv("/work/dir", "/work/out"), Ok(()));
    assert_eq!(restored.ls("/work/out"), ["here", "script"]);
}

#[test]
fn forged_views_are_refused_or_are_sound() {
    let (host, mut rng) = (project(), Rng::with_seed(4));
    let body = &VERSION_2[20..VERSION_2.len() - 16];
    for _ in 0..2000 {
        let mut forged = body.to_vec();
        for _ in 0..rng.usize(1..4) {
            forged[rng.usize(..body.len())] = if rng.bool() { rng.u8(..9) } else { rng.u8(..) };
        }
        let Ok(mut vfs) = restore(&framed_as(VERSION_2, &forged)) else { continue };
        vfs.mount(b"/work", &host.dir(""), MountMode::CopyOnWrite).unwrap();
        vfs.write_patch(std::io::sink()).unwrap();
        Vfs::restore(&image_builder().build(), 2 * MIB, save(&vfs).as_slice()).unwrap();
    }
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
