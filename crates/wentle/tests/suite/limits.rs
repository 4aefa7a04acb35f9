//! Each limit gives the guest an ordinary error and the caller a reason, and leaves the sandbox usable.

use std::sync::{Arc, Barrier};
use std::time::Duration;

use wentle::{Limit, Output, Runtime, Sandbox, SandboxBuilder, Signal, Stdio};

use crate::guest::{Arg::Is, Guest, install, report};
use crate::{builder, stdout};

async fn reach(sandbox: SandboxBuilder, script: &str, limit: Limit) -> (Sandbox, Output) {
    let sandbox = sandbox.build().unwrap();
    let output = sandbox.run(format!("echo before; {script}")).await.unwrap();
    assert_eq!(output.status.limit(), Some(limit), "{}", output.stderr_text());
    assert!(output.stdout.starts_with(b"before\n"));
    (sandbox, output)
}

#[tokio::test]
async fn no_trap_catches_a_timeout_and_nothing_is_left() {
    let sandbox = builder().build().unwrap();
    let script =
        "trap 'echo trapped' EXIT TERM HUP INT ALRM; set -m; while :; do :; done & sleep 1000 & wait";
    let output = sandbox.script(script).timeout(Duration::from_millis(200)).output().await.unwrap();
    assert_eq!(
        (&*output.stdout, output.status.limit(), output.status.shell_code()),
        (&b""[..], Some(Limit::Timeout), 124)
    );
    assert_eq!((sandbox.process_count(), sandbox.memory_used()), (0, 0));
    assert_eq!(stdout(&sandbox, "echo usable").await, "usable\n");
}

#[tokio::test]
async fn cpu_time_is_shared_by_a_commands_processes() {
    let script = "for i in 1 2 3 4; do while :; do :; done & done; wait";
    let (sandbox, output) =
        reach(builder().cpu_time(Duration::from_millis(500)), script, Limit::CpuTime).await;
    assert_eq!((output.status.signal(), sandbox.process_count()), (Some(Signal::KILL), 0));
    assert_eq!(stdout(&sandbox, "echo usable").await, "usable\n");
}

#[tokio::test]
async fn memory() {
    let (sandbox, output) =
        reach(builder().memory(32 << 20), "x=x; while :; do x=$x$x; done", Limit::Memory).await;
    assert!(!output.status.success());
    assert_eq!(stdout(&sandbox, "echo usable").await, "usable\n");
}

#[tokio::test]
async fn disk() {
    let (sandbox, output) = reach(builder().disk(1 << 20), "cat /dev/zero > file", Limit::Disk).await;
    assert!(output.stderr_text().contains("No space left on device"));
    assert_eq!(stdout(&sandbox, "rm file; echo usable > file; cat file").await, "usable\n");
    assert_eq!(sandbox.run("echo > /dev/full").await.unwrap().status.limit(), None);
}

#[tokio::test]
async fn processes() {
    let script = "for i in {1..20}; do sleep 1000 & done";
    let (sandbox, output) = reach(builder().max_processes(8), script, Limit::Processes).await;
    assert!(output.stderr_text().contains("Resource temporarily unavailable"));
    assert_eq!(stdout(&sandbox, "kill -9 -1; echo usable").await, "usable\n");
}

#[tokio::test]
async fn many_short_background_jobs_stay_under_the_process_limit() {
    let sandbox = builder().build().unwrap();
    assert_eq!(stdout(&sandbox, "for i in {1..2000}; do echo & done | wc -l").await, "2000\n");
}

#[tokio::test]
async fn descriptors() {
    let script = "while exec {fd}</dev/null; do :; done";
    let (_, output) = reach(builder().max_descriptors(32), script, Limit::Descriptors).await;
    assert!(output.stderr_text().contains("Too many open files"));
}

