"""Decides which paragraphs are headings, and which are items of lists."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from preflight.engines.pdf.layout.analysis.headings import Style, style_of
from preflight.engines.pdf.layout.analysis.learned.deciding import Deciding, by_name, decide
from preflight.engines.pdf.layout.analysis.learned.surroundings import ABSENT, Features, Surroundings
from preflight.engines.pdf.layout.analysis.learned.wording import NAMES, shape_of
from preflight.engines.pdf.layout.analysis.parts import Area, Paragraph, Table
from preflight.engines.pdf.layout.lines import letters_of

_MAX_HEADING = 250  # characters
_OPENING, _LEAST_TITLE = 6, 0.2
_NEIGHBOUR = (
    "scale",
    "bold",
    "capitals",
    "marked",
    "underlined",
    "other_colour",
    "x",
    "starts_lower",
    "when",
    "address",
)


def find_roles(flows: list[list[Area]], named: set[str], around: Surroundings) -> Deciding[None]:
    """The first flow is the document's, and the others are those of cells. `named` is what bookmarks name."""
    paragraphs = [each for each in flows[0] if isinstance(each, Paragraph)]
    named = (named | {letters_of(each.text) for each in paragraphs if each.kind == "contents"}) - {""}
    described = {each: found for flow in flows for each, found in _features(flow, flow is not flows[0], named)}
    by_style: dict[Style, list[Paragraph]] = defaultdict(list)
    for each in paragraphs:
        by_style[style_of(each)].append(each)
    short = [each for each in paragraphs if each.kind == "text" and _may_be_heading(each) and len(flows[0]) > 1]
    features = _table(short, described, around)
    guesses = dict(zip(short, (yield from decide("heading-guess", short, features)), strict=True))
    # Headings of one style stand or fall together.
    totals = {style: sum(guesses.get(each, 0) for each in same) for style, same in by_style.items()}
    on_page: Counter[object] = Counter()
    for each, guess in guesses.items():
        on_page[each.page] += guess  # type: ignore[assignment]
    places = {each: at for at, each in enumerate(paragraphs)}

    def context(paragraph: Paragraph) -> dict[str, float]:
        style, at, guess = style_of(paragraph), places[paragraph], guesses[paragraph]
        others = len(by_style[style]) - 1
        beside = {step: paragraphs[at + step] if 0 <= at + step < len(paragraphs) else None for step in (-2, -1, 1, 2)}
        return {
            "guess": guess,
            "style_guess": (totals[style] - guess) / others if others else ABSENT,
            "page_guess": on_page[paragraph.page] - guess,
            **{f"guess_{step}": guesses.get(each, 0) if each else ABSENT for step, each in beside.items()},
        }

    answers = yield from decide("heading", short, features, by_name([context(each) for each in short]))
    for paragraph, probability in zip(short, answers, strict=True):
        paragraph.heading = probability
        if probability > 0.5:
            paragraph.kind = "heading"
    # A document that opens with a line that stands out at all has that for its title.
    opening = [each for each in paragraphs[:_OPENING] if each.page is paragraphs[0].page]
    title = max(opening, key=lambda each: each.heading, default=None)
    if title and title.page.number == 1 and title.heading > _LEAST_TITLE:
        title.kind = "heading"
    marked = [each for each in described if each.kind == "text" and each.marker]
    answers = yield from decide("item", marked, _table(marked, described, around))
    for at, paragraph in enumerate(marked):
        # Items that count on from each other stand or fall together.
        near = [n for n in (at - 1, at + 1) if 0 <= n < len(marked) and _counts_on(paragraph, marked[n], n - at)]
        if answers[at] + sum(answers[n] for n in near) > 0.5 * (1 + len(near)):
            paragraph.kind = "item"


def _may_be_heading(paragraph: Paragraph) -> bool:
    return len(paragraph.text) < _MAX_HEADING and sum(map(str.isalnum, paragraph.text)) > 1


