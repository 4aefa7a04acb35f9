# Recorded from git 2.47.

#### update-ref makes all of its changes or none
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
git commit -q --allow-empty -m one; git commit -q --allow-empty -m two; refs() { git for-each-ref --format='%(refname) %(subject)'; }
printf '%s\n' 'create refs/a HEAD' 'update refs/b HEAD~' 'verify refs/none' | t update-ref --stdin; refs
printf '%s\n' 'delete refs/a' 'update refs/b HEAD HEAD' | t update-ref --stdin; printf '%s\n' 'delete refs/a' 'delete refs/a' | t update-ref --stdin
printf '%s\n' start 'delete refs/a' prepare abort start 'symref-create refs/s refs/b' commit start 'delete refs/b' | t update-ref --stdin
printf 'update refs/s\0HEAD\0\0' | t update-ref -z --stdin; refs; t update-ref refs/a/b HEAD; t update-ref -d refs/a HEAD~
t update-ref --create-reflog -m why refs/c HEAD; t reflog refs/c
## status: 0
## stdout:
> update-ref --stdin
refs/a two
refs/b one
refs/heads/main two
> update-ref --stdin
fatal: cannot lock ref 'refs/b': is at e458c45c8e613ff7298021e7ad90571dd49ad27b but expected 5c514304ba89e5ad66d05f3edea0c19d380e67e7
[128]
> update-ref --stdin
fatal: multiple updates for ref 'refs/a' not allowed
[128]
> update-ref --stdin
start: ok
prepare: ok
abort: ok
start: ok
commit: ok
start: ok
> update-ref -z --stdin
refs/a two
refs/b two
refs/heads/main two
refs/s two
> update-ref refs/a/b HEAD
fatal: update_ref failed for ref 'refs/a/b': cannot lock ref 'refs/a/b': 'refs/a' exists; cannot create 'refs/a/b'
[128]
> update-ref -d refs/a HEAD~
error: cannot lock ref 'refs/a': is at 5c514304ba89e5ad66d05f3edea0c19d380e67e7 but expected e458c45c8e613ff7298021e7ad90571dd49ad27b
[1]
> update-ref --create-reflog -m why refs/c HEAD
> reflog refs/c
5c51430 refs/c@{0}: why

#### a transaction may have more references than there are descriptors
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
git commit -q --allow-empty -m one; seq -f 'create refs/tags/%g HEAD' 1100 | t update-ref --stdin; git tag | wc -l
t pack-refs; ls .git/refs/tags; seq -f 'delete refs/tags/%g' 2 1100 | t update-ref --stdin; cat .git/packed-refs
## status: 0
## stdout-escaped:
> update-ref --stdin\n
1100\n
> pack-refs\n
> update-ref --stdin\n
\x23 pack-refs with: peeled fully-peeled sorted \n
e458c45c8e613ff7298021e7ad90571dd49ad27b refs/tags/1\n

#### hooks hear of references and the index
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
git commit -q --allow-empty -m one; hook() { printf '#!/bin/sh\n%s\n' "$2" >.git/hooks/$1; chmod +x .git/hooks/$1; }
hook reference-transaction 'echo $1; cut -c1-4,41-45,82-; test ! -e veto'; hook post-index-change 'echo index $*'
t update-ref HEAD HEAD HEAD; touch veto; t tag v1; t tag; t add veto; t hook run post-index-change -- a b; t hook run none
## status: 0
## stdout:
> update-ref HEAD HEAD HEAD
prepared
0000 e458 HEAD
e458 e458 refs/heads/main
committed
0000 e458 HEAD
e458 e458 refs/heads/main
> tag v1
prepared
0000 e458 refs/tags/v1
aborted
0000 e458 refs/tags/v1
fatal: ref updates aborted by hook
[128]
> tag
> add veto
index 0 0
> hook run post-index-change -- a b
index a b
> hook run none
error: cannot find a hook named none
[1]

