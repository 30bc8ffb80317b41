import base64
import json
import subprocess
import sys
import uuid
from pathlib import Path

import pytest
from joserfc import jwt
from joserfc.jwk import OctKey
from playwright.sync_api import expect

from preflight.cli.diagnosis import diagnose_sign_on
from preflight.platform import clock
from preflight.platform.errors import SetupError
from preflight.platform.settings import Settings
from preflight.tenants.people import invitations, sessions
from preflight.tenants.people.roles import Grant, Member
from tests.console.people import COOKIE, PASSWORD, Person, text_of
from tests.console.provider import CLIENT, SECRET, Provider, key
from tests.console.test_browser import browser, page  # noqa: F401
from tests.harness.web import Answer

ROLES = ("web-team=admin", "clerks=developer", "parks=developer:Parks", "roads=developer:Roads", "all=viewer")


def configure(service, tenant, issuer):
    own = {"oidc_client_id": CLIENT, "oidc_client_secret": SECRET, "oidc_roles": ROLES}
    service.configure(oidc_issuer=issuer, oidc_organization=tenant.organization_id, **own)


@pytest.fixture
def provider(service, tenant, web_server):
    provider, subject = Provider(web_server()), uuid.uuid4().hex
    provider.person = {"sub": subject, "email": f"{subject}@example.org", "email_verified": True, "groups": ["clerks"]}
    configure(service, tenant, provider.url)
    return provider


def member_of(service, person):
    with service.runtime.read() as db:
        presence = sessions.presence_of(db, person.http.cookies.get(COOKIE) or "")
    return presence and presence.member


def signs_on(service, person=None, **query):
    person = person or Person(service.url)
    answer = person.open("start_sign_on", query)
    return answer, member_of(service, person)


def assert_refused(service, words, person=None, status=403):
    answer, member = signs_on(service, person)
    assert (answer.status_code, member) == (status, None)
    assert words in text_of(answer)


def way_back(person):
    """The address to which the provider sends them."""
    there = person.http.get(person.path("start_sign_on"), follow_redirects=False).headers["location"]
    return person.http.get(there, follow_redirects=False).headers["location"]


def test_a_person_is_known_by_subject_and_their_groups_give_their_role_afresh(service, provider):
    first = signs_on(service)[1]
    assert (first.role, first.sections, first.can("publish:write")) == ("developer", (), False)
    provider.person |= {"email": "married@example.org", "groups": ["all", "roads", "parks"]}
    second = signs_on(service, person := Person(service.url))[1]
    assert (second.id, second.role, second.sections) == (first.id, "developer", ("Parks", "Roads"))
    provider.person["groups"] = ["alumni"]
    assert_refused(service, "in no group")
    assert member_of(service, person) is None


def test_someone_in_no_group_needs_an_invitation(service, tenant, provider):
    provider.person["groups"] = []
    assert_refused(service, "in no group")
    with service.runtime.write() as db:
        invitations.invite(db, Member.operator(tenant.organization_id), provider.person["email"], Grant("viewer"))
    provider.person["email_verified"] = False
    assert_refused(service, "has not verified")
    provider.person["email_verified"] = True
    assert [signs_on(service)[1].role for _ in range(2)] == ["viewer"] * 2


def test_an_invitations_link_lets_in_someone_whose_email_is_not_verified(service, tenant, provider):
    provider.person |= {"groups": [], "email_verified": None}
    with service.runtime.write() as db:
        by = Member.operator(tenant.organization_id)
        link = invitations.invite(db, by, provider.person["email"], Grant("developer", ("Parks",)))
    person = Person(service.url)
    person.follow(person.http.get(link), "Use single sign-on")
    assert member_of(service, person).sections == ("Parks",)
    assert Person(service.url).http.get(link).status_code == 410


@pytest.mark.parametrize("verified", [False, None, "false"])
def test_a_member_is_linked_by_a_verified_email_or_from_their_own_session(service, tenant, owner, provider, verified):
    provider.person |= {"email": owner.email, "email_verified": verified, "groups": []}
    assert_refused(service, "has not verified")
    assert signs_on(service, owner)[1].id == signs_on(service)[1].id == owner.id
    other = Person.joined(service, tenant, "viewer")
    provider.person = {"sub": other.id, "email": other.email.upper(), "email_verified": True}
    assert signs_on(service)[1].id == other.id
    provider.person["sub"] = "the next holder of that address"
    assert_refused(service, "signs in as someone else")


def test_another_site_cannot_have_a_member_linked(service, owner, provider):
    owner.http.headers["Sec-Fetch-Site"] = "cross-site"
    assert signs_on(service, owner)[1].id != owner.id


@pytest.mark.parametrize(
    "spoiled",
    [
        {"iss": "https://other.example"},
        {"aud": "another-client"},
        {"aud": [CLIENT, "another-client"], "azp": "another-client"},
        {"nonce": "another"},
        {"nonce": None},
        {"sub": None},
        {"exp": None},
    ],
    ids=str,
)
def test_a_token_with_a_wrong_claim_is_refused(service, provider, spoiled):
    provider.person |= spoiled
    assert_refused(service, "failed a check")


@pytest.mark.parametrize(("claim", "age"), [("exp", 120), ("iat", 3600)])
def test_an_old_token_is_refused(service, provider, claim, age):
    provider.person[claim] = int(clock.now().timestamp()) - age
    assert_refused(service, "failed a check")


def unsigned(claims):
    parts = (base64.urlsafe_b64encode(json.dumps(each).encode()).decode() for each in ({"alg": "none"}, claims))
    return ".".join(each.rstrip("=") for each in parts) + "."


