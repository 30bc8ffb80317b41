"""A real server that is killed while it publishes, and the operator's commands."""

import fcntl
import os
from types import SimpleNamespace

import pytest

from tests.publishing.town import FAULTY, Town


@pytest.mark.slow
def test_a_killed_publication_ends_once_and_can_be_undone_after_a_restore(deployment, tmp_path):
    (file := tmp_path / "files/guide.pdf").parent.mkdir()
    file.write_bytes(FAULTY)
    server = deployment.serve()
    town = Town(SimpleNamespace(url=server.url), deployment.tenant(server))
    organization = "--organization", town.tenant.organization_id
    own = deployment.run("admin", "locations", "add", "all", deployment.folder, *organization)
    assert "Preflight's own data" in own.stderr
    deployment.admin("locations", "add", "files", file.parent, *organization)
    assert [each["target"] for each in deployment.admin("locations", "list", *organization)] == [str(file.parent)]
    town.watch(town.client.connections.create("Files", "folder", location="files"))
    fixed = town.copy_of(town.fix("guide.pdf"))

    # The write waits for the folder's lock.
    fcntl.flock(folder := os.open(file.parent, os.O_RDONLY), fcntl.LOCK_EX)
    publication = town.publications.publish(town.item("guide.pdf"), even_if_open=True)
    town.tenant.poll(f"/v1/publications/{publication.id}", lambda now: now["files"])
    server.kill()
    server.wait()
    os.close(folder)
    assert file.read_bytes() == FAULTY
    server = deployment.serve(port=server.port)
    assert (town.publications.wait(publication, timeout=120).status, file.read_bytes()) == ("published", fixed)
    assert deployment.run("admin", "audit", *organization).stdout.count("publication.published") == 1

    deployment.admin("backup", archive := tmp_path / "backup.tar.gz", "--with-secret-key")
    server.kill()
    server.wait()
    deployment.settings["data_dir"] = tmp_path / "restored"
    deployment.admin("restore", archive)
    deployment.serve(port=server.port)
    assert (town.undo(publication).status, file.read_bytes()) == ("undone", FAULTY)
    deployment.admin("locations", "remove", "files", *organization)
    assert town.publish("guide.pdf", even_if_open=True).failure.code == "connection_failed"
