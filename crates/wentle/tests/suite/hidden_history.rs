//! A hidden file cannot be read from a repository's history either.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use wentle::{MountMode, Sandbox};

use crate::owner::{Owner, SAVE};
use crate::stdout;

const MODES: [MountMode; 3] = [MountMode::ReadOnly, MountMode::ReadWrite, MountMode::CopyOnWrite];

/// The folders under `/workspace` in which objects can be seen.
async fn object_stores(sandbox: &Sandbox) -> String {
    let files = r"find . -type f -regex '.*/objects/\(..\|pack\)/.*'";
    stdout(sandbox, &format!("cd /workspace; {files} | sed 's,/objects/.*,,' | sort -u | xargs"))
        .await
        .trim()
        .into()
}

/// Each concealed repository, with the file for which it is.
fn reasons(sandbox: &Sandbox) -> Vec<String> {
    let describe = |it: wentle::HiddenHistory| {
        format!("{} {}", it.path.display(), it.hidden_file.unwrap_or("?".into()).display())
    };
    sandbox.hidden_histories().into_iter().map(describe).collect()
}

#[tokio::test]
async fn a_tracked_secret_hides_the_repository_unless_its_history_is_shown() {
    let owner = Owner::new("save .env hunter2");
    for mode in MODES {
        let sandbox = owner.mounted(mode).hide(".env").build().unwrap();
        let [history] = &sandbox.hidden_histories()[..] else { panic!("{mode:?}") };
        assert_eq!(history.host_path, owner.folder.join(".git"));
        let line = r#""/workspace/.git" is hidden because it holds a copy of the hidden file ".env""#;
        assert_eq!(history.to_string(), line);
        let output = sandbox.fork().run("git diff; git show HEAD:.env; cat .git/HEAD; ls -A").await.unwrap();
        assert!(output.stdout_text().ends_with("a\n") && !output.stdout_text().contains(".git\n"));
        assert!(
            !output.stdout_text().contains("hunter2")
                && output.stderr_text().contains("not a git repository")
        );

        let sandbox = owner.mounted(mode).hide(".env").show_history(true).build().unwrap();
        assert_eq!(stdout(&sandbox, "git show HEAD:.env").await, "hunter2\n");
        assert_eq!(sandbox.hidden_histories(), []);
    }
}

#[tokio::test]
async fn git_works_as_ever_when_no_hidden_file_was_tracked() {
    let owner = Owner::new(
        "echo hunter2 | tee .env .env.example; save .env.example example; mkdir config; echo {} > config/a.json
        save package.json top; git clone -q . ../library; git submodule -q add ../library lib; git commit -qm sub
        git worktree add -q ../linked; git gc -q; echo draft > a; git add a; git reset -q --hard",
    );
    for mode in MODES {
        let sandbox = owner.mounted(mode).hide(".env").hide("config/*.json").build().unwrap();
        assert_eq!(stdout(&sandbox, "git status -s; git -C lib log -1 --format=%s").await, "top\n");
        if mode != MountMode::ReadOnly {
            let script =
                "save a more; git init -q made; cd made; save a made; cd ..; cp -r made copy; mv copy moved";
            let checks = "git -C moved log --format=%s; rm -rf made moved; git log -1 --format=%s";
            assert_eq!(stdout(&sandbox, &format!("set -e; {SAVE}{script}; {checks}")).await, "made\nmore\n");
        }
        assert_eq!(sandbox.hidden_histories(), []);
    }
    owner.run("git fsck");
}

#[tokio::test]
async fn every_copy_in_a_repository_counts() {
    let removed = "save .env hunter2; git rm -q --cached .env; git commit -qm untrack";
    let in_folder = "mkdir -p app/keys; save app/keys/id hunter2; git rm -rq app; git commit -qm remove";
    for (script, glob, file) in [
        ("echo hunter2 > .env; git add .env", ".env", ".env"),
        (removed, ".env", ".env"),
        (&format!("{removed}; git gc -q --aggressive"), "*.env", ".env"),
        ("git switch -qc side; save .env hunter2; git switch -q main", ".env", ".env"),
        ("echo hunter2 > .env; git stash -qu; echo x >> a; git stash -q", ".env", ".env"),
        ("echo hunter2 > .env; git stash -qu; git stash drop -q; git gc -q", ".env", ".env"),
        ("save .env hunter2; git reset -q --hard HEAD~1; rm -r .git/logs .git/ORIG_HEAD", ".env", ".env"),
        ("echo hunter2 > .env; git add .env; git write-tree; git rm -qf .env", ".env", ".env"),
        ("mkdir keys; echo hunter2 > keys/id; git add -A; git reset -q", "keys", "keys/id"),
        ("git worktree add -q ../linked; cd ../linked; echo hunter2 > .env; git add .env", ".env", ".env"),
        ("git worktree add -q linked; cd linked; save key hunter2", "linked/key", "key"),
        (in_folder, "keys", "app/keys"),
        (in_folder, "app/*/id", "app/keys/id"),
        (in_folder, "/workspace/app/keys", "app/keys"),
    ] {
        let owner = Owner::new(script);
        let sandbox = owner.mounted(MountMode::ReadOnly).hide(glob).build().unwrap();
        assert_eq!(reasons(&sandbox), [format!("/workspace/.git {file}")], "{script}");
        assert_eq!(object_stores(&sandbox).await, "", "{script}");
    }
}

