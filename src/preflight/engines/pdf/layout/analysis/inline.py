"""Puts links into the regions that hold their text, and marks passages in another language."""

from collections import defaultdict
from itertools import groupby

from preflight.engines.common.language import detect_language, differing_language
from preflight.engines.contract import Box
from preflight.engines.pdf.cutting import cut_at_position
from preflight.engines.pdf.geometry import transform
from preflight.engines.pdf.joining import join_runs
from preflight.engines.pdf.layout.analysis.parts import Kid, Region
from preflight.engines.pdf.model import Annotation, Page, Run

_MIN_PASSAGE_LETTERS = 50
_NO_INLINE = ("Figure", "Formula")


def _holders(regions: list[Region]) -> list[Region]:
    found = (kid for region in regions for kid in region.walk() if isinstance(kid, Region))
    return [each for each in found if each.role not in _NO_INLINE and any(isinstance(kid, Run) for kid in each.kids)]


def _boxes(link: Annotation) -> list[Box]:
    """A link over several lines may give a box for each."""
    points = link.node.numbers("/QuadPoints")
    quads = [points[start : start + 8] for start in range(0, len(points) - 7, 8)]
    boxes = [transform((min(q[::2]), min(q[1::2]), max(q[::2]), max(q[1::2])), link.page.matrix) for q in quads]
    return boxes if len(boxes) > 1 else [link.box]


def add_links(regions: list[Region], links: list[Annotation]) -> None:
    """Those that cover no text are left out."""
    bands: dict[tuple[Page, int], list[tuple[Box, Annotation]]] = defaultdict(list)
    for link in links:
        for box in _boxes(link):
            for band in range(int(max(box[1], 0) // 20), int(min(box[3], link.page.height, 20_000) // 20) + 1):
                bands[link.page, band].append((box, link))
    placed: set[Annotation] = set()
    for holder in _holders(regions) if links else ():
        parts: list[tuple[Kid, Annotation | None]] = []
        for kid in holder.kids:
            if isinstance(kid, Run) and kid.upright:
                middle = kid.baseline - 0.3 * kid.size
                level = [
                    each for each in bands.get((kid.page, int(middle // 20)), ()) if each[0][1] < middle < each[0][3]
                ]
                parts += _under_links(kid, level)
            else:
                parts.append((kid, None))
        holder.kids = []
        for link, group in groupby(parts, lambda part: part[1]):
            kids = [kid for kid, _ in group]
            if link and link not in placed and any(isinstance(kid, Run) and kid.text.strip() for kid in kids):
                placed.add(link)
                kids = [Region("Link", [*kids, link])]
            holder.kids += kids


def _under_links(run: Run, links: list[tuple[Box, Annotation]]) -> list[tuple[Kid, Annotation | None]]:
    parts = [run]
    for x in sorted(x for box, _ in links for x in box[::2] if run.left + 2 < x < run.right - 2):
        parts[-1:] = cut_at_position(parts[-1], x)
    return [
        (part, next((link for box, link in links if box[0] <= (part.left + part.right) / 2 <= box[2]), None))
        for part in parts
    ]


def add_languages(regions: list[Region], declared: str | None) -> None:
    passages = [
        (holder, join_runs([kid for kid in holder.kids if isinstance(kid, Run)])) for holder in _holders(regions)
    ]
    passages = [
        (holder, text) for holder, text in passages if len(text) > _MIN_PASSAGE_LETTERS and holder.role != "Code"
    ]
    found = [detect_language(text, min_letters=_MIN_PASSAGE_LETTERS) for _, text in passages]
    amounts: dict[str, int] = defaultdict(int)
    for language, (_, text) in zip(found, passages, strict=True):
        amounts[language or ""] += len(text) * bool(language)
    main = declared or max(amounts, key=amounts.__getitem__, default="")
    for language, (holder, text) in zip(found, passages, strict=True):
        if language and main and not main.startswith(language):
            holder.language = differing_language(main, text, min_letters=_MIN_PASSAGE_LETTERS)
