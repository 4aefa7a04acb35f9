//! A deterministic automaton, built only as far as the text leads.
//!
//! A state is the side last read and the instructions waiting there. Assertions need the next character too, so
//! they are settled on the way out of a state, and a transition tells whether a match ended just before it.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, DefaultHasher};
use std::rc::Rc;

use crate::program::{Inst, Pc, Program};
use crate::set::Class;
use crate::text::{self, Char, Side};

/// The offset of a state's row in the table, with flags when it is the result of a transition.
type State = u32;

const MATCHED: State = 1 << 31;
/// No match can end from here on.
const DEAD: State = 1 << 30;
const UNKNOWN: State = State::MAX;

/// Past this many bytes of states, all are forgotten.
const MEMORY: usize = 16 << 20;
/// The size of the cache of transitions on characters beyond ASCII.
const WIDE_SLOTS: usize = 2048;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Matches start where the run does.
    Anchored,
    /// Matches start anywhere.
    Floating,
    /// Likewise, in texts that are separated by this ASCII byte.
    Lines(u8),
}

pub struct Dfa {
    pub kind: Kind,
    /// Each byte's column. Bytes that the program cannot tell apart share one.
    columns: [u8; 256],
    /// The column for the end of the text, which is the last.
    end_column: usize,
    /// No character beyond ASCII can be read, so the column that they share can be filled in.
    ascii_only: bool,
    table: Vec<State>,
    /// Each state's side, followed by its instructions.
    keys: Vec<Rc<[u32]>>,
    states: HashMap<Rc<[u32]>, State, BuildHasherDefault<DefaultHasher>>,
    starts: [State; 4],
    wide: Vec<(State, Char, State)>,
    memory: usize,
    /// For each instruction, the last transition that visited it.
    visits: Vec<u32>,
    transitions: u32,
    stack: Vec<Pc>,
    key: Vec<u32>,
}

impl Dfa {
    pub fn new(program: &Program, kind: Kind) -> Box<Self> {
        let mut ascii_only = !program.has_looks && program.sets.iter().all(|set| set.is_ascii());
        // A bit for each byte that must not share the column of the one before it.
        let mut breaks = 0u128;
        let mut separate = |bits: u128| breaks |= bits ^ bits << 1;
        program.sets.iter().for_each(|set| separate(set.ascii()));
        for inst in &program.insts {
            match *inst {
                Inst::Char { c: c @ ..128, fold } => separate(1 << c | 1 << (c ^ Char::from(fold) << 5)),
                Inst::Char { .. } => ascii_only = false,
                _ => {}
            }
        }
        if program.has_looks {
            separate(Class::Word.ascii());
            separate(1 << program.alphabet.newline);
        }
        if let Kind::Lines(terminator) = kind {
            separate(1 << terminator);
        }
        let (mut columns, mut column) = ([0; 256], 0);
        let breaks = breaks.to_le_bytes();
        for byte in 1..128 {
            column += breaks[byte / 8] >> (byte % 8) & 1;
            columns[byte] = column;
        }
        columns[128..].fill(column + 1);
        Box::new(Self {
            kind,
            columns,
            end_column: usize::from(column) + 2,
            ascii_only,
            table: Vec::new(),
            keys: Vec::new(),
            states: HashMap::default(),
            starts: [UNKNOWN; 4],
            wide: Vec::new(),
            memory: 0,
            visits: vec![0; program.insts.len()],
            transitions: 0,
            stack: Vec::new(),
            key: Vec::new(),
        })
    }

    /// Where the first match to end does so, or with `longest` the last, and how far the text was read.
    #[inline]
    pub fn run(
        &mut self,
        program: &Program,
        text: &[u8],
        mut at: usize,
        longest: bool,
    ) -> (Option<usize>, usize) {
        let side = if program.has_looks { program.alphabet.before(text, at) } else { Side::Edge };
        let (mut state, mut end) = (self.start(side), None);
        loop {
            (state, at) = self.run_plain(text, state, at);
            let (next, len) = self.transition(program, state, &text[at..]);
            if next & MATCHED != 0 {
                end = Some(at);
            }
            if next & DEAD != 0 || (end.is_some() && !longest) {
                return (end, at);
            }
            (state, at) = (next & !MATCHED, at + len);
        }
    }

    /// A position in the first line, from `at` on, that has a match. The line's end counts as in it.
    pub fn run_lines(
        &mut self,
        program: &Program,
        text: &[u8],
        mut at: usize,
        terminator: u8,
    ) -> Option<usize> {
        let mut state = self.start(Side::Edge);
        loop {
            (state, at) = self.run_far(text, state, at);
            if at == text.len() && text.last().is_none_or(|last| *last == terminator) {
                return None;
            }
            let (next, len) = self.transition(program, state, &text[at..]);
            if next & MATCHED != 0 {
                return Some(at);
            }
            (state, at) = match next & DEAD {
                0 => (next, at + len),
                _ => (self.start(Side::Edge), at + memchr::memchr(terminator, &text[at..])? + 1),
            };
        }
    }

    /// Follows known transitions that have no flag.
    #[inline(always)]
    fn run_plain(&self, text: &[u8], mut state: State, mut at: usize) -> (State, usize) {
        let (table, columns) = (&self.table[..], &self.columns);
        while let Some(&byte) = text.get(at) {
            let next = table[state as usize + usize::from(columns[usize::from(byte)])];
            if next >= DEAD {
                break;
            }
            (state, at) = (next, at + 1);
        }
        (state, at)
    }

