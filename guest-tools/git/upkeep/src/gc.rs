//! `git gc`.

use std::io::Write;

use git_repo::files::{self, Temporary};
use git_repo::{Args, BString, Context, Objects, Repo, Result, fatal, now, report};
use git_shared::{child, misuse, negatable};

use crate::unreachable::{self, Expiry};
use crate::{modified, own_packs};

/// Its help.
pub const USAGE: &str = "\
Pack references and objects, and remove what is old and unreachable

usage: git gc [--aggressive] [--auto] [-q] [--prune[=<date>] | --no-prune] [--[no-]cruft] [--force]
              [--keep-largest-pack]

Also: --quiet
";

/// After this many seconds, the file that says that a `gc` is running is taken for a leftover.
const LONGEST_RUN: i64 = 12 * 60 * 60;

/// The command.
pub fn run(mut args: Args) -> Result<u8> {
    let repo = &crate::open()?;
    let setting = |key, usual: &str| repo.config.string(key).map_or(BString::from(usual), BString::from);
    let [mut is_aggressive, mut is_automatic, mut is_quiet, mut is_forced, mut keeps_largest] = [false; 5];
    let (mut expiry, mut makes_cruft) =
        (setting("gc.pruneExpire", "2.weeks.ago"), repo.config.flag("gc.cruftPacks", true)?);
    while let Some(flag) = args.next_flag()? {
        let (name, is_on) = negatable(&flag);
        match name.as_str() {
            "--aggressive" => is_aggressive = is_on,
            "--auto" => is_automatic = is_on,
            "-q" | "--quiet" => is_quiet = is_on,
            "--force" => is_forced = is_on,
            "--keep-largest-pack" => keeps_largest = is_on,
            "--cruft" => makes_cruft = is_on,
            "--prune" => {
                expiry = args.optional_value().unwrap_or(if is_on { expiry } else { "never".into() })
            }
            "--detach" if !is_on => {}
            _ => return Err(args.unsupported()),
        }
    }
    if !args.operands().is_empty() {
        return Err(misuse(USAGE));
    }
    Expiry::parse(&expiry).map_err(|_| fatal!("failed to parse prune expiry value {expiry}"))?;
    if is_automatic {
        if !is_needed(repo)? || repo.run_hook("pre-auto-gc", &[], Vec::new).is_err() {
            return Ok(0);
        } else if !is_quiet {
            report::note(
                "Auto packing the repository for optimum performance.\nSee \"git help gc\" for manual housekeeping.",
            );
        }
    }
    let Some(_running) = announce(repo, is_forced)? else {
        return if is_automatic { Ok(0) } else { Err(fatal!("gc is already running (use --force if not)")) };
    };
    let step =
        |words: &[&str]| child::run(&mut child::git(words)).map_err(|_| fatal!("failed to run {}", words[0]));
    let packs_refs = if setting("gc.packRefs", "") == "notbare" {
        !repo.is_bare()
    } else {
        repo.config.flag("gc.packRefs", true)?
    };
    if packs_refs {
        step(&["pack-refs", "--all", "--prune"])?;
    }
    step(&["reflog", "expire", "--all"])?;
    if !repo.config.flag("extensions.preciousObjects", false)? {
        unreachable::check_may_delete(repo, "gc")?;
        let fate = if makes_cruft { "--cruft --cruft-expiration" } else { "-A --unpack-unreachable" };
        let mut words = Vec::from_iter(format!("repack -d -l -q {fate}").split(' ').map(String::from));
        words.push(expiry.to_string());
        if is_aggressive {
            let (window, depth) =
                (setting("gc.aggressiveWindow", "250"), setting("gc.aggressiveDepth", "50"));
            words.extend(["-f".into(), format!("--window={window}"), format!("--depth={depth}")]);
        }
        let big = repo.config.integer("gc.bigPackThreshold")?.filter(|size| *size > 0);
        for (number, pack) in own_packs(repo)?.iter().filter(|pack| !pack.has_companion("mtimes")).enumerate()
        {
            if keeps_largest && number == 0 || big.is_some_and(|big| pack.size() >= big as u64) {
                words.push(format!("--keep-pack={}", pack.path().file_name().unwrap_or_default().display()));
            }
        }
        step(&Vec::from_iter(words.iter().map(String::as_str)))?;
        step(&["prune", "--expire", &expiry.to_string()])?;
    }
    if repo.work_tree.is_some() && repo.common_dir.join("rr-cache").is_dir() {
        step(&["rerere", "gc"])?;
    }
    step(&["worktree", "prune", "--expire", &setting("gc.worktreePruneExpire", "3.months.ago").to_string()])
        .map(|()| 0)
}

/// Whether there are many loose objects, or many packs.
fn is_needed(repo: &Repo) -> Result<bool> {
    let most_loose = repo.config.integer("gc.auto")?.unwrap_or(6700);
    let most_packs = repo.config.integer("gc.autoPackLimit")?.unwrap_or(50);
    let packs = own_packs(repo)?.iter().filter(|pack| !pack.has_companion("keep")).count();
    Ok(most_loose > 0
        && ((1..packs as i64).contains(&most_packs)
            || Objects::loose_in(repo.objects.directory()).len() as i64 > most_loose))
}

/// Makes git's `gc.pid`, unless another `gc` has.
fn announce(repo: &Repo, is_forced: bool) -> Result<Option<Temporary>> {
    let path = repo.common_dir.join("gc.pid");
    if path.exists() && !is_forced && modified(&path) > now().seconds - LONGEST_RUN {
        return Ok(None);
    }
    files::remove(&path)?;
    let mut file = Temporary::create(path.clone(), 0o666)
        .context(|| format!("Unable to create '{}'", path.display()))?;
    // Under another machine's name, the host's git does not look for the process among its own.
    file.write_all(format!("{} wentle", std::process::id()).as_bytes())?;
    Ok(Some(file))
}
