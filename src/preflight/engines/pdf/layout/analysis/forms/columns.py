"""Tells apart the fields that would have one label: by their columns, the headings above them, or their order."""

import re
from collections import defaultdict
from collections.abc import Iterator

from preflight.engines.pdf.geometry import shared_width
from preflight.engines.pdf.layout.analysis.forms.phrases import CHOICE, Phrase
from preflight.engines.pdf.layout.analysis.forms.surroundings import Blank, Passage, Surroundings
from preflight.engines.pdf.layout.analysis.forms.wording import LEADS_IN, is_yes_or_no, label_of, text_of


def _is_pair(group: list[Blank]) -> bool:
    """A tick box and the room for its details, as with "Other"."""
    return len(group) == 2 and group[0].is_tick != group[1].is_tick and group[0].shares_row(group[1])


class Columns:
    def __init__(self, around: Surroundings) -> None:
        self.around, self.blanks, self.owners = around, around.blanks, around.owners
        self.columns: dict[Phrase, Passage] = {}  # the headings in use, by their last lines

    def _alike(self) -> Iterator[list[Blank]]:
        """Those that have the same label, or none."""
        groups = defaultdict(list)
        for blank in self.blanks:
            groups[label_of(blank)].append(blank)
        return (
            group
            for label, group in groups.items()
            if len(group) > 1 or not label or (group[0].is_tick and CHOICE.fullmatch(label))
        )

    def find(self) -> None:
        groups = [(label_of(group[0]), group) for group in self._alike() if not _is_pair(group)]
        alike = {blank for _, group in groups for blank in group} - self.around.continued
        for blank in self.blanks:
            if blank in alike and (column := self._column(blank)):
                blank.column = self.columns[column[-1]] = column
        for label, group in groups:
            if label and len(group) > 1 and len({text_of(blank.column) for blank in group}) == 1:
                self._tell_by_rows(group)
        for blank in self.blanks:
            if blank.is_tick and not (blank.question or blank.heading):
                heading = self._heading(blank, 3)
                if heading and (LEADS_IN.search(heading[-1].text) or is_yes_or_no(blank)):
                    blank.heading = heading
        for group in self._alike():
            headings = [blank.heading or (self._heading(blank, 20) if label_of(blank) else []) for blank in group]
            if len(set(map(text_of, headings))) > 1 and self.around.continued.isdisjoint(group):
                for blank, heading in zip(group, headings, strict=True):
                    blank.heading = heading
        for group in self._alike():
            for ordinal, blank in enumerate(group, 1):
                blank.ordinal = ordinal * (len(group) > 1)
                blank.is_plain &= _is_pair(group)
        for blank in self.blanks:
            beside = (each for side in (-1, 1) for each in self.around.beside(blank, side) if each not in self.owners)
            has_spare_choice = blank.is_tick and any(CHOICE.fullmatch(each.text) for each in beside)
            is_bare = blank.is_tick and not blank.question and len(text_of(blank.caption)) < 10
            blank.is_plain &= not (blank.column or blank.heading or has_spare_choice or is_bare)

    def _tell_by_rows(self, group: list[Blank]) -> None:
        """Those of one column, as two last names that follow "Your first name" and "Spouse's first name"."""
        firsts = [self.around.rows[blank][0] for blank in group]
        openings = [first.question or first.caption for first in firsts]
        differ = all(openings) and len(set(map(text_of, openings))) == len(group)
        for blank, opening in zip(group, openings, strict=True):
            blank.column = blank.column if set(blank.column) & set(blank.caption) or not blank.caption else []
            blank.heading = opening if differ else []

    def _column(self, blank: Blank) -> Passage:
        """The first text above it that lies in its column, and is no part of another row."""
        around, (left, right) = self.around, self.around.cell_sides(blank)
        slack, x = 30 if right - left < 30 else 8, (left + right) / 2
        strip = (left, 0, right, 0)
        others = [each for each in self.blanks if left - 1 < sum(each.box[::2]) / 2 < right + 1]
        above = [p for p in around.phrases if p.middle < blank.box[1] and shared_width(p.box, strip) > 0.3 * p.size]
        found: Passage = []
        # A field that nothing else describes must stand in an unbroken column under its heading.
        top = blank.box[1]
        for each in reversed(others):
            top = min(top, each.box[1]) if top - each.box[3] < 24 else top
        above = [each for each in above if blank.question or blank.caption or each.baseline > top - 8 * each.size]
        for phrase in sorted(above, key=lambda each: (-round(each.baseline), abs(each.left + each.right - 2 * x))):
            if abs(phrase.left + phrase.right - 2 * x) < 6 and blank.is_tick and not blank.caption:
                slack = max(slack, 90)
            if phrase.left < left - slack or phrase.right > right + slack:
                if phrase.has_words and shared_width(phrase.box, strip) > 0.5 * (right - left):
                    break
                continue
            if phrase in self.columns:
                return self.columns[phrase]
            band = around.band(phrase.middle, left, right)
            is_boxed = band and any(band[0] < each.middle < band[1] for each in others)
            in_row = any(each.is_level(phrase) for each in others)
            is_heading = phrase.has_words or re.fullmatch(r"\(?[A-Za-z]\)?|(?:19|20)\d\d", phrase.text)
            if is_heading and not in_row and not (is_boxed and (found or (band and self._is_one_row(band, others)))):
                lines = around.passage(phrase, blank, downward=False)
                while len(lines) < 8 and (upper := self._line_above(lines[0], above)):
                    lines.insert(0, upper)
                found = [each for each in lines if each.left > left - slack and each.right < right + slack]
                # Among fields it may be only a note, and their heading further up.
                if not is_boxed:
                    break
        return found

    def _is_one_row(self, band: tuple[float, float], others: list[Blank]) -> bool:
        """Whether the rules hold one line of fields with notes of their own, and there are more rows above or below."""
        held = [each for each in others if band[0] < each.middle < band[1]]
        return all(held[0].shares_row(each) for each in held) and bool(held[0].question)

    def _line_above(self, line: Phrase, phrases: list[Phrase]) -> Phrase | None:
        x = (line.left + line.right) / 2
        for each in phrases:
            is_next = 0.6 * line.size < line.baseline - each.baseline < 1.5 * line.size
            if is_next and abs(each.left + each.right - 2 * x) < line.size and each not in self.around.questions:
                return None if self.around.rule_between(each.baseline, line.middle, x) else each
        return None

    def _heading(self, blank: Blank, reach: float) -> Passage:
        """The first text above that no field has, within `reach` font sizes of the last that one has."""
        start = min([blank.box[0], *(each.left for each in blank.question + blank.caption)])
        row_start, top = min(start, self.around.rows[blank][0].box[0]), blank.box[1]
        for phrase in reversed(self.around.worded):
            if phrase.middle > blank.box[1] or phrase.left > start + 4 * phrase.size or phrase.right < row_start:
                continue
            if top - phrase.baseline > reach * phrase.size:
                break
            if phrase in self.around.questions and self.around.rule_between(phrase.baseline, blank.box[1] - 2, start):
                break
            if phrase in self.owners or (reach > 3 and self._is_of_another_row(phrase, blank)):
                if reach <= 3 and not self.owners[phrase].is_tick:
                    break
                top = phrase.top
            else:
                return self.around.passage(phrase, blank, downward=False)
        return []

    def _is_of_another_row(self, phrase: Phrase, blank: Blank) -> bool:
        """A question is, unless its fields go on in the rows below it."""
        return phrase in self.around.questions and (bool(blank.question) or not self.around.has_field(phrase))
