//! The sandbox's git destroys nothing that the real one spares, and commits nothing that the real one would not.

use std::path::Path;

use crate::git::{Outcome, PRELUDE, expected, native, prepared, sandboxed};
use crate::{ok, run, wentle};

/// Runs `script` with `folder` at `/workspace`, so that the host's paths mean nothing.
pub fn in_workspace(folder: &Path, mode: &str, flags: &[&str], script: &str) -> Outcome {
    let mount = format!("{}:/workspace:{mode}", folder.display());
    run(wentle(flags).args(["--mount", &mount, "-c", &format!("{PRELUDE}{script}")]))
}

/// Runs `work` with each git on a repository made by `setup`. The real one then gives its `verdict` on both.
fn agree(setup: &str, work: &str, verdict: &str) {
    let (ours, theirs) = (prepared(setup), prepared(setup));
    let (got, wanted) = (sandboxed(ours.path(), "rw", work), native(theirs.path(), work));
    assert_eq!((got.0, got.1), (wanted.0, wanted.1), "{work}: {}", got.2);
    assert_eq!(native(ours.path(), verdict), expected(theirs.path(), verdict), "{work}");
}

/// `f` differs between the two branches, and `main` has two commits.
const TWO_BRANCHES: &str = "
    git init -qb main; echo 0 | tee f g > /dev/null; git add .; git commit -qm zero
    echo 1 > g; git commit -qam one; git switch -qc other; echo 2 > f; git commit -qam two
    git switch -qc without; git rm -q f; git commit -qm three; git switch -q main
";

#[test]
fn clean_and_stash_spare_work_trees_that_name_the_hosts_paths() {
    let project = prepared(&format!(
        "{TWO_BRANCHES} git worktree add -q wt other; git worktree add -q deep/er/wt without
        git init -q --separate-git-dir \"$PWD/.git/apart\" apart; git init -q veiled
        touch junk deep/junk {{wt,deep/er/wt,apart,veiled}}/new"
    ));
    let script = "git stash -qu; git stash pop -q; git clean -fdx; git -C wt status -sb";
    assert_eq!(
        in_workspace(project.path(), "rw", &["--hide", "veiled/.git"], script),
        ok("Removing deep/junk\nRemoving junk\n## other\n?? new\n")
    );
    expected(project.path(), "ls {wt,deep/er/wt,apart,veiled}/new");
}

#[test]
fn clean_spares_a_tracked_file_whose_case_does_not_count() {
    let setup = format!("{TWO_BRANCHES} git config core.ignoreCase true; mv f F; touch junk");
    agree(&setup, "git clean -fd", "ls");
}

#[test]
fn edits_that_the_index_overlooks_are_spared() {
    let commands = [
        "git rm f",
        "git rm -qf new; git rm -r .",
        "git stash push -- .; git stash pop",
        "git stash; git stash pop",
        "git switch other",
        "git switch -f other",
        "git switch -f without",
        "git reset --hard other",
        "git reset --hard without",
        "git reset --keep other",
        "git reset --merge other",
        "git diff main other | git apply --index",
        "git diff main other | git apply -3",
    ];
    let only_skipped = [
        "git rm -f f",
        "git reset --hard",
        "git checkout .",
        "git checkout other -- f",
        "git restore -s without .",
    ];
    let all = commands.iter().flat_map(|command| [("skip-worktree", command), ("assume-unchanged", command)]);
    for (mark, command) in all.chain(only_skipped.iter().map(|command| ("skip-worktree", command))) {
        let project = prepared(&format!("{TWO_BRANCHES} git update-index --{mark} f; echo mine > f"));
        sandboxed(project.path(), "rw", &format!("set +e; echo wip > new; git add new; {command}"));
        assert_eq!(native(project.path(), "cat f"), ok("mine\n"), "{mark}: {command}");
    }
}

#[test]
fn marked_files_without_edits_follow_the_branch() {
    for mark in ["skip-worktree", "assume-unchanged"] {
        let setup = format!("{TWO_BRANCHES} git update-index --{mark} f");
        for work in ["git switch -q other", "git reset -q --hard without", "echo x > f; git checkout -q ."] {
            agree(&setup, work, "git ls-files -v; tail *");
        }
    }
}

