# Recorded from git 2.47.

#### gc keeps what is reachable or recent
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; save() { echo $2 >>$1; git add $1; git commit -qm $2; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git config --global init.defaultBranch main
git init -q; unset GIT_COMMITTER_DATE; save a one; echo staged >s; git add s; n() { git count-objects -v | grep -v size; git cat-file --batch-all-objects --batch-check="%(objecttype)" | sort | uniq -c; }
old=$(echo old | git hash-object -w --stdin); kept=$(echo kept | git hash-object -w --stdin); touch -d "1 year ago" .git/objects/??/*
printf "100644 blob $kept\tk\n" | git mktree; t fsck --unreachable | sort; t prune -n --expire 1.day.ago; t -c gc.recentObjectsHook="echo $old" prune -n --expire 1.day.ago; t gc -q; n; t cat-file -t $old; t cat-file -t $kept
save a two; git reset -q --hard HEAD~; t gc -q --prune=now; n; t reflog expire --expire=now --all; t reflog; t gc -q --prune=now; n; t fsck
## status: 0
## stdout:
141a49019e9f66f64aa4a5e110205c75015c869b
> fsck --unreachable
unreachable blob 3367afdbbf91e638efe983616377c60477cc6612
unreachable blob bd93009536360a2d96f2b097ac88b28f1fc8cdb4
unreachable tree 141a49019e9f66f64aa4a5e110205c75015c869b
> prune -n --expire 1.day.ago
3367afdbbf91e638efe983616377c60477cc6612 blob
> -c gc.recentObjectsHook=echo 3367afdbbf91e638efe983616377c60477cc6612 prune -n --expire 1.day.ago
> gc -q
count: 0
in-pack: 6
packs: 2
prune-packable: 0
garbage: 0
      3 blob
      1 commit
      2 tree
> cat-file -t 3367afdbbf91e638efe983616377c60477cc6612
fatal: git cat-file: could not get object info
[128]
> cat-file -t bd93009536360a2d96f2b097ac88b28f1fc8cdb4
blob
> gc -q --prune=now
count: 0
in-pack: 7
packs: 1
prune-packable: 0
garbage: 0
      3 blob
      2 commit
      2 tree
> reflog expire --expire=now --all
> reflog
> gc -q --prune=now
count: 0
in-pack: 3
packs: 1
prune-packable: 0
garbage: 0
      1 blob
      1 commit
      1 tree
> fsck

#### repack makes deltas, and packs are read back
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; save() { echo $2 >>$1; git add $1; git commit -qm $2; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git config --global init.defaultBranch main
git init -q; for i in $(seq 30); do seq 3000 | sed ${i}00d >f; git add f; git commit -qm $i; done
t repack -adq; t repack; p=$(echo .git/objects/pack/*.pack); test $(wc -c <$p) -lt 20000 && echo small; git verify-pack -v $p | grep -c "^[0-9a-f]\{40\} "
cp $p copy.pack; git index-pack copy.pack >/dev/null; cmp copy.idx ${p%pack}idx; git show-index <copy.idx | cut -d' ' -f2 | sha1sum; t repack -adfq --depth=3; git verify-pack -s .git/objects/pack/*.idx | grep -c "length = [14]:"
git init -q other; echo HEAD~5 | git pack-objects -q --revs --stdout | git -C other unpack-objects -q; git -C other count-objects | cut -d, -f1
head -c 5000 copy.pack | git index-pack --stdin; echo $?; ls .git/objects/pack | grep -c "^pack"; t fsck
## status: 0
## stdout:
> repack -adq
> repack
Nothing new to pack.
small
90
9523fadb83e69216d6716d4fce53ae5c0c1a504d  -
> repack -adfq --depth=3
1
75 objects
fatal: early EOF
128
3
> fsck

#### fsck names what is wrong
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; save() { echo $2 >>$1; git add $1; git commit -qm $2; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git config --global init.defaultBranch main
git init -q; t fsck; mkdir d; save d/a one; save b two; f() { git rev-parse $1 | sed "s,..,.git/objects/&/,"; }
printf "tree $(git rev-parse HEAD^{tree})\nauthor A a@b 1 +0000\ncommitter A <a@b> 1 +0000\n\nx\n" | git hash-object -w -t commit --stdin --literally >/tmp/bad; t fsck | sort; rm -f $(f $(cat /tmp/bad))
rm -f $(f HEAD:b); t fsck; git hash-object -w b; echo 1111111111111111111111111111111111111111 >.git/refs/tags/gone; t fsck; t gc -q 2>/dev/null; git cat-file -p HEAD:d/a
## status: 0
## stdout:
> fsck
notice: HEAD points to an unborn branch (main)
notice: No default references
error in commit 2bafdb1a8deea23a8b7a610f478e4ebfc4f43dd7: missingEmail: invalid author/committer line - missing email
> fsck
[1]
dangling commit 2bafdb1a8deea23a8b7a610f478e4ebfc4f43dd7
> fsck
missing blob f719efd430d52bcfc8566a43b2eb655688d38871
[2]
f719efd430d52bcfc8566a43b2eb655688d38871
> fsck
error: refs/tags/gone: invalid sha1 pointer 1111111111111111111111111111111111111111
[2]
> gc -q
[128]
one

#### entries leave a log
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; save() { echo $2 >>$1; git add $1; git commit -qm $2; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git config --global init.defaultBranch main
git init -q; save a one; save a two; save a three; t reflog list; t reflog delete main@{1}; t reflog main; t reflog expire -n --verbose --expire=now main
t reflog delete --updateref --rewrite main@{0}; t log --format=%s; t reflog delete main; t reflog expire --expire=never --expire-unreachable=now --all; t reflog
## status: 0
## stdout:
> reflog list
HEAD
refs/heads/main
> reflog delete main@{1}
> reflog main
875342c main@{0}: commit: three
070dc7c main@{1}: commit (initial): one
> reflog expire -n --verbose --expire=now main
prune commit (initial): one
prune commit: three
> reflog delete --updateref --rewrite main@{0}
> log --format=%s
one
> reflog delete main
error: not a reflog: main
[255]
> reflog expire --expire=never --expire-unreachable=now --all
> reflog
070dc7c HEAD@{0}: commit (initial): one

#### an index of version 1 is written and read
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
save() { echo "$2" >> "$1"; git add "$1"; git commit -qm "$2"; }
save f one; save f two; name=$(git pack-objects --all --index-version=1 .git/objects/pack/pack < /dev/null); git prune-packed
head -c4 .git/objects/pack/*.idx | od -An -tx1; t log --format=%s; t fsck; t verify-pack .git/objects/pack/*.idx | tail -n+2; git repack -adq; t show HEAD:f
## status: 0
## stdout:
 00 00 00 00
> log --format=%s
two
one
> fsck
> show HEAD:f
one
two

#### repack --geometric joins only the small packs
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
save() { echo "$2" >> "$1"; git add "$1"; git commit -qm "$2"; }
for i in 1 2 3 4 5 6 7 8; do save f $i; done; git repack -dq; save f a; git repack -dq; save f b; git repack -dq
git repack -dq --geometric=2; for index in .git/objects/pack/*.idx; do git show-index < $index | wc -l; done | sort -n; t fsck
## status: 0
## stdout:
6
24
> fsck

#### nothing is pruned while a reference is broken
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
save() { echo "$2" >> "$1"; git add "$1"; git commit -qm "$2"; }
save f one; id=$(git commit-tree -m lost HEAD^{tree}); echo $id > .git/refs/heads/a..b
git prune 2> /dev/null || echo refused; git gc -q --prune=now 2> /dev/null || echo refused; git cat-file -t $id; t branch -D a..b; t prune
## status: 0
## stdout:
refused
refused
commit
> branch -D a..b
Deleted branch a..b (was broken).
> prune

#### fsck finds what follows a loose object, and a damaged reverse index
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
save() { echo "$2" >> "$1"; git add "$1"; git commit -qm "$2"; }
save f one; git repack -adq; id=$(echo x | git hash-object -w --stdin); file=.git/objects/${id:0:2}/${id:2}
chmod u+w $file; echo more >> $file; t fsck; rm $file
chmod u+w .git/objects/pack/*.rev; printf X | dd of=$(echo .git/objects/pack/*.rev) conv=notrunc 2> /dev/null; git fsck 2>&1 | grep -o 'unknown signature' | uniq
## status: 0
## stdout:
> fsck
error: garbage at end of loose object '587be6b4c3f93f93c489c0111bba5596147a26cb'
error: unable to unpack contents of .git/objects/58/7be6b4c3f93f93c489c0111bba5596147a26cb
error: 587be6b4c3f93f93c489c0111bba5596147a26cb: object corrupt or missing: .git/objects/58/7be6b4c3f93f93c489c0111bba5596147a26cb
[1]
unknown signature
