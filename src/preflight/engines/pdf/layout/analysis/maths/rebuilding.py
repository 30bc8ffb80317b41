"""Rebuilds a formula's fractions, roots, matrices, limits and scripts from the places of its glyphs, as MathML."""

from collections import defaultdict
from itertools import groupby, pairwise
from statistics import median

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import shared_width, union
from preflight.engines.pdf.layout.analysis.maths.glyphs import AXIS, Atom
from preflight.engines.pdf.layout.analysis.maths.symbols import (
    BARS,
    BRACES,
    CLOSING,
    FUNCTION,
    LARGE,
    OPENING,
    RELATIONS,
    STRETCHY,
)
from preflight.engines.pdf.layout.analysis.maths.tokens import Unclear, markup_of, tag, whole_signs, words_and_numbers

_MAX_GLYPHS = 600
# In font sizes.
_LEVEL, _TALL, _COLUMN_GAP = 0.12, 1.5, 0.6
_SMALLER = 0.87
_WIDE_SPACE = '<mspace width="1em"/>'


def mathml_of(lines: list[tuple[list[Atom], list[Box]]]) -> str | None:
    """Of each line's glyphs and bars. None unless every one of them has found its place."""
    if sum(len(atoms) for atoms, _ in lines) > _MAX_GLYPHS:
        return None
    try:
        rows = [_line(_with_bars(whole_signs(atoms), bars)) for atoms, bars in lines]
    except (Unclear, RecursionError):
        return None
    body = rows[0] if len(rows) == 1 else _table([[row] for row in rows])
    return tag('math xmlns="http://www.w3.org/1998/Math/MathML" display="block"', body)


def _table(rows: list[list[str]]) -> str:
    return tag("mtable", *(tag("mtr", *(tag("mtd", cell) for cell in row)) for row in rows))


def _replaced(atoms: list[Atom], parts: list[Atom], markup: str, baseline: float, *more: Box) -> list[Atom]:
    box = union([*(part.box for part in parts), *more])
    whole = Atom("", box, baseline, _size_of(parts), min(part.order for part in parts), markup=markup)
    return sorted([whole, *(atom for atom in atoms if atom not in parts)], key=lambda atom: atom.order)


def _size_of(atoms: list[Atom]) -> float:
    """Some writers make a large sign by setting it in a large size."""
    return max([atom.size for atom in atoms if atom.text not in STRETCHY] or [atom.size for atom in atoms])


def _with_bars(atoms: list[Atom], bars: list[Box]) -> list[Atom]:
    """The narrowest first, since the wider ones hold them."""
    waiting = sorted(bars, key=lambda bar: bar[0] - bar[2])
    while waiting:
        left, top, right, bottom = bar = waiting.pop()
        y = (top + bottom) / 2
        if any(atom.text in BRACES and atom.left <= left and abs(atom.middle - y) < atom.size / 2 for atom in atoms):
            continue
        others = [other[1] for other in waiting if shared_width(other, bar) > 0.9 * (right - left)]
        above = _beside_bar(atoms, bar, max((each for each in others if each < y), default=-1e9), y)
        below = _beside_bar(atoms, bar, y, min((each for each in others if each > y), default=1e9))
        root = next((atom for atom in atoms if atom.text == "√" and _touches(atom, bar)), None)
        if not below:
            raise Unclear
        if root:
            atoms = _with_root(atoms, root, [atom for atom in below if atom.middle < root.box[3]], bar)
        elif above:
            markup = tag("mfrac", _line(above), _line(below))
            atoms = _replaced(atoms, above + below, markup, y + AXIS * _size_of(above + below), bar)
        else:
            markup = tag('mover accent="true"', _line(below), tag("mo", "¯"))
            atoms = _replaced(atoms, below, markup, _baseline(below), bar)
    return atoms


def _touches(root: Atom, bar: Box) -> bool:
    return abs(root.right - bar[0]) < 0.3 * root.size and abs(root.box[1] - bar[1]) < 0.3 * root.size


def _beside_bar(atoms: list[Atom], bar: Box, top: float, bottom: float) -> list[Atom]:
    """The nearest glyph between the heights, and those that were painted with it."""

    def fits(atom: Atom) -> bool:
        slack = 0.3 * atom.size
        within = bar[0] - slack < atom.left and atom.right < bar[2] + slack and bar[0] < atom.centre < bar[2]
        return within and top < atom.middle < bottom

    def distance(atom: Atom) -> float:
        return max(bar[1] - atom.box[3], atom.box[1] - bar[3]) / atom.size

    groups = [list(group) for inside, group in groupby(atoms, fits) if inside]
    nearest = min(groups, key=lambda group: min(map(distance, group)), default=[])
    return nearest if nearest and min(map(distance, nearest)) < 0.8 else []


