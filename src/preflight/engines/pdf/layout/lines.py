"""Gathers runs of text into lines and passages."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from preflight.engines.contract import Box
from preflight.engines.pdf.joining import join_runs
from preflight.engines.pdf.model import Page, Paint, Run

CAPTION = re.compile(r"(?:fig(?:ure|ura)?|tab(?:le|elle|la|leau)?|abb(?:ildung)?|chart|exhibit|photo)\.? ?\d", re.I)
_SENTENCE_END = re.compile(r"[.!?:;…。！？؟।][\"'’”»«“)\]\d*]*$")
_NOT_LETTERS = re.compile(r"[\W\d_]+")


class Style(NamedTuple):
    size: float  # to half a point
    bold: bool
    font: str
    colour: Paint


def is_bold(run: Run) -> bool:
    return run.font.bold or run.ink.mode == 2


def style_of(run: Run) -> Style:
    return Style(round(run.size * 2) / 2, is_bold(run), run.font.name, run.ink.fill)


@dataclass(slots=True, eq=False)
class Line:
    runs: list[Run]  # none of them blank
    text: str
    left: float
    right: float
    main: Run  # the longest

    @property
    def baseline(self) -> float:
        return self.main.baseline

    @property
    def size(self) -> float:
        return self.main.size

    @property
    def box(self) -> Box:
        return (self.left, self.main.top, self.right, self.main.bottom)


def _line(runs: list[Run]) -> Line | None:
    if len(runs) == 1:
        run = runs[0]
        text = " ".join(run.text.split())
        return Line(runs, text, run.left, run.right, run) if text else None
    inked = [run for run in runs if run.text.strip()]
    if not inked:
        return None
    main, left, right = inked[0], inked[0].left, inked[0].right
    for run in inked[1:]:
        left, right = min(left, run.left), max(right, run.right)
        if len(run.text) > len(main.text):
            main = run
    return Line(inked, join_runs(runs), left, right, main)


def split_lines(runs: list[Run]) -> list[Line]:
    """In the order given. Raised and lowered text stays in its line."""
    if len(runs) == 1:
        return [line] if (line := _line(runs)) else []
    groups: list[list[Run]] = []
    anchor = None
    for run in runs:
        if anchor and abs(run.baseline - anchor.baseline) < 0.6 * min(max(run.size, anchor.size), 1.6 * run.size):
            groups[-1].append(run)
            if run.size > anchor.size:
                anchor = run
        else:
            groups.append([run])
            anchor = run
    return [line for group in groups if (line := _line(group))]


def passages(runs: list[Run]) -> list[list[Run]]:
    """Paragraphs as the eye would make them out, for text whose tags cannot say."""
    found: list[list[Run]] = []
    previous = None
    for line in split_lines(runs):
        if (
            previous
            and 0 < line.baseline - previous.baseline < 1.6 * line.size
            and abs(line.size - previous.size) < 0.5
            and line.left < previous.right
        ):
            found[-1] += line.runs
        else:
            found.append(list(line.runs))
        previous = line
    return found


def letters_of(text: str) -> str:
    """What stays the same from one running head to the next."""
    return _NOT_LETTERS.sub("", text).casefold()


def letters_and_digits(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()


def in_margin(box: Box, page: Page, share: float) -> bool:
    """Whether it lies in that share of the page's height, at the top or the bottom."""
    return box[3] < page.height * share or box[1] > page.height * (1 - share)


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-8:]))
