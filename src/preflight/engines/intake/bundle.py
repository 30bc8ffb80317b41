"""A ZIP of HTML pages with their styles, scripts and pictures."""

import unicodedata
import zipfile
from pathlib import Path, PurePosixPath

from preflight.engines.common.archive import entry_name, open_archive, read_chunks
from preflight.engines.intake.contract import MAX_BYTES, MAX_PAGES
from preflight.engines.intake.signatures import container_of, is_executable, other_format, text_of
from preflight.platform.failures import rejected

_HTML_SUFFIXES = {".html", ".htm", ".xhtml", ".shtml"}
_MAX_NAME_BYTES, _MAX_PATH_BYTES, _MAX_DEPTH = 255, 1024, 100


def html_files(archive: zipfile.ZipFile) -> list[str]:
    """Reads every file to its end, so that damage shows now and not in the middle of a scan."""
    pages = []
    for path, entry in _files(archive).items():
        chunks = read_chunks(archive, entry)
        head = next(chunks, b"")
        for _ in chunks:
            pass
        # Scripts that start with "#!" are common among a site's assets, and harmless.
        if is_executable(head) and not head.startswith(b"#!"):
            raise rejected(
                "executable_content",
                f"The ZIP holds a program, {_quoted(path)}. Remove it: a bundle holds only pages and their assets.",
            )
        if not _is_page(path, head):
            continue
        if entry.file_size > MAX_BYTES:
            raise rejected("asset_too_large", f"The page {_quoted(path)} is larger than 50 MB. Split or remove it.")
        pages.append(path)
    if not pages:
        raise rejected(
            "no_html_in_bundle",
            "The ZIP holds no HTML. A ZIP is scanned as a bundle of web pages; send documents one by one.",
        )
    if len(pages) > MAX_PAGES:
        raise rejected(
            "page_limit_exceeded",
            f"The ZIP holds {len(pages):,} HTML documents and the limit is {MAX_PAGES}. Split it, or scan the site.",
        )
    return sorted(pages)


def extract(data: bytes, folder: Path) -> None:
    """Unpacks into an empty folder, under the same limits as inspection. It writes plain files and nothing else."""
    with open_archive(data) as archive:
        for path, entry in _files(archive).items():
            target = folder / path
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("wb") as file:
                file.writelines(read_chunks(archive, entry))


def _is_page(path: str, head: bytes) -> bool:
    """Browsers go by the suffix, so a script full of markup is no page. Only a file with none is judged by content."""
    suffix = PurePosixPath(path).suffix.lower()
    if suffix in _HTML_SUFFIXES:
        is_text = container_of(head) in ("html", None) and not other_format(head)
        return is_text and bool((text_of(head) or "").strip())
    return not suffix and (text_of(head) or "").lstrip().lower().startswith(("<!doctype html", "<html"))


def _files(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    files: dict[str, zipfile.ZipInfo] = {}
    folders: set[str] = set()
    for entry in archive.infolist():
        name = entry_name(entry)
        # macOS decomposes accents in names, while links to those files are composed.
        parts = PurePosixPath(unicodedata.normalize("NFC", name)).parts
        if name.endswith("/") or not parts or "__MACOSX" in parts or parts[-1].startswith("._"):
            continue
        path = "/".join(parts)
        longest = max(len(part.encode()) for part in parts)
        if longest > _MAX_NAME_BYTES or len(path.encode()) > _MAX_PATH_BYTES or len(parts) > _MAX_DEPTH:
            raise rejected("unsafe_archive_path", f"The path {_quoted(path)} in the ZIP is too long. Shorten it.")
        parents = {"/".join(parts[:depth]) for depth in range(1, len(parts))}
        if path in files or path in folders or any(parent in files for parent in parents):
            raise rejected(
                "unsafe_archive_path",
                f"The path {_quoted(path)} clashes with another in the ZIP. Zip the folder again.",
            )
        files[path] = entry
        folders |= parents
    return files


def _quoted(path: str) -> str:
    return repr(path if len(path) <= 100 else f"…{path[-99:]}")
