"""Compares a fixed presentation with its source."""

import itertools
from collections.abc import Iterator

from preflight.engines.ooxml.package import Package
from preflight.engines.pptx.geometry import overlap, stroked
from preflight.engines.pptx.model import TITLES, Deck, Shape, Slide
from preflight.engines.pptx.reader import read_deck
from preflight.engines.pptx.sight import Stack, papers_of
from preflight.repair.contract import Comparison, Harm
from preflight.repair.office.harm_check import changed_rules, compare_packages, is_harmful_recolouring

_KEPT = "sldId pic graphicFrame grpSp cxnSp tr tc fld timing transition spTgt tblStyle"


def compare(source: bytes, comparison: Comparison) -> list[Harm]:
    return compare_packages(source, comparison, _KEPT, _compare_decks)


def _compare_decks(source: Package, fixed: Package, comparison: Comparison) -> Iterator[Harm]:
    before, after = read_deck(source), read_deck(fixed)
    if sorted(link.target for link in before.links) != sorted(link.target for link in after.links):
        yield Harm("its links differ", ("pptx.link-text",))
    reworded = bool({"link-name", "link-text"} & changed_rules(comparison))
    linked = {run.element for deck in (before, after) for link in deck.links for run in link.runs if reworded}

    def look(shape: Shape) -> tuple[object, ...]:
        coloured = not comparison.options.fix_contrast
        # A table whose style is not in the file has no known look.
        known = not (shape.table and shape.table.style_unknown)
        return (
            shape.id,
            shape.box and [round(edge, 1) for edge in shape.box],
            shape.fill,
            [(p.alignment, p.bulleted, p.cell and p.cell.fill) for p in shape.paragraphs],
            [
                (text, format_.size, known and format_.bold, coloured and format_.ink)
                for paragraph in shape.paragraphs
                for text, format_, element in paragraph.runs
                if element not in linked
            ],
        )

    for old, new in zip(before.slides, after.slides, strict=True):
        if comparison.options.fix_contrast and _is_badly_recoloured(before, old, new):
            yield Harm(f"a new colour on slide {old.number} may not suit what is behind it", ("pptx.contrast",))
        old_looks, new_looks = ({shape: repr(look(shape)) for shape in _seen(slide)} for slide in (old, new))
        if sorted(old_looks.values()) != sorted(new_looks.values()):
            yield Harm(f"slide {old.number} looks different", ("pptx.slide-title", "pptx.table-header"))
        elif [*old_looks.values()] != [*new_looks.values()] and _stacking(old_looks) != _stacking(new_looks):
            yield Harm(f"shapes on slide {old.number} cover each other differently", ("pptx.reading-order",))


def _is_badly_recoloured(deck: Deck, old: Slide, new: Slide) -> bool:
    """With the text of its layout and master, which each slide shows on a background of its own."""
    stack, copies = Stack(deck, old), {(shape.id, shape.text): shape for shape in new.shapes}
    pairs = [(shape, copies.get((shape.id, shape.text))) for shape in old.shapes]
    for shape, copy in (*zip(old.backdrop, new.backdrop, strict=False), *pairs):
        behind = stack.behind(shape, shape.box) if shape.text and shape.box else None
        if behind is None or copy is None:
            continue
        for paragraph, other in zip(shape.paragraphs, copy.paragraphs, strict=False):
            for (_, was, _), (_, now, _) in zip(paragraph.runs, other.runs, strict=False):
                if is_harmful_recolouring(was.ink, now.ink, papers_of(paragraph, was, behind), was.size):
                    return True
    return False


def _seen(slide: Slide) -> Iterator[Shape]:
    """Without titles that are empty or stand above the slide."""
    return (s for s in slide.shapes if s.placeholder not in TITLES or (s.text and s.box and s.box[3] > 0))


def _stacking(looks: dict[Shape, str]) -> set[tuple[str, str]]:
    outermost = [shape for shape in looks if shape.group is None]
    return {
        (looks[back], looks[front])
        for back, front in itertools.combinations(outermost, 2)
        if back.box and front.box and overlap(stroked(back, back.box), stroked(front, front.box))
    }
