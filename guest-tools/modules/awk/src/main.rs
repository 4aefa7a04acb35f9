//! The `awk` module.

toolkit::multicall! {
    "awk" => awk::awk,
    "bc" => bc::bc,
    "gawk" => awk::awk,
}
