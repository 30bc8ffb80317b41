"""One suite for every kind of connection, against real servers."""

import hashlib
import os
import resource
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from preflight.connections import local_files, remote_files
from preflight.connections.contract import ConnectionFailure
from preflight.connections.folders import Folder
from preflight.connections.locations import files_at
from preflight.connections.wordpress.rest import Rest
from preflight.connections.wordpress.site import WordPress
from preflight.platform.egress.policy import EgressPolicy
from tests.conftest import unavailable
from tests.publishing.servers import remote_of, require_rclone

OLD, NEW, THEIRS = b"%PDF-1.7 old", b"%PDF-1.7 the fixed one", b"%PDF-1.7 somebody's newer file"
HOME, NAME = "https://town.example/files/", "Café [draft] {1} #2 100%.pdf"
SFTP_SERVER = Path("/usr/lib/openssh/sftp-server")
REMOTES = ("sftp", "webdav", "s3")


def sha(data):
    return hashlib.sha256(data).hexdigest()


def refusal(call, *arguments):
    with pytest.raises(ConnectionFailure) as caught:
        call(*arguments)
    return caught.value.code


class Place:
    """A source with one document, and a way to its files that does not go through it."""

    def __init__(self, root, target):
        self.root, self.file = root, root / "public/minutes" / NAME
        self.file.parent.mkdir(parents=True)
        self.file.write_bytes(OLD)
        os.utime(self.file, (1e9, 1e9))
        (root / "secret.pdf").write_bytes(b"outside")
        (self.file.parent / ".hidden.pdf").write_bytes(b"hidden")
        self.source = Folder(files_at(target), "public", HOME)

    def contents(self):
        return sorted(each.read_bytes() for each in self.file.parent.iterdir() if each.name != ".hidden.pdf")


def source_of(site, role="editor"):
    return WordPress(Rest(f"{site.url}/", role, site.passwords[role], EgressPolicy([site.host], public=False)))


class Library:
    """The same of a WordPress."""

    def __init__(self, site):
        self.file, self.source = site.file_of(site.upload(NAME, OLD)), source_of(site)

    def contents(self):
        return sorted(each.read_bytes() for each in self.file.parent.iterdir())


@pytest.fixture
def local(tmp_path):
    return Place(tmp_path / "files", str(tmp_path / "files"))


@pytest.fixture(params=["local", "wordpress", *REMOTES])
def place(request, tmp_path):
    if request.param == "local":
        yield request.getfixturevalue("local")
    elif request.param == "wordpress":
        yield Library(request.getfixturevalue("wordpress"))
    else:
        with remote_of(request.param, tmp_path / "files") as remote:
            yield Place(tmp_path / "files", remote())


def test_a_file_is_listed_read_and_replaced_only_while_unchanged(place):
    source = place.source
    [entry] = source.entries()
    assert source.locate(entry.url) == entry.path
    assert source.locate("https://elsewhere.example/files/a.pdf") is None
    assert source.read(entry.path) == OLD

    for _ in range(2):
        source.replace(entry.path, sha(OLD), NEW)
        assert place.contents() == [NEW]
    assert entry.mark is None or source.entries()[0].mark != entry.mark

    place.file.write_bytes(THEIRS)
    assert refusal(source.replace, entry.path, sha(NEW), OLD) == "source_changed"
    assert place.contents() == [THEIRS]


def test_a_file_is_added_and_removed_without_harm_to_another(place):
    source = place.source
    [entry] = source.entries()
    added = source.add(entry.path, "new.pdf", NEW)
    assert source.add(entry.path, "new.pdf", NEW).url == added.url
    assert refusal(source.remove, added.path, sha(OLD)) == "source_changed"
    assert place.contents() == [OLD, NEW]
    for _ in range(2):
        source.remove(added.path, sha(NEW))
    assert refusal(source.replace, added.path, sha(NEW), OLD) == "source_changed"
    assert place.contents() == [OLD]