async fn run_wat(body: &str, sandbox: impl FnOnce(SandboxBuilder) -> SandboxBuilder) -> wentle::ExitStatus {
    let wasm = wat::parse_str(format!(r#"(module (memory (export "memory") 1) {body})"#)).unwrap();
    let sandbox = sandbox(install(wasm)).build().unwrap();
    sandbox.command("guest").output().await.unwrap().status
}

#[tokio::test]
async fn a_guest_that_makes_no_calls_is_still_bounded() {
    let briefly = |sandbox: SandboxBuilder| sandbox.timeout(Duration::from_millis(50));
    let small = |sandbox: SandboxBuilder| sandbox.memory(8 << 20);
    let spin = r#"(func $spin (loop (br 0))) (export "_start" (func $spin))"#;
    assert_eq!(run_wat(spin, briefly).await.limit(), Some(Limit::Timeout));
    assert_eq!(run_wat(&format!("{spin} (start $spin)"), briefly).await.limit(), Some(Limit::Timeout));

    let recurse = r#"(func $f (export "_start") (call $f))"#;
    assert_eq!(run_wat(recurse, small).await.signal(), Some(Signal::SEGV));
    for grow in ["(memory.grow (i32.const 1))", "(table.grow (ref.null func) (i32.const 4000000))"] {
        let body = format!(
            r#"(table 1 funcref) (func (export "_start") (loop (br_if 0 (i32.ge_s {grow} (i32.const 0)))))"#
        );
        assert_eq!(run_wat(&body, small).await.limit(), Some(Limit::Memory), "{grow}");
    }
}

#[tokio::test]
async fn a_reused_slot_holds_nothing_of_its_last_user() {
    let mut guest = Guest::default();
    guest.code("(drop (memory.grow (i32.const 39)))");
    let [data, _] = guest.constant("init");
    let Is(data) = data else { unreachable!() };
    // Inside and outside the data image, and inside and outside the part that stays resident.
    let addresses = [data as u32, 0, 0x7000, 0xfffc, 0x1_0000, 0xf_f000, 0x10_0000, 0x27_fffc];
    addresses.into_iter().for_each(|address| guest.keep(address));
    guest.code("(memory.fill (i32.const 0) (i32.const 0xaa) (i32.const 0x8000))");
    guest.code("(memory.fill (i32.const 0x9000) (i32.const 0xaa) (i32.const 0x277000))");
    let builder = guest.install();
    for _ in 0..20 {
        let sandbox = builder.clone().build().unwrap();
        let seen = report(&sandbox.command("guest").output().await.unwrap().stderr);
        assert_eq!(seen, [i32::from_le_bytes(*b"init"), 0, 0, 0, 0, 0, 0, 0]);
    }
}

#[tokio::test]
async fn a_sandbox_that_is_stuck_in_the_host_does_not_stall_another() {
    let runtime = Runtime::builder().threads(1).build().unwrap();
    let (entered, release) = (Arc::new(tokio::sync::Notify::new()), Arc::new(Barrier::new(2)));
    // As a call on a hung mount does, this blocks the thread that runs it.
    let hang = {
        let (entered, release) = (entered.clone(), release.clone());
        move |_| {
            entered.notify_one();
            release.wait();
            async { Ok(0) }
        }
    };
    let (stuck, other) =
        (runtime.sandbox().command("hang", hang).build().unwrap(), runtime.sandbox().build().unwrap());
    let child = stuck.command("hang").spawn().unwrap();
    entered.notified().await;
    assert_eq!(stdout(&other, "echo answered | cat").await, "answered\n");
    release.wait();
    assert!(child.wait().await.success());
}

#[tokio::test]
async fn many_processes_do_not_outvote_one() {
    let runtime = Runtime::builder().threads(1).build().unwrap();
    let (many, one) = (runtime.sandbox().build().unwrap(), runtime.sandbox().build().unwrap());
    let spinners = "mkfifo go; exec 3<>go; for i in {1..50}; do { read <&3; while :; do :; done; } & done
        read; printf '\\n%.0s' {1..50} >&3; wait";
    let crowd = many.script(spinners).stdin(Stdio::Piped).spawn_logged().unwrap();
    crowd.wait_for_input().await;
    let single = one.script("while :; do :; done").cpu_time(Duration::from_millis(500)).spawn().unwrap();
    crowd.send("\n").await.unwrap();
    let own = single.wait().await.cpu_time();
    crowd.kill();
    // Equal shares would give 1, and a share for each process 50.
    let ratio = crowd.wait().await.cpu_time().div_duration_f64(own);
    assert!(ratio < 10.0, "{ratio}");
}
