#### umask in octal and in letters
umask 27; umask; umask -S; umask -p; umask -pS; umask g+w,o=r; umask; umask -S a-x; : >f; stat -c %a f
## status: 0
## stdout:
0027
u=rwx,g=rx,o=
umask 0027
umask -S u=rwx,g=rx,o=
0003
u=rw,g=rw,o=r
664

#### umask errors change nothing
umask 22; for m in 8 u=q x 77777; do umask $m; echo $? $(umask); done
## status: 0
## stdout:
1 0022
1 0022
1 0022
1 0022
## stderr:
bash: line 1: umask: 8: octal number out of range
bash: line 1: umask: `q': invalid symbolic mode character
bash: line 1: umask: `x': invalid symbolic mode operator
bash: line 1: umask: 77777: octal number out of range

#### soft and hard limits
ulimit -n 100; ulimit -Sn 50; ulimit -n; ulimit -Hn; ulimit -Sn hard; ulimit -n; ulimit -n 200 2>&1; ulimit -Sn 101 2>&1; bash -c 'ulimit -n'
## status: 0
## stdout:
50
100
100
bash: line 1: ulimit: open files: cannot modify limit: Operation not permitted
bash: line 1: ulimit: open files: cannot modify limit: Invalid argument
100

#### limits that are only remembered are inherited too
ulimit -s 4096 -c 0 -d 500000; bash -c 'ulimit -s; ulimit -Hc; ulimit -d; ulimit -p'
## status: 0
## stdout:
4096
0
500000
8

#### several limits are labelled
ulimit -c 0 -f 8 -t 60; ulimit -c -f -t; ulimit; ulimit -a | wc -l; ulimit -f x 2>&1
## status: 1
## stdout:
core file size              (blocks, -c) 0
file size                   (blocks, -f) 8
cpu time                   (seconds, -t) 60
8
17
bash: line 1: ulimit: x: invalid number

#### times
times | tr -s 0-9 N
## status: 0
## stdout:
NmN.Ns NmN.Ns
NmN.Ns NmN.Ns
