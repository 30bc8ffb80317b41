"""The editor of tags, in a PDF of 500 pages against one of 5."""

import statistics
import sys
import time
from collections.abc import Callable

import lxml.html

from benchmarks.harness import Verdicts, deployed
from tests.console.people import PASSWORD, Person
from tests.harness.tenant import PDF, Tenant, ok
from tests.repair.untagged import STORY, Untagged

SIZES = (5, 500)
ROUNDS = 15
AT_MOST = 1.5


def report_of(pages: int) -> bytes:
    draft = Untagged()
    for number in range(1, pages + 1):
        if number > 1:
            draft.new_page()
        draft.title(f"Harbour notice {number}")
        for _ in range(8):
            draft.write(*STORY, gap=24)
    return draft.save()


def ended(tenant: Tenant, fix_id: str) -> None:
    fix = tenant.poll(f"/v1/fixes/{fix_id}", lambda now: now["status"] not in ("queued", "running"), 600)
    assert fix["status"] == "fixed", fix["failure"]


def fixed(tenant: Tenant, pages: int) -> str:
    source = {"project_id": tenant.project_id, "upload_id": tenant.upload(report_of(pages), PDF)["id"]}
    fix_id = ok(tenant.post("/v1/fixes", source | {"environment": tenant.environment}), 202)["id"]
    ended(tenant, fix_id)
    return fix_id


def medians(step: Callable[[int, int], object]) -> list[float]:
    """In turns, so that both sizes meet the same load."""
    times: dict[int, list[float]] = {size: [] for size in SIZES}
    for turn in range(ROUNDS):
        for size in SIZES:
            started = time.perf_counter()
            step(size, turn)
            times[size].append(time.perf_counter() - started)
    return [statistics.median(each) for each in times.values()]


def main() -> int:
    verdict = Verdicts()
    with deployed(rate_limit=0) as deployment:
        tenant = deployment.tenant(deployment.serve())
        role = ("--role", "owner", "--organization", tenant.organization_id)
        token = deployment.admin("users", "invite", "clerk@example.org", *role)["link"].rpartition("/")[2]
        clerk = Person(tenant.url, project_id=tenant.project_id, token=token)
        clerk.send("join", {"name": "The clerk", "password": PASSWORD})
        fixes = {size: fixed(tenant, size) for size in SIZES}

        def open_page(size: int, turn: int) -> None:
            number = size - turn * (size // 5) % size
            clerk.open("review_tags", {"page": number}, fix_id=fixes[size]).raise_for_status()
            clerk.open("fix_page_picture", fix_id=fixes[size], number=number).raise_for_status()

        def second_block(size: int) -> str:
            shown = clerk.open("review_tags", {"page": size}, fix_id=fixes[size])
            return lxml.html.fromstring(shown.text).xpath("//@data-key")[1]

        keys = {size: second_block(size) for size in SIZES}

        def edit(size: int, turn: int) -> None:
            form = {"page": size, "action": "role", "keys": keys[size], "value": ("H2", "P")[turn % 2]}
            shown = clerk.send("edit_tags", form, fix_id=fixes[size]).raise_for_status().json()["html"]
            assert ("2. Heading level 2" in shown) == (turn % 2 == 0)

        for what, step in (("A page opens, with its picture,", open_page), ("An edit is saved and shown", edit)):
            small, large = medians(step)
            line = f"{what} in {small * 1000:.0f} ms of 5 pages, and {large * 1000:.0f} ms of 500"
            verdict(large / small <= AT_MOST, f"{line}: {large / small:.2f} times as long (at most {AT_MOST})")
        ended(tenant, fixes[500])
        edits = ok(tenant.get(f"/v1/fixes/{fixes[500]}"))["changes"]
        count = sum(each["count"] for each in edits if each["basis"] == "answered")
        verdict(count == ROUNDS, f"It has {count} of {ROUNDS} edits")
    return verdict.status


if __name__ == "__main__":
    sys.exit(main())
