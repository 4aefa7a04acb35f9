# The reference is Debian's Python, so these print nothing that depends on the version.

#### errors have Linux's numbers and texts
python3 -c '
import os
for call in (lambda: open("absent"), lambda: os.mkdir("."), lambda: os.rmdir("/tmp/.."), lambda: os.close(99)):
    try: call()
    except OSError as error: print(error)'
## status: 0
## stdout:
[Errno 2] No such file or directory: 'absent'
[Errno 17] File exists: '.'
[Errno 39] Directory not empty: '/tmp/..'
[Errno 9] Bad file descriptor

#### modes, owners and the umask reach files and archives
echo hi >a
python3 -c '
import getpass, os, shutil, tarfile
os.chmod("a", 0o751); shutil.copy("a", "b"); os.umask(0o077); open("c", "w").close()
with tarfile.open("t.tar", "w") as tar:
    for name in "abc": tar.add(name)
print(os.getuid(), getpass.getuser(), os.dup(1) > 2)'
tar tvf t.tar | cut -c1-20
## status: 0
## stdout:
1000 user True
-rwxr-x--x user/user
-rwxr-x--x user/user
-rw------- user/user

#### a named time zone applies to time, datetime and zoneinfo
TZ=Europe/Berlin python3 -c '
import datetime, time, zoneinfo
print(time.tzname, datetime.datetime.fromtimestamp(1720000000))
print(datetime.datetime.fromtimestamp(1700000000, zoneinfo.ZoneInfo("America/Sao_Paulo")))'
## status: 0
## stdout:
('CET', 'CEST') 2024-07-03 11:46:40
2023-11-14 19:13:20-03:00

#### subprocess passes streams, a directory, descriptors and signals
mkdir sub
python3 -c '
import os, subprocess as s
print(s.run("cat; pwd; echo $X >&2; exit 3", shell=True, cwd="sub", env={"X": "x"}, input=b"in\n", capture_output=True))
r, w = os.pipe()
s.run(["bash", "-c", f"echo kept >&{w}"], pass_fds=[w]); print(os.read(r, 9))
child = s.Popen(["sleep", "99"], start_new_session=True); os.killpg(child.pid, 15); print(child.wait(), os.system("exit 2"))
for options in ({"args": ["absent"]}, {"args": ["true"], "cwd": "nowhere"}, {"args": ["./sub"]}):
    try: s.run(**options)
    except OSError as error: print(error)'
## status: 0
## stdout:
CompletedProcess(args='cat; pwd; echo $X >&2; exit 3', returncode=3, stdout=b'in\n/workspace/sub\n', stderr=b'x\n')
b'kept\n'
-15 512
[Errno 2] No such file or directory: 'absent'
[Errno 2] No such file or directory: 'nowhere'
[Errno 13] Permission denied: './sub'

#### threads, process pools and shared values work together
cat >pool.py <<'EOF'
import concurrent.futures as futures, multiprocessing

def add(value):
    for _ in range(200):
        with value.get_lock():
            value.value += 1

if __name__ == "__main__":
    context = multiprocessing.get_context("spawn")
    with futures.ThreadPoolExecutor(4) as threads, futures.ProcessPoolExecutor(2, context) as processes:
        print(list(threads.map(abs, [-1, -2])), list(processes.map(pow, [2, 3], [10, 2])))
    value, queue = context.Value("i"), context.Queue()
    children = [context.Process(target=add, args=[value]) for _ in range(3)]
    [it.start() for it in children]; [it.join() for it in children]; print(value.value)
    child = context.Process(target=queue.put, args=["from a child"])
    child.start(); print(queue.get()); child.join()
EOF
python3 pool.py
## status: 0
## stdout:
[1, 2] [1024, 9]
600
from a child

#### asyncio runs tasks, children, a server and signal handlers
python3 -c '
import asyncio, os, signal
async def serve(reader, writer): writer.write((await reader.readline()).upper()); writer.close()
async def main():
    child = await asyncio.create_subprocess_shell("echo child", stdout=-1); print(await child.communicate())
    server = await asyncio.start_server(serve, "127.0.0.1")
    reader, writer = await asyncio.open_connection(*server.sockets[0].getsockname())
    writer.write(b"echo\n"); print(await reader.read())
    event = asyncio.Event(); asyncio.get_running_loop().add_signal_handler(signal.SIGUSR1, event.set)
    await asyncio.to_thread(os.kill, os.getpid(), signal.SIGUSR1); print(await event.wait())
