//! What it costs to embed Wentle. `cargo xtask bench library` runs this.

use std::time::{Duration, Instant};

use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};
use wentle::{Result, Runtime, Size, State};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let runtime = Runtime::new()?;
    empty_sandboxes(&runtime)?;
    let times = echo_times(&runtime, 5000).await?;
    println!("new sandbox, echo hi, drop: {:.0?}", times[times.len() / 2]);
    fork(&runtime).await?;
    let (one, two) = (commands_per_second(1).await?, commands_per_second(2).await?);
    println!("commands per second: {one:.0} on one core, {two:.0} on two; {:.2}x", two / one);
    under_load(&runtime, 50, "spinning", "while :; do :; done").await?;
    under_load(
        &runtime,
        10,
        "in fork loops",
        "exec 2>&-; f() { while :; do f & done; }; f & while :; do (:); done",
    )
    .await?;
    fair_shares().await?;
    idle_shells(&Runtime::new()?).await
}

fn resident_kib() -> Result<f64> {
    let rollup = std::fs::read_to_string("/proc/self/smaps_rollup")?;
    let status = std::fs::read_to_string("/proc/self/status")?;
    let field = |text: &str, name| {
        text.lines().find_map(|line| line.strip_prefix(name)?.trim_end_matches("kB").trim().parse().ok())
    };
    // Shared pages count once, and page tables count too.
    Ok(field(&rollup, "Pss:").unwrap_or(f64::NAN) + field(&status, "VmPTE:").unwrap_or(f64::NAN))
}

fn empty_sandboxes(runtime: &Runtime) -> Result<()> {
    let mut kept = Vec::new();
    for count in [10_000, 100_000] {
        let (before, start) = (resident_kib()?, Instant::now());
        kept.push((0..count).map(|_| runtime.sandbox().build()).collect::<Result<Vec<_>>>()?);
        let time = start.elapsed() / count;
        println!(
            "{count} sandboxes with no process: {:.1} KiB and {time:.1?} each",
            (resident_kib()? - before) / f64::from(count)
        );
    }
    Ok(())
}

/// The times, shortest first, to make a sandbox, run `echo hi` and drop it.
async fn echo_times(runtime: &Runtime, runs: usize) -> Result<Vec<Duration>> {
    let mut times = Vec::new();
    for _ in 0..runs {
        let start = Instant::now();
        assert_eq!(runtime.sandbox().build()?.run("echo hi").await?.stdout, b"hi\n");
        times.push(start.elapsed());
    }
    times.sort();
    Ok(times)
}

async fn fork(runtime: &Runtime) -> Result<()> {
    let sandbox = runtime.sandbox().build()?;
    sandbox.run("for i in {1..10000}; do echo $i > $i; done").await?.into_stdout()?;
    let start = Instant::now();
    let fork = sandbox.fork();
    println!("fork of 10,000 files: {:.1?}", start.elapsed());
    assert_eq!(fork.run("cat 9999").await?.stdout, b"9999\n");
    Ok(())
}

/// The caller, and so every thread that it starts, is kept to `cores` cores meanwhile.
async fn commands_per_second(cores: usize) -> Result<f64> {
    const SANDBOXES: u32 = 8;
    const COMMANDS: u32 = 2000;
    let (all, mut few) = (sched_getaffinity(None).map_err(std::io::Error::from)?, CpuSet::new());
    (0..CpuSet::MAX_CPU).filter(|core| all.is_set(*core)).take(cores).for_each(|core| few.set(core));
    sched_setaffinity(None, &few).map_err(std::io::Error::from)?;
    let runtime = Runtime::builder().threads(cores).build()?;
    let (start, mut tasks) = (Instant::now(), tokio::task::JoinSet::new());
    for _ in 0..SANDBOXES {
        let sandbox = runtime.sandbox().build()?;
        tasks.spawn(async move {
            for _ in 0..COMMANDS {
                assert_eq!(sandbox.run("echo hi | tr a-z A-Z").await?.stdout, b"HI\n");
            }
            Ok(())
        });
    }
    tasks.join_all().await.into_iter().collect::<Result<()>>()?;
    sched_setaffinity(None, &all).map_err(std::io::Error::from)?;
    Ok(f64::from(SANDBOXES * COMMANDS) / start.elapsed().as_secs_f64())
}

async fn under_load(runtime: &Runtime, count: usize, doing: &str, script: &str) -> Result<()> {
    let sandboxes = (0..count).map(|_| runtime.sandbox().build()).collect::<Result<Vec<_>>>()?;
    let load =
        sandboxes.iter().map(|sandbox| sandbox.script(script).spawn_logged()).collect::<Result<Vec<_>>>()?;
    tokio::time::sleep(Duration::from_secs(2)).await;
    let times = echo_times(runtime, 1000).await?;
    assert!(load.iter().all(|child| child.state() == State::Running), "the load ended early");
    println!("echo beside {count} sandboxes {doing}: median {:.1?}, p99 {:.1?}", times[500], times[990]);
    for child in load {
        child.kill();
        child.wait().await;
    }
    Ok(())
}

async fn fair_shares() -> Result<()> {
    let sandbox = Runtime::builder().threads(1).build()?.sandbox().timeout(Duration::from_secs(2)).build()?;
    let other = sandbox.fork();
    let many = sandbox.run("for i in {1..100}; do while :; do :; done & done; wait");
    let (many, one) = tokio::try_join!(many, other.run("while :; do :; done"))?;
    let (many, one) = (many.status.cpu_time(), one.status.cpu_time());
    println!(
        "CPU on one thread for 2 s: {many:.2?} to a sandbox with 100 processes, {one:.2?} to one with 1"
    );
    Ok(())
}

async fn idle_shells(runtime: &Runtime) -> Result<()> {
    const SHELLS: u32 = 5000;
    let (before, mut shells) = (resident_kib()?, Vec::new());
    for _ in 0..SHELLS {
        let sandbox = runtime.sandbox().build()?;
        let terminal = sandbox.terminal(Size::default())?;
        assert_eq!(terminal.wait_for_input().await, State::WaitingForInput);
        shells.push((sandbox, terminal));
    }
    println!(
        "{SHELLS} idle interactive shells: {:.0} KiB each",
        (resident_kib()? - before) / f64::from(SHELLS)
    );

    let cpu = || rustix::time::clock_gettime(rustix::time::ClockId::ProcessCPUTime);
    tokio::time::sleep(Duration::from_millis(100)).await;
    let before = cpu();
    tokio::time::sleep(Duration::from_secs(1)).await;
    println!("CPU used in one idle second: {:?}", Duration::try_from(cpu() - before).unwrap_or_default());
    Ok(())
}
