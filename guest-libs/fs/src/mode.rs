//! File modes: changes to them as `chmod` takes them, and how `ls` shows them.

/// The bits of a mode that are not its file type.
pub const PERMISSIONS: u32 = 0o7777;
const SET_IDS: u32 = 0o6000;
const EXECUTE: u32 = 0o111;

/// An octal mode, or clauses such as `u+x,go=`.
#[derive(Clone, Debug)]
pub struct ModeChange(Vec<Step>);

#[derive(Clone, Copy, Debug, Default)]
struct Step {
    /// The bits that may change. Zero stands for all but the umask's.
    who: u32,
    operator: u8,
    bits: u32,
    /// `X`: execute, if it is a directory or anyone may already.
    search: bool,
    /// `u`, `g` or `o` after the operator, as a shift.
    copy: Option<u32>,
    /// A directory keeps its set-id bits unless they are named, or this is set.
    exact: bool,
}

fn parse_octal(digits: &[u8]) -> Option<u32> {
    let push = |mode: u32, digit: &u8| Some(mode * 8 + char::from(*digit).to_digit(8)?);
    digits.iter().try_fold(0, |mode, digit| push(mode, digit).filter(|&mode| mode <= PERMISSIONS))
}

impl ModeChange {
    /// Parses a mode; `None` if it is invalid.
    pub fn parse(text: &[u8]) -> Option<Self> {
        if text.first()?.is_ascii_digit() {
            let (bits, exact) = (parse_octal(text)?, text.len() > 4);
            return Some(Self(vec![Step {
                who: PERMISSIONS,
                operator: b'=',
                bits,
                exact,
                ..Step::default()
            }]));
        }
        let is_operator = |byte: &u8| b"+-=".contains(byte);
        let mut steps = Vec::new();
        for clause in text.split(|&byte| byte == b',') {
            let (users, actions) = clause.split_at(clause.iter().position(is_operator)?);
            let who = users.iter().try_fold(0, |who, user| match user {
                b'u' => Some(who | 0o4700),
                b'g' => Some(who | 0o2070),
                b'o' => Some(who | 0o1007),
                b'a' => Some(PERMISSIONS),
                _ => None,
            })?;
            for action in actions.chunk_by(|_, next| !is_operator(next)) {
                steps.push(Step::parse(who, action[0], &action[1..])?);
            }
        }
        Some(Self(steps))
    }

    /// The permissions that a file gets whose mode is `mode`.
    pub fn apply(&self, mode: u32, is_directory: bool, umask: u32) -> u32 {
        self.0.iter().fold(mode & PERMISSIONS, |mode, step| step.apply(mode, is_directory, umask))
    }
}

impl Step {
    fn parse(who: u32, operator: u8, letters: &[u8]) -> Option<Self> {
        let mut step = Self { who, operator, ..Self::default() };
        match letters {
            b"u" => step.copy = Some(6),
            b"g" => step.copy = Some(3),
            b"o" => step.copy = Some(0),
            [b'0'..=b'7', ..] if who == 0 => {
                step = Self { who: PERMISSIONS, bits: parse_octal(letters)?, exact: true, ..step };
            }
            _ => {
                for letter in letters {
                    match letter {
                        b'r' => step.bits |= 0o444,
                        b'w' => step.bits |= 0o222,
                        b'x' => step.bits |= EXECUTE,
                        b's' => step.bits |= SET_IDS,
                        b't' => step.bits |= 0o1000,
                        b'X' => step.search = true,
                        _ => return None,
                    }
                }
            }
        }
        Some(step)
    }

    fn apply(&self, mode: u32, is_directory: bool, umask: u32) -> u32 {
        let mut bits = self.copy.map_or(self.bits, |shift| (mode >> shift & 7) * EXECUTE);
        if self.search && (is_directory || mode & EXECUTE != 0) {
            bits |= EXECUTE;
        }
        bits &= if self.who == 0 { !umask } else { self.who };
        match self.operator {
            b'+' => mode | bits,
            b'-' => mode & !bits,
            _ => {
                let others = if self.who == 0 { 0 } else { !self.who };
                let set_ids = if is_directory && !self.exact { SET_IDS } else { 0 };
                mode & (others | set_ids) | bits
            }
        }
    }
}

/// Permissions as nine letters, such as `rwxr-sr-x`.
pub fn letters(mode: u32) -> String {
    let classes = [(6, 0o4000, ['S', 's']), (3, 0o2000, ['S', 's']), (0, 0o1000, ['T', 't'])];
    let letters = classes.into_iter().flat_map(|(shift, special, marks)| {
        let pick = |bit: u32, choices: [char; 2]| choices[usize::from(mode >> shift & bit != 0)];
        [
            pick(4, ['-', 'r']),
            pick(2, ['-', 'w']),
            pick(1, if mode & special == 0 { ['-', 'x'] } else { marks }),
        ]
    });
    letters.collect()
}

/// This process's umask.
pub fn umask() -> u32 {
    unsafe extern "C" {
        safe fn umask(mask: u32) -> u32;
    }
    let mask = umask(0);
    umask(mask);
    mask
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn changes_apply_in_order() {
        let apply =
            |text: &str, mode, dir| ModeChange::parse(text.as_bytes()).map(|c| c.apply(mode, dir, 0o22));
        assert_eq!(apply("+w", 0o444, false), Some(0o644));
        assert_eq!(apply("u+x-w,g=u,o=", 0o644, false), Some(0o550));
        assert_eq!(apply("a+X", 0o600, false), Some(0o600));
        assert_eq!(apply("755", 0o2700, true), Some(0o2755));
        assert_eq!(apply("00755", 0o2700, true), Some(0o755));
        for invalid in ["", "u", "u+q", "8", "17777", "u+x,", "u=7"] {
            assert_eq!(apply(invalid, 0, false), None, "{invalid}");
        }
        assert_eq!(letters(0o5654), "rwSr-xr-T");
    }
}
