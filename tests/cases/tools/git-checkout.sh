# Recorded from git 2.47.

#### switching branches
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
t checkout -b topic; t checkout -b topic; t checkout topic; t checkout -; t switch -; t switch main; t checkout nothing; t switch nothing
t switch; t switch -c old HEAD~; t checkout -B old main; t switch -C topic HEAD~; t checkout -b 'a..b'; t checkout -b x nothing
t checkout; t checkout HEAD; t checkout main --; cat .git/logs/HEAD .git/logs/refs/heads/{old,topic} | cut -f2
## status: 0
## stdout:
> checkout -b topic
Switched to a new branch 'topic'
> checkout -b topic
fatal: a branch named 'topic' already exists
[128]
> checkout topic
Already on 'topic'
> checkout -
Already on 'topic'
> switch -
Already on 'topic'
> switch main
Switched to branch 'main'
> checkout nothing
error: pathspec 'nothing' did not match any file(s) known to git
[1]
> switch nothing
fatal: invalid reference: nothing
[128]
> switch
fatal: missing branch or commit argument
[128]
> switch -c old HEAD~
Switched to a new branch 'old'
> checkout -B old main
Reset branch 'old'
> switch -C topic HEAD~
Switched to and reset branch 'topic'
> checkout -b a..b
fatal: 'a..b' is not a valid branch name
hint: See `man git check-ref-format`
hint: Disable this message with "git config advice.refSyntax false"
[128]
> checkout -b x nothing
fatal: 'nothing' is not a commit and a branch 'x' cannot be created from it
[128]
> checkout
> checkout HEAD
> checkout main --
Switched to branch 'main'
commit (initial): one
commit: two
checkout: moving from main to topic
checkout: moving from topic to topic
checkout: moving from topic to topic
checkout: moving from topic to topic
checkout: moving from topic to main
checkout: moving from main to old
branch: Reset to main
checkout: moving from old to old
checkout: moving from old to topic
checkout: moving from topic to main
branch: Created from HEAD~
branch: Reset to main
branch: Created from HEAD
branch: Reset to HEAD~

#### local changes are carried along or stop it
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
git checkout -qb topic; echo topic >a; echo n >new; git rm -q b; git add .; git commit -qm topic; git checkout -q main
echo x >>d/c; t switch topic; t switch main; t checkout -b more; t checkout -B more; t switch -C more; echo x >>a; t checkout topic; git add a; echo x >>b; echo mine >new
t checkout topic; t status -s; t checkout -f topic; t status -s; cat new; rm a; t switch main; cat a
## status: 0
## stdout:
> switch topic
Switched to branch 'topic'
M	d/c
> switch main
Switched to branch 'main'
M	d/c
> checkout -b more
Switched to a new branch 'more'
> checkout -B more
Reset branch 'more'
M	d/c
> switch -C more
Reset branch 'more'
> checkout topic
error: Your local changes to the following files would be overwritten by checkout:
	a
Please commit your changes or stash them before you switch branches.
Aborting
[1]
> checkout topic
error: Your local changes to the following files would be overwritten by checkout:
	a
Please commit your changes or stash them before you switch branches.
error: Your local changes to the following files would be overwritten by checkout:
	b
Please commit your changes or stash them before you switch branches.
error: The following untracked working tree files would be overwritten by checkout:
	new
Please move or remove them before you switch branches.
Aborting
[1]
> status -s
M  a
 M b
 M d/c
?? new
> checkout -f topic
Switched to branch 'topic'
> status -s
n
> switch main
Switched to branch 'main'
1
2
3
4
5
6
7
8
9
10

#### files and directories change places
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
git checkout -qb topic; git rm -qr d a; echo file >d; mkdir a; echo x >a/x; ln -s d link; git add .; git commit -qm swap
t checkout main; touch d/loose; t checkout topic; echo loose >.git/info/exclude; t checkout topic; ls -F
## status: 0
## stdout:
> checkout main
Switched to branch 'main'
> checkout topic
error: Updating the following directories would lose untracked files in them:
	d

