import atexit
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ["PREFLIGHT_EGRESS_PUBLIC"] = "false"
os.environ["PREFLIGHT_CACHE_DIR"] = tempfile.mkdtemp(prefix="preflight-cache-")
atexit.register(shutil.rmtree, os.environ["PREFLIGHT_CACHE_DIR"], ignore_errors=True)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


def unavailable(reason):
    """Skips on a developer's machine. In CI everything must be there."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def corpora():
    """The public test files. `schemas` and `standards` lie beside this folder."""
    folder = Path(os.environ.get("PREFLIGHT_CORPORA", ROOT.parent / "shared/corpora"))
    if not folder.is_dir():
        unavailable(f"No public test files at {folder}; set PREFLIGHT_CORPORA.")
    return folder.resolve()


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"
