# Recorded from git 2.47.

#### init
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
t init; t init; cat .git/HEAD .git/config; t init -b dev a/b; t init --bare -q c.git; cat a/b/.git/HEAD c.git/config; t -C c.git status
t init -b 'a b' bad; git config --global init.defaultBranch trunk; git init -q d; cat d/.git/HEAD
## status: 0
## stdout:
> init
hint: Using 'master' as the name for the initial branch. This default branch name
hint: is subject to change. To configure the initial branch name to use in all
hint: of your new repositories, which will suppress this warning, call:
hint:
hint: 	git config --global init.defaultBranch <name>
hint:
hint: Names commonly chosen instead of 'master' are 'main', 'trunk' and
hint: 'development'. The just-created branch can be renamed via this command:
hint:
hint: 	git branch -m <name>
Initialized empty Git repository in /workspace/.git/
> init
Reinitialized existing Git repository in /workspace/.git/
ref: refs/heads/master
[core]
	repositoryformatversion = 0
	filemode = true
	bare = false
	logallrefupdates = true
> init -b dev a/b
Initialized empty Git repository in /workspace/a/b/.git/
> init --bare -q c.git
ref: refs/heads/dev
[core]
	repositoryformatversion = 0
	filemode = true
	bare = true
> -C c.git status
fatal: this operation must be run in a work tree
[128]
> init -b a b bad
fatal: invalid initial branch name: 'a b'
[128]
ref: refs/heads/trunk

#### outside a repository
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_DISCOVERY_ACROSS_FILESYSTEM=1
t status; t config a.b c; t config --local a.b; t config --global a.b c; t config a.b; t -C nowhere status; echo x | t hash-object --stdin
## status: 0
## stdout:
> status
fatal: not a git repository (or any of the parent directories): .git
[128]
> config a.b c
fatal: not in a git directory
[128]
> config --local a.b
fatal: --local can only be used inside a git repository
[128]
> config --global a.b c
> config a.b
c
> -C nowhere status
fatal: cannot change to 'nowhere': No such file or directory
[128]
> hash-object --stdin
587be6b4c3f93f93c489c0111bba5596147a26cb

#### setting keeps the rest of the file
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
printf '# top\n[a] x = 1 ; note\n[B "Sub"]\n\tflag\n\tlong = one \\\n two\n[a]\n\ty = " q;\\t"' >>.git/config
t config a.x 2; t config a.z ' sp#ace'; t config b.Sub.new $'l1\nl2"\\'; t config 'c.we"ird.k' v; t config --add a.x 3; t config a.x 4
t config -l --local; t config --unset a.x; t config --unset a.x 2; t config --unset 'c.we"ird.k'; t config --unset no.such
t config --rename-section B.Sub d.e; t config --remove-section none; cat .git/config; t config --remove-section d.e; cat .git/config
## status: 0
## stdout-escaped:
> config a.x 2\n
> config a.z  sp#ace\n
> config b.Sub.new l1\n
l2"\\\n
> config c.we"ird.k v\n
> config --add a.x 3\n
> config a.x 4\n
warning: a.x has multiple values\n
error: cannot overwrite multiple values with a single value\n
       Use a regexp, --add or --replace-all to change a.x.\n
[5]\n
> config -l --local\n
core.repositoryformatversion=0\n
core.filemode=true\n
core.bare=false\n
core.logallrefupdates=true\n
a.x=2\n
b.Sub.flag\n
b.Sub.long=one  two\n
b.Sub.new=l1\n
l2"\\\n
a.y= q;\t\n
a.z= sp#ace\n
a.x=3\n
c.we"ird.k=v\n
> config --unset a.x\n
warning: a.x has multiple values\n
[5]\n
> config --unset a.x 2\n
> config --unset c.we"ird.k\n
> config --unset no.such\n
[5]\n
> config --rename-section B.Sub d.e\n
> config --remove-section none\n
fatal: no such section: none\n
[128]\n
[core]\n
\trepositoryformatversion = 0\n
\tfilemode = true\n
\tbare = false\n
\tlogallrefupdates = true\n
\x23 top\n
[a]\n
[d "e"]\n
\tflag\n
\tlong = one \\\n
 two\n
