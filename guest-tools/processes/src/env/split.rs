//! `env -S`: one argument split into several, with quotes, escapes and `${NAME}`.

use std::ffi::OsString;

use command::OsStringExt;
use posix_process::exec::Environment;

pub fn split(mut text: &[u8], environment: &Environment) -> Result<Vec<OsString>, String> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<Vec<u8>>, None);
    while let Some(&byte) = text.split_off_first() {
        match (byte, quote) {
            (b'\'' | b'"', None) => (quote, _) = (Some(byte), word.get_or_insert_default()),
            _ if quote == Some(byte) => quote = None,
            (b' ' | b'\t'..=b'\r', None) => words.extend(word.take()),
            (b'#', None) if word.is_none() => break,
            (b'\\', Some(b'\'')) if !matches!(text, [b'\\' | b'\'', ..]) => {
                word.get_or_insert_default().push(byte)
            }
            (b'\\', _) => match (text.split_off_first().copied(), quote) {
                (None, _) => return Err("invalid backslash at end of string in -S".into()),
                (Some(b'c'), None) => break,
                (Some(b'_'), None) => words.extend(word.take()),
                (Some(escaped), _) => word.get_or_insert_default().push(unescape(escaped)?),
            },
            (b'$', None | Some(b'"')) => {
                if let Some(value) = environment.get(take_name(&mut text)?) {
                    word.get_or_insert_default().extend(value);
                }
            }
            _ => word.get_or_insert_default().push(byte),
        }
    }
    if quote.is_some() {
        return Err("no terminating quote in -S string".into());
    }
    Ok(words.into_iter().chain(word).map(OsString::from_vec).collect())
}

fn unescape(letter: u8) -> Result<u8, String> {
    match letter {
        b'"' | b'#' | b'$' | b'\'' | b'\\' => Ok(letter),
        b'_' => Ok(b' '),
        _ => gnu_options::escape::control(letter)
            .filter(|&control| control >= b'\t')
            .ok_or_else(|| format!("invalid sequence '\\{}' in -S", char::from(letter))),
    }
}

/// Takes `{NAME}`.
fn take_name<'a>(text: &mut &'a [u8]) -> Result<&'a [u8], String> {
    let inside = text.strip_prefix(b"{").unwrap_or_default();
    let len = inside.iter().take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
    match inside.split_at(len) {
        (name @ [first, ..], [b'}', rest @ ..]) if !first.is_ascii_digit() => {
            *text = rest;
            Ok(name)
        }
        _ => Err(format!(
            "only ${{VARNAME}} expansion is supported, error at: ${}",
            String::from_utf8_lossy(text)
        )),
    }
}
