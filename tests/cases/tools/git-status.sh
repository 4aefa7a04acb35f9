# Recorded from git 2.47.

#### before the first commit
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
t status; t status -sb; echo a >a; mkdir -p d/e empty; echo b >d/e/b
t status; t status -s -uall; t status -uno
git add a; t status; t status -uno; t status --porcelain=v2 -b
## status: 0
## stdout:
> status
On branch main

No commits yet

nothing to commit (create/copy files and use "git add" to track)
> status -sb
## No commits yet on main
> status
On branch main

No commits yet

Untracked files:
  (use "git add <file>..." to include in what will be committed)
	a
	d/

nothing added to commit but untracked files present (use "git add" to track)
> status -s -uall
?? a
?? d/e/b
> status -uno
On branch main

No commits yet

nothing to commit (create/copy files and use "git add" to track)
> status
On branch main

No commits yet

Changes to be committed:
  (use "git rm --cached <file>..." to unstage)
	new file:   a

Untracked files:
  (use "git add <file>..." to include in what will be committed)
	d/

> status -uno
On branch main

No commits yet

Changes to be committed:
  (use "git rm --cached <file>..." to unstage)
	new file:   a

Untracked files not listed (use -u option to show untracked files)
> status --porcelain=v2 -b
# branch.oid (initial)
# branch.head main
1 A. N... 000000 100644 100644 0000000000000000000000000000000000000000 78981922613b2afb6025042ff6bd878ac1994e85 a
? d/

#### every kind of change
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
seq 30 >long; for f in edit both gone staged-gone kind mode; do echo $f >$f; done; git add .; git commit -qm one
t status; t status -uno
git mv long moved; echo 31 >>moved; echo x >>edit; echo x >>both; git add both; echo y >>both
rm gone kind; git rm -q staged-gone; ln -s edit kind; chmod +x mode; echo n >new; echo i >intent; git add -N intent
t status; t status -s; t status --porcelain=v2 --branch; t status -s --no-renames; git status -z | tr '\0' '|'; echo
t -c advice.statusHints=false status; t status -s edit 'm*'
## status: 0
## stdout:
> status
On branch main
nothing to commit, working tree clean
> status -uno
On branch main
nothing to commit (use -u to show untracked files)
> status
On branch main
Changes to be committed:
  (use "git restore --staged <file>..." to unstage)
	modified:   both
	renamed:    long -> moved
	deleted:    staged-gone

Changes not staged for commit:
  (use "git add/rm <file>..." to update what will be committed)
  (use "git restore <file>..." to discard changes in working directory)
	modified:   both
	modified:   edit
	deleted:    gone
	new file:   intent
	typechange: kind
	modified:   mode
	modified:   moved

Untracked files:
  (use "git add <file>..." to include in what will be committed)
	new

> status -s
MM both
 M edit
 D gone
 A intent
 T kind
 M mode
RM long -> moved
D  staged-gone
?? new
> status --porcelain=v2 --branch
# branch.oid 125ca1927e861d815c16e9f7df75ee65ace4e2f2
# branch.head main
1 MM N... 100644 100644 100644 49f33a8c6e8bb31f5d7c68f9c298cac55ec7cd85 77d09168fdb4f77201b820c138ced9f8364d2210 both
1 .M N... 100644 100644 100644 366226fb970ac0caa9d3f55967ab01334a548f60 366226fb970ac0caa9d3f55967ab01334a548f60 edit
1 .D N... 100644 100644 000000 286c5f5776916d7d7d5849988ca9d83e722cf9c2 286c5f5776916d7d7d5849988ca9d83e722cf9c2 gone
1 .A N... 000000 000000 100644 0000000000000000000000000000000000000000 0000000000000000000000000000000000000000 intent
1 .T N... 100644 100644 120000 996e2c993f944a45e0fd73527708df7e30514905 996e2c993f944a45e0fd73527708df7e30514905 kind
1 .M N... 100644 100644 100755 17ab372f5817e5ceecb842d90a63f2057b7860b7 17ab372f5817e5ceecb842d90a63f2057b7860b7 mode
2 RM N... 100644 100644 100644 e8823e1766638e70fd9e260913a383f8fe68a237 e8823e1766638e70fd9e260913a383f8fe68a237 R100 moved	long
1 D. N... 100644 000000 000000 8b8efe2a915fcb4a549b7e090e2ef5d0064ecebd 0000000000000000000000000000000000000000 staged-gone
? new
> status -s --no-renames
MM both
 M edit
 D gone
 A intent
 T kind
