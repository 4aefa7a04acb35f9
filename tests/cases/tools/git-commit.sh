# Recorded from git 2.47.

#### the summary
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
t commit -m none; seq 20 >a; printf '\0' >bin; t commit -m none; git add .; t commit -m one; t commit -m none
git mv a b; chmod +x bin; t commit -am 'two' -m 'A body.'; echo x >>b; t commit -m none; git rm -qf b; t commit -m $'long\nsubject'
t commit --allow-empty -m empty; git checkout -q --detach; t commit --allow-empty -m away; cat .git/logs/HEAD
## status: 0
## stdout:
> commit -m none
On branch main

Initial commit

nothing to commit (create/copy files and use "git add" to track)
[1]
> commit -m none
On branch main

Initial commit

Untracked files:
  (use "git add <file>..." to include in what will be committed)
	a
	bin

nothing added to commit but untracked files present (use "git add" to track)
[1]
> commit -m one
[main (root-commit) 3fc15b7] one
 2 files changed, 20 insertions(+)
 create mode 100644 a
 create mode 100644 bin
> commit -m none
On branch main
nothing to commit, working tree clean
[1]
> commit -am two -m A body.
[main 8236f92] two
 2 files changed, 0 insertions(+), 0 deletions(-)
 rename a => b (100%)
 mode change 100644 => 100755 bin
> commit -m none
On branch main
Changes not staged for commit:
  (use "git add <file>..." to update what will be committed)
  (use "git restore <file>..." to discard changes in working directory)
	modified:   b

no changes added to commit (use "git add" and/or "git commit -a")
[1]
> commit -m long
subject
[main 0030927] long subject
 1 file changed, 20 deletions(-)
 delete mode 100644 b
> commit --allow-empty -m empty
[main ea80602] empty
> commit --allow-empty -m away
[detached HEAD 0325453] away
0000000000000000000000000000000000000000 3fc15b78bcedae3e0ff7d991fed653f1839d9a3a Ann <ann@example.com> 1700000000 +0100	commit (initial): one
3fc15b78bcedae3e0ff7d991fed653f1839d9a3a 8236f9275c733267804fbcab4772c047eac15b4e Ann <ann@example.com> 1700000000 +0100	commit: two
8236f9275c733267804fbcab4772c047eac15b4e 00309277ef6ce6b8d9491612b672441b9282dfe4 Ann <ann@example.com> 1700000000 +0100	commit: long
00309277ef6ce6b8d9491612b672441b9282dfe4 ea8060246543c1272c021f067fa8a70af5a1ea28 Ann <ann@example.com> 1700000000 +0100	commit: empty
ea8060246543c1272c021f067fa8a70af5a1ea28 ea8060246543c1272c021f067fa8a70af5a1ea28 Ann <ann@example.com> 1700000000 +0100	checkout: moving from main to HEAD
ea8060246543c1272c021f067fa8a70af5a1ea28 03254537df3838d25b853ce8a4d3feddced7e3f8 Ann <ann@example.com> 1700000000 +0100	commit: away

#### messages are tidied
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
say() { git commit -q --allow-empty "$@"; echo "[$?]"; git log -1 --format=%B | cat -A; }
say -m $'\n\n  one  \r\n\n\n# kept\n\n'; say --cleanup=strip -m $'one\n# dropped'; say --cleanup=verbatim -m $'one  \n\n'
say -m ' '; say --allow-empty-message -m ''; echo piped | say -F -; say -F nothing; say -m a -F b
say -sm signed; say -sm $'x\n\nFixes: 1'; say -m x --trailer 'Co-authored-by: B <b@x>' --trailer k=v; say --fixup HEAD; say --squash HEAD -m why
## status: 0
## stdout:
[0]
  one$
$
# kept$
$
[0]
one$
$
[0]
one  $
$
$
Aborting commit due to empty commit message.
[1]
one  $
$
$
[0]
$
[0]
piped$
$
fatal: could not read log file 'nothing': No such file or directory
[128]
piped$
$
fatal: options '-m' and '-F' cannot be used together
[128]
piped$
$
[0]
signed$
$
Signed-off-by: Ann <ann@example.com>$
$
[0]
x$
$
Fixes: 1$
Signed-off-by: Ann <ann@example.com>$
$
[0]
x$
$
Co-authored-by: B <b@x>$
k: v$
$
[0]
fixup! x$
$
[0]
squash! fixup! x$
$
why$
$

