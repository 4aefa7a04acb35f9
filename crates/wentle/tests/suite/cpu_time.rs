//! CPU time is the time spent on a core, however long a worker thread was held.

use std::time::Duration;

use crate::builder;

#[tokio::test]
async fn time_off_the_core_is_not_counted() {
    const LIMIT: Duration = Duration::from_millis(500);
    // To the scheduler, this looks the same as a busy host that gives the thread's core to others.
    let stall = |_| async {
        std::thread::sleep(LIMIT / 2);
        Ok(0)
    };
    let sandbox = builder().cpu_time(LIMIT).command("stall", stall).build().unwrap();
    let output = sandbox.run("stall; stall; stall; echo done").await.unwrap();
    assert_eq!((output.status.limit(), &*output.stdout_text()), (None, "done\n"));
}

#[tokio::test]
async fn time_on_the_core_is_counted() {
    const SPENT: Duration = Duration::from_millis(50);
    let spin = |_| async {
        let clock = || Duration::try_from(rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime));
        let until = clock().unwrap() + SPENT;
        while clock().unwrap() < until {}
        Ok(0)
    };
    let sandbox = builder().command("spin", spin).build().unwrap();
    let counted = sandbox.run("spin | spin").await.unwrap().status.cpu_time();
    assert!(counted > 2 * SPENT - Duration::from_millis(1), "{counted:?}");
}
