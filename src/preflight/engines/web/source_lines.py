"""Finds the line of a file on which an element's start tag stands."""

import codecs
import html
import re
from collections import defaultdict

from preflight.engines.web.devtools import Json

_TOKEN = re.compile(
    r"""<!--(?:-?>|.*?(?:--!?>|\Z))|<([a-zA-Z][^\s/>]*+)((?:[^>=]++|=\s*+(?:"[^"]*+"|'[^']*+')?+)*+)>?""", re.S
)
_ATTRIBUTE = re.compile(r"""([^\s/=]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S*)))?""")
_ENDS = {
    name: re.compile(f"</{name}", re.I)
    for name in ("script", "style", "textarea", "title", "noscript", "template", "iframe", "xmp")
}


def _attributes(text: str) -> dict[str, str]:
    pairs = reversed(_ATTRIBUTE.findall(text))  # the first of two with one name counts
    return {name.lower(): html.unescape("".join(values)) for name, *values in pairs}


def _decode(data: bytes, charset: str) -> str:
    try:
        codecs.lookup(charset)
    except LookupError:
        charset = "utf-8"
    return data.decode(charset, "replace").replace("\r\n", "\n").replace("\r", "\n")


class SourceLines:
    def __init__(self, data: bytes, charset: str) -> None:
        self._tags: dict[str, list[tuple[int, str]]] = defaultdict(list)
        self._twins: dict[str, dict[frozenset[tuple[str, str]], list[int]]] = {}
        text = _decode(data, charset)
        position = counted = 0
        line = 1
        while token := _TOKEN.search(text, position):
            position = token.end()
            if not token[1]:
                continue
            name = token[1].lower()
            line += text.count("\n", counted, token.start())
            counted = token.start()
            self._tags[name].append((line, token[2]))
            if name in _ENDS and "shadowrootmode" not in token[2] and (end := _ENDS[name].search(text, position)):
                position = end.end()

    def line_of(self, source: Json) -> int | None:
        """None for an element that a script made, or that cannot be told from its like."""
        tags = self._tags.get(source["tag"], [])
        twins = self._twins_of(source["tag"])
        wanted = frozenset(source["attributes"].items())
        same = twins.get(wanted, [])
        if len(same) == source["twins"] or (same and source["twin"] < len(same)):
            return same[source["twin"]]
        # A script has changed its attributes.
        if len(tags) == source["peers"] and source["peer"] >= 0:
            return tags[source["peer"]][0]
        if own_id := source["attributes"].get("id"):
            return next((lines[0] for attributes, lines in twins.items() if ("id", own_id) in attributes), None)
        return None

    def _twins_of(self, tag: str) -> dict[frozenset[tuple[str, str]], list[int]]:
        if tag not in self._twins:
            self._twins[tag] = defaultdict(list)
            for line, text in self._tags.get(tag, []):
                self._twins[tag][frozenset(_attributes(text).items())].append(line)
        return self._twins[tag]
