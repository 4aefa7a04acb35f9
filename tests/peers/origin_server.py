"""A loopback web server with an endpoint for each thing that an HTTP client must cope with."""

import gzip
import re
import threading
import zlib
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def __getattr__(self, name):
        if name.startswith("do_"):
            return self.dispatch
        raise AttributeError(name)

    def log_message(self, *_):
        pass

    def handle_expect_100(self):
        self.wfile.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        return True

    def dispatch(self):
        url = urlsplit(self.path)
        self.query = {name: values[0] for name, values in parse_qs(url.query).items()}
        if url.path == "/early":
            return self.raw(b"HTTP/1.1 413 Too Large\r\nContent-Length: 3\r\n\r\nno\n")
        self.body = self.read_body()
        self.server.seen.append(self.headers)
        getattr(self, f"serve_{url.path.split('/')[1]}", self.serve_echo)()

    def read_body(self):
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers["Content-Length"] or 0))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def reply(self, body=b"", status=200, **headers):
        """With no date, and with names in a case that only the raw head preserves."""
        lines = [f"HTTP/1.1 {status} Whatever", "ETag: x", "content-TYPE: text/plain"]
        lines += [f"{name.replace('_', '-')}: {value}" for name, value in headers.items()]
        head = "\r\n".join([*lines, f"Content-Length: {len(body)}", "", ""]).encode()
        self.wfile.write(head if self.command == "HEAD" else head + body)

    def raw(self, data):
        self.wfile.write(data)
        self.close_connection = True

    def serve_echo(self):
        headers = sorted(f"{name.lower()}: {value}" for name, value in self.headers.items())
        lines = [f"{self.command} {self.path}", *(it for it in headers if not it.startswith("expect"))]
        text = "\n".join([*lines, ""]).encode("latin-1") + self.body
        self.reply(re.sub(rb"-{24}[0-9a-zA-Z]{16,}|curl/[\d.]+", b"VARIES", text))

    def serve_hello(self):
        self.reply(b"hello\n")

    def serve_index(self):
        """One of the server's `files`, by the last name in the path."""
        body = self.server.files[self.path.rstrip("/").rpartition("/")[2]]
        self.raw(b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n" + body)

    def serve_empty(self):
        self.reply()

    def serve_status(self):
        self.reply(b"sorry\n", int(self.query["is"]))

    def serve_redirect(self):
        self.reply(b"moved\n", int(self.query.get("with", 302)), Location=self.query["to"])

    def serve_loop(self):
        self.reply(status=302, Location="/loop")

    def serve_gzip(self):
        self.reply(gzip.compress(b"packed\n" * 3), Content_Encoding="gzip")

    def serve_deflate(self):
        self.reply(zlib.compress(b"packed\n"), Content_Encoding="deflate")

    def serve_bare(self):
        self.reply(zlib.compress(b"packed\n", wbits=-15), Content_Encoding="deflate")

    def serve_spaced(self):
        self.raw(b"HTTP/1.1 200 OK\r\nX-A : x\r\nContent-Length: 2\r\n\r\nok")

    def serve_nowhere(self):
        self.reply(b"moved\n", 302, Location="")

    def serve_linger(self):
        """Redirects with a body that never ends."""
        self.raw(b"HTTP/1.1 302 Found\r\nConnection: close\r\nLocation: /hello\r\n\r\npart")
        self.rfile.read()

    def serve_cookie(self):
        self.reply(status=302, Set_Cookie=self.headers["X-Set"], Location="/x/y")

    def serve_corrupt(self):
        self.reply(b"\x1f\x8bnot gzip at all", Content_Encoding="gzip")

    def serve_big(self):
        self.reply(bytes(range(256)) * 40_000)

    def serve_chunked(self):
        self.wfile.write(
            b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n1\r\nc\r\n0\r\n\r\n"
        )

    def serve_flaky(self):
        """Fails every other time."""
        self.server.is_down = not self.server.is_down
        self.reply(b"down\n", 503) if self.server.is_down else self.reply(b"up\n")

    def serve_old(self):
        self.raw(b"HTTP/1.0 200 OK\nA: b\n\nuntil the end")

    def serve_short(self):
        self.raw(b"HTTP/1.1 200 OK\r\nContent-Length: 10\r\n\r\npart")

    def serve_nothing(self):
        self.raw(b"")

    def serve_garbage(self):
        self.raw(b"SSH-2.0-something\r\n")

    def serve_stall(self):
        """Starts a body, and waits for the client to leave."""
        self.raw(b"HTTP/1.1 200 OK\r\nContent-Length: 10\r\n\r\npart")
        self.rfile.read()


class Server(ThreadingHTTPServer):
    def handle_error(self, *_):
        """Several cases hang up on purpose."""


@contextmanager
def serve(tls=None):
    server = Server(("127.0.0.1", 0), Handler)
    server.seen, server.is_down, server.files = [], False, {}
    server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
    if tls:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    with server:
        yield server
        server.shutdown()
