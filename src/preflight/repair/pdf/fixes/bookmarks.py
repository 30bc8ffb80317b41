"""Bookmarks made from the headings. In a packet, each document has one, with its headings below it."""

from bisect import bisect_right
from collections import defaultdict

import pikepdf

from preflight.engines.common.wording import excerpt
from preflight.engines.pdf.model import Document, Page, Run
from preflight.engines.pdf.rules import common, navigation
from preflight.engines.pdf.rules.annotations_ua2 import destination
from preflight.repair.pdf.fixes.headings import DEEPEST, depth_of, headings_of
from preflight.repair.pdf.job import PdfRepair
from preflight.repair.pdf.spoken import as_read, words_of

_Heading = tuple[str, int, Run]  # with its level and its first run


def bookmarks(job: PdfRepair) -> None:
    """Joining documents often keeps the bookmarks of the first alone. The later ones then get theirs."""
    starts = [part.pages[0] for part in job.parts if not part.continues]
    if len(starts) > 1:
        last = _last_marked_page(job.document)
        items = [item for start, item in _documents(job, starts) if start > last]
    else:
        items = _nested(job, _headings(job.document)) if job.faults(navigation.has_bookmarks) else []
    count, has_own = _count(items), bool(common.bookmarks(job.document))
    if count > 1 or (count and has_own):
        _append(job.pdf, items, has_own)
        job.journal.changed("pdf.bookmarks", "certain", "Made bookmarks from the headings.", count=count)


def _count(items: list[pikepdf.OutlineItem]) -> int:
    return sum(1 + _count(item.children) for item in items)


def _headings(document: Document) -> list[_Heading]:
    found = []
    for heading in headings_of(document):
        text = words_of(heading.actual_text or heading.alt or as_read([*document.structure.runs_of(heading)])[:200])
        if text and (run := document.structure.first_run(heading)):
            found.append((text, min(heading.heading_level or depth_of(heading), DEEPEST), run))
    return found


def _item(job: PdfRepair, text: str, page: Page, top: float) -> pikepdf.OutlineItem:
    x, y = pikepdf.Matrix(*page.matrix).inverse().transform((0.0, max(top, 0.0)))
    return pikepdf.OutlineItem(text, pikepdf.Array([job.native(page.node), pikepdf.Name.XYZ, round(x), round(y), None]))


def _nested(job: PdfRepair, headings: list[_Heading]) -> list[pikepdf.OutlineItem]:
    top: list[pikepdf.OutlineItem] = []
    above: list[tuple[int, pikepdf.OutlineItem]] = []
    for text, level, run in headings:
        item = _item(job, text, run.page, run.top - run.size / 2)
        while above and above[-1][0] >= level:
            above.pop()
        (above[-1][1].children if above else top).append(item)
        item.is_closed = bool(above)
        above.append((level, item))
    return top


def _documents(job: PdfRepair, starts: list[int]) -> list[tuple[int, pikepdf.OutlineItem]]:
    """Each is named by the heading that it starts with, or else by its page and its first words."""
    document, found = job.document, []
    own: dict[int, list[_Heading]] = defaultdict(list)
    for heading in _headings(document):
        own[starts[bisect_right(starts, heading[2].page.number) - 1]].append(heading)
    for start in starts:
        page, headings = document.pages[start - 1], own[start]
        if headings and headings[0][2].page is page and _is_legible(headings[0][0]):
            title, headings = headings[0][0], headings[1:]
        else:
            read = [run for run in page.runs if run.mark.piece and not (run.mark.artifact or run.unseen)]
            words = excerpt(words_of(as_read(read[:20])), 60)
            title = f"Page {start}: {words}" if _is_legible(words) else f"Page {start}"
        item = _item(job, title, page, 0)
        item.children, item.is_closed = _nested(job, headings), True
        found.append((start, item))
    return found


def _is_legible(text: str) -> bool:
    """A copier may have read a seal as letters."""
    return sum(map(str.isalnum, text)) > 0.7 * len(text.replace(" ", ""))


def _last_marked_page(document: Document) -> int:
    """Where a bookmark leads somewhere that cannot be told, the packet is taken to have all that it needs."""
    numbers, last = {page.node.reference: page.number for page in document.pages}, 0
    for bookmark in common.bookmarks(document):
        action = bookmark.node("/A")
        target = next(iter(destination(document, action or bookmark, "/D" if action else "/Dest")), None)
        if target is not None or action:
            last = max(last, numbers.get(target, len(numbers)) if type(target) is str else len(numbers))
    return last


def _append(pdf: pikepdf.Pdf, items: list[pikepdf.OutlineItem], has_own: bool) -> None:
    """pikepdf would write the file's own anew, so the new ones are made alone and then chained to them."""
    own = pdf.Root.get("/Outlines")
    if own is not None:
        del pdf.Root["/Outlines"]
    with pdf.open_outline() as outline:
        outline.root.extend(items)
    if not has_own or own is None:
        return
    new, pdf.Root.Outlines = pdf.Root.Outlines, own if own.is_indirect else pdf.make_indirect(own)
    root, last, seen = pdf.Root.Outlines, own.First, set[tuple[int, int]]()
    while isinstance(last.get("/Next"), pikepdf.Dictionary) and last.objgen not in seen:
        seen.add(last.objgen)
        last = last.Next
    last.Next, new.First.Prev, root.Last = new.First, last, new.Last
    for item in items:
        assert item.obj is not None
        item.obj.Parent = root
    root.Count = abs(count if isinstance(count := root.get("/Count"), int) else len(seen) + 1) + len(items)
