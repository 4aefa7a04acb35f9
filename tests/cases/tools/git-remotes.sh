# Recorded from git 2.47.

#### cloning a path
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; save() { echo $2 >>$1; git add $1; git commit -qm $2; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git config --global init.defaultBranch main
git init -q up; cd up; save a one; git tag -am first v1; save a two; git branch side; save b three; git tag light; cd ..
t clone up c; cd c; t status -sb; t for-each-ref; cat .git/config .git/packed-refs a; t reflog; t symbolic-ref refs/remotes/origin/HEAD; t fsck; cd ..
t clone up c; t clone absent; t clone -b nope up d; t clone -o "a b" up d; ls; git init -q empty; t clone empty e; cat e/.git/config
## status: 0
## stdout-escaped:
> clone up c\n
Cloning into 'c'...\n
done.\n
> status -sb\n
\x23# main...origin/main\n
> for-each-ref\n
c7f43e39f58a5cec427421a9c4509f879d56104e commit\trefs/heads/main\n
c7f43e39f58a5cec427421a9c4509f879d56104e commit\trefs/remotes/origin/HEAD\n
c7f43e39f58a5cec427421a9c4509f879d56104e commit\trefs/remotes/origin/main\n
18f885850f84540d183976c4f068d692a7739b9c commit\trefs/remotes/origin/side\n
c7f43e39f58a5cec427421a9c4509f879d56104e commit\trefs/tags/light\n
f333443555afe9dd7146f6b9b3e20cb3c5462061 tag\trefs/tags/v1\n
[core]\n
\trepositoryformatversion = 0\n
\tfilemode = true\n
\tbare = false\n
\tlogallrefupdates = true\n
[remote "origin"]\n
\turl = /workspace/up\n
\tfetch = +refs/heads/*:refs/remotes/origin/*\n
[branch "main"]\n
\tremote = origin\n
\tmerge = refs/heads/main\n
\x23 pack-refs with: peeled fully-peeled sorted \n
c7f43e39f58a5cec427421a9c4509f879d56104e refs/remotes/origin/main\n
18f885850f84540d183976c4f068d692a7739b9c refs/remotes/origin/side\n
c7f43e39f58a5cec427421a9c4509f879d56104e refs/tags/light\n
f333443555afe9dd7146f6b9b3e20cb3c5462061 refs/tags/v1\n
^070dc7cd6afa3124449c35d642178340079cf8ef\n
one\n
two\n
> reflog\n
c7f43e3 HEAD@{0}: clone: from /workspace/up\n
> symbolic-ref refs/remotes/origin/HEAD\n
refs/remotes/origin/main\n
> fsck\n
> clone up c\n
fatal: destination path 'c' already exists and is not an empty directory.\n
[128]\n
> clone absent\n
fatal: repository 'absent' does not exist\n
[128]\n
> clone -b nope up d\n
Cloning into 'd'...\n
fatal: Remote branch nope not found in upstream origin\n
[128]\n
> clone -o a b up d\n
Cloning into 'd'...\n
fatal: 'a b' is not a valid remote name\n
[128]\n
c\n
up\n
> clone empty e\n
Cloning into 'e'...\n
warning: You appear to have cloned an empty repository.\n
done.\n
[core]\n
\trepositoryformatversion = 0\n
\tfilemode = true\n
\tbare = false\n
\tlogallrefupdates = true\n
[remote "origin"]\n
\turl = /workspace/empty\n
\tfetch = +refs/heads/*:refs/remotes/origin/*\n
[branch "main"]\n
\tremote = origin\n
\tmerge = refs/heads/main\n

#### bare, mirrored, shared and single-branch clones
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; save() { echo $2 >>$1; git add $1; git commit -qm $2; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git config --global init.defaultBranch main
git init -q up; cd up; save a one; git tag -am first v1; save a two; git branch side; save b three; git tag light; cd ..
t clone --bare up; git -C up.git for-each-ref; cat up.git/config; t clone --mirror up m; cat m/config
t clone -q -s up s; cat s/.git/objects/info/alternates; t clone -q --reference up --dissociate --no-local up r; ls r/.git/objects/info/alternates; git -C r fsck
t clone -q --single-branch -b side -o far file://$PWD/up one; git -C one for-each-ref; cat one/.git/config
t clone -q -b v1 -c advice.detachedHead=false up tag; git -C tag status -sb; t clone -qn --no-tags up n; ls n; git -C n tag
## status: 0
## stdout:
> clone --bare up
Cloning into bare repository 'up.git'...
done.
c7f43e39f58a5cec427421a9c4509f879d56104e commit	refs/heads/main
18f885850f84540d183976c4f068d692a7739b9c commit	refs/heads/side
c7f43e39f58a5cec427421a9c4509f879d56104e commit	refs/tags/light
f333443555afe9dd7146f6b9b3e20cb3c5462061 tag	refs/tags/v1
[core]
	repositoryformatversion = 0
	filemode = true
	bare = true
[remote "origin"]
	url = /workspace/up
> clone --mirror up m
Cloning into bare repository 'm'...
done.
[core]
	repositoryformatversion = 0
	filemode = true
	bare = true
[remote "origin"]
	url = /workspace/up
	fetch = +refs/*:refs/*
	mirror = true
> clone -q -s up s
/workspace/up/.git/objects
> clone -q --reference up --dissociate --no-local up r
ls: cannot access 'r/.git/objects/info/alternates': No such file or directory
> clone -q --single-branch -b side -o far file:///workspace/up one
18f885850f84540d183976c4f068d692a7739b9c commit	refs/heads/side
18f885850f84540d183976c4f068d692a7739b9c commit	refs/remotes/far/side
f333443555afe9dd7146f6b9b3e20cb3c5462061 tag	refs/tags/v1
[core]
	repositoryformatversion = 0
	filemode = true
	bare = false
	logallrefupdates = true
[remote "far"]
	url = file:///workspace/up
	fetch = +refs/heads/side:refs/remotes/far/side
[branch "side"]
	remote = far
	merge = refs/heads/side
> clone -q -b v1 -c advice.detachedHead=false up tag
## HEAD (no branch)
> clone -qn --no-tags up n

#### shallow clones are deepened
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; save() { echo $2 >>$1; git add $1; git commit -qm $2; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git config --global init.defaultBranch main
git init -q up; cd up; save a one; git tag -am first v1; save a two; git branch side; save b three; git tag light; cd ..
t clone --depth 1 up ignored; t clone --depth 1 file://$PWD/up c; cd c; l() { git log --format=%s%d; cat .git/shallow | uniq; git fsck; }; l
t fetch --deepen 1; l; (cd ../up; save a four); t pull -q; l; t fetch --unshallow; l; t fetch --unshallow; cd ..
t clone -q --shallow-exclude v1 file://$PWD/up d; cd d; l; cd ..; t clone -q d e; cd e; l; git init -q --bare ../new; t push ../new main
## status: 0
## stdout:
> clone --depth 1 up ignored
Cloning into 'ignored'...
warning: --depth is ignored in local clones; use file:// instead.
done.
> clone --depth 1 file:///workspace/up c
Cloning into 'c'...
three (grafted, HEAD -> main, tag: light, origin/main, origin/HEAD)
c7f43e39f58a5cec427421a9c4509f879d56104e
> fetch --deepen 1
three (HEAD -> main, tag: light, origin/main, origin/HEAD)
two (grafted)
18f885850f84540d183976c4f068d692a7739b9c
> pull -q
four (HEAD -> main, origin/main, origin/HEAD)
three (tag: light)
two (grafted)
18f885850f84540d183976c4f068d692a7739b9c
> fetch --unshallow
From file:///workspace/up
 * [new tag]         v1         -> v1
four (HEAD -> main, origin/main, origin/HEAD)
three (tag: light)
two
one (tag: v1)
cat: .git/shallow: No such file or directory
> fetch --unshallow
fatal: --unshallow on a complete repository does not make sense
[128]
> clone -q --shallow-exclude v1 file:///workspace/up d
four (HEAD -> main, origin/main, origin/HEAD)
three (tag: light)
two (grafted)
18f885850f84540d183976c4f068d692a7739b9c
> clone -q d e
four (HEAD -> main, origin/main, origin/HEAD)
three (tag: light)
two (grafted)
18f885850f84540d183976c4f068d692a7739b9c
> push ../new main
To ../new
 ! [remote rejected] main -> main (shallow update not allowed)
error: failed to push some refs to '../new'
[1]

#### fetching branches and tags
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; save() { echo $2 >>$1; git add $1; git commit -qm $2; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git config --global init.defaultBranch main
git init -q up; cd up; save a one; git tag -am first v1; save a two; git branch side; save b three; git tag light; cd ..
git clone -q up c; cd up; save a four; git tag -am second v2 HEAD; git branch -f side v1; git branch a-rather-long-name; save a five; git tag -f light >/dev/null; cd ../c
t fetch --dry-run --no-tags; t fetch; cat .git/FETCH_HEAD; t fetch -v; t fetch --tags; t fetch --tags -f --porcelain; t reflog --format=%gs origin/main
git -C ../up branch -qD side; t fetch -p; t fetch origin main:main; t fetch origin nope; t fetch origin main:copy tag v1; cat .git/FETCH_HEAD
t fetch origin v1:copy; t fetch ../up; cat .git/FETCH_HEAD; t fetch origin $(git rev-parse HEAD~); t fetch nowhere; git remote add two ../up; t fetch --all; t fsck
git tag mine; t fetch -pP origin '+refs/heads/*:refs/remotes/origin/*'; t fetch -pP origin
## status: 0
## stdout:
> fetch --dry-run --no-tags
From /workspace/up
   c7f43e3..679582f  main               -> origin/main
 * [new branch]      a-rather-long-name -> origin/a-rather-long-name
 + 18f8858...070dc7c side               -> origin/side  (forced update)
> fetch
From /workspace/up
   c7f43e3..679582f  main               -> origin/main
 * [new branch]      a-rather-long-name -> origin/a-rather-long-name
 + 18f8858...070dc7c side               -> origin/side  (forced update)
 * [new tag]         v2                 -> v2
679582fd6fe56c83898e072c2108e8a0ddfc334c		branch 'main' of /workspace/up
d6c9a98c63f8c7953c447d1675a94f1354f598dd	not-for-merge	branch 'a-rather-long-name' of /workspace/up
070dc7cd6afa3124449c35d642178340079cf8ef	not-for-merge	branch 'side' of /workspace/up
2dad5eb0e0be9a401642a07639f7ccec1d7914cf	not-for-merge	tag 'v2' of /workspace/up
> fetch -v
From /workspace/up
 = [up to date]      main               -> origin/main
 = [up to date]      a-rather-long-name -> origin/a-rather-long-name
 = [up to date]      side               -> origin/side
> fetch --tags
From /workspace/up
 ! [rejected]        light      -> light  (would clobber existing tag)
[1]
> fetch --tags -f --porcelain
t c7f43e39f58a5cec427421a9c4509f879d56104e 679582fd6fe56c83898e072c2108e8a0ddfc334c refs/tags/light
> reflog --format=%gs origin/main
fetch: fast-forward
> fetch -p
From /workspace/up
 - [deleted]         (none)     -> origin/side
> fetch origin main:main
fatal: refusing to fetch into branch 'refs/heads/main' checked out at '/workspace/c'
[128]
> fetch origin nope
fatal: couldn't find remote ref nope
[128]
> fetch origin main:copy tag v1
From /workspace/up
 * [new branch]      main       -> copy
679582fd6fe56c83898e072c2108e8a0ddfc334c		branch 'main' of /workspace/up
f333443555afe9dd7146f6b9b3e20cb3c5462061		tag 'v1' of /workspace/up
> fetch origin v1:copy
From /workspace/up
 ! [rejected]        v1         -> copy  (non-fast-forward)
[1]
> fetch ../up
From ../up
 * branch            HEAD       -> FETCH_HEAD
679582fd6fe56c83898e072c2108e8a0ddfc334c		../up
> fetch origin 18f885850f84540d183976c4f068d692a7739b9c
From /workspace/up
 * branch            18f885850f84540d183976c4f068d692a7739b9c -> FETCH_HEAD
> fetch nowhere
fatal: 'nowhere' does not appear to be a git repository
fatal: Could not read from remote repository.

Please make sure you have the correct access rights
and the repository exists.
[128]
> fetch --all
Fetching origin
Fetching two
From ../up
 * [new branch]      a-rather-long-name -> two/a-rather-long-name
 * [new branch]      main               -> two/main
> fsck
> fetch -pP origin +refs/heads/*:refs/remotes/origin/*
> fetch -pP origin
From /workspace/up
 - [deleted]         (none)     -> mine

#### pushing
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; save() { echo $2 >>$1; git add $1; git commit -qm $2; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git config --global init.defaultBranch main
git init -q up; cd up; save a one; git tag -am first v1; save a two; git branch side; save b three; git tag light; cd ..
git clone -q --bare up; git clone -q up.git c; git clone -q up.git d; cd c; t push; save a four; t push -n; t push; git switch -qc topic; t push; t push -u origin topic
git tag -am x v2; t push --follow-tags; t push origin :side --porcelain; t push origin nope; t push origin HEAD~:new; t push origin --delete topic; t branch -r
cd ../d; save a other; t push; git fetch -q; t push; t push --force-with-lease=main:HEAD~; t push --force-with-lease; git tag -f v1 >/dev/null; t push --tags
t push --mirror ../up.git -n; git -C ../up.git fsck --no-dangling
## status: 0
## stdout:
> push
Everything up-to-date
> push -n
To /workspace/up.git
   c7f43e3..d6c9a98  main -> main
> push
To /workspace/up.git
   c7f43e3..d6c9a98  main -> main
> push
fatal: The current branch topic has no upstream branch.
To push the current branch and set the remote as upstream, use

    git push --set-upstream origin topic

To have this happen automatically for branches without a tracking
upstream, see 'push.autoSetupRemote' in 'git help config'.

[128]
> push -u origin topic
To /workspace/up.git
 * [new branch]      topic -> topic
branch 'topic' set up to track 'origin/topic'.
> push --follow-tags
To /workspace/up.git
 * [new tag]         v2 -> v2
> push origin :side --porcelain
To /workspace/up.git
-	:refs/heads/side	[deleted]
Done
> push origin nope
error: src refspec nope does not match any
error: failed to push some refs to '/workspace/up.git'
[1]
> push origin HEAD~:new
error: The destination you provided is not a full refname (i.e.,
starting with "refs/"). We tried to guess what you meant by:

- Looking for a ref that matches 'new' on the remote side.
- Checking if the <src> being pushed ('HEAD~')
  is a ref in "refs/{heads,tags}/". If so we add a corresponding
  refs/{heads,tags}/ prefix on the remote side.

Neither worked, so we gave up. You must fully qualify the ref.
hint: The <src> part of the refspec is a commit object.
hint: Did you mean to create a new branch by pushing to
hint: 'HEAD~:refs/heads/new'?
error: failed to push some refs to '/workspace/up.git'
[1]
> push origin --delete topic
To /workspace/up.git
 - [deleted]         topic
> branch -r
  origin/HEAD -> origin/main
  origin/main
> push
To /workspace/up.git
 ! [rejected]        main -> main (fetch first)
error: failed to push some refs to '/workspace/up.git'
hint: Updates were rejected because the remote contains work that you do not
hint: have locally. This is usually caused by another repository pushing to
hint: the same ref. If you want to integrate the remote changes, use
hint: 'git pull' before pushing again.
hint: See the 'Note about fast-forwards' in 'git push --help' for details.
[1]
> push
To /workspace/up.git
 ! [rejected]        main -> main (non-fast-forward)
error: failed to push some refs to '/workspace/up.git'
hint: Updates were rejected because the tip of your current branch is behind
hint: its remote counterpart. If you want to integrate the remote changes,
hint: use 'git pull' before pushing again.
hint: See the 'Note about fast-forwards' in 'git push --help' for details.
[1]
> push --force-with-lease=main:HEAD~
To /workspace/up.git
 ! [rejected]        main -> main (stale info)
error: failed to push some refs to '/workspace/up.git'
[1]
> push --force-with-lease
To /workspace/up.git
 + d6c9a98...1957c94 main -> main (forced update)
> push --tags
To /workspace/up.git
 ! [rejected]        v1 -> v1 (already exists)
error: failed to push some refs to '/workspace/up.git'
hint: Updates were rejected because the tag already exists in the remote.
[1]
> push --mirror ../up.git -n
To ../up.git
 + f333443...1957c94 v1 -> v1 (forced update)
 * [new reference]   origin/HEAD -> origin/HEAD
 * [new reference]   origin/main -> origin/main
 * [new reference]   origin/side -> origin/side

#### what a receiver refuses
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; save() { echo $2 >>$1; git add $1; git commit -qm $2; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git config --global init.defaultBranch main
git init -q up; cd up; save a one; git tag -am first v1; save a two; git branch side; save b three; git tag light; cd ..
git clone -q up c; cd c; save a four; t push; git -C ../up config receive.denyCurrentBranch updateInstead; t push; cat ../up/a
hook() { printf "#!/bin/sh\n%s\n" "$2" >$1; chmod +x $1; }; save a five
hook ../up/.git/hooks/pre-receive "read old new name; git log -1 --format=%s \$new; exit 1"; t push; git -C ../up cat-file -t $(git rev-parse HEAD); rm ../up/.git/hooks/pre-receive
hook ../up/.git/hooks/update "test \$1 != refs/heads/no"; hook ../up/.git/hooks/post-receive cat; t push --atomic origin main:no main:yes; t push origin main:no main:yes
hook .git/hooks/pre-push "echo \$1; cat; false"; t push origin main:x; git -C ../up config receive.denyNonFastForwards true; t push --no-verify -f origin v1^{}:yes
## status: 0
## stdout-escaped:
> push\n
remote: error: refusing to update checked out branch: refs/heads/main        \n
remote: error: By default, updating the current branch in a non-bare repository        \n
remote: is denied, because it will make the index and work tree inconsistent        \n
remote: with what you pushed, and will require 'git reset --hard' to match        \n
remote: the work tree to HEAD.        \n
remote: \n
remote: You can set the 'receive.denyCurrentBranch' configuration variable        \n
remote: to 'ignore' or 'warn' in the remote repository to allow pushing into        \n
remote: its current branch; however, this is not recommended unless you        \n
remote: arranged to update its work tree to match what you pushed in some        \n
remote: other way.        \n
remote: \n
remote: To squelch this message and still keep the default behaviour, set        \n
remote: 'receive.denyCurrentBranch' configuration variable to 'refuse'.        \n
To /workspace/up\n
 ! [remote rejected] main -> main (branch is currently checked out)\n
error: failed to push some refs to '/workspace/up'\n
[1]\n
> push\n
To /workspace/up\n
   c7f43e3..d6c9a98  main -> main\n
one\n
two\n
four\n
> push\n
remote: five        \n
To /workspace/up\n
 ! [remote rejected] main -> main (pre-receive hook declined)\n
error: failed to push some refs to '/workspace/up'\n
[1]\n
fatal: git cat-file: could not get object info\n
> push --atomic origin main:no main:yes\n
remote: error: hook declined to update refs/heads/no        \n
To /workspace/up\n
 ! [remote rejected] main -> no (hook declined)\n
 ! [remote rejected] main -> yes (atomic push failure)\n
error: failed to push some refs to '/workspace/up'\n
[1]\n
> push origin main:no main:yes\n
remote: error: hook declined to update refs/heads/no        \n
remote: 0000000000000000000000000000000000000000 679582fd6fe56c83898e072c2108e8a0ddfc334c refs/heads/yes        \n
To /workspace/up\n
 * [new branch]      main -> yes\n
 ! [remote rejected] main -> no (hook declined)\n
error: failed to push some refs to '/workspace/up'\n
[1]\n
> push origin main:x\n
origin\n
refs/heads/main 679582fd6fe56c83898e072c2108e8a0ddfc334c refs/heads/x 0000000000000000000000000000000000000000\n
error: failed to push some refs to '/workspace/up'\n
[1]\n
> push --no-verify -f origin v1^{}:yes\n
remote: error: denying non-fast-forward refs/heads/yes (you should pull first)        \n
To /workspace/up\n
 ! [remote rejected] v1^{} -> yes (non-fast-forward)\n
error: failed to push some refs to '/workspace/up'\n
[1]\n

#### pulling
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; save() { echo $2 >>$1; git add $1; git commit -qm $2; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git config --global init.defaultBranch main
git init -q up; cd up; save a one; git tag -am first v1; save a two; git branch side; save b three; git tag light; cd ..
git clone -q up c; (cd up; save a four); cd c; t pull; t pull; (cd ../up; save a five); save c mine; t pull; t pull --ff-only; echo x >>c; t pull --rebase
t pull -q --rebase --autostash; git log --format=%s -3; git commit -qam edit; (cd ../up; save a six); t pull --no-rebase --no-edit; git log -1 --format=%s
git switch -qc lone; t pull; git init -q ../new; cd ../new; t pull ../up main; ls; t reflog
git clone -q ../up ../d; cd ../d; save d own; git -C ../up commit -q --amend -m rewritten; t pull -q --rebase; git log --format=%s -3
## status: 0
## stdout:
> pull
From /workspace/up
   c7f43e3..d6c9a98  main       -> origin/main
Updating c7f43e3..d6c9a98
Fast-forward
 a | 1 +
 1 file changed, 1 insertion(+)
> pull
Already up to date.
> pull
From /workspace/up
   d6c9a98..679582f  main       -> origin/main
hint: You have divergent branches and need to specify how to reconcile them.
hint: You can do so by running one of the following commands sometime before
hint: your next pull:
hint:
hint:   git config pull.rebase false  # merge
hint:   git config pull.rebase true   # rebase
hint:   git config pull.ff only       # fast-forward only
hint:
hint: You can replace "git config" with "git config --global" to set a default
hint: preference for all repositories. You can also pass --rebase, --no-rebase,
hint: or --ff-only on the command line to override the configured default per
hint: invocation.
fatal: Need to specify how to reconcile divergent branches.
[128]
> pull --ff-only
hint: Diverging branches can't be fast-forwarded, you need to either:
hint:
hint: 	git merge --no-ff
hint:
hint: or:
hint:
hint: 	git rebase
hint:
hint: Disable this message with "git config advice.diverging false"
fatal: Not possible to fast-forward, aborting.
[128]
> pull --rebase
error: cannot pull with rebase: You have unstaged changes.
error: Please commit or stash them.
[128]
> pull -q --rebase --autostash
Created autostash: 2d679fb
Applied autostash.
mine
five
four
> pull --no-rebase --no-edit
From /workspace/up
   679582f..1d1e889  main       -> origin/main
Merge made by the 'ort' strategy.
 a | 1 +
 1 file changed, 1 insertion(+)
Merge branch 'main' of /workspace/up
> pull
There is no tracking information for the current branch.
Please specify which branch you want to merge with.
See git-pull(1) for details.

    git pull <remote> <branch>

If you wish to set tracking information for this branch you can do so with:

    git branch --set-upstream-to=origin/<branch> lone

[1]
> pull ../up main
From ../up
 * branch            main       -> FETCH_HEAD
a
b
> reflog
1d1e889 HEAD@{0}: initial pull
> pull -q --rebase
own
rewritten
five

#### remotes are listed, shown and changed
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; save() { echo $2 >>$1; git add $1; git commit -qm $2; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git config --global init.defaultBranch main
git init -q up; cd up; save a one; git tag -am first v1; save a two; git branch side; save b three; git tag light; cd ..
git clone -q up c; cd c; t ls-remote; t ls-remote --symref --tags --refs --sort=-v:refname origin; t ls-remote --exit-code origin nope; t remote -v
git -C ../up branch -m side moved; t remote show origin; t remote show -n origin; t remote prune origin; t remote add -f -t main two ../up; t remote add two x
t remote rename origin far; t branch -rv; t remote set-head two -a; t remote set-url --add --push two /b; t remote set-url two /c up; t remote set-branches --add two x
cat .git/config; t remote remove far; t remote remove far; t for-each-ref refs/remotes; cat .git/config
## status: 0
## stdout:
> ls-remote
From /workspace/up
c7f43e39f58a5cec427421a9c4509f879d56104e	HEAD
c7f43e39f58a5cec427421a9c4509f879d56104e	refs/heads/main
18f885850f84540d183976c4f068d692a7739b9c	refs/heads/side
c7f43e39f58a5cec427421a9c4509f879d56104e	refs/tags/light
f333443555afe9dd7146f6b9b3e20cb3c5462061	refs/tags/v1
070dc7cd6afa3124449c35d642178340079cf8ef	refs/tags/v1^{}
> ls-remote --symref --tags --refs --sort=-v:refname origin
f333443555afe9dd7146f6b9b3e20cb3c5462061	refs/tags/v1
c7f43e39f58a5cec427421a9c4509f879d56104e	refs/tags/light
> ls-remote --exit-code origin nope
[2]
> remote -v
origin	/workspace/up (fetch)
origin	/workspace/up (push)
> remote show origin
* remote origin
  Fetch URL: /workspace/up
  Push  URL: /workspace/up
  HEAD branch: main
  Remote branches:
    main                     tracked
    moved                    new (next fetch will store in remotes/origin)
    refs/remotes/origin/side stale (use 'git remote prune' to remove)
  Local branch configured for 'git pull':
    main merges with remote main
  Local ref configured for 'git push':
    main pushes to main (up to date)
> remote show -n origin
* remote origin
  Fetch URL: /workspace/up
  Push  URL: /workspace/up
  HEAD branch: (not queried)
  Remote branches: (status not queried)
    main
    side
  Local branch configured for 'git pull':
    main merges with remote main
  Local ref configured for 'git push' (status not queried):
    (matching) pushes to (matching)
> remote prune origin
Pruning origin
URL: /workspace/up
 * [pruned] origin/side
> remote add -f -t main two ../up
Updating two
From ../up
 * [new branch]      main       -> two/main
> remote add two x
error: remote two already exists.
[3]
> remote rename origin far
> branch -rv
  far/HEAD -> far/main
  far/main c7f43e3 three
  two/main c7f43e3 three
> remote set-head two -a
two/HEAD set to main
> remote set-url --add --push two /b
> remote set-url two /c up
> remote set-branches --add two x
[core]
	repositoryformatversion = 0
	filemode = true
	bare = false
	logallrefupdates = true
[remote "far"]
	url = /workspace/up
	fetch = +refs/heads/*:refs/remotes/far/*
[branch "main"]
	remote = far
	merge = refs/heads/main
[remote "two"]
	url = /c
	fetch = +refs/heads/main:refs/remotes/two/main
	pushurl = /b
	fetch = +refs/heads/x:refs/remotes/two/x
> remote remove far
> remote remove far
error: No such remote: 'far'
[2]
> for-each-ref refs/remotes
c7f43e39f58a5cec427421a9c4509f879d56104e commit	refs/remotes/two/HEAD
c7f43e39f58a5cec427421a9c4509f879d56104e commit	refs/remotes/two/main
[core]
	repositoryformatversion = 0
	filemode = true
	bare = false
	logallrefupdates = true
[remote "two"]
	url = /c
	fetch = +refs/heads/main:refs/remotes/two/main
	pushurl = /b
	fetch = +refs/heads/x:refs/remotes/two/x

#### bundles are cloned and fetched
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; save() { echo $2 >>$1; git add $1; git commit -qm $2; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git config --global init.defaultBranch main
git init -q up; cd up; save a one; git tag -am first v1; save a two; git branch side; save b three; git tag light; cd ..
cd up; t bundle create ../all.bundle --all; t bundle verify ../all.bundle; save a four; t bundle create ../more -1 main; t bundle list-heads ../more; cd ..
t clone all.bundle; git init -q new; t -C new bundle verify ../more; cd all; t bundle verify ../more; t pull -q ../more main; git log --format=%s; t fsck
## status: 0
## stdout-escaped:
> bundle create ../all.bundle --all\n
> bundle verify ../all.bundle\n
../all.bundle is okay\n
The bundle contains these 5 refs:\n
c7f43e39f58a5cec427421a9c4509f879d56104e refs/heads/main\n
18f885850f84540d183976c4f068d692a7739b9c refs/heads/side\n
c7f43e39f58a5cec427421a9c4509f879d56104e refs/tags/light\n
f333443555afe9dd7146f6b9b3e20cb3c5462061 refs/tags/v1\n
c7f43e39f58a5cec427421a9c4509f879d56104e HEAD\n
The bundle records a complete history.\n
The bundle uses this hash algorithm: sha1\n
> bundle create ../more -1 main\n
> bundle list-heads ../more\n
d6c9a98c63f8c7953c447d1675a94f1354f598dd refs/heads/main\n
> clone all.bundle\n
Cloning into 'all'...\n
> -C new bundle verify ../more\n
error: Repository lacks these prerequisite commits:\n
error: c7f43e39f58a5cec427421a9c4509f879d56104e \n
[1]\n
> bundle verify ../more\n
../more is okay\n
The bundle contains this ref:\n
d6c9a98c63f8c7953c447d1675a94f1354f598dd refs/heads/main\n
The bundle requires this ref:\n
c7f43e39f58a5cec427421a9c4509f879d56104e \n
The bundle uses this hash algorithm: sha1\n
> pull -q ../more main\n
four\n
three\n
two\n
one\n
> fsck\n

#### an address that cannot be reached says what to do
git clone git@example.com:team/project.git; git ls-remote https://user:token@example.com/project; ls
## differs: there is no SSH, and the network must be granted
## status: 0
## stdout:
## stderr:
Cloning into 'project'...
fatal: SSH is unsupported in this sandbox; use https://example.com/team/project.git instead
hint: To do so for every such address:
hint:   git config --global url.https://example.com/.insteadOf git@example.com:
fatal: unable to access 'https://example.com/project/': the network is off; --allow-net https://example.com would allow this
