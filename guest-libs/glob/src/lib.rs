//! Wildcard matching, as by `fnmatch(3)`. Valid UTF-8 counts by character and anything else by byte.

use command::locale::first_char;

/// How a pattern matches.
#[derive(Clone, Copy, Debug, Default)]
pub struct Flags {
    /// Only a literal slash matches a slash.
    pub pathname: bool,
    /// Only a literal dot matches a leading dot.
    pub period: bool,
    /// Case is ignored.
    pub ignore_case: bool,
    /// The pattern may also match just the part before a slash.
    pub leading_dir: bool,
}

/// Whether all of `text` matches `pattern`, with default flags.
pub fn matches(pattern: &[u8], text: &[u8]) -> bool {
    fnmatch(pattern, text, Flags::default())
}

/// Whether all of `text` matches `pattern`.
pub fn fnmatch(pattern: &[u8], text: &[u8], flags: Flags) -> bool {
    let (mut p, mut t) = (0, 0);
    // Only the last star ever needs to take more.
    let mut retry = None;
    loop {
        let leading = t == 0 || (flags.pathname && text[t - 1] == b'/');
        let literal_only = match text.get(t) {
            Some(b'/') => flags.pathname,
            Some(b'.') => flags.period && leading,
            _ => false,
        };
        if p == pattern.len() {
            if t == text.len() || (flags.leading_dir && text[t] == b'/') {
                return true;
            }
        } else if pattern[p] == b'*' {
            if literal_only && text[t] == b'.' {
                return false;
            }
            p += 1;
            retry = Some((p, t));
            continue;
        } else if t < text.len() {
            let (c, len) = decode(&text[t..]);
            if let Some(used) = match_one(&pattern[p..], c, literal_only, flags.ignore_case) {
                (p, t) = (p + used, t + len);
                continue;
            }
        }
        match retry {
            Some((after_star, from)) if from < text.len() && !(flags.pathname && text[from] == b'/') => {
                (p, t) = (after_star, from + decode(&text[from..]).1);
                retry = Some((p, t));
            }
            _ => return false,
        }
    }
}

/// A character and its length. An invalid byte becomes a private-use character that stands for it.
#[inline]
fn decode(bytes: &[u8]) -> (char, usize) {
    match first_char(bytes) {
        Some(c) => (c, c.len_utf8()),
        None => (char::from_u32(0x10_ff00 + u32::from(bytes[0])).unwrap_or_default(), 1),
    }
}

fn fold(c: char, ignore_case: bool) -> char {
    if ignore_case { c.to_lowercase().next().unwrap_or(c) } else { c }
}

/// The length of the pattern's first element, if it matches `c`.
fn match_one(pattern: &[u8], c: char, literal_only: bool, ignore_case: bool) -> Option<usize> {
    if pattern[0] == b'?' {
        return (!literal_only).then_some(1);
    }
    if pattern[0] == b'['
        && let Some((found, len)) = match_bracket(pattern, c, ignore_case)
    {
        return (found && !literal_only).then_some(len);
    }
    let (literal, len) = escaped(pattern)?;
    (fold(literal, ignore_case) == fold(c, ignore_case)).then_some(len)
}

fn escaped(pattern: &[u8]) -> Option<(char, usize)> {
    let skip = usize::from(*pattern.first()? == b'\\');
    let (c, len) = decode(pattern.get(skip..).filter(|rest| !rest.is_empty())?);
    Some((c, skip + len))
}

/// Whether `c` is in the bracket expression, and that expression's length; `None` if it is never closed.
fn match_bracket(pattern: &[u8], c: char, ignore_case: bool) -> Option<(bool, usize)> {
    let negated = matches!(pattern.get(1), Some(b'!' | b'^'));
    let first = 1 + usize::from(negated);
    let (mut at, mut found) = (first, false);
    while at == first || *pattern.get(at)? != b']' {
        if let Some(rest) = pattern[at..].strip_prefix(b"[:")
            && let Some(len) = rest.windows(2).position(|pair| pair == b":]")
        {
            found |= in_class(&rest[..len], c);
            at += len + 4;
            continue;
        }
        let (low, len) = escaped(&pattern[at..])?;
        at += len;
        let mut high = low;
        if matches!(&pattern[at..], [b'-', next, ..] if *next != b']') {
            let (end, len) = escaped(&pattern[at + 1..])?;
            (high, at) = (end, at + 1 + len);
        }
        found |= (fold(low, ignore_case)..=fold(high, ignore_case)).contains(&fold(c, ignore_case));
    }
    Some((found != negated, at + 1))
}

fn in_class(name: &[u8], c: char) -> bool {
    let graphic = !c.is_control() && !c.is_whitespace();
    match name {
        b"alnum" => c.is_alphabetic() || c.is_ascii_digit(),
        b"alpha" => c.is_alphabetic(),
        b"blank" => c == ' ' || c == '\t',
        b"cntrl" => c.is_control(),
        b"digit" => c.is_ascii_digit(),
        b"graph" => graphic,
        b"lower" => c.is_lowercase(),
        b"print" => !c.is_control(),
        b"punct" => graphic && !c.is_alphanumeric(),
        b"space" => c.is_whitespace(),
        b"upper" => c.is_uppercase(),
        b"xdigit" => c.is_ascii_hexdigit(),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wildcards_match() {
        let cases =
            [("*.rs", "a/b.rs"), ("?", "é"), ("[!a-c]*", "d"), ("[]]", "]"), ("[", "["), (r"\*", "*")];
        for (pattern, text) in cases {
            assert!(matches(pattern.as_bytes(), text.as_bytes()), "{pattern}");
        }
        assert!(matches(b"*[[:digit:]]", b"a1") && !matches(b"*a*b", b"aba"));
    }

    #[test]
    fn flags_guard_slashes_and_dots() {
        let path = Flags { pathname: true, period: true, ..Flags::default() };
        assert!(fnmatch(b"*/*.c", b"a/b.c", path));
        assert!(!fnmatch(b"*.c", b"a/b.c", path) && !fnmatch(b"a/*", b"a/.b", path));
        assert!(fnmatch(b"A", b"a/b", Flags { ignore_case: true, leading_dir: true, ..Flags::default() }));
    }
}
