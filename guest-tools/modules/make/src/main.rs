//! The `make` module.

module_table::main!(make);
