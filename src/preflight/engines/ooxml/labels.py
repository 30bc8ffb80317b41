"""Reads the text within charts, SmartArt graphics and the shapes of sheets, with the colours that it has there."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from preflight.engines.ooxml.colours import BLACK, CLEAR, UNKNOWN, WHITE, Fill, Paint, Theme, fill_among
from preflight.engines.ooxml.markup import (
    A,
    C,
    Element,
    R,
    attribute,
    attributes,
    child,
    descend,
    integer,
    local_name,
    truthy,
)
from preflight.engines.ooxml.model import Label
from preflight.engines.ooxml.package import POWERPOINT, Package

_AXES = ("{*}catAx", "{*}valAx", "{*}dateAx", "{*}serAx", "{*}axis")
_SHOWN = [C + f"show{name}" for name in ("Val", "CatName", "SerName", "Percent", "BubbleSize")]
_INSIDE = ("ctr", "inEnd", "inBase", "bestFit")
_FILLED_PLOTS = ("bar", "pie", "doughnut", "ofPie", "area", "bubble")
_ON_SERIES = "The label may lie on its bar, slice or area. This is the one with the least contrast."
_ON_SHAPES = "The text may lie on other shapes of the graphic. This is the one with the least contrast."


def _label(noun: str, text: str, looks: Sequence["Element | None"], theme: Theme, usual: Label) -> Label:
    """`looks` are properties of runs, the strongest first."""
    given = [look for look in looks if look is not None]
    size, bold = (next((value for look in given if (value := look.get(name))), None) for name in ("sz", "b"))
    fill = next((fill for look in given if (fill := fill_among(look)) is not None), None)
    ink = usual.ink if fill is None else theme.fill(fill)
    effects = (
        item for look in given for item in (fill_among(child(look, A + "ln")), *look.iterfind(A + "effectLst/*"))
    )
    if any(item is not None and item.tag != A + "noFill" for item in effects):
        ink = replace(ink, exact=False)
    marks = [(theme.colour(mark),) for look in given if (mark := child(look, A + "highlight")) is not None]
    return Label(
        noun,
        text,
        integer(size) / 100 or usual.size,
        usual.bold if bold is None else truthy(bold),
        ink,
        (*usual.fills, *marks[:1]),
        usual.doubt,
    )


def _runs(noun: str, body: "Element | None", theme: Theme, usual: Label) -> Iterator[Label]:
    listed = descend(body, A + "lstStyle", A + "lvl1pPr", A + "defRPr")
    for run in () if body is None else body.iter(A + "r", A + "fld"):
        if (text := run.findtext(A + "t") or "").strip():
            looks = (child(run, A + "rPr"), descend(run.getparent(), A + "pPr", A + "defRPr"), listed)
            yield _label(noun, text, looks, theme, usual)


def _plain(theme: Theme, size: float, *fills: Fill) -> Label:
    return Label("text", "", size, False, Paint(theme.colours["tx1"]) if "tx1" in theme.colours else BLACK, fills)


def shape_labels(shape: Element, theme: Theme, noun: str = "text", beneath: Fill = ()) -> list[Label]:
    """`beneath` holds the paints of other shapes that it may lie on."""
    fill = theme.shape_fill(shape)
    usual = _plain(theme, 11.0, fill)
    if beneath and any(paint.opacity < 1 for paint in fill):
        usual = replace(usual, fills=(beneath, fill), doubt=_ON_SHAPES)
    reference = descend(shape, "{*}style", A + "fontRef")
    if reference is not None and len(reference):
        usual = replace(usual, ink=theme.colour(reference))
    return list(_runs(noun, child(shape, "{*}txBody"), theme, usual))


def diagram_labels(package: Package, part: str, ids: "Element | None", theme: Theme) -> list[Label]:
    """From the drawing that Office saves beside a SmartArt graphic's data."""
    data = package.xml(package.target(part, attribute(ids, R + "dm")))
    if data is None:
        return []
    drawing = package.xml(package.target(part, attribute(next(data.iter("{*}dataModelExt"), None), "relId")))
    shapes = [] if drawing is None else list(drawing.iter("{*}sp"))
    if not shapes:
        doubt = "The file holds no drawing of it, so its colours are not known."
        has_text = any((item.text or "").strip() for item in data.iter(A + "t"))
        return [Label("SmartArt text", "", 11.0, False, UNKNOWN, (), doubt)] * has_text
    labels: list[Label] = []
    painted: list[tuple[list[int], Fill]] = []
    for shape in shapes:
        x, y, width, height = (
            _frame(child(shape, "{*}txXfrm")) or _frame(descend(shape, "{*}spPr", A + "xfrm")) or [0] * 4
        )
        x, y = x + width // 2, y + height // 2
        # The topmost shape under the middle of the text.
        under = (fill for at, fill in reversed(painted) if 0 <= x - at[0] <= at[2] and 0 <= y - at[1] <= at[3])
        labels += shape_labels(shape, theme, "SmartArt text", next(under, ()))
        if (fill := theme.shape_fill(shape)) != (CLEAR,) and (at := _frame(descend(shape, "{*}spPr", A + "xfrm"))):
            painted.append((at, fill))
    return labels


