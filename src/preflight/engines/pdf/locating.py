"""Gives a fault its place on the page, and an identity that does not depend on that place."""

import re
from collections import Counter
from typing import cast

from preflight.engines.common.wording import excerpt
from preflight.engines.contract import Box, Location
from preflight.engines.pdf.fonts.font import Font
from preflight.engines.pdf.geometry import NOWHERE, intersection, union
from preflight.engines.pdf.joining import join_runs
from preflight.engines.pdf.layout.lines import letters_of
from preflight.engines.pdf.model import Annotation, Document, Element, Graphic, Page, Run, view
from preflight.engines.pdf.rules.base import Fault, Subject

MAX_PATH_STEPS = 12
_MAX_PIECES = 2000
_NEAR, _NEAR_POINTS, _NEAR_LETTERS = 20, 150, 40
_ORIGIN = re.compile(r"^[a-z][a-z0-9+.-]*://[^/?#]*", re.I)


def locate(document: Document, fault: Fault) -> tuple[Location, str]:
    subject = fault.subject
    page, box, element, text, identity, name = None, None, None, "", "document", fault.name
    if isinstance(subject, Element):
        element, text = subject, document.structure.text_of(subject)
        page, box, graphics = _extent(document, subject)
        identity = f"{subject.role}|{_letters(text) or _drawing(graphics)}"
    elif isinstance(subject, Annotation):
        page, box, element, text = subject.page, subject.box, subject.element, subject.covered_text
        identity = _annotation_identity(subject, text)
        if subject.subtype == "Widget":
            name = name or subject.form_field.text("/T")
    elif isinstance(subject, Page):
        page, box, identity = subject, fault.box or (0, 0, subject.width, subject.height), "page"
    elif isinstance(subject, Font):
        identity, name = f"font|{subject.name}", subject.name
        if run := next(iter(subject.shown.values()), None):
            page, box, text = run.page, run.box, run.text
            element = run.mark.piece.element if run.mark.piece else None
    elif subject:
        first = subject[0]
        page, element = first.page, first.mark.piece.element if first.mark.piece else None
        box = union(item.box for item in subject if item.page is page)
        if isinstance(first, Run):
            text = join_runs(cast("list[Run]", subject))
            identity = _letters(text)
        else:
            identity = _drawing(cast("list[Graphic]", subject))
    location = Location(
        page_number=page.number if page else None,
        bbox=_on_page(box, page) if page and box else None,
        structure_path=structure_path(document, element) if element else None,
        excerpt=excerpt(text) or None,
        name=excerpt(name) or None if name else None,
    )
    return location, f"{fault.kind}|{identity if fault.identity is None else fault.identity}"


def anchors_of(document: Document, fault: Fault) -> tuple[str, ...]:
    """An element's words outlast a change of its tag."""
    if not isinstance(fault.subject, Element) or fault.identity is not None:
        return ()
    letters = _letters(document.structure.text_of(fault.subject))
    return (f"{fault.kind}|any tag|{letters}",) if letters else ()


def address_of(subject: Subject) -> str | None:
    """An object's reference, as in "12 0 R". Content has that of its page, and its id there if it is tagged."""
    if not isinstance(subject, list):
        return subject.node.reference if subject else None
    if not subject:
        return None
    page, piece = subject[0].page.node.reference, subject[0].mark.piece
    return f"{page} MCID {piece.mcid}" if piece and piece.mcid >= 0 else page


def surroundings_of(document: Document, subject: Subject, location: Location) -> str | None:
    """The words just before and after something that has none of its own, such as a picture or a page."""
    if location.excerpt or subject is None or isinstance(subject, Font) or not location.page_number:
        return None
    if isinstance(subject, Element):
        pieces = document.structure.pieces
        before = [
            run for piece in pieces[max(subject.first_piece - _NEAR, 0) : subject.first_piece] for run in piece.runs
        ]
        after = [run for piece in pieces[subject.end_piece : subject.end_piece + _NEAR] for run in piece.runs]
    else:
        page = document.pages[location.page_number - 1]
        top = location.bbox[1] if location.bbox else 0
        before, after = page.runs_between(top - _NEAR_POINTS, top), page.runs_between(top, top + _NEAR_POINTS)
    # Without digits, since figures and pages are numbered anew when one is added.
    lead, trail = (letters_of(join_runs(runs)) for runs in (before[-_NEAR:], after[:_NEAR]))
    return "\n".join(filter(None, (lead[-_NEAR_LETTERS:], trail[:_NEAR_LETTERS]))) or None


def _letters(text: str) -> str:
    """Spaces come and go when lines break elsewhere."""
    return "".join(text.split())[:100]


def _drawing(graphics: list[Graphic]) -> str:
    """Pixel counts survive recompression, which a digest would not."""
    for graphic in graphics:
        if graphic.image:
            return f"image {graphic.image.integer('/Width')}x{graphic.image.integer('/Height')}"
    return "drawing" if graphics else ""


def _annotation_identity(annotation: Annotation, text: str) -> str:
    if annotation.subtype == "Widget":
        return f"Widget|{annotation.form_field.text('/T') or ''}"
    address = annotation.node.node("/A").text("/URI")
    # The text under a link without an address may hold a page number.
    return f"{annotation.subtype}|" + (_ORIGIN.sub("", address) if address else re.sub(r"[\W\d]+", "", text)[:100])


def _on_page(box: Box, page: Page) -> Box | None:
    left, top, right, bottom = shown = intersection(box, (0, 0, page.width, page.height))
    return None if shown == NOWHERE else (round(left, 1), round(top, 1), round(right, 1), round(bottom, 1))


@view
def _pages_by_reference(document: Document) -> dict[str | None, Page]:
    return {page.node.reference: page for page in document.pages}


@view
def _annotations_by_element(document: Document) -> dict[Element | None, Annotation]:
    return {annotation.element: annotation for annotation in reversed(document.annotations())}


def _extent(document: Document, element: Element) -> tuple[Page | None, Box | None, list[Graphic]]:
    """Its first page, what it covers there, and its graphics there."""
    page, boxes, graphics = None, [], []
    for piece in document.structure.pieces[
        element.first_piece : min(element.end_piece, element.first_piece + _MAX_PIECES)
    ]:
        items: list[Run | Graphic] = [*piece.runs, *piece.graphics]
        if items:
            page = page or items[0].page
            if items[0].page is not page:
                break
            boxes += [item.box for item in items if item.box != NOWHERE]
            graphics += piece.graphics
    if page is None and (annotation := _annotations_by_element(document).get(element)):
        return annotation.page, annotation.box, []
    return page or _pages_by_reference(document).get(element.page_reference), union(boxes) if boxes else None, graphics


def structure_path(document: Document, element: Element) -> str:
    """As in Document/Sect[2]/P[3]. Standard roles only: a custom tag's name is the source's text."""
    steps: list[str] = []
    current: Element | None = element
    while current and len(steps) < MAX_PATH_STEPS:
        if not current.ordinal:
            seen: Counter[str] = Counter()
            for sibling in current.parent.children if current.parent else document.structure.top:
                seen[sibling.role] += 1
                sibling.ordinal = seen[sibling.role]
        steps.append((current.role or "Custom") + (f"[{current.ordinal}]" if current.ordinal > 1 else ""))
        current = current.parent
    return ("…/" if current else "") + "/".join(reversed(steps))
