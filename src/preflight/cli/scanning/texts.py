"""Reads a text file as editors and shells save it."""

import codecs
from pathlib import Path

from preflight.cli.terminal import UsageError


def read_text(path: Path) -> str:
    """PowerShell's `>` writes UTF-16, and older Windows editors write their own code page."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    try:
        text = data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")
