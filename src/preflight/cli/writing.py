"""Writes a file whole or not at all."""

import os
import secrets
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from preflight.cli.terminal import UsageError
from preflight.platform.content import Content, pieces_of


def require_writable(folder: Path) -> None:
    """Before the work, so that hours of it do not end in a path that cannot be written."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder):
            pass
    except OSError as error:
        raise UsageError(f"Cannot write to {folder}: {error.strerror}.") from None


def write_whole(path: Path, data: Content, *, last_check: Callable[[], None] = lambda: None) -> None:
    """The draft has no name until it is on the disk, so not even `kill -9` leaves a part of it.

    Where the system has no such files, the draft is a hidden one, which only a kill can leave behind.
    `last_check` runs once the slow part is over, and may raise to leave the path as it is.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".preflight-{secrets.token_hex(8)}.tmp")
    try:
        if not _write_nameless(draft, data):
            with draft.open("xb", buffering=0) as file:
                _flush(file.fileno(), data)
        last_check()
        draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()


def _write_nameless(path: Path, data: Content) -> bool:
    try:
        descriptor = os.open(path.parent, os.O_TMPFILE | os.O_WRONLY, 0o666)
    except (AttributeError, OSError):
        return False
    try:
        _flush(descriptor, data)
        with suppress(OSError):
            # Only with a folder's descriptor does Python make the call that follows this link.
            os.link(f"/proc/self/fd/{descriptor}", path.absolute(), src_dir_fd=descriptor)
            return True
        return False
    finally:
        os.close(descriptor)


def _flush(descriptor: int, data: Content) -> None:
    with open(descriptor, "wb", closefd=False) as file:
        file.writelines(pieces_of(data))
    os.fsync(descriptor)
