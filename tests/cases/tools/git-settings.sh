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

#### status has the colours, columns and comment marks that are set
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
save() { echo "$2" >> "$1"; git add "$1"; git commit -qm "$2"; }
save a one; echo two >> a; touch b c d
git -c color.status=always -c color.status.changed=blue -c color.status.untracked=yellow status -s | cat -v
t -c column.ui=always status; t -c status.displayCommentPrefix=true status -uno | head -7
## status: 0
## stdout:
 ^[[34mM^[[m a
^[[33m??^[[m b
^[[33m??^[[m c
^[[33m??^[[m d
> -c column.ui=always status
On branch main
Changes not staged for commit:
  (use "git add <file>..." to update what will be committed)
  (use "git restore <file>..." to discard changes in working directory)
	modified:   a

Untracked files:
  (use "git add <file>..." to include in what will be committed)
	b c d

no changes added to commit (use "git add" and/or "git commit -a")
> -c status.displayCommentPrefix=true status -uno
# On branch main
# Changes not staged for commit:
#   (use "git add <file>..." to update what will be committed)
#   (use "git restore <file>..." to discard changes in working directory)
#	modified:   a
#

#### core.commentChar=auto keeps a message that starts with a hash
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
GIT_EDITOR=true t -c core.commentChar=auto commit -q --allow-empty -e -m '#1 is mended'; t log --format=%B; grep -c '^;' .git/COMMIT_EDITMSG
## status: 0
## stdout:
> -c core.commentChar=auto commit -q --allow-empty -e -m #1 is mended
> log --format=%B
#1 is mended

7

#### log.graphColors, core.maxTreeDepth and safe.bareRepository apply
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
save() { echo "$2" >> "$1"; git add "$1"; git commit -qm "$2"; }
mkdir -p a/b/c; save a/b/c/f one; save g two; git -c log.graphColors=blue log --graph --color --format=%s%n | cat -v
git -c core.maxTreeDepth=1 ls-tree -r HEAD &> /dev/null || echo too deep; git init -q --bare b.git; t -C b.git -c safe.bareRepository=explicit rev-parse
## status: 0
## stdout-escaped:
* two\n
^[[34m|^[[m \n
* one\n
  \n
too deep\n
> -C b.git -c safe.bareRepository=explicit rev-parse\n
fatal: cannot use bare repository '/workspace/b.git' (safe.bareRepository is 'explicit')\n
[128]\n

#### a shared repository is open to the group
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
umask 077; git init -q --shared=group shared; cd shared; echo x > f; git add f; git commit -qm one; rm f; git checkout -q f
stat -c '%a %n' .git/{objects/58,objects/58/*,refs/heads/m*,logs/HEAD,index} f; t config core.sharedRepository
## status: 0
## stdout:
2770 .git/objects/58
440 .git/objects/58/7be6b4c3f93f93c489c0111bba5596147a26cb
660 .git/refs/heads/master
660 .git/logs/HEAD
660 .git/index
600 f
> config core.sharedRepository
1

#### files and messages are converted from other encodings
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
echo '*.txt working-tree-encoding=UTF-16LE' > .gitattributes; printf 'h\0\351\0\n\0' > a.txt; git add a.txt; t cat-file -p :a.txt
rm a.txt; git checkout -q a.txt; od -An -tx1 a.txt; printf '\377\376h\0' > b.txt; t add b.txt
git -c i18n.commitEncoding=EUC-JP commit -qm "$(printf '\244\242')"; t log --format='%e %s'
## status: 0
## stdout:
> cat-file -p :a.txt
hé
 68 00 e9 00 0a 00
> add b.txt
hint: The file 'b.txt' contains a byte order mark (BOM). Please use UTF-16 as working-tree-encoding.
fatal: BOM is prohibited in 'b.txt' if encoded as UTF-16LE
[128]
> log --format=%e %s
EUC-JP あ

#### long options may be shortened
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
save() { echo "$2" >> "$1"; git add "$1"; git commit -qm "$2"; }
echo 1 > a; git add a; t commit --qui --mess=one; t branch --show-c; t status --porc --untracked=no
## status: 0
## stdout:
> commit --qui --mess=one
> branch --show-c
main
> status --porc --untracked=no

#### a remote may be described by a file in .git/remotes
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
save() { echo "$2" >> "$1"; git add "$1"; git commit -qm "$2"; }
save a one; git init -qb x /tmp/other; cd /tmp/other; mkdir .git/remotes
printf 'URL: /workspace\nPull: main:refs/remotes/old/main\n' > .git/remotes/old; t fetch -q old; t branch -r
## status: 0
## stdout:
> fetch -q old
> branch -r
  old/main

#### builtin_objectmode, color.remote and receive.updateServerInfo apply
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
save() { echo "$2" >> "$1"; git add "$1"; git commit -qm "$2"; }
save f one; chmod +x f; t check-attr builtin_objectmode f; t check-attr --cached builtin_objectmode f
git init -q --bare /tmp/far; printf '#!/bin/sh\necho error: no; echo errors\n' > /tmp/hook; mkdir -p /tmp/far/hooks; install /tmp/hook /tmp/far/hooks/update
git -C /tmp/far config receive.updateServerInfo true; git -c color.remote=always push -q /tmp/far main 2>&1 | cat -v; cat /tmp/far/info/refs
## status: 0
## stdout-escaped:
> check-attr builtin_objectmode f\n
f: builtin_objectmode: 100755\n
> check-attr --cached builtin_objectmode f\n
f: builtin_objectmode: 100644\n
remote: ^[[1;31merror^[[m: no        \n
remote: errors        \n
ab2772d1efe88891874d9e03abaf572e2fa00ad4\trefs/heads/main\n
