//! A pattern as instructions for a nondeterministic machine that reads characters.

use crate::set::Set;
use crate::text::{Alphabet, Char, Look};
use crate::tree::{Node, UNBOUNDED};
use crate::{Error, Options};

const MAX_INSTRUCTIONS: usize = 4_000_000;

/// The index of an instruction.
pub type Pc = u32;

/// An instruction goes on to the next one unless it names another.
#[derive(Clone, Copy, Debug)]
pub enum Inst {
    Char {
        c: Char,
        fold: bool,
    },
    Set(u32),
    /// As many members of a set as possible. `then` is an ASCII byte that must follow, if one is known.
    Star {
        set: u32,
        then: Option<u8>,
    },
    Look(Look),
    /// Tries the first, then the second.
    Split(Pc, Pc),
    Jump(Pc),
    /// Records the position in a slot.
    Save(u32),
    /// Ends a group whose start is in the slot `opened`. Until then, a back-reference sees its last match.
    Close {
        group: u32,
        opened: u32,
    },
    /// Ends a turn of a loop that began at the position in `slot`. An empty turn fails, or goes to `exit`.
    Progress {
        slot: u32,
        exit: Option<Pc>,
    },
    Backref {
        group: u32,
        fold: bool,
    },
    IsSet(u32),
    SearchStart,
    Skip,
    /// Runs what follows up to its `Return`, keeps the first result, and goes on at `next`.
    Atomic {
        next: Pc,
    },
    /// Likewise, but consumes nothing. `behind` bounds how many characters back it may start.
    Around {
        next: Pc,
        negated: bool,
        behind: Option<(u16, u16)>,
    },
    /// Runs a copy of a group, as `Atomic` does, and then forgets the groups that it set.
    Call(Pc),
    Return,
    Match,
}

pub struct Program {
    pub insts: Vec<Inst>,
    pub sets: Vec<Set>,
    pub alphabet: Alphabet,
    /// Two for each group, from group 0, and then the machine's own.
    pub slots: u32,
    /// Whether a finite automaton matches exactly what it does, rather than more.
    pub regular: bool,
    /// Whether a match can start only at the start of the text.
    pub anchored: bool,
    pub has_looks: bool,
    pub prefers_longest: bool,
}

impl Program {
    pub fn compile(root: &Node, groups: u32, options: Options) -> Result<Self, Error> {
        let prefers_longest = options.prefers_longest();
        let newline = options.multi_line.unwrap_or(b'\n');
        let mut program = Self {
            insts: Vec::with_capacity(root.sequence().len() + 4),
            sets: Vec::new(),
            alphabet: Alphabet { utf8: options.utf8, unicode_words: prefers_longest, newline },
            slots: (groups + 1) * 2,
            regular: true,
            anchored: root.is_anchored(),
            has_looks: false,
            prefers_longest,
        };
        program.emit(root)?;
        program.push(Inst::Match);
        program.link_calls(root)?;
        program.note_followers();
        Ok(program)
    }

    fn here(&self) -> Pc {
        self.insts.len() as Pc
    }

    fn push(&mut self, inst: Inst) -> usize {
        self.insts.push(inst);
        self.insts.len() - 1
    }

    /// Reserves an instruction that is written once its target is known.
    fn hole(&mut self) -> usize {
        self.push(Inst::Match)
    }

    fn new_slot(&mut self) -> u32 {
        self.slots += 1;
        self.slots - 1
    }

    fn intern(&mut self, set: &Set) -> u32 {
        if self.sets.last() != Some(set) {
            self.sets.push(set.clone());
        }
        self.sets.len() as u32 - 1
    }

    fn emit(&mut self, node: &Node) -> Result<(), Error> {
        if self.insts.len() > MAX_INSTRUCTIONS {
            return Err(Error::TOO_BIG);
        }
        let inst = match *node {
            Node::Char { c, fold } => Inst::Char { c, fold },
            Node::Set(ref set) => Inst::Set(self.intern(set)),
            Node::Look(look) => Inst::Look(look),
            Node::Concat(ref nodes) => return nodes.iter().try_for_each(|node| self.emit(node)),
            Node::Alternate(ref nodes) => return self.emit_alternation(nodes),
            Node::Repeat { ref node, min, max, greedy } => return self.emit_repeat(node, min, max, greedy),
            Node::Group(group, ref node) => {
                let opened = self.new_slot();
                self.push(Inst::Save(opened));
                self.emit(node)?;
                Inst::Close { group, opened }
            }
            Node::Atomic(ref node) => return self.emit_nested(node, &|next| Inst::Atomic { next }),
            Node::Around { behind, negated, ref node } => {
                let behind = behind.then(|| node.width()).map(|(min, max)| (min as u16, max as u16));
                return self.emit_nested(node, &|next| Inst::Around { next, negated, behind });
            }
            Node::Backref { group, fold } => Inst::Backref { group, fold },
            Node::Keep => Inst::Save(0),
            Node::Skip => Inst::Skip,
            Node::SearchStart => Inst::SearchStart,
            Node::Call(group) => Inst::Call(group),
            Node::IsSet(group) => Inst::IsSet(group),
        };
        self.has_looks |= matches!(inst, Inst::Look(_));
        self.regular &= matches!(
            inst,
            Inst::Char { .. } | Inst::Set(_) | Inst::Look(_) | Inst::Close { .. } | Inst::Save(_)
        );
        self.push(inst);
        Ok(())
    }

