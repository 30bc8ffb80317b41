"""Packs a local HTML page with the files that it uses, for a server to scan. Nothing else leaves the folder."""

import html
import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from preflight.engines.web.journeys import App
from preflight.engines.web.local_site import LocalSite

_USED = r"\.(?:css|m?js|json|wasm|png|jpe?g|gif|svg|webp|avif|ico|woff2?|ttf|otf|vtt)"
# A name between quotes may hold anything. One without quotes ends at a space, a comma or a bracket.
_QUOTED = re.compile(rf"""(?=(["'`])([^\n<>]{{1,300}}?{_USED})(?:[?#][^"'`\s]*)?\1)""", re.IGNORECASE)
_BARE = re.compile(rf"""(?<=["'(=,\s])([^"'`()<>=,\s?#]{{1,300}}?{_USED})(?=["'`)>,\s?#])""", re.IGNORECASE)
# What a tag loads may have any name, such as the `css2` or `app.js.download` of a saved page.
_LOADED = re.compile(
    r"""<(?:(?:script|i?frame)\b[^<>]*?\ssrc|link\b(?=[^<>]*stylesheet)[^<>]*?\shref)\s*=\s*"""
    r"""(?:"([^"]*)"|'([^']*)'|([^\s>]+))""",
    re.IGNORECASE,
)
_NAMES_OTHERS = (".css", ".js", ".mjs", ".html", ".htm", ".download", "")


def bundle_of(root: Path, path: str, page: bytes, app: App) -> bytes | None:
    """None when the page uses no file beside it."""
    site = LocalSite(root)
    site.app, first = app, site.root / path
    # An app may put the names of its later parts together as it runs.
    named = (each.relative_to(site.root) for each in site.root.rglob("*.[cj]s*")) if app.spa else ()
    parts = (each for each in named if each.suffix in (".js", ".css") and "node_modules" not in each.parts)
    served = filter(None, (site.file_at(site.url_of(each.as_posix())) for each in sorted(parts)))
    files = {first: page} | {file: file.read_bytes() for file in served}
    unread = list(files)
    while unread:
        source = unread.pop()
        # A script's addresses count from its page, and those of its imports from itself.
        folders = {source.parent, first.parent} if "js" in source.name else {source.parent}
        for file in _used_by(site, folders, files[source]):
            if file not in files:
                files[file] = file.read_bytes()
                unread += [file] if file.suffix.lower() in _NAMES_OTHERS else []
    if len(files) == 1:
        return None
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for file, content in files.items():
            # With no date, so that the same files give the same digest.
            archive.writestr(zipfile.ZipInfo(file.relative_to(site.root).as_posix()), content, zipfile.ZIP_DEFLATED)
    return out.getvalue()


def _used_by(site: LocalSite, folders: set[Path], content: bytes) -> Iterator[Path]:
    text = content.decode(errors="replace")
    references = {name for _, name in _QUOTED.findall(text)} | set(_BARE.findall(text))
    references |= {"".join(groups) for groups in _LOADED.findall(text)}
    for reference in sorted(references):
        name = unquote(re.split("[?#]", html.unescape(reference))[0])
        if not name or "//" in name:
            continue
        for folder in sorted(folders):
            beside = f"{folder.relative_to(site.root).as_posix()}/{name}"
            path = name.removeprefix(site.app.base_path or "/") if name.startswith("/") else beside
            if file := site.file_at(site.url_of(path)):
                yield file
