# What scripts ask in order to learn where they are.

#### the system is Linux, and has a terminal type
uname; uname -s; [[ $(cat /proc/sys/kernel/osrelease) == "$(uname -r)" ]] && cat /proc/sys/kernel/ostype; printenv TERM
## status: 0
## stdout:
Linux
Linux
Linux
dumb

#### setsid starts a session, with or without a new process
leads='read -r pid _ _ _ group session _ < /proc/self/stat; echo $((pid == group)) $((pid == session))'
bash -c "$leads; :"; setsid bash -c "$leads"; setsid -fw bash -c "$leads; exit 3"; echo $?
setsid setsid -w bash -c "$leads"; setsid -f echo later | cat
setsid absent; echo $?; setsid -c true; echo $?
## status: 0
## stdout:
0 0
1 1
1 1
3
1 1
later
127
1
## stderr:
setsid: failed to execute absent: No such file or directory
setsid: failed to set the controlling terminal: Inappropriate ioctl for device

#### free has the layout of procps
for options in '' -m -h -wt '-b --si'; do free $options | sed -E '1!s/ +[0-9][0-9.A-Za-z]*/ N/g'; done
free | awk '{ print length }'; free -c 2 -s 0.01 | wc -l
[[ $(free -k | awk '/Mem/ { print $2 }') == "$(awk '/MemTotal/ { print $2 }' /proc/meminfo)" ]]
## status: 0
## stdout:
               total        used        free      shared  buff/cache   available
Mem: N N N N N N
Swap: N N N
               total        used        free      shared  buff/cache   available
Mem: N N N N N N
Swap: N N N
               total        used        free      shared  buff/cache   available
Mem: N N N N N N
Swap: N N N
               total        used        free      shared     buffers       cache   available
Mem: N N N N N N N
Swap: N N N
Total: N N N
               total        used        free      shared  buff/cache   available
Mem: N N N N N N
Swap: N N N
80
80
44
7

#### uptime has the layout of procps
uptime | grep -cE '^ [0-9:]{8} up .*, +[0-9]+ users?,  load average: ([0-9]+\.[0-9]{2}(, |$)){3}'
uptime -p | grep -cE '^up [0-9]+ [a-z]+'; (($(date -d "$(uptime -s)" +%s) <= EPOCHSECONDS))
## status: 0
## stdout:
1
1

#### getconf knows the usual limits
getconf PAGESIZE; getconf CLK_TCK; getconf PATH; getconf NAME_MAX /; getconf PATH_MAX .
[[ $(getconf OPEN_MAX) == "$(ulimit -n)" ]] && (($(getconf _NPROCESSORS_ONLN) >= 1)) && getconf -a | grep '^PAGE_SIZE'
getconf nope; echo $?; getconf NAME_MAX absent; echo $?
## status: 0
## stdout:
4096
100
/bin:/usr/bin
255
4096
PAGE_SIZE                          4096
2
3
## stderr:
getconf: Unrecognized variable `nope'
getconf: pathconf: absent: No such file or directory

#### locale follows the variables
locale | sed -n '1,5p;$p'; LC_TIME=C locale | grep TIME; LC_ALL=C LC_TIME=C.UTF-8 locale | grep TIME; LANG= locale | grep TIME
locale charmap; LC_ALL=C locale -k charmap decimal_point d_t_fmt abmon; locale -a | grep -x C.utf8; locale nope
## status: 1
## stdout:
LANG=C.UTF-8
LANGUAGE=
LC_CTYPE="C.UTF-8"
LC_NUMERIC="C.UTF-8"
LC_TIME="C.UTF-8"
LC_ALL=
LC_TIME=C
LC_TIME="C"
LC_TIME="POSIX"
UTF-8
charmap="ANSI_X3.4-1968"
decimal_point="."
d_t_fmt="%a %b %e %H:%M:%S %Y"
abmon="Jan;Feb;Mar;Apr;May;Jun;Jul;Aug;Sep;Oct;Nov;Dec"
C.utf8
## stderr:
locale: unknown name "nope"

#### top has the layout of procps
sleep 9 & until [[ $(ps -o comm=,s= -p $!) == sleep*S ]]; do :; done
top -bn1 -p $! | sed -E '1s/up .*load/up load/; s/ *[0-9][0-9.:]*/ N/g; s/^ +| +$//g; s/ +/ /g'; top -bcn2 -d 0.1 -o PID -w 200 | grep -c ' sleep 9$'; kill $!
## status: 0
## stdout:
top - N up load average: N, N, N
Tasks: N total, N running, N sleeping, N stopped, N zombie
%Cpu(s): N us, N sy, N ni, N id, N wa, N hi, N si, N st
MiB Mem : N total, N free, N used, N buff/cache
MiB Swap: N total, N free, N used. N avail Mem

PID USER PR NI VIRT RES SHR S %CPU %MEM TIME+ COMMAND
N user N N N N N S N N N sleep
2

#### fdinfo has a descriptor's offset and mode
echo text > file; exec 5<file 6>>file; read -rn2 <&5; head -1 /proc/self/fdinfo/5
for fd in 5 6; do echo $(($(awk '/flags/ { print $2 }' /proc/self/fdinfo/$fd) & 02003)); done; [[ -e /proc/self/fdinfo/77 ]]
## status: 1
## stdout:
pos:	2
0
1025

#### --version passes the probe for GNU's options
for name in awk base64 cat chmod cmp cp cut date df diff du env find grep head install ln ls make mktemp mv patch readlink realpath rm sed \
    seq sha256sum sort stat tail tar timeout touch tr uniq wc xargs; do
    $name --version | head -1 | grep -q GNU || echo $name
done
## status: 0
## stdout:
