#### the normal format shows additions, deletions and changes
printf '%s\n' a b c d e f > old
printf '%s\n' new a c D E f end > new
diff old new
## status: 1
## stdout:
0a1
> new
2d2
< b
4,5c4,5
< d
< e
---
> D
> E
6a7
> end

#### equal files print nothing, unless asked
echo same | tee a > b
diff a b; echo $?
diff -s a b
## status: 0
## stdout:
0
Files a and b are identical

#### unified hunks join when their context touches
seq 30 > a
seq 30 | sed 's/^3$/x/; s/^10$/y/; s/^18$/z/; $d' > b
diff -u --label a --label b a b
## status: 1
## stdout:
--- a
+++ b
@@ -1,13 +1,13 @@
 1
 2
-3
+x
 4
 5
 6
 7
 8
 9
-10
+y
 11
 12
 13
@@ -15,7 +15,7 @@
 15
 16
 17
-18
+z
 19
 20
 21
@@ -27,4 +27,3 @@
 27
 28
 29
-30

#### the amount of context can be chosen
seq 9 > a
seq 9 | sed '5d; 7a new' > b
diff -U0 -L a -L b a b
diff --unified=1 -L a -L b a b
## status: 1
## stdout:
--- a
+++ b
@@ -5 +4,0 @@
-5
@@ -7,0 +7 @@
+new
--- a
+++ b
@@ -4,5 +4,5 @@
 4
-5
 6
 7
+new
 8

#### headers carry times, and quote odd names
echo 1 > 'a b'; echo 2 > c
touch -d '2020-02-03 04:05:06.5' 'a b' c
diff -u 'a b' c
TZ=EST5 diff -c 'a b' c
## status: 1
## stdout:
--- "a b"	2020-02-03 04:05:06.500000000 +0000
+++ c	2020-02-03 04:05:06.500000000 +0000
@@ -1 +1 @@
-1
+2
*** "a b"	2020-02-02 23:05:06.500000000 -0500
--- c	2020-02-02 23:05:06.500000000 -0500
***************
*** 1 ****
! 1
--- 1 ----
! 2

#### the context format marks changes in both halves
printf '%s\n' a b c d e f g h i j k l m > a
printf '%s\n' a B c e f g h i j k l new m > b
diff -C1 -L a -L b a b
## status: 1
## stdout:
*** a
--- b
***************
*** 1,5 ****
  a
! b
  c
- d
  e
--- 1,4 ----
  a
! B
  c
  e
***************
*** 12,13 ****
--- 11,13 ----
  l
+ new
  m

#### a missing final newline is noted
printf 'a\nb' > a; printf 'a\nb\n' > b
diff a b
diff -u -L b -L a b a
## status: 1
## stdout:
2c2
< b
\ No newline at end of file
---
> b
--- b
+++ a
@@ -1,2 +1,2 @@
 a
-b
+b
\ No newline at end of file

#### an added function is placed as GNU places it
printf 'fn a() {\n    1\n}\n\nfn c() {\n    3\n}\n' > a
printf 'fn a() {\n    1\n}\n\nfn b() {\n    2\n}\n\nfn c() {\n    3\n}\n' > b
diff -u -L a -L b a b
## status: 1
## stdout-escaped:
--- a\n
+++ b\n
@@ -2,6 +2,10 @@\n
     1\n
 }\n
 \n
+fn b() {\n
+    2\n
+}\n
+\n
 fn c() {\n
     3\n
 }\n

#### a rewritten block is not split at its blank line
block() { for i in 1 2 3 4; do echo "$1 $i"; done; echo; for i in 5 6 7 8; do echo "$1 $i"; done; }
rest() { for i in 1 2 3 4 5 6; do printf 'keep %s\n\n' $i; done; }
{ echo first; rest; block old; rest; echo last; } > a
{ echo FIRST; rest; block new; rest; echo LAST; } > b
diff a b | grep '^[0-9]'
diff --minimal a b | grep '^[0-9]'
## status: 0
## stdout:
1c1
14,22c14,22
35c35
1c1
14,17c14,17
19,22c19,22
35c35

#### white space and case can be ignored
printf 'a  b\nc \nDe\n\tx\n' > a; printf 'a b\nc\nd e\n        x\n' > b
for flags in -Z -b -w -wi -E; do echo "$flags" $(diff $flags a b | grep '^[0-9]'); done
## status: 0
## stdout:
-Z 1c1 3,4c3,4
-b 3c3
-w 3c3
-wi
1,3c1,3

#### blank lines, matching lines and carriage returns can be ignored
printf 'a\n\n# one\nb\n' > a; printf 'a\n# one\nb\n' > b; printf 'a\n# two\nb\n' > c; printf 'a\r\n# two\r\nb\r\n' > d
diff -B a b; echo $?
diff -I '^#' b c; echo $?
diff -q --strip-trailing-cr c d; echo $?
diff -q c d
## status: 1
## stdout:
0
0
0
Files c and d differ

#### standard input and process substitutions are operands
echo a > file
echo b | diff file -
diff <(seq 3) <(seq 2 4)
## status: 1
## stdout:
1c1
< a
---
> b
1d0
< 1
3a3
> 4

#### binary files are only said to differ
printf 'a\0b\n' > a; printf 'a\0c\n' > b
diff a b; echo $?
diff a a; echo $?
diff -a a b | tr '\0' @
## status: 0
## stdout:
Binary files a and b differ
1
0
1c1
< a@b
---
> a@c

