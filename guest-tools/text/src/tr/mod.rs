//! `tr`. Like GNU's, it works on bytes.

mod set;

use std::ffi::OsString;

use command::{Args, Context, Error, Input, OsStrExt, Output, Reader, Result, quote};
use gnu_options::Options;

use set::Set;

gnu_options::options! {
    enum Opt, "[OPTION]... SET1 [SET2]",
        "Copy standard input, turning each byte of SET1 into its counterpart in SET2.\n\n\
         A set holds bytes, escapes (\\n, \\t, \\NNN), ranges (a-z), classes ([:alpha:]) and [=c=].\n\
         SET2 may hold [c*N] for N copies of c, and [c*] for as many as make it as long as SET1.";
    Complement "-c, -C, --complement" "use all the bytes that are not in SET1";
    Delete "-d, --delete" "drop the bytes of SET1";
    Squeeze "-s, --squeeze-repeats" "print one byte for a run of it, if it is in the last set given";
    Truncate "-t, --truncate-set1" "ignore the part of SET1 beyond the length of SET2";
}

/// Every turn of a loop checks for preemption, so the hottest loops take this many bytes a turn.
const GROUP: usize = 16;

#[derive(Default)]
struct Flags {
    complement: bool,
    delete: bool,
    squeeze: bool,
    truncate: bool,
}

/// What becomes of each byte.
struct Tables {
    map: [u8; 256],
    delete: [bool; 256],
    squeeze: [bool; 256],
}

/// Translates, deletes or squeezes bytes.
pub fn tr(args: Args) -> Result<u8> {
    let (mut parser, mut flags) = (Opt::parser(args).stop_at_operand(), Flags::default());
    while let Some(option) = parser.next_option()? {
        match option {
            Opt::Complement => flags.complement = true,
            Opt::Delete => flags.delete = true,
            Opt::Squeeze => flags.squeeze = true,
            Opt::Truncate => flags.truncate = true,
        }
    }
    let sets = parser.operands();
    flags.check_operands(&sets)?;
    let tables = Tables::new(&flags, &sets).map_err(Error::new)?;
    let (mut reader, mut out) = (Reader::new(Input::stdin()), Output::stdout());
    let (mut converted, mut previous) = (Vec::new(), None);
    while let Some(chunk) = reader.chunk().context(|| "read error")? {
        converted.resize(converted.len().max(chunk.len()), 0);
        let room = &mut converted[..chunk.len()];
        let len = match flags {
            Flags { squeeze: true, .. } => tables.convert(chunk, room, &mut previous),
            Flags { delete: true, .. } => tables.delete(chunk, room),
            _ => tables.translate(chunk, room),
        };
        out.put(&room[..len])?;
    }
    Ok(0)
}

impl Flags {
    fn check_operands(&self, sets: &[OsString]) -> Result<()> {
        let explained =
            |fault: &str, set, why: &str| Err(Error::usage(format!("{fault} {}\n{why}", quote::text(set))));
        match (sets, self.delete, self.squeeze) {
            ([set], false, false) => {
                explained("missing operand after", set, "Two strings must be given when translating.")
            }
            ([set], true, true) => {
                let why = "Two strings must be given when both deleting and squeezing repeats.";
                explained("missing operand after", set, why)
            }
            ([_, extra], true, false) => {
                let why = "Only one string may be given when deleting without squeezing repeats.";
                explained("extra operand", extra, why)
            }
            _ => gnu_options::expect_operands(sets, 1, 2),
        }
    }
}

fn members(bytes: &[u8]) -> [bool; 256] {
    let mut members = [false; 256];
    bytes.iter().for_each(|&byte| members[usize::from(byte)] = true);
    members
}

impl Tables {
    fn new(flags: &Flags, sets: &[OsString]) -> std::result::Result<Self, String> {
        let first = Set::parse(sets[0].as_bytes())?;
        let second = sets.get(1).map(|set| Set::parse(set.as_bytes())).transpose()?;
        if first.open_repeats() > 0 {
            return Err("the [c*] repeat construct may not appear in string1".into());
        }
        let mut from = first.bytes(0);
        if flags.complement {
            let listed = members(&from);
            from = (0..=255).filter(|&byte| !listed[usize::from(byte)]).collect();
        }
        let to = second.as_ref().map(|set| set.bytes(from.len()));
        let mut tables = Self {
            map: std::array::from_fn(|byte| byte as u8),
            delete: members(if flags.delete { &from } else { &[] }),
            squeeze: members(to.as_ref().unwrap_or(&from)),
        };
        let Some((second, to)) = second.zip(to).filter(|_| !flags.delete) else { return Ok(tables) };
        let is_aligned = |offset: &usize| *offset > from.len() || first.case_offsets().contains(offset);
        if second.open_repeats() > 1 {
            return Err("only one [c*] repeat construct may appear in string2".into());
        } else if second.has_caseless_class() {
            let classes = "the only character classes that may appear in\nstring2 are 'upper' and 'lower'";
            return Err(format!("when translating, {classes}"));
        } else if !flags.complement && !second.case_offsets().iter().all(is_aligned) {
            return Err("misaligned [:upper:] and/or [:lower:] construct".into());
        } else if to.is_empty() && !from.is_empty() && !flags.truncate {
            return Err("when not truncating set1, string2 must be non-empty".into());
        } else if from.len() > to.len() && !flags.truncate && second.ends_with_class() {
            let rule = "the latter string must not end with a character class";
            return Err(format!("when translating with string1 longer than string2,\n{rule}"));
        } else if flags.complement && first.has_class() && to.iter().any(|byte| *byte != to[0]) {
            let rule = "string2 must map all characters in the domain to one";
            return Err(format!("when translating with complemented character classes,\n{rule}"));
        }
        let padding = to.last().filter(|_| !flags.truncate).into_iter().cycle();
        from.iter().zip(to.iter().chain(padding)).for_each(|(&from, &to)| tables.map[usize::from(from)] = to);
        Ok(tables)
    }

    fn translate(&self, bytes: &[u8], room: &mut [u8]) -> usize {
        let map = |byte: u8| self.map[usize::from(byte)];
        let ((groups, rest), (slots, last_slots)) =
            (bytes.as_chunks::<GROUP>(), room.as_chunks_mut::<GROUP>());
        for (slots, group) in slots.iter_mut().zip(groups) {
            slots.iter_mut().zip(group).for_each(|(slot, &byte)| *slot = map(byte));
        }
        last_slots.iter_mut().zip(rest).for_each(|(slot, &byte)| *slot = map(byte));
        bytes.len()
    }

    // This and `convert` store every byte and advance past the kept ones, since a branch would mispredict.
    fn delete(&self, bytes: &[u8], room: &mut [u8]) -> usize {
        let keep = |bytes: &[u8], room: &mut [u8]| {
            bytes.iter().fold(0, |len, &byte| {
                room[len] = byte;
                len + usize::from(!self.delete[usize::from(byte)])
            })
        };
        let (groups, rest) = bytes.as_chunks::<GROUP>();
        let len = groups.iter().fold(0, |len, group| len + keep(group, &mut room[len..][..GROUP]));
        len + keep(rest, &mut room[len..])
    }

    fn convert(&self, bytes: &[u8], room: &mut [u8], previous: &mut Option<u8>) -> usize {
        bytes.iter().filter(|&&byte| !self.delete[usize::from(byte)]).fold(0, |len, &byte| {
            let byte = self.map[usize::from(byte)];
            room[len] = byte;
            len + usize::from((previous.replace(byte) != Some(byte)) | !self.squeeze[usize::from(byte)])
        })
    }
}