#### replacement objects
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
for n in 1 2 3; do git commit -q --allow-empty -m $n; done; t replace --graft HEAD HEAD~2; t log --format=%s; t replace --format=long
t --no-replace-objects log --format=%s; t replace HEAD HEAD~; t replace HEAD~ HEAD^{tree}; t replace -d HEAD; t log --format=%s
## status: 0
## stdout:
> replace --graft HEAD HEAD~2
> log --format=%s
3
1
> replace --format=long
0647c438895bc91bc5a94f667a94af5de6b65ed0 (commit) -> 6ba3717b0ee0eaa4672f61f248420e6889cb5a66 (commit)
> --no-replace-objects log --format=%s
3
2
1
> replace HEAD HEAD~
error: replace ref 'refs/replace/0647c438895bc91bc5a94f667a94af5de6b65ed0' already exists
[255]
> replace HEAD~ HEAD^{tree}
error: Objects must be of the same type.
'HEAD~' points to a replaced object of type 'commit'
while 'HEAD^{tree}' points to a replacement object of type 'tree'.
[255]
> replace -d HEAD
Deleted replace ref '0647c438895bc91bc5a94f667a94af5de6b65ed0'
> log --format=%s
3
2
1

#### name-rev and describe --contains
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
git commit -q --allow-empty -m 1; git commit -q --allow-empty -m 2; git tag -a v1 -m v1
side=$(git commit-tree -p $(git commit-tree -p HEAD~ -m s1 HEAD^{tree}) -m s2 HEAD^{tree}); git reset -q $(git commit-tree -p HEAD -p $side -m m HEAD^{tree})
t name-rev HEAD HEAD~ HEAD~2 HEAD^2 HEAD^2~ v1; t name-rev --tags --name-only HEAD~2 HEAD; t name-rev --tags --no-undefined --name-only HEAD
git log --format='%s: %H' | t name-rev --annotate-stdin --refs=main; t describe --contains HEAD~2; t describe --contains --all HEAD^2
t tag --contains HEAD~2; t branch --no-contains $side; t tag --merged $side; t rev-list --boundary --children HEAD^2..HEAD; t rev-list --objects v1
## status: 0
## stdout-escaped:
> name-rev HEAD HEAD~ HEAD~2 HEAD^2 HEAD^2~ v1\n
HEAD main\n
HEAD~ tags/v1^0\n
HEAD~2 tags/v1~1\n
HEAD^2 main^2\n
HEAD^2~ main^2~1\n
v1 tags/v1\n
> name-rev --tags --name-only HEAD~2 HEAD\n
v1~1\n
undefined\n
> name-rev --tags --no-undefined --name-only HEAD\n
fatal: cannot describe 'f873da2c042d0193ebcff49b34b4a85f22b62be3'\n
[128]\n
> name-rev --annotate-stdin --refs=main\n
m: f873da2c042d0193ebcff49b34b4a85f22b62be3 (main)\n
2: c809778c69002f823c41a3aeac5d32ae6fb84205 (main~1)\n
s2: 1f54746d40e8ffa2df25298411574e675b56905f (main^2)\n
1: 807dfb247ab99db4d997d51707168610c719423d (main~2)\n
s1: 81da2a9eb514c2532077801746a714bd6557e49c (main^2~1)\n
> describe --contains HEAD~2\n
v1~1\n
> describe --contains --all HEAD^2\n
main^2\n
> tag --contains HEAD~2\n
v1\n
> branch --no-contains 1f54746d40e8ffa2df25298411574e675b56905f\n
> tag --merged 1f54746d40e8ffa2df25298411574e675b56905f\n
> rev-list --boundary --children HEAD^2..HEAD\n
f873da2c042d0193ebcff49b34b4a85f22b62be3\n
c809778c69002f823c41a3aeac5d32ae6fb84205 f873da2c042d0193ebcff49b34b4a85f22b62be3\n
-807dfb247ab99db4d997d51707168610c719423d c809778c69002f823c41a3aeac5d32ae6fb84205\n
-1f54746d40e8ffa2df25298411574e675b56905f f873da2c042d0193ebcff49b34b4a85f22b62be3\n
> rev-list --objects v1\n
c809778c69002f823c41a3aeac5d32ae6fb84205\n
807dfb247ab99db4d997d51707168610c719423d\n
50878a42d1e517c81eb43c8b745c90521eae57f4 v1\n
4b825dc642cb6eb9a060e54bf8d69288fbee4904 \n

