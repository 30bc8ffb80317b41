"""Writes faulty.pdf and mended.pdf, one city notice made badly and well: `python -m examples.make_pdf`."""

from pathlib import Path

from PIL import Image, ImageDraw

from tests.pdf.builder import ARTIFACT, INK, LEFT, Draft, attributes

TITLE = "Water main work on Alder Street"
NAVY, PALE = "0.05 0.2 0.4", "0.68 0.68 0.68"
SCHEDULE = [
    ("Block", "Date", "Water off"),
    ("100 to 199 Alder Street", "Monday, May 3", "9 a.m. to 1 p.m."),
    ("200 to 299 Alder Street", "Tuesday, May 4", "9 a.m. to 3 p.m."),
    ("Alder Court", "Wednesday, May 5", "10 a.m. to noon"),
]
ADVICE = [
    "Fill a few jugs with drinking water the evening before.",
    "Move your car off Alder Street by 7 a.m.",
    "Run a cold tap for five minutes when the water comes back.",
]


def street_map():
    picture = Image.new("RGB", (936, 260), "#e6eee0")
    draw = ImageDraw.Draw(picture)
    for x in (130, 450, 770):
        draw.rectangle((x, 0, x + 36, 260), fill="white")
    for y in (40, 170):
        draw.rectangle((0, y, 936, y + 36), fill="white")
    draw.rectangle((166, 170, 770, 206), fill="#c2410c")
    draw.line([(148, 250), (148, 58), (788, 58), (788, 250)], fill="#0d3366", width=8)
    return picture


def add_closing(draft, mended):
    closing = draft.tag("P")
    start = draft.text(closing, "Rain may change these dates. For the latest news, " + ("see the " if mended else ""))
    words = "Alder Street project page" if mended else "click here"
    address = "https://www.example.org/alder-street"
    end = float(draft.link(words, address, closing, start, NAVY, Contents=words if mended else None).Rect[2])
    draft.draw(ARTIFACT, f"{NAVY} rg {start:.2f} {draft.y - 2} {end - start:.2f} 0.6 re f")
    draft.text(closing, ".", end)


def notice(mended):
    draft = Draft(title=TITLE)
    heading = {"size": 15, "style": "Bold", "colour": NAVY}
    draft.draw(ARTIFACT, f"{NAVY} rg 0 768 612 24 re f")
    draft.block("H1", TITLE, size=24, style="Bold", colour=NAVY)
    draft.block(
        "P",
        "The City of Exampleton will replace the water main under Alder Street from May 3 to May 5.",
        "The street will be closed to through traffic, and each block will be without water for part of",
        "one day. Sidewalks stay open, and the number 12 bus will stop on Birch Street instead.",
    )
    figure = draft.image(draft.tag("Figure"), street_map(), 468, 130)
    figure.A = attributes("Layout", BBox=[LEFT, draft.y + 28, LEFT + 468, draft.y + 158])
    draft.block("H2", "When your water will be off", **heading)
    draft.table(SCHEDULE, headers=mended)
    draft.block("H2" if mended else "P", "How to prepare", **heading)
    draft.listing([("•", words) for words in ADVICE], "Disc" if mended else None)
    draft.block("H2", "If you need help", **heading)
    draft.block(
        "P",
        "If you rely on water for medical equipment, call 555-0142 by April 28 and we will bring",
        "bottled water to your door at no charge.",
        colour=INK if mended else PALE,
    )
    add_closing(draft, mended)
    if mended:
        figure.Alt = "Map: Alder Street is closed from First Avenue to Third Avenue. The detour follows Birch Street."
    else:
        del draft.catalog.Lang, draft.catalog.ViewerPreferences, draft.catalog.Metadata
    return draft.save()


if __name__ == "__main__":
    for name, mended in (("faulty.pdf", False), ("mended.pdf", True)):
        Path(__file__).with_name(name).write_bytes(notice(mended))
