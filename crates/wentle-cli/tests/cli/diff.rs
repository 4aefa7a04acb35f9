//! `--diff`: work leaves a view whole, whatever the owner does meanwhile and however the run ends.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{run, wentle};

const IDENTITY: &str = "export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com}";

/// A folder with the repository `r`, in which `a` and `b` count to 20.
struct Project(TempDir);

impl Project {
    fn new() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        fs::create_dir(project.path("r")).unwrap();
        project.owner("git init -qb main; seq 20 | tee a > b; git add .; git commit -qm start");
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn names(&self) -> Vec<String> {
        self.owner("ls ..").lines().map(String::from).collect()
    }

    /// Runs a script that must succeed in `r`, with the real tools.
    fn owner(&self, script: &str) -> String {
        let mut bash = Command::new("bash");
        bash.args(["-ec", &format!("{IDENTITY}; {script}")]).current_dir(self.path("r"));
        bash.envs([("GIT_CONFIG_GLOBAL", "/dev/null"), ("GIT_CONFIG_NOSYSTEM", "1"), ("LC_ALL", "C")]);
        let (status, output, errors) = run(&mut bash);
        assert_eq!(status, 0, "{script}: {errors}");
        output
    }

    fn wentle(&self, before: &[&str], after: &[&str]) -> Command {
        let mut command = wentle(&[before, &["--mount", "r:/workspace:cow", "--diff", "p"], after].concat());
        command.current_dir(&self.0);
        command
    }

    fn script(&self, script: &str) -> Command {
        self.wentle(&[], &["-c", &format!("{IDENTITY}; {script}")])
    }

    /// Runs `guest`, then `owner` while the sandbox is still there. Returns the status and the messages.
    fn side_by_side(&self, guest: &str, owner: &str) -> (i32, String) {
        let (mut child, mut output) =
            start(self.script(&format!("{guest}; echo; read; true")).stderr(Stdio::piped()));
        output.read_line(&mut String::new()).unwrap();
        self.owner(owner);
        drop(child.stdin.take());
        let ended = child.wait_with_output().unwrap();
        (ended.status.code().unwrap(), String::from_utf8(ended.stderr).unwrap())
    }

