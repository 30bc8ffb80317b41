"""The contrast of text with what lies behind it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Generic

from preflight.engines.common.contrast import contrast_ratio, format_colour, format_ratio, required_ratio
from preflight.engines.ooxml.colours import UNKNOWN, Paint
from preflight.engines.ooxml.model import P
from preflight.engines.ooxml.rules.base import Fault

STRICTEST = 7.0


@dataclass(slots=True)
class Weak(Generic[P]):
    """Text that misses at least the enhanced ratio. With no ratio, a colour is not solid."""

    place: P
    # Programs round theme colours differently, so the colours stay out of this.
    identity: str
    text: str
    size: float
    bold: bool
    colours: str
    ratio: float | None
    # Why the colours may not be the ones that are seen.
    doubt: str | None
    noun: str = "text"
    occurrences: int = 1
    # For a fix: the text's colour, what lies behind it, and what gives it that colour.
    ink: Paint | None = None
    paper: Paint = UNKNOWN
    subject: Any = None

    def needs(self, *, enhanced: bool) -> float:
        return required_ratio(self.size, bold=self.bold, enhanced=enhanced)


def measure(ink: Paint, paper: Paint) -> tuple[str, float | None, str | None]:
    if ink.rgb is None:
        return "gradient text", None, "The text's fill is not one solid colour."
    if paper.rgb is None:
        return f"{format_colour(ink.rgb)} text", None, "Its background is a picture, pattern or gradient."
    ratio, doubt = contrast_ratio(ink.rgb, paper.rgb), None
    if not ink.exact:
        doubt = "Its outline or shadow may help."
    elif not paper.exact:
        doubt = "The background is not one plain colour in every view."
    elif ratio == 1:
        doubt = "It may be meant to be invisible."
    return f"{format_colour(ink.rgb)} on {format_colour(paper.rgb)}", ratio, doubt


def contrast_faults(found: Iterable[Weak[P]], *, enhanced: bool) -> Iterator[Fault[P]]:
    """One fault for each pair of colours in a place, under the lowest level that it misses."""
    groups: dict[tuple[P, str], list[Weak[P]]] = {}
    for weak in found:
        misses_minimum = weak.ratio is None or weak.ratio < weak.needs(enhanced=False)
        if misses_minimum != enhanced and (weak.ratio or 0) < weak.needs(enhanced=enhanced):
            groups.setdefault((weak.place, weak.colours), []).append(weak)
    for group in groups.values():
        # A failure quotes text that is certain to fail.
        weak = next((each for each in group if each.doubt is None), group[0])
        what, needed = f"{weak.size:g} pt{' bold' if weak.bold else ''} {weak.noun}", weak.needs(enhanced=enhanced)
        if weak.ratio is None:
            message = f"Check that the {what} ({weak.colours}) reaches {needed:g}:1."
        else:
            message = (
                f"The {what} has a contrast of {format_ratio(weak.ratio)} ({weak.colours}) and needs {needed:g}:1."
            )
        yield Fault(
            f"{message} {weak.doubt}" if weak.doubt else message,
            weak.identity,
            weak.place,
            certain=weak.doubt is None,
            excerpt=weak.text or None,
            component=weak.colours,
            occurrences=weak.occurrences,
            subject=group,
        )
