"""Files, mounts, forks and snapshots."""

import errno
import gc
import http.server
import io
import subprocess
import tarfile
import threading
from pathlib import Path, PurePosixPath

import pytest
import wentle


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "my project"
    folder.mkdir()
    (folder / "a.txt").write_text("old\n")
    (folder / "gone").write_text("gone\n")
    (folder / ".env").write_text("secret\n")
    return folder


def test_the_host_and_the_commands_see_the_same_files(sandbox):
    files = sandbox.files
    files.makedirs(Path("src/deep"))
    files.write_text(Path("src/run.sh"), "cat input")
    files.write_text("input", "é\r\n")
    files.chmod("src/run.sh", 0o750)
    files.symlink("run.sh", "src/link")
    assert sandbox.run("src/link > out").returncode == 0
    assert files.read_text("/workspace/out") == "é\r\n"
    assert files.readlink("src/link") == PurePosixPath("run.sh")
    kinds = {name: stat.kind for name, stat in files.scandir("src").items()}
    assert kinds == {"deep": "directory", "link": "symlink", "run.sh": "file"}
    stat = files.stat("src/link")
    assert (stat.kind, stat.size, stat.mode) == ("file", 9, 0o750)
    files.rename("src/run.sh", "moved")
    assert not files.exists("src/link") and files.exists("src/link", follow_symlinks=False)
    files.rmdir("src/deep")
    files.rmtree("src")
    files.remove("out")
    assert files.listdir() == ["input", "moved"]


def test_a_name_that_is_not_utf8_can_be_used_again(sandbox):
    sandbox.run(r"echo data > $'caf\xe9'")
    [name] = sandbox.files.listdir()
    assert sandbox.files.read_bytes(name) == sandbox.run(["cat", name]).stdout_bytes == b"data\n"


def test_files_as_streams(sandbox):
    with sandbox.files.create("big") as file:
        for number in range(3):
            file.write(bytes([number]) * 300_000 + b"\n")
    with sandbox.files.open("big") as file:
        assert [(line[0], len(line)) for line in file] == [(0, 300_001), (1, 300_001), (2, 300_001)]
    with pytest.raises(wentle.ClosedError):
        file.read()


@pytest.mark.parametrize(
    ("method", "path", "number"),
    [
        ("read_bytes", "missing", errno.ENOENT),
        ("read_bytes", "/etc", errno.EISDIR),
        ("read_bytes", "loop", errno.ELOOP),
        ("listdir", "/etc/passwd", errno.ENOTDIR),
        ("create", "/etc/passwd", errno.EACCES),
        ("makedirs", "/etc/passwd", errno.EEXIST),
    ],
)
def test_failures_are_os_errors(sandbox, method, path, number):
    sandbox.files.symlink("loop", "loop")
    with pytest.raises(OSError) as caught:
        getattr(sandbox.files, method)(path)
    assert (caught.value.errno, caught.value.filename) == (number, path)
    assert type(caught.value) is type(OSError(number, ""))


def test_granted_files():
    with wentle.Sandbox(
        files={"/etc/motd": "hi\n", Path("/usr/bin/motd"): ("cat /etc/motd", 0o755)}
    ) as sandbox:
        assert sandbox.run("motd").stdout == "hi\n"


def test_mount_modes(project):
    mounts = [wentle.Mount(project, "/ro"), wentle.Mount(project, "/rw", "rw")]
    with wentle.Sandbox(mounts=mounts, hide=".env") as sandbox:
        assert sandbox.files.listdir("/ro") == ["a.txt", "gone"]
        with pytest.raises(OSError, match="Read-only"):
            sandbox.files.write_text("/ro/a.txt", "")
        sandbox.run("echo new > /rw/a.txt", check=True)
    assert (project / "a.txt").read_text() == "new\n"


@pytest.mark.parametrize("how", ["patch", "apply"])
def test_changes_reach_the_host_only_when_asked(project, how):
    with wentle.Sandbox(mounts=[wentle.Mount(project, mode="cow")]) as sandbox:
        sandbox.run(r"echo new > a.txt; rm gone; printf '\0\377' > bin", check=True)
        changes = sandbox.changes()
        assert [(it.path, it.host_path, it.kind) for it in changes] == [
            (PurePosixPath("/workspace", name), project / name, kind)
            for name, kind in [("a.txt", "modified"), ("bin", "added"), ("gone", "deleted")]
        ]
        assert (project / "a.txt").read_text() == "old\n"
        if how == "patch":
            subprocess.run(["git", "apply"], input=bytes(sandbox.patch()), cwd=project, check=True)
        else:
            assert sandbox.apply_changes() == changes
    contents = {path.name: path.read_bytes() for path in project.iterdir()}
    assert contents == {".env": b"secret\n", "a.txt": b"new\n", "bin": b"\0\xff"}


def test_applying_refuses_conflicts_and_git_data(project):
    with wentle.Sandbox(mounts=[wentle.Mount(project, mode="cow")]) as sandbox:
        with sandbox.fork() as fork:
            fork.run("mkdir .git; echo x > .git/config", check=True)
            assert fork.patch().omitted
            with pytest.raises(wentle.GitDataError):
                fork.apply_changes()
            assert fork.apply_changes(allow_git=True)
        sandbox.run("echo mine > a.txt")
        (project / "a.txt").write_text("the host's\n")
        with pytest.raises(wentle.ConflictError) as caught:
            sandbox.apply_changes()
        assert caught.value.filename.endswith("/a.txt")