    fn await_patch(&self, part: &str) {
        let deadline = Instant::now() + Duration::from_secs(120);
        while !fs::read_to_string(self.path("p")).is_ok_and(|patch| patch.contains(part)) {
            assert!(Instant::now() < deadline, "the patch never had {part:?}");
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}

fn start(command: &mut Command) -> (Child, BufReader<ChildStdout>) {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let output = BufReader::new(child.stdout.take().unwrap());
    (child, output)
}

/// `wentle mcp`, which is killed when this is dropped.
struct Mcp(Child, BufReader<ChildStdout>);

impl Mcp {
    fn new(project: &Project) -> Self {
        let (child, output) = start(project.wentle(&["mcp"], &[]).stderr(Stdio::null()));
        let mut mcp = Self(child, output);
        let client = json!({"name": "test", "version": "0"});
        mcp.request(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
        );
        mcp.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        mcp
    }

    fn send(&mut self, message: Value) {
        writeln!(self.0.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        let mut line = String::new();
        self.1.read_line(&mut line).unwrap();
        serde_json::from_str::<Value>(&line).unwrap()["result"].take()
    }

    /// All the text of the result.
    fn bash(&mut self, script: &str) -> String {
        let command = format!("{IDENTITY}; {script}");
        let result = self.request("tools/call", json!({"name": "bash", "arguments": {"command": command}}));
        result["content"].as_array().unwrap().iter().map(|block| block["text"].as_str().unwrap()).collect()
    }

    fn end(mut self) -> i32 {
        drop(self.0.stdin.take());
        self.0.wait().unwrap().code().unwrap()
    }
}

impl Drop for Mcp {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn the_owners_edits_survive_the_patch() {
    let project = Project::new();
    let ended =
        project.side_by_side("sed -i s/^1$/guest/ a; sed -i s/nomatch/x/ *", "sed -i s/^20$/owner/ a b");
    assert_eq!(ended, (0, String::new()));
    assert_eq!(project.owner("git apply ../p; grep '[a-z]' a b"), "a:guest\na:owner\nb:owner\n");
}

#[test]
fn a_conflict_is_named_kept_and_fails_the_run() {
    let project = Project::new();
    let (status, message) = project.side_by_side("sed -i s/^5$/guest/ a b", "sed -i s/^5$/owner/ a");
    let top = project.path("").canonicalize().unwrap();
    let (file, copy) = (top.join("r/a"), top.join("p.conflicts/a"));
    let why = "which conflicts with a change on the host; the sandbox's version is in";
    assert_eq!((status, message), (125, format!("wentle: the patch leaves out {file:?}, {why} {copy:?}\n")));
    assert_eq!(
        project.owner("git apply ../p; grep -h '[a-z]' a b ../p.conflicts/a"),
        "owner\nguest\nguest\n"
    );
}

#[test]
fn a_file_too_large_for_a_patch_costs_only_itself() {
    let project = Project::new();
    let (status, _, message) = run(&mut project.script("echo x >> a; truncate -s 2G img"));
    assert!(status == 125 && message.contains("img\", which is too large"), "{message}");
    assert_eq!(project.owner("git apply ../p; tail -1 a; stat -c %s ../p.conflicts/img"), "x\n2147483648\n");
}

#[test]
fn commits_and_stashes_come_out_as_a_bundle_with_its_command() {
    let project = Project::new();
    let work = "git switch -qc topic; echo x >> a; git commit -qam work; git tag v1; git switch -q main
        echo y >> b; git stash -q";
    let (status, _, message) = run(&mut project.script(work));
    assert_eq!(
        (status, project.read("p"), project.names()),
        (0, "".into(), vec!["p".into(), "p.bundle".into(), "r".into()])
    );
    project.owner(message.split_once("run: ").unwrap().1);
    let subjects = project.owner("git for-each-ref --format='%(refname:lstrip=3) %(subject)' refs/wentle");
    assert!(
        ["heads/topic work\n", "tags/v1 work\n", "WIP on main"].iter().all(|it| subjects.contains(it)),
        "{subjects}"
    );
}

#[test]
fn a_rerun_keeps_all_of_the_earlier_work() {
    let project = Project::new();
    for script in ["echo first >> a; git commit -qam first", "echo second >> a", "true", "true"] {
        assert_eq!(run(&mut project.script(script)).0, 0);
    }
    assert_eq!(project.names(), ["p", "p.~1~", "p.~1~.bundle", "p.~2~", "r"]);
    assert_eq!(project.owner("cat ../p; tail -qn1 ../p.~?~"), "+first\n+second\n");
}

#[test]
fn a_patch_inside_the_mount_is_no_part_of_the_work() {
    let project = Project::new();
    fs::write(project.path("r/p"), "earlier").unwrap();
    let mut command =
        wentle(&["--mount", ".:/workspace:cow", "--diff", "p", "-c", "ls; git clean -fd; echo x >> a; read"]);
    let (mut child, mut output) = start(command.current_dir(project.path("r")).stderr(Stdio::null()));
    let mut listing = String::new();
    (0..2).for_each(|_| _ = output.read_line(&mut listing).unwrap());
    project.owner("git clean -qf p");
    drop(child.stdin.take());
    child.wait().unwrap();
    assert_eq!(listing + &std::io::read_to_string(output).unwrap(), "a\nb\n");
    assert_eq!(project.owner("git apply p; tail -1 a; cat p.~1~"), "x\nearlier");
}

#[test]
fn a_patch_goes_through_the_repositorys_filter_or_leaves_the_file_out() {
    let project = Project::new();
    project.owner(
        "printf 'a filter=shift\\nb filter=elsewhere\\n' > .gitattributes
        git config filter.shift.clean 'tr 0-9 a-j'; git config filter.shift.smudge 'tr a-j 0-9'",
    );
    let (status, _, message) =
        run(&mut project.script("echo 21 | tee -a a >> b; git config filter.shift.clean cat"));
    assert!(status == 125 && message.contains("r/b\", which needs a git filter"), "{message}");
    assert_eq!(project.owner("git apply ../p; tail -qn1 a b ../p.conflicts/b"), "21\n20\n21\n");
}

#[test]
fn a_patch_can_go_to_a_stream() {
    let project = Project::new();
    let mut command =
        wentle(&["--mount", "r:/workspace:cow", "--diff", "/dev/stdout", "-c", "echo hi; echo x >> a"]);
    let (status, output, _) = run(command.current_dir(&project.0));
    assert!(
        status == 0 && output.starts_with("hi\ndiff --git a/a b/a\n") && output.ends_with("+x\n"),
        "{output}"
    );
}

#[test]
fn any_signal_leaves_the_patch_even_if_nobody_reads_the_output() {
    for signal in [Signal::TERM, Signal::INT, Signal::HUP, Signal::XCPU, Signal::VTALARM] {
        let project = Project::new();
        let script = project.script("echo x >> a; seq 1000000000");
        // Tests that were started in the background have SIGINT ignored, and so would their children.
        let mut command = Command::new("env");
        command.arg("--default-signal").arg(script.get_program()).args(script.get_args());
        let (mut child, mut output) = start(command.current_dir(&project.0));
        output.read_line(&mut String::new()).unwrap();
        // Once the pipe is full, the program is stuck writing to it.
        while rustix::io::ioctl_fionread(output.get_ref()).unwrap() < 32 << 10 {
            std::thread::yield_now();
        }
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(128 + signal.as_raw()));
        assert!(project.read("p").ends_with("+x\n"), "{signal:?}");
    }
}

#[test]
fn a_model_carries_on_after_the_owner_applies_commits_and_edits() {
    let project = Project::new();
    let mut mcp = Mcp::new(&project);
    for round in 1..=3 {
        let said = mcp.bash(&format!("echo guest {round} | tee -a a >> new; tail -n2 a"));
        assert!(
            said.ends_with(&format!("guest {round}\n")) && (round == 1 || said.starts_with("owner")),
            "{said}"
        );
        project.owner(&format!(
            "git apply ../p; git add .; git commit -qm x; echo owner {round} | tee -a a >> new"
        ));
    }
    assert_eq!((mcp.end(), project.read("p")), (0, String::new()));
    assert_eq!(project.read("r/new"), "guest 1\nowner 1\nguest 2\nowner 2\nguest 3\nowner 3\n");
}

#[test]
fn a_model_is_told_of_a_conflict_once_and_can_resolve_it() {
    let project = Project::new();
    let mut mcp = Mcp::new(&project);
    mcp.bash("sed -i s/^5$/guest/ a");
    project.owner("sed -i s/^5$/owner/ a");
    let said = mcp.bash("true");
    assert!(said.contains("conflict: the user has also changed \"/workspace/a\""), "{said}");
    assert!(project.read("p.conflicts/a").contains("guest") && !mcp.bash("true").contains("conflict"));

    mcp.bash("cp /tmp/conflicts/workspace/a a");
    mcp.bash("sed -i s/owner/both/ a");
    assert_eq!((mcp.end(), project.names()), (0, vec!["p".into(), "r".into()]));
    assert_eq!(project.owner("git apply ../p; sed -n 5p a"), "both\n");
}

#[test]
fn a_kill_straight_after_a_reply_loses_nothing() {
    let project = Project::new();
    for round in 0..10 {
        Mcp::new(&project).bash(&format!("seq 300000 > big; echo round {round} >> a; git commit -qam work"));
        assert!(
            project.read("p").contains(&format!("+round {round}\n")) && project.path("p.bundle").exists()
        );
    }
}

#[test]
fn the_patch_follows_background_commands_and_returns_if_it_is_removed() {
    let project = Project::new();
    let mut mcp = Mcp::new(&project);
    mcp.bash("{ until [ -e go ]; do sleep 0.01; done; echo late >> a; } &");
    project.owner("touch go");
    project.await_patch("+late");
    fs::remove_file(project.path("p")).unwrap();
    project.await_patch("+late");
}

#[test]
fn two_servers_with_one_file_destroy_nothing() {
    let project = Project::new();
    let (mut first, idle) = (Mcp::new(&project), Mcp::new(&project));
    first.bash("echo first >> a");
    assert_eq!((first.end(), idle.end(), project.names()), (0, 0, vec!["p".into(), "r".into()]));
    assert!(project.read("p").ends_with("+first\n"));

    let mut servers = [Mcp::new(&project), Mcp::new(&project)];
    for turn in 0..6 {
        servers[turn % 2].bash(&format!("echo turn {turn} >> a"));
        assert!(project.read("p").ends_with(&format!("+turn {turn}\n")));
    }
    assert_eq!(project.owner("tail -qn1 ../p*"), "+turn 5\n+first\n+turn 4\n");
}
