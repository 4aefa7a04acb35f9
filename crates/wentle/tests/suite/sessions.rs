//! One shell, many commands.

use std::time::Duration;

use wentle::{Error, Limit, Session, State};

use crate::{PATIENCE, builder, cancel, sandbox};

pub async fn ask(session: &Session, script: &str) -> String {
    let output = session.run(script).await.unwrap();
    assert!(output.status.success(), "{script}: {}, {}", output.status, output.stderr_text());
    output.stdout_text().into()
}

#[tokio::test]
async fn state_carries_over() {
    let sandbox = sandbox();
    let session = sandbox.session().await.unwrap();
    ask(&session, "cd /tmp; x=(a b); greet() { echo hi $1; }; sleep 1000 &").await;
    assert_eq!(ask(&session, "pwd; greet ${x[1]}; jobs -p | wc -l").await, "/tmp\nhi b\n1\n");
    assert_eq!(session.run("(exit 7)").await.unwrap().status.code(), Some(7));
    assert_eq!(ask(&session, "echo $?").await, "7\n");
}

#[tokio::test]
async fn output_is_the_commands_own_whatever_is_printed() {
    let sandbox = sandbox();
    let session = sandbox.session().await.unwrap();
    ask(&session, "while :; do echo noise; done &").await;
    let forged = "\x1b]133;D;0\x07$ no newline";
    let output = session.run(format!("printf %s '{forged}'; echo err >&2; false")).await.unwrap();
    assert_eq!(
        (&*output.stdout_text(), &*output.stderr_text(), output.status.code()),
        (forged, "err\n", Some(1))
    );
}

#[tokio::test]
async fn redirections_by_exec_persist() {
    let sandbox = sandbox();
    let session = sandbox.session().await.unwrap();
    ask(&session, "exec 3>&1 >log").await;
    assert_eq!(ask(&session, "echo hidden; echo shown >&3").await, "shown\n");
    assert_eq!(ask(&session, "exec >&3; cat log").await, "hidden\n");
}

#[tokio::test]
async fn bad_commands_leave_it_usable() {
    let sandbox = sandbox();
    let session = sandbox.session().await.unwrap();
    ask(&session, "kept=yes").await;
    for script in
        ["echo )", "echo 'unclosed", "if true; then", "echo ${missing?}", "f() { f; }; f", "echo $((1/0))"]
    {
        let output = session.run(script).await.unwrap();
        assert!(
            !output.status.success() && !output.status.ended_session() && !output.stderr.is_empty(),
            "{script}"
        );
        assert_eq!(ask(&session, "echo $kept").await, "yes\n", "after {script}");
    }
}

#[tokio::test]
async fn a_timeout_ends_the_command_alone() {
    let sandbox = sandbox();
    let session = sandbox.session().await.unwrap();
    ask(&session, "sleep 1000 & earlier=$!; trap '' INT TERM").await;
    for script in ["while :; do :; done", "sleep 1000 | cat", "while :; do sleep 1000; done > file", "wait"] {
        let output = session.script(script).timeout(Duration::from_millis(50)).output().await.unwrap();
        assert_eq!(
            (output.status.limit(), output.status.shell_code()),
            (Some(Limit::Timeout), 124),
            "{script}"
        );
        assert_eq!(ask(&session, "kill -0 $earlier && echo alive").await, "alive\n", "after {script}");
    }
}

#[tokio::test]
async fn no_signal_stands_for_a_cancellation() {
    let sandbox = sandbox();
    let session = sandbox.session().await.unwrap();
    assert_eq!(
        ask(&session, "kept=yes; sleep 1000 & kill -32 $!; wait $! 2>/dev/null; echo $?").await,
        "160\n"
    );
    ask(&session, "for n in {1..64}; do trap '' $n; done").await;
    for script in ["while :; do :; done", "read < <(sleep 1000)"] {
        let output = session.script(script).timeout(Duration::from_millis(50)).output().await.unwrap();
        assert_eq!(output.status.limit(), Some(Limit::Timeout), "{script}");
        assert_eq!(ask(&session, "echo $kept").await, "yes\n", "after {script}");
    }
}

#[tokio::test]
async fn the_cpu_limit_is_for_each_command() {
    let sandbox = builder().cpu_time(Duration::from_millis(300)).build().unwrap();
    let session = sandbox.session().await.unwrap();
    assert_eq!(session.run("while :; do :; done").await.unwrap().status.limit(), Some(Limit::CpuTime));
    assert_eq!(ask(&session, "echo fine").await, "fine\n");
}

#[tokio::test]
async fn an_interrupt_or_a_dropped_future_leaves_it_usable() {
    let sandbox = sandbox();
    let session = sandbox.session().await.unwrap();
    for script in ["cat; echo not reached", "read; echo not reached"] {
        let child = session.script(script).piped_stdin().spawn_logged().await.unwrap();
        assert_eq!(child.next_window(PATIENCE).await.state, State::WaitingForInput);
        session.interrupt().unwrap();
        let window = child.next_window(PATIENCE).await;
        assert_eq!(
            (window.output.trim(), window.state.exit_status().unwrap().code()),
            ("", Some(130)),
            "{script}"
        );
    }
    assert!(cancel(session.run("sleep 1000")).await.is_none());
    assert_eq!(ask(&session, "echo fine").await, "fine\n");
}

#[tokio::test]
async fn exit_is_reported_as_such() {
    let sandbox = sandbox();
    let session = sandbox.session().await.unwrap();
    let output = session.run("echo bye; exit 4").await.unwrap();
    assert_eq!(
        (&*output.stdout, output.status.code(), output.status.ended_session()),
        (&b"bye\n"[..], Some(4), true)
    );
    assert!(
        matches!(session.run("true").await, Err(Error::SessionEnded(status)) if status.code() == Some(4))
    );
}

#[tokio::test]
async fn a_shell_that_was_stopped_between_commands_goes_on() {
    let sandbox = sandbox();
    let session = sandbox.session().await.unwrap();
    let pid = ask(&session, "x=kept; echo $$").await;
    sandbox.run(format!("kill -STOP {pid}")).await.unwrap();
    assert_eq!(ask(&session, "echo $x").await, "kept\n");
}

#[tokio::test]
async fn a_timeout_ends_a_command_that_the_shell_is_kept_from_taking() {
    let sandbox = sandbox();
    let session = sandbox.session().await.unwrap();
    let pid = ask(&session, "echo $$").await;
    let _stopper = sandbox.script("while kill -STOP $0; do :; done").arg(pid.trim()).spawn().unwrap();
    let output = session.script("sleep 1000").timeout(Duration::from_millis(50)).output().await.unwrap();
    assert_eq!(output.status.limit(), Some(Limit::Timeout));
}
