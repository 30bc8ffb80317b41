"""Finds each field's own words: a tick box's choice, or the caption beside, over or under a text field."""

from preflight.engines.pdf.geometry import shared_width
from preflight.engines.pdf.layout.analysis.forms.phrases import CHOICE, Phrase
from preflight.engines.pdf.layout.analysis.forms.surroundings import Blank, Passage, Surroundings, gap
from preflight.engines.pdf.layout.analysis.forms.wording import LEADS_IN


class Captions:
    def __init__(self, around: Surroundings) -> None:
        self.around, self.blanks, self.owners = around, around.blanks, around.owners

    def find(self) -> None:
        for blank in self.blanks:
            if blank.is_tick:
                self._choice(blank)
        for blank in self.blanks:
            if not blank.is_tick:
                self._caption_beside(blank)
        for blank in self.blanks:
            if not blank.is_tick and not blank.caption:
                self._caption_over_or_under(blank)

    def _give(self, blank: Blank, caption: Passage) -> None:
        blank.caption = caption
        for phrase in caption:
            self.owners.setdefault(phrase, blank)

    def _next_to(self, blank: Blank, side: int, reach: float) -> Phrase | None:
        """`reach` is in font sizes."""
        phrase = next(iter(self.around.beside(blank, side)), None)
        if phrase is None or gap(blank, phrase, side) > reach * phrase.size or self.around.between(blank, phrase):
            return None
        return None if self.around.is_ruled_off(blank, phrase) else phrase

    def _choice(self, blank: Blank) -> None:
        """Its words follow a tick box, unless those of its row stand before theirs."""
        ticks = [each for each in self.around.rows[blank] if each.is_tick]
        sides = {side: {each: self._next_to(each, side, 2.5) for each in ticks} for side in (-1, 1)}
        before, after = sides[-1][blank], sides[1][blank]
        if before and after:
            counts = {side: [(each, phrase) for each, phrase in sides[side].items() if phrase] for side in sides}
            ranks = {
                side: (
                    sum(bool(CHOICE.fullmatch(phrase.text)) for _, phrase in own),
                    len(own),
                    side - sum(gap(each, phrase, side) for each, phrase in own) / 3,
                )
                for side, own in counts.items()
            }
            after = after if ranks[1] >= ranks[-1] else None
        if (phrase := after or before) and (after or phrase not in self.owners):
            is_word = CHOICE.fullmatch(phrase.text)
            lines = [phrase] if is_word else self.around.passage(phrase, blank)
            first = next((at for at, line in enumerate(lines) if blank.is_level(line)), 0)
            self._give(blank, lines[first:] if after else lines)

    def _caption_beside(self, blank: Blank) -> None:
        phrase = self._next_to(blank, -1, 9)
        if phrase is None or (phrase.led and gap(blank, phrase, -1) > 2 * phrase.size):
            return
        if len(phrase.text) < 3 and self._over(blank, 1.3):  # as a state's code, printed in the cell before
            return
        if phrase in self.owners:
            blank.caption = self.owners[phrase].caption
        else:
            self._give(blank, self.around.passage(phrase, blank))

    def _over(self, blank: Blank, reach: float) -> Passage:
        """The line above it, or in the top of its box."""
        left, top, right, bottom = blank.box
        near = [
            each
            for each in self.around.worded
            if top - reach * each.size < each.baseline < min(top + 1.3 * each.size, bottom - 0.7 * each.size)
            and shared_width(each.box, blank.box) > min(each.size, (right - left) / 2)
        ]
        lowest = max((each.baseline for each in near), default=0)
        line = sorted((each for each in near if lowest - each.baseline < 0.5 * each.size), key=lambda each: each.left)
        line = [each for each in line if each.left < right - 2 * each.size] or line
        if not line or any(each in self.owners for each in line):
            return []
        size = line[0].size
        if any(
            other is not blank and shared_width(other.box, blank.box) > 2 and line[0].middle < other.middle < top
            for other in self.blanks
        ):
            return []
        start = min(left, self.around.cell_sides(blank)[0])
        is_alone = not any(right - 2 < each.box[0] < line[-1].right - size for each in self.around.rows[blank])
        starts_here = abs(line[0].left - left) < size or LEADS_IN.search(line[-1].text)
        fits = line[-1].right < right + 3 * size or (starts_here and is_alone and not self.around.has_field(line[-1]))
        band = self.around.band(line[0].middle, left, right)
        if band and band[1] < top + 4 and any(band[0] + 3 < each.middle < band[1] for each in self.blanks):
            return []
        return line if fits and line[0].left > start - 3 * size and not line[-1].led else []

    def _under(self, blank: Blank) -> Passage:
        left, _, right, bottom = blank.box
        in_grid = any(
            abs(each.box[0] - left) + abs(each.box[2] - right) < 4 and -2 < blank.box[1] - each.box[3] < 4
            for each in self.blanks
        )
        if in_grid or any(self._is_free(blank, each) for each in self.around.beside(blank, -1)):
            return []
        return [
            each
            for each in self.around.worded
            if -0.3 * each.size < each.top - bottom < each.size
            and left - each.size < each.left
            and each.right < right + each.size
            and each not in self.owners
            and not any(other.is_level(each) for other in self.blanks if other is not blank)
        ]

    def _is_free(self, blank: Blank, phrase: Phrase) -> bool:
        return phrase not in self.owners and not self.around.between(blank, phrase)

    def _caption_over_or_under(self, blank: Blank) -> None:
        line = self._over(blank, 1.3)
        if not line and not self.around.beside(blank, -1) and (upper_line := self._continued(blank)):
            blank.caption, blank.is_plain = upper_line.caption, False
            self.around.continued |= {blank, upper_line}
            return
        if not line and (under := self._under(blank)):
            self._give(blank, under)
            blank.is_plain = False
            return
        if not line and not self.around.beside(blank, -1):
            line, blank.is_plain = self._over(blank, 2.6), False
        if line:
            upper = self.around.passage(line[0], blank, downward=False)
            self._give(blank, [each for each in upper[:-1] if each not in self.owners] + line)

    def _continued(self, blank: Blank) -> Blank | None:
        """The field straight above, where this one is only more room for the same answer."""
        left, top, right, bottom = blank.box
        for other in reversed(self.blanks):
            is_above = -3 < top - other.box[3] < 1.2 * (bottom - top) and not other.is_tick
            if (
                is_above
                and abs(other.box[2] - right) < 8
                and other.box[0] > left - 8
                and len(self.around.rows[other]) == 1
            ):
                is_under = (
                    bool(other.caption)
                    and other.caption[0].middle > other.box[3] - 2
                    and other.box[0] <= other.caption[0].left + 8
                )
                return other if other.caption and not is_under and len(self.around.rows[blank]) == 1 else None
        return None
