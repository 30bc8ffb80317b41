"""An untagged PDF with headings, a table and two pictures."""

from PIL import Image

from tests.repair.untagged import STORY, Untagged


def notice():
    draft = Untagged()
    draft.title("Harbour notice")
    draft.write(*STORY, gap=24)
    draft.write("When the office is open.", gap=24)
    draft.write(*STORY, gap=24)
    for cells in (("Day", "Opens", "Closes"), ("Monday", "9:00", "17:00"), ("Friday", "10:00", "16:00")):
        draft.row(cells, (72, 200, 330, 460), style="Bold" if cells[0] == "Day" else "Regular")
    for picture in (Image.radial_gradient("L"), Image.linear_gradient("L")):
        draft.y -= 30
        draft.image(None, picture.convert("RGB"), 160, 110)
        draft.y -= 20
        draft.write(STORY[0])
    return draft.save()
