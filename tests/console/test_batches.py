"""Documents that are confirmed together."""

import random

import lxml.html
import pytest
from playwright.sync_api import expect

from preflight.fixes import batches
from preflight.fixes.sampling import LARGEST_BATCH, SMALLEST_BATCH, most_missed, sample_size
from preflight.fixes.tables import Fix
from preflight.platform.paging import PageRequest
from preflight.repair.contract import TagEdit
from preflight.reports.evidence import parse, verify
from preflight.tenants.access import operator
from tests.console.people import Person, text_of
from tests.console.queuing import answers, fix_all, go, ledger, minutes, turned, written
from tests.console.test_browser import browser, open_as, page  # noqa: F401
from tests.console.test_queue import MEANS, unfold
from tests.harness.tenant import ok

RIGHT = "I have looked"


@pytest.fixture
def fixes(tenant):
    return fix_all(tenant, {f"minutes-{number}.pdf": minutes(number) for number in range(5)})


@pytest.fixture
def batch(service, tenant):
    def latest():
        with service.runtime.read() as db:
            actor = operator(tenant.organization_id, tenant.project_id)
            return batches.list_batches(db, actor, PageRequest("test")).data[0]

    return latest


def draw(person):
    return person.press(person.open("all_batches"), "Draw the sample")


def look_at_all(person, shown):
    while RIGHT in shown.text:
        shown = person.press(shown, RIGHT)
    return shown


def confirmation(tenant, fix_id):
    keys = ok(tenant.get("/.well-known/service-evidence-keys.json"))
    return verify(parse(tenant.get(f"/v1/fixes/{fix_id}/evidence").content), keys)["confirmation"]


def test_a_sample_catches_what_it_is_said_to():
    dice = random.Random(1)
    for documents in (SMALLEST_BATCH, 12, 60, LARGEST_BATCH):
        size = sample_size(documents)
        wrong = most_missed(documents, size) + 1
        missed = sum(min(dice.sample(range(documents), size)) >= wrong for _ in range(4000))
        assert size < documents and missed < 4000 * 0.06
    assert [(sample_size(each), most_missed(each, sample_size(each))) for each in (12, 200)] == [(6, 3), (27, 19)]


@pytest.mark.parametrize("means", MEANS)
def test_a_batch_is_looked_at_confirmed_taken_back_and_stopped(tenant, owner, fixes, batch, page, means):  # noqa: F811
    user = means(page)

    def press(name, role="button"):
        turned(page, user.press, role, name)

    open_as(owner, page, "questions")
    turned(page, page.keyboard.press, "Alt+Shift+W")
    expect(page.get_by_role("button", name="Yes, they are right")).to_be_focused()
    turned(page, page.keyboard.press, "Alt+Shift+V")
    go(user, "link", "Confirm them together")
    expect(page.get_by_role("heading", name="Look at 3 to confirm 5")).to_be_visible()
    go(user, "button", "Draw the sample")
    press("Next page", "link")
    expect(page.get_by_role("heading", name="Page 2 of 2")).to_be_focused()
    expect(page.get_by_text("The meeting then ended.")).to_be_visible()
    press("Previous page", "link")
    for _ in range(3):
        press(RIGHT)
    press("Confirm 2 documents by sample")
    assert not any(each["open_questions"] for each in written(tenant).values())
    looked, others = batch().those("looked_at"), batch().those("by_sample")
    assert [confirmation(tenant, each.fix_id)["basis"] for each in looked] == ["looked_at"] * 3
    sample = confirmation(tenant, others[0].fix_id)["sample"]
    assert [(each["fix_id"], each["by"]) for each in sample["looked_at"]] == [(it.fix_id, owner.id) for it in looked]
    assert sample["confirmed_by_sample"] == [each.fix_id for each in others] and sample["documents"] == 5
    assert "Confirmed by sample: nobody looked" in text_of(owner.open("one_item", item_id=others[0].item_id))
    assert "Looked at and confirmed" in text_of(owner.open("one_item", item_id=looked[0].item_id))

    press("Take the confirmation back")
    assert answers(tenant) == ["yes"] * 3
    press("Look at document 1", "link")
    press("Back to the batch", "link")
    press("Confirm 2 documents by sample")
    press("Look at document 2", "link")
    unfold(user, "Something is wrong")
    press("Stop the batch")
    assert sum(each["open_questions"] for each in written(tenant).values()) == 3
    assert confirmation(tenant, others[0].fix_id) is None
    go(user, "link", "Confirm them one by one")
    for label in ("Skip", "Yes, they are right", "No, take them out"):
        press(label)
    assert answers(tenant) == ["no", "yes", "yes", "yes"]


