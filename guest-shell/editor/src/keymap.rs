//! Which key does what, under readline's names.

macro_rules! actions {
    ($($action:ident = $name:literal: [$($key:literal),*],)*) => {
        /// Something that a key can do.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Action { $(#[doc = $name] $action,)* }

        /// Every action, sorted by name, with the keys that it has at first.
        const ACTIONS: &[(Action, &str, &[&[u8]])] = &[$((Action::$action, $name, &[$($key),*]),)*];
    };
}

actions! {
    Abort = "abort": [b"\x07", b"\x18\x07", b"\x1b\x07"],
    AcceptLine = "accept-line": [b"\n", b"\r"],
    BackwardChar = "backward-char": [b"\x02", b"\x1b[D", b"\x1bOD"],
    BackwardDeleteChar = "backward-delete-char": [b"\x7f", b"\x08"],
    BackwardKillLine = "backward-kill-line": [b"\x18\x7f"],
    BackwardKillWord = "backward-kill-word": [b"\x1b\x7f", b"\x1b\x08"],
    BackwardWord = "backward-word": [b"\x1bb", b"\x1b[1;5D", b"\x1b[1;3D", b"\x1b\x1b[D"],
    BeginningOfHistory = "beginning-of-history": [b"\x1b<"],
    BeginningOfLine = "beginning-of-line": [b"\x01", b"\x1b[H", b"\x1bOH", b"\x1b[1~", b"\x1b[7~"],
    BracketedPasteBegin = "bracketed-paste-begin": [b"\x1b[200~"],
    CapitalizeWord = "capitalize-word": [b"\x1bc"],
    ClearScreen = "clear-screen": [b"\x0c"],
    Complete = "complete": [b"\t"],
    DeleteChar = "delete-char": [b"\x04", b"\x1b[3~"],
    DeleteHorizontalSpace = "delete-horizontal-space": [b"\x1b\\"],
    DigitArgument = "digit-argument":
        [b"\x1b0", b"\x1b1", b"\x1b2", b"\x1b3", b"\x1b4", b"\x1b5", b"\x1b6", b"\x1b7", b"\x1b8", b"\x1b9"],
    DowncaseWord = "downcase-word": [b"\x1bl"],
    EndOfHistory = "end-of-history": [b"\x1b>"],
    EndOfLine = "end-of-line": [b"\x05", b"\x1b[F", b"\x1bOF", b"\x1b[4~", b"\x1b[8~"],
    ExchangePointAndMark = "exchange-point-and-mark": [b"\x18\x18"],
    ForwardChar = "forward-char": [b"\x06", b"\x1b[C", b"\x1bOC"],
    ForwardSearchHistory = "forward-search-history": [b"\x13"],
    ForwardWord = "forward-word": [b"\x1bf", b"\x1b[1;5C", b"\x1b[1;3C", b"\x1b\x1b[C"],
    HistorySearchBackward = "history-search-backward": [b"\x1b[5~"],
    HistorySearchForward = "history-search-forward": [b"\x1b[6~"],
    InsertComment = "insert-comment": [b"\x1b#"],
    InsertCompletions = "insert-completions": [b"\x1b*"],
    KillLine = "kill-line": [b"\x0b"],
    KillWholeLine = "kill-whole-line": [],
    KillWord = "kill-word": [b"\x1bd", b"\x1b[3;5~"],
    NextHistory = "next-history": [b"\x0e", b"\x1b[B", b"\x1bOB"],
    OperateAndGetNext = "operate-and-get-next": [b"\x0f"],
    PossibleCompletions = "possible-completions": [b"\x1b?", b"\x1b="],
    PreviousHistory = "previous-history": [b"\x10", b"\x1b[A", b"\x1bOA"],
    QuotedInsert = "quoted-insert": [b"\x16", b"\x11"],
    ReverseSearchHistory = "reverse-search-history": [b"\x12"],
    RevertLine = "revert-line": [b"\x1br"],
    SelfInsert = "self-insert": [],
    SetMark = "set-mark": [b"\0", b"\x1b "],
    TransposeChars = "transpose-chars": [b"\x14"],
    TransposeWords = "transpose-words": [b"\x1bt"],
    Undo = "undo": [b"\x1f", b"\x18\x15"],
    UnixFilenameRubout = "unix-filename-rubout": [],
    UnixLineDiscard = "unix-line-discard": [b"\x15"],
    UnixWordRubout = "unix-word-rubout": [b"\x17"],
    UpcaseWord = "upcase-word": [b"\x1bu"],
    Yank = "yank": [b"\x19"],
    YankLastArg = "yank-last-arg": [b"\x1b.", b"\x1b_"],
    YankPop = "yank-pop": [b"\x1by"],
}

impl Action {
    /// Every action, sorted by name.
    pub fn all() -> impl Iterator<Item = Self> {
        ACTIONS.iter().map(|row| row.0)
    }

    /// Its name in readline.
    pub fn name(self) -> &'static str {
        ACTIONS[self as usize].1
    }

    /// The action that readline calls `name`.
    pub fn from_name(name: &[u8]) -> Option<Self> {
        Self::all().find(|action| action.name().as_bytes().eq_ignore_ascii_case(name))
    }
}

/// What a key is bound to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Binding {
    /// Nothing.
    Unbound,
    /// An action.
    Action(Action),
    /// Keys to type in its place.
    Macro(Vec<u8>),
}

