"""A loopback web server that a test fills with answers: a site, or a webhook's receiver."""

import mimetypes
import os
import socket
import struct
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote


@dataclass
class Answer:
    body: bytes | str = b""
    status: int = 200
    media_type: str = "text/html; charset=utf-8"
    headers: dict = field(default_factory=dict)


@dataclass
class Raw:
    """An answer as it goes over the wire, from its last headers on. The connection then ends."""

    rest: bytes
    reset: bool = False


@dataclass
class Seen:
    path: str
    headers: object
    body: bytes
    at: float
    server: "WebServer"


def redirect(location):
    return Answer(status=302, headers={"Location": location})


def page(body="", links=(), title="A page about seeds"):
    anchors = "".join(f'<p><a href="{link}">Read about {link}</a></p>' for link in links)
    return f'<!doctype html><html lang="en"><title>{title}</title><main><h1>Seeds</h1>{body}{anchors}</main></html>'


def sitemap(urls, root="urlset", entry="url"):
    entries = "".join(f"<{entry}><loc>{url}</loc></{entry}>" for url in urls)
    return f'<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'


class WebServer:
    """`routes` maps a path to text, bytes, an Answer, a function of the request, or a list that is used up in order.
    "*" stands for all other paths."""

    def __init__(self, routes=None):
        self.routes = routes if routes is not None else {}
        self.seen = []
        self.closing = threading.Event()
        owner = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_GET(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                answer = owner.answer(Seen(self.path, self.headers, body, time.monotonic(), owner))
                if isinstance(answer, Raw):
                    self.send_raw(answer)
                    return
                content = answer.body.encode() if isinstance(answer.body, str) else answer.body
                with suppress(ConnectionError):
                    self.send_response(answer.status)
                    for name, value in (
                        {"Content-Type": answer.media_type, "Content-Length": len(content)} | answer.headers
                    ).items():
                        self.send_header(name, str(value))
                    self.end_headers()
                    self.wfile.write(content)

            do_POST = do_GET

            def send_raw(self, answer):
                self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n" + answer.rest)
                self.close_connection = True
                if answer.reset:
                    time.sleep(0.2)
                    self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                    os.close(self.connection.detach())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None
        self.host = f"127.0.0.1:{self._server.server_port}"
        self.url = f"http://{self.host}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def answer(self, request):
        self.seen.append(request)
        found = self.routes.get(request.path, self.routes.get("*", Answer("Not found", 404)))
        if isinstance(found, list):
            found = found.pop(0) if len(found) > 1 else found[0]
        found = found(request) if callable(found) else found
        return found if isinstance(found, Answer | Raw) else Answer(found)

    def hang(self, _request):
        self.closing.wait(120)
        return Answer(page())

    def requests_for(self, path):
        return [each for each in self.seen if each.path == path]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()


def serve_folder(root, prefixes=("",)):
    """A route that answers with the files below `root`, under each of the prefixes."""

    def answer(request):
        path = unquote(request.path.partition("?")[0])
        for prefix in prefixes:
            file = root / path.removeprefix(f"{prefix}/")
            file = file / "index.html" if file.is_dir() else file
            if path.startswith(f"{prefix}/") and ".." not in path and file.is_file():
                media_type = mimetypes.guess_type(file)[0] or "application/octet-stream"
                return Answer(file.read_bytes(), media_type=media_type, headers={"Cache-Control": "max-age=600"})
        return Answer("Not found", 404)

    return answer
