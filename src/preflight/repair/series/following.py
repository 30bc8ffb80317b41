"""Makes corrections at the like places of one page, one after the other, and says what each does."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from preflight.engines.pdf.doubts import Place
from preflight.engines.pdf.geometry import grown, holds_centre, union
from preflight.engines.pdf.semantic.model import Model
from preflight.engines.pdf.semantic.readings import Reader
from preflight.repair.contract import TagEdit
from preflight.repair.corrections import corrected
from preflight.repair.outline import OutlinePage, outline_of
from preflight.repair.series.patterns import Pattern, like_edits


@dataclass(frozen=True, slots=True)
class LikePlace:
    key: str  # among those of its document
    edit: TagEdit
    # What a screen reader says there.
    before: str
    after: str


def _has_been_made(edit: TagEdit, made: list[TagEdit]) -> bool:
    """A person's own correction of a place goes before one that is only like it."""
    return any(
        each.action == edit.action
        and (not each.pattern or each.pattern == edit.pattern)
        and (edit.key in (each.key, *each.others) if edit.key else _is_region_of(edit, each))
        for each in made
    )


def _is_region_of(edit: TagEdit, other: TagEdit) -> bool:
    return bool(edit.box and other.box and holds_centre(edit.box, other.box))


def _around(page: OutlinePage, edit: TagEdit, places: tuple[Place, ...]) -> Place:
    other = page.block(edit.value) if edit.action in ("before", "after") else None
    boxes = [each.box for each in places] + ([item.box for item in other.items] if other else [])
    return Place(page.number, grown(union(boxes), 1))


def follow(
    patterns: dict[str, Pattern], model: Model, made: list[TagEdit], is_wanted: Callable[[str], bool]
) -> Iterator[LikePlace]:
    """On the model's last page, which has the edits `made`."""
    page = outline_of(model)
    for pattern_id, pattern in patterns.items():
        for found in like_edits(pattern, page):
            edit = replace(found, pattern=pattern_id)
            key = f"{pattern_id} {page.number} {edit.key} {edit.swaps[0].first if edit.swaps else ''}".strip()
            if _has_been_made(edit, made) or not is_wanted(key) or not (result := corrected(model, [edit])).made:
                continue
            place, after = _around(page, edit, result.made[0].places), outline_of(result.model)
            if after.heard != page.heard:
                yield LikePlace(key, edit, Reader(model).reading_at(place), Reader(result.model).reading_at(place))
                model, page = result.model, after
