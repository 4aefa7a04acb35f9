//! The line discipline, as a program on the terminal meets it. `wentle-tty` compares each flag with Linux.

use wentle::Size;

use crate::console::{Console, SIZE};
use crate::route::{Link, Route, WENTLE, patiently};

scenarios! {
    fn a_line_is_edited_before_the_program_sees_it(console) {
        console.start_until_ready("echo ready; head -n 1 | od -An -c");
        console.press("wrong\x15one twp\x7fo extra\x17é\x7f\x16\x03\r");
        console.finish();
        assert_eq!(
            console.see("$ ▮"),
            "$ echo ready; head -n 1 | od -An -c\nready\none two ^C\n   o   n   e       t   w   o     003  \\n\n$ ▮"
        );
    }

    fn control_d_hands_over_a_partial_line_and_then_ends_the_input(console) {
        console.start_until_ready("echo ready; wc -c");
        console.press("abc\x04\x04");
        assert_eq!(console.finish(), ("abc3\n".into(), Some(0)));
    }

    fn echo_translation_and_signals_are_independent(console) {
        console.start_until_ready("stty -echo -icrnl -isig; echo ready; head -n 1 | od -An -tx1; stty sane");
        console.press("a\r\x03\n");
        assert_eq!(console.finish().0, " 61 0d 03 0a\n");

        console.start("stty -opost; printf 'a\\nb'; stty opost; printf '\\nc'");
        assert_eq!(console.expect("c"), "a\nb\r\n");
    }

    fn control_c_is_only_data_in_raw_mode_and_on_a_pipe(console) {
        console.start_until_ready("stty raw -echo opost; echo ready; head -c 3 | od -An -tx1; stty sane");
        console.press("\x03\x1a\x04");
        assert_eq!(console.finish(), (" 03 1a 04\n".into(), Some(0)));
        assert_eq!(console.run("printf 'a\\003b' | od -An -tx1"), " 61 03 62\n");
    }

    fn control_s_holds_output_until_control_q(console) {
        console.start_until_ready("echo ready; read; echo held");
        // The interrupt discards the echo that was still being held, which shows that it was.
        console.press("\x13secret\x03");
        let (output, status) = console.finish();
        assert!(!output.contains("secret") && status == Some(130), "{output:?}");

        console.start_until_ready("echo ready; read; echo released");
        console.press("\x13a\r\x11");
        assert_eq!(console.finish().0, "a\nreleased\n");
    }

    fn vmin_and_vtime_shape_reads(console) {
        assert_eq!(console.run("stty -icanon min 0 time 1; wc -c; stty sane"), "0\n");
        console.start_until_ready("stty -icanon min 3; echo ready; dd count=1 status=none; stty sane");
        console.press("ab");
        console.expect("ab");
        console.press("c");
        assert_eq!(console.finish().0, "cabc");
    }

    fn a_resize_reaches_the_foreground_job_and_the_shell(console) {
        assert_eq!(console.run("stty size; echo $LINES $COLUMNS"), "24 80\n24 80\n");
        console.start_until_ready("bash -c 'trap \"stty size; exit\" WINCH; echo ready; while :; do :; done'");
        console.resize(Size::new(100, 30));
        assert_eq!(console.finish().0, "30 100\n");
        assert_eq!(console.run("echo $LINES $COLUMNS"), "30 100\n");
    }

    fn dev_tty_is_the_terminal_whatever_is_redirected(console) {
        console.start_until_ready("{ echo ready >/dev/tty; read x </dev/tty; echo got $x >/dev/tty; } <&- >/dev/null");
        console.press("it\r");
        assert_eq!(console.finish().0, "it\ngot it\n");
    }

    fn a_flood_that_nobody_reads_can_still_be_interrupted(console) {
        console.start("yes");
        console.expect("y\r\n");
        console.press("\x13\x03");
        assert_eq!(console.status(), 130);
    }
}

#[test]
fn dev_tty_fails_at_once_without_a_terminal() {
    let script = "cat /dev/tty";
    let Link::Library(link) = Link::start(Route::Library, SIZE, &[], &[]) else { unreachable!() };
    let library = patiently(link.sandbox.run(script)).unwrap().unwrap().stderr;
    let binary = std::process::Command::new(&*WENTLE).args(["-c", script]).output().unwrap().stderr;
    for stderr in [library, binary] {
        assert_eq!(String::from_utf8_lossy(&stderr), "cat: /dev/tty: No such device or address\n");
    }
}

#[test]
fn closing_the_master_hangs_up() {
    let script = "mkfifo /tmp/news; trap 'echo hung up >/tmp/news' HUP; echo ready; read";
    let link = Link::start(Route::Library, SIZE, &[], &["-c", script]);
    let mut console = Console::new(link);
    console.expect("ready");
    let Link::Library(link) = console.link else { unreachable!() };
    drop(link.terminal);
    assert_eq!(patiently(link.sandbox.run("cat /tmp/news")).unwrap().unwrap().stdout, b"hung up\n");
}
