"""Loopback stand-ins for what else is on a network: a proxy, LangSmith, TLS and dead ports."""

import select
import socket
import ssl
from contextlib import contextmanager

from tests.support import loopback

# vimai takes this name for another machine's, but it is a short form of 127.0.0.1.
ELSEWHERE = "127.1"


@contextmanager
def dead_port(*, accepts):
    """The URL of a port that refuses connections, or takes them and says nothing."""
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if accepts:
            port.listen(16)
        yield f"http://127.0.0.1:{port.getsockname()[1]}"


def tls(authority, *names):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(*names).configure_cert(context)
    return context


class Tunnel(loopback.Server):
    """A proxy for HTTPS that leads to one loopback port, or with none, asks for a password."""

    def __init__(self, port=None):
        self.port, self.seen = port, []
        super().__init__(_TunnelHandler)


class _TunnelHandler(loopback.Handler):
    def do_CONNECT(self):
        self.server.seen.append(f"{self.path}\n{self.headers}")
        self.send_response(200 if self.server.port else 407)
        self.end_headers()
        if not self.server.port:
            return
        with socket.create_connection(("127.0.0.1", self.server.port)) as far:
            other = {far: self.connection, self.connection: far}
            while data := (side := select.select(other, [], [])[0][0]).recv(2**16):
                other[side].sendall(data)


class LangSmith(loopback.Server):
    """One that `stalls` says what it can do, and then never answers."""

    def __init__(self, stalls=False):
        self.stalls = stalls
        self.keys, self.seen = set(), []
        super().__init__(_LangSmithHandler)

    @property
    def traces(self):
        return "".join(self.seen)


class _LangSmithHandler(loopback.Handler):
    def do_GET(self):
        self._answer(b'{"instance_flags": {"zstd_compression_enabled": true}}')

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.seen.append(body.decode(errors="replace"))
        if self.server.stalls:
            self.server.closed.wait()
        self._answer(b"{}")

    def _answer(self, body):
        self.server.keys.add(self.headers["X-Api-Key"])
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
