//! What the server asks of its host: that files reach the disk, and enough descriptors.

use std::fs;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::Command;

use super::{Server, assert_has, serve};
use crate::WENTLE;

/// Makes each `fsync` of the process fail, as on a broken disk.
fn break_fsync(command: &mut Command) {
    let step = |code: u32, jf, k| libc::sock_filter { code: code as u16, jt: 0, jf, k };
    let mut filter = [
        step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
        step(libc::BPF_JMP | libc::BPF_JEQ | libc::BPF_K, 1, libc::SYS_fsync as u32),
        step(libc::BPF_RET | libc::BPF_K, 0, libc::SECCOMP_RET_ERRNO | libc::EIO as u32),
        step(libc::BPF_RET | libc::BPF_K, 0, libc::SECCOMP_RET_ALLOW),
    ];
    let install = move || {
        let program = libc::sock_fprog { len: filter.len() as u16, filter: filter.as_mut_ptr() };
        // SAFETY: both calls only read their arguments, and `program` points to a live array of that length.
        let failed = unsafe {
            libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1_u64, 0_u64, 0_u64, 0_u64) != 0
                || libc::prctl(libc::PR_SET_SECCOMP, u64::from(libc::SECCOMP_MODE_FILTER), &raw const program)
                    != 0
        };
        if failed { Err(io::Error::last_os_error()) } else { Ok(()) }
    };
    // SAFETY: `install` makes system calls and nothing else, which is allowed between fork and exec.
    unsafe { command.pre_exec(install) };
}

#[test]
fn a_draft_that_cannot_be_synced_does_not_take_its_files_place() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("file"), "old").unwrap();
    let mut command = serve(&["--mount", &format!("{}:/mnt:rw", folder.path().display()), "--share", "/mnt"]);
    break_fsync(&mut command);
    let reply = Server::start(&mut command)
        .request("POST /files/write", r#"{"path": "/mnt/file", "content": "new"}"#);
    assert_has(&reply, &["HTTP/1.1 400", "/mnt/file: Input/output error"]);
    assert_eq!(fs::read_to_string(folder.path().join("file")).unwrap(), "old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn it_takes_all_the_descriptors_that_it_may() {
    let data = tempfile::tempdir().unwrap();
    let mut command = Command::new("sh");
    command
        .args(["-c", r#"ulimit -Sn 64; exec "$0" serve --port 0 --data-dir "$1""#, WENTLE])
        .arg(data.path());
    let reply =
        Server::start(&mut command).run("for i in {1..200}; do exec {fd}>$i || exit; done; echo open");
    assert_has(&reply, &[r#""data":"open\r\n""#]);
}
