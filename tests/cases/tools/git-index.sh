# Recorded from git 2.47.

#### update-index adds, removes and replaces only when told to
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; echo 1 | tee a d/b >/dev/null; t update-index a; t update-index --verbose --add a d/b; t update-index --add d
rm -r a d; touch d; t update-index a; t update-index --remove a; t update-index --add d; t update-index --add --replace d
t update-index --chmod=+x d; t update-index --add .git/config; t ls-files -s; t update-index --force-remove d; t ls-files
## status: 0
## stdout:
> update-index a
error: a: cannot add to the index - missing --add option?
fatal: Unable to process path a
[128]
> update-index --verbose --add a d/b
add 'a'
add 'd/b'
> update-index --add d
error: d: is a directory - add individual files instead
fatal: Unable to process path d
[128]
> update-index a
error: a: does not exist and --remove not passed
fatal: Unable to process path a
[128]
> update-index --remove a
> update-index --add d
error: 'd' appears as both a file and as a directory
error: d: cannot add to the index - missing --add option?
fatal: Unable to process path d
[128]
> update-index --add --replace d
> update-index --chmod=+x d
> update-index --add .git/config
Ignoring path .git/config
> ls-files -s
100755 e69de29bb2d1d6434b8b29ae775ad8c2e48c5391 0	d
> update-index --force-remove d
> ls-files

#### update-index takes objects and lists of them
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
id=$(echo x | git hash-object -w --stdin); t update-index --add --cacheinfo 100755,$id,a --cacheinfo 120000 $id l
t update-index --cacheinfo 100644,$id,new; t update-index --add --cacheinfo 100644,$id,../out
printf '100644 %s 1\tc\n100644 %s 3\tc\n100644 blob %s\t"t\\tb"\n0 %s\ta\n' $id $id $id $id | t update-index --index-info
t ls-files -s; t write-tree 2>/dev/null; touch c; printf 'c\0' | t update-index -z --stdin; t ls-files --resolve-undo
t update-index --unresolve c; t ls-files -u
## status: 0
## stdout:
> update-index --add --cacheinfo 100755,587be6b4c3f93f93c489c0111bba5596147a26cb,a --cacheinfo 120000 587be6b4c3f93f93c489c0111bba5596147a26cb l
> update-index --cacheinfo 100644,587be6b4c3f93f93c489c0111bba5596147a26cb,new
error: new: cannot add to the index - missing --add option?
fatal: git update-index: --cacheinfo cannot add new
[128]
> update-index --add --cacheinfo 100644,587be6b4c3f93f93c489c0111bba5596147a26cb,../out
error: Invalid path '../out'
fatal: git update-index: --cacheinfo cannot add ../out
[128]
> update-index --index-info
> ls-files -s
100644 587be6b4c3f93f93c489c0111bba5596147a26cb 1	c
100644 587be6b4c3f93f93c489c0111bba5596147a26cb 3	c
120000 587be6b4c3f93f93c489c0111bba5596147a26cb 0	l
100644 587be6b4c3f93f93c489c0111bba5596147a26cb 0	"t\tb"
> write-tree
[128]
> update-index -z --stdin
> ls-files --resolve-undo
100644 587be6b4c3f93f93c489c0111bba5596147a26cb 1	c
100644 587be6b4c3f93f93c489c0111bba5596147a26cb 3	c
> update-index --unresolve c
> ls-files -u
100644 587be6b4c3f93f93c489c0111bba5596147a26cb 1	c
100644 587be6b4c3f93f93c489c0111bba5596147a26cb 3	c

#### update-index refreshes and marks
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
echo 1 | tee a b c >/dev/null; git add .; echo 22 >a; rm b; t update-index --refresh; t update-index --ignore-missing --refresh
t update-index -q --refresh; t update-index --assume-unchanged a --no-assume-unchanged c; t update-index --skip-worktree b
t update-index --skip-worktree none; t ls-files -v; t update-index --refresh; t update-index --really-refresh; t ls-files -v
git commit -qm one; echo 3 >c; git add c; echo 444 >c; t update-index --again; t diff-files --name-only
## status: 0
## stdout:
> update-index --refresh
a: needs update
b: needs update
[1]
> update-index --ignore-missing --refresh
a: needs update
[1]
> update-index -q --refresh
> update-index --assume-unchanged a --no-assume-unchanged c
> update-index --skip-worktree b
> update-index --skip-worktree none
fatal: Unable to mark file none
[128]
> ls-files -v
h a
S b
H c
> update-index --refresh
> update-index --really-refresh
a: needs update
[1]
> ls-files -v
H a
S b
H c
> update-index --again
> diff-files --name-only
a

