#### listing and resetting
trap 'echo "it'\''s"' INT term; trap '' HUP; trap : 0 ERR DEBUG RETURN; trap; trap - ERR DEBUG RETURN; trap INT; trap 0 1; trap -p; trap x NOPE; trap x; trap -p 99
## status: 1
## stdout:
trap -- ':' EXIT
trap -- '' SIGHUP
trap -- 'echo "it'\''s"' SIGINT
trap -- 'echo "it'\''s"' SIGTERM
trap -- ':' DEBUG
trap -- ':' ERR
trap -- ':' RETURN
trap -- 'echo "it'\''s"' SIGTERM
## stderr:
bash: line 1: trap: NOPE: invalid signal specification
trap: usage: trap [-lp] [[arg] signal_spec ...]
bash: line 1: trap: 99: invalid signal specification

#### subshells list but do not run the parent's traps
trap 'echo bye' EXIT; (trap); echo "$(trap -p EXIT)"; (trap 'echo inner' EXIT; trap); (:)
## status: 0
## stdout:
trap -- 'echo bye' EXIT
trap -- 'echo bye' EXIT
trap -- 'echo inner' EXIT
inner
bye

#### the EXIT trap and the status
(trap 'echo $?' EXIT; exit 3); echo $?; (trap 'exit 4' EXIT); echo $?; (trap 'false; exit' EXIT; exit 5); echo $?
(set -e; trap 'echo $?; false; echo no' EXIT; (exit 6)); echo $?; f() { local v=local; exit; }; trap 'echo "$v ${FUNCNAME[*]}"' EXIT; f
## status: 0
## stdout:
3
3
4
5
6
1
local f

#### a fatal signal runs the EXIT trap
bash -c 'trap "echo cleanup" EXIT; kill $$; echo no'; echo $?
## status: 0
## stdout:
cleanup
143
## stderr:
Terminated

#### a signal trap runs between commands and keeps the status
trap 'echo got; false' USR1; kill -USR1 $$; echo $?; bash -c 'kill -USR1 $PPID; echo child; exit 2'; echo $?
## status: 0
## stdout:
got
0
child
got
2

#### a signal ends wait
trap 'echo got' USR1; sleep 5 >/dev/null & pid=$!; (sleep 0.2; kill -USR1 $$) & wait $pid; echo $?; kill $pid; wait
## status: 0
## stdout:
got
138

#### ignored signals stay ignored in children
trap '' USR1; bash -c 'trap "echo no" USR1; kill -USR1 $$; trap; echo alive'
## status: 0
## stdout:
trap -- '' SIGUSR1
alive

#### ERR
trap 'echo "ERR $? $LINENO $BASH_COMMAND"' ERR
false
f() { false; true; }; f; false || :; ! true
g() { return 3; }
g
(exit 4)
true | false
set -E; f; (false); x=$(false; :); echo "$x"
## status: 0
## stdout:
ERR 1 2 false
ERR 3 5 return 3
ERR 4 6 ( exit 4 )
ERR 1 7 false
ERR 1 3 false
ERR 1 8 false
ERR 1 8 ( false )
ERR 1 8 false

#### DEBUG
f() { echo in; }
trap 'echo "> $LINENO $BASH_COMMAND"' DEBUG
x=1; f; for i in 1; do ((i)); done; case x in x) [[ x ]] ;; esac
for ((i = 0; i < 1; i++)); do :; done; : | :; (:)
set -T; f
## status: 0
## stdout-escaped:
> 3 x=1\n
> 3 f\n
in\n
> 3 for i in 1\n
> 3 ((i))\n
> 3 case x in \n
> 3 [[ -n x ]]\n
> 4 ((i = 0))\n
> 4 ((i < 1))\n
> 4 :\n
> 4 ((i++))\n
> 4 ((i < 1))\n
> 4 :\n
> 4 :\n
> 5 set -T\n
> 5 f\n
> 1 f\n
> 1 echo in\n
in\n

#### RETURN
f() { trap 'echo "return ${FUNCNAME[0]}"' RETURN; g; }; g() { :; }; f; g; echo : >s; . ./s; set -T; g
## status: 0
## stdout-escaped:
return f\n
return \n
return g\n

#### extdebug skips commands
shopt -s extdebug; trap '[[ $BASH_COMMAND != *skip* ]]' DEBUG; echo skip; echo run
## status: 0
## stdout:
run

#### return in a trap
f() { trap 'return 7' USR1; kill -USR1 $$; echo no; }; f; echo $?
## status: 0
## stdout:
7

#### kill -l
kill -l | head -2; kill -l 2 130 TERM sigusr1 0 34 50; kill -l 99; kill -NOPE 1; kill x; kill; kill %3; kill -s
## status: 1
## stdout:
 1) SIGHUP	 2) SIGINT	 3) SIGQUIT	 4) SIGILL	 5) SIGTRAP
 6) SIGABRT	 7) SIGBUS	 8) SIGFPE	 9) SIGKILL	10) SIGUSR1
INT
INT
15
10
EXIT
RTMIN
RTMAX-14
## stderr:
bash: line 1: kill: 99: invalid signal specification
bash: line 1: kill: NOPE: invalid signal specification
bash: line 1: kill: x: arguments must be process or job IDs
kill: usage: kill [-s sigspec | -n signum | -sigspec] pid | jobspec ... or kill -l [sigspec]
bash: line 1: kill: %3: no such job
bash: line 1: kill: -s: option requires an argument

#### on entry to a function and on return, LINENO is the first line of its body
f() {
  :
}
g()
{
  :
}
set -T; trap 'echo debug $LINENO' DEBUG
f
trap - DEBUG; trap 'echo return $LINENO' RETURN
g
## status: 0
## stdout:
debug 9
debug 1
debug 2
debug 10
return 5
