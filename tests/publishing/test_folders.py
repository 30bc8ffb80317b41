"""From a folder to its fixed files and back, through the client."""

import json

import pikepdf
import pytest
from sqlalchemy import select

from preflight.client import ApiError, verify_evidence
from preflight.connections.contract import ConnectionFailure
from preflight.connections.folders import Folder
from preflight.publishing import writing
from preflight.retention.sweeps import _keys_named
from preflight.tenants.tables import AuditEntry
from tests.harness.tenant import PDF
from tests.harness.web import Answer, page
from tests.publishing.servers import remote_of
from tests.publishing.town import FAULTY, give_location

GUIDE = "guide.pdf"


def code(call, *arguments, **options):
    with pytest.raises(ApiError) as caught:
        call(*arguments, **options)
    return caught.value.code


@pytest.fixture
def file(tmp_path):
    (file := tmp_path / "files/seeds/Café guide.pdf").parent.mkdir(parents=True)
    file.write_bytes(FAULTY)
    return file


def test_a_fixed_copy_is_published_seen_by_the_next_run_and_undone(service, town, file, monkeypatch):
    town.connect(file.parent.parent)
    before = town.failures(GUIDE)
    assert before
    assert code(town.publish, GUIDE) == "not_ready"
    fix = town.fix(GUIDE)
    assert code(town.publish, GUIDE) == "not_ready"
    fixed = town.answer(fix)

    [publication] = town.publications.publish_all(web_version=True).data
    publication = town.publications.wait(publication, timeout=120)
    assert (publication.status, publication.live, publication.notes) == ("published", "not_public", [])
    assert file.read_bytes() == fixed
    assert "A tray of seedlings" in file.with_suffix(".html").read_text()
    after = town.failures(GUIDE)
    assert after < before
    assert {each.state for each in town.client.items.issues(town.item(GUIDE))} == {"open", "fixed"}
    assert town.item(GUIDE).stage != "ready"
    assert town.publish(GUIDE).id == publication.id
    assert [bool(each.published_at) for each in town.client.items.versions(town.item(GUIDE))].count(True) == 1
    keys = town.tenant.get("/.well-known/service-evidence-keys.json").json()
    verify_evidence(evidence := town.publications.evidence(publication), keys)
    assert json.loads(evidence)["manifest"]["published_by"] == publication.created_by

    town.run()
    assert town.failures(GUIDE) == after
    with monkeypatch.context() as patch:
        patch.setattr(Folder, "read", lambda *_: pytest.fail("An unchanged file was read."))
        assert town.run().site.counters.unchanged == 1
    with service.runtime.read() as db:
        assert _keys_named(db, publication.id) is None

    assert town.undo(publication).status == "undone"
    assert [(each.name, each.read_bytes()) for each in file.parent.iterdir()] == [(file.name, FAULTY)]
    assert (town.failures(GUIDE), town.item(GUIDE).stage) == (before, "ready")
    assert town.undo(publication).status == "undone"
    assert code(town.publications.check, publication) == "publication_state_conflict"

    item = town.item(GUIDE)
    file.rename(file.with_name("other.txt"))
    file.with_name("second.pdf").write_bytes(FAULTY + b"\n")
    town.run()
    assert town.client.items.get(item).stage == "gone"
    town.tenant.delete(f"/v1/items/{item.id}")
    assert list(service.runtime.store.listing(f"{item.project_id}/{publication.id}")) == []


def test_a_newer_file_is_never_overwritten(town, file):
    town.connect(file.parent)
    fixed = town.copy_of(town.fix(GUIDE))
    file.write_bytes(newer := FAULTY + b"\n% newer")
    refused = town.publish(GUIDE, even_if_open=True)
    assert (refused.status, refused.failure.code, refused.can_undo) == ("refused", "source_changed", False)
    assert file.read_bytes() == newer

    file.write_bytes(FAULTY)
    file.with_suffix(".html").write_text("Theirs")
    publication = town.publish(GUIDE, even_if_open=True, web_version=True)
    assert (file.read_bytes(), file.with_suffix(".html").read_text()) == (fixed, "Theirs")
    assert "already named" in publication.notes[0]
    file.write_bytes(newer)
    kept = town.undo(publication)
    assert (kept.status, kept.failure.code, file.read_bytes()) == ("published", "source_changed", newer)


def test_a_file_and_its_address_are_one_item_and_a_stale_cache_is_named(service, town, tmp_path, web_server):
    (file := tmp_path / GUIDE).write_bytes(FAULTY)
    (tmp_path / "unlinked.pdf").write_bytes(FAULTY)
    site = web_server({"/": page("", [f"/files/{GUIDE}"]), f"/files/{GUIDE}": Answer(FAULTY, media_type=PDF)})
    town.connect(tmp_path, {"type": "site", "url": site.url}, base_url=f"{site.url}/files")
    assert sorted(each.url.removeprefix(site.url) for each in town.client.items.all()) == [
        "/",
        f"/files/{GUIDE}",
        "/files/unlinked.pdf",
    ]
    assert town.item(GUIDE).linked_from == [f"{site.url}/"]
    assert code(town.publish, f"{site.host}/") == "not_connected"
    before = town.failures(GUIDE)
    town.fix(GUIDE)

    publication = town.publish(GUIDE, even_if_open=True)
    assert (publication.status, publication.live) == ("published", "stale_cache")
    town.run()
    assert town.failures(GUIDE) == before

    site.routes[f"/files/{GUIDE}"] = Answer(file.read_bytes(), media_type=PDF)
    assert town.publications.wait(town.publications.check(publication), timeout=120).live == "confirmed"
    assert town.failures(GUIDE) < before


