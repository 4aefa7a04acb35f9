"""Sends one request to Wentle and to open-terminal, and puts the replies in a form that can be compared."""

import json
import re
import time
from typing import Any, NamedTuple

import httpx
from servers import PATIENCE


class Reply(NamedTuple):
    status: int
    media_type: str
    # JSON with what varies from run to run masked, or else bytes.
    body: Any


class Side:
    """A client of one server. In requests and replies, `<home>` and other marks stand for its own values."""

    def __init__(self, server, user, session):
        self.server = server
        self.headers = {"Authorization": f"Bearer {server.key}", "X-User-Id": user, "X-Session-Id": session}
        self.http = httpx.Client(base_url=server.url, timeout=PATIENCE, trust_env=False)
        self.marks = {}
        self.marks["<home>"] = self.request("GET", "/files/cwd").json()["home"]

    def fill(self, value):
        text = json.dumps(value)
        for mark, own in self.marks.items():
            text = text.replace(mark, own)
        return json.loads(text)

    def request(self, method, path, headers=None, **options):
        """A header whose value is `None` is left out."""
        headers = {
            name: value for name, value in (self.headers | (headers or {})).items() if value is not None
        }
        options |= {key: self.fill(options[key]) for key in ("params", "json") if key in options}
        return self.http.request(method, self.fill(path), headers=headers, **options)

    def reply(self, method, path, **options):
        response = self.request(method, path, **options)
        media_type = response.headers.get("content-type", "")
        body = self.mask(response.json()) if media_type == "application/json" else response.content
        return Reply(response.status_code, media_type, body)

    def mask(self, value):
        if isinstance(value, list):
            return [self.mask(item) for item in value]
        if isinstance(value, dict):
            return mask_fields({key: self.mask(item) for key, item in value.items()})
        if isinstance(value, str):
            for mark, own in self.marks.items():
                value = value.replace(own, mark)
        return value


def mask_fields(fields):
    """Masks a value only if it has the right form, so that a wrong one still shows."""
    forms = {
        "id": r"\d{8}-\d{6}-[0-9a-f]{6}|[0-9a-f]{8}",
        "created_at": r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z",
    }
    for name, form in forms.items():
        if re.fullmatch(form, str(fields.get(name))):
            fields[name] = f"<{name}>"
    if isinstance(fields.get("pid"), int):
        fields["pid"] = "<pid>"
    if isinstance(fields.get("modified"), float) and abs(fields["modified"] - time.time()) < 3600:
        fields["modified"] = "<now>"
    if fields.get("type") == "directory" and isinstance(fields.get("size"), int):
        fields["size"] = "<up to the file system>"
    # test_protocol.py asserts how their order differs.
    if isinstance(fields.get("detail"), list):
        fields["detail"].sort(key=lambda fault: str(fault["loc"]))
    # test_commands.py asserts how it differs.
    if "log_path" in fields:
        fields["log_path"] = "<log>"
    if isinstance(fields.get("output"), list) and fields["output"]:
        # Where one entry ends and the next begins depends on timing.
        assert all(
            entry.keys() == {"type", "data"} and entry["type"] == "output" for entry in fields["output"]
        )
        fields["output"] = "".join(entry["data"] for entry in fields["output"])
    if "command" in fields and fields.get("next_offset"):
        fields["next_offset"] = "<positive>"
    return fields


class Pair:
    """Clients of both servers, for one user and session."""

    def __init__(self, wentle, open_terminal, user):
        self.sides = [Side(server, user, f"chat-of-{user}") for server in (wentle, open_terminal)]

    def close(self):
        for side in self.sides:
            side.http.close()

    def each(self, method, path, **options):
        """Wentle's reply, and open-terminal's."""
        return [side.reply(method, path, **options) for side in self.sides]

    def same(self, method, path, status=200, **options):
        """The body of the reply that both give."""
        __tracebackhide__ = True
        ours, theirs = self.each(method, path, **options)
        assert ours._asdict() == theirs._asdict()
        assert ours.status == status
        return ours.body

    def get(self, route, status=200, **params):
        __tracebackhide__ = True
        return self.same("GET", route, status, params=params)

    def post(self, route, status=200, **body):
        __tracebackhide__ = True
        return self.same("POST", route, status, json=body)

    def both_refuse(self, method, path, status, cause, **options):
        """For a refusal whose words are each server's own. Wentle's must name `cause`."""
        ours, theirs = self.each(method, path, **options)
        assert (ours.status, theirs.status) == (status, status)
        assert ours.body.keys() == theirs.body.keys()
        assert cause in ours.body["detail"]

    def run(self, command):
        """What a command that succeeds prints on both."""
        result = self.same("POST", "/execute", params={"wait": PATIENCE}, json={"command": command})
        assert result["exit_code"] == 0, result
        return (result["output"] or "").replace("\r\n", "\n")

    def create(self, mark, path, **options):
        """Makes a process or a terminal on each, whose id is then known as `mark`."""
        created = []
        for side in self.sides:
            body = side.request("POST", path, **options).raise_for_status().json()
            created.append(side.mask(body))
            side.marks[mark] = body["id"]
        return created

    def put(self, files):
        """Uploads text or bytes to each path."""
        for path, content in files.items():
            directory, _, name = path.rpartition("/")
            data = content.encode() if isinstance(content, str) else content
            self.same("POST", "/files/upload", params={"directory": directory}, files={"file": (name, data)})
