"""Text that is only a picture."""

import re
from collections import defaultdict
from collections.abc import Iterator

from preflight.engines.common.wording import counted
from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import holds_centre, union
from preflight.engines.pdf.joining import join_runs
from preflight.engines.pdf.layout.unread import (
    SCALE,
    alternative,
    images_of,
    is_covered_by_images,
    is_picture_only,
    outlines_of,
    text_layer,
    unread_writing,
)
from preflight.engines.pdf.model import Document, Page
from preflight.engines.pdf.rules.base import Fault, cite, fix, rule

# WCAG allows words in a picture that shows more than them.
_MORE_THAN_TEXT = re.compile(r"logo|\b(?:seal|chart|graph|diagram|map|screen ?shot)s?\b", re.I)


# Marks amid letters, or letters and digits by turns, as a copier's recognition leaves them.
_GARBLED = re.compile(r"[^\W\d_][~|\\^{}<>!;*\"][^\W\d_]|[a-z]\d[a-z]|[a-z][A-Z]{2}|[~|\\^]")
_MIN_WORDS, _GARBLED_SHARE = 40, 0.06


def _has_images(document: Document) -> bool:
    return any(map(images_of, document.pages))


def _may_show_writing(document: Document) -> bool:
    return _has_images(document) or any(map(outlines_of, document.pages))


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
    applies=_may_show_writing,
)
def scanned_page(document: Document) -> Iterator[Fault]:
    """A scan with no text layer is blank to a screen reader, and cannot be searched or reflowed.

    So is a scan that is pasted into a typed page or lies under a typed stamp, and text that is drawn as shapes.
    """
    unread = unread_writing(document)
    for each in unread:
        lines = f"about {each.lines} lines of text"
        if not each.lines:
            yield Fault("The page is a picture, with no text and no alt text.", each.page)
        elif each.kind == "page":
            yield Fault(f"The page is a picture of {lines}, with no text layer.", each.page, review=True)
        else:
            shown = [graphic for graphic in each.page.graphics if holds_centre(each.box, graphic.box)]
            what = f"A picture shows {lines}" if each.kind == "picture" else f"Shapes draw {lines}"
            yield Fault(f"{what}, which the page does not hold as text.", shown or each.page, review=True)
    for page in filter(is_covered_by_images, document.pages):
        words = join_runs([run for run in text_layer(page) if not (document.tagged and run.mark.artifact)]).split()
        garbled = sum(bool(_GARBLED.search(word)) for word in words)
        if len(words) >= _MIN_WORDS and garbled > _GARBLED_SHARE * len(words):
            message = f"The page is a scan, and {garbled} of the {len(words)} words of its text layer look misread."
            yield Fault(message, page, review=True)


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
    from preflight.engines.pdf.layout.writing import text_lines_in

    seen: set[str | int] = set()
    scans: dict[Page, list[Box]] = defaultdict(list)
    for each in unread_writing(document):
        scans[each.page].append(each.box)
    for page in document.pages:
        candidates = []
        for image in [] if is_picture_only(page) else images_of(page):
            left, top, right, bottom = image.box
            key = image.image.key if image.image else id(image)
            is_plain = image.image is not None and image.image.integer("/Width") == 1
            if (
                not is_plain
                and right - left >= 40
                and bottom - top >= 10
                and key not in seen
                and not image.mark.artifact
            ):
                seen.add(key)
                lettered = sum(holds_centre(image.box, run.box) for run in page.runs) > 1
                lettered |= any(holds_centre(box, image.box) for box in scans.get(page, ()))
                if not lettered and not _MORE_THAN_TEXT.search(alternative(image)[:200]):
                    candidates.append(image)
        if not candidates:
            continue
        whole = union(image.box for image in candidates)
        pixels, scale = document.renderer.draw(page, whole, SCALE, parts=[image.box for image in candidates])
        for image in candidates:
            x0, y0, x1, y1 = (round((edge - whole[index % 2]) * scale) for index, edge in enumerate(image.box))
            part = pixels[y0 + 1 : y1 - 1, x0 + 1 : x1 - 1]
            lines = text_lines_in(part) if min(part.shape[:2]) > 4 else 0
            if lines:
                yield Fault(f"The picture seems to be {counted(lines, 'line')} of text.", [image])
