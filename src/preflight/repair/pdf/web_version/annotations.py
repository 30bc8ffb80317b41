"""What links, fields and comments come to on a page that is only read."""

import re
from urllib.parse import quote, unquote

from preflight.engines.common.wording import collapse
from preflight.engines.pdf.geometry import grown
from preflight.engines.pdf.joining import join_runs
from preflight.engines.pdf.model import Annotation, Document, view
from preflight.engines.pdf.objects import as_text
from preflight.engines.pdf.rules.annotations_ua2 import destination
from preflight.repair.pdf.fixes.descriptions import is_overlaid
from preflight.repair.pdf.markup.elements import Element, add, add_text, element
from preflight.repair.pdf.web_version.pictures import Pictures
from preflight.repair.pdf.web_version.seen import covers_text, told

_ORDINARY = re.compile(r"https?://[^/\s]|mailto:|tel:", re.I)
_PASSWORD, _RADIO, _PUSH_BUTTON = 1 << 13, 1 << 15, 1 << 16
_FLAT = 8  # of 255


def safe_address(address: str) -> str | None:
    address = address.strip("\0 \t\r\n")
    address = f"https://{address}" if address.lower().startswith("www.") else address
    return quote(address, safe="%/:?#[]@!$&'()*+,;=", errors="replace") if _ORDINARY.match(address) else None


@view
def _page_numbers(document: Document) -> dict[str | None, int]:
    return {page.node.reference: page.number for page in document.pages}


def target_of(document: Document, link: Annotation) -> str | None:
    """The address of a link whose words are blacked out would often say them."""
    action = link.node.node("/A")
    if covers_text(link.page, link.box):
        return None
    if action.name("/S") == "URI":
        address = safe_address(action.text("/URI") or "")
        return address if address and told(document, unquote(address)) else None
    if action and action.name("/S") != "GoTo":
        return None
    first = next(iter(destination(document, action or link.node, "/D" if action else "/Dest")), None)
    if type(first) is str and (tag := document.structure.by_reference.get(first)):
        run = document.structure.first_run(tag)
        first = run.page.node.reference if run else tag.page_reference
    number = first + 1 if type(first) is int else _page_numbers(document).get(first) if type(first) is str else None
    return f"#page-{number}" if number and 0 < number <= len(document.pages) else None


def field_of(document: Document, widget: Annotation, label: str, pictures: Pictures) -> Element:
    """Its label is there for a screen reader. A sighted reader has the words around it."""
    field = widget.form_field
    kind, flags = field.holder_of("/FT").name("/FT"), field.holder_of("/Ff").integer("/Ff")
    made = element("span", class_="field")
    if kind == "Btn" and flags & _PUSH_BUTTON:
        add(made, "span", f"{label} ", class_="aloud")
        add(made, "span", "(a button in the PDF)", class_="aloud", lang="en")
        made.set("class", "button")
        return made
    add(made, "span", f"{label}: " * bool(label), class_="aloud")
    if kind == "Btn":
        state = widget.node.name("/AS") or field.holder_of("/V").name("/V")
        is_on = state not in (None, "Off") and _shows_value(widget, pictures)
        add(made, "span", ("○◉" if flags & _RADIO else "☐☒")[is_on], aria_hidden="true")
        add(made, "span", "ticked" if is_on else "not ticked", class_="aloud", lang="en")
        made.set("class", "tick")
    elif not flags & _PASSWORD and (value := told(document, _value(widget))) and _shows_value(widget, pictures):
        add_text(made, value)
    else:
        is_signed = kind == "Sig" and field.holder_of("/V").node("/V")
        add(made, "span", "signed" if is_signed else "blank", class_=None if is_signed else "aloud", lang="en")
    return made


def _value(widget: Annotation) -> str:
    """As it is drawn, which may be formatted, or may be nothing. A viewer draws one that has no appearance."""
    field = widget.form_field
    stored = collapse(" ".join(filter(None, map(as_text, field.holder_of("/V").values("/V")))))
    if not widget.appearance:
        return "" if widget.node.node("/AP") and not stored else stored
    drawn = join_runs([run for run in widget.appearance.runs if run.painted])
    # A comb spaces its letters out, and a list draws its other choices too.
    is_list = field.holder_of("/FT").name("/FT") == "Ch" and stored in drawn
    return stored if is_list or drawn.replace(" ", "") == stored.replace(" ", "") else drawn


def _shows_value(widget: Annotation, pictures: Pictures) -> bool:
    left, top, right, bottom = widget.box
    inside = grown(widget.box, -0.15 * min(right - left, bottom - top, 12))
    if is_overlaid(widget) or (pixels := pictures.pixels(widget.page, inside, 1.0)) is None:
        return False
    is_blank = bool(widget.node.node("/AP")) and int(pixels.max()) - int(pixels.min()) < _FLAT
    return not is_blank and not pictures.is_dark(widget.page, inside)


def comment_of(document: Document, annotation: Annotation, description: str | None) -> str:
    """Empty for a mark of redaction, and for what another annotation lies over."""
    if annotation.subtype in ("Redact", "Popup") or is_overlaid(annotation):
        return ""
    if covers_text(annotation.page, annotation.box) and annotation.subtype != "FreeText":
        return ""
    return collapse(told(document, description or annotation.contents) or "")