#### trees and commits are made by hand
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; echo 1 | tee a d/b d.c >/dev/null; git add .; t write-tree; t write-tree --prefix=d/; t write-tree --prefix=e
git ls-tree $(git write-tree) | tac | t mktree; printf '100644 blob %040d\tx\n' 1 | t mktree; printf '100644 blob %040d\tx\n' 1 | t mktree --missing
one=$(echo first | git commit-tree $(git write-tree)); t commit-tree $one; t cat-file -p $(git commit-tree -p $one -p $one -m a -m b $one^{tree})
tag() { printf '%s\n' "object $one" "type $1" 'tag v1' "${@:2}" '' text | t mktag; }
tag commit 'tagger A <a@b> 1 +0000'; tag tree 'tagger A <a@b> 1 +0000'; tag commit; tag commit 'tagger A <a@b> 1 +0000' 'more x'
## status: 0
## stdout:
> write-tree
fed353b0c436c9d31d19fe2b5d45f69da3688d12
> write-tree --prefix=d/
e6d054b534eb36307cee6ca6703610a8836df281
> write-tree --prefix=e
fatal: git-write-tree: prefix e not found
[128]
> mktree
fed353b0c436c9d31d19fe2b5d45f69da3688d12
> mktree
fatal: entry 'x' object 0000000000000000000000000000000000000001 is unavailable
[128]
> mktree --missing
d45f4eca56cce0f0fbc57c4115d0fce824140e06
> commit-tree 5c302abcebbae4b45882dfbf403598c86a71dae3
fatal: 5c302abcebbae4b45882dfbf403598c86a71dae3 is not a valid 'tree' object
[128]
error: duplicate parent 5c302abcebbae4b45882dfbf403598c86a71dae3 ignored
> cat-file -p 3d8edbdd6d718bbbce2ba75295f0cd6885d480b7
tree fed353b0c436c9d31d19fe2b5d45f69da3688d12
parent 5c302abcebbae4b45882dfbf403598c86a71dae3
author Ann <ann@example.com> 1700000000 +0100
committer Ann <ann@example.com> 1700000000 +0100

a

b
> mktag
631b36f46e1474d57fff181c35ba2f7d513d7723
> mktag
fatal: object '5c302abcebbae4b45882dfbf403598c86a71dae3' tagged as 'tree', but is a 'commit' type
[128]
> mktag
error: tag input does not pass fsck: missingTaggerEntry: invalid format - expected 'tagger' line
fatal: tag on stdin did not pass our strict fsck check
[128]
> mktag
error: tag input does not pass fsck: extraHeaderEntry: invalid format - extra header(s) after 'tagger'
fatal: tag on stdin did not pass our strict fsck check
[128]

#### read-tree replaces, overlays and binds
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; echo 1 | tee a d/b >/dev/null; git add .; git commit -qm one; t read-tree --empty; t ls-files
t read-tree HEAD HEAD:d; t ls-files; t read-tree --prefix=sub/ -u HEAD:d; cat sub/b; t read-tree --prefix=sub HEAD:d
t read-tree -u HEAD; t read-tree -m; t read-tree nothing; t read-tree --reset -u HEAD; ls
GIT_INDEX_FILE=.git/other t read-tree HEAD:d; GIT_INDEX_FILE=.git/other t ls-files
## status: 0
## stdout:
> read-tree --empty
> ls-files
> read-tree HEAD HEAD:d
> ls-files
a
b
d/b
> read-tree --prefix=sub/ -u HEAD:d
1
> read-tree --prefix=sub HEAD:d
error: Entry 'sub/b' overlaps with 'sub/b'.  Cannot bind.
[128]
> read-tree -u HEAD
fatal: -u is meaningless without -m, --reset, or --prefix
[128]
> read-tree -m
fatal: you must specify at least one tree to merge
[128]
> read-tree nothing
fatal: Not a valid object name nothing
[128]
> read-tree --reset -u HEAD
a
d
> read-tree HEAD:d
> ls-files
b

