"""What the fixer would refuse is refused when it is typed."""

import pytest

from preflight.repair.contract import Question
from preflight.repair.objections import objection_to


@pytest.mark.parametrize("rule_id", ["docx.title", "docx.title-placeholder", "xlsx.title-placeholder"])
def test_one_placeholder_is_no_answer_to_another(rule_id):
    question = Question("q_0123456789abcdef", "title", "What is its title?", rule_id=rule_id)
    assert objection_to(question, "Untitled")
    assert objection_to(question, "Harbour fees") is None
