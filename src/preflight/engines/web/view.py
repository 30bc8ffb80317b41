"""Notes what a screen reader offers of a page, with a drawing or a screenshot on which to mark it."""

from collections.abc import Iterator
from dataclasses import replace

from preflight.engines.common.wording import excerpt
from preflight.engines.contract import Announced, Box, PageLayout, PageView
from preflight.engines.web.devtools import Json
from preflight.engines.web.frames import Frame

MAX_ENTRIES = 300
MAX_HEIGHT = 3200
_KINDS = ("landmarks", "headings", "stops")


def view_of(top: Frame, *, pictured: bool) -> PageView:
    top.run("view.scrollToTop")
    sketch = top.run("view.sketch", MAX_HEIGHT)
    width, height = sketch["width"], sketch["height"]
    layout = PageLayout(1, width, height, list(map(tuple, sketch["text"])), list(map(tuple, sketch["images"])))
    parts = {
        frame: frame.run("view.parts", MAX_ENTRIES, [ref for ref, child in frame.children.items() if child])
        for frame in top.walk()
    }
    found = {kind: list(_entries(top, parts, kind)) for kind in _KINDS}
    landmarks, headings, stops = (list(filter(None, found[kind][:MAX_ENTRIES])) for kind in _KINDS)
    if pictured:
        clip = {"x": 0, "y": 0, "width": width, "height": height, "scale": 0.75 if width > 800 else 1}
        shot = top.tab.call("Page.captureScreenshot", format="jpeg", quality=55, clip=clip, captureBeyondViewport=True)
        layout = replace(layout, picture_jpeg_base64=shot["data"])
    left_out = {kind: len(each) - MAX_ENTRIES for kind, each in found.items() if len(each) > MAX_ENTRIES}
    return PageView(excerpt(top.run("view.title")), landmarks, headings, stops, layout, left_out)


def _entries(frame: Frame, parts: dict[Frame, Json], kind: str) -> Iterator[Announced | None]:
    """With those of its frames in their places. None for one that comes after the limit."""
    for each in parts[frame][kind]:
        if not isinstance(each, int):
            name, box = each and excerpt(each["name"]), each and each["box"] and tuple(each["box"])
            yield each and Announced(each["role"], name, box, each.get("level"), tuple(each.get("states", ())))
        elif child := frame.children[each]:
            opening = frame.run("view.opening", each)
            yield from (
                inner and replace(inner, box=_through(inner.box, opening)) for inner in _entries(child, parts, kind)
            )


def _through(box: Box | None, opening: Box | None) -> Box | None:
    if not (box and opening):
        return None
    left, top, right, bottom = (edge + opening[index % 2] for index, edge in enumerate(box))
    is_shown = left < opening[2] and top < opening[3]
    return (left, top, min(right, opening[2]), min(bottom, opening[3])) if is_shown else None
