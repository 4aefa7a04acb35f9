//! The `awk` module.

module_table::main!(awk);
