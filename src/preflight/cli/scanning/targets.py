"""Turns what was typed into the things to scan."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from preflight.assessment.globs import url_matches
from preflight.cli.scanning.options import Options
from preflight.cli.terminal import UsageError, as_written, note
from preflight.engines.intake.contract import MAX_BYTES
from preflight.platform.failures import FetchFailure, ScanFailure, rejected
from preflight.platform.urls import normalize_url
from preflight.standards.kinds import KINDS

SCANNED = {suffix for kind in KINDS.values() for suffix in kind.suffixes}
_OTHER_DOCUMENTS = {".doc", ".docm", ".dotx", ".rtf", ".odt", ".ppt", ".pptx", ".xls", ".xlsx"}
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

    def read(self) -> bytes:
        """One byte past the limit is enough for intake to refuse it."""
        try:
            with (self.root / self.path).open("rb") as file:
                data = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise FetchFailure("fetch_failed", f"The file cannot be read: {error.strerror}.") from error
        if len(data) > MAX_BYTES:
            raise rejected("asset_too_large", "The file is larger than 50 MB. Compress its pictures, or split it.")
        return data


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
        empty = rejected("empty_folder", "The folder holds no PDF, Word or HTML file to scan.")
        yield from files or [Target(typed, typed, problem=empty)]
    elif os.path.exists(typed):  # noqa: PTH110
        real = path.resolve() if path.is_symlink() and path.is_file() else path
        yield Target(typed, path.name, root=real.parent, path=real.name)
    else:
        hint = f" For a web page, write https://{typed}." if re.match(r"(www\.|localhost\b)", typed) else ""
        yield Target(
            typed, path.name or typed, problem=FetchFailure("fetch_failed", f"There is no such file or folder.{hint}")
        )


def _in_folder(typed: str, options: Options) -> Iterator[Target]:
    root, policy = Path(typed), options.policy
    output = options.flags.output.resolve() if options.flags.output else None
    unreadable: list[OSError] = []
    passed_over: Counter[str] = Counter()
    for folder, folders, names in os.walk(root, onerror=unreadable.append):
        folders[:] = sorted(
            each for each in folders if not each.startswith(".") and each not in ("node_modules", "__MACOSX")
        )
        for name in sorted(names):
            file = Path(folder, name)
            path, suffix = file.relative_to(root).as_posix(), file.suffix.lower()
            wanted = not policy.include or any(url_matches(glob, f"/{path}") for glob in policy.include)
            # Word's lock files start with ~$, and the forks that macOS leaves with a dot.
            if (
                name.startswith((".", "~$"))
                or not wanted
                or any(url_matches(glob, f"/{path}") for glob in policy.exclude)
            ):
                continue
            if suffix in SCANNED and not (output and name == output.name and file.resolve() == output):
                yield Target(str(file), path, root=root, path=path)
            elif suffix in _OTHER_DOCUMENTS:
                passed_over[suffix] += 1
    for error in unreadable:
        problem = FetchFailure("fetch_failed", f"The folder cannot be read: {error.strerror}.")
        yield Target(error.filename, error.filename, problem=problem)
    if passed_over:
        kinds = ", ".join(f"{count} {suffix}" for suffix, count in passed_over.most_common())
        note(f"Not scanned in {typed}: {kinds}. Save them as PDF or .docx to have them checked.")
