"""What any install of `wentle` must do, away from the checkout and with no Rust on PATH.

Run: `cargo xtask check-installs`.
"""

import os
import pty
import subprocess

import pytest

WENTLE = os.environ["WENTLE_BINARY"]
PIPELINE = [WENTLE, "-c", "echo a b a | tr ' ' '\\n' | grep -c a"]


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "tmp").mkdir()
    return tmp_path / "home"


def start(command, home, **options):
    env = {"PATH": "/nonexistent", "HOME": str(home), "TMPDIR": str(home.parent / "tmp"), "TERM": "dumb"}
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, **{"env": env, "cwd": "/", **streams, **options})


def assert_works(process):
    stdout, stderr = process.communicate(timeout=300)
    assert (process.returncode, stdout, stderr) == (0, b"2\n", b"")


def cached(home):
    """The cache's modules, with what would show that one had been written again."""
    files = [path for path in (home / ".cache/wentle").iterdir() if path.stat().st_size > 0]
    # A checksum file also records when its module was last verified.
    files = [path for path in files if path.suffix != ".crc"]
    assert files
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in files}


def test_an_interactive_shell(home):
    keyboard, terminal = pty.openpty()
    with start([WENTLE], home, stdin=terminal, stdout=terminal, stderr=terminal) as shell:
        os.close(terminal)

        def read_until(text):
            shown = b""
            while text not in shown:
                shown += os.read(keyboard, 4096)

        read_until(b"$ ")
        os.write(keyboard, b"(echo $((6 * 7)); sleep 1000)\r")
        read_until(b"42\r\n")
        os.write(keyboard, b"\x03")
        read_until(b"$ ")
        os.write(keyboard, b"exit\r")
        assert shell.wait(300) == 130
    os.close(keyboard)


def test_two_first_runs_at_once_and_then_a_corrupt_cache(home):
    for process in [start(PIPELINE, home), start(PIPELINE, home)]:
        assert_works(process)
    modules = sorted(cached(home))
    assert len(modules) >= 2
    modules[0].chmod(0o600)
    os.truncate(modules[0], modules[0].stat().st_size // 2)
    for module in modules[1:]:
        module.chmod(0o600)
        module.write_bytes(os.urandom(module.stat().st_size))
    assert_works(start(PIPELINE, home))


def test_a_missing_home(home):
    assert_works(start(PIPELINE, home, env={"TMPDIR": str(home.parent / "tmp")}))
    # Not even root can make this one.
    assert_works(start(PIPELINE, home, env={"HOME": "/proc/none", "TMPDIR": str(home.parent / "tmp")}))


def test_a_read_only_home_and_no_temporary_folder(home):
    assert_works(start(PIPELINE, home, env={"HOME": "/proc", "TMPDIR": "/proc"}))


def test_precompile_leaves_nothing_to_compile(home):
    assert start([WENTLE, "precompile"], home).wait(900) == 0
    before = cached(home)
    script = "git --version; curl -V; jq -n 1; awk 'BEGIN {}'; rg -V; tar --version; which ls; ls | sed 1q"
    assert start([WENTLE, "-c", f"set -e; {script}"], home).wait(300) == 0
    assert cached(home) == before
