"""Puts each field and drawn tick box into the tags, after the question that it answers."""

from collections import defaultdict
from itertools import pairwise

from preflight.engines.contract import Box
from preflight.engines.pdf.cutting import cut_at_position
from preflight.engines.pdf.geometry import grown, holds_centre, shared_width
from preflight.engines.pdf.layout.analysis.forms.asking import blank_of, find_questions
from preflight.engines.pdf.layout.analysis.forms.ordering import order_by_rows
from preflight.engines.pdf.layout.analysis.forms.phrases import Phrase
from preflight.engines.pdf.layout.analysis.forms.surroundings import Blank, Passage
from preflight.engines.pdf.layout.analysis.forms.ticks import Tick
from preflight.engines.pdf.layout.analysis.parts import Area, Kid, Region, Table
from preflight.engines.pdf.model import Annotation, Page, Run

_CLOSED = ("Figure", "Formula", "Link", "Lbl", "Span", "Code")  # a field stands beside these, not in them
_CELLS = ("TD", "TH")


def add_fields(regions: list[Region], widgets: list[Annotation], ticks: list[Tick]) -> list[Region]:
    """Returns the regions, but for those whose text has moved to its question. Fields in empty cells stay there."""
    if not widgets and not ticks:
        return regions
    root = Region("Document", [*regions])
    tree = _Tree(root)
    pages = dict.fromkeys([each.page for each in widgets] + [each.page for each in ticks])
    for page in pages:
        blanks = {each: blank_of(each) for each in page.annotations if each.subtype == "Widget" and each.shown}
        kids = {blanks[each]: Region("Form", [each]) for each in widgets if each in blanks}
        drawn = {Blank(each.box, True): each.region() for each in ticks if each.page is page}
        find_questions(page, [*blanks.values(), *drawn])
        tree.place(page, kids | drawn)
    tree.prune(root)
    for page in pages:
        order_by_rows(
            root.kids,
            page,
            [
                each.box
                for each in root.walk()
                if isinstance(each, Annotation) and each.page is page and each.subtype == "Widget"
            ],
        )
    return [each for each in root.kids if isinstance(each, Region)]


