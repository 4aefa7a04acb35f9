//! `wentle serve` as a process: its settings, its messages and its ends. The server's own tests cover the routes.

#[cfg(target_os = "linux")]
mod host;
#[cfg(target_os = "linux")]
mod memory;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStderr, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};

use crate::{run, wentle};

struct Server {
    child: Child,
    stderr: BufReader<ChildStderr>,
    /// What it said before it gave its address.
    greeting: String,
    address: String,
    key: String,
}

impl Server {
    fn start(command: &mut Command) -> Self {
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        let stderr = BufReader::new(child.stderr.take().unwrap());
        let mut server =
            Self { child, stderr, greeting: String::new(), address: String::new(), key: "key".into() };
        while server.address.is_empty() {
            let mut line = String::new();
            assert_ne!(server.stderr.read_line(&mut line).unwrap(), 0, "{}", server.greeting);
            server.address.extend(line.trim().strip_prefix("wentle: listening on http://"));
            if let Some(key) = line.trim().strip_prefix("wentle: API key: ") {
                server.key = key.into();
            }
            server.greeting += &line;
        }
        server
    }

    /// The whole reply, as text. `target` is a method and a path.
    fn request(&self, target: &str, body: &str) -> String {
        std::io::read_to_string(self.send(target, body)).unwrap()
    }

    fn send(&self, target: &str, body: &str) -> TcpStream {
        const TYPES: &str = "content-type: application/json\r\naccept: application/json, text/event-stream";
        let mut stream = TcpStream::connect(&self.address).unwrap();
        let headers = format!("authorization: Bearer {}\r\nx-user-id: ann\r\nconnection: close", self.key);
        write!(
            stream,
            "{target} HTTP/1.1\r\nhost: x\r\n{headers}\r\n{TYPES}\r\ncontent-length: {}\r\n\r\n{body}",
            body.len()
        )
        .unwrap();
        stream
    }

