"""Web servers on loopback, for tests and benchmarks."""

import contextlib
import threading
from dataclasses import dataclass, field
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0


class _Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.server.requests.append((self.command, self.path, self.headers))
        reply = self.server.routes.get(self.path.partition("?")[0])
        if reply is None and self.server.folder:
            super().do_GET()
            return
        reply = reply(self) if callable(reply) else reply
        reply = Reply(status=404) if reply is None else reply if isinstance(reply, Reply) else Reply(reply)
        self.server.closing.wait(reply.delay)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        guessed = self.guess_type(self.path.partition("?")[0])
        media_type = "text/html; charset=utf-8" if guessed in ("text/html", "application/octet-stream") else guessed
        self.send_response(reply.status)
        for name, value in ({"Content-Type": media_type, "Content-Length": len(body)} | reply.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"] or 0))
        self.do_GET()

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """Answers from `routes`, where a path has a text, a Reply or a function of the request, and else from `folder`."""

    request_queue_size = 128

    def __init__(self, folder=None):
        super().__init__(("127.0.0.1", 0), partial(_Handler, directory=folder))
        self.folder = folder
        self.routes = {}
        self.requests = []
        self.connections = 0
        self.closing = threading.Event()
        self.address = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.address}"

    def verify_request(self, request, client_address):
        self.connections += 1
        return True

    def handle_error(self, request, client_address):
        """Browsers hang up without warning."""

    @property
    def paths(self):
        return [path for _, path, _ in self.requests]


@contextlib.contextmanager
def serving(folder=None):
    with Server(folder) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
