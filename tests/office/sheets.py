"""Writes small workbooks with XlsxWriter, whose files are as Excel saves them."""

import io

import xlsxwriter

from tests.docx.builder import image, zipped
from tests.office.fixing import parts_of

ROWS = [["Walk", "Day", "Fee"], ["Birds", "Tuesday", 4], ["Trees", "Thursday", 6], ["Bats", "Friday", 8]]
SHEET = "xl/worksheets/sheet1.xml"


def workbook(*steps, name="Walks", title="Parks report", edits=(), files=None, options=None):
    """Each step takes the workbook and its first sheet. `edits` are (part, old, new)."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, options or {"in_memory": True}) as book:
        book.set_properties({"title": title})
        sheet = book.add_worksheet(name)
        for step in steps:
            step(book, sheet)
    if not (edits or files):
        return file.getvalue()
    parts = parts_of(file.getvalue())
    for part, old, new in edits:
        assert old.encode() in parts[part], (part, old, parts[part])
        parts[part] = parts[part].replace(old.encode(), new.encode())
    return zipped(parts | (files or {}))


def call(method, *arguments):
    return lambda book, sheet: getattr(sheet, method)(*arguments)


def write(cell, value, **look):
    return lambda book, sheet: sheet.write(cell, value, book.add_format(look))


def rows(values=ROWS, top=0, left=0):
    return lambda book, sheet: [sheet.write_row(top + index, left, row) for index, row in enumerate(values)]


def table(values=ROWS, **options):
    settings = {"columns": [{"header": each} for each in values[0]], "style": "Table Style Light 1"} | options
    return call("add_table", 0, 0, len(values) - 1, len(values[0]) - 1, {"data": values[1:]} | settings)


def merge(cells, value):
    return lambda book, sheet: sheet.merge_range(cells, value, book.add_format())


def condition(cells, look, **test):
    return lambda book, sheet: sheet.conditional_format(cells, {"format": book.add_format(look), **test})


def picture(cell="E2", kind=("PNG",), **options):
    settings = {"description": "", **options}
    return lambda book, sheet: sheet.insert_image(cell, "map.png", {"image_data": io.BytesIO(image(*kind)), **settings})


def chart(series=1, labelled=False, **options):
    def add(book, sheet):
        drawn = book.add_chart({"type": "column"})
        for _ in range(series):
            drawn.add_series({"values": [sheet.name, 1, 2, 3, 2], "data_labels": {"value": True} if labelled else None})
        sheet.insert_chart("E2", drawn, options)

    return add