    /// `script` must need no escaping in JSON.
    fn run(&self, script: &str) -> String {
        self.request("POST /execute?wait=100", &format!(r#"{{"command": "{script}"}}"#))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn serve(args: &[&str]) -> Command {
    let mut command = wentle(&["serve", "--port", "0"]);
    command.args(args);
    command
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "{part:?} is not in {text}"));
}

#[test]
fn by_default_it_makes_a_key_stays_on_loopback_and_warns_of_memory() {
    let server = Server::start(&mut serve(&[]));
    assert!(server.key.len() == 64 && server.address.starts_with("127.0.0.1:"));
    assert_has(&server.greeting, &["files are in memory"]);
    assert_has(&server.run("echo hello"), &[r#""data":"hello\r\n""#]);
    assert_has(
        &server.request("GET /system", ""),
        &["There is no network", "pip installs only from files", "1G of memory"],
    );
}

#[test]
fn flags_and_variables_reach_the_sandbox_and_the_prompt() {
    let folder = tempfile::tempdir().unwrap();
    let key_file = folder.path().join("key");
    std::fs::write(&key_file, "\u{feff}key\r\n").unwrap();
    let mount = format!("{}:/mnt:rw", folder.path().display());
    let mut command = serve(&["--mount", &mount, "--share", "/mnt", "--env", "A=b", "--timeout", "1m"]);
    command
        .args(["--allow-net", "https://a.test", "--max-terminals", "0"])
        .env("OPEN_TERMINAL_API_KEY_FILE", key_file);
    let variables = [
        ("INFO", "Notes."),
        ("EXECUTE_TIMEOUT", "100"),
        ("MAX_SESSIONS", "5"),
        ("LOG_DIR", "/dev/null/logs"),
        ("ENABLE_NOTEBOOKS", "False"),
        ("PORT", "tcp://service:8000"),
    ];
    let server =
        Server::start(command.envs(variables.map(|(name, it)| (format!("OPEN_TERMINAL_{name}"), it))));
    assert_has(&server.greeting, &["ignoring OPEN_TERMINAL_LOG_DIR: logs are kept in memory"]);
    assert_eq!(server.greeting.lines().count(), 3, "{}", server.greeting);
    let reply =
        server.request("POST /execute", r#"{"command": "echo $A$OPEN_TERMINAL_INFO | tee /mnt/out"}"#);
    assert_has(&reply, &[r#""data":"b\r\n""#]);
    assert_has(
        &server.request("GET /system", ""),
        &["https://a.test", "60s of wall time", "all users share", "Notes."],
    );
    assert_has(&server.request("POST /api/terminals", ""), &["sessions (0) reached"]);
}

#[test]
fn mistakes_stop_it_from_starting() {
    let folder = tempfile::tempdir().unwrap();
    let data = folder.path().to_str().unwrap();
    let running = Server::start(&mut serve(&["--data-dir", data]));
    let with = |variables: &[(&str, &str)]| {
        let mut command = serve(&[]);
        command.envs(variables.iter().map(|(name, value)| (format!("OPEN_TERMINAL_{name}"), value)));
        command
    };
    let cases = [
        (serve(&["--mount", &format!("{data}:/mnt:rw")]), "--share /mnt"),
        (serve(&["--share", "/mnt"]), "no rw mount is there"),
        (serve(&["--mount", "/no/such/folder:/mnt"]), "/no/such/folder"),
        (serve(&["--cwd", "/missing"]), "cannot enter /missing"),
        (serve(&["--data-dir", data]), "another server is using it"),
        (serve(&["--api-key", " "]), "not blank"),
        (
            wentle(&["serve", "--port", running.address.rsplit(':').next().unwrap()]),
            "cannot listen on 127.0.0.1",
        ),
        (with(&[("API_KEY", "a"), ("API_KEY_FILE", "b")]), "not both"),
        (with(&[("MULTI_USER", "perhaps")]), "OPEN_TERMINAL_MULTI_USER=\"perhaps\": expected true or false"),
    ];
    for (mut command, cause) in cases {
        let (status, _, stderr) = run(&mut command);
        assert_eq!((status, stderr.lines().count()), (125, 1), "{stderr}");
        assert_has(&stderr, &[cause]);
    }
}

#[test]
fn homes_survive_sigkill() {
    let data = tempfile::tempdir().unwrap();
    let start =
        || Server::start(&mut serve(&["--api-key", "key", "--data-dir", data.path().to_str().unwrap()]));
    let server = start();
    assert_has(&server.greeting, &["keeping each user's /workspace and /home/user in"]);
    server.run("printf 1 >one; printf 2 >~/two");
    drop(server);
    assert_has(&start().run("echo $(cat one ~/two)"), &[r#""data":"12\r\n""#]);
}

#[test]
fn whatever_was_acknowledged_in_a_view_survives_sigkill() {
    let [data, project] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let mount = format!("{}:/workspace:cow", project.path().display());
    let start =
        || Server::start(&mut serve(&["--data-dir", data.path().to_str().unwrap(), "--mount", &mount]));
    let call = r#"{"name": "bash", "arguments": {"command": "touch d"}}"#;
    let call = format!(r#"{{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {call}}}"#);
    let steps = [
        ("POST /execute?wait=100", r#"{"command": "touch a"}"#, "a"),
        ("POST /files/write", r#"{"path": "b", "content": "text"}"#, "a b"),
        ("POST /files/move", r#"{"source": "a", "destination": "c"}"#, "b c"),
        ("POST /mcp", &call, "b c d"),
        ("DELETE /files/delete?path=b", "", "c d"),
    ];
    let mut server = start();
    assert_has(&server.greeting, &["keeping each user's /home/user and changes to /workspace in"]);
    for (target, body, names) in steps {
        assert_has(&server.request(target, body), &["HTTP/1.1 200"]);
        drop(server);
        server = start();
        assert_has(&server.run("echo *"), &[&format!(r#""data":"{names}\r\n""#)]);
    }
}

#[test]
fn sigterm_lets_commands_clean_up_and_exits_with_0() {
    let mut server = Server::start(&mut serve(&[]));
    let _idle = TcpStream::connect(&server.address).unwrap();
    let reply = std::thread::scope(|scope| {
        let waiter = scope.spawn(|| server.run("trap 'echo $((6 * 7)); exit' TERM; : >up; read"));
        server.run("until [[ -e up ]]; do sleep 0.01; done");
        kill_process(Pid::from_child(&server.child), Signal::TERM).unwrap();
        waiter.join().unwrap()
    });
    assert_has(&reply, &[r#""status":"killed""#, r#""data":"42\r\n""#]);
    let mut last_words = String::new();
    server.stderr.read_to_string(&mut last_words).unwrap();
    assert_eq!((server.child.wait().unwrap().code(), &*last_words), (Some(0), ""));
}
