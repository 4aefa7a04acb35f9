//! `bind`, which takes the lines of readline's `inputrc`.

use shell_editor::Settings;
use shell_editor::keymap::{Action, Binding, format_keys, parse_key_name, parse_keys};

use super::Flags;
use crate::interactive::read_file;
use crate::{Flow, Outcome, Shell, Text};

/// Shows or changes the editor's keys and settings.
pub fn bind(shell: &mut Shell, args: &[Text]) -> Outcome {
    let mut flags = Flags::new(args, "lpPsSvVXf:m:q:r:u:x:");
    while let Some(letter) = flags.next(shell)? {
        let value = flags.value;
        match letter {
            b'l' => Action::all().for_each(|action| shell.print(&[action.name().as_bytes(), b"\n"])),
            b'p' | b'P' => Action::all().for_each(|action| show_keys(shell, action, letter == b'p')),
            b's' | b'S' => {
                for (keys, text) in shell.interaction.editor.keymap.macros() {
                    shell.out.extend(
                        [b"\"", &format_keys(keys)[..], b"\": \"", &format_keys(text), b"\"\n"].concat(),
                    );
                }
            }
            b'v' | b'V' => {
                let mut settings = shell.interaction.editor.settings;
                for (name, on) in switches(&mut settings) {
                    shell.print(&[b"set ", name.as_bytes(), if *on { b" on\n" } else { b" off\n" }]);
                }
            }
            b'f' => {
                let file = read_file(value).map_err(|errno| shell.fail_errno(value, errno))?;
                file.split(|byte| *byte == b'\n').try_for_each(|line| apply(shell, line))?;
            }
            b'q' => {
                let action = action_named(shell, value)?;
                show_keys(shell, action, false);
            }
            b'r' => shell.interaction.editor.keymap.bind(parse_keys(value), Binding::Unbound),
            b'u' => {
                let action = action_named(shell, value)?;
                let keymap = &mut shell.interaction.editor.keymap;
                keymap.keys_for(action).into_iter().for_each(|keys| keymap.bind(keys, Binding::Unbound));
            }
            b'm' if matches!(value, b"emacs" | b"emacs-standard") => {}
            b'm' => return Err(shell.fail(&[b"`", value, b"': only the emacs keymap is supported"])),
            b'x' => return Err(shell.fail(&[b"-x: keys cannot run shell commands here"])),
            // `-X` lists what `-x` has bound.
            _ => {}
        }
    }
    flags.rest().iter().try_for_each(|line| apply(shell, line))?;
    Ok(0)
}

fn switches(settings: &mut Settings) -> [(&'static str, &mut bool); 3] {
    [
        ("completion-ignore-case", &mut settings.ignore_case),
        ("enable-bracketed-paste", &mut settings.bracketed_paste),
        ("show-all-if-ambiguous", &mut settings.show_all),
    ]
}

fn action_named(shell: &mut Shell, name: &[u8]) -> Flow<Action> {
    Action::from_name(name).ok_or_else(|| shell.fail(&[b"`", name, b"': unknown function name"]))
}

fn show_keys(shell: &mut Shell, action: Action, reusable: bool) {
    let keys = shell.interaction.editor.keymap.keys_for(action);
    let keys: Vec<_> = keys.iter().map(|keys| [b"\"", &format_keys(keys)[..], b"\""].concat()).collect();
    let name = action.name().as_bytes();
    match (reusable, keys.is_empty()) {
        (true, true) => shell.print(&[b"# ", name, b" (not bound)\n"]),
        (true, false) => keys.iter().for_each(|keys| shell.print(&[keys, b": ", name, b"\n"])),
        (false, true) => shell.print(&[name, b" is not bound to any keys.\n"]),
        (false, false) => shell.print(&[name, b" can be invoked via ", &keys.join(&b", "[..]), b".\n"]),
    }
}

/// Obeys `set NAME VALUE`, `KEYS: ACTION` or `KEYS: "MACRO"`.
fn apply(shell: &mut Shell, line: &[u8]) -> Flow {
    let line = line.trim_ascii();
    if let Some(setting) = line.strip_prefix(b"set ") {
        return set(shell, &setting.to_ascii_lowercase());
    }
    let parsed = match line {
        [] | [b'#', ..] => return Ok(()),
        [b'"', ..] => {
            unquote(line).and_then(|(keys, rest)| Some((keys, rest.trim_ascii().strip_prefix(b":")?)))
        }
        _ => memchr::memchr(b':', line)
            .and_then(|colon| Some((parse_key_name(&line[..colon])?, &line[colon + 1..]))),
    };
    let (keys, target) = parsed.ok_or_else(|| shell.fail(&[b"`", line, b"': not a key binding"]))?;
    let binding = match unquote(target.trim_ascii()) {
        Some((text, _)) => Binding::Macro(text),
        None => Binding::Action(action_named(shell, target.trim_ascii())?),
    };
    shell.interaction.editor.keymap.bind(keys, binding);
    Ok(())
}

fn set(shell: &mut Shell, setting: &[u8]) -> Flow {
    let mut words = setting.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    let (name, value) = (words.next().unwrap_or_default(), words.next().unwrap_or(b"on"));
    let settings = &mut shell.interaction.editor.settings;
    if name == b"bell-style" {
        settings.bell = matches!(value, b"audible" | b"on");
    } else if let Some((_, on)) = switches(settings).into_iter().find(|(own, _)| own.as_bytes() == name) {
        *on = matches!(value, b"on" | b"1");
    } else if (name, value) != (b"editing-mode", b"emacs") {
        return Err(shell.fail(&[name, b": this setting is not supported"]));
    }
    Ok(())
}

/// The keys in the quotes that `text` starts with, and what follows them.
fn unquote(text: &[u8]) -> Option<(Vec<u8>, &[u8])> {
    let quote = *text.first().filter(|first| matches!(first, b'"' | b'\''))?;
    let mut end = 1;
    while *text.get(end)? != quote {
        end += if text[end] == b'\\' { 2 } else { 1 };
    }
    Some((parse_keys(&text[1..end]), &text[end + 1..]))
}
