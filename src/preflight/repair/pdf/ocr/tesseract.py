"""Runs the Tesseract program, for the scripts that the built-in reader lacks. It gets bare pixels, never a file."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass

from PIL import Image

from preflight.engines.contract import Box

_SECONDS = 180  # for one page
_DPI = "216"


class TesseractFailed(Exception):
    """It crashed, or ran out of time."""


@dataclass(frozen=True, slots=True)
class Found:
    text: str
    box: Box
    confidence: float  # from 0 to 1


def installed_data() -> list[str]:
    return _run(["--list-langs"]).decode(errors="replace").splitlines()[1:] if shutil.which("tesseract") else []


def package_of(data: str) -> str:
    """As Debian and Ubuntu name it."""
    return f"tesseract-ocr-{data.replace('_', '-')}"


def lines_of(picture: Image.Image, data: str) -> list[list[Found]]:
    table = _run(["stdin", "stdout", "--dpi", _DPI, "-l", data, "-c", "tessedit_create_tsv=1"], picture)
    lines: dict[tuple[str, ...], list[Found]] = {}
    for row in table.decode(errors="replace").split("\n")[1:]:
        if len(cells := row.split("\t")) == 12 and (text := "".join(cells[11].split())):
            left, top, width, height, confidence = map(float, cells[6:11])
            word = Found(text, (left, top, left + width, top + height), confidence / 100)
            lines.setdefault(tuple(cells[2:5]), []).append(word)
    return [sorted(line, key=lambda word: word.box[0]) for line in lines.values()]


def script_and_turns(picture: Image.Image) -> tuple[str, int]:
    """Its script, and the quarters, clockwise, that make it upright. No script where it cannot tell."""
    try:
        report = _run(["stdin", "stdout", "--dpi", _DPI, "--psm", "0"], picture).decode(errors="replace")
    except TesseractFailed:  # as it does on a page with few letters
        return "", 0
    found = re.search(r"Rotate: (\d+).*Script: (\w+)", report, re.S)
    return (found[2], int(found[1]) // 90) if found else ("", 0)


def _run(arguments: list[str], picture: Image.Image | None = None) -> bytes:
    pixels = b"P5 %d %d 255\n%s" % (*picture.size, picture.tobytes()) if picture else b""
    # Its threads cost more than they save, and it has no need of our secrets.
    environment = {name: os.environ[name] for name in ("PATH", "TESSDATA_PREFIX") if name in os.environ}
    try:
        return subprocess.run(
            ["tesseract", *arguments],
            input=pixels,
            capture_output=True,
            check=True,
            timeout=_SECONDS,
            env=environment | {"OMP_THREAD_LIMIT": "1"},
        ).stdout
    except subprocess.TimeoutExpired as error:
        raise TesseractFailed(f"it took more than {_SECONDS} seconds") from error
    except subprocess.CalledProcessError as error:
        raise TesseractFailed(f"it ended with status {error.returncode}") from error
    except OSError as error:
        raise TesseractFailed(f"it could not be started ({error.strerror})") from error
