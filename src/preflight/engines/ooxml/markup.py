"""Namespaces and value types that all Office files use. Strict parts are renamed to these as they are read."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, TypeAlias, cast

if TYPE_CHECKING:
    from lxml import etree

Element: TypeAlias = "etree._Element"

R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
C = "{http://schemas.openxmlformats.org/drawingml/2006/chart}"
DC = "{http://purl.org/dc/elements/1.1/}"
MC = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"
V = "{urn:schemas-microsoft-com:vml}"
OFFICE = "{urn:schemas-microsoft-com:office:office}"

EMU_PER_POINT = 12_700
ALTERNATE_CONTENT = MC + "AlternateContent"

_MEASURE = re.compile(r"\s*(-?\d{1,12}(?:\.\d*)?|-?\.\d+)\s*(pt|in|cm|mm|pc|pi|px)?\s*")
_POINTS_IN = {"pt": 1.0, "in": 72.0, "cm": 72 / 2.54, "mm": 72 / 25.4, "pc": 12.0, "pi": 12.0, "px": 0.75}


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def attributes(element: "Element | None") -> dict[str, str]:
    return {} if element is None else cast("dict[str, str]", dict(element.items()))


def truthy(text: str | None) -> bool:
    return text in ("1", "true", "on", "t", "True")


def child(parent: "Element | None", tag: str) -> "Element | None":
    """Several times quicker than `find`, which goes through a path parser."""
    return None if parent is None else next(parent.iterchildren(tag), None)


def integer(text: str | None, default: int = 0) -> int:
    try:
        return default if text is None else int(text[:12])
    except ValueError:
        return default


def points(text: str | None, units_per_point: float, default: float = 0.0) -> float:
    """A bare number counts in the attribute's own unit; Strict files and VML may name another."""
    match = _MEASURE.fullmatch(text or "")
    if not match:
        return default
    return float(match[1]) * _POINTS_IN[match[2]] if match[2] else float(match[1]) / units_per_point


def chosen_branch(alternate: Element) -> "Element | None":
    """The one branch that a current Office shows. An emoji's fallback is taken, since it is plain text."""
    for choice in alternate.iterchildren(MC + "Choice"):
        prefixes = choice.nsmap
        required = [prefixes.get(prefix, "") for prefix in choice.get("Requires", "").split()]
        if all(("microsoft" in uri or "openxmlformats" in uri) and not uri.endswith("symex") for uri in required):
            return choice
    return child(alternate, MC + "Fallback")


def shown(parent: "Element | None") -> Iterator[Element]:
    """Its children, with each set of alternatives replaced by the branch that is shown."""
    for item in () if parent is None else parent:
        if item.tag == ALTERNATE_CONTENT:
            yield from shown(chosen_branch(item))
        else:
            yield item


def descend(parent: "Element | None", *tags: str) -> "Element | None":
    for tag in tags:
        parent = child(parent, tag)
    return parent


def attribute(element: "Element | None", name: str, default: str = "") -> str:
    return default if element is None else element.get(name, default)


def stated_language(tag: str | None) -> str | None:
    return None if tag is None or tag.lower().rstrip("-") in ("x-none", "none", "und", "x-iv", "zxx") else tag
