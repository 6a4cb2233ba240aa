"""What every HTTP server in the tests has in common."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socket import create_server


class Server(ThreadingHTTPServer):
    """It serves from the moment that it is made, on `listener` or a free port of loopback."""

    daemon_threads = True

    def __init__(self, handler, listener=None):
        super().__init__(("127.0.0.1", 0), handler, bind_and_activate=False)
        self.socket.close()
        self.socket = listener or listen()
        host, self.server_port = self.socket.getsockname()
        self.url = f"http://{host}:{self.server_port}"
        self.closed = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.closed.set()
        self.shutdown()
        self.server_close()

    def __exit__(self, *details):
        self.close()

    def handle_error(self, request, client_address):
        """Clients that hang up are part of the tests."""


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


def listen():
    return create_server(("127.0.0.1", 0))
