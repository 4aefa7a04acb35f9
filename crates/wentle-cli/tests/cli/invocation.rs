//! The ways to hand `wentle` a script, and what comes back.

use std::io::Read;
use std::process::{Command, Stdio};

use crate::{WENTLE, ok, pipe_of, run, wentle};

#[test]
fn a_script_takes_a_name_and_arguments_that_look_like_flags() {
    let args =
        ["-c", r#"echo "$0" "$@"; echo err >&2; exit 7"#, "name", "--timeout", "-c", "--", "precompile"];
    assert_eq!(run(&mut wentle(&args)), (7, "name --timeout -c -- precompile\n".into(), "err\n".into()));
}

#[test]
fn a_file_knows_its_own_name() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("x.sh");
    std::fs::write(&path, "echo \"$0\" \"$@\"; wc -l < \"$0\"\nnosuch\n").unwrap();
    for name in ["x.sh", "./x.sh", path.to_str().unwrap()] {
        let expected =
            (127, format!("{name} -v --env\n2\n"), format!("{name}: line 2: nosuch: command not found\n"));
        assert_eq!(run(wentle(&[name, "-v", "--env"]).current_dir(&folder)), expected);
    }
}

#[test]
fn a_file_saved_on_windows_runs_like_the_clean_one() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("x.sh"), "\u{feff}#!/bin/bash\r\nif true; then\r\n  echo fine\r\nfi")
        .unwrap();
    assert_eq!(run(wentle(&["x.sh"]).current_dir(&folder)), ok("fine\n"));
}

#[test]
fn a_script_on_stdin_shares_it_with_its_commands() {
    assert_eq!(run(wentle(&[]).stdin(pipe_of(b"read line\ndata\necho $line\n"))), ok("data\n"));
}

#[test]
fn input_that_the_script_does_not_want_is_left_alone() {
    let mut input = pipe_of(b"for the next command");
    assert_eq!(run(wentle(&["-c", "sleep 0.05"]).stdin(input.try_clone().unwrap())), ok(""));
    assert_eq!(std::io::read_to_string(&mut input).unwrap(), "for the next command");
}

#[test]
fn streams_that_share_a_file_stay_in_order() {
    let script = "for i in {1..300}; do echo $i; echo $i >&2; done";
    let expected: String = (1..=300).map(|i| format!("{i}\n{i}\n")).collect();
    assert_eq!(run(Command::new("sh").args(["-c", r#""$0" -c "$1" 2>&1"#, WENTLE, script])), ok(&expected));
}

#[test]
fn a_reader_that_leaves_ends_the_writer() {
    let mut child = wentle(&["-c", "yes"]).stdout(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 2]).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(141));
}

#[test]
fn output_that_cannot_be_written_is_an_error() {
    let (status, _, stderr) =
        run(wentle(&["-c", "echo hi"]).stdout(std::fs::File::create("/dev/full").unwrap()));
    assert!(status == 125 && stderr.contains("No space left on device"), "{status} {stderr}");
}

#[test]
fn sleepers_are_ended_and_mentioned() {
    let expected = (0, "up\n".into(), "wentle: ending 1 process that was left in the background\n".into());
    assert_eq!(run(&mut wentle(&["-c", "sleep 1000 & echo up"])), expected);
}

#[test]
fn its_own_errors_are_one_line_and_status_125() {
    let cases: [(&[&str], &str); 9] = [
        (&["--nosuch"], "--nosuch"),
        (&["-c"], "-c"),
        (&["/no/such/script"], "/no/such/script: No such file or directory"),
        (&["--memory", "lots", "-c", ":"], "512MiB"),
        (&["--memory", "1k", "-c", ":"], "--memory 1K"),
        (&["--mount", "/tmp", "-c", ":"], "HOST:GUEST"),
        (&["--mount", "/no/such:/mnt", "-c", ":"], "/no/such: No such file or directory"),
        (&["--cwd", "/nowhere", "-c", ":"], "cannot enter /nowhere"),
        (&["--diff", "/dev/null", "-c", ":"], ":cow"),
    ];
    for (args, cause) in cases {
        let (status, stdout, stderr) = run(&mut wentle(args));
        assert_eq!((status, &*stdout, stderr.lines().count()), (125, "", 1), "{args:?}: {stderr}");
        assert!(stderr.starts_with("wentle: ") && stderr.contains(cause), "{args:?}: {stderr}");
    }
}

#[test]
fn only_granted_variables_pass() {
    let args =
        ["--env", "A=1=2", "--env", "B", "--env", "UNSET", "-c", r#"echo "$A $B ${UNSET-no} ${SECRET-no}""#];
    assert_eq!(run(wentle(&args).env("B", "host").env("SECRET", "x")), ok("1=2 host no no\n"));
}

#[test]
fn the_trace_shows_each_call() {
    let (_, _, trace) = run(wentle(&["-c", ": < missing"]).env("WENTLE_LOG", "trace"));
    let is_failed_open =
        |line: &str| ["sys_open", "pid=2", "flags=", "ENOENT"].iter().all(|part| line.contains(part));
    assert!(trace.lines().any(is_failed_open), "{trace}");
}

#[test]
fn a_corrupt_cache_and_two_first_runs_at_once_do_no_harm() {
    let cache = tempfile::tempdir().unwrap();
    let echo = || run(wentle(&["-c", "echo hi"]).env("WENTLE_CACHE_DIR", cache.path().join("new")));
    std::thread::scope(|scope| {
        [scope.spawn(echo), scope.spawn(echo)].map(|it| assert_eq!(it.join().unwrap(), ok("hi\n")))
    });
    for entry in std::fs::read_dir(cache.path().join("new")).unwrap() {
        let path = entry.unwrap().path();
        let mut bytes = std::fs::read(&path).unwrap();
        bytes.iter_mut().skip(4096).step_by(97).for_each(|byte| *byte ^= 0xff);
        std::fs::write(path, bytes).unwrap();
    }
    assert_eq!(echo(), ok("hi\n"));
}

#[test]
fn debians_config_sub_behaves_as_under_bash() {
    const SCRIPT: &str = "/usr/share/misc/config.sub";
    if !std::path::Path::new(SCRIPT).exists() {
        assert!(std::env::var_os("CI").is_none(), "install autotools-dev");
        return println!("skipped: {SCRIPT} is not installed");
    }
    for argument in [
        "x86_64-linux",
        "arm64-apple-darwin20",
        "wasm32-wasi",
        "sun4",
        "i386-mingw32",
        "a-b-c-d-e",
        "--help",
        "-x",
    ] {
        assert_eq!(run(&mut wentle(&[SCRIPT, argument])), run(Command::new("bash").args([SCRIPT, argument])));
    }
}
