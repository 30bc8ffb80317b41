"""The tests that are too long for `make test`."""

import sys

import pytest

if __name__ == "__main__":
    sys.exit(pytest.main(["-m", "slow"]))
