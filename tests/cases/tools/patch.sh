#### each format applies and reverses
seq 20 > old; seq 20 | sed '2d; s/^9$/nine/; $a end' > new
for format in -u -c --normal -U0; do
    diff $format old new > change; cp old file
    patch file change && cmp file new && patch -R -s file < change && cmp file old
done
## status: 0
## stdout:
patching file file
patching file file
patching file file
patching file file

#### a moved hunk is found, and the original kept
seq 10 > a; seq 10 | sed s/5/five/ > b; diff -u a b > change
{ echo x; echo y; seq 10; } > a
patch a change; ls; sed -n 7p a
## status: 0
## stdout:
patching file a
Hunk #1 succeeded at 4 (offset 2 lines).
a
a.orig
b
change
five

#### fuzz overlooks outer context, within a limit
seq 10 > a; seq 10 | sed s/5/five/ > b; diff -u a b > change
seq 10 | sed s/2/two/ > a
patch -F0 --dry-run a change
patch --no-backup-if-mismatch a change; ls; echo $(cat a)
## status: 0
## stdout:
checking file a
Hunk #1 FAILED at 2.
1 out of 1 hunk FAILED
patching file a
Hunk #1 succeeded at 2 with fuzz 1.
a
b
change
1 two 3 4 five 6 7 8 9 10

#### a hunk that fails is saved, and the others apply
seq 30 > a; seq 30 | sed 's/^3$/three/; s/^25$/late/' > b; diff -u -L a -L a a b > change
sed -i 's/^25$/other/' a
patch < change; echo $?
sed -n 3p a; cat a.rej
## status: 0
## stdout:
patching file a
Hunk #2 FAILED at 22.
1 out of 2 hunks FAILED -- saving rejects to file a.rej
1
three
--- a
+++ a
@@ -22,7 +22,7 @@
 22
 23
 24
-25
+late
 26
 27
 28

#### a patch that is already applied is noticed
seq 5 > a; seq 5 | sed s/3/x/ > b; diff -u a b > change
patch b change; echo $?
patch -N -r - b change; echo $?
patch -t b change; cmp a b
## status: 0
## stdout-escaped:
patching file b\n
Reversed (or previously applied) patch detected!  Assume -R? [n] \n
Apply anyway? [n] \n
Skipping patch.\n
1 out of 1 hunk ignored -- saving rejects to file b.rej\n
1\n
patching file b\n
Reversed (or previously applied) patch detected!  Skipping patch.\n
1 out of 1 hunk ignored\n
1\n
patching file b\n
Reversed (or previously applied) patch detected!  Assuming -R.\n

#### a dry run changes nothing
echo 1 > a; echo 2 > b; diff -u a b | patch --dry-run a; cat a
## status: 0
## stdout:
checking file a
1

#### a tree is patched, with files made and removed
mkdir -p a/src/gone b/src b/new
echo 1 > a/src/f; echo 2 > b/src/f; echo x > a/src/gone/g; echo y > 'b/new/with space'
diff -ruN a b > change
patch -d a -p1 < change; diff -r a b && echo same
## status: 0
## stdout:
patching file 'new/with space'
patching file src/f
patching file src/gone/g
same

#### Git's renames, modes, empty files and links
printf 'one\ntwo\n' > old; echo run > script; echo bye > doomed
patch -p1 <<'END'
From: someone
Subject: tidy up

---
 3 files changed

diff --git a/old b/dir/new
similarity index 60%
rename from old
rename to dir/new
--- a/old
+++ b/dir/new
@@ -1,2 +1,2 @@
 one
-two
+2
diff --git a/script b/script
old mode 100644
new mode 100755
diff --git a/empty b/empty
new file mode 100644
index 0000000..e69de29
diff --git a/doomed b/doomed
deleted file mode 100644
--- a/doomed
+++ /dev/null
@@ -1 +0,0 @@
-bye
diff --git a/link b/link
new file mode 120000
--- /dev/null
+++ b/link
@@ -0,0 +1 @@
+script
\ No newline at end of file
END
ls; cat dir/new; stat -c '%a %s %n' script empty; readlink link
## status: 0
## stdout:
patching file dir/new (renamed from old)
patching file script
patching file empty
patching file doomed
patching symbolic link link
dir
empty
link
script
one
2
755 4 script
644 0 empty
script

