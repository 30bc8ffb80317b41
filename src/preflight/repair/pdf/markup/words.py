"""Turns text that is placed on pages into text that flows: its spaces, hyphens, line breaks and raised marks."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Literal

from preflight.engines.pdf.joining import is_right_to_left, join_runs
from preflight.engines.pdf.roles import joins_block
from preflight.engines.pdf.semantic.model import ROOT, Item, Kid, Model, Part, items_in
from preflight.engines.pdf.semantic.stops import PICTURES, text_of
from preflight.repair.pdf.markup.hyphens import BROKEN, Hyphens

# A line may end in the middle of a word after these, and in scripts that have no spaces.
_UNSPACED = re.compile("[-\u2010–—/\u0e00-\u0eff\u2e80-\u9fff\uff00-\uffef]")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"})
_SMALL_WORD = re.compile(r"(?:and|or|to|for|in|on|at|by|is|the|with) ")
_SMALLER = 0.87


@dataclass(slots=True)
class Words:
    """Of one run, or of a part that is read by a text of its own."""

    text: str
    first: Item
    last: Item
    before: Literal["", " ", "\n"] = ""
    script: Literal["", "sup", "sub"] = ""
    is_replacement: bool = False


def worded(model: Model, replacement: Callable[[Part], str | None]) -> dict[Kid, Words]:
    leaves = list(_leaves(model, replacement))
    blocks = [[words for _, _, words in group] for _, group in groupby(leaves, lambda leaf: leaf[0])]
    breaks = [(a.text, b.text) for block in blocks for a, b in _line_ends(block) if BROKEN.search(a.text)]
    hyphens = Hyphens((words.text for _, _, words in leaves), breaks, model.language)
    for block in blocks:
        places = {id(words): index for index, words in enumerate(block)}
        _space(block)
        _break_lines(block)
        for before, after in _line_ends(block):
            if BROKEN.search(before.text):
                mending = hyphens.mending(before.text, after.text)
                before.text = BROKEN.sub("" if mending == "closed" else "-", before.text)
                after.text, after.before = after.text.lstrip(), " " if mending == "suspended" else ""
                for blank in block[places[id(before)] + 1 : places[id(after)]]:
                    blank.text = blank.before = ""
    for _, _, words in leaves:
        words.text = words.text.replace("\u00ad", "")
    return {kid: words for _, kid, words in leaves}


def _leaves(model: Model, replacement: Callable[[Part], str | None]) -> Iterator[tuple[int, Kid, Words]]:
    """Each with the block that it is read in."""
    parts = model.parts
    pending: list[tuple[int, Kid]] = [(ROOT, kid) for kid in reversed(parts[ROOT].kids)]
    while pending:
        block, kid = pending.pop()
        if isinstance(kid, Item):
            if kid.kind == "text":
                text = text_of([kid]) if is_right_to_left(kid.text) else kid.text
                yield block, kid, Words(text.translate(_LIGATURES), kid, kid)
            continue
        part = parts[kid]
        if not (block and (joins_block(part.role, parts[block].role) or part.role in PICTURES)):
            block = kid
        if (text_of_its_own := replacement(part)) is None and part.role not in PICTURES:
            pending += [(block, inner) for inner in reversed(part.kids)]
        elif items := list(items_in(parts, kid)):
            runs = [item for item in items if item.kind == "text"] or items
            text = "\ufffc" if part.role in PICTURES else text_of_its_own or ""
            yield block, kid, Words(text, runs[0], runs[-1], is_replacement=True)


def _is_new_line(before: Item, after: Item) -> bool:
    if before.page_number != after.page_number:
        return True
    if not (before.size and after.size):
        return after.top >= before.bottom or after.bottom <= before.top
    return abs(after.baseline - before.baseline) > 0.7 * max(before.size, after.size)


def _line_ends(block: list[Words]) -> list[tuple[Words, Words]]:
    """A hyphen that is a run of its own first joins the word before it."""
    inked = [words for words in block if words.text.strip()]
    for word, hyphen in pairwise(inked):
        is_hyphen = len(hyphen.text.strip()) == 1 and BROKEN.search(word.text[-1:] + hyphen.text)
        if is_hyphen and not (_is_new_line(word.last, hyphen.first) or _has_gap(word.last, hyphen.first)):
            word.text, hyphen.text = word.text + hyphen.text, ""
    return [(a, b) for a, b in pairwise(each for each in inked if each.text) if _is_new_line(a.last, b.first)]


def _has_gap(before: Item, after: Item) -> bool:
    return max(after.left - before.right, before.left - after.right) > 0.15 * (after.size or before.size)


def _ends_address(before: Words, after: Words) -> bool:
    """A line may end at an address's last slash, as at any other."""
    return before.text.endswith("/") and "." in before.text.split()[-1] and bool(_SMALL_WORD.match(after.text))


def _space(block: list[Words]) -> None:
    base = block[0].last
    for before, after in pairwise(block):
        a, b = before.last, after.first
        if not _is_new_line(a, b):
            after.before = " " if _has_gap(a, b) else ""
        elif not _UNSPACED.match(before.text[-1:]) or before.text[-2:-1].isspace() or _ends_address(before, after):
            is_initial = len(a.text) == 1 and join_runs([a, b]) == (a.text + b.text).strip()
            after.before = "" if is_initial and a.page_number == b.page_number else " "
        rise = (base.baseline - b.baseline) / (base.size or 1)
        is_small = b.size < _SMALLER * base.size and b.page_number == base.page_number and len(after.text) < 20
        if is_small and (0.15 < rise < 0.7 or -0.5 < rise < -0.08) and abs(b.left - a.right) < base.size:
            after.script = "sup" if rise > 0 else "sub"
        elif after.text.strip():
            base = after.last


def _break_lines(block: list[Words]) -> None:
    """Where a line ends although the next word had room, as in an address, its writer ended it."""
    lines: list[list[Words]] = []
    for words in (each for each in block if each.text.strip() and each.first.size):
        if not lines or _is_new_line(lines[-1][-1].last, words.first):
            lines.append([])
        lines[-1].append(words)
    widths = [line[-1].last.right - line[0].first.left for line in lines]
    for index, (upper, lower) in enumerate(pairwise(lines)):
        start, end, text = lower[0].first, upper[-1].last, lower[0].text.strip()
        if text[0].islower() or is_right_to_left(text) or start.page_number != end.page_number:
            continue
        room = max(widths[max(index - 1, 0) : index + 3]) - widths[index]
        indent = max(upper[0].first.left - start.left, 0) * (index == 0)
        if start.baseline > end.baseline and room - indent > (0.6 * len(text.split()[0]) + 3) * start.size:
            lower[0].before = "\n" if lower[0].before else ""
