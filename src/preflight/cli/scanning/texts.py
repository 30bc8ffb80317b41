"""Reads a text file as editors and shells save it."""

import json
from pathlib import Path

from preflight.cli.terminal import UsageError


def read_text(path: Path) -> str:
    """UTF-8, or the UTF-16 that PowerShell's `>` writes, as `json.loads` reads bytes."""
    try:
        data = path.read_bytes()
        text = data.decode(json.detect_encoding(data))
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{path} is not in UTF-8 (line {line}). Save it as UTF-8.") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")
