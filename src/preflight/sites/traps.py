"""Links that would lead a crawl on for ever."""

import re
from collections.abc import Collection
from urllib.parse import urlsplit

from preflight.platform.urls import path_of

_MONTH = r"0?[1-9]|1[0-2]|w\d\d?|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_VIEW = r"(/(list|month|week|day|index))?(\.\w{3,4})?/?$"
_DATE = re.compile(rf"(?<!\d)(19|2[01])\d\d([-/_]({_MONTH})([-/_]\d\d?)?|(0[1-9]|1[0-2])(\d\d)?){_VIEW}", re.IGNORECASE)
_YEAR = re.compile(rf"(?<=/)\d{{4}}([-/]\d\d?){{0,2}}{_VIEW}")
_CALENDAR = re.compile(r"[ck]alend|agenda|events?/|archive", re.IGNORECASE)
_ARCHIVE = re.compile(r"/(tag|author)/[^/?]+(?:/page/\d+)?/?$|/\?(?:paged=\d+&)?(tag|author)=[^&]+(?:&paged=\d+)?$")
_REPLY = re.compile(r"(?<=[?&])replytocom=\d+(&|$)")


def without_reply(normal_url: str) -> str:
    """WordPress links each comment to its own post, with the form moved under that comment."""
    plain, count = _REPLY.subn("", normal_url)
    return plain.rstrip("?&") if count else normal_url


def archive_of(normal_url: str, robots: str) -> str | None:
    """The kind of a WordPress archive. On other sites, such a path may be a page of its own."""
    found = _ARCHIVE.search(path_of(normal_url)) if "/wp-admin" in robots else None
    return f"{found[1] or found[2]} archive" if found else None


def calendar_of(normal_url: str) -> str | None:
    """What a path that ends in a date has before it."""
    path = urlsplit(normal_url).path
    date = _DATE.search(path) or (_CALENDAR.search(path) and _YEAR.search(path))
    return path[: date.start()] if date else None


def endless_links(page_url: str, links: Collection[str], copy_of: str | None) -> set[str]:
    """A wrong relative link on a page that answers at any address makes a longer address each time.

    `copy_of` is the page that led here, if it has the very same content.
    """
    folder = _folder(page_url)
    added = {link: link.removeprefix(folder) for link in links if link.startswith(folder) and link != folder}
    if copy_of and page_url.startswith(_folder(copy_of)) and page_url.removeprefix(_folder(copy_of)) in added.values():
        return set(added)
    steps = urlsplit(folder).path.split("/")
    return {link for link, rest in added.items() if "/" in rest and _is_repeated(rest.partition("/")[0], steps)}


def _folder(url: str) -> str:
    return url.partition("?")[0].rpartition("/")[0] + "/"


def _is_repeated(step: str, steps: list[str]) -> bool:
    return not step.isdigit() and steps.count(step) >= 2
