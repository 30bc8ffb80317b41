"""A site's 60 documents are fixed with one request, through a `kill -9`, and then backed up and restored."""

import hashlib
import io
import sys
import time
import zipfile
from collections import Counter
from contextlib import ExitStack

import pikepdf
from PIL import Image

from benchmarks.harness import EXAMPLES, Verdicts, deployed
from preflight.client import Client
from preflight.fixes.records import OPEN, FixRecord
from preflight.standards.kinds import KINDS
from tests.harness.backends import wait_until
from tests.harness.web import Answer, WebServer, page
from tests.office import sheets, slides
from tests.repair.untagged import STORY, Untagged

EACH_KIND = 15
KILL_AFTER = 12


def notice(number: int) -> bytes:
    """Each has a picture of its own, and so a question of its own."""
    draft = Untagged()
    draft.title(f"Harbour notice {number}")
    draft.write(*STORY, gap=24)
    draft.image(None, Image.radial_gradient("L").point(lambda grey: grey + 9 * number).convert("RGB"), 160, 110)
    return draft.save()


def memo(number: int) -> bytes:
    out = io.BytesIO((EXAMPLES / "faulty.docx").read_bytes())
    with zipfile.ZipFile(out, "a") as package:
        package.comment = b"%d" % number
    return out.getvalue()


MAKERS = {
    "pdf": notice,
    "docx": memo,
    "pptx": lambda number: slides.deck(slides.slide(slides.title(f"Walk {number}"), slides.picture())),
    "xlsx": lambda number: sheets.workbook(sheets.table(), sheets.picture(), title=f"Parks report {number}"),
}


def ended(client: Client) -> list[FixRecord]:
    return [each for each in client.fixes.all() if each.status not in OPEN]


def holds(data: bytes, text: str) -> bool:
    if data.startswith(b"%PDF"):
        with pikepdf.open(io.BytesIO(data)) as pdf:
            return any(isinstance(each, pikepdf.Dictionary) and each.get("/Alt") == text for each in pdf.objects)
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        return any(text.encode() in package.read(name) for name in package.namelist())


def answer_pictures(client: Client, fixes: list[FixRecord]) -> dict[str, str]:
    """Gives the alt text that each of these files must come to have."""
    asked = {fix.id: next(each.id for each in client.fixes.questions(fix) if each.kind == "alt_text") for fix in fixes}
    texts = {fix_id: f"The picture {key}" for fix_id, key in asked.items()}
    for fix_id, key in asked.items():
        client.fixes.answer(fix_id, {key: texts[fix_id]})
    return texts


def digests(client: Client, fixes: list[FixRecord]) -> list[bytes]:
    return [hashlib.sha256(client.fixes.file(each) + client.fixes.evidence(each)).digest() for each in fixes]


def main() -> int:
    verdict = Verdicts()
    documents = {
        f"/{kind}/{number}.{kind}": Answer(make(number), media_type=KINDS[kind].media_type)
        for number in range(EACH_KIND)
        for kind, make in MAKERS.items()
    }
    with ExitStack() as stack:
        site = stack.enter_context(WebServer({"/": page(links=list(documents))} | documents))
        deployment = stack.enter_context(deployed(egress_allow=site.host, worker_timeout_seconds=4, rate_limit=0))
        server = deployment.serve()
        tenant = deployment.tenant(server)
        client = stack.enter_context(Client(server.url, tenant.api_key))
        upload = tenant.asset_of(EXAMPLES / "faulty.pdf")
        scan = tenant.wait(tenant.start({"type": "site", "url": site.url, "include_documents": True}), 600)
        used = tenant.usage()["used"]
        started = client.fixes.create_all(scan["id"])
        kinds = Counter(each.asset_type for each in started)
        verdict(kinds == dict.fromkeys(MAKERS, EACH_KIND), f"One request starts {dict(kinds)}")

        began = time.monotonic()
        status, meanwhile = tenant.scan(upload)["status"], len(ended(client))
        line = f"A scan sent behind them is {status} in {time.monotonic() - began:.1f} s"
        verdict(status == "completed" and meanwhile <= 10, f"{line}, when {meanwhile} fixes have ended (at most 10)")

        wait_until(lambda: time.sleep(0.5) or len(ended(client)) >= KILL_AFTER, 600)
        answers = answer_pictures(client, ended(client)[:KILL_AFTER:2])
        at_kill: Counter[str] = Counter()
        while not at_kill["running"] and at_kill["fixed"] < len(started):
            at_kill = Counter(each.status for each in client.fixes.all())
        server.kill()
        server.wait()
        is_midway = at_kill["queued"] > len(answers) and at_kill.total() > at_kill["queued"] + at_kill["running"]
        verdict(is_midway, f"Killed just after {len(answers)} answers, with {dict(at_kill)}")

        server = deployment.serve(port=server.port)
        wait_until(lambda: time.sleep(1) or len(ended(client)) == len(started), 900)
        fixes = list(client.fixes.all())
        statuses = Counter(each.status for each in fixes)
        verdict(not statuses["refused"] and all(each.scan_id for each in fixes), f"In the end: {dict(statuses)}")
        kept = sum(holds(client.fixes.file(fix_id), text) for fix_id, text in answers.items())
        verdict(kept == len(answers), f"{kept} of {len(answers)} answers are in their files")
        usage = tenant.usage()
        charged, due = usage["used"] - used, len(started) + 1
        verdict((charged, usage["reserved"]) == (due, 0), f"{charged} credits of {due}, and {usage['reserved']} held")
        with zipfile.ZipFile(io.BytesIO(client.fixes.archive(scan["id"]))) as archive:
            verdict(len(archive.namelist()) == statuses["fixed"] + 1, "The ZIP has each fixed file, and an index")

        before, backup = digests(client, fixes), deployment.folder / "backup.tar.gz"
        deployment.admin("backup", backup, "--with-secret-key")
        server.terminate()
        server.wait()
        deployment.settings["data_dir"] = deployment.folder / "restored"
        deployment.admin("restore", backup)
        deployment.serve(port=server.port)
        verdict(digests(client, fixes) == before, "A restored backup gives the same files and evidence")
        waiting = next(each for each in fixes if each.asset_type == "pdf" and not each.answered)
        [text] = answer_pictures(client, [waiting]).values()
        verdict(holds(client.fixes.file(client.fixes.wait(waiting)), text), "  and takes a further answer")
    return verdict.status


if __name__ == "__main__":
    sys.exit(main())
