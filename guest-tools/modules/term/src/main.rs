//! The `term` module.

module_table::main!(term);