#### names, variables, attributes and people
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
for name in a/b a a/.b a/b.lock 'a/b c' 'a/*' a//b a/@{b a/b/; do t check-ref-format "$name"; done
t check-ref-format --normalize //a///b; t check-ref-format --refspec-pattern 'a/*'; t check-ref-format --branch topic; t check-ref-format --branch -x
t var GIT_AUTHOR_IDENT; EDITOR=ed t var GIT_SEQUENCE_EDITOR; TERM=xterm t var GIT_EDITOR; TERM=dumb t var GIT_EDITOR; t -c core.pager=more var GIT_PAGER
printf '*.c text eol=lf mine=1\n*.png binary\n' >.gitattributes; t check-attr -a a.c a.png; t check-attr text mine -- a.c b; t check-attr --cached text a.c
echo 'Bea <new@x> <old@x>' >.mailmap; t check-mailmap 'B <old@x>' '<other@x>'
## status: 0
## stdout:
> check-ref-format a/b
> check-ref-format a
[1]
> check-ref-format a/.b
[1]
> check-ref-format a/b.lock
[1]
> check-ref-format a/b c
[1]
> check-ref-format a/*
[1]
> check-ref-format a//b
[1]
> check-ref-format a/@{b
[1]
> check-ref-format a/b/
[1]
> check-ref-format --normalize //a///b
a/b
> check-ref-format --refspec-pattern a/*
> check-ref-format --branch topic
topic
> check-ref-format --branch -x
fatal: '-x' is not a valid branch name
[128]
> var GIT_AUTHOR_IDENT
Ann <ann@example.com> 1700000000 +0100
> var GIT_SEQUENCE_EDITOR
ed
> var GIT_EDITOR
vi
> var GIT_EDITOR
[1]
> -c core.pager=more var GIT_PAGER
more
> check-attr -a a.c a.png
a.c: text: set
a.c: eol: lf
a.c: mine: 1
a.png: binary: set
a.png: diff: unset
a.png: merge: unset
a.png: text: unset
> check-attr text mine -- a.c b
a.c: text: set
a.c: mine: 1
b: text: unspecified
b: mine: unspecified
> check-attr --cached text a.c
a.c: text: unspecified
> check-mailmap B <old@x> <other@x>
Bea <new@x>
<other@x>

#### stripspace, column and patch-id
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
printf '\n\na  \n\n\n# note\nb' | t stripspace; printf 'a\n# note\n' | t stripspace -s; printf 'a\n\nb' | t -c core.commentChar=';' stripspace -c
seq 11 | t column --mode=column --width=20; seq 11 | t column --mode=row,dense --width=20 --indent=:
seq 9 | tee a b >/dev/null; git add .; git commit -qm one; git branch side; echo x | tee -a a b >/dev/null; git commit -qam two
git log -p | t patch-id; git show | t patch-id --stable; git switch -q side; git checkout -q main .; git commit -qm same; echo y >a; git commit -qam other
t cherry -v main; COLUMNS=40 t branch --column
## status: 0
## stdout:
> stripspace
a

# note
b
> stripspace -s
a
> -c core.commentChar=; stripspace -c
; a
;
; b
> column --mode=column --width=20
1  3  5  7  9  11
2  4  6  8  10
> column --mode=row,dense --width=20 --indent=:
:1 2 3 4  5  6
:7 8 9 10 11
> patch-id
4cdb2a3e27676bb709aba3c2cf6269c45589037a 0b71d434af2070de52d9aca37a66411c2fafffbb
c6c0cfaa7b192e7ede67217bbdd957ece77a5229 0ba3ca469312132eda14b6e9267eed9123d4eed6
> patch-id --stable
0257f2508e72b3d989a49ace74cc92b3dc3c811b 0b71d434af2070de52d9aca37a66411c2fafffbb
> cherry -v main
- 6074a8f56ee8d11646a9f0128f38b64f678ce28d same
+ 1bb95072d241d086c09c8f3c725be48c37fbc0ff other
> branch --column
  main * side

#### trailers go where the settings say
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
message() { printf 'Subject\n\nBody\n\nFixes: 1\nAcked-by: A\n  and B\n\n# note\n'; }
message | t interpret-trailers --trailer fixes=2 --where start --trailer 'See: x' --if-exists replace --trailer acked-by=C
message | t interpret-trailers --parse; echo Subject | t interpret-trailers --trailer a=1 --trailer a=1 --trailer b --trim-empty
git config trailer.rev.key Reviewed-by; git config trailer.rev.cmd 'echo person'; git config trailer.ifExists doNothing
message | t interpret-trailers --only-trailers --trailer rev=R --trailer fixes=3; git commit -q --allow-empty -m one --trailer rev=R --trailer rev=S
git tag -m text --trailer rev=T v1; t log --format=%B; t tag -n9
## status: 0
## stdout-escaped:
> interpret-trailers --trailer fixes=2 --where start --trailer See: x --if-exists replace --trailer acked-by=C\n
Subject\n
\n
Body\n
\n
acked-by: C\n
See: x\n
Fixes: 1\n
fixes: 2\n
\n
\x23 note\n
> interpret-trailers --parse\n
Fixes: 1\n
Acked-by: A and B\n
> interpret-trailers --trailer a=1 --trailer a=1 --trailer b --trim-empty\n
Subject\n
\n
a: 1\n
> interpret-trailers --only-trailers --trailer rev=R --trailer fixes=3\n
Fixes: 1\n
Acked-by: A\n
  and B\n
Reviewed-by: person R\n
> log --format=%B\n
one\n
\n
Reviewed-by: person R\n
\n
> tag -n9\n
v1              text\n
    \n
    Reviewed-by: person T\n

#### formats of references
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
git commit -q --allow-empty -m "it's one" -m 'Key: value'; git tag -a v1 -m tag; git branch -qt topic; git commit -q --allow-empty -m two
t for-each-ref --format='%(align:12,right)%(refname:short)%(end)|%(if)%(upstream)%(then)%(upstream:trackshort)%(else)none%(end)|%(numparent)%(type)|%(ahead-behind:v1)|%(describe)'
t for-each-ref --shell --format='s=%(subject) t=%(trailers:only,separator=%x2C)' refs/heads; t for-each-ref --format='%(if)x'; t for-each-ref --format='%(nothing)'
t -c color.branch.current=red branch --color; t -c branch.autoSetupRebase=always branch -t other; t config branch.other.rebase; t show-ref --exists refs/heads/none
## status: 0
## stdout-escaped:
> for-each-ref --format=%(align:12,right)%(refname:short)%(end)|%(if)%(upstream)%(then)%(upstream:trackshort)%(else)none%(end)|%(numparent)%(type)|%(ahead-behind:v1)|%(describe)\n
        main|none|1|1 0|v1-1-gf090582\n
       topic|<|0|0 0|v1\n
          v1|none|commit|0 0|v1\n
> for-each-ref --shell --format=s=%(subject) t=%(trailers:only,separator=%x2C) refs/heads\n
s='two' t=''\n
s='it'\\''s one' t='Key: value'\n
> for-each-ref --format=%(if)x\n
fatal: format: %(end) atom missing\n
[128]\n
> for-each-ref --format=%(nothing)\n
fatal: unknown field name: nothing\n
[128]\n
> -c color.branch.current=red branch --color\n
* \x1b[31mmain\x1b[m\n
  topic\x1b[m\n
> -c branch.autoSetupRebase=always branch -t other\n
branch 'other' set up to track 'main' by rebasing.\n
> config branch.other.rebase\n
true\n
> show-ref --exists refs/heads/none\n
error: reference does not exist\n
[2]\n

#### cat-file in batches
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
echo text >f; git add f; git commit -qm one; printf '%s\n' 'info HEAD:f' 'contents HEAD:f' 'info none' | t cat-file --batch-command
t cat-file --batch-all-objects --batch-check='%(objecttype)'; echo 'f eol=crlf diff=up' >.gitattributes; git cat-file --filters HEAD:f | od -c
echo 'f diff=up' >.gitattributes; t -c diff.up.textconv='tr a-z A-Z <' cat-file --textconv HEAD:f
## status: 0
## stdout:
> cat-file --batch-command
8e27be7d6154a1f68ea9160ef0e18691d20560dc blob 5
8e27be7d6154a1f68ea9160ef0e18691d20560dc blob 5
text

none missing
> cat-file --batch-all-objects --batch-check=%(objecttype)
commit
blob
tree
0000000   t   e   x   t  \r  \n
0000006
> -c diff.up.textconv=tr a-z A-Z < cat-file --textconv HEAD:f
TEXT

#### rev-parse serves scripts
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
spec() { printf '%s\n' 'tool [<options>] <file>' -- 'v,verbose say more' 'n,count= how many' 'level?n how far'; }
spec | t rev-parse --parseopt -- -vn3 "it's" --level=2 --no-verb; spec | t rev-parse --parseopt -- -h; t rev-parse --sq-quote a 'b c'
git commit -q --allow-empty -m one; t rev-parse --no-revs --stat -n3 HEAD -- f; t rev-parse --sq --prefix d/ --symbolic HEAD -- f; echo; t rev-parse --git-path logs/HEAD
## status: 0
## stdout-escaped:
> rev-parse --parseopt -- -vn3 it's --level=2 --no-verb\n
set -- -v -n '3' --level '2' --no-verbose -- 'it'\\''s'\n
> rev-parse --parseopt -- -h\n
cat <<\\EOF\n
usage: tool [<options>] <file>\n
\n
    -v, --[no-]verbose    say more\n
    -n, --[no-]count ...  how many\n
    --[no-]level[=<n>]    how far\n
\n
EOF\n
[129]\n
> rev-parse --sq-quote a b c\n
 'a' 'b c'\n
> rev-parse --no-revs --stat -n3 HEAD -- f\n
--stat\n
--\n
f\n
> rev-parse --sq --prefix d/ --symbolic HEAD -- f\n
'HEAD' '--' 'd/f' \n
> rev-parse --git-path logs/HEAD\n
.git/logs/HEAD\n

#### programs on PATH come before aliases
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir bin; printf '#!/bin/sh\necho program "$@"; exit 3\n' >bin/git-mine; chmod +x bin/git-mine; git config alias.mine version; git config alias.again 'mine a'
PATH=$PWD/bin:$PATH t again b; t --exec-path=bin mine; t --exec-path=/somewhere --exec-path; t -c alias.a=b -c alias.b=a a; t -c help.autoCorrect=immediate stauts -s
## status: 0
## stdout:
> again b
program a b
[3]
> --exec-path=bin mine
program
[3]
> --exec-path=/somewhere --exec-path
/somewhere
> -c alias.a=b -c alias.b=a a
fatal: alias loop detected: expansion of 'a' does not terminate:
  a <==
  b ==>
[128]
> -c help.autoCorrect=immediate stauts -s
WARNING: You called a Git command named 'stauts', which does not exist.
Continuing under the assumption that you meant 'status'.
?? bin/

#### variables and settings that change results
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
touch a.c A.C '*.c'; git add .; t --icase-pathspecs ls-files a.c; t --noglob-pathspecs ls-files '*.c'; NAME=x t --config-env a.b=NAME config a.b
echo '* mark' >.gitattributes; git add .; git commit -qm one; rm .gitattributes; git rm -q --cached .gitattributes; t --attr-source=HEAD check-attr mark f
GIT_REFLOG_ACTION=mine git reset -q; t reflog -1 --format=%gs; mkdir -p /tmp/t/info; echo junk >/tmp/t/info/exclude; t init -q --template=/tmp/t --separate-git-dir /tmp/g sub
cat sub/.git /tmp/g/info/exclude; git config remote.o.url https://example.com/a; git config 'includeIf.hasconfig:remote.*.url:https://*/*.path' more
git config -f .git/more --comment why a.colour 'bold red'; cat .git/more; git config --type=color a.colour | cat -v; echo
git config web.https://*.com/a.proxy near; git config web.proxy far; t config --get-urlmatch web https://example.com/a/b; t config --get-urlmatch web.proxy https://example.com/ab
## status: 0
## stdout:
> --icase-pathspecs ls-files a.c
A.C
a.c
> --noglob-pathspecs ls-files *.c
*.c
> --config-env a.b=NAME config a.b
x
> --attr-source=HEAD check-attr mark f
f: mark: set
> reflog -1 --format=%gs
mine: updating HEAD
> init -q --template=/tmp/t --separate-git-dir /tmp/g sub
gitdir: /tmp/g
junk
[a]
	colour = bold red # why
