import re

import pytest

from preflight.engines.web.catalog import BY_ID
from tests.conftest import ROOT
from tests.web.barrier_cases import BARRIERS, ordinary
from tests.web.scanning import found, sound
from tests.web.servers import Reply

FURNISHED = "<header><a href=/>Home</a></header><main><h1>Our talk</h1>{}</main><footer><a href=/a>{}</a></footer>"


@pytest.mark.usefixtures("one_tab")
@pytest.mark.parametrize(("rule", "situation"), [(rule, name) for rule, cases in BARRIERS.items() for name in cases])
def test_barrier(scanner, rule, situation):
    markup, outcome = BARRIERS[rule][situation]
    result = scanner.scan(ordinary(markup), rule)
    assert result.checks[f"web.{rule}"].status in ("ran", "inapplicable"), result.checks
    assert found(result) == ([(rule, outcome)] if outcome else []), result.observations


@pytest.mark.parametrize(
    ("rule", "player", "link", "outcome"),
    [
        ("audio-transcript", "<audio src=/speech.wav controls></audio>", "About", "failed"),
        ("audio-transcript", "<audio src=/speech.wav controls></audio>", "Transcripts", "needs_review"),
        ("audio-transcript", "<audio src=/tone.wav controls></audio>", "About", "needs_review"),
        ("video-silent-alternative", "<video src=/silence.wav controls></video>", "About", "failed"),
        ("video-transcript", "<video src=/tone.wav controls></video>", "About", "failed"),
        ("video-transcript", "<video src=/tone.wav controls></video><p>We sow.</p>", "About", "needs_review"),
    ],
)
def test_a_heading_and_menus_are_no_alternative_to_a_recording(scanner, rule, player, link, outcome):
    options = {"/speech.wav": {"pauses": True}, "/tone.wav": {}, "/silence.wav": {"loudness": 0}}
    scanner.site.routes |= {path: Reply(sound(11, **each)) for path, each in options.items() if path in player}
    assert found(scanner.scan(FURNISHED.format(player, link), rule)) == [(rule, outcome)]


def test_the_list_of_common_failures_names_only_rules_that_exist():
    rows = re.findall(r"^- F\d+[^:]*: (`.*)", (ROOT / "docs/reference/wcag-failures.md").read_text(), re.MULTILINE)
    named = {f"web.{name}" for row in rows for name in re.findall(r"`([^`]+)`", row)}
    assert len(named) > 60
    assert named <= BY_ID.keys()