@pytest.mark.parametrize("kind", REMOTES)
def test_a_wrong_password_is_named(kind, tmp_path):
    with remote_of(kind, tmp_path / "files") as remote:
        assert refusal(Place(tmp_path / "files", remote("wrong")).source.check) == "wrong_password"


@pytest.mark.slow
def test_a_server_that_is_gone_is_not_an_empty_folder(tmp_path):
    with remote_of("webdav", tmp_path / "files") as remote:
        source = Place(tmp_path / "files", remote()).source
    assert refusal(source.entries) == "connection_failed"


@pytest.mark.slow
@pytest.mark.parametrize("kind", REMOTES)
def test_a_server_that_is_lost_in_mid_write_keeps_the_old_file(kind, tmp_path, monkeypatch):
    with ExitStack() as server:
        place = Place(tmp_path / "files", server.enter_context(remote_of(kind, tmp_path / "files"))())

        def cut_off():
            while not any(each.name.startswith(".preflight") for each in place.file.parent.iterdir()):
                time.sleep(0.005)
            server.close()

        monkeypatch.setitem(remote_files._SETTINGS, "RCLONE_BWLIMIT", "1M")
        monkeypatch.setitem(remote_files._SETTINGS, "RCLONE_LOW_LEVEL_RETRIES", "1")
        threading.Thread(target=cut_off, daemon=True).start()
        assert refusal(place.source.replace, f"minutes/{NAME}", sha(OLD), bytes(1 << 22)) == "connection_failed"
    assert place.file.read_bytes() == OLD


def test_no_path_or_link_leads_out(local):
    source, public = local.source, local.root / "public"
    (public / "file.pdf").symlink_to(local.root / "secret.pdf")
    (public / "up").symlink_to(local.root)
    os.mkfifo(public / "pipe.pdf")
    assert [each.path for each in source.entries()] == [f"minutes/{NAME}"]
    for path in ("file.pdf", "up/secret.pdf", "pipe.pdf"):
        assert source.read(path) is None
        assert refusal(source.replace, path, sha(b"outside"), NEW) == "source_changed"
    assert refusal(source.add, "a.pdf", "file.pdf", NEW) == "name_taken"
    assert refusal(source.read, "../secret.pdf") == "connection_failed"
    assert source.locate(f"{HOME}%2E%2E/secret.pdf") is None
    assert refusal(Folder(source.files, "public/up", HOME).check) == "connection_failed"
    assert (local.root / "secret.pdf").read_bytes() == b"outside"


def test_no_link_leads_out_of_an_openssh_server(tmp_path):
    require_rclone()
    if not SFTP_SERVER.exists():
        unavailable("No OpenSSH SFTP server; run tools/install_test_servers.sh.")
    (ssh := tmp_path / "ssh").write_text(f"#!/bin/sh\nexec {SFTP_SERVER}\n")
    ssh.chmod(0o700)
    place = Place(tmp_path / "files", f":sftp,ssh='{ssh}',shell_type=none:{tmp_path}/files")
    (place.root / "public/file.pdf").symlink_to(place.root / "secret.pdf")
    (place.root / "public/up").symlink_to(place.root)
    [entry] = place.source.entries()
    assert [place.source.read(path) for path in ("file.pdf", "up/secret.pdf")] == [None, None]
    assert refusal(Folder(place.source.files, "public/up", HOME).check) == "connection_failed"
    assert refusal(place.source.add, "up/a.pdf", "new.pdf", NEW) == "name_taken"
    assert refusal(place.source.add, "a.pdf", "file.pdf", NEW) == "name_taken"
    place.source.replace(entry.path, sha(OLD), NEW)
    assert (place.contents(), (place.root / "secret.pdf").read_bytes()) == ([NEW], b"outside")


