# Recorded from git 2.47.

#### merges, renames and ranges
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com}; now=1700000000; git init -qb main
c() { export GIT_{AUTHOR,COMMITTER}_DATE="$((now += 86400)) +0100"; git add -A; git commit -q --allow-empty -m "$@"; }
m() { printf '%s\n' $(git rev-parse "$@") > .git/MERGE_HEAD; printf no-ff > .git/MERGE_MODE; c "merge $*"; }
seq 12 > f; echo a > a; c one; git tag -a v1 -m 'First release'; git switch -qc side; sed -i s/^2$/two/ f; c two; echo s > s; c three
git switch -q main; sed -i s/^11$/eleven/ f; c four; sed -i 's/^2$/deux/' f; echo s > s; m side; echo b >> a; c five
git mv f g; c rename; t blame g; t blame -s -L2,+2 -L'/ele/,' g; t blame -e --date=short -L2,2 side -- f; t blame -s -L1,2 side.. -- g; t blame -p -L1,2 g; t blame -L99 g; t blame nope
## status: 0
## stdout:
> blame g
^389aae0 f (Ann 2023-11-15 23:13:20 +0100  1) 1
6f7c1605 f (Ann 2023-11-23 23:13:20 +0100  2) deux
^389aae0 f (Ann 2023-11-15 23:13:20 +0100  3) 3
^389aae0 f (Ann 2023-11-15 23:13:20 +0100  4) 4
^389aae0 f (Ann 2023-11-15 23:13:20 +0100  5) 5
^389aae0 f (Ann 2023-11-15 23:13:20 +0100  6) 6
^389aae0 f (Ann 2023-11-15 23:13:20 +0100  7) 7
^389aae0 f (Ann 2023-11-15 23:13:20 +0100  8) 8
^389aae0 f (Ann 2023-11-15 23:13:20 +0100  9) 9
^389aae0 f (Ann 2023-11-15 23:13:20 +0100 10) 10
0148907a f (Ann 2023-11-21 23:13:20 +0100 11) eleven
^389aae0 f (Ann 2023-11-15 23:13:20 +0100 12) 12
> blame -s -L2,+2 -L/ele/, g
6f7c1605 f  2) deux
^389aae0 f  3) 3
0148907a f 11) eleven
^389aae0 f 12) 12
> blame -e --date=short -L2,2 side -- f
0c489695 (<ann@example.com> 2023-11-17 2) two
> blame -s -L1,2 side.. -- g
^389aae0 f 1) 1
6f7c1605 f 2) deux
> blame -p -L1,2 g
389aae00bf98fe277cca1d582dba5b9a85cc85b0 1 1 1
author Ann
author-mail <ann@example.com>
author-time 1700086400
author-tz +0100
committer Ann
committer-mail <ann@example.com>
committer-time 1700172800
committer-tz +0100
summary one
boundary
filename f
	1
6f7c1605cede21c021555a8bf0b9b02a83680367 2 2 1
author Ann
author-mail <ann@example.com>
author-time 1700777600
author-tz +0100
committer Ann
committer-mail <ann@example.com>
committer-time 1700864000
committer-tz +0100
summary merge side
previous 0148907a1c3641ffaead9c9b868dd863f10d3dc0 f
filename f
	deux
> blame -L99 g
fatal: file g has only 12 lines
[128]
> blame nope
fatal: no such path 'nope' in HEAD
[128]

#### uncommitted, reindented and moved lines
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com}; now=1700000000; git init -qb main
c() { export GIT_{AUTHOR,COMMITTER}_DATE="$((now += 86400)) +0100"; git add -A; git commit -q --allow-empty -m "$@"; }
printf '#include <x>\n\n// Greets.\nint main(void)\n{\n\tputs("Hello");\n\treturn 0;\n}\n\nstatic int other(int a)\n{\n\tint b = a;\n\tb++;\n\tb *= 2;\n\treturn b; /* hello */\n}\n' > m.c
c one; sed -i 's/^\t/    /' m.c; c indent; t blame -sw -L:main m.c; tail -n 7 m.c > o.c; sed -i '10,$d' m.c; c split; echo new >> o.c; t blame -s o.c; t blame -s -C o.c
## status: 0
## stdout-escaped:
> blame -sw -L:main m.c\n
^801ab42 4) int main(void)\n
^801ab42 5) {\n
^801ab42 6)     puts("Hello");\n
^801ab42 7)     return 0;\n
^801ab42 8) }\n
^801ab42 9) \n
> blame -s o.c\n
82cd00e1 1) static int other(int a)\n
82cd00e1 2) {\n
82cd00e1 3)     int b = a;\n
82cd00e1 4)     b++;\n
82cd00e1 5)     b *= 2;\n
82cd00e1 6)     return b; /* hello */\n
82cd00e1 7) }\n
00000000 8) new\n
> blame -s -C o.c\n
82cd00e1 1) static int other(int a)\n
82cd00e1 2) {\n
82cd00e1 3)     int b = a;\n
82cd00e1 4)     b++;\n
82cd00e1 5)     b *= 2;\n
82cd00e1 6)     return b; /* hello */\n
82cd00e1 7) }\n
00000000 8) new\n

#### a commit that only reformats is passed over
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
save() { echo "$2" >> "$1"; git add "$1"; git commit -qm "$2"; }
printf 'first(alpha, beta)\n' > a; git add a; git commit -qm one; save a 'second(gamma, delta)'
sed -i 's/, /,\n    /' a; git commit -qam format; git rev-parse HEAD > list; t blame -s --ignore-rev HEAD a; t -c blame.ignoreRevsFile=list blame -s a
## status: 0
## stdout:
> blame -s --ignore-rev HEAD a
^07e5f7d 1) first(alpha,
^07e5f7d 2)     beta)
84d65ff2 3) second(gamma,
84d65ff2 4)     delta)
> -c blame.ignoreRevsFile=list blame -s a
^07e5f7d 1) first(alpha,
^07e5f7d 2)     beta)
84d65ff2 3) second(gamma,
84d65ff2 4)     delta)

#### lines are coloured, or listed a commit at a time
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
save() { echo "$2" >> "$1"; git add "$1"; git commit -qm "$2"; }
printf '%s\n' a b > f; git add f; git commit -qm one; GIT_COMMITTER_DATE='1700000100 +0100' save f c
git blame -s --color-lines f | cat -v; git blame -s --color-by-age f | cat -v; t blame --incremental f
## status: 0
## stdout:
^17caa58 1) a
^[[36m^17caa58 2) ^[[mb
8527e78e 3) c
^[[34m^17caa58 1) ^[[ma
^[[34m^17caa58 2) ^[[mb
^[[34m8527e78e 3) ^[[mc
> blame --incremental f
8527e78eb226f5e5848d41181c84b2090ed4a688 3 3 1
author Ann
author-mail <ann@example.com>
author-time 1700000000
author-tz +0100
committer Ann
committer-mail <ann@example.com>
committer-time 1700000100
committer-tz +0100
summary c
previous 17caa58854de5a7fc6e63181caba3d69b6e6b0b3 f
filename f
17caa58854de5a7fc6e63181caba3d69b6e6b0b3 1 1 2
author Ann
author-mail <ann@example.com>
author-time 1700000000
author-tz +0100
committer Ann
committer-mail <ann@example.com>
committer-time 1700000000
committer-tz +0100
summary one
boundary
filename f
