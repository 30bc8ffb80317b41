"""Writes the documents of the example site: `python -m examples.make_town`."""

import io
import shutil
from pathlib import Path

import pikepdf
import pptx
import pypdfium2
import xlsxwriter
from pptx.util import Inches

from examples.make_pdf import street_map
from tests.pdf.builder import LEFT
from tests.repair.scanning import DPI, as_pdf, tilted
from tests.repair.untagged import Untagged

EXAMPLES = Path(__file__).parent
FEES = [
    ("Place", "Resident", "Visitor", "Deposit"),
    ("Main hall", "$120.00", "$180.00", "$250.00"),
    ("Meeting room", "$35.00", "$55.00", "$50.00"),
    ("Picnic shelter", "$25.00", "$40.00", "$20.00"),
    ("Ball field", "$60.00", "$95.00", "$75.00"),
]
BUDGET = [("Work", "This year", "Next year"), ("Paths", 18000, 24500), ("Trees", 7200, 7600), ("Shelters", 3100, 9800)]


def scanned_fees():
    page = Untagged()
    page.title("Fees for halls and parks")
    page.write(
        "The council has set these fees for one day, and they apply from the first of July.",
        "A deposit is paid back within two weeks if the place is left clean.",
        gap=20,
    )
    for row in FEES:
        page.row(row, (LEFT, 220, 320, 420, 520), style="Bold" if row is FEES[0] else "Regular")
    page.y -= 20
    page.title("Who pays less", 14)
    page.write("Schools and youth clubs in the city pay half of the fee for residents.")
    with pypdfium2.PdfDocument(page.save()) as document:
        return as_pdf(tilted(document[0].render(scale=DPI / 72).to_pil().convert("L"), 0.8))


def shelter_form():
    page = Untagged()
    page.title("Book a picnic shelter")
    page.write("Fill in this form, and send it to the parks office two weeks before your visit.", gap=24)
    for number, label in enumerate(("Your name", "Telephone", "Date of your visit", "Number of people"), 1):
        top = page.y
        page.text(None, f"{label}:", LEFT)
        page.draw(None, f"0.5 w 190 {top - 4} m 450 {top - 4} l S")
        widget = page.field(f"Text{number}", None, Rect=[190, top - 4, 450, top + 12], DA="/Helv 11 Tf 0 g")
        del widget.TU
        page.y = top - 34
    with pikepdf.open(io.BytesIO(page.save())) as pdf:
        pdf.save(saved := io.BytesIO(), deterministic_id=True)
    return saved.getvalue()


def budget():
    with xlsxwriter.Workbook(saved := io.BytesIO()) as book:
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        sheet.set_column(0, 2, 14)
        for number, row in enumerate(BUDGET):
            sheet.write_row(number, 0, row, None if number else bold)
        chart = book.add_chart({"type": "column"})
        chart.add_series({"name": "=Sheet1!$C$1", "categories": "=Sheet1!$A$2:$A$4", "values": "=Sheet1!$C$2:$C$4"})
        sheet.insert_chart("E2", chart)
    return saved.getvalue()


def parks_plan():
    deck = pptx.Presentation()
    about = deck.core_properties
    about.title = about.author = about.last_modified_by = about.comments = ""
    first = deck.slides.add_slide(deck.slide_layouts[1])
    first.shapes.title.text = "The plan for parks"
    first.placeholders[1].text = "Pave the river path\nPlant forty trees\nBuild a second picnic shelter"
    second = deck.slides.add_slide(deck.slide_layouts[6])
    second.shapes.add_textbox(Inches(1), Inches(1), Inches(8), Inches(1)).text = "The way to the park during the work"
    street_map().save(picture := io.BytesIO(), "PNG")
    second.shapes.add_picture(picture, Inches(1), Inches(2), Inches(8))
    deck.save(saved := io.BytesIO())
    return saved.getvalue()


if __name__ == "__main__":
    folder = EXAMPLES / "town/documents"
    shutil.copy(EXAMPLES / "faulty.pdf", folder / "water-main.pdf")
    shutil.copy(EXAMPLES / "faulty.docx", folder / "riverside-park.docx")
    makers = {
        "fees.pdf": scanned_fees,
        "shelter-form.pdf": shelter_form,
        "budget.xlsx": budget,
        "parks-plan.pptx": parks_plan,
    }
    for name, make in makers.items():
        (folder / name).write_bytes(make())
