# Recorded from git 2.47.

#### the work tree, the index and commits
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com}; now=1700000000; git init -qb main
c() { export GIT_{AUTHOR,COMMITTER}_DATE="$((now += 86400)) +0100"; git add -A; git commit -q --allow-empty -m "$@"; }
seq 5 > f; echo gone > g; c one; echo 6 >> f; git add f; echo 7 >> f; git rm -q g; echo new > n; git add -N n
t diff; t diff --cached; t diff HEAD --stat; t diff --name-status HEAD; t diff --quiet; t diff --exit-code -- g; c two; t diff HEAD~ HEAD --raw -R
## status: 0
## stdout:
> diff
diff --git a/f b/f
index b414108..06e567b 100644
--- a/f
+++ b/f
@@ -4,3 +4,4 @@
 4
 5
 6
+7
diff --git a/n b/n
new file mode 100644
index 0000000..3e75765
--- /dev/null
+++ b/n
@@ -0,0 +1 @@
+new
> diff --cached
diff --git a/f b/f
index 8a1218a..b414108 100644
--- a/f
+++ b/f
@@ -3,3 +3,4 @@
 3
 4
 5
+6
diff --git a/g b/g
deleted file mode 100644
index 286c5f5..0000000
--- a/g
+++ /dev/null
@@ -1 +0,0 @@
-gone
> diff HEAD --stat
 f | 2 ++
 g | 1 -
 n | 1 +
 3 files changed, 3 insertions(+), 1 deletion(-)
> diff --name-status HEAD
M	f
D	g
A	n
> diff --quiet
[1]
> diff --exit-code -- g
> diff HEAD~ HEAD --raw -R
:100644 100644 06e567b 8a1218a M	f
:000000 100644 0000000 286c5f5 A	g
:100644 000000 3e75765 0000000 D	n

#### modes, links, binary files and odd names
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com}; now=1700000000; git init -qb main
c() { export GIT_{AUTHOR,COMMITTER}_DATE="$((now += 86400)) +0100"; git add -A; git commit -q --allow-empty -m "$@"; }
echo x > run; ln -s run link; printf 'a\0' > bin; printf end > 'é b'; : > empty; c one
chmod +x run; rm link empty; echo file > link; echo more >> bin; echo >> 'é b'; t diff; t diff --stat --summary; t diff --numstat; t diff --compact-summary; t -c core.quotePath=false diff --name-only
## status: 0
## stdout-escaped:
> diff\n
diff --git a/bin b/bin\n
index 90802fe..a5640e1 100644\n
Binary files a/bin and b/bin differ\n
diff --git a/empty b/empty\n
deleted file mode 100644\n
index e69de29..0000000\n
diff --git a/link b/link\n
deleted file mode 120000\n
index e5224d5..0000000\n
--- a/link\n
+++ /dev/null\n
@@ -1 +0,0 @@\n
-run\n
\\ No newline at end of file\n
diff --git a/link b/link\n
new file mode 100644\n
index 0000000..f73f309\n
--- /dev/null\n
+++ b/link\n
@@ -0,0 +1 @@\n
+file\n
diff --git a/run b/run\n
old mode 100644\n
new mode 100755\n
diff --git "a/\\303\\251 b" "b/\\303\\251 b"\n
index e32b0df..a6a9baf 100644\n
--- "a/\\303\\251 b"\t\n
+++ "b/\\303\\251 b"\t\n
@@ -1 +1 @@\n
-end\n
\\ No newline at end of file\n
+end\n
> diff --stat --summary\n
 bin          | Bin 2 -> 7 bytes\n
 empty        |   0\n
 link         |   2 +-\n
 run          |   0\n
 "\\303\\251 b" |   2 +-\n
 5 files changed, 2 insertions(+), 2 deletions(-)\n
 delete mode 100644 empty\n
 mode change 120000 => 100644 link\n
 mode change 100644 => 100755 run\n
> diff --numstat\n
-\t-\tbin\n
0\t0\tempty\n
1\t1\tlink\n
0\t0\trun\n
1\t1\t"\\303\\251 b"\n
> diff --compact-summary\n
 bin            | Bin 2 -> 7 bytes\n
 empty (gone)   |   0\n
 link (mode -l) |   2 +-\n
 run (mode +x)  |   0\n
 "\\303\\251 b"   |   2 +-\n
 5 files changed, 2 insertions(+), 2 deletions(-)\n
> -c core.quotePath=false diff --name-only\n
bin\n
empty\n
link\n
run\n
é b\n

