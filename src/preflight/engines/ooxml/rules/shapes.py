"""The pictures, charts and shapes of slides and sheets."""

from collections.abc import Callable, Iterator
from typing import Any

from preflight.engines.ooxml.model import Graphic, OfficeFile
from preflight.engines.ooxml.rules.base import Fault, Settings, template
from preflight.engines.ooxml.rules.graphics import animated_pictures, graphic_fault, missing_alternative, unopened_files

_PLAIN = ("shape", "line", "drawing")


def _where(test: Callable[[Graphic[Any]], object]) -> Callable[[OfficeFile], list[Graphic[Any]]]:
    return lambda file: [graphic for graphic in file.graphics if test(graphic)]


pictures = _where(lambda graphic: graphic.kind == "picture")
_objects = _where(lambda graphic: graphic.kind not in ("picture", "text box"))
_charts = _where(lambda graphic: graphic.chart)


def _has_unread(file: OfficeFile) -> bool:
    return bool(file.unread_kinds) or any(graphic.is_embedded_file for graphic in file.graphics)


@template("image-alt", "Picture has no alt text", "critical", "automated", "1.1.1", applies=pictures)
def image_alt(file: OfficeFile, settings: Settings) -> Iterator[Fault[Any]]:
    """A picture needs a description or the decorative mark, or a group that has one. One with only a title or a blank
    description is left to a person."""
    for picture in pictures(file):
        if not picture.covered:
            yield from missing_alternative(picture)


@template(
    "object-alt",
    "Chart, diagram, shape or object has no alt text",
    "critical",
    "automated",
    "1.1.1",
    applies=_objects,
)
def object_alt(file: OfficeFile, settings: Settings) -> Iterator[Fault[Any]]:
    """A group that is only drawn counts once, and shapes with text are exempt. The lines and plain shapes of one slide
    or sheet are left to a person, together."""
    speaking = {each.outermost for each in file.graphics if each.described or each.kind not in (*_PLAIN, "group")}
    loose: dict[object, dict[Graphic[Any], None]] = {}
    drawn: dict[Graphic[Any], None] = {}
    for graphic in _objects(file):
        if graphic.covered or graphic.decorative or graphic.described or graphic.kind == "group":
            continue
        if graphic.kind not in _PLAIN:
            yield from missing_alternative(graphic)
        elif graphic.group and graphic.outermost not in speaking:
            drawn[graphic.outermost] = None
        else:
            loose.setdefault(graphic.page, {})[graphic] = None
    for group in drawn:
        yield from missing_alternative(group)
    for first, *rest in loose.values():
        for fault in missing_alternative(first, plain=True):
            if rest:
                fault.message = (
                    f"{len(rest) + 1} shapes and lines here have no alt text. Describe those that mean "
                    "something, and mark the others as decorative."
                )
                fault.occurrences, fault.subject = len(rest) + 1, [first, *rest]
                fault.others = [each.place for each in rest]
            yield fault


@template("chart-colour", "Chart may rely on colour alone", "minor", "assisted", "1.4.1", applies=_charts)
def chart_colour(file: OfficeFile, settings: Settings) -> Iterator[Fault[Any]]:
    """Finds series and slices that no data label, marker, dash or pattern tells apart."""
    for graphic in _charts(file):
        if graphic.chart and graphic.chart.told_by_colour > 1 and not graphic.decorative:
            message = f"Only colour tells {graphic.chart.told_by_colour} series or slices of the chart apart."
            yield graphic_fault(graphic, message, excerpt=graphic.chart_title)


@template("moving-content", "Picture moves by itself", "major", "assisted", "2.2.2 2.3.1", applies=pictures)
def moving_content(file: OfficeFile, settings: Settings) -> Iterator[Fault[Any]]:
    """Finds animated GIFs."""
    return animated_pictures(file)


@template("unread-content", "Some content could not be checked", "major", "assisted", "1.3.1", applies=_has_unread)
def unread_content(file: OfficeFile, settings: Settings) -> Iterator[Fault[Any]]:
    """Shows where embedded files stand, which are not opened, and says when a file holds ink or ActiveX controls."""
    yield from unopened_files(file)
    for kind in file.unread_kinds:
        yield Fault(f"The file holds {kind}, which no rule reads. Check with a screen reader.", kind)
