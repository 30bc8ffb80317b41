"""A member of Parks finds nothing of the section whose every name and text has the word zebra."""

import io
import re
import zipfile
from urllib.parse import urlsplit

import lxml.html
import pytest
from sqlalchemy import func, select

from preflight.console.app import ROUTES
from preflight.console.reach import WITHIN_SECTIONS
from preflight.inventory.tables import Item
from preflight.tenants.tables import AuditEntry
from tests.console.people import Person, text_of
from tests.console.queuing import album, written
from tests.console.test_roles import ACTIONS
from tests.harness.tenant import PDF, ok
from tests.harness.web import Answer, page
from tests.publishing import town as connected

SHARED, WORD = (0, 270), "zebra"


def part_of_site(name, angle):
    body = f'<img src="/{name}/photo.png"><input name="{name}"><h2>{name}</h2><a href="/{name}/">Click here</a>'
    return {
        f"/{name}/": page(body, [f"/{name}/album.pdf", "/parks/album.pdf"]),
        f"/{name}/album.pdf": Answer(album(*SHARED, angle, title=f"The {name} album"), media_type=PDF),
    }


class Town:
    def __init__(self, service, tenant, site):
        self.service, self.tenant = service, tenant
        sections = [{"name": name.title(), "include": [f"/{name}/*"], "owner": name} for name in ("parks", WORD)]
        body = tenant.scan_body({"type": "site", "url": site.url, "include_documents": True}, name="Town")
        self.monitor = tenant.create("/v1/monitors", **body, schedule="0 3 1 1 *", sections=sections)
        self.scan = tenant.wait(ok(tenant.post(self.monitor["links"]["runs"]), 202))
        self.items = {urlsplit(each["url"]).path: each for each in tenant.all("/v1/items")}
        self.owner = Person.joined(service, tenant, "owner")
        for path in ("/parks/album.pdf", f"/{WORD}/album.pdf"):
            self.owner.send("fix_item", item_id=self.items[path]["id"])
        self.fixes = {each["item_id"]: each for each in written_all(tenant)}
        self.member = Person.joined(service, tenant, "developer", sections=("Parks",), may_publish=True)

    def of(self, name):
        """The document, its fix, and the questions about the two shared pictures and about its own."""
        item = self.items[f"/{name}/album.pdf"]
        fix = self.fixes[item["id"]]
        asked = [each for each in self.tenant.all(fix["links"]["questions"]) if each["kind"] == "alt_text"]
        return item, fix, *asked

    def answer(self, fix, question, text):
        ok(self.tenant.post(fix["links"]["answers"], {"answers": [{"id": question["id"], "answer": text}]}), 202)
        written(self.tenant)

    def answers(self):
        return {each["answer"]: each for each in self.tenant.all("/v1/answers")}

    def changes(self):
        with self.service.runtime.read() as db:
            return db.scalar(select(func.count()).where(AuditEntry.actor == self.member.id))


def written_all(tenant):
    written(tenant)
    return tenant.all("/v1/fixes")


@pytest.fixture
def town(service, tenant, web_server):
    home = {"/": page(links=["/parks/", f"/{WORD}/"], title="The town")}
    return Town(service, tenant, web_server(home | part_of_site("parks", 90) | part_of_site(WORD, 180)))


def unpacked(content):
    if not content.startswith(b"PK"):
        return content.decode("latin-1")
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return " ".join(name + unpacked(archive.read(name)) for name in archive.namelist())


def test_no_page_route_or_download_shows_another_section(town):
    member, tenant = town.member, town.tenant
    item, fix, shared, _, theirs = town.of(WORD)
    town.answer(fix, shared, "The seal")
    town.answer(fix, theirs, f"A {WORD}")
    change = ok(tenant.send("PATCH", "/v1/items", json={"ids": [item["id"]], "change": {"note": f"Ask {WORD}"}}))
    issue = tenant.all(f"/v1/items/{town.items[f'/{WORD}/']['id']}/issues")[0]
    ids = {"item_id": item["id"], "fix_id": fix["id"], "question_id": theirs["id"], "issue_id": issue["id"]}
    ids |= {"change_id": change["change_id"], "answer_id": town.answers()[f"A {WORD}"]["id"]}
    ids["finding_id"] = town.owner.open("open_issue", issue_id=issue["id"]).url.path.rpartition("/")[2]
    hidden = re.compile("|".join([WORD, town.items[f"/{WORD}/"]["id"], *ids.values()]), re.IGNORECASE)
    assert hidden.search(unpacked(town.owner.open("download_items", table="xlsx").content))

    # Everything to which a link leads.
    waiting, seen, reached = [member.path("overview")], set(), ""
    while waiting:
        answer = member.http.get(path := waiting.pop())
        text = unpacked(answer.content)
        leak = hidden.search(text)
        assert (path, answer.status_code, leak and text[max(leak.start() - 200, 0) : leak.end() + 50]) == (
            path,
            200,
            None,
        )
        if "html" in answer.headers["content-type"]:
            reached += text
            for link in lxml.html.fromstring(text).xpath("//@href | //img/@src"):
                # Pages differ by which filters they have, not by their values.
                shape = re.sub(r"=[^&]*|#.*", "", link)
                if link.startswith("/console/") and shape not in seen:
                    seen.add(shape)
                    waiting.append(link)
    assert len(seen) > 30 and "/parks/album.pdf" in reached and "The seal" in reached
    for route in ("items", "issues", "answers", "questions", "waiting"):
        for query in ({"section": WORD.title()}, {"search": WORD.upper()}, {"item": item["id"]}, {"only": fix["id"]}):
            assert not hidden.search(text_of(member.open(route, query)).replace(*query.values(), "")), (route, query)

    # Every route, with the other section's ids.
    ids |= {"scan_id": town.scan["id"], "monitor_id": town.monitor["id"]}
    fields = {"question": theirs["id"], "ids": item["id"], "issue": issue["id"], "fix": fix["id"], "rule_id": "none"}
    others = {"number": 1, "table": "csv", "export": "all.xlsx", "format": "json", "part": "checks"}
    before = town.changes()
    for name, route in ROUTES.items():
        wanted = set(re.findall(r"{(\w+)}", route.path)) - {"project_id"}
        if route.audience in ("anyone", "member") or name == "undo_fixes":
            continue
        own = dict.fromkeys(wanted, "none") | others | ids
        form = fields | ACTIONS.get(name, (None, {}))[1]
        answer = member.open(name, **own) if route.method == "GET" else member.send(name, form, **own)
        if name not in WITHIN_SECTIONS or wanted & set(ids):
            assert answer.status_code in (403, 404), name
        assert WORD not in unpacked(answer.content).lower() and town.changes() == before, name
    member.send("undo_fixes", ACTIONS["undo_fixes"][1])
    member.send("change_items", {"which": "all", "total": "99", "decision": "fix"})
    assert {each["section"] for each in tenant.all("/v1/items") if each["decision"] == "fix"} == {"Parks"}
    assert ok(tenant.get(fix["links"]["self"]))["id"] == fix["id"]


