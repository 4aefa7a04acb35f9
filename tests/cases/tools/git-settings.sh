# Recorded from git 2.47.

#### commits are made and shown in Latin-1
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
git config i18n.commitEncoding ISO-8859-1; git commit --allow-empty -m "$(printf 'caf\351')" | cat -v; git commit -q --allow-empty --amend --no-edit
{ git cat-file commit HEAD; git log --format=%s; git log --format=%s --encoding=UTF-8; git -c i18n.logOutputEncoding=utf8 log --oneline; } | cat -v
## status: 0
## stdout:
[main (root-commit) a2cf758] cafM-i
tree 4b825dc642cb6eb9a060e54bf8d69288fbee4904
author Ann <ann@example.com> 1700000000 +0100
committer Ann <ann@example.com> 1700000000 +0100
encoding ISO-8859-1

cafM-i
cafM-i
cafM-CM-)
a2cf758 cafM-CM-)

#### the settings of log choose its diffs and decorations
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
echo a > a; git add a; git commit -qm one; git tag v1; git update-ref refs/other HEAD; git commit -q --allow-empty -m two
t -c log.showRoot=false log --oneline --stat; t -c log.showRoot=false log --oneline --stat --root; t whatchanged --oneline
t -c log.excludeDecoration=refs/tags/ log --oneline --decorate; t -c log.excludeDecoration=refs/tags/ log --oneline --decorate --clear-decorations
t -c log.initialDecorationSet=all log --oneline --decorate
git checkout -qb side v1; echo b > b; git add b; git commit -qm three; git merge -q --no-edit main; t -c log.diffMerges=first-parent log -1 -m --oneline --stat
## status: 0
## stdout:
> -c log.showRoot=false log --oneline --stat
48f00d5 two
312221f one
> -c log.showRoot=false log --oneline --stat --root
48f00d5 two
312221f one
 a | 1 +
 1 file changed, 1 insertion(+)
> whatchanged --oneline
312221f one
:000000 100644 0000000 7898192 A	a
> -c log.excludeDecoration=refs/tags/ log --oneline --decorate
48f00d5 (HEAD -> main) two
312221f (refs/other) one
> -c log.excludeDecoration=refs/tags/ log --oneline --decorate --clear-decorations
48f00d5 (HEAD -> main) two
312221f (refs/other) one
> -c log.initialDecorationSet=all log --oneline --decorate
48f00d5 (HEAD -> main) two
312221f (tag: v1, refs/other) one
> -c log.diffMerges=first-parent log -1 -m --oneline --stat
95893bb Merge branch 'main' into side

#### the settings of diff choose its order and its words
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d e; for f in a d/b e/c.h; do echo one,two > $f; done; git add .; for f in a d/b e/c.h; do echo one,three > $f; done
printf '%s\n' '# first' '*.h' d > .git/order; t -c diff.orderFile=.git/order diff --name-only; t diff -O.git/order --stat; t diff -Onone
t -c diff.wordRegex='[a-z]+|,' diff --word-diff a; t -c diff.dirstat=files,40 diff --dirstat; GIT_PRINT_SHA1_ELLIPSIS=yes git diff --raw a
## status: 0
## stdout:
> -c diff.orderFile=.git/order diff --name-only
e/c.h
d/b
a
> diff -O.git/order --stat
 e/c.h | 2 +-
 d/b   | 2 +-
 a     | 2 +-
 3 files changed, 3 insertions(+), 3 deletions(-)
> diff -Onone
fatal: failed to read orderfile 'none': No such file or directory
[128]
> -c diff.wordRegex=[a-z]+|, diff --word-diff a
diff --git a/a b/a
index 9301a1f..dc25e51 100644
--- a/a
+++ b/a
@@ -1 +1 @@
one,[-two-]{+three+}
> -c diff.dirstat=files,40 diff --dirstat
:100644 100644 9301a1f... 0000000... M	a

#### a file that is listed counts as changed, even if only its blanks are
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
echo a > f; git add f; echo ' a' > f; for how in --name-only --name-status --raw --stat --quiet -p; do t diff -w $how --exit-code; done
## status: 0
## stdout:
> diff -w --name-only --exit-code
f
[1]
> diff -w --name-status --exit-code
M	f
[1]
> diff -w --raw --exit-code
:100644 100644 7898192 0000000 M	f
[1]
> diff -w --stat --exit-code
> diff -w --quiet --exit-code
> diff -w -p --exit-code

#### in a folder, a plain patch's paths may start at the top
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir -p s/t; cd s/t
for path in a/s/t/f s/t/f a/f f a/u/f; do echo 1 > f; printf '%s\n' "--- $path" "+++ $path" '@@ -1 +1 @@' -1 +2 | t apply; cat f; done
## status: 0
## stdout:
> apply
2
> apply
2
> apply
2
> apply
2
> apply
error: s/t/u/f: No such file or directory
[1]
1
