#### wait
(exit 3) & wait $!; echo $?; wait $!; echo $?; wait 99999; echo $?; wait x; echo $?; wait %4; echo $?; false & wait; echo $?; wait -n; echo $?
## status: 0
## stdout:
3
3
127
1
127
0
127
## stderr:
bash: line 1: wait: pid 99999 is not a child of this shell
bash: line 1: wait: `x': not a pid or valid job spec
bash: line 1: wait: %4: no such job

#### wait -n
mkfifo gate; { read <gate; exit 4; } & slow=$!; { sleep 0.1; exit 5; } & quick=$!
wait -n -p who; echo $? $((who == quick)); echo >gate; wait $slow; echo $?
## status: 0
## stdout:
5 1
4

#### listing
sleep 5 >/dev/null & sleep 6 | cat >/dev/null & jobs; jobs %?6 %-; jobs -p | wc -l; [[ $(jobs -p %1) ]] && echo listed; (jobs)
kill %1 %2; wait; fg; bg
## status: 1
## stdout:
[1]-  Running                 sleep 5 > /dev/null &
[2]+  Running                 sleep 6 | cat > /dev/null &
[2]+  Running                 sleep 6 | cat > /dev/null &
[1]-  Running                 sleep 5 > /dev/null &
2
listed
## stderr:
bash: line 2: fg: no job control
bash: line 2: bg: no job control

#### a killed job
sleep 5 & kill $!; wait $!; echo $?; bash -c 'kill $$'; echo $?
## status: 0
## stdout:
143
143
## stderr:
Terminated

#### background jobs read nothing and ignore interrupts
echo text | { cat & wait; }; echo text >f; { cat & wait; } <f; bash -c 'kill -INT $$; echo alive' & wait
## status: 0
## stdout:
text
text
alive

#### disown
sleep 5 >/dev/null 2>&1 & disown; jobs; kill $!; disown
## status: 1
## stdout:
## stderr:
bash: line 1: disown: current: no such job

#### an ended child is gone
sleep 0.05 & while kill -0 $! 2>/dev/null; do :; done; echo gone
## status: 0
## stdout:
gone

#### a command string forgets jobs that are done
(exit 3) & pid=$!; while kill -0 $pid 2>/dev/null; do sleep 0.01; done; sleep 0; jobs; wait $pid; echo $?
## status: 0
## stdout:
3

#### a redirected job or stage keeps no copy of the outputs that it left
mkfifo go; exec 3<>go
pause() { read <&3; }
echo "group $({ pause; } >/dev/null &)"
echo "loop $(until pause; do :; done >/dev/null &)"
echo "function $(pause >/dev/null &)"
echo "builtin $(read <&3 >/dev/null &)"
pause >/dev/null | { cat; printf '\n\n\n\n\n' >&3; }
bye() { trap 'echo bye' EXIT; }
bye >log | cat; { bye; } >>log | cat; echo "$(wc -l <log) $(echo kept >/dev/null; echo too)" >&1 | cat
## status: 0
## stdout-escaped:
group \n
loop \n
function \n
builtin \n
2 too\n
