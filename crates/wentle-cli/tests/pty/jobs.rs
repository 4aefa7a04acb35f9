//! Job control.

use insta::assert_snapshot;

/// Every stage has started by the time that the last prints, and none makes another host call.
const SPINNING_PIPELINE: &str = "{ echo; while :; do :; done; } | { read; echo ready; while :; do :; done; }";

scenarios! {
    fn signal_keys_reach_the_whole_job_even_if_it_spins(console) {
        for (key, status) in [("\x03", 130), ("\x1c", 131)] {
            console.start_until_ready(SPINNING_PIPELINE);
            console.press(key);
            assert_eq!(console.status(), status);
            assert_eq!(console.run("echo $? ${PIPESTATUS[*]}"), format!("{status} {status} {status}\n"));
        }
        console.start_until_ready(SPINNING_PIPELINE);
        console.press("\x1a");
        assert_eq!(console.status(), 148);
        assert_eq!(console.run("echo $?; jobs -ps | wc -l"), "148\n1\n");
    }

    fn control_c_ends_a_list_and_a_loop_in_the_shell_itself(console) {
        for command in [
            "(echo ready; sleep 100); echo not reached",
            "echo ready; while :; do :; done",
            "for i in 1 2; do (echo ready; sleep 100); done",
            "echo ready; read; echo not reached",
            "x=$(echo ready >&2; sleep 100); echo not reached",
        ] {
            console.start_until_ready(command);
            console.press("\x03");
            assert_eq!(console.finish(), ("^C\n".into(), Some(130)), "{command}");
        }
    }

    fn the_shell_itself_ignores_stop_and_quit(console) {
        console.press("\x1a\x1c");
        assert_eq!(console.run("kill -TERM $$; echo alive"), "alive\n");
    }

    fn a_job_is_stopped_resumed_and_killed(console) {
        console.start("cat");
        console.press("one\r");
        console.expect("one\r\none\r\n");
        console.press("\x1a");
        console.finish();
        console.run("jobs");
        console.start("fg");
        console.expect("cat\r\n");
        console.press("two\r");
        console.expect("two\r\ntwo\r\n");
        console.press("\x1a");
        console.finish();
        console.run("pid=$(jobs -p); kill %1; while kill -0 $pid 2>&-; do :; done");
        console.run("jobs");
        assert_snapshot!("stop_and_resume", console.see("$ ▮"));
    }

    fn bg_resumes_a_job_and_its_end_is_announced(console) {
        console.run("mkfifo gate");
        console.start_until_ready("sh -c 'echo ready; read <gate; exit 3'");
        console.press("\x1a");
        console.finish();
        assert_eq!(console.run("bg"), "[1]+ sh -c 'echo ready; read <gate; exit 3' &\n");
        assert_eq!(console.run("jobs"), "[1]+  Running                 sh -c 'echo ready; read <gate; exit 3' &\n");
        console.run("echo >gate; while kill -0 $! 2>&-; do :; done");
        console.see("\n[1]+  Exit 3                  sh -c 'echo ready; read <gate; exit 3'\n$ ▮");
    }

    fn a_background_job_is_numbered_and_can_be_disowned(console) {
        let notice = console.run("sleep 100 &");
        assert_eq!(notice, console.run("echo \"[1] $!\""));
        assert_eq!(console.run("disown; jobs; kill -0 $! && echo running"), "running\n");
    }

    fn a_background_reader_is_stopped_until_it_is_in_front(console) {
        console.run("head -n 1 & until [[ $(jobs -s) ]]; do :; done");
        assert!(console.run("jobs -l").contains("Stopped (tty input)     head -n 1"));
        console.start("fg");
        console.expect("head -n 1\r\n");
        console.press("line\r");
        assert_eq!(console.finish(), ("line\nline\n".into(), Some(0)));
    }

    fn tostop_stops_a_background_writer(console) {
        console.run("stty tostop; env echo late & until [[ $(jobs -s) ]]; do :; done");
        assert_eq!(console.run("fg"), "env echo late\nlate\n");
    }

    fn modes_are_restored_after_a_job_dies_or_stops_in_raw_mode(console) {
        let modes = console.run("stty -g");
        for signal in ["KILL", "STOP"] {
            console.run(&format!("sh -c 'stty raw -echo; kill -{signal} $$'"));
            assert_eq!(console.run("stty -g"), modes, "{signal}");
        }
        console.run("stty -echoctl");
        assert_ne!(console.run("stty -g"), modes);
    }

    fn the_first_exit_warns_of_stopped_jobs(console) {
        console.run("sh -c 'kill -STOP $$'");
        console.press("\x04");
        console.see("$ exit\nThere are stopped jobs.\n$ ▮");
        console.press("\x04");
        console.wait();
    }
}