\tnew = l1\\nl2\\"\\\\\n
[a]\n
\ty = " q;\\t"\n
\tz = " sp#ace"\n
\tx = 3\n
> config --remove-section d.e\n
[core]\n
\trepositoryformatversion = 0\n
\tfilemode = true\n
\tbare = false\n
\tlogallrefupdates = true\n
\x23 top\n
[a]\n
[a]\n
\ty = " q;\\t"\n
\tz = " sp#ace"\n
\tx = 3\n

#### reading
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
git config --global a.k global; git config a.k local; git config a.n 2k; git config a.b yes; git config a.p '~/x'
t config a.k; t config --get-all a.k; t -c a.k=cli config --show-scope --get-all a.k; t config --show-origin a.n; t config no.such; t config nodot; t config a.1
t config --int a.n; t config --type=bool a.b; t config --bool a.p; t config --path a.p; t config --default d no.such; t config --get-regexp '^a\.[kn]'
t config get a.k; t config set a.k new; t config get --all a.k; t config unset a.k; t config list --global; t config -f file x.y z; cat file
printf '[include]\npath = ../file\n[includeIf "onbranch:main"]\npath = more\n' >>.git/config; printf '[x]y=w' >.git/more; t config --get-all x.y
echo '[broken' >>file; git status 2>&1 | cut -d' ' -f1-5
## status: 0
## stdout:
> config a.k
local
> config --get-all a.k
global
local
> -c a.k=cli config --show-scope --get-all a.k
global	global
local	local
command	cli
> config --show-origin a.n
file:.git/config	2k
> config no.such
[1]
> config nodot
error: key does not contain a section: nodot
[1]
> config a.1
error: invalid key: a.1
[1]
> config --int a.n
2048
> config --type=bool a.b
true
> config --bool a.p
fatal: bad boolean config value '~/x' for 'a.p'
[128]
> config --path a.p
/home/user/x
> config --default d no.such
d
> config --get-regexp ^a\.[kn]
a.k global
a.k local
a.n 2k
> config get a.k
local
> config set a.k new
> config get --all a.k
global
new
> config unset a.k
> config list --global
a.k=global
> config -f file x.y z
[x]
	y = z
> config --get-all x.y
z
w
fatal: bad config line 3

#### aliases and global options
exec 3>&2 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
git config alias.s 'status -s'; git config alias.hi '!echo "$GIT_PREFIX" hi'; git config alias.loop loop2; git config alias.loop2 loop; touch d/new
t s; t -C d s; t -C d hi 'a b'; git loop 2>&3 || echo $?; cd /; t --git-dir "$OLDPWD/.git" --work-tree "$OLDPWD" --no-pager s
## status: 0
## stdout:
> s
?? d/new
> -C d s
?? new
> -C d hi a b
d/ hi a b
128
> --git-dir /workspace/.git --work-tree /workspace --no-pager s
?? d/new
## stderr:
fatal: alias loop detected: expansion of 'loop' does not terminate:
  loop <==
  loop2 ==>

#### ls-files
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
echo '*.o' >.gitignore; mkdir -p new empty; touch x.o new/f d/é; rm b; echo x >>a
t ls-files; t ls-files -s --abbrev; t ls-files -m; t ls-files -dt; t ls-files -o; t ls-files -o --exclude-standard --directory; t ls-files -oi --exclude-standard
t ls-files -co -x 'n*' --exclude-standard; t ls-files --error-unmatch a nothing; t ls-files --format='%(objectsize) %(path)'; t ls-files ':(glob)*' ':(icase)D/C'
cd d; t ls-files; t ls-files --full-name; t ls-files ..; git ls-files -oz | tr '\0' '\n'
## status: 0
## stdout:
> ls-files
a
b
d/c
> ls-files -s --abbrev
100644 f00c965 0	a
100644 6178079 0	b
100644 f2ad6c7 0	d/c
> ls-files -m
a
b
> ls-files -dt
R b
> ls-files -o
.gitignore
"d/\303\251"
new/f
x.o
> ls-files -o --exclude-standard --directory
.gitignore
"d/\303\251"
empty/
new/
> ls-files -oi --exclude-standard
x.o
> ls-files -co -x n* --exclude-standard
.gitignore
"d/\303\251"
a
b
d/c
> ls-files --error-unmatch a nothing
error: pathspec 'nothing' did not match any file(s) known to git
Did you forget to 'git add'?
a
[1]
> ls-files --format=%(objectsize) %(path)
21 a
2 b
2 d/c
> ls-files :(glob)* :(icase)D/C
a
b
d/c
> ls-files
c
> ls-files --full-name
d/c
> ls-files ..
../a
../b
c
é

