# `/proc` and `/dev`.

#### self is whoever looks
read -r pid _ < /proc/self/stat; echo $((pid == $$)); (read -r pid _ < /proc/self/stat; echo $((pid == BASHPID)))
cat /proc/self/comm; cat /proc/self/cmdline | tr '\0' '|'; echo; env -i A=1 'B=two words' /usr/bin/cat /proc/self/environ | tr '\0' '\n'
cd -P /proc/self; [[ $PWD == /proc/$$ ]] && cd -P .. && pwd
## status: 0
## stdout:
1
1
cat
cat|/proc/self/cmdline|
A=1
B=two words
/proc

#### links name the directory, the program and the open files
mkdir d; cd d; ln -s f link; exec 7> link 8< . 9< /dev/null
readlink /proc/self/{cwd,exe,root,fd/7,fd/8,fd/9}; rm f; readlink /proc/$$/fd/7; ls /proc/self/cwd/
## status: 0
## stdout:
/workspace/d
/usr/bin/readlink
/
/workspace/d/f
/workspace/d
/dev/null
/workspace/d/f (deleted)
link

#### another process's descriptors are listed and opened
exec 7> f; (exec 7>&-; ls /proc/$$/fd | grep -x 7; echo through > /proc/$$/fd/7; test -e /proc/self/fd/7; echo $?); cat f
## status: 0
## stdout:
7
1
through

#### a process is there until it is waited for
mkfifo ready never; bash -c 'echo > ready; read < never' & read < ready
test -d /proc/$! && ls /proc | grep -cx $!; grep -E '^(Name|Umask|Uid|Threads):' /proc/$!/status
awk -v parent=$$ '{ print $2, $4 == parent, NF }' /proc/$!/stat; kill $!; wait $!; test -e /proc/$!; echo $?; test -e /proc/0$$; echo $?
## status: 0
## stdout:
1
Name:	bash
Umask:	0022
Uid:	1000	1000	1000	1000
Threads:	1
(bash) 1 52
1
1

#### the machine is described
grep -cE '^Mem(Total|Free|Available): +[0-9]+ kB$' /proc/meminfo; grep -m1 '^processor' /proc/cpuinfo
grep -cE '^[0-9]+\.[0-9]{2} [0-9]+\.[0-9]{2}$' /proc/uptime; wc -w < /proc/loadavg; grep -c '^btime' /proc/stat; awk '$2 == "/" { print NF }' /proc/mounts
cat /proc/sys/kernel/random/uuid{,} | sort -u | grep -cE '^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$'
## status: 0
## stdout:
3
processor	: 0
1
5
1
6
2

#### shared memory is a directory
echo text > /dev/shm/name; cat /dev/shm/name
## status: 0
## stdout:
text

#### a terminal has a name for as long as its master is open
exec 7<> /dev/ptmx; test -t 7 && readlink /dev/fd/7 | grep -o ptmx; ls /dev/pts | grep -x '[0-9]*'; stty -F /dev/fd/7 -a | grep -ow icanon
exec 7>&-; ls /dev/pts | grep -cx '[0-9]*'
## status: 1
## stdout:
ptmx
0
icanon
0