    fn emit_nested(&mut self, node: &Node, opener: &dyn Fn(Pc) -> Inst) -> Result<(), Error> {
        self.regular = false;
        let hole = self.hole();
        self.emit(node)?;
        self.push(Inst::Return);
        self.insts[hole] = opener(self.here());
        Ok(())
    }

    fn emit_alternation(&mut self, nodes: &[Node]) -> Result<(), Error> {
        let Some((last, others)) = nodes.split_last() else { return Ok(()) };
        let mut exits = Vec::new();
        for node in others {
            let split = self.hole();
            self.emit(node)?;
            exits.push(self.hole());
            self.insts[split] = Inst::Split(split as Pc + 1, self.here());
        }
        self.emit(last)?;
        for exit in exits {
            self.insts[exit] = Inst::Jump(self.here());
        }
        Ok(())
    }

    fn emit_repeat(&mut self, node: &Node, min: u32, max: u32, greedy: bool) -> Result<(), Error> {
        let choose =
            |more: Pc, done: Pc| if greedy { Inst::Split(more, done) } else { Inst::Split(done, more) };
        let (least, most) = node.width();
        let (min, max) = if most == 0 { (min.min(1), max.min(1)) } else { (min, max) };
        // POSIX lets only a first turn be empty, so that one is written out.
        let written_out = if max == UNBOUNDED { min.max((least == 0).into()) } else { max };
        let mut optional = Vec::new();
        for turn in 0..written_out {
            optional.extend((turn >= min).then(|| self.hole()));
            let must_progress = self.prefers_longest && least == 0 && turn >= min.max(1);
            let slot = must_progress.then(|| self.new_slot());
            self.insts.extend(slot.map(Inst::Save));
            self.emit(node)?;
            self.insts.extend(slot.map(|slot| Inst::Progress { slot, exit: None }));
        }
        if max == UNBOUNDED {
            if let Some(set) = single_set(node).filter(|_| greedy) {
                let set = self.intern(&set);
                self.push(Inst::Star { set, then: None });
            } else {
                optional.push(self.emit_loop(node, least == 0)?);
            }
        }
        for split in optional {
            self.insts[split] = choose(split as Pc + 1, self.here());
        }
        Ok(())
    }

    /// Emits a loop, and returns the hole for its choice between another turn and leaving.
    fn emit_loop(&mut self, node: &Node, may_be_empty: bool) -> Result<usize, Error> {
        let head = self.hole();
        let slot = may_be_empty.then(|| self.new_slot());
        self.insts.extend(slot.map(Inst::Save));
        self.emit(node)?;
        let exit = (!self.prefers_longest).then_some(self.here() + 2);
        self.insts.extend(slot.map(|slot| Inst::Progress { slot, exit }));
        self.push(Inst::Jump(head as Pc));
        Ok(head)
    }

    /// Appends a copy of each group that is called, and turns the calls' group numbers into addresses.
    fn link_calls(&mut self, root: &Node) -> Result<(), Error> {
        let mut entries = Vec::new();
        let mut pc = 0;
        while let Some(&inst) = self.insts.get(pc) {
            if let Inst::Call(group) = inst {
                let known = entries.iter().find(|(known, _)| *known == group).map(|(_, entry)| *entry);
                self.insts[pc] = Inst::Call(known.unwrap_or(self.here()));
                if known.is_none() {
                    entries.push((group, self.here()));
                    self.emit(root.find_group(group).unwrap_or(root))?;
                    self.push(Inst::Return);
                }
            }
            pc += 1;
        }
        Ok(())
    }

    fn note_followers(&mut self) {
        let mut follower = None;
        for inst in self.insts.iter_mut().rev() {
            match inst {
                Inst::Save(_) | Inst::Close { .. } => {}
                Inst::Char { c: c @ ..128, fold: false } => follower = Some(*c as u8),
                Inst::Star { then, .. } => *then = follower.take(),
                _ => follower = None,
            }
        }
    }

    /// Whether the instruction at `pc` reads `c`, and if so which one is next. A back-reference or a call is
    /// taken to read anything.
    pub fn step(&self, pc: Pc, read: Char) -> Option<Pc> {
        match self.insts[pc as usize] {
            Inst::Char { c, fold } => (read | Char::from(fold) << 5 == c).then_some(pc + 1),
            Inst::Set(set) => self.sets[set as usize].contains(read).then_some(pc + 1),
            Inst::Star { set, .. } => self.sets[set as usize].contains(read).then_some(pc),
            Inst::Backref { .. } | Inst::Call(_) => Some(pc),
            _ => None,
        }
    }

    /// The instructions that `pc` may reach without reading, if its assertion holds.
    pub fn skips(&self, pc: Pc) -> [Option<Pc>; 2] {
        match self.insts[pc as usize] {
            Inst::Char { .. } | Inst::Set(_) | Inst::Match => [None, None],
            Inst::Split(first, second) => [Some(first), Some(second)],
            Inst::Jump(next) | Inst::Around { next, .. } => [Some(next), None],
            _ => [Some(pc + 1), None],
        }
    }
}

/// The set that `node` reads one member of, if that is all it does.
fn single_set(node: &Node) -> Option<Set> {
    match *node {
        Node::Set(ref set) => Some(Set::clone(set)),
        Node::Char { c: c @ ..128, fold } => Some(Set::of_ascii(1 << c | 1 << (c ^ Char::from(fold) << 5))),
        _ => None,
    }
}