#### a wrong strip count is explained
mkdir src; echo 1 > src/f
printf '%s\n' '--- a/src/f' '+++ b/src/f' '@@ -1 +1 @@' -1 +2 > change
patch < change; echo $?
patch -p0 -f < change
## status: 1
## stdout-escaped:
can't find file to patch at input line 3\n
Perhaps you should have used the -p or --strip option?\n
The text leading up to this was:\n
--------------------------\n
|--- a/src/f\n
|+++ b/src/f\n
--------------------------\n
File to patch: \n
Skip this patch? [y] \n
Skipping patch.\n
1 out of 1 hunk ignored\n
1\n
can't find file to patch at input line 3\n
Perhaps you used the wrong -p or --strip option?\n
The text leading up to this was:\n
--------------------------\n
|--- a/src/f\n
|+++ b/src/f\n
--------------------------\n
No file to patch.  Skipping patch.\n
1 out of 1 hunk ignored\n

#### names that lead out of the folder are refused
mkdir inner; cd inner
printf '%s\n' '--- /dev/null' '+++ ../escaped' '@@ -0,0 +1 @@' +x | patch -p0 -f >&2; echo $?
ln -s .. up
printf '%s\n' '--- /dev/null' '+++ up/escaped' '@@ -0,0 +1 @@' +x | patch -p0 -f >&2 || echo refused
ls ..
## status: 0
## stdout:
1
refused
inner
## stderr:
Ignoring potentially dangerous file name ../escaped
can't find file to patch at input line 3
Perhaps you used the wrong -p or --strip option?
The text leading up to this was:
--------------------------
|--- /dev/null
|+++ ../escaped
--------------------------
No file to patch.  Skipping patch.
1 out of 1 hunk ignored
Invalid file name up/escaped -- skipping patch
## wentle-stderr: the link is named as the cause
Ignoring potentially dangerous file name ../escaped
can't find file to patch at input line 3
Perhaps you used the wrong -p or --strip option?
The text leading up to this was:
--------------------------
|--- /dev/null
|+++ ../escaped
--------------------------
No file to patch.  Skipping patch.
1 out of 1 hunk ignored
Invalid file name up/escaped: a symbolic link leads out of the working directory -- skipping patch

#### creating a file that exists is refused
echo here > f
printf '%s\n' '--- /dev/null' '+++ f' '@@ -0,0 +1 @@' +x | patch; echo $?; cat f
## status: 0
## stdout-escaped:
The next patch would create the file f,\n
which already exists!  Assume -R? [n] \n
Apply anyway? [n] \n
Skipping patch.\n
1 out of 1 hunk ignored\n
1\n
here\n

#### final newlines are added and removed
printf 'a\nb' > a; printf 'a\nb\nc\n' > b; cp a file
diff -u a b | patch -s file; cmp file b
diff -u b a | patch -s file; cmp file a
## status: 0
## stdout:

#### output can go elsewhere, and originals be kept
echo 1 > a; echo 2 > b; chmod 750 a; diff -u a b > change
patch -o out a change; cat a out
patch -s -o - a change
patch -b -z .bak -i change a; cat a.bak; stat -c %a a
## status: 0
## stdout:
patching file out (read from a)
1
2
2
patching file a
1
750

#### blanks can be matched loosely
printf 'if x\n\tthen  y\n' > a
printf '%s\n' '--- a' '+++ a' '@@ -1,2 +1,2 @@' ' if x' '-    then y' '+    then z' > change
patch --dry-run < change
patch -l < change; cat a
## status: 0
## stdout:
checking file a
Hunk #1 FAILED at 1.
1 out of 1 hunk FAILED
patching file a
if x
    then z

#### an indented patch with CR LF line ends applies
echo 1 > a
printf '  %s\r\n' '--- a' '+++ a' '@@ -1 +1 @@' -1 +2 | patch -s; cat a
## status: 0
## stdout:
2

#### garbage and wrong counts are errors
echo 1 > a
echo nonsense | patch; echo $?
printf '%s\n' '--- a' '+++ a' '@@ -1,3 +1,3 @@' -1 +2 oops | patch; echo $?
patch < /dev/null
## status: 0
## stdout:
2
patching file a
2
## stderr-escaped:
patch: **** Only garbage was found in the patch input.\n
patch: **** malformed patch at line 6: oops\n
\n