/// The emacs keys, and the user's changes to them.
#[derive(Debug, Default)]
pub struct Keymap {
    changes: Vec<(Vec<u8>, Binding)>,
}

impl Keymap {
    /// Binds a key, or a sequence of keys.
    pub fn bind(&mut self, keys: Vec<u8>, binding: Binding) {
        self.changes.retain(|(own, _)| *own != keys);
        self.changes.push((keys, binding));
    }

    /// The keys that run `action`.
    pub fn keys_for(&self, action: Action) -> Vec<Vec<u8>> {
        let defaults = ACTIONS[action as usize].2.iter().copied();
        let mut keys: Vec<_> = defaults.chain(self.changes.iter().map(|(keys, _)| &keys[..])).collect();
        keys.retain(|keys| self.lookup(keys) == Binding::Action(action));
        keys.sort_unstable();
        keys.dedup();
        keys.into_iter().map(<[u8]>::to_vec).collect()
    }

    /// The macros, each after its keys.
    pub fn macros(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        self.changes.iter().filter_map(|(keys, binding)| match binding {
            Binding::Macro(text) => Some((&keys[..], &text[..])),
            _ => None,
        })
    }

    pub(crate) fn lookup(&self, keys: &[u8]) -> Binding {
        if let Some((_, binding)) = self.changes.iter().find(|(own, _)| own == keys) {
            return binding.clone();
        }
        match keys {
            [first, ..] if !first.is_ascii_control() => Binding::Action(Action::SelfInsert),
            [0x1b, letter @ b'A'..=b'Z'] => self.lookup(&[0x1b, letter.to_ascii_lowercase()]),
            _ => ACTIONS
                .iter()
                .find(|row| row.2.contains(&keys))
                .map_or(Binding::Unbound, |row| Binding::Action(row.0)),
        }
    }

    /// Whether `keys` only begin a sequence.
    pub(crate) fn is_prefix(&self, keys: &[u8]) -> bool {
        let mut bound = self.changes.iter().map(|(own, _)| own);
        keys == b"\x18" || bound.any(|own| own.len() > keys.len() && own.starts_with(keys))
    }
}

/// Decodes readline's notation for keys, such as `\C-x\e[A`.
pub fn parse_keys(mut text: &[u8]) -> Vec<u8> {
    let (mut keys, mut control) = (Vec::new(), false);
    loop {
        let (key, rest) = match text {
            [] => return keys,
            [b'\\', b'C', b'-', rest @ ..] => {
                (control, text) = (true, rest);
                continue;
            }
            [b'\\', b'M', b'-', rest @ ..] => {
                keys.push(0x1b);
                text = rest;
                continue;
            }
            [b'\\', b'0'..=b'7', ..] => parse_digits(&text[1..], 8, 3),
            [b'\\', b'x', digit, ..] if digit.is_ascii_hexdigit() => parse_digits(&text[2..], 16, 2),
            [b'\\', letter, rest @ ..] => {
                let index = b"abdefnrtv".iter().position(|own| own == letter);
                (index.map_or(*letter, |index| b"\x07\x08\x7f\x1b\x0c\n\r\t\x0b"[index]), rest)
            }
            [key, rest @ ..] => (*key, rest),
        };
        keys.push(match std::mem::take(&mut control) {
            true if key == b'?' => 0x7f,
            true => key & 0x1f,
            false => key,
        });
        text = rest;
    }
}

fn parse_digits(text: &[u8], radix: u32, limit: usize) -> (u8, &[u8]) {
    let digits = text.iter().take(limit).map_while(|digit| char::from(*digit).to_digit(radix));
    let (value, len) = digits.fold((0, 0), |(value, len), digit| (value * radix + digit, len + 1));
    (value as u8, &text[len..])
}

/// Decodes the name of a single key, such as `TAB` or `Control-o`.
pub fn parse_key_name(name: &[u8]) -> Option<Vec<u8>> {
    let name = name.to_ascii_lowercase();
    let mut parts = name.rsplit(|byte| *byte == b'-');
    let mut keys = vec![match parts.next()? {
        b"del" | b"rubout" => 0x7f,
        b"esc" | b"escape" => 0x1b,
        b"lfd" | b"newline" => b'\n',
        b"ret" | b"return" => b'\r',
        b"spc" | b"space" => b' ',
        b"tab" => b'\t',
        [key] => *key,
        _ => return None,
    }];
    for modifier in parts {
        match modifier {
            b"c" | b"ctrl" | b"control" => *keys.last_mut()? &= 0x1f,
            b"m" | b"meta" => keys.insert(0, 0x1b),
            _ => return None,
        }
    }
    Some(keys)
}

/// The inverse of [`parse_keys`].
pub fn format_keys(keys: &[u8]) -> Vec<u8> {
    let mut text = Vec::new();
    for &key in keys {
        match key {
            0x1b => text.extend(b"\\e"),
            0x7f => text.extend(b"\\C-?"),
            0x1c => text.extend(b"\\C-\\\\"),
            0..0x20 => text.extend([b'\\', b'C', b'-', (key | 0x40).to_ascii_lowercase()]),
            b'\\' | b'"' => text.extend([b'\\', key]),
            _ => text.push(key),
        }
    }
    text
}
