"""A guest's trap never ends the interpreter, and the interpreter's own crash still does."""

import itertools
import signal
import subprocess
import sys
import textwrap

import pytest
from conftest import PATIENCE

PRELUDE = r"""
import ctypes, faulthandler, resource, signal, threading, wentle

resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

def module(code):
    # A program whose `_start` has these instructions.
    body = b"\0" + code + b"\x0b"
    head = b"\0asm\1\0\0\0\1\4\1\x60\0\0\3\2\1\0\5\3\1\0\1\7\x13\2\6memory\2\0\6_start\0\0"
    return wentle.WasmProgram(head + bytes([10, len(body) + 2, 1, len(body)]) + body)

def start():
    traps = {"ill": b"\0", "segv": b"\x41\x7f\x28\0\0\x1a", "fpe": b"\x41\1\x41\0\x6d\x1a"}
    return wentle.Sandbox(commands={name: module(code) for name, code in traps.items()})

def trap(sandbox):
    assert sandbox.run("ill; echo $?; segv; echo $?; fpe; echo $?").stdout == "134\n139\n136\n"

def switch(on):
    faulthandler.enable() if on else faulthandler.disable()
"""


@pytest.mark.parametrize("on_at_first", [False, True])
def test_toggling_between_commands(python, on_at_first):
    program = f"""
        switch({on_at_first})
        sandbox = start()
        for states in [[], [0], [1], [0, 1], [0], [1, 0], [1], [0, 1, 0, 1]] * 20:
            for on in states:
                switch(on)
            trap(sandbox)
        print(faulthandler.is_enabled())
    """
    assert python(PRELUDE + textwrap.dedent(program)) == "True\n"


@pytest.mark.parametrize("on_at_first", [False, True])
def test_toggling_during_a_command(python, on_at_first):
    program = f"""
        switch({on_at_first})
        sandbox = start()
        script = "for i in {{1..1000}}; do ill & segv & fpe; wait; done 2>/dev/null; echo survived"
        command = threading.Thread(target=lambda: print(sandbox.run(script).stdout, end=""))
        command.start()
        while command.is_alive():
            switch(not faulthandler.is_enabled())
            command.join(0.0001)
    """
    assert python(PRELUDE + textwrap.dedent(program)) == "survived\n"


def test_exiting_while_guests_trap(python):
    program = """
        switch(True)
        sandbox = start()
        trap(sandbox)
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(sandbox))
        sandbox.run("while :; do ill; done >/dev/null 2>&1 &")
    """
    for _ in range(10):
        assert python(PRELUDE + textwrap.dedent(program)) == ""


def test_other_changes_to_the_signals(python):
    program = """
        faults = [signal.SIGILL, signal.SIGSEGV, signal.SIGFPE]
        signal.pthread_sigmask(signal.SIG_BLOCK, faults)
        sandbox = start()
        trap(sandbox)
        assert signal.pthread_sigmask(signal.SIG_UNBLOCK, faults) == set(faults)
        for action in signal.SIG_DFL, signal.SIG_IGN, lambda *_: print("handled"):
            for fault in faults:
                signal.signal(fault, action)
            trap(sandbox)
        signal.raise_signal(signal.SIGFPE)
    """
    assert python(PRELUDE + textwrap.dedent(program)) == "handled\n"


@pytest.mark.parametrize("crash", ["ctypes.string_at(0)", "signal.raise_signal(signal.SIGSEGV)"])
@pytest.mark.parametrize("states", list(itertools.product([False, True], repeat=3)))
def test_a_crash_of_the_host_is_reported_once_and_ends_it(tmp_path, states, crash):
    program = f"""
        switch({states[0]})
        sandbox = start()
        trap(sandbox)
        for on in {states[1:]}:
            switch(on)
            trap(sandbox)
        {crash}
    """
    command = [sys.executable, "-c", PRELUDE + textwrap.dedent(program)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, cwd=tmp_path)
    assert result.returncode == -signal.SIGSEGV, result.stderr
    assert result.stderr.count("Fatal Python error: Segmentation fault") == states[-1]
