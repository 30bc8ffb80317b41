import socket
import threading
from contextlib import closing

import psutil
import pytest

from preflight.platform.content import MAX_IN_MEMORY, gathered
from preflight.platform.failures import ScanFailure
from preflight.platform.progress import watching
from preflight.platform.sandbox.launching import ForkServer
from preflight.platform.sandbox.protocol import Workspace
from preflight.platform.sandbox.runner import Sandbox
from tests.platform import sandboxed


@pytest.fixture(scope="module")
def sandbox():
    with pytest.MonkeyPatch.context() as patch, closing(Sandbox(ForkServer(), seconds=3, memory_mb=512)) as started:
        patch.setenv("PREFLIGHT_SECRET_KEY", "a secret of the service")
        started.server.start()
        yield started


def inside(sandbox, function, *arguments, returns=bool, **options):
    return sandbox.call(
        f"{sandboxed.__name__}:{function.__name__}", b"the document's text", *arguments, returns=returns, **options
    )


def require(sandbox, layer):
    if layer not in sandbox.layers():
        pytest.skip(f"This kernel has no {layer}.")


def test_a_child_cannot_open_a_socket(sandbox):
    require(sandbox, "seccomp")
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        assert (sandboxed.connect(b"", port), inside(sandbox, sandboxed.connect, port)) == (True, False)


def test_a_child_cannot_read_or_write_the_data_directory(sandbox, tmp_path):
    require(sandbox, "landlock")
    key = tmp_path / "secret.key"
    key.write_text("secret")
    assert (sandboxed.read(b"", key), inside(sandbox, sandboxed.read, str(key))) == (True, False)
    assert (inside(sandbox, sandboxed.write, str(tmp_path / "new")), sandboxed.write(b"", tmp_path / "new")) == (
        False,
        True,
    )
    assert inside(sandbox, sandboxed.read, socket.__file__)


def test_a_child_has_none_of_the_services_settings(sandbox):
    assert not [name for name in inside(sandbox, sandboxed.variables, returns=list[str]) if "PREFLIGHT" in name]


@pytest.mark.parametrize(
    ("function", "status", "code"),
    [
        (sandboxed.hang, "timed_out", "scan_timeout"),
        (sandboxed.hoard, "engine_failed", "engine_out_of_memory"),
        (sandboxed.die, "engine_failed", "engine_crashed"),
        (sandboxed.throw, "engine_failed", "engine_crashed"),
    ],
)
def test_a_child_that_misbehaves_fails_that_call_alone(sandbox, function, status, code):
    with pytest.raises(ScanFailure) as raised:
        inside(sandbox, function)
    assert (raised.value.status, raised.value.code, "document's text" in raised.value.message) == (status, code, False)
    assert inside(sandbox, sandboxed.variables, returns=list[str])


def test_cancelling_ends_the_call(sandbox):
    cancel = threading.Event()
    threading.Timer(0.1, cancel.set).start()
    with pytest.raises(ScanFailure, match="cancelled"):
        inside(sandbox, sandboxed.hang, cancel=cancel)


def test_a_dead_fork_server_is_replaced(sandbox):
    sandbox.server._running[0].kill()
    assert inside(sandbox, sandboxed.variables, returns=list[str])


@pytest.fixture
def reusing():
    with closing(Sandbox(ForkServer(), reuse_children=True, seconds=3, memory_mb=1024)) as sandbox:
        yield sandbox


def process_of(sandbox, megabytes=0):
    return inside(sandbox, sandboxed.process_id, megabytes, returns=int)


def test_a_child_serves_again_only_where_that_is_asked(sandbox, reusing):
    assert len({process_of(sandbox) for _ in range(3)}) == 3
    assert len({process_of(reusing) for _ in range(3)}) == 1


def test_a_reused_child_stays_confined(reusing, tmp_path):
    process_of(reusing)
    require(reusing, "landlock")
    assert not inside(reusing, sandboxed.write, str(tmp_path / "new"))


def test_a_child_that_broke_or_grew_large_is_not_reused(reusing):
    first = process_of(reusing)
    with pytest.raises(ScanFailure):
        inside(reusing, sandboxed.throw)
    second = process_of(reusing, megabytes=250)
    assert len({first, second, process_of(reusing)}) == 3


def test_a_child_that_was_killed_while_idle_costs_no_result(reusing):
    child = psutil.Process(process_of(reusing))
    child.kill()
    child.wait()
    assert process_of(reusing) != child.pid


def test_modules_can_be_added_to_a_running_server(sandbox):
    assert not inside(sandbox, sandboxed.has_loaded, "wave")
    sandbox.server.preload(["colorsys", "wave"])
    assert inside(sandbox, sandboxed.has_loaded, "wave")


def test_a_workspace_gives_a_child_threads_and_one_folder_and_no_more(sandbox, tmp_path):
    require(sandbox, "landlock")
    (own := tmp_path / "own").mkdir()
    (key := tmp_path / "secret.key").write_text("secret")
    given = {"workspace": Workspace(str(own), [])}
    assert inside(sandbox, sandboxed.write, str(own / "new"), **given)
    assert not inside(sandbox, sandboxed.write, str(tmp_path / "new"), **given)
    assert not inside(sandbox, sandboxed.read, str(key), **given)
    assert inside(sandbox, sandboxed.start_things, returns=list[str], **given) == ["thread"]
    with socket.create_server(("127.0.0.1", 0)) as server:
        assert not inside(sandbox, sandboxed.connect, server.getsockname()[1], **given)


def test_a_child_cannot_change_a_large_file_that_it_is_handed(sandbox):
    large = gathered([bytes(MAX_IN_MEMORY), b"more"])
    assert not sandbox.call(f"{sandboxed.__name__}:spoil", large, returns=bool) and large[:1] == b"\0"


def test_a_long_document_has_more_time_and_says_how_far_it_is():
    told = []
    with closing(Sandbox(ForkServer([sandboxed.__name__]), seconds=1)) as hasty, watching(told.append):
        with pytest.raises(ScanFailure, match="more than 1 seconds"):
            inside(hasty, sandboxed.read_slowly, 500)
        assert inside(hasty, sandboxed.read_slowly, 3000)
    assert str(told[-1]) == "Reading: 3 of 3,000 pages"
