//! The formats of archives: those that are built in, and those that `tar.FORMAT.command` makes from a tar archive.

use std::fs::File;
use std::process::{Child, Stdio};

use git_repo::{BStr, BString, ByteSlice, Config, Context, Result, process};

const BUILT_IN: [&str; 4] = ["tar", "tgz", "tar.gz", "zip"];

/// Their names. A client that `is_remote` gets only those that are built in or allowed.
pub fn available(config: &Config, is_remote: bool) -> Result<Vec<String>> {
    let own = config.settings.iter().filter_map(|it| it.key.strip_prefix(b"tar.")?.strip_suffix(b".command"));
    let mut names = Vec::new();
    for name in BUILT_IN.into_iter().chain(own.filter_map(|name| name.to_str().ok())).map(String::from) {
        let is_allowed =
            !is_remote || config.flag(format!("tar.{name}.remote"), BUILT_IN.contains(&&*name))?;
        if is_allowed && !names.contains(&name) {
            names.push(name);
        }
    }
    names.sort_by_key(|name| name == "zip");
    Ok(names)
}

/// The command that makes `format`, unless that is built in.
pub fn filter<'a>(config: &'a Config, format: &BString) -> Option<&'a BStr> {
    config.string(format!("tar.{format}.command")).filter(|script| *script != "git archive gzip")
}

/// Starts that command, which writes to `file` or else to standard output.
pub fn start(script: &BStr, level: Option<u32>, file: Option<File>) -> Result<Child> {
    let mut filter = process::shell(script);
    filter.args(level.map(|level| format!("-{level}"))).stdin(Stdio::piped());
    filter.stdout(file.map_or_else(Stdio::inherit, Stdio::from));
    filter.spawn().context(|| format!("unable to start '{script}' filter"))
}
