"""What a screen reader says at one place, as text for a person who checks it."""

from collections import defaultdict
from collections.abc import Iterator

from preflight.engines.pdf.doubts import Place
from preflight.engines.pdf.geometry import holds_centre
from preflight.engines.pdf.semantic.model import Model
from preflight.engines.pdf.semantic.stops import Stop, StopCell, spoken, stops_of, text_of

_MAX_CHARACTERS = 3000
_ROLES = {
    **{f"H{level}": f"Heading level {level}" for level in range(1, 7)},
    "H": "Heading",
    "LI": "List item",
    "TOCI": "Contents entry",
    "Note": "Footnote",
    "FENote": "Footnote",
    "Caption": "Caption",
    "Figure": "Figure",
    "Formula": "Formula",
    "Form": "Form field",
}


def role_name(role: str) -> str:
    return "Paragraph" if role == "P" else _ROLES.get(role, role)


class Reader:
    def __init__(self, model: Model) -> None:
        self._furniture = model.furniture
        self._stops: dict[int, list[Stop]] = defaultdict(list)
        self._column_headers: dict[int, list[StopCell]] = defaultdict(list)  # by table, from all its pages
        for stop in stops_of(model):
            self._stops[stop.page_number].append(stop)
            self._column_headers[stop.part] += [cell for row in stop.rows for cell in row if _heads_column(cell, row)]

    def reading_at(self, place: Place) -> str:
        """A line for each block and each row of a table."""
        lines = [
            line
            for stop in self._stops[place.page_number]
            if place.meets(stop.place)
            for line in self._lines(stop, place)
        ]
        skipped = [
            text_of(passage)
            for passage in self._furniture
            if passage[0].page_number == place.page_number
            and any(holds_centre(place.box, each.box) for each in passage)
        ]
        text = "\n".join(lines + [f"Not read out: {each}" for each in skipped]) or "Nothing is read here."
        return text if len(text) <= _MAX_CHARACTERS else f"{text[:_MAX_CHARACTERS]}…"

    def _lines(self, stop: Stop, place: Place) -> Iterator[str]:
        if not stop.rows:
            fields = (
                f"(form field: {each.text or 'no name'})" if each.role == "Form" != stop.role else each.text
                for each in stop.phrases
            )
            text = " ".join(filter(None, fields)) or "no text"
            yield f"{_ROLES[stop.role]}: {text}" if stop.role in _ROLES else text
            return
        rows = [row for row in stop.rows if _is_at(row, place)] or stop.rows
        yield "Table:" if len(rows) == len(stop.rows) else "In a table:"
        for row in rows:
            if all(_heads_column(cell, row) or not cell.text for cell in row):
                yield f"Header row: {' | '.join(cell.text or 'blank' for cell in row)}"
            else:
                yield f"Row {row[0].row + 1}: {' | '.join(self._cell(stop, cell) for cell in row)}"

    def _cell(self, stop: Stop, cell: StopCell) -> str:
        if cell.is_header:
            return f"{cell.text or 'blank'} (header)"
        above = (
            each.text
            for each in self._column_headers[stop.part]
            if each.row < cell.row and each.column <= cell.column < each.column + each.column_span
        )
        headers = ", ".join(dict.fromkeys(filter(None, above)))
        return f"{headers}: {cell.text or 'blank'}" if headers else cell.text or "blank"


def _heads_column(cell: StopCell, row: list[StopCell]) -> bool:
    if cell.scope:
        return cell.is_header and cell.scope != "Row"
    return cell.is_header and all(each.is_header or not spoken(each.phrases) for each in row)


def _is_at(row: list[StopCell], place: Place) -> bool:
    return any(place.meets(Place(item.page_number, item.box)) for cell in row for item in cell.items)
