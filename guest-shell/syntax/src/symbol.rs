//! Names interned as small integers, so that the interpreter indexes tables instead of hashing.

use std::cell::RefCell;
use std::fmt;

/// An interned name. Symbols are numbered densely from zero, per thread, and are never freed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Symbol(u32);

thread_local! {
    static TABLE: RefCell<Table> = const { RefCell::new(Table { names: Vec::new(), slots: Vec::new() }) };
}

impl Symbol {
    /// The symbol for `name`, made if it is new.
    pub fn intern(name: &[u8]) -> Self {
        TABLE.with_borrow_mut(|table| table.find(name).unwrap_or_else(|| table.add(Box::leak(name.into()))))
    }

    /// Like [`Self::intern`], without copying. Interning a list of distinct names before anything else
    /// numbers them in order, so that [`Self::from_index`] can name them in constants.
    pub fn intern_static(name: &'static [u8]) -> Self {
        TABLE.with_borrow_mut(|table| table.find(name).unwrap_or_else(|| table.add(name)))
    }

    /// The symbol for `name`, if it has been interned.
    pub fn lookup(name: &[u8]) -> Option<Self> {
        TABLE.with_borrow(|table| table.find(name))
    }

    /// The symbol whose [`Self::index`] is `index`.
    pub const fn from_index(index: usize) -> Self {
        Self(index as u32)
    }

    /// This symbol's number.
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// The name.
    pub fn as_bytes(self) -> &'static [u8] {
        TABLE.with_borrow(|table| table.names[self.index()])
    }
}

impl fmt::Debug for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.as_bytes().escape_ascii())
    }
}

/// An open-addressed table, at most half full, that costs four bytes a slot.
struct Table {
    names: Vec<&'static [u8]>,
    slots: Vec<u32>,
}

const VACANT: u32 = u32::MAX;

impl Table {
    fn find(&self, name: &[u8]) -> Option<Symbol> {
        if self.slots.is_empty() {
            return None;
        }
        let index = self.slots[self.slot_for(name)];
        (index != VACANT).then_some(Symbol(index))
    }

    /// The slot that holds `name`, or the vacant one where it belongs.
    fn slot_for(&self, name: &[u8]) -> usize {
        let fnv = |hash: u32, &byte: &u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
        let hash = name.iter().fold(0x811c_9dc5, fnv);
        let mask = self.slots.len() - 1;
        let mut slot = (hash ^ (hash >> 15)) as usize & mask;
        while self.slots[slot] != VACANT && self.names[self.slots[slot] as usize] != name {
            slot = (slot + 1) & mask;
        }
        slot
    }

    fn add(&mut self, name: &'static [u8]) -> Symbol {
        let index = self.names.len();
        self.names.push(name);
        let mut unplaced = index;
        if self.names.len() * 2 > self.slots.len() {
            self.slots = vec![VACANT; (self.slots.len() * 2).max(512)];
            unplaced = 0;
        }
        for index in unplaced..self.names.len() {
            let slot = self.slot_for(self.names[index]);
            self.slots[slot] = index as u32;
        }
        Symbol::from_index(index)
    }
}
