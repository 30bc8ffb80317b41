"""Splits an operation that shows text between its glyphs, each of which keeps its place."""

import re
from collections.abc import Iterator

from preflight.engines.pdf.fonts.font import Font
from preflight.engines.pdf.tokens import GLYPH_STEPS, Operation, strings_and_gaps

_AFTER_SHOWING = re.compile(rb"(?<=Tj)")


def split_showing(operation: Operation, font: Font, cuts: list[int]) -> list[bytes]:
    """One part more than there are cuts. Each cut is the number of glyphs before it."""
    operands, operator = operation
    if not cuts:
        return [operands + operator]
    if operator.startswith(GLYPH_STEPS):
        steps = _AFTER_SHOWING.split(operands + operator)
        return [b"".join(steps[start:end]) for start, end in zip([0, *cuts], [*cuts, len(steps)], strict=True)]
    strings, gaps = strings_and_gaps(operands)
    opening = b"\n"
    if operator == b"TJ":
        gaps[0], gaps[-1] = gaps[0].rpartition(b"[")[2], gaps[-1].partition(b"]")[0]
    else:
        if operator == b'"':
            opening = b"\n%s Tw %s Tc T* " % tuple(gaps[0].split()[-2:])
        elif operator == b"'":
            opening = b"\nT* "
        gaps = [b""] * len(gaps)
    parts = [b"\n[%s] TJ" % part for part in _arrays(strings, gaps, font, cuts)]
    return [opening + parts[0], *parts[1:]]


def _arrays(strings: list[bytes], gaps: list[bytes], font: Font, cuts: list[int]) -> Iterator[bytes]:
    """A shift stays with the glyphs before it, since PDFium scales a leading one differently."""
    entries, passed, pending = [gaps[0]], 0, cuts[::-1]
    for string, gap in zip(strings, gaps[1:], strict=True):
        codes, start = font.split_codes(string), 0
        while pending and pending[-1] < passed + len(codes):
            end = pending.pop() - passed
            if end > start:
                entries.append(b"<%s>" % b"".join(codes[start:end]).hex().encode())
            yield b"".join(entries)
            entries, start = [], end
        entries += [b"<%s>" % (b"".join(codes[start:]) if start else string).hex().encode(), gap]
        passed += len(codes)
    yield b"".join(entries)
    yield from [b""] * len(pending)
