"""Turns the parts of the model into tags, and marks their content."""

import re
from itertools import pairwise
from math import dist

import pikepdf

from preflight.engines.contract import Box
from preflight.engines.pdf.doubts import tilted_box
from preflight.engines.pdf.geometry import inverse, transform
from preflight.engines.pdf.layout.analysis.parts import Kid, Region, Segment
from preflight.engines.pdf.layout.analysis.segments import on_one_line
from preflight.engines.pdf.model import Annotation, Graphic, Run
from preflight.engines.pdf.reading.text import WORD_GAP
from preflight.engines.pdf.semantic import model
from preflight.engines.pdf.semantic.building import Builder, Drawn
from preflight.repair.pdf import tree
from preflight.repair.pdf.content import Artifact, Content, Rewriter
from preflight.repair.pdf.mathml import attach_mathml
from preflight.repair.pdf.tree import Tag, TagTree, reference_of

ATTRIBUTE_OWNERS = {**dict.fromkeys(("Scope", "Headers", "RowSpan", "ColSpan"), "Table"), "ListNumbering": "List"}
_INLINE = frozenset({"Link", "Span", "Form", "Code", "Lbl", "LBody"})
# A line may end in the middle of a word after these, and in scripts that have no spaces.
_UNSPACED = re.compile("[-\u00ad\u2010/\u0e00-\u0eff\u2e80-\u9fff\uff00-\uffef]")

Planned = Tag | Content | tree.Content | tree.Target


class TagWriter:
    """Content has no ids until its stream is rewritten, so tags get their kids in `write`."""

    def __init__(self, rewriter: Rewriter, tags: TagTree, builder: Builder | None = None) -> None:
        self.rewriter = rewriter
        self.tags = tags
        self.builder = builder or Builder(rewriter.document)
        self.parts = self.builder.parts
        self._planned: dict[Tag, list[Planned]] = {}

    def kids_of(self, tag: Tag) -> list[Planned]:
        """To be edited."""
        if tag not in self._planned:
            self._planned[tag] = list(tag.kids)
        return self._planned[tag]

    def add(self, region: Region) -> Tag:
        """The caller gives the tag its place."""
        return self.tag_for(self.builder.add_region(region))

    def claim(self, kids: list[Kid], role: str) -> list[Planned]:
        return self.plan(self.builder.add_kids(kids), role)

    def tag_for(self, number: int) -> Tag:
        """A new one, for this part of the model."""
        part = self.parts[number]
        tag = self.tags.new(part.role)
        if part.probability is not None:
            self.tags.probabilities[tag.reference] = part.probability
        if attributes := _attributes(part, self._bounds(number)):
            tag.set("/A", pikepdf.Object.parse(attributes))
        for key, text in (("/Alt", part.alt), ("/ActualText", part.actual_text), ("/Lang", part.language)):
            if text is not None:
                tag.set(key, pikepdf.String(text))
        if mathml := self.builder.mathml.get(number):
            attach_mathml(self.rewriter.pdf, tag, mathml)
        self._planned[tag] = self.plan(part.kids, part.role)
        if part.role not in _INLINE or part.role == "LBody":
            self.space_out(number)
        return tag

    def plan(self, kids: tuple[model.Kid, ...] | list[model.Kid], role: str) -> list[Planned]:
        planned: list[Planned] = []
        last: Drawn | None = None
        for kid in kids:
            if isinstance(kid, int):
                planned.append(self.tag_for(kid))
                last = None
                continue
            for drawn in self.builder.drawn.get(kid, ()):
                if isinstance(drawn, Annotation):
                    if drawn.node.reference:
                        planned.append(tree.Target(drawn.page.node.reference, drawn.node.reference))
                else:
                    if not (last and _painted_in_turn(last, drawn)):
                        planned.append(Content(role))
                    content = planned[-1]
                    assert isinstance(content, Content)
                    self.rewriter.mark(drawn, content)
                last = drawn
        return planned

    def space_out(self, number: int) -> None:
        self.add_spaces(self._own_runs(number))

    def _own_runs(self, number: int) -> list[Run]:
        """Those that are read as one passage: its own, and those of the links and labels in it."""
        runs = []
        for kid in self.parts[number].kids:
            if not isinstance(kid, int):
                runs += [each for each in self.builder.drawn.get(kid, ()) if isinstance(each, Run)]
            elif (role := self.parts[kid].role) in _INLINE:
                runs += self._own_runs(kid)[: 1 if role == "LBody" else None]
        return runs

    def _bounds(self, number: int) -> Box | None:
        """In the page's own space."""
        box = self.parts[number].box
        first = next(model.items_in(self.parts, number), None) if box else None
        if not (box and first):
            return None
        page = self.builder.drawn[first][0].page
        return transform(tilted_box(page, box), inverse(page.matrix))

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
            artifact = Artifact.running(segment.top, segment.main.page)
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


def _apart(first: Run, second: Run) -> bool:
    if not first.upright:
        if not (first.frame and second.frame):
            return not first.font.vertical
        along_x, along_y, _, _, x, y = first.frame
        return dist((x + along_x, y + along_y), second.frame[4:]) > WORD_GAP * first.size
    if first.page is second.page and on_one_line(first, second):
        return second.left - first.right > WORD_GAP * first.size
    return not _UNSPACED.match(first.text[-1])


def _painted_in_turn(last: Drawn, kid: Run | Graphic) -> bool:
    if isinstance(last, Run) and isinstance(kid, Run) and last.shown and kid.shown:
        before, after = last.shown[-1], kid.shown[0]
        return before.drawing is after.drawing and (before.operation, before.first) < (after.operation, after.first)
    return isinstance(last, Graphic) and isinstance(kid, Graphic)


def _attributes(part: model.Part, bounds: Box | None) -> bytes:
    entries: dict[str, str] = {}
    for name, value in part.attributes.items():
        owner = ATTRIBUTE_OWNERS[name]
        entries[owner] = f"{entries.get(owner, '')}/{name} {'/' * isinstance(value, str)}{value}"
    if bounds:
        entries["Layout"] = "/Placement /Block /BBox [{:.2f} {:.2f} {:.2f} {:.2f}]".format(*bounds)
    written = [f"<</O /{owner} {text}>>" for owner, text in entries.items()]
    return (f"[{''.join(written)}]" if len(written) > 1 else "".join(written)).encode()
