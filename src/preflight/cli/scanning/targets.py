"""Turns what was typed into the things to scan."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from preflight.cli.scanning.folders import Entry, entries_of
from preflight.cli.scanning.options import Options
from preflight.cli.terminal import UsageError, as_written
from preflight.engines.intake.contract import MAX_BYTES, MAX_DOCUMENT_BYTES, too_large
from preflight.engines.intake.signatures import container_of
from preflight.platform.content import PIECE_BYTES, Content, as_bytes, gathered, pieces_in
from preflight.platform.failures import FetchFailure, ScanFailure, rejected
from preflight.platform.urls import normalize_url
from preflight.standards.kinds import document_titles, has_old_suffix, kind_named
from preflight.standards.rules import AssetType

_URL = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Target:
    """A URL, a file, or something that cannot be scanned."""

    typed: str
    key: str
    url: str | None = None
    # The file is `root / path`, and `root` is served as its site.
    root: Path = Path()
    path: str = ""
    problem: ScanFailure | None = None
    in_folder: bool = False
    # It is named in the reports, and does not fail the run.
    listed_only: bool = False

    def read(self) -> Content:
        """A large file is copied, so that a change to it meanwhile cannot mix two versions."""
        try:
            with (self.root / self.path).open("rb") as file:
                if os.fstat(file.fileno()).st_size <= MAX_DOCUMENT_BYTES:
                    # A pipe has no size.
                    data = gathered(islice(pieces_in(file), MAX_DOCUMENT_BYTES // PIECE_BYTES + 1))
                    if len(data) <= MAX_DOCUMENT_BYTES:
                        return data
        except OSError as error:
            raise FetchFailure("fetch_failed", f"The file cannot be read: {error.strerror}.") from error
        raise too_large()


def for_upload(data: Content, name: str) -> bytes:
    if has_old_suffix(name) and container_of(data) not in ("pdf", "html"):
        raise _not_for_a_server()
    if len(data) > MAX_BYTES:
        message = f"With --server, a file may have {MAX_BYTES >> 20} MiB. Leave that out, or use the console."
        raise rejected("asset_too_large", message)
    return as_bytes(data)


def _not_for_a_server() -> ScanFailure:
    message = "With --server, a file in an old format cannot be sent. Leave that out, or use the console."
    return ScanFailure("unsupported", "unsupported_media_type", message)


def expand_targets(options: Options) -> list[Target]:
    flags = options.flags
    if flags.site and not all(map(_URL.match, flags.targets)):
        raise UsageError("--site takes URLs. A folder is served as one site without it.")
    targets = list({each.typed: each for typed in flags.targets for each in _expand(typed, options)}.values())
    if flags.asset_key and len(targets) > 1:
        raise UsageError(f"--asset-key names one target, and there are {len(targets)}.")
    uses = Counter(target.key for target in targets)
    # Files of the same name in two folders must not pass for each other.
    return [
        replace(each, key=flags.asset_key or _key(each.typed if uses[each.key] > 1 and not each.url else each.key))
        for each in targets
    ]


def _key(text: str) -> str:
    """macOS decomposes accents in file names, and a baseline may come from there."""
    return unicodedata.normalize("NFC", as_written(text))


def _expand(typed: str, options: Options) -> Iterator[Target]:
    path = Path(typed)
    if _URL.match(typed):
        try:
            url = normalize_url(typed, keep_route=not options.flags.site)
            yield Target(typed, url, url)
        except ValueError as error:
            shown = re.sub(r"//[^/]*@", "//", typed)
            yield Target(shown, shown, problem=rejected("invalid_request", f"The URL {error}."))
    elif os.path.isdir(typed):  # noqa: PTH112 (it is false, not an error, for a name that is too long)
        files = list(_in_folder(typed, options))
        yield from files
        if all(each.listed_only for each in files):
            empty = rejected("empty_folder", f"The folder holds no {document_titles('or')} file and no page to scan.")
            yield Target(typed, typed, problem=empty)
    elif os.path.exists(typed):  # noqa: PTH110
        real = path.resolve() if path.is_symlink() and path.is_file() else path
        yield Target(typed, path.name, root=real.parent, path=real.name)
    else:
        hint = f" For a web page, write https://{typed}." if re.match(r"(www\.|localhost\b)", typed) else ""
        yield Target(
            typed, path.name or typed, problem=FetchFailure("fetch_failed", f"There is no such file or folder.{hint}")
        )


def _in_folder(typed: str, options: Options) -> Iterator[Target]:
    root, output = Path(typed), options.flags.output
    for entry in entries_of(root, options.policy.include, options.policy.exclude):
        file = root / entry.path
        if not (output and file.name == output.name and file.resolve() == output.resolve()):
            if options.flags.server and has_old_suffix(entry.path):
                entry = Entry(entry.path, _not_for_a_server(), listed_only=True)
            yield Target(str(file), entry.path, None, root, entry.path, entry.problem, True, entry.listed_only)


def is_optional(target: Target) -> bool:
    """A folder's slides, spreadsheets and old formats are only listed under profiles that do not cover them."""
    kind = kind_named(target.path)
    return target.in_folder and kind is not None and (kind.type in ("pptx", "xlsx") or has_old_suffix(target.path))


def require_fit_by_name(target: Target, fits: Callable[[AssetType], bool]) -> None:
    """What is only listed is not even opened."""
    kind = kind_named(target.path)
    if kind and is_optional(target) and not fits(kind.type):
        message = (
            f"No profile of this scan covers this kind of file ({kind.title}). Add a profile or a version that does."
        )
        raise ScanFailure("unsupported", "profile_not_supported", message)