def _with_root(atoms: list[Atom], root: Atom, inside: list[Atom], bar: Box) -> list[Atom]:
    if not inside:
        raise Unclear
    index = [
        atom
        for atom in atoms
        if atom.size < _SMALLER * _size_of(inside)
        and root.left < atom.right < root.right
        and atom.right - root.left > 0.15 * root.size
        and root.box[1] - atom.size < atom.middle < root.middle + 0.1 * root.height
    ]
    markup = tag("mroot", _line(inside), _line(index)) if index else tag("msqrt", _line(inside))
    return _replaced(atoms, [root, *inside, *index], markup, _baseline(inside), bar)


def _baseline(atoms: list[Atom]) -> float:
    size = _size_of(atoms)
    full = [atom for atom in atoms if atom.size > _SMALLER * size and atom.text not in BRACES]
    plain = [atom for atom in full if atom.text and atom.text not in STRETCHY]
    return median(atom.baseline for atom in plain or full or atoms)


def _with_fences(atoms: list[Atom]) -> list[Atom]:
    """Tall brackets that hold several rows make a matrix. A lone brace makes cases."""
    size, opened = _size_of(atoms), list[Atom]()
    tall = [atom for atom in atoms if atom.text and atom.text in OPENING + CLOSING + BARS]
    for fence in sorted((atom for atom in tall if atom.height > _TALL * size), key=lambda atom: atom.left):
        closes = fence.text in CLOSING or (fence.text in BARS and opened and opened[-1].text == fence.text)
        if not closes:
            opened.append(fence)
        elif opened:
            atoms = _fenced(atoms, opened.pop(), fence)
    for fence in reversed(opened):
        atoms = _fenced(atoms, fence, None) if fence.text == "{" else atoms
    return atoms


def _fenced(atoms: list[Atom], opening: Atom, closing: Atom | None) -> list[Atom]:
    end = closing.centre if closing else 1e9
    inside = [a for a in atoms if opening.centre < a.centre < end and abs(a.middle - opening.middle) < opening.height]
    if not inside or len(rows := _rows(inside)) < 2:
        return atoms
    size = _size_of(inside)
    starts, reach = list[float](), -1e9
    for atom in sorted(inside, key=lambda atom: atom.left):
        starts += [atom.left] * (atom.left - reach > _COLUMN_GAP * size)
        reach = max(reach, atom.right)
    columns = list(pairwise([*starts, 1e9]))
    table = _table([[_line([a for a in row if start <= a.left < end]) for start, end in columns] for row in rows])
    fences = [opening, closing] if closing else [opening]
    markup = tag("mrow", markup_of(opening), table, *map(markup_of, fences[1:]))
    return _replaced(atoms, inside + fences, markup, opening.baseline)


def _rows(atoms: list[Atom]) -> list[list[Atom]]:
    size, levels = _size_of(atoms), list[float]()
    for baseline in sorted(a.baseline for a in atoms if a.size > _SMALLER * size and a.text not in BRACES):
        levels += [baseline] * (not levels or baseline - levels[-1] > 0.7 * size)
    rows: dict[float, list[Atom]] = {level: [] for level in levels}
    for atom in atoms:
        rows[min(levels, key=lambda level: abs(level - atom.baseline))].append(atom)
    return list(rows.values())


def _line(atoms: list[Atom]) -> str:
    """One element, for glyphs that are read from left to right."""
    if not atoms:
        return tag("mrow")
    atoms = _with_braces(_with_fences(atoms))
    size, baseline = _size_of(atoms), _baseline(atoms)

    def is_level(atom: Atom) -> bool:
        if atom.size <= _SMALLER * size:
            return bool(atom.markup or atom.text in STRETCHY) and abs(atom.baseline - baseline) < _LEVEL * size
        return abs(atom.baseline - baseline) < (0.3 if atom.markup or atom.text in STRETCHY else _LEVEL) * size

    level = [atom for atom in atoms if is_level(atom) or (atom.text == "′" and atom.size > _SMALLER * size)]
    rest = [atom for atom in atoms if atom not in level]
    if not level or any(atom.size > _SMALLER * size and not _may_be_script(atom, atoms) for atom in rest):
        raise Unclear
    bases = words_and_numbers(sorted(level, key=lambda atom: atom.centre))
    if any(shared_width(first.box, second.box) > 0.4 * size for first, second in pairwise(bases)):
        raise Unclear
    scripts: dict[Atom, dict[str, list[Atom]]] = defaultdict(dict)
    for group, is_above in _script_groups(rest, level, baseline):
        base, slot = _slot(group, bases, is_above)
        if (earlier := scripts[base].get(slot)) is None:
            scripts[base][slot] = group
        elif slot in ("under", "over") and group[0].baseline > earlier[0].baseline + 0.7 * group[0].size:
            stack = _table([[_line(earlier)], [_line(group)]])
            scripts[base][slot] = _replaced(earlier + group, earlier + group, stack, group[0].baseline)
        else:
            raise Unclear
    return _grouped(bases, scripts, size)


