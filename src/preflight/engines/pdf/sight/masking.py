"""Cuts the letters that nobody sees out of their runs, and blots them out, so that nothing can quote them."""

import re
from dataclasses import dataclass, field, replace
from itertools import groupby

import numpy as np
import pikepdf
import pypdfium2

from preflight.engines.common.contrast import Rgb
from preflight.engines.common.handover import hold, take
from preflight.engines.contract import Box
from preflight.engines.pdf.colours import colours_of
from preflight.engines.pdf.cutting import cut_at_character
from preflight.engines.pdf.geometry import NOWHERE, area, grown, intersection, multiply, transform, union
from preflight.engines.pdf.joining import join_runs
from preflight.engines.pdf.model import ASCENT, BLOT, DESCENT, Document, Page, Paint, Run, Unseen
from preflight.engines.pdf.pixels import Pdfium
from preflight.engines.pdf.sight.letters import (
    Verdicts,
    letter_edges,
    meets_own_colour,
    painted_letters,
    recognized_letters,
)
from preflight.engines.pdf.sight.plates import Plates, lying_on
from preflight.engines.pdf.sight.repeats import words_in
from preflight.engines.pdf.sight.suspects import core_of, suspects
from preflight.platform.content import Content
from preflight.platform.failures import ScanFailure
from preflight.platform.progress import report_pages

_LETTER = re.compile(r"[^\W_]")
_BLANK = "".join(map(chr, range(33))) + "\xa0\u2002\u2003\u2009\u200b\u202f\u3000\ufeff"
_ROUGH, _FINE = 1.0, 2.0  # pixels to the point
_MIN_SIZE = 1.0  # points
_MAX_STACKED = 3000


@dataclass(slots=True)
class _Distinct:
    """The runs that stand out from their ground, each by its page, turns, core, size, colour and opacity."""

    runs: set[tuple[object, ...]] = field(default_factory=set)


class Sight:
    """Of one file. A fix reads the pages several times, and those whose picture hides nothing are drawn once."""

    def __init__(self, pdf: pikepdf.Pdf, data: Content) -> None:
        self._data, self.renderer = data, Pdfium(data, len(pdf.pages))
        self._clear: set[int] = set()
        self._distinct: set[tuple[object, ...]] = set()

    def close(self) -> None:
        self.renderer.close()

    def hand_over(self) -> None:
        """From a scan to the fix of the same bytes, should that follow in this process. Never the other way."""
        hold(self._data, _Distinct(self._distinct))

    def taken_over(self) -> "Sight":
        if distinct := take(self._data, _Distinct):
            self._distinct |= hold(self._data, distinct).runs
        return self

    def mask(self, document: Document) -> list[int]:
        """Returns the pages that had to be drawn, and could not be."""
        failed = []
        for page in document.pages:
            if page.runs:
                report_pages("viewing", page.number - 1, len(document.pages))
            verdicts: dict[Run, Verdicts] = {}
            painted, unpainted = _by_place(page, verdicts)
            if (painted or unpainted) and page.number not in self._clear:
                drawn: dict[Run, Verdicts] = {}
                try:
                    self._judge(page, painted, unpainted, colours_of(document), drawn)
                    if not any(map(any, drawn.values())):
                        self._clear.add(page.number)
                except (pypdfium2.PdfiumError, ScanFailure):
                    failed.append(page.number)
                verdicts |= drawn
            if hidden := {run: each for run, each in verdicts.items() if any(each)}:
                _cut(page, hidden)
        return failed

    def _judge(
        self,
        page: Page,
        painted: list[Run],
        unpainted: list[Run],
        colours: dict[Paint, Rgb],
        verdicts: dict[Run, Verdicts],
    ) -> None:
        doubted = suspects(page, painted, colours)
        if not unpainted and not any(each.covers or each.clipped for each in doubted.values()):
            doubted = {run: doubted[run] for run in self._indistinct(page, list(doubted), colours)}
        if (whole := _around(page, [*doubted, *unpainted])) == NOWHERE:
            return
        with self.renderer.loaded(page) as source:
            plates = Plates(source, page, whole, _FINE)
            stacked = _stacked(painted) if doubted else {}
            for run, suspicion in doubted.items():
                suspicion.faint = suspicion.faint and _may_be_faint(run, colours, plates)
                if suspicion.covers or suspicion.clipped or suspicion.faint:
                    verdicts[run] = painted_letters(run, suspicion, plates, stacked.get(run))
            for run in unpainted + _under_scan(page, painted, verdicts):
                verdicts[run] = recognized_letters(run, plates)
        _acquit_copies(painted, verdicts)

    def _indistinct(self, page: Page, runs: list[Run], colours: dict[Paint, Rgb]) -> list[Run]:
        """Those that a rough picture does not tell from their ground."""
        keys = {
            run: (page.number, page.turns, core_of(run), run.size, colours.get(run.ink.text_paint), run.ink.alpha)
            for run in runs
        }
        unknown = [run for run in runs if run.ink.blended or keys[run] not in self._distinct]
        if (whole := _around(page, unknown)) == NOWHERE:
            return []
        with self.renderer.loaded(page) as source:
            rough = Plates(source, page, whole, _ROUGH, list(map(core_of, unknown)))
            found = dict.fromkeys(run for run in unknown if _may_be_faint(run, colours, rough))
        self._distinct.update(keys[run] for run in unknown if run not in found)
        return list(found)


