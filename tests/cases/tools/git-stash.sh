# Recorded from git 2.47.

#### putting aside and bringing back
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
t stash; t stash pop; echo x >>a; echo n >new; git add new; echo y >>b; git add b; touch loose; t stash; t status -s
rm d/c; t stash push -m second; t stash list; t stash list -1 --stat; t stash show; t stash show -p 1; t stash pop 'stash@{1}'; t stash apply -q; t stash drop; t stash list
git add a; t stash save some words; t stash pop --index; git stash -q; t stash clear; t stash list
## status: 0
## stdout:
> stash
No local changes to save
> stash pop
No stash entries found.
[1]
> stash
Saved working directory and index state WIP on main: 9bcd823 two
> status -s
?? loose
> stash push -m second
Saved working directory and index state On main: second
> stash list
stash@{0}: On main: second
stash@{1}: WIP on main: 9bcd823 two
> stash list -1 --stat
stash@{0}: On main: second

 d/c | 1 -
 1 file changed, 1 deletion(-)
> stash show
 d/c | 1 -
 1 file changed, 1 deletion(-)
> stash show -p 1
diff --git a/a b/a
index f00c965..e7d512f 100644
--- a/a
+++ b/a
@@ -8,3 +8,4 @@
 8
 9
 10
+x
diff --git a/b b/b
index 6178079..b51ec5b 100644
--- a/b
+++ b/b
@@ -1 +1,2 @@
 b
+y
diff --git a/new b/new
new file mode 100644
index 0000000..8ba3a16
--- /dev/null
+++ b/new
@@ -0,0 +1 @@
+n
> stash pop stash@{1}
On branch main
Changes to be committed:
  (use "git restore --staged <file>..." to unstage)
	new file:   new

Changes not staged for commit:
  (use "git add <file>..." to update what will be committed)
  (use "git restore <file>..." to discard changes in working directory)
	modified:   a
	modified:   b

Untracked files:
  (use "git add <file>..." to include in what will be committed)
	loose

Dropped stash@{1} (947a7042a981be73c530ece3adccc768d15a0062)
> stash apply -q
> stash drop
Dropped refs/stash@{0} (c37d91f4ae97e75793f5994c38cb4d0710f16add)
> stash list
> stash save some words
Saved working directory and index state On main: some words
> stash pop --index
On branch main
Changes to be committed:
  (use "git restore --staged <file>..." to unstage)
	modified:   a
	new file:   new

Changes not staged for commit:
  (use "git add/rm <file>..." to update what will be committed)
  (use "git restore <file>..." to discard changes in working directory)
	modified:   b
	deleted:    d/c

Untracked files:
  (use "git add <file>..." to include in what will be committed)
	loose

Dropped refs/stash@{0} (398ec3fadea84e517eed0c4bd251f7dd34c7b483)
> stash clear
> stash list

#### untracked files, paths and the index
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
echo x | tee -a a b loose d/new >/dev/null; t stash -u; t status -s; t stash show -u --name-status; t stash pop -q; t stash push a; t status -s
git add b; echo y >>d/c; t stash -k; t status -s; t stash --staged; t status -s; t stash branch topic; t stash list
## status: 0
## stdout:
> stash -u
Saved working directory and index state WIP on main: 9bcd823 two
> status -s
> stash show -u --name-status
M	a
M	b
A	d/new
A	loose
> stash pop -q
> stash push a
Saved working directory and index state WIP on main: 9bcd823 two
> status -s
 M b
?? d/new
?? loose
> stash -k
Saved working directory and index state WIP on main: 9bcd823 two
> status -s
M  b
?? d/new
?? loose
> stash --staged
Saved working directory and index state WIP on main: 9bcd823 two
> status -s
?? d/new
?? loose
> stash branch topic
Switched to a new branch 'topic'
On branch topic
Changes to be committed:
  (use "git restore --staged <file>..." to unstage)
	modified:   b

Untracked files:
  (use "git add <file>..." to include in what will be committed)
	d/new
	loose

