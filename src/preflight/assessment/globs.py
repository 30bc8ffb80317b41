"""The patterns that users write for URLs and paths."""

import fnmatch
from collections.abc import Sequence
from urllib.parse import unquote, urlsplit


def url_matches(pattern: str, url: str) -> bool:
    """`*` is any run of characters, slashes too; all else is literal. The pattern may describe the whole URL,
    its path, or its path and query, with or without percent-encoding."""
    literal = pattern.replace("[", "[[]").replace("?", "[?]")
    parts = urlsplit(url)
    path = parts.path or "/"
    forms = {url, path, path.removeprefix("/"), f"{path}?{parts.query}" if parts.query else path}
    return any(fnmatch.fnmatchcase(form, literal) for form in forms | set(map(unquote, forms)))


def is_chosen(url: str, include: Sequence[str], exclude: Sequence[str]) -> bool:
    included = not include or any(url_matches(glob, url) for glob in include)
    return included and not any(url_matches(glob, url) for glob in exclude)
