# Recorded from git 2.47.

#### files, directories and patterns
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir -p d/e; touch a.c b.h d/c.c d/e/f.c; t add; t add -n .; t add -v '*.c' ':!d/e'; cd d; t add -v e ../b.h; t ls-files -s :/
t add nothing; t add 'no*'; t add ../..; t add ''; mkdir empty; t add empty
## status: 0
## stdout-escaped:
> add\n
Nothing specified, nothing added.\n
hint: Maybe you wanted to say 'git add .'?\n
hint: Disable this message with "git config advice.addEmptyPathspec false"\n
> add -n .\n
add 'a.c'\n
add 'b.h'\n
add 'd/c.c'\n
add 'd/e/f.c'\n
> add -v *.c :!d/e\n
add 'a.c'\n
add 'd/c.c'\n
> add -v e ../b.h\n
add 'b.h'\n
add 'd/e/f.c'\n
> ls-files -s :/\n
100644 e69de29bb2d1d6434b8b29ae775ad8c2e48c5391 0\t../a.c\n
100644 e69de29bb2d1d6434b8b29ae775ad8c2e48c5391 0\t../b.h\n
100644 e69de29bb2d1d6434b8b29ae775ad8c2e48c5391 0\tc.c\n
100644 e69de29bb2d1d6434b8b29ae775ad8c2e48c5391 0\te/f.c\n
> add nothing\n
fatal: pathspec 'nothing' did not match any files\n
[128]\n
> add no*\n
fatal: pathspec 'no*' did not match any files\n
[128]\n
> add ../..\n
fatal: ../..: '../..' is outside repository at '/workspace'\n
[128]\n
> add \n
fatal: empty string is not a valid pathspec. please use . instead if you meant to match all paths\n
[128]\n
> add empty\n

#### updates and removals
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
echo x >>a; rm b; touch new; t add -nu; t add -nA; t add -n --no-all .; t add -u new; cd d; t add -uv; t status -s; t add -v ..
## status: 0
## stdout:
> add -nu
add 'a'
remove 'b'
> add -nA
add 'a'
remove 'b'
add 'new'
> add -n --no-all .
add 'a'
add 'new'
> add -u new
error: pathspec 'new' did not match any file(s) known to git
[128]
> add -uv
add 'a'
remove 'b'
> status -s
M  ../a
D  ../b
?? ../new
> add -v ..
add 'new'

#### ignored files need force
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
printf '*.o\nbuild\nd\n' >.gitignore; mkdir build; touch x.o build/y new; echo x >>d/c
t add x.o new build/y; t add d/c; t add '*.o'; t status -s; t add -f x.o build; t status -s
## status: 0
## stdout:
> add x.o new build/y
The following paths are ignored by one of your .gitignore files:
build
x.o
hint: Use -f if you really want to add them.
hint: Disable this message with "git config advice.addIgnoredFile false"
[1]
> add d/c
The following paths are ignored by one of your .gitignore files:
d
hint: Use -f if you really want to add them.
hint: Disable this message with "git config advice.addIgnoredFile false"
[1]
> add *.o
fatal: pathspec '*.o' did not match any files
[128]
> status -s
M  d/c
A  new
?? .gitignore
> add -f x.o build
> status -s
A  build/y
M  d/c
A  new
A  x.o
?? .gitignore

#### modes, links and intentions
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
echo 1 | tee run plain later >/dev/null; chmod +x run; ln -s run link; t add run link; t add --chmod=+x plain; t add -N later
t ls-files -s; t commit -m one; t status -s; git config core.fileMode false; t status -s
mkdir real; touch real/f; ln -s real via; t add via/f
## status: 0
## stdout:
> add run link
> add --chmod=+x plain
> add -N later
> ls-files -s
100644 e69de29bb2d1d6434b8b29ae775ad8c2e48c5391 0	later
120000 e5224d533ef27b001224859a9b36696846a7e7fe 0	link
100755 d00491fd7e5bb6fa28c517a0bb32b8b506539d4d 0	plain
100755 d00491fd7e5bb6fa28c517a0bb32b8b506539d4d 0	run
> commit -m one
[main (root-commit) 713e12f] one
 3 files changed, 3 insertions(+)
 create mode 120000 link
 create mode 100755 plain
 create mode 100755 run
> status -s
 A later
 M plain
> status -s
 A later
> add via/f
fatal: pathspec 'via/f' is beyond a symbolic link
[128]