D  long
 M mode
AM moved
D  staged-gone
?? new
MM both| M edit| D gone| A intent| T kind| M mode|RM moved|long|D  staged-gone|?? new|
> -c advice.statusHints=false status
On branch main
Changes to be committed:
	modified:   both
	renamed:    long -> moved
	deleted:    staged-gone

Changes not staged for commit:
	modified:   both
	modified:   edit
	deleted:    gone
	new file:   intent
	typechange: kind
	modified:   mode
	modified:   moved

Untracked files:
	new

> status -s edit m*
 M edit
 M mode
AM moved

#### paths are relative to the directory, except in porcelain
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir -p a/b c; touch a/b/x a/y c/z top; git add .; git commit -qm one; echo 1 | tee a/b/x a/y c/z top >/dev/null
mkdir a/new; touch a/new/f; cd a
t status; t status -s .; t status --porcelain; t status --porcelain=2; cd new; t status -s; t status -s :/c ':!f'
## status: 0
## stdout:
> status
On branch main
Changes not staged for commit:
  (use "git add <file>..." to update what will be committed)
  (use "git restore <file>..." to discard changes in working directory)
	modified:   b/x
	modified:   y
	modified:   ../c/z
	modified:   ../top

Untracked files:
  (use "git add <file>..." to include in what will be committed)
	new/

no changes added to commit (use "git add" and/or "git commit -a")
> status -s .
 M b/x
 M y
?? new/
> status --porcelain
 M a/b/x
 M a/y
 M c/z
 M top
?? a/new/
> status --porcelain=2
1 .M N... 100644 100644 100644 e69de29bb2d1d6434b8b29ae775ad8c2e48c5391 e69de29bb2d1d6434b8b29ae775ad8c2e48c5391 b/x
1 .M N... 100644 100644 100644 e69de29bb2d1d6434b8b29ae775ad8c2e48c5391 e69de29bb2d1d6434b8b29ae775ad8c2e48c5391 y
1 .M N... 100644 100644 100644 e69de29bb2d1d6434b8b29ae775ad8c2e48c5391 e69de29bb2d1d6434b8b29ae775ad8c2e48c5391 ../c/z
1 .M N... 100644 100644 100644 e69de29bb2d1d6434b8b29ae775ad8c2e48c5391 e69de29bb2d1d6434b8b29ae775ad8c2e48c5391 ../top
? new/
> status -s
 M ../b/x
 M ../y
 M ../../c/z
 M ../../top
?? ./
> status -s :/c :!f
 M ../../c/z

#### odd names are quoted
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
touch 'a b' $'tab\t' 'é' 'q"' 'back\slash' ./-dash; t status -s; git add .; t status; t -c core.quotePath=off status -s
git commit -qm one; echo x >'a b'; git commit -qam two; git mv 'a b' 'c d'; t status -s; t status --porcelain=v2
## status: 0
## stdout:
> status -s
?? -dash
?? "a b"
?? "back\\slash"
?? "q\""
?? "tab\t"
?? "\303\251"
> status
On branch main

No commits yet

Changes to be committed:
  (use "git rm --cached <file>..." to unstage)
	new file:   -dash
	new file:   a b
	new file:   "back\\slash"
	new file:   "q\""
	new file:   "tab\t"
	new file:   "\303\251"

> -c core.quotePath=off status -s
A  -dash
A  "a b"
A  "back\\slash"
A  "q\""
A  "tab\t"
A  é
> status -s
R  "a b" -> "c d"
> status --porcelain=v2
2 R. N... 100644 100644 100644 587be6b4c3f93f93c489c0111bba5596147a26cb 587be6b4c3f93f93c489c0111bba5596147a26cb R100 c d	a b