def _around(page: Page, runs: list[Run]) -> Box:
    return intersection(grown(union(run.box for run in runs), 4), (0, 0, page.width, page.height)) if runs else NOWHERE


def _by_place(page: Page, verdicts: dict[Run, Verdicts]) -> tuple[list[Run], list[Run]]:
    """Judges the runs that need no picture. Returns the others: those that are painted, and those that are not."""
    painted, unpainted = list[Run](), list[Run]()
    for run in page.runs:
        if not run.text.strip(_BLANK):
            continue
        if run.right < 0 or run.bottom < 0 or run.left > page.width or run.top > page.height:
            verdicts[run] = ["outside"] * len(run.text)
        elif run.mark.hidden or (run.size < _MIN_SIZE and run.upright and _is_speck(run)):
            verdicts[run] = ["unpainted"] * len(run.text)
        elif run.painted:
            painted.append(run)
        elif page.graphics:
            unpainted.append(run)
        else:
            verdicts[run] = ["unpainted"] * len(run.text)
    return painted, unpainted


def _acquit_copies(painted: list[Run], verdicts: dict[Run, Verdicts]) -> None:
    """Words that are painted again in their place show, and either copy may be the one that has the tag."""
    hidden = [run for run, each in verdicts.items() if any(each)]
    shown: dict[str, list[Run]] = {run.text: [] for run in hidden}
    for run in painted if hidden else ():
        if run.text in shown and not any(verdicts.get(run, ())):
            shown[run.text].append(run)
    for run in hidden:
        if any(max(abs(other.left - run.left), abs(other.top - run.top)) < 0.1 * run.size for other in shown[run.text]):
            del verdicts[run]


def _is_speck(run: Run) -> bool:
    """The size of a Type 3 font says little, so the width must agree."""
    return run.right - run.left < 0.6 * _MIN_SIZE * len(run.text)


def _may_be_faint(run: Run, colours: dict[Paint, Rgb], plates: Plates) -> bool:
    colour = colours.get(run.ink.text_paint)
    return colour is None or run.ink.blended or meets_own_colour(run, colour, plates)


def _stacked(runs: list[Run]) -> dict[Run, str]:
    """The plate of each run that lies on or under other text."""
    if len(runs) > _MAX_STACKED:
        return {}
    lower, upper = lying_on(np.array([_inked_core(run) for run in runs]))
    return {runs[index]: "upper" for index in upper} | {runs[index]: "lower" for index in lower}


