"""Reads a chart's title, and what tells its series apart."""

from collections import Counter

from preflight.engines.common.wording import collapse
from preflight.engines.ooxml.markup import A, C, Element, attribute, child, descend, local_name, truthy
from preflight.engines.ooxml.model import Chart

_ROUND = ("pieChart", "pie3DChart", "doughnutChart", "ofPieChart")
_WITH_MARKERS = ("lineChart", "scatterChart", "radarChart")


def read_chart(root: "Element | None") -> Chart:
    chart = child(root, C + "chart")
    title, area = child(chart, C + "title"), child(chart, C + "plotArea")
    words = "" if title is None else "".join(item.text or "" for item in title.iter(A + "t", C + "v"))
    # A data table gives every value under the name of its series.
    plots = [] if area is None or child(area, C + "dTable") is not None else list(area)
    return Chart(collapse(words), max(map(_told_by_colour, plots), default=0))


def _told_by_colour(plot: Element) -> int:
    series = list(plot.iterchildren(C + "ser"))
    if local_name(plot) in _ROUND:
        values = child(series[0], C + "val") if series and not _labelled(series[0], plot, "showCatName") else None
        return 0 if values is None else sum(1 for _ in values.iter(C + "pt"))
    looks = Counter(_look(each, plot, index) for index, each in enumerate(series) if not _labelled(each, plot))
    return max(looks.values(), default=0)


def _labelled(series: Element, plot: Element, naming: str = "showSerName") -> bool:
    labels = child(series, C + "dLbls")
    labels = child(plot, C + "dLbls") if labels is None else labels
    tags = (C + naming, C + "showVal", C + "showPercent")
    return labels is not None and any(truthy(switch.get("val", "1")) for switch in labels.iter(*tags))


def _look(series: Element, plot: Element, index: int) -> tuple[str, ...]:
    """All that shows of a series without its colour."""
    properties, symbol = child(series, C + "spPr"), "none"
    if local_name(plot) in _WITH_MARKERS:
        symbol = attribute(descend(series, C + "marker", C + "symbol"), "val", "auto")
    return (
        # Automatic markers differ from series to series.
        str(index) if symbol == "auto" else symbol,
        attribute(descend(properties, A + "ln", A + "prstDash"), "val", "solid"),
        attribute(child(properties, A + "pattFill"), "prst"),
        "" if child(properties, A + "blipFill") is None else str(index),
    )
