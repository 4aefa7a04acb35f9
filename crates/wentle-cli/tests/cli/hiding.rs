//! What the command line keeps from a sandbox beyond the files that `--hide` names.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::{ok, run, wentle};

const EXPLANATION: &str = "wentle: \"/workspace/.git\" is hidden because it holds a copy of the hidden file \".env\"; \
    --show-history lets the sandbox read it\n";

/// A repository that tracks `.env`, and the `--mount` for it.
fn project() -> (TempDir, String) {
    let folder = tempfile::tempdir().unwrap();
    let script = "git init -q && echo hunter2 > .env && git add .env";
    assert_eq!(run(Command::new("sh").args(["-c", script]).current_dir(&folder)).0, 0);
    let mount = format!("{}:/workspace:cow", folder.path().display());
    (folder, mount)
}

#[test]
fn a_hidden_history_is_explained_in_one_line_and_can_be_shown() {
    let (_folder, mount) = project();
    let args = ["--mount", &mount, "--hide", ".env", "-c", "git show :.env 2> /dev/null; ls -A"];
    assert_eq!(run(&mut wentle(&args)), (0, String::new(), EXPLANATION.into()));
    assert_eq!(run(wentle(&["--show-history"]).args(args)), ok("hunter2\n.git\n"));
}

#[test]
fn a_model_is_told_why_git_does_not_work_but_not_of_which_file() {
    let (_folder, mount) = project();
    let mut server = wentle(&["mcp", "--mount", &mount, "--hide", ".env"]);
    let mut server =
        server.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let requests = [
        r#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}"#,
        r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#,
        r#"{"jsonrpc":"2.0","id":2,"method":"tools/list"}"#,
    ];
    writeln!(server.stdin.as_mut().unwrap(), "{}", requests.join("\n")).unwrap();
    let replies: String =
        BufReader::new(server.stdout.as_mut().unwrap()).lines().take(2).map(Result::unwrap).collect();
    assert!(
        replies.contains("That hides /workspace/.git, so git does not work there.")
            && !replies.contains(".env")
    );
    assert_eq!(String::from_utf8_lossy(&server.wait_with_output().unwrap().stderr), EXPLANATION);
}

#[test]
fn the_usual_cache_folders_are_out_of_reach_whichever_is_in_use() {
    let home = tempfile::tempdir().unwrap();
    let variable = |name| std::env::var_os(name).map(std::path::PathBuf::from);
    let in_use = variable("WENTLE_CACHE_DIR")
        .or_else(|| Some(variable("XDG_CACHE_HOME")?.join("wentle")))
        .or_else(|| Some(variable("HOME")?.join(".cache/wentle")));
    let temporary = format!("tmp/wentle-cache-{}", rustix::process::geteuid().as_raw());
    let script = format!("mkdir -p .cache/other .cache/wentle xdg/wentle {temporary} 2> /dev/null; echo $?");
    let mut command =
        wentle(&["--mount", &format!("{}:/workspace:rw", home.path().display()), "-c", &script]);
    command.env("WENTLE_CACHE_DIR", in_use.unwrap()).env("HOME", home.path());
    command.env("XDG_CACHE_HOME", home.path().join("xdg")).env("TMPDIR", home.path().join("tmp"));
    assert_eq!(run(&mut command), ok("1\n"));
    let made =
        [".cache/other", ".cache/wentle", "xdg/wentle", &temporary].map(|it| home.path().join(it).exists());
    assert_eq!(made, [true, false, false, false]);
}
