//! `history` and `fc`.

use std::ops::RangeInclusive;

use shell_editor::history::History;
use shell_syntax::quote;
use wentle_sys::process::getpid;

use super::{Flags, Letters, printf};
use crate::interactive::{Memory, read_file, store};
use crate::report::write_stderr;
use crate::text::parse_integer;
use crate::{Flow, Outcome, Shell, Text};

/// Lists or changes the history.
pub fn history(shell: &mut Shell, args: &[Text]) -> Outcome {
    let (mut flags, mut letters, mut deleted) = (Flags::new(args, "acd:npsrw"), Letters::default(), None);
    while let Some(letter) = flags.next(shell)? {
        letters.insert(letter);
        if letter == b'd' {
            deleted = Some(flags.value);
        }
    }
    let operands = flags.rest();
    let mut file_letters = b"anrw".iter().copied().filter(|letter| letters.has(*letter));
    let file_letter = file_letters.next();
    if file_letters.next().is_some() {
        return Err(shell.fail(&[b"cannot use more than one of -anrw"]));
    }
    if letters.has(b'c') {
        let memory = &mut shell.interaction.memory;
        *memory = Memory { in_file: memory.in_file, ..Memory::default() };
    }
    if letters.has(b's') || letters.has(b'p') {
        if !operands.is_empty() {
            shell.interaction.memory.forget_current();
        }
        if letters.has(b'p') {
            return print_expansions(shell, operands);
        }
        shell.add_history(&operands.join(&b' '));
    } else if let Some(position) = deleted {
        delete(shell, position)?;
    } else if let Some(letter) = file_letter {
        let Some(path) = operands.first().cloned().or_else(|| shell.history_file()) else { return Ok(1) };
        let outcome = match letter {
            b'r' => shell.read_history(&path, 0),
            b'n' => shell.read_history(&path, shell.interaction.memory.in_file),
            _ => shell.write_history(&path, letter == b'a'),
        };
        outcome.map_err(|errno| shell.fail_errno(&path, errno))?;
    } else if letters.is_empty() {
        list(shell, operands)?;
    }
    Ok(0)
}

fn list(shell: &mut Shell, operands: &[Text]) -> Flow {
    let count = match operands {
        [] => u64::MAX,
        [count] => parse_integer(count)
            .ok_or_else(|| shell.fail(&[count, b": numeric argument required"]))?
            .unsigned_abs(),
        _ => return Err(shell.fail(&[b"too many arguments"])),
    };
    let format = shell.get_named("HISTTIMEFORMAT").unwrap_or_default();
    let list = std::mem::take(&mut shell.interaction.memory.list);
    let skipped = list.len().saturating_sub(count.try_into().unwrap_or(usize::MAX));
    for (entry, number) in list.iter().zip(list.first_number()..).skip(skipped) {
        let mut label = format!("{number:5}  ").into_bytes();
        printf::strftime(&mut label, &format, entry.time, shell);
        shell.print(&[&label, &entry.text, b"\n"]);
    }
    shell.interaction.memory.list = list;
    Ok(())
}

/// Deletes the entry at a position, or those from `START-END`. A negative one counts from the end.
fn delete(shell: &mut Shell, text: &[u8]) -> Flow {
    let dash = text.iter().skip(1).position(|byte| *byte == b'-');
    let (first, last) = dash.map_or((text, text), |at| (&text[..=at], &text[at + 2..]));
    let mut index = |text| {
        let list = &shell.interaction.memory.list;
        let index = parse_integer(text).and_then(|number| match usize::try_from(number) {
            Ok(number) => list.index_of(number),
            Err(_) => list.len().checked_sub(number.unsigned_abs().try_into().ok()?),
        });
        index.ok_or_else(|| shell.fail(&[text, b": history position out of range"]))
    };
    let range = index(first)?..=index(last)?;
    shell.interaction.memory.retain(|index, _| !range.contains(&index));
    Ok(())
}

fn print_expansions(shell: &mut Shell, lines: &[Text]) -> Outcome {
    let mut status = 0;
    for line in lines {
        let Memory { expander, list, .. } = &mut shell.interaction.memory;
        match expander.expand(list, line, None) {
            Ok(expanded) => shell.print(&[expanded.as_ref().map_or(line, |expanded| &expanded.line), b"\n"]),
            Err(_) => {
                shell.error(&[line, b": history expansion failed"]);
                status = 1;
            }
        }
    }
    Ok(status)
}

