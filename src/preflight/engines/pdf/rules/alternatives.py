"""Alternative text for figures and formulas."""

import re
from collections.abc import Iterator

from preflight.engines.common.wording import (
    is_exporter_code,
    is_file_name,
    is_machine_written,
    is_placeholder_alternative,
    is_raw_url,
)
from preflight.engines.pdf.model import Document, Element
from preflight.engines.pdf.rules.base import Fault, cite, fix, has_role, rule

_DESCRIBE = fix(
    "Describe what the figure tells the reader, or mark it as decorative.",
    'choose Prepare for accessibility > Add alternate text, and write the text or tick "Decorative figure".',
    'right-click the picture, choose View Alt Text, and describe it or tick "Mark as decorative"; then export again.',
)
# The names that Office gives to shapes, which some exporters write as the alternative.
_SHAPE_NAME = re.compile(
    r"(?:chart|group|diagram|canvas|rectangle|oval|text ?box|freeform|autoshape|(?:straight |arrow )*connector) ?\d+",
    re.I,
)


def _only_groups(document: Document, figure: Element) -> bool:
    """As the tag of HTML's figure element does: its pictures have tags of their own, and its caption is text."""
    structure = document.structure
    inner = [member for member in figure.members if member.role == "Figure"]
    shown = {piece for member in inner for piece in structure.pieces_of(member)}
    own = [piece for piece in structure.pieces_of(figure) if piece not in shown]
    if any(piece.graphics and not piece.element.replaced for piece in own):
        return False
    # A symbol of an icon font is a picture, though it is drawn as text.
    return bool(inner) or sum(map(str.isalpha, structure.text_of(figure))) > 20


@rule(
    "figure-alt",
    "Figure has no alt text",
    "critical",
    cite("1.1.1", "7.3", "8.2.5.28.2", "13-004"),
    _DESCRIBE,
    applies=has_role("Figure"),
    needs_tags=True,
)
def figure_alt(document: Document) -> Iterator[Fault]:
    """A Figure has Alt, or ActualText where it shows only text."""
    for figure in document.with_role("Figure"):
        if figure.alt or figure.actual_text is not None:
            continue
        cites = {} if figure.alt is None else {"pdfua2": ""}
        if figure.parent and figure.parent.replaced:
            message = "The figure has no alt text of its own, though a tag around it does."
            yield Fault(message, figure, cites=cites | {"wcag": ""}, severity="minor")
        elif _only_groups(document, figure):
            message = "The figure has no alt text, though it holds only text or other figures."
            yield Fault(message, figure, cites=cites | {"wcag": ""}, severity="minor")
        else:
            state = "has no alt text" if figure.alt is None else "has empty alt text"
            yield Fault(f"The figure {state}.", figure, cites=cites)


@rule(
    "formula-alt",
    "Formula has no alt text",
    "critical",
    cite("1.1.1", "7.7", "", "17-002"),
    fix(
        "Write the formula out as it is spoken.",
        "in the Tags panel, open the Formula tag's Properties and fill in Alternate Text.",
        "give the equation a description, and export again.",
    ),
    applies=has_role("Formula"),
    needs_tags=True,
)
def formula_alt(document: Document) -> Iterator[Fault]:
    """A Formula has Alt or ActualText. MathML serves readers too, though PDF/UA-1 does not know it."""
    for formula in document.with_role("Formula"):
        if not formula.alt and formula.actual_text is None:
            has_mathml = "/AF" in formula.node or any(inner.role == "MathML" for inner in formula.members)
            yield Fault("The formula has no alt text.", formula, cites={"wcag": ""} if has_mathml else None)


@rule(
    "alt-quality",
    "Alt text does not describe the figure",
    "major",
    cite("1.1.1", "7.3", "", "01-006"),
    _DESCRIBE,
    applies=has_role("Figure", "Formula"),
    needs_tags=True,
    assisted=True,
)
def alt_quality(document: Document) -> Iterator[Fault]:
    """Finds file names, placeholders and unchecked machine-written descriptions."""
    for element in document.with_role("Figure", "Formula"):
        text = element.alt
        if not text:
            continue
        if is_file_name(text[:500]) or is_raw_url(text):
            problem = "is a file name or an address"
        elif is_placeholder_alternative(text) or _SHAPE_NAME.fullmatch(text.strip()[:200]):
            problem = "is a placeholder"
        elif is_exporter_code(text):
            problem = "is a code that the exporter made up"
        elif not text.strip("\0 \t\r\n\xa0.-_*\"'"):
            problem = "has no words"
        elif is_machine_written(text):
            problem = "was written by software, and still carries its notice"
        else:
            continue
        yield Fault(f"The alt text {problem}.", element, name=text)
