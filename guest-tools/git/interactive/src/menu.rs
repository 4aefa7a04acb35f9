//! Numbered lists from which the user chooses.

use std::collections::BTreeSet;

use command::Output;
use git_repo::{BString, ByteSlice, Result};
use git_shared::say;

/// Asks `question`, and gives the answer without blanks at its ends, unless the input has ended.
pub fn ask(question: impl AsRef<[u8]>) -> Result<Option<BString>> {
    say!(question.as_ref())?;
    Output::stdout().flush()?;
    let mut line = Vec::new();
    let length = std::io::BufRead::read_until(&mut std::io::stdin().lock(), b'\n', &mut line)?;
    Ok((length > 0).then(|| line.trim_ascii().into()))
}

/// The place of the item that `word` names: by its number, or by a start that no other has.
fn find(items: &[impl AsRef<[u8]>], word: &[u8]) -> Option<usize> {
    if let Ok(number) = word.to_str_lossy().parse::<usize>() {
        return number.checked_sub(1).filter(|&at| at < items.len());
    }
    let exact = items.iter().position(|item| item.as_ref() == word);
    let mut starting = (0..items.len()).filter(|&at| items[at].as_ref().starts_with(word));
    exact.or_else(|| starting.next().filter(|_| starting.next().is_none()))
}

/// Shows the `commands`, and gives the one that the user chooses. The end of the input stands for `quit`.
pub fn choose_command(commands: &[&'static str]) -> Result<&'static str> {
    loop {
        say!("*** Commands ***\n")?;
        for (at, name) in commands.iter().enumerate() {
            let ends_line = at % 4 == 3 || at + 1 == commands.len();
            say!(format_args!("{:3}: {name}", at + 1), if ends_line { "\n" } else { "\t" })?;
        }
        let Some(answer) = ask("What now> ")? else { return say!("\n").map(|()| "quit") };
        match find(commands, &answer).filter(|_| !answer.is_empty()) {
            Some(at) => return Ok(commands[at]),
            None => say!("Huh (", answer, ")?\n")?,
        }
    }
}

/// Lets the user choose any number of `items`, which are shown as `rows`, and gives their places.
pub fn choose_many(items: &[BString], rows: &[BString], prompt: &str) -> Result<BTreeSet<usize>> {
    let mut chosen = BTreeSet::new();
    loop {
        for (at, item) in rows.iter().enumerate() {
            say!(if chosen.contains(&at) { "*" } else { " " }, format_args!("{:2}: ", at + 1), item, "\n")?;
        }
        let Some(answer) = ask(format!("{prompt}>> "))?.filter(|answer| !answer.is_empty()) else {
            return Ok(chosen);
        };
        for word in answer.split(|byte| b", ".contains(byte)).filter(|word| !word.is_empty()) {
            let name = word.strip_prefix(b"-").unwrap_or(word);
            let number = |text: &[u8]| text.to_str().ok()?.parse::<usize>().ok();
            let range = match name.split_once_str("-").map(|(first, last)| (number(first), last)) {
                _ if name == b"*" => Some(0..items.len()),
                Some((Some(first @ 1..), b"")) => Some(first - 1..items.len()),
                Some((Some(first @ 1..), last)) => number(last).map(|last| first - 1..last.min(items.len())),
                _ => find(items, name).map(|at| at..at + 1),
            };
            match range {
                Some(range) if name == word => chosen.extend(range),
                Some(range) => chosen.retain(|at| !range.contains(at)),
                None => say!("Huh (", word, ")?\n")?,
            }
        }
        if answer == "*" {
            return Ok(chosen);
        }
    }
}
