//! The shell's string, which is cheap to clone, and conversions between bytes, numbers and characters.

use std::ops::Deref;
use std::rc::Rc;

/// Room for any 64-bit integer, and for most words.
const INLINE: usize = 22;

/// A byte string. Short ones need no allocation, and long ones are shared until they are changed.
#[derive(Clone)]
pub struct Text(Repr);

#[derive(Clone)]
enum Repr {
    Inline(u8, [u8; INLINE]),
    Shared(Rc<Vec<u8>>),
}

impl Text {
    /// The empty string.
    pub const EMPTY: Self = Self(Repr::Inline(0, [0; INLINE]));

    /// A copy of `bytes`.
    pub fn new(bytes: &[u8]) -> Self {
        if bytes.len() > INLINE {
            return Self(Repr::Shared(Rc::new(bytes.to_vec())));
        }
        let mut inline = [0; INLINE];
        copy_short(&mut inline[..bytes.len()], bytes);
        Self(Repr::Inline(bytes.len() as u8, inline))
    }

    /// Appends `bytes`, in amortised constant time per byte.
    pub fn append(&mut self, bytes: &[u8]) {
        match &mut self.0 {
            Repr::Shared(shared) => push(Rc::make_mut(shared), bytes),
            Repr::Inline(len, inline) => match inline[usize::from(*len)..].get_mut(..bytes.len()) {
                Some(room) => {
                    copy_short(room, bytes);
                    *len += bytes.len() as u8;
                }
                None => *self = [self, bytes].concat().into(),
            },
        }
    }
}

/// Copies up to 32 bytes with plain loads and stores, since Wasm's `memory.copy` is a call into the host.
#[inline(always)]
fn copy_short(to: &mut [u8], from: &[u8]) {
    #[inline(always)]
    fn both_ends<const N: usize>(to: &mut [u8], from: &[u8]) {
        let tail = from.len() - N;
        to[..N].copy_from_slice(&from[..N]);
        to[tail..tail + N].copy_from_slice(&from[tail..]);
    }
    match from.len() {
        0 => {}
        1 => to[0] = from[0],
        2..4 => both_ends::<2>(to, from),
        4..8 => both_ends::<4>(to, from),
        8..16 => both_ends::<8>(to, from),
        _ => both_ends::<16>(to, from),
    }
}

/// `extend_from_slice`, but faster for the short pieces that words are made of.
pub fn push(buffer: &mut Vec<u8>, bytes: &[u8]) {
    const SHORT: usize = 32;
    if bytes.len() > SHORT {
        return buffer.extend_from_slice(bytes);
    }
    let start = buffer.len();
    buffer.extend_from_slice(&[0; SHORT]);
    copy_short(&mut buffer[start..], bytes);
    buffer.truncate(start + bytes.len());
}

impl Deref for Text {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        match &self.0 {
            Repr::Inline(len, inline) => &inline[..usize::from(*len).min(INLINE)],
            Repr::Shared(shared) => shared,
        }
    }
}

impl AsRef<[u8]> for Text {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

impl std::borrow::Borrow<[u8]> for Text {
    fn borrow(&self) -> &[u8] {
        self
    }
}

impl Default for Text {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl std::fmt::Debug for Text {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "\"{}\"", self.escape_ascii())
    }
}

impl From<&[u8]> for Text {
    fn from(bytes: &[u8]) -> Self {
        Self::new(bytes)
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self::new(text.as_bytes())
    }
}

impl From<Vec<u8>> for Text {
    fn from(bytes: Vec<u8>) -> Self {
        if bytes.len() > INLINE { Self(Repr::Shared(Rc::new(bytes))) } else { Self::new(&bytes) }
    }
}

impl From<i64> for Text {
    fn from(number: i64) -> Self {
        let mut rest = number.unsigned_abs();
        let sign = usize::from(number < 0);
        let len = sign + rest.checked_ilog10().unwrap_or(0) as usize + 1;
        let mut inline = [b'-'; INLINE];
        for digit in inline[sign..len].iter_mut().rev() {
            *digit = b'0' + (rest % 10) as u8;
            rest /= 10;
        }
        Self(Repr::Inline(len as u8, inline))
    }
}

/// The value of a short decimal integer in its canonical form, which reads the same in every context.
#[inline]
pub fn plain_integer(text: &[u8]) -> Option<i64> {
    let (negative, digits) = match text {
        [b'0'] => return Some(0),
        [b'-', digits @ ..] => (true, digits),
        digits => (false, digits),
    };
    if !matches!(digits, [b'1'..=b'9', ..]) || digits.len() > 18 {
        return None;
    }
    let mut number = 0;
    for digit in digits {
        if !digit.is_ascii_digit() {
            return None;
        }
        number = number * 10 + i64::from(digit - b'0');
    }
    Some(if negative { -number } else { number })
}

/// A builtin's numeric argument: decimal, with an optional sign and surrounding blanks.
pub fn parse_integer(text: &[u8]) -> Option<i64> {
    plain_integer(text)
        .or_else(|| str::from_utf8(text.trim_ascii_start()).ok()?.trim_end_matches([' ', '\t']).parse().ok())
}

/// The length of the character that `text` starts with. An invalid byte is a character of its own.
#[inline]
pub fn char_width(text: &[u8], utf8: bool) -> usize {
    let width = match text.first() {
        None => return 0,
        Some(0xc2..=0xdf) if utf8 => 2,
        Some(0xe0..=0xef) if utf8 => 3,
        Some(0xf0..=0xf4) if utf8 => 4,
        Some(_) => return 1,
    };
    if text.get(..width).is_some_and(|bytes| str::from_utf8(bytes).is_ok()) { width } else { 1 }
}

/// The characters of `text`, each as its bytes.
pub fn chars(mut text: &[u8], utf8: bool) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || text.split_off(..char_width(text, utf8)).filter(|bytes| !bytes.is_empty()))
}

/// How many characters `text` has.
pub fn char_count(text: &[u8], utf8: bool) -> usize {
    if !utf8 || text.is_ascii() { text.len() } else { chars(text, utf8).count() }
}

/// Appends the character `bytes` in upper or lower case, if that is one character too.
pub fn push_in_case(out: &mut Vec<u8>, bytes: &[u8], upper: bool) {
    fn only(mut mapped: impl ExactSizeIterator<Item = char>) -> Option<char> {
        if mapped.len() == 1 { mapped.next() } else { None }
    }
    if let [byte] = bytes {
        return out.push(if upper { byte.to_ascii_uppercase() } else { byte.to_ascii_lowercase() });
    }
    let decoded = str::from_utf8(bytes).ok().and_then(|text| text.chars().next());
    match decoded.and_then(|c| if upper { only(c.to_uppercase()) } else { only(c.to_lowercase()) }) {
        Some(mapped) => out.extend_from_slice(mapped.encode_utf8(&mut [0; 4]).as_bytes()),
        None => out.extend_from_slice(bytes),
    }
}

/// `text` in upper or lower case.
pub fn in_case(text: &[u8], upper: bool, utf8: bool) -> Text {
    let mut out = Vec::with_capacity(text.len());
    chars(text, utf8).for_each(|bytes| push_in_case(&mut out, bytes, upper));
    out.into()
}
