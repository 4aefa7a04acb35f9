//! `alias` and `unalias`.

use shell_syntax::quote;

use super::{Flags, usage};
use crate::{Opt, Outcome, Shell, Text};

/// Defines or shows aliases.
pub fn alias(shell: &mut Shell, args: &[Text]) -> Outcome {
    let (letters, operands) = Flags::parse(shell, args, "p")?;
    let reusable = letters.has(b'p') || !shell.has(Opt::Posix);
    if letters.has(b'p') || operands.is_empty() {
        for name in sorted_names(shell) {
            show(shell, &name, reusable);
        }
    }
    let mut status = 0;
    for operand in operands {
        match memchr::memchr(b'=', operand)
            .filter(|&equals| equals > 0)
            .map(|equals| operand.split_at(equals))
        {
            Some((name, _)) if name.iter().any(|byte| b" \t\n()<>;&|'\"`\\$/".contains(byte)) => {
                shell.error(&[b"`", name, b"': invalid alias name"]);
                status = 1;
            }
            Some((name, value)) => *shell.aliases.entry(&Text::new(name)) = Text::new(&value[1..]),
            None if show(shell, operand, reusable) => {}
            None => {
                shell.error(&[operand, b": not found"]);
                status = 1;
            }
        }
    }
    Ok(status)
}

/// Removes aliases.
pub fn unalias(shell: &mut Shell, args: &[Text]) -> Outcome {
    let (letters, names) = Flags::parse(shell, args, "a")?;
    if letters.has(b'a') {
        shell.aliases = Default::default();
        return Ok(0);
    }
    if names.is_empty() {
        return Err(usage(shell));
    }
    let mut status = 0;
    for name in names {
        if !shell.aliases.remove(name) {
            shell.error(&[name, b": not found"]);
            status = 1;
        }
    }
    Ok(status)
}

/// The names of all aliases.
pub fn sorted_names(shell: &Shell) -> Vec<Text> {
    let mut names: Vec<Text> = shell.aliases.iter().map(|(name, _)| name.clone()).collect();
    names.sort_unstable_by(|left, right| left.cmp(right));
    names
}

/// Prints the alias `name`, and says whether there is one.
fn show(shell: &mut Shell, name: &[u8], reusable: bool) -> bool {
    let Some(value) = shell.aliases.get(name).cloned() else { return false };
    if reusable {
        shell.print(&[b"alias ", if name.starts_with(b"-") { b"-- " } else { b"" }]);
    }
    shell.print(&[name, b"="]);
    quote::single(&mut shell.out, &value);
    shell.out.push(b'\n');
    true
}
