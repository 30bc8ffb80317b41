"""However the command is stopped, and wherever its output fails, it ends soon and leaves nothing."""

import os
import shutil
import signal
import subprocess
import time

import pytest

from tests.harness.backends import wait_until
from tests.harness.processes import COMMAND, environment, preflight
from tests.harness.web import WebServer


@pytest.mark.parametrize("signals", [[signal.SIGTERM], [signal.SIGHUP], [signal.SIGINT, signal.SIGINT]], ids=str)
def test_a_signal_ends_the_scan_of_a_site_that_does_not_answer(tmp_path, signals):
    with WebServer() as server:
        server.routes["*"] = server.hang
        process = subprocess.Popen(
            [*COMMAND, "scan", "--site", server.url],
            env=environment(egress_allow=server.host, TMPDIR=tmp_path),
            preexec_fn=lambda: [signal.signal(each, signal.SIG_DFL) for each in signals],
        )
        wait_until(lambda: server.seen, 60)
        for each in signals:
            process.send_signal(each)
            time.sleep(0.05)
        assert (process.wait(25), list(tmp_path.iterdir())) == (130, [])


def test_a_pipe_and_a_proof_of_ownership_in_a_folder_are_named_and_left_alone(examples, tmp_path):
    shutil.copy(examples / "mended.pdf", tmp_path)
    os.mkfifo(tmp_path / "pipe.pdf")
    (tmp_path / "google1234.html").write_text("google-site-verification: google1234.html")
    done = preflight("scan", tmp_path)
    assert (done.returncode, "pipe.pdf" in done.stdout, "google1234.html" in done.stdout) == (0, True, True)


@pytest.mark.parametrize("name", ["text", "json", "html"])
def test_a_closed_pipe_and_a_full_disk_are_errors_and_no_failed_gate(examples, name):
    reader, closed = os.pipe()
    os.close(reader)
    for out, cause in ((closed, "its reader has gone"), (os.open("/dev/full", os.O_WRONLY), "No space left on device")):
        command = [*COMMAND, "scan", examples / "mended.docx", "--format", name]
        done = subprocess.run(command, stdout=out, stderr=subprocess.PIPE, text=True, env=environment())
        os.close(out)
        assert (done.returncode, done.stderr) == (2, f"Error: Cannot write the output: {cause}.\n")


def test_an_unknown_suffix_is_refused_before_the_scan(examples, tmp_path):
    done = preflight("scan", examples / "mended.pdf", "-o", tmp_path / "report.pdf")
    assert (done.returncode, "--format" in done.stderr, list(tmp_path.iterdir())) == (2, True, [])


def test_a_browser_that_is_only_a_stub_gives_way_to_the_next(examples, tmp_path):
    (tmp_path / "chrome-headless-shell").symlink_to(shutil.which("chromium-headless-shell"))
    stub = tmp_path / "chromium-headless-shell"
    stub.write_text("#!/bin/sh\necho 'This requires the chromium snap to be installed.' >&2; exit 1")
    stub.chmod(0o755)
    done = preflight("scan", examples / "mended.html", "--depth", "standard", PATH=f"{tmp_path}:{os.environ['PATH']}")
    assert done.returncode == 0, done.stdout