@pytest.mark.slow
def test_a_connection_that_breaks_after_the_write_loses_no_original(service, town, file, monkeypatch):
    town.connect(file.parent)
    fixed, replace = town.copy_of(town.fix(GUIDE)), Folder.replace

    def break_off(*arguments):
        replace(*arguments)
        raise ConnectionFailure("connection_failed", "It broke off.", uncertain=True)

    with monkeypatch.context() as patch:
        patch.setattr(writing, "PAUSES", (0,))
        patch.setattr(Folder, "replace", break_off)
        unsure = town.publish(GUIDE, even_if_open=True)
    assert (unsure.status, unsure.can_undo, file.read_bytes()) == ("refused", True, fixed)

    publication = town.publish(GUIDE, even_if_open=True)
    writing.publish(service.bench, publication.id)
    with service.runtime.read() as db:
        actions = db.scalars(select(AuditEntry.action).filter_by(resource_id=publication.id)).all()
    assert sorted(actions) == ["publication.published", "publication.requested"]
    assert (town.undo(publication).status, file.read_bytes()) == ("undone", FAULTY)


@pytest.mark.slow
def test_an_old_format_gets_its_modern_copy_beside_it(town, tmp_path):
    (old := tmp_path / "minutes.rtf").write_bytes(text := rb"{\rtf1\ansi The council met on Monday.\par}")
    town.connect(tmp_path)
    fixed = town.copy_of(town.fix(".rtf"))
    (modern := old.with_suffix(".docx")).write_bytes(b"Theirs")
    assert town.publish(".rtf", even_if_open=True).failure.code == "name_taken"
    modern.unlink()
    publication = town.publish(".rtf", even_if_open=True)
    assert (old.read_bytes(), modern.read_bytes()) == (text, fixed)
    old.unlink()
    assert (town.undo(publication).failure.code, modern.read_bytes()) == ("source_changed", fixed)
    old.write_bytes(text)
    town.undo(publication)
    assert list(tmp_path.iterdir()) == [old]


@pytest.mark.slow
def test_a_changed_answer_is_published_again_and_each_step_is_undone(town, file):
    town.connect(file.parent)
    first_copy = town.answer(fix := town.fix(GUIDE))
    first = town.publish(GUIDE, web_version=True)
    for answer in list(town.client.items.answers()):
        if answer.kind == "alt_text":
            town.client.items.change_answer(answer, "A map of the works")
    town.client.fixes.wait(fix, timeout=120)
    [second] = town.publications.publish_all().data
    assert town.publications.wait(second, timeout=120).status == "published"
    assert first_copy != file.read_bytes() == town.copy_of(fix)
    assert "A map of the works" in file.with_suffix(".html").read_text()

    assert code(town.undo, first) == "publication_state_conflict"
    town.undo(second)
    assert (file.read_bytes(), "A map of the works" in file.with_suffix(".html").read_text()) == (first_copy, False)
    town.undo(first)
    assert [each.read_bytes() for each in file.parent.iterdir()] == [FAULTY]


@pytest.mark.slow
def test_a_remote_is_watched_and_published_to(town, file):
    with remote_of("sftp", file.parent.parent) as remote:
        town.connect(remote())
        fixed = town.copy_of(town.fix(GUIDE))
        publication = town.publish(GUIDE, even_if_open=True)
        assert file.read_bytes() == fixed
        assert (town.undo(publication).status, file.read_bytes()) == ("undone", FAULTY)


def test_only_the_operator_names_a_place(service, town, file, examples):
    connections = town.client.connections
    give_location(service, service.tenant(), file.parent, "theirs")
    give_location(service, town.tenant, file.parent.parent)
    for location in ("theirs", "files/missing", ":local:"):
        assert code(connections.create, "A", "folder", location=location) == "connection_failed"
    for location in ("/etc", "files/../..", "files//seeds", "../files"):
        assert code(connections.create, "A", "folder", location=location) == "invalid_request"

    connection = connections.create("A", "folder", location="files")
    assert connections.change(connection, "B", location="files/seeds").settings == {"location": "files/seeds"}
    monitor = connections.watch(connection, "Town", "0 0 29 2 *")
    assert code(connections.change, connection, location="files") == "connection_in_use"
    assert code(connections.delete, connection) == "connection_in_use"
    town.client.monitors.delete(monitor)
    connections.delete(connection)
    assert list(connections.all()) == []

    town.tenant.scan(town.tenant.asset_of(examples / "faulty.pdf"))
    assert code(town.publish, "faulty.pdf") == "not_connected"


@pytest.mark.slow
def test_an_undo_leaves_no_issue_that_only_the_copy_had(town, file):
    with pikepdf.open(file, allow_overwriting_input=True) as pdf:
        del pdf.Root.StructTreeRoot, pdf.Root.MarkInfo
        pdf.save(file)

    def open_rules():
        return {each.rule_id for each in town.client.items.issues(town.item(GUIDE), state="open")}

    town.connect(file.parent.parent)
    before, _ = open_rules(), town.fix(GUIDE)
    publication = town.publish(GUIDE, even_if_open=True)
    assert "pdf.figure-alt" in open_rules() - before
    town.undo(publication)
    assert open_rules() == before