#### read-tree moves between two trees and loses nothing
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
echo 1 | tee same changed gone >/dev/null; git add .; git commit -qm one; echo 22 >changed; git rm -q gone; echo 1 >new; git add .
git commit -qm two; git checkout -q HEAD~; echo mine >changed; t read-tree -m -u HEAD main; git add changed; t read-tree -m -u HEAD main
git reset -q --hard; echo mine >new; t read-tree -m -u HEAD main; rm new; echo mine >same; t read-tree -m -u HEAD main; t status -s
## status: 0
## stdout:
> read-tree -m -u HEAD main
error: Entry 'changed' not uptodate. Cannot merge.
[128]
> read-tree -m -u HEAD main
error: Entry 'changed' would be overwritten by merge. Cannot merge.
[128]
> read-tree -m -u HEAD main
error: Untracked working tree file 'new' would be overwritten by merge.
[128]
> read-tree -m -u HEAD main
> status -s
M  changed
R  gone -> new
 M same

#### read-tree merges three trees path by path
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
echo 1 | tee kept ours theirs both dropped >/dev/null; git add .; git commit -qm base; git switch -qc side
echo side | tee theirs both added >/dev/null; git rm -q dropped; git add .; git commit -qm side; git switch -q main
echo main | tee ours both >/dev/null; git commit -qam main; t read-tree -m --trivial main~ main side
t read-tree -m -u main~ main side; git ls-files -s | cut -c49-; cat theirs both; t read-tree -m main
t read-tree --reset -u main; t read-tree -m -u --aggressive main~ main side; git ls-files -s | cut -c49-; ls
t checkout-index both; t checkout-index --stage=3 --prefix=3- both; cat 3-both; cat $(git checkout-index --stage=all both | cut -f1)
## status: 0
## stdout:
> read-tree -m --trivial main~ main side
error: Merge requires file-level merging
[128]
> read-tree -m -u main~ main side
0	added
1	both
2	both
3	both
1	dropped
2	dropped
0	kept
0	ours
0	theirs
side
main
> read-tree -m main
fatal: You need to resolve your current index first
[128]
> read-tree --reset -u main
> read-tree -m -u --aggressive main~ main side
0	added
1	both
2	both
3	both
0	kept
0	ours
0	theirs
added
both
kept
ours
theirs
> checkout-index both
git checkout-index: both is unmerged
[1]
> checkout-index --stage=3 --prefix=3- both
side
1
main
side

#### checkout-index writes only what it may
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; echo 1 | tee a d/b >/dev/null; ln -s a l; git add .; t checkout-index -a --prefix=../tmp/out/; (cd /tmp/out; ls -F . d)
echo mine >a; rm -r d; t checkout-index a none; t checkout-index -n -q -a; ls; mkdir /tmp/elsewhere; ln -s /tmp/elsewhere d
t checkout-index -f -u -a; ls /tmp/elsewhere; t diff-files --exit-code
## status: 0
## stdout:
> checkout-index -a --prefix=../tmp/out/
.:
a
d/
l@

d:
b
> checkout-index a none
a already exists, no checkout
git checkout-index: none is not in the cache
[1]
> checkout-index -n -q -a
[1]
a
l
> checkout-index -f -u -a
> diff-files --exit-code

#### the three plumbing diffs
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir -p d/e; seq 9 | tee a d/b d/e/c >/dev/null; git add .; git commit -qm one; git mv a z; echo 10 >>d/e/c; git commit -qam two
git config diff.renames copies; git config diff.noPrefix true
t diff-tree HEAD; t diff-tree -r -M --abbrev HEAD~ HEAD; t diff-tree -t --name-status --root HEAD~ -- d/e; t diff-tree -p --pretty=short HEAD -- d
git rev-list HEAD | t diff-tree --stdin --always -s; t diff-tree --quiet HEAD~ HEAD
echo staged >d/b; git add d; echo unstaged >z; t diff-files; t diff-files -p -U0; t diff-index HEAD; t diff-index --cached --stat HEAD
t diff-index --quiet HEAD -- d/e; t diff-files --quiet
## status: 0
## stdout:
> diff-tree HEAD
540e77bdcf93c6f9ae70ee1fec1631d52037e7b2
:100644 000000 07193989308c972f8a2d0f1b3a15c29ea4ac565b 0000000000000000000000000000000000000000 D	a
:040000 040000 21e29921cf902e7e1fc3fe081d337d466bb9613a 2d496b537a7a1a6f4abdd5a7e3cd2cfd1e76fae9 M	d
:000000 100644 0000000000000000000000000000000000000000 07193989308c972f8a2d0f1b3a15c29ea4ac565b A	z
> diff-tree -r -M --abbrev HEAD~ HEAD
:100644 100644 0719398 f00c965 M	d/e/c
:100644 100644 0719398 0719398 R100	a	z
> diff-tree -t --name-status --root HEAD~ -- d/e
d37f15d00211673caeb9e3adce88ba7e5f5295a1
A	d
A	d/e
A	d/e/c
> diff-tree -p --pretty=short HEAD -- d
commit 540e77bdcf93c6f9ae70ee1fec1631d52037e7b2
Author: Ann <ann@example.com>

    two

