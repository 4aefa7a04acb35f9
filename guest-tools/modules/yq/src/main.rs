//! The `yq` module.

module_table::main!(yq);
