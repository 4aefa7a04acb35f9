# Recorded from git 2.47.

#### every kind of change, there and back
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com}; now=1700000000; git init -qb main
c() { export GIT_{AUTHOR,COMMITTER}_DATE="$((now += 86400)) +0100"; git add -A; git commit -q --allow-empty -m "$@"; }
seq 20 > f; seq 50 70 > old; echo x > gone; echo x > run; printf 'a\0' > bin; c one
sed -i s/^10$/ten/ f; mv old new; rm gone; chmod +x run; echo b >> bin; mkdir d; printf end > d/n; ln -s f link; git add -A; git diff --cached --binary > /tmp/p; git reset -q --hard
t apply --stat --summary /tmp/p; t apply --check /tmp/p; t apply -v --index /tmp/p; t status -s; t ls-files -s; t apply -R --index /tmp/p; t status -s; t apply --cached /tmp/p; t status -s
## status: 0
## stdout-escaped:
> apply --stat --summary /tmp/p\n
 bin  |  Bin\n
 d/n  |    1 +\n
 f    |    2 +-\n
 gone |    1 -\n
 link |    1 +\n
 new  |    0 \n
 run  |    0 \n
 7 files changed, 3 insertions(+), 2 deletions(-)\n
 create mode 100644 d/n\n
 delete mode 100644 gone\n
 create mode 120000 link\n
 rename old => new (100%)\n
 mode change 100644 => 100755 run\n
> apply --check /tmp/p\n
> apply -v --index /tmp/p\n
Checking patch bin...\n
Checking patch d/n...\n
Checking patch f...\n
Checking patch gone...\n
Checking patch link...\n
Checking patch old => new...\n
Checking patch run...\n
Applied patch bin cleanly.\n
Applied patch d/n cleanly.\n
Applied patch f cleanly.\n
Applied patch gone cleanly.\n
Applied patch link cleanly.\n
Applied patch old => new cleanly.\n
Applied patch run cleanly.\n
> status -s\n
M  bin\n
A  d/n\n
M  f\n
D  gone\n
A  link\n
R  old -> new\n
M  run\n
> ls-files -s\n
100644 1a23e4be731d2f539deeea324686d000ccdfbfcd 0\tbin\n
100644 e32b0df9c62c37f94bb1407f22399370db2c4178 0\td/n\n
100644 6c69c71ba46ca288c1a04df59bbbdc8f0d66908f 0\tf\n
120000 4d1ae35ba2c8ec712fa2a379db44ad639ca277bd 0\tlink\n
100644 e75cfc3f044eec537d03c8d07582655b683da84f 0\tnew\n
100755 587be6b4c3f93f93c489c0111bba5596147a26cb 0\trun\n
> apply -R --index /tmp/p\n
> status -s\n
> apply --cached /tmp/p\n
> status -s\n
MM bin\n
AD d/n\n
MM f\n
D  gone\n
AD link\n
RD old -> new\n
MM run\n
?? gone\n
?? old\n

#### all or nothing
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com}; now=1700000000; git init -qb main
c() { export GIT_{AUTHOR,COMMITTER}_DATE="$((now += 86400)) +0100"; git add -A; git commit -q --allow-empty -m "$@"; }
seq 20 | tee a > b; c one; sed -i 's/^3$/three/; s/^17$/x/' a b; git diff > /tmp/p; git checkout -q .; sed -i s/^16$/y/ b
t apply /tmp/p; t status -s; t apply --index /tmp/p; t apply --reject /tmp/p; cat b.rej; git checkout -q .; sed -i 's/^17$/y/' b; git add b; t apply -3 /tmp/p; tail -n 9 b; t status -s
## status: 0
## stdout:
> apply /tmp/p
error: patch failed: b:14
error: b: patch does not apply
[1]
> status -s
 M b
> apply --index /tmp/p
error: b: does not match index
[1]
> apply --reject /tmp/p
Checking patch a...
Checking patch b...
error: while searching for:
14
15
16
17
18
19
20

error: patch failed: b:14
Applied patch a cleanly.
Applying patch b with 1 reject...
Hunk #1 applied cleanly.
Rejected hunk #2.
[1]
diff a/b b/b	(rejected hunks)
@@ -14,7 +14,7 @@
 14
 15
 16
-17
+x
 18
 19
 20
> apply -3 /tmp/p
Applied patch to 'a' cleanly.
Applied patch to 'b' with conflicts.
U b
[1]
16
<<<<<<< ours
y
=======
x
>>>>>>> theirs
18
19
20
> status -s
M  a
UU b
?? b.rej

#### offsets, prefixes and white space
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com}; now=1700000000; git init -qb main
c() { export GIT_{AUTHOR,COMMITTER}_DATE="$((now += 86400)) +0100"; git add -A; git commit -q --allow-empty -m "$@"; }
mkdir d; seq 9 > d/f; c one; printf -- '--- f\n+++ f\n@@ -2,3 +2,3 @@\n 4\n-5\n+five \n 6\n' > /tmp/p
cd d; t apply --whitespace=error < /tmp/p; t apply -v --whitespace=fix < /tmp/p; cd ..; t diff -U0; t apply -R --directory=d --check < /tmp/p
## status: 0
## stdout-escaped:
> apply --whitespace=error\n
<stdin>:6: trailing whitespace.\n
five \n
error: 1 line adds whitespace errors.\n
[128]\n
> apply -v --whitespace=fix\n
<stdin>:6: trailing whitespace.\n
five \n
Checking patch d/f...\n
Hunk #1 succeeded at 4 (offset 2 lines).\n
Applied patch d/f cleanly.\n
warning: 1 line applied after fixing whitespace errors.\n
> diff -U0\n
diff --git a/d/f b/d/f\n
index 0719398..4c5701d 100644\n
--- a/d/f\n
+++ b/d/f\n
@@ -5 +5 @@\n
-5\n
+five\n
> apply -R --directory=d --check\n
error: unable to find filename in patch at line 1\n
[128]\n

#### bad patches
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com}; now=1700000000; git init -qb main
c() { export GIT_{AUTHOR,COMMITTER}_DATE="$((now += 86400)) +0100"; git add -A; git commit -q --allow-empty -m "$@"; }
echo a > f; ln -s /tmp out; c one; new() { printf -- '--- /dev/null\n+++ b/%s\n@@ -0,0 +1 @@\n+x\n' "$1"; }
echo text | t apply; t apply nope; printf -- '--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n-a\n+b\n' | t apply; for p in f out/x ../x .git/x; do new $p | t apply; done; rm -rf .git; new g | t apply; cat g
## status: 0
## stdout:
> apply
error: No valid patches in input (allow with "--allow-empty")
[128]
> apply nope
error: can't open patch 'nope': No such file or directory
[128]
> apply
error: corrupt patch at line 6
[128]
> apply
error: f: already exists in working directory
[1]
> apply
error: affected file 'out/x' is beyond a symbolic link
[1]
> apply
error: invalid path '../x'
[128]
> apply
error: invalid path '.git/x'
[128]
> apply
x

#### --whitespace=fix mends indentation, and allows for blank lines that the end has lost
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
printf 'a\n\n' > f; git add f; printf '        \tb\n                 c\n' >> f; git diff > /tmp/patch; echo a > f
git -c core.whitespace=indent-with-non-tab,-space-before-tab apply --whitespace=fix /tmp/patch 2> /dev/null; cat -A f
## status: 0
## stdout:
a$
$
^I^Ib$
^I^I c$
