"""A reverse proxy on a loopback port, which adds a path prefix and can stall."""

import re
import socket
import threading
from contextlib import suppress

PREFIX = b"/under/a/prefix"
REQUEST_LINE = re.compile(rb"^(GET|POST|DELETE) (/\S*) HTTP/1\.1\r\n")


class Proxy:
    def __init__(self, port):
        self._port, self._listener = port, socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}{PREFIX.decode()}/"
        # The paths that lacked the prefix.
        self.strays = []
        self._flowing = {"requests": threading.Event(), "replies": threading.Event()}
        self.resume()
        threading.Thread(target=self._accept, daemon=True).start()

    def stall(self, *directions):
        """Holds back the bytes of `requests` or `replies`, and closes nothing."""
        for direction in directions:
            self._flowing[direction].clear()

    def resume(self):
        for flowing in self._flowing.values():
            flowing.set()

    def close(self):
        self.resume()
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, server = (
                    self._listener.accept()[0],
                    socket.create_connection(("127.0.0.1", self._port)),
                )
                for arguments in [(client, server, "requests"), (server, client, "replies")]:
                    threading.Thread(target=self._pump, args=arguments, daemon=True).start()

    def _pump(self, source, target, direction):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                self._flowing[direction].wait()
                target.sendall(REQUEST_LINE.sub(self._strip_prefix, data))
            self._flowing[direction].wait()
            target.shutdown(socket.SHUT_WR)

    def _strip_prefix(self, line):
        if not line[2].startswith(PREFIX):
            self.strays.append(line[2])
        return line[0].replace(PREFIX, b"", 1)
