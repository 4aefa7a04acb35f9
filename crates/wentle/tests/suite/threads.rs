//! Threads: starting and ending them, futexes, limits, and what the host learns of a process that has several.

use std::time::Duration;

use wentle::{Limit, Signal, State, Stdio};
use wentle_abi::Errno;

use crate::guest::report;
use crate::threaded::Threaded;
use crate::{PATIENCE, runtime, stdout};

const EAGAIN: i32 = -(Errno::EAGAIN as i32);
const ENOMEM: i32 = -(Errno::ENOMEM as i32);

#[tokio::test]
async fn a_thread_has_its_own_id_and_stack_and_can_be_joined() {
    let guest = Threaded {
        main: "(i32.store #8 (call $sys_thread_spawn #4096 #7))
            (call $say (i32.sub (call $sys_thread_id) (call $sys_getpid)))
            (loop (drop (call $sys_futex_wait #8 @8 ##-1)) (br_if 0 @8))
            (call $say (global.get $stack))",
        thread: "(call $settle)
            (call $say (local.get $argument)) (call $say (global.get $stack))
            (call $say (i32.eq (call $sys_thread_id) @8)) (call $say (i32.eq (call $sys_getpid) @8))
            (call $sys_thread_exit #8)",
        ..Threaded::default()
    };
    assert_eq!(guest.says().await, [0, 7, 4096, 1, 0, 0]);
}

#[tokio::test]
async fn a_futex_wakes_as_many_as_it_is_told_oldest_first() {
    let guest = Threaded {
        main: "(call $say (call $sys_futex_wait #8 #1 ##-1)) (call $say (call $sys_futex_wait #8 #0 ##1000))
            (call $say (call $sys_futex_wait #9 #0 ##0)) (call $say (call $sys_futex_wait #65536 #0 ##0))
            (call $spawn #101) (call $await #404) (call $spawn #102) (call $await #408)
            (call $spawn #103) (call $await #412)
            (call $say (call $sys_futex_wake #12 #1)) (call $say (call $sys_futex_wake #8 #0))
            (drop (call $sys_futex_wake #8 #1)) (call $await #16)
            (call $say (call $sys_futex_wake #8 #9))",
        // It is not preempted between its wake and its wait, since those are calls to the host.
        thread: "(i32.store (i32.mul (local.get $argument) #4) #1)
            (drop (call $sys_futex_wake (i32.mul (local.get $argument) #4) #1))
            (drop (call $sys_futex_wait #8 #0 ##-1))
            (if (i32.eqz @16) (then (call $say (local.get $argument)) (call $post #16)))",
        ..Threaded::default()
    };
    let errors = [Errno::EAGAIN, Errno::ETIMEDOUT, Errno::EINVAL, Errno::EFAULT].map(|errno| -(errno as i32));
    assert_eq!(guest.says().await, [errors, [0, 0, 101, 2]].concat());
}

#[tokio::test]
async fn any_thread_can_end_the_process() {
    let ends = async |thread| {
        let main = "(call $spawn #0) (call $spawn #1) (call $sleep)";
        let thread = &format!("(if (i32.eqz (local.get $argument)) (then (call $spin))) {thread}");
        Threaded { main, thread, ..Threaded::default() }.run().await.1
    };
    assert_eq!(ends("(call $exit #3)").await.code(), Some(3));
    assert_eq!(ends("(drop @65536)").await.signal(), Some(Signal::SEGV));
    assert_eq!(ends("unreachable").await.signal(), Some(Signal::ABRT));
    assert_eq!(ends("(call $raise #9)").await.signal(), Some(Signal::KILL));
}

#[tokio::test]
async fn the_first_thread_may_end_before_the_others() {
    let guest = Threaded {
        main: "(i32.store #8 #1) (call $spawn #0) (call $sys_thread_exit #8)",
        thread: "(loop (drop (call $sys_futex_wait #8 #1 ##-1)) (br_if 0 @8))
            (call $say (call $sys_thread_kill (call $sys_getpid) #0))",
        ..Threaded::default()
    };
    assert_eq!(guest.says().await, [-(Errno::ESRCH as i32)]);
}

#[tokio::test]
async fn exec_ends_the_other_threads_and_keeps_the_pid() {
    let guest = Threaded {
        main: "(call $spawn #0) (call $spin)",
        thread: "(call $say (call $sys_getpid)) (call $say (call $sys_exec (call $script)))",
        script: "echo $$",
        ..Threaded::default()
    };
    let output = guest.install().build().unwrap().command("guest").output().await.unwrap();
    assert_eq!(report(&output.stderr), [output.stdout_text().trim().parse::<i32>().unwrap()]);
}

#[tokio::test]
async fn a_blocked_call_holds_up_no_other_thread() {
    let guest = Threaded {
        main: "(drop (call $sys_pipe #8 #0))
            (call $spawn #16) (call $spawn #20) (call $settle)
            (drop (call $write @12)) (drop (call $write @12))
            (call $await #16) (call $await #20)
            (i32.store #24 (call $sys_spawn (call $script)))
            (call $spawn #0) (call $settle)
            (drop (call $sys_kill @24 #15)) (call $await #32)",
        thread: "(if (local.get $argument)
            (then (call $say (call $read @8)) (call $post (local.get $argument)))
            (else (drop (call $sys_wait #-1 #0 #28)) (call $say @28) (call $post #32)))",
        script: "exec /bin/sleep 1000",
        ..Threaded::default()
    };
    assert_eq!(guest.says().await, [0, 0, 15]);
}

#[tokio::test]
async fn a_read_outlives_the_close_of_its_descriptor() {
    let guest = Threaded {
        main: "(drop (call $sys_pipe #8 #0)) (call $spawn #0) (call $await #16)
            (call $say (call $fd_close @8)) (call $say (call $write @12)) (call $sys_thread_exit #0)",
        thread: "(i32.store #24 #32) (i32.store #28 #1)
            (i32.store #16 #1) (drop (call $sys_futex_wake #16 #1))
            (call $say (call $fd_read @8 #24 #1 #36)) (call $say @36)",
        ..Threaded::default()
    };
    assert_eq!(guest.says().await, [0, 0, 0, 1]);
}

#[tokio::test]
async fn a_process_waits_for_input_only_once_all_its_threads_sleep() {
    let guest = Threaded {
        main: "(call $spawn #0) (call $spawn #1) (call $spawn #2) (call $exit (call $read #0))",
        thread: "(if (i32.eqz (local.get $argument)) (then (call $sleep)))
            (if (i32.eq (local.get $argument) #1) (then (loop (call $settle) (br 0))))
            (loop (i32.store #8 (i32.add @8 #1)) (br_if 0 (i32.lt_u @8 #20000000)))
            (i32.store8 #0xf018 #33) (drop (call $write #1))",
        ..Threaded::default()
    };
    let sandbox = guest.install().build().unwrap();
    let child = sandbox.command("guest").stdin(Stdio::Piped).spawn_logged().unwrap();
    let window = child.next_window(PATIENCE).await;
    assert_eq!(window.output, "!");
    assert_eq!(child.wait_for_input().await, State::WaitingForInput);
    child.send("x").await.unwrap();
    assert!(child.wait().await.success());
}

#[tokio::test]
async fn a_command_ends_after_the_output_of_every_thread() {
    let guest = Threaded {
        main: "(call $spawn #0) (call $sleep)",
        thread:
            "(loop (drop (call $write #1)) (i32.store #8 (i32.add @8 #1)) (br_if 0 (i32.lt_u @8 #100000)))
            (call $sleep)",
        ..Threaded::default()
    };
    let sandbox = guest.install().build().unwrap();
    assert_eq!(stdout(&sandbox, "guest &").await.len(), 100_000);
}

#[tokio::test]
async fn all_threads_stop_and_continue() {
    let guest = Threaded {
        main: "(call $spawn #0) (call $spawn #1) (call $await #8)",
        thread: "(if (local.get $argument) (then (call $raise #19) (call $post #8))) (call $spin)",
        ..Threaded::default()
    };
    let sandbox = guest.install().build().unwrap();
    let child = sandbox.command("guest").spawn_logged().unwrap();
    assert_eq!(child.wait_for_input().await, State::Stopped);
    child.signal(Signal::CONT).unwrap();
    assert!(child.wait().await.success());
}

#[tokio::test]
async fn spinning_threads_take_turns_within_the_limits_on_time() {
    let guest = Threaded {
        main: "(call $spawn #1) (call $spawn #2) (call $spin)",
        thread: "(call $say (local.get $argument)) (call $spin)",
        ..Threaded::default()
    };
    let (said, status) = guest.run_in(|sandbox| sandbox.cpu_time(Duration::from_millis(200))).await;
    assert_eq!((said.iter().sum::<i32>(), status.limit()), (3, Some(Limit::CpuTime)));
    let (_, status) = guest.run_in(|sandbox| sandbox.timeout(Duration::from_millis(50))).await;
    assert_eq!(status.limit(), Some(Limit::Timeout));
}

#[tokio::test]
async fn threads_are_counted_and_charged() {
    let guest = Threaded {
        main: "(loop (i32.store #12 (call $sys_thread_spawn #0 #0))
                (if (i32.gt_s @12 #0) (then (i32.store #8 (i32.add @8 #1)) (br 1))))
            (call $say @12) (call $say @8)",
        thread: "(call $sleep)",
        ..Threaded::default()
    };
    let (said, status) = guest.run().await;
    assert_eq!((said, status.limit()), (vec![EAGAIN, 512], Some(Limit::Processes)));
    let output = guest.install().build().unwrap().run("ulimit -u 5; guest").await.unwrap();
    assert_eq!(report(&output.stderr), [EAGAIN, 10]);
    let (said, status) = guest.run_in(|sandbox| sandbox.memory(8 << 20)).await;
    assert_eq!((said[0], status.limit()), (EAGAIN, Some(Limit::Memory)));
    assert!((4..32).contains(&said[1]), "{said:?}");
}

#[tokio::test]
async fn threads_that_have_ended_cost_nothing() {
    let guest = Threaded {
        main: "(loop (i32.store #12 #0) (call $spawn #0) (call $await #12)
            (i32.store #8 (i32.add @8 #1)) (br_if 0 (i32.lt_u @8 #1000)))",
        thread: "(call $post #12)",
        ..Threaded::default()
    };
    let (_, status) = guest.run_in(|sandbox| sandbox.memory(8 << 20).max_processes(4)).await;
    assert_eq!((status.code(), status.limit()), (Some(0), None));
}

#[tokio::test]
async fn memory_grows_for_all_threads_within_the_limit() {
    let guest = Threaded {
        main: "(call $spawn #0) (call $await #8) (call $say @0x2fffc) (call $say (memory.size))",
        thread: "(call $say (call $sys_memory_grow #2)) (i32.store #0x2fffc #5)
            (call $say (call $sys_memory_grow #200)) (call $say (call $sys_memory_grow #-1)) (call $post #8)",
        ..Threaded::default()
    };
    let (said, status) = guest.run_in(|sandbox| sandbox.memory(8 << 20)).await;
    assert_eq!((said, status.limit()), (vec![1, ENOMEM, ENOMEM, 5, 3], Some(Limit::Memory)));
}

#[tokio::test]
async fn a_native_stack_is_deep_and_is_charged_as_it_is_used() {
    // A frame takes at least 16 bytes, so this is more than 4 MiB.
    let guest = Threaded {
        main: "(call $spawn #300000) (call $await #8)",
        thread: "(call $descend (local.get $argument))",
        functions: "(func $descend (param i32) (if (local.get 0)
            (then (call $descend (i32.sub (local.get 0) #1))) (else (call $settle) (call $post #8))))",
        ..Threaded::default()
    };
    assert!(guest.run().await.1.success());
    let (_, status) = guest.run_in(|sandbox| sandbox.memory(4 << 20)).await;
    assert_eq!((status.signal(), status.limit()), (Some(Signal::SEGV), Some(Limit::Memory)));
    let endless = Threaded { main: "(call $descend #-1)", ..guest };
    assert_eq!(endless.run().await.1.signal(), Some(Signal::SEGV));
}

#[tokio::test]
async fn each_thread_has_a_cpu_clock_that_runs_while_it_does() {
    let guest = Threaded {
        main: "(call $spawn #0) (call $await #8)
            (call $say (i64.lt_u (call $clock #3) ##30000000)) (call $say (i64.ge_u (call $clock #2) ##30000000))
            (call $say (i64.lt_u (call $clock #3) (call $clock #3)))",
        thread: "(loop (br_if 0 (i64.lt_u (call $clock #3) ##30000000))) (call $post #8)",
        functions: "(func $clock (param i32) (result i64)
            (drop (call $clock_time_get (local.get 0) ##1 #16)) (i64.load #16))",
        ..Threaded::default()
    };
    assert_eq!(guest.says().await, [1, 1, 1]);
}

#[tokio::test]
async fn each_thread_can_throw_and_catch() {
    let guest = Threaded {
        main: "(call $spawn #0) (call $await #8) (call $throw_often)",
        thread: "(call $throw_often) (call $post #8)",
        functions: "(tag $jump (param i32))
            (func $throw_often (local $count i32)
                (loop $again
                    (local.set $count (block $caught (result i32)
                        (try_table (catch $jump $caught) (throw $jump (i32.add (local.get $count) #1)))
                        unreachable))
                    (br_if $again (i32.lt_u (local.get $count) #20000)))
                (call $say (local.get $count)))",
        ..Threaded::default()
    };
    assert_eq!(guest.says().await, [20_000; 2]);
}

#[tokio::test]
async fn memory_that_is_refused_is_not_charged() {
    // The limit allows the memory or the threads. Under `ulimit -v` the host has no room for the memory.
    let guest = Threaded {
        main: "(call $say (i32.eq (i32.gt_s (call $sys_memory_grow #16000) #0) (call $spawn_many)))",
        thread: "(call $sleep)",
        functions: "(func $spawn_many (result i32)
            (loop (if (i32.lt_s (call $sys_thread_spawn #0 #0) #0) (then (return #1)))
                (i32.store #8 (i32.add @8 #1)) (br_if 0 (i32.lt_u @8 #20)))
            #0)",
        ..Threaded::default()
    };
    assert_eq!(guest.run_in(|sandbox| sandbox.memory(1004 << 20)).await.0, [1]);
}

#[test]
fn threads_work_when_the_hosts_address_space_is_limited() {
    let tests =
        ["a_thread_has_its_own", "memory_grows_for", "memory_that_is", "a_native_stack", "each_thread_can"];
    let output = std::process::Command::new("sh")
        .args(["-c", r#"ulimit -v 4000000; exec "$@" --test-threads 1"#, "sh"])
        .arg(std::env::current_exe().unwrap())
        .args(tests.map(|test| format!("threads::{test}")))
        .output()
        .unwrap();
    let log = String::from_utf8_lossy(&output.stdout);
    assert!(log.contains(&format!("ok. {} passed", tests.len())), "{log}");
}

#[test]
fn shared_memory_that_the_limits_could_not_hold_is_refused() {
    let refusal = |wasm| runtime().load_wasm("refused", wasm).err().unwrap().to_string();
    for (main, cause) in [
        ("(drop (memory.grow #1))", "`memory.grow`"),
        ("(drop (memory.atomic.wait32 #0 #0 ##-1))", "`memory.atomic.wait`"),
        ("(drop (memory.atomic.wait64 #0 ##0 ##-1))", "`memory.atomic.wait`"),
    ] {
        assert!(refusal(Threaded { main, ..Threaded::default() }.wasm()).contains(cause), "{main}");
    }
    let module = |memory| wat::parse_str(format!(r#"(module {memory} (func (export "_start")))"#)).unwrap();
    assert!(refusal(module(r#"(memory (export "memory") 1 2 shared)"#)).contains("defines a shared memory"));
    let foreign = r#"(memory (export "memory") (import "env" "memory") 1 2 shared)"#;
    assert!(refusal(module(foreign)).contains("wentle_thread_entry"));
}

#[tokio::test]
async fn the_linkers_wait_in_the_start_function_cannot_block_the_host() {
    let guest = Threaded {
        main: "(call $say (i32.gt_s (call $sys_thread_spawn #0 #0) #0))
            (i32.store #8 #1) (call $say (call $sys_thread_spawn #0 #0))",
        functions: "(func $init (if @8 (then (drop (memory.atomic.wait32 #8 #1 ##-1))))
            (drop (memory.atomic.notify #8 #-1))) (start $init)",
        ..Threaded::default()
    };
    assert_eq!(guest.says().await, [1, EAGAIN]);
}
