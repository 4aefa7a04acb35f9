//! How the binary treats the user's real terminal. Every wait for its end also checks that the modes are restored.

use std::process::Command;

use rustix::process::{Pid, Signal, WaitOptions, kill_process, waitpid};

use crate::console::{Console, SIZE};
use crate::route::{Link, Native, Route, WENTLE};

const STUBBORN: &str = "trap '' INT QUIT TERM HUP TSTP";
const ESCAPE_KEY: &str = "\x1c";

fn script(text: &str) -> Console {
    Console::new(Link::start(Route::Binary, SIZE, &[], &["-c", text]))
}

/// Runs a line in the host's shell, in which `$0` is the binary.
fn from_host_shell(line: &str) -> Console {
    Console::new(Link::Binary(Native::start(Command::new("sh").args(["-c", line, WENTLE.as_str()]), SIZE)))
}

fn native(console: &mut Console) -> &mut Native {
    let Link::Binary(native) = &mut console.link else { unreachable!("these tests have one route") };
    native
}

fn signal(console: &mut Console, signal: Signal) {
    kill_process(Pid::from_child(&native(console).child), signal).unwrap();
}

/// A job that ignores every signal, with the screen in disarray and its input unread.
fn stuck() -> Console {
    let mut console = Console::at_prompt(Route::Binary);
    console.start_until_ready(&format!(
        "{STUBBORN}; stty -icanon -isig -echo; tput smcup civis; echo ready; while :; do :; done"
    ));
    console.press(&"x".repeat(20_000));
    assert!(!native(&mut console).has_original_modes());
    console
}

fn assert_screen_is_restored(console: &Console) {
    assert!(!console.emulated().alternate_screen() && !console.emulated().hide_cursor());
}

#[test]
fn the_escape_keys_end_whatever_runs() {
    let mut console = stuck();
    console.press(&ESCAPE_KEY.repeat(3));
    assert_eq!(console.wait(), 131);
    assert_screen_is_restored(&console);
}

#[test]
fn the_escape_keys_also_work_while_the_terminal_is_left_alone() {
    let mut console = script("trap 'echo trapped' QUIT; echo ready; while :; do :; done");
    console.expect("ready");
    // Each signal is seen to arrive, since two at once would count as one. On a machine so busy that the presses
    // fall too far apart, the count starts again.
    while native(&mut console).child.try_wait().unwrap().is_none() {
        console.press(ESCAPE_KEY);
        while console.link.receive().is_ok_and(|output| !output.ends_with(b"\n")) {}
    }
    assert_eq!(console.wait(), 131);
}

#[test]
fn sigterm_and_sighup_end_whatever_runs() {
    for (ending, status) in [(Signal::TERM, 143), (Signal::HUP, 129)] {
        let mut console = stuck();
        signal(&mut console, ending);
        assert_eq!(console.wait(), status);
        assert_screen_is_restored(&console);
    }
}

#[test]
fn sigterm_works_while_nobody_reads_the_output() {
    let mut console = Console::at_prompt(Route::Binary);
    console.start("yes");
    console.expect(&"y\r\n".repeat(50_000));
    signal(&mut console, Signal::TERM);
    assert_eq!(console.link.wait(), 143);
}

#[test]
fn closing_the_real_terminal_ends_it() {
    let mut console = stuck();
    native(&mut console).master = None;
    assert_eq!(console.link.wait(), 129);
}

#[test]
fn a_stop_gives_the_terminal_back_until_it_continues() {
    let mut console = Console::at_prompt(Route::Binary);
    // The keys race with the return to raw mode, so one round would seldom show a fault.
    for _ in 0..200 {
        signal(&mut console, Signal::TSTP);
        waitpid(Some(Pid::from_child(&native(&mut console).child)), WaitOptions::UNTRACED).unwrap();
        assert!(native(&mut console).has_original_modes());
        signal(&mut console, Signal::CONT);
        assert_eq!(console.run("echo back"), "back\n");
        assert!(!native(&mut console).has_original_modes());
    }
}

#[test]
fn a_script_that_does_not_read_leaves_the_terminal_alone() {
    let mut console = script("trap 'echo caught; exit 5' INT; echo ready; while :; do :; done");
    console.expect("ready\r\n");
    assert!(native(&mut console).has_original_modes());
    console.press("\x03");
    assert_eq!(console.wait(), 5);

    let mut console = from_host_shell(r#""$0" -c 'echo ready; sleep 0.1'; read line; echo "host got $line""#);
    console.press("typed ahead\r");
    console.expect("host got typed ahead\r\n");
}

#[test]
fn a_script_reads_what_was_typed_before_it_asked_and_echoes_it_once() {
    let mut console = script("cat");
    console.press("early\r\x04");
    assert_eq!(console.wait(), 0);
    assert_eq!(console.screen(), "early\nearly\n▮");
}

#[test]
fn a_password_is_never_echoed() {
    let mut console = script("read -s -p ask: x; echo ${#x}");
    console.expect("ask:");
    console.press("secret\r");
    console.wait();
    assert_eq!(console.screen(), "ask:6\n▮");
}

#[test]
fn a_pager_on_the_host_gets_the_keys() {
    let mut console =
        from_host_shell(r#""$0" -c 'echo one; yes' | { head -n 1; read key </dev/tty; echo "got $key"; }"#);
    console.expect("one\r\n");
    console.press("q\r");
    console.expect("got q\r\n");
}

#[test]
fn a_filter_on_the_host_keeps_its_line_ends() {
    let mut console = from_host_shell(r#""$0" -c 'read -s -p ask: x; echo $x; echo error >&2; read' | cat"#);
    console.expect("ask:");
    console.press("text\r");
    let mut lines = [console.expect("\r\n"), console.expect("\r\n")];
    lines.sort();
    assert_eq!(lines, ["error", "text"]);
    console.press("\r");
    assert_eq!(console.wait(), 0);
}

#[test]
fn a_guest_pager_has_the_keyboard_although_its_input_is_a_pipe() {
    let mut console = from_host_shell(r#"seq 100 | "$0" -c less"#);
    console.see_page("1", "\n23\n:▮");
    console.press("q");
    assert_eq!(console.wait(), 0);
}

#[test]
fn each_stream_is_a_terminal_exactly_when_the_hosts_is() {
    let check = r#""$0" -c 'for fd in 0 1 2; do [ -t $fd ] && is+=$fd; done; echo "[$is]" >/dev/tty'"#;
    for (redirection, expected) in
        [("", "[012]"), ("</dev/null", "[12]"), ("| cat", "[02]"), (">/dev/null 2>&1", "[0]")]
    {
        from_host_shell(&format!("{check} {redirection}")).expect(&format!("{expected}\r\n"));
    }
}
