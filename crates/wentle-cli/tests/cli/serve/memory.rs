//! What one user's requests make the server hold.

use std::io::Read;
use std::thread;

use super::{Server, assert_has, serve};
use crate::{ok, run, wentle};

/// The user's limits and the constant in SECURITY.md. These loads need nothing of what it allows a server beyond that.
const PROMISED_MIB: u64 = 64 + 64 + 128;

const AT_ONCE: usize = 8;

fn start() -> Server {
    // Compiling takes memory of its own, once.
    assert_eq!(run(&mut wentle(&["precompile"])), ok(""));
    Server::start(&mut serve(&["--memory", "64M", "--disk", "64M"]))
}

fn at_once(count: usize, request: impl Fn() + Sync) {
    thread::scope(|scope| (0..count).for_each(|_| _ = scope.spawn(&request)));
}

#[track_caller]
fn assert_within_promise(server: &Server) {
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.child.id())).unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB")).unwrap();
    let peak = peak.trim().parse::<u64>().unwrap() >> 10;
    println!("{peak} MiB resident");
    assert!(peak <= PROMISED_MIB, "{peak} MiB resident");
}

fn tool_call(tool: &str, arguments: &str) -> String {
    format!(
        r#"{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{{"name":"{tool}","arguments":{arguments}}}}}"#
    )
}

#[test]
fn clients_that_poll_a_long_output_hold_little_and_keep_nobody_waiting() {
    let server = start();
    let reply = server.request("POST /execute?wait=100&tail=1", r#"{"command": "head -c 48M /dev/zero"}"#);
    let id = reply.split_once(r#""id":""#).and_then(|(_, rest)| rest.split_once('"')).unwrap().0;
    let mut polls = Vec::new();
    for route in ["status", "log"].repeat(AT_ONCE) {
        let mut poll = server.send(&format!("GET /execute/{id}/{route}"), "");
        poll.read_exact(&mut [0; 1 << 20]).unwrap();
        polls.push(poll);
    }
    assert_has(&server.run("echo hello"), &[r#""data":"hello\r\n""#]);
    assert_within_promise(&server);
}

#[test]
fn bodies_with_many_values_are_not_built() {
    let server = start();
    let array = format!("[{}0]", "0,".repeat(15_000_000));
    let cases = [
        ("POST /execute?wait=100", format!(r#"{{"unknown": {array}, "command": "true"}}"#), "200"),
        ("POST /files/archive", format!(r#"{{"paths": {array}}}"#), "413"),
        ("POST /mcp", tool_call("bash", &format!(r#"{{"unknown": {array}}}"#)), "413"),
    ];
    for (target, body, status) in cases {
        at_once(2, || assert_has(&server.request(target, &body), &[&format!("HTTP/1.1 {status}")]));
    }
    assert_within_promise(&server);
}

#[test]
fn long_bodies_take_turns() {
    let server = start();
    let text = "x".repeat(30_000_000);
    let cases = [
        ("POST /files/write", format!(r#"{{"content": "\n{text}"}}"#), "Field required"),
        ("POST /mcp", tool_call("read_file", &format!(r#"{{"path": "\n{text}"}}"#)), "File name too long"),
    ];
    for (target, body, cause) in cases {
        at_once(AT_ONCE, || {
            let reply = server.request(target, &body);
            assert!(reply.len() < 10_000 && reply.contains(cause), "{reply:.500}");
        });
    }
    assert_within_promise(&server);
}

#[test]
fn long_results_of_tools_take_turns() {
    let server = start();
    server.run(r"head -c 1M /dev/zero | tr '\\0' '\\1' >file");
    let call = tool_call("read_file", r#"{"path": "file", "max_output_tokens": 262144}"#);
    at_once(5 * AT_ONCE, || assert!(server.request("POST /mcp", &call).len() > 400_000));
    assert_within_promise(&server);
}