Dropped refs/stash@{0} (48620aa0f5984c1a043a216cf3ed418714eca4f7)
> stash list
stash@{0}: WIP on main: 9bcd823 two
stash@{1}: WIP on main: 9bcd823 two

#### conflicts
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
echo mine >a; echo mine >b; git stash -q; echo theirs >a; t stash pop; git rm -q b; git commit -qam theirs; t stash pop; cat a
t status -s; t status --porcelain=2; t ls-files -u; t commit -m x; t switch -c x HEAD~; t checkout a; t checkout --theirs a; cat a; t restore --ours a; cat a
t checkout -m a; cat a; t add a; t rm b; t status -s; t stash list
## status: 0
## stdout:
> stash pop
error: Your local changes to the following files would be overwritten by merge:
	a
Please commit your changes or stash them before you merge.
Aborting
On branch main
Changes not staged for commit:
  (use "git add <file>..." to update what will be committed)
  (use "git restore <file>..." to discard changes in working directory)
	modified:   a

no changes added to commit (use "git add" and/or "git commit -a")
The stash entry is kept in case you need it again.
[1]
> stash pop
Auto-merging a
CONFLICT (content): Merge conflict in a
CONFLICT (modify/delete): b deleted in Updated upstream and modified in Stashed changes.  Version Stashed changes of b left in tree.
On branch main
Unmerged paths:
  (use "git restore --staged <file>..." to unstage)
  (use "git add/rm <file>..." as appropriate to mark resolution)
	both modified:   a
	deleted by us:   b

no changes added to commit (use "git add" and/or "git commit -a")
The stash entry is kept in case you need it again.
[1]
<<<<<<< Updated upstream
theirs
=======
mine
>>>>>>> Stashed changes
> status -s
UU a
DU b
> status --porcelain=2
u UU N... 100644 100644 100644 100644 f00c965d8307308469e537302baa73048488f162 950b81b7eee953d050aa05a641f8e056c85dd1bd 351be5bf6e17c59ea560546d69654115ecb2fd8d a
u DU N... 100644 000000 100644 100644 61780798228d17af2d34fce4cfbdf35556832472 0000000000000000000000000000000000000000 351be5bf6e17c59ea560546d69654115ecb2fd8d b
> ls-files -u
100644 f00c965d8307308469e537302baa73048488f162 1	a
100644 950b81b7eee953d050aa05a641f8e056c85dd1bd 2	a
100644 351be5bf6e17c59ea560546d69654115ecb2fd8d 3	a
100644 61780798228d17af2d34fce4cfbdf35556832472 1	b
100644 351be5bf6e17c59ea560546d69654115ecb2fd8d 3	b
> commit -m x
error: Committing is not possible because you have unmerged files.
hint: Fix them up in the work tree, and then use 'git add/rm <file>'
hint: as appropriate to mark resolution and make a commit.
fatal: Exiting because of an unresolved conflict.
U	a
U	b
[128]
> switch -c x HEAD~
error: you need to resolve your current index first
a: needs merge
b: needs merge
[1]
> checkout a
error: path 'a' is unmerged
[1]
> checkout --theirs a
Updated 1 path from the index
mine
> restore --ours a
theirs
> checkout -m a
Recreated 1 merge conflict
<<<<<<< ours
theirs
=======
mine
>>>>>>> theirs
> add a
> rm b
rm 'b'
> status -s
M  a
> stash list
stash@{0}: WIP on main: 9bcd823 two

#### changes follow a rename
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
echo 11 >>a; git stash -q; git mv a z; sed -i 1d z; git commit -qam move; t stash pop; cat z
## status: 0
## stdout:
> stash pop
Auto-merging z
On branch main
Changes not staged for commit:
  (use "git add <file>..." to update what will be committed)
  (use "git restore <file>..." to discard changes in working directory)
	modified:   z

no changes added to commit (use "git add" and/or "git commit -a")
Dropped refs/stash@{0} (977e6ef97ac581c2200aa84c0f66bf25275ba857)
2
3
4
5
6
7
8
9
10
11
