# Recorded from git 2.47.

#### picking and reverting
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; c() { git add -A; git commit -qm "$1"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
seq 9 >a; c one; git switch -qc side; sed -i 1s/1/x/ a; c two; echo b >b; GIT_AUTHOR_NAME=Bob c $'three\n\nKey: value'; echo c >c; c four; git switch -q main; sed -i 9s/9/y/ a; c five
t cherry-pick -x -s side~2 side~; t log -2 --format=%an%n%B; t revert --no-edit HEAD; t revert HEAD; t log -2 --format=%B; t revert --reference -n HEAD; cat .git/MERGE_MSG; t status
git reset -q --hard; t cherry-pick -n side; t status -s; t cherry-pick side; git reset -q --hard side~3; t cherry-pick --ff ..side; t reflog -12; t cherry-pick HEAD..HEAD; t cherry-pick nothing; t cherry-pick --continue
## status: 0
## stdout:
> cherry-pick -x -s side~2 side~
Auto-merging a
[main be097ad] two
 Date: Tue Nov 14 23:13:20 2023 +0100
 1 file changed, 1 insertion(+), 1 deletion(-)
[main de3c2c9] three
 Author: Bob <ann@example.com>
 Date: Tue Nov 14 23:13:20 2023 +0100
 1 file changed, 1 insertion(+)
 create mode 100644 b
> log -2 --format=%an%n%B
Bob
three

Key: value
(cherry picked from commit aadc9d4b53773967e7c61e32db8580e2a056b67f)
Signed-off-by: Ann <ann@example.com>

Ann
two

(cherry picked from commit 35ae9ac9756bf9613f51132e6af092e77704346b)
Signed-off-by: Ann <ann@example.com>

> revert --no-edit HEAD
[main 5aca473] Revert "three"
 Date: Tue Nov 14 23:13:20 2023 +0100
 1 file changed, 1 deletion(-)
 delete mode 100644 b
> revert HEAD
[main ff052a3] Reapply "three"
 Date: Tue Nov 14 23:13:20 2023 +0100
 1 file changed, 1 insertion(+)
 create mode 100644 b
> log -2 --format=%B
Reapply "three"

This reverts commit 5aca473e2463dc9f0ed24468b7f98f9ea8729e06.

Revert "three"

This reverts commit de3c2c95d138607ed73a3b9f4ffb839bfdfaa6e0.

> revert --reference -n HEAD
# *** SAY WHY WE ARE REVERTING ON THE TITLE LINE ***

This reverts commit ff052a3 (Reapply "three", 2023-11-14).
> status
On branch main
You are currently reverting commit ff052a3.
  (all conflicts fixed: run "git revert --continue")
  (use "git revert --skip" to skip this patch)
  (use "git revert --abort" to cancel the revert operation)

Changes to be committed:
  (use "git restore --staged <file>..." to unstage)
	deleted:    b

> cherry-pick -n side
> status -s
A  c
> cherry-pick side
error: your local changes would be overwritten by cherry-pick.
hint: commit your changes or stash them to proceed.
fatal: cherry-pick failed
[128]
> cherry-pick --ff ..side
> reflog -12
d310e6f HEAD@{0}: cherry-pick: fast-forward
aadc9d4 HEAD@{1}: cherry-pick: fast-forward
35ae9ac HEAD@{2}: cherry-pick: fast-forward
5e50fbf HEAD@{3}: reset: moving to side~3
ff052a3 HEAD@{4}: reset: moving to HEAD
ff052a3 HEAD@{5}: revert: Reapply "three"
5aca473 HEAD@{6}: revert: Revert "three"
de3c2c9 HEAD@{7}: cherry-pick: three
be097ad HEAD@{8}: cherry-pick: two
614c490 HEAD@{9}: commit: five
5e50fbf HEAD@{10}: checkout: moving from side to main
d310e6f HEAD@{11}: commit: four
> cherry-pick HEAD..HEAD
error: empty commit set passed
fatal: cherry-pick failed
[128]
> cherry-pick nothing
fatal: bad revision 'nothing'
[128]
> cherry-pick --continue
error: no cherry-pick or revert in progress
fatal: cherry-pick failed
[128]

#### a series that stops is continued, skipped or aborted
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; c() { git add -A; git commit -qm "$1"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
seq 9 >a; c one; git switch -qc side; echo b >b; c two; sed -i 5s/5/side/ a; c three; echo c >c; c four; git switch -q main; sed -i 5s/5/main/ a; c five
t cherry-pick -x ..side; cat a; (cd .git; tail CHERRY_PICK_HEAD MERGE_MSG sequencer/*); t status; t cherry-pick side side~; t cherry-pick --continue; t cherry-pick --abort; t log --oneline
t cherry-pick ..side; t cherry-pick --skip; git reset -q --hard HEAD~2; git cherry-pick ..side >/dev/null 2>&1; git add a; t cherry-pick --continue; t log --format=%B; t reflog -3; ls .git | grep -e ^[A-Z] -e ^seq -e ^reb
git reset -q --hard HEAD~3; git cherry-pick ..side >/dev/null 2>&1; git commit -qam mine; t status; t cherry-pick --skip; t cherry-pick --abort; t status
## status: 0
## stdout:
> cherry-pick -x ..side
[main 646e912] two
 Date: Tue Nov 14 23:13:20 2023 +0100
 1 file changed, 1 insertion(+)
 create mode 100644 b
Auto-merging a
CONFLICT (content): Merge conflict in a
error: could not apply 1347eaa... three
hint: After resolving the conflicts, mark them with
hint: "git add/rm <pathspec>", then run
hint: "git cherry-pick --continue".
hint: You can instead skip this commit with "git cherry-pick --skip".
hint: To abort and get back to the state before "git cherry-pick",
hint: run "git cherry-pick --abort".
hint: Disable this message with "git config advice.mergeConflict false"
[1]
1
2
3
4
<<<<<<< HEAD
main
=======
side
>>>>>>> 1347eaa (three)
6
7
8
9
==> CHERRY_PICK_HEAD <==
1347eaa715c8ad3d74d42cc9ce56ade9be469bd6

==> MERGE_MSG <==
three

(cherry picked from commit 1347eaa715c8ad3d74d42cc9ce56ade9be469bd6)

# Conflicts:
#	a

==> sequencer/abort-safety <==
646e91235f2429f69a4a4577b98612377ff6d290

==> sequencer/head <==
a5bae15e39c44773dcabcc2cc201495e103a3887

==> sequencer/opts <==
[options]
	record-origin = true

==> sequencer/todo <==
pick 1347eaa three
pick 5c30a6e four
> status
On branch main
You are currently cherry-picking commit 1347eaa.
  (fix conflicts and run "git cherry-pick --continue")
  (use "git cherry-pick --skip" to skip this patch)
  (use "git cherry-pick --abort" to cancel the cherry-pick operation)

Unmerged paths:
  (use "git add <file>..." to mark resolution)
	both modified:   a

no changes added to commit (use "git add" and/or "git commit -a")
> cherry-pick side side~
error: cherry-pick is already in progress
hint: try "git cherry-pick (--continue | --skip | --abort | --quit)"
fatal: cherry-pick failed
[128]
> cherry-pick --continue
error: Committing is not possible because you have unmerged files.
hint: Fix them up in the work tree, and then use 'git add/rm <file>'
hint: as appropriate to mark resolution and make a commit.
fatal: Exiting because of an unresolved conflict.
U	a
[128]
> cherry-pick --abort
> log --oneline
a5bae15 five
5e50fbf one
> cherry-pick ..side
[main bad6455] two
 Date: Tue Nov 14 23:13:20 2023 +0100
 1 file changed, 1 insertion(+)
 create mode 100644 b
Auto-merging a
CONFLICT (content): Merge conflict in a
error: could not apply 1347eaa... three
hint: After resolving the conflicts, mark them with
hint: "git add/rm <pathspec>", then run
hint: "git cherry-pick --continue".
hint: You can instead skip this commit with "git cherry-pick --skip".
hint: To abort and get back to the state before "git cherry-pick",
hint: run "git cherry-pick --abort".
hint: Disable this message with "git config advice.mergeConflict false"
[1]
> cherry-pick --skip
[main 0fe9831] four
 Date: Tue Nov 14 23:13:20 2023 +0100
 1 file changed, 1 insertion(+)
 create mode 100644 c
> cherry-pick --continue
[main 88b6690] three
 Date: Tue Nov 14 23:13:20 2023 +0100
 1 file changed, 4 insertions(+)
[main ebdafcf] four
 Date: Tue Nov 14 23:13:20 2023 +0100
 1 file changed, 1 insertion(+)
 create mode 100644 c
> log --format=%B
four

three

two

five

one

> reflog -3
ebdafcf HEAD@{0}: cherry-pick: four
88b6690 HEAD@{1}: commit (cherry-pick): three
bad6455 HEAD@{2}: cherry-pick: two
AUTO_MERGE
COMMIT_EDITMSG
HEAD
ORIG_HEAD
> status
On branch main
Cherry-pick currently in progress.
  (run "git cherry-pick --continue" to continue)
  (use "git cherry-pick --skip" to skip this patch)
  (use "git cherry-pick --abort" to cancel the cherry-pick operation)

nothing to commit, working tree clean
> cherry-pick --skip
error: there is nothing to skip
hint: have you committed already?
hint: try "git cherry-pick --continue"
fatal: cherry-pick failed
[128]
> cherry-pick --abort
warning: You seem to have moved HEAD. Not rewinding, check your HEAD!
> status
On branch main
nothing to commit, working tree clean

#### empty commits and merges
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; c() { git add -A; git commit -qm "$1"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
echo a >a; c one; git switch -qc side; echo b >b; c two; git commit -q --allow-empty -m empty; git switch -q main; echo b >b; c same
t cherry-pick side~; t cherry-pick --skip; t cherry-pick --empty=drop side~; t cherry-pick --empty=keep side~; t cherry-pick --allow-empty side
git switch -qc topic; echo t >t; c topic; git switch -q main; git merge -q --no-ff topic; t revert HEAD; t revert -m 3 HEAD; t revert -m 1 HEAD; t log -1 --format=%B
echo x >a; c x; echo y >a; c y; t revert HEAD~; cat a; t status; t revert --abort; t revert -X theirs HEAD~
## status: 0
## stdout:
> cherry-pick side~
The previous cherry-pick is now empty, possibly due to conflict resolution.
If you wish to commit it anyway, use:

    git commit --allow-empty

Otherwise, please use 'git cherry-pick --skip'
On branch main
You are currently cherry-picking commit bd24cae.
  (all conflicts fixed: run "git cherry-pick --continue")
  (use "git cherry-pick --skip" to skip this patch)
  (use "git cherry-pick --abort" to cancel the cherry-pick operation)

nothing to commit, working tree clean
[1]
> cherry-pick --skip
> cherry-pick --empty=drop side~
dropping bd24cae71fc2d2a77ba13f9f539a90bed8329a11 two -- patch contents already upstream
> cherry-pick --empty=keep side~
[main 2c1070f] two
 Date: Tue Nov 14 23:13:20 2023 +0100
> cherry-pick --allow-empty side
[main 81bd754] empty
 Date: Tue Nov 14 23:13:20 2023 +0100
> revert HEAD
error: commit 30d7aafdcca7bfbcbe4cc98cb21d4674e561a115 is a merge but no -m option was given.
fatal: revert failed
[128]
> revert -m 3 HEAD
error: commit 30d7aafdcca7bfbcbe4cc98cb21d4674e561a115 does not have parent 3
fatal: revert failed
[128]
> revert -m 1 HEAD
[main 8633206] Revert "Merge branch 'topic'"
 Date: Tue Nov 14 23:13:20 2023 +0100
 1 file changed, 1 deletion(-)
 delete mode 100644 t
> log -1 --format=%B
Revert "Merge branch 'topic'"

This reverts commit 30d7aafdcca7bfbcbe4cc98cb21d4674e561a115, reversing
changes made to 81bd7542e6d9cd8f4517bd06c023df7271d1452c.

> revert HEAD~
Auto-merging a
CONFLICT (content): Merge conflict in a
error: could not revert 3c410e7... x
hint: After resolving the conflicts, mark them with
hint: "git add/rm <pathspec>", then run
hint: "git revert --continue".
hint: You can instead skip this commit with "git revert --skip".
hint: To abort and get back to the state before "git revert",
hint: run "git revert --abort".
hint: Disable this message with "git config advice.mergeConflict false"
[1]
<<<<<<< HEAD
y
=======
a
>>>>>>> parent of 3c410e7 (x)
> status
On branch main
You are currently reverting commit 3c410e7.
  (fix conflicts and run "git revert --continue")
  (use "git revert --skip" to skip this patch)
  (use "git revert --abort" to cancel the revert operation)

Unmerged paths:
  (use "git restore --staged <file>..." to unstage)
  (use "git add <file>..." to mark resolution)
	both modified:   a

no changes added to commit (use "git add" and/or "git commit -a")
> revert --abort
> revert -X theirs HEAD~
Auto-merging a
[main 4c99838] Revert "x"
 Date: Tue Nov 14 23:13:20 2023 +0100
 1 file changed, 1 insertion(+), 1 deletion(-)
