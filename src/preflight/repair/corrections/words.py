"""The smallest things that a correction moves: a word, a picture, or a whole link, field or formula."""

from dataclasses import dataclass
from itertools import groupby

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import union
from preflight.engines.pdf.reading.text import WORD_GAP
from preflight.engines.pdf.semantic.model import Item, Kid, Part
from preflight.engines.pdf.semantic.stops import PICTURES, text_of
from preflight.repair.corrections.draft import Draft
from preflight.repair.corrections.upright import middle

WHOLE = ("Link", "Form", "Annot", *PICTURES)
_ABOVE_WORDS = ("Table", "THead", "TBody", "TFoot", "TR", "TH", "TD", "L", "LI")


@dataclass(slots=True, eq=False)
class Word:
    kids: list[Kid]
    items: list[Item]
    box: Box  # upright
    language: str | None

    @property
    def size(self) -> float:
        return max(item.size for item in self.items) or min(self.box[3] - self.box[1], 12)

    @property
    def text(self) -> str:
        return text_of(self.items)


def _mover(draft: Draft, item: Item, whole: tuple[str, ...]) -> Kid:
    found: Kid = item
    for number in draft.ancestors(item):
        part = draft.parts[number]
        if part.role in _ABOVE_WORDS:
            break
        if part.role in whole or (part.replacement is not None and part.role not in PICTURES):
            found = number
    return found


def runs_on(first: Item, second: Item) -> bool:
    """Whether the second is the rest of the first one's word, as after a change of font."""
    if not (first.kind == second.kind == "text") or first.text[-1:].isspace() or second.text[:1].isspace():
        return False
    gap = second.left - first.right
    return -second.size / 2 < gap <= WORD_GAP * second.size and abs(first.baseline - second.baseline) < second.size / 2


def words_in(draft: Draft, items: list[Item], whole: tuple[str, ...] = WHOLE) -> list[Word]:
    """In their order. `whole` are the roles of the parts that are not taken apart."""
    found: list[Word] = []
    movers = dict.fromkeys(_mover(draft, item, whole) for item in draft.cut(items))
    for mover in movers:
        own = draft.items(mover)
        box = draft.upright(own[0].page_number).around([i for i in own if i.page_number == own[0].page_number])
        last = found[-1].items[-1] if found else None
        is_space = all(item.kind == "text" and not item.key for item in own)
        if last and (is_space or (last.bond and last.bond == own[0].bond and mover is own[0]) or runs_on(last, own[0])):
            found[-1].kids.append(mover)
            found[-1].items += own
            if not is_space:
                is_first = all(item.kind == "text" and not item.key for item in found[-1].items[: -len(own)])
                found[-1].box = box if is_first else union([found[-1].box, box])
        else:
            found.append(Word([mover], own, box, draft.context(mover).language))
    return found


def lines_of(words: list[Word]) -> list[list[Word]]:
    """From the top, and each from the left."""
    lines: list[list[Word]] = []
    for word in sorted(words, key=lambda word: middle(word.box, 1)):
        usual = lines[-1][len(lines[-1]) // 2] if lines else None  # The first may be a raised figure.
        if usual and middle(word.box, 1) - middle(usual.box, 1) < max(word.size, usual.size) * 0.55:
            lines[-1].append(word)
        else:
            lines.append([word])
    return [sorted(line, key=lambda word: word.box[0]) for line in lines]


def put(draft: Draft, number: int, words: list[Word]) -> None:
    """At the end of a part, each in its own language."""
    usual = draft.parts[number].language or draft.context(number).language
    holders = [draft.parents[kid] for word in words for kid in word.kids if kid in draft.parents]
    draft.unskip([item for word in words for item in word.items if item not in draft.parents])
    for language, group in groupby(words, lambda word: word.language):
        kids = [kid for word in group for kid in word.kids]
        for kid in (each for each in kids if isinstance(each, int) and draft.role(each) not in (*WHOLE, "Span")):
            draft.change(kid, role="Span")
        draft.add(number, kids if language in (usual, None) else [draft.new(Part("Span", language=language), kids)])
    for holder in dict.fromkeys(holders):
        draft.prune(holder)
