import pytest

from preflight.platform.egress.policy import EgressPolicy
from tests.web.planted_pages import NAMES, try_page
from tests.web.scanning import picture_reader

# One page of each style. `make accuracy` tries them all.
STYLES = ("builder", "fares", "word")


@pytest.mark.parametrize(
    "name", [each if each in STYLES else pytest.param(each, marks=pytest.mark.slow) for each in NAMES]
)
def test_a_whole_pages_barriers_are_found_and_its_repaired_twin_is_quiet(engine, name, tmp_path):
    with engine.session(EgressPolicy(public=False), picture_reader=picture_reader()) as session:
        barriers, missed, said = try_page(session, name, tmp_path)
    assert len(barriers) > 10
    assert [each.words for each in missed if each.rules] == []
    assert said == []
