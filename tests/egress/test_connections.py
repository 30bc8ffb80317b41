"""The client and the proxy, against loopback servers."""

import contextlib
import socket

import pytest

from preflight.platform.egress.client import guarded_client
from preflight.platform.egress.policy import EgressBlocked, EgressPolicy
from preflight.platform.egress.proxy import GuardProxy
from tests.web.servers import Reply, serving

REQUEST = b"GET / HTTP/1.1\r\nHost: site\r\n\r\n"


@pytest.fixture
def servers():
    with serving() as listed, serving() as other:
        listed.routes = {"/": "Seeds", "/away": Reply(status=302, headers={"Location": other.url})}
        yield listed, other


@pytest.fixture
def proxy(servers):
    with contextlib.closing(GuardProxy(EgressPolicy([servers[0].address], public=False))) as proxy:
        yield proxy


@contextlib.contextmanager
def tunnel(proxy, server):
    """A connection through the proxy, and whether it was granted."""
    with socket.create_connection(("127.0.0.1", int(proxy.url.rpartition(":")[2])), timeout=10) as client:
        client.sendall(b"\x05\x01\x00")
        client.recv(2)
        client.sendall(b"\x05\x01\x00\x03\x09127.0.0.1" + server.server_port.to_bytes(2, "big"))
        yield client, client.recv(10)[1] == 0


def test_the_client_reaches_only_listed_servers_even_by_redirect(servers, monkeypatch):
    listed, other = servers
    monkeypatch.setenv("HTTP_PROXY", other.url)
    with guarded_client(EgressPolicy([listed.address], public=False), timeout=10) as client:
        assert client.get(listed.url).text == "Seeds"
        assert client.get(f"{listed.url}/away").status_code == 302
        for url in (other.url, f"{listed.url}/away"):
            with pytest.raises(EgressBlocked):
                client.get(url, follow_redirects=True)
    assert other.connections == 0


def test_a_name_is_looked_up_once_and_that_address_is_used(servers, monkeypatch):
    listed, _ = servers
    asked = []
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda host, port, **_: asked.append(host) or [(0, 0, 0, "", ("127.0.0.1", port))]
    )
    with guarded_client(EgressPolicy(["site.test"], public=False), timeout=10) as client:
        assert client.get(f"http://site.test:{listed.server_port}/").text == "Seeds"
    assert asked == ["site.test"]


def test_the_proxy_relays_to_a_listed_server_and_says_why_it_refused_another(servers, proxy):
    listed, other = servers
    with tunnel(proxy, listed) as (client, granted):
        client.sendall(REQUEST)
        assert granted and client.recv(15) == b"HTTP/1.1 200 OK"
    with tunnel(proxy, other) as (_, granted):
        assert not granted
    assert isinstance(proxy.failure("127.0.0.1", other.server_port), EgressBlocked)
    assert other.connections == 0


def test_a_sealed_proxy_lets_nothing_out_of_an_open_connection(servers, proxy):
    with tunnel(proxy, servers[0]) as (client, _):
        proxy.seal()
        client.sendall(REQUEST)
        client.settimeout(0.5)
        with pytest.raises(TimeoutError):
            client.recv(1)
    assert servers[0].requests == []
