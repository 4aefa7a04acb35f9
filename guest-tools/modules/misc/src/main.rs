//! The `misc` module.

module_table::main!(misc);
