//! What git leaves behind when it is ended, or runs out of disk or memory: no lock, and nothing half done.

use std::path::Path;

use crate::git::{expected, native, prepared};
use crate::git_spares::in_workspace;
use crate::ok;

/// The branches differ in every file, and `d` is a file in one and a folder in the other.
const BRANCHES: &str = "
    git init -qb main; echo '*.slow filter=slow' > .gitattributes
    echo old | tee a b z.slow d gone > /dev/null; git add .; git commit -qm one
    git switch -qc other; git rm -q d gone; mkdir d; echo new | tee a b z.slow d/f added > /dev/null
    git add .; git commit -qm two; git switch -q main
";

/// Asserts that `branch` is checked out whole, with nothing left over.
fn assert_on(project: &Path, branch: &str, context: &str) {
    let verdict =
        "git status -sb; find . -name '*.lock' -o -name '*draft*' -o -name 'tmp_*' -o -name 'next-*'";
    assert_eq!(native(project, verdict), ok(&format!("## {branch}\n")), "{context}");
}

#[test]
fn a_signal_before_the_files_change_leaves_everything_as_it_was() {
    for (signal, status) in [("INT", 130), ("TERM", 143), ("HUP", 129)] {
        for command in ["switch other", "reset --hard other", "checkout other -- ."] {
            let project = prepared(BRANCHES);
            let script = format!("git -c filter.slow.smudge='kill -{signal} $PPID; cat' {command}");
            assert_eq!(in_workspace(project.path(), "rw", &[], &script).0, status, "{script}");
            assert_on(project.path(), "main", &script);
        }
    }
}

#[test]
fn a_signal_after_the_files_have_changed_waits_for_head() {
    // This hook runs between the index and `HEAD`.
    let project = prepared(BRANCHES);
    let script = "mkdir /tmp/hooks; echo 'kill $PPID' > /tmp/hooks/post-index-change; chmod +x /tmp/hooks/*
        git -c core.hooksPath=/tmp/hooks -c filter.slow.smudge=cat switch -q other";
    assert_eq!(in_workspace(project.path(), "rw", &[], script).0, 143);
    assert_on(project.path(), "other", script);
}

#[test]
fn no_lock_outlives_a_kill_a_timeout_or_the_sandbox() {
    let switch = |filter: &str| {
        format!("git -c filter.slow.smudge='test -e .git/index.lock && {filter}' switch other")
    };
    let left_running =
        format!("mkfifo /tmp/ready; {} & cat /tmp/ready", switch("echo > /tmp/ready; sleep 1000"));
    for (flags, script, status) in [
        (&[][..], switch("kill -KILL $PPID"), 137),
        (&["--cpu-time", "2s"], switch("while :; do :; done"), 137),
        (&["--timeout", "3s"], switch("sleep 1000"), 124),
        (&[], left_running, 0),
    ] {
        let project = prepared(BRANCHES);
        assert_eq!(in_workspace(project.path(), "rw", flags, &script).0, status, "{script}");
        assert_eq!(
            native(project.path(), "git status -sb; find . -name '*.lock'"),
            ok("## main\n"),
            "{script}"
        );
        assert_eq!(in_workspace(project.path(), "rw", &[], "git switch -q other"), ok(""));
        assert_on(project.path(), "other", &script);
    }
}

#[test]
fn a_lock_that_another_process_has_taken_since_stays() {
    let project = prepared(BRANCHES);
    let script = "git -c filter.slow.smudge='rm .git/index.lock; echo mine > .git/index.lock; kill -KILL $PPID' switch other";
    assert_eq!(in_workspace(project.path(), "rw", &[], script).0, 137);
    assert_eq!(native(project.path(), "cat .git/index.lock"), ok("mine\n"));
}

#[test]
fn a_switch_that_was_killed_among_its_renames_can_be_repeated() {
    let half_done = "mkdir .git/index.drafts; touch .git/index.drafts/1; rm d gone; mkdir d; echo new | tee a added > d/f";
    let project = prepared(&format!("{BRANCHES} {half_done}; echo mine > b"));
    let (status, _, errors) = in_workspace(project.path(), "rw", &[], "git switch -q other");
    assert!(status == 1 && errors.contains("overwritten by checkout:\n\tb\nPlease"), "{errors}");
    assert_eq!(in_workspace(project.path(), "rw", &[], "echo old > b; git switch -q other"), ok(""));
    assert_on(project.path(), "other", half_done);
}

#[test]
fn a_locked_reference_stops_a_command_before_the_files_change() {
    for (lock, command) in [
        ("HEAD", "switch other"),
        ("refs/heads/new", "switch -c new other"),
        ("refs/heads/main", "reset --hard other"),
    ] {
        let project = prepared(&format!("{BRANCHES} touch .git/{lock}.lock"));
        assert_eq!(in_workspace(project.path(), "rw", &[], &format!("git {command}")).0, 128);
        expected(project.path(), &format!("rm .git/{lock}.lock"));
        assert_on(project.path(), "main", command);
    }
}

#[test]
fn head_follows_the_index_past_a_link_that_cannot_be_made() {
    let setup = format!(
        "{BRANCHES} git switch -q other; ln -s /etc/hosts link; git add .; git commit -qm link; git switch -q main"
    );
    for command in ["git switch -q other", "git reset -q --hard other"] {
        let project = prepared(&setup);
        let (status, _, errors) = in_workspace(project.path(), "rw", &[], command);
        assert!(status == 1 && errors.contains("unable to create file link"), "{errors}");
        assert_eq!(native(project.path(), "git status -s; git log -1 --format=%s"), ok(" D link\nlink\n"));
    }
}

