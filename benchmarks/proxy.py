"""A loopback proxy before PostgreSQL, which counts each statement and holds it back for a time."""

from __future__ import annotations

import contextlib
import io
import socket
import socketserver
import threading
import time
from collections.abc import Iterator

_HOST = "127.0.0.1"
_IDLE_SECONDS = 600
# The wire messages Query and Execute. A Query is one round trip, whatever its text holds.
_STATEMENTS = (b"Q", b"E")


class Proxy(socketserver.ThreadingTCPServer):
    """Clients must connect with `sslmode: disable`, so that their messages can be read."""

    daemon_threads = True

    def __init__(self, server_port: int) -> None:
        super().__init__((_HOST, 0), _Connection)
        self.server_port, self.port = server_port, self.server_address[1]
        self.delay = 0.0
        self.statements: list[str] = []


@contextlib.contextmanager
def proxy_before(server_port: int) -> Iterator[Proxy]:
    with Proxy(server_port) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()


class _Connection(socketserver.StreamRequestHandler):
    server: Proxy
    timeout = _IDLE_SECONDS
    disable_nagle_algorithm = True

    def handle(self) -> None:
        address = (_HOST, self.server.server_port)
        with socket.create_connection(address, _IDLE_SECONDS) as link, contextlib.suppress(OSError):
            link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=self._pass_answers, args=(link,), daemon=True).start()
            # Only the first message has no byte for its kind.
            link.sendall(_sized(self.rfile))
            while kind := self.rfile.read(1):
                message = _sized(self.rfile)
                if kind in _STATEMENTS:
                    self.server.statements.append(message[4:-1].decode(errors="replace"))
                    time.sleep(self.server.delay)
                link.sendall(kind + message)
            link.shutdown(socket.SHUT_RDWR)

    def _pass_answers(self, link: socket.socket) -> None:
        with contextlib.suppress(OSError):
            while answer := link.recv(65_536):
                self.connection.sendall(answer)
            self.connection.shutdown(socket.SHUT_RDWR)


def _sized(stream: io.BufferedIOBase) -> bytes:
    """A message's length, which counts its own four bytes, and its body."""
    length = stream.read(4)
    return length + stream.read(max(int.from_bytes(length, "big") - 4, 0))
