"""Compares a fixed post with its source. It reads both with another parser than the fixer's."""

import re
from collections import Counter

import lxml.html

from preflight.repair.contract import Comparison, Harm
from preflight.repair.wordpress.post import Post

_DELIMITER = re.compile(r"<!--\s+(/?)wp:([a-z][\w/-]*)\s.*?-->", re.S)
_TURNED = ("paragraph", "heading", "list")
_ADDED_OR_TURNED = re.compile(r"p|br|ul|ol|li|span|td|th|thead|tbody|a|h[1-6]")
_TYPED_NUMBER = re.compile(r"\d{1,2}|[a-z]")


def compare(source: bytes, comparison: Comparison) -> list[Harm]:
    old, new = Post.of(source).content, Post.of(comparison.fixed).content
    before, after = (lxml.html.document_fromstring(f"<html><body>{each}</body></html>") for each in (old, new))
    numbers = len(after.findall(".//ol/li")) - len(before.findall(".//ol/li"))
    differences = {
        "its words are not the same": not _has_same_words(_words(before), _words(after), numbers),
        "a link, a picture or another element is lost": _elements(before) != _elements(after),
        "its blocks are not the same": _blocks(old) != _blocks(new),
    }
    lost, added = _links(before) - _links(after), _links(after) - _links(before)
    differences["a link leads elsewhere"] = bool(added or lost - _links(before, only_empty=True))
    return [Harm(message) for message, differs in differences.items() if differs]


def _words(page: lxml.html.HtmlElement) -> list[str]:
    """Those of links are a person's to change."""
    texts = page.xpath("//text()[not(ancestor::a)]")
    return re.findall(r"[^\W\d]|\d+", " ".join(texts))


def _has_same_words(before: list[str], after: list[str], numbers: int) -> bool:
    """Apart from the typed numbers that a list now gives."""
    at = 0
    for word in before:
        if after[at : at + 1] == [word]:
            at += 1
        elif _TYPED_NUMBER.fullmatch(word):
            numbers -= 1
        else:
            return False
    return at == len(after) and numbers == 0


def _elements(page: lxml.html.HtmlElement) -> list[tuple[str, str | None]]:
    return [(each.tag, each.get("src")) for each in page.xpath("//*") if not _ADDED_OR_TURNED.fullmatch(each.tag)]


def _links(page: lxml.html.HtmlElement, *, only_empty: bool = False) -> Counter[str]:
    links = page.xpath("//a[@href]")
    return Counter(each.get("href") for each in links if not (only_empty and each.text_content().strip()))


def _blocks(content: str) -> tuple[list[str], dict[str, int]]:
    """All that no fix turns into another, and how many of the others are left open."""
    kept, unclosed = [], Counter[str]()
    for each in _DELIMITER.finditer(content):
        if each[2] in _TURNED:
            unclosed[each[2]] += -1 if each[1] else 1
        else:
            kept.append(each[0])
    return kept, {name: count for name, count in unclosed.items() if count}
