"""A folder as a connection, wherever its files are."""

import hashlib
import posixpath
from dataclasses import dataclass
from typing import Protocol
from urllib.parse import quote, unquote

from preflight.connections.contract import ConnectionFailure, Entry
from preflight.platform.content import Content

# A name that can never exist on the internet, for a folder that is on no site.
PRIVATE_HOST = ".folder.invalid"


class Files(Protocol):
    """What is below an operator's location. No link is followed."""

    def has_folder(self, path: str) -> bool: ...

    def marks(self, folder: str) -> dict[str, str | None]:
        """Of each file below the folder that is not hidden, by its whole path."""

    def read(self, path: str) -> Content | None: ...

    def swap(self, path: str, expected: str | None, content: Content | None) -> None:
        """None stands for no file. Raises `changed()` if the file is neither as expected nor as wanted."""


def is_plain(path: str) -> bool:
    """It stays below where it starts, and names nothing hidden."""
    return all(
        part and not part.startswith(".") and "\\" not in part and part.isprintable() for part in path.split("/")
    )


def draft_prefix(path: str) -> str:
    """Of the hidden file in which new content waits beside its place."""
    return f".preflight-{hashlib.sha256(path.encode()).hexdigest()[:16]}"


def home_of(location: str, base_url: str | None) -> str:
    name, _, below = location.partition("/")
    return base_url or f"https://{name.lower()}{PRIVATE_HOST}/{_escaped(below)}".rstrip("/") + "/"


@dataclass(frozen=True, slots=True)
class Folder:
    files: Files
    # Its path below the location, which may be empty.
    below: str
    # Its address, which ends in a slash.
    home: str

    def check(self) -> None:
        if not self.files.has_folder(self.below):
            raise ConnectionFailure(
                "connection_failed", "There is no such folder in this location, or it is a link. Check its path."
            )

    def entries(self) -> list[Entry]:
        self.check()
        start = len(self.below) + bool(self.below)
        return [self._entry(path[start:], mark) for path, mark in sorted(self.files.marks(self.below).items())]

    def locate(self, url: str) -> str | None:
        if not url.startswith(self.home):
            return None
        path = unquote(url.removeprefix(self.home).partition("?")[0], errors="surrogateescape")
        return path if is_plain(path) else None

    def read(self, path: str) -> Content | None:
        return self.files.read(self._inside(path))

    def replace(self, path: str, expected: str, content: Content) -> None:
        self.files.swap(self._inside(path), expected, content)

    def add(self, beside: str, name: str, content: Content) -> Entry:
        path = posixpath.join(posixpath.dirname(beside), name)
        try:
            self.files.swap(self._inside(path), None, content)
        except ConnectionFailure as failure:
            if failure.code != "source_changed":
                raise
            message = f"Another file is already named {name}, and was left as it is. Rename or remove it first."
            raise ConnectionFailure("name_taken", message) from failure
        return self._entry(path, None)

    def remove(self, path: str, expected: str) -> None:
        self.files.swap(self._inside(path), expected, None)

    def _entry(self, path: str, mark: str | None) -> Entry:
        return Entry(path, self.home + _escaped(path), mark)

    def _inside(self, path: str) -> str:
        if not is_plain(path):
            raise ConnectionFailure("connection_failed", "This path is hidden, or leads out of the folder.")
        return posixpath.join(self.below, path)


def _escaped(path: str) -> str:
    """As a browser writes it, so that a link to the file is the same address."""
    return quote(path, safe="/:@!$&'()*+,;=", errors="surrogateescape")
