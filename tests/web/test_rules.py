import pytest

from preflight.engines.web.catalog import BY_ID
from preflight.engines.web.catalog.site import RULE_IDS as SITE_RULES
from preflight.engines.web.catalog.states import RULE_IDS as STATE_RULES
from preflight.platform.egress.policy import EgressPolicy
from tests.web.barrier_cases import BARRIERS
from tests.web.cases import CASES, SOWING
from tests.web.plain_axe import compare_with_axe, opened
from tests.web.scanning import NO_ALT, PICTURE, PROSE, Scanner, found, page, request, sound
from tests.web.servers import Reply
from tests.web.state_cases import STATE_CASES

SOUNDS = {"/tone.wav": Reply(sound(5)), "/silence.wav": Reply(sound(5, loudness=0))}


@pytest.mark.usefixtures("one_tab")
@pytest.mark.parametrize(("rule", "situation"), [(rule, name) for rule, cases in CASES.items() for name in cases])
def test_rule(scanner, rule, situation):
    markup, outcome = CASES[rule][situation]
    scanner.site.routes |= SOUNDS
    result = scanner.scan(markup, rule)
    assert found(result) == ([(rule, outcome)] if outcome else []), result.observations
    assert result.checks[f"web.{rule}"].status in (("ran",) if outcome else ("ran", "inapplicable"))


def test_every_rule_of_our_own_has_a_case_with_a_finding_and_one_without():
    covered = {
        f"web.{rule}"
        for rule, cases in (*CASES.items(), *BARRIERS.items())
        if len({not outcome for _, outcome in cases.values()}) == 2
    }
    covered |= {f"web.{rule}" for rule in STATE_CASES} | set(SITE_RULES)
    assert {rule for rule, entry in BY_ID.items() if not entry.axe} <= covered


@pytest.mark.parametrize("viewport", ["desktop", "mobile"])
def test_the_fixed_example_has_no_finding(engine, examples, viewport):
    with engine.session(EgressPolicy(public=False), viewport=viewport) as session:
        result = session.scan_url(session.serve(examples, "mended.html"), request())
    assert (result.observations, result.limitations) == ([], [])
    assert result.checks.keys() == BY_ID.keys()
    assert {check.status for rule, check in result.checks.items() if rule not in STATE_RULES + SITE_RULES} == {
        "ran",
        "inapplicable",
    }


def test_the_faulty_example_fails_with_places(scanner, examples):
    result = scanner.session.scan_url(scanner.session.serve(examples, "faulty.html"), request())
    failed = {rule for rule, outcome in found(result) if outcome == "failed"}
    assert {"image-alt", "contrast", "field-label", "focus-visible", "reflow", "click-only"} <= failed
    place = next(seen.location for seen in result.observations if seen.rule_id == "web.image-alt")
    assert place.selector == "body > div > img"
    assert place.snippet.startswith('<img width="120"')
    assert "<img" in (examples / "faulty.html").read_text().splitlines()[place.line - 1]


def test_depth_standard_says_that_the_probes_did_not_run(scanner, examples):
    result = scanner.session.scan_url(scanner.session.serve(examples, "faulty.html"), request(depth="standard"))
    probes = {rule for rule, entry in BY_ID.items() if entry.rule.depth == "full"}
    assert {rule for rule, check in result.checks.items() if check.status == "skipped"} == probes | set(SITE_RULES)
    assert probes.isdisjoint(seen.rule_id for seen in result.observations)


def test_only_the_requested_rules_answer(scanner, examples):
    result = scanner.session.scan_url(scanner.session.serve(examples, "faulty.html"), request("image-alt", "reflow"))
    assert result.checks.keys() == {seen.rule_id for seen in result.observations} == {"web.image-alt", "web.reflow"}


@pytest.mark.parametrize("host", ["", "<div><template shadowrootmode=open><slot></slot></template>Kale</div>"])
def test_every_failure_of_plain_axe_is_kept(scanner, engine, host):
    markup = f"""<a href=#nowhere style="position:absolute;left:-999px">Skip</a>{host}
        <a href=/a></a><a href=/b><span hidden>Seeds</span></a>
        <a href=/c><span aria-hidden=true>Seeds</span></a>
        <div role=img></div><svg role=img></svg><button><a href=/d>Seeds</a></button><p aria-checked=true>Seeds</p>
        <p aria-lable=x aria-live=loud>Seeds</p><input aria-label=Name autocomplete=nickel>
        <span aria-label=Seeds></span>
        <p style="letter-spacing:0 !important">Seeds</p><pre style="overflow:auto">{PROSE * 4}</pre>
        <ul><p>Seeds</p></ul><h1>Seeds</h1><h3 style="color:#999">Beans</h3>{NO_ALT}<h2><b hidden>Kale</b></h2>
        <ul>Kale<li>Leek</ul><ol role=note><li>Leek</ol>
        <dl><dt>Kale</dl><dl><dt>Kale<dd>Green</dd><p>Leek</dl><dd>Red</dd>
        <pre style="overflow:auto"><a href=/e tabindex=-1>Kale</a>{PROSE * 4}</pre><p xml:lang=zz9>Kale</p>"""
    observations = scanner.scan(markup, depth="standard").observations
    with opened(engine, EgressPolicy([scanner.site.address], public=False), scanner.site.url) as tab:
        failures = compare_with_axe(tab, observations)["failures"]
    assert len({failure["id"] for failure in failures}) >= 21
    assert [failure for failure in failures if failure["ours"] != "failed"] == []