#### ignored files
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
printf '*.o\n/build/\n!keep.o\nlogs/*\n!logs/keep\n' >.gitignore; mkdir -p build/x logs objs mixed/sub src
touch a.o keep.o build/x/y logs/{a,keep} objs/{a,b}.o mixed/{a.o,b.c,sub/c.o} src/{m.c,m.o,secret}; echo secret >>.git/info/exclude
git add src; t status -s; t status -s --ignored; t status -s --ignored=matching; t status -s --ignored -uall; t status --ignored
t status -s '*.c'; t status -s mixed/b.c; t status -s --ignored build/x/y; t status -s mixed/
## status: 0
## stdout:
> status -s
A  src/m.c
?? .gitignore
?? keep.o
?? logs/
?? mixed/
> status -s --ignored
A  src/m.c
?? .gitignore
?? keep.o
?? logs/
?? mixed/
!! a.o
!! build/
!! logs/a
!! mixed/a.o
!! mixed/sub/
!! objs/
!! src/m.o
!! src/secret
> status -s --ignored=matching
A  src/m.c
?? .gitignore
?? keep.o
?? logs/
?? mixed/
!! a.o
!! build/
!! logs/a
!! mixed/a.o
!! mixed/sub/c.o
!! objs/a.o
!! objs/b.o
!! src/m.o
!! src/secret
> status -s --ignored -uall
A  src/m.c
?? .gitignore
?? keep.o
?? logs/keep
?? mixed/b.c
!! a.o
!! build/x/y
!! logs/a
!! mixed/a.o
!! mixed/sub/c.o
!! objs/a.o
!! objs/b.o
!! src/m.o
!! src/secret
> status --ignored
On branch main

No commits yet

Changes to be committed:
  (use "git rm --cached <file>..." to unstage)
	new file:   src/m.c

Untracked files:
  (use "git add <file>..." to include in what will be committed)
	.gitignore
	keep.o
	logs/
	mixed/

Ignored files:
  (use "git add -f <file>..." to include in what will be committed)
	a.o
	build/
	logs/a
	mixed/a.o
	mixed/sub/
	objs/
	src/m.o
	src/secret

> status -s *.c
A  src/m.c
?? mixed/b.c
> status -s mixed/b.c
?? mixed/b.c
> status -s --ignored build/x/y
!! build/
> status -s mixed/
?? mixed/

#### a change that keeps the size and comes at once is seen
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
for i in 1 2 3 4 5; do echo $i >f; git add f; echo x >f; touch other; git add other; git status -s f; done
git commit -qam one; touch f; t status -s; touch -r f other; echo y >f; touch -r other f; t status -s
## status: 0
## stdout:
AM f
AM f
AM f
AM f
AM f
> status -s
> status -s
 M f

#### a file that became a directory, and a directory that became a link
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d real; echo 1 | tee f d/x real/x >/dev/null; git add .; git commit -qm one
rm -r f d; mkdir f; touch f/inner; ln -s real d; t status -s; t status -s -uall; t add -Av; t status -s
## status: 0
## stdout:
> status -s
 D d/x
 D f
?? d
> status -s -uall
 D d/x
 D f
?? d
?? f/inner
> add -Av
remove 'd/x'
remove 'f'
add 'd'
add 'f/inner'
> status -s
A  d
D  d/x
D  f
A  f/inner

#### ahead of, behind and apart from the upstream
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
git remote add origin /nowhere; git update-ref refs/remotes/origin/main HEAD; t branch -u origin/main
show() { t status; t status -sb; t status --porcelain=2 -b; }
show; git commit -q --allow-empty -m three; show; git reset -q --hard HEAD~2; show
git commit -q --allow-empty -m other; show; git update-ref -d refs/remotes/origin/main; show
## status: 0
## stdout:
> branch -u origin/main
branch 'main' set up to track 'origin/main'.
> status
On branch main
Your branch is up to date with 'origin/main'.

nothing to commit, working tree clean
> status -sb
## main...origin/main
> status --porcelain=2 -b
# branch.oid 9bcd8234e5cf4d49e1fd182feaff1397585b008d
# branch.head main
# branch.upstream origin/main
# branch.ab +0 -0
> status
On branch main
Your branch is ahead of 'origin/main' by 1 commit.
  (use "git push" to publish your local commits)

nothing to commit, working tree clean
> status -sb
## main...origin/main [ahead 1]
> status --porcelain=2 -b
# branch.oid 9a358212fc95fc9cb9cb0fb6b69084c3ef274571
# branch.head main
# branch.upstream origin/main
# branch.ab +1 -0
> status
On branch main
Your branch is behind 'origin/main' by 1 commit, and can be fast-forwarded.
  (use "git pull" to update your local branch)

nothing to commit, working tree clean
> status -sb
## main...origin/main [behind 1]
> status --porcelain=2 -b
# branch.oid d721a86d2fe4e501e4e38fc99f22affe565507a3
# branch.head main
# branch.upstream origin/main
# branch.ab +0 -1
> status
On branch main
Your branch and 'origin/main' have diverged,
and have 1 and 1 different commits each, respectively.
  (use "git pull" if you want to integrate the remote branch with yours)

