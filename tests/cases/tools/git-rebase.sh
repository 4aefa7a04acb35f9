# Recorded from git 2.47.

#### a branch moves to a new base
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; c() { git add -A; git commit -qm "$1"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
seq 9 >a; c one; git switch -qc side; echo b >b; c two; echo m >m; c same; git commit -q --allow-empty -m empty; sed -i 1s/1/x/ a; c three; git switch -q main; echo m >m; c 'same too'; sed -i 9s/9/y/ a; c four
t rebase main side; t log --oneline; t reflog -6; t reflog -1 side; t rebase main; t rebase -v -f --signoff main; t log -1 --format=%B; t rebase --onto main~2 HEAD~; t log --oneline; t rev-parse ORIG_HEAD
t rebase; t rebase nothing; t rebase --continue; echo dirty >>a; t rebase main; t rebase --autostash main; t status -s; git reset -q --hard; t rebase side main; ls .git | grep -e ^[A-Z] -e ^seq -e ^reb
## status: 0
## stdout-escaped:
> rebase main side\n
warning: skipped previously applied commit ff608ee\n
hint: use --reapply-cherry-picks to include skipped commits\n
hint: Disable this message with "git config advice.skippedCherryPicks false"\n
Rebasing (1/3)\rRebasing (2/3)\rRebasing (3/3)\rSuccessfully rebased and updated refs/heads/side.\n
> log --oneline\n
4a212e7 three\n
301a7fb empty\n
20d3650 two\n
9ec98cb four\n
801f01f same too\n
5e50fbf one\n
> reflog -6\n
4a212e7 HEAD@{0}: rebase (finish): returning to refs/heads/side\n
4a212e7 HEAD@{1}: rebase (pick): three\n
301a7fb HEAD@{2}: rebase (pick): empty\n
20d3650 HEAD@{3}: rebase (pick): two\n
9ec98cb HEAD@{4}: rebase (start): checkout main\n
9ec98cb HEAD@{5}: commit: four\n
> reflog -1 side\n
4a212e7 side@{0}: rebase (finish): refs/heads/side onto 9ec98cbfe0a73a577ad6d98b3823fd442d768806\n
> rebase main\n
Current branch side is up to date.\n
> rebase -v -f --signoff main\n
Current branch side is up to date, rebase forced.\n
Changes from 9ec98cbfe0a73a577ad6d98b3823fd442d768806 to 9ec98cbfe0a73a577ad6d98b3823fd442d768806:\n
Rebasing (1/3)\n
Rebasing (2/3)\n
Rebasing (3/3)\n
Successfully rebased and updated refs/heads/side.\n
> log -1 --format=%B\n
three\n
\n
Signed-off-by: Ann <ann@example.com>\n
\n
> rebase --onto main~2 HEAD~\n
Rebasing (1/1)\rSuccessfully rebased and updated refs/heads/side.\n
> log --oneline\n
1d31ff1 three\n
5e50fbf one\n
> rev-parse ORIG_HEAD\n
a1b17e176ba3de1bfadc2bc65a6e7c6d658fd6c9\n
> rebase\n
There is no tracking information for the current branch.\n
Please specify which branch you want to rebase against.\n
See git-rebase(1) for details.\n
\n
    git rebase '<branch>'\n
\n
If you wish to set tracking information for this branch you can do so with:\n
\n
    git branch --set-upstream-to=<remote>/<branch> side\n
\n
[1]\n
> rebase nothing\n
fatal: invalid upstream 'nothing'\n
[128]\n
> rebase --continue\n
fatal: no rebase in progress\n
[128]\n
> rebase main\n
error: cannot rebase: You have unstaged changes.\n
error: Please commit or stash them.\n
[1]\n
> rebase --autostash main\n
Created autostash: 9d089a0\n
Rebasing (1/1)\rApplying autostash resulted in conflicts.\n
Your changes are safe in the stash.\n
You can run "git stash pop" or "git stash drop" at any time.\n
Successfully rebased and updated refs/heads/side.\n
> status -s\n
UU a\n
> rebase side main\n
Successfully rebased and updated refs/heads/main.\n
COMMIT_EDITMSG\n
HEAD\n
ORIG_HEAD\n

#### a conflict is continued, skipped or aborted
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; c() { git add -A; git commit -qm "$1"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
seq 9 >a; c one; git switch -qc side; echo b >b; c two; sed -i 5s/5/side/ a; GIT_AUTHOR_NAME="O'Neil" c three; echo c >c; c four; git switch -q main; sed -i 5s/5/main/ a; c five; git switch -q side
t rebase main; cat a; (cd .git/rebase-merge; tail -n 20 author-script done end git-rebase-todo head-name message msgnum onto orig-head patch rewritten-list stopped-sha); t status; t rebase main; t rebase --continue
t rebase --abort; t status; t reflog -1; git rebase main >/dev/null 2>&1; t rebase --skip; t log --oneline; git reset -q --hard side@{1}
git rebase main >/dev/null 2>&1; git add a; t status; GIT_EDITOR=cat t rebase --continue; t log --format='%h %an %s'; t reflog -4; git reset -q --hard side@{1}; t rebase -X theirs main; cat a
## status: 0
## stdout-escaped:
> rebase main\n
Rebasing (1/3)\rRebasing (2/3)\rAuto-merging a\n
CONFLICT (content): Merge conflict in a\n
error: could not apply 8a651ee... three\n
hint: Resolve all conflicts manually, mark them as resolved with\n
hint: "git add/rm <conflicted_files>", then run "git rebase --continue".\n
hint: You can instead skip this commit: run "git rebase --skip".\n
hint: To abort and get back to the state before "git rebase", run "git rebase --abort".\n
hint: Disable this message with "git config advice.mergeConflict false"\n
Could not apply 8a651ee... three\n
[1]\n
1\n
2\n
3\n
4\n
<<<<<<< HEAD\n
main\n
=======\n
side\n
>>>>>>> 8a651ee (three)\n
6\n
7\n
8\n
9\n
==> author-script <==\n
GIT_AUTHOR_NAME='O'\\''Neil'\n
GIT_AUTHOR_EMAIL='ann@example.com'\n
GIT_AUTHOR_DATE='@1700000000 +0100'\n
\n
==> done <==\n
pick 3a1df358d7de6675a245ab6610e3ebbd4a08bdc0 two\n
pick 8a651ee7037a924667b80a82a51c285d04a58ab5 three\n
\n
==> end <==\n
3\n
\n
==> git-rebase-todo <==\n
pick 8dfae2bf69543dd6be2729d616cd77ab3d961602 four\n
\n
==> head-name <==\n
refs/heads/side\n
\n
==> message <==\n
three\n
\n
\x23 Conflicts:\n
\x23\ta\n
\n
==> msgnum <==\n
2\n
\n
==> onto <==\n
a5bae15e39c44773dcabcc2cc201495e103a3887\n
\n
==> orig-head <==\n
8dfae2bf69543dd6be2729d616cd77ab3d961602\n
\n
==> patch <==\n
diff --git a/a b/a\n
index 0719398..942440f 100644\n
--- a/a\n
+++ b/a\n
@@ -2,7 +2,7 @@\n
 2\n
 3\n
 4\n
-5\n
+side\n
 6\n
 7\n
 8\n
\n
==> rewritten-list <==\n
3a1df358d7de6675a245ab6610e3ebbd4a08bdc0 bad64554266463fc6e2c49ab6b5dc8abc6c87929\n
\n
==> stopped-sha <==\n
8a651ee7037a924667b80a82a51c285d04a58ab5\n
> status\n
interactive rebase in progress; onto a5bae15\n
Last commands done (2 commands done):\n
   pick 3a1df35 two\n
   pick 8a651ee three\n
Next command to do (1 remaining command):\n
   pick 8dfae2b four\n
  (use "git rebase --edit-todo" to view and edit)\n
You are currently rebasing branch 'side' on 'a5bae15'.\n
  (fix conflicts and then run "git rebase --continue")\n
  (use "git rebase --skip" to skip this patch)\n
  (use "git rebase --abort" to check out the original branch)\n
\n
Unmerged paths:\n
  (use "git restore --staged <file>..." to unstage)\n
  (use "git add <file>..." to mark resolution)\n
\tboth modified:   a\n
\n
no changes added to commit (use "git add" and/or "git commit -a")\n
> rebase main\n
fatal: It seems that there is already a rebase-merge directory, and\n
I wonder if you are in the middle of another rebase.  If that is the\n
case, please try\n
\tgit rebase (--continue | --abort | --skip)\n
If that is not the case, please\n
\trm -fr ".git/rebase-merge"\n
and run me again.  I am stopping in case you still have something\n
valuable there.\n
\n
[128]\n
> rebase --continue\n
a: needs merge\n
You must edit all merge conflicts and then\n
mark them as resolved using git add\n
[1]\n
> rebase --abort\n
> status\n
On branch side\n
nothing to commit, working tree clean\n
> reflog -1\n
8dfae2b HEAD@{0}: rebase (abort): returning to refs/heads/side\n
> rebase --skip\n
Rebasing (3/3)\rSuccessfully rebased and updated refs/heads/side.\n
> log --oneline\n
0fe9831 four\n
bad6455 two\n
a5bae15 five\n
5e50fbf one\n
> status\n
interactive rebase in progress; onto a5bae15\n
Last commands done (2 commands done):\n
   pick 3a1df35 two\n
   pick 8a651ee three\n
Next command to do (1 remaining command):\n
   pick 8dfae2b four\n
  (use "git rebase --edit-todo" to view and edit)\n
You are currently rebasing branch 'side' on 'a5bae15'.\n
  (all conflicts fixed: run "git rebase --continue")\n
\n
Changes to be committed:\n
  (use "git restore --staged <file>..." to unstage)\n
\tmodified:   a\n
\n
> rebase --continue\n
three\n
\n
\x23 Conflicts:\n
\x23\ta\n
\n
\x23 Please enter the commit message for your changes. Lines starting\n
\x23 with '#' will be ignored, and an empty message aborts the commit.\n
\x23\n
\x23 Author:    O'Neil <ann@example.com>\n
\x23\n
\x23 interactive rebase in progress; onto a5bae15\n
\x23 Last commands done (2 commands done):\n
\x23    pick 3a1df35 two\n
\x23    pick 8a651ee three\n
\x23 Next command to do (1 remaining command):\n
\x23    pick 8dfae2b four\n
\x23 You are currently rebasing branch 'side' on 'a5bae15'.\n
\x23\n
\x23 Changes to be committed:\n
\x23\tmodified:   a\n
\x23\n
[detached HEAD 819f663] three\n
 Author: O'Neil <ann@example.com>\n
 1 file changed, 4 insertions(+)\n
Rebasing (3/3)\rSuccessfully rebased and updated refs/heads/side.\n
> log --format=%h %an %s\n
c6bc6d0 Ann four\n
819f663 O'Neil three\n
bad6455 Ann two\n
a5bae15 Ann five\n
5e50fbf Ann one\n
> reflog -4\n
c6bc6d0 HEAD@{0}: rebase (finish): returning to refs/heads/side\n
c6bc6d0 HEAD@{1}: rebase (pick): four\n
819f663 HEAD@{2}: rebase (continue): three\n
bad6455 HEAD@{3}: rebase (pick): two\n
> rebase -X theirs main\n
Rebasing (1/3)\rRebasing (2/3)\rRebasing (3/3)\rSuccessfully rebased and updated refs/heads/side.\n
1\n
2\n
3\n
4\n
side\n
6\n
7\n
8\n
9\n

#### the list of commands is edited
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; c() { git add -A; git commit -qm "$1"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
for n in 1 2 3 4 5 6; do echo $n >$n; c "commit $n"; done; i() { GIT_SEQUENCE_EDITOR="sed -i '$1'" t rebase -i "${@:2}"; }
GIT_SEQUENCE_EDITOR='grep -v ^#' t rebase -i HEAD~2; i '/^pick/d' HEAD~2; GIT_EDITOR='sed -i 1s/^/new-/' i '1s/pick/r/;2s/pick/drop/' HEAD~3; t log --oneline
GIT_EDITOR=cat i '2s/pick/f/;3s/pick/s/' HEAD~4; t log --format=%B; t reflog -6
i '1s/pick/e/;1a break' HEAD~2; t status; echo more >>2; git add 2; GIT_EDITOR=true t rebase --continue; t rebase --continue; t log --stat --oneline
i '1s/pick/what/' HEAD~2; t rebase --continue; GIT_SEQUENCE_EDITOR='sed -i s/what/pick/' t rebase --edit-todo; t rebase --continue; i '1s/pick/f/' HEAD~2; t rebase --abort
git config rebase.missingCommitsCheck error; i 1d HEAD~2; t rebase --abort
## status: 0
## stdout-escaped:
> rebase -i HEAD~2\n
pick 3a27155 commit 5\n
pick c9f06e1 commit 6\n
\n
Successfully rebased and updated refs/heads/main.\n
> rebase -i HEAD~2\n
error: nothing to do\n
[1]\n
> rebase -i HEAD~3\n
Rebasing (1/3)\r[detached HEAD e7ab8e8] new-commit 4\n
 Date: Tue Nov 14 23:13:20 2023 +0100\n
 1 file changed, 1 insertion(+)\n
 create mode 100644 4\n
Rebasing (2/3)\rRebasing (3/3)\rSuccessfully rebased and updated refs/heads/main.\n
> log --oneline\n
adcb84e commit 6\n
e7ab8e8 new-commit 4\n
f7027c2 commit 3\n
d7ba3dc commit 2\n
4c1a86c commit 1\n
> rebase -i HEAD~4\n
Rebasing (2/4)\rRebasing (3/4)\r# This is a combination of 3 commits.\n
\x23 This is the 1st commit message:\n
\n
commit 2\n
\n
\x23 The commit message #2 will be skipped:\n
\n
\x23 commit 3\n
\n
\x23 This is the commit message #3:\n
\n
new-commit 4\n
\n
\x23 Please enter the commit message for your changes. Lines starting\n
\x23 with '#' will be ignored, and an empty message aborts the commit.\n
\x23\n
\x23 Date:      Tue Nov 14 23:13:20 2023 +0100\n
\x23\n
\x23 interactive rebase in progress; onto 4c1a86c\n
\x23 Last commands done (3 commands done):\n
\x23    fixup f7027c2 commit 3\n
\x23    squash e7ab8e8 new-commit 4\n
\x23 Next command to do (1 remaining command):\n
\x23    pick adcb84e commit 6\n
\x23 You are currently rebasing branch 'main' on '4c1a86c'.\n
\x23\n
\x23 Changes to be committed:\n
\x23\tnew file:   2\n
\x23\tnew file:   3\n
\x23\tnew file:   4\n
\x23\n
[detached HEAD a4272b4] commit 2\n
 Date: Tue Nov 14 23:13:20 2023 +0100\n
 3 files changed, 3 insertions(+)\n
 create mode 100644 2\n
 create mode 100644 3\n
 create mode 100644 4\n
Rebasing (4/4)\rSuccessfully rebased and updated refs/heads/main.\n
> log --format=%B\n
commit 6\n
\n
commit 2\n
\n
new-commit 4\n
\n
commit 1\n
\n
> reflog -6\n
6bc99c1 HEAD@{0}: rebase (finish): returning to refs/heads/main\n
6bc99c1 HEAD@{1}: rebase (pick): commit 6\n
a4272b4 HEAD@{2}: rebase (squash): commit 2\n
1f2b13a HEAD@{3}: rebase (fixup): # This is a combination of 2 commits.\n
d7ba3dc HEAD@{4}: rebase (start): checkout HEAD~4\n
adcb84e HEAD@{5}: rebase (finish): returning to refs/heads/main\n
> rebase -i HEAD~2\n
Rebasing (1/3)\rStopped at a4272b4...  commit 2\n
You can amend the commit now, with\n
\n
  git commit --amend \n
\n
Once you are satisfied with your changes, run\n
\n
  git rebase --continue\n
> status\n
interactive rebase in progress; onto 4c1a86c\n
Last command done (1 command done):\n
   edit a4272b4 commit 2\n
Next commands to do (2 remaining commands):\n
   break\n
   pick 6bc99c1 commit 6\n
  (use "git rebase --edit-todo" to view and edit)\n
You are currently editing a commit while rebasing branch 'main' on '4c1a86c'.\n
  (use "git commit --amend" to amend the current commit)\n
  (use "git rebase --continue" once you are satisfied with your changes)\n
\n
nothing to commit, working tree clean\n
> rebase --continue\n
[detached HEAD fb3298a] commit 2\n
 Date: Tue Nov 14 23:13:20 2023 +0100\n
 3 files changed, 4 insertions(+)\n
 create mode 100644 2\n
 create mode 100644 3\n
 create mode 100644 4\n
Rebasing (2/3)\rStopped at fb3298a (commit 2)\n
> rebase --continue\n
Rebasing (3/3)\rSuccessfully rebased and updated refs/heads/main.\n
> log --stat --oneline\n
c631847 commit 6\n
 6 | 1 +\n
 1 file changed, 1 insertion(+)\n
fb3298a commit 2\n
 2 | 2 ++\n
 3 | 1 +\n
 4 | 1 +\n
 3 files changed, 4 insertions(+)\n
4c1a86c commit 1\n
 1 | 1 +\n
 1 file changed, 1 insertion(+)\n
> rebase -i HEAD~2\n
error: invalid command 'what'\n
error: invalid line 1: what fb3298a commit 2\n
You can fix this with 'git rebase --edit-todo' and then run 'git rebase --continue'.\n
Or you can abort the rebase with 'git rebase --abort'.\n
[1]\n
> rebase --continue\n
error: invalid command 'what'\n
error: invalid line 1: what fb3298a commit 2\n
error: please fix this using 'git rebase --edit-todo'.\n
[1]\n
> rebase --edit-todo\n
error: invalid command 'what'\n
error: invalid line 1: what fb3298a commit 2\n
> rebase --continue\n
Rebasing (1/2)\rRebasing (2/2)\rSuccessfully rebased and updated refs/heads/main.\n
> rebase -i HEAD~2\n
error: cannot 'fixup' without a previous commit\n
You can fix this with 'git rebase --edit-todo' and then run 'git rebase --continue'.\n
Or you can abort the rebase with 'git rebase --abort'.\n
[1]\n
> rebase --abort\n
> rebase -i HEAD~2\n
Warning: some commits may have been dropped accidentally.\n
Dropped commits (newer to older):\n
 - fb3298a commit 2\n
To avoid this message, use "drop" to explicitly remove a commit.\n
\n
Use 'git config rebase.missingCommitsCheck' to change the level of warnings.\n
The possible behaviours are: ignore, warn, error.\n
\n
You can fix this with 'git rebase --edit-todo' and then run 'git rebase --continue'.\n
Or you can abort the rebase with 'git rebase --abort'.\n
[1]\n
> rebase --abort\n

#### fixups find their commits
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; c() { git add -A; git commit -qm "$1"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
for n in 1 2 3; do echo $n >$n; c "commit $n"; done; echo x >>2; git commit -qa --fixup HEAD~; echo y >>1; git commit -qa --squash HEAD~3 -m extra; echo z >>3; c $'amend! commit 3\n\nbetter'
GIT_SEQUENCE_EDITOR='grep -v ^#' GIT_EDITOR=cat t rebase -i --autosquash --root -x 'git log -1 --format=%s'; t log --format=%h%n%B
t rebase -x false HEAD~; t status; t rebase --continue; t rebase -x 'echo dirt >>1' HEAD~; git checkout -q 1; t rebase --continue
## status: 0
## stdout-escaped:
> rebase -i --autosquash --root -x git log -1 --format=%s\n
pick 4c1a86c commit 1\n
squash 75ff38f squash! commit 1\n
exec git log -1 --format=%s\n
pick d7ba3dc commit 2\n
fixup f82f633 fixup! commit 2\n
exec git log -1 --format=%s\n
pick f7027c2 commit 3\n
fixup -C e85fedb amend! commit 3\n
exec git log -1 --format=%s\n
\n
Rebasing (1/9)\rRebasing (2/9)\r# This is a combination of 2 commits.\n
\x23 This is the 1st commit message:\n
\n
commit 1\n
\n
\x23 This is the commit message #2:\n
\n
\x23 squash! commit 1\n
\n
extra\n
\n
\x23 Please enter the commit message for your changes. Lines starting\n
\x23 with '#' will be ignored, and an empty message aborts the commit.\n
\x23\n
\x23 Date:      Tue Nov 14 23:13:20 2023 +0100\n
\x23\n
\x23 interactive rebase in progress; onto 84f49c9\n
\x23 Last commands done (2 commands done):\n
\x23    pick 4c1a86c commit 1\n
\x23    squash 75ff38f squash! commit 1\n
\x23 Next commands to do (7 remaining commands):\n
\x23    exec git log -1 --format=%s\n
\x23    pick d7ba3dc commit 2\n
\x23 You are currently rebasing branch 'main' on '84f49c9'.\n
\x23\n
\x23\n
\x23 Initial commit\n
\x23\n
\x23 Changes to be committed:\n
\x23\tnew file:   1\n
\x23\n
[detached HEAD 0d5c13a] commit 1\n
 Date: Tue Nov 14 23:13:20 2023 +0100\n
 1 file changed, 2 insertions(+)\n
 create mode 100644 1\n
Rebasing (3/9)\rExecuting: git log -1 --format=%s\n
commit 1\n
Rebasing (4/9)\rRebasing (5/9)\rRebasing (6/9)\rExecuting: git log -1 --format=%s\n
commit 2\n
Rebasing (7/9)\rRebasing (8/9)\rRebasing (9/9)\rExecuting: git log -1 --format=%s\n
better\n
Successfully rebased and updated refs/heads/main.\n
> log --format=%h%n%B\n
d28e45e\n
better\n
\n
74b767a\n
commit 2\n
\n
0d5c13a\n
commit 1\n
\n
extra\n
\n
> rebase -x false HEAD~\n
Rebasing (2/2)\rExecuting: false\n
warning: execution failed: false\n
You can fix the problem, and then run\n
\n
  git rebase --continue\n
\n
\n
[1]\n
> status\n
interactive rebase in progress; onto 74b767a\n
Last commands done (2 commands done):\n
   pick d28e45e better\n
   exec false\n
No commands remaining.\n
You are currently editing a commit while rebasing branch 'main' on '74b767a'.\n
  (use "git commit --amend" to amend the current commit)\n
  (use "git rebase --continue" once you are satisfied with your changes)\n
\n
nothing to commit, working tree clean\n
> rebase --continue\n
Successfully rebased and updated refs/heads/main.\n
> rebase -x echo dirt >>1 HEAD~\n
Rebasing (2/2)\rExecuting: echo dirt >>1\n
error: cannot rebase: You have unstaged changes.\n
warning: execution succeeded: echo dirt >>1\n
but left changes to the index and/or the working tree.\n
Commit or stash your changes, and then run\n
\n
  git rebase --continue\n
\n
\n
[1]\n
> rebase --continue\n
Successfully rebased and updated refs/heads/main.\n

#### merges are kept, and other branches move along
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; c() { git add -A; git commit -qm "$1"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
echo a >a; c one; git switch -qc side; echo b >b; c two; git branch part; git switch -qc topic; echo c >c; c three; git switch -q side; echo d >d; c four; git merge -q topic; echo e >e; c five
git switch -q main; echo m >m; c six; git switch -q side; git branch -D topic; git tag start
GIT_SEQUENCE_EDITOR='grep -v ^#' t rebase -i -r --update-refs main; t log --graph --format='%h%d %s'; git reset -q --hard start; t rebase main; t log --graph --oneline; t log --graph --boundary --oneline main..; t log --boundary --oneline -1; t for-each-ref refs/rewritten
## status: 0
## stdout-escaped:
Deleted branch topic (was cf9ad64).\n
> rebase -i -r --update-refs main\n
label onto\n
\n
reset onto\n
pick bd24cae two\n
update-ref refs/heads/part\n
\n
label branch-point\n
pick cf9ad64 three\n
label topic\n
\n
reset branch-point # two\n
pick a229944 four\n
merge -C 73b1b8c topic # Merge branch 'topic' into side\n
pick fbdfd14 five\n
\n
Rebasing (1/11)\rRebasing (2/11)\rRebasing (3/11)\rRebasing (4/11)\rRebasing (5/11)\rRebasing (6/11)\rRebasing (7/11)\rRebasing (8/11)\rRebasing (9/11)\rRebasing (10/11)\rRebasing (11/11)\rSuccessfully rebased and updated refs/heads/side.\n
Updated the following refs with --update-refs:\n
\trefs/heads/part\n
> log --graph --format=%h%d %s\n
* 653d538 (HEAD -> side) five\n
*   b8e5fdb Merge branch 'topic' into side\n
|\\  \n
| * 45c59f3 three\n
* | 73601c6 four\n
|/  \n
* 2f2cc74 (part) two\n
* 591b2c3 (main) six\n
* 312221f one\n
> rebase main\n
Rebasing (1/4)\rRebasing (2/4)\rRebasing (3/4)\rRebasing (4/4)\rSuccessfully rebased and updated refs/heads/side.\n
> log --graph --oneline\n
* 070b9cc five\n
* b106d48 three\n
* 73601c6 four\n
* 2f2cc74 two\n
* 591b2c3 six\n
* 312221f one\n
> log --graph --boundary --oneline main..\n
* 070b9cc five\n
* b106d48 three\n
* 73601c6 four\n
* 2f2cc74 two\n
o 591b2c3 six\n
> log --boundary --oneline -1\n
070b9cc five\n
- b106d48 three\n
> for-each-ref refs/rewritten\n

#### the upstream, its fork point and the hooks
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; c() { git add -A; git commit -qm "$1"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
echo a >a; c one; echo b >b; c two; git switch -qc side -t; echo c >c; c three; git switch -q main; echo B >b; git commit -qa --amend -m 'two again'; git switch -q side; mkdir -p .git/hooks
printf '#!/bin/sh\necho $0 "$@"; cat\n' | tee .git/hooks/{pre-rebase,post-checkout} >.git/hooks/post-rewrite; sed -i 's/$0/${0##*\/}/' .git/hooks/p{re-rebase,ost-checkout,ost-rewrite}; chmod +x .git/hooks/*
t rebase; t log --oneline; rm .git/hooks/*; git switch -q main; echo d >d; c four; git switch -q side; t rebase --keep-base main; GIT_COMMITTER_DATE='1800000000 +0000' t rebase --committer-date-is-author-date main; t log -1 --format=%cd
## status: 0
## stdout-escaped:
> rebase\n
pre-rebase refs/heads/main\n
post-checkout cf9ad64d384d0d35e79f5f52599c7e679277b4ec 60379e9f5e3c3f7c03835b5e62290247812e04ac 1\n
Rebasing (1/1)\rpost-rewrite rebase\n
cf9ad64d384d0d35e79f5f52599c7e679277b4ec 6b084abb804ececd50ff492ee80430e5df3f84a2\n
Successfully rebased and updated refs/heads/side.\n
> log --oneline\n
6b084ab three\n
60379e9 two again\n
312221f one\n
> rebase --keep-base main\n
Current branch side is up to date.\n
> rebase --committer-date-is-author-date main\n
Rebasing (1/1)\rSuccessfully rebased and updated refs/heads/side.\n
> log -1 --format=%cd\n
Tue Nov 14 23:13:20 2023 +0100\n

#### an untracked file is not overwritten
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; c() { git add -A; git commit -qm "$1"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
echo a >a; c one; git switch -qc side; echo b >b; c two; git rm -q b; c three; git switch -q main; echo m >m; c four; git switch -q side; echo mine >b
t rebase main; cat b; rm b; t rebase --continue; t log --oneline
## status: 0
## stdout-escaped:
> rebase main\n
Rebasing (1/2)\rerror: The following untracked working tree files would be overwritten by merge:\n
\tb\n
Please move or remove them before you merge.\n
Aborting\n
hint: Could not execute the todo command\n
hint:\n
hint:     pick bd24cae71fc2d2a77ba13f9f539a90bed8329a11 two\n
hint:\n
hint: It has been rescheduled; To edit the command before continuing, please\n
hint: edit the todo list first:\n
hint:\n
hint:     git rebase --edit-todo\n
hint:     git rebase --continue\n
[1]\n
mine\n
> rebase --continue\n
Rebasing (2/3)\rRebasing (3/3)\rSuccessfully rebased and updated refs/heads/side.\n
> log --oneline\n
ea391ef three\n
ef0cb8a two\n
10bf339 four\n
312221f one\n
