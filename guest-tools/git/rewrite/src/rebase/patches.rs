//! Rebasing by way of patches, for `--apply`.

use std::fs::File;
use std::process::Command;

use git_history::Ancestry;
use git_repo::{Result, files};
use git_shared::state::State;
use git_shared::{child, say};

use super::options::Options;
use super::start::Range;
use super::{RESOLVE_ADVICE, Rebase};

const FORMAT: [&str; 11] = [
    "format-patch",
    "-k",
    "--stdout",
    "--full-index",
    "--cherry-pick",
    "--right-only",
    "--default-prefix",
    "--no-renames",
    "--no-cover-letter",
    "--topo-order",
    "--pretty=mboxrd",
];

pub fn start(rebase: &Rebase, options: &Options, range: &Range) -> Result<u8> {
    let repo = rebase.repo;
    if !options.quiet {
        say!("First, rewinding head to replay your work on top of it...\n")?;
    }
    if let Err(error) = rebase.detach(rebase.onto, &range.onto_name) {
        return rebase.give_up(&error);
    }
    rebase.save()?;
    if Ancestry::new(repo).is_ancestor(rebase.original, rebase.onto)? {
        let name = rebase.branch.as_ref().map_or(Ok("HEAD".into()), |name| repo.refs.shorten(name))?;
        say!("Fast-forwarded ", name, " to ", range.onto_name, ".\n")?;
        return finish(rebase);
    }
    let path = State::top(repo).path("rebased-patches");
    let mut format = child::git(FORMAT);
    format.arg(format!("{}...{}", range.upstream.unwrap_or(rebase.onto), rebase.original));
    child::run(format.args(range.fork_point.map(|id| format!("^{id}"))).stdout(File::create(&path)?))?;
    let patches = File::open(&path)?;
    files::remove(&path)?;

    let mut apply = child::git(["am"]);
    apply.args(options.patch_flags.iter().flatten().map(|flag| command::path(flag)));
    let settings = &options.settings;
    let flags = [
        (options.quiet, "--quiet"),
        (settings.sign_off, "--signoff"),
        (options.commits_at_author_date, "--committer-date-is-author-date"),
        (options.resets_author_date, "--ignore-date"),
        (settings.stages_resolutions == Some(true), "--rerere-autoupdate"),
        (settings.stages_resolutions == Some(false), "--no-rerere-autoupdate"),
    ];
    apply
        .args(["--rebasing", "--patch-format=mboxrd"])
        .args(flags.iter().filter(|flag| flag.0).map(|flag| flag.1));
    go_on(rebase, apply.stdin(patches))
}

/// `action` is `--continue` or `--skip`.
pub fn resume(rebase: &Rebase, action: &str) -> Result<u8> {
    go_on(rebase, &mut child::git(["am", action]))
}

fn go_on(rebase: &Rebase, apply: &mut Command) -> Result<u8> {
    apply
        .args(["--no-gpg-sign", "--resolvemsg", RESOLVE_ADVICE])
        .env("GIT_REFLOG_ACTION", command::path(&rebase.action("pick")));
    if child::status(apply)? == 0 { finish(rebase) } else { Ok(1) }
}

fn finish(rebase: &Rebase) -> Result<u8> {
    rebase.return_to_branch()?;
    rebase.clean_up().map(|()| 0)
}
