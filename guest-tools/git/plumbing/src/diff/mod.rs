//! The three comparisons that scripts read. They ignore the settings that are about taste.
//!
//! A file counts as changed only if its contents or mode are, since `status` does not refresh the index here.

pub mod files;
pub mod index;
pub mod tree;

use git_diff::{Detection, Formats, Listing, Options};
use git_repo::{Args, Config, Repo, Result};

/// The settings that git's plumbing reads.
const SETTINGS: [&str; 7] = [
    "diff.renamelimit",
    "diff.suppressblankempty",
    "diff.indentheuristic",
    "diff.dirstat",
    "diff.wserrorhighlight",
    "core.whitespace",
    "core.quotepath",
];

/// Reads the flags that all diffs have, and those that `own` takes.
fn parse(
    repo: &Repo,
    args: &mut Args,
    mut own: impl FnMut(&str, &mut Args) -> Result<bool>,
) -> Result<Options> {
    let basic = repo.config.settings.iter().filter(|setting| SETTINGS.iter().any(|key| setting.key == *key));
    let mut options = Options::new(&Config { settings: basic.cloned().collect() })?;
    (options.renames.detection, options.is_coloured) = (Detection::Off, false);
    for flag in ["--no-textconv", "--no-ext-diff"] {
        options.take_flag(flag, args)?;
    }
    let (mut is_quiet, mut abbreviates) = (false, false);
    while let Some(flag) = args.next_flag()? {
        abbreviates |= flag == "--abbrev";
        is_quiet |= flag == "--quiet";
        if flag != "--quiet" && !own(&flag, args)? && !options.take_flag(&flag, args)? {
            return Err(args.unsupported());
        }
    }
    if is_quiet {
        (options.formats, options.exit_code) =
            (Formats { only: Some(Listing::Nothing), ..Formats::default() }, true);
    }
    options.lists_full_ids = !abbreviates;
    Ok(options)
}