#[test]
fn what_a_sparse_checkout_leaves_out_stays_out_and_stays_tracked() {
    let setup = "
        git init -qb main; mkdir in out; touch in/a out/{gone,changed}; echo '*.txt text' > out/.gitattributes
        git add .; git commit -qm one
        git rm -q out/gone; echo 2 | tee out/{changed,new} in/new > /dev/null; git add .; git commit -qm two
        echo 3 > out/changed; git stash -q; git sparse-checkout set in
    ";
    for work in [
        "git reset -q HEAD~; echo x > in/a; git commit -qam x",
        "git reset -q HEAD~ -- out; git commit -qam x",
        "git reset -q --hard HEAD~; git reset -q --hard ORIG_HEAD",
        "git switch -qd HEAD~",
        "git rm -qr .",
        "git rm out/new",
        "git add out/new",
        "git stash pop -q; cat out/changed",
        "mkdir out; echo mine > out/new; git status -s",
    ] {
        agree(
            setup,
            work,
            "git status -s; git ls-files -t; git ls-tree -r HEAD; find . -path ./.git -prune -o -type f -print | sort",
        );
    }
    // Here the real one goes on to show the patched files as deleted.
    let work =
        "git diff HEAD HEAD~ | git apply --cached; git add -u; git diff --cached --name-only HEAD~ -- out";
    assert_eq!(sandboxed(prepared(setup).path(), "rw", work), ok(""));
}

#[test]
fn a_change_in_the_second_of_the_last_index_stays_visible_to_the_real_git() {
    // All within one second, which is long past. The real git compares no fractions.
    let project = prepared(
        "git init -q; git config core.trustctime false; touch g
        echo C > f; touch -d @1600000000.1 f; git add f; touch -d @1600000000.2 .git/index
        echo B > f; touch -d @1600000000.3 f",
    );
    assert_eq!(sandboxed(project.path(), "rw", "git add g"), ok(""));
    assert_eq!(native(project.path(), "git diff --name-only"), ok("f\n"));
}

const CONFLICT: &str =
    "git init -qb main; echo 0 | tee f wip > /dev/null; git add .; git commit -qm zero; git branch side
    echo 1 > f; git commit -qam one; git switch -q side; echo 2 > f; git commit -qam two";

#[test]
fn resolved_conflicts_are_remembered() {
    let verdict = "git ls-files --resolve-undo; git status -s; cat f";
    for version in [2, 4] {
        let merging =
            format!("{CONFLICT}; git merge main || true; git update-index --index-version {version}");
        agree(&merging, "echo 3 > f; git add f", verdict);
        let resolved = format!("{merging}; echo 3 > f; git add f; touch new; git add -N new");
        for work in ["git add new", "git commit -qm merged", "git checkout -qm f", "git reset -q --hard"] {
            agree(&resolved, work, verdict);
        }
    }
}

#[test]
fn what_a_merge_put_aside_comes_back() {
    let setup = format!("{CONFLICT}; echo mine > wip; git merge --autostash main || true");
    for work in [
        "git add f; git commit -qm merged",
        "echo clash > wip; git commit -qam merged",
        "git reset -q --hard",
    ] {
        agree(&setup, work, "git status -s; git stash list; cat wip; ls .git | grep MERGE_ || true");
    }
}

#[test]
fn a_link_that_could_not_be_made_again_is_not_stashed() {
    let project = prepared(&format!("{TWO_BRANCHES} ln -s /etc/hosts outward; ln -s f inward"));
    let (status, listed, warning) =
        in_workspace(project.path(), "rw", &[], "git stash -qu; ls; git stash pop -q");
    assert_eq!((status, listed.as_str()), (0, "f\ng\noutward\n"), "{warning}");
    assert!(warning.starts_with("warning: not stashing the link 'outward'"), "{warning}");

    expected(project.path(), "git add outward");
    assert_eq!(in_workspace(project.path(), "rw", &[], "git stash").0, 128);
    assert_eq!(native(project.path(), "readlink inward outward; git stash list"), ok("f\n/etc/hosts\n"));
}

/// The owner's filter `name`, which is in no file that the sandbox has, and two versions of `data` made with it.
fn filtered(name: &str, clean: &str) -> String {
    format!(
        "git init -qb main; git() {{ command git -c filter.{name}.clean='{clean}' \"$@\"; }}
        echo 'data* filter={name}' > .gitattributes; touch plain
        for version in first second; do echo $version > data; git add .; git commit -qm $version; done
        touch -d tomorrow .git/index"
    )
}

const LFS_CLEAN: &str = r#"cat > .git/in; sum=$(sha256sum < .git/in | cut -c-64); size=$(wc -c < .git/in)
    install -D .git/in .git/lfs/objects/$(echo $sum | cut -c1-2)/$(echo $sum | cut -c3-4)/$sum
    printf "version https://git-lfs.github.com/spec/v1\noid sha256:$sum\nsize $size\n""#;

