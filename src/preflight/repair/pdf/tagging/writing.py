"""Turns inferred regions into tags, and marks their content."""

import re
from itertools import pairwise

import pikepdf

from preflight.engines.pdf.geometry import inverse, transform
from preflight.engines.pdf.layout.analysis.parts import Kid, Picture, Region, Segment
from preflight.engines.pdf.layout.analysis.segments import on_one_line
from preflight.engines.pdf.model import Annotation, Graphic, Run
from preflight.engines.pdf.reading.text import WORD_GAP
from preflight.repair.pdf import tree
from preflight.repair.pdf.content import Artifact, Content, Rewriter
from preflight.repair.pdf.tree import Tag, TagTree, reference_of

# An entry of the tag itself, since Poppler warns of attributes whose owner it does not know.
CONFIDENCE = "/PreflightConfidence"
_OWNERS = {"Scope": "Table", "RowSpan": "Table", "ColSpan": "Table", "ListNumbering": "List"}
_INLINE = frozenset({"Link", "Span", "Form", "Code", "Lbl", "LBody"})
# A line may end in the middle of a word after these, and in scripts that have no spaces.
_UNSPACED = re.compile("[-\u00ad\u2010/\u0e00-\u0eff\u2e80-\u9fff\uff00-\uffef]")

Planned = Tag | Content | tree.Content | tree.Target


class TagWriter:
    """Content has no ids until its stream is rewritten, so tags get their kids in `write`."""

    def __init__(self, rewriter: Rewriter, tags: TagTree) -> None:
        self.rewriter = rewriter
        self.tags = tags
        self._planned: dict[Tag, list[Planned]] = {}

    def kids_of(self, tag: Tag) -> list[Planned]:
        """To be edited."""
        if tag not in self._planned:
            self._planned[tag] = list(tag.kids)
        return self._planned[tag]

    def add(self, region: Region) -> Tag:
        """The caller gives the tag its place."""
        tag = self.tags.new(region.role)
        if attributes := _attributes(region):
            tag.set("/A", pikepdf.Object.parse(attributes))
        if region.confidence is not None:
            tag.set(CONFIDENCE, pikepdf.Object.parse(b"%.2f" % region.confidence))
        for key, text in (("/Alt", region.alt), ("/ActualText", region.actual_text), ("/Lang", region.language)):
            if text is not None:
                tag.set(key, pikepdf.String(text))
        self._planned[tag] = self.claim(region.kids, region.role)
        if region.role not in _INLINE or region.role == "LBody":
            self.add_spaces(_own_runs(region))
        return tag

    def claim(self, kids: list[Kid], role: str) -> list[Planned]:
        planned: list[Planned] = []
        last: Kid | None = None
        for kid in kids:
            if isinstance(kid, Region):
                planned.append(self.add(kid))
            elif isinstance(kid, Annotation):
                if kid.node.reference:
                    planned.append(tree.Target(kid.page.node.reference, kid.node.reference))
            else:
                if not (last and _painted_in_turn(last, kid)):
                    planned.append(Content(role))
                content = planned[-1]
                assert isinstance(content, Content)
                self.rewriter.mark(kid, content)
            last = kid
        return planned

    def add_spaces(self, runs: list[Run]) -> None:
        """A screen reader joins the strings of a tag as they are, wherever they stand on the page."""
        for run in runs:
            gaps = [before for before, shown in pairwise(run.shown or ()) if shown.after_gap]
            # Letters that all stand apart are spaced for show.
            if len(gaps) < 3 or not all(len(word) == 1 and word.isalpha() for word in run.text.split()):
                for before in gaps:
                    self.rewriter.add_space(before)
        for first, second in pairwise(run for run in runs if run.text):
            if first.shown and not (first.text[-1].isspace() or second.text[0].isspace()) and _apart(first, second):
                self.rewriter.add_space(first.shown[-1])

    def mark_furniture(self, furniture: list[Segment]) -> None:
        for segment in furniture:
            artifact = Artifact("Header" if segment.top < segment.main.page.height / 2 else "Footer")
            for run in segment.content:
                self.rewriter.mark(run, artifact)

    def write(self) -> None:
        self.rewriter.write()
        for tag, planned in self._planned.items():
            kids: list[tree.Kid] = []
            for kid in planned:
                if isinstance(kid, Content):
                    kids += [
                        tree.Content(reference_of(page), mcid, None if form is None else reference_of(form))
                        for page, form, mcid in kid.sequences
                    ]
                else:
                    kids.append(kid)
            tag.replace_kids(kids)


def _own_runs(region: Region) -> list[Run]:
    """Those that are read as one passage: its own, and those of the links and labels in it."""
    runs = []
    for kid in region.kids:
        if isinstance(kid, Run):
            runs.append(kid)
        elif isinstance(kid, Region) and kid.role in _INLINE:
            runs += _own_runs(kid)[: 1 if kid.role == "LBody" else None]
    return runs


def _apart(first: Run, second: Run) -> bool:
    if not first.upright:
        return (
            not first.font.vertical
            and max(second.top - first.bottom, first.top - second.bottom, abs(first.left - second.left))
            > WORD_GAP * first.size
        )
    if first.page is second.page and on_one_line(first, second):
        return second.left - first.right > WORD_GAP * first.size
    return not _UNSPACED.match(first.text[-1])


def _painted_in_turn(last: Kid, kid: Run | Graphic) -> bool:
    if isinstance(last, Run) and isinstance(kid, Run) and last.shown and kid.shown:
        before, after = last.shown[-1], kid.shown[0]
        return before.drawing is after.drawing and (before.operation, before.first) < (after.operation, after.first)
    return isinstance(last, Graphic) and isinstance(kid, Graphic)


def _attributes(region: Region) -> bytes:
    entries: dict[str, str] = {}
    for name, value in region.attributes.items():
        owner = _OWNERS[name]
        entries[owner] = f"{entries.get(owner, '')}/{name} {'/' * isinstance(value, str)}{value}"
    if region.area and (region.role == "Formula" or (isinstance(region.area, Picture) and region.role == "Figure")):
        box = transform(region.area.box, inverse(region.area.page.matrix))
        entries["Layout"] = "/Placement /Block /BBox [{:.2f} {:.2f} {:.2f} {:.2f}]".format(*box)
    written = [f"<</O /{owner} {text}>>" for owner, text in entries.items()]
    return (f"[{''.join(written)}]" if len(written) > 1 else "".join(written)).encode()
