"""Wentle's nodes, as plain processes."""

import json
import os
import re
import subprocess
import uuid
from urllib.parse import quote

from services import BUCKET, PATIENCE, Process, request, until

KEY = "a-key-for-tests"
LEASE_SECONDS = 8


class Node(Process):
    def __init__(self, cluster, command, env):
        super().__init__(cluster.folder, f"node-{len(cluster.nodes)}", command, env)
        self.port = self.name = None

    def wait_until_listening(self):
        self.port = int(self.until(lambda: self._said(r"listening on http://127.0.0.1:(\d+)")))
        self.name = self._said(r"as the node ([\w-]+)")
        self.metrics_port = self._said(r"metrics are on port (\d+)")
        return self

    def _said(self, pattern):
        found = re.search(pattern, self.log.read_text())
        return found and found[1]

    def events(self):
        """Its log, without a last line that a kill has cut short."""
        return [json.loads(line) for line in self.log.read_text().split("\n")[:-1]]

    def stop(self):
        self.process.terminate()
        return self.process.wait(PATIENCE)

    def headers(self, user):
        return {"Authorization": f"Bearer {KEY}", "X-User-Id": user}

    def request(self, user, method, path, body=None, headers=None, **options):
        return request(self.port, method, path, body, self.headers(user) | (headers or {}), **options)

    def execute(self, user, command, wait=120, **options):
        return self.request(user, "POST", f"/execute?wait={wait}", {"command": command}, **options)

    def run(self, user, command, **options):
        """The output of a command that must succeed."""
        reply = self.execute(user, command, **options)
        assert reply.status == 200 and reply.json["exit_code"] == 0, reply.body
        return output(reply)

    def write(self, user, path, content, **options):
        return self.request(user, "POST", "/files/write", {"path": path, "content": content}, **options)

    def read(self, user, path):
        reply = self.request(user, "GET", f"/files/view?path={quote(path)}")
        assert reply.status == 200, reply.body
        return reply.body

    def metric(self, name):
        text = self.request("", "GET", "/metrics").body.decode()
        return sum(
            float(value) for value in re.findall(rf"^wentle_{name}(?:{{.*}})? (.*)", text, re.MULTILINE)
        )


def output(reply):
    return "".join(entry["data"] for entry in reply.json["output"]).replace("\r\n", "\n")


class Cluster:
    """Nodes on a prefix of their own."""

    def __init__(self, folder, store, kubernetes):
        self.folder, self.store, self.kubernetes = folder, store, kubernetes
        self.binary, self.prefix, self.nodes = os.environ["WENTLE_BINARY"], uuid.uuid4().hex, []
        self.url = f"s3://{BUCKET}/{self.prefix}"

    def variables(self, tap=None):
        inherited = re.compile("HOME|XDG_CACHE_HOME|WENTLE_(CACHE|GUEST)_DIR").fullmatch
        own = {name: value for name, value in os.environ.items() if inherited(name)}
        return own | self.store.variables(tap and tap.server_port) | self.kubernetes.variables()

    def spawn(self, *args, tap=None, env=None):
        logs = {"WENTLE_LOG": "warn,wentle_cluster=debug", "WENTLE_LOG_FORMAT": "json"}
        self.nodes.append(Node(self, [self.binary, *args], self.variables(tap) | logs | (env or {})))
        return self.nodes[-1]

    def serve(self, *flags, **options):
        """Starts a server that uses no Kubernetes. In its sandboxes, `$NODE` is its place in `nodes`."""
        common = ["serve", "--port=0", f"--api-key={KEY}", f"--env=NODE={len(self.nodes)}"]
        return self.spawn(*common, *flags, **options)

    def start(self, count, *flags, lease=LEASE_SECONDS, drain=1, address="127.0.0.1:0", **options):
        """Starts members, and waits until they know each other."""
        member = [
            f"--store={self.url}",
            f"--cluster={address}",
            f"--service-account={self.kubernetes.account}",
        ]
        times = [f"--lease-time={lease}s", f"--drain-time={drain}s"]
        started = [self.serve(*member, *times, *flags, **options) for _ in range(count)]
        for node in started:
            node.wait_until_listening()
        for node in started:
            until(lambda node=node: node.metric("peers") >= count - 1, "nodes to meet")
        return started

    def command(self, *args, tap=None):
        options = {"env": self.variables(tap), "capture_output": True, "text": True, "timeout": 3600}
        return subprocess.run([self.binary, *map(str, args)], **options)

    def collect(self):
        done = self.command("store", "collect", self.url)
        assert done.returncode == 0, done.stderr
        return done.stderr

    def chunk_bytes(self):
        return sum(self.store.sizes(f"{self.prefix}/chunks/").values())

    def close(self):
        for node in self.nodes:
            node.kill()
