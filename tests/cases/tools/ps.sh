#### chosen columns of a chosen process
mkfifo started; sh -c 'echo > started; exec sleep 100' & read < started
until [ "$(ps -o comm= -p $!)" = sleep ]; do :; done
ps -o user,comm,args -p $!
[ $(ps -o ppid= -p $!) = $$ ] && ps -C sleep -o cmd:12,uid=ID --no-headers
kill $!
## status: 0
## stdout:
USER     COMMAND         COMMAND
user     sleep           sleep 100
sleep 100     1000

#### the usual headings
for flags in '' -ef aux ax -j; do ps $flags | head -1 | tr -s ' '; done
## status: 0
## stdout:
 PID TTY TIME CMD
UID PID PPID C STIME TTY TIME CMD
USER PID %CPU %MEM VSZ RSS TTY STAT START TIME COMMAND
 PID TTY STAT TIME COMMAND
 PID PGID SID TTY TIME CMD

#### processes are sorted
sleep 100 & sleep 100 &
[ $(ps -eo pid= --sort=-pid | grep -x -m1 " *\($!\|$$\)") = $! ] && echo descending
kill %1 %2
## status: 0
## stdout:
descending

#### no match and a wrong column fail
ps -o pid= -p 30000; echo $?
ps -o nonsense
## status: 1
## stdout:
1
## stderr:
error: unknown user-defined format specifier "nonsense"

Usage:
 ps [options]

 Try 'ps --help <simple|list|output|threads|misc|all>'
  or 'ps --help <s|l|o|t|m|a>'
 for additional help text.

For more details see ps(1).
## wentle-stderr: usage errors have the form that all the utilities share
ps: unknown user-defined format specifier "nonsense"
Try 'ps --help' for more information.

#### pgrep finds by name, command line and parent
sleep 101 & first=$!; sleep 102 &
until [ $(pgrep -cx sleep) = 2 ]; do :; done
[ "$(pgrep -d, -P $$ slee)" = $first,$! ] && [ $(pgrep -n sleep) = $! ] && echo found
pgrep -af '^sleep 101' | cut -d' ' -f2-; pgrep -x slee; echo $?
kill $first $!
## status: 0
## stdout:
found
sleep 101
1

#### pkill sends the chosen signal
sleep 101 & first=$!; sleep 102 &
until [ $(pgrep -cx sleep) = 2 ]; do :; done
{ pkill -9 -f '^sleep 101'; wait $first; } 2>/dev/null; echo $?
pkill sleep; wait $!; echo $?; pkill sleep
## status: 1
## stdout:
137
143
