//! Work that leaves a copy-on-write view as a bundle, and the real git's verdict on it.

use std::path::Path;
use std::time::Duration;

use wentle::{Bundle, Bundles, MountMode, Sandbox};

use crate::owner::{Owner, SAVE};

const OWN_STATE: &str = "git for-each-ref refs/heads refs/tags refs/remotes; git stash list; git status -sb";

fn view(owner: &Owner) -> Sandbox {
    owner.mounted(MountMode::CopyOnWrite).build().unwrap()
}

async fn work(sandbox: &Sandbox, script: &str) -> String {
    crate::stdout(sandbox, &format!("set -e; {SAVE}{script}")).await
}

async fn only_bundle(sandbox: &Sandbox) -> Bundle {
    let Bundles { mut bundles, failures, .. } = sandbox.bundles().await.unwrap();
    assert_eq!((bundles.len(), &failures[..]), (1, &[][..]), "{bundles:?}");
    bundles.remove(0)
}

async fn assert_no_work(sandbox: &Sandbox) {
    assert_eq!(sandbox.bundles().await.unwrap(), Bundles::default());
}

/// Runs the bundle's command, and gives the subject of each reference that it has made, sorted.
fn take_in(owner: &Owner, bundle: &Bundle) -> String {
    let file = owner.scratch().join("-the $work: it's.bundle");
    std::fs::write(&file, &bundle.bytes).unwrap();
    owner.run(&format!("cd /; {}", bundle.fetch_command(&file)));
    let path = bundle.host_path.strip_prefix(&owner.folder).unwrap();
    owner.run(&format!(
        "cd $'./{}'; git bundle verify -q \"$OLDPWD\"/../*.bundle; git fsck --no-dangling >&2
        git for-each-ref --format='%(refname:lstrip=3) %(subject)' {} | sed -E 's,/[0-9a-f]{{12}} , ,' | sort",
        path.display(),
        bundle.namespace
    ))
}

#[tokio::test]
async fn every_kind_of_work_comes_out_and_the_owners_own_is_untouched() {
    let owner = Owner::new("git tag v1; git branch old; git gc -q; echo mine >> a; git stash -qm owners");
    let sandbox = view(&owner);
    let script = "
        git switch -qc fix/it; save b fix; git tag -am release v2; git tag -f v1 > /dev/null; git switch -q main
        save a three; git branch new HEAD~2
        echo x >> a; git stash -qm first; echo y > untracked; git stash -qum second
        git switch -q --detach; save c adrift";
    work(&sandbox, script).await;
    owner.run("save d meanwhile");
    let (before, changes) = (owner.run(OWN_STATE), sandbox.changes().await.unwrap());

    let bundle = only_bundle(&sandbox).await;
    assert_eq!((&*bundle.path, &bundle.host_path), (Path::new("/workspace"), &owner.folder));
    assert_eq!(sandbox.changes().await.unwrap(), changes);
    assert!(bundle.refs.contains(&"refs/heads/fix/it".into()));
    assert_eq!(
        take_in(&owner, &bundle),
        "detached adrift\nheads/fix/it fix\nheads/main three\nheads/new one\n\
         stashes On main: first\nstashes On main: second\ntags/v1 fix\ntags/v2 release\n"
    );
    assert_eq!(owner.run(OWN_STATE), before);
    let apply = "for it in $(git for-each-ref --format='%(refname)' 'refs/wentle/*/stashes/*'); do git stash apply -q $it > /dev/null; done";
    let merge = format!("git merge -q --no-edit {}/heads/main", bundle.namespace);
    assert_eq!(owner.run(&format!("{merge}; {apply}; cat a untracked")), "one\ntwo\nthree\nx\ny\n");
    assert_no_work(&sandbox).await;
}

#[tokio::test]
async fn the_owners_work_is_not_taken_for_the_sandboxs() {
    let owner = Owner::new("git branch gone; git branch other; git gc -q; echo mine >> a; git stash -q");
    let sandbox = view(&owner);
    assert_no_work(&sandbox).await;
    // These copy the host's references, its list of packed ones and its stashes into the view.
    work(&sandbox, "git reset -q --hard; git branch -qD gone; echo x >> a; git stash -q; git stash drop -q")
        .await;
    work(&sandbox, "git switch -q --detach HEAD~1").await;
    for script in [
        "save a three",
        "git reset -q --hard HEAD~2; save a anew",
        "git branch -f other; git stash drop -q; git gc -q",
    ] {
        owner.run(script);
        assert_no_work(&sandbox).await;
    }
}

#[tokio::test]
async fn work_that_the_owner_has_pulled_and_built_on_is_done() {
    let owner = Owner::new("");
    let sandbox = view(&owner);
    work(&sandbox, "save a three; save a four").await;
    std::fs::write(owner.scratch().join("file"), only_bundle(&sandbox).await.bytes).unwrap();
    owner.run("git pull -q ../file main; save a five");
    assert_no_work(&sandbox).await;
}

