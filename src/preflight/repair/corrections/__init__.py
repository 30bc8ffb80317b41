"""A person's corrections, as one pure function over the model. The review's page and the fix both use it."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from preflight.engines.pdf.doubts import Place, Query
from preflight.engines.pdf.semantic.model import Model
from preflight.repair.contract import TagEdit
from preflight.repair.corrections.actions import ACTIONS
from preflight.repair.corrections.draft import Draft, Unfit


class Correction(NamedTuple):
    """An edit that was made, and where."""

    edit: TagEdit
    place: Place

    def answers(self, query: Query, place: Place) -> bool:
        """A new role or order leaves a misread figure as it is."""
        return self.place.meets(place) and (self.edit.action == "decoration" or not query.takes_text)


@dataclass(frozen=True, slots=True)
class Corrected:
    model: Model  # A part that no edit touched is the very same object as before.
    made: list[Correction]
    left_out: list[tuple[TagEdit, str]]  # each with a clause that says why


def corrected(model: Model, edits: list[TagEdit]) -> Corrected:
    """The model may be a whole document's, or that of the edits' page."""
    draft, made, left_out = Draft(model), [], []
    for edit in edits:
        try:
            made.append(Correction(edit, Place(edit.page_number, ACTIONS[edit.action](draft, edit))))
        except Unfit as reason:
            left_out.append((edit, str(reason)))
    doubts = [
        replace(query, places=places)
        for query in model.doubts
        if (places := tuple(each for each in query.places if not any(one.answers(query, each) for one in made)))
    ]
    return Corrected(Model(model.pages, draft.finished(), draft.furniture, doubts, model.language), made, left_out)