#### line ends are converted as attributes and settings ask
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
printf '*.txt text\n*.bat eol=crlf\n*.bin binary\n*.auto text=auto\n*.id ident\n' >.gitattributes
printf 'a\r\nb\r\n' | tee a.txt a.bat a.bin a.auto plain >/dev/null; printf 'a\nb\r\n' >mixed.bat; printf '\0\r\n' >b.auto; echo '$Id: x $' >v.id
t add .; t ls-files --eol; git commit -qm one; rm a.* v.id mixed.bat; git checkout -q .; t ls-files --eol; cat v.id; t status -s
git config core.autocrlf true; echo lf >lf; printf 'c\r\n' >>plain; t add lf plain; t ls-files --eol lf plain
t add --renormalize plain; t ls-files --eol plain; echo more >>lf; t -c core.safecrlf=true add lf
## status: 0
## stdout:
> add .
warning: in the working copy of 'a.auto', CRLF will be replaced by LF the next time Git touches it
warning: in the working copy of 'a.txt', CRLF will be replaced by LF the next time Git touches it
warning: in the working copy of 'mixed.bat', LF will be replaced by CRLF the next time Git touches it
> ls-files --eol
i/lf    w/lf    attr/                 	.gitattributes
i/lf    w/crlf  attr/text=auto        	a.auto
i/lf    w/crlf  attr/text eol=crlf    	a.bat
i/crlf  w/crlf  attr/-text            	a.bin
i/lf    w/crlf  attr/text             	a.txt
i/-text w/-text attr/text=auto        	b.auto
i/lf    w/mixed attr/text eol=crlf    	mixed.bat
i/crlf  w/crlf  attr/                 	plain
i/lf    w/lf    attr/                 	v.id
> ls-files --eol
i/lf    w/lf    attr/                 	.gitattributes
i/lf    w/lf    attr/text=auto        	a.auto
i/lf    w/crlf  attr/text eol=crlf    	a.bat
i/crlf  w/crlf  attr/-text            	a.bin
i/lf    w/lf    attr/text             	a.txt
i/-text w/-text attr/text=auto        	b.auto
i/lf    w/crlf  attr/text eol=crlf    	mixed.bat
i/crlf  w/crlf  attr/                 	plain
i/lf    w/lf    attr/                 	v.id
$Id: 055c8729cdcc372500a08db659c045e16c4409fb $
> status -s
> add lf plain
warning: in the working copy of 'lf', LF will be replaced by CRLF the next time Git touches it
> ls-files --eol lf plain
i/lf    w/lf    attr/                 	lf
i/crlf  w/crlf  attr/                 	plain
> add --renormalize plain
> ls-files --eol plain
i/lf    w/crlf  attr/                 	plain
> -c core.safecrlf=true add lf
fatal: LF would be replaced by CRLF in lf
[128]

