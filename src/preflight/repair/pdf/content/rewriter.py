"""Collects changes to runs and graphics, then rewrites the streams that draw them.

It splices the operations that the engine itself read, so everything that it does not change keeps its bytes.
"""

from collections import Counter
from dataclasses import dataclass, field
from itertools import count, pairwise

import pikepdf

from preflight.engines.common.contrast import Rgb
from preflight.engines.pdf.model import Drawing, Graphic, Mark, Page, Piece, Run, Shown
from preflight.engines.pdf.objects import Node
from preflight.engines.pdf.reading.tracing import SHOWING, Trace
from preflight.repair.pdf.content.colours import SPACE_NAME, calibrated_space, fill_colour
from preflight.repair.pdf.content.marks import KEPT, Artifact, Content, Kept, Sequence, Step, Target, merged, with_marks
from preflight.repair.pdf.content.spaces import FONT_NAME, space_after, space_font
from preflight.repair.pdf.content.strings import split_showing

_DECORATION = Artifact()
_SPOKEN = ("/ActualText", "/Alt", "/E", "/Lang")


@dataclass(slots=True)
class _TextEdits:
    """Those of one operation, by the number of glyphs before the place."""

    targets: dict[int, Target] = field(default_factory=dict)  # each holds up to the next
    colours: dict[int, bytes] = field(default_factory=dict)
    spaces: set[int] = field(default_factory=set)


@dataclass(slots=True)
class _Draft:
    """A stream's new operations, before their sequences have ids."""

    drawing: Drawing
    steps: list[Step] = field(default_factory=list)
    target: Target | None = None  # of all that it paints
    changed: bool = False  # by more than new sequences
    marked: bool = False  # whether any step has a new target
    has_spaces: bool = False
    is_calibrated: bool = False
    forms: dict[int, "_Draft"] = field(default_factory=dict)  # by step


