"""SeaweedFS, and etcd with kube-apiserver, on loopback. They are in `$WENTLE_CLUSTER_TOOLS` or on `PATH`."""

import http.client
import json
import os
import random
import re
import shutil
import signal
import socket
import ssl
import subprocess
import threading
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote

# How long anything may take on a busy machine, in seconds. Nothing waits this long unless it fails.
PATIENCE = 180

CHART = Path(__file__).parents[2] / "deploy/chart"
NAMESPACE = "sandboxes"
BUCKET = "wentle"

_ports = iter(random.sample(range(20000, 32000), 1000))


def tool(name):
    found = shutil.which(name, path=os.environ.get("WENTLE_CLUSTER_TOOLS"))
    assert found, f"{name} is missing; see Testing in docs/cluster.md"
    return found


def free_port():
    """One from below the range that the kernel gives to clients, so that it stays free."""
    for port in _ports:
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port


def until(condition, what="a condition"):
    """Polls until the result is true, and returns it. A server that is not listening yet counts as false."""
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        with suppress(OSError, http.client.HTTPException):
            if result := condition():
                return result
        time.sleep(0.2)
    raise TimeoutError(f"gave up waiting for {what}")


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


def request(port, method, path, body=None, headers=None, tls=None, timeout=PATIENCE):
    """A body that is a dictionary is sent as JSON."""
    headers = dict(headers or {})
    if isinstance(body, dict):
        body, headers = json.dumps(body), {"Content-Type": "application/json"} | headers
    if tls:
        connection = http.client.HTTPSConnection("127.0.0.1", port, timeout=timeout, context=tls)
    else:
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=timeout)
    with closing(connection):
        connection.request(method, path, body, headers)
        reply = connection.getresponse()
        return Reply(reply.status, reply.headers, reply.read())


class Process:
    """A server that has none of this process's variables, and whose output goes to a file."""

    def __init__(self, folder, name, command, env=None):
        self.log = folder / f"{name}.log"
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [str(word) for word in command],
                cwd=folder,
                env=env or {"HOME": str(folder)},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def until(self, condition):
        def check():
            assert self.process.poll() is None, self.log.read_text()[-4000:]
            return condition()

        return until(check, self.log.stem)

    def freeze(self):
        self.process.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    def kill(self):
        self.process.kill()
        self.process.wait()


class Store:
    """SeaweedFS. Nodes sign their requests, and the tests look in as the anonymous user."""

    def __init__(self, folder):
        self.folder = folder
        self.ports = {
            f"{part}.port{kind}": free_port()
            for part in ["master", "volume", "filer", "s3"]
            for kind in ["", ".grpc"]
        }
        self.port = self.ports["s3.port"]
        node = {"name": "node", "credentials": [{"accessKey": "node", "secretKey": "not-a-secret"}]}
        identities = [
            node | {"actions": ["Read", "Write", "List"]},
            {"name": "anonymous", "actions": ["Admin"]},
        ]
        (folder / "s3.json").write_text(json.dumps({"identities": identities}))
        self.start()

    def start(self):
        flags = (
            "-dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -master.volumeSizeLimitMB=1024"
        )
        flags += " -volume.max=32 -volume.minFreeSpace=100MiB -filer -filer.localSocket=filer.sock -s3"
        flags += " -s3.config=s3.json -s3.iam=false -s3.port.iceberg=0 -s3.localSocket=s3.sock"
        ports = [f"-{name}={port}" for name, port in self.ports.items()]
        self.server = Process(self.folder, "weed", [tool("weed"), "server", *flags.split(), *ports])
        self.server.until(lambda: request(self.port, "PUT", f"/{BUCKET}").status in (200, 409))
        self.server.until(lambda: self.request("PUT", "started", b"yes").status == 200)
        # A new master stalls writes for some 15 seconds between making its first volume and the others.
        self.server.until(lambda: len(list(self.folder.glob(f"{BUCKET}_*.dat"))) > 1)

    def stop(self):
        self.server.kill()
        for name, port in self.ports.items():
            Path(f"/tmp/seaweedfs-{name.split('.')[0]}-grpc-{port}.sock").unlink(missing_ok=True)

    def variables(self, port=None):
        """The credentials are static, so that the client never asks a metadata service for any."""
        return {
            "AWS_ENDPOINT": f"http://127.0.0.1:{port or self.port}",
            "AWS_ALLOW_HTTP": "true",
            "AWS_ACCESS_KEY_ID": "node",
            "AWS_SECRET_ACCESS_KEY": "not-a-secret",
        }

    def request(self, method, key, body=None):
        return request(self.port, method, f"/{BUCKET}/{key}", body)

    def sizes(self, prefix):
        """The objects whose keys start so."""
        found, page = {}, ""
        while True:
            text = request(self.port, "GET", f"/{BUCKET}?list-type=2&prefix={prefix}{page}").body.decode()
            found |= {
                key: int(size) for key, size in re.findall(r"<Key>(.*?)</Key>.*?<Size>(\d+)</Size>", text)
            }
            if not (token := re.search("<NextContinuationToken>(.+?)<", text)):
                return found
            page = f"&continuation-token={quote(token[1], safe='')}"


@dataclass
class Exchange:
    method: str
    path: str
    sent: int
    start: float
    end: float = float("inf")


