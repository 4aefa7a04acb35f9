#### programs that cannot run
mkdir d; echo 'echo hi' >plain; printf '#!/no/such\n' >lost; printf 'a\0b' >binary; chmod +x lost binary
for c in ./d ./plain ./absent absent ./lost ./binary '' ./plain/x; do "$c"; echo $?; done; PATH=$PWD plain; echo $?
## status: 0
## stdout:
126
126
127
127
127
126
127
126
126
## stderr:
bash: line 2: ./d: Is a directory
bash: line 2: ./plain: Permission denied
bash: line 2: ./absent: No such file or directory
bash: line 2: absent: command not found
bash: line 2: ./lost: cannot execute: required file not found
bash: line 2: ./binary: cannot execute binary file: Exec format error
bash: line 2: : command not found
bash: line 2: ./plain/x: Not a directory
bash: line 2: /workspace/plain: Permission denied

#### a file without an interpreter line is a script
echo 'echo "$0 $1 [$hidden]"' >s; chmod +x s; hidden=1; ./s arg; ./s | cat; (exec ./s x)
## status: 0
## stdout:
./s arg []
./s  []
/workspace/s x []

#### command_not_found_handle
command_not_found_handle() { echo "missing: $*"; v=1; return 9; }; nosuch a b; echo $? "[$v]"; ./nosuch
## status: 127
## stdout:
missing: nosuch a b
9 []
## stderr:
bash: line 1: ./nosuch: No such file or directory

#### command, builtin and enable
echo() { printf 'function\n'; }; echo; command echo a; builtin echo b; builtin ls; unset -f echo
enable -n echo; type -t echo; enable -n; enable echo nosuch; PATH= command -p ls -d /
## status: 0
## stdout:
function
a
b
file
enable -n echo
/
## stderr:
bash: line 1: builtin: ls: not a shell builtin
bash: line 2: enable: nosuch: not a shell builtin

#### type
f() { :; }; shopt -s expand_aliases; alias a='b c'; PATH=/usr/bin
type a if f cd ls nosuch; type -t a if f cd ls; type -p cd ls; type -P echo; type -a echo; command -v a f ls nosuch; command -V nosuch; ls >/dev/null; type ls
## status: 0
## stdout-escaped:
a is aliased to `b c'\n
if is a shell keyword\n
f is a function\n
f () \n
{ \n
    :\n
}\n
cd is a shell builtin\n
ls is /usr/bin/ls\n
alias\n
keyword\n
function\n
builtin\n
file\n
/usr/bin/ls\n
/usr/bin/echo\n
echo is a shell builtin\n
echo is /usr/bin/echo\n
alias a='b c'\n
f\n
/usr/bin/ls\n
ls is hashed (/usr/bin/ls)\n
## stderr:
bash: line 2: type: nosuch: not found
bash: line 2: command: nosuch: not found

#### exec
(exec -a name bash -c 'echo $0'); (exec -c env); (exec nosuch); echo $?; shopt -s execfail; exec nosuch; echo $?; exec echo last; echo never
## status: 0
## stdout:
name
127
127
last
## stderr:
bash: line 1: exec: nosuch: not found
bash: line 1: exec: nosuch: not found

#### the last argument
echo a b >/dev/null; echo $_; x=1; echo "[$_]"; f() { :; }; f c; echo $_; declare -a l=(1); echo $_
## status: 0
## stdout:
b
[]
c
l

#### special variables
echo $BASH_SUBSHELL $(echo $BASH_SUBSHELL) $( (echo $BASH_SUBSHELL) ); { echo $BASH_SUBSHELL; } | cat; (echo $BASH_SUBSHELL) | cat
echo $(($$ == BASHPID)) $(echo $(($$ == BASHPID))); RANDOM=42; echo $RANDOM $RANDOM; SECONDS=100; echo $((SECONDS / 10))
unset RANDOM; RANDOM=x; echo $RANDOM; BASH_ARGV0=me; echo $0; echo ${BASH_VERSINFO[@]:0:2} $SHELLOPTS $-; UID=1
## status: 1
## stdout:
0 1 2
1
1
1 0
17772 26794
10
x
me
5 2 braceexpand:hashall:interactive-comments hBc
## stderr:
me: line 3: UID: readonly variable

#### command substitution trims and warns
v=$(printf 'a\0b\n\n'); echo "[$v]"; echo text >f; echo "$(<f)" "$(<absent)" $?
## status: 0
## stdout:
[ab]
text  1
## stderr:
bash: line 1: warning: command substitution: ignored null byte in input
bash: line 1: absent: No such file or directory

#### set -k
set -k; printenv v v=1; echo a=b c
## status: 0
## stdout:
1
c
