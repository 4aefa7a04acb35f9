# Recorded from git 2.47.

#### hunks are staged one by one, and can be split
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
seq 30 >f; git add f; git commit -qm one; sed -i '2s/$/a/; 5s/$/b/; 25d' f
printf '%s\n' s n y q | t add -p; t diff --cached -U0; printf '%s\n' J / g1 x a | t add -p f; t diff --stat; t add -p
## status: 0
## stdout-escaped:
> add -p\n
diff --git a/f b/f\n
index e8823e1..73013dd 100644\n
--- a/f\n
+++ b/f\n
@@ -1,8 +1,8 @@\n
 1\n
-2\n
+2a\n
 3\n
 4\n
-5\n
+5b\n
 6\n
 7\n
 8\n
(1/2) Stage this hunk [y,n,q,a,d,j,J,g,/,s,e,p,?]? Split into 2 hunks.\n
@@ -1,4 +1,4 @@\n
 1\n
-2\n
+2a\n
 3\n
 4\n
(1/3) Stage this hunk [y,n,q,a,d,j,J,g,/,e,p,?]? @@ -3,6 +3,6 @@\n
 3\n
 4\n
-5\n
+5b\n
 6\n
 7\n
 8\n
(2/3) Stage this hunk [y,n,q,a,d,K,j,J,g,/,e,p,?]? @@ -22,7 +22,6 @@\n
 22\n
 23\n
 24\n
-25\n
 26\n
 27\n
 28\n
(3/3) Stage this hunk [y,n,q,a,d,K,g,/,e,p,?]? \n
> diff --cached -U0\n
diff --git a/f b/f\n
index e8823e1..c81878c 100644\n
--- a/f\n
+++ b/f\n
@@ -5 +5 @@\n
-5\n
+5b\n
> add -p f\n
diff --git a/f b/f\n
index c81878c..73013dd 100644\n
--- a/f\n
+++ b/f\n
@@ -1,5 +1,5 @@\n
 1\n
-2\n
+2a\n
 3\n
 4\n
 5b\n
(1/2) Stage this hunk [y,n,q,a,d,j,J,g,/,e,p,?]? @@ -22,7 +22,6 @@\n
 22\n
 23\n
 24\n
-25\n
 26\n
 27\n
 28\n
(2/2) Stage this hunk [y,n,q,a,d,k,K,g,/,e,p,?]? search for regex? No hunk matches the given pattern\n
(2/2) Stage this hunk [y,n,q,a,d,k,K,g,/,e,p,?]? Unknown command 'x' (use '?' for help)\n
(2/2) Stage this hunk [y,n,q,a,d,k,K,g,/,e,p,?]? @@ -1,5 +1,5 @@\n
 1\n
-2\n
+2a\n
 3\n
 4\n
 5b\n
(1/2) Stage this hunk [y,n,q,a,d,J,g,/,e,p,?]? \n
> diff --stat\n
 f | 2 +-\n
 1 file changed, 1 insertion(+), 1 deletion(-)\n
> add -p\n
diff --git a/f b/f\n
index 6f2c453..73013dd 100644\n
--- a/f\n
+++ b/f\n
@@ -1,5 +1,5 @@\n
 1\n
-2\n
+2a\n
 3\n
 4\n
 5b\n
(1/1) Stage this hunk [y,n,q,a,d,e,p,?]? \n

#### modes, deletions and additions
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
seq 3 | tee f gone >/dev/null; git add .; git commit -qm one; chmod +x f; echo 4 >>f; rm gone; echo new >new; git add -N new
printf '%s\n' y n y y | t add -p; t diff --cached --summary --numstat
## status: 0
## stdout-escaped:
> add -p\n
diff --git a/f b/f\n
index 01e79c3..94ebaf9\n
--- a/f\n
+++ b/f\n
old mode 100644\n
new mode 100755\n
(1/2) Stage mode change [y,n,q,a,d,j,J,g,/,p,?]? @@ -1,3 +1,4 @@\n
 1\n
 2\n
 3\n
