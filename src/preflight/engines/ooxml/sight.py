"""Whether a sighted reader can see a text. What they cannot is quoted nowhere, and no fix makes anything of it.

Hidden and deleted runs never reach the models. Each engine's own `sight` finds what lies under and over the rest.
"""

from collections.abc import Iterable
from functools import lru_cache

from preflight.engines.common.contrast import contrast_ratio
from preflight.engines.ooxml.colours import Fill, Paint, over

# Stands in a quotation for what cannot be seen.
OMITTED = "[…]"
# In points. Smaller letters are specks, even in print.
SMALLEST_SIZE = 3.0
# Two colours pass for one below this ratio, unless a channel differs by more than this, as in yellow on white.
_ALIKE_RATIO, _ALIKE_CHANNEL = 1.15, 48
# Under a black highlight, the dark blue of a heading is blacked out too, though a trace of it shows.
_BLACKED_OUT_RATIO = 3.0
_NEARLY_OPAQUE = 0.85


@lru_cache(4096)
def is_seen(ink: Paint, papers: Fill, size: float) -> bool:
    """`papers` are all that it may lie on. One that would hide it is enough, since a leak cannot be taken back."""
    if size < SMALLEST_SIZE or (ink.opacity < 1 - _NEARLY_OPAQUE and ink.exact):
        return False
    return not any(_alike(over(ink, paper), paper) for paper in papers)


def _alike(ink: Paint, paper: Paint) -> bool:
    if ink.rgb is None or paper.rgb is None:
        return False
    if max(paper.rgb) <= _ALIKE_CHANNEL:
        return contrast_ratio(ink.rgb, paper.rgb) < _BLACKED_OUT_RATIO
    near = all(abs(a - b) <= _ALIKE_CHANNEL for a, b in zip(ink.rgb, paper.rgb, strict=True))
    return near and contrast_ratio(ink.rgb, paper.rgb) < _ALIKE_RATIO


def is_opaque(fill: Fill) -> bool:
    """Whether it hides what is under it. A picture or pattern is taken to."""
    return any(paint.opacity >= _NEARLY_OPAQUE for paint in fill)


def seen_text(runs: Iterable[tuple[str, bool]]) -> str:
    """From each run's text and whether it is seen. One mark stands for each stretch that is not, however long."""
    pieces: list[str] = []
    omitting = False
    for text, seen in runs:
        if seen or not text.strip():
            omitting = omitting and not text.strip()
            pieces.append(text)
        elif not omitting:
            omitting = True
            pieces.append(" " * text[0].isspace() + OMITTED + " " * text[-1].isspace())
    return "".join(pieces)