^[[1;31m

> config --get-urlmatch web https://example.com/a/b
web.proxy near
> config --get-urlmatch web.proxy https://example.com/ab
far

#### rev-list filters, bisects and passes over what is missing
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
save() { echo "$2" >> "$1"; git add "$1"; git commit -qm "$2"; }
mkdir d; for it in 1 2 3 4 5; do save d/f $it; done; t rev-list --bisect-vars HEAD; t rev-list --objects --filter=blob:none -1 HEAD
t rev-list --objects --filter=tree:1 -1 HEAD; git update-ref refs/hidden/x HEAD; git reset -q --hard HEAD~4
t -c transfer.hideRefs=refs/hidden rev-list --count --exclude-hidden=fetch --all; t rev-list --count --reflog
rm -f .git/objects/$(git rev-parse HEAD:d/f | sed 's|..|&/|'); t rev-list --objects --missing=print HEAD
## status: 0
## stdout-escaped:
> rev-list --bisect-vars HEAD\n
bisect_rev='e6b329c2aff27b7e2bc0a1f06b8c80dbb9438858'\n
bisect_nr=2\n
bisect_good=2\n
bisect_bad=1\n
bisect_all=5\n
bisect_steps=1\n
> rev-list --objects --filter=blob:none -1 HEAD\n
7cf6127ad9f5bf01c05f679abd73daf6a027a6a0\n
1eed3811453431f74d404124fbce6440d2f1dca8 \n
69353032b3c685a7ef5b922175b838a21c695ef3 d\n
> rev-list --objects --filter=tree:1 -1 HEAD\n
7cf6127ad9f5bf01c05f679abd73daf6a027a6a0\n
1eed3811453431f74d404124fbce6440d2f1dca8 \n
> -c transfer.hideRefs=refs/hidden rev-list --count --exclude-hidden=fetch --all\n
1\n
> rev-list --count --reflog\n
5\n
> rev-list --objects --missing=print HEAD\n
622f1803a9c9282d086fc59ecc2a2ce627440c40\n
19ac66f1698b05c8b3b951fec8356fc0ca93946d \n
fd43cc879db368e808a98b81005d6f21a8852a15 d\n
?d00491fd7e5bb6fa28c517a0bb32b8b506539d4d\n

#### merge-base finds the fork point of a rewritten branch
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
save() { echo "$2" >> "$1"; git add "$1"; git commit -qm "$2"; }
save a one; save a two; git branch topic; git reset -q --hard HEAD~; save a three; git log -1 --format=%s $(git merge-base --fork-point main topic)
## status: 0
## stdout:
two

#### cat-file follows links and maps people
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
save() { echo "$2" >> "$1"; git add "$1"; git commit -qm "$2"; }
mkdir d; save d/f one; ln -s d/f in; ln -s ../out out; ln -s none broken; git add .; git commit -qm links
printf 'HEAD:%s\n' in out broken in/x | t cat-file --batch-check --follow-symlinks; echo 'Anne <ann@example.com>' > .mailmap; t cat-file --use-mailmap -p HEAD
## status: 0
## stdout:
> cat-file --batch-check --follow-symlinks
5626abf0f72e58d7a153368ba57db4c673c0e171 blob 4
symlink 6
../out
dangling 11
HEAD:broken
notdir 9
HEAD:in/x
> cat-file --use-mailmap -p HEAD
tree 5222e403db3ab75147ea4ab49ee408d5f7e7d120
parent 892d7579e53104c994e4f45dd2967d75ebd3b3c4
author Anne <ann@example.com> 1700000000 +0100
committer Anne <ann@example.com> 1700000000 +0100

links

#### hash-object names the fault of a malformed object
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
echo 'tree 12' | t hash-object -t commit --stdin; id=$(echo x | git hash-object -w --literally -t odd --stdin); t cat-file -t --allow-unknown-type $id
## status: 0
## stdout:
> hash-object -t commit --stdin
error: object fails fsck: badTreeSha1: invalid 'tree' line format - bad sha1
fatal: refusing to create malformed object
[128]
> cat-file -t --allow-unknown-type 797acf1a89e8e6475951aa84f42720497606f0f4
odd

#### pathspecs select by attributes
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
touch a b c; printf 'a kind=x\nb kind\n' > .gitattributes; t add ':(attr:kind=x)' ':(attr:kind)'; t ls-files; t ls-files -o ':(attr:!kind)'
## status: 0
## stdout:
> add :(attr:kind=x) :(attr:kind)
> ls-files
a
b
> ls-files -o :(attr:!kind)
.gitattributes
c

#### credential fills, stores and erases logins
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
git config credential.https://*.example.com.helper store; ask() { printf 'url=https://git.example.com/a\n%b' "$2" | t credential $1; }
ask approve 'username=ann\npassword=p@ss\n'; cat ~/.git-credentials; ask fill; ask reject 'username=ann\n'; cat ~/.git-credentials
## status: 0
## stdout:
> credential approve
https://ann:p%40ss@git.example.com
> credential fill
protocol=https
host=git.example.com
username=ann
password=p@ss
> credential reject

#### mailsplit and mailinfo take a mailbox apart
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
save() { echo "$2" >> "$1"; git add "$1"; git commit -qm "$2"; }
save a one; save a two; git format-patch --stdout --no-signature --root | t mailsplit -o.; t mailinfo message patch < 0002; cat message patch
## status: 0
## stdout:
> mailsplit -o.
2
> mailinfo message patch
Author: Ann
Email: ann@example.com
Subject: two
Date: Tue, 14 Nov 2023 23:13:20 +0100

---
 a | 1 +
 1 file changed, 1 insertion(+)

diff --git a/a b/a
index 5626abf..814f4a4 100644
--- a/a
+++ b/a
@@ -1 +1,2 @@
 one
+two

#### merge-tree describes a merge of three trees
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
save() { echo "$2" >> "$1"; git add "$1"; git commit -qm "$2"; }
save a one; git branch side; save a ours; git switch -q side; save a theirs; save b new; t merge-tree main~ main side
## status: 0
## stdout:
> merge-tree main~ main side
changed in both
  base   100644 5626abf0f72e58d7a153368ba57db4c673c0e171 a
  our    100644 7c735d66fc0462f14ad56c5f790b78bf2730f524 a
  their  100644 fce3a52b69199203f7e40ebbbdaf5eb6843a9e63 a
@@ -1,2 +1,6 @@
 one
+<<<<<<< .our
 ours
+=======
+theirs
+>>>>>>> .their
added in remote
  their  100644 3e757656cf36eca53338e520d134963a44f793f8 b
@@ -0,0 +1 @@
+new

#### shortlog groups by trailers and formats
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
git commit -q --allow-empty -m one -m 'Helped-by: Bob <bob@example.com>'; t shortlog -s --group=trailer:helped-by --group=author HEAD; t shortlog --group=%as HEAD
## status: 0
## stdout-escaped:
> shortlog -s --group=trailer:helped-by --group=author HEAD\n
     1\tAnn\n
     1\tBob\n
> shortlog --group=%as HEAD\n
2023-11-14 (1):\n
      one\n
\n
