"""Reads each format back with a parser other than the one that wrote it."""

import csv
import io
import json
import zipfile

import lxml.html
import openpyxl
import yaml
from lxml import etree
from markdown_it import MarkdownIt


def sheets(data):
    """Each sheet's rows, as tuples of values."""
    return {sheet.title: list(sheet.values) for sheet in openpyxl.load_workbook(io.BytesIO(data))}


def records(rows):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


def page(data):
    document = lxml.html.document_fromstring(data.decode())
    etree.strip_elements(document, "style", "script", with_tail=False)
    return document


def strings(value):
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list | tuple):
        return [text for each in value for text in strings(each)]
    return [value] if isinstance(value, str) else []


def text_of(name, data):
    """All that a reader of the format gets to see."""
    if name == "html":
        return page(data).text_content()
    if name == "csv":
        return "\n".join(cell for row in csv.reader(io.StringIO(data.decode("utf-8-sig"))) for cell in row)
    if name == "markdown":
        return page(MarkdownIt().enable("table").render(data.decode()).encode()).text_content().replace("\u200b", "")
    if name == "junit":
        return "\n".join(etree.fromstring(data).xpath("//@* | //text()"))
    if name == "data":
        archive = zipfile.ZipFile(io.BytesIO(data))
        parsed = [json.loads(line) for member in archive.namelist() for line in archive.read(member).splitlines()]
    else:
        parsed = {"xlsx": sheets, "acr": sheets, "openacr": yaml.safe_load, "sarif": json.loads}[name](data)
    return "\n".join(strings(parsed))
