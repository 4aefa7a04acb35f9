//! The `awk` module.

toolkit::multicall! {
    "awk" => awk::awk,
    "gawk" => awk::awk,
}