class Rewriter:
    """Works from a trace of the open PDF as it is now. After `write`, its document is out of date."""

    def __init__(self, pdf: pikepdf.Pdf, trace: Trace) -> None:
        self.pdf = pdf
        self.trace = trace
        self.document, self._drawings = trace.document, trace.drawings
        self._text: dict[Drawing, dict[int, _TextEdits]] = {}
        self._graphics: dict[Graphic, Target] = {}
        self._unmarked: set[Piece] = set()
        self._touched: set[Page] = set()
        self._cleared: set[Page] = set()
        self._swept: set[Page] = set()
        self._released: set[Page] = set()
        self.added_spaces = 0
        self._space_font: pikepdf.Object | None = None
        self._copies: dict[tuple[str | int, bytes], pikepdf.Object] = {}

    def can_rewrite(self, page: Page) -> bool:
        """False where its content could not be read to the end."""
        return page in self._drawings

    def mark(self, item: Run | Graphic, target: Artifact | Content) -> None:
        self._touched.add(item.page)
        if isinstance(item, Graphic):
            self._graphics[item] = target
            return
        for shown in item.shown or ():
            targets = self._edits(shown).targets
            targets[shown.first] = target
            targets.setdefault(shown.first + shown.count, KEPT)

    def unmark(self, piece: Piece) -> None:
        """Removes the sequence of one marked-content id. The caller removes the id from its tag."""
        self._unmarked.add(piece)
        self._touched.update([run.page for run in piece.runs], [graphic.page for graphic in piece.graphics])

    def unmark_page(self, page: Page) -> None:
        """Removes every id and artifact mark. Layers and replacement text stay."""
        self._cleared.add(page)
        self.mark_rest_as_decoration(page)

    def release_artifacts(self, page: Page) -> None:
        """Marks its artifacts anew, so that some of them can be marked as content afterwards."""
        self._released.add(page)
        self._touched.add(page)
        drawn: list[Run | Graphic] = [*page.runs, *page.graphics]
        for item in (each for each in drawn if each.mark.pagination):
            self.mark(item, Artifact.running(item.box[1], page))

    def mark_rest_as_decoration(self, page: Page) -> None:
        """Whatever no tag holds and nothing else marks becomes an artifact."""
        self._swept.add(page)
        self._touched.add(page)

    def add_space(self, shown: Shown) -> None:
        if shown.setters.font and not shown.mark.replaced:
            self._edits(shown).spaces.add(shown.first + shown.count)
            self._touched.add(shown.drawing.page)
            self.added_spaces += 1

    def recolour(self, run: Run, colour: Rgb, *, calibrated: bool = False) -> bool:
        """Sets the fill of its glyphs. False where the old colour could not be set again."""
        if not run.shown or not self.can_rewrite(run.page) or not all(shown.setters.fill for shown in run.shown):
            return False
        self._touched.add(run.page)
        for shown in run.shown:
            colours = self._edits(shown).colours
            colours[shown.first] = fill_colour(colour, calibrated=calibrated)
            colours.setdefault(shown.first + shown.count, b"")
        return True

    def write(self) -> None:
        pages = [page for page in self.document.pages if page in self._touched and self.can_rewrite(page)]
        last_ids = self._last_ids() if pages else {}
        for page in pages:
            draft, native = self._draft(self._drawings[page]), self._native(page.node)
            if draft.changed or draft.marked:
                ids = count(last_ids.get(page, -1) + 1)
                resources = dictionary_at(native, "/Resources")
                native.Contents = self.pdf.make_stream(self._finish(draft, resources, ids, None, enclosed=False))

    def _edits(self, shown: Shown) -> _TextEdits:
        edits = self._text.setdefault(shown.drawing, {})
        if shown.operation not in edits:
            edits[shown.operation] = _TextEdits()
        return edits[shown.operation]

    def _native(self, node: Node) -> pikepdf.Object:
        native: pikepdf.Object = node.store.native(node.reference or "")
        return native

    def _last_ids(self) -> dict[Page, int]:
        """Ids are unique on a page, its forms included, and none that a tag still claims is used again."""
        claimed: Counter[str | None] = Counter()
        for owner, mcid in self.document.structure.claims:
            claimed[owner] = max(claimed[owner], mcid)
        last_ids = {}
        for page, drawing in self._drawings.items():
            last, pending = claimed.get(page.node.reference, -1), [] if page in self._cleared else [drawing]
            while pending:
                drawing = pending.pop()
                pending += drawing.forms.values()
                last = max([last, *(inner.mcid for _, inner in drawing.sequences.values())])
            last_ids[page] = last
        return last_ids

    def _default(self, page: Page, mark: Mark) -> Target:
        if page in self._cleared or (mark.piece in self._unmarked and not mark.artifact):
            return _DECORATION
        is_bare = (page in self._swept and mark.is_loose) or (page in self._released and mark.artifact)
        return _DECORATION if is_bare else KEPT

    def _draft(self, drawing: Drawing) -> _Draft:
        draft, text = _Draft(drawing), self._text.get(drawing, {})
        steps = draft.steps
        marks: list[tuple[Mark, bool]] = []  # of the open sequences, and whether each is dropped
        for index, (operands, operator) in enumerate(drawing.operations):
            data, target = operands + operator, None
            if index in drawing.strings:
                self._draft_text(draft, index, text.get(index))
                continue
            if graphic := drawing.graphics.get(index):
                target = self._graphics.get(graphic) or self._default(drawing.page, graphic.mark)
            elif index in drawing.sequences:
                outer, inner = drawing.sequences[index]
                rest = self._without_mark(drawing.page, operands, outer, inner)
                marks.append((inner, rest == b""))
                if rest is not None:
                    draft.changed = True
                    data, operator = rest or b"\n", operator if rest else b""
                elif inner.mcid >= 0 or (inner.artifact and not outer.artifact):
                    target = KEPT
            elif operator == b"Q" and steps and steps[-1][1] == b"BDC":
                # Some writers open a sequence just before a Q, where it cannot nest.
                steps.insert(len(steps) - 1, (b"\nQ\n", operator, None))
                continue
            elif operator == b"EMC":
                if not marks or marks.pop()[1]:
                    data, operator = b"\n", b""
            elif index in drawing.forms:
                form = draft.forms[len(steps)] = self._draft(drawing.forms[index])
                target = form.target
                draft.changed |= form.changed
                draft.marked |= form.marked
            elif operator in SHOWING:  # an empty string
                target = self._default(drawing.page, marks[-1][0] if marks else drawing.mark)
            steps.append((data, operator, target))
        steps += [(b"\nEMC\n", b"EMC", None) for _, dropped in marks if not dropped]
        for _, _, target in steps:
            if target is not None and target is not draft.target:
                draft.target = merged(draft.target, target)
                draft.marked |= target is not KEPT
        return draft

    def _without_mark(self, page: Page, operands: bytes, outer: Mark, inner: Mark) -> bytes | None:
        """What is left of a sequence's opening if its id or artifact mark has to go. None if it stays."""
        if page in self._cleared:
            goes = inner.mcid >= 0 or operands.lstrip().startswith(b"/Artifact")
        elif page in self._released and inner.mcid < 0:
            goes = operands.lstrip().startswith(b"/Artifact")
        else:
            goes = inner.mcid >= 0 and (inner.piece in self._unmarked or (page in self._swept and inner.is_loose))
        if not goes:
            return None
        if inner.replaced == outer.replaced and inner.language == outer.language:
            return b""
        properties = next((node for _, node, mark in page.properties if mark is inner), page.node.store.empty)
        spoken = {key: pikepdf.String(text) for key in _SPOKEN if (text := properties.text(key)) is not None}
        return b"\n/Span %s BDC\n" % pikepdf.Dictionary(spoken).unparse()

    def _draft_text(self, draft: _Draft, index: int, edits: _TextEdits | None) -> None:
        operation, strings = draft.drawing.operations[index], draft.drawing.strings[index]
        shown, end = strings[0], strings[-1].first + strings[-1].count
        default = self._default(draft.drawing.page, shown.mark)
        if edits is None:
            draft.steps.append((b"".join(operation), b"Tj", default))
            return
        places = sorted({0, *edits.targets, *edits.colours, *edits.spaces} - {end})
        target, colour = default, b""
        parts: list[tuple[int, Target, bytes]] = []
        for place in places:
            target = edits.targets.get(place, target)
            target, colour = default if target is KEPT else target, edits.colours.get(place, colour)
            if not parts or place in edits.spaces or parts[-1][1:] != (target, colour):
                parts.append((place, target, colour))
        starts = [place for place, _, _ in parts]
        pieces = split_showing(operation, shown.glyphs.font, starts[1:])
        for data, (_, target, colour), (_, stop) in zip(pieces, parts, pairwise([*starts, end]), strict=True):
            if stop in edits.spaces:
                data += space_after(shown)
            if colour:
                data = b"%s%s\n%s" % (colour, data, shown.setters.fill or b"")
            draft.steps.append((data, b"Tj", target))
        draft.is_calibrated |= any(SPACE_NAME.encode() in colour for colour in edits.colours.values())
        draft.has_spaces |= bool(edits.spaces)
        draft.changed |= bool(edits.spaces or edits.colours)

    def _finish(
        self, draft: _Draft, resources: pikepdf.Object, ids: "count[int]", form: pikepdf.Object | None, enclosed: bool
    ) -> bytes:
        """The stream's bytes. An enclosed form gets its mark from the sequence around the place that draws it."""
        steps, page = draft.steps, self._native(draft.drawing.page.node)
        for index, inner in draft.forms.items():
            whole = enclosed or not isinstance(inner.target, Kept)
            if (inner.changed or (inner.marked and not whole)) and (name := self._form(inner, resources, ids, whole)):
                steps[index] = (b"\n%s Do" % name.encode(), *steps[index][1:])
        if draft.has_spaces:
            self._space_font = self._space_font or space_font(self.pdf)
            dictionary_at(resources, "/Font")[FONT_NAME] = self._space_font
        if draft.is_calibrated:
            dictionary_at(resources, "/ColorSpace")[SPACE_NAME] = calibrated_space()
        if enclosed:
            return b"".join(step[0] for step in steps)

        def opening(target: Artifact | Content) -> bytes:
            if isinstance(target, Artifact):
                return target.opening()
            target.sequences.append(Sequence(page, form, mcid := next(ids)))
            return b"/%s <</MCID %d>> BDC" % (target.tag.encode(), mcid)

        return with_marks(steps, opening)

    def _form(self, draft: _Draft, outer: pikepdf.Object, ids: "count[int]", enclosed: bool) -> str | None:
        """Rewrites a form. One that is drawn elsewhere too is copied, and the copy's name is returned."""
        node = draft.drawing.form
        assert node is not None
        original = self._native(node)
        resources = original.Resources if node.node("/Resources") else outer
        shared = self.document.forms[node.key].times > 1
        form = self.pdf.make_stream(b"") if shared else original
        data = self._finish(draft, resources, ids, form, enclosed)
        if (draft.has_spaces or draft.is_calibrated) and not node.node("/Resources"):
            # PDF/A lets no form lean on the resources of its page. A copy of all would list the form itself.
            form.Resources = pikepdf.Dictionary(
                {key: each for key, each in outer.items() if key != "/XObject" or b"Do" in data}
            )
        if not shared:
            form.write(data)
            return None
        if b"/MCID" in data or (node.key, data) not in self._copies:
            for key, value in original.items():
                if key not in ("/Length", "/Filter", "/DecodeParms", "/StructParent", "/StructParents"):
                    form[key] = value
            form.write(data)
            self._copies[node.key, data] = form
        form = self._copies[node.key, data]
        name = f"/Fm{form.objgen[0]}P"
        forms = dictionary_at(outer, "/XObject")
        while name in forms and forms[name].objgen != form.objgen:
            name += "P"
        forms[name] = form
        return name


def dictionary_at(holder: pikepdf.Object, key: str) -> pikepdf.Object:
    if not isinstance(holder.get(key), pikepdf.Dictionary):
        holder[key] = pikepdf.Dictionary()
    return holder[key]
