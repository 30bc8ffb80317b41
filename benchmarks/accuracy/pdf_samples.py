"""Correctly tagged PDFs from real exporters: made-up reports, printed by Chromium and by LibreOffice."""

import base64
import io
import json
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageDraw
from playwright.sync_api import sync_playwright

from preflight.engines.web.browser import find_browser

ENGLISH = """The council met in March to agree on a plan for the harbour. Most of the work will be done by local firms.
Residents asked for wider paths, better lighting and more places to sit. A survey of the sea wall found cracks in three
places, none of which needs urgent repair. The ferry will keep to its winter timetable until the new landing is ready.
Costs have risen since the first estimate, mainly because steel is dearer. Schools along the coast took part in a study
of birds and tides. Nobody expects the market to close while the square is paved. Two grants cover about half of the
bill, and the rest comes from reserves. Drivers should allow more time on Fridays. The old customs house could become a
museum if a tenant is found for its upper floor. Staff answered more than four hundred letters during the summer. Water
quality was good at every beach but one. Volunteers planted grass on the dunes to hold the sand in place. The next
report will compare these figures with those of other towns of the same size. Fishing boats may use the north quay at
any hour. Several shops have offered to open their toilets to the public. An engineer will inspect the bridge twice a
year. Complaints about noise fell sharply once deliveries were moved to the morning. The library lends maps, binoculars
and walking poles free of charge."""
GERMAN = """Der Rat hat im März einen Plan für den Hafen beschlossen. Die meisten Arbeiten übernehmen Betriebe aus der
Gegend. Viele Anwohner wünschen sich breitere Wege und mehr Bänke. Eine Prüfung der Mauer ergab Risse an drei Stellen,
die aber nicht dringend sind. Die Fähre fährt bis zum Sommer nach dem Winterplan. Seit der ersten Schätzung sind die
Kosten deutlich gestiegen. Mehrere Schulen haben die Vögel an der Küste gezählt. Der Markt bleibt während der Arbeiten
geöffnet. Zwei Zuschüsse decken etwa die Hälfte der Rechnung. Das alte Zollhaus könnte ein Museum werden, wenn sich ein
Mieter findet. Freiwillige haben auf den Dünen Gras gepflanzt. Die Brücke wird zweimal im Jahr geprüft."""
SENTENCES = {code: re.split(r"(?<=\.) ", " ".join(text.split())) for code, text in (("en", ENGLISH), ("de", GERMAN))}


@dataclass(frozen=True)
class Look:
    name: str
    body: str
    headings: str
    sections: int = 5
    columns: bool = False
    sidebars: bool = False
    language: str = "en"


LOOKS = (
    Look("report", "font: 11pt/1.35 'Liberation Serif'; margin: 0 0 8pt", "font-family: 'Liberation Sans'", 44),
    Look("newsletter", "font: 10pt/1.25 'Liberation Sans'; margin: 0 0 6pt", "color: #14532d", 9, columns=True),
    Look(
        "guide", "font: 11pt/1.5 'DejaVu Sans'; margin: 0 0 12pt", "font-weight: normal; color: #1e3a8a", sidebars=True
    ),
    Look(
        "book",
        "font: 11pt/1.3 'DejaVu Serif'; margin: 0; text-indent: 16pt; text-align: justify",
        "font-family: 'DejaVu Serif'",
        7,
        columns=True,
        language="de",
    ),
)


