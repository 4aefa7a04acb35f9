#### -g and -q end it
export TERM=xterm; watch -g -n 0.1 'echo >> runs; [ $(wc -l < runs) -ge 3 ] && echo changed' >/dev/null; echo $?; wc -l < runs
watch -q 2 -n 0.1 -x echo '$same' | grep -c -m1 '\$same'
## status: 0
## stdout:
0
3
1

#### on a terminal it draws a heading and the output
TERM=xterm script -qc 'stty rows 5 cols 70; watch -q 1 -n 0.1 echo one\; echo two' /dev/null | grep -aoE 'Every 0.1s: echo one; echo two|two' | sort -u
## status: 0
## stdout:
Every 0.1s: echo one; echo two
two

#### without a terminal each run's output follows the last
watch -te -n 0.1 'echo x >> runs; cat runs; [ $(wc -l < runs) = 1 ]'; echo $?
## differs: procps draws a screen even into a pipe
## status: 0
## stdout:
x
x
x
8