    /// As `run_plain`, but faster over text that leaves the state alone, where no step waits for the last.
    #[inline(always)]
    fn run_far(&self, text: &[u8], mut state: State, mut at: usize) -> (State, usize) {
        const IDLE: usize = 8;
        const BUSY: usize = 16;
        loop {
            let stop = text.len().min(at + BUSY);
            (state, at) = self.run_plain(&text[..stop], state, at);
            if at < stop || at == text.len() {
                return (state, at);
            }
            let row = &self.table[state as usize..];
            let change = |byte: &u8| row[usize::from(self.columns[usize::from(*byte)])] ^ state;
            let idle = |chunk: &&[u8; IDLE]| chunk.iter().fold(0, |any, byte| any | change(byte)) == 0;
            at += IDLE * text[at..].as_chunks().0.iter().take_while(idle).count();
        }
    }

    /// The transition on the first character of `rest`, or on the end of the text, and that character's length.
    #[inline(always)]
    fn transition(&mut self, program: &Program, state: State, rest: &[u8]) -> (State, usize) {
        let column = rest.first().map_or(self.end_column, |&byte| self.columns[usize::from(byte)].into());
        match self.table[state as usize + column] {
            UNKNOWN => self.learn(program, state, column, rest),
            next => (next, 1),
        }
    }

    #[inline(never)]
    fn learn(&mut self, program: &Program, mut state: State, column: usize, rest: &[u8]) -> (State, usize) {
        if self.memory > MEMORY {
            state = self.forget_all_but(state);
        }
        if self.ascii_only || rest.first().is_none_or(u8::is_ascii) {
            let next = self.compute(program, state, rest.first().copied().map(text::from_byte));
            self.table[state as usize + column] = next;
            return (next, 1);
        }
        let (c, len) = text::decode(rest, program.alphabet.utf8);
        if self.wide.is_empty() {
            self.wide.resize(WIDE_SLOTS, (UNKNOWN, 0, 0));
        }
        let slot = state.wrapping_mul(97).wrapping_add(c) as usize % WIDE_SLOTS;
        if (self.wide[slot].0, self.wide[slot].1) != (state, c) {
            self.wide[slot] = (state, c, self.compute(program, state, Some(c)));
        }
        (self.wide[slot].2, len)
    }

    fn key_of(&self, state: State) -> Rc<[u32]> {
        Rc::clone(&self.keys[state as usize / (self.end_column + 1)])
    }

    fn forget_all_but(&mut self, state: State) -> State {
        self.key = self.key_of(state).to_vec();
        self.table.clear();
        self.keys.clear();
        self.states.clear();
        self.wide.clear();
        (self.starts, self.memory) = ([UNKNOWN; 4], 0);
        self.intern()
    }

    #[inline]
    fn start(&mut self, side: Side) -> State {
        if self.starts[side as usize] == UNKNOWN {
            self.key.clear();
            self.key.extend([side as u32, 0]);
            self.starts[side as usize] = self.intern();
        }
        self.starts[side as usize]
    }

    /// The state for `self.key`.
    fn intern(&mut self) -> State {
        if let Some(&state) = self.states.get(&self.key[..]) {
            return state;
        }
        let (state, key) = (self.table.len() as State, Rc::<[u32]>::from(&self.key[..]));
        self.table.resize(self.table.len() + self.end_column + 1, UNKNOWN);
        self.memory += (self.end_column + key.len() + 16) * size_of::<u32>();
        self.keys.push(Rc::clone(&key));
        self.states.insert(key, state);
        state
    }

    fn compute(&mut self, program: &Program, state: State, read: Option<Char>) -> State {
        let ends_line = matches!(self.kind, Kind::Lines(terminator) if read == Some(terminator.into()));
        let read = read.filter(|_| !ends_line);
        let from = self.key_of(state);
        let (before, after) =
            (Side::ALL[from[0] as usize], read.map_or(Side::Edge, |c| program.alphabet.side(c)));
        self.transitions = self.transitions.checked_add(1).unwrap_or_else(|| {
            self.visits.fill(0);
            1
        });
        self.key.clear();
        self.key.push(if program.has_looks { after } else { Side::Edge } as u32);
        self.stack.extend_from_slice(&from[1..]);
        let mut flags = 0;
        while let Some(pc) = self.stack.pop() {
            if std::mem::replace(&mut self.visits[pc as usize], self.transitions) == self.transitions {
                continue;
            }
            match program.insts[pc as usize] {
                // Only the backtracker can act on a skip, so it must be asked.
                Inst::Match | Inst::Skip => flags = MATCHED,
                Inst::Look(look) if !look.holds(before, after) => {}
                _ => {
                    self.key.extend(read.and_then(|c| program.step(pc, c)));
                    self.stack.extend(program.skips(pc).into_iter().flatten());
                }
            }
        }
        if ends_line {
            return flags | self.start(Side::Edge);
        }
        if read.is_some() && self.kind != Kind::Anchored && !program.anchored {
            self.key.push(0);
        }
        if self.key.len() == 1 {
            return flags | DEAD;
        }
        self.key[1..].sort_unstable();
        flags | self.intern()
    }
}
