//! The `extras` module.

module_table::main!(extras);
