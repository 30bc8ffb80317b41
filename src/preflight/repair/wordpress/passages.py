"""The runs of text that a reader sees as paragraphs, whether tags make them or blank lines do."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from preflight.repair.wordpress.markup import HEADINGS, ROOT, TEXT, Markup, Node, names

# Their saved HTML is all that these blocks know of their words. Others keep a second copy in their comment.
_FREE = names("wp:html wp:freeform")
_RICH = names(
    "wp:paragraph wp:heading wp:list wp:list-item wp:quote wp:pullquote wp:table wp:image wp:gallery wp:media-text "
    "wp:button"
)
_INLINE = names(
    "a abbr b bdi bdo big br cite code data del dfn em font i img ins kbd mark q s samp small span strike strong sub "
    "sup svg time tt u var wbr"
)
# WordPress makes paragraphs in these.
_ROOMY = names("div section article blockquote td th li center") | {ROOT}
_NO_STRUCTURE = ("a", "li", "dd", "table", "blockquote", "figure", "summary", "button", "label", *HEADINGS)
_BULLET = r"[-*•·–▪◦‣●○■➢→\uf0a7\uf0b7\uf0d8]|&(?:bull|middot|ndash|#8211|#8226|#183|#45);"
_MARKER = re.compile(rf"(?:({_BULLET})|(\d{{1,2}}|[a-z])[.)])(?:[ \t\xa0]|&nbsp;)+")
_PIECES = re.compile(r"(\S(?:.*\S)?)", re.S | re.A)
_CLASSIC_PIECES = re.compile(r"(\S(?:[^\n]*\S)?)|\n\s*", re.A)


@dataclass(slots=True)
class Line:
    """Without the white space around it. `nodes` are the holder's children that it meets."""

    start: int
    end: int
    nodes: list[Node]


@dataclass(slots=True)
class Passage:
    holder: Node
    lines: list[Line] = field(default_factory=list)

    @property
    def start(self) -> int:
        return self.lines[0].start

    @property
    def end(self) -> int:
        return self.lines[-1].end


@dataclass(frozen=True, slots=True)
class Paragraph:
    """A passage that may become a heading or a list. In the classic editor it may have neither tag nor block."""

    passage: Passage
    element: Node | None
    block: Node | None

    @property
    def start(self) -> int:
        return (self.block or self.element or self.passage).start

    @property
    def end(self) -> int:
        return (self.block or self.element or self.passage).end


def is_free(node: Node) -> bool:
    """Any HTML is valid there."""
    return node.block is None or node.block.name in _FREE


def is_editable(markup: Markup, node: Node, start: int, end: int) -> bool:
    """Whether the words in this part of the node are the post's own, and can change with no harm to their block."""
    is_known = is_free(node) or (node.block is not None and node.block.name in _RICH and node.block.is_closed)
    return is_known and not (markup.meets_shortcode(start, end) or markup.is_unread(node))


def marker_of(markup: Markup, line: Line) -> re.Match[str] | None:
    """A typed bullet or number, with words after it."""
    first = line.nodes[0]
    marker = _MARKER.match(markup.source, line.start, min(first.end, line.end)) if first.name == TEXT else None
    return marker if marker and markup.text(marker.end(), line.end) else None


def passages_of(markup: Markup) -> list[Passage]:
    holders = [markup.root, *(each for each in markup.nodes if each.children and not _is_inline(markup, each))]
    found = [each for holder in holders if not markup.is_unread(holder) for each in _passages_in(markup, holder)]
    return sorted(found, key=lambda each: each.start)


def paragraphs_of(markup: Markup, passages: list[Passage]) -> Iterator[Paragraph]:
    for passage in passages:
        holder = passage.holder
        if not is_editable(markup, holder, passage.start, passage.end) or holder.within(*_NO_STRUCTURE):
            continue
        if is_bare(markup, passage) and holder.name not in (*_NO_STRUCTURE, "td", "th"):
            yield Paragraph(passage, None, None)
        elif holder.name == "p" and holder.is_closed and _fills(markup, passage):
            block = holder.parent
            if block and block.name == "wp:paragraph" and markup.filled(block) == [holder]:
                yield Paragraph(passage, holder, block)
            elif is_free(holder):
                yield Paragraph(passage, holder, None)


def is_bare(markup: Markup, passage: Passage) -> bool:
    """WordPress gives it its tags when it shows the page."""
    return markup.is_classic and passage.holder.name in _ROOMY


def _fills(markup: Markup, passage: Passage) -> bool:
    holder, source = passage.holder, markup.source
    around = source[holder.inner_start : passage.start] + source[passage.end : holder.inner_end]
    return not re.sub(r"<br\s*/?>", "", around).strip()


def _is_inline(markup: Markup, node: Node) -> bool:
    return node.name in _INLINE and (
        node.name == "svg" or all(each.name in _INLINE or each.name == TEXT for each in markup.inside(node))
    )


def _passages_in(markup: Markup, holder: Node) -> Iterator[Passage]:
    passage, is_new_line = Passage(holder), True
    for child in holder.children:
        for piece in _pieces(markup, child):
            if piece == "\n\n":
                yield from [passage] * bool(passage.lines)
                passage = Passage(holder)
            if isinstance(piece, str):
                is_new_line = True
            elif is_new_line:
                passage.lines.append(Line(*piece, [child]))
                is_new_line = False
            else:
                passage.lines[-1].end = piece[1]
                passage.lines[-1].nodes.append(child)
    yield from [passage] * bool(passage.lines)


def _pieces(markup: Markup, node: Node) -> Iterator[tuple[int, int] | str]:
    """Ranges of content, and the breaks between them."""
    if node.name == "br":
        yield "\n"
    elif node.name != TEXT:
        yield (node.start, node.end) if node.is_closed and _is_inline(markup, node) else "\n\n"
    else:
        pieces = _CLASSIC_PIECES if markup.is_classic else _PIECES
        for piece in pieces.finditer(markup.source, node.start, node.end):
            yield piece.span() if piece[1] else "\n" * min(piece[0].count("\n"), 2)
