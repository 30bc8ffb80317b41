"""Reads and writes embedded font programs."""

import io
from collections.abc import Iterator
from contextlib import contextmanager

from fontTools.ttLib import TTFont


class DamagedFont(Exception):
    """fontTools cannot read or write the program."""


@contextmanager
def font_errors() -> Iterator[None]:
    """fontTools raises anything at a damaged program."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        raise DamagedFont from error


def open_truetype(data: bytes) -> TTFont:
    return TTFont(io.BytesIO(data), fontNumber=0, recalcBBoxes=False, recalcTimestamp=False)


def saved(program: TTFont) -> bytes:
    out = io.BytesIO()
    program.save(out)
    return out.getvalue()
