//! Merges, picks and rebases: the sandbox's git against the real one, and the two taking turns.

use crate::git::{expected, prepared, sandboxed};

/// Builds diverging branches out of random edits, renames and deletions, and joins them in random ways. It has its own
/// generator, since `$RANDOM` differs between shells.
const RANDOM_WORK: &str = r#"
    set +e; export GIT_EDITOR=true
    roll() { seed=$(( (seed * 1103515245 + 12345) % 2147483648 )); rolled=$(( seed / 65536 % $1 )); }
    choose() { roll $#; shift $rolled; chosen=$1; }
    change() {
        choose $(git ls-files); file=$chosen; choose {a,b,d/a,d/b,d/c,e/a,e/f/a,d}; other=$chosen
        roll 20; line=$((rolled + 1)); roll 12
        case $rolled in
        0) git rm -q $file ;;
        1 | 2) mkdir -p $(dirname $other) && git mv $file $other ;;
        3) choose d e; git mv $chosen g$line ;;
        4) mkdir -p $(dirname $other) && seq -f "new $line %g" 20 > $other ;;
        5) chmod +x $file ;;
        6) sed -i "${line}d" $file ;;
        *) sed -i "${line}s/$/ $seed/" $file ;;
        esac
    }
    state() { git ls-files --stage; git status --short; git for-each-ref; git rev-parse HEAD; }
    git init -qb x; mkdir -p d e/f
    for file in a b d/a d/b e/a e/f/a; do seq -f "$file %g" 20 > $file; done
    git add -A; git commit -qm start; git branch y; git branch z
    for round in $(seq 8); do
        for branch in x y z; do
            git switch -q $branch; change; change; git add -A; git commit -qm "$branch $round"
        done &> /dev/null
        choose x y z; git switch -q $chosen; choose x y z; other=$chosen
        choose merge merge merge rebase rebase cherry-pick revert; command=$chosen
        git $command $other &> /dev/null; echo "$command $other: $?"
        for stop in $(seq 10); do
            state; git diff --quiet && break
            grep -r '' --exclude-dir=.git . | sort -s -t: -k1,1
            choose --continue --continue --continue --abort; git add -A; git $command $chosen &> /dev/null
        done
        git $command --abort &> /dev/null; git reset -q --hard
    done
    state
"#;

#[test]
fn random_work_ends_as_with_the_real_git() {
    for seed in 1..=3 {
        let script = format!("seed={seed}; {RANDOM_WORK}");
        let (ours, theirs) = (prepared("true"), prepared("true"));
        let (ours_printed, real) =
            (sandboxed(ours.path(), "rw", &script).1, expected(theirs.path(), &script).1);
        let difference =
            ours_printed.lines().zip(real.lines()).enumerate().find(|(_, (ours, real))| ours != real);
        assert_eq!((difference, ours_printed.len()), (None, real.len()), "seed {seed}");
        expected(ours.path(), "git fsck --strict --no-dangling");
    }
}

#[test]
fn either_git_finishes_what_the_other_began() {
    let setup = "git init -qb main; seq 9 > f; git add f; git commit -qm one; git branch side
        sed -i 5s/5/main/ f; git commit -qam two; git switch -q side
        sed -i 5s/5/side/ f; git commit -qam three; echo g > g; git add g; git commit -qm four
        echo 10 >> f; git commit -qam 'fixup! four'; git format-patch --stdout main > .git/mails";
    for (command, start) in [
        ("merge", "git merge main"),
        ("cherry-pick", "git switch -q main; git cherry-pick -x ..side"),
        ("rebase", "echo local >> g; git rebase --autostash --autosquash --signoff -X patience main"),
        ("rebase", "git rebase --apply main"),
        ("am", "git switch -q main; git am -3 .git/mails"),
    ] {
        let begin = format!("{{ {start} || true; }} &> /dev/null");
        let end = format!(
            "git add f; GIT_EDITOR=true git {command} --continue &> /dev/null
            git log --format='%H %s'; git status; git stash list; ls .git | grep -e ^rebase -e ^seq || true"
        );
        let real = expected(prepared(&format!("{setup}\n{begin}")).path(), &end);
        assert_eq!(sandboxed(prepared(&format!("{setup}\n{begin}")).path(), "rw", &end), real, "{start}");
        let project = prepared(setup);
        sandboxed(project.path(), "rw", &begin);
        assert_eq!(expected(project.path(), &end), real, "{start}");
    }
}

#[test]
fn a_conflict_does_not_swallow_local_changes() {
    let project = prepared(
        "git init -qb main; echo 1 > f; git add f; git commit -qm one; git switch -qc side; git rm -q f
        git commit -qm gone; git switch -q main; echo 2 > f; git commit -qam two; echo mine > f",
    );
    let (status, printed, _) =
        sandboxed(project.path(), "cow", "git merge side || git merge --abort || cat f");
    assert_eq!((status, printed.as_str()), (0, "mine\n"));
}