def test_a_file_that_is_saved_at_the_last_moment_stays(local, monkeypatch):
    move_in = local_files._Swap._move_in
    monkeypatch.setattr(local_files._Swap, "_move_in", lambda swap: (local.file.write_bytes(THEIRS), move_in(swap)))
    assert refusal(local.source.replace, f"minutes/{NAME}", sha(OLD), NEW) == "source_changed"
    assert local.contents() == [THEIRS]


@pytest.mark.parametrize("step", ["link", "rename"])
def test_it_stays_on_a_share_too(local, monkeypatch, step):
    monkeypatch.setattr(local_files._Swap, "_move_in", local_files._Swap._move_in_by_link)
    path, call = f"minutes/{NAME}", getattr(os, step)
    local.source.replace(path, sha(OLD), NEW)
    local.source.remove(local.source.add(path, "new.pdf", OLD).path, sha(OLD))
    assert local.contents() == [NEW]

    def racing(*names, **folders):
        monkeypatch.setattr(os, step, call)
        local.file.write_bytes(THEIRS)
        call(*names, **folders)

    monkeypatch.setattr(os, step, racing)
    assert refusal(local.source.replace, path, sha(NEW), OLD) == "source_changed"
    assert local.contents() == [THEIRS]


@pytest.mark.slow
@pytest.mark.parametrize("kind", REMOTES)
def test_a_file_that_is_saved_while_a_remote_is_read_stays(kind, tmp_path, monkeypatch):
    fetch, fetched = remote_files.RemoteFiles._fetch, []

    def racing(files, path):
        content = fetch(files, path)
        fetched.append(path)
        if len(fetched) == 3:  # After the file and its draft, the last look.
            place.file.write_bytes(THEIRS)
        return content

    with remote_of(kind, tmp_path / "files") as remote:
        place = Place(tmp_path / "files", remote())
        monkeypatch.setattr(remote_files.RemoteFiles, "_fetch", racing)
        assert refusal(place.source.replace, f"minutes/{NAME}", sha(OLD), NEW) == "source_changed"
        assert place.contents() == [THEIRS]


@pytest.mark.slow
def test_the_plugin_puts_back_a_file_that_is_saved_at_the_last_moment(wordpress):
    library, plugin = Library(wordpress), wordpress.root / "wp-content/plugins/preflight/preflight.php"
    [entry], code, rename = library.source.entries(), plugin.read_text(), "$error = @rename("
    plugin.write_text(code.replace(rename, f'file_put_contents( $path, "{THEIRS.decode()}" ); {rename}'))
    try:
        time.sleep(3)  # PHP looks for changed code every two seconds.
        assert refusal(library.source.replace, entry.path, sha(OLD), NEW) == "source_changed"
        assert library.contents() == [THEIRS]
    finally:
        plugin.write_text(code)
        time.sleep(3)


def test_a_replaced_file_keeps_its_rights(local):
    local.file.chmod(0o640)
    local.source.replace(f"minutes/{NAME}", sha(OLD), NEW)
    assert local.file.stat().st_mode & 0o777 == 0o640


def test_a_full_disk_leaves_the_old_file(local):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 25, limits[1]))
    try:
        assert refusal(local.source.replace, f"minutes/{NAME}", sha(OLD), bytes(1 << 26)) == "destination_full"
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert local.contents() == [OLD]


@pytest.mark.parametrize(("step", "left"), [("_give_rights", OLD), ("_move_in", NEW)])
def test_a_killed_write_leaves_a_whole_file_and_can_be_repeated(local, step, left):
    program = f"""
import os
from preflight.connections.local_files import LocalFiles, _Swap
step = _Swap.{step}
_Swap.{step} = lambda *arguments: (step(*arguments), os.kill(os.getpid(), 9))
LocalFiles({str(local.root)!r}).swap({f"public/minutes/{NAME}"!r}, {sha(OLD)!r}, {NEW!r})
"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == -signal.SIGKILL
    assert local.file.read_bytes() == left
    local.source.replace(f"minutes/{NAME}", sha(OLD), NEW)
    assert local.contents() == [NEW]
