# Recorded from git 2.47.

#### revisions
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com}; now=1700000000; git init -qb main
c() { export GIT_{AUTHOR,COMMITTER}_DATE="$((now += 86400)) +0100"; git add -A; git commit -q --allow-empty -m "$@"; }
m() { printf '%s\n' $(git rev-parse "$@") > .git/MERGE_HEAD; printf no-ff > .git/MERGE_MODE; c "merge $*"; }
seq 12 > f; echo a > a; c one; git tag -a v1 -m 'First release'; git switch -qc side; sed -i s/^2$/two/ f; c two; echo s > s; c three
git switch -q main; sed -i s/^11$/eleven/ f; c four; sed -i 's/^2$/deux/' f; echo s > s; m side; echo b >> a; c five
t rev-parse @ HEAD~^2 HEAD~2^ v1 'v1^{}' 'v1^{tree}' HEAD:a :a '@{1}' '@{-1}' ':/^thr' $(git describe) side..main HEAD~2...side HEAD~^@
t rev-parse --short HEAD; t rev-parse --abbrev-ref HEAD '@{-1}'; t rev-parse --symbolic-full-name v1; t rev-parse '@{u}'; git branch -qu side; t rev-parse --abbrev-ref '@{u}'
t rev-parse --verify nope; t rev-parse -q --verify HEAD~9; t rev-parse nope; t rev-parse 'HEAD@{99}'
## status: 0
## stdout:
> rev-parse @ HEAD~^2 HEAD~2^ v1 v1^{} v1^{tree} HEAD:a :a @{1} @{-1} :/^thr v1-5-g2d03af5 side..main HEAD~2...side HEAD~^@
2d03af500beeae2a54959831f6c5c9afd38925c4
e9c676c682ff7b7fcb63a1cf1fdfac0608f01672
389aae00bf98fe277cca1d582dba5b9a85cc85b0
cacd35425f5e169364b765ba7a6622891ca3db91
389aae00bf98fe277cca1d582dba5b9a85cc85b0
8e643846c0fddeaab0809c89d00704ad0074193c
422c2b7ab3b3c668038da977e4e93a5fc623169c
422c2b7ab3b3c668038da977e4e93a5fc623169c
6f7c1605cede21c021555a8bf0b9b02a83680367
e9c676c682ff7b7fcb63a1cf1fdfac0608f01672
e9c676c682ff7b7fcb63a1cf1fdfac0608f01672
2d03af500beeae2a54959831f6c5c9afd38925c4
2d03af500beeae2a54959831f6c5c9afd38925c4
^e9c676c682ff7b7fcb63a1cf1fdfac0608f01672
e9c676c682ff7b7fcb63a1cf1fdfac0608f01672
0148907a1c3641ffaead9c9b868dd863f10d3dc0
^389aae00bf98fe277cca1d582dba5b9a85cc85b0
0148907a1c3641ffaead9c9b868dd863f10d3dc0
e9c676c682ff7b7fcb63a1cf1fdfac0608f01672
> rev-parse --short HEAD
2d03af5
> rev-parse --abbrev-ref HEAD @{-1}
main
side
> rev-parse --symbolic-full-name v1
refs/tags/v1
> rev-parse @{u}
fatal: no upstream configured for branch 'main'
[128]
> rev-parse --abbrev-ref @{u}
side
> rev-parse --verify nope
fatal: Needed a single revision
[128]
> rev-parse -q --verify HEAD~9
[1]
> rev-parse nope
fatal: ambiguous argument 'nope': unknown revision or path not in the working tree.
Use '--' to separate paths from revisions, like this:
'git <command> [<revision>...] -- [<file>...]'
nope
[128]
> rev-parse HEAD@{99}
fatal: log for 'HEAD' only has 8 entries
[128]

#### places
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com}; now=1700000000; git init -qb main
c() { export GIT_{AUTHOR,COMMITTER}_DATE="$((now += 86400)) +0100"; git add -A; git commit -q --allow-empty -m "$@"; }
mkdir -p a/b; for d in . a/b .git; do t -C $d rev-parse --git-dir --git-common-dir --show-prefix --show-cdup --is-inside-work-tree --git-path hooks --show-toplevel; done; t -C / rev-parse --git-dir
## status: 0
## stdout:
> -C . rev-parse --git-dir --git-common-dir --show-prefix --show-cdup --is-inside-work-tree --git-path hooks --show-toplevel
.git
.git


