//! `git clean -i`: narrowing down what is to be removed.

use git_repo::{BString, ByteSlice, Ignore, Repo, Result};
use git_shared::{plural, say};

use crate::menu::{ask, choose_command, choose_many};

const COMMANDS: [&str; 6] = ["clean", "filter by pattern", "select by numbers", "ask each", "quit", "help"];

const HELP: &str = "\
clean               - remove what is listed
filter by pattern   - spare what some patterns match
select by numbers   - spare all but some
ask each            - decide for each in turn
quit                - remove nothing
";

/// Those of `paths` that the user wants removed.
pub fn choose(repo: &Repo, mut paths: Vec<BString>) -> Result<Vec<BString>> {
    let shown = |paths: &[BString]| paths.iter().map(|path| repo.display_path(path)).collect::<Vec<_>>();
    while !paths.is_empty() {
        say!("Would remove the following ", plural(paths.len(), "item", "items"), ":\n")?;
        shown(&paths).iter().try_for_each(|path| say!("  ", path, "\n"))?;
        match choose_command(&COMMANDS)? {
            "clean" => return Ok(paths),
            "filter by pattern" => filter(repo, &mut paths)?,
            "select by numbers" => {
                let names = shown(&paths);
                let chosen = choose_many(&names, &names, "Select items to delete")?;
                paths = chosen.into_iter().map(|at| paths[at].clone()).collect();
            }
            "ask each" => return confirm_each(repo, paths),
            "quit" => return say!("Bye.\n").map(|()| Vec::new()),
            _ => say!(HELP)?,
        }
    }
    say!("No more files to clean, exiting.\n").map(|()| paths)
}

fn filter(repo: &Repo, paths: &mut Vec<BString>) -> Result<()> {
    while !paths.is_empty()
        && let Some(patterns) = ask("Input ignore patterns>> ")?.filter(|answer| !answer.is_empty())
    {
        let (mut spared, count) = (Ignore::default(), paths.len());
        patterns.split_str(" ").for_each(|pattern| spared.add_override(pattern));
        paths.retain(|path| {
            let seen = git_repo::paths::relative(path, &repo.prefix);
            !spared.ignores(seen.strip_suffix(b"/").unwrap_or(&seen), path.ends_with(b"/"))
        });
        if paths.len() == count {
            say!("WARNING: Cannot find items matched by: ", patterns, "\n")?;
        }
    }
    Ok(())
}

fn confirm_each(repo: &Repo, paths: Vec<BString>) -> Result<Vec<BString>> {
    let mut confirmed = Vec::new();
    for path in paths {
        let Some(answer) = ask(format!("Remove {} [y/N]? ", repo.display_path(&path)))? else { break };
        confirmed
            .extend((!answer.is_empty() && b"yes".starts_with(&answer.to_ascii_lowercase())).then_some(path));
    }
    Ok(confirmed)
}