def _frame(xfrm: "Element | None") -> list[int]:
    corner, size = child(xfrm, A + "off"), child(xfrm, A + "ext")
    numbers = (attribute(corner, "x"), attribute(corner, "y"), attribute(size, "cx"), attribute(size, "cy"))
    return [] if size is None else list(map(integer, numbers))


def chart_labels(package: Package, part: str, root: Element, theme: Theme) -> list[Label]:
    own, roles = package.xml(package.related(part, "themeoverride")), attributes(child(root, "{*}clrMapOvr"))
    has_colours = child(own, A + "clrScheme") is not None
    if has_colours or roles:
        theme = Theme(own if has_colours else theme.root, roles)
    labels = list(_ChartReader(root, theme, on_slide=package.format is POWERPOINT).labels())
    added = package.xml(package.related(part, "chartusershapes"))
    for shape in () if added is None else added.iter("{*}sp"):
        labels += shape_labels(shape, theme, "chart text", theme.shape_fill(root))
    return list(dict.fromkeys(labels))


def _is_on(parent: "Element | None", tag: str) -> bool:
    switch = child(parent, tag)
    return switch is not None and truthy(switch.get("val", "1"))


def _value(parent: "Element | None", name: str) -> str:
    return attribute(child(parent, C + name), "val")


