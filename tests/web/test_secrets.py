import base64
import html
import itertools
import json
from urllib.parse import quote, quote_plus

import pytest

from preflight.engines.contract import EngineResult, Location, Observation
from preflight.engines.web.secrets import Secrets
from preflight.pipeline.secrets import Masker

ENCODINGS = (
    str,
    quote,
    lambda text: quote_plus(text, safe="*").replace("~", "%7e"),
    lambda text: quote_plus(text, encoding="cp1252", errors="xmlcharrefreplace"),
    lambda text: json.dumps(text)[1:-1].replace("/", "\\/"),
    html.escape,
    lambda text: "".join(f"&#{ord(each)};" for each in text),
    lambda text: "".join(each if each.isalnum() else f"\\{ord(each):x} " for each in text),
)


@pytest.mark.parametrize("secret", ["leek & 9~*", "Größe<'\"/>€ж🌱", "a%41+b\\n&amp;c"])
def test_a_secret_is_masked_under_any_two_encodings(secret):
    for inner, outer in itertools.product(ENCODINGS, repeat=2):
        assert Secrets([secret]).masked(f"q={outer(inner(secret))};z") == "q=[secret];z"


@pytest.mark.parametrize("user", ["a", "ad", "ada"])
def test_a_secret_is_found_inside_base64(user):
    assert Secrets(["leek & 9"]).are_in(base64.b64encode(f"{user}:leek & 9!".encode()).decode())


@pytest.mark.parametrize(
    ("text", "expected"), [("q=leek+%2…", "q=[secret]"), ("LEEK  &…", "[secret]"), ("leek soup, 9%", "leek soup, 9%")]
)
def test_a_quotation_that_is_cut_off_in_a_secret_is_masked(text, expected):
    assert Secrets(["leek & 9"]).masked(text) == expected


def test_a_short_secret_is_masked_where_it_stands_alone():
    result = EngineResult([Observation("web.contrast", "failed", "", "", Location(excerpt="Code 731, plot 7310"))])
    Masker(["731"]).result(result)
    assert result.observations[0].location.excerpt == "Code [secret], plot 7310"
