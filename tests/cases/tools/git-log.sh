# Recorded from git 2.47.

#### the built-in formats
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com}; now=1700000000; git init -qb main
c() { export GIT_{AUTHOR,COMMITTER}_DATE="$((now += 86400)) +0100"; git add -A; git commit -q --allow-empty -m "$@"; }
m() { printf '%s\n' $(git rev-parse "$@") > .git/MERGE_HEAD; printf no-ff > .git/MERGE_MODE; c "merge $*"; }
seq 12 > f; echo a > a; c one; git tag -a v1 -m 'First release'; git switch -qc side; sed -i s/^2$/two/ f; c two; echo s > s; c three
git switch -q main; sed -i s/^11$/eleven/ f; c four; sed -i 's/^2$/deux/' f; echo s > s; m side; echo b >> a; c five
c $'Subject that\nruns on' -m $'Body\twith a tab.'; t log -3; t log --oneline --decorate --all; for f in short fuller raw reference email; do t log -1 --pretty=$f; done
## status: 0
## stdout-escaped:
> log -3\n
commit 1f51474b14f07661f26d5b164eef5eb60765ef8e\n
Author: Ann <ann@example.com>\n
Date:   Mon Nov 27 23:13:20 2023 +0100\n
\n
    Subject that\n
    runs on\n
    \n
    Body    with a tab.\n
\n
commit 2d03af500beeae2a54959831f6c5c9afd38925c4\n
Author: Ann <ann@example.com>\n
Date:   Sat Nov 25 23:13:20 2023 +0100\n
\n
    five\n
\n
commit 6f7c1605cede21c021555a8bf0b9b02a83680367\n
Merge: 0148907 e9c676c\n
Author: Ann <ann@example.com>\n
Date:   Thu Nov 23 23:13:20 2023 +0100\n
\n
    merge side\n
> log --oneline --decorate --all\n
1f51474 (HEAD -> main) Subject that runs on\n
2d03af5 five\n
6f7c160 merge side\n
0148907 four\n
e9c676c (side) three\n
0c48969 two\n
389aae0 (tag: v1) one\n
> log -1 --pretty=short\n
commit 1f51474b14f07661f26d5b164eef5eb60765ef8e\n
Author: Ann <ann@example.com>\n
\n
    Subject that\n
    runs on\n
> log -1 --pretty=fuller\n
commit 1f51474b14f07661f26d5b164eef5eb60765ef8e\n
Author:     Ann <ann@example.com>\n
AuthorDate: Mon Nov 27 23:13:20 2023 +0100\n
Commit:     Ann <ann@example.com>\n
CommitDate: Tue Nov 28 23:13:20 2023 +0100\n
\n
    Subject that\n
    runs on\n
    \n
    Body    with a tab.\n
> log -1 --pretty=raw\n
commit 1f51474b14f07661f26d5b164eef5eb60765ef8e\n
tree 54110e0640219e51b9502fdcf361a1ca58a06878\n
parent 2d03af500beeae2a54959831f6c5c9afd38925c4\n
author Ann <ann@example.com> 1701123200 +0100\n
committer Ann <ann@example.com> 1701209600 +0100\n
\n
    Subject that\n
    runs on\n
    \n
    Body\twith a tab.\n
> log -1 --pretty=reference\n
1f51474 (Subject that runs on, 2023-11-27)\n
> log -1 --pretty=email\n
From 1f51474b14f07661f26d5b164eef5eb60765ef8e Mon Sep 17 00:00:00 2001\n
From: Ann <ann@example.com>\n
Date: Mon, 27 Nov 2023 23:13:20 +0100\n
Subject: [PATCH] Subject that runs on\n
\n
Body\twith a tab.\n

