//! Making the objects of a scanned pack, each base before its deltas, so that every delta is applied once.

use std::path::Path;
use std::rc::Rc;

use git_repo::{
    Context, IdMap, NULL_ID, Object, ObjectId, Objects, Paged, Result, Row, apply_delta, fatal, hash, signals,
};
use gix_pack::data::entry::Header;
use gix_zlib::Decompress;
use gix_zlib::stream::inflate;

use super::{Scan, Scanned};
use crate::write::whole;

/// Bytes of the pack's pages.
const PAGE_BUDGET: u64 = 8 << 20;
/// Bytes of the bases whose other deltas are still to come. The rest are made again.
const BASE_BUDGET: usize = 64 << 20;

/// Is shown each object of a pack.
pub type Visitor<'a> = &'a mut dyn FnMut(ObjectId, &Object) -> Result<()>;

struct Resolver<'a> {
    entries: &'a mut Vec<Scanned>,
    file: Paged,
    inflater: Decompress,
    lender: Option<&'a Objects>,
    /// The deltas on each entry that find it by offset.
    by_offset: Vec<Vec<u32>>,
    /// The deltas that wait for an object with this name.
    by_name: IdMap<Vec<u32>>,
}

/// A base, and its deltas that are still to be applied.
struct Frame {
    number: usize,
    data: Option<Rc<Vec<u8>>>,
    deltas: Vec<u32>,
}

impl Scan {
    /// Names the deltas of the pack, which is in the file `path`. A thin pack's missing bases come from `lender`.
    /// With a `visitor`, all objects are made and not just those that naming needs.
    pub fn resolve(
        &mut self,
        path: &Path,
        lender: Option<&Objects>,
        mut visitor: Option<Visitor>,
    ) -> Result<()> {
        self.entries.retain(|entry| entry.data_offset.is_some());
        let count = self.entries.len();
        let (mut by_offset, mut by_name, mut named) =
            (vec![Vec::new(); count], IdMap::<Vec<_>>::default(), Vec::new());
        for (number, entry) in self.entries.iter().enumerate() {
            match entry.header {
                Header::OfsDelta { base_distance } => {
                    let offset = entry.row.offset.wrapping_sub(base_distance);
                    let base = self.entries[..number].binary_search_by_key(&offset, |base| base.row.offset);
                    let base = base.map_err(|_| {
                        fatal!("pack has a delta with no base at offset {}", entry.row.offset)
                    })?;
                    by_offset[base].push(number as u32);
                }
                Header::RefDelta { base_id } => {
                    by_name.entry(base_id).or_default().push(number as u32);
                    named.push(base_id);
                }
                _ => {}
            }
        }
        let (file, inflater) = (Paged::new(path.into(), PAGE_BUDGET), Decompress::new());
        let mut resolver =
            Resolver { entries: &mut self.entries, file, inflater, lender, by_offset, by_name };
        for number in 0..count {
            if resolver.entries[number].header.is_base() {
                resolver.descend(number, &mut visitor)?;
            }
        }
        for id in named {
            if let Some(lender) = lender.filter(|_| resolver.by_name.contains_key(&id))
                && let Some((kind, size)) = lender.header(id)?
            {
                let row = Row { offset: 0, id, crc: 0 };
                resolver.entries.push(Scanned {
                    row,
                    kind,
                    size,
                    base: None,
                    header: whole(kind),
                    data_offset: None,
                });
                resolver.descend(resolver.entries.len() - 1, &mut visitor)?;
            }
        }
        match self.entries.iter().filter(|entry| entry.row.id == NULL_ID).count() {
            0 => Ok(()),
            1 => Err(fatal!("pack has 1 unresolved delta")),
            count => Err(fatal!("pack has {count} unresolved deltas")),
        }
    }
}

