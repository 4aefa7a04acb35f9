# Recorded from git 2.47.

#### checkouts recurse into submodules, and spare their changes
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
save() { echo "$2" >> "$1"; git add "$1"; git commit -qm "$2"; }
git config --global protocol.file.allow always; git init -qb main /tmp/lib; (cd /tmp/lib; save f one; save f two)
save top top; git branch bare; git submodule -q add /tmp/lib lib; git commit -qm lib
git switch -qc old; git -C lib checkout -q HEAD~; git commit -qam old
t switch -q --recurse-submodules main; cat lib/f
echo mine >> lib/f; git switch -q --recurse-submodules old 2> /dev/null || echo refused; git branch --show-current; tail -1 lib/f
t reset -q --hard --recurse-submodules; t -c submodule.recurse=true switch -q bare; ls
t checkout -q --recurse-submodules old; cat lib/f; t status -s
## status: 0
## stdout:
> switch -q --recurse-submodules main
one
two
refused
main
mine
> reset -q --hard --recurse-submodules
> -c submodule.recurse=true switch -q bare
top
> checkout -q --recurse-submodules old
one
> status -s

#### diffs, summaries and status say what has happened in a submodule
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
save() { echo "$2" >> "$1"; git add "$1"; git commit -qm "$2"; }
git config --global protocol.file.allow always; git init -qb main /tmp/lib; (cd /tmp/lib; save f one; save f two)
save top top; git branch bare; git submodule -q add /tmp/lib lib; git commit -qm lib
(cd lib; save f three; echo dirty >> f)
t diff --submodule; t diff --submodule=diff; t submodule summary; git add lib
t -c status.submoduleSummary=true status; t diff --submodule=log bare; t diff -R --cached --submodule
## status: 0
## stdout:
> diff --submodule
Submodule lib contains modified content
Submodule lib e4adc3d..bc73f22:
  > three
> diff --submodule=diff
Submodule lib contains modified content
Submodule lib e4adc3d..bc73f22:
diff --git a/lib/f b/lib/f
index 814f4a4..475bbc3 100644
--- a/lib/f
+++ b/lib/f
@@ -1,2 +1,4 @@
 one
 two
+three
+dirty
> submodule summary
* lib e4adc3d...bc73f22 (1):
  > three

> -c status.submoduleSummary=true status
On branch main
Changes to be committed:
  (use "git restore --staged <file>..." to unstage)
	modified:   lib

Changes not staged for commit:
  (use "git add <file>..." to update what will be committed)
  (use "git restore <file>..." to discard changes in working directory)
  (commit or discard the untracked or modified content in submodules)
	modified:   lib (modified content)

Submodule changes to be committed:

* lib e4adc3d...bc73f22 (1):
  > three

> diff --submodule=log bare
diff --git a/.gitmodules b/.gitmodules
new file mode 100644
index 0000000..d65f306
--- /dev/null
+++ b/.gitmodules
@@ -0,0 +1,3 @@
+[submodule "lib"]
+	path = lib
+	url = /tmp/lib
Submodule lib contains modified content
Submodule lib 0000000...bc73f22 (new submodule)
> diff -R --cached --submodule
Submodule lib bc73f22..e4adc3d (rewind):
  < three