#### check-ignore and hash-object
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
printf '*.o\n!keep.o\nbuild/\na\n' >.gitignore; t check-ignore x.o keep.o a build/ build/x; t check-ignore -vn x.o keep.o b build/x; t check-ignore -q b; t check-ignore --no-index a
t hash-object a b; t hash-object -t tree /dev/null; t hash-object nothing; echo x | t hash-object -w --stdin
## status: 0
## stdout:
> check-ignore x.o keep.o a build/ build/x
x.o
build/
build/x
> check-ignore -vn x.o keep.o b build/x
.gitignore:1:*.o	x.o
.gitignore:2:!keep.o	keep.o
::	b
.gitignore:3:build/	build/x
> check-ignore -q b
[1]
> check-ignore --no-index a
a
> hash-object a b
f00c965d8307308469e537302baa73048488f162
61780798228d17af2d34fce4cfbdf35556832472
> hash-object -t tree /dev/null
4b825dc642cb6eb9a060e54bf8d69288fbee4904
> hash-object nothing
fatal: could not open 'nothing' for reading: No such file or directory
[128]
> hash-object -w --stdin
587be6b4c3f93f93c489c0111bba5596147a26cb

#### pathspecs
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir -p a/b 'x[1]' src; touch a/b/c.rs a/d.rs 'x[1]/f' x1 '*' src/A.TXT top.rs; git add .
for p in '*.rs' 'a/*.rs' ':(glob)a/*.rs' ':(glob)**/*.rs' 'x[1]' 'x[1]/' '*' '\*' ':(literal)*' 'a/*' \
  'a*' '*/b' '*/b/' ':(icase)*.txt' ':^a' ':(exclude)*.rs' a//b ./a/../src a/b/c.rs/ : :/ '**/c.rs' 'a/**' ':(glob)a/*' ':(bad)x'; do
  t ls-files "$p"
done
cd a; t ls-files ':!b'; t ls-files '../*.rs'; t ls-files ':/*.rs'; t rm --cached '*'; t rm --cached -n ../src/
## status: 0
## stdout:
> ls-files *.rs
a/b/c.rs
a/d.rs
top.rs
> ls-files a/*.rs
a/b/c.rs
a/d.rs
> ls-files :(glob)a/*.rs
a/d.rs
> ls-files :(glob)**/*.rs
a/b/c.rs
a/d.rs
top.rs
> ls-files x[1]
x1
x[1]/f
> ls-files x[1]/
x[1]/f
> ls-files *
*
a/b/c.rs
a/d.rs
src/A.TXT
top.rs
x1
x[1]/f
> ls-files \*
*
> ls-files :(literal)*
*
> ls-files a/*
a/b/c.rs
a/d.rs
> ls-files a*
a/b/c.rs
a/d.rs
> ls-files */b
> ls-files */b/
> ls-files :(icase)*.txt
src/A.TXT
> ls-files :^a
*
src/A.TXT
top.rs
x1
x[1]/f
> ls-files :(exclude)*.rs
*
src/A.TXT
x1
x[1]/f
> ls-files a//b
a/b/c.rs
> ls-files ./a/../src
src/A.TXT
> ls-files a/b/c.rs/
> ls-files :
*
a/b/c.rs
a/d.rs
src/A.TXT
top.rs
x1
x[1]/f
> ls-files :/
*
a/b/c.rs
a/d.rs
src/A.TXT
top.rs
x1
x[1]/f
> ls-files **/c.rs
a/b/c.rs
> ls-files a/**
a/b/c.rs
a/d.rs
> ls-files :(glob)a/*
a/d.rs
> ls-files :(bad)x
fatal: Invalid pathspec magic 'bad' in ':(bad)x'
[128]
> ls-files :!b
d.rs
> ls-files ../*.rs
b/c.rs
d.rs
../top.rs
> ls-files :/*.rs
b/c.rs
d.rs
../top.rs
> rm --cached *
rm 'a/b/c.rs'
rm 'a/d.rs'
> rm --cached -n ../src/
fatal: not removing '../src/' recursively without -r
[128]