asyncio.run(main())'
## status: 0
## stdout:
(b'child\n', None)
b'ECHO\n'
True

#### an alarm interrupts a loop and a regular expression
python3 -c '
import re, signal
def stop(*_): raise TimeoutError
signal.signal(signal.SIGALRM, stop)
for work in ("while True: pass", "re.match(\"(a+)+$\", 99 * \"a\" + \"b\")"):
    try: signal.setitimer(signal.ITIMER_REAL, 0.02); exec(work)
    except TimeoutError: print("stopped")'
## status: 0
## stdout:
stopped
stopped

#### deep recursion in C raises RecursionError, also in a thread
python3 -c '
import json, pickle, threading
deep = []
for _ in range(200000): deep = [deep]
def recurse():
    for call in (repr, json.dumps, pickle.dumps, lambda _: json.loads(200000 * "[")):
        try: call(deep)
        except RecursionError: print("caught", end=" ")
    print()
recurse(); thread = threading.Thread(target=recurse); thread.start(); thread.join()'
## status: 0
## stdout-escaped:
caught caught caught caught \n
caught caught caught caught \n

#### processes write one database through a write-ahead log
python3 -c 'import sqlite3; print(sqlite3.connect("db").executescript("pragma journal_mode=wal; create table t(n); insert into t values(0)") and "made")'
for _ in 1 2 3; do
    python3 -c '
import sqlite3
db = sqlite3.connect("db", timeout=99, isolation_level=None)
for _ in range(300): db.execute("insert into t select max(n) + 1 from t")' &
done
wait
python3 -c 'import sqlite3; db = sqlite3.connect("db"); print(*(db.execute(it).fetchone() for it in ("select count(*), max(n) from t", "pragma journal_mode", "pragma integrity_check")))'
## status: 0
## stdout:
made
(901, 900) ('wal',) ('ok',)

#### a killed writer leaves its database unlocked and as it was
mkfifo started
python3 -c '
import sqlite3, time
db = sqlite3.connect("db"); db.execute("create table t(a)"); db.execute("insert into t values(1)")
open("started", "w").close(); time.sleep(99)' &
cat started; kill $!; wait
python3 -c 'import sqlite3; print(sqlite3.connect("db", timeout=0).execute("select count(*) from t").fetchone())'
## status: 0
## stdout:
(0,)

#### compression, digests, key derivation, decimals and XML
python3 -c '
import bz2, decimal, hashlib, lzma, zlib, xml.etree.ElementTree as xml
print([it.decompress(it.compress(b"ab" * 999)) == b"ab" * 999 for it in (bz2, lzma, zlib)])
for name in ("sha1", "sha256", "sha512", "sha3_256"): print(hashlib.pbkdf2_hmac(name, b"p" * 200, b"salt", 50, 70).hex()[-24:])
print(hashlib.scrypt(b"p", salt=b"salt", n=64, r=3, p=2, dklen=12).hex())
print(decimal.Decimal(2).sqrt(), xml.fromstring("<a b=\"é\"/>").attrib)'
## status: 0
## stdout:
[True, True, True]
8ea2f03fcd9318e1a7d68c63
43872cdc9dc6f76b95a4ddf4
60487f4699d7b9297b46fc0d
a8c1976e4d000997c0a2352b
b5cfdd4f8780e0f97de33829
1.414213562373095048801688724 {'b': 'é'}

#### what cannot work says why
for program in 'import ctypes; ctypes.CDLL("libc.so.6")' 'open("fast.abi3.so", "w"); import fast'; do
    python3 -c "$program" 2>&1 | tail -1
done
## differs: there is no native code
## status: 0
## stdout:
OSError: libc.so.6: this sandbox cannot load native code
ModuleNotFoundError: No module named 'fast' (it is compiled, and this sandbox cannot load native code)
