"""What the policy decides. Nothing here opens a connection or looks up a name."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address

import pytest
from hypothesis import given
from hypothesis import strategies as st

from preflight.platform.egress.addresses import is_public, literal_address
from preflight.platform.egress.policy import EgressBlocked, EgressPolicy, normal_host

NOT_PUBLIC = """0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.1 168.63.129.16 169.254.169.254 172.31.255.255 192.0.0.8 192.168.1.1
    198.18.0.1 203.0.113.9 224.0.0.1 255.255.255.255 :: ::1 ::10.0.0.1 ::ffff:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1
    2001::1 2001:db8::1 2002:a00:1:: fc00::1 fd00:ec2::254 fe80::1 ff02::1"""


@pytest.fixture(autouse=True)
def answers(monkeypatch):
    """Stands in for DNS. A look-up of any other name fails the test."""
    known = {}
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, port, **_: [(0, 0, 0, "", (a, port)) for a in known[host]])
    return known


def allows(policy, url):
    try:
        policy.check_url(url)
    except EgressBlocked:
        return False
    return True


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_private_and_reserved_addresses_are_not_public(address):
    assert not is_public(ip_address(address))


@pytest.mark.parametrize("address", ["11.0.0.1", "100.128.0.1", "172.32.0.1", "2a00::1", "64:ff9b::11.0.0.1"])
def test_addresses_just_outside_those_blocks_are_public(address):
    assert is_public(ip_address(address))


@given(st.ip_addresses(v=4))
def test_an_ipv4_address_keeps_its_class_inside_ipv6(address):
    assert {is_public(IPv6Address(f"{prefix}{address}")) for prefix in ("::ffff:", "64:ff9b::")} == {is_public(address)}


@pytest.mark.parametrize("host", ["127.0.0.1", "127.1", "0x7f.1", "0177.0.0.1", "2130706433", "::ffff:7f00:1"])
def test_every_spelling_of_an_address_is_read(host):
    assert literal_address(host) == IPv4Address("127.0.0.1")


def test_hosts_are_compared_in_one_spelling():
    assert [normal_host(host) for host in ("Bücher.TEST.", "１２７.０.０.１")] == ["xn--bcher-kva.test", "127.0.0.1"]


@pytest.mark.parametrize(
    ("allow", "url", "expected"),
    [
        ([], "http://localhost/", False),
        ([], "http://app.localhost/", False),
        (["127.0.0.1:8000"], "http://127.1:8000/", True),
        (["127.0.0.1:8000"], "http://127.0.0.1:8001/", False),
        (["127.0.0.1"], "https://127.0.0.1:8001/", True),
        (["127.0.0.0/8"], "http://127.9.9.9/", True),
        (["[::1]:8000"], "http://[::1]:8000/", True),
        (["localhost"], "http://localhost@127.0.0.2/", False),
        (["localhost"], "http://127.0.0.2\\@localhost/", False),
        (["localhost"], "ftp://localhost/", False),
        (["localhost"], "http://localhost:99999/", False),
    ],
)
def test_the_allow_list_admits_what_it_names_and_no_more(allow, url, expected):
    assert allows(EgressPolicy(allow), url) == expected


def test_one_private_answer_refuses_a_name_unless_it_is_listed(answers):
    answers |= {"public.test": ["11.0.0.1"], "mixed.test": ["11.0.0.1", "10.0.0.1"]}
    assert allows(EgressPolicy(), "https://public.test/")
    assert not allows(EgressPolicy(), "https://mixed.test/")
    assert allows(EgressPolicy(["mixed.test"]), "https://mixed.test/")


def test_with_public_hosts_off_a_name_is_refused_before_any_look_up():
    with pytest.raises(EgressBlocked, match=r"^site\.test:443 is not listed") as caught:
        EgressPolicy(public=False).check_url("https://user:secret@site.test/?token=secret")
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize("entry", ["http://site.test", "*.site.test", "site.test:", "site.test:0", "10.0.0.0/33"])
def test_a_bad_entry_is_named_with_the_forms_that_work(entry):
    with pytest.raises(ValueError, match="CIDR block"):
        EgressPolicy([entry])
