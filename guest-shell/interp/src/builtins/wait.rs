//! `wait`.

use shell_syntax::Reference;
use wentle_sys::process::Pid;

use super::Flags;
use crate::flow::settle;
use crate::jobs::{Jobs, State};
use crate::text::parse_integer;
use crate::{Flow, Outcome, Shell, Status, Text, Unwind};

const NO_CHILD: Status = 127;

pub fn wait(shell: &mut Shell, args: &[Text]) -> Outcome {
    let (mut flags, mut any, mut until_done, mut variable) = (Flags::new(args, "fnp:"), false, false, None);
    while let Some(letter) = flags.next(shell)? {
        match letter {
            b'f' => until_done = true,
            b'n' => any = true,
            _ => variable = Some(flags.value),
        }
    }
    match variable.map(|text| (text, shell.reference(text))) {
        Some((text, None)) => return Err(shell.fail_identifier(text)),
        Some((_, Some(Reference { name, subscript: None }))) => shell.unset(name)?,
        _ => {}
    }
    shell.jobs.own_table();
    let mut last = (None, 0);
    match flags.rest() {
        targets if any => last = wait_for_any(shell, targets)?,
        [] => shell.wait_for_all()?,
        targets => {
            for target in targets {
                last = match pid_of(shell, target) {
                    Ok(pid) => (Some(pid), wait_for_one(shell, pid, until_done)?),
                    Err(failure) => (None, settle(Err(failure))?),
                };
            }
        }
    }
    shell.drop_coprocesses();
    if let (Some(variable), Some(pid)) = (variable, last.0) {
        shell.set_named(variable, i64::from(pid).into())?;
    }
    Ok(last.1)
}

fn pid_of(shell: &mut Shell, target: &[u8]) -> Flow<Pid> {
    if target.starts_with(b"%") {
        let index = shell.find_job(Some(target)).map_err(|_| Unwind::Fail(NO_CHILD))?;
        return Ok(shell.jobs.table[index].last_pid());
    }
    let pid =
        parse_integer(target).filter(|_| target[0].is_ascii_digit()).and_then(|pid| Pid::try_from(pid).ok());
    pid.ok_or_else(|| shell.fail(&[b"`", target, b"': not a pid or valid job spec"]))
}

fn wait_for_one(shell: &mut Shell, pid: Pid, until_done: bool) -> Outcome {
    let Some(index) = shell.jobs.find(pid) else {
        return Ok(shell.wait_for_stray(pid)?.unwrap_or_else(|| {
            shell.error(&[format!("pid {pid} is not a child of this shell").as_bytes()]);
            NO_CHILD
        }));
    };
    let sees_stops = shell.controls_jobs() && !until_done;
    shell.wait_until(|jobs| match jobs.table[index].state() {
        State::Running => false,
        State::Stopped(_) => sees_stops,
        State::Done => true,
    })?;
    Ok(match shell.jobs.table[index].state() {
        State::Stopped(signal) => 128 + signal.number() as Status,
        _ => shell.collect_job(index),
    })
}

/// `wait -n`: the first of `targets`, or of all jobs, to be done.
fn wait_for_any(shell: &mut Shell, targets: &[Text]) -> Flow<(Option<Pid>, Status)> {
    let mut indices: Vec<usize> =
        if targets.is_empty() { (0..shell.jobs.table.len()).collect() } else { Vec::new() };
    for target in targets {
        let Ok(pid) = pid_of(shell, target) else { continue };
        match shell.jobs.find(pid) {
            Some(index) => indices.push(index),
            None => shell.error(&[target, b": no such job"]),
        }
    }
    let in_state =
        |jobs: &Jobs, state| indices.iter().copied().find(|&index| jobs.table[index].state() == state);
    shell.wait_until(|jobs| {
        in_state(jobs, State::Done).is_some() || in_state(jobs, State::Running).is_none()
    })?;
    Ok(match in_state(&shell.jobs, State::Done) {
        Some(index) => (Some(shell.jobs.table[index].last_pid()), shell.collect_job(index)),
        None => (None, NO_CHILD),
    })
}