def _may_be_script(atom: Atom, atoms: list[Atom]) -> bool:
    """Scripts of scripts are set no smaller after the second level."""
    return atom.size < 6.5 and all(shared_width(atom.box, each.box) < 1 for each in atoms if each is not atom)


def _with_braces(atoms: list[Atom]) -> list[Atom]:
    for brace in sorted((atom for atom in atoms if atom.text in BRACES), key=lambda atom: atom.right - atom.left):
        side = 1 if brace.text == "⏟" else -1
        held = [a for a in atoms if brace.left < a.centre < brace.right and (a.middle - brace.middle) * side < 0]
        beyond = [list(group) for far, group in groupby(atoms, lambda a: (a.middle - brace.middle) * side > 0) if far]  # noqa: B023
        note = next((each for each in beyond if shared_width(union(a.box for a in each), brace.box) > 0), [])
        if not held:
            raise Unclear
        name = "munder" if side > 0 else "mover"
        markup = tag(name, _line(held), markup_of(brace))
        markup = tag(name, markup, _line(note)) if note else markup
        atoms = _replaced(atoms, [*held, brace, *note], markup, _baseline(held))
    return atoms


def _script_groups(scripts: list[Atom], level: list[Atom], baseline: float) -> list[tuple[list[Atom], bool]]:
    """Each script or limit, and whether it is above the line."""
    sides: dict[bool, list[list[Atom]]] = {True: [], False: []}
    last: list[Atom] = []
    for atom in sorted(scripts, key=lambda atom: atom.order):
        near = bool(last) and shared_width(union(each.box for each in last), atom.box) > -0.6 * atom.size
        parted = near and any(last[-1].order < each.order < atom.order for each in level)
        inner = near and atom.size < _SMALLER * last[0].size and abs(atom.baseline - last[0].baseline) < last[0].size
        if not parted and (inner or (near and abs(atom.baseline - last[0].baseline) < 0.3 * atom.size)):
            last.append(atom)
        else:
            sides[atom.baseline < baseline].append(last := [atom])
    return [(group, is_above) for is_above, groups in sides.items() for group in groups]


def _slot(group: list[Atom], bases: list[Atom], is_above: bool) -> tuple[Atom, str]:
    box = union(atom.box for atom in group)
    centre, size = (box[0] + box[2]) / 2, group[0].size
    covered = [base for base in bases if shared_width(base.box, box) > 0]
    if covered:
        span = union(base.box for base in covered)
        base = min(covered, key=lambda base: abs(base.centre - centre))
        clear = group[0].middle < base.box[1] if is_above else group[0].middle > base.box[3] + 0.1 * size
        takes_limits = base.text in LARGE or base.text in RELATIONS or FUNCTION.fullmatch(base.text)
        if clear and takes_limits and min(abs(base.centre - centre), abs((span[0] + span[2]) / 2 - centre)) < size / 2:
            return base, "over" if is_above else "under"
    before = [base for base in bases if base.left < box[0] - 0.1 * size]
    if not before or box[0] - before[-1].right > size or box[0] < before[-1].centre - 0.2 * size:
        raise Unclear
    base = before[-1]
    if max(base.box[1] - box[3], box[1] - base.box[3]) > 0.5 * size:
        raise Unclear
    return base, "sup" if is_above else "sub"


def _scripted(markup: str, slots: dict[str, list[Atom]]) -> str:
    for pair in (("under", "over"), ("sub", "sup")):
        if used := [slot for slot in pair if slot in slots]:
            markup = tag("m" + "".join(used), markup, *(_line(slots[slot]) for slot in used))
    return markup


def _grouped(bases: list[Atom], scripts: dict[Atom, dict[str, list[Atom]]], size: float) -> str:
    """A script after a closing bracket belongs to all that the brackets hold."""
    parts: list[str] = []
    opened: list[tuple[str, int]] = []
    reach = 1e9
    for base in bases:
        box = union([base.box, *(atom.box for group in scripts[base].values() for atom in group)])
        parts += [_WIDE_SPACE] * (box[0] - reach > 0.85 * size)
        reach, markup = box[2], markup_of(base)
        if base.text and base.text in CLOSING:
            while opened and opened[-1][0] in BARS:
                opened.pop()
        if opened and base.text and (base.text in CLOSING or opened[-1][0] == base.text in BARS):
            start = opened.pop()[1]
            markup = tag("mrow", *parts[start:], markup)
            del parts[start:]
        elif base.text and base.text in OPENING + BARS:
            opened.append((base.text, len(parts)))
        parts.append(_scripted(markup, scripts[base]))
    return parts[0] if len(parts) == 1 else tag("mrow", *parts)