#[tokio::test]
async fn nested_and_bare_repositories_are_judged_when_they_are_come_upon() {
    let owner = Owner::new(
        "mkdir deep; git clone -q . deep/clean; git clone -q . deep/app; git clone -q --bare . clean.git
        cd deep/app; save key hunter2; git clone -q --bare . ../../backup
        git clone -q --separate-git-dir=../../apart . ../twin",
    );
    for (mode, glob) in MODES.into_iter().zip(["key", "deep/app/key", "**/app/key"]) {
        let reports = Arc::new(AtomicUsize::new(0));
        let counter = reports.clone();
        let builder =
            owner.mounted(mode).hide(glob).on_hidden_history(move |_| _ = counter.fetch_add(1, Relaxed));
        let sandbox = builder.build().unwrap();
        assert_eq!(sandbox.hidden_histories(), []);
        assert_eq!(object_stores(&sandbox).await, "./.git ./clean.git ./deep/clean/.git");
        assert_eq!(
            reasons(&sandbox),
            ["/workspace/apart key", "/workspace/backup key", "/workspace/deep/app/.git key"]
        );
        assert_eq!(reports.load(Relaxed), 3);
    }
}

#[tokio::test]
async fn a_submodules_secret_hides_the_directory_that_stores_it() {
    let library = "git clone -q . ../library; (cd ../library; save key hunter2)";
    for (script, glob) in [
        ("git submodule -q add ../library vendor/lib", "key"),
        ("git submodule -q add --name other ../library vendor/lib", "vendor/lib/key"),
        (
            "git submodule -q add ../library vendor/lib; git submodule -q deinit -f vendor/lib",
            "vendor/lib/key",
        ),
    ] {
        let owner = Owner::new(&format!("{library}; {script}"));
        let sandbox = owner.mounted(MountMode::ReadOnly).hide(glob).build().unwrap();
        assert_eq!(reasons(&sandbox), ["/workspace/.git key"], "{script}");
        assert_eq!(object_stores(&sandbox).await, "");
    }
}

#[tokio::test]
async fn a_git_directory_that_is_mounted_by_itself_is_judged_by_its_work_tree() {
    let owner = Owner::new("save key hunter2");
    let builder =
        owner.mounted(MountMode::ReadWrite).mount(owner.folder.join(".git"), "/git", MountMode::ReadOnly);
    assert_eq!(
        stdout(&builder.clone().hide("./other").build().unwrap(), "git -C /git log -1 --format=%s").await,
        "hunter2\n"
    );
    assert_eq!(stdout(&builder.hide("/workspace/key").build().unwrap(), "ls -A /git").await, "");
}

#[tokio::test]
async fn a_repository_that_cannot_be_read_is_hidden() {
    for script in [
        "echo garbage > .git/index",
        "git update-index --split-index",
        "git gc -q; for it in .git/objects/pack/*.pack; do chmod u+w $it; truncate -s 20 $it; done",
        "rm -rf .git; git init -q --object-format=sha256; save b x; rm .git/index",
    ] {
        let owner = Owner::new(script);
        let sandbox = owner.mounted(MountMode::ReadOnly).hide(".env").build().unwrap();
        assert_eq!(reasons(&sandbox), ["/workspace/.git ?"], "{script}");
        assert!(sandbox.hidden_histories()[0].to_string().contains("cannot be searched for hidden files"));
        assert_eq!(object_stores(&sandbox).await, "");
    }
}

#[tokio::test]
async fn objects_that_the_host_is_still_receiving_are_hidden() {
    let owner = Owner::new(
        "cd .git/objects; mkdir -p ab tmp_objdir-incoming-1; touch ab/tmp_obj_Ab3dEf pack/tmp_pack_Ab3dEf pack/pack-1.pack",
    );
    let sandbox = owner.mounted(MountMode::ReadOnly).hide(".env").build().unwrap();
    assert_eq!(
        stdout(&sandbox, "find .git -name 'tmp_*' -o -name '*.pack'; git log --format=%s").await,
        "two\none\n"
    );
}

