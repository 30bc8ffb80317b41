"""The tagged text as blocks: what one paragraph, heading, cell or label puts on one page."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from operator import attrgetter

from preflight.engines.contract import Box
from preflight.engines.pdf.geometry import shared_width, union
from preflight.engines.pdf.layout.lines import Line, Style, split_lines, style_of
from preflight.engines.pdf.model import Document, Element, Page, Run, view
from preflight.engines.pdf.roles import joins_block

# What a tag makes of everything inside it.
_CONTEXTS = {
    **dict.fromkeys(("Figure", "Formula", "MathML", "Artifact", "Ruby", "Warichu"), "figure"),
    **dict.fromkeys(("Note", "FENote"), "note"),
    **dict.fromkeys(("TOC", "Index", "BibEntry"), "index"),
    "Table": "table",
    "L": "list",
    "LI": "list",
    "Caption": "caption",
    "Code": "code",
    "Aside": "aside",
    **dict.fromkeys(("Title", "H", "H1", "H2", "H3", "H4", "H5", "H6"), "heading"),
}
# These are tagged where they are referred to, not where they stand.
FLOATING = frozenset({"figure", "note", "caption"})
_NONE: frozenset[str] = frozenset()


@dataclass(slots=True, eq=False)
class Block:
    element: Element
    context: frozenset[str]
    page: Page
    runs: list[Run]
    lines: list[Line]
    text: str
    box: Box
    main: Run  # the longest

    @property
    def size(self) -> float:
        return self.main.size

    @property
    def style(self) -> Style:
        return style_of(self.main)

    @property
    def is_code(self) -> bool:
        return "code" in self.context or self.main.font.fixed_pitch

    @property
    def is_paragraph(self) -> bool:
        """Tagged as plain running text."""
        return self.context <= {"aside"}

    @property
    def inked(self) -> list[Run]:
        return [run for line in self.lines for run in line.runs]


@view
def owners(document: Document) -> dict[Element, tuple[Element, frozenset[str]]]:
    """For each tag, the tag of the block that its content joins, and the contexts that it lies in."""
    found: dict[Element, tuple[Element, frozenset[str]]] = {}
    for element in document.structure.elements:
        role, parent = element.role, element.parent
        owner, context = found[parent] if parent else (element, _NONE)
        if role in _CONTEXTS and _CONTEXTS[role] not in context:
            context = context | {_CONTEXTS[role]}
        found[element] = (owner if joins_block(role, owner.role) else element, context)
    return found


@view
def blocks(document: Document) -> list[Block]:
    """In the order of the tags. Text that does not run from side to side is left out."""
    owner_of = owners(document)
    found: list[Block] = []
    drawn = (piece for piece in document.structure.pieces if piece.runs)
    for (owner, page), pieces in groupby(drawn, lambda piece: (owner_of[piece.element][0], piece.runs[0].page)):
        runs = [run for piece in pieces for run in piece.runs if run.upright]
        lines = split_lines(runs)
        if len(lines) == 1:
            text, box, main = lines[0].text, lines[0].box, lines[0].main
        elif lines:
            text, box = " ".join([line.text for line in lines]), union([line.box for line in lines])
            main = max([line.main for line in lines], key=lambda run: len(run.text))
        else:
            continue
        # Chromium adds each repeat of a table's header row to the first one's cells.
        if not (owner.role == "TH" and found and found[-1].element is owner and found[-1].text == text):
            found.append(Block(owner, owner_of[owner][1], page, runs, lines, text, box, main))
    return found


def by_column(block: Block) -> Iterator[Block]:
    """The block whole, or in parts where it runs on at the top of another column."""
    lines, start = block.lines, 0
    for end in range(1, len(lines) + 1):
        if end == len(lines) and not start:
            yield block
        elif end == len(lines) or _starts_column(lines[end - 1], lines[end]):
            own = lines[start:end]
            runs, text = [run for line in own for run in line.runs], " ".join(line.text for line in own)
            yield replace(block, runs=runs, lines=own, text=text, box=union(line.box for line in own))
            start = end


def _starts_column(before: Line, line: Line) -> bool:
    return line.baseline < before.baseline - before.size and shared_width(before.box, line.box) < 0


@view
def blocks_by_page(document: Document) -> dict[Page, list[Block]]:
    found: dict[Page, list[Block]] = {}
    for block in blocks(document):
        found.setdefault(block.page, []).append(block)
    return found


@view
def body_style(document: Document) -> Style | None:
    """The style of most of the running text."""
    amounts: Counter[Style] = Counter()
    running = (block for block in blocks(document) if "heading" not in block.context)
    for _, group in groupby(running, attrgetter("main.size", "main.font", "main.ink")):
        alike = list(group)
        amounts[alike[0].style] += sum([len(block.text) * (1 if "table" in block.context else 4) for block in alike])
    return max(amounts, key=amounts.__getitem__, default=None)


@view
def line_pitches(document: Document) -> dict[float, float]:
    """For each size of type, the usual distance between the lines of a block."""
    seen: dict[float, list[float]] = {}
    for block in blocks(document):
        for upper, lower in pairwise(block.lines):
            if 0.8 * upper.size < (pitch := lower.baseline - upper.baseline) < 3 * upper.size:
                seen.setdefault(round(upper.size * 2) / 2, []).append(pitch)
    return {size: sorted(found)[len(found) // 2] for size, found in seen.items() if len(found) > 2}


def usual_pitch(document: Document, line: Line) -> float:
    return line_pitches(document).get(round(line.size * 2) / 2, 1.3 * line.size)


def wraps(upper: Line, lower: Line, right_edge: float) -> bool:
    """Whether the lower line's first word would not have fitted on the upper one."""
    word = len(lower.text.split(" ", 1)[0]) + 2
    return upper.right + word * (lower.right - lower.left) / len(lower.text) * 1.15 >= right_edge