def test_their_answers_stay_in_their_section_and_a_shared_one_is_not_theirs_to_change(town):
    member, (_, fix, first, shared, own), (_, other, *_) = town.member, town.of("parks"), town.of(WORD)
    member.send("save_answer", {"fix": fix["id"], "question": first["id"], "answer": "Our seal"})
    written(town.tenant)
    assert [each["id"] for each in town.answers()["Our seal"]["items"]] == [fix["item_id"]]
    town.answer(other, shared, "The seal")
    refused = member.send("change_answer", {"answer": "Mine"}, answer_id=town.answers()["The seal"]["id"])
    assert "Other sections share this answer" in text_of(refused)
    member.send("save_answer", {"fix": fix["id"], "question": shared["id"], "answer": "Mine"})
    member.send("save_answer", {"fix": fix["id"], "question": own["id"], "answer": "A lawn"})
    assert set(town.answers()) == {"Our seal", "The seal", "A lawn"}


def test_their_undo_passes_over_a_document_that_has_left_their_section(town):
    for name in ("parks", WORD):
        town.tenant.delete(town.of(name)[1]["links"]["self"])
    kept, moved = (town.items[f"/{name}/album.pdf"]["id"] for name in ("parks", WORD))

    def move(section):
        with town.service.runtime.write() as db:
            db.get(Item, moved).section = section

    move("Parks")
    for item_id in (kept, moved):
        town.member.send("fix_item", item_id=item_id)
    written(town.tenant)
    move(WORD.title())
    assert "undone for 1 document" in town.member.send("undo_fixes", ACTIONS["undo_fixes"][1]).text
    assert [each["item_id"] for each in town.tenant.all("/v1/fixes")] == [moved]


def test_they_see_their_page_while_it_is_being_checked(town):
    with town.service.runtime.write() as db:
        db.get(Item, item_id := town.items["/parks/"]["id"]).checking = True
    assert "It is being checked" in text_of(town.member.open("one_item", item_id=item_id))


def test_they_publish_and_undo_in_their_section_alone(service, tenant, tmp_path):
    for name in ("parks", WORD):
        (tmp_path / name).mkdir()
        (tmp_path / name / f"{name}.pdf").write_bytes(connected.FAULTY + name.encode())
    (town := connected.Town(service, tenant)).connect(tmp_path)
    sections = [{"name": name.title(), "include": [f"*/{name}/*"]} for name in ("parks", WORD)]
    ok(tenant.send("PATCH", f"/v1/monitors/{town.monitor.id}", json={"sections": sections}))
    town.run()
    ids = {name: town.fix(f"{name}.pdf").item_id for name in ("parks", WORD)}
    theirs = town.publish(f"{WORD}.pdf", even_if_open=True)
    plain = Person.joined(service, tenant, "developer", sections=("Parks",))
    member = Person.joined(service, tenant, "developer", sections=("Parks",), may_publish=True)
    tried = [(plain, "parks"), (member, WORD), (member, "parks")]
    sent = [each.send("publish_item", {"even_if_open": "yes"}, item_id=ids[name]) for each, name in tried]
    assert [each.status_code for each in sent] == [403, 404, 200]
    assert member.send("undo_publication", publication_id=theirs.id).status_code == 404
    assert member.open("download_publication_evidence", publication_id=theirs.id).status_code == 404
    shown = member.open("publications").text
    assert "parks.pdf" in shown and WORD not in shown


def test_every_route_that_is_open_to_sections_exists():
    assert set(ROUTES) >= WITHIN_SECTIONS


def test_an_invitation_starts_at_the_least_role_and_publishing_is_a_right_of_its_own(service, tenant, owner):
    [form] = lxml.html.fromstring(owner.open("members").text).xpath("//form[.//input[@name='email']]")
    assert form.fields["role"] == "viewer"
    developer = Person.joined(service, tenant, "developer")
    assert "publish" not in text_of(owner.open("members")).partition(developer.email)[2][:40]
    owner.send("change_role", {"role": "developer", "may_publish": "yes"}, user_id=developer.id)
    assert "publish" in text_of(owner.open("members")).partition(developer.email)[2][:40]