def test_a_rule_that_every_element_plainly_passes_counts_as_run(scanner):
    markup = f"""<a href=/a hidden>Kale</a><h1>Seeds</h1><ul><li>Leek</ul><dl><dt>Kale<dd>Green</dl>
        <pre style="overflow:auto"><a href=/b>Beans</a>{PROSE * 4}</pre>"""
    result = scanner.scan(
        markup, "link-name", "empty-heading", "list", "list-item", "definition-list", "scrollable-focus"
    )
    assert (result.observations, {check.status for check in result.checks.values()}) == ([], {"ran"})


def test_the_index_of_elements_finds_what_the_browser_does_as_the_page_changes(scanner, engine):
    selectors = [
        *("IMG", "img[alt='a, b'], [title]", ":is(h1, nav b):not([role]), [TITLE=x i]", "nav > *", "nav :not([title])"),
        *("p:has(> b, img)", "b + i, [data-x]:not(b)", "linearGradient, [viewBox]", "[title='] (']", "*"),
    ]
    markup = f"""<h1>Seeds</h1><nav><b title=X>Kale</b><i data-x title="] (">Leek</i><u></u></nav>
        <p><img alt="a, b"></p>
        <svg viewBox="0 0 9 9"><linearGradient /></svg>{"<br>" * 99}"""
    differing = f"""{selectors}.filter((selector) => {{
        const [ours, theirs] = [preflight.dom.query(selector), [...document.querySelectorAll(selector)]];
        return !ours.length || ours.length !== theirs.length || ours.some((each, at) => each !== theirs[at]);
    }})"""
    scanner.site.routes["/"] = page(markup)
    with opened(engine, EgressPolicy([scanner.site.address], public=False), scanner.site.url) as tab:
        tab.evaluate("startPreflight()")
        for change in ("", "document.body.title = 'x'", "document.body.append(new Image())"):
            assert tab.evaluate(f"preflight.dom.read(); {change}; {differing}") == []


def test_text_that_misses_both_levels_is_one_finding_with_its_figures(scanner):
    (seen,) = scanner.scan('<p style="color:#999">Seeds</p>', "contrast", "contrast-enhanced").observations
    assert seen.message == "The text's contrast is 2.84:1 (#999999 on #ffffff), and 4.5:1 is needed."


@pytest.mark.parametrize("viewport", ["desktop", "mobile"])
def test_pixels_give_the_ratio_that_styles_would(engine, scanner, viewport):
    markup = '<p style="margin:1500px 0 0 600px;color:#999;text-shadow:0 0 transparent">Seeds to borrow</p>'
    with Scanner.open(engine, scanner.site, viewport=viewport) as own:
        (seen,) = own.scan(markup, "contrast").observations
    assert (seen.outcome, seen.message[:49]) == ("failed", "The text's contrast is 2.84:1 (#999999 on #ffffff")


def test_parameters_change_what_is_asked(scanner):
    assert found(scanner.scan('<p style="color:#777">Seeds</p>', "contrast", parameters={"minimum_ratio": 4})) == []
    assert found(
        scanner.scan("<a href=/a>Have a look</a>", "link-vague", parameters={"extra_phrases": ["have a look"]})
    )


def test_doubts_of_one_kind_are_merged_for_each_part_of_the_page(scanner):
    links = "<p><a href=/a>More</a></p>" * 5
    result = scanner.scan(f"<main>{links}</main><footer>{links}{links}</footer>", "link-vague")
    assert [seen.occurrences for seen in result.observations] == [5, 10]


def test_messages_never_quote_the_page(scanner):
    markup = f"""<p aria-zebra=zebra role=zebra lang=zebra>Zebra</p><button aria-label=zebras>Zebra zebra</button>
        <img src="{PICTURE}" alt="zebra.png"><input aria-checked=zebra autocomplete=zebra><table>{SOWING}</table>"""
    observations = scanner.scan(page(markup)).observations
    assert len(observations) > 8
    assert [seen.message for seen in observations if "zebra" in seen.message.lower()] == []


def test_text_whose_drawing_is_put_off_is_checked(scanner):
    markup = '<div style="margin-top:9000px;content-visibility:auto"><p style="color:#999">Seeds</p></div>'
    (seen,) = scanner.scan(markup, "contrast").observations
    assert seen.location.excerpt == "Seeds"


def test_a_password_is_left_out_of_the_snippet(scanner):
    (seen,) = scanner.scan('<input type="password" value="hunter2">', "field-label").observations
    assert seen.location.snippet == '<input type="password">'


def test_a_control_without_a_name_is_one_finding_under_its_role(scanner):
    result = scanner.scan("<a href=/a role=button></a><div role=link tabindex=0></div>", "link-name", "button-name")
    assert found(result) == [("button-name", "failed"), ("link-name", "failed")]