nothing to commit, working tree clean
> status -sb
## main...origin/main [ahead 1, behind 1]
> status --porcelain=2 -b
# branch.oid 09e56ec89dd5924c0232e4f85135f9f45ae3f555
# branch.head main
# branch.upstream origin/main
# branch.ab +1 -1
> status
On branch main
Your branch is based on 'origin/main', but the upstream is gone.
  (use "git branch --unset-upstream" to fixup)

nothing to commit, working tree clean
> status -sb
## main...origin/main [gone]
> status --porcelain=2 -b
# branch.oid 09e56ec89dd5924c0232e4f85135f9f45ae3f555
# branch.head main
# branch.upstream origin/main

#### commits of the same second are counted rightly
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
for i in 1 2 3 4 5 6; do git commit -q --allow-empty -m $i; done; git branch base; git branch -qu base
for back in 1 2 4; do git reset -q --hard base~$back; t status -sb; git commit -q --allow-empty -m x; t status -sb; done
## status: 0
## stdout:
> status -sb
## main...base [behind 1]
> status -sb
## main...base [ahead 1, behind 1]
> status -sb
## main...base [behind 2]
> status -sb
## main...base [ahead 1, behind 2]
> status -sb
## main...base [behind 4]
> status -sb
## main...base [ahead 1, behind 4]

#### detached
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
git tag v1 HEAD~; git checkout -q v1; t status; t status -sb; git commit -q --allow-empty -m more; t status
git checkout -q --detach main; t status; t branch
## status: 0
## stdout:
> status
HEAD detached at v1
nothing to commit, working tree clean
> status -sb
## HEAD (no branch)
> status
HEAD detached from v1
nothing to commit, working tree clean
> status
HEAD detached at refs/heads/main
nothing to commit, working tree clean
> branch
* (HEAD detached at refs/heads/main)
  main

#### a repository within another
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
git init -qb main inner; t status -s; t add inner; git -C inner commit -q --allow-empty -m one
t add --no-warn-embedded-repo inner; t commit -m inner; touch inner/new; t status; t status -s
git -C inner add new; t status -s; t status --porcelain=2; git -C inner commit -qm two; t status; t status -s --ignore-submodules
## status: 0
## stdout:
> status -s
?? inner/
> add inner
error: 'inner/' does not have a commit checked out
fatal: adding files failed
[128]
> add --no-warn-embedded-repo inner
> commit -m inner
[main 0c154de] inner
 1 file changed, 1 insertion(+)
 create mode 160000 inner
> status
On branch main
Changes not staged for commit:
  (use "git add <file>..." to update what will be committed)
  (use "git restore <file>..." to discard changes in working directory)
  (commit or discard the untracked or modified content in submodules)
	modified:   inner (untracked content)

no changes added to commit (use "git add" and/or "git commit -a")
> status -s
 ? inner
> status -s
 m inner
> status --porcelain=2
1 .M S.M. 160000 160000 160000 e458c45c8e613ff7298021e7ad90571dd49ad27b e458c45c8e613ff7298021e7ad90571dd49ad27b inner
> status
On branch main
Changes not staged for commit:
  (use "git add <file>..." to update what will be committed)
  (use "git restore <file>..." to discard changes in working directory)
	modified:   inner (new commits)

no changes added to commit (use "git add" and/or "git commit -a")
> status -s --ignore-submodules

#### verbose and coloured
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
echo x >>a; git add a; echo y >>a; touch new; t status -v; t status -vv; git -c color.ui=always status | cat -v
git -c color.status=always status -sb | cat -v
## status: 0
## stdout:
> status -v
On branch main
Changes to be committed:
  (use "git restore --staged <file>..." to unstage)
	modified:   a

Changes not staged for commit:
  (use "git add <file>..." to update what will be committed)
  (use "git restore <file>..." to discard changes in working directory)
	modified:   a

Untracked files:
  (use "git add <file>..." to include in what will be committed)
	new

diff --git a/a b/a
index f00c965..e7d512f 100644
--- a/a
+++ b/a
@@ -8,3 +8,4 @@
 8
 9
 10
+x
> status -vv
On branch main
Changes to be committed:
  (use "git restore --staged <file>..." to unstage)
	modified:   a

