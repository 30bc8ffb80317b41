"""Gathers a page's runs into segments: lines, parted wherever a gap may be the edge of a column or cell."""

import re
from collections import Counter
from dataclasses import replace
from functools import lru_cache
from itertools import groupby, pairwise

from preflight.engines.contract import Box
from preflight.engines.pdf.cutting import cut_at_character, cut_at_position
from preflight.engines.pdf.joining import join_runs
from preflight.engines.pdf.layout.analysis.drawn import tone
from preflight.engines.pdf.layout.analysis.parts import Look, Segment
from preflight.engines.pdf.layout.lines import is_bold
from preflight.engines.pdf.model import Run
from preflight.engines.pdf.sight.letters import letter_edges

_WIDE_GAP = 0.95  # in font sizes; a tab, rather than a space
_GAP = 0.48  # wider than a space in any but fixed-pitch type
_FIGURE = r"[-–−(+$]*\d[\d,.:/]*[%)*]*"
_FIGURE_END, _FIGURE_START = re.compile(rf"(?<!\S){_FIGURE}\s*$"), re.compile(rf"\s*{_FIGURE}(?!\S)")
_LEADER = re.compile(r"(?:[.·…]\s*){4,}|…{2,}|(?<!\ufffd)\ufffd{6,}\s*$")
_DOTS, _DASHES = re.compile(r"[.·…\s]+"), re.compile(r"[-_=─—–]{5,}")
# Where a run may hold the end of a cell: at the end of each match.
_CUTS = re.compile(rf"(?<=\S)\s{{3,}}(?=\S)|(?<!\S){_FIGURE}\s+(?={_FIGURE}(?!\S))")
_TYPED_CUTS = re.compile(rf"(?<=\S)\s{{2,}}(?=\S)|(?<=\S)\s(?={_FIGURE}(?!\S))|(?<=\d)\s(?=\S)")
_SPACES = re.compile(r"(?<=\S)\s+(?=\S)")
_ITALIC = re.compile(r"ital|obli|[-,](?:\w*it)\b|^(?:cmti|cmsl|sfti)|TI$", re.I)
_ITALIC_FLAG = 64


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


def joined(first: Segment, *others: Segment) -> Segment:
    """From left to right."""
    if not others:
        return first
    parts = (first, *others)
    content = [run for part in parts for run in part.content]
    if any(b.left < a.right - a.size for a, b in pairwise(parts)):
        content.sort(key=lambda run: run.left)
    segment = segment_of(content, min(part.order for part in parts), max(part.last_order for part in parts))
    assert segment is not None
    segment.tabbed = any(a.tabbed or b.tabbed or b.left - a.right > _WIDE_GAP * a.size for a, b in pairwise(parts))
    segment.leader, segment.certainty = any(part.leader for part in parts), min(part.certainty for part in parts)
    segment.index, segment.tabular, segment.marker = first.index, first.tabular, first.marker
    return segment


def parted(segment: Segment, x: float) -> list[Segment]:
    """At a rule that runs through it."""
    runs = [part for run in segment.content for part in cut_at_position(run, x)]
    sides = (
        [run for run in runs if run.left + run.right < 2 * x],
        [run for run in runs if run.left + run.right >= 2 * x],
    )
    parts = [segment_of(side, segment.order, segment.last_order) for side in sides]
    for part in filter(None, parts):
        part.index, part.tabular = segment.index, segment.tabular
    return [part for part in parts if part] if all(parts) else [segment]


def at_nearest_space(segment: Segment, x: float) -> list[Segment]:
    """Or whole, if no space is within a font size and a half."""
    gaps = [(a.right + b.left) / 2 for a, b in pairwise(segment.runs) if b.left - ink_of(a)[1] > 0.15 * a.size]
    for run in segment.runs:
        edges = letter_edges(run) if run.left < x + 2 * run.size and run.right > x - 2 * run.size else None
        gaps += [edges[space.end()] for space in _SPACES.finditer(run.text)] if edges else []
    nearest = min(gaps, key=lambda each: abs(each - x), default=None)
    return [segment] if nearest is None or abs(nearest - x) > 1.5 * segment.size else parted(segment, nearest)


def on_one_line(first: Run, second: Run) -> bool:
    """Raised and lowered text stays in its line."""
    small, large = sorted((first.size, second.size))
    return abs(first.baseline - second.baseline) < 0.55 * min(large, 1.7 * small)


def _cuts(run: Run) -> list[int]:
    text = run.text
    is_widened = any(shown.spacing[1] > 0.3 * abs(shown.spacing[2]) for shown in run.shown or ())
    pattern = _SPACES if is_widened else _TYPED_CUTS if run.font.fixed_pitch else _CUTS
    found = {match.end() for match in pattern.finditer(text)}
    if ".." in text or ". ." in text or "…" in text or "··" in text or "\ufffd" in text:
        found.update(edge for match in _LEADER.finditer(text) for edge in match.span())
    offset = 0
    for before, shown in pairwise(run.shown or ()):
        offset += len(before.text) + shown.after_gap
        spaces = before.text.endswith(" ") + shown.text.startswith(" ")
        if shown.left - before.right > (_GAP - 0.24 * min(spaces, 1)) * run.size:
            found.add(offset)
    return sorted(found - {0, len(text)}, reverse=True)