#### renames and copies
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com}; now=1700000000; git init -qb main
c() { export GIT_{AUTHOR,COMMITTER}_DATE="$((now += 86400)) +0100"; git add -A; git commit -q --allow-empty -m "$@"; }
mkdir -p src/old; seq 40 > src/old/a; seq 100 140 > b; c one; mkdir src/new; git mv src/old/a src/new/a; echo 41 >> src/new/a; cp b c; echo x >> b; git add -A
t diff --cached; t diff --cached -C --stat --summary --dirstat=files; t diff --cached -M99% --name-status; t diff --cached --no-renames --diff-filter=d --name-status
## status: 0
## stdout:
> diff --cached
diff --git a/b b/b
index 26e04c7..8ede37a 100644
--- a/b
+++ b/b
@@ -39,3 +39,4 @@
 138
 139
 140
+x
diff --git a/c b/c
new file mode 100644
index 0000000..26e04c7
--- /dev/null
+++ b/c
@@ -0,0 +1,41 @@
+100
+101
+102
+103
+104
+105
+106
+107
+108
+109
+110
+111
+112
+113
+114
+115
+116
+117
+118
+119
+120
+121
+122
+123
+124
+125
+126
+127
+128
+129
+130
+131
+132
+133
+134
+135
+136
+137
+138
+139
+140
diff --git a/src/old/a b/src/new/a
similarity index 97%
rename from src/old/a
rename to src/new/a
index 1c99002..6006ca4 100644
--- a/src/old/a
+++ b/src/new/a
@@ -38,3 +38,4 @@
 38
 39
 40
+41
> diff --cached -C --stat --summary --dirstat=files
 b                  | 1 +
 b => c             | 0
 src/{old => new}/a | 1 +
 3 files changed, 2 insertions(+)
  50.0% src/new/
 copy b => c (100%)
 rename src/{old => new}/a (97%)
> diff --cached -M99% --name-status
M	b
A	c
A	src/new/a
D	src/old/a
> diff --cached --no-renames --diff-filter=d --name-status
M	b
A	c
A	src/new/a

#### context and headings
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com}; now=1700000000; git init -qb main
c() { export GIT_{AUTHOR,COMMITTER}_DATE="$((now += 86400)) +0100"; git add -A; git commit -q --allow-empty -m "$@"; }
printf '#include <x>\n\n// Greets.\nint main(void)\n{\n\tputs("Hello");\n\treturn 0;\n}\n\nstatic int other(int a)\n{\n\tint b = a;\n\tb++;\n\tb *= 2;\n\treturn b; /* hello */\n}\n' > m.c
printf 'class A:\n    def f(self):\n        a\n        b\n        c\n        d\n' > a.py; echo '*.py diff=python' > .gitattributes; c one
sed -i 's/return b/return -b/' m.c; sed -i 's/ d$/ e/' a.py; t diff -U1; t diff -U0 m.c; t diff -W m.c
## status: 0
## stdout:
> diff -U1
diff --git a/a.py b/a.py
index b976e53..1ef3d4c 100644
--- a/a.py
+++ b/a.py
@@ -5,2 +5,2 @@ def f(self):
         c
-        d
+        e
diff --git a/m.c b/m.c
index d35cbf5..0f81227 100644
--- a/m.c
+++ b/m.c
@@ -14,3 +14,3 @@ static int other(int a)
 	b *= 2;
-	return b; /* hello */
+	return -b; /* hello */
 }
> diff -U0 m.c
diff --git a/m.c b/m.c
index d35cbf5..0f81227 100644
--- a/m.c
+++ b/m.c
@@ -15 +15 @@ static int other(int a)
-	return b; /* hello */
+	return -b; /* hello */
> diff -W m.c
diff --git a/m.c b/m.c
index d35cbf5..0f81227 100644
--- a/m.c
+++ b/m.c
@@ -10,7 +10,7 @@ int main(void)
 static int other(int a)
 {
 	int b = a;
 	b++;
 	b *= 2;
-	return b; /* hello */
+	return -b; /* hello */
 }

