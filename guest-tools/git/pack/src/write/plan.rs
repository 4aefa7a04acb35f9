//! Deciding how each object is stored: copied from a pack, as a new delta, or whole.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::ops::Range;
use std::rc::Rc;

use git_repo::{IdMap, Object, ObjectId, Objects, Pack, Result, Row, fatal, signals};
use gix_pack::data::Entry;
use gix_pack::data::entry::Header;

use super::Packing;
use super::delta::Base;
use crate::Item;

/// The sizes of the objects for which a delta is sought.
const WORTH_A_DELTA: Range<u64> = 50..32 << 20;
/// Bytes of the objects that are compared with the next.
const WINDOW_BUDGET: u64 = 64 << 20;
/// Bytes of the new deltas that are kept until they are written. The others are made again.
const DELTA_BUDGET: usize = 32 << 20;
/// What naming a base takes.
const BASE_COST: u64 = 20;

/// An entry of an existing pack.
pub struct Stored {
    pub pack: Rc<Pack>,
    pub row: Row,
    pub entry: Entry,
    pub end: u64,
}

pub enum Form {
    Whole,
    Copied(Box<Stored>),
    Delta(Option<Vec<u8>>),
}

pub struct Plan {
    pub form: Form,
    /// The item that this one's delta builds on.
    pub base: Option<usize>,
}

pub fn read(objects: &Objects, id: ObjectId) -> Result<Object> {
    objects.stored(id)?.ok_or_else(|| fatal!("unable to read {id}"))
}

/// A plan for each of `items`.
pub fn make(packing: &Packing, objects: &Objects, items: &[Item]) -> Result<Vec<Plan>> {
    let mut plans = reuse(packing, objects, items)?;
    let heights = limit_depth(&mut plans, packing.depth);
    if packing.window > 0 && packing.depth > 0 {
        search(packing, objects, items, &mut plans, &heights)?;
    }
    Ok(plans)
}

/// Copies the whole objects that are packed already, and the deltas whose bases are wanted too.
fn reuse(packing: &Packing, objects: &Objects, items: &[Item]) -> Result<Vec<Plan>> {
    let numbers: IdMap<usize> = items.iter().enumerate().map(|(number, item)| (item.id, number)).collect();
    let (mut plans, mut tables) = (Vec::new(), Vec::<(Rc<Pack>, Vec<Row>)>::new());
    for item in items {
        // A copy is checked against its index. An entry that is damaged may have a sound twin elsewhere.
        let found =
            objects.locate(item.id)?.filter(|(pack, _)| packing.reuses_objects && pack.has_checksums());
        let Some((entry, pack, offset)) = found.and_then(|(pack, at)| Some((pack.entry(at).ok()?, pack, at)))
        else {
            plans.push(Plan { form: Form::Whole, base: None });
            continue;
        };
        let table = tables.iter().position(|(other, _)| Rc::ptr_eq(other, &pack)).unwrap_or(tables.len());
        if table == tables.len() {
            tables.push((Rc::clone(&pack), pack.rows()?));
        }
        let rows = &tables[table].1;
        let row_at = |offset| rows.binary_search_by_key(&offset, |row| row.offset).ok();
        let base = match entry.header {
            Header::OfsDelta { base_distance } => {
                row_at(offset.wrapping_sub(base_distance)).map(|row| rows[row].id)
            }
            Header::RefDelta { base_id } => Some(base_id),
            _ => None,
        };
        let base = base.and_then(|id| numbers.get(&id).copied()).filter(|_| packing.reuses_deltas);
        plans.push(match row_at(offset).filter(|_| base.is_some() || entry.header.is_base()) {
            Some(row) => {
                let end = rows.get(row + 1).map_or(pack.size().saturating_sub(20), |next| next.offset);
                Plan { form: Form::Copied(Box::new(Stored { pack, row: rows[row], entry, end })), base }
            }
            None => Plan { form: Form::Whole, base: None },
        });
    }
    Ok(plans)
}

