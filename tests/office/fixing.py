"""Scans and fixes Office files in process, as the sandbox would."""

import io
import re
import zipfile
from importlib import import_module
from pathlib import Path

from PIL import Image

from preflight.engines.contract import EngineRequest
from preflight.engines.ooxml.package import Package
from preflight.engines.registry import rules_of
from preflight.repair.contract import Comparison, FixOptions, FixRequest
from tests.docx.builder import zipped

CASES = Path(__file__).parents[1] / "cases"


def kind_of(data):
    return Package(data).format.suffix


def scan(data):
    kind = kind_of(data)
    result = import_module(f"preflight.engines.{kind}.engine").scan(data, EngineRequest(frozenset(rules_of(kind))))
    assert [check.traceback for check in result.checks.values() if check.status == "error"] == []
    return result


def found(data, name=None):
    return [each for each in scan(data).observations if name in (None, each.rule_id.partition(".")[2])]


def outcomes(data, name):
    return [each.outcome for each in found(data, name)]


def at_level_aa(kind):
    return frozenset(key for key, rule in rules_of(kind).items() if not rule.advisory and "enhanced" not in key)


def fix(data, answers=None, **options):
    """Whatever it writes has passed the comparison with its source."""
    kind, options = kind_of(data), FixOptions(**options)
    request = FixRequest(at_level_aa(kind), options, answers or {})
    result = import_module(f"preflight.repair.office.{kind}.fixer").fix(data, request)
    if result.data is not None:
        compare = import_module(f"preflight.repair.office.{kind}.harm_check").compare
        assert compare(data, Comparison(result.data, options, result.changes)) == []
    return result


def answered(data, **by_kind):
    """Fixes it with one answer for all the questions of each kind."""
    questions = fix(data).questions
    return fix(data, {each.id: by_kind[each.kind] for each in questions if each.kind in by_kind})


def any_answers(questions):
    """An answer that will do for each question."""
    texts = {"language": "en-US", "confirm": "yes", "name": "Fees & it's {}", "link_text": "Guide {}"}
    return {
        each.id: "decorative"
        if each.kind == "alt_text" and n % 3 == 2
        else texts.get(each.kind, "The river walk {}").format(n)
        for n, each in enumerate(questions)
    }


def parts_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}


def halves(left="red", right="blue"):
    """A picture in two colours."""
    image, out = Image.new("RGB", (200, 100), left), io.BytesIO()
    image.paste(right, (100, 0, 200, 100))
    image.save(out, "PNG")
    return out.getvalue()


def as_strict(data):
    transitional = re.compile(rb"http://schemas\.openxmlformats\.org/(\w+ml|officeDocument)/2006/")
    return zipped(
        {name: transitional.sub(rb"http://purl.oclc.org/ooxml/\1/", part) for name, part in parts_of(data).items()}
    )
