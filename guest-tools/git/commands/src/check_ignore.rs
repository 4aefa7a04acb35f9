//! `git check-ignore`.

use git_repo::{Args, Ignore, Index, Repo, Result, fatal};

use crate::shared::paths::stdin_paths;
use crate::shared::say;

pub const USAGE: &str = "\
Tell which paths are ignored

usage: git check-ignore [-q | -v [-n]] [-z] [--no-index] (--stdin | <path>...)

Also: --quiet, --verbose, --non-matching
";

pub fn run(mut args: Args) -> Result<u8> {
    let [mut quiet, mut verbose, mut non_matching, mut nul, mut no_index, mut from_stdin] = [false; 6];
    while let Some(flag) = args.next_flag()? {
        match flag.as_str() {
            "-q" | "--quiet" => quiet = true,
            "-v" | "--verbose" => verbose = true,
            "-n" | "--non-matching" => non_matching = true,
            "-z" => nul = true,
            "--no-index" => no_index = true,
            "--stdin" => from_stdin = true,
            _ => return Err(args.unsupported()),
        }
    }
    let repo = &Repo::open_work_tree()?;
    let problems = [
        (from_stdin && !args.operands().is_empty(), "cannot specify pathnames with --stdin"),
        (!from_stdin && nul, "-z only makes sense with --stdin"),
        (!from_stdin && args.operands().is_empty(), "no path specified"),
        (quiet && verbose && args.operands().len() < 2, "cannot have both --quiet and --verbose"),
    ];
    if let Some((_, problem)) = problems.iter().find(|problem| problem.0) {
        return Err(fatal!("{problem}"));
    }
    if quiet && args.operands().len() > 1 {
        return Err(fatal!("--quiet is only valid with a single pathname"));
    }
    if non_matching && !verbose {
        return Err(fatal!("--non-matching is only valid with --verbose"));
    }
    let (ignore, index) = (Ignore::standard(repo)?, if no_index { Index::default() } else { repo.index()? });
    let (colon, tab, end) = if nul { (0, 0, 0) } else { (b':', b'\t', b'\n') };
    let mut status = 1;
    for argument in args
        .operands()
        .iter()
        .cloned()
        .map(Ok)
        .chain(from_stdin.then(|| stdin_paths(nul)).into_iter().flatten())
    {
        let argument = &argument?;
        let top = repo.require_work_tree()?.display();
        let outside = || fatal!("{argument}: '{argument}' is outside repository at '{top}'");
        let path = repo.tracked_path(argument).ok_or_else(outside)?;
        for parent in git_repo::paths::parents(&path).map(git_repo::BString::from) {
            if command::path(&parent).is_symlink() {
                return Err(fatal!("pathspec '{argument}' is beyond a symbolic link"));
            }
            if index.get(&parent).is_some_and(|entry| entry.mode == git_repo::Mode::SUBMODULE) {
                return Err(fatal!("Pathspec '{argument}' is in submodule '{parent}'"));
            }
        }
        let is_directory = argument.ends_with(b"/")
            || command::path(&path).symlink_metadata().is_ok_and(|found| found.is_dir());
        let is_tracked = !index.stages(&path).is_empty() || !index.within(&path).is_empty();
        let rule = ignore.rule_for(&path, is_directory);
        let rule = rule.filter(|rule| !is_tracked && (verbose || !rule.pattern.is_negative()));
        status &= u8::from(rule.is_none());
        let shown = if nul { argument.clone() } else { repo.quote(argument) };
        match rule {
            _ if quiet => {}
            Some(rule) if verbose => say!(rule.source, colon, rule.line, colon, rule.text, tab, shown, end)?,
            Some(_) => say!(shown, end)?,
            None if non_matching => say!(colon, colon, tab, shown, end)?,
            None => {}
        }
    }
    Ok(status)
}
