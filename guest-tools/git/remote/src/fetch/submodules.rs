//! Fetching in submodules.

use git_pack::links;
use git_repo::{ObjectId, Objects, Repo, Result, process, report, submodule};
use git_shared::child;

use super::options::{Options, Recursion};

/// Fetches in those that the settings choose, after references have made these `moves`. Returns the exit status.
pub fn fetch(repo: &Repo, options: &Options, moves: &[(Option<ObjectId>, ObjectId)]) -> Result<u8> {
    let (recursion, mut failed) =
        (options.recursion.map_or_else(|| Recursion::configured(&repo.config), Ok)?, Vec::new());
    let has_any =
        options.recursion != Some(Recursion::Never) && std::path::Path::new(submodule::FILE).exists();
    let submodules = if has_any { crate::populated_submodules(repo)? } else { Vec::new() };
    for (path, layout) in submodules {
        let listed = repo.listed_submodules()?;
        let key = submodule::names_at(&listed, &path)
            .next()
            .map(|name| submodule::key(name, "fetchRecurseSubmodules"));
        let own = key
            .and_then(|key| repo.config.string(&key).or(listed.string(&key)))
            .filter(|_| options.recursion.is_none());
        let recursion = match own.map(|value| git_repo::config::parse_bool(value)) {
            None => recursion,
            Some(Some(true)) => Recursion::Always,
            Some(Some(false)) => Recursion::Never,
            Some(None) => Recursion::OnDemand,
        };
        if recursion == Recursion::Never {
            continue;
        }
        let (objects, mut lacking) = (Objects::open(&layout.common_dir)?, Vec::new());
        let named_by = |id: ObjectId| -> Result<Option<ObjectId>> {
            let Some(commit) = links::commit_of(&repo.objects, id)? else { return Ok(None) };
            let entry = repo.objects.tree_entry(repo.objects.commit(commit)?.tree, &path)?;
            Ok(entry.filter(|entry| entry.mode == git_repo::Mode::SUBMODULE).map(|entry| entry.id))
        };
        for &(old, new) in moves {
            let before = old.map(named_by).transpose()?.flatten();
            if let Some(id) = named_by(new)?.filter(|&id| Some(id) != before)
                && !objects.contains(id)?
            {
                lacking.push(id);
            }
        }
        if recursion == Recursion::OnDemand && lacking.is_empty() {
            continue;
        }
        let shown = format!("{}{path}", options.submodule_prefix);
        if options.verbosity >= 0 {
            report::note(format_args!("Fetching submodule {shown}"));
        }
        let fetch = |more: &[String]| {
            let mut fetch = child::git(["fetch"].into_iter().chain(options.passed_on()));
            fetch
                .arg(format!("--recurse-submodules={}", recursion.name()))
                .arg(format!("--submodule-prefix={shown}/"));
            process::leave_repository(fetch.args(more)).env("GIT_PROTOCOL_FROM_USER", "0");
            child::status(fetch.current_dir(command::path(&path)))
        };
        let mut status = fetch(&[])?;
        // A commit that is on no branch of the submodule's must be asked for by name.
        lacking.retain(|&id| !objects.header(id).is_ok_and(|found| found.is_some()));
        if status == 0 && !lacking.is_empty() && !options.is_dry_run {
            status = fetch(&Vec::from_iter(
                ["origin".into()].into_iter().chain(lacking.iter().map(ObjectId::to_string)),
            ))?;
        }
        failed.extend((status != 0).then_some(shown));
    }
    if !failed.is_empty() {
        report::note(format_args!("Errors during submodule fetch:\n\t{}", failed.join("\n\t")));
    }
    Ok(u8::from(!failed.is_empty()))
}
