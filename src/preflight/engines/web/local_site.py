"""Serves a folder to one tab as a site of its own. No port is opened: the tab's proxy hands over the connection."""

import hashlib
import mimetypes
import os
import re
import socket
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from preflight.engines.web.journeys import App
from preflight.platform.urls import is_route
from preflight.standards.kinds import KINDS, OLD_FORMATS, OTHER_DOCUMENTS

HOST_SUFFIX = ".preflight.localhost"
# Python's own table, since the system's differs from one machine to the next.
_TYPES = mimetypes.MimeTypes().types_map[1] | {
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".xhtml": "application/xhtml+xml",
    ".webp": "image/webp",
    ".webm": "video/webm",
    ".vtt": "text/vtt",
    ".woff2": "font/woff2",
}
_SUFFIXES = [*(suffix for kind in KINDS.values() for suffix in kind.suffixes), *(f".{each}" for each in OLD_FORMATS)]


class LocalSite:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        # Names under .localhost are secure contexts, as the published site will be.
        self.host = f"{hashlib.sha256(os.fsencode(self.root)).hexdigest()[:16]}{HOST_SUFFIX}"
        self.page: Path | None = None
        self.app = App()

    def url_of(self, path: str) -> str:
        """An index opens as its folder, as on a server, since applications choose their view by the address."""
        path = re.sub(r"(^|/)index\.html$", r"\1", path.lstrip("/"))
        return f"http://{self.host}{self.app.base_path or '/'}{quote(os.fsencode(path))}"

    def is_route(self, url: str) -> bool:
        """A view that a script draws: one behind `#/`, or in a single-page app a path that is no file."""
        parts = urlsplit(url)
        if parts.hostname != self.host or not f"{parts.path}/".startswith(self.app.base_path or "/"):
            return False
        if file := self.file_at(url):
            return file == self.page and is_route(parts.fragment)
        return bool(self.app.spa) and Path(parts.path).suffix.lower() not in (*_TYPES, *OTHER_DOCUMENTS, *_SUFFIXES)

    def file_at(self, url: str) -> Path | None:
        """Never a file outside the root, by `..` or by a link, and no hidden file but the page itself."""
        path = f"{urlsplit(url).path}/".removeprefix(self.app.base_path or "/")
        parts = [part for part in unquote(path, errors="surrogateescape").split("/") if part]
        try:
            file = self._ignoring_case(parts).resolve()
            if file.is_dir():
                file = (file / "index.html").resolve()
            elif not file.suffix and not file.exists():
                file = file.with_suffix(".html").resolve()
            if not (file.is_relative_to(self.root) and file.is_file()):
                return None
        except (OSError, ValueError, RuntimeError):
            return None
        hidden = any(part.startswith(".") for part in file.relative_to(self.root).parts)
        return None if hidden and file != self.page and file.suffix not in (".css", ".js") else file

    def _ignoring_case(self, parts: list[str]) -> Path:
        """Sites made on Windows and macOS often spell a file's name in another case than their pages do."""
        path = self.root
        for part in parts:
            exact = path / part
            if not exact.exists() and path.is_dir() and path.resolve().is_relative_to(self.root):
                exact = next((entry for entry in path.iterdir() if entry.name.lower() == part.lower()), exact)
            path = exact
        return path

    def answer(self, connection: socket.socket) -> None:
        _Handler(connection, ("", 0), self)  # type: ignore[arg-type]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    server: LocalSite  # type: ignore[assignment]

    def do_GET(self) -> None:
        file = self.server.file_at(f"http://site{self.path}")
        if not file and self.server.app.spa and self.headers["Sec-Fetch-Mode"] == "navigate":
            is_frame = self.headers["Sec-Fetch-Dest"] != "document"
            file = None if is_frame else self.server.file_at("http://site/")
        if not file or not os.access(file, os.R_OK):
            self._begin(404, {"Content-Length": "0"})
            return
        facts = file.stat()
        media_type = _TYPES.get(file.suffix.lower(), "application/octet-stream")
        if file == self.server.page and media_type != "application/xhtml+xml":
            media_type = "text/html"
        headers = {"ETag": f'"{facts.st_mtime_ns}-{facts.st_size}"', "Cache-Control": "no-cache"}
        if self.headers["If-None-Match"] == headers["ETag"] and media_type != "text/html":
            self._begin(304, headers)
            return
        start = 0
        if (wanted := re.match(r"bytes=(\d{1,15})-", self.headers["Range"] or "")) and int(wanted[1]) < facts.st_size:
            start = int(wanted[1])
            headers["Content-Range"] = f"bytes {start}-{facts.st_size - 1}/{facts.st_size}"
        with file.open("rb") as content:
            headers |= {"Content-Type": media_type, "Content-Length": str(facts.st_size - start)}
            self._begin(206 if "Content-Range" in headers else 200, headers | {"Accept-Ranges": "bytes"})
            content.seek(start)
            while chunk := content.read(1 << 18):
                self.wfile.write(chunk)

    def _begin(self, status: int, headers: dict[str, str]) -> None:
        self.send_response_only(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, format: str, *args: object) -> None:
        """Requests for a page's own files are not worth a log line."""
