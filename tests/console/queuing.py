"""Documents that leave each kind of question, and ways to wait for the queue."""

from functools import cache

from PIL import Image
from playwright.sync_api import expect

from preflight.engines.pdf.doubts import Doubt
from tests.harness.tenant import PDF, ok
from tests.pdf.builder import Draft
from tests.repair.doubting import REASON, raising
from tests.repair.pdf_fixing import fixed
from tests.repair.untagged import STORY, Untagged

AMOUNTS = ("527", "118", "N0", "904")
PLACES = 14


@cache
def ledger():
    """It has a doubt about each amount, and then one that stands for many places on two pages."""
    draft = Draft()
    draft.heading("Harbour fees")
    for amount in AMOUNTS:
        draft.block(draft.tag("P"), amount)
    for number in range(PLACES):
        if number == PLACES // 2:
            draft.new_page()
        draft.block(draft.tag("P"), f"Berth {number} is let.")
    pages = fixed(source := draft.save()).document.pages
    doubts = [
        Doubt("order", page.number, run.box, "Its order is a guess.", like="berths")
        if "Berth" in run.text
        else Doubt("amount", page.number, run.box, REASON, takes_text=True)
        for page in pages
        for run in page.runs
        if "Harbour" not in run.text
    ]
    with raising(*doubts):
        return fixed(source).data


def album(*angles, title="Harbour album"):
    """It asks about a picture for each angle."""
    draft = Draft(title=title)
    draft.heading(title)
    for angle in angles:
        draft.y -= 20
        draft.image(draft.tag("Figure"), Image.linear_gradient("L").rotate(angle).convert("RGB"), 120, 80)
    return draft.save()


@cache
def minutes(number):
    """It has no doubt, and asks only to be confirmed."""
    draft = Untagged(title=f"Minutes of meeting {number}")
    draft.pdf.docinfo["/Title"] = f"Minutes of meeting {number}"
    draft.title(f"Minutes of meeting {number}")
    draft.write(*STORY)
    draft.new_page()
    draft.write(*STORY, "The meeting then ended.")
    return draft.save()


def fix_all(tenant, files):
    """By name."""
    body = {"project_id": tenant.project_id, "environment": tenant.environment}
    for name, data in files.items():
        ok(tenant.post("/v1/fixes", body | {"upload_id": tenant.upload(data, PDF, file_name=name)["id"]}), 202)
    return written(tenant)


def written(tenant):
    found = tenant.poll(
        "/v1/fixes", lambda fixes: all(each["status"] not in ("queued", "running") for each in fixes["data"])
    )
    return {each["name"]: each for each in reversed(found["data"])}


def answers(tenant):
    return sorted(each["answer"] for each in tenant.all("/v1/answers"))


def turned(page, act, *arguments):
    """Does it, and waits for the next screen, which must come without a page load."""
    page.evaluate("window.stayed = document.getElementById('page').dataset.old = 'yes'")
    act(*arguments)
    expect(page.locator("#page:not([data-old])")).to_be_visible()
    assert page.evaluate("window.stayed")


def go(user, role, name):
    with user.page.expect_navigation():
        user.press(role, name)
