# Recorded from git 2.47.

#### linked work trees
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; save() { echo $2 >>$1; git add $1; git commit -qm $2; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git config --global init.defaultBranch main
git init -q r; cd r; save a one; git branch side; t worktree add ../new; t worktree add ../s side; t worktree add ../x side; t worktree add --detach ../d; t worktree add ../d
cat ../s/.git .git/worktrees/s/gitdir; (cd ../d; save a adrift); t worktree lock --reason busy ../s; t worktree list; t worktree list --porcelain; t worktree remove ../s; t worktree unlock s
t gc -q --prune=now; git -C ../d log --format=%s; t worktree move ../s ../moved; touch ../moved/f; t worktree remove moved; t worktree remove -f moved
mv ../d ../e; t worktree repair ../e; rm -r ../new; t worktree list -v; t worktree prune -v; t worktree list
## status: 0
## stdout:
> worktree add ../new
Preparing worktree (new branch 'new')
HEAD is now at 070dc7c one
> worktree add ../s side
Preparing worktree (checking out 'side')
HEAD is now at 070dc7c one
> worktree add ../x side
Preparing worktree (checking out 'side')
fatal: 'side' is already used by worktree at '/workspace/s'
[128]
> worktree add --detach ../d
Preparing worktree (detached HEAD 070dc7c)
HEAD is now at 070dc7c one
> worktree add ../d
Preparing worktree (new branch 'd')
fatal: '../d' already exists
[128]
gitdir: /workspace/r/.git/worktrees/s
/workspace/s/.git
> worktree lock --reason busy ../s
> worktree list
/workspace/r    070dc7c [main]
/workspace/d    88f007e (detached HEAD)
/workspace/new  070dc7c [new]
/workspace/s    070dc7c [side] locked
> worktree list --porcelain
worktree /workspace/r
HEAD 070dc7cd6afa3124449c35d642178340079cf8ef
branch refs/heads/main

worktree /workspace/d
HEAD 88f007e90e1a005cc9a3035ba98357beb57da694
detached

worktree /workspace/new
HEAD 070dc7cd6afa3124449c35d642178340079cf8ef
branch refs/heads/new

worktree /workspace/s
HEAD 070dc7cd6afa3124449c35d642178340079cf8ef
branch refs/heads/side
locked busy

> worktree remove ../s
fatal: cannot remove a locked working tree, lock reason: busy
use 'remove -f -f' to override or unlock first
[128]
> worktree unlock s
> gc -q --prune=now
adrift
one
> worktree move ../s ../moved
> worktree remove moved
fatal: 'moved' contains modified or untracked files, use --force to delete it
[128]
> worktree remove -f moved
> worktree repair ../e
repair: gitdir incorrect: /workspace/r/.git/worktrees/d/gitdir
> worktree list -v
/workspace/r    070dc7c [main]
/workspace/e    88f007e (detached HEAD)
/workspace/new  070dc7c [new]
	prunable: gitdir file points to non-existent location
> worktree prune -v
Removing worktrees/new: gitdir file points to non-existent location
> worktree list
/workspace/r  070dc7c [main]
/workspace/e  88f007e (detached HEAD)

#### submodules
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; save() { echo $2 >>$1; git add $1; git commit -qm $2; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git config --global init.defaultBranch main
git init -q lib; (cd lib; save l one); git init -q app; cd app; save a one; t submodule add ../lib; git config --global protocol.file.allow always
t submodule add ../lib deps/lib; cat .gitmodules deps/lib/.git; t status -s; git commit -qm sub; t submodule; cd ..
t clone --recurse-submodules app c; cat c/deps/lib/l; git clone -q app d; cd d; t submodule status; t submodule update --init; t submodule foreach "echo \$name \$sha1 \$toplevel"
(cd ../lib; save l two); t submodule update --remote; t submodule status; t submodule deinit deps/lib; t submodule update; t submodule sync; t submodule deinit --all; ls -A deps/lib; t submodule update --init
touch deps/lib/new; t rm deps/lib; rm deps/lib/new; t rm deps/lib; t status -s; test -e deps/lib || ls .git/modules/deps
## status: 0
## stdout:
> submodule add ../lib
Cloning into '/workspace/app/lib'...
fatal: transport 'file' not allowed
fatal: clone of '/workspace/lib' into submodule path '/workspace/app/lib' failed
[128]
> submodule add ../lib deps/lib
Cloning into '/workspace/app/deps/lib'...
done.
[submodule "deps/lib"]
	path = deps/lib
	url = ../lib
gitdir: ../../.git/modules/deps/lib
> status -s
A  .gitmodules
A  deps/lib
> submodule
 e467d3330cc5d433b3a4bd5c981582a3dd1f443c deps/lib (heads/main)
> clone --recurse-submodules app c
Cloning into 'c'...
done.
Submodule 'deps/lib' (/workspace/lib) registered for path 'deps/lib'
Cloning into '/workspace/c/deps/lib'...
done.
Submodule path 'deps/lib': checked out 'e467d3330cc5d433b3a4bd5c981582a3dd1f443c'
one
> submodule status
-e467d3330cc5d433b3a4bd5c981582a3dd1f443c deps/lib
> submodule update --init
Submodule 'deps/lib' (/workspace/lib) registered for path 'deps/lib'
Cloning into '/workspace/d/deps/lib'...
done.
Submodule path 'deps/lib': checked out 'e467d3330cc5d433b3a4bd5c981582a3dd1f443c'
> submodule foreach echo $name $sha1 $toplevel
Entering 'deps/lib'
deps/lib e467d3330cc5d433b3a4bd5c981582a3dd1f443c /workspace/d
> submodule update --remote
From /workspace/lib
   e467d33..b74338a  main       -> origin/main
Submodule path 'deps/lib': checked out 'b74338abaeefb4f53acb8f735b3645468e837ae8'
> submodule status
+b74338abaeefb4f53acb8f735b3645468e837ae8 deps/lib (remotes/origin/HEAD)
> submodule deinit deps/lib
error: the following file has local modifications:
    deps/lib
(use --cached to keep the file, or -f to force removal)
fatal: Submodule work tree 'deps/lib' contains local modifications; use '-f' to discard them
[128]
> submodule update
Submodule path 'deps/lib': checked out 'e467d3330cc5d433b3a4bd5c981582a3dd1f443c'
> submodule sync
Synchronizing submodule url for 'deps/lib'
> submodule deinit --all
Cleared directory 'deps/lib'
Submodule 'deps/lib' (../lib) unregistered for path 'deps/lib'
> submodule update --init
Submodule 'deps/lib' (/workspace/lib) registered for path 'deps/lib'
Submodule path 'deps/lib': checked out 'e467d3330cc5d433b3a4bd5c981582a3dd1f443c'
> rm deps/lib
error: the following file has local modifications:
    deps/lib
(use --cached to keep the file, or -f to force removal)
[1]
> rm deps/lib
rm 'deps/lib'
> status -s
M  .gitmodules
D  deps/lib
lib

#### archives
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; save() { echo $2 >>$1; git add $1; git commit -qm $2; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git config --global init.defaultBranch main
git init -q; mkdir -p d/e skip; long=$(printf "n%.0s" $(seq 110)); echo 1 >d/e/f; echo 2 >skip/g; echo 3 >d/$long; ln -s d/e/f link; echo "\$Format:%s %an\$" >version; touch run; chmod +x run
printf "skip export-ignore\nversion export-subst\n" >.gitattributes; git add .; git commit -qm one
git archive HEAD | sha1sum; git archive --prefix=p/ HEAD d | sha1sum; git archive -o /tmp/a.tgz HEAD; tar xzOf /tmp/a.tgz version; (cd d/e; git archive HEAD | tar t)
git archive -o /tmp/a.zip HEAD d/e link run; unzip -qd /tmp/z /tmp/a.zip; cat /tmp/z/link; test -x /tmp/z/run && echo runs; t archive HEAD nope; t archive --format=rar HEAD; t archive --list
## status: 0
## stdout:
92e69bd68df27346bb651b6103ae2fc36a493de9  -
65c723920263ebf6f12419e19632a5f62db07939  -
one Ann
f
1
runs
> archive HEAD nope
fatal: pathspec 'nope' did not match any files
[128]
> archive --format=rar HEAD
fatal: Unknown archive format 'rar'
[128]
> archive --list
tar
tgz
tar.gz
zip

#### a work tree where HEAD has no commit
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; save() { echo $2 >>$1; git add $1; git commit -qm $2; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git config --global init.defaultBranch main
git init -q r; cd r; t worktree add --no-checkout ../a; git remote add origin /nowhere; t worktree add --guess-remote ../a; t worktree add ../a; git -C ../a status -sb
save f one; git switch -q --orphan none; t worktree add -b new ../b; t worktree add -q ../b
## status: 0
## stdout:
> worktree add --no-checkout ../a
No possible source branch, inferring '--orphan'
fatal: options '--orphan' and '--no-checkout' cannot be used together
[128]
> worktree add --guess-remote ../a
fatal: No local or remote refs exist despite at least one remote
present, stopping; use 'add -f' to override or fetch a remote first
[128]
> worktree add ../a
No possible source branch, inferring '--orphan'
Preparing worktree (new branch 'a')
## No commits yet on a
> worktree add -b new ../b
warning: HEAD points to an invalid (or orphaned) reference.
HEAD path: '/workspace/r/.git/HEAD'
HEAD contents: 'ref: refs/heads/none'
hint: If you meant to create a worktree containing a new unborn branch
hint: (branch with no commits) for this repository, you can do so
hint: using the --orphan flag:
hint:
hint:     git worktree add --orphan -b new ../b
hint:
hint: Disable this message with "git config advice.worktreeAddOrphan false"
fatal: invalid reference: HEAD
[128]
> worktree add -q ../b
fatal: invalid reference: HEAD
[128]

#### tar.FORMAT.command makes an archive
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
save() { echo "$2" >> "$1"; git add "$1"; git commit -qm "$2"; }
save f one; git config tar.tar.up.command 'tar xO | tr a-z A-Z'; t archive -l; t archive -o out.tar.up HEAD; cat out.tar.up
git archive --remote=. --format=tar.up HEAD &> /dev/null || echo refused; git archive --remote=. $(git rev-parse HEAD) &> /dev/null || echo refused
## status: 0
## stdout:
> archive -l
tar
tgz
tar.gz
tar.up
zip
> archive -o out.tar.up HEAD
ONE
refused
refused
