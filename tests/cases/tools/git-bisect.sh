# Recorded from git 2.47.

#### a search by hand
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; c() { git add -A; git commit -qm "$1"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
for n in $(seq 20); do echo $n >n; c "commit $n"; done
t bisect good; t bisect start; t bisect bad; t bisect good HEAD~19; t status; t bisect skip; t bisect good; t bisect terms; git bisect log >/tmp/log; cat /tmp/log; t bisect reset; t bisect replay /tmp/log; t bisect reset; t bisect log; ls .git | grep -e ^[A-Z] -e ^seq -e ^reb
## status: 0
## stdout:
> bisect good
You need to start by "git bisect start"

[1]
> bisect start
status: waiting for both good and bad commits
> bisect bad
status: waiting for good commit(s), bad commit known
> bisect good HEAD~19
Bisecting: 9 revisions left to test after this (roughly 3 steps)
[6d5d5326310c50c3856aa2a868711322fc9e1772] commit 10
> status
HEAD detached at 6d5d532
You are currently bisecting, started from branch 'main'.
  (use "git bisect reset" to get back to the original branch)

nothing to commit, working tree clean
> bisect skip
Bisecting: 9 revisions left to test after this (roughly 3 steps)
[7d130ae7968c761416e52e8000ee29fc44349964] commit 9
> bisect good
Bisecting: 5 revisions left to test after this (roughly 3 steps)
[1ce554ab89a9a0c72be03266e6c6fb103ba81930] commit 14
> bisect terms
Your current terms are good for the old state
and bad for the new state.
git bisect start
# status: waiting for both good and bad commits
# bad: [66897abd9e25a87c60a849ce2faafdeac8460223] commit 20
git bisect bad 66897abd9e25a87c60a849ce2faafdeac8460223
# status: waiting for good commit(s), bad commit known
# good: [0a7d991dc11218a8313006022c572adbd0a34a6c] commit 1
git bisect good 0a7d991dc11218a8313006022c572adbd0a34a6c
# skip: [6d5d5326310c50c3856aa2a868711322fc9e1772] commit 10
git bisect skip 6d5d5326310c50c3856aa2a868711322fc9e1772
# good: [7d130ae7968c761416e52e8000ee29fc44349964] commit 9
git bisect good 7d130ae7968c761416e52e8000ee29fc44349964
> bisect reset
Previous HEAD position was 1ce554a commit 14
Switched to branch 'main'
> bisect replay /tmp/log
status: waiting for both good and bad commits
Bisecting: 5 revisions left to test after this (roughly 3 steps)
[1ce554ab89a9a0c72be03266e6c6fb103ba81930] commit 14
> bisect reset
Previous HEAD position was 1ce554a commit 14
Switched to branch 'main'
> bisect log
error: We are not bisecting.
[1]
COMMIT_EDITMSG
HEAD

#### a search by a command, through merges
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; c() { git add -A; git commit -qm "$1"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
for n in $(seq 6); do echo $n >n; c "commit $n"; done; git switch -qc side HEAD~4; for n in $(seq 5); do echo $n >s; c "side $n"; done; git switch -q main; git merge -q side; echo 7 >n; c last
t bisect start HEAD main~7; t bisect run sh -c 'grep -qs "[345]" s && exit 1; exit 0'; t bisect reset; t bisect start --no-checkout --term-new=slow --term-old=fast main~2 side; t bisect fast; t bisect slow; t bisect reset
t bisect start main~2 main~5; t bisect run sh -c 'exit 125'; git bisect reset; t bisect start main~3 main
## status: 0
## stdout:
> bisect start HEAD main~7
Bisecting: 5 revisions left to test after this (roughly 3 steps)
[0831ecac967fad95978f37ea5c0f329f49f8ad4b] side 5
> bisect run sh -c grep -qs "[345]" s && exit 1; exit 0
running 'sh' '-c' 'grep -qs "[345]" s && exit 1; exit 0'
Bisecting: 2 revisions left to test after this (roughly 2 steps)
[b0d0a894f82e3b894407ba8263a37670fd4b0cfb] side 2
running 'sh' '-c' 'grep -qs "[345]" s && exit 1; exit 0'
Bisecting: 0 revisions left to test after this (roughly 1 step)
[b9a9cdebca9a112c43c47344e009b22eb04718df] side 4
running 'sh' '-c' 'grep -qs "[345]" s && exit 1; exit 0'
Bisecting: 0 revisions left to test after this (roughly 0 steps)
[fcf04aa671164d54d9b0edb32b3b6b09910fd247] side 3
running 'sh' '-c' 'grep -qs "[345]" s && exit 1; exit 0'
fcf04aa671164d54d9b0edb32b3b6b09910fd247 is the first bad commit
commit fcf04aa671164d54d9b0edb32b3b6b09910fd247
Author: Ann <ann@example.com>
Date:   Tue Nov 14 23:13:20 2023 +0100

    side 3

 s | 2 +-
 1 file changed, 1 insertion(+), 1 deletion(-)
bisect found first bad commit
> bisect reset
Previous HEAD position was fcf04aa side 3
Switched to branch 'main'
> bisect start --no-checkout --term-new=slow --term-old=fast main~2 side
Bisecting: a merge base must be tested
[c73fc88e475b1cc03f2cfd44cdcc8bab8a8b7d91] commit 2
> bisect fast
Bisecting: 1 revision left to test after this (roughly 1 step)
[d477280d939117f899000abdd1c91d6902bfa1e4] commit 4
> bisect slow
Bisecting: 0 revisions left to test after this (roughly 0 steps)
[31bc751e86ee890bf46660f27660f54922a8f4f6] commit 3
> bisect reset
> bisect start main~2 main~5
Bisecting: 0 revisions left to test after this (roughly 1 step)
[be2f65270b745faf0aba2d7f661c4fb09673d47d] commit 5
> bisect run sh -c exit 125
running 'sh' '-c' 'exit 125'
Bisecting: 0 revisions left to test after this (roughly 1 step)
[d477280d939117f899000abdd1c91d6902bfa1e4] commit 4
running 'sh' '-c' 'exit 125'
There are only 'skip'ped commits left to test.
The first bad commit could be any of:
be2f65270b745faf0aba2d7f661c4fb09673d47d
d477280d939117f899000abdd1c91d6902bfa1e4
7c36e53867382bb0b57d1ab2b4682b790ef3fd56
We cannot bisect more!
error: bisect run cannot continue any more
[2]
Previous HEAD position was d477280 commit 4
Switched to branch 'main'
> bisect start main~3 main
Some good revs are not ancestors of the bad rev.
git bisect cannot work properly in this case.
Maybe you mistook good and bad revs?
[1]
