# Recorded from git 2.47.

#### making and listing
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
t branch topic; t branch old HEAD~; t branch topic; t branch -f topic HEAD~; t branch -f main HEAD~; t branch x nothing; t branch 'a b'; t branch topic/x
git remote add origin /nowhere; git update-ref refs/remotes/origin/main HEAD~; git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/main
t branch far origin/main; t branch -u origin/main; t branch; t branch -r; t branch -a; t branch -av; t branch -vv; t branch --show-current
t branch --list 't*' 'o*'; t branch --contains main; t branch --merged old; t branch --no-merged old; t branch --points-at HEAD; t branch --sort=-refname
t branch --format='%(HEAD)%(refname:short) %(objectname:short) %(upstream:short)%(upstream:track) %(subject)'; git branch -a --color | cat -v
t branch --unset-upstream; t branch --unset-upstream; t branch -rd origin/main
## status: 0
## stdout:
> branch topic
> branch old HEAD~
> branch topic
fatal: a branch named 'topic' already exists
[128]
> branch -f topic HEAD~
> branch -f main HEAD~
fatal: cannot force update the branch 'main' used by worktree at '/workspace'
[128]
> branch x nothing
fatal: not a valid object name: 'nothing'
[128]
> branch a b
fatal: 'a b' is not a valid branch name
hint: See `man git check-ref-format`
hint: Disable this message with "git config advice.refSyntax false"
[128]
> branch topic/x
fatal: cannot lock ref 'refs/heads/topic/x': 'refs/heads/topic' exists; cannot create 'refs/heads/topic/x'
[128]
> branch far origin/main
branch 'far' set up to track 'origin/main'.
> branch -u origin/main
branch 'main' set up to track 'origin/main'.
> branch
  far
* main
  old
  topic
> branch -r
  origin/HEAD -> origin/main
  origin/main
> branch -a
  far
* main
  old
  topic
  remotes/origin/HEAD -> origin/main
  remotes/origin/main
> branch -av
  far                 d721a86 one
* main                9bcd823 [ahead 1] two
  old                 d721a86 one
  topic               d721a86 one
  remotes/origin/HEAD -> origin/main
  remotes/origin/main d721a86 one
> branch -vv
  far   d721a86 [origin/main] one
* main  9bcd823 [origin/main: ahead 1] two
  old   d721a86 one
  topic d721a86 one
> branch --show-current
main
> branch --list t* o*
  old
  topic
> branch --contains main
* main
> branch --merged old
  far
  old
  topic
> branch --no-merged old
* main
> branch --points-at HEAD
* main
> branch --sort=-refname
  topic
  old
* main
  far
> branch --format=%(HEAD)%(refname:short) %(objectname:short) %(upstream:short)%(upstream:track) %(subject)
 far d721a86 origin/main one
