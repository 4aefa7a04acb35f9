//! The `files` module: comparing, patching and archiving.

toolkit::multicall! {
    "cmp" => difftools::cmp::main,
    "diff" => difftools::diff::main,
    "gunzip" => archives::gzip::gunzip,
    "gzip" => archives::gzip::gzip,
    "patch" => difftools::patch::main,
    "tar" => archives::tar::main,
    "unzip" => archives::zip::unzip,
    "zcat" => archives::gzip::zcat,
    "zip" => archives::zip::zip,
}
