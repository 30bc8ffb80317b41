"""The package as a user installs it, away from the checkout."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import ROOT
from tests.harness.processes import environment
from tests.harness.web import WebServer, page

UV = Path(sys.executable).with_name("uv")


@pytest.mark.timeout(900)
def test_a_built_wheel_scans_all_four_kinds_of_asset(examples, tmp_path):
    def run(*command, check=True, **settings):
        done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, env=environment(**settings))
        assert not (check and done.returncode), done.stderr
        return done

    # By way of the source distribution, which must hold all that the build needs.
    run(UV, "build", "--quiet", "--python", sys.executable, "--out-dir", tmp_path, ROOT)
    run(UV, "venv", "--quiet", "--python", sys.executable, "env")
    run(
        UV,
        "pip",
        "install",
        "--quiet",
        "--python",
        "env",
        "--constraint",
        ROOT / "requirements.lock",
        *tmp_path.glob("*.whl"),
    )
    files = [shutil.copy(each, tmp_path) for each in sorted(examples.glob("faulty.*"))]
    with WebServer({"/": page('<img src="a.png" width="90" height="90">')}) as server:
        scan = ["env/bin/preflight", "scan", *files, server.url, "--depth", "standard"]
        done = run(*scan, "--format", "json", check=False, egress_allow=server.host)
    scans = [json.loads(line)["scan"] for line in done.stdout.splitlines()]
    assert [(each["asset"]["type"], each["result"]) for each in scans] == [
        (kind, "detected_failures") for kind in ("docx", "html", "pdf", "url")
    ]
    assert "<html" in run("env/bin/preflight", "scan", files[0], "--format", "html", "--block-on", "none").stdout
    assert json.loads(run("env/bin/preflight", "admin", "migrate").stdout)["schema"]
