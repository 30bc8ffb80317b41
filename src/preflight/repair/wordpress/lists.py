"""Lines that begin with a typed bullet or number."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from preflight.repair.wordpress.job import PostRepair
from preflight.repair.wordpress.markup import Markup, names
from preflight.repair.wordpress.passages import Line, Paragraph, marker_of
from preflight.repair.wordpress.splices import delimiter

# A paragraph's settings that a list has too.
_SHARED = names("className textColor backgroundColor gradient fontSize fontFamily style")


@dataclass(frozen=True, slots=True)
class _Item:
    paragraph: Paragraph
    line: Line
    marker: re.Match[str]

    @property
    def number(self) -> int | None:
        typed = self.marker[2]
        return None if not typed else int(typed) if typed.isdecimal() else ord(typed) - ord("a") + 1

    @property
    def style(self) -> str:
        return self.marker[1] or ("1" if self.marker[2].isdecimal() else "a")

    @property
    def is_first(self) -> bool:
        return self.line is self.paragraph.passage.lines[0]

    @property
    def is_last(self) -> bool:
        return self.line is self.paragraph.passage.lines[-1]


def make_lists(job: PostRepair) -> None:
    markup = job.markup
    for items in _runs(markup, job.paragraphs):
        if len(items) < 2 or not _is_whole(markup, items):
            continue
        before = "\n".join(f"Text: {markup.text(each.line.start, each.line.end)}" for each in items)
        said = [f"Item {at}: {markup.text(each.marker.end(), each.line.end)}" for at, each in enumerate(items, 1)]
        after = "\n".join([f"{'Numbered list' if items[0].number else 'List'} of {len(items)} items", *said])
        why = "These lines are typed like a list, but a screen reader does not say that they are one, or how long."
        if job.agrees("web.fake-list", why, before, after):
            _write(job, items)
            job.changed("web.fake-list", "Made typed lines a list.", before, after)


def _runs(markup: Markup, paragraphs: list[Paragraph]) -> Iterator[list[_Item]]:
    run: list[_Item] = []
    for paragraph in filter(_may_be_list, paragraphs):
        for line in paragraph.passage.lines:
            item = _Item(paragraph, line, marker) if (marker := marker_of(markup, line)) else None
            if not (run and item and _follows(markup, run[-1], item)):
                yield run
                run = []
            run += [item] if item and item.number != 0 else []
    yield run


def _may_be_list(paragraph: Paragraph) -> bool:
    """An id would be lost or doubled."""
    has_id = paragraph.element is not None and "id" in paragraph.element.attributes
    return not has_id and (paragraph.block is None or _SHARED.issuperset(paragraph.block.attributes))


def _follows(markup: Markup, last: _Item, item: _Item) -> bool:
    one, other = last.paragraph, item.paragraph
    is_beside = one is other or not markup.source[one.end : other.start].strip()
    is_next = (item.style, item.number) == (last.style, last.number and last.number + 1)
    return is_beside and is_next and _opening(markup, one) == _opening(markup, other)


def _is_whole(markup: Markup, items: list[_Item]) -> bool:
    """Further marks in its paragraphs belong to lists within it, or to items that take several lines."""
    first, last = items[0], items[-1]
    around = [each for each in first.paragraph.passage.lines if each.start < first.line.start]
    around += [each for each in last.paragraph.passage.lines if each.start > last.line.start]
    marks = (re.match(r"[^\w\s]\s|\w{1,2}[.)]\s", markup.text(each.start, each.end)) for each in around)
    return not any(marks)


def _opening(markup: Markup, paragraph: Paragraph) -> str:
    return markup.source[paragraph.start : paragraph.element.inner_start] if paragraph.element else ""


def _closing(markup: Markup, paragraph: Paragraph) -> str:
    return markup.source[paragraph.element.inner_end : paragraph.end] if paragraph.element else ""


def _write(job: PostRepair, items: list[_Item]) -> None:
    """Its items are no blocks of their own. Every WordPress reads that form, and only those from 6.1 on the other."""
    markup, first, last = job.markup, items[0], items[-1]
    element, block = first.paragraph.element, first.paragraph.block
    own: dict[str, object] = {"type": "a"} if first.style == "a" else {}
    own |= {"start": first.number} if first.number not in (None, 1) else {}
    tag, kept = (
        "ol" if first.number else "ul",
        markup.source[element.start + 2 : element.inner_start] if element else ">",
    )
    opening = f"<{tag}" + "".join(f' {name}="{value}"' for name, value in own.items()) + f"{kept}<li>"
    closing = f"</li></{tag}>"
    if block:
        settings = ({"ordered": True} if first.number else {}) | own | block.attributes
        opening, closing = f"{delimiter('list', settings)}\n{opening}", f"{closing}\n<!-- /wp:list -->"
    start, end = first.paragraph.start, last.paragraph.end
    if not first.is_first:
        start = max(each.end for each in first.paragraph.passage.lines if each.start < first.line.start)
        opening = f"{_closing(markup, first.paragraph)}\n\n{opening}"
    if not last.is_last:
        end = min(each.start for each in last.paragraph.passage.lines if each.start > last.line.start)
        closing = f"{closing}\n\n{_opening(markup, last.paragraph)}"
    job.splices.replace(start, first.marker.end(), opening)
    for one, other in pairwise(items):
        job.splices.replace(one.line.end, other.marker.end(), "</li><li>" if block else "</li>\n<li>")
    job.splices.replace(last.line.end, end, closing)
