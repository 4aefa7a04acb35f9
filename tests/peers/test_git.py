"""Wentle's git with the real one: over `git http-backend` on loopback, and in mounted repositories."""

import base64
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

SETTINGS = {
    "GIT_AUTHOR_NAME": "Ann",
    "GIT_AUTHOR_EMAIL": "ann@example.com",
    "GIT_COMMITTER_NAME": "Ann",
    "GIT_COMMITTER_EMAIL": "ann@example.com",
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_CONFIG_GLOBAL": "/dev/null",
}
PRELUDE = 'set -e; save() { seq 500 >> "$1"; git add "$1"; git commit -qm "$2"; }; '


class Backend(BaseHTTPRequestHandler):
    """Runs `git http-backend` as a web server would."""

    def log_message(self, *_):
        pass

    def reply(self, status, headers, body=b""):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def read_body(self):
        if "Transfer-Encoding" not in self.headers:
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.has_streamed = True
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def do_GET(self):
        body, server = self.read_body(), self.server
        path, _, query = self.path.partition("?")
        if path.startswith("/old/"):
            return self.reply(301, {"Location": self.path.removeprefix("/old")})
        if self.headers.get("Authorization") != server.login:
            return self.reply(401, {"WWW-Authenticate": "Basic"})
        variables = {
            "GIT_PROJECT_ROOT": str(server.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", "") if server.knows_version_2 else "",
            "REMOTE_USER": "ann",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
        }
        environment = {"PATH": os.environ["PATH"], **SETTINGS, **variables}
        output = subprocess.run(["git", "http-backend"], input=body, env=environment, capture_output=True)
        head, _, body = output.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return self.reply(int(headers.pop("Status", "200")[:3]), headers, body)

    do_POST = do_GET


@pytest.fixture
def host(tmp_path):
    """Runs a script with the real git, beside a repository `up` that has three commits and a tag."""

    def run(script):
        environment = {"PATH": os.environ["PATH"], **SETTINGS}
        done = subprocess.run(
            ["bash", "-c", PRELUDE + script], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    run("git init -qb main up; cd up; save a one; git tag -am first v1; save a two; save a three")
    return run


@pytest.fixture
def sandbox(wentle_binary, tmp_path):
    """Runs a script in a sandbox, and gives all that it prints."""

    def run(script, *flags, succeeds=True):
        flags = [*flags, *(f"--env={name}" for name in SETTINGS)]
        command = [wentle_binary, *flags, "-c", f"exec 2>&1; {PRELUDE}{script}"]
        done = subprocess.run(
            command,
            cwd=tmp_path,
            env={**os.environ, **SETTINGS},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.fixture
def server(host, tmp_path):
    host("git clone -q --bare up")
    with ThreadingHTTPServer(("127.0.0.1", 0), Backend) as server:
        server.root, server.login, server.knows_version_2, server.has_streamed = tmp_path, None, True, False
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.grant = f"--allow-net={server.url}"
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("knows_version_2", [True, False])
def test_clone_fetch_and_push(host, sandbox, server, knows_version_2):
    server.knows_version_2 = knows_version_2
    host("mkdir work")
    flags = (server.grant, "--mount=work:/workspace:rw")
    # More commits than the first round of the negotiation offers, and more bytes than a request holds back.
    work = "for i in $(seq 20); do save b $i; done; head -c 1500000 /dev/urandom > big; save big big"
    sandbox(f"git clone -q {server.url}/up.git .; {work}", *flags)
    host("cd up; save a four; git tag v2; git push -q --tags ../up.git main")
    script = "git fetch -q; git log --format=%s -2 origin/main; git tag; git push -q origin main:new :v1"
    assert sandbox(f"git config fetch.unpackLimit 1; {script}", *flags) == "four\nthree\nv1\nv2\n"
    assert server.has_streamed
    assert (
        host(
            "git -C work fsck --strict; cd up.git; "
            "git fsck --no-dangling; git tag; git log -1 --format=%s new"
        )
        == "v2\nbig\n"
    )
    assert "(non-fast-forward)" in sandbox("git push", *flags, succeeds=False)


@pytest.mark.parametrize("knows_version_2", [True, False])
def test_shallow_clones(sandbox, server, knows_version_2):
    server.knows_version_2 = knows_version_2
    count = "git rev-list --count HEAD; git fsck"
    script = f"git clone -q --depth 1 --no-tags --branch main {server.url}/up.git .; {count}"
    assert (
        sandbox(
            f"{script}; git fetch -q --deepen 1; {count}; git fetch -q --unshallow; {count}", server.grant
        )
        == "1\n2\n3\n"
    )


def test_one_commit_is_fetched_as_the_agents_sdk_does(host, sandbox, server):
    commit = host("git -C up rev-parse HEAD~").strip()
    script = (
        f"git init -qb main; git remote add origin {server.url}/up.git; "
        f"git fetch -q --depth 1 --no-tags origin {commit}"
    )
    assert (
        sandbox(f"{script}; git checkout -q --detach FETCH_HEAD; git log --format=%s", server.grant)
        == "two\n"
    )


def test_a_secret_header_logs_in_without_entering_the_sandbox(host, sandbox, server):
    server.login = "Bearer hunter2"
    script = (
        f"git clone -q {server.url}/up.git .; save a four; "
        "git push -q; env | grep -r hunter[2] - . ~ || echo unseen"
    )
    assert "--secret-header" in sandbox(script, server.grant, succeeds=False)
    assert (
        sandbox(script, server.grant, f"--secret-header={server.url}=Authorization: Bearer hunter2")
        == "unseen\n"
    )
    assert host("git -C up.git log -1 --format=%s") == "four\n"


def test_logins_redirects_and_failures(sandbox, server):
    server.login = "Basic " + base64.b64encode(b"ann:p@ss").decode()
    url = server.url.replace("//", "//ann:p%40ss@")
    store = (
        "git config -f ~/settings credential.helper store; "
        f"export GIT_CONFIG_GLOBAL=~/settings; git ls-remote -t --refs {url}/up.git"
    )
    output = sandbox(f"{store}; git clone -q {server.url}/old/up.git; ls up", server.grant)
    assert output.endswith(f"refs/tags/v1\nwarning: redirecting to {server.url}/up.git/\na\n")
    wrong = url.replace("p%40ss", "no")
    assert sandbox(f"git clone -q {wrong}/up.git || git clone -q {url}/absent || ls", server.grant) == (
        f"fatal: Authentication failed for '{server.url}/up.git/'\n"
        f"fatal: repository '{server.url}/absent/' not found\n"
    )


@pytest.mark.parametrize(
    "command", ["git gc -q --aggressive", "git fetch -qk ../up main:new", "git push -q ../up main:new"]
)
def test_a_kill_leaves_sound_repositories(host, sandbox, command):
    host(
        "git clone -q --no-local up c; for it in up c; do (cd $it; "
        "for i in $(seq 15); do save $it$i $i; done); done"
    )
    # Each round is given longer, until one is not killed.
    script = f"""cd c; for ((time = 1; ; time += 1 + time / 2)); do
        timeout -s KILL ${{time}}e-3 {command} && break; [[ $? == 137 ]]
        while pgrep -x git > /dev/null; do :; done
        mkdir /workspace/$time; cp -a /workspace/c /workspace/up /workspace/$time
    done 2> /dev/null"""
    sandbox(script, "--mount=.:/workspace:rw")
    host("for it in c up [0-9]*/*; do git -C $it fsck --no-dangling; done")


def test_gc_spares_what_the_sandbox_cannot_see(host, sandbox):
    host(
        "cd up; git worktree add -q --detach ../far; (cd ../far; "
        "save a adrift); git switch -qc secrets; save a kept; git switch -q main"
    )
    host("cd up; git reflog expire --expire=now --all; git commit-graph write --reachable")
    output = sandbox(
        "git worktree prune; git gc -q --prune=now", "--mount=up:/workspace:rw", "--hide=secrets"
    )
    assert "unreachable objects in a mounted folder are kept" in output
    assert (
        host("cd far; git fsck --no-dangling; git log --no-walk --format=%s HEAD secrets | sort")
        == "adrift\nkept\n"
    )


def test_a_branch_leaves_a_view_after_gc(host, sandbox):
    sandbox("git branch new HEAD~; git gc -q", "--mount=up:/workspace:cow", "--diff=work.patch")
    assert host("git bundle list-heads work*.bundle").endswith(" refs/heads/new\n")


def test_a_commit_leaves_a_shallow_clone_in_a_view(host, sandbox, server):
    host("mkdir work")
    script = f"git clone -q --depth 1 {server.url}/up.git .; save a four"
    sandbox(script, server.grant, "--mount=work:/workspace:cow", "--diff=work.patch")
    assert host("cd up; git pull -q ../work*.bundle main; git log --format=%s -1") == "four\n"


def test_a_linked_work_tree_finds_its_repository_or_says_what_to_mount(host, sandbox, tmp_path):
    host("git -C up worktree add -q ../linked")
    alone, git_dir = "--mount=linked:/workspace:rw", tmp_path.resolve() / "up/.git"
    assert f"Mount the host's {git_dir} too" in sandbox("git status", alone, succeeds=False)
    for mount in ["up:/repository", "up/.git:/mnt/data", f"{git_dir}:{git_dir}"]:
        sandbox("save a more; git worktree prune; git worktree repair", alone, f"--mount={mount}:rw")
    assert host("cd linked; git status -s; git rev-list --count HEAD") == "6\n"
