"""Compares scans of the public decks and workbooks with their tables of expectations."""

import csv

from preflight.engines.registry import find_rule

# Each count is an upper bound on the failures of its rule. Above zero, the rule has a finding of either outcome.
BOUNDS = {
    "slides_no_title": "slide-title",
    "default_sheet_names": "sheet-name",
    "pictures_no_alt": "image-alt",
    "charts_no_alt": "object-alt",
    "tables_no_header": "table-header",
}


def cases(corpora, kind):
    with (corpora / kind / "cases.tsv").open(encoding="utf-8") as file:
        return [row | {"path": corpora / kind / row["file"]} for row in csv.DictReader(file, delimiter="\t")]


def differences(case, result):
    """Yields the columns that the scan disagrees with."""

    def outcomes(name):
        return [each.outcome for each in result.observations if each.rule_id.partition(".")[2] == name]

    for column, name in BOUNDS.items():
        if column in case and (
            outcomes(name).count("failed") > int(case[column]) or (int(case[column]) and not outcomes(name))
        ):
            yield column
    if int(case["has_title"]) == len(outcomes("title")):
        yield "has_title"
    # The table leaves hidden slides out, and the page count takes them in.
    hidden = case["path"].suffix == ".pptx" and any(each.code == "pptx_hidden_slide" for each in result.limitations)
    counted = int(case.get("slides") or case["sheets"])
    if result.page_count <= counted if hidden else result.page_count != counted:
        yield "count"
    if any(each.incomplete for each in result.limitations):
        yield "complete"


def review_items(result):
    """Those of a scan at level AA."""
    asked = [each.rule_id for each in result.observations if each.outcome == "needs_review"]
    return sum(not find_rule(rule_id).advisory and "enhanced" not in rule_id for rule_id in asked)


def is_from_government(case):
    return "gov" in case["file"].partition("/")[0]
