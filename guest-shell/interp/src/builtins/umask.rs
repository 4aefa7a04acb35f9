//! `umask`.

use wentle_sys::fs;

use super::Flags;
use crate::{Flow, Outcome, Shell, Text};

const ALL: u32 = 0o777;

/// Shows or sets the mask of permissions that new files do not get.
pub fn umask(shell: &mut Shell, args: &[Text]) -> Outcome {
    let (letters, operands) = Flags::parse(shell, args, "Sp")?;
    let mut mask = fs::umask(0);
    fs::umask(mask);
    if let Some(mode) = operands.first() {
        mask = if mode.first().is_some_and(u8::is_ascii_digit) {
            let octal = str::from_utf8(mode).ok().and_then(|digits| u32::from_str_radix(digits, 8).ok());
            octal
                .filter(|&mask| mask <= 0o7777)
                .ok_or_else(|| shell.fail(&[mode, b": octal number out of range"]))?
        } else {
            !apply_symbolic(shell, mode, !mask)?
        } & ALL;
        fs::umask(mask);
    } else if letters.has(b'p') {
        shell.print(&[b"umask ", if letters.has(b'S') { b"-S " } else { b"" }]);
    }
    if letters.has(b'S') {
        for (who, shift, end) in [(b'u', 6, b','), (b'g', 3, b','), (b'o', 0, b'\n')] {
            let allowed =
                [(b'r', 4), (b'w', 2), (b'x', 1)].into_iter().filter(|(_, bit)| mask >> shift & bit == 0);
            shell.out.extend([who, b'='].into_iter().chain(allowed.map(|(letter, _)| letter)).chain([end]));
        }
    } else if operands.is_empty() {
        shell.print(&[format!("{mask:04o}\n").as_bytes()]);
    }
    Ok(0)
}

/// The permissions `allowed` after clauses such as `u=rwx,go-w`.
fn apply_symbolic(shell: &mut Shell, mode: &[u8], mut allowed: u32) -> Flow<u32> {
    for mut clause in mode.split(|&byte| byte == b',') {
        let who = take_bits(&mut clause, &[(b'u', 0o700), (b'g', 0o070), (b'o', 0o007), (b'a', ALL)]);
        let who = if who == 0 { ALL } else { who };
        let operator = clause.split_off(..1).unwrap_or_default();
        let bits = who & take_bits(&mut clause, &[(b'r', 0o444), (b'w', 0o222), (b'x', 0o111)]);
        allowed = match operator {
            b"+" => allowed | bits,
            b"-" => allowed & !bits,
            b"=" => allowed & !who | bits,
            _ => return Err(shell.fail(&[b"`", operator, b"': invalid symbolic mode operator"])),
        };
        if let Some(extra) = clause.get(..1) {
            return Err(shell.fail(&[b"`", extra, b"': invalid symbolic mode character"]));
        }
    }
    Ok(allowed)
}

/// Steps over the leading letters that are in `table`, and returns the union of their bits.
fn take_bits(text: &mut &[u8], table: &[(u8, u32)]) -> u32 {
    let mut union = 0;
    while let Some((_, bits)) = table.iter().find(|(letter, _)| text.first() == Some(letter)) {
        union |= bits;
        *text = &text[1..];
    }
    union
}
