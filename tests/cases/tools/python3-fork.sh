# Python's fork, and what is built on it.

#### a child carries on through functions and generators, to the end of the program
cat > main.py <<'END'
import atexit, os
def numbers():
    yield 1
    if pid := os.fork(): print("status", os.waitpid(pid, 0)[1])
    yield 2
    return 3
def outer(): yield (yield from numbers())
atexit.register(print, "exit")
seen = []
for number in outer(): seen.append(number)
print(seen, flush=True)
END
python3 main.py; python3 -m main; python3 < main.py | wc -l
## status: 0
## stdout:
[1, 2, 3]
exit
status 0
[1, 2, 3]
exit
[1, 2, 3]
exit
status 0
[1, 2, 3]
exit
5

#### an exception in a child passes through every caller
python3 -c '
import os, sys
def work(error):
    if not os.fork(): raise error
    return os.waitstatus_to_exitcode(os.wait()[1])
def guarded(error):
    with open("/dev/null"):
        try: return [sorted(map(work, [error]))]
        finally: print("unwound", flush=True)
for error in SystemExit(5), KeyError("lost"), KeyboardInterrupt(): print(*map(guarded, [error]), flush=True)' 2>&1 | grep -v '^ '
## status: 0
## stdout:
unwound
unwound
[[5]]
unwound
Traceback (most recent call last):
KeyError: 'lost'
unwound
[[1]]
unwound
Traceback (most recent call last):
KeyboardInterrupt
unwound
[[-2]]

#### a child has its own memory, the forking thread alone, and shared mappings
python3 -W ignore -c '
import mmap, os, random, threading
shared, mine, stop = mmap.mmap(-1, 10), [1], False
shared[:3] = b"old"
def spin():
    while not stop: bytearray(999)
def fork():
    if not os.fork():
        mine[0], shared[3:6] = 2, b"new"
        print(threading.active_count(), threading.current_thread() is threading.main_thread(), flush=True)
        os._exit(3)
    info = os.waitid(os.P_ALL, 0, os.WEXITED)
    print(info.si_code == os.CLD_EXITED, info.si_status, mine, shared[:6])
threading.Thread(target=spin).start()
thread = threading.Thread(target=fork); thread.start(); thread.join(); stop = True'
## status: 0
## stdout:
1 True
True 3 [1] b'oldnew'

#### a child ends with the thread that forked it, and runs no exit handler
python3 -W ignore -c '
import atexit, os, threading
atexit.register(print, "exit")
def fork():
    if pid := os.fork(): print("status", os.waitpid(pid, 0)[1])
thread = threading.Thread(target=fork); thread.start(); thread.join()'
## status: 0
## stdout:
status 0
exit

#### multiprocessing forks, so it needs no guard and no pickling of its target
python3 -c '
import multiprocessing as m
count = m.Value("i", 0)
def add():
    for _ in range(200):
        with count.get_lock(): count.value += 1
workers = [m.Process(target=lambda: add()) for _ in range(3)]
for it in workers: it.start()
for it in workers: it.join()
with m.Pool(2) as pool: print(m.get_start_method(), count.value, pool.map(abs, [-1, -2]))'
## status: 0
## stdout:
fork 600 [1, 2]

#### preexec_fn runs in the child, after its descriptors are set up
python3 -c '
import os, resource, subprocess
def prepare():
    resource.setrlimit(resource.RLIMIT_NOFILE, (50, 50))
    os.write(1, os.getcwd().encode() + b"\n")
print(subprocess.check_output("ulimit -n; echo $A", shell=True, cwd="/tmp", env={"A": "b=c"}, preexec_fn=prepare))
for command, function in ("absent", prepare), ("true", lambda: 1 / 0):
    try: subprocess.run(command, preexec_fn=function, stdout=subprocess.DEVNULL)
    except Exception as error: print(repr(error))'
## status: 0
## stdout:
b'/tmp\n50\nb=c\n'
FileNotFoundError(2, 'No such file or directory')
SubprocessError('Exception occurred in preexec_fn.')

#### pty gives a child a controlling terminal
python3 -c '
import os, pty
pid, terminal = pty.fork()
if not pid: os.execlp("bash", "bash", "-c", "read -r word </dev/tty; echo got $word")
os.write(terminal, b"this\n")
seen = b""
while not seen.endswith(b"got this\r\n"): seen += os.read(terminal, 99)
print(seen, os.waitpid(pid, 0)[1], flush=True)
print(pty.spawn(["bash", "-c", "[[ -t 0 && -t 1 ]] && exit 4"]) >> 8)'
## status: 0
## stdout:
b'this\r\ngot this\r\n' 0
4

#### a child that would return into C says why it cannot
python3 -c '
import os
[pid] = map(lambda _: os.fork(), [0])
print("status", os.waitpid(pid, 0)[1] >> 8)' 2>&1 | tail -2
## differs: the calls that C had in progress are not copied
## status: 0
## stdout:
_wentle.CannotReturn: in this sandbox a forked child cannot return into C code that was running when it was forked; have it call sys.exit or os._exit first
status 1
