# Settings, flags and states of git that are seldom met.

#### trailer.NAME.key spells a trailer out
export GIT_{AUTHOR,COMMITTER}_{NAME=A,EMAIL=a@example.com,DATE='1700000000 +0000'}
git init -q -b main r; cd r
git -c trailer.rev.key=Reviewed-by commit -q --allow-empty -m one --trailer rev=B; git log --format=%B
## status: 0
## stdout-escaped:
one\n
\n
Reviewed-by: B\n
\n

#### apply refuses a header that names two files
export GIT_{AUTHOR,COMMITTER}_{NAME=A,EMAIL=a@example.com,DATE='1700000000 +0000'}
git init -q -b main r; cd r
printf '%s\n' 'diff --git a/one b/one' 'new file mode 100644' '--- /dev/null' '+++ b/two' '@@ -0,0 +1 @@' +x | git apply; echo "status $?"; ls
## status: 0
## stdout:
status 128
## stderr:
error: git apply: bad git-diff - inconsistent new filename on line 2
## wentle-stderr: it names the line that contradicts the header
error: git apply: bad git-diff - inconsistent new filename on line 4

#### branch refuses --contains with -m
export GIT_{AUTHOR,COMMITTER}_{NAME=A,EMAIL=a@example.com,DATE='1700000000 +0000'}
git init -q -b main r; cd r
git commit -q --allow-empty -m one; git branch --contains=main -m other 2> err; echo "status $?"; git branch; grep -o '^usage: git branch' err >&2
## status: 0
## stdout:
status 129
* main
## stderr:
usage: git branch

#### --cherry-pick pairs root commits
export GIT_{AUTHOR,COMMITTER}_{NAME=A,EMAIL=a@example.com,DATE='1700000000 +0000'}
git init -q -b main r; cd r
echo 1 > f; git add f; git commit -qm one; git switch -q --orphan other; echo 1 > f; git add f; git commit -qm uno
git log --cherry-pick --format=%s main...other -- f; echo end
## status: 0
## stdout:
end

#### clean heeds a .gitignore that is left out
export GIT_{AUTHOR,COMMITTER}_{NAME=A,EMAIL=a@example.com,DATE='1700000000 +0000'}
git init -q -b main r; cd r
# An index whose only entry is .gitignore ("*.env"), marked skip-worktree.
echo '*.env' | git hash-object -w --stdin > /dev/null
echo RElSQwAAAAMAAAABazZJMBvED2ZrNkkwG8QPZgAAAEIAAAAjAACBpAAAA+gAAAPoAAAABgO9QSm+WgxrkGs/fSQP+TY7InxcQApAAC5naXRpZ25vcmUAAAAAAADZufCUZpfg8v1kI2vqElrc4VdHMw== | base64 -d > .git/index
touch keys.env junk; git clean -fq; ls
## status: 0
## stdout:
keys.env

#### clean fails for a folder that it cannot read
export GIT_{AUTHOR,COMMITTER}_{NAME=A,EMAIL=a@example.com,DATE='1700000000 +0000'}
git init -q -b main r; cd r
mkdir locked; touch locked/f; chmod 0 locked; git clean -fdq; echo "status $?"; chmod 755 locked
## status: 0
## stdout:
status 1
## stderr:
warning: could not open directory 'locked/': Permission denied
warning: failed to remove locked/: Directory not empty
## wentle-stderr: the removal fails for the same cause as the read
warning: could not open directory 'locked/': Permission denied
warning: failed to remove locked/: Permission denied

#### config --file - reads standard input
printf '[k]\nv = 1\n' | git config --file - k.v; echo "status $?"
## status: 0
## stdout:
1
status 0

#### GIT_CONFIG names the file to write
export GIT_{AUTHOR,COMMITTER}_{NAME=A,EMAIL=a@example.com,DATE='1700000000 +0000'}
git init -q -b main r; cd r
GIT_CONFIG=../mine git config k.v 1; cat ../mine; git config --local k.v || echo 'not local'
## status: 0
## stdout:
[k]
	v = 1
not local

