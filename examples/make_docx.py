"""Writes faulty.docx and mended.docx, one leaflet made badly and well: `python -m examples.make_docx`."""

import io
from pathlib import Path

from PIL import Image, ImageDraw

from tests.docx.builder import BULLET, docx, field, heading, link, p, picture, run, table, val

TITLE = "Riverside Park: a guide for visitors"
WELCOME = (
    "Riverside Park is open every day from dawn to dusk. The main paths are level and paved, "
    "and there is a bench at least every hundred yards."
)
WALKS = "Rangers lead free walks from the north gate. Each takes about an hour, and there is no need to book."
SPANISH = "Los guardas del parque también ofrecen paseos en español todos los sábados por la mañana, sin reserva."
PACKING = ["Water and a hat", "Shoes that can get muddy", "A leash for your dog"]
VISITS = {"Spring": 41, "Summer": 68, "Autumn": 37, "Winter": 15}
TIMES = [["Birds", "Tuesday", "8:00"], ["Trees", "Thursday", "14:00"], ["The river", "Saturday", "10:00"]]
LABELS = [p(run(label, "<w:b/>")) for label in ("Walk", "Day", "Time")]
CAPTION = ": Visits by season, in thousands"


def chart() -> bytes:
    canvas = Image.new("RGB", (720, 300), "white")
    pen = ImageDraw.Draw(canvas)
    for index, (season, visits) in enumerate(VISITS.items()):
        top = 20 + 70 * index
        pen.text((10, top + 10), season, "black", font_size=26)
        pen.rectangle((130, top, 130 + visits * 7, top + 48), "#1f3864")
        pen.text((142 + visits * 7, top + 10), str(visits), "black", font_size=26)
    file = io.BytesIO()
    canvas.save(file, "PNG", optimize=True)
    return file.getvalue()


def faulty() -> bytes:
    return docx(
        heading(TITLE),
        WELCOME,
        p(picture(size=(360, 150))),
        p(run("Guided walks", f"<w:b/>{val('sz', 28)}")),
        WALKS,
        table(LABELS, *TIMES, header=False),
        heading("What to bring", 3),
        *(f"- {item}" for item in PACKING),
        p(run("The footbridge closes when the river is high.", val("color", "AAAAAA"))),
        p("For closures, ", link("click here"), "."),
        title="",
        language="",
        files={"word/media/image1.png": chart()},
    )


def mended() -> bytes:
    description = "Bar chart of visits in thousands: " + ", ".join(f"{s.lower()} {n}" for s, n in VISITS.items()) + "."
    return docx(
        heading(TITLE),
        WELCOME,
        p(picture(description, size=(360, 150))),
        p("Figure ", field("SEQ Figure \\* ARABIC"), CAPTION, style="Caption"),
        heading("Guided walks", 2),
        p(WALKS, '<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:footnoteReference w:id="1"/></w:r>'),
        p(run(SPANISH, val("lang", "es-US"))),
        table(LABELS, *TIMES, look="0020"),
        heading("What to bring", 2),
        *(p(item, properties=BULLET) for item in PACKING),
        p(run("The footbridge closes when the river is high.", val("color", "404040"))),
        p("Before you set out, read the ", link(run("list of park closures", val("u", "single"))), "."),
        title=TITLE,
        footer=p("Riverside Park, page ", field("PAGE")),
        footnote=p("<w:r><w:footnoteRef/></w:r>", " Walks are called off in storms."),
        files={"word/media/image1.png": chart()},
    )


if __name__ == "__main__":
    for make in (faulty, mended):
        Path(__file__).with_name(f"{make.__name__}.docx").write_bytes(make())
