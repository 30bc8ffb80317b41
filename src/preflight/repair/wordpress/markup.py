"""A post's elements and blocks as one tree, in which each node knows its place in the text.

No HTML5 parser gives the ends of tags, and a splice needs them. So only what is plainly closed is ever edited.
"""

import html
import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser
from itertools import accumulate, islice, takewhile
from typing import Any

from preflight.engines.common.wording import collapse
from preflight.platform.failures import rejected

TEXT, COMMENT, ROOT = "#text", "#comment", "#root"
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_DEEPEST = 200


def names(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_VOID = names("area base br col embed hr img input link meta param source track wbr")
_UNREAD = names("script style textarea template noscript svg math select pre code")
_ENDED_BY = {"p": names("p div ul ol table blockquote figure hr pre") | set(HEADINGS), "li": names("li")}
_ENDED_BY |= {"td": names("td th tr"), "th": names("td th tr"), "tr": names("tr")}
_DELIMITER = re.compile(r"\s+(/)?wp:([a-z][a-z0-9_/-]*)\s+(\{.*\}\s+)?(/)?", re.S)
_SHORTCODE = re.compile(r"\[(/)?([A-Za-z][\w-]*)(?:[\s/][^\[\]]*)?\]")
# They hold HTML that the editor shows as its own.
_OPEN_SHORTCODES = ("caption", "wp_caption")


@dataclass(eq=False, slots=True)
class Node:
    """A block is named as in its comment: `wp:paragraph`."""

    name: str
    parent: "Node | None"
    start: int
    inner_start: int
    inner_end: int
    end: int
    attributes: dict[str, Any] = field(default_factory=dict)
    is_closed: bool = True
    children: list["Node"] = field(default_factory=list)

    @property
    def is_block(self) -> bool:
        return self.name.startswith("wp:")

    @property
    def ancestors(self) -> Iterator["Node"]:
        node = self.parent
        while node:
            yield node
            node = node.parent

    @property
    def block(self) -> "Node | None":
        return next((each for each in (self, *self.ancestors) if each.is_block), None)

    @property
    def classes(self) -> list[str]:
        return self.get("class").split()

    def get(self, attribute: str) -> str:
        return str(self.attributes.get(attribute) or "")

    def within(self, *names: str) -> "Node | None":
        return next((each for each in self.ancestors if each.name in names), None)


class Markup:
    def __init__(self, source: str) -> None:
        self.source = source
        self.root = Node(ROOT, None, 0, 0, len(source), len(source))
        # In the order of the text.
        self.nodes: list[Node] = []
        self._build()
        self._starts = [each.start for each in self.nodes]
        # Without blocks, WordPress makes paragraphs of blank lines, and line breaks of the others.
        self.is_classic = "<!-- wp:" not in source
        self._shortcodes = _shortcodes(source)

    def named(self, *names: str) -> list[Node]:
        return [each for each in self.nodes if each.name in names]

    def inside(self, node: Node) -> list[Node]:
        return self.between(node.inner_start, node.inner_end)

    def between(self, start: int, end: int) -> list[Node]:
        return self.nodes[bisect_left(self._starts, start) : bisect_left(self._starts, end)]

    def text(self, start: int, end: int) -> str:
        """What a reader gets there, on one line."""
        met = self.nodes[max(bisect_right(self._starts, start) - 1, 0) : bisect_left(self._starts, end)]
        return collapse("".join(self._said(each, start, end) for each in met))

    def text_of(self, node: Node) -> str:
        return self.text(node.inner_start, node.inner_end) if node.inner_start < node.inner_end else ""

    def filled(self, node: Node) -> list[Node]:
        """Its children, apart from white space."""
        return [each for each in node.children if each.name != TEXT or self.source[each.start : each.end].strip()]

    def meets_shortcode(self, start: int, end: int) -> bool:
        """What a shortcode holds is its plugin's data."""
        index = bisect_left(self._shortcodes, (end,)) - 1
        return index >= 0 and self._shortcodes[index][1] > start

    def is_unread(self, node: Node) -> bool:
        return any(each.name in _UNREAD or each.name == "iframe" for each in node.ancestors) or node.name in _UNREAD

    def _said(self, node: Node, start: int, end: int) -> str:
        if node.name != TEXT:
            return " " * (node.name in ("br", "p", "div", "li", "td", "th"))
        if node.parent and node.parent.name in ("script", "style"):
            return ""
        return html.unescape(self.source[max(node.start, start) : min(node.end, end)])

    def _build(self) -> None:
        tokens, opened = _Tokens(self.source).read(), [self.root]
        for token, following in zip(tokens, [*tokens[1:], None], strict=False):
            start, end = token.start, following.start if following else len(self.source)
            if token.closes:
                _close(opened, token.name, start, end)
                continue
            while token.name in _ENDED_BY.get(opened[-1].name, ()):
                _leave_open(opened.pop(), start)
            node = Node(token.name, opened[-1], start, end, end, end, token.attributes)
            opened[-1].children.append(node)
            self.nodes.append(node)
            opened += [node] * token.opens
            if len(opened) > _DEEPEST:
                message = f"Its markup nests more than {_DEEPEST} levels deep. Close its open tags in the editor."
                raise rejected("not_fixable", message)
        for node in opened[1:]:
            _leave_open(node, len(self.source))


def _close(opened: list[Node], name: str, start: int, end: int) -> None:
    """An end tag reaches no further than its block."""
    reach = list(takewhile(lambda each: name.startswith("wp:") or not each.is_block, reversed(opened)))
    if node := next((each for each in reach if each.name == name), None):
        while (inner := opened.pop()) is not node:
            _leave_open(inner, start)
        node.inner_end, node.end = start, end


def _leave_open(node: Node, end: int) -> None:
    node.inner_end, node.end, node.is_closed = end, end, False


def _shortcodes(source: str) -> list[tuple[int, int]]:
    """Their ranges in order, none within another."""
    ranges: list[tuple[int, int]] = []
    waiting: dict[str, list[int]] = {}
    for tag in _SHORTCODE.finditer(source):
        starts, start = waiting.setdefault(tag[2], []), tag.start()
        if not tag[1]:
            starts.append(start)
        elif starts and tag[2] not in _OPEN_SHORTCODES:
            start = starts.pop()
        while ranges and ranges[-1][1] > start:
            start = min(start, ranges.pop()[0])
        ranges.append((start, tag.end()))
    return ranges


@dataclass(slots=True)
class _Token:
    name: str
    start: int
    attributes: dict[str, Any] = field(default_factory=dict)
    opens: bool = False
    closes: bool = False


class _Tokens(HTMLParser):
    """Each token ends where the next one starts."""

    def __init__(self, source: str) -> None:
        super().__init__()
        self._source, self._tokens = source, list[_Token]()
        self._lines = [0, *accumulate(len(line) + 1 for line in source.split("\n"))]

    def read(self) -> list[_Token]:
        self.feed(self._source)
        self.close()
        return self._tokens

    def _add(self, name: str, attributes: dict[str, Any] | None = None, **kind: bool) -> None:
        line, column = self.getpos()
        self._tokens.append(_Token(name, self._lines[line - 1] + column, attributes or {}, **kind))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._add(tag.replace(":", "-"), dict(reversed(attrs)), opens=tag not in _VOID)

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._add(tag.replace(":", "-"), dict(reversed(attrs)))

    def handle_endtag(self, tag: str) -> None:
        self._add(tag.replace(":", "-"), closes=True)

    def handle_data(self, data: str) -> None:
        if all(each.name != TEXT for each in islice(reversed(self._tokens), 1)):
            self._add(TEXT)

    def handle_comment(self, data: str) -> None:
        try:
            if block := _DELIMITER.fullmatch(data):
                name, attributes = f"wp:{block[2].removeprefix('core/')}", json.loads(block[3] or "{}")
                self._add(name, attributes, opens=not (block[1] or block[4]), closes=bool(block[1]))
                return
        except ValueError:
            self._add("wp:damaged/block", opens=True)
            return
        self._add(COMMENT)

    def handle_decl(self, decl: str) -> None:
        self._add(COMMENT)

    handle_pi = unknown_decl = handle_decl  # type: ignore[assignment]
