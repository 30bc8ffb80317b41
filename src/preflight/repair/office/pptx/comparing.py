"""Compares a fixed presentation with its source."""

import itertools
from collections.abc import Iterator

from preflight.engines.ooxml.package import Package
from preflight.engines.pptx.geometry import overlap
from preflight.engines.pptx.model import TITLES, Shape, Slide
from preflight.engines.pptx.reader import read_deck
from preflight.repair.contract import Comparison, Harm
from preflight.repair.office.comparing import changed_rules, compare_packages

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
        old_looks, new_looks = ({shape: repr(look(shape)) for shape in _seen(slide)} for slide in (old, new))
        if sorted(old_looks.values()) != sorted(new_looks.values()):
            yield Harm(f"slide {old.number} looks different", ("pptx.slide-title", "pptx.table-header"))
        elif [*old_looks.values()] != [*new_looks.values()] and _stacking(old_looks) != _stacking(new_looks):
            yield Harm(f"shapes on slide {old.number} cover each other differently", ("pptx.reading-order",))


def _seen(slide: Slide) -> Iterator[Shape]:
    """Without titles that are empty or stand above the slide."""
    return (s for s in slide.shapes if s.placeholder not in TITLES or (s.text and s.box and s.box[3] > 0))


def _stacking(looks: dict[Shape, str]) -> set[tuple[str, str]]:
    outermost = [shape for shape in looks if shape.group is None]
    return {
        (looks[back], looks[front])
        for back, front in itertools.combinations(outermost, 2)
        if overlap(back.box, front.box)
    }