class _ChartReader:
    """Newer kinds of chart, such as waterfalls, give most of these elements the same names in another namespace."""

    def __init__(self, root: Element, theme: Theme, *, on_slide: bool) -> None:
        self._theme, self._chart = theme, child(root, "{*}chart")
        page = Paint(theme.colours["bg1"]) if "bg1" in theme.colours else WHITE
        usual = _plain(theme, 10.0, theme.shape_fill(root, (CLEAR if on_slide else page,)))
        # Office's last eight styles of chart are dark, and the file does not spell them out.
        if integer(attribute(next(root.iter(C + "style"), None), "val")) > 40 and child(root, "{*}spPr") is None:
            usual = replace(usual, ink=WHITE, fills=((BLACK,),), doubt="The chart's style may change the colours.")
        self._usual = self._styled("chart text", root, usual, filled=False)

    def _styled(self, noun: str, holder: "Element | None", usual: Label, *, filled: bool = True) -> Label:
        look = descend(holder, "{*}txPr", A + "p", A + "pPr", A + "defRPr")
        label = _label(noun, "", [look], self._theme, usual)
        fill = self._theme.shape_fill(holder) if filled else (CLEAR,)
        doubt = None if all(paint.opacity >= 1 for paint in fill) else label.doubt
        return replace(label, fills=(*label.fills, fill), doubt=doubt)

    def labels(self) -> Iterator[Label]:
        chart, area = self._chart, child(self._chart, "{*}plotArea")
        if chart is None or area is None:
            return
        yield from self._title("chart title", chart, 1.2)
        if (legend := child(chart, "{*}legend")) is not None:
            yield self._styled("chart legend", legend, self._usual)
        if (table := child(area, C + "dTable")) is not None:
            yield self._styled("chart table", table, self._usual)
        for axis in area.iterchildren(*_AXES):
            if not (_is_on(axis, C + "delete") or truthy(axis.get("hidden"))):
                yield from self._title("axis title", axis, 1.0)
                if _value(axis, "tickLblPos") != "none":
                    yield self._styled("axis label", axis, self._usual, filled=False)
        inside = replace(self._usual, fills=(*self._usual.fills, self._theme.shape_fill(area)))
        for series in area.iter(C + "ser"):
            yield from self._data_labels(series, inside)
        for labels in area.iter("{*}dataLabels"):
            on_series = (self._series_fill(labels.getparent(), varied=True),) * (labels.get("pos") != "outEnd")
            yield self._styled("data label", labels, replace(inside, fills=inside.fills + on_series, doubt=_ON_SERIES))

    def _title(self, noun: str, owner: Element, scale: float) -> Iterator[Label]:
        if (title := child(owner, "{*}title")) is None:
            return
        # Titles are bold unless they say otherwise, and a chart's own is larger than the rest of its text.
        size = 18.0 if scale > 1 and self._usual.size == 10 else self._usual.size * scale
        usual = self._styled(noun, title, replace(self._usual, size=size, bold=True))
        runs = list(_runs(noun, descend(title, "{*}tx", "{*}rich"), self._theme, usual))
        yield from runs or [replace(usual, text="".join(item.text or "" for item in title.iter("{*}v")))]

    def _data_labels(self, series: Element, inside: Label) -> Iterator[Label]:
        plot, shared = series.getparent(), child(series, C + "dLbls")
        shared = child(plot, C + "dLbls") if shared is None else shared
        if plot is None or shared is None:
            return
        kind = local_name(plot)
        for labels in (shared, *shared.iterchildren(C + "dLbl")):
            if _is_on(labels, C + "delete") or not any(_is_on(labels, tag) for tag in _SHOWN):
                continue
            beside = kind.startswith("bar") and "tacked" not in _value(plot, "grouping")
            position = _value(labels, "dLblPos") or _value(shared, "dLblPos") or ("outEnd" if beside else "ctr")
            usual = inside
            if position in _INSIDE and kind.startswith(_FILLED_PLOTS):
                varied = kind.startswith(("pie", "doughnut", "ofPie"))
                fill = self._series_fill(series, varied=varied, point=_value(labels, "idx"))
                usual = replace(inside, fills=(*inside.fills, fill), doubt=_ON_SERIES)
            usual = self._styled("data label", shared, usual, filled=labels is shared)
            usual = usual if labels is shared else self._styled("data label", labels, usual)
            yield from list(_runs("data label", descend(labels, C + "tx", C + "rich"), self._theme, usual)) or [usual]

    def _series_fill(self, series: "Element | None", *, varied: bool, point: str = "") -> Fill:
        """Series and slices with no fill of their own take the theme's accents in turn."""
        count = integer(_value(descend(series, C + "val", C + "numRef", C + "numCache"), "ptCount"), 6)
        own = {_value(each, "idx"): each for each in (() if series is None else series.iterchildren(C + "dPt"))}
        paints: list[Paint] = []
        for index in [point] if point else {*own, *map(str, range(min(max(count, 1), 12)))}:
            turn = integer(index if varied else _value(series, "idx"))
            usual = self._theme.shape_fill(series, (Paint(self._theme.colours.get(f"accent{turn % 6 + 1}")),))
            paints += self._theme.shape_fill(own.get(index), usual)
        return tuple(sorted(set(paints), key=repr))
