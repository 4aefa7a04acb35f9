//! `jobs`, `fg`, `bg`, `disown` and `suspend`.

use wentle_sys::Signal;
use wentle_sys::process::{self, Pid};

use super::{Flags, for_each};
use crate::jobs::{Format, State};
use crate::text::parse_integer;
use crate::{Flow, Opt, Outcome, Shell, Text};

pub fn jobs(shell: &mut Shell, args: &[Text]) -> Outcome {
    let (letters, specs) = Flags::parse(shell, args, "lnprsx")?;
    shell.jobs.reap();
    if letters.has(b'x') {
        return run_with_pids(shell, specs);
    }
    let format = match (letters.has(b'p'), letters.has(b'l')) {
        (true, _) => Format::Pid,
        (_, true) => Format::Long,
        _ => Format::Short,
    };
    let show = |shell: &mut Shell, index: usize| {
        let job = &mut shell.jobs.table[index];
        let is_wanted = (!letters.has(b'r') || job.state() == State::Running)
            && (!letters.has(b's') || matches!(job.state(), State::Stopped(_)))
            && !(letters.has(b'n') && job.notified);
        if is_wanted {
            job.notified |= format != Format::Pid;
            shell.print(&[&shell.jobs.describe(index, format)]);
        }
    };
    if specs.is_empty() {
        (0..shell.jobs.table.len()).for_each(|index| show(shell, index));
    }
    let outcome =
        for_each(shell, specs, |shell, spec| shell.find_job(Some(spec)).map(|index| show(shell, index)));
    shell.jobs.drop_notified();
    outcome
}

/// `jobs -x`: runs a command with each `%job` replaced by its leader's id.
fn run_with_pids(shell: &mut Shell, words: &[Text]) -> Outcome {
    let mut command = Vec::new();
    for word in words {
        let index = word.starts_with(b"%").then(|| shell.find_job(Some(word))).transpose()?;
        let pid = index.map(|index| Text::from(i64::from(shell.jobs.table[index].processes[0].pid)));
        shell_syntax::quote::single(&mut command, pid.as_ref().unwrap_or(word));
        command.push(b' ');
    }
    shell.eval(&command, b"jobs")
}

/// The job that `fg` or `bg` is to continue.
fn controlled_job(shell: &mut Shell, spec: Option<&Text>) -> Flow<usize> {
    if !shell.controls_jobs() {
        return Err(shell.fail(&[b"no job control"]));
    }
    shell.jobs.reap();
    let index = shell.find_job(spec.map(|spec| &**spec))?;
    let job = &shell.jobs.table[index];
    match (job.group, job.state()) {
        (None, _) => Err(shell.fail(&[format!("job {} started without job control", job.number).as_bytes()])),
        (_, State::Done) => Err(shell.fail(&[b"job has terminated"])),
        _ => Ok(index),
    }
}

pub fn fg(shell: &mut Shell, args: &[Text]) -> Outcome {
    let (_, specs) = Flags::parse(shell, args, "")?;
    let index = controlled_job(shell, specs.first())?;
    shell.out.extend([&shell.jobs.table[index].text[..], b"\n"].concat());
    shell.flush()?;
    shell.bring_to_foreground(index)
}

pub fn bg(shell: &mut Shell, args: &[Text]) -> Outcome {
    fn resume(shell: &mut Shell, spec: Option<&Text>) -> Flow {
        let index = controlled_job(shell, spec)?;
        let mark = shell.jobs.mark(index).to_string();
        let job = &mut shell.jobs.table[index];
        let number = job.number;
        if job.state() == State::Running {
            shell.error(&[format!("job {number} already in background").as_bytes()]);
            return Ok(());
        }
        shell.out.extend([format!("[{number}]{} ", mark.trim()).as_bytes(), &job.text, b" &\n"].concat());
        shell.flush()?;
        shell.jobs.table[index].resume();
        shell.jobs.last_background = Some(shell.jobs.table[index].last_pid());
        Ok(())
    }
    match Flags::parse(shell, args, "")? {
        (_, []) => resume(shell, None).map(|()| 0),
        (_, specs) => for_each(shell, specs, |shell, spec| resume(shell, Some(spec))),
    }
}

pub fn disown(shell: &mut Shell, args: &[Text]) -> Outcome {
    let (letters, specs) = Flags::parse(shell, args, "ahr")?;
    let release = |shell: &mut Shell, index: usize| match letters.has(b'h') {
        true => shell.jobs.table[index].survives_hangup = true,
        false => drop(shell.jobs.remove(index)),
    };
    if specs.is_empty() && (letters.has(b'a') || letters.has(b'r')) {
        for index in (0..shell.jobs.table.len()).rev() {
            if !letters.has(b'r') || shell.jobs.table[index].state() == State::Running {
                release(shell, index);
            }
        }
    } else if specs.is_empty() {
        shell.find_job(None).map(|index| release(shell, index))?;
    }
    for_each(shell, specs, |shell, spec| {
        let by_pid = parse_integer(spec).and_then(|pid| shell.jobs.find(Pid::try_from(pid).ok()?));
        by_pid.map_or_else(|| shell.find_job(Some(spec)), Ok).map(|index| release(shell, index))
    })
}

pub fn suspend(shell: &mut Shell, args: &[Text]) -> Outcome {
    let forced = Flags::parse(shell, args, "f")?.0.has(b'f');
    if !forced && !shell.controls_jobs() {
        return Err(shell.fail(&[b"cannot suspend: no job control"]));
    }
    if !forced && shell.has(Opt::LoginShell) {
        return Err(shell.fail(&[b"cannot suspend a login shell"]));
    }
    process::kill(0, Some(Signal::STOP))
        .map(|()| 0)
        .map_err(|errno| shell.fail_errno(b"cannot suspend", errno))
}
