"""The model as a sighted reader has it. Nothing that the pages hide gets past this."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from msgspec.structs import replace

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import NOWHERE, area, intersection, shared_width
from preflight.engines.pdf.layout.analysis.forms.ticks import symbols_of
from preflight.engines.pdf.model import BLOT, INVISIBLE_FLAG, NO_VIEW_FLAG, Annotation, Document, Graphic, Page, Run
from preflight.engines.pdf.semantic.building import Builder, Drawn
from preflight.engines.pdf.semantic.model import ROOT, Item, Kid, Model, items_in, walk
from preflight.engines.pdf.semantic.stops import PICTURES, text_of
from preflight.engines.pdf.sight.letters import letter_edges
from preflight.engines.pdf.sight.repeats import repeats_covered
from preflight.repair.pdf.proofing.ink import strokes
from preflight.repair.pdf.recognized import is_recognized

_ITALIC = re.compile(r"italic|oblique|[-,](?:bold)?it$|^(?:cmti|sfti)", re.I)
_DRAWN_HYPHEN = re.compile(r"\xad(?!\s*$)|(?<=[\d\s])\xad")
_NOT_SHOWN = INVISIBLE_FLAG | NO_VIEW_FLAG
_SYMBOL_CODES = range(0xF020, 0xF100)


@dataclass(slots=True)
class Seen:
    model: Model
    drawn: dict[Item, list[Drawn]] = field(default_factory=dict)
    looks: dict[Item, tuple[str, ...]] = field(default_factory=dict)  # the elements that give a run its look
    # The parts that hold hidden letters, so that their MathML may say more than the page does.
    partly_hidden: set[int] = field(default_factory=set)


def as_seen(builder: Builder) -> Seen:
    document, model = builder.document, builder.model()
    seen, lines = Seen(model), _lines_through_text(document)
    kids: dict[int, list[Kid]] = defaultdict(list)
    shows: set[int] = set()
    for parent, kid in reversed(list(walk(model.parts))):
        own: list[Kid] = []
        if isinstance(kid, int):
            own = [kid] * (model.parts[kid].role != "Artifact")
            is_shown, hides = kid in shows, kid in seen.partly_hidden
        else:
            drawn = builder.drawn.get(kid, [])
            own += _shown(kid, drawn, seen, lines)
            is_shown, hides = bool(own), any(map(_hides_letters, drawn))
        kids[parent] += reversed(own)
        shows.update([parent] * is_shown)
        seen.partly_hidden.update([parent] * hides)
    parts = {}
    for number, part in model.parts.items():
        # A picture's description is not of its labels, some of which a chart may well cover.
        gives_away = number not in shows or (number in seen.partly_hidden and part.role != "Figure")
        alt, text = (None if gives_away else told(document, each) for each in (part.alt, part.actual_text))
        if number in seen.partly_hidden or (text and _only_repeats(model, number, text)):
            text = None
        role = "Div" if part.role in PICTURES and number not in shows else part.role
        parts[number] = replace(part, role=role, kids=tuple(reversed(kids[number])), alt=alt, actual_text=text)
    parts[ROOT] = replace(parts[ROOT], role="Document")
    seen.model = replace(model, parts=parts, furniture=[])
    return seen


def _only_repeats(model: Model, number: int, text: str) -> bool:
    """Some programs give a paragraph its own words again, which would take the place of its links."""
    items = list(items_in(model.parts, number))
    has_links = any(item.kind == "annotation" for item in items)
    return has_links and "".join(text.rstrip("\0").split()) == "".join(text_of(items).split())


def told(document: Document, text: str | None) -> str | None:
    """A title, a description or an address, unless it has words that the pages cover."""
    return None if repeats_covered(document, text) else text


def is_shown(annotation: Annotation) -> bool:
    return annotation.shown and not (annotation.flags & _NOT_SHOWN or annotation.on_hidden_layer)


def _hides_letters(drawn: Drawn) -> bool:
    """What recognition read off the page is on the page, though too faint for a second look."""
    if not isinstance(drawn, Run) or (drawn.unseen == "unpainted" and is_recognized(drawn)):
        return False
    return drawn.unseen is not None and BLOT in drawn.text


def _shown(item: Item, drawn: list[Drawn], seen: Seen, lines: dict[Run, list[tuple[Box, str]]]) -> list[Item]:
    first = drawn[0] if drawn else None
    if isinstance(first, Run):
        if first.unseen:
            return [replace(item, text=" ")] * (not first.text.strip())
        return _stretches(item, first, seen, lines.get(first, []))
    if isinstance(first, Annotation):
        drawn = drawn if is_shown(first) else []
    else:
        drawn = [each for each in drawn if isinstance(each, Graphic) and _is_on_page(each)]
    seen.drawn[item] = drawn
    return [item] * bool(drawn)


def _is_on_page(graphic: Graphic) -> bool:
    page = graphic.page
    return not graphic.mark.hidden and intersection(graphic.box, (0, 0, page.width, page.height)) != NOWHERE


def _stretches(item: Item, run: Run, seen: Seen, lines: list[tuple[Box, str]]) -> list[Item]:
    """It is cut where a line through it or under it starts and ends."""
    look = ("b",) * run.font.bold + ("i",) * bool(_ITALIC.search(run.font.name))
    text = _with_symbols(run)
    if not run.mark.replaced:  # Some fonts give this code to the hyphen that they draw.
        text = _DRAWN_HYPHEN.sub("-", text)
    if not lines:
        item = item if text == item.text else replace(item, text=text)
        seen.drawn[item], seen.looks[item] = [run], look
        return [item]
    edges, found, start = letter_edges(run), [], 0
    marks = [{tag for box, tag in lines if box[0] <= (a + b) / 2 <= box[2]} for a, b in pairwise(edges)]
    for tags, group in groupby(marks):
        end = start + len(list(group))
        found.append(own := replace(item, text=text[start:end], left=edges[start], right=edges[end]))
        seen.drawn[own], seen.looks[own], start = [run], (*look, *sorted(tags)), end
    return found


def _with_symbols(run: Run) -> str:
    """A browser has no symbol font to draw their codes in."""
    if run.text.isascii() and not symbols_of(run.font.name):
        return run.text
    symbols, letters = symbols_of(run.font.name) or {}, []
    for letter in run.text:
        code = chr(ord(letter) - 0xF000) if ord(letter) in _SYMBOL_CODES else letter
        is_bullet = code != letter and code in "·§Øvlnu"
        letters.append(symbols.get(code) or (" " if code == " " else "•" if is_bullet else letter))
    return "".join(letters)


def _lines_through_text(document: Document) -> dict[Run, list[tuple[Box, str]]]:
    """An amendment strikes out what goes and underlines what comes. Without the lines it would say both."""
    found: dict[Run, list[tuple[Box, str]]] = defaultdict(list)
    for page in document.pages:
        for box in strokes(page) if page.runs else ():
            y = (box[1] + box[3]) / 2
            level = (run for run in page.runs_between(y - 6, y + 12) if run.upright and run.size)
            near = [run for run in level if shared_width(run.box, box) > 1]
            for tag, low, high in (("del", 0.17, 0.45), ("u", -0.2, 0.0)):
                met = [run for run in near if low < (run.baseline - y) / run.size < high and run.text.strip()]
                # A table's rule reaches far beyond the words, and so does a line to write on.
                if sum(shared_width(run.box, box) for run in met) > 0.9 * (box[2] - box[0]):
                    for run in met:
                        found[run].append((box, tag))
    return found


def covers_text(page: Page, box: Box) -> bool:
    hidden = (run for run in page.runs_between(box[1], box[3] + 30) if run.unseen == "covered" and BLOT in run.text)
    return any(area(intersection(run.box, box)) > 0.3 * min(area(run.box), area(box)) for run in hidden)