def _table(own: Sequence[Paragraph], described: dict[Paragraph, dict[str, float]], around: Surroundings) -> Features:
    features = by_name([described[each] for each in own])
    if not own:
        return features
    first, last = (np.array([each.lines[end].index for each in own], np.intp) for end in (0, -1))
    shapes = np.array([shape_of(each.text) for each in own], np.float32).T
    features |= {f"whole_{name}": column for name, column in zip(NAMES, shapes, strict=True)}
    features |= around.at("", first) | around.at(
        "last_", last, ("gap_down", "rule_down", "rule_down_length", "column_right")
    )
    for name, anchor in (("before", first), ("after", last), ("second", last)):
        other = features.pop(f"{name}_index").astype(np.intp)
        features |= around.at(f"{name}_", other, _NEIGHBOUR) | around.between(f"to_{name}_", anchor, other)
    return features


def _features(flow: list[Area], in_cell: bool, named: set[str]) -> Iterator[tuple[Paragraph, dict[str, float]]]:
    flow = [
        each for each in flow if isinstance(each, Table) or (isinstance(each, Paragraph) and each.kind != "running")
    ]
    paragraphs = [each for each in flow if isinstance(each, Paragraph)]
    counts, amounts, sizes = Counter[Style](), Counter[Style](), defaultdict[object, list[float]](list)
    texts = Counter(each.text for each in paragraphs)
    styles = {each: style_of(each) for each in paragraphs}
    for each, style in styles.items():
        counts[style] += 1
        amounts[style] += len(each.text)
        sizes[each.page].append(style.look.size)
    total, largest = amounts.total() or 1, {page: max(own) for page, own in sizes.items()}
    marked = [each for each in paragraphs if each.marker]
    for at, paragraph in enumerate(flow):
        if not isinstance(paragraph, Paragraph):
            continue
        style, marker, page = styles[paragraph], paragraph.marker, paragraph.page
        found = {
            "in_cell": in_cell,
            "place": min(at, 12),
            "to_end": min(len(flow) - at, 8),
            "pages": len(sizes),
            "page_paragraphs": len(sizes[page]),
            "lines": len(paragraph.lines),
            "least_uniformity": min(line.uniformity for line in paragraph.lines),
            "off_centre": abs(paragraph.box[0] + paragraph.box[2] - page.width) / page.width,
            "hangs": (paragraph.lines[-1].left - paragraph.lines[0].text_left) / max(style.look.size, 1),
            "named": letters_of(paragraph.text) in named if named else ABSENT,
            "repeats": texts[paragraph.text],
            "style_count": counts[style],
            "style_share": amounts[style] / total,
            "style_length": amounts[style] / counts[style],
            "of_largest": style.look.size / max(largest[page], 1),
            "larger_styles": len({each.look.size for each in counts if each.look.size > style.look.size}),
            "marked_share": len(marked) / len(paragraphs),
            "drawn_marker": bool(marker and not marker.text),
            "marker_end": "x.)]".find(marker.text[-1:]) if marker and marker.positions else ABSENT,
        }
        for name, step in (("follows", -1), ("leads", 1)):
            near = flow[at + 1 : at + 13] if step > 0 else flow[max(at - 12, 0) : at][::-1]
            found[name] = (
                next((n for n, each in enumerate(near) if _counts_on(paragraph, each, step)), 20) if marker else 30
            )
        for name, step in (("before", -1), ("after", 1), ("second", 2)):
            other = flow[at + step] if 0 <= at + step < len(flow) else None
            found |= {
                f"{name}_index": other.lines[-1 if step < 0 else 0].index if isinstance(other, Paragraph) else -1,
                f"{name}_length": len(other.text) if isinstance(other, Paragraph) else -1 if other else ABSENT,
                f"{name}_on_page": bool(other and other.page is page),
                f"{name}_same_style": isinstance(other, Paragraph) and styles[other] == style,
            }
        yield paragraph, found


def _counts_on(paragraph: Paragraph, other: Area, step: int) -> bool:
    if not (isinstance(other, Paragraph) and other.marker and paragraph.marker):
        return False
    return other.marker.follows(paragraph.marker) if step > 0 else paragraph.marker.follows(other.marker)
