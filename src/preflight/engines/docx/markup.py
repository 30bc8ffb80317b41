"""Namespaces and value types of WordprocessingML."""

from preflight.engines.ooxml.markup import Element, child, truthy

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
W14 = "{http://schemas.microsoft.com/office/word/2010/wordml}"
M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
WP = "{http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing}"

VAL = W + "val"


def is_on(element: "Element | None") -> bool:
    """A switch that is present can still be off."""
    return element is not None and truthy(element.get(VAL, "1"))


def value_of(parent: "Element | None", name: str) -> str | None:
    found = child(parent, W + name)
    return None if found is None else found.get(VAL)
