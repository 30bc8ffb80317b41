from pikepdf import Dictionary, Name

from tests.pdf.builder import LEFT, Draft
from tests.repair.pdf_fixing import case, fixed
from tests.repair.untagged import Untagged


class Form(Untagged):
    def blank(self, left, width, name=None, **entries):
        box, y = [left, self.y - 3, left + width, self.y + 10], self.y
        name = name or f"Text{len(self.page.get('/Annots', ()))}"
        widget = self.field(name, None, **{"TU": None, "Contents": None, "Rect": box} | entries)
        self.y = y
        return widget

    def share(self, widgets, **entries):
        """Makes them the places of one field."""
        field = self.pdf.make_indirect(Dictionary(T="shared", Kids=widgets, **entries))
        for widget in widgets:
            widget.Parent = field
            del widget["/T"]
        self.catalog.AcroForm.Fields = [field]


def labels(result):
    return [widget.form_field.text("/TU") for widget in result.document.annotations("Widget")]


def heard(result):
    """Each block's text, with "_" for a field."""
    structure, blocks = result.document.structure, []
    for block in structure.top[0].children:
        parts = []
        for piece in structure.pieces_of(block):
            part = piece.element.actual_text or "".join(run.text for run in piece.runs)
            is_repeat = piece.element.actual_text and piece is not structure.pieces[piece.element.first_piece]
            parts.append("_" if piece.element.role == "Form" else "" if is_repeat else part)
        blocks.append(" ".join(" ".join(parts).split()))
    return blocks


def test_each_question_is_followed_by_its_own_fields_whose_labels_hold_it():
    result = case("questions-before-fields")
    question = "Does anyone in your home need help to put out the bins?"
    assert heard(result)[-1] == f"{question} _ If yes, who? _ _ No"
    assert labels(result)[-1] == f"{question} No" and len(set(labels(result))) == 12
    assert "label" not in result.asked


def test_a_form_that_is_painted_column_by_column_is_read_row_by_row():
    page = Form()
    top = page.y
    for x, captions in ((LEFT, ("Given name:", "Street:", "Town:")), (330, ("Family name:", "Flat:", "Postcode:"))):
        page.y = top
        for caption in captions:
            page.text(None, caption, x)
            page.blank(x + 80, 120)
            page.y -= 30
    result = fixed(page)
    assert " ".join(heard(result)) == "Given name: _ Family name: _ Street: _ Flat: _ Town: _ Postcode: _"
    assert "check" not in result.asked


def grid():
    page = Form()
    for x, heading in ((320, "Child 1"), (440, "Child 2")):
        page.text(None, heading, x + 20, style="Bold")
    for number, question in enumerate(("Year of birth", "Days at school"), 1):
        page.y -= 22
        page.text(None, str(number))
        page.text(None, question, LEFT + 20)
        page.blank(320, 90)
        page.blank(440, 90)
    return page


def test_a_label_comes_from_the_row_and_the_column_and_raises_one_doubt():
    result = fixed(grid())
    assert labels(result) == [f"{row}: Child {n}" for row in ("1 Year of birth", "2 Days at school") for n in (1, 2)]
    (doubt,) = (each for each in result.result.questions if "label" in (each.reason or ""))
    assert len(doubt.other_places) == 3
    refused = fixed(result.source, {doubt.id: "no"})
    assert [each.suggestion for each in refused.result.questions if each.kind == "label"] == labels(result)


def test_a_group_of_buttons_takes_the_question_and_each_button_its_choice():
    page, buttons = Form(), []
    page.text(None, "Do you own a boat?")
    for x, choice in ((300, "Yes"), (380, "No")):
        page.text(None, choice, x)
        buttons.append(page.blank(x + 24, 12, FT=None))
    page.share(buttons, FT=Name.Btn, Ff=1 << 15)
    result = fixed(page)
    assert labels(result) == ["Do you own a boat?"] * 2
    assert [each.node.text("/TU") for each in result.document.annotations()] == [
        "Do you own a boat? Yes",
        "Do you own a boat? No",
    ]


def test_an_internal_name_is_no_label_and_is_never_suggested():
    page = Form()
    page.blank(page.text(None, "Date of birth: "), 100, "dob_applicant", TU="dob_applicant")
    page.y -= 30
    page.blank(page.text(None, "Your home phone: "), 100, "Home phone", TU="Home phone")
    page.y -= 300
    page.blank(LEFT, 100, "spouse signature")
    result = fixed(page)
    assert labels(result) == ["Date of birth", "Home phone", None]
    assert result.question("label").suggestion is None


def test_one_field_under_several_labels_is_asked_about():
    result = case("copied-field")
    assert labels(result) == [None] * 3 and "“Next steps”" in result.question("label").prompt
    assert labels(result.answered(label="Your feedback")) == ["Your feedback"] * 3


def test_one_field_that_every_page_repeats_is_labelled():
    page = Form()
    first = page.blank(page.text(None, "Your name: "), 150, FT=None)
    page.new_page()
    page.share([first, page.blank(page.text(None, "Your name (as on page 1): "), 150, FT=None)], FT=Name.Tx)
    result = fixed(page)
    assert labels(result) == ["Your name"] * 2 and "label" not in result.asked


def test_drawn_ticks_are_read_with_their_state():
    result = case("drawn-ticks")
    assert heard(result)[2:] == [
        "Was the cold store below the limit? ☒ Yes ☐ No",
        "Were pests found? ☐ Yes ☒ No",
        "May the kitchen stay open? ☒ Yes ☐ No",
    ]
    assert "check" not in result.asked


def boxes(page, mark, element=None):
    page.text(element, "Is the gate locked?")
    for x, choice in ((250, "Yes"), (320, "No")):
        page.draw(None, f"0.5 w {x} {page.y - 1} 10 10 re S")
        page.text(element, choice, x + 14)
    page.draw(None, mark.format(y=page.y, low=page.y + 1, high=page.y + 8))
    return page


def test_a_symbol_fonts_tick_in_a_drawn_box_is_read():
    page = Untagged()
    page.resources.Font.Ticks = Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.ZapfDingbats)
    result = fixed(boxes(page, "BT /Ticks 9 Tf 321 {low} Td (4) Tj ET"))
    assert " ".join(heard(result)) == "Is the gate locked? ☐ Yes ☒ No"


def test_a_mark_that_is_no_plain_tick_raises_a_doubt():
    result = fixed(boxes(Untagged(), "253 {low} 4 4 re f"))
    assert any("no plain tick" in (each.reason or "") for each in result.result.questions)


def test_a_tick_that_the_authors_tags_leave_out_raises_a_doubt():
    draft = Draft()
    result = fixed(boxes(draft, "251 {high} m 254 {y} l 259 {high} l S", draft.tag("P")))
    assert any("no tag says so" in (each.reason or "") for each in result.result.questions)
