//! `SYMTAB`, `FUNCTAB` and `PROCINFO["identifiers"]`.

use super::variables::Location;
use super::{Interpreter, Run, Stop};
use crate::array::Array;
use crate::syntax::tree::{Builtin, Expr, Place, Special, Table};
use crate::text::Text;
use crate::value::Value;

impl Interpreter<'_> {
    /// What a table holds now.
    #[cold]
    pub(super) fn table(&mut self, table: Table) -> Array {
        let (array, program) = (Array::default(), self.program);
        if table == Table::Variables {
            for (slot, name) in program.globals.iter().enumerate() {
                array.set(&name[..], self.load(&location(slot)));
            }
        } else {
            let defined = program.functions.iter().filter(|function| function.body.is_some());
            let names = defined
                .map(|function| &function.name[..])
                .chain(Builtin::ALL.iter().map(|(_, facts)| facts.0));
            names.for_each(|name| array.set(name, name.into()));
        }
        array
    }

    /// What each name is known to be before the program runs.
    #[cold]
    pub(super) fn identifiers(&self) -> Array {
        let (array, program) = (Array::default(), self.program);
        for (slot, name) in program.globals.iter().enumerate() {
            let kind = match Special::ALL.get(slot) {
                Some((Special::Arguments | Special::Environment | Special::ProcessInfo, _)) => "array",
                Some(_) => "scalar",
                None => "untyped",
            };
            array.set(&name[..], kind.into());
        }
        [Table::Variables, Table::Functions].iter().for_each(|table| array.set(table.name(), "array".into()));
        Builtin::ALL.iter().for_each(|(_, facts)| array.set(facts.0, "builtin".into()));
        program.functions.iter().for_each(|function| array.set(&function.name[..], "user".into()));
        array
    }

    #[cold]
    pub(super) fn read_entry(&mut self, table: Table, subscripts: &[Expr]) -> Run<Value> {
        let key = self.key(subscripts)?;
        let found = match table {
            Table::Variables => self.global_named(&key.text()).map(|slot| self.load(&location(slot))),
            Table::Functions => self.table(table).get(&key),
        };
        let (table, key) = (table.name(), key.text());
        found.ok_or_else(|| {
            self.fatal(format_args!("reference to uninitialized element `{table}[\"{key}\"] is not allowed'"))
        })
    }

    /// The variable that an entry stands for.
    #[cold]
    pub(super) fn locate_entry(&mut self, table: Table, subscripts: &[Expr]) -> Run<Location> {
        if table == Table::Functions {
            return Err(self.fatal("cannot assign to elements of FUNCTAB"));
        }
        let name = self.key(subscripts)?.text();
        let slot = self
            .global_named(&name)
            .ok_or_else(|| self.fatal("cannot assign to arbitrary elements of SYMTAB"))?;
        Ok(location(slot))
    }

    #[cold]
    pub(super) fn refuse_delete(&self, table: Table) -> Stop {
        self.fatal(format_args!("`delete' is not allowed with {}", table.name()))
    }

    pub(super) fn global_named(&self, name: &Text) -> Option<usize> {
        let name = name.strip_prefix(b"awk::").unwrap_or(name);
        self.program.globals.iter().position(|global| global.as_bytes() == name)
    }
}

fn location(slot: usize) -> Location {
    if let Place::Special(special) = Place::global(slot) {
        Location::Special(special)
    } else {
        Location::Slot(slot)
    }
}
