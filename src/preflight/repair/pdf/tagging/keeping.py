"""Carries what authors wrote in the old tags over to the new ones."""

from collections import Counter
from itertools import groupby

from preflight.engines.pdf.geometry import NOWHERE, union
from preflight.engines.pdf.layout.analysis.parts import Kid, Picture, Region
from preflight.engines.pdf.model import Annotation, Document, Element, Page, Run

# A tag with more text than this is no figure or phrase, and its alternative would hide the text.
_MAX_CHARACTERS = 400


def described_pictures(document: Document) -> dict[Page, list[Picture]]:
    """The figures and formulas that have alt text, each with the content that it had."""
    found: dict[Page, list[Picture]] = {}
    structure = document.structure
    for element in structure.elements:
        if not element.replaced or (element.parent and element.parent.replaced):
            continue
        runs = [run for run in structure.runs_of(element) if not run.unseen]
        graphics = [each for piece in structure.pieces_of(element) for each in piece.graphics if each.box != NOWHERE]
        if runs and element.role not in ("Figure", "Formula"):
            continue
        if sum(len(run.text) for run in runs) > _MAX_CHARACTERS:
            runs = []
        if (graphics or runs) and (alt := element.alt or element.actual_text):
            page = graphics[0].page if graphics else runs[0].page
            runs, graphics = [each for each in runs if each.page is page], [g for g in graphics if g.page is page]
            box = union([each.box for each in runs] + [each.box for each in graphics])
            role = "Formula" if element.role == "Formula" else "Figure"
            found.setdefault(page, []).append(Picture(page, box, -1, graphics, runs, role=role, alt=alt))
    return found


def keep_descriptions(root: Region) -> None:
    """Those of links, and those that stand for a word or phrase."""
    regions = [each for each in root.walk() if isinstance(each, Region) and each.alt is None]
    parts = Counter(element for region in regions for element, _ in groupby(region.kids, _describing))
    for region in regions:
        link = next((kid for kid in region.kids if isinstance(kid, Annotation)), None)
        if link and link.element and link.element.alt:
            region.alt = link.element.alt
            continue
        kids: list[Kid] = []
        for element, group in groupby(region.kids, _describing):
            own = list(group)
            length = sum(len(kid.text) for kid in own if isinstance(kid, Run))
            # Where the phrase is now in parts, its description would be read beside the other parts.
            if element and parts[element] == 1 and length < _MAX_CHARACTERS:
                own = [Region("Span", own, alt=element.alt, actual_text=element.actual_text)]
            kids += own
        region.kids = kids


def _describing(kid: Kid) -> Element | None:
    element = kid.mark.piece.element if isinstance(kid, Run) and kid.mark.piece else None
    return element if element and element.role == "Span" and (element.alt or element.actual_text) else None