#[test]
fn a_checkout_that_does_not_fit_changes_nothing() {
    let project = prepared(&format!(
        "{BRANCHES} git switch -q other; head -c 40M /dev/zero > b; git commit -qam big; git switch -q main
        git show other:b > b; git stash -q"
    ));
    for (limit, cause) in
        [(["--disk", "1M"], "No space left on device"), (["--memory", "32M"], "out of memory")]
    {
        for command in
            ["git switch other", "git reset --hard other", "git checkout other -- .", "git stash pop"]
        {
            let (status, _, errors) = in_workspace(project.path(), "rw", &limit, command);
            assert!(
                status != 0 && errors.contains(cause) && !errors.contains("corrupt"),
                "{command}: {errors}"
            );
            assert_on(project.path(), "main", command);
        }
    }
    assert_eq!(native(project.path(), "git stash list | wc -l"), ok("1\n"));
}

#[test]
fn at_every_amount_of_free_room_a_command_is_done_whole_or_not_at_all() {
    // Each round has a little more room than the one before, until the command succeeds.
    for (command, done) in [
        ("git switch -qc new other", "## new\n"),
        ("git mv a moved", "## main\nD  a\nA  moved\n"),
        ("git rm -q a", "## main\nD  a\n"),
        ("git apply --index /tmp/patch", "## main\nM  a\nA  added\nM  b\nD  d\nA  d/f\nD  gone\nM  z.slow\n"),
    ] {
        let project = prepared(BRANCHES);
        let script = format!(
            "git diff main other > /tmp/patch; cat /dev/zero > /tmp/full 2> /dev/null || true
            until {command} 2> /dev/null; do
                test \"$(git status -sb)\" = '## main'; truncate -s -4096 /tmp/full
            done"
        );
        let (status, _, errors) = in_workspace(project.path(), "rw", &["--disk", "1M"], &script);
        assert_eq!(status, 0, "{command}: {errors}");
        assert_eq!(native(project.path(), "git status -sb --no-renames"), ok(done), "{command}");
    }
}

#[test]
fn a_view_has_room_to_note_every_file_that_a_switch_replaces() {
    let project = prepared(
        "git init -qb main; mkdir folder; for i in {1..300}; do seq 1000 > folder/$i; done; git add .; git commit -qm one
        git switch -qc other; sed -i 1q folder/*; git commit -qam two; git switch -q main",
    );
    let script = "cat /dev/zero > /tmp/full 2> /dev/null || true
        until git switch -q other 2> /dev/null; do
            test \"$(git status -sb)\" = '## main'; truncate -s -65536 /tmp/full
        done; git status -sb";
    let (status, shown, errors) = in_workspace(project.path(), "cow", &["--disk", "2M"], script);
    assert_eq!((status, shown.as_str()), (0, "## other\n"), "{errors}");
}

#[test]
fn on_a_full_disk_apply_rewrites_what_does_not_grow_and_takes_back_the_rest() {
    let project = prepared(
        "git init -qb main; seq 50000 | tee f > g; git add .; git commit -qm one
        sed -i 's/^7$/x/' f; git diff > .git/same; seq 90000 > g; git diff > .git/grows; git checkout -q .",
    );
    let on_full_disk = |script: &str| {
        let script = format!("cat /dev/zero > /tmp/full 2> /dev/null || true; {script}");
        in_workspace(project.path(), "rw", &["--disk", "1M"], &script)
    };
    let (status, _, errors) = on_full_disk("git apply .git/grows");
    assert!(status == 128 && errors.contains("No space left on device"), "{errors}");
    assert_on(project.path(), "main", "grows");
    assert_eq!(on_full_disk("git apply .git/same").0, 0);
    assert_eq!(native(project.path(), "git diff | cmp - .git/same"), ok(""));
}

#[test]
fn a_kill_at_any_point_of_a_merge_or_rebase_leaves_a_sound_repository() {
    let setup = "git init -qb main start; cd start
        save() { mkdir -p $1; seq 50 >> $1/$2; git add .; git commit -qm $2; }
        save d base; git branch side; for it in a b c; do save d $it; done; git mv d/base moved; save d m
        git switch -q side; for it in base x y z; do save d $it; done; git tag before";
    for command in ["merge -q --no-edit main", "rebase -q main"] {
        let project = prepared(setup);
        // Each round starts afresh and is given a quarter longer, until one is not killed.
        let script = format!(
            "for ((time = 500; ; time += time / 4)); do
                cp -a start $time; timeout -s KILL ${{time}}e-6 git -C $time {command} && break; [[ $? == 137 ]]
                while pgrep -x git > /dev/null; do :; done
            done 2> /dev/null; mv $time done"
        );
        assert_eq!(in_workspace(project.path(), "rw", &[], &script).0, 0, "{command}");
        // The branch is where it was or where it was going, and the real git can get back to work.
        let verdict = "for it in [0-9]*; do (
            cd $it; git fsck --strict --no-dangling; test -z \"$(find . -name '*.lock')\"
            git rev-parse side | grep -qx -e $(git rev-parse before) -e $(git -C ../done rev-parse side)
            git reset -q --hard
        ); done";
        expected(project.path(), verdict);
    }
}
