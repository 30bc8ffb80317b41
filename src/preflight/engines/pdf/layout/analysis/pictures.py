"""Finds figures: images, and groups of shapes that make a drawing or a chart."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import area, grown, holds_centre, intersection, shared_height, shared_width, union
from preflight.engines.pdf.layout.analysis.drawn import WHITE, Drawn
from preflight.engines.pdf.layout.analysis.parts import Picture, Segment, Table
from preflight.engines.pdf.model import Graphic, Page, Run

MIN_SIDE = 14  # points
_REACH = 16  # Shapes that are nearer than this belong together.
_MAX_GROUPS = 300
_LABEL_LENGTH = 32


def _identity(graphic: Graphic) -> tuple[object, ...]:
    return (
        graphic.kind,
        *(round(edge) for edge in graphic.box),
        graphic.image.integer("/Length") if graphic.image else 0,
    )


def running_graphics(pages: dict[Page, Drawn]) -> set[Graphic]:
    """Logos and ornaments that page after page has in the same place. An image is a figure on the first of them."""
    uses: dict[tuple[object, ...], list[Graphic]] = defaultdict(list)
    for drawn in pages.values():
        for graphic in drawn.images + drawn.shapes:
            uses[_identity(graphic)].append(graphic)
    found: set[Graphic] = set()
    for same in uses.values():
        first, count = same[0], len({graphic.page for graphic in same})
        left, top, right, bottom = first.box
        page = first.page
        outer = bottom < 0.2 * page.height or top > 0.8 * page.height or right < 0.12 * page.width
        if count >= (2 if outer or left > 0.88 * page.width else max(3, len(pages) / 2)):
            found.update(graphic for graphic in same if graphic.page is not page or graphic.kind != "image")
    return found


def _clusters(graphics: list[Graphic], page: Page, reach: float) -> list[list[Graphic]]:
    groups: list[tuple[Box, list[Graphic]]] = []
    for graphic in graphics:
        if len(groups) > _MAX_GROUPS:
            return [graphics]  # a scatter plot or a map
        box, members = intersection(graphic.box, (0, 0, page.width, page.height)), [graphic]
        while touching := [
            group for group in groups if min(shared_width(group[0], box), shared_height(group[0], box)) > -reach
        ]:
            groups = [group for group in groups if not any(group is each for each in touching)]
            box = union([box, *(each for each, _ in touching)])
            members, *others = sorted([members, *(each for _, each in touching)], key=len, reverse=True)
            for other in others:
                members += other
        groups.append((box, members))
    return [members for _, members in groups]


def _text_on(box: Box, segments: Iterable[Segment]) -> list[Segment]:
    return [segment for segment in segments if holds_centre(box, segment.box)]


def _is_backdrop(graphic: Graphic, lines: list[Box]) -> bool:
    """Whether it is only the ground that text stands on."""
    box, page = graphic.box, graphic.page
    if min(box[2] - box[0], box[3] - box[1]) < 8:
        return False
    if box[3] - box[1] < 30 and any(_mostly_in(box, grown(line, 3)) for line in lines):
        return graphic.kind != "image"  # the ground of a word
    text = [line for line in lines if holds_centre(box, line)]
    if graphic.kind != "image":
        is_closed = graphic.kind != "stroke" or graphic.shape.path.count(b"c") in (4, 8) or b"h" in graphic.shape.path
        return (is_closed and bool(text) and len(graphic.shape.path) < 1200) or area(
            box
        ) > 0.4 * page.width * page.height
    covered = sum(map(area, text))
    return bool(text) and (covered > 0.12 * area(box) or area(box) > 0.8 * page.width * page.height)


def pictures_of(
    page: Page,
    drawn: Drawn,
    segments: list[Segment],
    cells: list[Segment],
    tables: list[Table],
    running: set[Graphic],
    tagged: list[Run | Graphic],
) -> tuple[list[Picture], list[Segment]]:
    """The figures, and the segments that are not their labels. What is in no figure is decoration."""
    text = [segment.box for segment in segments] + [item.box for item in tagged if isinstance(item, Run)]
    text += [segment.box for segment in cells]
    images = [
        image
        for image in drawn.images
        if not image.mark.artifact and image not in running and not _is_backdrop(image, text)
    ]
    shapes = [
        shape
        for shape in drawn.shapes
        if not shape.mark.artifact and shape not in running and not _is_backdrop(shape, text)
    ]
    bars = [
        panel.graphic
        for panel in drawn.panels
        if panel.colour != WHITE
        and not panel.graphic.mark.artifact
        and not any(holds_centre(table.box, panel.box) for table in tables)
        and area(panel.box) < 0.1 * page.width * page.height
        and not any(area(intersection(panel.box, each)) > 0.3 * min(area(each), area(panel.box)) for each in text)
    ]
    groups = _clusters(images, page, 0.3)
    plain = set(bars)
    pictures = [_picture(page, group) for group in groups]
    for group in _clusters([*shapes, *dict.fromkeys(bars)], page, _REACH):
        drawing = _picture(page, group)
        if holder := next((each for each in pictures if _mostly_in(drawing.box, each.box)), None):
            holder.graphics += group
        elif _is_drawing(group, plain) and not _touches(drawing.box, tagged):
            for inner in [each for each in pictures if _mostly_in(each.box, drawing.box)]:
                pictures.remove(inner)
                drawing.graphics += inner.graphics
            pictures.append(drawing)
    # The frame or shadow of a tagged figure adds nothing to it.
    figures = [item.box for item in tagged if isinstance(item, Graphic) and item.kind == "image"]
    pictures = [
        each
        for each in pictures
        if _is_large(each.box)
        and not any(_mostly_in(box, each.box) and area(box) > area(each.box) / 2 for box in figures)
    ]
    for picture in pictures:
        if any(graphic.kind != "image" for graphic in picture.graphics):
            picture.box = _with_axes(picture.box, drawn)
        labels = _labels(picture, segments)
        picture.runs = [run for label in labels for run in label.content]
        picture.box = union([picture.box, *(label.box for label in labels)])
        segments = [segment for segment in segments if segment not in labels] if labels else segments
    return pictures, segments


def _with_axes(box: Box, drawn: Drawn) -> Box:
    rules = [(start, y, end, y) for y, start, end in drawn.level] + [
        (x, start, x, end) for x, start, end in drawn.upright
    ]
    reach = grown(box, 0.3 * max(box[2] - box[0], box[3] - box[1]))
    return union([box, *(rule for rule in rules if intersection(rule, reach) == rule)]) if area(box) > 3000 else box


def _touches(box: Box, tagged: list[Run | Graphic]) -> bool:
    """Shapes at a figure that has a tag are its frame, or the arrows that lead to it."""
    reach = grown(box, _REACH)
    return any(isinstance(item, Graphic) and area(intersection(reach, item.box)) > 0 for item in tagged)


def _is_large(box: Box) -> bool:
    short, long = sorted((box[2] - box[0], box[3] - box[1]))
    return short >= MIN_SIDE or (short >= 7 and 40 < long < 25 * short)


def _mostly_in(inner: Box, outer: Box) -> bool:
    return area(intersection(inner, outer)) >= 0.8 * area(inner) and holds_centre(outer, inner)


def _picture(page: Page, graphics: list[Graphic]) -> Picture:
    box = intersection(union(graphic.box for graphic in graphics), (0, 0, page.width, page.height))
    return Picture(page, box, -1, list(graphics))


def _is_drawing(group: list[Graphic], bars: set[Graphic]) -> bool:
    """More than a box, an arrow or a column of bullets."""
    sizes = Counter((round(each.box[2] - each.box[0]), round(each.box[3] - each.box[1])) for each in group)
    shapes = [graphic for graphic in group if graphic not in bars]
    if sum(len(shape.shape.path) for shape in shapes) > 900 and (len(sizes) > 1 or len(group) == 1):
        return True
    if len(sizes) >= 3 and any(len({round(each.box[side]) for each in group}) == 1 for side in (0, 3)):
        return True  # bars that rise from one line
    return len(sizes) >= 4 or (len(shapes) >= 3 and len(sizes) >= 3)


def _labels(picture: Picture, segments: list[Segment]) -> list[Segment]:
    """The scattered words and figures of a chart mean nothing when read one by one. Sentences stay text."""
    if all(graphic.kind == "image" for graphic in picture.graphics):
        return []
    inside = _text_on(picture.box, segments)
    near = [segment for segment in _text_on(grown(picture.box, 22), segments) if len(segment.text) <= 12]
    labels = (
        [s for s in segments if (s in inside or s in near) and len(s.text) <= _LABEL_LENGTH] if inside or near else []
    )
    figures = sum(any(map(str.isdigit, label.text)) for label in labels)
    return labels if len(labels) >= 5 and figures >= 3 and sum(len(s.text) > _LABEL_LENGTH for s in inside) < 3 else []
