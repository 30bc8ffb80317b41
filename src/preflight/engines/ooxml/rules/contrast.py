"""The contrast of text with what lies behind it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Generic

from preflight.engines.common.contrast import contrast_ratio, format_colour, format_ratio, required_ratio
from preflight.engines.ooxml.colours import UNKNOWN, Fill, Paint, over
from preflight.engines.ooxml.model import Graphic, OfficeFile, P
from preflight.engines.ooxml.rules.base import IDENTITY_LENGTH, Fault, Settings, Template, template
from preflight.engines.ooxml.sight import OMITTED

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
    others: list[P] = field(default_factory=list, kw_only=True)
    # For a fix: the text's colour, what lies behind it, and what gives it that colour.
    ink: Paint | None = None
    paper: Paint = UNKNOWN
    # None where no fix can reach it.
    subject: Any = None
    # False where it may have been hidden on purpose, so that a stronger colour would give it away.
    seen: bool = True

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


@lru_cache(4096)
def weakest(ink: Paint, papers: Fill) -> tuple[Paint, str, float | None, str | None]:
    """The paper on which the ink fares worst, and how."""
    measured = [(paper, *measure(over(ink, paper) if paper.rgb else ink, paper)) for paper in dict.fromkeys(papers)]
    paper, colours, ratio, doubt = min(measured, key=lambda each: each[2] or 0)
    if len(measured) > 1 and ratio is not None:
        doubt = "The text is on a gradient or on several shapes. This is the background with the least contrast."
    return paper, colours, ratio, doubt


def weak_labels(graphic: Graphic[P], backdrop: Fill, unsure: str | None = None) -> Iterator[Weak[P]]:
    """`unsure` says why something other than the backdrop may show through the graphic."""
    for label in graphic.labels:
        paper, colours, ratio, doubt = weakest(label.ink, label.papers(backdrop))
        if (ratio or 0) >= STRICTEST or (label.text and not any(map(str.isalnum, label.text))):
            continue
        shows_through = not any(all(paint.opacity >= 1 for paint in fill) for fill in label.fills)
        doubt = label.doubt or (unsure if shows_through else None) or doubt
        identity = f"{graphic.kind} {graphic.content} {label.noun} {label.text}"[:IDENTITY_LENGTH]
        weak = Weak(graphic.place, identity, label.text, label.size, label.bold, colours, ratio, doubt, label.noun)
        weak.ink, weak.paper, weak.seen = label.ink, paper, not graphic.conceals
        yield weak


def _faults(found: Iterable[Weak[P]], *, enhanced: bool) -> Iterator[Fault[P]]:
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
            excerpt=(weak.text if all(each.seen for each in group) else weak.text and OMITTED) or None,
            component=weak.colours,
            occurrences=weak.occurrences,
            others=[place for each in group for place in each.others],
            subject=group,
            nameless=not weak.identity,
        )


def contrast_rules(
    weak_text: Callable[[Any], list[Weak[Any]]], applies: Callable[[Any], object]
) -> tuple[Template, Template]:
    @template("contrast", "Text has too little contrast", "major", "automated", "1.4.3 1.4.6", applies=applies)
    def contrast(file: OfficeFile, settings: Settings) -> Iterator[Fault[Any]]:
        """Text needs 4.5:1, or 3:1 from 18 pt or 14 pt bold, against what lies behind it."""
        return _faults(weak_text(file), enhanced=False)

    @template("contrast-enhanced", "Text lacks enhanced contrast", "minor", "automated", "1.4.6", applies=applies)
    def contrast_enhanced(file: OfficeFile, settings: Settings) -> Iterator[Fault[Any]]:
        """Reports text that meets the minimum but not 7:1, or 4.5:1 when it is large."""
        return _faults(weak_text(file), enhanced=True)

    return contrast, contrast_enhanced
