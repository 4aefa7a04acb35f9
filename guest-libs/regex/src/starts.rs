//! Ruling out positions where no match can start, more cheaply than by trying them.

use crate::program::{Inst, Program};
use crate::text::{Char, Look, RAW};

pub struct Starts {
    /// For each byte, whether a match can start just before it.
    bytes: [bool; 256],
    at_end: bool,
    /// The set of a leading `x*` or `x+`. Where that fails, it fails all along the run that follows.
    leading_run: Option<u32>,
}

impl Starts {
    pub fn new(program: &Program) -> Box<Self> {
        let mut opening = program.insts.iter().skip_while(|inst| matches!(inst, Inst::Save(_)));
        let leading_run = match (opening.next(), opening.next()) {
            _ if !program.regular => None,
            (Some(Inst::Star { set, .. }), _) => Some(*set),
            (Some(Inst::Set(first)), Some(Inst::Star { set, .. })) if first == set => Some(*set),
            _ => None,
        };
        let mut starts = Box::new(Self { bytes: [false; 256], at_end: false, leading_run });
        let (mut seen, mut stack) = (vec![false; program.insts.len()], vec![0]);
        while let Some(pc) = stack.pop() {
            if !std::mem::replace(&mut seen[pc as usize], true)
                && starts.add(program, program.insts[pc as usize])
            {
                stack.extend(program.skips(pc).into_iter().flatten());
            }
        }
        starts
    }

    /// Notes an instruction that can come first, and says whether those that it skips to matter.
    fn add(&mut self, program: &Program, inst: Inst) -> bool {
        // Under UTF-8, a continuation byte starts no character.
        let leads = if program.alphabet.utf8 { 0xc0 } else { 0x80 };
        match inst {
            Inst::Match | Inst::Skip | Inst::Backref { .. } | Inst::Call(_) => {
                (self.bytes, self.at_end) = ([true; 256], true);
            }
            Inst::Look(look @ (Look::TextEnd | Look::LineEnd)) => {
                self.bytes[usize::from(program.alphabet.newline)] |= look == Look::LineEnd;
                self.at_end = true;
                return false;
            }
            Inst::Char { c: c @ ..128, fold } => {
                self.bytes[c as usize] = true;
                self.bytes[c as usize ^ usize::from(fold) << 5] = true;
            }
            Inst::Char { c: c @ RAW.., .. } => self.bytes[(c - RAW) as usize] = true,
            Inst::Char { .. } => self.bytes[leads..].fill(true),
            Inst::Set(set) | Inst::Star { set, .. } => {
                let set = &program.sets[set as usize];
                (0..128).for_each(|byte| self.bytes[byte] |= set.contains(byte as Char));
                if !set.is_ascii() {
                    self.bytes[leads..].fill(true);
                }
            }
            _ => {}
        }
        true
    }

    /// The first position from `at` on that is worth trying.
    #[inline]
    pub fn next(&self, text: &[u8], at: usize) -> Option<usize> {
        let found = text[at..].iter().position(|&byte| self.bytes[usize::from(byte)]);
        found.map(|offset| at + offset).or(self.at_end.then_some(text.len()))
    }

    /// Given that no match starts at `at`, a position up to which none does.
    #[inline]
    pub fn hopeless_to(&self, program: &Program, text: &[u8], at: usize) -> usize {
        let Some(set) = self.leading_run.map(|set| &program.sets[set as usize]) else { return at };
        at + text[at..].iter().take_while(|&&byte| byte.is_ascii() && set.contains(byte.into())).count()
    }
}
