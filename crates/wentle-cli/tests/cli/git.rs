//! The sandbox's git on repositories that the real one made, and the real one's verdict on what it writes.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

use crate::{ok, run, wentle};

pub const PRELUDE: &str = "\
    set -e -o pipefail
    export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}
";

/// A project with some history, a branch and a tag, all packed, and then one loose commit.
const PROJECT: &str = r#"
    git init -qb main
    mkdir src docs
    printf 'target/\n*.log\n' > .gitignore
    printf '#!/bin/sh\necho building\n' > build.sh; chmod +x build.sh
    ln -s docs/guide.md README.md
    printf 'old\r\nstyle\r\n' > 'docs/notes é.txt'
    seq -f 'fn step_%g() { retry(3); }' 400 > src/lib.rs
    for i in $(seq 30); do
        sed -i "$((i * 13))s/3/$((i + 3))/" src/lib.rs
        echo "Paragraph $i." >> docs/guide.md
        git add -A
        GIT_AUTHOR_DATE="$((1600000000 + i * 86400)) +0000" git commit -qm "Tune step $i"
    done
    git branch release HEAD~20
    git tag -am 'First release' v1 release
    git gc -q --aggressive
    git verify-pack -v .git/objects/pack/*.idx | grep 'chain length = 2' > /dev/null
    git mv docs/guide.md docs/manual.md
    git commit -qm 'Rename the guide'
    mkdir target; touch target/out build.log scratch
"#;

const INSPECTION: &str = "
    git status; git status --porcelain=v2 --branch --ignored; git ls-files --stage --eol; git branch -v; git tag -n
    git log --stat; git log -p -- src; git show v1 release:src/lib.rs; git diff v1 HEAD; git blame src/lib.rs
    git -C src grep -n 'retry(1' release
";

pub type Outcome = (i32, String, String);

pub fn native(folder: &Path, script: &str) -> Outcome {
    let mut bash = Command::new("bash");
    bash.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    bash.envs([("GIT_CONFIG_NOSYSTEM", "1"), ("LANG", "C.UTF-8"), ("TZ", "UTC")]);
    run(bash.args(["-c", &format!("{PRELUDE}{script}")]).current_dir(folder).stdin(Stdio::null()))
}

/// Mounts `folder` under its own path, since git's files may hold absolute ones.
pub fn sandboxed(folder: &Path, mode: &str, script: &str) -> Outcome {
    let (folder, script) = (folder.to_str().unwrap(), format!("{PRELUDE}{script}"));
    run(&mut wentle(&["--mount", &format!("{folder}:{folder}:{mode}"), "--cwd", folder, "-c", &script]))
}

pub fn prepared(script: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let (status, _, errors) = native(folder.path(), script);
    assert_eq!(status, 0, "{errors}");
    folder
}

/// What the real tools print for `script`, which must succeed.
pub fn expected(folder: &Path, script: &str) -> Outcome {
    let outcome = native(folder, script);
    assert_eq!(outcome.0, 0, "{}", outcome.2);
    outcome
}

/// The mode, time and contents of everything in `folder`.
fn fingerprint(folder: &Path) -> BTreeMap<PathBuf, (u32, std::time::SystemTime, Option<Vec<u8>>)> {
    let mut found = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let metadata = path.symlink_metadata().unwrap();
        if metadata.is_dir() {
            found.extend(fingerprint(&path));
        }
        found.insert(path.clone(), (metadata.mode(), metadata.modified().unwrap(), fs::read(path).ok()));
    }
    found
}

#[test]
fn an_agent_does_a_whole_job_on_a_private_view() {
    let job = r#"
        git status --short --branch
        git log --oneline -5
        git log -1 --format='%h %an %ad %s' -S 'retry(20)' -- src
        git grep -n 'retry(20)'
        git blame -L 220,222 src/lib.rs
        git switch -q -c fix-retries
        git grep -l 'retry(20)' | xargs sed -i 's/retry(20)/retry(LIMIT)/'
        patch -p1 <<'END'
--- a/docs/manual.md
+++ b/docs/manual.md
@@ -1,3 +1,4 @@
 Paragraph 1.
+Retries stop at LIMIT.
 Paragraph 2.
 Paragraph 3.
END
        echo 'const LIMIT: u32 = 20;' > src/limit.rs
        git diff
        git add src docs
        git status
        git diff --cached --stat
        git commit -m 'Name the retry limit'
        git show
        git rev-parse HEAD
        git status --short
    "#;
    let project = prepared(PROJECT);
    let before = fingerprint(project.path());
    let outcome = sandboxed(project.path(), "cow", job);
    assert!(fingerprint(project.path()) == before, "the host's copy changed");
    assert_eq!(outcome, expected(project.path(), job));
}

#[test]
fn packs_are_read_through_a_read_only_mount() {
    // Deltas that name their bases, the 64-bit offsets of a huge pack, and an index with compressed paths.
    let rarer_formats =
        "git -c repack.useDeltaBaseOffset=false repack -adfq; git update-index --index-version 4
        rm -f .git/objects/pack/*.{idx,rev}; git index-pack --index-version=2,64 .git/objects/pack/*.pack";
    for repack in ["", rarer_formats] {
        let project = prepared(&format!("{PROJECT}{repack}"));
        assert_eq!(sandboxed(project.path(), "ro", INSPECTION), expected(project.path(), INSPECTION));
    }
}

#[test]
fn reading_writes_nothing() {
    // The real git would refresh the index after this.
    let project = prepared(&format!("{PROJECT} touch src/lib.rs"));
    let before = fingerprint(project.path());
    assert_eq!(sandboxed(project.path(), "rw", INSPECTION).0, 0);
    assert!(fingerprint(project.path()) == before);
}

#[test]
fn a_read_only_mount_refuses_changes() {
    let project = prepared(PROJECT);
    let (status, _, errors) = sandboxed(project.path(), "ro", "git add scratch");
    assert_eq!(status, 128);
    assert!(errors.ends_with("index.lock': Read-only file system\n"), "{errors}");
}

#[test]
fn the_real_git_accepts_what_is_written() {
    let work = "
        git switch -qc topic release
        mkdir a a.b; touch a/z a.b/z a-b a0 $'odd\\n\"name'; head -c 300000 /dev/zero > big; ln -s a link
        git add -A; git rm -q build.sh; git mv src lib; git commit -qm 'Shuffle'
        echo more >> big; git commit -qa --amend --no-edit; git tag -am Second v2
        git branch -qD release; git branch -m main trunk; git tag -d v1
        echo wip >> big; touch loose; git stash -qu
        echo later > later; git add -N later; echo staged >> a0; git add a0
    ";
    let verdict = "
        git fsck --strict --no-dangling; git status --porcelain=v2 --branch; git ls-files --stage
        git for-each-ref; git reflog; git reflog trunk; git reset -q; git stash pop -q; git gc -q; git fsck --strict --no-dangling
    ";
    let (ours, theirs) = (prepared(PROJECT), prepared(PROJECT));
    assert_eq!(sandboxed(ours.path(), "rw", work), expected(theirs.path(), work));
    assert_eq!(native(ours.path(), verdict), expected(theirs.path(), verdict));
}

#[test]
fn clones_and_linked_work_trees_are_understood() {
    let folder = prepared(&format!(
        "mkdir origin; cd origin; {PROJECT} cd ..
        git clone -q --depth 3 \"file://$PWD/origin\" shallow
        git clone -q --shared origin borrower; git -C borrower reset -q --hard HEAD~2
        git clone -q --separate-git-dir apart.git origin apart
        git -C origin worktree add -q ../linked release"
    ));
    let script = "for clone in shallow borrower apart linked; do (
        cd $clone/src; git status -sb; git branch -avv; git log --oneline --decorate
        echo edit >> lib.rs; git commit -am Edit; git status -sb
    ) done
    git -C linked switch main 2> /dev/null || echo in use";
    assert_eq!(sandboxed(folder.path(), "cow", script), expected(folder.path(), script));
}

#[test]
fn operations_that_the_real_git_began_are_shown_and_concluded() {
    for operation in ["merge", "cherry-pick", "rebase"] {
        let project = prepared(&format!(
            "git init -qb main; echo 1 > f; git add f; git commit -qm one; git branch side
            echo 2 > f; git commit -qam two; git switch -q side; echo 3 > f; git commit -qam three
            git {operation} main || true"
        ));
        let script = "git status; git branch; git checkout --theirs f; git add f; git status
            GIT_EDITOR=true git commit; git log --format='%h %p %B'";
        assert_eq!(sandboxed(project.path(), "cow", script), expected(project.path(), script), "{operation}");
    }
}

#[test]
fn damage_is_reported() {
    let project = prepared(PROJECT);
    for damage in [
        "truncate -s 2000 .git/objects/pack/*.pack",
        "truncate -s 1500 .git/objects/pack/*.idx",
        "truncate -s 99 .git/index",
    ] {
        let script = format!("chmod -R u+w .git; {damage}; git status > /dev/null; git log -p > /dev/null");
        let (status, _, errors) = sandboxed(project.path(), "cow", &script);
        assert!(status == 128 && errors.starts_with("fatal: "), "{damage}: {status} {errors}");
    }
    assert_eq!(
        sandboxed(project.path(), "cow", "rm .git/index; git reset -q; git status -s"),
        ok("?? scratch\n")
    );
}
