from dataclasses import asdict, replace

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from preflight.assessment.globs import url_matches
from preflight.assessment.plan import GatePolicy, Plan
from preflight.assessment.risk import risk_score, site_risk_score
from preflight.engines.contract import Check, EngineResult, Limitation, Observation
from preflight.engines.registry import all_rules
from preflight.pipeline.examined import Examined
from preflight.pipeline.judging import judge
from preflight.standards.profiles import all_profiles
from preflight.standards.rules import SEVERITIES

RULES = all_rules()
WCAG = Plan(("wcag-2.2-aa@1.0.0",), gate=GatePolicy())


@st.composite
def scans(draw):
    kind = draw(st.sampled_from(["pdf", "docx", "url"]))
    fitting = [profile.id for profile in all_profiles() if kind in profile.asset_types]
    plan = Plan(tuple(draw(st.lists(st.sampled_from(fitting), min_size=1, max_size=3, unique=True))), gate=GatePolicy())
    rule_ids = sorted(plan.request(kind).rule_ids)
    assume(rule_ids)
    rule = st.sampled_from(rule_ids)
    seen = st.builds(
        Observation, rule, st.sampled_from(["failed", "needs_review"]), st.just("Wrong."), st.sampled_from("ab")
    )
    odd = draw(st.dictionaries(rule, st.sampled_from(["inapplicable", "skipped", "error", None]), max_size=3))
    checks = {rule_id: Check(status) for rule_id in rule_ids if (status := odd.get(rule_id, "ran"))}
    return plan, kind, EngineResult(draw(st.lists(seen, max_size=12)), checks)


def clean(kind="pdf"):
    return EngineResult(checks=dict.fromkeys(WCAG.request(kind).rule_ids, Check("ran")))


@given(scans())
def test_coverage_adds_up_and_what_did_not_run_never_looks_clean(scan):
    plan, kind, result = scan
    coverage = judge(Examined(kind, {"": result}), plan).verdict.coverage
    for profile in plan.profiles:
        counts = asdict(coverage.profiles[profile.id])
        assert counts.pop("total") == sum(counts.values()) == profile.summary()["denominators"][kind]["total"]
    for item in coverage.items:
        if item.status == "no_detected_failures":
            assert item.rule_ids
            assert {result.checks[rule_id].status for rule_id in item.rule_ids} <= {"ran", "inapplicable"}


@given(scans())
def test_a_rule_that_broke_or_went_unreported_fails_the_default_gate(scan):
    plan, kind, result = scan
    verdict = judge(Examined(kind, {"": result}), plan).verdict
    broke = any(result.checks.get(rule_id, Check("error")).status == "error" for rule_id in plan.request(kind).rule_ids)
    assert (verdict.result == "incomplete", verdict.gate.status == "failed") == (broke, broke)


@given(scans())
def test_fingerprints_are_unique_and_only_certain_rules_fail(scan):
    plan, kind, result = scan
    assessment = judge(Examined(kind, {"": result}), plan)
    findings = assessment.findings
    assert len({each.fingerprint for each in findings}) == len(result.observations)
    assert all(RULES[each.rule_id].automation == "automated" for each in findings if each.outcome == "failed")
    assert (assessment.verdict.risk_score == 0) == (assessment.verdict.summary.failures == 0)
    shuffled = judge(Examined(kind, {"": replace(result, observations=result.observations[::-1])}), plan)
    assert {each.fingerprint for each in shuffled.findings} == {each.fingerprint for each in findings}


FAILURE = st.tuples(st.sampled_from("abcd"), st.sampled_from(SEVERITIES))


@given(st.dictionaries(FAILURE, st.integers(1, 100_000)), FAILURE)
def test_risk_never_falls_when_a_failure_is_added(failures, added):
    after = risk_score(failures | {added: failures.get(added, 0) + 1})
    assert max(risk_score(failures), 70 if added[1] == "blocker" else 1) <= after <= 100


@pytest.mark.parametrize(
    ("risks", "expected"),
    [([], None), ([0] * 18 + [90], 90), ([0] * 19 + [90], 0), (list(range(1, 22)), 20), (list(range(1, 101)), 95)],
)
def test_site_risk_is_the_maximum_and_then_the_95th_percentile(risks, expected):
    assert site_risk_score(risks) == expected


@pytest.mark.parametrize(
    ("policy", "status", "codes"),
    [
        (GatePolicy(), "passed", []),
        (GatePolicy(("critical",)), "passed", []),
        (GatePolicy(("major",), block_on_new_only=True), "failed", ["major_findings"]),
        (GatePolicy(max_major_new=1), "passed", []),
        (GatePolicy(max_major_new=0), "failed", ["max_major_new_exceeded"]),
        (
            GatePolicy(require_manual_checklist_acknowledgement=True),
            "pending_acknowledgement",
            ["manual_checklist_not_acknowledged"],
        ),
    ],
)
def test_each_field_of_the_gate_has_its_reason(policy, status, codes):
    seen = [
        Observation("pdf.title", "failed", "None.", "a"),
        Observation("pdf.figure-alt", "needs_review", "Maybe.", "b"),
    ]
    gate = judge(Examined("pdf", {"": replace(clean(), observations=seen)}), replace(WCAG, gate=policy)).verdict.gate
    assert (gate.status, [reason.code for reason in gate.reasons]) == (status, codes)


def test_only_a_policy_that_says_so_passes_an_incomplete_scan():
    result = replace(clean(), limitations=[Limitation("unreadable", "A part is unreadable.", incomplete=True)])
    statuses = [
        judge(
            Examined("pdf", {"": result}), replace(WCAG, gate=GatePolicy(fail_on_incomplete=each))
        ).verdict.gate.status
        for each in (True, False)
    ]
    assert statuses == ["failed", "passed"]


@pytest.mark.parametrize(
    ("pattern", "matches"),
    [("/café/*", True), ("*/caf%C3%A9/a", True), ("/café/a?x=*", True), ("/café", False), ("/caf?/a", False)],
)
def test_a_pattern_matches_the_url_or_its_path(pattern, matches):
    assert url_matches(pattern, "https://example.org/caf%C3%A9/a?x=1") is matches
