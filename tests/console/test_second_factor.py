import lxml.html
import pyotp
import pytest

from preflight.platform import clock
from preflight.tenants.people import invitations
from preflight.tenants.people.roles import Member
from tests.console.people import PASSWORD, Person, secret_in, text_of


def turn_on(person):
    """Gives the app, and the recovery codes."""
    shown = person.open("second_factor")
    app = pyotp.TOTP(secret_in(shown).replace(" ", ""))
    again = person.press(shown, "Turn it on", code="12345", current_password=PASSWORD)
    assert (again.status_code, secret_in(again)) == (422, secret_in(shown))
    kept = person.press(again, "Turn it on", code=app.at(clock.now()), current_password=PASSWORD)
    return app, secret_in(kept).split()


def is_in(person):
    return person.open("account").url.path == person.path("account")


def signs_in(service, email, code):
    person = Person(service.url)
    asked = person.sign_in(email)
    assert "Give your code" in text_of(asked) and not is_in(person)
    person.press(asked, "Sign in", code=code)
    return is_in(person)


def test_each_code_works_once(service, owner, travel):
    (elsewhere := Person(service.url)).sign_in(owner.email)
    app, codes = turn_on(owner)
    assert (is_in(owner), is_in(elsewhere), len(set(codes))) == (True, False, 10)
    travel(minutes=5)
    now = app.at(clock.now())
    tried = (app.at(clock.now(), counter_offset=-4), "", f"{now[:3]} {now[3:]}", now, codes[0].upper(), codes[0])
    assert [signs_in(service, owner.email, each) for each in tried] == [False, False, True, False, True, False]
    renewed = secret_in(owner.press(owner.open("second_factor"), "Make new", code=codes[1])).split()
    assert not signs_in(service, owner.email, codes[2])
    assert owner.press(owner.open("second_factor"), "Turn it off", code="wrong").status_code == 422
    owner.press(owner.open("second_factor"), "Turn it off", code=renewed[0])
    elsewhere.sign_in(owner.email)
    assert is_in(elsewhere)


def test_guesses_are_slowed_and_a_half_sign_in_ends(service, owner, travel):
    _, codes = turn_on(owner)
    asked = (person := Person(service.url)).sign_in(owner.email)
    assert [person.press(asked, "Sign in", code="000").status_code for _ in range(12)][-1] == 429
    travel(hours=2)
    person.press(asked, "Sign in", code=codes[0])
    assert not is_in(person) and signs_in(service, owner.email, codes[0])


def test_an_organization_can_require_it(service, tenant, owner):
    viewer = Person.joined(service, tenant, "viewer")
    turn_on(owner)
    owner.press(owner.open("organization_settings"), "Save", requires_second_factor="yes")
    assert viewer.open("items").url.path == viewer.path("second_factor")
    viewer.send("rename_self", {"name": "Changed"})
    turn_on(viewer)
    assert viewer.open("items").url.path == viewer.path("items") and "Changed" not in viewer.open("account").text


@pytest.mark.parametrize("by", ["admin", "operator"])
def test_someone_who_lost_it_gets_back_in(service, tenant, owner, by):
    turn_on(viewer := Person.joined(service, tenant, "viewer"))
    turn_on(owner)
    admin, person = Person.joined(service, tenant, "admin"), Person(service.url)
    tried = [each.send("remove_second_factor", user_id=owner.id).status_code for each in (viewer, admin, owner)]
    assert tried == [403, 403, 409]
    giver = Member(admin.id, tenant.organization_id, by) if by == "admin" else Member.operator(tenant.organization_id)
    with service.runtime.write() as db:
        link = invitations.offer_password_reset(db, giver, viewer.id)
    person.send("join", {"password": PASSWORD}, token=link.rpartition("/")[2])
    assert is_in(person) == (by == "operator")
    if by == "admin":
        shown = lxml.html.fromstring(admin.open("one_member", user_id=viewer.id).text)
        admin.submit(*shown.xpath("//form[contains(@action, 'second-factor')]//button[not(@type)]"))
        person.sign_in(viewer.email)
        assert is_in(person)
