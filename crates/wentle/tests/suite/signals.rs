//! Signals for programs with handlers and threads: masks, who is interrupted, timers, and guests that spin.

use wentle::{Signal, Size, State};
use wentle_abi::Errno;

use crate::guest::report;
use crate::threaded::Threaded;

const EINTR: i32 = Errno::EINTR as i32;

#[tokio::test]
async fn a_blocked_signal_waits_whatever_its_disposition() {
    let guest = Threaded {
        main: "(call $block #15) (call $block #28) (call $block #9) (call $raise #15) (call $raise #28)
            (drop (call $sys_signal_mask #0 #0 #8)) (call $say @8)
            (drop (call $sys_pending_signals #8)) (call $say @8) (call $say (call $sys_take_signal #0))
            (call $catch #28) (call $unblock #28) (call $say (call $sys_take_signal #0))
            (call $unblock #15) (call $say #-1)",
        ..Threaded::default()
    };
    let (said, status) = guest.run().await;
    let both = 1 << 14 | 1 << 27;
    assert_eq!((said, status.signal()), (vec![both, both, 0, 28], Some(Signal::TERM)));
}

#[tokio::test]
async fn ignoring_a_signal_discards_it() {
    let guest = Threaded {
        main: "(call $block #15) (call $raise #15)
            (drop (call $sys_signal #15 #1)) (drop (call $sys_signal #15 #0)) (call $unblock #15) (call $say #1)",
        ..Threaded::default()
    };
    assert_eq!(guest.says().await, [1]);
}

#[tokio::test]
async fn signals_are_taken_one_by_one_and_interrupt_until_then() {
    let guest = Threaded {
        main: "(call $catch #1) (call $catch #10) (call $catch #12)
            (call $raise #10) (call $raise #1) (call $raise #1) (drop (call $sys_thread_kill (call $sys_getpid) #12))
            (call $say (call $sys_futex_wait #16 #0 ##-1)) (call $say (call $sys_futex_wait #16 #0 ##-1))
            (loop (i32.store #12 (call $sys_take_signal #8)) (call $say @12) (br_if 0 @12))
            (call $say (i32.eq @8 (call $sys_getpid)))",
        ..Threaded::default()
    };
    assert_eq!(guest.says().await, [-EINTR, -EINTR, 12, 1, 10, 0, 1]);
}

#[tokio::test]
async fn a_signal_for_the_process_goes_to_the_oldest_thread_that_will_have_it() {
    let guest = Threaded {
        main: "(call $catch #10) (call $spawn #0)
            (call $say (call $sys_futex_wait #16 #0 ##-1)) (call $await #8)
            (call $block #10) (call $say (call $sys_take_signal #0)) (call $post #12) (call $sys_thread_exit #0)",
        thread: "(call $raise #10) (i32.store #20 (call $sys_take_signal #0)) (call $post #8)
            (call $await #12) (call $say @20) (call $say (call $sys_take_signal #0))",
        ..Threaded::default()
    };
    assert_eq!(guest.says().await, [-EINTR, 0, 0, 10]);
}

#[tokio::test]
async fn a_thread_that_ends_passes_on_what_was_not_for_it_alone() {
    let guest = Threaded {
        main: "(call $catch #10) (call $catch #12) (i32.store #8 #1) (call $spawn #0)
            (call $raise #12) (drop (call $sys_thread_kill (call $sys_getpid) #10)) (call $sys_thread_exit #8)",
        thread: "(loop (drop (call $sys_futex_wait #8 #1 ##-1)) (br_if 0 @8))
            (call $say (call $sys_take_signal #0)) (call $say (call $sys_take_signal #0))",
        ..Threaded::default()
    };
    assert_eq!(guest.says().await, [12, 0]);
}

#[tokio::test]
async fn a_thread_can_wait_for_a_signal_that_all_block() {
    let guest = Threaded {
        main: "(call $block #15) (call $say (call $sys_wait_signal (call $set #15) ##1000 #0))
            (call $spawn #0) (call $settle) (call $raise #15) (call $await #8)
            (call $catch #14) (call $arm #0 ##1000000 ##0) (call $say (call $sys_wait_signal #16 ##-1 #0))",
        thread: "(call $say (call $sys_wait_signal (call $set #15) ##-1 #12))
            (call $say (i32.eq @12 (call $sys_getpid))) (call $post #8)",
        ..Threaded::default()
    };
    assert_eq!(guest.says().await, [-(Errno::EAGAIN as i32), 15, 1, -EINTR]);
}

#[tokio::test]
async fn a_write_that_fails_signals_the_thread_that_made_it() {
    let guest = Threaded {
        main: "(call $catch #13) (drop (call $sys_pipe #8 #0)) (drop (call $fd_close @8))
            (call $catch #25) (drop (call $sys_rlimit #1 #32 #48))
            (call $spawn #0) (call $await #16) (call $say (call $sys_take_signal #0))",
        thread: "(call $say (call $write @12)) (call $say (call $sys_take_signal #0))
            (call $say (call $write (call $sys_tmpfile #0))) (call $say (call $sys_take_signal #0)) (call $post #16)",
        ..Threaded::default()
    };
    assert_eq!(guest.says().await, [Errno::EPIPE as i32, 13, Errno::EFBIG as i32, 25, 0]);
}

#[tokio::test]
async fn sigchld_names_the_child_and_ignoring_it_leaves_no_zombie() {
    let guest = Threaded {
        main: "(call $catch #17) (i32.store #8 (call $sys_spawn (call $script)))
            (call $say (call $sys_wait_signal #16 ##-1 #0))
            (call $say (call $sys_take_signal #12)) (call $say (i32.eq @8 @12))
            (call $say (i32.eq @8 (call $sys_wait #-1 #1 #12)))
            (drop (call $sys_signal #17 #1)) (drop (call $sys_spawn (call $script)))
            (call $say (call $sys_wait #-1 #0 #12))",
        ..Threaded::default()
    };
    assert_eq!(guest.says().await, [-EINTR, 17, 1, 1, -(Errno::ECHILD as i32)]);
}

#[tokio::test]
async fn a_handler_reaches_a_thread_that_spins() {
    for (timer, signal) in [14, 26, 27].into_iter().enumerate() {
        let guest = Threaded {
            main: &format!("(call $catch #{signal}) (call $block #{signal}) (call $spawn #0) (call $await #12)"),
            thread: &format!(
                "(global.set $stack #4096) (global.set $tls #77) (i32.store #16 (call $sys_thread_id))
                (call $unblock #{signal}) (call $arm #{timer} ##1000000 ##0)
                (loop (br_if 0 (i32.eqz (i32.atomic.load #8)))) (call $say (global.get $stack)) (call $post #12)"
            ),
            handler: "(call $say (call $sys_take_signal #0)) (call $settle)
                (call $say (global.get $stack)) (call $say (global.get $tls))
                (call $say (i32.eq (call $sys_thread_id) @16)) (i32.store #8 #1)",
            ..Threaded::default()
        };
        assert_eq!(guest.says().await, [signal, 4096 - 256, 77, 1, 4096]);
    }
}

#[tokio::test]
async fn a_handler_that_spins_is_interrupted_in_turn_and_may_exit() {
    let guest = Threaded {
        main: "(call $catch #14) (call $arm #0 ##1000 ##1000) (call $spin)",
        handler: "(drop (call $sys_take_signal #0)) (i32.store #8 (i32.add @8 #1))
            (if (i32.eq @8 #3) (then (call $exit #3))) (call $spin)",
        ..Threaded::default()
    };
    assert_eq!(guest.run().await.1.code(), Some(3));
}

#[tokio::test]
async fn a_timer_repeats_and_can_be_read_and_stopped() {
    let guest = Threaded {
        main: "(call $block #14) (call $arm #0 ##1000000 ##2000000)
            (call $say (call $sys_wait_signal (call $set #14) ##-1 #0))
            (call $say (call $sys_wait_signal (call $set #14) ##-1 #0))
            (drop (call $sys_timer #0 #32 #16)) (call $say (i32.le_u (i32.sub @16 #1) #2000000)) (call $say @24)
            (drop (call $sys_timer #0 #0 #16)) (call $say @16) (call $say (call $sys_timer #3 #0 #16))",
        ..Threaded::default()
    };
    assert_eq!(guest.says().await, [14, 14, 1, 2_000_000, 0, -(Errno::EINVAL as i32)]);
}

#[tokio::test]
async fn exec_keeps_the_mask_and_the_timers() {
    let guest = Threaded {
        main: "(call $block #15) (call $raise #15) (call $arm #0 ##200000000 ##0)
            (call $say (call $sys_exec (call $script)))",
        script: "kill $$; while :; do :; done",
        ..Threaded::default()
    };
    let (said, status) = guest.run().await;
    assert_eq!((said, status.signal()), (vec![], Some(Signal::ALRM)));
}

#[tokio::test]
async fn a_child_gets_the_mask_umask_and_descriptors_that_are_asked_for() {
    let run = async |actions| {
        let guest = Threaded {
            main: &format!(
                "(call $block #15) (drop (call $sys_pipe #8 #0)) (drop (call $sys_pipe #8 #0)) {actions}
                (drop (call $sys_wait (call $sys_spawn (call $script)) #0 #8)) (call $say @8)"
            ),
            script: "umask; for fd in {3..6}; do [[ -e /dev/fd/$fd ]] && printf $fd; done; kill $$; :",
            ..Threaded::default()
        };
        let output = guest.install().build().unwrap().command("guest").output().await.unwrap();
        (output.stdout_text().into_owned(), report(&output.stderr))
    };
    assert_eq!(run("").await, ("0022\n3456".into(), vec![0]));
    let actions = "(call $action #9 #4 #5) (call $action #10 #63 #0) (call $action #11 #0 #0)";
    assert_eq!(run(actions).await, ("0077\n36".into(), vec![15]));
}

#[tokio::test]
async fn timeout_sees_its_child_end_though_sigchld_was_blocked() {
    let guest = Threaded {
        main: "(call $block #17) (call $say (call $sys_exec (call $script)))",
        script: "/bin/timeout 1000 /bin/sleep 0.01",
        ..Threaded::default()
    };
    assert!(guest.says().await.is_empty());
}

#[tokio::test]
async fn every_resource_limit_is_remembered() {
    let guest = Threaded {
        main: "(drop (call $sys_rlimit #3 #0 #16)) (call $say @16)
            (i64.store #32 ##5) (i64.store #40 ##6) (call $say (call $sys_rlimit #15 #32 #16))
            (drop (call $sys_rlimit #15 #0 #16)) (call $say @16) (call $say @24)
            (call $say (call $sys_rlimit #16 #0 #16))",
        ..Threaded::default()
    };
    assert_eq!(guest.says().await, [8 << 20, 0, 5, 6, -(Errno::EINVAL as i32)]);
}

#[tokio::test]
async fn a_resize_interrupts_a_read_and_a_flush_discards_what_was_typed() {
    let guest = Threaded {
        main: "(call $catch #28)
            (if (i32.ne (call $read #0) #27) (then (call $exit #1)))
            (if (i32.ne (call $sys_take_signal #0) #28) (then (call $exit #2)))
            (drop (call $read #0)) (drop (call $sys_tcflush #0 #0)) (drop (call $read #0))
            (call $exit (i32.load8_u #0xf018))",
        ..Threaded::default()
    };
    let sandbox = guest.install().build().unwrap();
    let child = sandbox.command("guest").pty(Size::default()).spawn_logged().unwrap();
    assert_eq!(child.wait_for_input().await, State::WaitingForInput);
    child.resize(Size::new(7, 7)).unwrap();
    assert_eq!(child.wait_for_input().await, State::WaitingForInput);
    child.send("abc\n").await.unwrap();
    assert_eq!(child.wait_for_input().await, State::WaitingForInput);
    child.send("z\n").await.unwrap();
    assert_eq!(child.wait().await.code(), Some(b'z'.into()));
}
