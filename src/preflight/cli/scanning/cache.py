"""The folder that `--cache` names."""

import os
import re
import time
from contextlib import suppress
from pathlib import Path

from preflight.cli.terminal import UsageError, note
from preflight.cli.writing import write_whole
from preflight.pipeline.reuse import LIFETIME, Reuse

_ENTRY = re.compile(r"[0-9a-f]{64}\.kept")


class _Folder:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._has_complained = False

    def get(self, key: str) -> bytes | None:
        try:
            return (self._path / f"{key}.kept").read_bytes()
        except OSError:
            return None

    def put(self, key: str, data: bytes) -> None:
        """Whole or not at all, since several runs may share the folder."""
        try:
            write_whole(self._path / f"{key}.kept", data)
        except OSError as error:
            if not self._has_complained:
                note(f"The cache cannot be written: {error.strerror}. The scan goes on without it.")
            self._has_complained = True


def open_cache(path: Path | None) -> Reuse | None:
    if path is None:
        return None
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        entries = [each for each in os.scandir(path) if _ENTRY.fullmatch(each.name)]
    except OSError as error:
        raise UsageError(f"Cannot use {path} as the cache: {error.strerror}. Name another folder.") from None
    for each in entries:
        with suppress(OSError):
            if each.stat().st_mtime < time.time() - LIFETIME.total_seconds():
                Path(each).unlink()
    return Reuse(_Folder(path))
