"""Reads CFF programs with fontTools, which takes longer to load than a small document to scan."""

import io
from contextlib import suppress
from typing import Any

from fontTools.cffLib import CFFFontSet
from fontTools.misc.psCharStrings import T2WidthExtractor


class _WidthKnown(Exception):
    pass


class _WidthReader(T2WidthExtractor):  # type: ignore[misc]
    """Stops at the width, which comes first, instead of following the whole outline."""

    def popallWidth(self, evenOdd: int = 0) -> None:
        super().popallWidth(evenOdd)
        raise _WidthKnown


def first_font(data: bytes) -> Any:
    fonts = CFFFontSet()
    fonts.decompile(io.BytesIO(data), None)
    return fonts[0]


def width_of(outline: Any) -> float:
    """In the font's own units."""
    private = outline.private
    reader = _WidthReader(
        getattr(private, "Subrs", []), outline.globalSubrs, private.nominalWidthX, private.defaultWidthX
    )
    with suppress(_WidthKnown):
        reader.execute(outline)
    return float(reader.width)
