"""Lists the files of a folder that are worth a scan, or a mention."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from preflight.assessment.globs import is_chosen
from preflight.pipeline.converting import why_unreadable
from preflight.platform.failures import FetchFailure, ScanFailure
from preflight.platform.libreoffice.converter import absence
from preflight.standards.kinds import OLD_FORMATS, OTHER_DOCUMENTS, document_titles, kind_named, suffix_of

# A site proves its owner to a search engine with such a file. It holds one line, and no visitor sees it.
_OWNERSHIP_PROOF = re.compile(
    r"(google[0-9a-f]{4,}|yandex_[0-9a-f]+|pinterest-[0-9a-f]+|baidu_verify_[\w-]+|naver[0-9a-f]{8,}|[0-9a-z]{30})\.html"
)
_PROOF_BYTES = 400


@dataclass(frozen=True, slots=True)
class Entry:
    # Below the folder, with forward slashes.
    path: str
    problem: ScanFailure | None = None
    # It is named in the reports, and does not fail the run.
    listed_only: bool = False


def entries_of(root: Path, include: Sequence[str] = (), exclude: Sequence[str] = ()) -> Iterator[Entry]:
    unreadable: list[OSError] = []
    for folder, folders, names in os.walk(root, onerror=unreadable.append):
        folders[:] = sorted(
            each for each in folders if not each.startswith(".") and each not in ("node_modules", "__MACOSX")
        )
        links = [each for each in folders if _leads_out(Path(folder, each), root)]
        for name in sorted([*names, *links]):
            file = Path(folder, name)
            path = file.relative_to(root).as_posix()
            # Word's lock files start with ~$, and the forks that macOS leaves with a dot.
            if name.startswith((".", "~$")) or not is_chosen(f"/{path}{'/' * (name in links)}", include, exclude):
                continue
            if why := "It is a link to another folder. Scan that folder too." if name in links else _unscannable(file):
                yield Entry(path, ScanFailure("unsupported", "unsupported_media_type", why), listed_only=True)
            elif kind_named(name):
                yield Entry(path)
    for error in unreadable:
        path = Path(error.filename).relative_to(root).as_posix()
        yield Entry(path, FetchFailure("fetch_failed", f"The folder cannot be read: {error.strerror}."))


def _leads_out(folder: Path, root: Path) -> bool:
    return folder.is_symlink() and not folder.resolve().is_relative_to(root.resolve())


def _unscannable(file: Path) -> str | None:
    if title := OTHER_DOCUMENTS.get(suffix_of(file.name)):
        return f"Preflight cannot scan this kind of file ({title}). Save it as a current {document_titles('or')} file."
    if (old := OLD_FORMATS.get(suffix := suffix_of(file.name)[1:])) and (absent := absence(old.modern)):
        return why_unreadable(suffix, absent)
    if kind_named(file.name) and file.exists() and not file.is_file():
        return "It is a pipe or a device, not a file."
    if _OWNERSHIP_PROOF.fullmatch(file.name) and file.is_file() and file.stat().st_size < _PROOF_BYTES:
        return "It only proves to a search engine who owns the site, so it is not a page."
    return None
