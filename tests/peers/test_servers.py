"""Other people's servers and terminal libraries, and config.guess, inside a sandbox."""

import subprocess
import sys
import time

import pytest
from playwright.sync_api import expect
from servers import PATIENCE
from tab import Agent

PACKAGES = [
    *("django==5.2.20", "asgiref==3.14.0", "sqlparse==0.6.1"),
    *("flask==3.1.3", "werkzeug==3.1.9", "jinja2==3.1.6", "markupsafe==3.0.4"),
    *("blinker==1.9.0", "click==8.5.1", "itsdangerous==2.2.0"),
    *("pexpect==4.9.0", "ptyprocess==0.7.0"),
]

ROUTES = """
from django.contrib.auth.models import User
from django.http import HttpResponse
urlpatterns += [path("", lambda request: HttpResponse(f"<h1>{User.objects.count()} users</h1>"))]
"""


@pytest.fixture(scope="module")
def flags(tmp_path_factory):
    """Those that give a sandbox the packages."""
    folder = tmp_path_factory.mktemp("packages")
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-compile", "--target", folder]
    subprocess.run([*pip, *PACKAGES], check=True)
    # It is writable so that each module is compiled once.
    return [f"--mount={folder}:/opt/packages:rw", "--env=PYTHONPATH=/opt/packages"]


@pytest.fixture
def run(wentle_binary, flags):
    def run(script, *more):
        command = [wentle_binary, *flags, *more, f"--timeout={PATIENCE}s", "-c", script]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_a_django_project_is_made_served_and_opened_in_a_browser(start_wentle, flags, visit):
    server = start_wentle(*flags, "--share=/opt/packages")
    agent = Agent(server, "ann")
    agent.run(f"python3 -m django startproject site1 . && echo '{ROUTES}' >> site1/urls.py")
    assert "Applying auth.0001_initial... " in agent.run("python3 manage.py migrate --no-color")
    status = f"/execute/{agent.start('python3 manage.py runserver')['id']}/status"
    eventually(lambda: agent.http.get(status).json().get("listening_ports") == [8000])
    assert agent.http.get(status).json()["status"] == "running"
    assert agent.run("curl -sSf localhost:8000") == "<h1>0 users</h1>"

    def has_reloaded():
        # The reloader misses a change that is made before it has first looked at the file.
        agent.run("sed -i 's/ users</ people</' site1/urls.py")
        return agent.run("sleep 2; curl -s --retry-connrefused --retry 9 --retry-delay 1 localhost:8000; :")

    eventually(lambda: has_reloaded() == "<h1>0 people</h1>")

    page = visit(server.url).page
    # As Open WebUI's proxy does.
    page.set_extra_http_headers({"Authorization": f"Bearer {server.key}", "X-User-Id": "ann"})
    page.goto(f"{server.url}/proxy/8000/")
    expect(page.get_by_role("heading")).to_have_text("0 people")
    assert page.evaluate("origin") == "null"
    page.goto(f"{server.url}/proxy/8000/admin/")
    expect(page).to_have_title("Log in | Django site admin")
    assert Agent(server, "bob").http.get("/proxy/8000/").status_code == 404


def test_flask_asyncio_and_http_server_answer_curl_nc_and_bash(run):
    script = r"""
        cat > app.py <<'END'
import flask
app = flask.Flask(__name__)
app.post("/")(lambda: flask.request.json["word"].upper())
END
        cat > echo.py <<'END'
import asyncio
async def answer(reader, writer):
    writer.write((await reader.readline())[::-1].strip() + b"\n")
    writer.close()
async def main():
    await asyncio.start_unix_server(answer, "socket")
    await (await asyncio.start_server(answer, "localhost", 7000)).serve_forever()
asyncio.run(main())
END
        { python3 -m flask run --reload & python3 echo.py & python3 -m http.server & } &>log
        for port in 5000 7000 8000; do until lsof -ti:$port >/dev/null; do sleep 0.05; done; done
        curl -sSf localhost:5000 --json '{"word": "flask "}'
        echo abc | nc localhost 7000; echo def | nc -U socket
        exec 3<>/dev/tcp/localhost/8000; printf 'GET /app.py HTTP/1.0\r\n\r\n' >&3; grep ^import <&3
        kill $(lsof -ti:7000); wait %2; echo $?
    """
    assert run(script) == "FLASK cba\nfed\nimport flask\n143\n"


def test_pexpect_drives_programs_on_a_terminal(run):
    script = r"""python3 - <<'END'
import pexpect, pexpect.replwrap
child = pexpect.spawn("python3", ["-c", "import getpass; print(getpass.getpass()[::-1]); input()"])
child.expect("Password: ", timeout=99)
child.sendline("secret")
child.expect("terces")
print(b"secret" in child.before)
child.sendintr()
child.expect(pexpect.EOF)
child.close()
print(child.signalstatus, pexpect.run("stty size", dimensions=(9, 33)))
print(pexpect.replwrap.bash().run_command("echo $((6 * 7))", timeout=99).split()[-1][-2:])
END"""
    assert run(script) == "False\n2 b'9 33\\r\\n'\n42\n"


def test_config_guess_succeeds_and_wheels_are_not_chosen_by_it(run):
    script = "sh /mnt/config.guess; python3 -c 'import sysconfig; print(sysconfig.get_platform())'"
    assert run(script, "--mount=/usr/share/misc:/mnt:ro") == "riscv32-unknown-linux-gnu\nlinux-wasm32\n"
