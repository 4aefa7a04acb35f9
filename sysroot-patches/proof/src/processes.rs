//! `std::process::Command`.

use std::fs::{self, File};
use std::io::{ErrorKind, Result, Write};
use std::os::unix::fs::symlink;
use std::os::unix::prelude::*;
use std::process::{Command, Stdio};

use crate::Check;
use crate::child::{FLOOD, child, stdout_of};

pub const CHECKS: &[Check] = &[
    ("statuses", statuses),
    ("pipeline", pipeline),
    ("both-outputs", both_outputs),
    ("variables", variables),
    ("path-search", path_search),
    ("kill", kill),
    ("process-group", process_group),
    ("exec", exec),
    ("close-on-exec", close_on_exec),
];

fn statuses() -> Result<()> {
    assert!(child(&["exit", "0"]).status()?.success());
    let status = child(&["exit", "200"]).status()?;
    assert_eq!((status.code(), status.signal()), (Some(200), None));
    assert_eq!(status.to_string(), "exit status: 200");
    assert_eq!(Command::new("./absent").status().unwrap_err().kind(), ErrorKind::NotFound);
    assert_eq!(child(&["nul\0"]).status().unwrap_err().kind(), ErrorKind::InvalidInput);
    Ok(())
}

fn pipeline() -> Result<()> {
    let mut first = child(&["cat"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let mut second =
        child(&["cat"]).stdin(first.stdout.take().unwrap()).stdout(File::create("out")?).spawn()?;
    first.stdin.take().unwrap().write_all(b"through\0two")?;
    assert!(first.wait()?.success() && second.wait()?.success());
    assert_eq!(fs::read("out")?, b"through\0two");
    Ok(())
}

fn both_outputs() -> Result<()> {
    let output = child(&["flood"]).output()?;
    assert!(output.stdout == vec![b'o'; FLOOD] && output.stderr == vec![b'e'; FLOOD]);
    Ok(())
}

fn variables() -> Result<()> {
    assert_eq!(stdout_of(child(&["env"]).env_clear().env("A", "1=2").env("B", ""))?, "A=1=2;B=;");
    // SAFETY: this program has one thread.
    unsafe { std::env::set_var("PROOF", "inherited") };
    assert!(stdout_of(&mut child(&["env"]))?.contains("PROOF=inherited;"));
    Ok(())
}

fn path_search() -> Result<()> {
    fs::create_dir("denied")?;
    fs::write("denied/tool", "")?;
    fs::create_dir("allowed")?;
    symlink(std::env::current_exe()?, "allowed/tool")?;
    let run = |path| stdout_of(Command::new("tool").args(["--child", "arg0"]).env("PATH", path));
    assert_eq!(run("absent:denied:allowed")?, "tool");
    assert_eq!(run("denied:absent").unwrap_err().kind(), ErrorKind::PermissionDenied);
    assert_eq!(run("absent").unwrap_err().kind(), ErrorKind::NotFound);
    Ok(())
}

fn kill() -> Result<()> {
    let mut waiting = child(&["cat"]).stdin(Stdio::piped()).spawn()?;
    assert_eq!(waiting.try_wait()?, None);
    waiting.kill()?;
    let status = waiting.wait()?;
    assert_eq!((status.code(), status.signal()), (None, Some(9)));
    assert_eq!(waiting.try_wait()?, Some(status));
    waiting.kill()
}

fn process_group() -> Result<()> {
    unsafe extern "C" {
        safe fn getpgid(pid: u32) -> u32;
    }
    let mut leader = child(&["cat"]).stdin(Stdio::piped()).process_group(0).spawn()?;
    assert_eq!(getpgid(leader.id()), leader.id());
    leader.wait().map(drop)
}

fn exec() -> Result<()> {
    assert_eq!(stdout_of(child(&["arg0"]).arg0("other name"))?, "other name");
    let running = child(&["exec", "ids"]).stdout(Stdio::piped()).spawn()?;
    let expected = format!("{} ", running.id());
    assert!(running.wait_with_output()?.stdout.starts_with(expected.as_bytes()));
    assert_eq!(Command::new("./absent").exec().kind(), ErrorKind::NotFound);
    Ok(())
}

fn close_on_exec() -> Result<()> {
    let file = File::create("file")?;
    let clone = file.try_clone()?;
    for fd in [file.as_raw_fd(), clone.as_raw_fd()] {
        let path = format!("/dev/fd/{fd}");
        fs::read(&path)?;
        assert!(!child(&["cat", &path]).output()?.status.success());
    }
    Ok(())
}
