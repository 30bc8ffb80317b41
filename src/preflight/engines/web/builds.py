"""Works out from a built page how its folder wants to be served."""

import re
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from preflight.engines.web.journeys import App

_HEAD_BYTES = 1 << 20
# With no more text than this in its source, a page may be the shell of an application.
_SHELL_TEXT = 200
_PART = re.compile(r"""<(?:script|link|base)\b[^<>]*?\s(?:src|href)\s*=\s*["']?(/[^/"'\s>?#][^"'\s>?#]*)""", re.I)
_BASE = re.compile(r"""<base\b[^<>]*?\shref\s*=\s*["']?(/[^/"'\s>][^"'\s>]*/)["'\s>]""", re.I)
_NO_TEXT = re.compile(r"<(script|style|noscript|template|title)\b.*?(</\1\s*>|$)|<!--.*?(-->|$)", re.I | re.S)
_EMPTY_MOUNT = re.compile(r"<(?:main\b|\w+-\w+|\w+\s[^<>]{0,200}?\bid\s*=)[^<>]{0,200}>\s*</", re.I)


def completed(app: App, root: Path, path: str) -> App:
    """With what the caller left open filled in."""
    try:
        with (root / path).open("rb") as file:
            source = file.read(_HEAD_BYTES).decode(errors="replace")
    except OSError:
        source = ""
    base_path = app.base_path or _base_path(source, root)
    return replace(
        app, spa=path == "index.html" and _is_shell(source) if app.spa is None else app.spa, base_path=base_path
    )


def _is_shell(source: str) -> bool:
    markup = _NO_TEXT.sub("", source)
    text = "".join(re.sub(r"<[^<>]*>", "", markup).split())
    is_bare = len(text) < _SHELL_TEXT and not re.search(r"<(h1|nav|button|form)\b", markup, re.I)
    return "<script" in source.lower() and is_bare and bool(_EMPTY_MOUNT.search(markup))


def _base_path(source: str, root: Path) -> str:
    """The beginning that must be taken off the addresses of the page's scripts and styles for them to be found."""
    for address in _PART.findall(source):
        steps = address.split("/")[1:]
        if ".." in steps or not steps[-1].endswith((".js", ".mjs", ".css")):
            continue
        for cut in range(len(steps)):
            if _is_file(root.joinpath(*map(unquote, steps[cut:]))):
                return "/" + "".join(f"{step}/" for step in steps[:cut])
    base = _BASE.search(source)
    return base[1] if base and not (root / base[1].strip("/")).is_dir() else "/"


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except (OSError, ValueError):
        return False
