"""The contrast of text with its background."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from preflight.engines.common.contrast import format_colour, format_ratio
from preflight.engines.pdf.geometry import area, intersection
from preflight.engines.pdf.layout.blocks import owners
from preflight.engines.pdf.model import Document, Run, view
from preflight.engines.pdf.rules.base import Fault, cite, fix, has_text, page_by_page, rule

if TYPE_CHECKING:
    from preflight.engines.pdf.layout.backgrounds import Contrast

_RECOLOUR = fix(
    "Darken the text or lighten its background, or the reverse.",
    "choose Edit PDF, select the text, and change its colour.",
    "change the colour in the style or theme, put a plain fill behind text on pictures, and export again.",
)
# Viewers convert inks to screen colours in different ways.
_INK_TOLERANCE = 1.1
_INVISIBLE = 1.05


@view
def _weak(document: Document) -> list[Contrast]:
    from preflight.engines.pdf.layout.backgrounds import weak_contrasts

    # A shadow is not what is read.
    return [found for found in weak_contrasts(document) if _twins(found.run)[-1:] in ([found.run], [])]


def _twins(run: Run) -> list[Run]:
    """It, and the same words over or under it in another colour, as a shadow or outline; the uppermost last."""
    return [
        other
        for other in run.page.runs_between(run.baseline - run.size / 2, run.baseline + run.size / 2)
        if other is run
        or (
            other.text == run.text
            and other.ink is not run.ink
            and other.painted
            and area(intersection(other.box, run.box)) > area(run.box) / 2
        )
    ]


def _is_in_control(run: Run) -> bool:
    element = run.mark.piece.element if run.mark.piece else None
    return element is not None and "Form" in (element.role, element.container and element.container.role)


def _doubt(document: Document, found: Contrast, required: float) -> str | None:
    run = found.run
    if found.best >= required:
        return "on part of its background"
    if not found.exact or len(_twins(run)) > 1:
        return "before effects that may change it"
    if run.unseen or found.best < _INVISIBLE:
        return "and may be meant to be unseen"
    if run.ink.fill[0] not in ("DeviceGray", "DeviceRGB") and found.best * _INK_TOLERANCE >= required:
        return "as one viewer converts its colour"
    if not run.upright or (run.mark.piece and "figure" in owners(document)[run.mark.piece.element][1]):
        return "unless it is a logo, a watermark or part of a picture"
    if _is_in_control(run):
        return "unless its control is disabled"
    if run.size > 13.9 and not run.font.states_weight and found.best >= (4.5 if required > 4.5 else 3):
        return "unless it is bold, which its font does not say"
    if run.mark.artifact and not run.mark.pagination:
        return "unless it is decoration"
    return None


def certain_failures(document: Document, *, enhanced: bool) -> list[Contrast]:
    """The runs that miss the ratio beyond doubt."""
    from preflight.engines.pdf.layout.backgrounds import needed

    required = ((found, needed(found.run, enhanced=enhanced)) for found in _weak(document))
    return [found for found, ratio in required if found.ratio < ratio and not _doubt(document, found, ratio)]


def _faults(document: Document, *, enhanced: bool) -> Iterator[Fault]:
    from preflight.engines.pdf.layout.backgrounds import needed

    groups: dict[tuple[object, ...], list[Contrast]] = {}
    for found in _weak(document):
        run = found.run
        if (found.ratio >= needed(run, enhanced=False)) != enhanced:
            continue
        if run.mark.piece and not run.mark.artifact:
            place: object = owners(document)[run.mark.piece.element][0]
        else:
            # Running heads repeat on every page, and are mended once.
            place = "".join(filter(str.isalpha, run.text)) if run.mark.artifact else run.page
        groups.setdefault((place, run.ink.fill), []).append(found)
    for (place, _), group in groups.items():
        worst = min(group, key=lambda found: found.best)
        required = needed(worst.run, enhanced=enhanced)
        doubt = _doubt(document, worst, required)
        colours = f"{format_colour(worst.colour)} on {format_colour(worst.background)}"
        message = (
            f"The text has a contrast of {format_ratio(worst.ratio)} ({colours}){', ' + doubt if doubt else ''}; "
            f"at {round(worst.run.size, 1):g} pt it needs {required:g}:1."
        )
        runs = [found.run for found in group if found.run.page is group[0].run.page]
        identity = place if isinstance(place, str) else "".join("".join(c.run.text for c in group).split())[:100]
        pages = len({found.run.page for found in group})
        yield Fault(
            message,
            runs,
            review=bool(doubt),
            occurrences=pages,
            others=page_by_page(found.run for found in group),
            identity=identity,
            component=format_colour(worst.colour),
        )


@rule("contrast", "Text has too little contrast", "major", cite("1.4.3 1.4.6"), _RECOLOUR, applies=has_text)
def contrast(document: Document) -> Iterator[Fault]:
    """Text needs 4.5:1 against what is drawn behind it, or 3:1 from 18 pt (14 pt if bold)."""
    from preflight.engines.pdf.layout.backgrounds import patterned_runs

    yield from _faults(document, enhanced=False)
    for page in document.pages:
        if runs := patterned_runs(page):
            message = "This text is painted with a gradient or a pattern, so its contrast has to be checked by eye."
            yield Fault(message, runs, "pattern", review=True)


@rule(
    "contrast-enhanced",
    "Text lacks enhanced contrast",
    "minor",
    cite("1.4.6"),
    _RECOLOUR,
    applies=has_text,
)
def contrast_enhanced(document: Document) -> Iterator[Fault]:
    """Level AAA asks for 7:1, or 4.5:1 for large text. Text that misses level AA too is left to that rule."""
    return _faults(document, enhanced=True)
