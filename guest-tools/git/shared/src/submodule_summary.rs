//! The commits by which submodules have moved, as `submodule summary` and `status` list them.

use std::process::Stdio;

use git_diff::{Change, Status, Version, put};
use git_repo::{ByteSlice, IgnoreSubmodules, Layout, Mode, Repo, Result, submodule};

/// A paragraph for each of `changes` that concerns a submodule, with up to `limit` commits unless that is negative.
/// `for_status` leaves out the submodules whose changes are all to be ignored.
pub fn write<'c>(
    repo: &Repo,
    changes: impl IntoIterator<Item = &'c Change>,
    limit: i64,
    for_status: bool,
) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    for change in changes.into_iter().filter(|_| limit != 0) {
        let is_listed = [&change.old, &change.new].iter().any(|side| side.mode == Mode::SUBMODULE)
            && (matches!(change.status, Status::Deleted | Status::TypeChanged)
                || Layout::nested(change.path()).is_some());
        let is_ignored =
            || Result::Ok(IgnoreSubmodules::at(repo, change.path(), None)? == IgnoreSubmodules::All);
        if is_listed && !(for_status && change.status != Status::Added && is_ignored()?) {
            put_paragraph(&mut out, repo, change, limit);
        }
    }
    Ok(out)
}

fn put_paragraph(out: &mut Vec<u8>, repo: &Repo, change: &Change, limit: i64) {
    let (path, Change { old, new, .. }) = (change.path(), change);
    let is_there = change.status != Status::Deleted && Layout::nested(path).is_some();
    let ask = |words: &[&str]| {
        let output = is_there.then(|| submodule::git(path, words).stderr(Stdio::null()).output().ok())??;
        output.status.success().then_some(output.stdout)
    };
    let commits: Vec<_> = [old, new]
        .iter()
        .filter(|side| side.mode == Mode::SUBMODULE)
        .map(|side| side.id.to_string())
        .collect();
    let missing: Vec<_> =
        commits.iter().filter(|id| ask(&["cat-file", "-e", id]).is_none()).cloned().collect();
    let label = |side: &Version| {
        let kind = if side.mode == Mode::SUBMODULE { "(submodule)" } else { "(blob)" };
        format!(
            "{}{}",
            side.id.to_hex_with_len(7),
            if change.status == Status::TypeChanged { kind } else { "" }
        )
    };
    let shown = git_repo::paths::relative(path, &repo.prefix);
    put!(
        out,
        "* ",
        shown,
        " ",
        label(old),
        if change.status == Status::TypeChanged { "->" } else { "..." },
        label(new)
    );
    let range = commits.join("...");
    if let Some(count) =
        missing.is_empty().then(|| ask(&["rev-list", "--first-parent", "--count", &range, "--"])).flatten()
    {
        let (mark, limit) = match commits.len() {
            2 => ("%m", limit),
            _ => (if new.mode == Mode::SUBMODULE { ">" } else { "<" }, 1),
        };
        let (format, most) = (
            format!("--format=  {mark} %s"),
            format!("--max-count={}", if limit < 0 { i32::MAX.into() } else { limit }),
        );
        let log = ask(&["log", "--first-parent", &format, &most, &range, "--"]).unwrap_or_default();
        put!(out, " (", count.trim(), "):\n", log);
    } else if is_there {
        let commits = crate::plural(missing.len(), "commit", "commits");
        put!(out, ":\n  Warn: ", shown, " doesn't contain ", commits, " ", missing.join(" and "), "\n");
    } else {
        put!(out, ":\n");
    }
    out.push(b'\n');
}
