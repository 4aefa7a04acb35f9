#### a command string and its arguments
bash -c 'echo $0 $# $1' name a b; bash -c -e 'echo $-'; bash -euo pipefail -O extglob -c 'echo $- $SHELLOPTS; shopt extglob'; bash -c -- 'echo x'; bash -c ''; bash -c
## status: 2
## stdout:
name 2 a
ehBc
ehuBc braceexpand:errexit:hashall:interactive-comments:nounset:pipefail
extglob        	on
x
## stderr:
bash: -c: option requires an argument

#### standard input is shared with the commands
printf 'read v\ndata\necho "$v $1 $-"\n' | bash -s arg; printf 'echo ${u?}\necho no\n' | bash; echo $?
## status: 0
## stdout:
data arg hBs
1
## stderr:
bash: line 1: u: parameter not set

#### script files
bash absent; echo $?; mkdir d; bash d; echo $?; printf 'echo $0\nfi\n' >s; bash s; echo $?; bash -n s; echo $?; echo 'echo no' >t; bash -n t
## status: 0
## stdout:
127
126
s
2
2
## stderr:
bash: absent: No such file or directory
d: d: Is a directory
s: line 2: syntax error near unexpected token `fi'
s: line 2: `fi'
s: line 2: syntax error near unexpected token `fi'
s: line 2: `fi'
## wentle-stderr: the shell names itself, where bash names the folder twice
bash: absent: No such file or directory
bash: d: Is a directory
s: line 2: syntax error near unexpected token `fi'
s: line 2: `fi'
s: line 2: syntax error near unexpected token `fi'
s: line 2: `fi'

#### errors that a script survives
printf 'shift 1 2\necho a\necho ${a[1+]}\necho b\nx=(a; b)\necho c\necho $(fi)\necho d\n' >s; bash s; echo $?
## status: 0
## stdout:
a
b
c
2
## stderr:
s: line 1: shift: too many arguments
s: line 3: 1+: syntax error: operand expected (error token is "+")
s: line 5: syntax error near unexpected token `;'
s: line 5: `x=(a; b)'
s: line 7: syntax error near unexpected token `fi'
s: line 7: `echo $(fi)'

#### a faulty conditional
echo '[[ a b ]]' >s; bash s; echo $?; bash <s; echo $?; eval '[[ a b ]]'; echo $?; . ./s; echo $?
## status: 0
## stdout:
0
0
2
2
## stderr:
s: line 1: conditional binary operator expected
bash: line 1: conditional binary operator expected
bash: eval: line 1: conditional binary operator expected
./s: line 1: syntax error near unexpected token `a'
./s: line 1: `[[ a b ]]'
## wentle-stderr: a sourced file gets the same message as a script
s: line 1: conditional binary operator expected
bash: line 1: conditional binary operator expected
bash: eval: line 1: conditional binary operator expected
./s: line 1: conditional binary operator expected

#### start-up files
echo 'echo env' >e; BASH_ENV=./e bash -c :; echo 'echo profile' >~/.profile; bash -lc 'shopt login_shell'; bash --noprofile -lc :
## status: 0
## stdout:
env
profile
login_shell    	on

#### the environment
env 'odd-name=1' IFS=x bash -c 'printenv odd-name; printf %q "$IFS"; echo'; env SHELLOPTS=noglob bash -c 'echo $-'; SHLVL=4 bash -c 'echo $SHLVL; bash -c "echo \$SHLVL"'
env 'BASH_FUNC_f%%=() { :; }; echo injected' bash -c 'type -t f'
## status: 1
## stdout:
1
$' \t\n'
fhBc
5
5
## stderr:
bash: warning: f: ignoring function definition attempt
bash: error importing function definition for `f'
## wentle-stderr: one message, where bash has two
bash: line 0: error importing function definition for `f'

#### set and shopt
set -o nosuch; set -z; shopt -s nosuch; shopt -p extglob; shopt -po errexit; shopt -q extglob; echo $?; set +o | head -2; set -o | head -2
set -- a; set -; echo $#; set - b c; echo $#; set --; echo $#; set -o posix; echo $POSIXLY_CORRECT; unset POSIXLY_CORRECT; shopt -o posix
## status: 1
## stdout:
shopt -u extglob
set +o errexit
1
set +o allexport
set -o braceexpand
allexport      	off
braceexpand    	on
1
2
0
y
posix          	off
## stderr:
bash: line 1: set: nosuch: invalid option name
bash: line 1: set: -z: invalid option
set: usage: set [-abefhkmnptuvxBCEHPT] [-o option-name] [--] [-] [arg ...]
bash: line 1: shopt: nosuch: invalid shell option name