#[test]
fn a_filter_that_only_the_host_has_is_not_skipped() {
    for (name, clean) in [("lfs", LFS_CLEAN), ("crypt", "tr a-z n-za-m"), ("strip", "cut -c1")] {
        let project = prepared(&filtered(name, clean));
        let commits =
            |script: &str| in_workspace(project.path(), "cow", &[], &format!("{script}; git commit -qm x"));
        assert_eq!(commits("echo more > plain; git add -A"), ok(""), "{name}");
        for script in ["cp data data2; git add .", "echo raw > data2; git stash -u"] {
            let (status, _, errors) = commits(script);
            assert!(
                status == 128 && errors.contains(&format!("needs the filter '{name}'")),
                "{name}: {errors}"
            );
        }
        assert_eq!(commits(&format!("echo raw > data; git -c filter.{name}.clean=cat add data")), ok(""));
        if name != "crypt" {
            assert_eq!(commits("echo raw > data; git commit -qam x").0, 128, "{name}");
        }
    }
}

#[test]
fn lfs_files_are_recognised_and_checked_out_if_they_have_been_fetched() {
    let project = prepared(&filtered("lfs", LFS_CLEAN));
    let guest = |script| in_workspace(project.path(), "cow", &[], script);
    assert_eq!(guest("touch data; git status -s; git add -A; git switch -qd HEAD~; cat data"), ok("first\n"));
    let (status, contents, errors) = guest("rm -r .git/lfs; git switch -qd HEAD~ || cat data");
    assert!(status == 0 && contents == "second\n" && errors.contains("needs the filter 'lfs'"), "{errors}");
}

#[test]
fn a_filter_that_nobody_has_is_passed_over() {
    let setup = filtered("unused", "cat");
    agree(
        &setup,
        "echo raw | tee data > data2; git add .; git commit -qm x; git switch -qd HEAD~2",
        "git log -p main",
    );
}

#[test]
fn a_filter_whose_program_is_missing_is_not_skipped() {
    let project =
        prepared(&format!("{}; git config filter.strip.clean nbstripout", filtered("strip", "cat")));
    let (status, _, errors) = in_workspace(project.path(), "cow", &[], "echo raw > data; git commit -qam x");
    assert!(status == 128 && errors.contains("needs the filter 'strip'"), "{errors}");
}

const SECRETS: &str = "
    git init -qb main; mkdir keys app; echo 1 | tee f .env keys/a app/.env app/f > /dev/null
    git add .; git commit -qm one
    git switch -qc other; echo 2 | tee f .env > /dev/null; git rm -qr keys; git commit -qam two; git switch -q main
    echo local > app/.env
";
const HIDING: &[&str] = &["--show-history", "--hide", ".env", "--hide", "keys"];

#[test]
fn a_hidden_file_is_not_shown_as_deleted() {
    let project = prepared(SECRETS);
    let script = "git status -s; git diff; git diff HEAD; git ls-files -dm; git reset; git add -nA; git stash
        git describe --always --dirty | grep dirty || true";
    for mode in ["rw", "cow"] {
        assert_eq!(in_workspace(project.path(), mode, HIDING, script), ok("No local changes to save\n"));
    }
}

#[test]
fn a_hidden_file_is_not_committed_as_deleted_nor_changed() {
    for work in [
        "git commit -qam x",
        "git add -A; git commit -qm x",
        "git add -u .; git commit -qm x .",
        "git stash -qu; git stash pop -q; git commit -qam x",
        "git reset -q --hard; git checkout -q .; git restore -SW .; git clean -fdxq",
        "git checkout -q f; git switch -q other; git commit -qa --allow-empty -m x; git switch -q main",
        "git mv app moved || git rm -f .env || git add .env || git rm -qrf app; git commit -qam x",
    ] {
        let project = prepared(SECRETS);
        let (status, _, errors) =
            in_workspace(project.path(), "rw", HIDING, &format!("echo edit > f; {work}"));
        assert_eq!(status, 0, "{work}: {errors}");
        let verdict =
            "git ls-files -v '*.env' keys; git show HEAD:{.env,app/.env,keys/a}; cat .env app/.env keys/a";
        let intact = "H .env\nH app/.env\nH keys/a\n1\n1\n1\n1\nlocal\n1\n";
        assert_eq!(native(project.path(), verdict), ok(intact), "{work}");
    }
}
