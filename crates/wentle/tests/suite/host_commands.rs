//! Functions of the host as commands.

use std::io;
use std::time::Duration;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::sync::mpsc;
use wentle::{HostCall, Limit, Runtime, Signal};

use crate::{builder, stdout};

async fn shout(mut call: HostCall) -> io::Result<u8> {
    let mut text = call.args.join(" ".as_ref()).display().to_string();
    call.stdin.read_to_string(&mut text).await?;
    tokio::time::sleep(Duration::ZERO).await;
    call.stdout.write_all(text.to_uppercase().as_bytes()).await?;
    Ok(0)
}

#[tokio::test]
async fn it_works_wherever_a_command_does() {
    let sandbox = builder().command("shout", shout).build().unwrap();
    let script =
        "echo a | shout | cat; echo b c | xargs -n1 shout; (shout d); echo $(shout e); type -p shout";
    assert_eq!(stdout(&sandbox, script).await, "A\nBCDE\n/usr/bin/shout\n");
}

#[tokio::test]
async fn it_sees_the_environment_and_the_files() {
    let save = |call: HostCall| async move {
        call.files.write("saved", call.env[std::ffi::OsStr::new("VALUE")].as_encoded_bytes()).await?;
        call.files.read("missing").await?;
        Ok(0)
    };
    let sandbox = builder().command("save", save).build().unwrap();
    let script = "cd /tmp; VALUE=42 save 2>&1; echo $?; cat /tmp/saved";
    assert_eq!(stdout(&sandbox, script).await, "save: missing: No such file or directory\n1\n42");
}

#[tokio::test]
async fn it_is_cancelled_when_killed() {
    let (senders, mut started) = mpsc::unbounded_channel();
    let hang = move |_| {
        let (alive, watch) = mpsc::channel::<()>(1);
        senders.send(watch).unwrap();
        async move {
            let _alive = alive;
            std::future::pending().await
        }
    };
    let sandbox = builder().command("hang", hang).build().unwrap();
    let child = sandbox.command("hang").spawn().unwrap();
    let mut watch = started.recv().await.unwrap();
    child.signal(Signal::TERM).unwrap();
    assert_eq!((child.wait().await.signal(), watch.recv().await), (Some(Signal::TERM), None));
}

#[tokio::test]
async fn one_that_never_waits_still_meets_sigpipe_and_the_limits() {
    let flood = |mut call: HostCall| async move {
        loop {
            call.stdout.write_all(b"y\n").await?;
        }
    };
    // With one thread, nothing else in the sandbox runs unless it makes way.
    let runtime = Runtime::builder().threads(1).build().unwrap();
    let sandbox = runtime.sandbox().command("flood", flood).build().unwrap();
    assert_eq!(stdout(&sandbox, "flood | head -1; echo ${PIPESTATUS[0]}").await, "y\n141\n");
    let (endless, brief) = (|| sandbox.script("flood >/dev/null"), Duration::from_millis(50));
    assert_eq!(endless().timeout(brief).output().await.unwrap().status.limit(), Some(Limit::Timeout));
    assert_eq!(endless().cpu_time(brief).output().await.unwrap().status.limit(), Some(Limit::CpuTime));
}

#[tokio::test]
async fn its_panic_fails_only_that_command() {
    let sandbox = builder().command("boom", |_| async { panic!("on purpose") }).build().unwrap();
    assert_eq!(sandbox.run("boom; echo $?").await.unwrap().stdout, b"134\n");
}