Changes not staged for commit:
  (use "git add <file>..." to update what will be committed)
  (use "git restore <file>..." to discard changes in working directory)
	modified:   a

Untracked files:
  (use "git add <file>..." to include in what will be committed)
	new

Changes to be committed:
diff --git c/a i/a
index f00c965..e7d512f 100644
--- c/a
+++ i/a
@@ -8,3 +8,4 @@
 8
 9
 10
+x
--------------------------------------------------
Changes not staged for commit:
diff --git i/a w/a
index e7d512f..b2de399 100644
--- i/a
+++ w/a
@@ -9,3 +9,4 @@
 9
 10
 x
+y
On branch main
Changes to be committed:
  (use "git restore --staged <file>..." to unstage)
	^[[32mmodified:   a^[[m

Changes not staged for commit:
  (use "git add <file>..." to update what will be committed)
  (use "git restore <file>..." to discard changes in working directory)
	^[[31mmodified:   a^[[m

Untracked files:
  (use "git add <file>..." to include in what will be committed)
	^[[31mnew^[[m

## ^[[32mmain^[[m
^[[32mM^[[m^[[31mM^[[m a
^[[31m??^[[m new

#### the syntax of ignore rules
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
printf '\xef\xbb\xbffirst\r\ntrail  \nesc\\ \n\\#h\n**/deep/x\na/**/z\n/root\n*.[oa]\nd/\n!d/keep\n*.log\n$x\n\\!b\nq?\nfoo/**\n!foo/keep\n' >.gitignore
mkdir -p s/deep a/b/c d s/root foo s/d2; echo '!*.log' >s/.gitignore; echo '*' >s/d2/.gitignore
touch first trail 'esc ' '#h' s/deep/x a/b/c/z a/z root s/root/f m.o d/keep x.log s/x.log '$x' '!b' qq foo/{keep,no} s/d2/f; mkfifo pipe; ln -s d dl
t status -s --ignored -uall; t status -s --ignored
t check-ignore -v first trail 'esc ' '#h' s/deep/x a/z root m.o d/keep s/x.log '$x' '!b' foo/keep
t add pipe; t add -A; t add s/d2; t add foo
## status: 0
## stdout-escaped:
> status -s --ignored -uall\n
?? .gitignore\n
?? dl\n
?? foo/keep\n
?? s/.gitignore\n
?? s/root/f\n
?? s/x.log\n
!! !b\n
!! #h\n
!! $x\n
!! a/b/c/z\n
!! a/z\n
!! d/keep\n
!! "esc "\n
!! first\n
!! foo/no\n
!! m.o\n
!! qq\n
!! root\n
!! s/d2/.gitignore\n
!! s/d2/f\n
!! s/deep/x\n
!! trail\n
!! x.log\n
> status -s --ignored\n
?? .gitignore\n
?? dl\n
?? foo/\n
?? s/\n
!! !b\n
!! #h\n
!! $x\n
!! a/\n
!! d/\n
!! "esc "\n
!! first\n
!! foo/no\n
!! m.o\n
!! qq\n
!! root\n
!! s/d2/\n
!! s/deep/\n
!! trail\n
!! x.log\n
> check-ignore -v first trail esc  #h s/deep/x a/z root m.o d/keep s/x.log $x !b foo/keep\n
.gitignore:1:first\tfirst\n
.gitignore:2:trail\ttrail\n
.gitignore:3:esc\\ \tesc \n
.gitignore:4:\\#h\t#h\n
.gitignore:5:**/deep/x\ts/deep/x\n
.gitignore:6:a/**/z\ta/z\n
.gitignore:7:/root\troot\n
.gitignore:8:*.[oa]\tm.o\n
.gitignore:9:d/\td/keep\n
s/.gitignore:1:!*.log\ts/x.log\n
.gitignore:12:$x\t$x\n
.gitignore:13:\\!b\t!b\n
.gitignore:16:!foo/keep\tfoo/keep\n
> add pipe\n
> add -A\n
> add s/d2\n
> add foo\n

#### staged changes are found beside directories that have none
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir -p a/b a-b c; echo 1 | tee a/b/f a/f a-b/f a.txt c/f > z; git add .; git commit -qm one; t status -s
echo 2 | tee a/f a.txt > c/new; git add a/f a.txt; git add -N c/new; git rm -q z; t status -s
## status: 0
## stdout:
> status -s
> status -s
M  a.txt
M  a/f
 A c/new
D  z
