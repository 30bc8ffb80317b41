import pytest
from hypothesis import given
from hypothesis import strategies as st

from preflight.platform.urls import normalize_url


@pytest.mark.parametrize(
    ("url", "normal"),
    [
        ("HTTP://Example.ORG:80", "http://example.org/"),
        ("https://example.org/a/./b/../c/#part", "https://example.org/a/c/"),
        ("https://example.org/?b=2&utm_campaign=x&a=3&a=1&fbclid=y", "https://example.org/?a=3&a=1&b=2"),
        (
            "https://bücher.example/caf%c3%a9 é/%7Ea%2Fb/100%",
            "https://xn--bcher-kva.example/caf%C3%A9%20%C3%A9/~a%2Fb/100%25",
        ),
        ("https://example.org/a;jsessionid=AB12?x", "https://example.org/a?x"),
    ],
)
def test_one_page_has_one_spelling(url, normal):
    assert normalize_url(url) == normal


@given(st.text("ab/.%2eE?&=#; é", max_size=20))
def test_normalizing_twice_changes_nothing(rest):
    once = normalize_url(f"https://example.org/{rest}")
    assert normalize_url(once) == once
