//! The sets of bytes that `tr` takes.

/// One piece of a set as it was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Piece {
    Range(u8, u8),
    Class(Class),
    /// `[c*n]`; without a count, as many as make the sets equally long.
    Repeat(u8, Option<usize>),
}

/// An index into [`CLASSES`].
type Class = usize;
type Members = fn(&u8) -> bool;

const CLASSES: [(&str, Members); 12] = [
    ("lower", u8::is_ascii_lowercase),
    ("upper", u8::is_ascii_uppercase),
    ("alnum", u8::is_ascii_alphanumeric),
    ("alpha", u8::is_ascii_alphabetic),
    ("blank", |byte| matches!(byte, b' ' | b'\t')),
    ("cntrl", u8::is_ascii_control),
    ("digit", u8::is_ascii_digit),
    ("graph", u8::is_ascii_graphic),
    ("print", |byte| matches!(byte, b' '..=b'~')),
    ("punct", u8::is_ascii_punctuation),
    ("space", |byte| matches!(byte, b' ' | b'\t'..=b'\r')),
    ("xdigit", u8::is_ascii_hexdigit),
];

/// The first classes are the two cases.
const CASES: usize = 2;

/// Longer repeats are cut to this: a first set so long would not fit on a command line.
const LONGEST_REPEAT: usize = 1 << 21;

/// A byte, and whether a backslash took away its special meaning.
type Token = (u8, bool);

/// A parsed set.
pub struct Set(Vec<Piece>);

impl Set {
    pub fn parse(text: &[u8]) -> Result<Self, String> {
        let tokens = unescape(text);
        let (mut rest, mut pieces) = (&tokens[..], Vec::new());
        while let Some(&(first, _)) = rest.first() {
            let (piece, len) = match (parse_bracketed(rest)?, rest) {
                (Some(bracketed), _) => bracketed,
                (None, &[_, (b'-', false), (last, _), ..]) if last < first => {
                    let range = format!("{}-{}", first.escape_ascii(), last.escape_ascii());
                    return Err(format!(
                        "range-endpoints of '{range}' are in reverse collating sequence order"
                    ));
                }
                (None, &[_, (b'-', false), (last, _), ..]) => (Piece::Range(first, last), 3),
                (None, _) => (Piece::Range(first, first), 1),
            };
            pieces.push(piece);
            rest = &rest[len..];
        }
        Ok(Self(pieces))
    }

    /// The bytes in order, with an open-ended repeat filling up to `len`.
    pub fn bytes(&self, len: usize) -> Vec<u8> {
        let (mut bytes, mut filler) = (Vec::new(), None);
        for piece in &self.0 {
            match *piece {
                Piece::Range(first, last) => bytes.extend(first..=last),
                Piece::Class(class) => bytes.extend((0..=127).filter(CLASSES[class].1)),
                Piece::Repeat(byte, Some(count)) => {
                    bytes.resize(bytes.len() + count.min(LONGEST_REPEAT), byte)
                }
                Piece::Repeat(byte, None) => filler = Some((bytes.len(), byte)),
            }
        }
        if let Some((at, byte)) = filler {
            bytes.splice(at..at, std::iter::repeat_n(byte, len.saturating_sub(bytes.len())));
        }
        bytes
    }

    /// How many `[c*]` there are.
    pub fn open_repeats(&self) -> usize {
        self.0.iter().filter(|piece| matches!(piece, Piece::Repeat(_, None))).count()
    }

    /// Whether there is a class other than `[:lower:]` and `[:upper:]`.
    pub fn has_caseless_class(&self) -> bool {
        self.0.iter().any(|piece| matches!(piece, Piece::Class(CASES..)))
    }

    pub fn has_class(&self) -> bool {
        self.0.iter().any(|piece| matches!(piece, Piece::Class(_)))
    }

    pub fn ends_with_class(&self) -> bool {
        matches!(self.0.last(), Some(Piece::Class(_)))
    }

    /// The offsets at which `[:lower:]` or `[:upper:]` start, up to any open-ended repeat.
    pub fn case_offsets(&self) -> Vec<usize> {
        let fixed = self.0.iter().take_while(|piece| !matches!(piece, Piece::Repeat(_, None)));
        let cases = fixed.enumerate().filter(|(_, piece)| matches!(piece, Piece::Class(..CASES)));
        cases.map(|(index, _)| Self(self.0[..index].to_vec()).bytes(0).len()).collect()
    }
}

fn unescape(mut text: &[u8]) -> Vec<Token> {
    let mut tokens = Vec::with_capacity(text.len());
    while let Some(&byte) = text.split_off_first() {
        let Some(&escaped) = text.first().filter(|_| byte == b'\\') else {
            tokens.push((byte, false));
            continue;
        };
        let (value, len) = gnu_options::escape::octal(text)
            .unwrap_or_else(|| (gnu_options::escape::control(escaped).unwrap_or(escaped), 1));
        tokens.push((value, true));
        text = &text[len..];
    }
    tokens
}

/// Parses `[:class:]`, `[=c=]` or `[c*n]` at the start, and says how long it is.
fn parse_bracketed(tokens: &[Token]) -> Result<Option<(Piece, usize)>, String> {
    let text = |tokens: &[Token]| tokens.iter().map(|token| token.0 as char).collect::<String>();
    let [(b'[', false), (first, escaped), rest @ ..] = tokens else { return Ok(None) };
    let count = match rest {
        [(b'*', false), rest @ ..] => {
            let end = rest.iter().position(|&(byte, escaped)| escaped || byte == b']');
            end.filter(|&end| !rest[end].1).map(|end| text(&rest[..end]))
        }
        _ => None,
    };
    let plain_repeat = count.as_ref().is_some_and(|count| count.bytes().all(|byte| byte.is_ascii_digit()));
    let closing = rest.windows(2).position(|pair| pair == [(*first, false), (b']', false)]);
    match (first, closing.filter(|_| !escaped && !plain_repeat)) {
        (b':', Some(end)) => {
            let name = text(&rest[..end]);
            let class = CLASSES.iter().position(|class| class.0 == name);
            Ok(Some((
                Piece::Class(class.ok_or_else(|| format!("invalid character class ‘{name}’"))?),
                end + 4,
            )))
        }
        (b'=', Some(1)) => Ok(Some((Piece::Range(rest[0].0, rest[0].0), 5))),
        (b'=', Some(end)) => {
            Err(format!("{}: equivalence class operand must be a single character", text(&rest[..end])))
        }
        _ => {
            let Some(count) = count else { return Ok(None) };
            let radix = if count.starts_with('0') { 8 } else { 10 };
            let times = if count.is_empty() { Ok(0) } else { usize::from_str_radix(&count, radix) };
            let times = times.map_err(|_| format!("invalid repeat count ‘{count}’ in [c*n] construct"))?;
            Ok(Some((Piece::Repeat(*first, (times > 0).then_some(times)), count.len() + 4)))
        }
    }
}
