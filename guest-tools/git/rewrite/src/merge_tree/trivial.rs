//! The old form of `git merge-tree`, which describes what merging three trees would do to ours, and follows no renames.

use std::collections::BTreeMap;

use git_diff::text::{
    Comparison, Functions, Kind as LineKind, Layout, MergeRules, Texts, chomp, looks_binary, merge,
};
use git_repo::{BString, Kind, Mode, ObjectId, Repo, Result, fatal};
use git_shared::transition::files_of;
use git_shared::{revision, say};

type Version = Option<(Mode, ObjectId)>;

pub fn print(repo: &Repo, names: [&BString; 3]) -> Result<()> {
    let mut files = BTreeMap::<BString, [Version; 3]>::new();
    for (side, name) in names.into_iter().enumerate() {
        let tree =
            revision::resolve_as(repo, name, Kind::Tree)?.ok_or_else(|| fatal!("unknown rev {name}"))?;
        for file in files_of(repo, tree)? {
            files.entry(file.path).or_default()[side] = Some((file.mode, file.id));
        }
    }
    files.iter().try_for_each(|(path, versions)| describe(repo, path, *versions))
}

fn describe(repo: &Repo, path: &BString, [base, ours, theirs]: [Version; 3]) -> Result<()> {
    let every = [("base", base), ("our", ours), ("their", theirs)];
    let (title, listed) = match (base, ours, theirs) {
        _ if ours == theirs || base == theirs => return Ok(()),
        (Some(_), Some(_), Some(_)) if base == ours => ("merged", &[("result", theirs), ("our", ours)][..]),
        (None, None, _) => ("added in remote", &every[..]),
        (None, ..) => ("added in both", &every[..]),
        (_, None, _) => ("removed in local", &every[..]),
        (.., None) => ("removed in remote", &every[..]),
        _ => ("changed in both", &every[..]),
    };
    say!(title, "\n")?;
    for (role, (mode, id)) in listed.iter().filter_map(|(role, version)| Some((role, (*version)?))) {
        say!(format_args!("  {role:<6} {:o} {id} ", mode.0), path, "\n")?;
    }
    let read = |version: Version| {
        version.filter(|it| it.0 != Mode::SUBMODULE).map_or(Ok(Vec::new()), |(_, id)| repo.objects.blob(id))
    };
    let texts = [read(base)?, read(ours)?, read(theirs)?];
    let result = match (base, ours, theirs) {
        (Some(_), None, _) | (.., None) => Vec::new(),
        _ if base == ours => texts[2].clone(),
        _ if texts.iter().any(|text| looks_binary(text)) => texts[1].clone(),
        _ => {
            merge(
                [&texts[0], &texts[1], &texts[2]].map(Vec::as_slice),
                [&b""[..], b".our", b".their"],
                MergeRules::default(),
            )
            .text
        }
    };
    let layout = Layout { context: 3, ..Layout::default() };
    let compared = Texts::compare(&texts[1], &result, &Comparison::default(), &layout);
    for hunk in compared.hunks(&Functions::default()) {
        say!("@@ ", hunk.ranges(), " @@\n")?;
        for (kind, line) in compared.lines_of(&hunk) {
            let sign = match kind {
                LineKind::Context => " ",
                LineKind::Removed => "-",
                LineKind::Added => "+",
            };
            say!(
                sign,
                chomp(line),
                if line.ends_with(b"\n") { "\n" } else { "\n\\ No newline at end of file\n" }
            )?;
        }
    }
    Ok(())
}