def _pieces(run: Run) -> list[Run]:
    pieces = []
    for offset in _cuts(run) if run.upright and len(run.text) > 2 else ():
        run, *tail = cut_at_character(run, offset)
        pieces += tail
    return [run, *reversed(pieces)]


def _goes_on(last: Run, run: Run) -> bool:
    if not (last.upright and run.upright):
        reach = _WIDE_GAP * max(last.size, run.size)
        across = max(last.left - run.right, run.left - last.right, last.top - run.bottom, run.top - last.bottom)
        return last.upright == run.upright and across < reach
    return on_one_line(last, run) and run.right > last.left and not _stand_apart(last, run)


def _is_stacked(chain: list[Run], run: Run) -> bool:
    """Under the small text that ends the chain, as an index under an exponent or the lower half of a fraction."""
    last = chain[-1]
    if not (run.upright and abs(run.size - last.size) < 0.1 and 0 < run.baseline - last.baseline < 1.3 * run.size):
        return False
    base = next((each for each in chain[:-12:-1] if run.size < 0.87 * each.size), None)
    return base is not None and on_one_line(base, run) and base.right - 1 < run.left < last.right


def _stand_apart(last: Run, run: Run) -> bool:
    gap = (ink_of(run)[0] - ink_of(last)[1]) / max(last.size, run.size, 1)
    if bool(_LEADER.fullmatch(last.text.lstrip(" \b"))) != bool(_LEADER.fullmatch(run.text.lstrip(" \b"))):
        return True
    if gap < 0.2:
        return False
    figures = bool(_FIGURE_END.search(last.text[-24:])), bool(_FIGURE_START.match(run.text))
    if run.font.fixed_pitch:
        return gap > _WIDE_GAP or any(figures)
    return gap > _GAP or all(figures)


def segments_of(runs: list[Run]) -> tuple[list[Segment], list[Box]]:
    """With the rules that are typed as dashes. Those, leaders, and blank runs that follow no text are left out."""
    chains: list[list[Run]] = []
    last = None
    for whole in _with_initials_lowered(runs):
        for run in _pieces(whole):
            if not run.text.strip():
                # The rest of a sequence with replacement text has none of its own, and goes with the first part.
                if last and (run.mark.replaced or (on_one_line(last, run) and run.left > last.left)):
                    chains[-1].append(run)
                continue
            if not (last and (_goes_on(last, run) or _is_stacked(chains[-1], run))):
                chains.append([])
            chains[-1].append(run)
            last = run
    found = [segment for order, chain in enumerate(chains) if (segment := segment_of(chain, order, order))]
    merged = [segment for segment in found if not segment.main.upright]
    rules = []
    for row in rows_of([segment for segment in found if segment.main.upright]):
        if all(_DASHES.fullmatch(each.text) for each in row):
            rules += [(each.left, each.baseline - 1, each.right, each.baseline) for each in row]
            continue
        start = len(merged)
        for segment in _without_leaders(row):
            before = merged[-1] if len(merged) > start else None
            if before and segment.left < before.right - before.size:
                joins = not _collide(before, segment)
            else:
                joins = before is not None and not before.leader and not _stand_apart(before.runs[-1], segment.runs[0])
            merged[len(merged) - joins :] = [joined(merged[-1], segment) if joins else segment]
    merged.sort(key=lambda segment: segment.order)
    for order, segment in enumerate(merged):
        segment.order = segment.last_order = order
    return merged, rules


def _is_dots(segment: Segment) -> bool:
    """Some fonts do not say which character their leaders' dot is. No word is so narrow."""
    text = segment.text.replace(" ", "").replace("\b", "")
    is_unknown = len(text) > 5 and not text.strip("\ufffd") and segment.width < 0.33 * segment.size * len(text)
    return is_unknown or bool(_DOTS.fullmatch(text))


def _without_leaders(row: list[Segment]) -> list[Segment]:
    """Three dots in a cell stand for a missing figure, and stay."""
    found: list[Segment] = []
    for is_dots, group in groupby(row, _is_dots):
        own = list(group)
        is_leader = is_dots and any(len(each.text) != 3 for each in own) and (len(own) > 1 or len(own[0].text) > 2)
        if is_dots and found and own[0].text == "." and own[0].left - found[-1].right < 0.2 * own[0].size:
            found[-1] = joined(found[-1], own.pop(0))
        if not is_leader:
            found += own
        elif found:
            found[-1].leader = True
    return found


def _with_initials_lowered(runs: list[Run]) -> list[Run]:
    """A large initial that is sunk into its paragraph is taken as the first letter of the first line."""
    for initial in [run for run in runs if run.size > 18 and len(run.text.strip()) == 1 and run.text.strip().isupper()]:
        beside = [
            run
            for run in runs
            if run.size < 0.6 * initial.size
            and initial.top < run.baseline < initial.bottom
            and -0.5 * run.size < run.left - initial.right < 1.5 * run.size
            and run.text.strip()
        ]
        if len({round(run.baseline) for run in beside}) > 1:
            first = min(beside, key=lambda run: run.baseline)
            like = {name: getattr(first, name) for name in ("top", "bottom", "baseline", "size")}
            runs = [run for run in runs if run is not initial]
            runs.insert(runs.index(first), replace(initial, right=first.left, **like))
    return runs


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
