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
    included = not include or any(_is_within(glob, url) for glob in include)
    return included and not any(_is_within(glob, url) for glob in exclude)


def _is_within(pattern: str, url: str) -> bool:
    """A plain path names a part of a site: that page, and all below it. "/" is the only name of the home page."""
    path = pattern.rstrip("/")
    if not path or any(sign in pattern for sign in ("*", "?", "://")):
        return url_matches(pattern, url)
    return url_matches(path, url) or url_matches(f"{path}/*", url)
