"""What the Word tests and benchmarks share."""

import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from preflight.engines.contract import EngineRequest
from preflight.engines.docx.catalog import RULES
from preflight.engines.docx.engine import scan

EVERY_RULE = EngineRequest(frozenset(rule.id for rule in RULES))


def observations(data, name=None):
    result = scan(data, EVERY_RULE)
    assert [rule_id for rule_id, check in result.checks.items() if check.status == "error"] == []
    return [item for item in result.observations if name is None or item.rule_id == f"docx.{name}"]


def outcomes(data, name):
    return [item.outcome for item in observations(data, name)]


def identities(data):
    """As many of each as there are twins, which is all that a fingerprint adds."""
    return Counter((item.rule_id, item.identity) for item in observations(data))


def convert_with_libreoffice(files, kind, folder):
    """Writes each file's conversion into the folder, under the same stem."""
    with tempfile.TemporaryDirectory() as profile:
        command = ["soffice", f"-env:UserInstallation={Path(profile).as_uri()}", "--headless", "--convert-to", kind]
        subprocess.run([*command, "--outdir", folder, *files], check=True, capture_output=True, timeout=1800)
