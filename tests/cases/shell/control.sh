#### break and continue
for i in 1 2; do for j in a b; do continue 2; done; echo no; done; while :; do until false; do break 9; done; done; echo $?
for i in 1 2; do break 0; done; echo $? $i; break; f() { break; }; for i in 1 2; do f; (continue); echo $i; done
while break; do :; done; for i in 1 2; do eval continue; echo no; done; for i in 1 2; do echo $(break; echo x) | cat; done
for i in 1; do break x; done; echo never
## status: 128
## stdout-escaped:
0\n
1 1\n
1\n
2\n
\n
\n
## stderr:
bash: line 2: break: 0: loop count out of range
bash: line 2: break: only meaningful in a `for', `while', or `until' loop
environment: line 2: break: only meaningful in a `for', `while', or `until' loop
bash: line 2: continue: only meaningful in a `for', `while', or `until' loop
environment: line 2: break: only meaningful in a `for', `while', or `until' loop
bash: line 2: continue: only meaningful in a `for', `while', or `until' loop
bash: line 4: break: x: numeric argument required

#### statuses of compound commands
false; for i in; do :; done; echo $?; false; if false; then :; fi; echo $?; false; case x in x) ;; esac; echo $?
i=0; while ((i++ < 1)); do false; done; echo $?; ! true; echo $?; false; x=1; echo $?; x=$(exit 3); echo $?; $(exit 4); echo $?
false; eval ''; echo $?; false; f() { :; }; echo $?; false; $(); echo $?; false; x=$(exit 5) y=$?; echo $y
## status: 0
## stdout:
0
0
0
1
1
0
3
4
0
0
0
5

#### case falls through
case b in a) echo a ;; b) echo b ;& c) echo c ;;& b) echo again ;; *) echo no ;; esac
## status: 0
## stdout:
b
c
again

#### return and exit
f() { return 257; }; f; echo $?; f() { return -1; }; f; echo $?; f() { return x; }; f; echo $?; return; echo $?
f() { (return 3); echo $?; echo | return 4; echo $?; }; f; (exit x); echo $?; (exit 1 2; echo no); echo $?
## status: 0
## stdout:
1
255
2
2
3
4
2
1
## stderr:
environment: line 1: return: x: numeric argument required
bash: line 1: return: can only `return' from a function or sourced script
bash: line 2: exit: x: numeric argument required
bash: line 2: exit: too many arguments

#### shift
set -- a b c; shift 4; echo $? $#; shift -1; shift x; shift 2; echo $@; shift 1 1; echo same
echo next
## status: 1
## stdout:
1 3
c
## stderr:
bash: line 1: shift: -1: shift count out of range
bash: line 1: shift: x: numeric argument required
bash: line 1: shift: too many arguments

#### pipelines
true | false | (exit 3); echo $? "${PIPESTATUS[@]}"; ! false | true; echo $? "${PIPESTATUS[@]}"
set -o pipefail; (exit 2) | (exit 3) | true; echo $?; yes | head -1; echo "${PIPESTATUS[@]}"
echo a | read v; echo "[$v]"; shopt -s lastpipe; echo a | read v; echo "[$v] ${PIPESTATUS[*]}"; nosuch | cat
## status: 127
## stdout:
3 0 1 3
1 1 0
3
y
141 0
[]
[a] 0 0
## stderr:
bash: line 3: nosuch: command not found

#### select
printf '2\n\n9\n' | { select v in a b c; do echo "[$v] $REPLY"; done; echo $?; }
echo 1 | { PS3='> '; select v in item{1..25}; do break; done; }
## status: 0
## stdout:
[b] 2
[] 9

1
## stderr-escaped:
1) a\n
2) b\n
3) c\n
\x23? #? 1) a\n
2) b\n
3) c\n
\x23? #? 1) item1     6) item6\t11) item11  16) item16\t21) item21\n
2) item2     7) item7\t12) item12  17) item17\t22) item22\n
3) item3     8) item8\t13) item13  18) item18\t23) item23\n
4) item4     9) item9\t14) item14  19) item19\t24) item24\n
5) item5    10) item10\t15) item15  20) item20\t25) item25\n
>\x20

#### coproc
coproc UP { read line; echo "${line^^}"; read; }; echo "${UP[@]}"; echo hi >&"${UP[1]}"; read got <&"${UP[0]}"; echo "$got"
pid=$UP_PID; exec {UP[1]}>&-; wait "$pid"; echo $? "[${UP[*]}] [$UP_PID]"
## status: 0
## stdout:
63 60
HI
1 [] []

#### time
TIMEFORMAT='%0R %0lU %%'; time false; echo $?; TIMEFORMAT=; time :; TIMEFORMAT=%x; time :
## status: 0
## stdout:
1
## stderr:
0 0m0s %
bash: line 1: TIMEFORMAT: `x': invalid format character

#### source
echo 'echo "$# $1 ${BASH_SOURCE[0]} $LINENO"; return 3; echo no' >s; set -- a; . ./s x y; echo $? $1; . s
echo 'set -- new' >t; . ./t x; echo $1; . ./absent; echo $?; . /; echo $?; .; echo $?; echo 'if' >u; . ./u; echo $?
## status: 0
## stdout:
2 x ./s 1
3 a
1 a s 1
new
1
1
2
2
## stderr:
bash: line 2: ./absent: No such file or directory
bash: line 2: .: /: is a directory
bash: line 2: .: filename argument required
.: usage: . filename [arguments]
./u: line 2: syntax error: unexpected end of file

#### eval
eval 'echo $((1 / 0)); echo same
echo next'; echo $?; eval 'fi'; echo $?; eval -- echo a; eval -x
## status: 2
## stdout:
next
0
2
a
## stderr:
bash: line 2: 1 / 0: division by 0 (error token is "0")
bash: eval: line 2: syntax error near unexpected token `fi'
bash: eval: line 2: `fi'
bash: line 2: eval: -x: invalid option
eval: usage: eval [arg ...]

#### the call stack
cat >lib <<'E'
inner() { echo "${FUNCNAME[*]} | ${BASH_SOURCE[*]} | ${BASH_LINENO[*]}"; caller; caller 1; caller 5; nosuch; }
E
printf '. ./lib\nouter() {\n  inner\n}\nouter\necho "[${FUNCNAME[*]}] ${BASH_LINENO[*]}"; caller\n' >main; bash main
f() { echo "${FUNCNAME[*]} ${BASH_SOURCE[*]}"; caller; nosuch; }; f
## status: 127
## stdout:
inner outer main | ./lib main main | 3 5 0
3 main
5 main main
[] 0
0 NULL
f environment
5 NULL
## stderr:
./lib: line 1: nosuch: command not found
environment: line 5: nosuch: command not found

#### a thousand nested calls
down() { local n=$1; if ((n > 0)); then for _ in 1; do case x in x) down $((n - 1)) ;; esac; done; else echo bottom; fi; }; down 1000
FUNCNEST=3; down 5; echo same
echo $?
## status: 0
## stdout:
bottom
1
## stderr:
environment: line 1: down: maximum function nesting level exceeded (3)

#### BASH_ARGV
shopt -s extdebug; g() { echo "${BASH_ARGV[*]} | ${BASH_ARGC[*]}"; }; f() { g c; }; f a b
## status: 0
## stdout:
c b a | 1 2 0

#### each subshell is a process
(outer=$BASHPID; (echo $((outer == BASHPID)))); (echo $BASH_SUBSHELL >&2) 2>&1 | cat; (:) <absent | cat
## status: 0
## stdout:
0
1
## stderr:
bash: line 1: absent: No such file or directory
