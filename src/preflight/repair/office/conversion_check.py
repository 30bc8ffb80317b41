"""Compares a file in an old format with its modern copy, each as LibreOffice prints it."""

import html
import re
import unicodedata
from dataclasses import dataclass, field

import pypdfium2
from PIL import Image, ImageChops, ImageFilter, ImageStat

from preflight.repair.contract import Likeness

# Fields print the time, the file's suffix, and the folder in which it was converted.
_PASSING = re.compile(r"\d\d?:\d\d(:\d\d)?|preflight-\w+|\.(docx?|xlsx?|pptx?|rtf|od[tsp])\b")
_MARKUP = re.compile(r"(?:^|<)[^>]*>")
_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")
_WIDTH_PX, _BLUR_PX = 160, 2
# The share of a page that may differ by so many shades, and still look the same.
_MOST_CHANGED, _SHADES = 0.05, 40


@dataclass(slots=True)
class _Print:
    texts: list[str] = field(default_factory=list)
    looks: list[Image.Image] = field(default_factory=list)

    @classmethod
    def of(cls, printed: bytes, web_page: bytes | None = None) -> "_Print":
        found = cls()
        with pypdfium2.PdfDocument(printed) as document:
            for page in document:
                found.texts.append(page.get_textpage().get_text_range())
                picture = page.render(scale=_WIDTH_PX / max(page.get_size()), grayscale=True).to_pil()
                found.looks.append(picture.convert("L").filter(ImageFilter.BoxBlur(_BLUR_PX)))
                page.close()
        if web_page is not None:
            cells = html.unescape(_MARKUP.sub(" ", web_page.partition(b"<body")[2].decode(errors="replace")))
            # LibreOffice shows the truth values of an .xls as numbers, which Excel does not.
            found.texts = [re.sub(r"\bFALSE\b", "0", re.sub(r"\bTRUE\b", "1", cells))]
        found.texts = [_PASSING.sub(" ", unicodedata.normalize("NFKC", each)).casefold() for each in found.texts]
        return found

    @property
    def ink(self) -> float:
        """In pages that are black all over."""
        return sum(1 - ImageStat.Stat(each).mean[0] / 255 for each in self.looks)


def compare(_: bytes, source: list[bytes], copy: list[bytes]) -> Likeness:
    """Each is a PDF, and for a workbook also a web page."""
    before, after = _Print.of(*source), _Print.of(*copy)
    pairs = enumerate(zip(before.looks, after.looks, strict=False), 1)
    return Likeness(
        pages=(len(before.looks), len(after.looks)),
        lost_text=_pages_with_more(before, after),
        added_text=_pages_with_more(after, before),
        other_look=[number for number, (old, new) in pairs if _differ(old, new)],
        ink_kept=(after.ink + 0.01) / (before.ink + 0.01),
    )


def _pages_with_more(one: _Print, other: _Print) -> list[int]:
    """Those with a word or a figure that is nowhere in the other. Lines may break elsewhere, even within a word."""
    words = {word for text in other.texts for word in _WORD.findall(text)}
    letters = re.sub(r"\W", "", "".join(other.texts))
    # Only where the pages differ in number may one of those be missing.
    fewest, most = sorted((len(one.texts), len(other.texts)))
    page_numbers = {str(number) for number in range(fewest, most + 1)} if fewest < most else set()
    return [
        number
        for number, text in enumerate(one.texts, 1)
        if any(word[0].isdigit() or word not in letters for word in set(_WORD.findall(text)) - words - page_numbers)
    ]


def _differ(old: Image.Image, new: Image.Image) -> bool:
    if max(abs(old.width - new.width), abs(old.height - new.height)) > 2:
        return True
    counts = ImageChops.difference(old, new.resize(old.size)).histogram()
    return sum(counts[_SHADES:]) > _MOST_CHANGED * sum(counts)
