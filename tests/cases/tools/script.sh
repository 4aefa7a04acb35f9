#### the command has a terminal, and its output is recorded
script -c 'test -t 0 -a -t 1 -a -t 2 && echo yes >/dev/tty; exit 2' | cat -A; sed -E 's/on [-0-9]+ [-+:0-9]+/on DATE/' typescript | cat -A
## status: 0
## stdout:
Script started, output log file is 'typescript'.$
yes^M$
Script done.$
Script started on DATE [COMMAND="test -t 0 -a -t 1 -a -t 2 && echo yes >/dev/tty; exit 2" <not executed on terminal>]$
yes^M$
$
Script done on DATE [COMMAND_EXIT_CODE="2"]$

#### -e gives the command's status, and -a adds to the record
script -qec 'exit 4' log; echo $?; script -qac 'exit 4' log; echo $?; grep -c started log; script -qec 'kill $$' /dev/null; echo $?
## status: 0
## stdout:
4
0
2
143

#### input is typed, and its end is passed on
echo abc | script -qc 'tr a-z A-Z' /dev/null | cat -A; echo abc | script -E never -qc 'tr a-z A-Z' /dev/null | cat -A
## status: 0
## stdout:
abc^M$
ABC^M$
ABC^M$

#### no output is lost when the command ends
script -qc 'seq 30000' log | tr -d '\r' | cmp - <(seq 30000) && wc -l < log
## status: 0
## stdout:
30003

#### a shell reads its commands from the input
echo 'echo $((6 * 7))x; exit 5' | script -qe /dev/null | grep -c 42x; echo "${PIPESTATUS[1]}"
## status: 0
## stdout:
1
5
