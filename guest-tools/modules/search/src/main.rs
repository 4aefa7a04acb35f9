//! The `search` module.

module_table::main!(search);
