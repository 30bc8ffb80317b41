"""Notes what a page will be compared by, if it is one of a site's."""

import hashlib
import re

from preflight.engines.contract import MenuItem, PageOutline
from preflight.engines.web.subject import Subject

_MAX_WORDS = 8


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


def template_of(subject: Subject) -> str:
    return _digest(subject.top.run("template"))


def outline_of(subject: Subject) -> PageOutline:
    found = subject.top.run("outline")
    menus = [
        [
            MenuItem(
                _digest(item["place"]),
                [_digest(word) for word in re.findall(r"\w+", item["name"].casefold())[:_MAX_WORDS]],
                item["selector"],
                item["before_content"],
                item["is_help"],
            )
            for item in menu
        ]
        for menu in found["menus"]
    ]
    title, heading = (_digest(found[name].casefold()) if found[name] else None for name in ("title", "heading"))
    return PageOutline(title, heading, menus, found["has_overview"], found["linked_pages"])