class _Tree:
    def __init__(self, root: Region) -> None:
        self.parents: dict[Kid, Region] = {}
        self.runs: dict[Page, list[Run]] = defaultdict(list)
        self.cells: dict[Page, list[tuple[Box, Region]]] = defaultdict(list)
        self.emptied: set[Region] = set()
        self.last_after: dict[Kid, Kid] = {}
        self.fixed: set[Run] = set()  # which have a field beside them by now
        self.captions: set[Run] = set()
        self.turns: dict[Run, int] = {}  # in the order of reading, before any move
        self.ends: dict[Run, Run] = {}  # by a question's last run, the last that is read with its fields so far
        self.moved_after: set[Run] = set()
        self.root = root
        for each in root.walk():
            if isinstance(each, Region):
                self.parents |= dict.fromkeys(each.kids, each)
                self._note_cells(each)
            elif isinstance(each, Run):
                self.runs[each.page].append(each)

    def _note_cells(self, region: Region) -> None:
        if region.role == "Table" and isinstance(region.area, Table):
            rows = [kid for kid in region.kids if isinstance(kid, Region) and kid.role == "TR"]
            tags = [kid for row in rows for kid in row.kids if isinstance(kid, Region)]
            for row in region.area.rows:
                # A table may go on over pages.
                page = next((cell.segments[0].main.page for cell in row if cell.segments), None)
                own, tags = tags[: len(row)], tags[len(row) :]
                if page:
                    self.cells[page] += [(cell.box, tag) for cell, tag in zip(row, own, strict=False)]

    def _around(self, kid: Kid, *roles: str) -> Region | None:
        """The outermost such region."""
        found = None
        while parent := self.parents.get(kid):
            found, kid = parent if parent.role in roles else found, parent
        return found

    def _cut(self, page: Page, blank: Blank) -> None:
        """A run may hold the words on both sides of a field, or a choice and the question after it."""
        edges = [(blank.box[0] + blank.box[2]) / 2, *(each.right + 1 for each in blank.caption if blank.is_level(each))]
        for x in edges:
            for run in [
                r for r in self.runs[page] if r.left < x < r.right and blank.box[1] < r.baseline < blank.box[3] + 3
            ]:
                parent, parts = self.parents[run], cut_at_position(run, x)
                at = parent.kids.index(run)
                parent.kids[at : at + 1] = parts
                at = self.runs[page].index(run)
                self.runs[page][at : at + 1] = parts
                self.parents |= dict.fromkeys(parts, parent)

    def _runs_of(self, page: Page, passage: Passage) -> list[Run]:
        return list(dict.fromkeys(run for phrase in passage for run in self.runs[page] if _shows(run, phrase)))

    def place(self, page: Page, kids: dict[Blank, Region]) -> None:
        blanks = sorted(kids, key=lambda blank: (blank.box[3], blank.box[0]))
        rows: list[list[Blank]] = []
        for blank in blanks:
            self._cut(page, blank)
            if rows and rows[-1][0].shares_row(blank):
                rows[-1].append(blank)
            else:
                rows.append([blank])
        self.turns = {run: at for at, run in enumerate(run for run in self.runs[page] if run.text.strip())}
        self.captions = {run for blank in blanks for run in self._runs_of(page, blank.caption)}
        for row in rows:
            for blank in sorted(row, key=lambda blank: blank.box[0]):
                self._place(page, blank, kids[blank])
        for holder in dict.fromkeys(self.parents[kid] for kid in kids.values() if kid in self.parents):
            if holder.role == "P":
                self._split(holder, {kid: blank for blank, kid in kids.items()})

    def _split(self, paragraph: Region, blanks: dict[Region, Blank]) -> None:
        """Each row that asks something new is a paragraph, or else an answer seems to belong to the next question."""
        parts: list[list[Kid]] = [[]]
        answered: Blank | None = None
        last = max(at for at, kid in enumerate(paragraph.kids) if kid in blanks)
        for at, kid in enumerate(paragraph.kids):
            blank = blanks.get(kid) if isinstance(kid, Region) else None
            if answered and at <= last and _starts_row(kid, blank, answered):
                parts.append([])
                answered = None
            parts[-1].append(kid)
            answered = blank or answered
        paragraph.kids, parent = parts[0], self.parents[paragraph]
        at = parent.kids.index(paragraph) + 1
        for part in reversed(parts[1:]):
            parent.kids.insert(
                at, new := Region("P", part, paragraph.probability, language=paragraph.language, area=paragraph.area)
            )
            self.parents |= {new: parent, **dict.fromkeys(part, new)}

    def _place(self, page: Page, blank: Blank, kid: Region) -> None:
        caption, question = self._runs_of(page, blank.caption), self._runs_of(page, blank.question)
        if not self._are_in_turn(question):
            self._gather(question)
        else:
            self._gather([run for run in question if sum(map(str.isalpha, run.text)) > 1])
        if not question and not blank.is_tick:
            self._gather(caption)
        cell = next((tag for box, tag in self.cells[page] if holds_centre(box, blank.box)), None)
        leads = bool(blank.caption) and blank.is_level(blank.caption[0]) and blank.caption[0].left > blank.box[0]
        # A true table has the question in a cell before the field's.
        is_tabled = bool(question and self._around(question[-1], *_CELLS)) and blank.question[-1].left < blank.box[0]
        if cell and (is_tabled or not question) and not (caption and self._around(caption[0], *_CELLS) is cell):
            self.fixed.update(caption)
            before = [run for run in self._runs_in(cell) if run.top < blank.box[3] - 2 and run.left < blank.box[0] + 2]
            if before:
                self._insert([kid], before[-1])
            else:
                self._insert_first(kid, cell)
        elif question and not is_tabled:
            self._after_question(page, blank, kid, question, caption, leads=leads)
        else:
            self._at_caption(page, blank, kid, caption, question, leads=leads)

    def _after_question(
        self, page: Page, blank: Blank, kid: Region, question: list[Run], caption: list[Run], *, leads: bool
    ) -> None:
        """What belongs between them is moved there, unless it is read there already."""
        self.fixed.update(question)
        last = self.ends.get(question[-1], question[-1])
        trail, own = ([run for run in runs if run not in self.fixed] for runs in (self._trail(page, blank), caption))
        if self._are_in_turn([last, *trail, *own]) and last not in self.moved_after:
            self.fixed.update(trail)
            self._at_caption(page, blank, kid, own, [last, *trail], leads=leads)
            self.ends[question[-1]] = [last, *trail, *own][-1]
        else:
            before, after = self._take(trail, blank), self._take(own, blank)
            self._insert([*before, kid, *after] if leads else [*before, *after, kid], last)
            self.moved_after.add(last)

    def _are_in_turn(self, runs: list[Run]) -> bool:
        return all(self.turns[second] - self.turns[first] == 1 for first, second in pairwise(runs))

    def _at_caption(
        self, page: Page, blank: Blank, kid: Region, caption: list[Run], question: list[Run], *, leads: bool
    ) -> None:
        if caption and leads:
            self.fixed.update(caption)
            anchor = self._around(caption[0], *_CLOSED) or caption[0]
            if self.parents[anchor].role == "LI":
                self._insert([kid], caption[0])
            else:
                self.parents[anchor].kids.insert(self.parents[anchor].kids.index(anchor), kid)
                self.parents[kid] = self.parents[anchor]
        elif anchor_run := (caption or question or self._nearest(page, blank.box))[-1:]:
            self._insert([kid], anchor_run[0])
        else:
            self._insert_on_empty_page(kid, Area(page, blank.box, 0))

    def _gather(self, runs: list[Run]) -> None:
        """A question's number and lines may have become paragraphs of their own."""
        holders = {self.parents[run] for run in runs}
        if len(holders) < 2 or any(each.role != "P" for each in holders) or not self.fixed.isdisjoint(runs):
            return
        main = max(runs, key=lambda run: len(run.text))
        home = self.parents[main]
        if any(self.parents[holder] is not self.parents[home] for holder in holders) or any(
            r.mark.replaced for r in runs
        ):
            return
        start = runs.index(next(run for run in runs if self.parents[run] is home))
        first, last = runs[start], next(run for run in reversed(runs) if self.parents[run] is home)
        later = [run for run in runs[start:] if self.parents[run] is not home]
        for run in runs[:start] + later:
            self.parents[run].kids.remove(run)
        for at, moved in ((home.kids.index(last) + 1, later), (home.kids.index(first), runs[:start])):
            home.kids[at:at] = moved
        self.emptied |= holders
        self.parents |= dict.fromkeys(runs, home)

    @staticmethod
    def _runs_in(region: Region) -> list[Run]:
        return [each for each in region.walk() if isinstance(each, Run) and each.text.strip()]

    def _trail(self, page: Page, blank: Blank) -> list[Run]:
        """The reference, line number or currency sign between a question and its field."""
        start = max(each.right for each in blank.question)
        return sorted(
            (
                run
                for run in self.runs[page]
                if start < (run.left + run.right) / 2 < blank.box[0]
                and blank.box[1] < run.baseline - 0.3 * run.size < blank.box[3]
                and sum(map(str.isalpha, run.text)) < 12
                and run.text.strip()
                and run not in self.captions
            ),
            key=lambda run: run.left,
        )

    def _take(self, runs: list[Run], blank: Blank) -> list[Kid]:
        """Takes out those that can move: not a column's heading, nor what has been placed for another field."""
        taken: list[Kid] = []
        for run in runs:
            is_level = blank.box[1] - run.size < run.baseline < blank.box[3] + 2 * run.size
            if is_level and run not in self.fixed and not run.mark.replaced and not self._around(run, *_CLOSED):
                parent = self.parents[run]
                parent.kids.remove(run)
                self.emptied.add(parent)
                self.fixed.add(run)
                taken.append(run)
        return taken

    def _insert(self, kids: list[Kid], after: Run) -> None:
        self.fixed.add(after)
        anchor: Kid = self._around(after, *_CLOSED) or after
        parent = self.parents[anchor]
        if parent.role == "LI" and isinstance(body := parent.kids[-1], Region) and body.role == "LBody":
            body.kids[:0], parent = kids, body
        else:
            last = self.last_after.get(anchor, anchor)
            at = parent.kids.index(last if last in parent.kids else anchor) + 1
            parent.kids[at:at] = kids
            self.last_after[anchor] = kids[-1]
        self.parents |= dict.fromkeys(kids, parent)

    def _insert_first(self, kid: Region, cell: Region) -> None:
        at = next((at for at, each in enumerate(cell.kids) if not _is_field(each)), len(cell.kids))
        cell.kids.insert(at, kid)
        self.parents[kid] = cell

    def _insert_on_empty_page(self, kid: Region, area: Area) -> None:
        page, kids = area.page, self.root.kids
        later = (
            at
            for at, each in enumerate(kids)
            if isinstance(each, Region) and each.area and each.area.page.number > page.number
        )
        kids.insert(next(later, len(kids)), Region("P", [kid], area=area))

    def _nearest(self, page: Page, box: Box) -> list[Run]:
        """The text before it on its line, or else above it."""

        def distance(run: Run) -> float:
            across = max(-shared_width(run.box, box), 0)
            if box[1] - 2 < run.baseline - 0.3 * run.size < box[3] + 2:
                return across / 4 + 10 * (run.left > box[0])
            return 25 + across / 4 + (box[1] - run.bottom if run.top < box[1] else 100 + 3 * (run.top - box[3]))

        return sorted((run for run in self.runs[page] if run.text.strip()), key=distance)[:1]

    def _untabled(self, table: Kid) -> list[Kid]:
        """A table that the moves have left with one cell in each row was none."""
        if not isinstance(table, Region) or table.role != "Table":
            return [table]
        rows = [
            [cell for cell in row.kids if isinstance(cell, Region)] for row in table.kids if isinstance(row, Region)
        ]
        filled = [[cell for cell in row if _has_content(cell)] for row in rows]
        is_plain = all(isinstance(row, Region) and row.role == "TR" for row in table.kids)
        if not is_plain or self.emptied.isdisjoint(table.walk()) or any(len(row) > 1 for row in filled):
            return [table]
        area = table.area and Area(table.area.page, table.area.box, table.area.order)
        cells = [cell for row in filled for cell in row]
        return [Region("P" if any(isinstance(k, Run) for k in c.kids) else "Div", c.kids, area=area) for c in cells]

    def prune(self, region: Region) -> bool:
        """Whether it has lost all that it held. An empty cell keeps its place."""
        gone = [kid for kid in region.kids if isinstance(kid, Region) and self.prune(kid)]
        region.kids = [part for kid in region.kids for part in self._untabled(kid)]
        if not gone and region not in self.emptied:
            return False
        if region.role not in ("TR", "Table", "LI"):
            region.kids = [kid for kid in region.kids if kid not in gone]
        return not _has_content(region)


def _starts_row(kid: Kid, blank: Blank | None, answered: Blank) -> bool:
    if blank:
        return blank.is_tick and not blank.shares_row(answered) and not blank.question
    is_below = isinstance(kid, Run) and kid.baseline - 0.3 * kid.size > answered.box[3]
    return is_below and isinstance(kid, Run) and kid.text[:1].isalnum() and not kid.text[0].islower()


def _has_content(region: Region) -> bool:
    return any(each.text.strip() if isinstance(each, Run) else not isinstance(each, Region) for each in region.walk())


def _is_field(kid: Kid) -> bool:
    return isinstance(kid, Region) and kid.role in ("Form", "Span")


def _shows(run: Run, phrase: Phrase) -> bool:
    if abs(run.baseline - phrase.baseline) > 0.4 * phrase.size or not run.text.strip():
        return False
    return holds_centre(grown(phrase.box, 1), run.box) or shared_width(run.box, phrase.box) > 0.5 * (
        phrase.right - phrase.left
    )
