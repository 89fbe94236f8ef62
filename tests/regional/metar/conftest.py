import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        service = self.server
        service.requests.append((self.path, self.headers["User-Agent"]))
        service.open.wait(30)
        body = service.body.encode()
        self.send_response(service.status)
        self.send_header("Content-Length", str(len(body) + service.missing_bytes))
        self.end_headers()
        size = 1 if service.s_per_byte else len(body) + 1
        for at in range(0, len(body), size):
            self.wfile.write(body[at : at + size])
            service.closing.wait(service.s_per_byte)

    def log_message(self, *_):
        pass


class _Service(ThreadingHTTPServer):
    """Answers every request with `status` and `body`, once `open` is set."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.status, self.body, self.s_per_byte, self.missing_bytes = 200, "", 0.0, 0
        self.requests, self.tls = [], None
        self.open, self.closing = threading.Event(), threading.Event()
        self.open.set()

    def get_request(self):
        connection, address = super().get_request()
        if self.tls:
            connection = self.tls.wrap_socket(connection, server_side=True)
        return connection, address

    def handle_error(self, *_):
        """A client that has given up is no error."""


@pytest.fixture(autouse=True)
def service(monkeypatch):
    """A METAR service on loopback. Every test here has it, so none can reach the real one."""
    with _Service() as server:
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/metar?ids={{station}}"
        monkeypatch.setenv("ACRON_METAR_URL", url)
        monkeypatch.setenv("no_proxy", "*")
        yield server
        server.closing.set()
        server.open.set()
        server.shutdown()