diff --git a/d/e/c b/d/e/c
index 0719398..f00c965 100644
--- a/d/e/c
+++ b/d/e/c
@@ -7,3 +7,4 @@
 7
 8
 9
+10
> diff-tree --stdin --always -s
540e77bdcf93c6f9ae70ee1fec1631d52037e7b2
d37f15d00211673caeb9e3adce88ba7e5f5295a1
> diff-tree --quiet HEAD~ HEAD
[1]
> diff-files
:100644 100644 07193989308c972f8a2d0f1b3a15c29ea4ac565b 0000000000000000000000000000000000000000 M	z
> diff-files -p -U0
diff --git a/z b/z
index 0719398..b8d041e 100644
--- a/z
+++ b/z
@@ -1,9 +1 @@
-1
-2
-3
-4
-5
-6
-7
-8
-9
+unstaged
> diff-index HEAD
:100644 100644 07193989308c972f8a2d0f1b3a15c29ea4ac565b 19d9cc8584ac2c7dcf57d2680375e80f099dc481 M	d/b
:100644 100644 07193989308c972f8a2d0f1b3a15c29ea4ac565b 0000000000000000000000000000000000000000 M	z
> diff-index --cached --stat HEAD
 d/b | 10 +---------
 1 file changed, 1 insertion(+), 9 deletions(-)
> diff-index --quiet HEAD -- d/e
> diff-files --quiet
[1]

