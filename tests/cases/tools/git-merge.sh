# Recorded from git 2.47.

#### fast-forwards and merge commits
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; c() { git add -A; git commit -qm "$1"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
seq 9 >a; c one; git branch side; git branch late; echo b >b; c two; git tag -am 'The tag' v1
git switch -q side; t merge main; t merge main; t merge --squash main; sed -i 1s/1/x/ a; c three
git switch -q main; sed -i 9s/9/y/ a; c four; t merge --ff-only side; t merge --log --signoff side; cat a; t log -1 --format=%p%n%B
git switch -q late; t merge --no-ff v1; t log -1 --format=%B; t merge -q side~0 -m mine; t merge nothing; t merge; t reflog -3; t rev-parse ORIG_HEAD; ls .git | grep MERGE
## status: 1
## stdout:
> merge main
Updating 5e50fbf..3a1df35
Fast-forward
 b | 1 +
 1 file changed, 1 insertion(+)
 create mode 100644 b
> merge main
Already up to date.
> merge --squash main
Already up to date. (nothing to squash)
> merge --ff-only side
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
> merge --log --signoff side
Auto-merging a
Merge made by the 'ort' strategy.
 a | 2 +-
 1 file changed, 1 insertion(+), 1 deletion(-)
x
2
3
4
5
6
7
8
y
> log -1 --format=%p%n%B
001b69b 0044ab0
Merge branch 'side'

* side:
  three

Signed-off-by: Ann <ann@example.com>

> merge --no-ff v1
Merge made by the 'ort' strategy.
 b | 1 +
 1 file changed, 1 insertion(+)
 create mode 100644 b
> log -1 --format=%B
Merge tag 'v1' into late

The tag

> merge -q side~0 -m mine
> merge nothing
merge: nothing - not something we can merge
[1]
> merge
fatal: No remote for the current branch.
[128]
> reflog -3
838c2f8 HEAD@{0}: merge side~0: Merge made by the 'ort' strategy.
958fa9b HEAD@{1}: merge v1: Merge made by the 'ort' strategy.
5e50fbf HEAD@{2}: checkout: moving from main to late
> rev-parse ORIG_HEAD
958fa9b65ea6e4160777a626988cc58b7e890991

#### a conflict is concluded or aborted
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; c() { git add -A; git commit -qm "$1"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
seq 9 >a; echo k >k; c one; git switch -qc side; sed -i 5s/5/side/ a; echo n >n; c two; git switch -q main; sed -i 5s/5/main/ a; c three
echo local >>k; t merge side; cat a; (cd .git; tail MERGE_HEAD MERGE_MSG MERGE_MODE AUTO_MERGE); t status; t diff; t log --merge --oneline; t merge side; t commit
t merge --abort; t status -s; t merge --abort; t merge --continue; t -c merge.conflictStyle=diff3 merge side; cat a
git add a; t merge side; GIT_EDITOR=cat t merge --continue; t show; t reflog -2; ls .git | grep MERGE
## status: 1
## stdout:
> merge side
Auto-merging a
CONFLICT (content): Merge conflict in a
Automatic merge failed; fix conflicts and then commit the result.
[1]
1
2
3
4
<<<<<<< HEAD
main
=======
side
>>>>>>> side
6
7
8
9
==> MERGE_HEAD <==
af0a6f81e87a1d4c341718bd266cd95b5845da03

==> MERGE_MSG <==
Merge branch 'side'

# Conflicts:
#	a

==> MERGE_MODE <==

==> AUTO_MERGE <==
4af773aee0a6cba3f9e43de00db4cf08f626d97d
> status
On branch main
You have unmerged paths.
  (fix conflicts and run "git commit")
  (use "git merge --abort" to abort the merge)

Changes to be committed:
	new file:   n

Unmerged paths:
  (use "git add <file>..." to mark resolution)
	both modified:   a

Changes not staged for commit:
  (use "git add <file>..." to update what will be committed)
  (use "git restore <file>..." to discard changes in working directory)
	modified:   k

> diff
diff --cc a
index feb0932,942440f..0000000
--- a/a
+++ b/a
@@@ -2,7 -2,7 +2,11 @@@
  2
  3
  4
++<<<<<<< HEAD
 +main
++=======
+ side
++>>>>>>> side
  6
  7
  8
diff --git a/k b/k
index b68fde2..967c233 100644
--- a/k
+++ b/k
@@ -1 +1,2 @@
 k
+local
> log --merge --oneline
349564c three
af0a6f8 two
> merge side
error: Merging is not possible because you have unmerged files.
hint: Fix them up in the work tree, and then use 'git add/rm <file>'
hint: as appropriate to mark resolution and make a commit.
fatal: Exiting because of an unresolved conflict.
[128]
> commit
error: Committing is not possible because you have unmerged files.
hint: Fix them up in the work tree, and then use 'git add/rm <file>'
hint: as appropriate to mark resolution and make a commit.
fatal: Exiting because of an unresolved conflict.
U	a
[128]
> merge --abort
> status -s
 M k
> merge --abort
fatal: There is no merge to abort (MERGE_HEAD missing).
[128]
> merge --continue
fatal: There is no merge in progress (MERGE_HEAD missing).
[128]
> -c merge.conflictStyle=diff3 merge side
Auto-merging a
CONFLICT (content): Merge conflict in a
Automatic merge failed; fix conflicts and then commit the result.
[1]
1
2
3
4
<<<<<<< HEAD
main
||||||| b84e3b4
5
=======
side
>>>>>>> side
6
7
8
9
> merge side
fatal: You have not concluded your merge (MERGE_HEAD exists).
Please, commit your changes before you merge.
[128]
> merge --continue
Merge branch 'side'

# Conflicts:
#	a
#
# It looks like you may be committing a merge.
# If this is not correct, please run
#	git update-ref -d MERGE_HEAD
# and try again.


# Please enter the commit message for your changes. Lines starting
# with '#' will be ignored, and an empty message aborts the commit.
#
# On branch main
# All conflicts fixed but you are still merging.
#
# Changes to be committed:
#	modified:   a
#	new file:   n
#
# Changes not staged for commit:
#	modified:   k
#
[main 7cf39ac] Merge branch 'side'
> show
commit 7cf39acbc4776bb3178f2160b351897f954b76cd
Merge: 349564c af0a6f8
Author: Ann <ann@example.com>
Date:   Tue Nov 14 23:13:20 2023 +0100

    Merge branch 'side'

diff --cc a
index feb0932,942440f..4139720
--- a/a
+++ b/a
@@@ -2,7 -2,7 +2,13 @@@
  2
  3
  4
++<<<<<<< HEAD
 +main
++||||||| b84e3b4
++5
++=======
+ side
++>>>>>>> side
  6
  7
  8
> reflog -2
7cf39ac HEAD@{0}: commit (merge): Merge branch 'side'
349564c HEAD@{1}: reset: moving to HEAD

#### local changes are not overwritten
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; c() { git add -A; git commit -qm "$1"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
seq 9 >a; echo k >k; c one; git switch -qc side; sed -i 1s/1/side/ a; echo n >n; c two; git switch -q main; git branch old; echo m >m; c three
echo 10 >>a; t merge side; echo mine >n; t merge side; rm n; git add a; t merge side; git reset -q; t merge --autostash side; cat a; t status -s
git reset -q --hard; git switch -q old; sed -i 1s/1/mine/ a; t merge side; t merge --autostash side; cat a; t stash list
## status: 0
## stdout:
> merge side
error: Your local changes to the following files would be overwritten by merge:
	a
Please commit your changes or stash them before you merge.
Aborting
Merge with strategy ort failed.
[2]
> merge side
error: Your local changes to the following files would be overwritten by merge:
	a
Please commit your changes or stash them before you merge.
error: The following untracked working tree files would be overwritten by merge:
	n
Please move or remove them before you merge.
Aborting
Merge with strategy ort failed.
[2]
> merge side
error: Your local changes to the following files would be overwritten by merge:
  a
Merge with strategy ort failed.
[2]
> merge --autostash side
Created autostash: 757e1c8
Merge made by the 'ort' strategy.
 a | 2 +-
 n | 1 +
 2 files changed, 2 insertions(+), 1 deletion(-)
 create mode 100644 n
Applied autostash.
side
2
3
4
5
6
7
8
9
10
> status -s
 M a
> merge side
error: Your local changes to the following files would be overwritten by merge:
	a
Please commit your changes or stash them before you merge.
Aborting
Updating b84e3b4..56d31eb
[1]
> merge --autostash side
Updating b84e3b4..56d31eb
Created autostash: 9678203
Fast-forward
 a | 2 +-
 n | 1 +
 2 files changed, 2 insertions(+), 1 deletion(-)
 create mode 100644 n
Applying autostash resulted in conflicts.
Your changes are safe in the stash.
You can run "git stash pop" or "git stash drop" at any time.
<<<<<<< Updated upstream
side
=======
mine
>>>>>>> Stashed changes
2
3
4
5
6
7
8
9
> stash list
stash@{0}: autostash

#### squashing, and stopping before the commit
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; c() { git add -A; git commit -qm "$1"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
seq 9 >a; c one; git switch -qc side; echo b >b; c two; echo c >c; c three; git switch -q main
t merge --squash side; cat .git/SQUASH_MSG; t status -s; git reset -q --hard; echo d >d; c four; t merge --squash side; t commit --no-edit; t log -1 --format=%p%n%B
git reset -q --hard HEAD^; t merge --no-commit side; t status; t merge --quit; t status -s; t merge --squash --no-ff side
## status: 0
## stdout:
> merge --squash side
Updating 5e50fbf..8469395
Fast-forward
Squash commit -- not updating HEAD
 b | 1 +
 c | 1 +
 2 files changed, 2 insertions(+)
 create mode 100644 b
 create mode 100644 c
Squashed commit of the following:

commit 8469395c90a33eac1c24a3a19e5eb680660c8f18
Author: Ann <ann@example.com>
Date:   Tue Nov 14 23:13:20 2023 +0100

    three

commit 3a1df358d7de6675a245ab6610e3ebbd4a08bdc0
Author: Ann <ann@example.com>
Date:   Tue Nov 14 23:13:20 2023 +0100

    two
> status -s
A  b
A  c
> merge --squash side
Automatic merge went well; stopped before committing as requested
Squash commit -- not updating HEAD
> commit --no-edit
[main 09a9547] Squashed commit of the following:
 2 files changed, 2 insertions(+)
 create mode 100644 b
 create mode 100644 c
> log -1 --format=%p%n%B
e752983
Squashed commit of the following:

commit 8469395c90a33eac1c24a3a19e5eb680660c8f18
Author: Ann <ann@example.com>
Date:   Tue Nov 14 23:13:20 2023 +0100

    three

commit 3a1df358d7de6675a245ab6610e3ebbd4a08bdc0
Author: Ann <ann@example.com>
Date:   Tue Nov 14 23:13:20 2023 +0100

    two

> merge --no-commit side
Automatic merge went well; stopped before committing as requested
> status
On branch main
All conflicts fixed but you are still merging.
  (use "git commit" to conclude merge)

Changes to be committed:
	new file:   b
	new file:   c

> merge --quit
> status -s
A  b
A  c
> merge --squash --no-ff side
fatal: options '--squash' and '--no-ff.' cannot be used together
[128]

#### renames
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; c() { git add -A; git commit -qm "$1"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; for f in a b c e f g; do seq -f "$f %g" 20 >d/$f; done; c one; git switch -qc side
git mv d/a a2; git mv d/b b2; git mv d/c c2; git mv d/e same; git mv d/f both; sed -i 1s/.*/side/ a2 b2; c two
git switch -q main; sed -i 1s/.*/main/ d/a; git mv d/b b3; sed -i 1s/.*/main/ b3; git rm -q d/c; git mv d/e same; git mv d/g both; c three
t merge side; t ls-files -s; head -7 a2 b2; t status -s; t merge --abort
## status: 0
## stdout:
> merge side
Auto-merging a2
CONFLICT (content): Merge conflict in a2
Auto-merging both
CONFLICT (add/add): Merge conflict in both
CONFLICT (rename/delete): d/c renamed to c2 in side, but deleted in HEAD.
Auto-merging d/b
CONFLICT (rename/rename): d/b renamed to b3 in HEAD and to b2 in side.
Automatic merge failed; fix conflicts and then commit the result.
[1]
> ls-files -s
100644 3e97da63ab7ddc74a369be1056c7434e621cf3af 1	a2
100644 7a89af5551c6689b26ea532ab8650755070a08a0 2	a2
100644 fa103fdcbc1d32ae3544b757b0b336cfa98f5ba1 3	a2
100644 7a2f6af8a23c8b481b333762e0fadc3e6a75e6c4 3	b2
100644 7a2f6af8a23c8b481b333762e0fadc3e6a75e6c4 2	b3
100644 2a0d14472792c227a753720f7179a5bf73059002 2	both
100644 7daee4596583b3a1efb42234b983eceff49bc28d 3	both
100644 bd40b96929565dd289f6ffe3e50c14ee7dd613b6 1	c2
100644 bd40b96929565dd289f6ffe3e50c14ee7dd613b6 3	c2
100644 c2b5ceea3d3f5653612ed27bf6290b51e123068c 1	d/b
100644 cef11dec242acd7e93b754d341cd904ecf79c126 0	same
==> a2 <==
<<<<<<< HEAD:d/a
main
=======
side
>>>>>>> side:a2
a 2
a 3

==> b2 <==
<<<<<<<< HEAD:b3
main
========
side
>>>>>>>> side:b2
b 2
b 3
> status -s
UU a2
UA b2
AU b3
AA both
DU c2
D  d/a
DD d/b
D  d/f
> merge --abort

#### renamed directories
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; c() { git add -A; git commit -qm "$1"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir -p old/sub split; for f in old/a old/b old/sub/c split/d split/e top; do seq -f "$f %g" 20 >$f; done; c one
git switch -qc side; echo n >old/new; echo s >old/sub/new; git mv top old/top; c two; git switch -qc other main; echo x >split/x; c three
git switch -q main; git mv old new; mkdir p q; git mv split/d p; git mv split/e q; c four
t merge side; t ls-files -s; git merge --abort; t merge other; t status -s; git merge --abort
t -c merge.directoryRenames=true merge side; git reset -q --hard HEAD^; t -c merge.directoryRenames=false merge side
## status: 0
## stdout:
> merge side
CONFLICT (file location): old/new added in side inside a directory that was renamed in HEAD, suggesting it should perhaps be moved to new/new.
CONFLICT (file location): old/sub/new added in side inside a directory that was renamed in HEAD, suggesting it should perhaps be moved to new/sub/new.
CONFLICT (file location): old/top added in side inside a directory that was renamed in HEAD, suggesting it should perhaps be moved to new/top.
Automatic merge failed; fix conflicts and then commit the result.
[1]
> ls-files -s
100644 f931291db7dcccce839617a6b2f48941721c9ef9 0	new/a
100644 b566932939e22e19cf9914e90db79a31b6f30418 0	new/b
100644 8ba3a16384aacc37d01564b28401755ce8053f51 3	new/new
100644 7cdf167509a879fbfd1cbb2dba23b2362d90ffff 0	new/sub/c
100644 b4785957bc986dc39c629de9fac9df46972c00fc 3	new/sub/new
100644 b95dc51dfc12b9d2a87d828d370aa071a7b50469 3	new/top
100644 7cc7ae0684a5bcccbaa0e02ed500186530692e52 0	p/d
100644 180daba6b418b110e7730c77ac208825a1ecc341 0	q/e
> merge other
CONFLICT (directory rename split): Unclear where to rename split to; it was renamed to multiple other directories, with no destination getting a majority of the files.
Automatic merge failed; fix conflicts and then commit the result.
[1]
> status -s
A  split/x
> -c merge.directoryRenames=true merge side
Path updated: old/new added in side inside a directory that was renamed in HEAD; moving it to new/new.
Path updated: old/sub/new added in side inside a directory that was renamed in HEAD; moving it to new/sub/new.
Path updated: old/top added in side inside a directory that was renamed in HEAD; moving it to new/top.
Merge made by the 'ort' strategy.
 new/new        | 1 +
 new/sub/new    | 1 +
 top => new/top | 0
 3 files changed, 2 insertions(+)
 create mode 100644 new/new
 create mode 100644 new/sub/new
 rename top => new/top (100%)
> -c merge.directoryRenames=false merge side
Merge made by the 'ort' strategy.
 old/new        | 1 +
 old/sub/new    | 1 +
 top => old/top | 0
 3 files changed, 2 insertions(+)
 create mode 100644 old/new
 create mode 100644 old/sub/new
 rename top => old/top (100%)

#### files against directories, links, deletions and binary files
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; c() { git add -A; git commit -qm "$1"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
for f in df del type mode; do echo $f >$f; done; printf '\0a' >bin; ln -s 1 link; c one; git switch -qc side/x
rm df del type; mkdir df; echo in >df/in; ln -s t type; chmod +x mode; printf '\0b' >bin; ln -sf 2 link; echo 1 >added; c two
git switch -q main; for f in df del type mode; do echo more >>$f; done; printf '\0c' >bin; ln -sf 3 link; echo 2 >added; c three
t merge side/x; t ls-files -s; t status -s; cat added; t merge --abort; t status -s; t merge -X theirs side/x; t status -s
## status: 0
## stdout:
> merge side/x
Auto-merging added
CONFLICT (add/add): Merge conflict in added
warning: Cannot merge binary files: bin (HEAD vs. side/x)
Auto-merging bin
CONFLICT (content): Merge conflict in bin
CONFLICT (modify/delete): del deleted in side/x and modified in HEAD.  Version HEAD of del left in tree.
CONFLICT (file/directory): directory in the way of df from HEAD; moving it to df~HEAD instead.
CONFLICT (modify/delete): df~HEAD deleted in side/x and modified in HEAD.  Version HEAD of df~HEAD left in tree.
CONFLICT (content): Merge conflict in link
CONFLICT (distinct types): type had different types on each side; renamed one of them so each can be recorded somewhere.
Automatic merge failed; fix conflicts and then commit the result.
[1]
> ls-files -s
100644 0cfbf08886fca9a91cb753ec8734c84fcbe52c9f 2	added
100644 d00491fd7e5bb6fa28c517a0bb32b8b506539d4d 3	added
100644 daa8f618e0690a8d31f6b1f9d29a5dee879911c1 1	bin
100644 65b7b652228b8eae077bff927402b61233882288 2	bin
100644 10f50c4d4bd377007eaba60150cf5a6569eac0d1 3	bin
100644 abaddc0b9edd523c69166a2c9f3a9e31a4c873e3 1	del
100644 85ec0f9f50e9b71c660516bb522bae5255c043f6 2	del
100644 4935e88d323e7973308dd73cccf2837fc3c7de22 0	df/in
100644 781e137cc30475647538222a48616f1af6792513 1	df~HEAD
100644 608fb382c69167c000bf3b8db6aea2186e65d43a 2	df~HEAD
120000 56a6051ca2b02b04ef92d5150c9ef600403cb1de 1	link
120000 e440e5c842586965a7fb77deda2eca68612b1f53 2	link
120000 d8263ee9860594d2806b0dfd1bfd17528b0ba2a4 3	link
100755 352c35d38a39127cc80586c2d596a0c74df5ecb6 0	mode
120000 32f64f4d836716819dc5fa9a1e09a29b428881df 3	type
100644 aa80e6468d96e4caeefcc349698baabd0c04a479 1	type~HEAD
100644 176678a19377d6ddd6252e3fd38842346fb7e697 2	type~HEAD
> status -s
AA added
UU bin
UD del
D  df
A  df/in
UD df~HEAD
UU link
M  mode
UA type
UD type~HEAD
<<<<<<< HEAD
2
=======
1
>>>>>>> side/x
> merge --abort
> status -s
> merge -X theirs side/x
Auto-merging added
Auto-merging bin
CONFLICT (modify/delete): del deleted in side/x and modified in HEAD.  Version HEAD of del left in tree.
CONFLICT (file/directory): directory in the way of df from HEAD; moving it to df~HEAD instead.
CONFLICT (modify/delete): df~HEAD deleted in side/x and modified in HEAD.  Version HEAD of df~HEAD left in tree.
CONFLICT (distinct types): type had different types on each side; renamed one of them so each can be recorded somewhere.
Automatic merge failed; fix conflicts and then commit the result.
[1]
> status -s
M  added
M  bin
UD del
D  df
A  df/in
UD df~HEAD
M  link
M  mode
UA type
UD type~HEAD

#### a file arrives where a directory in conflict was
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; c() { git add -A; git commit -qm "$1"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >d/a; c one; git switch -qc side; git mv d/a b; rm -rf d; echo new >d; c two; git switch -q main; git mv d/a c; c three
t merge side; t ls-files -s
## status: 0
## stdout:
> merge side
CONFLICT (rename/rename): d/a renamed to c in HEAD and to b in side.
Automatic merge failed; fix conflicts and then commit the result.
[1]
> ls-files -s
100644 07193989308c972f8a2d0f1b3a15c29ea4ac565b 3	b
100644 07193989308c972f8a2d0f1b3a15c29ea4ac565b 2	c
100644 3e757656cf36eca53338e520d134963a44f793f8 0	d
100644 07193989308c972f8a2d0f1b3a15c29ea4ac565b 1	d/a

#### several merge bases
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; c() { git add -A; git commit -qm "$1"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
seq 9 >a; c one; git switch -qc side; sed -i 5s/5/side/ a; c two; git switch -q main; sed -i 5s/5/main/ a; c three
git merge -q -s ours side -m x; git switch -q side; git merge -q -s ours main^ -m y; git switch -q main
t -c merge.conflictStyle=diff3 merge side; cat a; t show :1:a
## status: 0
## stdout:
> -c merge.conflictStyle=diff3 merge side
Auto-merging a
CONFLICT (content): Merge conflict in a
Automatic merge failed; fix conflicts and then commit the result.
[1]
1
2
3
4
<<<<<<< HEAD
main
||||||| merged common ancestors
<<<<<<<<< Temporary merge branch 1
side
||||||||| 5e50fbf
5
=========
main
>>>>>>>>> Temporary merge branch 2
=======
side
>>>>>>> side
6
7
8
9
> show :1:a
1
2
3
4
<<<<<<<<< Temporary merge branch 1
side
||||||||| 5e50fbf
5
=========
main
>>>>>>>>> Temporary merge branch 2
6
7
8
9

#### octopus, ours, subtree and unrelated histories
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; c() { git add -A; git commit -qm "$1"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
seq 9 >a; c one; for b in x y z; do git switch -qc $b main; echo $b >$b; c $b; done; git switch -q main; git tag t z
t merge x y t; t log -1 --format=%p%n%s; git reset -q --hard ORIG_HEAD; t merge -s ours x; t merge -s ort y z
git switch -q --orphan lib; seq 20 >l; c lib; git switch -q main; t merge lib
git merge -q -s ours --no-commit --allow-unrelated-histories lib; mkdir sub; git show lib:l >sub/l; c join
git switch -q lib; echo 21 >>l; c more; git switch -q main; t merge -s subtree lib; git reset -q --hard HEAD^; t merge -X subtree=sub lib
## status: 0
## stdout:
> merge x y t
Fast-forwarding to: x
Trying simple merge with y
Trying simple merge with t
Merge made by the 'octopus' strategy.
 x | 1 +
 y | 1 +
 z | 1 +
 3 files changed, 3 insertions(+)
 create mode 100644 x
 create mode 100644 y
 create mode 100644 z
> log -1 --format=%p%n%s
68915ad 7a0c343 17160f8
Merge branches 'x' and 'y', tag 't'
> merge -s ours x
Merge made by the 'ours' strategy.
> merge -s ort y z
error: Not handling anything other than two heads merge.
Merge with strategy ort failed.
[2]
> merge lib
fatal: refusing to merge unrelated histories
[128]
Automatic merge went well; stopped before committing as requested
> merge -s subtree lib
Merge made by the 'subtree' strategy.
 sub/l | 1 +
 1 file changed, 1 insertion(+)
> merge -X subtree=sub lib
Merge made by the 'ort' strategy.
 sub/l | 1 +
 1 file changed, 1 insertion(+)

#### attributes, drivers and white space
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; c() { git add -A; git commit -qm "$1"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
printf 'u merge=union\nd merge=own\ns conflict-marker-size=3\n' >.gitattributes; for f in u d s w; do seq 3 >$f; done; c one
git config merge.own.driver 'echo %L %P %X %Y | cat - %O %B >>%A'
git switch -qc side; sed -i 2s/2/side/ u d s w; c two; git switch -q main; sed -i 2s/2/main/ u d s; sed -i 's/$/ /' w; c three
t merge -X ignore-space-at-eol side; tail -n 20 u d s w | cat -E; git merge --abort; t merge -X what side
## status: 0
## stdout:
> merge -X ignore-space-at-eol side
Auto-merging d
Auto-merging s
CONFLICT (content): Merge conflict in s
Auto-merging u
Auto-merging w
Automatic merge failed; fix conflicts and then commit the result.
[1]
==> u <==$
1$
main$
side$
3$
$
==> d <==$
1$
main$
3$
7 d HEAD side$
1$
2$
3$
1$
side$
3$
$
==> s <==$
1$
<<< HEAD$
main$
===$
side$
>>> side$
3$
$
==> w <==$
1$
side$
3$
> merge -X what side
fatal: unknown strategy option: -Xwhat
[128]

#### hooks and the editor
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; c() { git add -A; git commit -qm "$1"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
echo a >a; c one; git switch -qc side; echo b >b; c two; git switch -qc topic main; mkdir -p .git/hooks
for h in pre-merge-commit prepare-commit-msg commit-msg post-merge; do printf '#!/bin/sh\necho %s "$@"; test ! -e .git/no-%s\n' $h $h >.git/hooks/$h; chmod +x .git/hooks/$h; done
GIT_EDITOR=cat t merge --no-ff -e side; git reset -q --hard HEAD^; touch .git/no-commit-msg; t merge --no-ff side; t status -s; git merge --abort; t merge --no-ff --no-verify -q side
## status: 0
## stdout:
> merge --no-ff -e side
pre-merge-commit
prepare-commit-msg .git/MERGE_MSG merge
Merge branch 'side' into topic
# Please enter a commit message to explain why this merge is necessary,
# especially if it merges an updated upstream into a topic branch.
#
# Lines starting with '#' will be ignored, and an empty message aborts
# the commit.
commit-msg .git/MERGE_MSG
Merge made by the 'ort' strategy.
 b | 1 +
 1 file changed, 1 insertion(+)
 create mode 100644 b
post-merge 0
> merge --no-ff side
pre-merge-commit
prepare-commit-msg .git/MERGE_MSG merge
commit-msg .git/MERGE_MSG
Not committing merge; use 'git commit' to complete the merge.
[1]
> status -s
A  b
> merge --no-ff --no-verify -q side
prepare-commit-msg .git/MERGE_MSG merge
post-merge 0

#### what was fetched is merged
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; c() { git add -A; git commit -qm "$1"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
echo a >a; c one; git switch -qc side; echo b >b; c two; git switch -q main; echo c >c; c three
printf "%s\t\tbranch 'side' of ../there\n%s\tnot-for-merge\tbranch 'x' of ../there\n" $(git rev-parse side main^) >.git/FETCH_HEAD
t merge --log FETCH_HEAD; t log -1 --format=%B; t reflog -1
## status: 0
## stdout:
> merge --log FETCH_HEAD
Merge made by the 'ort' strategy.
 b | 1 +
 1 file changed, 1 insertion(+)
 create mode 100644 b
> log -1 --format=%B
Merge branch 'side' of ../there

* 'side' of ../there:
  two

> reflog -1
9fc9334 HEAD@{0}: merge bd24cae71fc2d2a77ba13f9f539a90bed8329a11: Merge made by the 'ort' strategy.

#### merge-file
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; c() { git add -A; git commit -qm "$1"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
seq 12 >base; sed '2s/2/ours/;12s/12/end/' base >ours; sed '2s/2/theirs/;7s/7/seven/' base >theirs
t merge-file -p ours base theirs; t merge-file -p --diff3 -L 1 -L 2 --marker-size=3 ours base theirs; t merge-file -p --union ours base theirs
t merge-file --theirs ours base theirs; cat ours; t merge-file ours base absent; printf '\0' >bin; t merge-file ours base bin
## status: 0
## stdout:
> merge-file -p ours base theirs
1
<<<<<<< ours
ours
=======
theirs
>>>>>>> theirs
3
4
5
6
seven
8
9
10
11
end
[1]
> merge-file -p --diff3 -L 1 -L 2 --marker-size=3 ours base theirs
1
<<< 1
ours
||| 2
2
===
theirs
>>> theirs
3
4
5
6
seven
8
9
10
11
end
[1]
> merge-file -p --union ours base theirs
1
ours
theirs
3
4
5
6
seven
8
9
10
11
end
> merge-file --theirs ours base theirs
1
theirs
3
4
5
6
seven
8
9
10
11
end
> merge-file ours base absent
error: Could not stat absent: No such file or directory
[255]
> merge-file ours base bin
error: Cannot merge binary files: bin
[255]

#### merge-tree
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; c() { git add -A; git commit -qm "$1"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
seq 9 >a; echo d >d; c one; git switch -qc side; sed -i 5s/5/side/ a; rm d; c two; git switch -q main; sed -i 5s/5/main/ a; echo e >>d; c three
t merge-tree --write-tree main side; t merge-tree --name-only --no-messages main side; t merge-tree main main^; t merge-tree -z main side | tr '\0' '|'
t merge-tree --merge-base=side main main^; echo 'main^ side' | git merge-tree --stdin | tr '\0' '|'; echo; t status -s
## status: 0
## stdout:
> merge-tree --write-tree main side
a251fc5b8000be902ce3f494cadc3afd68a7352b
100644 07193989308c972f8a2d0f1b3a15c29ea4ac565b 1	a
100644 feb09329612ed79f9a5794ddbb4b29e65e6a009d 2	a
100644 942440f11aef57d95762c15be1edc335550d5ca8 3	a
100644 4bcfe98e640c8284511312660fb8709b0afa888e 1	d
100644 5ded0a310fa5d5dbeac9d8de59be7c65f7248f1f 2	d

Auto-merging a
CONFLICT (content): Merge conflict in a
CONFLICT (modify/delete): d deleted in side and modified in main.  Version main of d left in tree.
[1]
> merge-tree --name-only --no-messages main side
a251fc5b8000be902ce3f494cadc3afd68a7352b
a
d
[1]
> merge-tree main main^
a266e4aed88d20ba19f9d23746928bdb6ced77cd
> merge-tree -z main side
a251fc5b8000be902ce3f494cadc3afd68a7352b|100644 07193989308c972f8a2d0f1b3a15c29ea4ac565b 1	a|100644 feb09329612ed79f9a5794ddbb4b29e65e6a009d 2	a|100644 942440f11aef57d95762c15be1edc335550d5ca8 3	a|100644 4bcfe98e640c8284511312660fb8709b0afa888e 1	d|100644 5ded0a310fa5d5dbeac9d8de59be7c65f7248f1f 2	d||1|a|Auto-merging|Auto-merging a
|1|a|CONFLICT (contents)|CONFLICT (content): Merge conflict in a
|1|d|CONFLICT (modify/delete)|CONFLICT (modify/delete): d deleted in side and modified in main.  Version main of d left in tree.
|[1]
> merge-tree --merge-base=side main main^
c7639f27be4bb4a6a4a15a09c5a0a420f2446c23
100644 942440f11aef57d95762c15be1edc335550d5ca8 1	a
100644 feb09329612ed79f9a5794ddbb4b29e65e6a009d 2	a
100644 07193989308c972f8a2d0f1b3a15c29ea4ac565b 3	a
100644 5ded0a310fa5d5dbeac9d8de59be7c65f7248f1f 2	d
100644 4bcfe98e640c8284511312660fb8709b0afa888e 3	d

Auto-merging a
CONFLICT (content): Merge conflict in a
Auto-merging d
CONFLICT (add/add): Merge conflict in d
[1]
1|c142697c7d9aa65f30192ace75ca681c9ad9998d||
> status -s

#### a recorded resolution is used again
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; c() { git add -A; git commit -qm "$1"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
git config rerere.enabled true; seq 9 >a; c one; git switch -qc side; sed -i 5s/5/side/ a; c two; git switch -q main; sed -i 5s/5/main/ a; c three
t merge side; ls .git/rr-cache/*; cat .git/rr-cache/*/preimage; t rerere status; seq 9 | sed 5s/5/both/ >a; t commit -qa --no-edit; ls .git/rr-cache
git reset -q --hard HEAD^; t merge side; cat a; t status -s; t rerere forget a; git merge --abort; t merge --rerere-autoupdate side
## status: 0
## stdout:
> merge side
Auto-merging a
CONFLICT (content): Merge conflict in a
Recorded preimage for 'a'
Automatic merge failed; fix conflicts and then commit the result.
[1]
preimage
1
2
3
4
<<<<<<<
main
=======
side
>>>>>>>
6
7
8
9
> rerere status
a
> commit -qa --no-edit
Recorded resolution for 'a'.
fc0a4c96c8b8b3ddb0e8ef14a905732bbba699e9
> merge side
Auto-merging a
CONFLICT (content): Merge conflict in a
Resolved 'a' using previous resolution.
Automatic merge failed; fix conflicts and then commit the result.
[1]
1
2
3
4
both
6
7
8
9
> status -s
UU a
> rerere forget a
Updated preimage for 'a'
Forgot resolution for 'a'
> merge --rerere-autoupdate side
Auto-merging a
CONFLICT (content): Merge conflict in a
Recorded preimage for 'a'
Automatic merge failed; fix conflicts and then commit the result.
[1]

#### templates and amendments of messages
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; c() { git add -A; git commit -qm "$1"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
echo a >a; c one; echo b >b; git add b; echo 'Fill in' >/tmp/template
GIT_EDITOR=cat t commit -v -t /tmp/template; GIT_EDITOR=cat t commit -s --fixup=amend:HEAD; GIT_EDITOR=true t commit --fixup=reword:HEAD; t log --format=%B
echo c >>b; id=$(git stash create hello); t stash store -m kept $id; t stash list; t status -s
## status: 0
## stdout:
> commit -v -t /tmp/template
Fill in

# Please enter the commit message for your changes. Lines starting
# with '#' will be ignored, and an empty message aborts the commit.
#
# On branch main
# Changes to be committed:
#	new file:   b
#
# ------------------------ >8 ------------------------
# Do not modify or remove the line above.
# Everything below it will be ignored.
diff --git a/b b/b
new file mode 100644
index 0000000..6178079
--- /dev/null
+++ b/b
@@ -0,0 +1 @@
+b
Aborting commit; you did not edit the message.
[1]
> commit -s --fixup=amend:HEAD
amend! one

one

Signed-off-by: Ann <ann@example.com>

# Please enter the commit message for your changes. Lines starting
# with '#' will be ignored, and an empty message aborts the commit.
#
# On branch main
# Changes to be committed:
#	new file:   b
#
[main 7bfa3e6] amend! one
 1 file changed, 1 insertion(+)
 create mode 100644 b
> commit --fixup=reword:HEAD
[main 118dfec] amend! amend! one
> log --format=%B
amend! amend! one

one

Signed-off-by: Ann <ann@example.com>

amend! one

one

Signed-off-by: Ann <ann@example.com>

one

> stash store -m kept 23d33f21e9a7c21a496b633cedcbc139cd0447a7
> stash list
stash@{0}: kept
> status -s
 M b
