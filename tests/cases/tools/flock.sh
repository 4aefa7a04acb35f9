#### an exclusive lock keeps every other out, and a shared one only those
flock f flock -n f echo no; echo $?; flock f flock -sn f echo no; echo $?
flock -s f flock -sn f echo shared; flock -s f flock -n -E 9 f echo no; echo $?; flock -n f echo free; ls
## status: 0
## stdout:
1
1
shared
9
free
f

#### a descriptor's lock belongs to the open file, and goes with its last copy
exec 8> f; flock 8; exec 9>&8 8>&-; flock -n f true; echo $?
flock -n 9; echo $?; (exec 9>&-); flock -n f true; echo $?
exec 9>&-; flock -n f true; echo $?
## status: 0
## stdout:
1
0
1
0

#### a lock is changed and given up
exec 9> f; flock 9; flock -s 9; flock -sn f echo shared; flock -n f true; echo $?; flock -u 9; flock -n f echo free
## status: 0
## stdout:
shared
1
free

#### a change that fails loses the lock
exec 8> f 9> f; flock -s 8; flock -s 9; flock -n 8; echo $?; flock -n 9; echo $?
## status: 0
## stdout:
1
0

#### writers take turns
echo 0 > n; for i in {1..12}; do flock n -c 'v=$(cat n); echo $((v + 1)) > n' & done; wait; cat n
## status: 0
## stdout:
12

#### a waiter goes on when the holder is killed
mkfifo ready never; flock -F f bash -c 'echo > ready; read < never' & holder=$!; disown
read < ready; flock f echo got & kill -9 $holder; wait $!
## status: 0
## stdout:
got

#### a wait has a limit
exec 9> f; flock 9; flock -w 0.02 f echo no; echo $?; flock --verbose -w .01 -E 3 f true; echo $?
flock --verbose -n f true; flock -u 9; flock -w 5 f echo yes
## status: 0
## stdout:
1
3
yes
## stderr:
flock: timeout while waiting to get lock
flock: failed to get lock

#### directories, links and files that cannot be written are locked
mkdir d; flock d flock -n d true; echo $?; touch a; ln a b; ln -s a c; flock a flock -n b true; echo $?; flock c flock -n a true; echo $?
flock /etc/passwd flock -n /etc/passwd true; echo $?
## status: 0
## stdout:
1
1
1
1

#### the command gets the descriptor unless it is closed, and its status is kept
flock f bash -c 'test -e /dev/fd/3; echo $?'; flock -o f bash -c 'test -e /dev/fd/3; echo $?; flock -n f true; echo $?; exit 7'
## status: 7
## stdout:
0
1
1

#### mistakes
flock x; echo $?; flock 7; echo $?; flock no/f true; echo $?; flock f absent; echo $?; flock f -c a b; echo $?; flock -w soon f true; echo $?; flock -oF f true
## status: 64
## stdout:
64
65
66
69
64
64
## stderr:
flock: bad file descriptor: 'x'
flock: 7: Bad file descriptor
flock: cannot open lock file no/f: No such file or directory
flock: failed to execute absent: No such file or directory
flock: -c requires exactly one command argument
flock: invalid timeout value: 'soon'
flock: the --no-fork and --close options are incompatible