/// Cuts the chains that are longer than `limit`, and loops. Returns the longest chain that builds on each whole object.
fn limit_depth(plans: &mut [Plan], limit: usize) -> Vec<usize> {
    // For each item: its depth, and the whole object under it.
    let mut places: Vec<Option<(usize, usize)>> = vec![None; plans.len()];
    let (mut heights, mut chain) = (vec![0; plans.len()], Vec::new());
    for start in 0..plans.len() {
        let mut next = Some(start);
        while let Some(number) = next.filter(|&number| places[number].is_none()) {
            // Meeting this again is a loop, which the depth then cuts.
            places[number] = Some((limit, number));
            chain.push(number);
            next = plans[number].base;
        }
        while let Some(number) = chain.pop() {
            let (depth, root) = match plans[number].base.and_then(|base| places[base]) {
                Some((depth, root)) if depth < limit => (depth + 1, root),
                Some(_) => {
                    plans[number] = Plan { form: Form::Whole, base: None };
                    (0, number)
                }
                None => (0, number),
            };
            places[number] = Some((depth, root));
            heights[root] = heights[root].max(depth);
        }
    }
    heights
}

/// An object that those after it are compared with.
struct Candidate {
    number: usize,
    size: u64,
    depth: usize,
    /// The pack that has it whole.
    home: Option<Rc<Pack>>,
    data: Option<Rc<Vec<u8>>>,
    base: Option<Base>,
}

impl Candidate {
    fn data(&mut self, objects: &Objects, items: &[Item]) -> Result<Rc<Vec<u8>>> {
        let data =
            self.data.take().map_or_else(|| read(objects, items[self.number].id).map(|it| it.data), Ok)?;
        Ok(Rc::clone(self.data.insert(data)))
    }
}

/// Sorts the whole objects so that similar ones are near, and tries each against the few before it.
fn search(
    packing: &Packing,
    objects: &Objects,
    items: &[Item],
    plans: &mut [Plan],
    heights: &[usize],
) -> Result<()> {
    let mut order = Vec::new();
    for (number, plan) in plans.iter().enumerate().filter(|(_, plan)| plan.base.is_none()) {
        let (size, home) = match &plan.form {
            Form::Copied(stored) => (stored.entry.decompressed_size, Some(Rc::clone(&stored.pack))),
            _ => (objects.header(items[number].id)?.map_or(0, |(_, size)| size), None),
        };
        let home = home.filter(|_| packing.reuses_deltas);
        order.extend(WORTH_A_DELTA.contains(&size).then_some((number, size, home)));
    }
    order.sort_by_key(|&(number, size, _)| (items[number].kind, items[number].likeness, Reverse(size)));

    let (mut window, mut kept) = (VecDeque::<Candidate>::new(), 0);
    for (number, size, home) in order {
        signals::check()?;
        let mut target = Candidate { number, size, depth: 0, home, data: None, base: None };
        let (room, mut best) = (packing.depth - heights[number], None::<Vec<u8>>);
        for other in
            window.iter_mut().rev().take_while(|other| items[other.number].kind == items[number].kind)
        {
            // Whoever made a pack has compared the objects in it.
            let were_compared =
                target.home.as_ref().zip(other.home.as_ref()).is_some_and(|(a, b)| Rc::ptr_eq(a, b));
            if were_compared || other.depth >= room {
                continue;
            }
            // The deeper a base is, the more it must save.
            let (beaten, its_room) = match &best {
                Some(delta) => (delta.len() as u64 - 1, room + 1 - target.depth),
                None => (size / 2 - BASE_COST, room),
            };
            let limit = beaten * (room - other.depth) as u64 / its_room as u64;
            if size.saturating_sub(other.size) >= limit || size < other.size / 32 {
                continue;
            }
            let base = other.base.take().map_or_else(|| other.data(objects, items).map(Base::new), Ok)?;
            if let Some(delta) = other.base.insert(base).delta(&target.data(objects, items)?, limit as usize)
            {
                (best, target.depth, plans[number].base) = (Some(delta), other.depth + 1, Some(other.number));
            }
        }
        if let Some(delta) = best {
            kept += delta.len().min(DELTA_BUDGET.saturating_sub(kept));
            plans[number].form = Form::Delta((kept < DELTA_BUDGET).then_some(delta));
        }
        // One at the greatest depth would only push a useful base out.
        if target.depth < packing.depth {
            window.push_back(target);
        }
        while window.len() > packing.window || window.iter().map(|it| it.size).sum::<u64>() > WINDOW_BUDGET {
            window.pop_front();
        }
    }
    Ok(())
}
