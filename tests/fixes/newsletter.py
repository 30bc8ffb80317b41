"""A tagged PDF with one of each thing that the editor corrects, and monthly reports that share one fault."""

import calendar

from pikepdf import Dictionary
from PIL import Image

from tests.pdf.builder import ARTIFACT, LEFT, PROSE, Draft

FEES = [
    ["Berth", "Fee and deposit"],
    ["North", "120        40"],
    ["South", "95          30"],
    ["West", "80          25"],
]


def newsletter():
    draft = Draft()
    # As a fixed copy says, so that its faults are left for a person to correct.
    draft.catalog.PieceInfo = Dictionary(Preflight=Dictionary(Private=Dictionary(Mended=True)))
    draft.heading("Harbour news")
    draft.block("P", "Moorings")
    draft.block(draft.tag("P", Lang="en-GB"), "A mooring costs 527,000 a year.", "Pay it by the first of May.")
    draft.block("P", "- Ropes", "- Fenders", "- Flares")
    draft.text(ARTIFACT, "The office is closed on Sundays.")
    draft.y -= 30
    draft.image(draft.tag("Figure", Alt="A chart"), Image.linear_gradient("L"), 120, 50)
    draft.image(ARTIFACT, Image.radial_gradient("L"), 120, 50)
    draft.field("boat", TU="Name of the boat")
    draft.field("owner", TU="Name of the boat")
    for row in (("Day", "Opens"), ("Monday", "9:00"), ("Friday", "10:00")):
        line = draft.tag("P")
        for at, text in enumerate(row):
            draft.text(line, text, LEFT + 160 * at)
        draft.y -= 20
    draft.y -= 20
    draft.table(FEES)
    draft.new_page()
    draft.table([FEES[0], ["East", "60          20"], ["Quay", ""]])
    draft.link("Opening hours")
    draft.y -= 30
    draft.block("P", *PROSE)
    return draft.save()


def report(month, year=2031):
    """Its heading over the balances is a paragraph. The months differ in their figures and their length."""
    name = calendar.month_name[month]
    draft = Draft(title=f"Treasurer's report for {name} {year}")
    draft.heading(f"Treasurer's report for {name} {year}")
    draft.block("P", "Presented to the harbour board at its regular meeting.")
    draft.block("P", *(f"The board paid {month * 37 + line} invoices for dredging." for line in range(1 + month % 4)))
    draft.block("P", f"Fund balances on {month + 10} {name}", size=13, style="Bold")
    funds = ["General", "Roads", "Fire", "Cemetery", "Library"][: 3 + month % 3]
    draft.table([["Fund", "Balance"], *([fund, f"{month * 1234 + 97 * at:,}"] for at, fund in enumerate(funds))])
    draft.block("P", "Respectfully submitted by the treasurer.")
    return draft.save()
