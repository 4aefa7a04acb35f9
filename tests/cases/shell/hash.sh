#### remembering and forgetting
hash; hash cat env cd; cat </dev/null; hash; hash -t cat env; hash -d cat; hash -l; hash -r; hash -t env 2>&1; hash absent 2>&1; echo $?
## status: 0
## stdout:
hash: hash table empty
hits	command
   0	/usr/bin/env
   1	/usr/bin/cat
cat	/usr/bin/cat
env	/usr/bin/env
builtin hash -p /usr/bin/env env
bash: line 1: hash: env: not found
bash: line 1: hash: absent: not found
1

#### a path given by hand is used
hash -p /usr/bin/echo greet; greet hello; hash -lt greet; PATH=$PATH; hash
## status: 0
## stdout:
hello
builtin hash -p /usr/bin/echo greet
hash: hash table empty

#### help has a synopsis for builtins and syntax
help -s cd unal 'whil*' | grep -v '^Shell\|^$'; help absent; echo $?; help read | grep -q -e '-u' && echo described
## status: 0
## stdout:
cd: cd [-L|[-P [-e]] [-@]] [dir]
unalias: unalias [-a] name [name ...]
while: while COMMANDS; do COMMANDS-2; done
1
described
## stderr:
bash: line 1: help: no help topics match `absent'.  Try `help help' or `man -k absent' or `info absent'.
## wentle-stderr: there is no man or info to refer to
bash: line 1: help: no help topics match `absent'.  Try `help help'.

#### EXECIGNORE hides files from the search for commands
mkdir first second; PATH=$PWD/first:$PWD/second:$PATH
for dir in first second; do echo "echo $dir" >$dir/tool; chmod +x $dir/tool; done
EXECIGNORE='other:*/FIRST/t*'
tool | cat; type -ap tool; command -v tool; tool; first/tool; . tool
EXECIGNORE='*/tool'; hash -r; tool; echo $?
## status: 0
## stdout:
second
/workspace/second/tool
/workspace/second/tool
second
first
first
127
## stderr:
bash: line 5: tool: command not found