impl Resolver<'_> {
    fn deltas_on(&mut self, number: usize) -> Vec<u32> {
        let mut deltas = self.by_offset.get_mut(number).map(std::mem::take).unwrap_or_default();
        deltas.extend(self.by_name.remove(&self.entries[number].row.id).unwrap_or_default());
        // Those with no deltas of their own are taken first, so that the base can go before a long chain starts.
        deltas.sort_by_key(|&delta| self.by_offset[delta as usize].is_empty());
        deltas
    }

    /// What the entry stores: an object, or a delta.
    fn inflate(&mut self, number: usize) -> Result<Rc<Vec<u8>>> {
        let Scanned { row, size, data_offset, .. } = self.entries[number];
        let Some(offset) = data_offset else {
            let lent = self.lender.map(|lender| lender.stored(row.id)).transpose()?.flatten();
            return lent.map(|object| object.data).ok_or_else(|| fatal!("unable to read {}", row.id));
        };
        let mut data = Vec::new();
        let length = usize::try_from(size).ok().filter(|&length| data.try_reserve_exact(length).is_ok());
        data.resize(length.ok_or_else(|| fatal!("out of memory for an object of {size} bytes"))?, 0);
        self.inflater.reset();
        if size > 0 {
            inflate::read(&mut self.file.reader(offset), &mut self.inflater, &mut data)?;
        }
        Ok(data.into())
    }

    fn apply(&mut self, base: &[u8], number: usize) -> Result<Rc<Vec<u8>>> {
        let data = apply_delta(base, &self.inflate(number)?).map(Rc::new);
        data.context(|| format!("pack has bad object at offset {}", self.entries[number].row.offset))
    }

    /// Makes a resolved entry's object from the start of its chain.
    fn remake(&mut self, number: usize) -> Result<Rc<Vec<u8>>> {
        let mut chain: Vec<_> =
            std::iter::successors(Some(number), |&number| self.entries[number].base).collect();
        let whole = self.inflate(chain.pop().unwrap_or(number))?;
        chain.into_iter().rev().try_fold(whole, |base, delta| self.apply(&base, delta))
    }

    /// Resolves all that builds on the whole object `root`.
    fn descend(&mut self, root: usize, visitor: &mut Option<Visitor>) -> Result<()> {
        let (kind, mut held) = (self.entries[root].kind, 0);
        let mut stack = vec![Frame { number: root, data: None, deltas: self.deltas_on(root) }];
        if let Some(visit) = visitor.as_mut().filter(|_| self.entries[root].data_offset.is_some()) {
            let data = self.inflate(root)?;
            visit(self.entries[root].row.id, &Object { kind, data: Rc::clone(&data) })?;
            (held, stack[0].data) = (data.len(), Some(data));
        }
        while let Some(mut frame) = stack.pop() {
            held -= frame.data.as_ref().map_or(0, |data| data.len());
            let Some(number) = frame.deltas.pop().map(|number| number as usize) else { continue };
            signals::check()?;
            let base = frame.data.take().map_or_else(|| self.remake(frame.number), Ok)?;
            let object = Object { kind, data: self.apply(&base, number)? };
            let entry = &mut self.entries[number];
            if entry.row.id == NULL_ID {
                (entry.row.id, entry.kind, entry.base) =
                    (hash(kind, &object.data)?, kind, Some(frame.number));
            }
            visitor.iter_mut().try_for_each(|visit| visit(entry.row.id, &object))?;
            let next = Frame { number, data: None, deltas: self.deltas_on(number) };
            for (frame, data) in [(frame, base), (next, object.data)] {
                if !frame.deltas.is_empty() {
                    held += data.len();
                    stack.push(Frame { data: Some(data), ..frame });
                }
            }
            let mut earlier = stack.iter_mut().rev().skip(1).rev();
            while held > BASE_BUDGET
                && let Some(frame) = earlier.next()
            {
                held -= frame.data.take().map_or(0, |data| data.len());
            }
        }
        Ok(())
    }
}
