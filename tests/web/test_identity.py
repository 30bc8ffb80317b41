"""Fingerprints rest on what an element is, not on where it stands."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from preflight.assessment.normalizing import Normalizer
from preflight.assessment.plan import Plan
from tests.web.cases import SOWING
from tests.web.scanning import PROSE, Scanner, page, request

pytestmark = pytest.mark.usefixtures("one_tab")

# Those that the faults below break. One is a probe.
RULES = ("image-alt", "contrast", "field-label", "link-name", "button-name", "list", "link-vague", "focus-visible")
RULES += ("table-headers-missing", "input-purpose", "target-size", "link-in-text")
NORMALIZER = Normalizer(Plan(("wcag-2.2-aa@1.2.0", "best-practices@1.2.0")), "url")
# In each, {id} and {class} are made up anew at every build, and {origin} is the site's.
FAULTS = (
    '<img id="{id}" class="{class}" src="{origin}/bean.{id}.png?v={id}" width=40 height=40>',
    '<img class="{class}" src="/pea.png" width=40 height=40>',
    '<p id="{id}" class="{class}" style="color:#aaa">Packets go back after a week.</p>',
    '<p><input id="{id}" name="email" type="email" class="{class}"></p>',
    '<p><a href="{origin}/calendar" class="{class}" style="display:block;height:30px"></a></p>',
    '<p><a href="#{id}" style="color:#aaa">Sowing times</a></p><p id="{id}">In spring.</p>',
    '<ul class="{class}"><li>Beans</li><p id="{id}">Peas</p></ul>',
    '<p><button id="{id}" class="{class}" style="outline:none;height:30px">Join</button></p>',
    '<p><a href="/about" class="{class}">Read more</a></p>',
    f'<table id="{{id}}">{SOWING}</table>',
    '<iframe title="Map" id="{id}" srcdoc="<img id={id} src=/map.png width=9 height=9>"></iframe>',
    '<div id="{id}"><template shadowrootmode="open"><button style="height:30px"></button></template></div>',
)
ADDED = (
    '<img src="/kale.png" width=40 height=40>',
    '<p style="color:#aaa">Closed on Sundays.</p>',
    '<p><input name="phone" type="tel"></p>',
    '<p><button style="outline:none;height:30px">Leave</button></p>',
    FAULTS[1],
)
WRAPPERS = ("{}", "<div>{}</div>", '<section><div style="margin:9px">{}</div></section>')


def build(parts, chance, origin):
    def edit(part):
        names = {"id": f"x{chance.getrandbits(40):010x}1", "class": f"css-{''.join(chance.choices('abcdefgh', k=6))}"}
        filler = f"<p>{PROSE[: chance.randrange(20, 90)]}.</p>" * chance.randrange(3)
        return filler + chance.choice(WRAPPERS).format(part.format(origin=origin, **names))

    body = chance.choice(["", "\n", "\r\n  <!-- saved -->"]).join(map(edit, chance.sample(parts, len(parts))))
    return page(f"<main><h1>Seed library</h1>{body}</main>")


def fingerprints(scanner, parts, seed):
    result = scanner.scan(build(parts, random.Random(seed), scanner.site.url), *RULES)
    prints = [finding.fingerprint for finding in NORMALIZER.findings(result)]
    assert len(set(prints)) == len(prints)
    return set(prints)


@pytest.fixture(scope="module")
def original(_module_scanner):
    prints = fingerprints(_module_scanner, FAULTS, seed=0)
    assert len(prints) >= len(FAULTS)
    return prints


@settings(max_examples=5)
@given(seed=st.integers(1, 10**6))
def test_paragraphs_wrappers_order_ids_and_classes_change_no_fingerprint(scanner, original, seed):
    assert fingerprints(scanner, FAULTS, seed) == original


@pytest.mark.parametrize("added", ADDED)
@settings(max_examples=1)
@given(seed=st.integers(1, 10**6))
def test_one_added_fault_gives_exactly_one_new_fingerprint(scanner, original, added, seed):
    after = fingerprints(scanner, (*FAULTS, added), seed)
    assert original < after
    assert len(after - original) == 1


def test_another_port_and_session_change_no_fingerprint(engine, other_site, original):
    with Scanner.open(engine, other_site) as elsewhere:
        assert fingerprints(elsewhere, FAULTS, seed=0) == original


def test_another_host_and_saving_again_change_no_fingerprint(scanner, original, tmp_path):
    # As an editor on Windows saves it: other quotes, other line ends and another encoding.
    markup = build(FAULTS, random.Random(0), "https://seeds.example").replace('"', "'").replace("><", ">\r\n<")
    (tmp_path / "index.html").write_bytes(markup.encode("utf-16"))
    result = scanner.session.scan_url(scanner.session.serve(tmp_path, "index.html"), request(*RULES))
    assert {finding.fingerprint for finding in NORMALIZER.findings(result)} == original


def test_a_third_twin_is_exactly_one_new_finding(scanner):
    two, three = (fingerprints(scanner, [FAULTS[1]] * count, seed=count) for count in (2, 3))
    assert (len(two), len(three), two < three) == (2, 3, True)


def test_fixing_one_fault_and_making_another_is_seen_as_both(scanner, original):
    after = fingerprints(scanner, (*FAULTS[1:], ADDED[0]), seed=1)
    assert (len(original - after), len(after - original)) == (1, 1)