/// Lists earlier commands, or runs them again after a substitution or an edit.
pub fn fc(shell: &mut Shell, args: &[Text]) -> Outcome {
    // An operand such as `-2` ends the options.
    let options = args.iter().position(|arg| parse_integer(arg).is_some()).unwrap_or(args.len());
    let (mut flags, mut letters, mut editor) =
        (Flags::new(&args[..options], "e:lnrs"), Letters::default(), None);
    while let Some(letter) = flags.next(shell)? {
        letters.insert(letter);
        if letter == b'e' {
            editor = Some(Text::new(flags.value));
        }
    }
    let operands = &args[options - flags.rest().len()..];
    if letters.has(b's') || editor.as_deref() == Some(b"-") {
        return run_again(shell, operands);
    }
    let listing = letters.has(b'l');
    if listing && earlier_count(shell) == 0 {
        return Ok(0);
    }
    let first = operands.first().map_or(if listing { &b"-16"[..] } else { b"-1" }, |first| first);
    let last = operands.get(1).map_or(if listing { &b"-1"[..] } else { first }, |last| last);
    let (first, last) = (find(shell, first)?, find(shell, last)?);
    let mut indexes: Vec<_> = RangeInclusive::new(first.min(last), first.max(last)).collect();
    if letters.has(b'r') || first > last {
        indexes.reverse();
    }
    let (list, mut text) = (&shell.interaction.memory.list, Vec::new());
    for index in indexes {
        if listing {
            let number =
                if letters.has(b'n') { String::new() } else { (list.first_number() + index).to_string() };
            text.extend([number.as_bytes(), b"\t "].concat());
        }
        text.extend([list.text(index).unwrap_or_default(), b"\n"].concat());
    }
    if listing {
        shell.print(&[&text]);
        return Ok(0);
    }
    edit_and_run(shell, editor, &text)
}

/// How many entries there are before `fc`'s own.
fn earlier_count(shell: &Shell) -> usize {
    let memory = &shell.interaction.memory;
    memory.list.len().saturating_sub(memory.holds_current.into())
}

/// The index of the entry that a number, a distance back or a prefix names.
fn find(shell: &mut Shell, wanted: &[u8]) -> Flow<usize> {
    let (list, count): (&History, _) = (&shell.interaction.memory.list, earlier_count(shell));
    let index = match parse_integer(wanted) {
        _ if count == 0 => None,
        Some(number) => {
            let origin = if number > 0 { -(list.first_number() as i64) } else { count as i64 };
            Some(number.saturating_add(origin).clamp(0, count as i64 - 1) as usize)
        }
        None => list.iter().take(count).rposition(|entry| entry.text.starts_with(wanted)),
    };
    index.ok_or_else(|| shell.fail(&[b"no command found"]))
}

fn run_again(shell: &mut Shell, operands: &[Text]) -> Outcome {
    let (substitutions, rest) =
        operands.split_at(operands.iter().take_while(|word| word.contains(&b'=')).count());
    let index = find(shell, rest.first().map_or(b"-1", |wanted| wanted))?;
    let mut command = shell.interaction.memory.list.text(index).unwrap_or_default().to_vec();
    for substitution in substitutions {
        let (old, new) = substitution.split_at(memchr::memchr(b'=', substitution).unwrap_or(0));
        let (mut rest, mut changed) = (&command[..], Vec::new());
        while let Some(start) = memchr::memmem::find(rest, old).filter(|_| !old.is_empty()) {
            changed.extend([&rest[..start], &new[1..]].concat());
            rest = &rest[start + old.len()..];
        }
        command = [&changed, rest].concat();
    }
    run_in_place(shell, &command)
}

fn edit_and_run(shell: &mut Shell, editor: Option<Text>, text: &[u8]) -> Outcome {
    let editor = editor.or_else(|| shell.get_named("FCEDIT")).or_else(|| shell.get_named("EDITOR"));
    let path = format!("/tmp/bash-fc.{}", getpid());
    let file = path.as_bytes();
    store(file, text, false).map_err(|errno| shell.fail_errno(file, errno))?;
    let mut command = [&editor.unwrap_or("vi".into()), &b" "[..]].concat();
    quote::single(&mut command, file);
    let (outcome, edited) = (shell.eval(&command, b"fc"), read_file(file));
    // The editor may have removed it already.
    let _ = std::fs::remove_file(&path);
    if outcome? != 0 {
        return Ok(1);
    }
    let edited = edited.map_err(|errno| shell.fail_errno(file, errno))?;
    run_in_place(shell, edited.trim_ascii_end())
}

/// Shows and runs a command, which takes `fc`'s place in the history.
fn run_in_place(shell: &mut Shell, command: &[u8]) -> Outcome {
    write_stderr(&[command, b"\n"].concat());
    shell.interaction.memory.forget_current();
    shell.remember_command(command);
    shell.eval(command, b"fc")
}