true
.git/hooks
/workspace
> -C a/b rev-parse --git-dir --git-common-dir --show-prefix --show-cdup --is-inside-work-tree --git-path hooks --show-toplevel
/workspace/.git
../../.git
a/b/
../../
true
../../.git/hooks
/workspace
> -C .git rev-parse --git-dir --git-common-dir --show-prefix --show-cdup --is-inside-work-tree --git-path hooks --show-toplevel
fatal: this operation must be run in a work tree
.
.

false
hooks
[128]
> -C / rev-parse --git-dir
fatal: not a git repository (or any of the parent directories): .git
[128]

#### objects and ancestry
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com}; now=1700000000; git init -qb main
c() { export GIT_{AUTHOR,COMMITTER}_DATE="$((now += 86400)) +0100"; git add -A; git commit -q --allow-empty -m "$@"; }
m() { printf '%s\n' $(git rev-parse "$@") > .git/MERGE_HEAD; printf no-ff > .git/MERGE_MODE; c "merge $*"; }
seq 12 > f; echo a > a; c one; git tag -a v1 -m 'First release'; git switch -qc side; sed -i s/^2$/two/ f; c two; echo s > s; c three
git switch -q main; sed -i s/^11$/eleven/ f; c four; sed -i 's/^2$/deux/' f; echo s > s; m side; echo b >> a; c five
mkdir d; echo x > d/x; c six; t cat-file -p v1; t cat-file -t HEAD:d; t cat-file -p HEAD:d; printf 'HEAD:a\nnope\n' | t cat-file --batch; t ls-tree -l HEAD; t ls-tree -r --name-only HEAD d
t rev-list --parents -3 HEAD; t rev-list --count HEAD; t merge-base HEAD~3 side; t merge-base --is-ancestor HEAD side; t diff-tree -r HEAD; t diff-tree --no-commit-id --name-only -r HEAD~
## status: 0
## stdout:
> cat-file -p v1
object 389aae00bf98fe277cca1d582dba5b9a85cc85b0
type commit
tag v1
tagger Ann <ann@example.com> 1700172800 +0100

First release
> cat-file -t HEAD:d
tree
> cat-file -p HEAD:d
100644 blob 587be6b4c3f93f93c489c0111bba5596147a26cb	x
> cat-file --batch
422c2b7ab3b3c668038da977e4e93a5fc623169c blob 4
a
b

nope missing
> ls-tree -l HEAD
100644 blob 422c2b7ab3b3c668038da977e4e93a5fc623169c       4	a
040000 tree ab69b4abf3bb84d4e268bd42d84e4a9a5e242bd3       -	d
100644 blob d47613262462fe7b0865f4a9f11b1e9d6e8e1e08      34	f
100644 blob b4785957bc986dc39c629de9fac9df46972c00fc       2	s
> ls-tree -r --name-only HEAD d
d/x
> rev-list --parents -3 HEAD
7a874b6b34eafcc8f4bf0941d706f97184962977 2d03af500beeae2a54959831f6c5c9afd38925c4
2d03af500beeae2a54959831f6c5c9afd38925c4 6f7c1605cede21c021555a8bf0b9b02a83680367
6f7c1605cede21c021555a8bf0b9b02a83680367 0148907a1c3641ffaead9c9b868dd863f10d3dc0 e9c676c682ff7b7fcb63a1cf1fdfac0608f01672
> rev-list --count HEAD
7
> merge-base HEAD~3 side
389aae00bf98fe277cca1d582dba5b9a85cc85b0
> merge-base --is-ancestor HEAD side
[1]
> diff-tree -r HEAD
7a874b6b34eafcc8f4bf0941d706f97184962977
:000000 100644 0000000000000000000000000000000000000000 587be6b4c3f93f93c489c0111bba5596147a26cb A	d/x
> diff-tree --no-commit-id --name-only -r HEAD~
a