@pytest.mark.parametrize(
    ("grants", "error", "message"),
    [
        ({"mounts": [wentle.Mount("/no/such/folder")]}, FileNotFoundError, "/no/such/folder"),
        ({"mounts": [wentle.Mount(".", "relative")]}, ValueError, "must be absolute"),
        ({"mounts": [wentle.Mount(".", mode="w")]}, ValueError, "'ro', 'rw' or 'cow'"),
        ({"mounts": {".": "/workspace"}}, TypeError, "wentle.Mount"),
        ({"timeout": "30s"}, TypeError, "timeout must be"),
        ({"network": ["127.0.0.1"]}, TypeError, "wentle.Network"),
        ({"memory": "1G"}, ValueError, "memory must be"),
        ({"max_processes": 1 << 40}, ValueError, "max_processes must be"),
        ({"commands": {"a/b": print}}, ValueError, "name of a command"),
        ({"commands": {"tool": "tool.wasm"}}, TypeError, "WasmProgram"),
        ({"commands": {"tool": wentle.WasmProgram(b"text")}}, wentle.WasmError, "<bytes>"),
        ({"network": wentle.Network(["ftp://127.0.0.1"])}, ValueError, "ftp"),
        ({"python": Path(__file__).parent}, ValueError, "holds no python.wasm"),
    ],
)
def test_a_bad_grant_is_named(grants, error, message):
    with pytest.raises(error, match=message):
        wentle.Sandbox(**grants)


def test_a_fork_is_independent(sandbox):
    sandbox.files.write_text("note", "first")
    with sandbox.fork() as fork:
        fork.run("printf ' second' >> note")
        assert fork.files.read_text("note") == "first second"
    assert sandbox.files.read_text("note") == "first"


def test_a_snapshot_carries_files_and_a_session(sandbox, tmp_path):
    path = tmp_path / "saved"
    with sandbox.session() as shell:
        shell.run("mkdir d; cd d; echo kept > f; x=1")
        sandbox.snapshot(path, session=shell)
    with wentle.Sandbox(restore=path) as restored:
        assert restored.session().run("cat f; echo $x").stdout == "kept\n1\n"
    path.write_bytes(path.read_bytes()[:-5])
    with pytest.raises(wentle.SnapshotError) as caught:
        wentle.Sandbox(restore=path)
    assert caught.value.reason == "truncated"


def test_archives(sandbox):
    sandbox.run("mkdir d; echo x > d/f")
    archive = sandbox.export_tar("d")
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        assert tar.extractfile("./f").read() == b"x\n"
    sandbox.import_tar(archive, "copy")
    assert sandbox.files.read_text("copy/f") == "x\n"
    with pytest.raises(wentle.ArchiveError):
        sandbox.import_tar(b"no archive" * 100)


def test_a_closed_sandbox_says_so(sandbox):
    job, shell = sandbox.spawn("sleep 1000"), sandbox.session()
    sandbox.close()
    for use in lambda: shell.run("true"), sandbox.fork, sandbox.files.listdir, lambda: sandbox.run("true"):
        with pytest.raises(wentle.ClosedError):
            use()
    assert job.wait() == -9


def test_a_job_keeps_its_sandbox_alive():
    job = wentle.Sandbox().session().spawn("cat", stdin=True)
    gc.collect()
    job.send("still here")
    job.close_stdin()
    assert (job.wait(), job.read().output) == (0, "still here")


def wasm(instructions):
    """A wasip1 program whose `_start` has these instructions, and whose function 0 is `proc_exit`."""

    def section(number, body):
        return bytes([number, len(body)]) + body

    return (
        b"\0asm\1\0\0\0"
        + section(1, b"\2\x60\1\x7f\0\x60\0\0")
        + section(2, b"\1\x16wasi_snapshot_preview1\x09proc_exit\0\0")
        + section(3, b"\1\1")
        + section(5, b"\1\0\1")
        + section(7, b"\2\6memory\2\0\6_start\0\1")
        + section(10, section(1, b"\0" + instructions + b"\x0b"))
    )


def test_a_program_that_traps_ends_alone():
    sandbox = wentle.Sandbox(
        commands={"crash": wentle.WasmProgram(wasm(b"\x41\x7f\x28\2\0\x1a"))}
    )  # load(-1)
    assert sandbox.run("crash; echo $?").stdout == "139\n"


def test_a_runtime_of_its_own_runs_a_wasm_program(tmp_path):
    (tmp_path / "answer.wasm").write_bytes(wasm(b"\x41\x2a\x10\0"))  # proc_exit(42)
    commands = {"answer": wentle.WasmProgram(tmp_path / "answer.wasm")}
    runtime = wentle.Runtime(threads=1, cache_dir=tmp_path / "cache")
    assert wentle.Sandbox(commands=commands, runtime=runtime).run(["answer"]).returncode == 42
    assert any((tmp_path / "cache").iterdir())
    assert wentle.Sandbox(commands=commands).run("answer; echo $?").stdout == "42\n"


def test_curl_reaches_a_granted_origin_with_its_secret(sandbox):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"welcome" if self.headers["X-Key"] == "hunter2" else b"who?")

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        origin = f"http://127.0.0.1:{server.server_port}"
        network = wentle.Network([origin], secret_headers={origin: {"X-Key": "hunter2"}})
        assert "hunter2" not in repr(network)
        assert wentle.Sandbox(network=network).run(["curl", "-s", origin]).stdout == "welcome"
        assert sandbox.run(["curl", "-s", origin]).returncode != 0
        server.shutdown()