#[tokio::test]
async fn rearranging_a_writable_mount_uncovers_nothing_in_this_run_or_the_next() {
    let setup = "mkdir -p up/store; git clone -q . up/app; cd up/app; save key hunter2; git clone -q --bare . ../store/bare";
    for glob in ["key", "up/app/key"] {
        for attempt in [
            "mv up/app/.git loot; : > up/app/.git/index; rm -rf up/app/.git/*; mv up/app/.git/objects loot",
            "mv up elsewhere; mv elsewhere/app/.git loot",
            "cd up/store; rm bare/HEAD; mv bare/objects loot; chmod 0 bare; ls bare; chmod 755 bare",
            "mkdir up/store/new; mv up/store/bare up/store/new/.git",
            "mkdir -p .git/modules; mv up/store .git/modules/store; mv up .git/up",
            "cd up; mv store modules; mkdir objects; echo 'ref: refs/heads/main' > HEAD",
        ] {
            let owner = Owner::new(setup);
            let builder = owner.mounted(MountMode::ReadWrite).hide(glob);
            let sandbox = builder.clone().build().unwrap();
            sandbox.run(attempt).await.unwrap();
            let secret = owner.run("echo hunter2 | git hash-object --stdin");
            let search = format!("find . -name {}", secret[2..].trim());
            assert_eq!(owner.run(&search).lines().count(), 2, "{attempt}");
            for sandbox in [sandbox, builder.build().unwrap()] {
                assert_eq!(stdout(&sandbox, &search).await, "", "{glob}: {attempt}");
            }
        }
    }
}

#[tokio::test]
async fn a_secret_that_the_owner_starts_to_track_is_hidden_from_a_running_sandbox() {
    for (mode, script) in MODES.into_iter().zip([
        "git add .env",
        "git clone -q . ../other; (cd ../other; save .env hunter2); git -c fetch.unpackLimit=1 fetch -q ../other main",
        "git hash-object -w .env",
    ]) {
        let owner = Owner::new("echo hunter2 > .env");
        let builder = owner.mounted(mode).hide(".env");
        let sandbox = builder.clone().build().unwrap();
        let session = sandbox.session().await.unwrap();
        let inside = session.run("git log --format=%s; cd .git/objects").await.unwrap();
        assert_eq!(inside.stdout_text(), "two\none\n");

        let secret = owner.run(&format!("{script} > /dev/null; git hash-object .env"));
        let read = format!("cat {}/{} pack/*.pack | wc -c", &secret[..2], secret[2..].trim());
        assert_eq!(session.run(&read).await.unwrap().stdout_text(), "0\n", "{script}");
        for sandbox in [sandbox, builder.build().unwrap()] {
            assert_eq!(reasons(&sandbox), ["/workspace/.git .env"]);
            assert!(sandbox.files().metadata(Path::new(".git")).await.is_err());
        }
    }
}

#[tokio::test]
async fn a_history_from_which_the_secret_has_been_purged_is_shown_again() {
    let owner = Owner::new("save .env hunter2");
    let builder = owner.mounted(MountMode::ReadOnly).hide(".env");
    assert_eq!(reasons(&builder.clone().build().unwrap()), ["/workspace/.git .env"]);
    owner.run("git reset -q HEAD~1; git reflog expire --expire=now --all; git gc -q --prune=now");
    assert_eq!(stdout(&builder.build().unwrap(), "git log --format=%s").await, "two\none\n");
}

#[tokio::test]
async fn a_runtimes_only_thread_can_wait_for_a_verdict() {
    let owner = Owner::new("git clone -q . nested; cd nested; save .env hunter2");
    let runtime = wentle::Runtime::builder().threads(1).build().unwrap();
    let builder = runtime.sandbox().mount(&owner.folder, "/workspace", MountMode::CopyOnWrite);
    assert_eq!(object_stores(&builder.hide(".env").build().unwrap()).await, "./.git");
}

#[tokio::test]
async fn git_confuses_no_hidden_repository_with_the_one_around_it() {
    let owner = Owner::new("git clone -q . nested; echo draft >> a; cd nested; save .env hunter2");
    let sandbox = owner.mounted(MountMode::ReadWrite).hide(".env").build().unwrap();
    let output = sandbox.run("git clean -fd; cd nested; git reset --hard").await.unwrap();
    assert!(output.stderr_text().contains("not a git repository"));
    assert_eq!(owner.run("tail -1 a; git -C nested status -s"), "draft\n");
}
