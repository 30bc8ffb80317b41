"""Each block is printed in an ink of its own, which tells afterwards whose a word is, whatever printed it."""

from dataclasses import dataclass, field

from training.labels import Label
from training.pages.parts import Cell, Colour, Table, Text

_SIGNATURE = 251  # the blue of such inks, and of no other colour
FIELD: Colour = (255, 255, _SIGNATURE)  # of a box that becomes a form field


@dataclass
class Inks:
    labels: list[Label] = field(default_factory=list)
    colours: list[Colour] = field(default_factory=list)  # the true ones
    tables: int = 0

    def of(self, text: Text, **place) -> Colour:
        number = len(self.labels)
        self.labels.append(Label(**{"role": text.role, "block": number} | place))
        self.colours.append(text.colour)
        return (number // 256, number % 256, _SIGNATURE)

    def of_cells(self, table: Table) -> list[list[tuple[Cell, Colour] | None]]:
        self.tables += 1
        return [
            [cell and (cell, self._of_cell(cell, y, x)) for x, cell in enumerate(row)]
            for y, row in enumerate(table.rows)
        ]

    def _of_cell(self, cell: Cell, row: int, column: int) -> Colour:
        place = {"row": row, "column": column, "rows": cell.rows, "columns": cell.columns}
        return self.of(cell.text, role="P", table=self.tables, header=cell.header, **place)


def number_of(operands: bytes) -> int | None:
    """Of the block whose ink these red, green and blue are."""
    values = [round(float(value) * 255) for value in operands.split()]
    return values[0] * 256 + values[1] if len(values) == 3 and values[2] == _SIGNATURE else None
