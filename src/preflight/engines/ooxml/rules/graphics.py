"""The alt text of pictures, charts, shapes and embedded objects."""

import re
from collections.abc import Iterator
from typing import Any

from preflight.engines.common.wording import (
    collapse,
    counted,
    is_exporter_code,
    is_file_name,
    is_machine_written,
    is_placeholder_alternative,
)
from preflight.engines.contract import Limitation
from preflight.engines.ooxml.model import Graphic, OfficeFile
from preflight.engines.ooxml.rules.base import Fault, Settings, template
from preflight.engines.ooxml.sight import OMITTED

_PATH = re.compile(r"[A-Za-z]:\\|\\\\|/|file:|https?:|Macintosh HD:")
_DEFAULT_NAME = re.compile(r"\D{1,30}\d+")


def graphic_fault(
    graphic: Graphic[Any], message: str, *, certain: bool = False, excerpt: str | None = None
) -> Fault[Any]:
    known_by, words = graphic.content or graphic.program, collapse(graphic.word_art or graphic.text)
    identity = f"{graphic.kind} {known_by} {words}"
    if graphic.kind in ("shape", "line", "text box", "group"):
        # Producers redraw these when they save, and turn one into another.
        identity, known_by = f"shape {words}", ""
    elif graphic.kind == "object":
        identity, known_by, words = "object", "", ""
    quoted = excerpt or (OMITTED if graphic.conceals and graphic.text else graphic.text)
    fault = Fault(message, identity, graphic.place, certain, graphic.name or None, quoted or None)
    fault.subject, fault.nameless = graphic, not (known_by or words)
    return fault


def missing_alternative(graphic: Graphic[Any], *, plain: bool = False) -> Iterator[Fault[Any]]:
    if graphic.decorative or graphic.described:
        return
    kind = "embedded object" if graphic.kind == "object" else graphic.kind
    if graphic.title.strip():
        yield graphic_fault(
            graphic, f"The {kind} has a title but no description, and not every screen reader speaks titles."
        )
    elif graphic.description:
        yield graphic_fault(graphic, f"The {kind}'s description is blank. If it is decoration, mark it as decorative.")
    elif graphic.caption:
        yield graphic_fault(graphic, f"The {kind} has no alt text. Check whether its caption says all that it shows.")
    elif plain:
        fault = graphic_fault(graphic, f"The {kind} has no alt text. Describe it, or mark it as decorative.")
        fault.severity = "minor"
        yield fault
    else:
        yield graphic_fault(graphic, f"The {kind} has no alt text and is not marked as decorative.", certain=True)


def described(file: OfficeFile) -> list[Graphic[Any]]:
    return [graphic for graphic in file.graphics if graphic.described and not (graphic.decorative or graphic.covered)]


def animated_pictures(file: OfficeFile) -> Iterator[Fault[Any]]:
    message = "The picture is animated. Check that it stops within 5 seconds and does not flash."
    return (graphic_fault(graphic, message) for graphic in file.graphics if graphic.animated)


def unopened_files(file: OfficeFile) -> Iterator[Fault[Any]]:
    message = "The embedded file was not opened. Check it on its own."
    return (graphic_fault(graphic, message) for graphic in file.graphics if graphic.is_embedded_file)


def embedded_files(file: OfficeFile, code: str) -> Iterator[Limitation]:
    if embedded := sum(graphic.is_embedded_file for graphic in file.graphics):
        yield Limitation(
            code,
            f"The content of {counted(embedded, 'embedded file')} was not opened; only the alt text was "
            "checked. Scan embedded documents on their own.",
        )


@template(
    "alt-placeholder",
    "Alt text is a file name or placeholder",
    "critical",
    "automated",
    "1.1.1",
    applies=described,
)
def alt_placeholder(file: OfficeFile, settings: Settings) -> Iterator[Fault[Any]]:
    """A path, a file name, a word such as "image" or the object's automatic name tells a reader nothing."""
    for graphic in described(file):
        text = graphic.description.strip()
        if is_file_name(text) or re.fullmatch(r"https?://\S+", text):
            # A sentence may end with the name of a file and still describe the picture.
            certain = len(text.split()) <= 5 or bool(_PATH.match(text))
            yield graphic_fault(graphic, "The alt text is a file name or address.", certain=certain, excerpt=text)
        elif is_placeholder_alternative(text):
            yield graphic_fault(graphic, "The alt text is a placeholder.", certain=True, excerpt=text)
        elif is_exporter_code(text):
            yield graphic_fault(graphic, "The alt text looks like a code that an exporter made up.", excerpt=text)
        elif text == graphic.name.strip() and _DEFAULT_NAME.fullmatch(text) and len(text.split()) <= 3:
            # "Route 66" has this form too, and some tools copy the description into the name.
            certain = text.lower().startswith(("chart ", "diagram ", "group ", "rectangle ", "oval ", "text box "))
            yield graphic_fault(graphic, "The alt text repeats the object's name.", certain=certain, excerpt=text)


@template("alt-generated", "Alt text was written by a machine", "minor", "assisted", "1.1.1", applies=described)
def alt_generated(file: OfficeFile, settings: Settings) -> Iterator[Fault[Any]]:
    """Office's own descriptions end with a notice, which is read aloud until an author removes it."""
    for graphic in described(file):
        if is_machine_written(graphic.description):
            message = f"The alt text ends with the notice that {file.program} adds to its own guesses."
            yield graphic_fault(graphic, message, excerpt=graphic.description)