class Writer:
    def __init__(self, look: Look, seed: int, office: bool) -> None:
        self.look, self.office = look, office
        self.chance = random.Random(f"{look.name} {seed}")
        self.sentences = SENTENCES[look.language]

    def prose(self, low: int, high: int) -> str:
        return " ".join(self.chance.sample(self.sentences, self.chance.randint(low, high)))

    def phrase(self, low: int, high: int) -> str:
        words = self.chance.choice(self.sentences).replace(",", "").rstrip(".").split()
        return " ".join(words[: self.chance.randint(low, high)])

    def paragraph(self) -> str:
        address = f"https://www.example.org/{self.chance.randrange(999)}"
        link = f' <a href="{address}">{self.phrase(4, 6)}</a>.' if self.chance.random() < 0.35 else ""
        return f"<p>{self.prose(2, 6)}{link}</p>"

    def listing(self, nested: bool = False) -> str:
        kind = self.chance.choice(["ul", "ol", 'ol type="a"' if nested else "ol"])
        items = [self.prose(1, 1) for _ in range(self.chance.randint(2, 3) if nested else self.chance.randint(3, 8))]
        if not nested and self.chance.random() < 0.6:
            items[1] += self.listing(nested=True)
        return f"<{kind}>{''.join(f'<li>{item}</li>' for item in items)}</{kind[:2]}>"

    def table(self) -> str:
        columns = self.chance.randint(2, 3 if self.look.columns else 5)
        head = "".join(f'<th scope="col">{self.phrase(2, 2)}</th>' for _ in range(columns))
        rows = "".join(
            f"<tr><td>{self.phrase(2, 3)}</td>"
            + "".join(f"<td>{self.chance.randrange(5000)}</td>" for _ in range(columns - 1))
            + "</tr>"
            for _ in range(self.chance.randint(3, 7))
        )
        return f'<table border="1" cellpadding="4" width="100%"><thead><tr>{head}</tr></thead>{rows}</table>'

    def chart(self) -> str:
        picture, saved = Image.new("RGB", (440, 200), "white"), io.BytesIO()
        for left in range(20, 420, 50):
            ImageDraw.Draw(picture).rectangle((left, self.chance.randint(10, 160), left + 32, 190), fill="#1d4ed8")
        picture.save(saved, "PNG")
        source = "data:image/png;base64," + base64.b64encode(saved.getvalue()).decode()
        return f'<p><img src="{source}" width="220" height="100" alt="{self.prose(1, 1)}"></p>'

    def section(self, number: int) -> Iterator[str]:
        yield f"<h2>{self.phrase(3, 14)}</h2>"
        if self.look.sidebars:
            box = "span" if self.office else "aside"
            yield f'<{box} style="float: right; width: 1.7in; margin-left: 14pt"><p>{self.prose(1, 1)}</p></{box}>'
        yield from (self.paragraph() for _ in range(self.chance.randint(2, 4)))
        yield (self.listing, self.table, self.listing, self.chart)[number % 4]()
        yield f"<h3>{self.phrase(2, 7)}</h3>"
        yield from (self.paragraph() for _ in range(self.chance.randint(1, 3)))

    def html(self) -> str:
        look = self.look
        body = "".join(part for number in range(look.sections) for part in self.section(number))
        if look.columns:
            body = f"<multicol cols=2 gutter=28>{body}</multicol>" if self.office else f"<main>{body}</main>"
        fields = "".join(
            f'<p>{label} <input name="{label}" title="{label}" size="20"></p>' for label in ("Name", "Street", "Town")
        )
        running = '<div title="header"><p>Exampleton harbour office</p></div>' if self.office else ""
        return f"""<!doctype html><html lang="{look.language}"><meta charset="utf-8"><title>Harbour {look.name}</title>
            <style>p {{ {look.body} }} li, td, th {{ {look.body.partition(";")[0]} }} h1, h2, h3 {{ {look.headings} }}
            main {{ columns: 2; column-gap: 22pt }} table {{ border-collapse: collapse; margin: 8pt 0 }}</style>
            <body lang="{look.language}">{running}<h1>{self.phrase(4, 6)}</h1><hr>{body}
            {f"<form>{fields}</form>" if self.office else ""}"""


def print_with_chromium(pages: Iterable[str | Path]) -> list[bytes]:
    """Each page is HTML or a file. Nothing is fetched from the network."""
    browser = find_browser(None) or sys.exit("Install Chromium or its headless shell.")
    style = 'style="font: 8pt sans-serif; margin: 0 auto"'
    printed = []
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=browser) as chromium:
        tab = chromium.new_context(offline=True, java_script_enabled=False).new_page()
        for page in pages:
            if isinstance(page, Path):
                tab.goto(page.as_uri())
            else:
                tab.set_content(page)
            printed.append(
                tab.pdf(
                    tagged=True,
                    outline=True,
                    margin=dict.fromkeys(("top", "right", "bottom", "left"), "0.9in"),
                    display_header_footer=True,
                    header_template=f'<p {style} class="title"></p>',
                    footer_template=f'<p {style} class="pageNumber"></p>',
                )
            )
    return printed


def print_with_libreoffice(pages: Iterable[str]) -> list[bytes]:
    switches = {name: {"type": "boolean", "value": "true"} for name in ("UseTaggedPDF", "PDFUACompliance")}
    export = f"pdf:writer_pdf_Export:{json.dumps(switches)}"
    with tempfile.TemporaryDirectory() as name:
        folder, files = Path(name), []
        for number, page in enumerate(pages):
            files.append(folder / f"{number}.html")
            files[-1].write_text(page, encoding="utf-8")
        options = [f"-env:UserInstallation={folder.as_uri()}/profile", "--headless", "--infilter=HTML (StarWriter)"]
        subprocess.run(
            ["soffice", *options, "--convert-to", export, "--outdir", name, *files],
            check=True,
            stdout=subprocess.DEVNULL,
        )
        # Version 7.4 writes the tab order as a string, where a name belongs.
        return [file.with_suffix(".pdf").read_bytes().replace(b"/Tabs(S)", b"/Tabs/S ") for file in files]


def samples(seed: int, looks: tuple[Look, ...] = LOOKS) -> dict[str, bytes]:
    made = {}
    for exporter, printer in (("chromium", print_with_chromium), ("libreoffice", print_with_libreoffice)):
        pages = [Writer(look, seed, office=exporter == "libreoffice").html() for look in looks]
        made |= {f"{exporter}/{look.name}": data for look, data in zip(looks, printer(pages), strict=True)}
    return made