*main 9bcd823 origin/main[ahead 1] two
 old d721a86  one
 topic d721a86  one
  far^[[m
* ^[[32mmain^[[m
  old^[[m
  topic^[[m
  ^[[31mremotes/origin/HEAD^[[m -> origin/main
  ^[[31mremotes/origin/main^[[m
> branch --unset-upstream
> branch --unset-upstream
fatal: branch 'main' has no upstream information
[128]
> branch -rd origin/main
Deleted remote-tracking branch origin/main (was d721a86).

#### deleting
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
git branch old HEAD~; git checkout -qb a/new; git commit -q --allow-empty -m x; git checkout -q main; git branch -qu main a/new
t branch -d; t branch -d main nothing old; t branch -d a/new; t branch -D a/new; t branch a; t branch; cat .git/config
## status: 0
## stdout:
> branch -d
fatal: branch name required
[128]
> branch -d main nothing old
error: cannot delete branch 'main' used by worktree at '/workspace'
error: branch 'nothing' not found
Deleted branch old (was d721a86).
[1]
> branch -d a/new
error: the branch 'a/new' is not fully merged
hint: If you are sure you want to delete it, run 'git branch -D a/new'
hint: Disable this message with "git config advice.forceDeleteBranch false"
[1]
> branch -D a/new
Deleted branch a/new (was 426ccc7).
> branch a
> branch
  a
* main
[core]
	repositoryformatversion = 0
	filemode = true
	bare = false
	logallrefupdates = true

#### renaming and copying
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
git branch -qt side main; t branch -m trunk; t branch -m side trunk; t branch -m nothing x; t branch -m side side/x; t branch -c side/x copy
t branch -M copy side/x; t branch -M trunk; t branch; cut -f2 .git/logs/HEAD .git/logs/refs/heads/trunk; git config --get-regexp branch | sort -u
git init -qb master fresh; cd fresh; t branch x; t branch -M main; t status -sb
## status: 0
## stdout:
> branch -m trunk
> branch -m side trunk
fatal: a branch named 'trunk' already exists
[128]
> branch -m nothing x
fatal: no branch named 'nothing'
[128]
> branch -m side side/x
> branch -c side/x copy
> branch -M copy side/x
> branch -M trunk
> branch
  side/x
* trunk
commit (initial): one
commit: two
Branch: renamed refs/heads/main to refs/heads/trunk
Branch: renamed refs/heads/main to refs/heads/trunk
Branch: renamed refs/heads/trunk to refs/heads/trunk
Branch: renamed refs/heads/trunk to refs/heads/trunk
commit (initial): one
commit: two
Branch: renamed refs/heads/main to refs/heads/trunk
Branch: renamed refs/heads/trunk to refs/heads/trunk
branch.side/x.merge refs/heads/main
branch.side/x.remote .
> branch x
fatal: not a valid object name: 'master'
[128]
> branch -M main
> status -sb
## No commits yet on main

#### packed references
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
id=$(git rev-parse HEAD); printf '# pack-refs with: peeled fully-peeled sorted \n%s refs/heads/p/q\n%s refs/heads/r\n' $id $id >.git/packed-refs
t branch p; git branch -f r HEAD~; t branch -v; t branch -d r; t branch; cat .git/packed-refs
## status: 0
## stdout-escaped:
> branch p\n
fatal: cannot lock ref 'refs/heads/p': 'refs/heads/p/q' exists; cannot create 'refs/heads/p'\n
[128]\n
> branch -v\n
* main 9bcd823 two\n
  p/q  9bcd823 two\n
  r    d721a86 one\n
> branch -d r\n
Deleted branch r (was d721a86).\n
> branch\n
* main\n
  p/q\n
\x23 pack-refs with: peeled fully-peeled sorted \n
9bcd8234e5cf4d49e1fd182feaff1397585b008d refs/heads/p/q\n

#### tags
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
t tag v1.10; t tag v1.9 HEAD~; t tag -a v2 -m $'Two\n\nMore\n# comment'; t tag v2; t tag -f v1.10 HEAD~; t tag 'a b'; t tag x nothing
t tag; t tag -l 'v1*' --sort=-v:refname; t tag -n; t tag -n3; t tag --points-at HEAD; t tag --contains HEAD; t show-ref --tags -d; t tag -d v1.9 nothing
t for-each-ref; t for-each-ref --count 1 --sort=-creatordate --format='%(refname:lstrip=-1)%09%(*objectname:short) %(taggername) %(creatordate:iso) %(contents:body)' refs/tags
## status: 0
## stdout-escaped:
> tag v1.10\n
> tag v1.9 HEAD~\n
> tag -a v2 -m Two\n
\n
More\n
\x23 comment\n
> tag v2\n
fatal: tag 'v2' already exists\n
[128]\n
> tag -f v1.10 HEAD~\n
Updated tag 'v1.10' (was 9bcd823)\n
> tag a b\n
fatal: 'a b' is not a valid tag name.\n
[128]\n
> tag x nothing\n
fatal: Failed to resolve 'nothing' as a valid ref.\n
[128]\n
> tag\n
v1.10\n
v1.9\n
v2\n
> tag -l v1* --sort=-v:refname\n
v1.10\n
v1.9\n
> tag -n\n
v1.10           one\n
v1.9            one\n
v2              Two\n
> tag -n3\n
v1.10           one\n
v1.9            one\n
v2              Two\n
    \n
    More\n
> tag --points-at HEAD\n
v2\n
> tag --contains HEAD\n
v2\n
> show-ref --tags -d\n
d721a86d2fe4e501e4e38fc99f22affe565507a3 refs/tags/v1.10\n
d721a86d2fe4e501e4e38fc99f22affe565507a3 refs/tags/v1.9\n
f21b7aa12e4c0eab812496c12c5d87dfe2fbf82a refs/tags/v2\n
9bcd8234e5cf4d49e1fd182feaff1397585b008d refs/tags/v2^{}\n
> tag -d v1.9 nothing\n
error: tag 'nothing' not found.\n
Deleted tag 'v1.9' (was d721a86)\n
[1]\n
> for-each-ref\n
9bcd8234e5cf4d49e1fd182feaff1397585b008d commit\trefs/heads/main\n
d721a86d2fe4e501e4e38fc99f22affe565507a3 commit\trefs/tags/v1.10\n
f21b7aa12e4c0eab812496c12c5d87dfe2fbf82a tag\trefs/tags/v2\n
> for-each-ref --count 1 --sort=-creatordate --format=%(refname:lstrip=-1)%09%(*objectname:short) %(taggername) %(creatordate:iso) %(contents:body) refs/tags\n
v1.10\t  2023-11-14 23:13:20 +0100 \n

#### plumbing for references
exec 3>&2 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
t symbolic-ref HEAD; t symbolic-ref --short HEAD; t symbolic-ref -q refs/heads/main; t symbolic-ref HEAD x; t show-ref --head; t show-ref -s main
t show-ref --verify -q refs/heads/x; t show-ref --verify refs/heads/x; t update-ref refs/heads/x HEAD~; t show-ref --heads --abbrev
git update-ref refs/heads/x HEAD HEAD 2>&3 || echo refused; t update-ref -d refs/heads/x; t show-ref x
## status: 0
## stdout:
> symbolic-ref HEAD
refs/heads/main
> symbolic-ref --short HEAD
main
> symbolic-ref -q refs/heads/main
[1]
> symbolic-ref HEAD x
fatal: Refusing to point HEAD outside of refs/
[128]
> show-ref --head
9bcd8234e5cf4d49e1fd182feaff1397585b008d HEAD
9bcd8234e5cf4d49e1fd182feaff1397585b008d refs/heads/main
> show-ref -s main
9bcd8234e5cf4d49e1fd182feaff1397585b008d
> show-ref --verify -q refs/heads/x
[1]
> show-ref --verify refs/heads/x
fatal: 'refs/heads/x' - not a valid ref
[128]
> update-ref refs/heads/x HEAD~
> show-ref --heads --abbrev
9bcd823 refs/heads/main
d721a86 refs/heads/x
refused
> update-ref -d refs/heads/x
> show-ref x
[1]
## stderr:
fatal: update_ref failed for ref 'refs/heads/x': cannot lock ref 'refs/heads/x': is at d721a86d2fe4e501e4e38fc99f22affe565507a3 but expected 9bcd8234e5cf4d49e1fd182feaff1397585b008d

#### remotes
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
mkdir d; seq 9 >a; echo b >b; echo c >d/c; git add .; git commit -qm one; echo 10 >>a; git commit -qam two
t remote; t remote add origin https://example.com/a; t remote add origin x; t remote add b gh:b; git config url.https://example.com/.insteadOf gh:
t remote -v; t remote set-url origin /there; t remote get-url origin; t remote get-url none; t remote remove b; t remote remove b; t remote
## status: 0
## stdout:
> remote
> remote add origin https://example.com/a
> remote add origin x
error: remote origin already exists.
[3]
> remote add b gh:b
> remote -v
b	https://example.com/b (fetch)
b	https://example.com/b (push)
origin	https://example.com/a (fetch)
origin	https://example.com/a (push)
> remote set-url origin /there
> remote get-url origin
/there
> remote get-url none
error: No such remote 'none'
[2]
> remote remove b
> remote remove b
error: No such remote: 'b'
[2]
> remote
origin