SIGNERS = {
    "another key of that name": lambda claims: jwt.encode({"alg": "RS256", "kid": "first"}, claims, key("first", 1)),
    "an unknown key": lambda claims: jwt.encode({"alg": "RS256", "kid": "second"}, claims, key("second")),
    "the client's secret": lambda claims: jwt.encode({"alg": "HS256"}, claims, OctKey.import_key(SECRET)),
    "no algorithm": unsigned,
    "no token": lambda _: "a.b",
}


@pytest.mark.parametrize("signer", SIGNERS)
def test_a_wrong_signature_or_algorithm_is_refused(service, provider, signer):
    provider.sign = SIGNERS[signer]
    assert_refused(service, "failed a check")


def test_keys_rotate(service, provider):
    first = signs_on(service)[1]
    provider.key = key("second")
    assert signs_on(service)[1].id == first.id


def test_a_code_works_once_and_only_in_the_browser_that_asked(service, provider, travel):
    person, other = Person(service.url), Person(service.url)
    back = way_back(person)
    assert "another browser" in text_of(other.http.get(back))
    way_back(other)
    assert "another browser" in text_of(other.http.get(back))
    # Their own state, with a code that was given to someone else.
    mixed = f"{back.partition('&')[0]}&{way_back(other).partition('&')[2]}"
    assert "did not accept" in text_of(other.http.get(mixed))
    other.http.cookies = {each.name: each.value for each in person.http.cookies.jar}
    assert person.http.get(back).status_code == 200
    assert "used already" in text_of(other.http.get(back))
    late = way_back(third := Person(service.url))
    travel(hours=1)
    assert third.http.get(late).status_code == 403
    assert [bool(member_of(service, each)) for each in (person, third)] == [True, False]


@pytest.mark.parametrize("back", ["https://other.example/console/", "//other.example", "/\\other.example"])
def test_a_return_address_is_within_the_console(service, provider, back):
    assert signs_on(service, back="/console/account")[0].url.path == "/console/account"
    assert str(signs_on(service, back=back)[0].url).startswith(f"{service.url}/console/")


def test_a_provider_that_is_down_or_is_another_gives_a_clear_page(service, provider):
    provider.server.routes["/token"] = Answer("Bad gateway", 502)
    assert_refused(service, "cannot be used (HTTP 502). Try again", status=503)
    provider.metadata["issuer"] = "https://other.example"
    assert_refused(service, "which is not PREFLIGHT_OIDC_ISSUER", status=503)
    provider.server.__exit__()
    assert_refused(service, "cannot be reached", status=503)


def test_groups_that_are_left_out_are_not_taken_for_none(service, provider):
    signs_on(service, person := Person(service.url))
    provider.person |= {"groups": None, "_claim_names": {"groups": "src1"}}
    assert_refused(service, "more groups than")
    assert member_of(service, person)


def test_where_it_is_required_passwords_stop_and_the_operator_lets_an_owner_in(
    service, tenant, owner, provider, travel
):
    service.configure(oidc_required=True)
    assert member_of(service, owner) is None
    with service.runtime.write() as db:
        link = invitations.offer_password_reset(db, Member.operator(tenant.organization_id), owner.id)
    assert "turned passwords off" in text_of(owner.sign_in(owner.email))
    signs_on(service, person := Person(service.url))
    provider.server.__exit__()
    owner.send("join", {"password": PASSWORD}, token=link.rpartition("/")[2])
    assert [member_of(service, each).role for each in (owner, person)] == ["owner", "developer"]
    travel(hours=13)
    assert [member_of(service, each) for each in (owner, person)] == [None, None]


@pytest.mark.parametrize(
    "wrong",
    [
        {"oidc_issuer": "http://login.example"},
        {"oidc_client_id": None},
        {"oidc_roles": "staff=boss"},
        {"oidc_roles": "staff=admin:Parks"},
    ],
    ids=str,
)
def test_a_wrong_setting_is_named(wrong):
    with pytest.raises(SetupError, match=f"PREFLIGHT_{next(iter(wrong)).upper()}"):
        Settings(**{"oidc_issuer": "https://login.example", "oidc_client_id": CLIENT} | wrong)


@pytest.fixture
def real_provider(service):
    script, node = Path(__file__).with_name("provider.mjs"), Path(sys.executable).with_name("node")
    command = [node, script, CLIENT, SECRET, f"{service.url}/sso/callback"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield next(line.strip() for line in process.stdout if line.startswith("http"))


def test_a_browser_signs_in_through_a_real_provider(service, tenant, real_provider, page):  # noqa: F811
    configure(service, tenant, real_provider)
    # Its form asks another site for a font.
    page.route(lambda url: not url.startswith("http://127.0.0.1"), lambda route: route.abort())
    page.goto(f"{service.url}/console/account")
    page.get_by_role("link", name="Use single sign-on").click()
    page.locator("[name=login]").fill(login := uuid.uuid4().hex)
    page.locator("[name=password]").fill("any")
    page.get_by_role("button", name="Sign-in").click()
    page.get_by_role("button", name="Continue").click()
    expect(page).to_have_url(f"{service.url}/console/account")
    expect(page.get_by_role("main")).to_contain_text(f"{login}@example.org")
    expect(page.get_by_role("main")).to_contain_text("developer", ignore_case=True)


def test_doctor_checks_the_settings_against_the_provider(service, real_provider):
    def said(**changed):
        own = {"oidc_issuer": real_provider, "oidc_client_id": CLIENT, "oidc_client_secret": SECRET}
        return " ".join(diagnose_sign_on(Settings(**own | {"base_url": service.url} | changed)))

    assert said().startswith("ok") and f"{service.url}/sso/callback" in said()
    assert said(oidc_client_secret="wrong").startswith("missing The provider refuses")
    assert said(oidc_client_id="other").startswith("missing The provider refuses")
    assert said(oidc_issuer=f"{real_provider}/other").startswith("missing")
