"""The sandbox's `select.epoll`, which is made of `poll`, against Linux's."""

import subprocess
import sys

import pytest

SCRIPT = """
import os, threading
from select import EPOLLIN, EPOLLONESHOT, EPOLLOUT, epoll

def attempt(call, *args):
    try: call(*args)
    except OSError as error: print(type(error).__name__)

poller, (reader, writer) = epoll(), os.pipe()
events = lambda timeout=0: print([flags for _, flags in poller.poll(timeout)])
attempt(poller.modify, reader, EPOLLIN)
poller.register(reader, EPOLLIN | EPOLLONESHOT)
attempt(poller.register, reader)
events(0.01); os.write(writer, b"x"); events(); events()

# A change wakes a thread that waits.
threading.Timer(0.01, poller.modify, [reader, EPOLLIN]).start()
events(None); events()
os.close(writer); events()

# A closed descriptor is forgotten, even if its number is used again.
os.close(reader)
reader, writer = os.pipe()
poller.register(reader, EPOLLIN); poller.register(writer, EPOLLOUT); events()
os.close(writer); os.close(reader); events()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has epoll")
def test_it_does_what_linux_does(wentle_binary):
    ours = subprocess.check_output([wentle_binary, "-c", 'python3 -c "$0"', SCRIPT], text=True, timeout=600)
    assert ours == subprocess.check_output([sys.executable, "-c", SCRIPT], text=True)
