#### the default, portable and verbose reports
shape() { sed -E 's/[0-9]+/N/g'; }
/usr/bin/time true 2>&1 | shape; command time -p true 2>&1 | shape; \time -v echo a b 2>&1 | grep -E '^a|timed|Exit|Maximum|Elapsed' | shape
## status: 0
## stdout:
N.Nuser N.Nsystem N:N.Nelapsed N%CPU (Navgtext+Navgdata Nmaxresident)k
Ninputs+Noutputs (Nmajor+Nminor)pagefaults Nswaps
real N.N
user N.N
sys N.N
a b
	Command being timed: "echo a b"
	Elapsed (wall clock) time (h:mm:ss or m:ss): N:N.N
	Maximum resident set size (kbytes): N
	Exit status: N

#### a failure is reported, and is the status
/usr/bin/time -f '%x|%C|%%|%j|\t|\q' sh -c 'exit 3'; echo $?; TIME=%x /usr/bin/time bash -c 'kill $$'; echo $?
/usr/bin/time -qf %x false; command time -f %x absent; echo $?
## status: 0
## stdout:
3
143
127
## stderr:
Command exited with non-zero status 3
3|sh -c exit 3|%|?j|	|?\q
Command terminated by signal 15
0
1
time: cannot run absent: No such file or directory
Command exited with non-zero status 127
127

#### the report can go to a file
/usr/bin/time -o log -f one true; /usr/bin/time -ao log -f two true; cat log; /usr/bin/time -o log -f three true; cat log
## status: 0
## stdout:
one
two
three

#### the figures cover the command's children
/usr/bin/time -o log -f '%e %M' bash -c 'sleep 0.1; head -c 30M /dev/zero | tail -n 1 | wc -c; :'; awk '{ print ($1 >= 0.1), ($2 > 30000) }' log
## status: 0
## stdout:
31457280
1 1
