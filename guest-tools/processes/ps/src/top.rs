//! `top`: the busiest processes, again and again.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::time::{Duration, Instant};

use command::sys::{self, process};
use command::{Args, Error, Output, Result};
use gnu_options::Options;
use gnu_options::float::parse_duration;
use gnu_options::number::c_number;
use terminal::screen::{Event, Screen};

use crate::columns::Column;
use crate::{Process, ids, meminfo_field, read_proc, uptime};

gnu_options::options! {
    enum Opt, "[OPTION]...",
        "Show the sandbox's processes, the busiest first.\n\n\
         On a terminal, q quits, c switches command lines on and off, and P, M, N and T sort by CPU, memory, id and time.";
    Batch "-b, --batch-mode" "print one list after another, as for a file";
    CommandLines "-c, --cmdline-toggle" "show whole command lines";
    Delay "-d, --delay=SECONDS" "wait this long between lists, and not 3 seconds";
    Iterations "-n, --iterations=COUNT" "stop after this many lists";
    Order "-o, --sort-override=COLUMN" "sort by %CPU, %MEM, RES, VIRT, PID or TIME+";
    Ids "-p, --pid=LIST" "only the processes with these ids";
    User "-u, -U, --filter-only-euser=USER" "only this user's processes";
    Width "-w[COLUMNS], --width[=COLUMNS]" "do not cut lines at 80 columns";
}

/// How long the first list watches the processes.
const FIRST_SAMPLE: Duration = Duration::from_millis(100);

const HEADINGS: &str = "    PID USER      PR  NI    VIRT    RES    SHR S  %CPU  %MEM     TIME+ COMMAND";

#[derive(Clone, Copy, PartialEq)]
enum Order {
    Cpu,
    Memory,
    Id,
    Time,
}

struct View {
    order: Order,
    shows_command_lines: bool,
    ids: Vec<u32>,
    user: Option<String>,
}

/// The processes at one moment.
struct Sample {
    time: Instant,
    /// Each with its percentage of a processor since the sample before.
    processes: Vec<(Process, f64)>,
}

/// Lists processes.
pub fn top(args: Args) -> Result<u8> {
    let mut view = View { order: Order::Cpu, shows_command_lines: false, ids: Vec::new(), user: None };
    let (mut parser, mut is_batch, mut width) = (Opt::parser(args), false, 80);
    let (mut delay, mut count) = (Duration::from_secs(3), u64::MAX);
    while let Some(option) = parser.next_option()? {
        let value = parser.value();
        let text = value.to_string_lossy();
        match option {
            Opt::Batch => is_batch = true,
            Opt::CommandLines => view.shows_command_lines = true,
            Opt::Delay => delay = parse_duration(&value)?,
            Opt::Iterations => count = c_number(text.as_bytes(), "number of iterations")?,
            Opt::Order => view.order = order_by(text.trim_start_matches('+'))?,
            Opt::Ids => view.ids.extend(ids(&text)?),
            Opt::User => view.user = Some(text.into()),
            Opt::Width => width = text.parse().unwrap_or(usize::MAX),
        }
    }
    // The width may be a word of its own.
    let operands = Vec::from_iter(
        parser.operands().into_iter().filter(|it| width == 80 || ids(&it.to_string_lossy()).is_err()),
    );
    gnu_options::expect_operands(&operands, 0, 0)?;
    let no_terminal = || Error::new("there is no terminal; use -b, as in top -bn1");
    let open = || Screen::open(true).filter(|_| sys::tty::is_terminal(0)).ok_or_else(no_terminal);
    // A last list would vanish with the screen, so a counted run on a terminal prints its lists too.
    let mut screen = if is_batch { None } else { Some(open()?).filter(|_| count == u64::MAX) };
    screen.iter_mut().for_each(Screen::enter);

    let (mut sample, mut wait) = (Sample::after(None), FIRST_SAMPLE.min(delay));
    for round in 0..count {
        match &mut screen {
            None => sys::time::sleep(wait).map_err(sys::io_error)?,
            Some(screen) => match screen.wait(None, Some(wait)) {
                Event::Interrupt | Event::Quit | Event::Key(b'q') => break,
                Event::Key(key) => view.obey(key),
                _ => {}
            },
        }
        (sample, wait) = (Sample::after(Some(&sample)), delay);
        let mut lines = view.lines(&mut sample)?;
        if let Some(screen) = &screen {
            lines.resize(screen.rows, String::new());
            screen.draw(&Vec::from_iter(lines.iter().map(|line| screen.fit(line))));
            continue;
        }
        let (mut out, gap) = (Output::stdout(), (round > 0).then(String::new));
        for line in gap.into_iter().chain(lines) {
            writeln!(out, "{}", String::from_iter(line.chars().take(width)))?;
        }
        out.flush()?;
    }
    Ok(0)
}

