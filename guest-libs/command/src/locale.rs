//! The two locales: UTF-8 and C.

use crate::OsStrExt;

/// Whether the environment asks for UTF-8 characters rather than bytes.
pub fn is_utf8() -> bool {
    let mut settings = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().filter_map(std::env::var_os);
    settings.find(|value| !value.is_empty()).is_some_and(|value| {
        let charset = value.as_bytes().rsplit(|&byte| byte == b'.').next().unwrap_or_default();
        charset.eq_ignore_ascii_case(b"utf-8") || charset.eq_ignore_ascii_case(b"utf8")
    })
}

/// The UTF-8 character that `bytes` start with, if they start with a valid one.
#[inline]
pub fn first_char(bytes: &[u8]) -> Option<char> {
    match *bytes.first()? {
        byte @ ..0x80 => Some(byte.into()),
        _ => bytes[..bytes.len().min(4)].utf8_chunks().next()?.valid().chars().next(),
    }
}

/// Splits `bytes` into characters. Without `utf8` each byte is one, and with it each invalid byte is.
pub fn characters(mut bytes: &[u8], utf8: bool) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let len = if utf8 { first_char(bytes).map_or(1, char::len_utf8) } else { 1 };
        bytes.split_off(..len)
    })
}
