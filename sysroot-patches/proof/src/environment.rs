//! What a process knows of its surroundings.

use std::ffi::OsStr;
use std::io::{Error, ErrorKind, IsTerminal, Result};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};
use std::{env, fs, process, thread};

use crate::Check;
use crate::child::{child, stdout_of};

pub const CHECKS: &[Check] = &[
    ("working-directory", working_directory),
    ("temp-and-home", temp_and_home),
    ("path-lists", path_lists),
    ("process-ids", process_ids),
    ("is-terminal", is_terminal),
    ("error-texts", error_texts),
    ("sleep", sleep),
    ("parallelism", || thread::available_parallelism().map(drop)),
];

fn working_directory() -> Result<()> {
    let top = env::current_dir()?;
    fs::create_dir("old")?;
    env::set_current_dir("old")?;
    // It is a directory, not a string: it survives a rename.
    fs::rename("../old", "../new")?;
    fs::write("file", "found")?;
    assert_eq!(env::current_dir()?, top.join("new"));
    assert_eq!(stdout_of(&mut child(&["cat", "file"]))?, "found");
    assert_eq!(Path::new(&stdout_of(child(&["pwd"]).current_dir(".."))?), top);
    Ok(())
}

fn temp_and_home() -> Result<()> {
    let folders = stdout_of(child(&["folders"]).env("TMPDIR", "/t").env("HOME", "/h"))?;
    assert_eq!(folders, r#"/t Some("/h")"#);
    assert!(stdout_of(child(&["folders"]).env_remove("TMPDIR"))?.starts_with("/tmp "));
    Ok(())
}

fn path_lists() -> Result<()> {
    let list = OsStr::from_bytes(b"/a::b\xff");
    let paths: Vec<_> = env::split_paths(list).collect();
    assert_eq!(paths, [Path::new("/a"), Path::new(""), Path::new(OsStr::from_bytes(b"b\xff"))]);
    assert_eq!(env::join_paths(paths).unwrap(), list);
    assert!(env::join_paths(["a:b"]).is_err());
    Ok(())
}

fn process_ids() -> Result<()> {
    let running = child(&["ids"]).stdout(Stdio::piped()).spawn()?;
    let expected = format!("{} {}", running.id(), process::id());
    assert_eq!(running.wait_with_output()?.stdout, expected.as_bytes());
    Ok(())
}

fn is_terminal() -> Result<()> {
    assert!(!fs::File::create("file")?.is_terminal());
    // Its input is /dev/null, which is a character device as a terminal is.
    assert_eq!(stdout_of(&mut child(&["is-terminal"]))?, "false false");
    Ok(())
}

fn error_texts() -> Result<()> {
    let text = |error: Error| error.to_string().split(" (os error").next().map(String::from).unwrap();
    std::os::unix::fs::symlink("loop", "loop")?;
    assert_eq!(text(fs::read("loop").unwrap_err()), "Too many levels of symbolic links");
    assert_eq!(text(fs::read("x".repeat(300)).unwrap_err()), "File name too long");
    assert_eq!(text(fs::read("").unwrap_err()), "No such file or directory");
    fs::create_dir_all("full/inner")?;
    assert_eq!(fs::remove_dir("full").unwrap_err().kind(), ErrorKind::DirectoryNotEmpty);
    Ok(())
}

fn sleep() -> Result<()> {
    let (start, pause) = (Instant::now(), Duration::from_millis(2));
    thread::sleep(pause);
    assert!(start.elapsed() >= pause);
    Ok(())
}