#### folders are compared by name
mkdir -p a/sub a/kind b/sub
echo 1 > a/f; echo 2 > b/f; echo 1 > a/sub/g; echo 3 > b/sub/g; touch a/left b/right b/kind
diff a b
echo
diff -r a/ b/
echo
diff -rq -x f --exclude='k*' a b
## status: 1
## stdout:
diff a/f b/f
1c1
< 1
---
> 2
File a/kind is a directory while file b/kind is a regular empty file
Only in a: left
Only in b: right
Common subdirectories: a/sub and b/sub

diff -r a/f b/f
1c1
< 1
---
> 2
File a/kind is a directory while file b/kind is a regular empty file
Only in a/: left
Only in b/: right
diff -r a/sub/g b/sub/g
1c1
< 1
---
> 3

Only in a: left
Only in b: right
Files a/sub/g and b/sub/g differ

#### -N takes missing files and folders as empty
mkdir -p a b/new
echo gone > a/old; echo come > b/new/file
touch -d @86400 a/old b/new/file
diff -ruN a b
## status: 1
## stdout:
diff -ruN a/new/file b/new/file
--- a/new/file	1970-01-01 00:00:00.000000000 +0000
+++ b/new/file	1970-01-02 00:00:00.000000000 +0000
@@ -0,0 +1 @@
+come
diff -ruN a/old b/old
--- a/old	1970-01-02 00:00:00.000000000 +0000
+++ b/old	1970-01-01 00:00:00.000000000 +0000
@@ -1 +0,0 @@
-gone

#### a file is compared with its namesake in a folder
mkdir d; echo 1 > f; echo 2 > d/f
diff f d
## status: 1
## stdout:
1c1
< 1
---
> 2

#### symbolic links can be compared as such
mkdir a b; echo x > t1; echo x > t2; ln -s ../t1 a/l; ln -s ../t2 b/l
diff -r a b; echo $?
diff -r --no-dereference a b
## status: 1
## stdout:
0
Symbolic links a/l and b/l differ

#### two columns
printf 'same\nold\tone\ngone\nend\n' > a; printf 'same\nnew line that is rather long\nend\nmore\n' > b
diff -y -W 44 a b
diff -y --suppress-common-lines -t -W 30 a b
## status: 1
## stdout:
same			same
old	one	     |	new line that is rat
gone		     <
end			end
		     >	more
old     one   |  new line that
gone          <
              >  more

#### hunks can name their function
{ echo 'int main(void)'; printf '  %s;\n' a b c d e f; } > a
sed s/f/F/ a > b
diff -up -L a -L b a b
## status: 1
## stdout:
--- a
+++ b
@@ -4,4 +4,4 @@ int main(void)
   c;
   d;
   e;
-  f;
+  F;

#### line and group formats
printf '%s\n' a b c > a; printf '%s\n' a B c d > b
diff --unchanged-line-format= --old-line-format='-%dn %L' --new-line-format='+%dn %L' a b
diff --changed-group-format='%>' --unchanged-group-format= a b
diff -DNEW a b
## status: 1
## stdout:
-2 b
+2 B
+4 d
B
d
a
#ifndef NEW
b
#else /* NEW */
B
#endif /* NEW */
c
#ifdef NEW
d
#endif /* NEW */

#### ed and RCS scripts
printf '%s\n' a b c > a; printf '%s\n' a . x c d > b
diff -e a b
diff -n a b
## status: 1
## stdout:
3a
d
.
2c
..
.
s/.//
a
x
.
d2 1
a2 2
.
x
a3 1
d

#### colours
echo a > a; echo b > b
diff -u --color=always -L a -L b a b
## status: 1
## stdout-escaped:
\x1b[1m--- a\x1b[0m\n
\x1b[1m+++ b\x1b[0m\n
\x1b[36m@@ -1 +1 @@\x1b[0m\n
\x1b[31m-a\x1b[0m\n
\x1b[32m+b\x1b[0m\n

#### trouble has status 2
touch a
diff a absent; echo $?
diff a; echo $?
diff --no-such-flag a a; echo $?
## status: 0
## stdout:
2
2
2
## stderr:
diff: absent: No such file or directory
diff: missing operand after 'a'
diff: Try 'diff --help' for more information.
diff: unrecognized option '--no-such-flag'
diff: Try 'diff --help' for more information.
## wentle-stderr: the hint has no prefix
diff: absent: No such file or directory
diff: missing operand after 'a'
Try 'diff --help' for more information.
diff: unrecognized option '--no-such-flag'
Try 'diff --help' for more information.

#### slashes after a folder's name are not repeated
mkdir a b; echo 1 > a/f; echo 2 > b/f; diff -rq a/ b//; diff -q a/f b//
## status: 1
## stdout:
Files a/f and b/f differ
Files a/f and b/f differ

#### -F and -I take basic regular expressions
{ echo '    sub deep'; seq 9; } > a; sed 's/^8$/8+(/' a > b
diff -u -F '^[[:space:]]*\(func\|sub\)' a b | grep '^@@'; diff -I '^8\(+(\)\{0,1\}$' a b; echo $?
## status: 0
## stdout:
@@ -6,5 +6,5 @@ sub deep
0

#### --ignore-file-name-case pairs names
mkdir a b; echo 1 > a/File; echo 2 > b/file; diff -r --ignore-file-name-case a b
## status: 1
## stdout:
diff -r --ignore-file-name-case a/File b/file
1c1
< 1
---
> 2

#### --palette sets the colours
echo 1 > a; echo 2 > b; diff --color=always --palette='ad=1;34:de=35' a b | cat -v
## status: 0
## stdout:
^[[36m1c1^[[0m
^[[35m< 1^[[0m
---
^[[1;34m> 2^[[0m