fn order_by(column: &str) -> Result<Order> {
    match column {
        "%CPU" => Ok(Order::Cpu),
        "%MEM" | "RES" | "VIRT" => Ok(Order::Memory),
        "PID" => Ok(Order::Id),
        "TIME" | "TIME+" => Ok(Order::Time),
        _ => Err(Error::usage(format!("unrecognized field name '{column}'"))),
    }
}

impl Sample {
    fn after(last: Option<&Self>) -> Self {
        let before: HashMap<_, _> =
            last.iter().flat_map(|it| &it.processes).map(|(it, _)| (it.info.pid, it.info.cpu)).collect();
        let span = last.map_or(f64::INFINITY, |last| last.time.elapsed().as_nanos().max(1) as f64);
        let with_share = |process: Process| {
            let used = process.info.cpu.saturating_sub(before.get(&process.info.pid).copied().unwrap_or(0));
            (process, (100.0 * used as f64 / span).min(100.0))
        };
        Self { processes: Process::all().into_iter().map(with_share).collect(), time: Instant::now() }
    }
}

impl View {
    fn obey(&mut self, key: u8) {
        match key {
            b'c' => self.shows_command_lines ^= true,
            b'P' => self.order = Order::Cpu,
            b'M' => self.order = Order::Memory,
            b'N' => self.order = Order::Id,
            b'T' => self.order = Order::Time,
            _ => {}
        }
    }

    fn lines(&self, Sample { processes, .. }: &mut Sample) -> Result<Vec<String>> {
        processes.sort_by_key(|(process, share)| {
            let info = process.info;
            Reverse([(share * 10.0) as u64, info.memory, info.pid.into(), info.cpu][self.order as usize])
        });
        let meminfo = read_proc("meminfo")?;
        let mebibytes = |name| meminfo_field(&meminfo, name).map(|bytes| bytes as f64 / f64::from(1 << 20));
        let (total, free, available) =
            (mebibytes("MemTotal")?, mebibytes("MemFree")?, mebibytes("MemAvailable")?);
        let busy = processes.iter().map(|(_, share)| share).sum::<f64>().min(100.0);
        let shown = Vec::from_iter(processes.iter().filter(|(it, _)| {
            (self.ids.is_empty() || self.ids.contains(&it.info.pid))
                && self.user.as_ref().is_none_or(|user| it.belongs_to(user))
        }));
        let [running, sleeping, stopped, zombies] =
            b"RSTZ".map(|state| shown.iter().filter(|(it, _)| it.info.state == u32::from(state)).count());
        let mut lines = vec![
            format!("top -{}", uptime::summary()?),
            format!(
                "Tasks: {:3} total, {running:3} running, {sleeping:3} sleeping, {stopped:3} stopped, {zombies:3} zombie",
                shown.len()
            ),
            format!(
                "%Cpu(s):{busy:5.1} us,  0.0 sy,  0.0 ni,{:5.1} id,  0.0 wa,  0.0 hi,  0.0 si,  0.0 st",
                100.0 - busy
            ),
            format!(
                "MiB Mem : {total:8.1} total, {free:8.1} free, {:8.1} used,      0.0 buff/cache",
                total - available
            ),
            format!("MiB Swap:      0.0 total,      0.0 free,      0.0 used. {available:8.1} avail Mem"),
            String::new(),
            HEADINGS.into(),
        ];
        lines.extend(shown.into_iter().map(|(process, share)| self.row(process, *share)));
        Ok(lines)
    }

    fn row(&self, process: &Process, share: f64) -> String {
        let command = if self.shows_command_lines { "args" } else { "comm" };
        let [user, size, state, memory, command] =
            ["user", "rss", "s", "pmem", command].map(|it| Column::text(it, process));
        let process::ProcessInfo { pid, cpu, .. } = process.info;
        let hundredths = cpu / 10_000_000;
        let time = format!("{}:{:02}.{:02}", hundredths / 6000, hundredths / 100 % 60, hundredths % 100);
        format!(
            "{pid:7} {user:8.8}  20   0 {size:>7} {size:>6}      0 {state} {share:5.1} {memory:>5} {time:>9} {command}"
        )
    }
}
