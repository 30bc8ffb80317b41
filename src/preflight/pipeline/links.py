"""Finds the links of a page that a scan must not open while it is signed in. Some servers act on a GET."""

import re
from urllib.parse import urlsplit

from preflight.engines.contract import FetchedPage
from preflight.platform.urls import gives_input, is_route, normalize_url
from preflight.standards.kinds import kind_named

_RECORD = re.compile(r"\d+(\.\w+)?|(?=.*\d)[\da-f-]{12,}", re.IGNORECASE)
_DATE = re.compile(r"/(19|20)\d\d(/[01]\d(/[0-3]\d)?)(?=/|$)")


def may_act(page: FetchedPage) -> set[str]:
    """Words cannot tell, so the form of the address decides, and how the page marks the link."""
    normal = {link: url for link in page.links if (url := _normal(link))}
    places = {_path(url) for url in (page.shown_url or page.final_url, *normal.values())}
    marked = set(page.action_links)
    return {link for link, url in normal.items() if link in marked or not _only_names(url, places)}


def _normal(link: str) -> str | None:
    try:
        return normalize_url(link, keep_route=True)
    except ValueError:
        return None


def _path(url: str) -> str:
    parts = urlsplit(url)
    route = parts.fragment.lstrip("!") if is_route(parts.fragment) else ""
    return (parts.path.rstrip("/") + route).rstrip("/")


def _only_names(url: str, places: set[str]) -> bool:
    """A record is opened as an entry of a list: /orders/7 where /orders is a page, not /orders/7/drop or /drop/7."""
    parts = urlsplit(url)
    kind = kind_named(parts.path)
    if kind and kind.is_document:
        # Its own name may hold any sign, as Q&A.pdf does.
        return not gives_input(parts._replace(path=parts.path.rpartition("/")[0] + "/").geturl(), to_file=True)
    if gives_input(url) or "?" in (path := _path(url)):
        return False
    *steps, last = _DATE.sub("/date", path).split("/")
    return not any(map(_RECORD.fullmatch, steps)) and (not _RECORD.fullmatch(last) or "/".join(steps) in places)
