//! Taking pieces off the front of an argument.

/// Takes `byte` if it comes next.
pub fn take_byte(rest: &mut &[u8], byte: u8) -> bool {
    rest.first() == Some(&byte) && rest.split_off_first().is_some()
}

/// Takes as many bytes as pass `test`.
pub fn take_while<'a>(rest: &mut &'a [u8], test: impl Fn(&u8) -> bool) -> &'a [u8] {
    rest.split_off(..rest.iter().take_while(|byte| test(byte)).count()).unwrap_or_default()
}