Aborting
[1]
> checkout topic
Switched to branch 'topic'
a/
b
d
link@

#### a detached head
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
git tag v1 HEAD~; t switch v1; t switch HEAD~; t checkout v1; t checkout main; t switch --detach; t checkout HEAD~
for i in 1 2 3 4 5 6; do git commit -q --allow-empty -m $i; done; t checkout main; git checkout -q --detach; git commit -q --allow-empty -m x; t switch main
## status: 0
## stdout:
> switch v1
fatal: a branch is expected, got tag 'v1'
hint: If you want to detach HEAD at the commit, try again with the --detach option.
[128]
> switch HEAD~
fatal: a branch is expected, got commit 'HEAD~'
hint: If you want to detach HEAD at the commit, try again with the --detach option.
[128]
> checkout v1
Note: switching to 'v1'.

You are in 'detached HEAD' state. You can look around, make experimental
changes and commit them, and you can discard any commits you make in this
state without impacting any branches by switching back to a branch.

If you want to create a new branch to retain commits you create, you may
do so (now or later) by using -c with the switch command. Example:

  git switch -c <new-branch-name>

Or undo this operation with:

  git switch -

Turn off this advice by setting config variable advice.detachedHead to false

HEAD is now at d721a86 one
> checkout main
Previous HEAD position was d721a86 one
Switched to branch 'main'
> switch --detach
HEAD is now at 9bcd823 two
> checkout HEAD~
Previous HEAD position was 9bcd823 two
HEAD is now at d721a86 one
> checkout main
Warning: you are leaving 6 commits behind, not connected to
any of your branches:

  37f7415 6
  1a5c81e 5
  5d83e13 4
  3a902fe 3
 ... and 2 more.

If you want to keep them by creating a new branch, this may be a good time
to do so with:

 git branch <new-branch-name> 37f7415

Switched to branch 'main'
> switch main
Warning: you are leaving 1 commit behind, not connected to
any of your branches:

  426ccc7 x

If you want to keep it by creating a new branch, this may be a good time
to do so with:

 git branch <new-branch-name> 426ccc7

Switched to branch 'main'

#### branches of remotes
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
git remote add origin /nowhere; for b in one two three; do git update-ref refs/remotes/origin/$b HEAD~; done
t checkout one; t switch --no-guess two; t switch origin/two; t switch -t origin/two; t checkout -b mine origin/three
t switch one; t checkout --no-track -b free origin/one; t switch -c local --track main; t branch -vv; cat .git/config; cut -f2 .git/logs/refs/heads/one
## status: 0
## stdout:
> checkout one
Switched to a new branch 'one'
branch 'one' set up to track 'origin/one'.
> switch --no-guess two
fatal: invalid reference: two
[128]
> switch origin/two
fatal: a branch is expected, got remote branch 'origin/two'
hint: If you want to detach HEAD at the commit, try again with the --detach option.
[128]
> switch -t origin/two
Switched to a new branch 'two'
branch 'two' set up to track 'origin/two'.
> checkout -b mine origin/three
Switched to a new branch 'mine'
branch 'mine' set up to track 'origin/three'.
> switch one
Switched to branch 'one'
Your branch is up to date with 'origin/one'.
> checkout --no-track -b free origin/one
Switched to a new branch 'free'
> switch -c local --track main
Switched to a new branch 'local'
branch 'local' set up to track 'main'.
> branch -vv
  free  d721a86 one
* local 9bcd823 [main] two
  main  9bcd823 two
  mine  d721a86 [origin/three] one
  one   d721a86 [origin/one] one
  two   d721a86 [origin/two] one
[core]
	repositoryformatversion = 0
	filemode = true
	bare = false
	logallrefupdates = true