def test_a_sample_cannot_be_drawn_again_or_rid_of_a_wrong_document(tenant, owner, fixes, batch):
    fix_all(tenant, {"fees.pdf": ledger()})
    offer = owner.open("all_batches")
    first, second = (owner.press(offer, "Draw the sample") for _ in range(2))
    assert first.url == second.url and len(batch().members) == 5
    owner.ids["batch_id"] = batch().id
    assert "none can be drawn" in text_of(owner.open("all_batches"))
    assert owner.send("confirm_batch").status_code == 409
    outside = batch().those("waiting")[0]
    assert owner.send("judge_sampled", {"fix": outside.fix_id, "verdict": "right"}).status_code == 404

    unwanted = batch().sample[0]
    tenant.delete(f"/v1/items/{unwanted.item_id}")
    assert batch().state == "stopped" and owner.press(first, RIGHT).status_code == 409
    fix_all(tenant, {"renamed.pdf": minutes(int(unwanted.name[8]))})
    assert "none can be drawn" in text_of(owner.open("all_batches"))
    assert (owner.send("confirm_batch").status_code, answers(tenant)) == (409, [])


def test_what_changed_is_not_covered_and_a_later_look_replaces_the_sample(tenant, owner, fixes, batch):
    ready = look_at_all(owner, draw(owner))
    changed, same = batch().those("waiting")
    owner.send("add_fix_option", {"option": "fix_contrast"}, fix_id=changed.fix_id)
    assert "1 other document changed or went after the draw" in text_of(owner.press(ready, "Confirm 2"))
    assert [each["id"] for each in written(tenant).values() if each["open_questions"]] == [changed.fix_id]
    assert "Take it back" not in owner.open("questions").text
    assert "and 1 can be drawn" in text_of(owner.open("all_batches"))

    owner.press(owner.open("questions", {"at": same.fix_id, "question": same.question_id}), "Yes, they are right")
    written(tenant)
    assert confirmation(tenant, same.fix_id)["basis"] == "looked_at"
    owner.send("take_back_batch", batch_id=batch().id)
    owner.press(owner.open("questions"), "Take it back")
    assert [each.fix_id for each in batch().those("waiting")] == [same.fix_id]


def test_a_correction_of_the_sample_stops_the_batch_and_only_writers_judge(service, tenant, owner, fixes, batch):
    viewer, outsider = Person.joined(service, tenant, "viewer"), Person.joined(service, service.tenant(), "owner")
    ready = look_at_all(owner, draw(owner))
    ids, sampled = {"batch_id": batch().id}, batch().sample[0]
    form = {"fix": sampled.fix_id, "verdict": "wrong"}
    for route in ("draw_batch", "judge_sampled", "confirm_batch", "take_back_batch"):
        assert viewer.send(route, form, **ids).status_code == 403
        assert route == "draw_batch" or outsider.send(route, form, **ids).status_code == 404
    assert outsider.open("one_batch", **ids).status_code == 404
    assert not lxml.html.fromstring(viewer.open("one_batch", **ids).text).xpath("//main//form")

    with service.runtime.write() as db:
        fix = db.get(Fix, sampled.fix_id)
        fix.edits = [TagEdit(1, "72,100", "role", "H2")]
    refused = owner.press(ready, "Confirm 2")
    assert (refused.status_code, answers(tenant)) == (409, ["yes"] * 3) and "was corrected" in text_of(refused)
