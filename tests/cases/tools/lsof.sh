#### a process's descriptors, with their modes
echo text > in; exec 5<in 6>out 7<>both
lsof -a -p $$ -d 5-7,cwd | awk '{ print $1 == "COMMAND" ? $4 $5 $7 $9 : $1 " " $4 " " $5 " " $NF }'
lsof -a -p $$ -d 5,6 -F fatsn | sed 1d; lsof -a -p $$ -d 5 -Ffn0 | tail -1 | tr '\0' '|'
## status: 0
## stdout:
FDTYPESIZE/OFFNAME
bash cwd DIR /workspace
bash 5r REG /workspace/in
bash 6w REG /workspace/out
bash 7u REG /workspace/both
f5
ar
tREG
s5
n/workspace/in
f6
aw
tREG
s0
n/workspace/out
f5|n/workspace/in|

#### who has a file or a directory open
mkdir -p d/e; touch d/e/f idle; exec 5<d/e/f; has() { lsof -a -p $$ -t "$@" | grep -cx $$; }
has d/e/f; has idle; has +D d; has +d d; lsof idle; echo $?
## status: 0
## stdout:
1
0
1
0
1

#### who listens on a port
python3 -c '
import os, socket, subprocess
server = socket.create_server(("127.0.0.1", 8123))
client = socket.create_connection(("127.0.0.1", 8123), source_address=("127.0.0.1", 8124))
udp = socket.socket(type=socket.SOCK_DGRAM); udp.bind(("", 8125))
for options in "-i :8123", "-iTCP -sTCP:LISTEN", "-i udp", "-i6", "-i@127.0.0.1:8124-8130":
    done = subprocess.run(f"lsof -nP {options}", shell=True, capture_output=True, text=True)
    print(done.returncode, [line.split()[3:5] + line.split()[7:] for line in done.stdout.splitlines()[1:]])
print(int(subprocess.check_output(["lsof", "-ti:8123"])) == os.getpid())'
## status: 0
## stdout:
0 [['3u', 'IPv4', 'TCP', '127.0.0.1:8123', '(LISTEN)'], ['4u', 'IPv4', 'TCP', '127.0.0.1:8124->127.0.0.1:8123', '(ESTABLISHED)']]
0 [['3u', 'IPv4', 'TCP', '127.0.0.1:8123', '(LISTEN)']]
0 [['5u', 'IPv4', 'UDP', '*:8125']]
1 []
0 [['4u', 'IPv4', 'TCP', '127.0.0.1:8124->127.0.0.1:8123', '(ESTABLISHED)']]
True
