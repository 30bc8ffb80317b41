import pytest

from tests.console.furnishing import SITE, furnish
from tests.console.people import Person


@pytest.fixture
def owner(service, tenant):
    return Person.joined(service, tenant, "owner")


@pytest.fixture(scope="session")
def _furnished():
    return []


@pytest.fixture
def furnished(_furnished, service, web_server):
    """The tenant and ids of one furnished project, for all tests that remove nothing from it."""
    # Another test may have moved the clock on, past the end of its files.
    if not _furnished or _furnished[0].get(f"/v1/fixes/{_furnished[1]['fix_id']}/file").is_error:
        tenant = service.tenant()
        _furnished[:] = tenant, *furnish(service, tenant, web_server(dict(SITE)))
    tenant, ids, others = _furnished
    return tenant, dict(ids), dict(others)
