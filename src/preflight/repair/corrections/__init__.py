"""Corrections, as one pure function over the model. The editor and the fix both use it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

from msgspec import structs

from preflight.engines.contract import Box
from preflight.engines.pdf.doubts import Place, Query
from preflight.engines.pdf.geometry import NOWHERE
from preflight.engines.pdf.semantic.model import Item, Model
from preflight.repair.contract import Action, TagEdit
from preflight.repair.corrections import blocks, regions, tables, texts
from preflight.repair.corrections.draft import Draft, Unfit

_ENOUGH = 0.4  # of a doubtful place's height, which a correction must span to settle it
_ABOUT_WORDS = ("scan-poor", "non-words", "struck-text")


def _height(place: Place) -> float:
    return place.box[3] - place.box[1]


def _accept(_draft: Draft, _edit: TagEdit) -> Box:
    """It changes no tag, and only settles a doubt on its page."""
    return NOWHERE


_ACTIONS: dict[Action, Callable[[Draft, TagEdit], Box]] = {
    "role": blocks.give_role,
    "before": blocks.move,
    "after": blocks.move,
    "split": blocks.split,
    "indent": blocks.indent,
    "outdent": blocks.outdent,
    "group": regions.group,
    "decoration": regions.decoration,
    "join": regions.join,
    "continue": regions.continue_block,
    "table": regions.table,
    "write": regions.write,
    "describe": texts.describe,
    "label": texts.label,
    "accept": _accept,
    "headers": tables.headers,
    "scope": tables.scope,
    "add-line": tables.add_line,
    "move-line": tables.move_line,
    "remove-line": tables.remove_line,
    "merge-cells": tables.merge_cells,
    "split-cells": tables.split_cells,
    "split-table": tables.split_table,
}


class Correction(NamedTuple):
    """An edit that was made, and where."""

    edit: TagEdit
    places: tuple[Place, ...]

    def answers(self, query: Query, place: Place) -> bool:
        """A new role or order leaves a misread figure as it is, and a right figure says nothing of its row."""
        edit = self.edit
        if edit.action == "accept":
            return edit.value == query.id and edit.page_number == place.page_number
        # One word says nothing of a whole page, but one move may be all that its order lacked.
        least = 0 if edit.action in ("before", "after") and "order" in query.kind else _height(place) * _ENOUGH
        if edit.is_guess or not any(each.meets(place) and _height(each) >= least for each in self.places):
            return False
        is_about_words = query.takes_text or query.kind in _ABOUT_WORDS
        return edit.action in ("decoration", "write") or is_about_words == (edit.action in ("text", "describe"))


@dataclass(frozen=True, slots=True)
class Corrected:
    model: Model  # A part that no edit touched is the very same object as before.
    made: list[Correction]
    left_out: list[tuple[TagEdit, str]]  # each with a clause that says why
    origins: dict[Item, tuple[Item, int]]  # of the words that were cut out of items, and of fields with a new label


def _make(draft: Draft, edit: TagEdit) -> Correction:
    boxes = texts.reword(draft, edit) if edit.action == "text" else [_ACTIONS[edit.action](draft, edit)]
    return Correction(edit, tuple(Place(edit.page_number, box) for box in boxes))


def corrected(model: Model, edits: list[TagEdit]) -> Corrected:
    """The model may be a whole document's, or that of the edits' pages."""
    draft, made, left_out = Draft(model), list[Correction](), []
    for edit in edits:
        before = draft.changes
        try:
            made.append(_make(draft, edit))
        except Unfit as reason:
            left_out.append((edit, str(reason)))
            if draft.changes != before:  # It is half made. That is rare, and a copy before each edit would be slow.
                draft = Draft(model)
                made = [_make(draft, each.edit) for each in made]
    by_page: dict[int, list[Correction]] = {}
    for each in made:
        by_page.setdefault(each.edit.page_number, []).append(each)

    def is_open(query: Query, place: Place) -> bool:
        return not any(each.answers(query, place) for each in by_page.get(place.page_number, ()))

    doubts = [
        replace(query, places=places)
        for query in model.doubts
        if (places := tuple(each for each in query.places if is_open(query, each)))
    ]
    skipped = [passage for _, own in sorted(draft.skipped.items()) for passage in own]
    result = structs.replace(
        model,
        parts=draft.finished(),
        furniture=[passage for passage in skipped if passage[0].kind == "text"],
        decoration=[passage[0] for passage in skipped if passage[0].kind == "graphic"],
        doubts=doubts,
    )
    return Corrected(result, made, left_out, draft.origins)