+4\n
(2/2) Stage this hunk [y,n,q,a,d,K,g,/,e,p,?]? \n
diff --git a/gone b/gone\n
deleted file mode 100644\n
index 01e79c3..0000000\n
--- a/gone\n
+++ /dev/null\n
@@ -1,3 +0,0 @@\n
-1\n
-2\n
-3\n
(1/1) Stage deletion [y,n,q,a,d,p,?]? \n
diff --git a/new b/new\n
new file mode 100644\n
index 0000000..3e75765\n
--- /dev/null\n
+++ b/new\n
@@ -0,0 +1 @@\n
+new\n
(1/1) Stage addition [y,n,q,a,d,e,p,?]? \n
> diff --cached --summary --numstat\n
0\t0\tf\n
0\t3\tgone\n
1\t0\tnew\n
 mode change 100644 => 100755 f\n
 delete mode 100644 gone\n
 create mode 100644 new\n

#### a hunk can be edited
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
seq 3 >f; git add f; printf '%s\n' a b >>f; echo e | GIT_EDITOR='sed -i /^+a/d' git add -p >/dev/null; git show :f
## status: 0
## stdout:
1
2
3
b

#### reset, checkout and restore take hunks out
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
seq 20 >f; git add f; git commit -qm one; sed -i '1s/$/a/; 20s/$/b/' f; git add f
printf '%s\n' n y | t reset -p; t diff --cached -U0; echo y | t restore -p; git commit -qm two; echo y | t checkout -p HEAD~ -- f; t status -s
## status: 0
## stdout-escaped:
> reset -p\n
diff --git a/f b/f\n
index 0ff3bbb..5a7ee27 100644\n
--- a/f\n
+++ b/f\n
@@ -1,4 +1,4 @@\n
-1\n
+1a\n
 2\n
 3\n
 4\n
(1/2) Unstage this hunk [y,n,q,a,d,j,J,g,/,e,p,?]? @@ -17,4 +17,4 @@\n
 17\n
 18\n
 19\n
-20\n
+20b\n
(2/2) Unstage this hunk [y,n,q,a,d,K,g,/,e,p,?]? \n
> diff --cached -U0\n
diff --git a/f b/f\n
index 0ff3bbb..317d72b 100644\n
--- a/f\n
+++ b/f\n
@@ -1 +1 @@\n
-1\n
+1a\n
> restore -p\n
diff --git a/f b/f\n
index 317d72b..5a7ee27 100644\n
--- a/f\n
+++ b/f\n
@@ -17,4 +17,4 @@\n
 17\n
 18\n
 19\n
-20\n
+20b\n
(1/1) Discard this hunk from worktree [y,n,q,a,d,e,p,?]? \n
> checkout -p HEAD~ -- f\n
diff --git b/f a/f\n
index 317d72b..0ff3bbb 100644\n
--- b/f\n
+++ a/f\n
@@ -1,4 +1,4 @@\n
-1a\n
+1\n
 2\n
 3\n
 4\n
(1/1) Apply this hunk to index and worktree [y,n,q,a,d,e,p,?]? \n
> status -s\n
M  f\n

#### clean -i removes what is left after filtering and choosing
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
touch a.o b.o c.txt d.txt; printf '%s\n' f '*.txt' '' s 2 '' c | git clean -i > /dev/null; ls
## status: 0
## stdout:
a.o
c.txt
d.txt

#### add -i stages and unstages the chosen paths
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
save() { echo "$2" >> "$1"; git add "$1"; git commit -qm "$2"; }
save a one; save b one; echo two | tee -a a >> b; touch c; printf '%s\n' u 1-2 '' r b '' a c '' q | git add -i > /dev/null; t status -s
## status: 0
## stdout:
> status -s
M  a
 M b
A  c

#### stash -p puts aside the chosen hunks
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
seq 20 > a; git add a; git commit -qm one; sed -i '1s/$/x/; 20s/$/y/' a; printf 'y\nn\n' | git stash -qp > /dev/null; t diff -U0; t stash show -p -U0
## status: 0
## stdout:
> diff -U0
diff --git a/a b/a
index 0ff3bbb..1dfff85 100644
--- a/a
+++ b/a
@@ -20 +20 @@
-20
+20y
> stash show -p -U0
diff --git a/a b/a
index 0ff3bbb..465e379 100644
--- a/a
+++ b/a
@@ -1 +1 @@
-1
+1x