#### a Git diff may swap names, and pass them along
moved() { printf '%s\n' "diff --git a/$1 b/$2" 'similarity index 100%' "rename from $1" "rename to $2"; }
for name in l r a b; do echo $name > $name; done
{ moved r l; moved l r; moved a b; moved b c; } | patch -s -p1
grep . *
## status: 0
## stdout:
b:a
c:b
l:r
r:l

#### a copy starts from the file as it was before the diff
seq 3 > a
printf '%s\n' 'diff --git a/a b/a' '--- a/a' '+++ b/a' '@@ -3 +3,2 @@' ' 3' '+only in a' \
  'diff --git a/a b/b' 'similarity index 100%' 'copy from a' 'copy to b' | patch -s -p1
grep . a b
## status: 0
## stdout:
a:1
a:2
a:3
a:only in a
b:1
b:2
b:3

#### in a series of commits a copy starts from the commit before
echo 1 > a
printf '%s\n' 'From 1' 'diff --git a/a b/a' '--- a/a' '+++ b/a' '@@ -1 +1 @@' -1 +2 \
  'From 2' 'diff --git a/a b/b' 'similarity index 100%' 'copy from a' 'copy to b' | patch -s -p1
grep . a b
## differs: GNU patch copies the file as it was before the whole series
## status: 0
## stdout:
a:2
b:2

#### the environment names backups
p() { printf '%s\n' '--- f' '+++ f' '@@ -1 +1 @@' "-$1" "+$2"; }
echo 1 > f; p 1 2 | SIMPLE_BACKUP_SUFFIX=.was patch -sb
p 2 3 | VERSION_CONTROL=numbered patch -sb; p 3 4 | patch -sb
grep . *
## status: 0
## stdout:
f:4
f.was:1
f.~1~:2
f.~2~:3

#### an empty patch copies the file to the output
echo text > in; patch -s -o out in < /dev/null; cat out
## status: 0
## stdout:
text

#### a file stays linked if no hunk applies
echo other > f; ln f twin
printf '%s\n' '--- f' '+++ f' '@@ -1 +1 @@' -1 +2 | patch -sb > /dev/null; [ f -ef twin ] && echo same
## status: 0
## stdout:
same

#### a hunk is not applied on the lines that the one before used
printf '%s\n' - - - - - - {a..f} > f
printf '%s\n' '--- f' '+++ f' '@@ -1,6 +1,7 @@' ' '{a..c} +new ' '{d..f} '@@ -7,6 +8,7 @@' ' '{a..c} +new ' '{d..f} | patch -s > /dev/null
echo "status $?" $(cat f)
## status: 0
## stdout:
status 1 - - - - - - a b c new d e f

#### names of backups, and the format of rejects
p() { printf '%s\n' '--- d/f' '+++ d/f' '@@ -1 +1 @@' "-$1" "+$2"; }
mkdir d; echo 1 > d/f; p 1 2 | patch -p0 -sb -Y old-; p 2 3 | patch -p0 -sb -V numbered -g0; ls d
p 8 9 | patch -p0 -s --reject-format=context --no-backup-if-mismatch; cat d/f.rej; ls d
## status: 0
## stdout:
f
f.~1~
old-f
1 out of 1 hunk FAILED -- saving rejects to file d/f.rej
*** d/f
--- d/f
***************
*** 1 ****
! 8
--- 1 ----
! 9
f
f.rej
f.~1~
old-f

#### read-only files
for how in fail warn ignore; do
  rm -f f; echo 1 > f; chmod 444 f; printf '%s\n' '--- f' '+++ f' '@@ -1 +1 @@' -1 +2 | patch -r - --read-only=$how; echo "$? $(cat f)"
done
## status: 0
## stdout:
File f is read-only; refusing to patch
1 out of 1 hunk ignored
1 1
File f is read-only; trying to patch anyway
patching file f
0 2
patching file f
0 2

#### -Z sets the time of an exact result
echo 1 > a; echo 2 > b; touch -d '2001-01-01 01:02:03' a; touch -d '2002-02-02 04:05:06.5' b; diff -u a b > p; cp a other
patch -Z a p; stat -c %y a; patch -Z other p
## status: 0
## stdout:
patching file a
2002-02-02 04:05:06.500000000 +0000
patching file other
Not setting time of file other (time mismatch)

#### an ed script is applied
printf '%s\n' a b c d > old; printf '%s\n' a X . d e > new
diff -e old new > script; patch -e old script; cmp old new
## status: 0
## stdout:
