# Recorded from git 2.47.

#### where it looks
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com}; now=1700000000; git init -qb main
c() { export GIT_{AUTHOR,COMMITTER}_DATE="$((now += 86400)) +0100"; git add -A; git commit -q --allow-empty -m "$@"; }
printf '#include <x>\n\n// Greets.\nint main(void)\n{\n\tputs("Hello");\n\treturn 0;\n}\n\nstatic int other(int a)\n{\n\tint b = a;\n\tb++;\n\tb *= 2;\n\treturn b; /* hello */\n}\n' > m.c
mkdir d; echo hello > d/f; printf 'hello\0' > bin; echo '*.log' > .gitignore; c one; echo hello again >> d/f; echo hello | tee new > x.log
t grep hello; t grep --cached -I hello; t grep -l hello HEAD -- d; t grep -c --untracked hello; t grep -l --no-index hello -- '*.log'; cd d; t grep -n hello; t grep -L hello ..; t grep absent; t grep; t grep x nope
## status: 0
## stdout:
> grep hello
Binary file bin matches
d/f:hello
d/f:hello again
m.c:	return b; /* hello */
> grep --cached -I hello
d/f:hello
m.c:	return b; /* hello */
> grep -l hello HEAD -- d
HEAD:d/f
> grep -c --untracked hello
bin:1
d/f:2
m.c:1
new:1
> grep -l --no-index hello -- *.log
x.log
> grep -n hello
f:1:hello
f:2:hello again
> grep -L hello ..
../.gitignore
> grep absent
[1]
> grep
fatal: no pattern given
[128]
> grep x nope
fatal: ambiguous argument 'nope': unknown revision or path not in the working tree.
Use '--' to separate paths from revisions, like this:
'git <command> [<revision>...] -- [<file>...]'
[128]

#### patterns and output
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com}; now=1700000000; git init -qb main
c() { export GIT_{AUTHOR,COMMITTER}_DATE="$((now += 86400)) +0100"; git add -A; git commit -q --allow-empty -m "$@"; }
printf '#include <x>\n\n// Greets.\nint main(void)\n{\n\tputs("Hello");\n\treturn 0;\n}\n\nstatic int other(int a)\n{\n\tint b = a;\n\tb++;\n\tb *= 2;\n\treturn b; /* hello */\n}\n' > m.c
c one; t grep -inw hello; t grep -E -o --column 'b(\+| \*)+'; t grep -P '\d;'; t grep -F '*='; t grep -e int --and --not \( -e main -e other \); t grep '\('
t grep -n -C1 -e puts -e 'b++'; t grep -p -n 'b++'; t grep -W puts; t grep --heading --color -n -m1 int
## status: 0
## stdout-escaped:
> grep -inw hello\n
m.c:6:\tputs("Hello");\n
m.c:15:\treturn b; /* hello */\n
> grep -E -o --column b(\\+| \\*)+\n
m.c:2:b++\n
m.c:2:b *\n
> grep -P \\d;\n
m.c:\treturn 0;\n
m.c:\tb *= 2;\n
> grep -F *=\n
m.c:\tb *= 2;\n
> grep -e int --and --not ( -e main -e other )\n
m.c:\tint b = a;\n
> grep \\(\n
fatal: command line, '\\(': Unmatched ( or \\(\n
[128]\n
> grep -n -C1 -e puts -e b++\n
m.c-5-{\n
m.c:6:\tputs("Hello");\n
m.c-7-\treturn 0;\n
--\n
m.c-12-\tint b = a;\n
m.c:13:\tb++;\n
m.c-14-\tb *= 2;\n
> grep -p -n b++\n
m.c=10=static int other(int a)\n
m.c:13:\tb++;\n
> grep -W puts\n
m.c-// Greets.\n
m.c=int main(void)\n
m.c-{\n
m.c:\tputs("Hello");\n
m.c-\treturn 0;\n
m.c-}\n
> grep --heading --color -n -m1 int\n
\x1b[35mm.c\x1b[m\n
\x1b[32m4\x1b[m\x1b[36m:\x1b[m\x1b[1;31mint\x1b[m main(void)\n

#### -O opens the files that match
exec 2>&1; t() { echo "> $*"; git "$@" || echo "[$?]"; }
export GIT_{AUTHOR,COMMITTER}_{NAME=Ann,EMAIL=ann@example.com,DATE='1700000000 +0100'}; git init -qb main
save() { echo "$2" >> "$1"; git add "$1"; git commit -qm "$2"; }
save a one; save b two; save c one; t grep -Ohead one; t grep --cached -Ohead one
## status: 0
## stdout:
> grep -Ohead one
==> a <==
one

==> c <==
one
> grep --cached -Ohead one
fatal: --open-files-in-pager only works on the worktree
[128]