class Tap(ThreadingHTTPServer):
    """Stands between nodes and the store, and records their requests. It can delay them, or drop headers."""

    request_queue_size = 256

    def __init__(self, store):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.store, self.exchanges, self.delay, self.dropped = store, [], 0.0, ()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def take(self):
        taken, self.exchanges = self.exchanges, []
        return taken

    def handle_error(self, request, address):
        """Nodes are killed with their connections open."""


class _Relay(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        exchange = Exchange(self.command, self.path, len(body), time.monotonic())
        self.server.exchanges.append(exchange)
        time.sleep(self.server.delay)
        headers = {
            name: value for name, value in self.headers.items() if name.lower() not in self.server.dropped
        }
        reply = request(self.server.store.port, self.command, self.path, body, headers)
        exchange.end = time.monotonic()
        self.send_response_only(reply.status)
        for name, value in reply.headers.items():
            if name.lower() not in ("content-length", "transfer-encoding", "connection"):
                self.send_header(name, value)
        self.send_header("Content-Length", str(len(reply.body)))
        self.end_headers()
        self.wfile.write(reply.body)

    do_GET = do_PUT = do_POST = do_DELETE = relay


def round_trips(exchanges):
    """The longest chain of requests in which each began after the one before it had ended."""
    depths = []
    for each in sorted(exchanges, key=lambda it: it.start):
        depths.append((each.end, 1 + max((depth for end, depth in depths if end <= each.start), default=0)))
    return max((depth for _, depth in depths), default=0)


class Kubernetes:
    """An API server with the chart installed. No pod runs, but nodes use the chart's service account."""

    def __init__(self, folder, stack):
        self.folder, self.port, self.account = folder, free_port(), folder / "account"
        clients, peers = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        flags = f"--data-dir=etcd --listen-client-urls={clients} --advertise-client-urls={clients}"
        flags += f" --listen-peer-urls={peers} --initial-advertise-peer-urls={peers}"
        flags += f" --initial-cluster=default={peers}"
        stack.callback(Process(folder, "etcd", [tool("etcd"), *flags.split()]).kill)

        subprocess.run(
            ["openssl", "ecparam", "-genkey", "-name", "prime256v1", "-out", folder / "sign.pem"], check=True
        )
        self.token = os.urandom(16).hex()
        (folder / "tokens.csv").write_text(f"{self.token},admin,admin,system:masters\n")
        flags = f"--bind-address=127.0.0.1 --advertise-address=127.0.0.1 --secure-port={self.port}"
        flags += " --cert-dir=certs --profiling=false --watch-cache=false"
        flags += f" --etcd-servers={clients} --endpoint-reconciler-type=none"
        flags += " --authorization-mode=RBAC --anonymous-auth=false --token-auth-file=tokens.csv"
        flags += " --service-account-key-file=sign.pem --service-account-signing-key-file=sign.pem"
        flags += (
            f" --service-account-issuer=https://127.0.0.1:{self.port} --service-cluster-ip-range=10.0.0.0/24"
        )
        self.server = Process(folder, "apiserver", [tool("kube-apiserver"), *flags.split()])
        stack.callback(self.server.kill)
        self.certificate = folder / "certs/apiserver.crt"
        self.server.until(lambda: self.request("GET", "/readyz").status == 200)
        self._install()

    def request(self, method, path, body=None, token=None):
        tls = ssl.create_default_context(cafile=self.certificate)
        return request(self.port, method, path, body, {"Authorization": f"Bearer {token or self.token}"}, tls)

    def helm(self, *args):
        server = f"--kube-apiserver=https://127.0.0.1:{self.port}"
        access = [server, f"--kube-token={self.token}", f"--kube-ca-file={self.certificate}", "-n", NAMESPACE]
        command, env = [tool("helm"), *access, *args], {"HOME": str(self.folder)}
        return subprocess.run(command, env=env, capture_output=True, text=True, timeout=PATIENCE)

    def leases(self):
        path = f"/apis/coordination.k8s.io/v1/namespaces/{NAMESPACE}/leases"
        return {lease["metadata"]["name"]: lease for lease in self.request("GET", path).json["items"]}

    def _install(self):
        labels = {"pod-security.kubernetes.io/enforce": "restricted"}
        made = self.request("POST", "/api/v1/namespaces", {"metadata": {"name": NAMESPACE, "labels": labels}})
        assert made.status == 201, made.body
        values = f"image.repository=wentle,apiKeySecret=key,store.url=s3://{BUCKET}/chart,store.credentialsSecret=s3"
        installed = self.helm("install", "wentle", CHART, "--set", values)
        assert installed.returncode == 0, installed.stderr
        path = f"/api/v1/namespaces/{NAMESPACE}/serviceaccounts/wentle/token"
        token = self.request("POST", path, {"spec": {"expirationSeconds": 86400}}).json["status"]["token"]
        self.account.mkdir()
        (self.account / "token").write_text(token)
        (self.account / "namespace").write_text(NAMESPACE)
        shutil.copy(self.certificate, self.account / "ca.crt")

    def variables(self):
        return {"KUBERNETES_SERVICE_HOST": "127.0.0.1", "KUBERNETES_SERVICE_PORT": str(self.port)}
