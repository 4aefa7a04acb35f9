# Recorded from git 2.47.

#### adding, showing and removing
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; c() { git add -A; git commit -qm "$1"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
echo a >a; c one; echo b >b; c two
t notes add -m first -m second; t notes add -m again; t notes append -m third; t notes show; t notes copy HEAD HEAD~; t notes --ref=other add -m elsewhere; t log -1 --notes=* ; t notes list; GIT_EDITOR='sed -i 1d' t notes edit
t log -1 --format=%N; t notes remove HEAD~; t notes remove HEAD~; t notes show HEAD~; t log --format='%h %s' refs/notes/commits; t notes get-ref
git config notes.rewriteRef refs/notes/commits; git commit -q --amend -m better; t notes show; git rebase -q -f --signoff HEAD~; t notes show
## status: 0
## stdout-escaped:
> notes add -m first -m second\n
> notes add -m again\n
error: Cannot add notes. Found existing notes for object bd24cae71fc2d2a77ba13f9f539a90bed8329a11. Use '-f' to overwrite existing notes\n
[1]\n
> notes append -m third\n
> notes show\n
first\n
\n
second\n
\n
third\n
> notes copy HEAD HEAD~\n
> notes --ref=other add -m elsewhere\n
> log -1 --notes=*\n
commit bd24cae71fc2d2a77ba13f9f539a90bed8329a11\n
Author: Ann <ann@example.com>\n
Date:   Tue Nov 14 23:13:20 2023 +0100\n
\n
    two\n
\n
Notes:\n
    first\n
    \n
    second\n
    \n
    third\n
\n
Notes (other):\n
    elsewhere\n
> notes list\n
2877fab9aeedb721780a2c02815ba6307a0808fa 312221f845be02bf7ec91b9a0ccfac332ada4df7\n
2877fab9aeedb721780a2c02815ba6307a0808fa bd24cae71fc2d2a77ba13f9f539a90bed8329a11\n
> notes edit\n
> log -1 --format=%N\n
second\n
\n
third\n
\n
> notes remove HEAD~\n
Removing note for object HEAD~\n
> notes remove HEAD~\n
Object HEAD~ has no note\n
[1]\n
> notes show HEAD~\n
error: no note found for object 312221f845be02bf7ec91b9a0ccfac332ada4df7.\n
[1]\n
> log --format=%h %s refs/notes/commits\n
259915d Notes removed by 'git notes remove'\n
3f192f8 Notes added by 'git notes edit'\n
9ee4315 Notes added by 'git notes copy'\n
3ee069d Notes added by 'git notes append'\n
e55f698 Notes added by 'git notes add'\n
> notes get-ref\n
refs/notes/commits\n
> notes show\n
second\n
\n
third\n
> notes show\n
second\n
\n
third\n

#### merging
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }; c() { git add -A; git commit -qm "$1"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
echo a >a; c one; echo b >b; c two; git notes add -m base; git update-ref refs/notes/x refs/notes/commits; git notes add -f -m ours; git notes --ref=x add -f -m theirs; git notes --ref=x add -m more HEAD~
t notes merge x; cat .git/NOTES_MERGE_WORKTREE/*; t notes merge --commit; t log -1 --format=%B notes/commits; git update-ref refs/notes/commits notes/commits~; git notes merge -q -s union x; t log --format=%N
## status: 0
## stdout-escaped:
Overwriting existing notes for object bd24cae71fc2d2a77ba13f9f539a90bed8329a11\n
Overwriting existing notes for object bd24cae71fc2d2a77ba13f9f539a90bed8329a11\n
> notes merge x\n
Automatic notes merge failed. Fix conflicts in .git/NOTES_MERGE_WORKTREE and commit the result with 'git notes merge --commit', or abort the merge with 'git notes merge --abort'.\n
Auto-merging notes for bd24cae71fc2d2a77ba13f9f539a90bed8329a11\n
CONFLICT (content): Merge conflict in notes for object bd24cae71fc2d2a77ba13f9f539a90bed8329a11\n
[1]\n
<<<<<<< refs/notes/commits\n
ours\n
=======\n
theirs\n
>>>>>>> refs/notes/x\n
> notes merge --commit\n
> log -1 --format=%B notes/commits\n
Merged notes from refs/notes/x into refs/notes/commits\n
\n
Conflicts:\n
\tbd24cae71fc2d2a77ba13f9f539a90bed8329a11\n
\n
> log --format=%N\n
ours\n
\n
theirs\n
\n
more\n
\n
