//! Files, their metadata and descriptors.

use std::ffi::{OsStr, c_char, c_int};
use std::fs::{self, DirBuilder, File, FileTimes, Permissions};
use std::io::{self, ErrorKind, Read, Result, Write};
use std::os::unix::fs::{DirBuilderExt, chown, lchown, symlink};
use std::os::unix::prelude::*;
use std::time::{Duration, UNIX_EPOCH};

use crate::Check;

pub const CHECKS: &[Check] = &[
    ("modes", modes),
    ("owners", owners),
    ("times", times),
    ("entries", entries),
    ("canonicalize", canonicalize),
    ("descriptor-three", descriptor_three),
    ("try-clone", try_clone),
    ("pipe", pipe),
];

unsafe extern "C" {
    safe fn umask(mask: u32) -> u32;
    safe fn geteuid() -> u32;
    fn mkfifo(path: *const c_char, mode: u32) -> c_int;
    fn dup2(fd: c_int, target: c_int) -> c_int;
}

fn mode_of(path: &str) -> Result<u32> {
    Ok(fs::symlink_metadata(path)?.mode())
}

fn modes() -> Result<()> {
    umask(0o027);
    let file = File::options().write(true).create_new(true).mode(0o766).open("file")?;
    assert_eq!(mode_of("file")?, 0o100740);
    DirBuilder::new().mode(0o713).create("folder")?;
    assert_eq!(mode_of("folder")?, 0o040710);
    file.set_permissions(Permissions::from_mode(0o444))?;
    assert!(file.metadata()?.permissions().readonly());
    fs::set_permissions("file", Permissions::from_mode(0o657))?;
    fs::copy("file", "copy")?;
    assert_eq!(mode_of("copy")?, 0o100657);
    Ok(())
}

fn owners() -> Result<()> {
    fs::write("file", [1; 5000])?;
    let metadata = fs::metadata("file")?;
    assert_eq!((metadata.uid(), metadata.size(), metadata.nlink()), (geteuid(), 5000, 1));
    assert!(metadata.blocks() >= 10);
    chown("file", Some(metadata.uid()), None)?;
    symlink("absent", "dangling")?;
    lchown("dangling", None, Some(metadata.gid()))?;
    assert_eq!(chown("dangling", None, None).unwrap_err().kind(), ErrorKind::NotFound);
    Ok(())
}

fn times() -> Result<()> {
    let file = File::create("file")?;
    file.set_times(FileTimes::new().set_accessed(UNIX_EPOCH - Duration::from_secs(7)))?;
    file.set_modified(UNIX_EPOCH + Duration::new(1 << 32, 5))?;
    let metadata = fs::metadata("file")?;
    assert_eq!((metadata.atime(), metadata.mtime(), metadata.mtime_nsec()), (-7, 1 << 32, 5));
    Ok(())
}

fn entries() -> Result<()> {
    let odd_name = OsStr::from_bytes(b"\xff\n");
    fs::write(odd_name, "")?;
    fs::hard_link(odd_name, "link")?;
    // SAFETY: the path is a C string.
    assert_eq!(unsafe { mkfifo(c"fifo".as_ptr(), 0o600) }, 0);
    let mut entries = fs::read_dir(".")?.collect::<Result<Vec<_>>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);
    let [fifo, link, odd] = &entries[..] else { panic!("{entries:?}") };
    assert!(fifo.file_type()?.is_fifo() && fifo.metadata()?.file_type().is_fifo());
    assert_eq!(odd.file_name(), odd_name);
    assert_eq!((link.ino(), link.metadata()?.nlink()), (fs::metadata(odd_name)?.ino(), 2));
    assert!(fs::metadata("/dev/null")?.file_type().is_char_device());
    Ok(())
}

fn canonicalize() -> Result<()> {
    fs::create_dir_all("a/b")?;
    fs::write("a/file", "")?;
    symlink("a/b", "link")?;
    assert_eq!(fs::canonicalize("./link/../file")?, std::env::current_dir()?.join("a/file"));
    assert_eq!(fs::canonicalize("//dev/.")?.as_os_str(), "/dev");
    assert_eq!(fs::canonicalize("a/absent").unwrap_err().kind(), ErrorKind::NotFound);
    assert_eq!(fs::canonicalize("a/file/").unwrap_err().kind(), ErrorKind::NotADirectory);
    Ok(())
}

fn descriptor_three() -> Result<()> {
    // SAFETY: nothing in this process owns descriptor 3.
    assert_eq!(unsafe { dup2(1, 3) }, 3);
    fs::write("file", "text")?;
    assert_eq!(fs::read("file")?, b"text");
    Ok(())
}

fn try_clone() -> Result<()> {
    let mut first = File::options().read(true).write(true).create_new(true).open("file")?;
    first.write_all(b"one ")?;
    first.try_clone()?.write_all(b"two ")?;
    first.write_all_at(b"O", 0)?;
    first.write_all(b"three")?;
    assert_eq!(fs::read("file")?, b"One two three");
    Ok(())
}

fn pipe() -> Result<()> {
    let (mut reader, mut writer) = io::pipe()?;
    writer.try_clone()?.write_all(b"\0\xff")?;
    writer.write_all(b"end")?;
    drop(writer);
    let mut received = Vec::new();
    reader.read_to_end(&mut received)?;
    assert_eq!(received, b"\0\xffend");
    Ok(())
}