#### placeholders
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com}; now=1700000000; git init -qb main
c() { export GIT_{AUTHOR,COMMITTER}_DATE="$((now += 86400)) +0100"; git add -A; git commit -q --allow-empty -m "$@"; }
echo 'Ann Lee <lee@example.com> <ann@example.com>' > .mailmap; c 'Add a map, at last' -m 'Because.' -m 'Fixes: #1'; git tag v1
t log --format='%H %h %T %P|%an %aN <%aE> %al|%s|%f|%d|%D%n%b%%%x41%q'; t log --format='%<(10,trunc)%s|%>(8)%an|%C(red)%(trailers:key=fixes,valueonly)%w(12,1,2)%s'; t log --color --format='%C(auto)%h%d %Cblue%s'
for d in default iso iso-strict rfc short raw unix local 'format:%Y/%j %z'; do git log --date="$d" --format=%ad; done; t log --date=soon; t log --pretty=nice
## status: 0
## stdout-escaped:
> log --format=%H %h %T %P|%an %aN <%aE> %al|%s|%f|%d|%D%n%b%%%x41%q\n
7dff77c74688211f7259eb1d481ce7c0b9e7f831 7dff77c dc82519f62524e4ff717cef169dcaafafc0f9c60 |Ann Ann Lee <lee@example.com> ann|Add a map, at last|Add-a-map-at-last| (HEAD -> main, tag: v1)|HEAD -> main, tag: v1\n
Because.\n
\n
Fixes: #1\n
%A%q\n
> log --format=%<(10,trunc)%s|%>(8)%an|%C(red)%(trailers:key=fixes,valueonly)%w(12,1,2)%s\n
Add a ma..|     Ann|#1\n
 Add a map,\n
  at last\n