#### authors and dates
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
t commit --allow-empty -m x --author 'Bob <bob@x>' --date '2020-02-03T04:05:06-07:00'; t commit --allow-empty -C HEAD
t commit --allow-empty --amend --no-edit --reset-author; t commit --allow-empty -m y --author bob; t commit --allow-empty -m y --author nobody
for date in '2005-04-07 22:13:13' '2005-04-07T22:13:13Z' 'Thu, 07 Apr 2005 22:13:13 +0200' '@1112904793 -0130' '1112904793' 'nonsense'; do
  GIT_AUTHOR_DATE=$date GIT_COMMITTER_DATE=$date t commit --allow-empty -m dated
done
## status: 0
## stdout:
> commit --allow-empty -m x --author Bob <bob@x> --date 2020-02-03T04:05:06-07:00
[main 6b678f8] x
 Author: Bob <bob@x>
 Date: Mon Feb 3 04:05:06 2020 -0700
> commit --allow-empty -C HEAD
[main a2b619f] x
 Author: Bob <bob@x>
 Date: Mon Feb 3 04:05:06 2020 -0700
> commit --allow-empty --amend --no-edit --reset-author
[main c4de29e] x
> commit --allow-empty -m y --author bob
[main d998cae] y
 Author: Bob <bob@x>
> commit --allow-empty -m y --author nobody
fatal: --author 'nobody' is not 'Name <email>' and matches no existing author
[128]
> commit --allow-empty -m dated
[main ad4427f] dated
> commit --allow-empty -m dated
[main 0887e36] dated
> commit --allow-empty -m dated
[main 662f8a0] dated
> commit --allow-empty -m dated
[main 1c323a9] dated
> commit --allow-empty -m dated
[main 023b402] dated
> commit --allow-empty -m dated
fatal: invalid date format: nonsense
[128]

#### the identity comes from the settings
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
unset GIT_{AUTHOR,COMMITTER}_{NAME,EMAIL}; git commit --allow-empty -m x 2>&1 | head -3
git config --global user.name ' Cy <> Young, '; git config user.email cy@x; t commit --allow-empty -m x; git log --format='%an|%ae'
## status: 0
## stdout:
Author identity unknown

*** Please tell me who you are.
> commit --allow-empty -m x
[main (root-commit) e4bbc75] x
Cy  Young|cy@x

#### amending
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
t commit --amend -m x; echo 1 >a; git add a; git commit -qm one; echo 2 >b; git add b; t commit --amend --no-edit
echo 3 >a; git commit -qam two; t commit --amend -m better; echo 1 >a; t commit -a --amend --no-edit; cut -f2 .git/logs/HEAD
## status: 0
## stdout:
> commit --amend -m x
fatal: You have nothing to amend.
[128]
> commit --amend --no-edit
[main 9095504] one
 Date: Tue Nov 14 23:13:20 2023 +0100
 2 files changed, 2 insertions(+)
 create mode 100644 a
 create mode 100644 b
> commit --amend -m better
[main cea3583] better
 Date: Tue Nov 14 23:13:20 2023 +0100
 1 file changed, 1 insertion(+), 1 deletion(-)
> commit -a --amend --no-edit
You asked to amend the most recent commit, but doing so would make
it empty. You can repeat your command with --allow-empty, or you can
remove the commit entirely with "git reset HEAD^".
On branch main
No changes
[1]
commit (initial): one
commit (amend): one
commit: two
commit (amend): better

#### only some paths
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
echo x | tee -a a b d/c new >/dev/null; git add b; t commit -m x new; t commit -m x -a a; t commit -m only a; t status -s
t commit --dry-run -a; t commit --short; t commit -i -m with d; rm a; t commit -m gone a; t status -s
## status: 0
## stdout:
> commit -m x new
error: pathspec 'new' did not match any file(s) known to git
[1]
> commit -m x -a a
fatal: paths 'a ...' with -a does not make sense
[128]
> commit -m only a
[main 9620efd] only
 1 file changed, 1 insertion(+)
> status -s
M  b
 M d/c
?? new
> commit --dry-run -a
On branch main
Changes to be committed:
  (use "git restore --staged <file>..." to unstage)
	modified:   b
	modified:   d/c

Untracked files:
  (use "git add <file>..." to include in what will be committed)
	new

