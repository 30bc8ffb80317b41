"""Changes to a post's text, each of which names the characters that it replaces."""

import json
import re
from typing import Any, Literal

from preflight.repair.wordpress.markup import Node

# At one place, a span that ends comes before the structure around it, and one that begins comes after.
Order = Literal["closing", "structure", "opening"]
_ORDERS: tuple[Order, ...] = ("closing", "structure", "opening")
_ATTRIBUTE = re.compile(r"""([^\s/>=]+)(?:\s*=\s*(?:"[^"]*"|'[^']*'|[^\s>]*))?""")
# As WordPress writes them, so that its filters find nothing to rewrite. A bracket would start a shortcode.
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "[": "&#091;", "]": "&#093;"})
_IN_COMMENTS = {"--": r"\u002d\u002d", "<": r"\u003c", ">": r"\u003e", "&": r"\u0026", r"\"": r"\u0022"}


def escaped(text: str) -> str:
    return text.translate(_ESCAPES)


def delimiter(name: str, attributes: dict[str, Any]) -> str:
    """The comment that opens a block, as the editor writes it."""
    listed = json.dumps(attributes, ensure_ascii=False, separators=(",", ":"))
    listed = re.sub(r"--|[<>&]|\\.", lambda each: _IN_COMMENTS.get(each[0], each[0]), listed)
    return f"<!-- wp:{name} {listed} -->" if attributes else f"<!-- wp:{name} -->"


class Splices:
    def __init__(self, source: str) -> None:
        self._source = source
        self._splices: list[tuple[int, int, int, str]] = []

    def replace(self, start: int, end: int, text: str, order: Order = "structure") -> None:
        self._splices.append((start, _ORDERS.index(order), end, text))

    def insert(self, at: int, text: str, order: Order = "structure") -> None:
        self.replace(at, at, text, order)

    def rename(self, element: Node, name: str) -> None:
        self.replace(element.start + 1, element.start + 1 + len(element.name), name)
        self.replace(element.inner_end, element.end, f"</{name}>")

    def set_attribute(self, element: Node, name: str, value: str) -> None:
        written, at = f'{name}="{escaped(value)}"', element.start + 1 + len(element.name)
        for each in _ATTRIBUTE.finditer(self._source, at, element.inner_start):
            if each[1].lower() == name:
                self.replace(*each.span(), written)
                return
            at = each.end()
        self.insert(at, f" {written}")

    def applied(self) -> str:
        pieces, at = [], 0
        for start, _, end, text in sorted(self._splices, key=lambda each: each[:3]):
            assert start >= at, "Two changes overlap."
            pieces += [self._source[at:start], text]
            at = end
        return "".join([*pieces, self._source[at:]])