> log --color --format=%C(auto)%h%d %Cblue%s\n
\x1b[33m7dff77c\x1b[m\x1b[33m (\x1b[m\x1b[1;36mHEAD\x1b[m\x1b[33m -> \x1b[m\x1b[1;32mmain\x1b[m\x1b[33m, \x1b[m\x1b[1;33mtag: \x1b[m\x1b[1;33mv1\x1b[m\x1b[33m)\x1b[m \x1b[34mAdd a map, at last\n
Wed Nov 15 23:13:20 2023 +0100\n
2023-11-15 23:13:20 +0100\n
2023-11-15T23:13:20+01:00\n
Wed, 15 Nov 2023 23:13:20 +0100\n
2023-11-15\n
1700086400 +0100\n
1700086400\n
Wed Nov 15 22:13:20 2023\n
2023/319 +0100\n
> log --date=soon\n
fatal: unknown date format soon\n
[128]\n
> log --pretty=nice\n
fatal: invalid --pretty format: nice\n
[128]\n

#### choosing commits
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com}; now=1700000000; git init -qb main
c() { export GIT_{AUTHOR,COMMITTER}_DATE="$((now += 86400)) +0100"; git add -A; git commit -q --allow-empty -m "$@"; }
m() { printf '%s\n' $(git rev-parse "$@") > .git/MERGE_HEAD; printf no-ff > .git/MERGE_MODE; c "merge $*"; }
seq 12 > f; echo a > a; c one; git tag -a v1 -m 'First release'; git switch -qc side; sed -i s/^2$/two/ f; c two; echo s > s; c three
git switch -q main; sed -i s/^11$/eleven/ f; c four; sed -i 's/^2$/deux/' f; echo s > s; m side; echo b >> a; c five
GIT_AUTHOR_NAME=Bob c Six; l() { t log --format=%s "$@"; }
l -2 --skip=1; l --reverse side; l side..; l --left-right --format=%m%s HEAD~3...side; l --author=bob -i; l --grep=^t --grep=five; l --merges; l --first-parent --no-merges
l --since='2023-11-17 00:00' --until='2023-11-19 00:00'; l -Seleven; l -G'^tw'; l --topo-order; l nope; l a nope
## status: 0
## stdout:
> log --format=%s -2 --skip=1
five
merge side
> log --format=%s --reverse side
one
two
three
> log --format=%s side..
Six
five
merge side
four
> log --format=%s --left-right --format=%m%s HEAD~3...side
<four
>three
>two
> log --format=%s --author=bob -i
Six
> log --format=%s --grep=^t --grep=five
five
three
two
> log --format=%s --merges
merge side
> log --format=%s --first-parent --no-merges
Six
five
four
one
> log --format=%s --since=2023-11-17 00:00 --until=2023-11-19 00:00
two
> log --format=%s -Seleven
four
> log --format=%s -G^tw
two
> log --format=%s --topo-order
Six
five
merge side
three
two
four
one
> log --format=%s nope
fatal: ambiguous argument 'nope': unknown revision or path not in the working tree.
Use '--' to separate paths from revisions, like this:
'git <command> [<revision>...] -- [<file>...]'
[128]
> log --format=%s a nope
fatal: nope: no such path in the working tree.
Use 'git <command> -- <path>...' to specify paths that do not exist locally.
[128]

#### commits of the same second
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com}; now=1700000000; git init -qb main
c() { export GIT_{AUTHOR,COMMITTER}_DATE="$((now += 86400)) +0100"; git add -A; git commit -q --allow-empty -m "$@"; }
m() { printf '%s\n' $(git rev-parse "$@") > .git/MERGE_HEAD; printf no-ff > .git/MERGE_MODE; c "merge $*"; }
c() { export GIT_{AUTHOR,COMMITTER}_DATE="$now +0100"; git commit -q --allow-empty -m "$@"; }
for n in {1..9}; do c $n; done; git branch side HEAD~7; git switch -q side; c s; git switch -q main; m side; t log --format=%s; t log --format=%s side..; t rev-list --count --left-right HEAD~3...side
## status: 0
## stdout:
> log --format=%s
merge side
9
s
8
2
7
1
6
5
4
3
> log --format=%s side..
merge side
9
8
7
6
5
4
3
> rev-list --count --left-right HEAD~3...side
5	1

#### paths
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com}; now=1700000000; git init -qb main
c() { export GIT_{AUTHOR,COMMITTER}_DATE="$((now += 86400)) +0100"; git add -A; git commit -q --allow-empty -m "$@"; }
m() { printf '%s\n' $(git rev-parse "$@") > .git/MERGE_HEAD; printf no-ff > .git/MERGE_MODE; c "merge $*"; }
seq 12 > f; echo a > a; c one; git tag -a v1 -m 'First release'; git switch -qc side; sed -i s/^2$/two/ f; c two; echo s > s; c three
git switch -q main; sed -i s/^11$/eleven/ f; c four; sed -i 's/^2$/deux/' f; echo s > s; m side; echo b >> a; c five
git mv f g; c rename; t log --oneline -- s; t log --oneline --full-history -- s; t log --oneline --stat a; t log --oneline --follow --name-status g; t log --oneline -L2,2:g
## status: 0
## stdout:
> log --oneline -- s
e9c676c three
> log --oneline --full-history -- s
6f7c160 merge side
e9c676c three
> log --oneline --stat a
2d03af5 five
 a | 1 +
 1 file changed, 1 insertion(+)
389aae0 one
 a | 1 +
 1 file changed, 1 insertion(+)
> log --oneline --follow --name-status g
6a00327 rename
R100	f	g
0148907 four
M	f
0c48969 two
M	f
389aae0 one
A	f
> log --oneline -L2,2:g
6f7c160 merge side

0c48969 two

diff --git a/f b/f
--- a/f
+++ b/f
@@ -2,1 +2,1 @@
-2
+two
389aae0 one

diff --git a/f b/f
--- /dev/null
+++ b/f
@@ -0,0 +2,1 @@
+2

#### the graph
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com}; now=1700000000; git init -qb main
c() { export GIT_{AUTHOR,COMMITTER}_DATE="$((now += 86400)) +0100"; git add -A; git commit -q --allow-empty -m "$@"; }
m() { printf '%s\n' $(git rev-parse "$@") > .git/MERGE_HEAD; printf no-ff > .git/MERGE_MODE; c "merge $*"; }
seq 12 > f; echo a > a; c one; git tag -a v1 -m 'First release'; git switch -qc side; sed -i s/^2$/two/ f; c two; echo s > s; c three
git switch -q main; sed -i s/^11$/eleven/ f; c four; sed -i 's/^2$/deux/' f; echo s > s; m side; echo b >> a; c five
for b in x y z; do git switch -qc $b v1; c $b; done; git switch -q main; m x y z; git switch -q side; m main~
t log --graph --oneline --all --decorate; t log --graph --stat -3; t log --graph --oneline --simplify-by-decoration main; t log --graph --format=%s main -- f
## status: 0
## stdout-escaped:
> log --graph --oneline --all --decorate\n
*   e43bc65 (HEAD -> side) merge main~\n
|\\  \n
| | *-.   29f0bb8 (main) merge x y z\n
| |/|\\ \\  \n
| | | | * 61ed68c (z) z\n
| | | * | be19663 (y) y\n
| | | |/  \n
| | * / 06c3fb7 (x) x\n
| | |/  \n
| * | 2d03af5 five\n
| * |   6f7c160 merge side\n
| |\\ \\  \n
| |/ /  \n
|/| |   \n
* | | e9c676c three\n
* | | 0c48969 two\n
| |/  \n
|/|   \n
| * 0148907 four\n
|/  \n
* 389aae0 (tag: v1) one\n
> log --graph --stat -3\n
*   commit e43bc65e6e3301029f1430886de1b59df6f872ca\n
|\\  Merge: e9c676c 2d03af5\n
| | Author: Ann <ann@example.com>\n
| | Date:   Tue Dec 5 23:13:20 2023 +0100\n
| | \n
| |     merge main~\n
| | \n
| * commit 2d03af500beeae2a54959831f6c5c9afd38925c4\n
| | Author: Ann <ann@example.com>\n
| | Date:   Sat Nov 25 23:13:20 2023 +0100\n
| | \n
| |     five\n
| | \n
| |  a | 1 +\n
| |  1 file changed, 1 insertion(+)\n
| |   \n
| *   commit 6f7c1605cede21c021555a8bf0b9b02a83680367\n
| |\\  Merge: 0148907 e9c676c\n
| |/  Author: Ann <ann@example.com>\n
|/|   Date:   Thu Nov 23 23:13:20 2023 +0100\n
| |   \n
| |       merge side\n
> log --graph --oneline --simplify-by-decoration main\n
*-.   29f0bb8 merge x y z\n
|\\ \\  \n
| | * 61ed68c z\n
| * | be19663 y\n
| |/  \n
* / 06c3fb7 x\n
|/  \n
* 389aae0 one\n
> log --graph --format=%s main -- f\n
*   merge side\n
|\\  \n
| * two\n
* | four\n
|/  \n
* one\n

#### show
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com}; now=1700000000; git init -qb main
c() { export GIT_{AUTHOR,COMMITTER}_DATE="$((now += 86400)) +0100"; git add -A; git commit -q --allow-empty -m "$@"; }
m() { printf '%s\n' $(git rev-parse "$@") > .git/MERGE_HEAD; printf no-ff > .git/MERGE_MODE; c "merge $*"; }
seq 12 > f; echo a > a; c one; git tag -a v1 -m 'First release'; git switch -qc side; sed -i s/^2$/two/ f; c two; echo s > s; c three
git switch -q main; sed -i s/^11$/eleven/ f; c four; sed -i 's/^2$/deux/' f; echo s > s; m side; echo b >> a; c five
t show; t show HEAD~; t show -m --stat --oneline HEAD~; t show v1 -s; t show HEAD: HEAD:a; t show --format= --name-only side; t show HEAD:nope; t show nope:a
## status: 0
## stdout:
> show
commit 2d03af500beeae2a54959831f6c5c9afd38925c4
Author: Ann <ann@example.com>
Date:   Sat Nov 25 23:13:20 2023 +0100

    five

diff --git a/a b/a
index 7898192..422c2b7 100644
--- a/a
+++ b/a
@@ -1 +1,2 @@
 a
+b
> show HEAD~
commit 6f7c1605cede21c021555a8bf0b9b02a83680367
Merge: 0148907 e9c676c
Author: Ann <ann@example.com>
Date:   Thu Nov 23 23:13:20 2023 +0100

    merge side

diff --cc f
index 90ebfa7,f693ba5..d476132
--- a/f
+++ b/f
@@@ -1,5 -1,5 +1,5 @@@
  1
- 2
 -two
++deux
  3
  4
  5
> show -m --stat --oneline HEAD~
6f7c160 (from 0148907) merge side
 f | 2 +-
 s | 1 +
 2 files changed, 2 insertions(+), 1 deletion(-)
6f7c160 (from e9c676c) merge side
 f | 4 ++--
 1 file changed, 2 insertions(+), 2 deletions(-)
> show v1 -s
tag v1
Tagger: Ann <ann@example.com>
Date:   Thu Nov 16 23:13:20 2023 +0100

First release

commit 389aae00bf98fe277cca1d582dba5b9a85cc85b0
Author: Ann <ann@example.com>
Date:   Wed Nov 15 23:13:20 2023 +0100

    one
> show HEAD: HEAD:a
tree HEAD:

a
f
s
a
b
> show --format= --name-only side
s
> show HEAD:nope
fatal: path 'nope' does not exist in 'HEAD'
[128]
> show nope:a
fatal: invalid object name 'nope'.
[128]

#### an empty repository
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com}; now=1700000000; git init -qb main
c() { export GIT_{AUTHOR,COMMITTER}_DATE="$((now += 86400)) +0100"; git add -A; git commit -q --allow-empty -m "$@"; }
t log; t log --all; t show; t diff --cached; t rev-parse HEAD; t blame f
## status: 0
## stdout:
> log
fatal: your current branch 'main' does not have any commits yet
[128]
> log --all
> show
fatal: your current branch 'main' does not have any commits yet
[128]
> diff --cached
> rev-parse HEAD
fatal: ambiguous argument 'HEAD': unknown revision or path not in the working tree.
Use '--' to separate paths from revisions, like this:
'git <command> [<revision>...] -- [<file>...]'
HEAD
[128]
> blame f
fatal: no such ref: HEAD
[128]

#### reflog, shortlog and describe
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com}; now=1700000000; git init -qb main
c() { export GIT_{AUTHOR,COMMITTER}_DATE="$((now += 86400)) +0100"; git add -A; git commit -q --allow-empty -m "$@"; }
m() { printf '%s\n' $(git rev-parse "$@") > .git/MERGE_HEAD; printf no-ff > .git/MERGE_MODE; c "merge $*"; }
seq 12 > f; echo a > a; c one; git tag -a v1 -m 'First release'; git switch -qc side; sed -i s/^2$/two/ f; c two; echo s > s; c three
git switch -q main; sed -i s/^11$/eleven/ f; c four; sed -i 's/^2$/deux/' f; echo s > s; m side; echo b >> a; c five
t reflog -3; t reflog show side --date=iso; t shortlog HEAD; t shortlog -sne --all; t describe; t describe --abbrev=0; t describe --exact-match; echo >> a; t describe --dirty
## status: 0
## stdout:
> reflog -3
2d03af5 HEAD@{0}: commit: five
6f7c160 HEAD@{1}: commit (merge): merge side
0148907 HEAD@{2}: commit: four
> reflog show side --date=iso
e9c676c side@{2023-11-20 23:13:20 +0100}: commit: three
0c48969 side@{2023-11-18 23:13:20 +0100}: commit: two
389aae0 side@{2023-11-16 23:13:20 +0100}: branch: Created from HEAD
> shortlog HEAD
Ann (6):
      one
      two
      three
      four
      merge side
      five

> shortlog -sne --all
     6	Ann <ann@example.com>
> describe
v1-5-g2d03af5
> describe --abbrev=0
v1
> describe --exact-match
fatal: no tag exactly matches '2d03af500beeae2a54959831f6c5c9afd38925c4'
[128]
> describe --dirty
v1-5-g2d03af5-dirty