#### ls-files and grep recurse into submodules
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
save() { echo "$2" >> "$1"; git add "$1"; git commit -qm "$2"; }
git config --global protocol.file.allow always; git init -qb main /tmp/lib; (cd /tmp/lib; save f one; save f two)
save top top; git branch bare; git submodule -q add /tmp/lib lib; git commit -qm lib
t ls-files --recurse-submodules; t grep --recurse-submodules -n two; t grep --recurse-submodules two HEAD -- 'lib/*'; t grep two
## status: 0
## stdout:
> ls-files --recurse-submodules
.gitmodules
lib/f
top
> grep --recurse-submodules -n two
lib/f:2:two
> grep --recurse-submodules two HEAD -- lib/*
[1]
> grep two
[1]

#### a submodule is moved with its link and its entry in .gitmodules
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
save() { echo "$2" >> "$1"; git add "$1"; git commit -qm "$2"; }
git config --global protocol.file.allow always; git init -qb main /tmp/lib; (cd /tmp/lib; save f one; save f two)
save top top; git branch bare; git submodule -q add /tmp/lib lib; git commit -qm lib
mkdir deps; t mv lib deps/; t status -s; cat deps/lib/.git .gitmodules; t -C deps/lib status -s; t -C deps/lib log --format=%s
## status: 0
## stdout:
> mv lib deps/
> status -s
M  .gitmodules
R  lib -> deps/lib
gitdir: ../../.git/modules/lib
[submodule "lib"]
	path = deps/lib
	url = /tmp/lib
> -C deps/lib status -s
> -C deps/lib log --format=%s
two
one

#### fsck and a strict fetch refuse a harmful .gitmodules
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
save() { echo "$2" >> "$1"; git add "$1"; git commit -qm "$2"; }
printf '[submodule "x"]\n\tpath = x\n\turl = -upload\n' > .gitmodules; save .gitmodules '#'
git fsck 2>&1 | grep -o 'gitmodules[A-Za-z]*'; git init -q /tmp/other
git -C /tmp/other -c fetch.fsckObjects=true fetch -q /workspace main 2>&1 | grep -o 'gitmodules[A-Za-z]*'
## status: 0
## stdout:
gitmodulesUrl
gitmodulesUrl

#### a push does not check the submodules of a first commit
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
save() { echo "$2" >> "$1"; git add "$1"; git commit -qm "$2"; }
git init -q --bare /tmp/top; git init -q --bare /tmp/inner; git init -qb main sub
(cd sub; save f one; git remote add origin /tmp/inner; git push -qu origin main; save f two); git add sub 2> /dev/null; git commit -qm sub
git push -q --recurse-submodules=check /tmp/top main 2> /dev/null || echo refused
git push -q --recurse-submodules=on-demand /tmp/top main 2> /dev/null; git -C /tmp/inner log --format=%s main
## status: 0
## stdout:
one

#### a push passes its remote and branch on to submodules, listed or not
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
save() { echo "$2" >> "$1"; git add "$1"; git commit -qm "$2"; }
git init -q --bare /tmp/top; git init -q --bare /tmp/inner; git init -qb main sub; save top top; git remote add origin /tmp/top
(cd sub; save f one; git remote add origin /tmp/inner; git push -qu origin main; save f two); git add sub 2> /dev/null; git commit -qm sub
git push -q --recurse-submodules=check origin main 2> /dev/null || echo refused
git branch next; git push -q --recurse-submodules=on-demand origin next 2>&1 | head -2
git -C sub branch next; git push -q --recurse-submodules=on-demand origin next 2> /dev/null; git -C /tmp/inner log --format=%s%d next
## status: 0
## stdout:
refused
fatal: src refspec 'next' must name a ref
fatal: process for submodule 'sub' failed
two (next)
one (main)

#### a branch is made in submodules too, or in none
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
save() { echo "$2" >> "$1"; git add "$1"; git commit -qm "$2"; }
git config --global protocol.file.allow always; git init -qb main /tmp/lib; (cd /tmp/lib; save f one)
save top top; git submodule -q add /tmp/lib lib; git commit -qm lib; t branch --recurse-submodules a
git config submodule.propagateBranches true; t branch --recurse-submodules a; t -C lib branch
git -C lib branch b; git branch --recurse-submodules b 2> /dev/null; t branch
## status: 0
## stdout:
> branch --recurse-submodules a
fatal: branch with --recurse-submodules can only be used if submodule.propagateBranches is enabled
[128]
> branch --recurse-submodules a
submodule 'lib': creating branch 'a'
> -C lib branch
  a
* main
> branch
  a
* main
