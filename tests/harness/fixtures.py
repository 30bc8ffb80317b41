"""Fixtures for every test of the service. With `--fleet`, it runs on PostgreSQL and S3."""

import os
import threading
from contextlib import ExitStack, contextmanager
from datetime import timedelta

import pytest

from tests.conftest import unavailable


def pytest_addoption(parser):
    parser.addoption("--fleet", action="store_true", help="Run the service on PostgreSQL and S3.")


def pytest_configure(config):
    config.addinivalue_line("markers", "any_backend: says nothing about the database or the store, so --fleet skips it")


def pytest_runtest_setup(item):
    if item.get_closest_marker("any_backend") and item.config.getoption("--fleet"):
        pytest.skip("It does not depend on the database or the store.")


@contextmanager
def started(server):
    from tests.harness.backends import Missing

    with ExitStack() as stack:
        try:
            stack.enter_context(server)
        except Missing as missing:
            unavailable(str(missing))
        yield server


@pytest.fixture(scope="session")
def new_backend(request):
    """Each call gives the settings of an empty database and store."""
    from tests.harness.backends import S3, Postgres

    if not request.config.getoption("--fleet"):
        yield dict
        return
    with started(Postgres()) as postgres, started(S3()) as s3:
        os.environ.update(s3.environment)
        yield lambda: {"database_url": postgres.new_database(), "storage_url": s3.new_prefix()}


@pytest.fixture(scope="session")
def shared_service(tmp_path_factory, new_backend):
    from tests.harness.service import running_service

    with running_service(
        data_dir=tmp_path_factory.mktemp("service"), worker_slots=2, rate_limit=0, **new_backend()
    ) as service:
        yield service


@pytest.fixture
def service(shared_service):
    """One for all tests, since each has its own tenant. Its settings are put back after each."""
    settings = shared_service.runtime.settings
    yield shared_service
    shared_service.runtime.settings = settings


@pytest.fixture
def tenant(service):
    return service.tenant()


@pytest.fixture
def web_server(service):
    """Makes servers that the service's scans and webhooks may reach."""
    from tests.harness.web import WebServer

    with ExitStack() as stack:

        def make(routes=None, allowed=True):
            server = stack.enter_context(WebServer(routes))
            hosts = (*service.runtime.settings.egress_allow, *[server.host] * allowed)
            service.configure(egress_allow=hosts, webhook_allow=hosts)
            return server

        yield make


@pytest.fixture
def travel(monkeypatch):
    """Moves the service's clock on."""
    from preflight.platform import clock

    return lambda **time: monkeypatch.setattr(clock, "offset", clock.offset + timedelta(**time))


@pytest.fixture
def held_engine(service, monkeypatch):
    """Scans of files wait inside their engine until this event is set, or they are cancelled."""
    from preflight.pipeline.examining import Examiner
    from preflight.platform.failures import cancelled

    release, examine = threading.Event(), Examiner.examine

    def held(examiner, source, plan):
        while not release.wait(0.01):
            if examiner.cancel.is_set():
                raise cancelled()
        return examine(examiner, source, plan)

    monkeypatch.setattr(Examiner, "examine", held)
    yield release
    release.set()


@pytest.fixture
def deployment(tmp_path, new_backend):
    from tests.harness.processes import Deployment

    with Deployment(tmp_path, **new_backend()) as processes:
        yield processes
