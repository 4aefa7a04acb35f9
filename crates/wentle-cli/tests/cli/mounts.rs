//! Scripts on real files. `wentle-vfs` tests that mounts hold; this tests the flags.

use std::fs;
use std::process::Command;

use tempfile::TempDir;

use crate::{ok, run, wentle};

fn project() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("scripts")).unwrap();
    let files = [
        ("scripts/x.sh", "source \"$(dirname \"$0\")/lib.sh\"\ngreet > out\ncat out\n"),
        ("scripts/lib.sh", "greet() { echo hello; }\n"),
        ("notes", "one\n"),
        (".env", "SECRET=1\n"),
    ];
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    folder
}

#[test]
fn a_script_in_a_mount_finds_its_neighbours() {
    let project = project();
    for mount in [".:/workspace:cow", ".:/mnt/project"] {
        assert_eq!(run(wentle(&["--mount", mount, "./scripts/x.sh"]).current_dir(&project)), ok("hello\n"));
    }
    assert!(!project.path().join("out").exists());
}

#[test]
fn mounts_are_read_only_unless_told() {
    let project = project();
    let append = |mount| {
        run(wentle(&["--mount", mount, "--cwd", "/m", "-c", "echo two >> notes"]).current_dir(&project))
    };
    assert_eq!(append(".:/m"), (1, String::new(), "bash: line 1: notes: Read-only file system\n".into()));
    assert_eq!(append(".:/m:rw"), ok(""));
    assert_eq!(fs::read(project.path().join("notes")).unwrap(), b"one\ntwo\n");
}

#[test]
fn hidden_files_are_absent_and_the_rest_belong_to_user() {
    let project = project();
    let args = ["--mount", ".:/workspace", "--hide", ".env", "-c", "ls -A; stat -c %U notes; test -e .env"];
    assert_eq!(run(wentle(&args).current_dir(&project)), (1, "notes\nscripts\nuser\n".into(), String::new()));
}

#[test]
fn the_diff_is_written_even_after_a_timeout_and_git_applies_it() {
    let (project, elsewhere) = (project(), tempfile::tempdir().unwrap());
    let patch = elsewhere.path().join("changes.patch");
    let script = r"echo two >> notes; printf '\0\1' > binary; echo changed; while :; do :; done";
    let args =
        ["--mount", ".:/workspace:cow", "--timeout", "2", "--diff", patch.to_str().unwrap(), "-c", script];
    let expected = (124, "changed\n".into(), "wentle: reached the time limit (--timeout 2s)\n".into());
    assert_eq!(run(wentle(&args).current_dir(&project)), expected);
    assert_eq!(fs::read(project.path().join("notes")).unwrap(), b"one\n");

    assert_eq!(run(Command::new("git").arg("apply").arg(&patch).current_dir(&project)), ok(""));
    assert_eq!(fs::read(project.path().join("notes")).unwrap(), b"one\ntwo\n");
    assert_eq!(fs::read(project.path().join("binary")).unwrap(), b"\0\x01");
}

#[test]
fn the_module_cache_is_out_of_reach() {
    let home = tempfile::tempdir().unwrap();
    // The fallback cache is under TMPDIR, and is protected even while it is not in use.
    let fallback = format!("wentle-cache-{}", rustix::process::geteuid().as_raw());
    fs::create_dir(home.path().join(&fallback)).unwrap();
    let script = "! echo planted > $0/file && ! mv $0 moved && ! rm -r $0 && echo safe";
    let mut command = wentle(&["--mount", ".:/workspace:rw", "-c", script, &fallback]);
    assert_eq!(run(command.env("TMPDIR", home.path()).current_dir(&home)).1, "safe\n");
    assert_eq!(fs::read_dir(home.path().join(fallback)).unwrap().count(), 0);
}
