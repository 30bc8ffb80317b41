"""The record of what the command wrote, which is all that it may replace or remove."""

import fcntl
import hashlib
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

NAME = ".preflight-written"


def digest_of(path: Path) -> str | None:
    """None where nothing is there. What is no plain, readable file gets a digest that no content has."""
    if not os.path.lexists(path):
        return None
    with suppress(OSError):
        if path.is_file() and not path.is_symlink():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return "other"


class Written:
    """A hidden file in the output folder, with a line for each version of each file.

    A line is added before its file is written, and none is taken out, so a run that is killed leaves a record that
    knows both the old file and the new. It holds only digests, since the folder may be published.
    """

    def __init__(self, folder: Path) -> None:
        self._folder, self._path = os.path.realpath(folder), folder / NAME
        self._sources: dict[str, set[str]] = {}
        self._read_to = 0
        self._lock = threading.Lock()

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Keeps out this run's other threads, and other runs."""
        with self._lock, self._path.open("ab") as file:
            # Some network folders have no locks. There, only the check just before each write is left.
            with suppress(OSError):
                fcntl.flock(file, fcntl.LOCK_EX)
            yield

    def knows(self, path: Path, digest: str | None, source: Path | None = None) -> bool:
        """Whether Preflight wrote this content at this path. With a source: as the copy of that file."""
        self._catch_up()
        sources = self._sources.get(self._key(path, digest or ""), set())
        return bool(sources) if source is None else self._key(source) in sources

    def add(self, path: Path, digest: str, source: Path) -> None:
        if not self.knows(path, digest, source):
            with self._path.open("ab") as file:
                # It starts a line of its own, even after one that a full disk cut short.
                file.write(f"\n{self._key(path, digest)} {self._key(source)}".encode())
                file.flush()
                os.fsync(file.fileno())

    def _catch_up(self) -> None:
        with suppress(OSError), self._path.open("rb") as file:
            file.seek(self._read_to)
            for line in file.read().decode("ascii", "replace").splitlines():
                key, _, source = line.partition(" ")
                self._sources.setdefault(key, set()).add(source)
            self._read_to = file.tell()

    def _key(self, path: Path, digest: str = "") -> str:
        """By its path from the folder, so that both can be moved together."""
        name = os.path.relpath(Path(os.path.realpath(path.parent), path.name), self._folder)
        return hashlib.sha256(os.fsencode(name) + b"\0" + digest.encode()).hexdigest()[:32]
