import pytest

from tests.docx.builder import (
    CHART,
    PROSE,
    cell,
    control,
    docx,
    drawing,
    field,
    heading,
    p,
    picture,
    run,
    table,
    val,
    vml,
)
from tests.docx.scanning import observations

TEXT_FIELD = field(" FORMTEXT ", result="     ", data="<w:ffData><w:enabled/><w:textInput/></w:ffData>")
BOX = control(run("☐"), "<w14:checkbox/>")


def places(data, rule):
    return [found.location for found in observations(data, rule)]


def test_a_field_under_its_label_is_placed_by_that_label_and_its_cell():
    data = docx(table([cell("First Name", p(TEXT_FIELD)), cell("Last Name", p(TEXT_FIELD))], header=False))
    assert [(place.near, place.table, place.row, place.column) for place in places(data, "control-name")] == [
        ("First Name", 1, 1, 1),
        ("Last Name", 1, 1, 2),
    ]


@pytest.mark.parametrize(
    ("body", "labels"),
    [
        (p("Town: ", TEXT_FIELD, "\tPostcode:\t", TEXT_FIELD), ["Town", "Postcode"]),
        (p("Do you agree? ", BOX, " Yes ", BOX, " No"), ["Yes", "No"]),
        (p("Yes ", BOX, " No ", BOX), ["Yes", "No"]),
        (table(["Name:", p(TEXT_FIELD)], header=False), ["Name"]),
        (table(["Park", "Open", "Shut"], ["Hill", p(TEXT_FIELD), p(TEXT_FIELD)]), ["Hill, Open", "Hill, Shut"]),
    ],
)
def test_each_field_is_placed_by_its_own_label(body, labels):
    assert [place.near for place in places(docx(body), "control-name")] == labels


def test_an_old_picture_is_placed_by_nearby_text_and_not_by_its_internal_id():
    data = docx("Our new logo", p(), p(vml('<v:imagedata r:id="picture"/>', 'id="_x0000_s1026"')))
    assert [(place.name, place.near) for place in places(data, "image-alt")] == [(None, "Our new logo")]


def test_a_picture_at_the_start_is_placed_by_what_follows():
    assert [place.near for place in places(docx(p(picture()), "Welcome"), "image-alt")] == ["Welcome"]


def test_a_failure_quotes_the_run_that_is_certain_to_fail():
    orange = val("color", "FF6600")
    (found,) = observations(docx(p(run("CALL FOR ABSTRACTS ", f"<w:shadow/>{orange}"), run("TOP", orange))), "contrast")
    assert (found.outcome, found.location.excerpt) == ("failed", "TOP")
    assert "shadow" not in found.message


def test_nameless_twins_differ_in_their_surroundings_and_addresses():
    data = docx(heading("Visitors"), p(drawing(CHART)), heading("Costs"), p(drawing(CHART)), PROSE, p(picture()))
    first, second, named = observations(data, "object-alt") + observations(data, "image-alt")
    assert first.identity == second.identity
    assert [each.surroundings for each in (first, second, named)] == ["Visitors", "Costs", None]
    assert [each.address for each in (first, second, named)] == ["graphic/0", "graphic/1", "graphic/2"]
