//! The `editors` module.

module_table::main!(editors);
