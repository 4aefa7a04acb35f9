//! `--color-moved`: finding the lines that a patch removes in one place and adds in another.

use std::collections::HashMap;

use git_repo::{ByteSlice, Error, Result, config};

use crate::text::{Kind, chomp, is_blank, trim_end};

/// A block with fewer letters and digits than this may be the same by chance.
const LEAST_BLOCK: usize = 20;

/// How moved lines are coloured.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum MoveStyle {
    #[default]
    Off,
    /// Each line by itself.
    Plain,
    Blocks,
    /// Blocks that touch take turns between two colours.
    Zebra,
    /// The same, and only the lines where they touch are bright.
    DimmedZebra,
}

impl MoveStyle {
    pub fn parse(name: &[u8]) -> Result<Self> {
        Ok(match (name, config::parse_bool(name)) {
            (_, Some(false)) => Self::Off,
            (b"default" | b"zebra", _) | (_, Some(true)) => Self::Zebra,
            (b"plain", _) => Self::Plain,
            (b"blocks", _) => Self::Blocks,
            (b"dimmed-zebra" | b"dimmed_zebra", _) => Self::DimmedZebra,
            _ => {
                let names = "'no', 'default', 'blocks', 'zebra', 'dimmed-zebra', 'plain'";
                return Err(Error::usage(format_args!("color moved setting must be one of {names}")));
            }
        })
    }
}

/// The white space in which a moved line may differ.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub enum Leeway {
    #[default]
    Nothing,
    Trailing,
    Amount,
    All,
    /// The indentation, if that changes alike for a whole block.
    Indentation,
}

impl Leeway {
    pub fn parse(list: &[u8]) -> Result<Self> {
        let mut chosen = Self::Nothing;
        for word in list.split_str(",").map(<[u8]>::trim_ascii) {
            let next = match word {
                b"no" => Self::Nothing,
                b"ignore-space-at-eol" => Self::Trailing,
                b"ignore-space-change" => Self::Amount,
                b"ignore-all-space" => Self::All,
                b"allow-indentation-change" => Self::Indentation,
                _ => {
                    return Err(Error::usage(format_args!(
                        "unknown color-moved-ws mode '{}', possible values are 'ignore-space-change', 'ignore-space-at-eol', 'ignore-all-space', 'allow-indentation-change'",
                        word.as_bstr()
                    )));
                }
            };
            if next != chosen
                && [next, chosen].contains(&Self::Indentation)
                && ![next, chosen].contains(&Self::Nothing)
            {
                return Err(Error::usage(
                    "color-moved-ws: allow-indentation-change cannot be combined with other whitespace modes",
                ));
            }
            if next == Self::Nothing || next > chosen {
                chosen = next;
            }
        }
        Ok(chosen)
    }

    /// What must be the same in `line` after a move.
    fn essence(self, line: &[u8]) -> Vec<u8> {
        let words = || line.fields_with(|it| it.is_ascii_whitespace()).collect::<Vec<_>>();
        match self {
            Self::Nothing => chomp(line).into(),
            Self::Trailing => trim_end(line).into(),
            Self::Amount if !is_blank(line) && line[0].is_ascii_whitespace() => {
                [b" ", &words().join(&b' ')[..]].concat()
            }
            Self::Amount => words().join(&b' '),
            Self::All => words().concat(),
            Self::Indentation => {
                chomp(line).trim_start_with(|it| it.is_ascii_whitespace() || it == '\x0b').into()
            }
        }
    }
}

/// How a moved line is shown, as an index among the four colours for its side.
pub type Shade = usize;
const ALTERNATE: Shade = 1;
const DIMMED: Shade = 2;

struct Line {
    kind: Kind,
    essence: Vec<u8>,
    /// In columns. A blank line has none.
    indentation: Option<isize>,
}

/// The lines of a whole patch. It is written twice: first to gather them, and then in their colours.
#[derive(Default)]
pub struct Moves {
    pub leeway: Leeway,
    lines: Vec<Line>,
    is_gathering: bool,
    shades: std::vec::IntoIter<Option<Shade>>,
}

impl Moves {
    pub fn gathering(leeway: Leeway) -> Self {
        Self { leeway, is_gathering: true, ..Self::default() }
    }

    /// Meets the next line, and gives its shade if it is known to have moved. A hunk's header counts as context.
    pub fn meet(&mut self, kind: Kind, line: &[u8], tab_width: usize) -> Option<Shade> {
        if self.is_gathering {
            let start = &line[..line.iter().take_while(|byte| b" \t".contains(byte)).count()];
            let indentation =
                (!is_blank(line)).then(|| linediff::expand_tabs(start, tab_width).len() as isize);
            self.lines.push(Line { kind, essence: self.leeway.essence(line), indentation });
        }
        self.shades.next()?
    }

    /// Works out the shades of the lines that have been met.
    pub fn settle(&mut self, style: MoveStyle) {
        let lines = std::mem::take(&mut self.lines);
        let mut places: HashMap<(bool, &[u8]), Vec<usize>> = HashMap::new();
        for (at, line) in lines.iter().enumerate().filter(|(_, line)| line.kind != Kind::Context) {
            places.entry((line.kind == Kind::Added, &line.essence)).or_default().push(at);
        }
        let (mut shades, mut at) = (vec![None; lines.len()], 0);
        while let Some(line) = lines.get(at) {
            let twins = places
                .get(&(line.kind == Kind::Removed, &line.essence[..]))
                .filter(|_| line.kind != Kind::Context);
            let lengths =
                twins.into_iter().flatten().map(|&twin| self.shared_length(&lines[at..], &lines[twin..]));
            let length =
                if style == MoveStyle::Plain { twins.is_some().into() } else { lengths.max().unwrap_or(0) };
            let letters = lines[at..][..length]
                .iter()
                .flat_map(|line| &line.essence)
                .filter(|it| it.is_ascii_alphanumeric());
            if length == 0 || style != MoveStyle::Plain && letters.count() < LEAST_BLOCK {
                at += 1;
                continue;
            }
            let touches_plain = at > 0 && lines[at - 1].kind == line.kind && shades[at - 1] == Some(0);
            let alternates = touches_plain && matches!(style, MoveStyle::Zebra | MoveStyle::DimmedZebra);
            shades[at..][..length].fill(Some(if alternates { ALTERNATE } else { 0 }));
            at += length;
        }
        if style == MoveStyle::DimmedZebra {
            let bright = shades.clone();
            for (at, shade) in shades.iter_mut().enumerate() {
                let neighbours = &bright[at.saturating_sub(1)..bright.len().min(at + 2)];
                let is_at_border = neighbours.iter().any(|other| other.is_some() && *other != bright[at]);
                *shade = shade.map(|shade| if is_at_border { shade } else { shade | DIMMED });
            }
        }
        (self.shades, self.is_gathering) = (shades.into_iter(), false);
    }

    /// How many lines from the starts of `here` and `there` belong to one move.
    fn shared_length(&self, here: &[Line], there: &[Line]) -> usize {
        let mut shift = None;
        let belongs = |(a, b): &(&Line, &Line)| {
            let change = a
                .indentation
                .zip(b.indentation)
                .map(|(a, b)| a - b)
                .filter(|_| self.leeway == Leeway::Indentation);
            (a.kind, b.kind) == (here[0].kind, there[0].kind)
                && a.essence == b.essence
                && change.is_none_or(|change| *shift.get_or_insert(change) == change)
        };
        here.iter().zip(there).take_while(belongs).count()
    }
}
