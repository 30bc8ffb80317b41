"""The tests of the sandbox, the egress guard and backups. Each guard's test has a control that gets through."""

import sys

import pytest

TESTS = [
    "tests/platform/test_sandbox.py",
    "tests/egress",
    "tests/web/test_guard.py",
    "tests/service/test_processes.py",
]

if __name__ == "__main__":
    sys.exit(pytest.main(["--quiet", *TESTS]))