#### merge.conflictStyle=diff3 shows the base
export GIT_{AUTHOR,COMMITTER}_{NAME=A,EMAIL=a@example.com,DATE='1700000000 +0000'}
git init -q -b main r; cd r
echo base > f; git add f; git commit -qm one; echo theirs > f; git diff > ../p; echo ours > f; git commit -qam two
git -c merge.conflictStyle=diff3 apply --3way ../p; cat f
## status: 0
## stdout:
<<<<<<< ours
ours
||||||| base
base
=======
theirs
>>>>>>> theirs
## stderr:
Applied patch to 'f' with conflicts.
U f

#### flags that contradict each other are refused
export GIT_{AUTHOR,COMMITTER}_{NAME=A,EMAIL=a@example.com,DATE='1700000000 +0000'}
git init -q -b main r; cd r
echo 1 > f; git add f; git commit -qm one; echo 2 > f
for c in 'log -Gx --pickaxe-regex' 'rev-list -1x HEAD' 'check-ignore -q f f' 'commit -i -o -m two f' 'checkout --orphan p -b q'; do git $c > /dev/null; echo "$c: $?"; done
## status: 0
## stdout:
log -Gx --pickaxe-regex: 128
rev-list -1x HEAD: 128
check-ignore -q f f: 128
commit -i -o -m two f: 128
checkout --orphan p -b q: 128
## stderr:
fatal: options '-G' and '--pickaxe-regex' cannot be used together, use '--pickaxe-regex' with '-S'
fatal: '1x': not an integer
fatal: --quiet is only valid with a single pathname
fatal: options '-i/--include' and '-o/--only' cannot be used together
fatal: options '-b', '-B', and '--orphan' cannot be used together
## wentle-stderr: shorter wording
fatal: options '-G' and '--pickaxe-regex' cannot be used together
fatal: '1x': not an integer
fatal: --quiet is only valid with a single pathname
fatal: options '-i/--include' and '-o/--only' cannot be used together
fatal: options '-b', '-B', and '--orphan' cannot be used together

#### -W shows the ignored lines that it covers
printf '%s\n' 1 '' 2 3 4 5 > old; seq 4 > new
git diff --no-index -W --ignore-blank-lines old new | sed -n '/^@@/,$p'
## status: 0
## stdout:
@@ -1,6 +1,4 @@
 1
-
 2
 3
 4
-5

