"""The floor of the Office benchmarks: `bare_parse.py FILE...` unzips and parses, and looks at nothing."""

import sys
import zipfile

from lxml import etree

# These parts of a workbook are too large to hold, so they are parsed piece by piece.
STREAMED = {"xl/worksheets/sheet1.xml": "{*}row", "xl/sharedStrings.xml": "{*}si"}


def parse(path: str) -> None:
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            if name in STREAMED:
                for _, element in etree.iterparse(archive.open(name), tag=STREAMED[name]):
                    element.clear()
                    while element.getprevious() is not None:
                        del element.getparent()[0]
            elif name.endswith((".xml", ".rels")):
                etree.fromstring(archive.read(name))


if __name__ == "__main__":
    for each in sys.argv[1:]:
        parse(each)
