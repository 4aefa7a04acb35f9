//! The three ways in which `stty` prints a terminal's settings.

use command::sys::tty::*;

use super::table::{CHARACTERS, Field, speeds};

/// How many control characters glibc has room for, and so `stty -g` prints.
pub const SAVED_CHARACTERS: usize = 32;

pub fn speed(modes: &Termios) -> u32 {
    speeds().find(|(code, _)| *code == modes.cflag & CBAUD).map_or(0, |(_, speed)| speed)
}

/// The form that `stty` takes back as an argument.
pub fn saved(modes: &Termios) -> String {
    let characters = modes.cc.into_iter().map(u32::from).chain(std::iter::repeat(0)).take(SAVED_CHARACTERS);
    let numbers = [modes.iflag, modes.oflag, modes.cflag, modes.lflag].into_iter().chain(characters);
    numbers.map(|number| format!("{number:x}")).collect::<Vec<_>>().join(":") + "\n"
}

/// All settings, if `size` is given, or else those that differ from `sane`.
pub fn listing(mut modes: Termios, size: Option<WindowSize>) -> String {
    let all = size.is_some();
    let mut line = vec![format!("speed {} baud;", speed(&modes))];
    line.extend(size.map(|size| format!("rows {}; columns {};", size.rows, size.columns)));
    line.push("line = 0;".into());
    let mut text = wrap(&line);

    let shown = CHARACTERS.iter().filter(|(_, index)| all || modes.cc[*index] != Termios::SANE.cc[*index]);
    line = shown.map(|(name, index)| format!("{name} = {};", visible(modes.cc[*index]))).collect();
    if all || modes.lflag & ICANON == 0 {
        line.push(format!("min = {}; time = {};", modes.cc[VMIN], modes.cc[VTIME]));
    }
    text += &wrap(&line);

    for field in Field::ALL {
        let bits = *field.of(&mut modes);
        line.clear();
        for setting in field.settings() {
            let on = setting.is_on(bits);
            if (on || setting.value.is_none()) && (all || setting.sane == Some(!on)) {
                line.push(format!("{}{}", if on { "" } else { "-" }, setting.name));
            }
        }
        text += &wrap(&line);
    }
    text
}

fn wrap(items: &[String]) -> String {
    let width = crate::screen_size(&[1]).1;
    let (mut text, mut column) = (String::new(), 0);
    for item in items {
        if column > 0 {
            let fits = column + item.len() <= width;
            text.push(if fits { ' ' } else { '\n' });
            column = if fits { column + 1 } else { 0 };
        }
        text += item;
        column += item.len();
    }
    if text.is_empty() { text } else { text + "\n" }
}

fn visible(character: u8) -> String {
    let (meta, low) = (if character.is_ascii() { "" } else { "M-" }, character & 0x7f);
    match character {
        0 => "<undef>".into(),
        _ if low.is_ascii_control() => format!("{meta}^{}", char::from(low ^ 0x40)),
        _ => format!("{meta}{}", char::from(low)),
    }
}
