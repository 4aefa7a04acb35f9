"""Python's HTTP clients, unmodified, in a sandbox that was granted some servers on loopback."""

import os
import socket
import subprocess
import textwrap
import zipfile
from pathlib import Path

import httpx
import pytest
from origin_server import serve
from test_curl import certify

# Each defines `fetch(url, data, verify)`, which returns the body.
CLIENTS = {
    "urllib": """
        import ssl, urllib.request
        def fetch(url, data=None, verify=True):
            context = None if verify else ssl._create_unverified_context()
            return urllib.request.urlopen(url, data, context=context).read()
    """,
    "requests": """
        import requests
        session = requests.Session()
        def fetch(url, data=None, verify=True):
            return session.request("POST" if data else "GET", url, data=data, verify=verify).content
    """,
    "httpx": """
        import httpx
        def fetch(url, data=None, verify=True):
            method = "POST" if data else "GET"
            return httpx.request(method, url, content=data, verify=verify, timeout=60).content
    """,
    "httpx with asyncio": """
        import asyncio, httpx
        async def ask(url, data, verify):
            async with httpx.AsyncClient(verify=verify, timeout=60) as client:
                return (await client.request("POST" if data else "GET", url, content=data)).content
        def fetch(url, data=None, verify=True):
            return asyncio.run(ask(url, data, verify))
    """,
}

PRELUDE = """
    import os
    PLAIN, TLS, STRANGER, CLOSED, WRONG = map(os.getenv, ["PLAIN", "TLS", "STRANGER", "CLOSED", "WRONG"])
    def fails(why, call, *args, **keywords):
        try:
            call(*args, **keywords)
        except Exception as error:
            causes = []
            while error:
                causes.append(repr(error))
                error = error.__cause__ or error.__context__
            assert why in str(causes), causes
        else:
            raise AssertionError(f"no error about {why}")
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory, wentle_binary):
    """Runs Python source. `WRONG` is a server that is granted only under the other scheme."""
    certificate, trusted = certify(tmp_path_factory.mktemp("trusted"))
    _, unknown = certify(tmp_path_factory.mktemp("unknown"))
    with (
        serve() as plain,
        serve(trusted) as tls,
        serve(unknown) as stranger,
        serve() as wrong,
        socket.socket() as closed,
    ):
        closed.bind(("127.0.0.1", 0))
        urls = {"PLAIN": plain.url, "TLS": tls.url, "STRANGER": stranger.url}
        urls["CLOSED"] = f"http://127.0.0.1:{closed.getsockname()[1]}"
        flags = [f"--allow-net={url}" for url in [*urls.values(), wrong.url.replace("http", "https")]]
        flags += [f"--env={name}={url}" for name, url in {**urls, "WRONG": wrong.url}.items()]
        flags += [f"--secret-header={tls.url}=X-Key: hush", "--env=PYTHONPATH=/site"]
        flags += [f"--mount={Path(httpx.__file__).parents[1]}:/site:ro"]

        def run(*sources, more_flags=()):
            source = "".join(map(textwrap.dedent, [PRELUDE, *sources]))
            command = [wentle_binary, *flags, *more_flags, "-c", 'python3 -c "$0"', source]
            env = {**os.environ, "SSL_CERT_FILE": str(certificate)}
            done = subprocess.run(
                command, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=300
            )
            assert done.returncode == 0, done.stderr.decode()

        run.tls = tls
        yield run
        assert not wrong.seen


@pytest.mark.parametrize("client", CLIENTS)
def test_a_client_reaches_what_is_granted_and_says_why_not(client, run):
    checks = """
        for origin in PLAIN, TLS:
            assert fetch(origin + "/hello") == b"hello\\n"
            assert fetch(origin + "/chunked") == b"abc"
            assert fetch(origin + "/old") == b"until the end"
            assert fetch(origin + "/big") == bytes(range(256)) * 40_000
            assert fetch(origin + "/echo", b"x" * 5_000_000).endswith(b"\\n" + b"x" * 5_000_000)
            assert (b"x-key: hush" in fetch(origin + "/echo")) == (origin == TLS)
            fails("", fetch, origin + "/short")
        assert fetch(STRANGER + "/hello", verify=False) == b"hello\\n"
        fails("CERTIFICATE_VERIFY_FAILED", fetch, STRANGER)
        fails("secret headers", fetch, TLS, verify=False)
        fails("ConnectionRefusedError", fetch, CLOSED)
        fails("--allow-net a.test would", fetch, "https://a.test")
        fails(f"--allow-net {WRONG} would", fetch, WRONG)
        fails("--allow-net https://127.0.0.1", fetch, PLAIN.replace("http", "https"))
    """
    run(CLIENTS[client], checks)


def test_asyncio_opens_more_connections_than_the_host_keeps(run):
    run("""
        import asyncio
        async def main():
            port = int(TLS.rpartition(":")[2])
            streams = [await asyncio.open_connection("127.0.0.1", port, ssl=True) for _ in range(20)]
            for reader, writer in streams:
                writer.write(b"GET /hello HTTP/1.0\\r\\n\\r\\n")
                assert (await reader.read()).endswith(b"hello\\n")
                writer.close()
                await writer.wait_closed()
        asyncio.run(main())
    """)


def test_what_the_host_cannot_do_fails_and_says_so(run):
    run("""
        import http.server, socket, ssl, threading, urllib.request
        with open("own.pem", "w") as file:
            file.write("-----BEGIN CERTIFICATE-----")
        context = ssl.create_default_context(cafile="own.pem")
        fails("SSL_CERT_FILE", urllib.request.urlopen, TLS, context=context)
        context = ssl.create_default_context()
        context.load_cert_chain("own.pem")
        fails("client certificate", urllib.request.urlopen, TLS, context=context)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        fails("TLS server", context.wrap_socket, socket.socketpair()[0], server_side=True)

        inside = http.server.HTTPServer(("localhost", 0), http.server.SimpleHTTPRequestHandler)
        threading.Thread(target=inside.serve_forever, daemon=True).start()
        assert b"own.pem" in urllib.request.urlopen(f"http://localhost:{inside.server_port}").read()
        fails("anything but an origin", urllib.request.urlopen, f"https://localhost:{inside.server_port}")
    """)


def test_pip_installs_from_a_granted_index(run, tmp_path):
    name = "sample-1.0-py3-none-any.whl"
    with zipfile.ZipFile(tmp_path / name, "w") as wheel:
        wheel.writestr("sample.py", "print('installed')")
        wheel.writestr("sample-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: sample\nVersion: 1.0\n")
        wheel.writestr("sample-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr("sample-1.0.dist-info/RECORD", "")
    run.tls.files = {"sample": f'<a href="{name}">{name}</a>'.encode(), name: (tmp_path / name).read_bytes()}
    run("""
        import subprocess
        del os.environ["PYTHONPATH"]
        subprocess.run(["pip", "install", "--index-url", TLS + "/index", "sample"], check=True)
        assert subprocess.check_output(["python3", "-m", "sample"]) == b"installed\\n"
        assert "--allow-net https://pypi.org" in subprocess.getoutput("pip install other")
    """)
