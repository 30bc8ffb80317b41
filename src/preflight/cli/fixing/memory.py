"""The folder in which the command keeps what it has recognized in scans, from one run to the next."""

import os
import re
import threading
import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from preflight.cli.terminal import note
from preflight.cli.writing import write_whole
from preflight.pipeline.reuse import LIFETIME

_ENTRY = re.compile(r"[0-9a-f]{64}\.json|q_[0-9a-f]{16}\.look")


class Folder:
    """It is made once there is something to keep. What has not been used for a month is removed."""

    def __init__(self, cache_dir: str | None) -> None:
        home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")  # noqa: PTH111
        self._path = Path(cache_dir or Path(home, "preflight"), "recognized")
        self._lock = threading.Lock()
        self._has_complained = False
        for path in self._entries():
            with suppress(OSError):
                if path.stat().st_mtime < time.time() - LIFETIME.total_seconds():
                    path.unlink()

    def get(self, key: str) -> bytes | None:
        return self._read(self._path / f"{key}.json", renew=True)

    def put(self, key: str, data: bytes) -> None:
        self._write(f"{key}.json", data)

    def forget(self, keys: list[str]) -> None:
        for key in keys:
            with suppress(OSError):
                (self._path / f"{key}.json").unlink()

    def first_like(self, question_id: str, look: bytes) -> str:
        from preflight.repair.pdf.ocr.likeness import first_like

        with self._lock:
            found = first_like(look, self._looks) or question_id
            self._write(f"{found}.look", self._looks.setdefault(found, look))
        return found

    @cached_property
    def _looks(self) -> dict[str, bytes]:
        return {path.stem: self._read(path, renew=False) or b"" for path in self._entries() if path.suffix == ".look"}

    def _entries(self) -> list[Path]:
        with suppress(OSError):
            return sorted(path for path in self._path.iterdir() if _ENTRY.fullmatch(path.name))
        return []

    def _read(self, path: Path, *, renew: bool) -> bytes | None:
        data = None
        with suppress(OSError):
            data = path.read_bytes()
            if renew:
                path.touch()
        return data

    def _write(self, name: str, data: bytes) -> None:
        try:
            # It holds the words of the user's documents.
            self._path.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_whole(self._path / name, data)
        except OSError as error:
            if not self._has_complained:
                note(f"What is recognized cannot be kept in {self._path}: {error.strerror}. The fix goes on.")
            self._has_complained = True