#### sparse-checkout in cone mode
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir -p a/b a/c d; touch top a/f a/b/f a/c/f d/f; git add .; git commit -qm one; files() { find * -type f | sort | xargs; }
t sparse-checkout list; t sparse-checkout set a/b; files; cat .git/info/sparse-checkout; t sparse-checkout add d; t sparse-checkout list
t sparse-checkout set '*.c'; t sparse-checkout set top; echo edit >d/f; t sparse-checkout set; files; git checkout -q d; t sparse-checkout reapply; files
mkdir d; touch d/new; t add d/new; t rm a/f; t add --sparse d/new; t ls-files -t; printf 'top\na/f\n' | t sparse-checkout check-rules
t sparse-checkout disable; files; cat .git/config.worktree
## status: 0
## stdout:
> sparse-checkout list
fatal: this worktree is not sparse
[128]
> sparse-checkout set a/b
a/b/f a/f top
/*
!/*/
/a/
!/a/*/
/a/b/
> sparse-checkout add d
> sparse-checkout list
a/b
d
> sparse-checkout set *.c
fatal: specify directories rather than patterns.  If your directory really has any of '*?[]\' in it, pass --skip-checks
[128]
> sparse-checkout set top
fatal: 'top' is not a directory; to treat it as a directory anyway, rerun with --skip-checks
[128]
> sparse-checkout set
warning: The following paths are not up to date and were left despite sparse patterns:
	d/f

After fixing the above paths, you may want to run `git sparse-checkout reapply`.
d/f top
> sparse-checkout reapply
top
> add d/new
The following paths and/or pathspecs matched paths that exist
outside of your sparse-checkout definition, so will not be
updated in the index:
d/new
hint: If you intend to update such entries, try one of the following:
hint: * Use the --sparse option.
hint: * Disable or modify the sparsity rules.
hint: Disable this message with "git config advice.updateSparsePath false"
[1]
> rm a/f
The following paths and/or pathspecs matched paths that exist
outside of your sparse-checkout definition, so will not be
updated in the index:
a/f
hint: If you intend to update such entries, try one of the following:
hint: * Use the --sparse option.
hint: * Disable or modify the sparsity rules.
hint: Disable this message with "git config advice.updateSparsePath false"
[1]
> add --sparse d/new
> ls-files -t
S a/b/f
S a/c/f
S a/f
S d/f
H d/new
H top
> sparse-checkout check-rules
top
> sparse-checkout disable
a/b/f a/c/f a/f d/f d/new top
[core]
	sparseCheckout = false
	sparseCheckoutCone = false
[index]
	sparse = false

#### a checkout follows sparse patterns that have changed
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir a b; touch a/f.c a/f.h b/f.c; git add .; git commit -qm one; t sparse-checkout set --no-cone '*.c' '!/b/*'; echo */*
echo '*.h' >.git/info/sparse-checkout; t read-tree -m -u HEAD; echo */*; echo /b/ >.git/info/sparse-checkout; t checkout main; echo */*
## status: 0
## stdout:
> sparse-checkout set --no-cone *.c !/b/*
a/f.c
> read-tree -m -u HEAD
a/f.h
> checkout main
Already on 'main'
b/f.c

#### mv crosses the edge of a sparse checkout only when asked
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir in out; echo 1 | tee in/a > out/b; git add .; git commit -qm one; git sparse-checkout set in
t mv in/a out; t mv --sparse in/a out; t mv --sparse out/b .; t ls-files -t; cat b; ls
## status: 0
## stdout:
> mv in/a out
The following paths and/or pathspecs matched paths that exist
outside of your sparse-checkout definition, so will not be
updated in the index:
out/a
hint: If you intend to update such entries, try one of the following:
hint: * Use the --sparse option.
hint: * Disable or modify the sparsity rules.
hint: Disable this message with "git config advice.updateSparsePath false"
[1]
> mv --sparse in/a out
> mv --sparse out/b .
> ls-files -t
H b
S out/a
1
b
in

#### a sparse index and a split one, as git wrote them, are read and changed
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
put() { base64 -d <<< "$2" | gzip -d > ".git/$1"; }; git config advice.sparseIndexExpanded false
mkdir -p in out/deep; echo 1 | tee in/a out/b > out/deep/c; git add .; git commit -qm one; git sparse-checkout set in
put index 'H4sIAAAAAAACA3PxDHJmYGBgBmKmbHO1Rfpm2nNhNAPDPwaGWQ6ODAyNSxgQgOkCy8S/ddHbfmkcFV+w22jHVrbgub4MLJl5+okM
BIADCo/zWbXT1IXl3/P++Lu2ee6607Sj+IcDiwNDfmmJPkg+JMjVFUgFMBgpGHHxLP7FbK+3bmka9+tdtlonGCN8hU5k5jEYKhhw
6Tx89z3N8IVS04PvH87Py7eb5cUtBzQDLIfNjuKUzCKQ+dHuvzXydjCcbH1w6Pa0w382rAmLMQMA8qi1OBABAAA='
t ls-files -t; t status -s; git sparse-checkout disable; echo 2 > in/a; echo 3 > new; git add in/a new
put sharedindex.7e5e062f3cf86d5a44bd75ebedfc37b91751f096 'H4sIAAAAAAACA3PxDHJmYGBgAmLmbHO1Rfpm2nNhNAPDPwaGWQ6ODAyNSxgQgOkCy8S/ddHbfmkcFV+w22jHVrbgub4MLJl5+okQ
BUD9ixn/XFoDo6HmxBNlDmt+aYl+EtwcJo2px2E01JxEoszhApmTkppaoJ8MU1gXx6Zv8yM3ymVv6eu3f8x3igd+mAYA9LQOggAB
AAA='
put index 'H4sIAAAAAAACA3PxDHJmYGBgAmLmbHO1xWwH29bDaAaGfwwMsxwcGRgalzAgABPP7w8dbX9WrpTZHvym3eSE/+mnOvNBEiB9TBpT
j8NoqP5EdP0XWCb+rYve9kvjqPiC3UY7trIFz/WF6cewf2ZWLrp+hlK+O+zXHGPPsK9jDnxpWc2ktH0XA3NeajlUQU5mXjaQ8qmL
Y9O3+ZEb5bK39PXbP+Y7xQM/TIP6FYYRZkIAMxY5VhAREuTqCqRMGHQNFYy4MvNAtAFXfmkJiGHIlZKaWsAAElF9UXBK0nmHntmK
HZzxd55lebgI1Ie9Zmi7U3lDvfTW5FTtgk9mjw8z9AAAfNhZNngBAAA='
t ls-files -s; t status -s; t add out; t status -s
## status: 0
## stdout:
> ls-files -t
H in/a
S out/b
S out/deep/c
> status -s
> ls-files -s
100644 0cfbf08886fca9a91cb753ec8734c84fcbe52c9f 0	in/a
100644 00750edc07d6415dcc07ae0351e9397b0222b7ba 0	new
100644 d00491fd7e5bb6fa28c517a0bb32b8b506539d4d 0	out/deep/c
> status -s
M  in/a
A  new
D  out/b
?? out/b
> add out
> status -s
M  in/a
A  new
