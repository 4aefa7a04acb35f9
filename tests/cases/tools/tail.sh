#### lines and bytes from either end
printf '1\n2\n3\n4' > f
for options in -2 -n0 '-n +3' +2 -c3 '-c +4' -n9; do tail $options f | paste -sd,; cat f | tail $options | wc -c; done
## status: 0
## stdout:
3,4
3

0
3,4
3
2,3,4
5
3,4
3
,3,4
4
1,2,3,4
7

#### a long input
seq 300000 > f; tail -n 20000 f | cksum; cat f | tail -n 20000 | cksum
## status: 0
## stdout:
662377356 140000
662377356 140000

#### headers
echo 1 > a; echo 2 > b; tail -n1 a b; tail -q a b
## status: 0
## stdout:
==> a <==
1

==> b <==
2
1
2

#### -f prints what is appended
echo old > log; mkfifo seen; tail -f log > seen & exec < seen
read -r line; echo "$line"; echo new >> log; read -r line; echo "$line"; kill $!
## status: 0
## stdout:
old
new

#### -F follows a name that is replaced
echo first > log; mkfifo seen; tail -F log > seen 2>/dev/null & exec < seen
read -r line; echo "$line"; echo second > next; mv next log; read -r line; echo "$line"; kill $!
## status: 0
## stdout:
first
second

#### -f ends with its reader
echo ready > log; tail -f log | head -1; echo "${PIPESTATUS[@]}"
## status: 0
## stdout:
ready
141 0

#### -f ends with its writer, and on a pipe
: > log; echo last >> log & writer=$!; wait; tail -s 0.01 --pid $writer -f log; echo piped | tail -f
## status: 0
## stdout:
last
piped