def _inked_core(run: Run) -> Box:
    """Excel pads a currency sign with spaces, right across its amount."""
    left, top, right, bottom = core_of(run)
    if run.upright and (run.text[:2].isspace() or run.text[-2:].isspace()):
        edges = letter_edges(run)
        left, right = edges[len(run.text) - len(run.text.lstrip())], edges[len(run.text.rstrip())]
    return left, top, right, bottom


def _under_scan(page: Page, painted: list[Run], verdicts: dict[Run, Verdicts]) -> list[Run]:
    """Some copiers paint the recognized text, and then the picture of the page over it."""
    images = [(index, each.box) for index, each in enumerate(page.graphics) if each.kind == "image"]
    under = [
        run
        for run in painted
        if any(verdicts.get(run, ()))
        and any(at >= run.graphics_below and area(intersection(box, run.box)) > 0 for at, box in images)
    ]
    is_scan = sum(area(box) for _, box in images) > 0.4 * page.width * page.height
    return under if is_scan and sum(len(r.text) for r in under) > 0.8 * sum(len(r.text) for r in painted) else []


def _cut(page: Page, hidden: dict[Run, Verdicts]) -> None:
    page.covered_words = words_in(join_runs([_covered_part(run, each) for run, each in hidden.items()]))
    parts = {run: _parts(run, verdicts) for run, verdicts in hidden.items()}
    page.replace_runs([part for run in page.runs for part in parts.get(run, (run,))])
    for piece in {run.mark.piece for run in parts if run.mark.piece}:
        piece.runs = [part for run in piece.runs for part in parts.get(run, (run,))]


def _covered_part(run: Run, verdicts: Verdicts) -> Run:
    letters = (letter if verdict == "covered" else " " for letter, verdict in zip(run.text, verdicts, strict=True))
    return replace(run, text="".join(letters))


def _parts(run: Run, verdicts: Verdicts) -> list[Run]:
    """The run itself becomes the first, since its font may cite it."""
    stretches = [(verdict, len(list(group))) for verdict, group in groupby(verdicts)]
    if run.mark.replaced and len(stretches) > 1:  # It cannot be cut.
        hidden = [verdict for verdict in verdicts if verdict]
        stretches = [(hidden[0] if len(hidden) > len(verdicts) / 2 else None, len(verdicts))]
    parts, rest, start = [], run, 0
    reason: Unseen | None = None
    for verdict, length in stretches[:-1]:
        start += length
        halves = _halves(rest, start - (len(run.text) - len(rest.text)))
        # Where a ligature prevents the cut, what is unseen takes its neighbours with it.
        reason = reason or verdict
        if len(halves) > 1:
            halves[0].unseen, reason = reason, None
            parts.append(halves[0])
            rest = halves[1]
    rest.unseen = reason or stretches[-1][0]
    parts.append(rest)
    for name in ("text", "left", "top", "right", "bottom", "shown", "unseen", "frame"):
        setattr(run, name, getattr(parts[0], name))
    parts[0] = run
    for part in parts:
        if part.unseen:
            part.text = _LETTER.sub(BLOT, part.text)
    return parts


def _halves(run: Run, offset: int) -> list[Run]:
    if not 0 < offset < len(run.text):
        return [run]
    edge = letter_edges(run)[offset]
    if run.shown:
        halves = cut_at_character(replace(run, upright=True), offset)
    else:
        halves = [replace(run, text=run.text[:offset], right=edge), replace(run, text=run.text[offset:], left=edge)]
    if len(halves) < 2:
        return [run]
    for half, (start, end) in zip(halves, ((0, edge), (edge, 1)), strict=True) if run.frame else ():
        assert run.frame is not None
        half.upright, half.frame = False, multiply((end - start, 0, 0, 1, start, 0), run.frame)
        half.left, half.top, half.right, half.bottom = transform((0, -DESCENT, 1, ASCENT), half.frame)
    return halves