#[tokio::test]
async fn branches_are_amended_rewound_and_renamed_between_fetches() {
    let owner = Owner::new("git config fetch.prune true");
    let sandbox = view(&owner);
    for (script, expected) in [
        ("git reset -q --hard HEAD~1", "heads/main one\n"),
        ("git tag light; git branch fix", "heads/fix one\ntags/light one\n"),
        ("git switch -q fix; save b draft", "heads/fix draft\n"),
        ("git commit -q --amend -m final", "heads/fix final\n"),
        ("git branch -m fix/renamed", "heads/fix/renamed final\n"),
    ] {
        work(&sandbox, script).await;
        assert_eq!(take_in(&owner, &only_bundle(&sandbox).await), expected, "{script}");
        assert_no_work(&sandbox).await;
    }
    assert_eq!(owner.run("git log --all --format=%s | sort"), "draft\nfinal\none\ntwo\n");
}

#[tokio::test]
async fn an_earlier_command_takes_in_a_newer_bundle() {
    let owner = Owner::new("git config fetch.prune true");
    let (sandbox, file) = (view(&owner), owner.scratch().join("file"));
    let mut command = None;
    for script in [
        "save a draft; echo x >> a; git stash -qm x",
        "git commit -q --amend -m final; echo y >> a; git stash -qm y",
    ] {
        work(&sandbox, script).await;
        let bundle = only_bundle(&sandbox).await;
        std::fs::write(&file, &bundle.bytes).unwrap();
        owner.run(command.get_or_insert_with(|| bundle.fetch_command(&file)));
    }
    let subjects = owner.run("git for-each-ref --format='%(subject)' refs/wentle | sort");
    assert_eq!(subjects, "On main: x\nOn main: y\nfinal\n");
}

#[tokio::test]
async fn what_the_host_has_is_left_out() {
    let owner = Owner::new(
        "git switch -qc side; head -c 300000 /dev/urandom > big; save big big; git switch -q main",
    );
    let sandbox = view(&owner);
    work(&sandbox, "git checkout -q side -- big; git commit -qm borrowed").await;
    let bundle = only_bundle(&sandbox).await;
    assert!(bundle.bytes.len() < 2000, "{}", bundle.bytes.len());
    assert_eq!(take_in(&owner, &bundle), "heads/main borrowed\n");
}

#[tokio::test]
async fn each_repository_has_its_own_and_a_damaged_one_costs_no_other() {
    let owner = Owner::new(
        "git clone -q . ../library; git clone -q . nested; git submodule -q add ../library refs/lib; git commit -qm sub
        git worktree add -q --detach linked; echo 'gitdir: ../.git/worktrees/linked' > linked/.git",
    );
    let sandbox = view(&owner);
    let script = r"
        (cd linked; save a linked); (cd nested; save a nested); (cd refs/lib; save a submodule)
        git init -qb main $'new\n\e[2J'; (cd new*; save a new)
        git init -q damaged; cd damaged; save a lost; rm -f .git/objects/$(git rev-parse HEAD:a | sed 's,..,&/,')";
    work(&sandbox, script).await;
    let Bundles { bundles, failures, .. } = sandbox.bundles().await.unwrap();
    let taken: Vec<_> = bundles.iter().map(|it| (it.path.to_str().unwrap(), take_in(&owner, it))).collect();
    let expected = [
        ("/workspace", "detached linked\n"),
        ("/workspace/.git/modules/refs/lib", "heads/main submodule\n"),
        ("/workspace/nested", "heads/main nested\n"),
        ("/workspace/new\n\x1b[2J", "heads/main new\n"),
    ];
    assert_eq!(taken, expected.map(|(path, refs)| (path, refs.to_owned())));
    assert!(!bundles[3].fetch_command("file".as_ref()).contains(char::is_control));
    assert_eq!(failures.len(), 1);
    assert!(
        failures[0]
            .to_string()
            .starts_with("cannot export the commits in \"/workspace/damaged\": unable to read")
    );
}

#[tokio::test]
async fn nothing_that_a_script_leaves_behind_is_in_the_way() {
    let owner = Owner::new("");
    let builder = owner.mounted(MountMode::CopyOnWrite).disk(1 << 20).memory(48 << 20).max_processes(6);
    let builder = builder.env("GIT_OBJECT_DIRECTORY", "/nowhere").timeout(Duration::ZERO);
    let sandbox = builder.command("git-export", |_| async { Ok(1) }).build().unwrap();
    let script = format!(
        "unset GIT_OBJECT_DIRECTORY; {SAVE} save a three
        touch .git/{{index,HEAD,packed-refs,refs/heads/main}}.lock; echo '[broken' | tee -a .git/config ~/.gitconfig
        cat /dev/zero > /tmp/full; while touch /tmp/$((++n)); do :; done"
    );
    sandbox.script(script).timeout(crate::PATIENCE).output().await.unwrap();
    let start = || sandbox.command("sleep").arg("1000").timeout(None).spawn().ok();
    let sleepers: Vec<_> = std::iter::from_fn(start).collect();
    assert!(!sleepers.is_empty());
    assert_eq!(take_in(&owner, &only_bundle(&sandbox).await), "heads/main three\n");
}

