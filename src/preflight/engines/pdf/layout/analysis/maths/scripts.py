"""Tells exponents, indices and footnote marks from the text that they follow, so that 10⁶ is not read as 106."""

import re
from itertools import groupby

from preflight.engines.pdf.fonts.font import UNMAPPED
from preflight.engines.pdf.geometry import union
from preflight.engines.pdf.layout.analysis.parts import Kid, Region
from preflight.engines.pdf.model import Run
from preflight.engines.pdf.reading.text import WORD_GAP

_PLAIN = "0123456789+−-–=()"
_RAISED, _LOWERED = str.maketrans(_PLAIN, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾"), str.maketrans(_PLAIN, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎")
_FIGURES = re.compile(r"[-+−–=(), ]*[0-9][-+−–=(), 0-9]*")
_SUFFIX = re.compile(r"st|nd|rd|th|ST|ND|RD|TH|[eè](?:re?|me)?s?|[oº]|TM|SM|MD|MC")
_ENDS_IN_WORD = re.compile(r"[^\W\d]{3}$")
_CLOSED = ("Figure", "Formula", "Lbl", "Code")


def mark_scripts(region: Region, base: Run | None = None) -> None:
    """`base` is the text before it, where it is a link within a line."""
    if region.role in _CLOSED or region.actual_text is not None:
        return
    kids: list[Kid] = []
    small: list[Run] = []
    for kid in region.kids:
        is_text = isinstance(kid, Run) and bool(kid.text.strip())
        if isinstance(kid, Run) and is_text and base and _is_script(kid, base, small):
            small.append(kid)
            continue
        if small and base:
            kids += _marked(small, base, kid if isinstance(kid, Run) else None)
        small = []
        if isinstance(kid, Region):
            mark_scripts(kid, base if kid.role == "Link" else None)
        base = kid if isinstance(kid, Run) and is_text else base
        kids.append(kid)
    region.kids = kids + (_marked(small, base, None) if small and base else [])


def _is_script(run: Run, base: Run, before: list[Run]) -> bool:
    if run.size > 0.87 * base.size or not (run.upright and base.upright and run.painted) or run.mark.replaced:
        return False
    reach = max(each.right for each in (base, *before)) + 0.7 * base.size
    rise = (base.baseline - run.baseline) / base.size
    is_off_line = (
        0.15 < rise < 0.8 or -0.5 < rise < -0.08 or (bool(before) and abs(rise) < 0.5 and run.size < before[0].size)
    )
    return run.page is base.page and base.right - 0.3 * base.size < run.left < reach and is_off_line


def _marked(runs: list[Run], base: Run, following: Run | None) -> list[Kid]:
    above = [run for run in runs if run.baseline < base.baseline]
    below = [run for run in runs if run not in above]
    # The space that the tagger adds after it is replaced with the rest.
    joined = following and -base.size < following.left - max(run.right for run in runs) < WORD_GAP * base.size
    space = " " * (runs[-1].text[-1].isspace() or not (joined or (following and following.text[:1].isspace())))
    if above and below and _has_bar(above, below):
        return [
            Region(
                "Span",
                [*above, *below],
                actual_text=" " + "/".join(_bracketed(_text(own)) for own in (above, below)) + space,
            )
        ]
    if runs[0].left - base.right > 0.3 * base.size:
        return [*runs]
    kids: list[Kid] = []
    for own in filter(None, (below, above)):
        text = _spelled(_text(own), own is above, base.text)
        kids += [Region("Span", [*own], actual_text=text + space * (own is above or not above))] if text else own
    return kids


def _text(runs: list[Run]) -> str:
    """A script may have scripts of its own."""
    text = ""
    for shift, group in groupby(runs, lambda run: round((runs[0].baseline - run.baseline) / runs[0].size * 4)):
        own = "".join(run.text for run in group).strip()
        text += (shift and _spelled(own, shift > 0, "")) or own
    return text


def _has_bar(above: list[Run], below: list[Run]) -> bool:
    left, _, right, _ = union(run.box for run in above + below)
    return any(
        above[0].baseline < top < bottom < below[0].baseline and abs(start - left) + abs(end - right) < above[0].size
        for start, top, end, bottom in (graphic.box for graphic in above[0].page.graphics)
    )


def _bracketed(text: str) -> str:
    return text if len(text) == 1 or text.isdecimal() or text[0] + text[-1] == "()" else f"({text})"


def _spelled(text: str, is_raised: bool, before: str) -> str | None:
    if _FIGURES.fullmatch(text):
        return text.translate(_RAISED if is_raised else _LOWERED)
    is_spelling = text.endswith(":") or (
        is_raised and (_SUFFIX.fullmatch(text) or (len(text) > 1 and _ENDS_IN_WORD.search(before)))
    )
    if is_spelling or not any(map(str.isalnum, text)) or not text.isprintable() or UNMAPPED in text or len(text) > 20:
        return None
    return ("^" if is_raised else "_") + _bracketed(text)
