import httpx
import pytest
from sqlalchemy import select

from preflight.tenants.people.throttle import PAIR_LIMIT
from preflight.tenants.tables import User
from tests.console.people import COOKIE, PASSWORD, Person, secret_in, text_of
from tests.harness.mail import mail_server


def is_signed_in(person):
    return person.open("account").url.path == "/console/account"


def use(link, **form):
    person = Person(link.partition("/console")[0], token=link.rpartition("/")[2])
    return person, person.send("join", {"name": "A newcomer", "password": PASSWORD} | form)


def test_signing_in_returns_to_the_page_and_signing_out_ends_the_session(service, owner):
    person = Person(service.url)
    asked = person.open("members")
    before = person.http.cookies[COOKIE]
    answer = person.sign_in(f" {owner.email.upper()} ", back=asked.url.params["back"])
    token = person.http.cookies[COOKIE]
    assert (answer.url.path, token != before) == ("/console/members", True)
    person.send("sign_out")
    person.http.cookies.set(COOKIE, token, "127.0.0.1")
    assert not is_signed_in(person)


@pytest.mark.parametrize("back", ["//example.org", "https://example.org/console/", "/console/\\\\example.org"])
def test_signing_in_never_leads_elsewhere(service, owner, back):
    person = Person(service.url)
    form = {"csrf": person.csrf(), "email": owner.email, "password": PASSWORD, "back": back}
    assert person.http.post("/console/sign-in", data=form, follow_redirects=False).headers["Location"] == "/console"


def test_a_wrong_email_and_a_wrong_password_look_alike(service, owner):
    answers = [Person(service.url).sign_in(email, "not the password") for email in (owner.email, "no@example.org")]
    assert [each.status_code for each in answers] == [422, 422]
    assert text_of(answers[0]) == text_of(answers[1])


def test_guessing_is_throttled_for_a_while(service, owner, travel):
    person = Person(service.url)
    assert {person.sign_in(owner.email, "a wrong guess").status_code for _ in range(PAIR_LIMIT)} == {422}
    refused = person.sign_in(owner.email)
    assert (refused.status_code, int(refused.headers["Retry-After"]) > 0) == (429, True)
    travel(minutes=16)
    person.sign_in(owner.email)
    assert is_signed_in(person)


def test_a_session_ends_by_itself(owner, travel):
    travel(days=13)
    assert is_signed_in(owner)
    travel(days=2)
    assert not is_signed_in(owner)


def test_a_form_needs_its_own_token_and_site(service, tenant, owner):
    others = Person.joined(service, tenant, "admin").csrf()
    tried = [owner.send("rename_self", {"name": "Forged", "csrf": token}) for token in ("", others)]
    owner.http.headers["Sec-Fetch-Site"] = "cross-site"
    tried.append(owner.send("rename_self", {"name": "Forged"}))
    assert [each.status_code for each in tried] == [403] * 3
    assert "Forged" not in owner.open("account").text


def test_cookies_are_secure_behind_https(service):
    service.configure(base_url="https://preflight.example.org")
    cookie = httpx.get(service.url, verify=False).headers["Set-Cookie"]
    assert cookie.startswith("__Host-") and {"Secure", "HttpOnly", "SameSite=lax"} <= set(cookie.split("; "))


def test_a_session_opens_no_api_and_a_key_no_page(tenant, owner):
    assert owner.http.get("/v1/me").status_code == 401
    assert tenant.get("/console/members").status_code == 303


def test_an_invitation_works_once_and_keeps_its_email_and_role(service, tenant, owner):
    email = f"{tenant.project_id}@example.org"
    link = secret_in(owner.send("invite_member", {"email": email, "role": "billing"}))
    assert link not in owner.open("members").text
    assert use(link, password="too short")[1].status_code == 422
    person, answer = use(link, email="other@example.org", role="owner")
    assert (answer.url.path, f"{email}, billing" in text_of(person.open("account"))) == ("/console/usage", True)
    assert use(link)[1].status_code == 410
    with service.runtime.read() as db:
        assert db.scalar(select(User.password_hash).where(User.email == email)).startswith("$argon2id$")


def test_a_name_may_be_written_in_any_script_but_with_no_control_character(owner):
    names = ["\u4f50\u85e4\u3000\u82b1", "\u0639\u0644\u06cc\u200c\u0631\u0636\u0627", "\x1b[2J"]
    assert [owner.send("rename_self", {"name": name}).status_code for name in names] == [200, 200, 422]


def test_an_invitation_expires(owner, travel):
    link = secret_in(owner.send("invite_member", {"email": "late@example.org", "role": "viewer"}))
    travel(days=8)
    assert use(link)[1].status_code == 410


def test_a_new_password_ends_the_old_one_and_its_sessions(service, tenant, owner):
    viewer = Person.joined(service, tenant, "viewer")
    person, _ = use(secret_in(owner.send("offer_password_reset", user_id=viewer.id)), password="un mot de passé long")
    assert (is_signed_in(person), is_signed_in(viewer), viewer.sign_in(viewer.email).status_code) == (True, False, 422)
    viewer.sign_in(viewer.email, "un mot de passe\u0301 long")
    assert is_signed_in(viewer)


def test_a_removed_member_is_out_at_once(service, tenant, owner):
    viewer = Person.joined(service, tenant, "viewer")
    owner.send("remove_member", user_id=viewer.id)
    assert not is_signed_in(viewer)


@pytest.mark.any_backend
def test_the_operator_can_invite_reset_and_remove(deployment):
    server = deployment.serve("--no-worker")
    invited = deployment.admin("users", "invite", "lead@example.org", "--role", "admin", base_url=server.url)
    person, _ = use(invited["link"])
    assert [(each["email"], each["role"]) for each in deployment.admin("users", "list")] == [
        ("lead@example.org", "admin")
    ]
    again, _ = use(deployment.admin("users", "reset-password", "lead@example.org", base_url=server.url)["link"])
    assert (is_signed_in(person), is_signed_in(again)) == (False, True)
    deployment.admin("users", "remove", "lead@example.org", "--yes")
    assert not is_signed_in(again)


def test_an_invitation_goes_by_mail(service, owner):
    with mail_server(service) as received:
        answer = owner.send("invite_member", {"email": "clerk@example.org", "role": "viewer"})
    [(to, message)] = received
    assert (to, "The invitation is sent" in text_of(answer)) == (["clerk@example.org"], True)
    assert f"{service.url}/console/join/" in message.get_content()
    assert "could not be mailed" in text_of(owner.send("invite_member", {"email": "a@example.org", "role": "viewer"}))