#### white space and words
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com}; now=1700000000; git init -qb main
c() { export GIT_{AUTHOR,COMMITTER}_DATE="$((now += 86400)) +0100"; git add -A; git commit -q --allow-empty -m "$@"; }
printf 'one two\nthree\n' > f; c one; printf 'one  two \n\nthree\n' > f; t diff -w; t diff -b --ignore-blank-lines --exit-code; t diff --check
printf 'one 2\nthree\n<<<<<<< x\n\n' > f; t diff --check; t diff --word-diff; t diff --color; t diff --color-words
## status: 0
## stdout-escaped:
> diff -w\n
diff --git a/f b/f\n
index 7e6e08d..d27d494 100644\n
--- a/f\n
+++ b/f\n
@@ -1,2 +1,3 @@\n
 one  two \n
+\n
 three\n
> diff -b --ignore-blank-lines --exit-code\n
> diff --check\n
f:1: trailing whitespace.\n
+one  two \n
[2]\n
> diff --check\n
f:3: leftover conflict marker\n
f:4: new blank line at EOF.\n
[2]\n
> diff --word-diff\n
diff --git a/f b/f\n
index 7e6e08d..3011d92 100644\n
--- a/f\n
+++ b/f\n
@@ -1,2 +1,4 @@\n
one [-two-]{+2+}\n
three\n
{+<<<<<<< x+}\n
\n
> diff --color\n
\x1b[1mdiff --git a/f b/f\x1b[m\n
\x1b[1mindex 7e6e08d..3011d92 100644\x1b[m\n
\x1b[1m--- a/f\x1b[m\n
\x1b[1m+++ b/f\x1b[m\n
\x1b[36m@@ -1,2 +1,4 @@\x1b[m\n
\x1b[31m-one two\x1b[m\n
\x1b[32m+\x1b[m\x1b[32mone 2\x1b[m\n
 three\x1b[m\n
\x1b[32m+\x1b[m\x1b[32m<<<<<<< x\x1b[m\n
\x1b[41m+\x1b[m\n
> diff --color-words\n
\x1b[1mdiff --git a/f b/f\x1b[m\n
\x1b[1mindex 7e6e08d..3011d92 100644\x1b[m\n
\x1b[1m--- a/f\x1b[m\n
\x1b[1m+++ b/f\x1b[m\n
\x1b[36m@@ -1,2 +1,4 @@\x1b[m\n
one \x1b[31mtwo\x1b[m\x1b[32m2\x1b[m\n
three\x1b[m\n
\x1b[32m<<<<<<< x\x1b[m\n
\n

#### algorithms
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com}; now=1700000000; git init -qb main
c() { export GIT_{AUTHOR,COMMITTER}_DATE="$((now += 86400)) +0100"; git add -A; git commit -q --allow-empty -m "$@"; }
printf '%s\n' a b c '}' '' d e '}' '' f > f; c one; printf '%s\n' d e '}' '' x '}' '' a b c f > f
for how in myers patience histogram; do t diff --diff-algorithm=$how; done
## status: 0
## stdout-escaped:
> diff --diff-algorithm=myers\n
diff --git a/f b/f\n
index 3364b25..ee5f2bf 100644\n
--- a/f\n
+++ b/f\n
@@ -1,10 +1,11 @@\n
-a\n
-b\n
-c\n
-}\n
-\n
 d\n
 e\n
 }\n
 \n
+x\n
+}\n
+\n
+a\n
+b\n
+c\n
 f\n
> diff --diff-algorithm=patience\n
diff --git a/f b/f\n
index 3364b25..ee5f2bf 100644\n
--- a/f\n
+++ b/f\n
@@ -1,10 +1,11 @@\n
+d\n
+e\n
+}\n
+\n
+x\n
+}\n
+\n
 a\n
 b\n
 c\n
-}\n
-\n
-d\n
-e\n
-}\n
-\n
 f\n
> diff --diff-algorithm=histogram\n
diff --git a/f b/f\n
index 3364b25..ee5f2bf 100644\n
--- a/f\n
+++ b/f\n
@@ -1,10 +1,11 @@\n
-a\n
-b\n
-c\n
-}\n
-\n
 d\n
 e\n
 }\n
 \n
+x\n
+}\n
+\n
+a\n
+b\n
+c\n
 f\n

#### ranges, blobs and subdirectories
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com}; now=1700000000; git init -qb main
c() { export GIT_{AUTHOR,COMMITTER}_DATE="$((now += 86400)) +0100"; git add -A; git commit -q --allow-empty -m "$@"; }
m() { printf '%s\n' $(git rev-parse "$@") > .git/MERGE_HEAD; printf no-ff > .git/MERGE_MODE; c "merge $*"; }
seq 12 > f; echo a > a; c one; git tag -a v1 -m 'First release'; git switch -qc side; sed -i s/^2$/two/ f; c two; echo s > s; c three
git switch -q main; sed -i s/^11$/eleven/ f; c four; sed -i 's/^2$/deux/' f; echo s > s; m side; echo b >> a; c five
t diff --stat HEAD~2...side; t diff --stat v1..side; t diff HEAD^!; t diff v1:a HEAD:a; mkdir d; echo 1 > d/x; c six; echo 2 > d/x; echo 2 > a; cd d; t diff --stat; t diff --relative; t diff nope
## status: 0
## stdout:
> diff --stat HEAD~2...side
 f | 2 +-
 s | 1 +
 2 files changed, 2 insertions(+), 1 deletion(-)
> diff --stat v1..side
 f | 2 +-
 s | 1 +
 2 files changed, 2 insertions(+), 1 deletion(-)
> diff HEAD^!
diff --git a/a b/a
index 7898192..422c2b7 100644
--- a/a
+++ b/a
@@ -1 +1,2 @@
 a
+b
> diff v1:a HEAD:a
diff --git a/a b/a
index 7898192..422c2b7 100644
--- a/a
+++ b/a
@@ -1 +1,2 @@
 a
+b
> diff --stat
 a   | 3 +--
 d/x | 2 +-
 2 files changed, 2 insertions(+), 3 deletions(-)
> diff --relative
diff --git a/x b/x
index d00491f..0cfbf08 100644
--- a/x
+++ b/x
@@ -1 +1 @@
-1
+2
> diff nope
fatal: ambiguous argument 'nope': unknown revision or path not in the working tree.
Use '--' to separate paths from revisions, like this:
'git <command> [<revision>...] -- [<file>...]'
[128]

#### files outside a repository
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com}; now=1700000000; git init -qb main
c() { export GIT_{AUTHOR,COMMITTER}_DATE="$((now += 86400)) +0100"; git add -A; git commit -q --allow-empty -m "$@"; }
mkdir a b; echo 1 > a/f; echo 2 > b/f; echo n > b/n; t diff --no-index a b; t diff --no-index --stat a b; t diff --no-index a/f a/f; t diff --no-index a/f nope
## status: 0
## stdout:
> diff --no-index a b
diff --git a/a/f b/b/f
index d00491f..0cfbf08 100644
--- a/a/f
+++ b/b/f
@@ -1 +1 @@
-1
+2
diff --git a/b/n b/b/n
new file mode 100644
index 0000000..8ba3a16
--- /dev/null
+++ b/b/n
@@ -0,0 +1 @@
+n
[1]
> diff --no-index --stat a b
 {a => b}/f       | 2 +-
 /dev/null => b/n | 1 +
 2 files changed, 2 insertions(+), 1 deletion(-)
[1]
> diff --no-index a/f a/f
> diff --no-index a/f nope
error: Could not access 'nope'
[1]

#### a conflict
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com}; now=1700000000; git init -qb main
c() { export GIT_{AUTHOR,COMMITTER}_DATE="$((now += 86400)) +0100"; git add -A; git commit -q --allow-empty -m "$@"; }
echo base > f; c one; echo theirs > f; git stash -q; echo ours > f; c two; git stash pop > /dev/null; t diff; t diff --cached; t diff --ours --stat
## status: 0
## stdout:
> diff
diff --cc f
index b19a1e9,950b81b..0000000
--- a/f
+++ b/f
@@@ -1,1 -1,1 +1,5 @@@
++<<<<<<< Updated upstream
 +ours
++=======
+ theirs
++>>>>>>> Stashed changes
> diff --cached
* Unmerged path f
> diff --ours --stat
 f | Unmerged
 f | 4 ++++
 1 file changed, 4 insertions(+)

#### external programs make diffs
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
save() { echo "$2" >> "$1"; git add "$1"; git commit -qm "$2"; }
save a one; echo two >> a; echo 'a diff=own' > .gitattributes; echo 'echo "$1 $GIT_DIFF_PATH_COUNTER/$GIT_DIFF_PATH_TOTAL $4"; cat "$2" "$5"' > /tmp/show
t -c diff.external='sh /tmp/show' diff; t -c diff.external=false diff --no-ext-diff --stat -p; t -c diff.own.command='sh /tmp/show' show --ext-diff --format=%s
t -c diff.external=false diff; t -c diff.external=true -c diff.trustExitCode=true diff --quiet
## status: 0
## stdout:
> -c diff.external=sh /tmp/show diff
a 1/1 100644
one
one
two
> -c diff.external=false diff --no-ext-diff --stat -p
 a | 1 +
 1 file changed, 1 insertion(+)

diff --git a/a b/a
index 5626abf..814f4a4 100644
--- a/a
+++ b/a
@@ -1 +1,2 @@
 one
+two
> -c diff.own.command=sh /tmp/show show --ext-diff --format=%s
one

a 1/1 .
one
> -c diff.external=false diff
fatal: external diff died, stopping at a
[128]
> -c diff.external=true -c diff.trustExitCode=true diff --quiet

#### moved lines and white space errors have the colours that are set
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
seq -f 'a line that is long enough, number %g' 8 > a; echo 'end ' >> a; git add a
{ sed -n '5,6p' a; sed -n '3,4p' a; sed -n '1,2p;7,8p' a; } > b; mv b a
for how in plain zebra dimmed-zebra; do git -c diff.colorMoved=$how -c diff.wsErrorHighlight=all diff --color | cat -v; done
## status: 0
## stdout:
^[[1mdiff --git a/a b/a^[[m
^[[1mindex da2c442..45dfc55 100644^[[m
^[[1m--- a/a^[[m
^[[1m+++ b/a^[[m
^[[36m@@ -1,9 +1,8 @@^[[m
^[[1;35m-^[[m^[[1;35ma line that is long enough, number 1^[[m
^[[1;35m-^[[m^[[1;35ma line that is long enough, number 2^[[m
^[[1;35m-^[[m^[[1;35ma line that is long enough, number 3^[[m
^[[1;35m-^[[m^[[1;35ma line that is long enough, number 4^[[m
 ^[[ma line that is long enough, number 5^[[m
 ^[[ma line that is long enough, number 6^[[m
^[[1;36m+^[[m^[[1;36ma line that is long enough, number 3^[[m
^[[1;36m+^[[m^[[1;36ma line that is long enough, number 4^[[m
^[[1;36m+^[[m^[[1;36ma line that is long enough, number 1^[[m
^[[1;36m+^[[m^[[1;36ma line that is long enough, number 2^[[m
 ^[[ma line that is long enough, number 7^[[m
 ^[[ma line that is long enough, number 8^[[m
^[[31m-^[[m^[[31mend^[[m^[[41m ^[[m
^[[1mdiff --git a/a b/a^[[m
^[[1mindex da2c442..45dfc55 100644^[[m
^[[1m--- a/a^[[m
^[[1m+++ b/a^[[m
^[[36m@@ -1,9 +1,8 @@^[[m
^[[1;35m-^[[m^[[1;35ma line that is long enough, number 1^[[m
^[[1;35m-^[[m^[[1;35ma line that is long enough, number 2^[[m
^[[1;34m-^[[m^[[1;34ma line that is long enough, number 3^[[m
^[[1;34m-^[[m^[[1;34ma line that is long enough, number 4^[[m
 ^[[ma line that is long enough, number 5^[[m
 ^[[ma line that is long enough, number 6^[[m
^[[1;36m+^[[m^[[1;36ma line that is long enough, number 3^[[m
^[[1;36m+^[[m^[[1;36ma line that is long enough, number 4^[[m
^[[1;33m+^[[m^[[1;33ma line that is long enough, number 1^[[m
^[[1;33m+^[[m^[[1;33ma line that is long enough, number 2^[[m
 ^[[ma line that is long enough, number 7^[[m
 ^[[ma line that is long enough, number 8^[[m
^[[31m-^[[m^[[31mend^[[m^[[41m ^[[m
^[[1mdiff --git a/a b/a^[[m
^[[1mindex da2c442..45dfc55 100644^[[m
^[[1m--- a/a^[[m
^[[1m+++ b/a^[[m
^[[36m@@ -1,9 +1,8 @@^[[m
^[[2m-^[[m^[[2ma line that is long enough, number 1^[[m
^[[1;35m-^[[m^[[1;35ma line that is long enough, number 2^[[m
^[[1;34m-^[[m^[[1;34ma line that is long enough, number 3^[[m
^[[2;3m-^[[m^[[2;3ma line that is long enough, number 4^[[m
 ^[[ma line that is long enough, number 5^[[m
 ^[[ma line that is long enough, number 6^[[m
^[[2m+^[[m^[[2ma line that is long enough, number 3^[[m
^[[1;36m+^[[m^[[1;36ma line that is long enough, number 4^[[m
^[[1;33m+^[[m^[[1;33ma line that is long enough, number 1^[[m
^[[2;3m+^[[m^[[2;3ma line that is long enough, number 2^[[m
 ^[[ma line that is long enough, number 7^[[m
 ^[[ma line that is long enough, number 8^[[m
^[[31m-^[[m^[[31mend^[[m^[[41m ^[[m

#### a driver says what a word is
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
echo 'x = f(a,b);' | tee a.c > b.own; git add .; echo 'x = f(a,c);' | tee a.c > b.own; printf '*.c diff=cpp\n*.own diff=own\n' > .gitattributes
t -c diff.own.wordRegex='[a-z,]+' diff --word-diff
## status: 0
## stdout:
> -c diff.own.wordRegex=[a-z,]+ diff --word-diff
diff --git a/a.c b/a.c
index 9a1152e..299d8c7 100644
--- a/a.c
+++ b/a.c
@@ -1 +1 @@
x = f(a,[-b-]{+c+});
diff --git a/b.own b/b.own
index 9a1152e..299d8c7 100644
--- a/b.own
+++ b/b.own
@@ -1 +1 @@
x = f([-a,b-]{+a,c+});

#### diffs start at a path, go to a file, and count folders by file
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; echo 1 | tee a b > d/c; git add .; t diff --cached --name-only --rotate-to=b; t diff --cached --name-only --skip-to=b
(cd d; t diff --cached --dirstat-by-file --output=out; cat out); t -c core.bigFileThreshold=1 diff --cached a
echo 'x ' > a; t -c core.whitespace=-trail diff --check
## status: 0
## stdout:
> diff --cached --name-only --rotate-to=b
b
d/c
a
> diff --cached --name-only --skip-to=b
b
d/c
> diff --cached --dirstat-by-file --output=out
  33.3% d/
> -c core.bigFileThreshold=1 diff --cached a
diff --git a/a b/a
new file mode 100644
index 0000000..d00491f
Binary files /dev/null and b/a differ
> -c core.whitespace=-trail diff --check

#### -B shows rewrites, and finds renames among them
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
seq 100 300 > a; seq 500 700 > b; seq 1000 1200 > c; git add .; git commit -qm one
mv a x; mv b a; mv x b; seq 2000 2100 > c; git add .
t diff --cached -B --name-status; t diff --cached -B --no-renames --stat --summary; git diff --cached -B c | head -7; git diff --cached -B -D c | head -7
## status: 0
## stdout:
> diff --cached -B --name-status
R100	b	a
R100	a	b
M100	c
> diff --cached -B --no-renames --stat --summary
 a | 402 +++++++++++++++++++++++++++++++++++-----------------------------------
 b | 402 +++++++++++++++++++++++++++++++++++-----------------------------------
 c | 302 ++++++++++++++++++----------------------------------
 3 files changed, 503 insertions(+), 603 deletions(-)
 rewrite a (100%)
 rewrite b (100%)
 rewrite c (100%)
diff --git a/c b/c
dissimilarity index 100%
index eb92061..d087793 100644
--- a/c
+++ b/c
@@ -1,201 +1,101 @@
-1000
diff --git a/c b/c
dissimilarity index 100%
index eb92061..d087793 100644
--- a/c
+++ b/c
@@ -?,? +1,101 @@
+2000

#### --anchored keeps a line out of the patch
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
printf '%s\n' a b c > old; printf '%s\n' c a b > new; t diff --no-index old new; t diff --no-index --anchored=c old new
## status: 0
## stdout:
> diff --no-index old new
diff --git a/old b/new
index de98044..2063d5e 100644
--- a/old
+++ b/new
@@ -1,3 +1,3 @@
+c
 a
 b
-c
[1]
> diff --no-index --anchored=c old new
diff --git a/old b/new
index de98044..2063d5e 100644
--- a/old
+++ b/new
@@ -1,3 +1,3 @@
-a
-b
 c
+a
+b
[1]

#### --combined-all-paths names a file in each parent
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
save() { echo "$2" >> "$1"; git add "$1"; git commit -qm "$2"; }
seq 20 > a; git add a; git commit -qm one; git checkout -qb side; git mv a b; git commit -qm side; git checkout -q main; save other two
git merge -q --no-commit side 2> /dev/null; git mv b c; echo 21 >> c; git commit -qam merge; t show --format= -c -M --raw --combined-all-paths
## status: 0
## stdout:
> show --format= -c -M --raw --combined-all-paths
::100644 100644 100644 0ff3bbb 0ff3bbb d4de868 RR	a	b	c
