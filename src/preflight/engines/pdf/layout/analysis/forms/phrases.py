"""The text of a form, in the pieces that its fields, rules and gaps part it into."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from preflight.engines.contract import Box
from preflight.engines.pdf.layout.analysis.drawn import Rule
from preflight.engines.pdf.layout.lines import is_bold
from preflight.engines.pdf.model import Run

CHOICE = re.compile(r"(?:yes|no|n/?a|y|n|oui|non|s[ií]|ja|nein|nej|nee|true|false)[.:,]?", re.I)
LINE_NUMBER = re.compile(r"\(?(?:\d{1,3} ?[a-z]?|[A-Za-z]|[ivx]{2,4}|\d{1,2}\.\d{1,2})[.):]{0,2}")
_WORD = re.compile(r"(?P<leader>_+|[.…·]{3,}|(?<!\S)[.…·]+(?!\S))|(?:(?![.…·]{3})[^\s_])+")
_ORNAMENT = re.compile("[{}\u2190-\u21ff\u2500-\u27bf\ue000-\uf8ff\u3013\ufffd]+")
_LETTERS = re.compile(r"[^\W\d_]{2}|[^\W\d_]\.[^\W\d_]|[\u2e80-\u9fff\uac00-\ud7af]")
_GAP = 0.9  # in font sizes


@dataclass(slots=True, eq=False)
class Phrase:
    text: str
    left: float
    right: float
    baseline: float
    size: float
    bold: bool
    text_left: float  # after its line number
    led: bool = False  # dots or a typed line follow it

    @property
    def top(self) -> float:
        return self.baseline - 0.75 * self.size

    @property
    def middle(self) -> float:
        return self.baseline - 0.3 * self.size

    @property
    def box(self) -> Box:
        return (self.left, self.top, self.right, self.baseline + 0.15 * self.size)

    @property
    def has_words(self) -> bool:
        return bool(_LETTERS.search(self.text))


def _strings(run: Run) -> list[Run]:
    """Where the page was traced, the places of its words are known better."""
    if not run.shown or run.mark.replaced or not any(shown.after_gap for shown in run.shown):
        return [run]
    starts = [0, *(at for at, shown in enumerate(run.shown) if at and shown.after_gap), len(run.shown)]
    groups = [run.shown[start:end] for start, end in pairwise(starts)]
    return [replace(run, text="".join(s.text for s in own), left=own[0].left, right=own[-1].right) for own in groups]


def _words(run: Run) -> Iterator[Phrase]:
    known = run.font.painted.widths_by_text() or run.font.unpainted.widths_by_text()
    widths = [known.get(each, 280 if each.isspace() else 500) * run.size / 1000 for each in run.text]
    # Justified text and the gaps that were read as spaces make up the difference.
    if spaces := sum(map(str.isspace, run.text)):
        more = max((run.right - run.left - sum(widths)) / spaces, 0)
        widths = [width + more * each.isspace() for each, width in zip(run.text, widths, strict=True)]
    ends = [0.0, *accumulate(widths)]
    scale, bold = (run.right - run.left) / (ends[-1] or 1), is_bold(run)
    for word in _WORD.finditer(run.text):
        left, right = (run.left + ends[edge] * scale for edge in word.span())
        if not _ORNAMENT.fullmatch(word[0]):
            yield Phrase(word[0], left, right, run.baseline, run.size, bold, left, bool(word["leader"]))


def phrases_of(runs: list[Run], blanks: list[Box], upright: list[Rule]) -> list[Phrase]:
    """From the top down."""
    words = [word for run in runs if run.upright and run.size for part in _strings(run) for word in _words(part)]
    rows: list[list[Phrase]] = []
    for word in sorted(words, key=lambda word: word.baseline):
        if not rows or word.baseline - rows[-1][0].baseline > 0.3 * min(word.size, rows[-1][0].size):
            rows.append([])
        rows[-1].append(word)
    found: list[Phrase] = []
    for row in rows:
        y, last, dots = row[0].middle, None, 0
        stops = [box[0] + min(box[2] - box[0], 12) / 2 for box in blanks if box[1] - 1 < y < box[3] + 1]
        stops = sorted(stops + [rule.place for rule in upright if rule.start < y < rule.end])
        # What is printed in a field shows its format, as "MM DD" does.
        covers = [box for box in blanks if abs(box[1] + box[3] - 2 * y) < 0.5 * (box[3] - box[1]) < 1.2 * row[0].size]
        for word in sorted(row, key=lambda word: word.left):
            if not word.led and any(box[0] - 1 < word.left and word.right < box[2] + 1 for box in covers):
                continue
            dots = dots + len(word.text) if word.led else 0
            if word.led:
                if last and (dots > 1 or word.left - last.right > 0.2 * word.size):
                    last.led = True
            elif last and _goes_on(last, word, stops):
                last.text_left = word.left if LINE_NUMBER.fullmatch(last.text) else last.text_left
                last.text += " " * (word.left - last.right > 0.08 * word.size) + word.text
                last.right = word.right
            else:
                found.append(last := word)
    return sorted(found, key=lambda phrase: (phrase.baseline, phrase.left))


def _goes_on(last: Phrase, word: Phrase, stops: list[float]) -> bool:
    gap = (word.left - last.right) / max(word.size, last.size)
    at = bisect_left(stops, last.right - 2)
    if last.led or (at < len(stops) and stops[at] < word.left + 2):
        return False
    return gap < (0.5 if CHOICE.fullmatch(last.text) else _GAP)
