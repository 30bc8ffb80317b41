"""Packs a local HTML page with the files that it uses, for a server to scan. Nothing else leaves the folder."""

import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

_REFERENCE = re.compile(
    rb"""(?<=["'`(=,\s])([^"'`()<>=,\s?#][^"'`()<>=,\n?#]{0,300}?"""
    rb"""\.(?:css|m?js|png|jpe?g|gif|svg|webp|avif|ico|woff2?|ttf|otf|vtt))(?=["'`)>,\s?#])""",
    re.IGNORECASE,
)
_NAMES_OTHERS = (".css", ".js", ".mjs")


def bundle_of(root: Path, path: str, page: bytes) -> bytes | None:
    """None when the page uses no file beside it."""
    root = root.resolve()
    files, unread = {root / path: page}, [root / path]
    while unread:
        source = unread.pop()
        for file in _used_by(root, source, files[source]):
            if file not in files:
                files[file] = file.read_bytes()
                unread += [file] if file.suffix.lower() in _NAMES_OTHERS else []
    if len(files) == 1:
        return None
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for file, content in files.items():
            # With no date, so that the same files give the same digest.
            archive.writestr(zipfile.ZipInfo(file.relative_to(root).as_posix()), content, zipfile.ZIP_DEFLATED)
    return out.getvalue()


def _used_by(root: Path, source: Path, content: bytes) -> Iterator[Path]:
    for reference in set(_REFERENCE.findall(content)):
        name = unquote(reference.decode(errors="replace"))
        # The second spelling is for `@import a.css` and `1x, b.png`, where a space ends the name before.
        for spelling in {name, name.rpartition(" ")[2]}:
            try:
                file = (root / spelling.lstrip("/") if spelling.startswith("/") else source.parent / spelling).resolve()
                if file.is_relative_to(root) and file.is_file():
                    yield file
            except (OSError, ValueError):
                continue
