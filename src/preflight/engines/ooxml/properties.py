"""The file's own properties: its title, and the record of changes that a fix guessed at."""

import re
from typing import TYPE_CHECKING

from preflight.engines.ooxml.markup import DC, Element, child

if TYPE_CHECKING:
    from preflight.engines.ooxml.package import Package

# A custom property, since Office and LibreOffice keep those, and show them to the author.
INFERRED = "Preflight unconfirmed changes"
_ENTRY = re.compile(r"([a-z]+(?:-[a-z]+)*)=(\d{1,9})")


def read_title(package: "Package") -> str:
    title = child(package.xml(package.related("", "core-properties")), DC + "title")
    return "" if title is None else (title.text or "").strip()


def custom_part(package: "Package") -> str | None:
    return package.related("", "custom-properties") or package.related("", "customproperties")


def custom_property(package: "Package", name: str) -> "Element | None":
    root = package.xml(custom_part(package))
    return next((item for item in (() if root is None else root) if item.get("name") == name), None)


def custom_text(package: "Package", name: str) -> str | None:
    found = custom_property(package, name)
    return None if found is None else "".join(value.text or "" for value in found)


def read_inferred(package: "Package") -> dict[str, int]:
    """By the rule's name without its engine. A record that was edited beyond reading still counts."""
    record = custom_text(package, INFERRED)
    if record is None:
        return {}
    return {name: int(count) for name, count in _ENTRY.findall(record[:2000])} or {"unknown": 1}