#### a colour in --format ends with the line
export GIT_{AUTHOR,COMMITTER}_{NAME=A,EMAIL=a@example.com,DATE='1700000000 +0000'}
git init -q -b main r; cd r
git commit -q --allow-empty -m one; git branch --color --format='%(color:red)%(refname:short)' | cat -v
## status: 0
## stdout:
^[[31mmain^[[m

#### grep --exclude-standard works outside a repository
echo '*.log' > .gitignore; echo hit > a.log; echo hit > b.txt; git grep --no-index --exclude-standard hit
## status: 0
## stdout:
b.txt:hit

#### hooks hear that there is no editor
export GIT_{AUTHOR,COMMITTER}_{NAME=A,EMAIL=a@example.com,DATE='1700000000 +0000'}
git init -q -b main r; cd r
mkdir -p .git/hooks; printf '#!/bin/sh\necho "editor [$GIT_EDITOR]"\n' > .git/hooks/prepare-commit-msg; chmod +x .git/hooks/prepare-commit-msg
git commit -q --allow-empty -m one 2>&1
## status: 0
## stdout:
editor [:]

#### :(icase) keeps the case of the current folder
export GIT_{AUTHOR,COMMITTER}_{NAME=A,EMAIL=a@example.com,DATE='1700000000 +0000'}
git init -q -b main r; cd r
mkdir lib LIB; touch lib/Note LIB/note; git add .; git commit -qm one
cd lib; git rm -q ':(icase)note'; cd ..; git ls-files
## status: 0
## stdout:
LIB/note

#### an intended file that is gone shows as deleted
export GIT_{AUTHOR,COMMITTER}_{NAME=A,EMAIL=a@example.com,DATE='1700000000 +0000'}
git init -q -b main r; cd r
echo 1 > f; git add -N f; rm f
git diff --name-status; git diff | head -2; git status -s
## status: 0
## stdout:
D	f
diff --git a/f b/f
deleted file mode 100644
 D f

#### log -L follows lines through commits after --before
export GIT_{AUTHOR,COMMITTER}_{NAME=A,EMAIL=a@example.com,DATE='1700000000 +0000'}
git init -q -b main r; cd r
echo a > f; git add f; git commit -qm old; printf 'top\nb\n' > f; GIT_COMMITTER_DATE='1800000000 +0000' git commit -qam new
git log -s --format=%s -L2,2:f --before=2024-01-01; git log -s --format=%s -L1,1:f --before=2024-01-01
## status: 0
## stdout:
old
old

#### --no-follow overrides log.follow
export GIT_{AUTHOR,COMMITTER}_{NAME=A,EMAIL=a@example.com,DATE='1700000000 +0000'}
git init -q -b main r; cd r
seq 9 > a; git add .; git commit -qm made; git mv a b; git commit -qm moved
git -c log.follow=true log --no-follow --format=%s -- b
## status: 0
## stdout:
moved

#### exclusions alone cover the whole tree in add, commit and reset
export GIT_{AUTHOR,COMMITTER}_{NAME=A,EMAIL=a@example.com,DATE='1700000000 +0000'}
git init -q -b main r; cd r
mkdir -p s/skip; echo 1 | tee top s/in s/skip/x > /dev/null; git add .; git commit -qm one
echo 2 | tee top s/in s/skip/x > /dev/null
git -C s add -- ':!skip'; git diff --cached --name-only; echo
git add -A; git -C s reset -q -- ':!skip'; git diff --cached --name-only; echo
git reset -q; git -C s commit -qm two -- ':!skip'; git show --name-only --format=
## status: 0
## stdout:
s/in
top

s/skip/x

s/in
top

#### versionsort.suffix puts a candidate before its release
export GIT_{AUTHOR,COMMITTER}_{NAME=A,EMAIL=a@example.com,DATE='1700000000 +0000'}
git init -q -b main r; cd r
git commit -q --allow-empty -m one; git tag v1.0; git tag v1.0-rc1
git -c versionsort.suffix=-rc tag --sort=-v:refname
## status: 0
## stdout:
v1.0
v1.0-rc1

#### checkout -m brings back a resolved conflict
export GIT_{AUTHOR,COMMITTER}_{NAME=A,EMAIL=a@example.com,DATE='1700000000 +0000'}
git init -q -b main r; cd r
echo base > f; git add f; git commit -qm one; echo theirs > f; git diff > ../p; echo ours > f; git commit -qam two
git apply --3way ../p; echo wrong > f; git add f
git checkout -q -m f; echo "status $?"; cat f; git status -s
## status: 0
## stdout:
status 0
<<<<<<< ours
ours
=======
theirs
>>>>>>> theirs
UU f
## stderr:
Applied patch to 'f' with conflicts.
U f

#### rm takes an empty submodule out of .gitmodules
export GIT_{AUTHOR,COMMITTER}_{NAME=A,EMAIL=a@example.com,DATE='1700000000 +0000'}
git init -q -b main r; cd r
git init -q sub; git -C sub commit -q --allow-empty -m s
printf '[submodule "sub"]\n\tpath = sub\n\turl = ./x\n' > .gitmodules; git add . 2> /dev/null; git commit -qm one; rm -rf sub/.git
git rm -q sub; git status -s; wc -c < .gitmodules
## status: 0
## stdout:
M  .gitmodules
D  sub
0

#### settings of log, diff and stash, and an include given with -c
export GIT_{AUTHOR,COMMITTER}_{NAME=A,EMAIL=a@example.com,DATE='1700000000 +0000'}
git init -q -b main r; cd r
printf '\nx\n' > a; git add .; git commit -qm abc; printf '\ny\n' > a
echo "patternType: $(git -c grep.patternType=fixed log --format=%s --grep=a.c)"
echo "suppressBlankEmpty: $(git -c diff.suppressBlankEmpty=true diff | grep -c '^$')"
git stash -q; echo "showPatch: $(git -c stash.showPatch=true stash show | grep -c '^+y')"
printf '[k]\nv = other\n' > ../cfg
echo "include: $(git -c include.path="$PWD/../cfg" config k.v)"
## status: 0
## stdout-escaped:
patternType: \n
suppressBlankEmpty: 1\n
showPatch: 1\n
include: other\n

#### --after takes a date in braces
git init -q; GIT_COMMITTER_DATE=2024-06-01T00:00:00Z git -c user.name=a -c user.email=a@b commit -q --allow-empty -m one; git log --format=%s --after='@{2024-01-01}'
## status: 0
## stdout:
one

#### stash branch takes a commit id
export GIT_{AUTHOR,COMMITTER}_{NAME=A,EMAIL=a@example.com,DATE='1700000000 +0000'}
git init -q -b main r; cd r
echo 1 > f; git add f; git commit -qm one; echo 2 > f; git stash -q
git stash branch try "$(git rev-parse stash)" > /dev/null; echo "status $?"
## status: 0
## stdout:
status 0
## stderr:
Switched to a new branch 'try'

#### a stash in which a file became a folder pops
export GIT_{AUTHOR,COMMITTER}_{NAME=A,EMAIL=a@example.com,DATE='1700000000 +0000'}
git init -q -b main r; cd r
echo 1 > f; git add f; git commit -qm one; git rm -q f; mkdir f; echo new > f/g
git stash -qu; git stash pop -q --index; echo "status $?"; git stash list | wc -l
## status: 0
## stdout:
status 0
0

#### a tag may have an unknown header
export GIT_{AUTHOR,COMMITTER}_{NAME=A,EMAIL=a@example.com,DATE='1700000000 +0000'}
git init -q -b main r; cd r
git commit -q --allow-empty -m one; git tag plain
id=$(printf '%s\n' "object $(git rev-parse HEAD)" 'type commit' 'tag two' 'tagger A <a@example.com> 1700000000 +0000' 'gpgsig-sha256 first' ' second' '' text | git hash-object -t tag -w --stdin)
git update-ref refs/tags/two "$id"; git tag --contains HEAD; echo "status $?"
## status: 0
## stdout:
plain
two
status 0

#### add finds the files beside .git when the work tree is higher up
git init -q -b main top/r; cd top; git -C r config core.worktree "$PWD"; touch r/f
git -C r add f; echo "status $?"; git -C r ls-files
## status: 0
## stdout:
status 0
f

#### stash pop merges as the merge attribute and the conflict style say
export GIT_{AUTHOR,COMMITTER}_{NAME=A,EMAIL=a@example.com,DATE='1700000000 +0000'}
git init -q -b main r; cd r
printf '%s\n' 'never -merge' 'both merge=union' 'long conflict-marker-size=10' > .gitattributes
seq 9 | tee never both long > plain; git add .; git commit -qm one
sed -i 1s/^/x/ never; sed -i '5s/.*/same\ntheirs/' both long plain; git stash -q
sed -i 9s/^/y/ never; sed -i '5s/.*/same\nours/' both long plain; git commit -qam two
for style in merge diff3 zdiff3; do
    git -c merge.conflictStyle=$style stash pop -q > /dev/null; git status -s; paste -s never both long plain
    git reset -q --hard
done
## status: 0
## stdout:
M  both
UU long
UU never
UU plain
1	2	3	4	5	6	7	8	y9
1	2	3	4	same	ours	theirs	6	7	8	9
1	2	3	4	same	<<<<<<<<<< Updated upstream	ours	==========	theirs	>>>>>>>>>> Stashed changes	6	7	8	9
1	2	3	4	same	<<<<<<< Updated upstream	ours	=======	theirs	>>>>>>> Stashed changes	6	7	8	9
M  both
UU long
UU never
UU plain
1	2	3	4	5	6	7	8	y9
1	2	3	4	same	ours	same	theirs	6	7	8	9
1	2	3	4	<<<<<<<<<< Updated upstream	same	ours	|||||||||| Stash base	5	==========	same	theirs	>>>>>>>>>> Stashed changes	6	7	8	9
1	2	3	4	<<<<<<< Updated upstream	same	ours	||||||| Stash base	5	=======	same	theirs	>>>>>>> Stashed changes	6	7	8	9
M  both
UU long
UU never
UU plain
1	2	3	4	5	6	7	8	y9
1	2	3	4	same	ours	theirs	6	7	8	9
1	2	3	4	same	<<<<<<<<<< Updated upstream	ours	|||||||||| Stash base	5	==========	theirs	>>>>>>>>>> Stashed changes	6	7	8	9
1	2	3	4	same	<<<<<<< Updated upstream	ours	||||||| Stash base	5	=======	theirs	>>>>>>> Stashed changes	6	7	8	9
## wentle-stderr: -q does not silence the warning
warning: Cannot merge binary files: never (Updated upstream vs. Stashed changes)
warning: Cannot merge binary files: never (Updated upstream vs. Stashed changes)
warning: Cannot merge binary files: never (Updated upstream vs. Stashed changes)

#### replacement objects and grafts change the history that is shown
export GIT_{AUTHOR,COMMITTER}_{NAME=A,EMAIL=a@example.com,DATE='1700000000 +0000'}
git init -q -b main r; cd r
for name in one two three four; do git commit -q --allow-empty -m $name; done
git update-ref "refs/replace/$(git rev-parse HEAD~)" HEAD~2
git log --format=%s | paste -s; git --no-replace-objects log --format=%s | paste -s
git update-ref -d "refs/replace/$(git rev-parse HEAD~)"
mkdir -p .git/info; echo $(git rev-parse HEAD HEAD~3) > .git/info/grafts; git log --format=%s 2> /dev/null | paste -s
## status: 0
## stdout:
four	two	one
four	three	two	one
four	one

#### submodule.NAME.ignore applies to diff
export GIT_{AUTHOR,COMMITTER}_{NAME=A,EMAIL=a@example.com,DATE='1700000000 +0000'}
git init -q -b main r; cd r
git init -q sub; echo 1 > sub/f; git -C sub add f; git -C sub commit -qm one
printf '[submodule "s"]\n\tpath = sub\n\turl = ./x\n' > .gitmodules; git add . 2> /dev/null; git commit -qm one
show() { for when in none dirty all; do echo "$when: $(git -c submodule.s.ignore=$when diff --name-only "$@")"; done; }
echo 2 > sub/f; show
git -C sub commit -qam two; show; show --ignore-submodules=none; show HEAD
## status: 0
## stdout-escaped:
none: sub\n
dirty: \n
all: \n
none: sub\n
dirty: sub\n
all: \n
none: sub\n
dirty: sub\n
all: sub\n
none: sub\n
dirty: sub\n
all: \n

#### stash drop leaves the list alone while the stash is locked
export GIT_{AUTHOR,COMMITTER}_{NAME=A,EMAIL=a@example.com,DATE='1700000000 +0000'}
git init -q -b main r; cd r
echo 0 > f; git add f; git commit -qm one; for i in 1 2; do echo $i > f; git stash -qm $i; done
touch .git/refs/stash.lock; git stash drop || echo refused; git stash list
rm .git/refs/stash.lock; git stash drop -q; git stash list; git show stash:f
## status: 0
## stdout:
refused
stash@{0}: On main: 2
stash@{1}: On main: 1
stash@{0}: On main: 1
1
## stderr:
error: cannot lock ref 'refs/stash': Unable to create '/workspace/r/.git/refs/stash.lock': File exists.

Another git process seems to be running in this repository, e.g.
an editor opened by 'git commit'. Please make sure all processes
are terminated then try again. If it still fails, a git process
may have crashed in this repository earlier:
remove the file manually to continue.
error: refs/stash@{0}: Could not drop stash entry
## wentle-stderr: shorter advice
fatal: cannot lock ref 'refs/stash': Unable to create '/workspace/r/.git/refs/stash.lock': File exists.

Another git process seems to be running in this repository.
If there is none, an earlier one was killed: remove the file and try again.
