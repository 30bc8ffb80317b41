"""Gathers a page's runs into segments: lines, parted wherever a wide gap may be the edge of a column or cell."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from preflight.engines.pdf.layout.analysis.parts import Look, Segment
from preflight.engines.pdf.layout.cutting import cut_at_character, cut_at_position
from preflight.engines.pdf.layout.lines import is_bold
from preflight.engines.pdf.model import Paint, Run, join_runs

WIDE_GAP = 0.95  # in font sizes
_NEAR_GAP = 0.45  # between text that is not painted in one go
_SPACES = re.compile(r"(?<=\S)\s{4,}(?=\S)")
_ITALIC = re.compile(r"ital|obli|[-,](?:\w*it)\b|^(?:cmti|cmsl|sfti)|TI$", re.I)
_ITALIC_FLAG = 64


@lru_cache(maxsize=1024)
def tone(paint: Paint) -> tuple[float, ...]:
    """Roughly its red, green and blue: enough to tell colours apart, whatever their space."""
    space, operands = paint
    try:
        values = [round(float(value), 2) for value in operands.split()]
    except ValueError:
        return ()
    if len(values) == 4:
        return tuple(round((1 - value) * (1 - values[3]), 2) for value in values[:3])
    return tuple(values * 3 if len(values) == 1 and space == "DeviceGray" else values)


@lru_cache(maxsize=1024)
def _is_italic(name: str) -> bool:
    return bool(_ITALIC.search(name))


def look_of(run: Run) -> Look:
    font = run.font
    italic = _is_italic(font.name) or bool(font.descriptor.integer("/Flags") & _ITALIC_FLAG)
    return Look(round(run.size * 2) / 2, is_bold(run), italic, font.name, tone(run.ink.fill))


def ink_of(run: Run) -> tuple[float, float]:
    """Its left and right, without the spaces at its ends."""
    text = run.text
    if not run.upright or not (text[:1].isspace() or text[-1:].isspace()):
        return run.left, run.right
    space = min((0.6 if run.font.fixed_pitch else 0.26) * run.size, (run.right - run.left) / len(text))
    return run.left + space * (len(text) - len(text.lstrip())), run.right - space * (len(text) - len(text.rstrip()))


def segment_of(content: list[Run], order: int, last_order: int) -> Segment | None:
    inked = [run for run in content if run.text.strip()]
    if not inked:
        return None
    main, uniformity = inked[0], 1.0
    look = look_of(main)
    if len(inked) > 1:
        looks = [look_of(run) for run in inked]
        amounts: Counter[Look] = Counter()
        for each, run in zip(looks, inked, strict=True):
            amounts[each] += sum(map(str.isalnum, run.text)) + 0.01  # type: ignore[assignment]
        look = max(amounts, key=amounts.__getitem__)
        main = inked[looks.index(look)]
        # Small capitals are two sizes of one font.
        alike = [each for each in amounts if each[1:] == look[1:] and 0.7 < each.size / (look.size or 1) < 1.45]
        uniformity = sum(amounts[each] for each in alike) / amounts.total()
        if len(alike) > 1 and all(run.text == run.text.upper() for run in inked):
            look = max(alike)
    left = min(ink_of(run)[0] for run in inked[:2])
    right = max(ink_of(run)[1] for run in inked[-2:])
    text = join_runs(content)
    return Segment(inked, text, left, right, main, content, order, last_order, look, uniformity, text_left=left)


def joined(first: Segment, second: Segment) -> Segment:
    content = first.content + second.content
    if second.left < first.right - first.size:
        content.sort(key=lambda run: run.left)
    segment = segment_of(content, min(first.order, second.order), max(first.last_order, second.last_order))
    assert segment is not None
    segment.tabbed = first.tabbed or second.tabbed
    return segment


def parted(segment: Segment, x: float) -> list[Segment]:
    """At a rule that runs through it."""
    runs = [part for run in segment.content for part in cut_at_position(run, x)]
    sides = (
        [run for run in runs if run.left + run.right < 2 * x],
        [run for run in runs if run.left + run.right >= 2 * x],
    )
    parts = [segment_of(side, segment.order, segment.last_order) for side in sides]
    return [part for part in parts if part] if all(parts) else [segment]


def on_one_line(first: Run, second: Run) -> bool:
    """Raised and lowered text stays in its line."""
    small, large = sorted((first.size, second.size))
    return abs(first.baseline - second.baseline) < 0.55 * min(large, 1.7 * small)


def _at_spaces(run: Run) -> Iterator[Run]:
    while "    " in run.text and (spaces := _SPACES.search(run.text)):
        *head, run = cut_at_character(run, spaces.end())
        if not head:
            break
        yield from head
    yield run


def _goes_on(last: Run, run: Run) -> bool:
    if not (last.upright and run.upright):
        reach = WIDE_GAP * max(last.size, run.size)
        across = max(last.left - run.right, run.left - last.right, last.top - run.bottom, run.top - last.bottom)
        return last.upright == run.upright and across < reach
    size = max(last.size, run.size)
    gap = ink_of(run)[0] - ink_of(last)[1]
    return on_one_line(last, run) and gap < (WIDE_GAP + 0.3 * last.text.endswith(" ")) * size and run.right > last.left


def segments_of(runs: list[Run]) -> list[Segment]:
    """Blank runs that follow no text are left out."""
    chains: list[list[Run]] = []
    last = None
    for whole in runs:
        for run in _at_spaces(whole):
            if not run.text.strip():
                # The rest of a sequence with replacement text has none of its own, and goes with the first part.
                if last and (run.mark.replaced or (on_one_line(last, run) and run.left > last.left)):
                    chains[-1].append(run)
                continue
            if not (last and _goes_on(last, run)):
                chains.append([])
            chains[-1].append(run)
            last = run
    found = [segment for order, chain in enumerate(chains) if (segment := segment_of(chain, order, order))]
    merged = [segment for segment in found if not segment.main.upright]
    for row in rows_of([segment for segment in found if segment.main.upright]):
        merged.append(row[0])
        for segment in row[1:]:
            before = merged[-1]
            gap, size = segment.left - before.right, min(before.size, segment.size)
            if gap < _NEAR_GAP * size and (gap > -size or not _collide(before, segment)):
                merged[-1] = joined(before, segment)
            else:
                merged.append(segment)
    return sorted(merged, key=lambda segment: segment.order)


def _collide(first: Segment, second: Segment) -> bool:
    """Whether one is painted over the other, rather than into a hole that it left."""
    return any(min(a.right, b.right) - max(a.left, b.left) > a.size for a in first.runs for b in second.runs[:3])


def rows_of(segments: list[Segment]) -> list[list[Segment]]:
    """Those that share a baseline, from the top down and from left to right."""
    rows: list[list[Segment]] = []
    anchor = None
    for segment in sorted(segments, key=lambda segment: segment.baseline):
        if anchor and _level(anchor, segment):
            rows[-1].append(segment)
            anchor = segment if len(anchor.text) < 4 else anchor
        else:
            rows.append([segment])
            anchor = segment
    for row in rows:
        row.sort(key=lambda segment: segment.left)
    return rows


def _level(first: Segment, second: Segment) -> bool:
    if min(len(first.text), len(second.text)) < 4:
        return on_one_line(first.main, second.main)
    return abs(first.baseline - second.baseline) < 0.3 * min(first.size, second.size)
