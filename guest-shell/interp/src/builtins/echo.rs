//! `echo`.

use shell_syntax::quote::{self, Escapes};

use crate::{Opt, Outcome, Shell, Text, text};

/// Prints its arguments. A word is an option only if every letter of it is one.
pub fn echo(shell: &mut Shell, mut args: &[Text]) -> Outcome {
    let (mut newline, mut escapes) = (true, shell.has(Opt::XpgEcho));
    let takes_options = !(escapes && shell.has(Opt::Posix));
    while let [first, rest @ ..] = args
        && let [b'-', letters @ ..] = &**first
        && takes_options
        && !letters.is_empty()
        && letters.iter().all(|letter| b"neE".contains(letter))
    {
        for &letter in letters {
            match letter {
                b'n' => newline = false,
                _ => escapes = letter == b'e',
            }
        }
        args = rest;
    }
    let utf8 = shell.utf8();
    for (index, arg) in args.iter().enumerate() {
        if index > 0 {
            shell.out.push(b' ');
        }
        if !escapes {
            text::push(&mut shell.out, arg);
        } else if quote::decode(&mut shell.out, arg, Escapes::Echo, utf8).is_break() {
            return Ok(0);
        }
    }
    if newline {
        shell.out.push(b'\n');
    }
    Ok(0)
}