> commit --short
M  b
 M d/c
?? new
> commit -i -m with d
[main 09e69fe] with
 2 files changed, 2 insertions(+)
> commit -m gone a
[main 0f7e5d8] gone
 1 file changed, 11 deletions(-)
 delete mode 100644 a
> status -s
?? new

#### the editor
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
echo x >>a; TERM=dumb t commit -a; GIT_EDITOR=true t commit -a; GIT_EDITOR=false t commit -a; t status -s
GIT_EDITOR='sed -i 1iedited' t commit -a; GIT_EDITOR=true t commit --amend; git log -1 --format=%B
## status: 0
## stdout-escaped:
> commit -a\n
error: Terminal is dumb, but EDITOR unset\n
Please supply the message using either -m or -F option.\n
[1]\n
> commit -a\n
Aborting commit due to empty commit message.\n
[1]\n
> commit -a\n
error: there was a problem with the editor 'false'\n
Please supply the message using either -m or -F option.\n
[1]\n
> status -s\n
 M a\n
> commit -a\n
[main 96dc669] edited\n
 1 file changed, 1 insertion(+)\n
> commit --amend\n
[main 96dc669] edited\n
 Date: Tue Nov 14 23:13:20 2023 +0100\n
 1 file changed, 1 insertion(+)\n
edited\n
\n

#### hooks
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
hook() { printf '#!/bin/sh\n%s\n' "$2" >.git/hooks/$1; chmod +x .git/hooks/$1; }
echo x >>a; hook pre-commit 'git diff --cached --name-only; exit 1'; t commit -am x; t status -s
hook commit-msg 'echo "$1"; echo added >>"$1"'; hook post-commit 'echo done'; hook prepare-commit-msg 'echo "$@"'; t commit -nam x
hook pre-commit 'echo y >>b; git add b'; echo y >>a; t commit -am y; t status -s
chmod -x .git/hooks/pre-commit; t commit --allow-empty -m z; hook post-checkout 'echo "$@"'; t switch -c topic; t checkout -- a
## status: 0
## stdout:
> commit -am x
a
[1]
> status -s
 M a
> commit -nam x
.git/COMMIT_EDITMSG message
done
[main dcc2b0e] x
 1 file changed, 1 insertion(+)
> commit -am y
.git/COMMIT_EDITMSG message
.git/COMMIT_EDITMSG
done
[main 82c4159] y added
 2 files changed, 2 insertions(+)
> status -s
> commit --allow-empty -m z
hint: The '.git/hooks/pre-commit' hook was ignored because it's not set as executable.
hint: You can disable this warning with `git config advice.ignoredHook false`.
.git/COMMIT_EDITMSG message
.git/COMMIT_EDITMSG
done
[main 60ea158] z added
> switch -c topic
Switched to a new branch 'topic'
60ea1588b6abfb1667b2d96f9dbffe4bde8e9eb7 60ea1588b6abfb1667b2d96f9dbffe4bde8e9eb7 1
> checkout -- a
60ea1588b6abfb1667b2d96f9dbffe4bde8e9eb7 60ea1588b6abfb1667b2d96f9dbffe4bde8e9eb7 0

#### concluding a merge
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
git checkout -qb side HEAD~; echo side >b; git commit -qam side; git checkout -q main
git rev-parse side >.git/MERGE_HEAD; printf 'Merge side\n\n# comment\n' >.git/MERGE_MSG; git checkout side -- b
t status; t commit -m x b; t commit --amend; t switch side; t reset --soft; GIT_EDITOR=true t commit; git log -1 --format=%P%n%B; t status
## status: 0
## stdout:
> status
On branch main
All conflicts fixed but you are still merging.
  (use "git commit" to conclude merge)

Changes to be committed:
	modified:   b

> commit -m x b
fatal: cannot do a partial commit during a merge.
[128]
> commit --amend
fatal: You are in the middle of a merge -- cannot amend.
[128]
> switch side
fatal: cannot switch branch while merging
Consider "git merge --quit" or "git worktree add".
[128]
> reset --soft
fatal: Cannot do a soft reset in the middle of a merge.
[128]
> commit
[main e6478e2] Merge side
9bcd8234e5cf4d49e1fd182feaff1397585b008d 30aeba30ceb554ded7fe30db38e588ba2df21a1e
Merge side

> status
On branch main
nothing to commit, working tree clean
