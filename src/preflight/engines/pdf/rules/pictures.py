"""Text that is only a picture."""

import re
from collections.abc import Iterator
from contextlib import closing

from preflight.engines.common.wording import counted
from preflight.engines.pdf.geometry import area, holds_centre, union
from preflight.engines.pdf.model import Document, Graphic, Page
from preflight.engines.pdf.rules.base import Fault, cite, fix, rule

_SCALE = 1.5  # pixels to the point: enough to tell the strokes of 8 pt type apart
_MAX_STAMP_CHARACTERS = 60  # a page number or a date stamp on a scan
# WCAG allows words in a picture that shows more than them.
_MORE_THAN_TEXT = re.compile(r"logo|\b(?:seal|chart|graph|diagram|map|screen ?shot)s?\b", re.I)


def _images(page: Page) -> list[Graphic]:
    return [graphic for graphic in page.graphics if graphic.kind == "image" and not graphic.mark.hidden]


def _has_images(document: Document) -> bool:
    return any(map(_images, document.pages))


def _is_picture_only(page: Page) -> bool:
    if sum(area(image.box) for image in _images(page)) < 0.5 * page.width * page.height:
        return False
    return sum(len(run.text.strip()) for run in page.runs) <= _MAX_STAMP_CHARACTERS


def _alternative(image: Graphic) -> str:
    element = image.mark.piece.element if image.mark.piece else None
    while element and element.replaced:
        if text := element.actual_text or element.alt:
            return text
        element = element.parent
    return ""


@rule(
    "scanned-page",
    "Page is a picture with no text",
    "critical",
    cite("1.1.1 1.4.5"),
    fix(
        "Recognize the text, correct it, then tag it.",
        "choose Scan & OCR > Recognize Text, then Correct Recognized Text, then tag the document.",
        "export the original file in place of a scan of its printout.",
    ),
    applies=_has_images,
)
def scanned_page(document: Document) -> Iterator[Fault]:
    """A scan with no text layer is blank to a screen reader, and cannot be searched or reflowed."""
    from preflight.engines.pdf.layout.pixels import Renderer
    from preflight.engines.pdf.layout.writing import text_lines_in

    with closing(Renderer(document)) as renderer:
        for page in filter(_is_picture_only, document.pages):
            images = _images(page)
            if not page.runs and not any(image.mark.artifact or image.mark.piece for image in images):
                yield Fault("The page is a picture, with no text and no alt text.", page)
                continue
            lines = text_lines_in(renderer.draw(page, (0, 0, page.width, page.height), _SCALE, text=False)[0])
            if lines >= 3 and sum(len(_alternative(image)) for image in images) < 30 * lines:
                yield Fault(
                    f"The page is a picture of about {lines} lines of text, with no text layer.", page, review=True
                )


@rule(
    "picture-of-text",
    "Text is shown as a picture",
    "major",
    cite("1.4.5 1.4.9"),
    fix(
        "Replace the picture with real text, unless it is a logo or its look is the point.",
        "recognize it with Scan & OCR, or put all its words in the tag's Actual Text.",
        "type the text in place of the picture, and export again.",
    ),
    applies=_has_images,
    assisted=True,
)
def picture_of_text(document: Document) -> Iterator[Fault]:
    """Finds pictures that are mostly lines of writing on a plain ground."""
    from preflight.engines.pdf.layout.pixels import Renderer
    from preflight.engines.pdf.layout.writing import text_lines_in

    seen: set[str | int] = set()
    with closing(Renderer(document)) as renderer:
        for page in document.pages:
            candidates = []
            for image in [] if _is_picture_only(page) else _images(page):
                left, top, right, bottom = image.box
                key = image.image.key if image.image else id(image)
                if right - left >= 40 and bottom - top >= 10 and key not in seen and not image.mark.artifact:
                    seen.add(key)
                    lettered = sum(holds_centre(image.box, run.box) for run in page.runs) > 1
                    if not lettered and not _MORE_THAN_TEXT.search(_alternative(image)[:200]):
                        candidates.append(image)
            if not candidates:
                continue
            whole = union(image.box for image in candidates)
            pixels, scale = renderer.draw(
                page, whole, _SCALE, parts=[image.box for image in candidates], true_colours=False
            )
            for image in candidates:
                x0, y0, x1, y1 = (round((edge - whole[index % 2]) * scale) for index, edge in enumerate(image.box))
                part = pixels[y0 + 1 : y1 - 1, x0 + 1 : x1 - 1]
                lines = text_lines_in(part) if min(part.shape[:2]) > 4 else 0
                if lines:
                    yield Fault(f"The picture seems to be {counted(lines, 'line')} of text.", [image])