#[tokio::test]
async fn a_repository_that_replaces_a_hidden_one_carries_nothing_of_it() {
    let owner = Owner::new("save .env hunter2");
    let sandbox = owner.mounted(MountMode::CopyOnWrite).hide(".env").build().unwrap();
    work(&sandbox, "git init -qb main; git add -A; git commit -qm anew").await;
    let bundle = only_bundle(&sandbox).await;
    assert_eq!(take_in(&owner, &bundle), "heads/main anew\n");
    assert_eq!(owner.run(&format!("git ls-tree --name-only {}/heads/main", bundle.namespace)), "a\n");

    // A tree that names the secret, in a repository that borrows from wherever the host's objects might be.
    let secret = owner.run("git rev-parse HEAD:.env");
    let script = format!(
        r#"git init -qb main thief; cd thief; save a bait; mkdir -p .git/objects/info
        tree=$(printf "100644 x\0$(echo {} | sed 's/../\\x&/g')" | git hash-object -wt tree --stdin)
        git cat-file commit HEAD | sed "1s/ .*/ $tree/" | git hash-object -wt commit --stdin > /tmp/id
        cp /tmp/id .git/refs/heads/main
        echo /.originals/0/.git/objects > .git/objects/info/alternates"#,
        secret.trim()
    );
    work(&sandbox, &script).await;
    let Bundles { bundles, failures, .. } = sandbox.bundles().await.unwrap();
    assert!(bundles.iter().all(|bundle| bundle.path == Path::new("/workspace")));
    assert_eq!(failures[0].reason, format!("unable to read {}", secret.trim()));
}

#[tokio::test]
async fn a_script_can_make_a_bundle_itself() {
    let owner = Owner::new("git tag -am first v1 HEAD~1; git gc -q; save b three");
    let sandbox = owner.mounted(MountMode::ReadWrite).build().unwrap();
    let ranges = ["--all", "v1..main", "HEAD ^HEAD~1", "--branches --not v1", "--tags"];
    for range in ranges {
        work(
            &sandbox,
            &format!("git bundle create -q ours {range}; git bundle create - {range} | cmp - ours"),
        )
        .await;
        let describe = |file| {
            format!(
                "git bundle verify {file} | sed 's/^\\([0-9a-f]*\\) $/\\1/'; git index-pack --stdin --fix-thin ../{file}.pack < <(sed '1,/^$/d' {file}) > /dev/null; git show-index < ../{file}.idx | cut -d' ' -f2; rm -f ../{file}.*"
            )
        };
        let expected = owner
            .run(&format!("git -c pack.window=0 bundle create -q theirs {range}; {}", describe("theirs")));
        assert_eq!(owner.run(&describe("ours")), expected, "{range}");
    }
    let refusal = sandbox
        .run("git bundle create empty main..main; echo $?; git bundle verify -q ours; ls")
        .await
        .unwrap();
    assert_eq!(refusal.stdout_text(), "128\na\nb\nours\ntheirs\n");
    assert!(refusal.stderr_text().contains("Refusing to create empty bundle"));
    assert!(refusal.stderr_text().contains("ours is okay"));
}

#[tokio::test]
async fn a_bundle_that_would_be_too_large_costs_only_itself() {
    let owner = Owner::new("git config core.compression 0; head -c 65M /dev/urandom > big; save big big");
    let sandbox = owner.mounted(MountMode::CopyOnWrite).disk(1 << 20).build().unwrap();
    let script = "
        git init -qb main small; (cd small; save a small)
        git init -qb main borrower; mkdir -p borrower/.git/objects/info
        echo /workspace/.git/objects > borrower/.git/objects/info/alternates
        git rev-parse HEAD > borrower/.git/refs/heads/main";
    work(&sandbox, script).await;
    let Bundles { bundles, failures, .. } = sandbox.bundles().await.unwrap();
    assert_eq!(Vec::from_iter(bundles.iter().map(|it| take_in(&owner, it))), ["heads/main small\n"]);
    assert_eq!(failures[0].path, Path::new("/workspace/borrower"));
    assert_eq!(failures[0].reason, "the bundles would be larger than the disk limit");
}

#[tokio::test]
async fn commits_come_out_of_a_restored_snapshot() {
    let owner = Owner::new("");
    let (sandbox, file) = (view(&owner), owner.scratch().join("snapshot"));
    work(&sandbox, "save a three").await;
    sandbox.snapshot(&file, None).await.unwrap();
    let restored = owner.mounted(MountMode::CopyOnWrite).restore(file).build().unwrap();
    assert_eq!(take_in(&owner, &only_bundle(&restored).await), "heads/main three\n");
}