[remote "origin"]
	url = /nowhere
	fetch = +refs/heads/*:refs/remotes/origin/*
[branch "one"]
	remote = origin
	merge = refs/heads/one
[branch "two"]
	remote = origin
	merge = refs/heads/two
[branch "mine"]
	remote = origin
	merge = refs/heads/three
[branch "local"]
	remote = .
	merge = refs/heads/main
branch: Created from refs/remotes/origin/one

#### with no commit, and orphans
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
t checkout -b first; t switch -c second; t checkout; echo 1 >a; git add a; git commit -qm one
t checkout --orphan kept; t status -s; git commit -qm root; t switch --orphan bare; t status -s; ls; t switch second; t branch
## status: 0
## stdout:
> checkout -b first
Switched to a new branch 'first'
> switch -c second
Switched to a new branch 'second'
> checkout
fatal: You are on a branch yet to be born
[128]
> checkout --orphan kept
Switched to a new branch 'kept'
> status -s
A  a
> switch --orphan bare
Switched to a new branch 'bare'
> status -s
> switch second
Switched to branch 'second'
> branch
  kept
* second

#### checking out paths
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
echo x | tee -a a b d/c >/dev/null; t checkout a; t checkout -- b; t checkout .; t checkout nothing a; t checkout HEAD~ a; t status -s
t checkout HEAD -- .; rm -r d; t checkout d; t checkout HEAD -- nothing; t checkout nothing -- a; t checkout -b x -- a
echo n >d/new; git add d; t checkout HEAD d; t status -s; t checkout --no-overlay HEAD d; t status -s
## status: 0
## stdout:
> checkout a
Updated 1 path from the index
> checkout -- b
> checkout .
Updated 1 path from the index
> checkout nothing a
error: pathspec 'nothing' did not match any file(s) known to git
[1]
> checkout HEAD~ a
Updated 1 path from df14244
> status -s
M  a
> checkout HEAD -- .
> checkout d
Updated 1 path from the index
> checkout HEAD -- nothing
error: pathspec 'nothing' did not match any file(s) known to git
[1]
> checkout nothing -- a
fatal: invalid reference: nothing
[128]
> checkout -b x -- a
fatal: 'a' is not a commit and a branch 'x' cannot be created from it
[128]
> checkout HEAD d
Updated 0 paths from 3641f8c
> status -s
A  d/new
> checkout --no-overlay HEAD d
Updated 0 paths from 3641f8c
> status -s

#### restore
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
t restore; t restore nothing; t restore -s nothing a; echo x | tee -a a b new >/dev/null; git add .; echo y >>a
t restore a; t status -s; t restore --staged a new; t status -s; t restore -SW b; t restore --source HEAD~ a; t status -s
git add new; t restore -s HEAD .; t status -s; t restore -SW :/; t status -s
## status: 0
## stdout:
> restore
fatal: you must specify path(s) to restore
[128]
> restore nothing
error: pathspec 'nothing' did not match any file(s) known to git
[1]
> restore -s nothing a
fatal: could not resolve nothing
[128]
> restore a
> status -s
M  a
M  b
A  new
> restore --staged a new
> status -s
 M a
M  b
?? new
> restore -SW b
> restore --source HEAD~ a
> status -s
 M a
?? new
> restore -s HEAD .
> status -s
AD new
> restore -SW :/
> status -s

#### reset
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
echo x >>b; echo n >new; git add .; t reset b; t reset; t reset --soft HEAD~; t status -s; t reset ORIG_HEAD; t reset -q HEAD~ -- a; t status -s
git add .; t reset -N; t status -s; t reset --hard; ls; t reset --hard HEAD~; t reset nothing; t reset --hard -- a; t reset nothing --
t reset -- nothing; t reset HEAD nothing; cut -f2 .git/logs/HEAD .git/logs/refs/heads/main
## status: 0
## stdout:
> reset b
Unstaged changes after reset:
M	b
> reset
Unstaged changes after reset:
M	b
> reset --soft HEAD~
> status -s
M  a
 M b
?? new
> reset ORIG_HEAD
Unstaged changes after reset:
M	b
> reset -q HEAD~ -- a
> status -s
MM a
 M b
?? new
> reset -N
Unstaged changes after reset:
M	b
A	new
> status -s
 M b
 A new
> reset --hard
HEAD is now at 9bcd823 two
a
b
d
> reset --hard HEAD~
HEAD is now at d721a86 one
> reset nothing
fatal: ambiguous argument 'nothing': unknown revision or path not in the working tree.
Use '--' to separate paths from revisions, like this:
'git <command> [<revision>...] -- [<file>...]'
[128]
> reset --hard -- a
fatal: Cannot do hard reset with paths.
[128]
> reset nothing --
fatal: Failed to resolve 'nothing' as a valid revision.
[128]
> reset -- nothing
> reset HEAD nothing
commit (initial): one
commit: two
reset: moving to HEAD
reset: moving to HEAD~
reset: moving to ORIG_HEAD
reset: moving to HEAD
reset: moving to HEAD
reset: moving to HEAD~
commit (initial): one
commit: two
reset: moving to HEAD~
reset: moving to ORIG_HEAD
reset: moving to HEAD~

#### resets that keep changes
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
echo x >>a; t reset --keep HEAD~; t reset --merge HEAD~; git checkout -q a; echo x >>b; t reset --keep HEAD~; t status -s
echo x >>d/c; git add d; t reset --merge ORIG_HEAD; t status -s
## status: 0
## stdout:
> reset --keep HEAD~
error: Entry 'a' not uptodate. Cannot merge.
fatal: Could not reset index file to revision 'HEAD~'.
[128]
> reset --merge HEAD~
error: Entry 'a' not uptodate. Cannot merge.
fatal: Could not reset index file to revision 'HEAD~'.
[128]
> reset --keep HEAD~
> status -s
 M b
> reset --merge ORIG_HEAD
> status -s
 M b

#### reset before the first commit
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
touch a b; git add .; t restore --staged a; t reset a; t status -s; t reset --hard; ls
## status: 0
## stdout:
> restore --staged a
fatal: could not resolve HEAD
[128]
> reset a
> status -s
A  b
?? a
> reset --hard
a

#### working in a subdirectory
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
mkdir -p d/e/f; echo 1 >d/e/f/g; cd d/e; t add .; t commit -m x .; t rm -r f; pwd; t checkout HEAD -- .; t checkout HEAD~; ls; t checkout main
t mv f/g ../../g; t reset; t restore .; t status; t clean -nd ..; t add "$(cd ../..; pwd)/g"; t status -s
t add /etc/passwd; t stash; t ls-files :/; t commit -a --dry-run; t stash pop; t rm ../c; t check-ignore -v x
## status: 0
## stdout:
> add .
> commit -m x .
[main e49f9f4] x
 1 file changed, 1 insertion(+)
 create mode 100644 d/e/f/g
> rm -r f
rm 'd/e/f/g'
/workspace/d/e
> checkout HEAD -- .
> checkout HEAD~
Note: switching to 'HEAD~'.

You are in 'detached HEAD' state. You can look around, make experimental
changes and commit them, and you can discard any commits you make in this
state without impacting any branches by switching back to a branch.

If you want to create a new branch to retain commits you create, you may
do so (now or later) by using -c with the switch command. Example:

  git switch -c <new-branch-name>

Or undo this operation with:

  git switch -

Turn off this advice by setting config variable advice.detachedHead to false

HEAD is now at 9bcd823 two
> checkout main
Previous HEAD position was 9bcd823 two
Switched to branch 'main'
> mv f/g ../../g
> reset
Unstaged changes after reset:
D	d/e/f/g
> restore .
> status
On branch main
Untracked files:
  (use "git add <file>..." to include in what will be committed)
	../../g

nothing added to commit but untracked files present (use "git add" to track)
> clean -nd ..
> add /workspace/g
> status -s
A  ../../g
> add /etc/passwd
fatal: /etc/passwd: '/etc/passwd' is outside repository at '/workspace'
[128]
> stash
Saved working directory and index state WIP on main: e49f9f4 x
> ls-files :/
../../a
../../b
../c
f/g
> commit -a --dry-run
On branch main
nothing to commit, working tree clean
[1]
> stash pop
On branch main
Changes to be committed:
  (use "git restore --staged <file>..." to unstage)
	new file:   ../../g

Dropped refs/stash@{0} (07df97d9a301cefa8f5b769ffbc4aec6f11a050d)
> rm ../c
rm 'd/c'
> check-ignore -v x
[1]

#### a tag and a branch with one name
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
git tag x HEAD~; git branch x; t checkout x; t branch; t status -sb; t branch y x
t reset x; t branch -d x; t checkout tags/x; t status; t branch -v
## status: 0
## stdout:
> checkout x
warning: refname 'x' is ambiguous.
Switched to branch 'x'
> branch
  main
* x
> status -sb
## x
> branch y x
warning: refname 'x' is ambiguous.
fatal: ambiguous object name: 'x'
[128]
> reset x
warning: refname 'x' is ambiguous.
warning: refname 'x' is ambiguous.
Unstaged changes after reset:
M	a
> branch -d x
error: cannot delete branch 'x' used by worktree at '/workspace'
[1]
> checkout tags/x
Note: switching to 'tags/x'.

You are in 'detached HEAD' state. You can look around, make experimental
changes and commit them, and you can discard any commits you make in this
state without impacting any branches by switching back to a branch.

If you want to create a new branch to retain commits you create, you may
do so (now or later) by using -c with the switch command. Example:

  git switch -c <new-branch-name>

Or undo this operation with:

  git switch -

Turn off this advice by setting config variable advice.detachedHead to false

HEAD is now at d721a86 one
M	a
> status
HEAD detached at x
Changes not staged for commit:
  (use "git add <file>..." to update what will be committed)
  (use "git restore <file>..." to discard changes in working directory)
	modified:   a

no changes added to commit (use "git add" and/or "git commit -a")
> branch -v
* (HEAD detached at x) d721a86 one
  main                 9bcd823 two
  x                    d721a86 one

#### a branch starts at a merge base, and is made in one way
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
git commit -q --allow-empty -m base; git branch side; git commit -q --allow-empty -m ahead
t checkout -b fork main...side; t switch -d main...; t branch new side...main; t log -1 --format=%s new; t checkout --orphan p -b q; t switch -c p -C q
## status: 0
## stdout:
> checkout -b fork main...side
Switched to a new branch 'fork'
> switch -d main...
HEAD is now at 0905f0c base
> branch new side...main
> log -1 --format=%s new
base
> checkout --orphan p -b q
fatal: options '-b', '-B', and '--orphan' cannot be used together
[128]
> switch -c p -C q
fatal: options '-c', '-C', and '--orphan' cannot be used together
[128]

#### -m merges local changes into the other branch
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
seq 9 | tee f g >/dev/null; git add .; git commit -qm one; git switch -qc side; sed -i 1s/$/side/ f g; git commit -qam two; git switch -q main
sed -i 9s/$/mine/ f; sed -i 1s/$/mine/ g; t checkout --conflict=diff3 side; t status -s; sed -n '1p;$p' f; head -7 g
git reset -q --hard; echo staged >f; git add f; t switch -m main
## status: 0
## stdout:
> checkout --conflict=diff3 side
Switched to branch 'side'
M	f
M	g
> status -s
 M f
UU g
1side
9mine
<<<<<<< side
1side
||||||| main
1
=======
1mine
>>>>>>> local
> switch -m main
fatal: cannot continue with staged changes in the following files:
f
[128]
