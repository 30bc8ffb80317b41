"""The contrast of text with what lies behind it: its shape, the shapes beneath, or the slide."""

import itertools
from collections.abc import Iterator

from preflight.engines.ooxml.colours import Paint
from preflight.engines.ooxml.rules.base import once
from preflight.engines.ooxml.rules.contrast import STRICTEST, Weak, contrast_rules, weak_labels, weakest
from preflight.engines.ooxml.sight import is_seen
from preflight.engines.pptx.model import Behind, Deck, Paragraph, RunFormat, Shape
from preflight.engines.pptx.rules.base import adopt, repair, wording
from preflight.engines.pptx.sight import papers_of

_RECOLOUR = repair(
    "Darken the text or lighten what is behind it, on the master if the colour comes from there.",
    "Select the text and choose Home > Font Color, or Shape Format > Shape Fill. For links, choose Design > "
    "Variants > Colors > Customize Colors.",
    "Select the text and choose Format > Character > Font Effects > Font color.",
    "Select the text and choose Text color on the toolbar.",
)


def _weak_runs(shape: Shape, behind: Behind) -> Iterator[Weak[Shape]]:
    texts: dict[tuple[RunFormat, Paint | None], list[tuple[Paragraph, str]]] = {}
    for paragraph in shape.paragraphs:
        fill = paragraph.cell.fill if paragraph.cell else None
        for text, format_, _ in paragraph.runs:
            texts.setdefault((format_, fill), []).append((paragraph, text))
    for (format_, _), found in texts.items():
        papers = papers_of(found[0][0], format_, behind)
        paper, colours, ratio, doubt = weakest(format_.ink, papers)
        if ratio is not None and ratio >= STRICTEST:
            continue
        text = " ".join("".join(text for _, text in runs) for _, runs in itertools.groupby(found, lambda each: each[0]))
        if not any(map(str.isalnum, text)):
            continue
        if shape.table and shape.table.style_unknown:
            doubt = "The table's style is not in the file, and may change the colours."
        weak = Weak(shape, wording(shape), text, format_.size, format_.bold, colours, ratio, doubt)
        weak.ink, weak.paper, weak.seen = format_.ink, paper, is_seen(format_.ink, papers, format_.size)
        weak.subject = (*dict.fromkeys(paragraph for paragraph, _ in found), format_)
        yield weak


@once
def _weak_text(deck: Deck) -> list[Weak[Shape]]:
    """Text on a picture of the layout or master is reported once for each colour, since one look settles it."""
    found: list[Weak[Shape]] = []
    on_pictures: dict[tuple[object, str, bool], Weak[Shape]] = {}
    for shape in (*deck.written, *deck.inherited):
        behind = shape.behind
        for weak in _weak_runs(shape, behind) if behind else ():
            if behind and behind.picture_of is not None and weak.paper.rgb is None:
                first = on_pictures.setdefault((behind.picture_of, weak.colours, shape.slide.hidden), weak)
                if first is not weak:
                    first.occurrences += 1
                    first.others.append(shape)
                    first.size, first.bold = min((first.size, first.bold), (weak.size, weak.bold))
                    continue
                weak.doubt = "Its background is a picture of the layout or master, here and wherever that is used."
            found.append(weak)
    for graphic in deck.graphics:
        if graphic.place.behind:
            found += weak_labels(graphic, graphic.place.behind.paints)
    return found


def _has_text(deck: Deck) -> bool:
    return bool(deck.written or deck.inherited) or any(graphic.labels for graphic in deck.graphics)


RULES = tuple(adopt(each, _RECOLOUR) for each in contrast_rules(_weak_text, _has_text))
