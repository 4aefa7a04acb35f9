#### what is missing says that it is unsupported
git init -qb main
git send-email; echo $?
git blame --reverse f; echo $?
git --html-path; echo $?
git rerere diff; echo $?
git -c commit.gpgSign=true commit -m x; echo $?
## differs: this git lacks them
## status: 0
## stdout:
1
129
129
128
128
## stderr:
git: 'send-email' is unsupported, or is not a git command. See 'git --help'.
error: unknown option `reverse', or an unsupported one; 'git blame -h' shows the usage
error: unknown option `html-path', or an unsupported one; 'git -h' shows the usage
fatal: git rerere diff is unsupported in this sandbox's git
fatal: signing, which commit.gpgSign asks for and --no-gpg-sign turns off, is unsupported in this sandbox's git

#### a repository in another format is refused
git init -qb main
git config core.repositoryFormatVersion 1
git config extensions.objectFormat sha256
git status
## differs: only SHA-1 is supported
## status: 128
## stderr:
fatal: a repository with extensions.objectformat=sha256 is unsupported in this sandbox's git

#### a setting or variable that a command would have to ignore is refused by name
git init -qb main
git -c log.showSignature=true log; echo $?
git -c log.showSignature=true status -s; echo $?
git -c log.showSignature=true -c log.showSignature=no log --all; echo $?
GIT_DEFAULT_HASH=sha256 git init other; echo $?
## differs: git has these
## status: 0
## stdout:
128
0
0
128
## stderr:
fatal: the setting log.showSignature=true is unsupported in this sandbox's git log
To go on without it, run git with -c log.showSignature=false
fatal: the variable GIT_DEFAULT_HASH=sha256 is unsupported in this sandbox's git

#### a staged file is not lost when its directory becomes a file
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com}; git init -qb main
touch a; git add a; git commit -qm file; git switch -qc topic
git rm -q a; mkdir a; touch a/x; git add a; git commit -qm directory
echo work >a/staged; git add a; git switch main; cat a/staged
## differs: git deletes the staged file
## status: 0
## stdout:
work
## stderr:
error: Your local changes to the following files would be overwritten by checkout:
	a/staged
Please commit your changes or stash them before you switch branches.
Aborting

#### of commands that race for the index, each either fails or takes effect
git init -qb main
for i in $(seq 20); do echo $i >$i; git add $i 2>/dev/null && echo $i >>/tmp/added & done; wait
diff <(git ls-files) <(sort /tmp/added) && ls .git | grep -c lock
## status: 1
## stdout:
0
