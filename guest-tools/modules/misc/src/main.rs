//! The `misc` module: small utilities that belong to no larger family.

toolkit::multicall! {
    "column" => smalltools::column::main,
    "envsubst" => smalltools::envsubst::main,
    "file" => smalltools::file::main,
    "getopt" => smalltools::getopt::main,
    "hexdump" => smalltools::hexdump::main,
    "iconv" => smalltools::iconv::main,
    "pgrep" => smalltools::processes::pgrep,
    "pkill" => smalltools::processes::pkill,
    "ps" => smalltools::processes::ps,
    "python3" => smalltools::python::main,
    "rev" => smalltools::rev::main,
    "strings" => smalltools::strings::main,
    "tree" => smalltools::tree::main,
    "which" => smalltools::which::main,
    "xxd" => smalltools::xxd::main,
}