#### filters run
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
echo '*.up filter=up' >.gitattributes; git config filter.up.clean 'tr a-z A-Z'; git config filter.up.smudge 'tr A-Z a-z; echo %f >&2'
echo text >'a b.up'; git add .; git commit -qm one; t ls-files -s; rm ./*.up; t checkout .; cat ./*.up; t status -s
## status: 0
## stdout:
> ls-files -s
100644 4abd520218581d4fc6de6725e18f8c3ae7cb69e5 0	.gitattributes
100644 e8b5482c2bf833615c3c3b5948dc6055e73c55bd 0	a b.up
> checkout .
a b.up
Updated 1 path from the index
text
> status -s

#### paths from a file
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
touch a 'b c' d; printf 'a\n"b c"\n' | t add -v --pathspec-from-file=-; printf 'd\0' | t add -v --pathspec-from-file=- --pathspec-file-nul
## status: 0
## stdout:
> add -v --pathspec-from-file=-
add 'a'
add 'b c'
> add -v --pathspec-from-file=- --pathspec-file-nul
add 'd'

#### a held lock stops it
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
touch new .git/index.lock; git add new 2>&1 | head -1; t status -s; rm .git/index.lock; t add new
## status: 0
## stdout:
fatal: Unable to create '/workspace/.git/index.lock': File exists.
> status -s
?? new
> add new

#### rm keeps what would be lost
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
t rm; t rm nothing; t rm --ignore-unmatch nothing; t rm d; t rm -rn d; echo x >>a; t rm a; git add a; t rm a; echo y >>a
t rm --cached a; echo x | tee -a b d/c >/dev/null; t rm -r .; t rm --cached b; t rm -f a; t rm -rfq d; ls; t status -s
## status: 0
## stdout:
> rm
fatal: No pathspec was given. Which files should I remove?
[128]
> rm nothing
fatal: pathspec 'nothing' did not match any files
[128]
> rm --ignore-unmatch nothing
> rm d
fatal: not removing 'd' recursively without -r
[128]
> rm -rn d
rm 'd/c'
> rm a
error: the following file has local modifications:
    a
(use --cached to keep the file, or -f to force removal)
[1]
> rm a
error: the following file has changes staged in the index:
    a
(use --cached to keep the file, or -f to force removal)
[1]
> rm --cached a
error: the following file has staged content different from both the
file and the HEAD:
    a
(use -f to force removal)
[1]
> rm -r .
error: the following file has staged content different from both the
file and the HEAD:
    a
(use -f to force removal)
error: the following files have local modifications:
    b
    d/c
(use --cached to keep the file, or -f to force removal)
[1]
> rm --cached b
rm 'b'
> rm -f a
rm 'a'
> rm -rfq d
b
> status -s
D  a
D  b
D  d/c
?? b

#### mv
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
t mv a b; t mv nothing x; touch loose; t mv loose x; t mv a no/x; t mv a no/; t mv d d/e; t mv a b x; t mv -n a x
t mv -v a b d; t mv -v d e; cd e; t mv a ..; t mv -f b c; t mv -k nothing c ..; cd ..; t status -s; ls . e
## status: 0
## stdout:
> mv a b
fatal: destination exists, source=a, destination=b
[128]
> mv nothing x
fatal: bad source, source=nothing, destination=x
[128]
> mv loose x
fatal: not under version control, source=loose, destination=x
[128]
> mv a no/x
fatal: renaming 'a' failed: No such file or directory
[128]
> mv a no/
fatal: destination directory does not exist, source=a, destination=no/
[128]
> mv d d/e
fatal: can not move directory into itself, source=d, destination=d/e
[128]
> mv a b x
fatal: destination 'x' is not a directory
[128]
> mv -n a x
Checking rename of 'a' to 'x'
Renaming a to x
> mv -v a b d
Renaming a to d/a
Renaming b to d/b
> mv -v d e
Renaming d to e
Renaming d/a to e/a
Renaming d/b to e/b
Renaming d/c to e/c
> mv a ..
> mv -f b c
> mv -k nothing c ..
> status -s
R  b -> c
D  d/c
?? loose
.:
a
c
e
loose

e:

#### clean
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
printf '*.o\nbuild/\n' >.gitignore; git add .gitignore; mkdir -p new/sub mixed build empty objs; git init -q inner
touch loose x.o d/loose new/sub/f mixed/{f,f.o} build/out objs/y.o
t clean; t clean -n; t clean -nd; t clean -ndx; t clean -ndX; t clean -nX; t clean -n new; t clean -nd -e loose; t clean -ndff
(cd d; t clean -n); t clean -fd; t clean -fdxq; find . -name .git -prune -o -print | sort
## status: 0
## stdout:
> clean
fatal: clean.requireForce is true and -f not given: refusing to clean
[128]
> clean -n
Would remove d/loose
Would remove loose
> clean -nd
Would remove d/loose
Would remove empty/
Would remove loose
Would remove mixed/f
Would remove new/
> clean -ndx
Would remove build/
Would remove d/loose
Would remove empty/
Would remove loose
Would remove mixed/
Would remove new/
Would remove objs/
Would remove x.o
> clean -ndX
Would remove build/
Would remove mixed/f.o
Would remove objs/
Would remove x.o
> clean -nX
Would remove mixed/f.o
Would remove x.o
> clean -n new
Would remove new/
> clean -nd -e loose
Would remove empty/
Would remove mixed/f
Would remove new/
> clean -ndff
Would remove d/loose
Would remove empty/
Would remove inner/
Would remove loose
Would remove mixed/f
Would remove new/
> clean -n
Would remove loose
> clean -fd
Removing d/loose
Removing empty/
Removing loose
Removing mixed/f
Removing new/
> clean -fdxq
.
./.gitignore
./a
./b
./d
./d/c
./inner

#### -e stages the patch as it is edited
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
save() { echo "$2" >> "$1"; git add "$1"; git commit -qm "$2"; }
save f one; printf '%s\n' two three >> f; GIT_EDITOR='sed -i /^+three/d' t add -e; t show :f
## status: 0
## stdout:
> add -e
> show :f
one
two
